//! Two months of mail with one person, in several threads, for catching up.

use super::talk::{Script, play};
use crate::demo::store::Store;
use crate::demo::{DAY, HOUR};

const BUILDER: &str = "Rosa Lindqvist <rosa@lindqvistbuild.example>";

pub fn add(store: &mut Store, now: i64) {
    for (days_ago, script) in [(58, QUOTE), (44, PERMIT), (30, WORKTOP), (12, DRAIN)] {
        play(store, &script, BUILDER, now - days_ago * DAY, &[]);
    }
    play(
        store,
        &HANDOVER,
        BUILDER,
        now - 7 * HOUR,
        &["UNREAD", "IMPORTANT"],
    );
}

const QUOTE: Script = Script {
    subject: "Quote for the kitchen extension",
    label: Some("House"),
    owner_begins: true,
    turns: &[
        "Thank you for coming round. Could you send a price for the extension as drawn?",
        "It comes to $38,400, with the roof light but without the worktop and appliances.",
        "That is more than we had hoped. What would we save by dropping the roof light?",
        "$2,900, but the room faces north and you would miss it. I would keep the old floor, which saves $2,200.",
        "Then we keep the roof light and the old floor. Is that $36,200?",
        "Yes. A fifth is due on signing, two fifths when the roof is on, and the rest at handover.",
        "Signed, and the first $7,240 is on its way.",
    ],
};

const PERMIT: Script = Script {
    subject: "Building permit",
    label: Some("House"),
    owner_begins: false,
    turns: &[
        "The council wants an engineer's letter about the beam before it grants the permit.",
        "Do you know someone, and how long would it take?",
        "I use Owen Pratt. He charges $450 and needs about a week.",
        "Please go ahead, and have him bill me directly.",
        "The permit came this morning. We can start on Monday.",
    ],
};

const WORKTOP: Script = Script {
    subject: "Worktop: oak or quartz?",
    label: Some("House"),
    owner_begins: false,
    turns: &[
        "I have to order the worktop this week. Oak is $1,400 and quartz $2,650.",
        "How does oak stand up to water round the sink?",
        "Well enough, if you oil it twice a year. Most people stop after the first.",
        "We are most people. Quartz, please, in the pale grey.",
        "Ordered. They will measure once the cabinets are in.",
        "Good. Please leave room for a wider sink.",
    ],
};

const DRAIN: Script = Script {
    subject: "A problem with the drain",
    label: Some("House"),
    owner_begins: false,
    turns: &[
        "We have found a cracked clay drain under the new wall. It has to be replaced before we go on.",
        "What does that do to the price and the date?",
        "It adds $1,150 and four working days. I have photos, in case your insurer will pay.",
        "The insurer says that it is wear and tear. Please replace it anyway.",
        "Done, and the inspector has passed it. The roof is on, so the second payment of $14,480 is due.",
        "Paid today.",
        "Received, thank you. The plasterer comes next.",
        "Will we have a working sink in the meantime?",
        "Yes, I have moved the old one into the utility room.",
    ],
};

const HANDOVER: Script = Script {
    subject: "Handover and the last jobs",
    label: Some("House"),
    owner_begins: true,
    turns: &[
        "It looks wonderful. I found three things: a door that sticks, a dead socket, and paint on the glass.",
        "The door and the glass are done. The electrician comes tomorrow for the socket.",
        "Thank you. What is left to pay?",
        "$18,280, with the worktop and the drain. Can you do the handover on Friday at ten, or is Monday better?",
    ],
};
