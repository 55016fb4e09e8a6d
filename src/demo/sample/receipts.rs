//! A month of receipts to add up. Some have their amounts in the body, and some only in a PDF.

use super::documents::{Item, pdf, priced_lines};
use crate::demo::compose::Mail;
use crate::demo::store::Store;
use crate::demo::{DAY, HOUR};

const FIRST_NUMBER: usize = 5_210;

#[derive(Clone, Copy)]
enum Form {
    Text,
    Html,
    Pdf,
}

/// Days ago, shop, form and items.
#[rustfmt::skip]
const RECEIPTS: [(i64, &str, Form, &[Item]); 12] = [
    (28, "Corner Grocer", Form::Text, &[("Groceries", 6_420), ("Delivery", 399)]),
    (26, "Citycab", Form::Html, &[("Ride to the station", 1_850), ("Tip", 300)]),
    (24, "Tunebox", Form::Text, &[("Family plan, one month", 1_699)]),
    (21, "Nuts and Bolts", Form::Pdf, &[("Wall paint, 5 litres", 4_495), ("Brushes", 1_280)]),
    (19, "Corner Grocer", Form::Text, &[("Groceries", 8_135), ("Delivery", 399)]),
    (16, "Lakeside Inn", Form::Pdf, &[("Room, two nights", 23_800), ("Breakfast", 3_600)]),
    (14, "Citycab", Form::Html, &[("Ride to the airport", 4_210)]),
    (11, "Noodle House", Form::Html, &[("Two bowls", 2_700), ("Tea", 600)]),
    (9, "Corner Grocer", Form::Text, &[("Groceries", 5_872), ("Delivery", 399)]),
    (6, "Spoke Cycles", Form::Pdf, &[("Service", 7_500), ("Brake pads", 2_250)]),
    (4, "Roxy Cinema", Form::Text, &[("Two tickets", 2_600)]),
    (2, "Deskmate", Form::Pdf, &[("Monitor arm", 8_999), ("Cable", 1_149)]),
];

pub fn add(store: &mut Store, now: i64) {
    for (number, (days_ago, shop, form, items)) in (FIRST_NUMBER..).zip(RECEIPTS) {
        let time = now - days_ago * DAY - 5 * HOUR;
        let labels = ["INBOX", "Receipts", "CATEGORY_UPDATES"];
        store.insert_mail(receipt(shop, number, form, items), time, &labels, None);
    }
}

fn receipt(shop: &str, number: usize, form: Form, items: &[Item]) -> Mail {
    let domain = shop.to_lowercase().replace(' ', "");
    let from = format!("{shop} <receipts@{domain}.example>");
    let mail = Mail::new(&from, &format!("Your receipt from {shop}"))
        .header("Auto-Submitted", "auto-generated");
    let mut lines = vec![format!("{shop}: receipt {number}")];
    lines.extend(priced_lines(items, "Total paid"));
    match form {
        Form::Text => mail.text(&format!("Thank you, Sam.\n\n{}\n", lines.join("\n"))),
        Form::Html => mail.html(&format!(
            "<h2>Thank you, Sam</h2><p>{}</p>",
            lines.join("<br>")
        )),
        Form::Pdf => mail
            .text("Thank you, Sam. Your receipt is attached.\n")
            .attach(
                &format!("receipt-{number}.pdf"),
                "application/pdf",
                pdf(&lines, 0),
            ),
    }
}
