//! Shops, newsletters and services, and the mail that each sends.

use super::{copy, documents, layout};
use crate::demo::compose::Mail;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Promotion,
    Newsletter,
    Builds,
    Parcels,
    Social,
    Forum,
    Invoice,
}

#[derive(Clone, Copy)]
enum OptOut {
    OneClick,
    Link,
    Mailto,
    None,
}

#[derive(Clone)]
pub struct Sender {
    name: String,
    mailbox: &'static str,
    pub kind: Kind,
    opt_out: OptOut,
    pub unread_share: f64,
}

/// Name, local part of the address, kind and opt-out. The busiest comes first.
#[rustfmt::skip]
const REGULARS: [(&str, &str, Kind, OptOut); 16] = [
    ("Harbor Outfitters", "deals", Kind::Promotion, OptOut::OneClick),
    ("Forgeline", "notifications", Kind::Builds, OptOut::None),
    ("The Morning Ledger", "briefing", Kind::Newsletter, OptOut::OneClick),
    ("Circlely", "updates", Kind::Social, OptOut::OneClick),
    ("Maple Home", "offers", Kind::Promotion, OptOut::Link),
    ("Swiftpost", "no-reply", Kind::Parcels, OptOut::None),
    ("Allotment Society", "members", Kind::Forum, OptOut::Mailto),
    ("Pedal Depot", "news", Kind::Promotion, OptOut::OneClick),
    ("Long Read Weekly", "editor", Kind::Newsletter, OptOut::OneClick),
    ("Paper Crane Books", "hello", Kind::Promotion, OptOut::Mailto),
    ("Worknet", "alerts", Kind::Social, OptOut::Link),
    ("Field Notes Dispatch", "letters", Kind::Newsletter, OptOut::Link),
    ("Sunday Kitchenware", "shop", Kind::Promotion, OptOut::OneClick),
    ("Pixel Supply", "sale", Kind::Promotion, OptOut::OneClick),
    ("Town Library", "news", Kind::Newsletter, OptOut::Mailto),
    ("Cloudberry Hosting", "billing", Kind::Invoice, OptOut::None),
];

const PLACES: &str = "Alder Amber Aspen Birch Bramble Canyon Cedar Clover Copper Coral Ember Fern Granite Hazel Heron \
    Indigo Juniper Kestrel Lantern Linden Meadow Orchard Otter Pebble Quarry Rowan Saffron Thistle Willow Wren Yarrow";
const TRADES: [(&str, Kind); 24] = [
    ("Goods", Kind::Promotion),
    ("Review", Kind::Newsletter),
    ("Market", Kind::Promotion),
    ("Journal", Kind::Newsletter),
    ("Apparel", Kind::Promotion),
    ("Couriers", Kind::Parcels),
    ("Outlet", Kind::Promotion),
    ("Gazette", Kind::Newsletter),
    ("Telecom", Kind::Invoice),
    ("Living", Kind::Promotion),
    ("Gardeners", Kind::Forum),
    ("Trading", Kind::Promotion),
    ("Post", Kind::Newsletter),
    ("Store", Kind::Promotion),
    ("Network", Kind::Social),
    ("Digest", Kind::Newsletter),
    ("Supply", Kind::Promotion),
    ("Labs", Kind::Builds),
    ("Works", Kind::Promotion),
    ("Bulletin", Kind::Newsletter),
    ("Energy", Kind::Invoice),
    ("Bazaar", Kind::Promotion),
    ("Observer", Kind::Newsletter),
    ("Emporium", Kind::Promotion),
];

/// The regulars, then as many others as make `count`, while there are names for them.
pub fn senders(count: usize) -> Vec<Sender> {
    let regulars = REGULARS.map(|(name, mailbox, kind, opt_out)| Sender {
        name: name.into(),
        mailbox,
        kind,
        opt_out,
        unread_share: kind.unread_share(name),
    });
    let places: Vec<&str> = PLACES.split(' ').collect();
    // The two lists' lengths have no common factor, so stepping through both at once meets every pair once.
    let others = (0..places.len() * TRADES.len()).map(|number| {
        let (trade, kind) = TRADES[number % TRADES.len()];
        let (mailbox, opt_out) = match kind {
            Kind::Invoice => ("billing", OptOut::None),
            Kind::Builds | Kind::Parcels => ("no-reply", OptOut::None),
            _ if number % 5 == 3 => ("hello", OptOut::Link),
            _ if number % 7 == 5 => ("list", OptOut::Mailto),
            _ => ("news", OptOut::OneClick),
        };
        let name = format!("{} {trade}", places[number % places.len()]);
        Sender {
            unread_share: kind.unread_share(&name),
            name,
            mailbox,
            kind,
            opt_out,
        }
    });

    regulars
        .into_iter()
        .chain(others)
        .take(count.max(REGULARS.len()))
        .collect()
}

impl Kind {
    pub fn editions(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Promotion => copy::PROMOTIONS,
            Self::Newsletter => copy::NEWSLETTERS,
            Self::Builds => copy::BUILDS,
            Self::Parcels => copy::PARCELS,
            Self::Social => copy::SOCIAL,
            Self::Forum => copy::FORUM,
            Self::Invoice => copy::INVOICES,
        }
    }

    pub fn category(self) -> &'static str {
        match self {
            Self::Promotion => "CATEGORY_PROMOTIONS",
            Self::Social => "CATEGORY_SOCIAL",
            Self::Forum => "CATEGORY_FORUMS",
            Self::Newsletter | Self::Builds | Self::Parcels | Self::Invoice => "CATEGORY_UPDATES",
        }
    }

    /// The owner reads nearly all of some senders, and none of others. The name settles which.
    fn unread_share(self, sender_name: &str) -> f64 {
        let shares = match self {
            Self::Promotion | Self::Social => [1.0, 0.95, 0.85, 0.45],
            Self::Newsletter | Self::Builds | Self::Forum => [0.95, 0.7, 0.35, 0.05],
            Self::Parcels | Self::Invoice => [0.3, 0.15, 0.05, 0.0],
        };
        shares[sender_name.len() % shares.len()]
    }
}

impl Sender {
    pub fn mail(&self, edition: usize, serial: u32) -> Mail {
        let Self {
            name,
            mailbox,
            kind,
            opt_out,
            ..
        } = self;
        let domain = format!("{}.example", name.to_lowercase().replace(' ', ""));
        let first_number = match kind {
            Kind::Invoice | Kind::Parcels => 20_400,
            _ => 100,
        };
        let number = first_number + serial;

        let fill = |text: &str| {
            text.replace("{name}", name)
                .replace("{n}", &number.to_string())
        };
        let (subject, text) = kind.editions()[edition];
        let mut mail = Mail::new(&format!("\"{name}\" <{mailbox}@{domain}>"), &fill(subject))
            .text(&fill(text));
        match kind {
            Kind::Promotion | Kind::Newsletter | Kind::Social => {
                mail = mail.text(&fill(&format!(
                    "{name}\n\n{text}\n\nRead more: https://{domain}/m/{{n}}\n\n{}",
                    copy::FOOTER
                )));
                mail.layout = Some(layout::newsletter);
            }
            Kind::Builds | Kind::Parcels => mail = mail.header("Auto-Submitted", "auto-generated"),
            Kind::Invoice => {
                let items = [
                    ("Standing charge", 2_400),
                    ("Usage", 150 + serial * 137 % 900),
                ];
                mail = documents::with_invoice(mail, name, number, &items);
            }
            Kind::Forum => mail = mail.header("Precedence", "list"),
        }
        let page = format!("https://{domain}/unsubscribe?u=5d41402a");
        let address = format!("mailto:leave@{domain}");

        let mail = match opt_out {
            OptOut::OneClick => mail
                .one_click(&page)
                .header("List-Unsubscribe", &format!("<{page}>, <{address}>")),
            OptOut::Link => mail.header("List-Unsubscribe", &format!("<{page}>")),
            OptOut::Mailto => mail.header(
                "List-Unsubscribe",
                &format!("<{address}?subject=unsubscribe>"),
            ),
            OptOut::None => return mail,
        };
        mail.header("List-Id", &format!("{name} <{mailbox}.{domain}>"))
    }
}
