//! Mail whose text or files lie inside something else, from `get_thread` through to
//! `read_attachment`.

use std::io::{Cursor, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mailwarden::internals::{Delivery, Mail};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::{ANN, BOB, note};
use crate::support::{UPSTREAMS, World, column, text};

fn leaf(headers: &str, bytes: impl AsRef<[u8]>) -> String {
    format!(
        "{headers}\nContent-Transfer-Encoding: base64\n\n{}\n",
        STANDARD.encode(bytes)
    )
}

fn multipart(kind: &str, parts: &[&str]) -> String {
    let parts: String = parts
        .iter()
        .map(|part| format!("--{kind}\n{part}\n"))
        .collect();
    format!("Content-Type: multipart/{kind}; boundary={kind}\n\n{parts}--{kind}--\n")
}

impl World {
    async fn newest_message(&self, delivery: impl Into<Delivery>) -> Value {
        let thread = self.demo.add(delivery).thread;
        let read = self.call("get_thread", json!({"threadId": thread})).await;
        read["messages"].as_array().unwrap().last().unwrap().clone()
    }

    async fn open_entity(&self, entity: &str) -> Value {
        self.newest_message(Delivery::raw(format!(
            "From: {ANN}\nSubject: Hello\n{entity}"
        )))
        .await
    }

    /// Reads what `get_thread` listed, by its id and by its name, which have to agree.
    async fn read_listed(&self, message: &Value, listed: &Value) -> Value {
        let by = |key: &str| json!({"messageId": message["id"], key: listed[key]});
        let read = self.call("read_attachment", by("attachmentId")).await;
        assert_eq!(read, self.call("read_attachment", by("filename")).await);
        read
    }
}

#[tokio::test]
async fn a_pasted_picture_is_listed_and_read_but_an_icon_is_not_listed() {
    let world = World::new(&[]);
    let picture = |name: &str, size: usize| {
        let headers = format!("Content-Type: image/gif; name={name}.gif\nContent-ID: <{name}>");
        leaf(&headers, format!("{:size$}", "GIF89a"))
    };
    let page = "Content-Type: text/html\n\n<img src=cid:shot><img src=cid:icon>";
    let message = world
        .open_entity(&multipart(
            "related",
            &[page, &picture("shot", 2048), &picture("icon", 2047)],
        ))
        .await;
    assert_eq!(column(&message["images"], "filename"), ["shot.gif"]);
    assert_eq!(message["attachments"], json!([]));
    let read = world.read_listed(&message, &message["images"][0]).await;
    assert!(read["kind"] == "image" && text(&read["notes"][0]).contains("download_attachment"));
}

#[tokio::test]
async fn signed_mail_shows_its_text_and_its_files() {
    let content = multipart(
        "mixed",
        &[
            "\nThe hearing is moved.",
            "Content-Type: text/plain; name=a.txt\n\nRoom 4",
        ],
    );
    let pkcs7 = |kind: u8| [b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07", &[kind][..]].concat();
    let envelope = [
        &b"\x30\x80"[..],
        &pkcs7(2),
        b"\xa0\x80\x30\x80\x02\x01\x01\x31\x00\x30\x80",
        &pkcs7(1),
        b"\xa0\x80\x04\x81",
        &[content.len() as u8],
        content.as_bytes(),
        &[0; 10],
    ];
    let world = World::new(&[]);
    let message = world
        .open_entity(&leaf(
            "Content-Type: application/pkcs7-mime; name=smime.p7m",
            envelope.concat(),
        ))
        .await;
    assert_eq!(message["plaintextBody"], "The hearing is moved.");
    assert_eq!(
        world
            .read_listed(&message, &message["attachments"][0])
            .await["text"],
        "Room 4"
    );
}

#[tokio::test]
async fn encrypted_mail_says_so_in_both_formats() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let armour = format!(
            "-----BEGIN PGP MESSAGE-----\n\n{}\n-----END PGP MESSAGE-----",
            "Q".repeat(64)
        );
        let thread = world.demo.add(note(ANN).text(&armour)).thread;
        for (format, has_armour) in [("reader", false), ("original", true)] {
            let read = world
                .call("get_thread", json!({"threadId": thread, "format": format}))
                .await;
            let message = &read["messages"][0];
            assert_eq!(message["unreadable"], "encrypted");
            assert_eq!(text(&message["plaintextBody"]).contains("QQQ"), has_armour);
        }
    }
}

#[tokio::test]
async fn a_uuencoded_file_is_an_attachment() {
    let world = World::new(&[]);
    let message = world
        .newest_message(note(ANN).text("Log:\nbegin 644 a.txt\n#0V%T\n`\nend\nBye"))
        .await;
    assert_eq!(
        message["plaintextBody"],
        "Log:\n[uuencoded attachment: a.txt]\nBye"
    );
    assert_eq!(
        world
            .read_listed(&message, &message["attachments"][0])
            .await["text"],
        "Cat"
    );
}

#[tokio::test]
async fn a_bounce_says_why_and_gives_the_nameless_mail_with_its_files() {
    let report = "Content-Type: message/delivery-status\n\nReporting-MTA: dns; a.example\n\nFinal-Recipient: rfc822; b@a.example\nStatus: 5.1.1";
    let page = leaf(
        "Content-Type: text/html; charset=latin1",
        b"K\xF6ln<p hidden>SECRET",
    );
    let inner = multipart(
        "mixed",
        &[&page, "Content-Type: text/plain; name=a.txt\n\nRoom 4"],
    );
    let returned = format!("Content-Type: message/rfc822\n\nSubject: Plans\n{inner}");
    let world = World::new(&[]);
    let message = world
        .open_entity(&multipart(
            "report",
            &["\nNot delivered.", report, &returned],
        ))
        .await;
    let body = text(&message["plaintextBody"]);
    assert!(
        body.contains("b@a.example\nStatus: 5.1.1") && !body.contains("Köln"),
        "{body}"
    );
    let read = world
        .read_listed(&message, &message["attachments"][0])
        .await;
    assert_eq!(
        read["text"],
        "Subject: Plans\n\nKöln\n\n[Attachment: a.txt]\nRoom 4"
    );
}

#[tokio::test]
async fn a_forward_is_kept_whole_where_a_reply_is_folded() {
    let original = "Your order is ready for collection.\nThe counter closes at six on weekdays.";
    let quoted = format!(
        "See this.\n\n____\nFrom: {ANN}\nSent: Monday\nTo: {BOB}\nSubject: Plans\n\n{original}"
    );
    for (subject, is_whole) in [("WG: Plans", true), ("AW: Plans", false)] {
        let world = World::new(&[]);
        let thread = world.demo.add(note(ANN).text(original)).thread;
        let message = world
            .newest_message(Mail::new(BOB, subject).text(&quoted).thread(&thread))
            .await;
        assert_eq!(text(&message["plaintextBody"]).contains(original), is_whole);
    }
}

#[tokio::test]
async fn sent_mail_shows_its_bcc() {
    let message = World::new(&[])
        .newest_message(Mail::sent(ANN, "Plans").header("Bcc", BOB))
        .await;
    assert_eq!(message["bcc"], BOB);
}

#[tokio::test]
async fn an_archives_entries_come_in_pages_and_each_can_be_read() {
    let names: Vec<String> = (0..9).map(|number| format!("{number}.txt")).collect();
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in &names {
        archive
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        write!(archive, "This is {name}").unwrap();
    }
    let bytes = archive.finish().unwrap().into_inner();
    let world = World::new(&[]);
    let id = world
        .demo
        .add(note(ANN).attach("a.zip", "application/zip", bytes))
        .id;
    let request =
        |entry: &str| json!({"messageId": id, "filename": "a.zip", "entry": entry, "maxChars": 10});

    let pages = world.follow("read_attachment", request("")).await;
    let listed: Vec<String> = pages
        .iter()
        .flat_map(|page| column(&page["entries"], "name"))
        .collect();
    assert_eq!((pages.len(), listed), (5, names));
    let pages = world.follow("read_attachment", request("3.txt")).await;
    assert_eq!(
        pages
            .iter()
            .map(|page| text(&page["text"]))
            .collect::<String>(),
        "This is 3.txt"
    );

    let mut other = request("4.txt");
    other["cursor"] = pages[0]["nextCursor"].clone();
    assert_eq!(
        world.fail("read_attachment", other).await["code"],
        "invalid_input"
    );
    assert_eq!(
        world.fail("read_attachment", request("a")).await["code"],
        "not_found"
    );
}
