//! Subjects and texts of bulk mail. `{name}` is the sender and `{n}` a running number.

type Editions = &'static [(&'static str, &'static str)];

pub const FOOTER: &str =
    "You get this mail because you signed up with {name}. You can unsubscribe at any time.";

pub const PROMOTIONS: Editions = &[
    (
        "30% off everything, this weekend only",
        "Our weekend sale starts now\n\nTake 30% off the whole range until Sunday at midnight, new arrivals included. \
         Use the code SAVE{n} at checkout.\n\nDelivery is free on orders over $50, and returns are always on us.",
    ),
    (
        "Sam, you left something in your basket",
        "Still thinking it over?\n\nWe have kept your basket just as you left it, but two of the items are nearly \
         sold out.\n\nOrder today and we will send it first thing tomorrow.",
    ),
    (
        "Just in: the new collection",
        "Made to last, and finally here\n\nWe spent a year on this collection, with sturdier materials and the \
         colours that you asked for.\n\nMembers get first pick for the next two days.",
    ),
    (
        "Last chance: your voucher ends tonight",
        "Ten dollars, on us\n\nYour voucher V{n} is still unused, and it runs out at midnight.\n\nIt is good for any \
         order over $40, in our shops or online.",
    ),
    (
        "Back in stock at {name}",
        "You asked, and we made more\n\nOur best seller is back in every size. The last batch went in four days.\n\n\
         There is a limit of two for each customer.",
    ),
    (
        "Free delivery all week",
        "No minimum and no code\n\nUntil Friday, every order ships free, however small.\n\nIt is a good time for \
         refills, spare parts and the gift that you keep meaning to send.",
    ),
    (
        "Clearance: up to 60% off",
        "We are making room\n\nHundreds of end-of-line pieces are reduced while stocks last.\n\nSale items can be \
         exchanged within thirty days.",
    ),
];

pub const NEWSLETTERS: Editions = &[
    (
        "No. {n}: The return of the night train",
        "Why sleepers are selling out\n\nFive years ago the night train looked finished. This winter, new routes are \
         booked months ahead, and the trouble is a shortage of carriages.\n\nAlso today: a town that took out its \
         traffic lights, and what bakers know about queues.",
    ),
    (
        "No. {n}: What a repair café can teach a factory",
        "The same three parts keep breaking\n\nVolunteers have logged a decade of dead kettles and toasters. Most \
         failed for want of a part that costs less than a stamp.\n\nAlso today: the quiet boom in allotments, and a \
         reader's case for shorter meetings.",
    ),
    (
        "No. {n}: Cities are planting for shade",
        "A street can be six degrees cooler\n\nPlanners used to choose trees that were cheap to prune. Now they \
         measure the shadow at three in the afternoon.\n\nAlso today: how libraries came to lend drills, and the \
         week in five charts.",
    ),
    (
        "No. {n}: The maps that are wrong on purpose",
        "Paper towns and phantom streets\n\nMapmakers have long hidden small errors to catch copyists. One invented \
         village was looked for so often that someone opened a shop there.\n\nAlso today: three books for a long \
         journey, and your letters.",
    ),
    (
        "No. {n}: A year of four-day weeks",
        "What happened to the work?\n\nWe went back to three firms that dropped Fridays. Two have kept the change, \
         and the third explains frankly why it did not.\n\nAlso today: the price of olive oil, and a soup for \
         people with no time.",
    ),
];

pub const BUILDS: Editions = &[
    (
        "[atlas] Build {n} passed on main",
        "All 412 checks passed in 6 min 12 s.\n\nYou are watching this repository.",
    ),
    (
        "[atlas] Build {n} failed on main",
        "The step \"integration tests\" failed: checkout_keeps_the_basket timed out after 30 s.\n\nYou are watching \
         this repository.",
    ),
    (
        "[atlas] Review requested: Cache the price list (#{n})",
        "Priya Nair asked for your review. The change touches 4 files, with 86 additions and 12 deletions.",
    ),
    (
        "[atlas] Release {n} is live",
        "The release reached production with no errors. It can be rolled back for a day.",
    ),
];

pub const PARCELS: Editions = &[
    (
        "Parcel {n} is on its way",
        "{name} has collected your parcel {n}. It should reach you within two working days.",
    ),
    (
        "Parcel {n} arrives today",
        "Your driver will call between 10:40 and 12:40. Nobody has to sign for it.",
    ),
    (
        "Parcel {n} was delivered",
        "We left your parcel in the porch, as you asked. Thank you for using {name}.",
    ),
];

pub const SOCIAL: Editions = &[
    (
        "You have new notifications",
        "Here is what you missed\n\nMaya and four others reacted to your photo, and Tom mentioned you in a comment.",
    ),
    (
        "People you may know on {name}",
        "Do you know Ingrid, Kofi or Lucas?\n\nYou have several contacts in common, and they joined this month.",
    ),
    (
        "Your profile appeared in 9 searches",
        "People are looking you up\n\nProfiles with a recent photo are opened twice as often. Yours is rather old.",
    ),
];

pub const FORUM: Editions = &[
    (
        "[members] Spare seedlings by the gate",
        "I sowed far too many leeks again. There are two trays by the main gate, so please help yourselves, and \
         leave the trays.\n\nRuth, plot 14",
    ),
    (
        "[members] Work morning on Saturday",
        "We are clearing the ditch and mending the east fence from nine. Bring gloves. There will be tea.\n\nThe \
         committee",
    ),
    (
        "[members] Has anyone seen the green wheelbarrow?",
        "It was not in the shed last night. No questions asked, but I have a ton of compost coming.\n\nDev, plot 3",
    ),
];

pub const INVOICES: Editions = &[(
    "Your {name} invoice {n}",
    "Hello Sam,\n\nInvoice {n} is attached. We will charge the card that we have on file, so there is nothing that \
     you need to do.\n\n{name} Billing",
)];
