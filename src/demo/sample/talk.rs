//! Plays a script as a conversation between the owner and one person, each reply quoting the last.

use super::READ;
use crate::demo::compose::{Mail, format_time, message_id};
use crate::demo::store::{Slot, Store};
use crate::demo::{HOUR, MINUTE, OWNER};

/// Between one turn and the next.
pub const GAP: i64 = 3 * HOUR + 17 * MINUTE;

pub const PEOPLE: [&str; 12] = [
    "Priya Nair <priya@atlasworks.example>",
    "Tom Becker <tom@atlasworks.example>",
    "Maya Okafor <maya@okafor.example>",
    "Lucas Ferreira <lucas@postbox.example>",
    "Ingrid Solberg <ingrid@solberg.example>",
    "Kofi Mensah <kofi@atlasworks.example>",
    "Hannah Weiss <hannah.weiss@postbox.example>",
    "Daniel Cho <daniel@chodesign.example>",
    "Zoë Laurent <zoe@laurent.example>",
    "Omar Haddad <omar@haddad.example>",
    "Grace Whitfield <grace@whitfield.example>",
    "Mateo Ruiz <mateo.ruiz@postbox.example>",
];

pub struct Script {
    pub subject: &'static str,
    pub label: Option<&'static str>,
    pub owner_begins: bool,
    /// The two take turns.
    pub turns: &'static [&'static str],
}

impl Script {
    pub fn is_owners(&self, turn: usize) -> bool {
        turn.is_multiple_of(2) == self.owner_begins
    }

    pub fn mail(&self, person: &str, turn: usize, time: i64) -> Mail {
        let subject = format!("{}{}", if turn == 0 { "" } else { "Re: " }, self.subject);
        let mut mail = if self.is_owners(turn) {
            Mail::sent(person, &subject)
        } else {
            Mail::new(person, &subject)
        };
        if turn > 0 {
            let earlier: Vec<_> = (1..=turn as i64)
                .rev()
                .map(|back| message_id(time - back * GAP))
                .collect();
            mail = mail
                .header("In-Reply-To", &message_id(time - GAP))
                .header("References", &earlier.join(" "));
        }
        mail.text(&self.text(person, turn, time))
    }

    fn text(&self, person: &str, turn: usize, time: i64) -> String {
        let (writer, reader) = if self.is_owners(turn) {
            (OWNER, person)
        } else {
            (person, OWNER)
        };
        let [signature, greeted] =
            [writer, reader].map(|who| who.split(' ').next().unwrap_or_default());
        let own = format!("Hi {greeted},\n\n{}\n\n{signature}\n", self.turns[turn]);
        if turn == 0 {
            return own;
        }
        let quoted: String = self
            .text(person, turn - 1, time - GAP)
            .lines()
            .map(|line| format!("> {line}\n"))
            .collect();
        format!(
            "{own}\nOn {}, {reader} wrote:\n{quoted}",
            format_time(time - GAP, "%Y-%m-%d %H:%M")
        )
    }
}

/// Adds the conversation, and returns its thread. The last turn is at `end`, and has the labels `on_last` as well.
pub fn play(
    store: &mut Store,
    script: &Script,
    person: &str,
    end: i64,
    on_last: &[&str],
) -> Option<Slot> {
    let mut thread = None;
    for turn in 0..script.turns.len() {
        let turns_to_come = script.turns.len() - 1 - turn;
        let time = end - turns_to_come as i64 * GAP;
        let mut labels = if script.is_owners(turn) {
            vec!["SENT"]
        } else {
            READ.to_vec()
        };
        labels.extend(script.label);
        if turns_to_come == 0 {
            labels.extend(on_last);
        }
        let slot = store.insert_mail(script.mail(person, turn, time), time, &labels, thread);
        thread.get_or_insert(slot);
    }
    thread
}
