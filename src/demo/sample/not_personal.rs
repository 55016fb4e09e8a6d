//! Mail that looks like a person's question or answer, and is neither: broadcasts, an out-of-office and a bounce.

use super::talk::PEOPLE;
use super::{NEW, NEW_UPDATE, READ};
use crate::demo::compose::{Mail, message_id};
use crate::demo::index::Index;
use crate::demo::source::Source;
use crate::demo::store::{NewMessage, Store, Times};
use crate::demo::{DAY, HOUR, MINUTE, OWNER};
use crate::mail::raw;

pub fn add(store: &mut Store, now: i64) {
    broadcasts(store, now);
    out_of_office(store, now - 5 * DAY);
    bounce(store, now - 20 * HOUR);
}

fn broadcasts(store: &mut Store, now: i64) {
    let fire_drill = Mail::new(
        "Facilities <jo.park@atlasworks.example>",
        "Fire drill on Wednesday",
    )
    .header("To", "All staff <everyone@atlasworks.example>")
    .text(
        "The alarm will sound at eleven. Does everyone know where the assembly point is?\n\nJo\n",
    );
    store.insert_mail(fire_drill, now - 4 * HOUR, NEW, None);

    let reunion = Mail::new(
        "Felix Adler <felix@adler.example>",
        "Class reunion: who is in?",
    )
    .header("To", &format!("{}, {OWNER}", PEOPLE.join(", ")))
    .text("It has been twenty years! Who can make the last weekend of next month?\n\nFelix\n");
    store.insert_mail(reunion, now - 52 * HOUR, NEW, None);

    let moving = Mail::new("Carla Benn <carla@benn.example>", "We have moved")
        .header("To", "undisclosed-recipients:;")
        .text("Dear all,\n\nWe are now at 4 Orchard Row. Why not come and see us?\n\nCarla\n");
    store.insert_mail(moving, now - 8 * DAY, READ, None);
}

fn out_of_office(store: &mut Store, asked: i64) {
    let accountant = "Martin Oyelaran <martin@oyelarantax.example>";
    let subject = "Can I deduct the home office?";
    let question = Mail::sent(accountant, subject)
        .text("Hi Martin,\n\nI now work from home three days a week. Can I deduct the room this year?\n\nSam\n");
    let thread = store.insert_mail(question, asked, &["SENT"], None);
    let reply = Mail::new(accountant, &format!("Automatic reply: {subject}"))
        .header("In-Reply-To", &message_id(asked))
        .header("Auto-Submitted", "auto-replied")
        .text("I am out of the office until next week, and will answer when I am back.\n");
    store.insert_mail(reply, asked + MINUTE, READ, Some(thread));
}

fn bounce(store: &mut Store, sent: i64) {
    let address = "bookings@theboathose.example";
    let subject = "Table for nineteen";
    let text = "Do you have room for nineteen on the last Saturday of next month?";
    let thread = store.insert_mail(
        Mail::sent(address, subject).text(text),
        sent,
        &["SENT"],
        None,
    );
    let original = message_id(sent);
    let report = format!(
        "From: Mail Delivery Subsystem <mailer-daemon@mail.example>\n\
         To: {OWNER}\n\
         Subject: Delivery Status Notification (Failure)\n\
         In-Reply-To: {original}\n\
         Auto-Submitted: auto-replied\n\
         Content-Type: multipart/report; report-type=delivery-status; boundary=report\n\n\
         --report\nContent-Type: text/plain\n\n\
         Your message to {address} was not delivered, because that domain does not exist.\n\
         --report\nContent-Type: message/delivery-status\n\n\
         Reporting-MTA: dns; mail.example\n\n\
         Final-Recipient: rfc822; {address}\nAction: failed\nStatus: 5.1.2\n\
         Diagnostic-Code: smtp; 550 5.1.2 Domain name not found\n\
         --report\nContent-Type: message/rfc822\n\n\
         From: {OWNER}\nTo: {address}\nSubject: {subject}\nMessage-ID: {original}\n\n{text}\n\
         --report--\n"
    );
    let bytes = report.replace('\n', "\r\n").into_bytes();
    let index = Index::of_part(&raw::parse(&bytes), bytes.len());
    let source = store.add_source(Source::raw(bytes, index));
    store.insert(NewMessage {
        source,
        serial: 0,
        times: Times::at(sent + MINUTE),
        labels: NEW_UPDATE,
        thread: Some(thread),
    });
}
