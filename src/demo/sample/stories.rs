//! The built-in mailbox's particular mail: open questions, bills, invitations, other languages, snoozes and filters.

use encoding_rs::{ISO_2022_JP, KOI8_R, WINDOWS_1252};
use serde_json::json;

use super::documents::{invitation, with_invoice};
use super::talk::{PEOPLE, play};
use super::{NEW, NEW_UPDATE, READ, scripts};
use crate::demo::compose::{Mail, Verdict, format_time};
use crate::demo::store::Store;
use crate::demo::{DAY, HOUR};

pub fn add(store: &mut Store, now: i64) {
    conversations(store, now);
    business(store, now);
    abroad(store, now);
    unwanted(store, now);
    snoozes(store, now);
    let receipts = store.labels.ensure("Receipts");
    let action = json!({"addLabelIds": store.labels.ids(&[receipts])});
    store.insert_filter(json!({"from": "billing@cloudberryhosting.example"}), action);
    store.insert_filter(
        json!({"query": "\"password reset\" OR \"security alert\""}),
        json!({"removeLabelIds": ["INBOX", "UNREAD"], "forward": "backup@mail-vault.example"}),
    );
}

fn conversations(store: &mut Store, now: i64) {
    let client = "Elena Marsh <elena@marshandco.example>";
    play(
        store,
        &scripts::CONTRACT,
        client,
        now - 2 * DAY,
        &["UNREAD", "IMPORTANT", "STARRED"],
    );
    play(
        store,
        &scripts::BIRTHDAY,
        "Nina Rivera <nina@rivera.example>",
        now - 5 * HOUR,
        &["UNREAD", "IMPORTANT"],
    );
    play(
        store,
        &scripts::DEPOSIT,
        "Victor Hale <victor@halelettings.example>",
        now - 6 * DAY,
        &[],
    );
    play(
        store,
        &scripts::TALK,
        "Aisha Khan <aisha@devmeetup.example>",
        now - 9 * DAY,
        &[],
    );
    play(store, &scripts::BUDGET, PEOPLE[1], now - 4 * DAY, &[]);

    let question = Mail::new(PEOPLE[7], "Which logo do you prefer?").text(
        "Hi Sam,\n\nThe round one works better at small sizes, but the wordmark has more character. Which shall I \
         take further?\n\nDaniel\n",
    );
    let thread = store.insert_mail(question, now - 3 * DAY, READ, None);
    let draft = Mail::sent(PEOPLE[7], "Re: Which logo do you prefer?")
        .text("Hi Daniel,\n\nI lean towards the round");
    store.insert_mail(draft, now - 2 * DAY, &["DRAFT"], Some(thread));
}

fn business(store: &mut Store, now: i64) {
    let plumber = Mail::new("Bright Plumbing <billing@brightplumbing.example>", "Invoice 1042 for the boiler repair")
        .text("Dear Sam,\n\nThank you for having us. The invoice for the repair is attached.\n\nNadia Bright\n");
    let repair = [
        ("Call-out and diagnosis", 8_500),
        ("Circulation pump", 16_450),
        ("Labour, 2 hours", 13_000),
    ];
    let printer = Mail::new("Inkwell Print <billing@inkwellprint.example>", "Invoice 877: posters")
        .text("Hello Sam,\n\nYour posters are ready to collect, and the invoice is attached.\n\nInkwell Print\n");
    let expenses = Mail::new(PEOPLE[5], "Offsite expenses")
        .text("Hi Sam,\n\nThe offsite expenses are attached, for your records. We came in under budget.\n\nKofi\n")
        .attach("expenses.csv", "text/csv", "Item,Paid by,Amount\nRoom hire,Kofi,450.00\nLunch,Priya,212.40\n");
    let booking = Mail::new("Northern Rail Link <no-reply@northernraillink.example>", "Your booking QX7K2P").html(
        "<h2>You are going to Lakeside</h2><table border=\"1\"><tr><th>Journey</th><th>Leaves</th><th>Seat</th></tr>\
         <tr><td>Out</td><td>Friday 08:12</td><td>C 41</td></tr><tr><td>Back</td><td>Sunday 17:35</td><td>B 12</td>\
         </tr></table><p><a href=\"https://northernraillink.example/b/QX7K2P\">Manage your booking</a></p>",
    );
    let statement = Mail::new("Oakbank <alerts@oakbank.example>", "Your monthly statement is ready")
        .text("Your statement is ready in the Oakbank app. We will never ask for your password by mail.\n");
    // The firm's mail filter has rewritten the link, so its target is not the address that it shows.
    let handbook = Mail::new(PEOPLE[1], "The new travel policy").html(
        "<p>Hi Sam,</p><p>The new travel policy is at <a href=\"https://eur02.safelinks.protection.outlook.com/\
         ?url=https%3A%2F%2Fhandbook.atlasworks.example%2Ftravel&amp;data=05%7C02&amp;reserved=0\">\
         https://handbook.atlasworks.example/travel</a>.</p><p>Tom</p>",
    );
    let review = invitation(
        "Priya Nair",
        "priya@atlasworks.example",
        "Quarterly review",
        "Room 4",
        now + 3 * DAY,
    );
    let dinner = invitation(
        "Maya Okafor",
        "maya@okafor.example",
        "Housewarming",
        "8 Mill Lane",
        now + 9 * DAY,
    );
    store.insert_mail(
        with_invoice(plumber, "Bright Plumbing", 1042, &repair),
        now - 27 * HOUR,
        &["INBOX", "UNREAD", "IMPORTANT", "CATEGORY_UPDATES"],
        None,
    );
    store.insert_mail(
        with_invoice(printer, "Inkwell Print", 877, &[("20 posters", 9_600)]),
        now - 410 * HOUR,
        &["Receipts", "CATEGORY_UPDATES"],
        None,
    );
    store.insert_mail(
        expenses,
        now - 122 * HOUR,
        &["INBOX", "Work", "CATEGORY_PERSONAL"],
        None,
    );
    store.insert_mail(
        booking,
        now - 76 * HOUR,
        &["INBOX", "STARRED", "Travel", "CATEGORY_UPDATES"],
        None,
    );
    store.insert_mail(statement, now - 58 * HOUR, NEW_UPDATE, None);
    store.insert_mail(handbook, now - 45 * HOUR, READ, None);
    store.insert_mail(review, now - 8 * HOUR, NEW, None);
    store.insert_mail(dinner, now - 99 * HOUR, READ, None);
}

fn abroad(store: &mut Store, now: i64) {
    let german = Mail::new("Jürgen Möller <juergen@moeller.example>", "Grüße aus München")
        .text("Hallo Sam,\n\nschön, dass du im Frühjahr kommst! Das Gästezimmer ist frei.\n\nViele Grüße\nJürgen\n")
        .charset(WINDOWS_1252);
    let french = Mail::new(
        "Hôtel des Lilas <no-reply@hoteldeslilas.example>",
        "Votre réservation est confirmée",
    )
    .text("Bonjour,\n\nVotre chambre est réservée pour deux nuits, à 95 € la nuit. À bientôt !\n")
    .charset(WINDOWS_1252);
    let japanese = Mail::new("田中 陽子 <yoko@tanaka.example>", "来週の打ち合わせについて")
        .text("サムさん\n\nお世話になっております。来週の打ち合わせは火曜日の十時でいかがでしょうか。\n\n田中\n")
        .charset(ISO_2022_JP);
    let russian = Mail::new("Анна Петрова <anna@petrova.example>", "Спасибо за книгу")
        .text("Привет, Сэм!\n\nКнига пришла вчера, уже читаю. Большое спасибо!\n\nАнна\n")
        .charset(KOI8_R);
    let spanish = Mail::new("Lucía Rivera <lucia@rivera.example>", "¡Feliz cumpleaños! 🎂")
        .text("Querido Sam:\n\n¡Muchas felicidades! Te echamos de menos por aquí.\n\nUn abrazo,\ntu tía Lucía\n");
    let arabic = Mail::new("ليلى حسن <layla@hassan.example>", "شكرًا على المساعدة")
        .text("مرحبًا سام،\n\nشكرًا جزيلًا على مساعدتك في المشروع.\n\nليلى\n");
    store.insert_mail(german, now - 150 * HOUR, READ, None);
    store.insert_mail(french, now - 85 * HOUR, NEW_UPDATE, None);
    store.insert_mail(japanese, now - 31 * HOUR, NEW, None);
    store.insert_mail(russian, now - 390 * HOUR, READ, None);
    store.insert_mail(
        spanish,
        now - 700 * HOUR,
        &["INBOX", "Family", "CATEGORY_PERSONAL"],
        None,
    );
    store.insert_mail(arabic, now - 520 * HOUR, READ, None);
}

fn unwanted(store: &mut Store, now: i64) {
    let spam = |from, subject, text| Mail::new(from, subject).text(text).verdict(Verdict::Fail);
    let prize = spam(
        "Prize Desk <win@lucky-draw.example>",
        "You have won a cruise",
        "Pay the port fee to claim it.",
    );
    let coins = spam(
        "Max Profit <max@coin-rocket.example>",
        "Triple your savings",
        "Our robot never loses. Join now.",
    );
    let ranking = spam(
        "Web Team <seo@rank-first.example>",
        "Errors on your website",
        "We can put you on page one.",
    );
    let survey = Mail::new("Swiftpost <no-reply@swiftpost.example>", "How did we do?")
        .text("Please rate your delivery.");
    store.insert_mail(prize, now - 14 * HOUR, &["SPAM", "UNREAD"], None);
    store.insert_mail(coins, now - 63 * HOUR, &["SPAM", "UNREAD"], None);
    store.insert_mail(ranking, now - 200 * HOUR, &["SPAM", "UNREAD"], None);
    store.insert_mail(
        survey,
        now - 90 * HOUR,
        &["TRASH", "CATEGORY_UPDATES"],
        None,
    );
}

fn snoozes(store: &mut Store, now: i64) {
    let insurance = Mail::new("Keystone Insurance <no-reply@keystone.example>", "Your home insurance renews soon")
        .text("Your policy renews next month at $412 a year. To change or cancel it, call us before then.\n");
    let dentist = Mail::new(
        "Quay Dental <no-reply@quaydental.example>",
        "Time for your check-up",
    )
    .text("It is six months since your last visit. Please call us to book an appointment.\n");
    for (mail, due_in_days) in [(insurance, -2), (dentist, 5)] {
        let dated = format!(
            "MCP/Snoozed/{}",
            format_time(now + due_in_days * DAY, "%Y-%m-%d")
        );
        store.labels.ensure("MCP");
        store.insert_mail(
            mail,
            now + (due_in_days - 14) * DAY,
            &["MCP/Snoozed", &dated, "CATEGORY_UPDATES"],
            None,
        );
    }
}
