//! Mail that an owner may want to keep from the model: a code, a reset link, the bank's and the doctor's.

use super::{NEW, NEW_UPDATE, READ_UPDATE};
use crate::demo::compose::Mail;
use crate::demo::store::Store;
use crate::demo::{DAY, HOUR};

const BANK: &str = "Oakbank <alerts@oakbank.example>";
const DOCTOR: &str = "Dr Amara Singh <a.singh@riversideclinic.example>";

pub fn add(store: &mut Store, now: i64) {
    secrets(store, now);
    bank(store, now);
    doctor(store, now);
}

fn secrets(store: &mut Store, now: i64) {
    let code = Mail::new("Forgeline <security@forgeline.example>", "482913 is your Forgeline sign-in code")
        .text("Your sign-in code is:\n\n482913\n\nIt is good for ten minutes. Do not share it with anyone.\n");
    store.insert_mail(code, now - 2 * HOUR, NEW_UPDATE, None);

    let reset = Mail::new(
        "Tunebox <accounts@tunebox.example>",
        "Reset your Tunebox password",
    )
    .text(
        "To choose a new password, open this link within an hour:\n\n\
         https://tunebox.example/password/reset?token=b7Qx2LmV9cTz41KdPw8RyHn3\n\n\
         If you did not ask for this, see https://tunebox.example/help\n",
    );
    store.insert_mail(reset, now - 9 * HOUR, NEW_UPDATE, None);
}

/// The card number and the IBAN are well-known examples. They pass their checksums, and belong to nobody.
fn bank(store: &mut Store, now: i64) {
    let transfer = Mail::new(BANK, "Your transfer has been sent").text(
        "We sent $14,480.00 to Lindqvist Build, IBAN DE89 3704 0044 0532 0130 00.\n\n\
         Your balance is $21,306.18.\n",
    );
    store.insert_mail(transfer, now - 12 * DAY - 9 * HOUR, READ_UPDATE, None);

    let card = Mail::new(BANK, "Your new card is on its way")
        .text("Your new card, number 4111 1111 1111 1111, will reach you within five days.\n");
    store.insert_mail(card, now - 23 * DAY, READ_UPDATE, None);
}

fn doctor(store: &mut Store, now: i64) {
    let appointment = Mail::new(
        "Riverside Clinic <no-reply@riversideclinic.example>",
        "Your appointment is confirmed",
    )
    .text("Your blood test is on Tuesday at 8:40. Please eat nothing that morning.\n");
    store.insert_mail(
        appointment,
        now - 13 * DAY,
        &[READ_UPDATE, &["Health"]].concat(),
        None,
    );

    let results = Mail::new(DOCTOR, "Your blood test results").text(
        "Dear Sam,\n\nYour iron is low, and the rest is normal. I would like you to take a supplement for three \
         months. Which pharmacy shall I send the prescription to?\n\nAmara Singh\n",
    );
    store.insert_mail(results, now - 33 * HOUR, &[NEW, &["Health"]].concat(), None);
}
