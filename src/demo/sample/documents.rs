//! Attachments: invoices and receipts as real PDFs, large files, and invitations.

use crate::demo::compose::{Mail, format_time};
use crate::demo::{Demo, HOUR};

/// What was bought, and its price in cents.
pub type Item<'a> = (&'a str, u32);

/// A line for each item, and one for their sum under the name `total`.
pub fn priced_lines(items: &[Item], total: &str) -> Vec<String> {
    let line = |what: &str, cents: u32| format!("{what}: ${}.{:02}", cents / 100, cents % 100);
    let mut lines: Vec<String> = items
        .iter()
        .map(|(what, cents)| line(what, *cents))
        .collect();
    lines.push(line(total, items.iter().map(|(_, cents)| cents).sum()));
    lines
}

pub fn with_invoice(mail: Mail, issuer: &str, number: u32, items: &[Item]) -> Mail {
    let mut lines = vec![
        issuer.into(),
        format!("Invoice {number}"),
        "Billed to Sam Rivera".into(),
    ];
    lines.extend(priced_lines(items, "Total due"));
    lines.push("Payable within 14 days.".into());
    mail.attach(
        &format!("invoice-{number}.pdf"),
        "application/pdf",
        pdf(&lines, 0),
    )
}

/// A drawing's title page, padded to about `size` bytes.
pub fn large_pdf(size: usize) -> Vec<u8> {
    let lines = [
        "Hartley Architects".into(),
        "Kitchen extension, 12 Quay Street".into(),
        "Scale 1:50. Not for construction.".into(),
    ];
    pdf(&lines, size).into_bytes()
}

/// A WAV file of `size` bytes of silence.
pub fn silent_wav(size: usize) -> Vec<u8> {
    const PCM: u16 = 1;
    const CHANNELS: u16 = 1;
    const SAMPLES_A_SECOND: u32 = 44_100;
    const BYTES_A_SAMPLE: u16 = 2;
    const FORMAT_BYTES: u32 = 16;
    const HEADER_BYTES: u32 = 44;
    let mut file = b"RIFF".to_vec();
    file.extend((size as u32 - 8).to_le_bytes());
    file.extend(b"WAVEfmt ");
    file.extend(FORMAT_BYTES.to_le_bytes());
    file.extend(PCM.to_le_bytes());
    file.extend(CHANNELS.to_le_bytes());
    file.extend(SAMPLES_A_SECOND.to_le_bytes());
    file.extend((SAMPLES_A_SECOND * u32::from(BYTES_A_SAMPLE)).to_le_bytes());
    file.extend(BYTES_A_SAMPLE.to_le_bytes());
    file.extend((BYTES_A_SAMPLE * 8).to_le_bytes());
    file.extend(b"data");
    file.extend((size as u32 - HEADER_BYTES).to_le_bytes());
    file.resize(size, 0);
    file
}

/// One page of ASCII lines that hold no brackets or backslashes. `padding` is the size of a stream that nothing uses.
pub fn pdf(lines: &[String], padding: usize) -> String {
    let shown: String = lines
        .iter()
        .map(|line| format!("({line}) Tj 0 -20 Td\n"))
        .collect();
    let content = format!("BT /F1 12 Tf 72 720 Td\n{shown}ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R \
         /Resources << /Font << /F1 5 0 R >> >> >>",
        &format!(
            "<< /Length {} >>\nstream\n{content}\nendstream",
            content.len()
        ),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        &format!(
            "<< /Length {padding} >>\nstream\n{}\nendstream",
            "0".repeat(padding)
        ),
    ];
    let mut file = String::from("%PDF-1.4\n");
    let mut offsets = String::from("0000000000 65535 f \n");

    for (number, object) in (1..).zip(objects) {
        offsets += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let count = objects.len() + 1;
    let start = file.len();
    format!(
        "{file}xref\n0 {count}\n{offsets}trailer\n<< /Size {count} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n"
    )
}

/// For one hour, from the last full hour before `start`.
pub fn invitation(name: &str, address: &str, title: &str, place: &str, start: i64) -> Mail {
    let [begins, ends] = [start, start + HOUR].map(|time| format_time(time, "%Y%m%dT%H0000Z"));
    let when = format_time(start, "%A %-d %B, %H:00 UTC");
    let calendar = format!(
        "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Example//Calendar//EN\r\nMETHOD:REQUEST\r\nBEGIN:VEVENT\r\n\
         UID:{begins}-{address}\r\nDTSTAMP:{begins}\r\nDTSTART:{begins}\r\nDTEND:{ends}\r\nSUMMARY:{title}\r\n\
         LOCATION:{place}\r\nORGANIZER;CN={name}:mailto:{address}\r\n\
         ATTENDEE;CN=Sam Rivera;RSVP=TRUE:mailto:{}\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n",
        Demo::ADDRESS
    );
    Mail::new(
        &format!("{name} <{address}>"),
        &format!("Invitation: {title}"),
    )
    .text(&format!(
        "{name} has invited you to {title}.\n\nWhen: {when}\nWhere: {place}"
    ))
    .attach(
        "invite.ics",
        "text/calendar; method=REQUEST; charset=UTF-8",
        calendar,
    )
}
