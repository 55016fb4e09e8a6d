use super::testing::{multipart, text, with_header};
use super::*;
use crate::id::AttachmentId;

fn named(mime_type: &str, name: &str) -> Part {
    Part {
        filename: name.into(),
        ..text(mime_type, "bytes")
    }
}

fn names(root: &Part) -> Vec<String> {
    attachments(root).into_iter().map(file_name).collect()
}

#[test]
fn only_pictures_that_the_body_shows_are_not_attachments() {
    let with_id = |part, id| with_header(part, "Content-ID", id);
    let root = multipart(
        "related",
        vec![
            text("text/html", "<img src=\"CID:logo%40a\"><a href='cid:scan'>"),
            with_id(named("image/png", "logo.png"), "<logo@a>"),
            with_id(named("image/png", "photo.png"), "<logo>"),
            with_id(named("application/pdf", "scan.pdf"), "<scan>"),
        ],
    );
    assert_eq!(names(&root), ["photo.png", "scan.pdf"]);
}

#[test]
fn an_invitation_is_listed_once() {
    let invitation = |inline: Part, attached: Option<Part>| {
        let body = multipart(
            "alternative",
            vec![
                text("text/plain", "Come"),
                Part {
                    id: "0.1".into(),
                    ..inline
                },
            ],
        );
        names(&multipart(
            "mixed",
            [body].into_iter().chain(attached).collect(),
        ))
    };
    let attached = || Some(named("application/ics", "invite.ics"));
    assert_eq!(
        invitation(text("text/calendar", "BEGIN:VCALENDAR"), attached()),
        ["invite.ics"]
    );
    assert_eq!(
        invitation(named("text/calendar", "invite.ics"), attached()),
        ["invite.ics"]
    );
    assert_eq!(
        invitation(text("text/calendar", "BEGIN:VCALENDAR"), None),
        ["part-0.1.ics"]
    );
    assert_eq!(
        names(&multipart(
            "mixed",
            vec![named("text/calendar", "a.ics"); 2]
        ))
        .len(),
        2
    );
}

#[test]
fn an_attached_message_is_one_attachment_and_no_body() {
    let children = vec![text("text/plain", "Inner"), named("image/png", "inner.png")];
    let message = Part {
        id: "1".into(),
        mime_type: "message/rfc822".into(),
        children,
        ..Part::default()
    };
    let note = with_header(
        Part {
            id: "2".into(),
            ..text("text/plain", "Note")
        },
        "Content-Disposition",
        "ATTACHMENT; size=4",
    );
    let root = multipart("mixed", vec![text("text/plain", "Outer"), message, note]);
    assert_eq!(names(&root), ["part-1.eml", "part-2.txt"]);
    assert_eq!(original(&root).plain, "Outer");
}

#[test]
fn stored_body_text_is_handed_out_to_be_fetched() {
    let stored = |part| Part {
        content: Content::Stored(AttachmentId::parse("id").unwrap()),
        ..part
    };
    let body = multipart(
        "alternative",
        vec![
            stored(text("text/plain", "")),
            stored(text("text/html", "")),
        ],
    );
    let mut root = multipart("mixed", vec![body, stored(named("text/plain", "a.txt"))]);
    let [plain, html] = <[_; 2]>::try_from(stored_text(&mut root)).unwrap();
    (plain.content, html.content) = (
        Content::Original("Hi".into()),
        Content::Unreadable("it is too large".into()),
    );
    let Original {
        plain, html, notes, ..
    } = original(&root);
    assert_eq!((plain.as_str(), html.as_str()), ("Hi", ""));
    assert_eq!(notes, ["An HTML part could not be read: it is too large."]);
}
