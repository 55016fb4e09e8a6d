//! What people write to each other.

use super::talk::Script;

pub const CONTRACT: Script = Script {
    subject: "Contract renewal: two open points",
    label: Some("Work/Clients"),
    owner_begins: false,
    turns: &[
        "We would like to renew for another year. Two points are open: the notice period, and whether weekend \
         support is included.",
        "Good news! We can go down to thirty days' notice. Weekend support would add $400 a month.",
        "Thirty days is fine. Our budget closes on Friday, so could you confirm by Thursday whether you can do \
         weekend support for $300?",
    ],
};

pub const BIRTHDAY: Script = Script {
    subject: "Mum's 70th",
    label: Some("Family"),
    owner_begins: false,
    turns: &[
        "I have found two places for Mum's birthday: the boathouse, which seats twenty, and the old mill, which \
         seats forty but has stairs.",
        "The boathouse, I think. Uncle Leo cannot manage stairs. How many are we?",
        "Nineteen, if you bring someone. Are you bringing someone? I have to tell them by the weekend.",
    ],
};

pub const DEPOSIT: Script = Script {
    subject: "Return of my deposit",
    label: None,
    owner_begins: true,
    turns: &[
        "I handed back the keys to the flat three weeks ago. Could you tell me when the deposit will be returned?",
        "The inspection found nothing to deduct. Please send me your new address for the closing letter.",
        "It is 12 Quay Street. Could you confirm the date of the transfer?",
    ],
};

pub const TALK: Script = Script {
    subject: "Proposal for the spring meetup",
    label: Some("Work"),
    owner_begins: true,
    turns: &[
        "I would like to offer a short talk on how we halved our build times. Is there still a slot in the spring \
         programme?",
    ],
};

pub const BUDGET: Script = Script {
    subject: "Next year's budget",
    label: Some("Work"),
    owner_begins: false,
    turns: &[
        "Here is my first pass at next year's budget. Could you check the hosting line? It is up by a third.",
        "It is up because we counted the old cluster twice. I will send corrected figures.",
    ],
};

/// Fit for any person and any date.
pub const EVERYDAY: &[Script] = &[
    Script {
        subject: "Lunch on Thursday?",
        label: None,
        owner_begins: false,
        turns: &[
            "I am in your part of town on Thursday. Do you have time for lunch? The noodle place has reopened.",
            "Gladly. I have a call until half past twelve, so shall we say one?",
            "One is perfect. I will get us a table by the window.",
        ],
    },
    Script {
        subject: "Notes from the planning meeting",
        label: Some("Work"),
        owner_begins: false,
        turns: &[
            "We agreed to ship search first and leave exports for next quarter. You have the estimate, and I have \
             the customer interviews. Did I miss anything?",
            "Only that support wants a week's notice before the launch. I will have the estimate by Wednesday.",
        ],
    },
    Script {
        subject: "Can I borrow your ladder?",
        label: None,
        owner_begins: true,
        turns: &[
            "The gutter is overflowing again. Could I borrow your long ladder this weekend?",
            "Of course. It is behind the shed, and the side gate is open. Mind the third rung.",
            "Gutter cleared and ladder returned. I left you a jar of marmalade.",
        ],
    },
    Script {
        subject: "Slides for the customer call",
        label: Some("Work"),
        owner_begins: false,
        turns: &[
            "Could you look over the slides before tomorrow? I am least sure of the pricing page.",
            "They read well. I would move the pricing to the end and drop the second chart, which says the same as \
             the first.",
            "Done both, and it is two slides shorter. Thank you!",
            "Good luck tomorrow. Tell me how it goes.",
        ],
    },
    Script {
        subject: "Photos from the weekend",
        label: None,
        owner_begins: false,
        turns: &[
            "I have put the photos from the coast in our shared album. The one of you losing your hat is my \
             favourite.",
        ],
    },
    Script {
        subject: "Train times for the trip",
        label: Some("Travel"),
        owner_begins: true,
        turns: &[
            "There is a direct train at 8:12, and a cheaper one at 9:40 with a change. Which do you prefer?",
            "The direct one, please. I would rather be sleepy than run for a connection.",
            "Booked. We are in coach C, with a table.",
        ],
    },
    Script {
        subject: "Reference for a former colleague",
        label: Some("Work"),
        owner_begins: false,
        turns: &[
            "Jo has applied to us and named you as a reference. Would you have ten minutes for a call this week?",
            "With pleasure: Jo was the most careful engineer on our team. Any afternoon suits me.",
        ],
    },
    Script {
        subject: "Book club: next pick",
        label: None,
        owner_begins: false,
        turns: &[
            "It is your turn to choose. After last month, the only request is that it be under four hundred pages.",
            "Then let us read the lighthouse novel that I keep going on about. It has two hundred and ten.",
            "Ordered. We meet at mine on the first Tuesday.",
        ],
    },
    Script {
        subject: "Checkout errors since this morning",
        label: Some("Work"),
        owner_begins: false,
        turns: &[
            "About one checkout in fifty has been failing since nine. Did anything go out this morning?",
            "Yes, the new tax lookup. I have rolled it back, and the errors have stopped.",
            "Confirmed from here. Can we go through the cause at stand-up?",
            "Yes. In short, it had no timeout. The fix is in review.",
        ],
    },
    Script {
        subject: "That recipe you asked for",
        label: None,
        owner_begins: false,
        turns: &[
            "Roast the squash until it is darker than seems wise, then blend it with stock, one apple and a spoonful \
             of miso. That is the whole secret.",
            "Made it last night, and there was none left. Thank you!",
        ],
    },
    Script {
        subject: "Splitting the cabin bill",
        label: Some("Travel"),
        owner_begins: true,
        turns: &[
            "The cabin came to $480 with firewood, so $120 each. There is no hurry.",
            "Sent just now. Same again next year?",
        ],
    },
    Script {
        subject: "Feedback on the onboarding guide",
        label: Some("Work"),
        owner_begins: true,
        turns: &[
            "You are the last person to have followed the onboarding guide. What was wrong or missing?",
            "Mostly it held up. The database step assumes a password that nobody gives you, and the last link is \
             dead.",
            "Both are mended. Thanks for the fresh eyes.",
        ],
    },
    Script {
        subject: "Running on Sunday",
        label: None,
        owner_begins: false,
        turns: &[
            "We are doing the river loop on Sunday at eight, slowly, with coffee afterwards. Are you coming?",
            "Yes, if slowly is a promise.",
        ],
    },
    Script {
        subject: "Holiday cover",
        label: Some("Work"),
        owner_begins: false,
        turns: &[
            "I am away for the second week of next month. Could you take the on-call phone from Monday to Wednesday?",
            "I can. Will you take my weekend at the end of the month in return?",
            "It is a deal. I have changed the rota.",
        ],
    },
    Script {
        subject: "A plumber you would recommend?",
        label: None,
        owner_begins: false,
        turns: &[
            "Our boiler has started to knock. Who mended yours, and would you use them again?",
            "Bright Plumbing, and yes. Ask for Nadia, who came on time and charged what she quoted.",
        ],
    },
    Script {
        subject: "Congratulations!",
        label: None,
        owner_begins: true,
        turns: &[
            "I have just heard about the new job. They are lucky to have you. When do you start?",
            "Thank you! In three weeks, so there is time to celebrate first. I will send some dates.",
        ],
    },
];
