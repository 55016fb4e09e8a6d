//! The few senders whose attachments fill most of the mailbox.

use super::documents::{large_pdf, silent_wav};
use super::{READ, READ_UPDATE};
use crate::demo::DAY;
use crate::demo::compose::Mail;
use crate::demo::store::Store;

const MEGABYTE: usize = 1_000_000;

pub fn add(store: &mut Store, now: i64) {
    for (number, megabytes) in (1..).zip([9, 12, 8, 14, 11, 7, 13, 10]) {
        let mail = Mail::new(
            "Quayside Choir <recordings@quaysidechoir.example>",
            &format!("Recording of rehearsal {number}"),
        )
        .text("Here is the last rehearsal, to practise with at home.\n")
        .attach_large(
            &format!("rehearsal-{number}.wav"),
            "audio/wav",
            megabytes * MEGABYTE,
            silent_wav,
        );
        store.insert_mail(mail, now - (260 - 24 * number) * DAY, READ_UPDATE, None);
    }
    for (number, megabytes) in (1..).zip([4, 5, 6, 6, 7]) {
        let mail = Mail::new(
            "Ben Hartley <ben@hartleyarchitects.example>",
            &format!("Drawings, revision {number}"),
        )
        .text("Hi Sam,\n\nThe new drawings are attached. They replace the last set.\n\nBen\n")
        .attach_large(
            &format!("drawings-{number}.pdf"),
            "application/pdf",
            megabytes * MEGABYTE,
            large_pdf,
        );
        store.insert_mail(mail, now - (130 - 12 * number) * DAY, READ, None);
    }
    for number in 1..=6 {
        let mail = Mail::new(
            "Voicemail <voicemail@linkphone.example>",
            "New voice message",
        )
        .header("Auto-Submitted", "auto-generated")
        .text("You missed a call. The message is attached.\n")
        .attach_large("message.wav", "audio/wav", 2 * MEGABYTE, silent_wav);
        store.insert_mail(mail, now - 37 * number * DAY, READ_UPDATE, None);
    }
}
