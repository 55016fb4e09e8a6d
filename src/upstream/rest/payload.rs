//! Reads messages field by field, so that damage in one costs only that field.

use std::collections::HashMap;

use base64::Engine;
use bytes::Bytes;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::id::{MessageId, ThreadId};
use crate::mail::part::{Content, Part};
use crate::mail::words;
use crate::upstream::model::BASE64URL;
use crate::upstream::{AttachmentData, Message, Thread};

const DEEPEST: usize = 50;

/// One JSON object whose members are not parsed until asked for, which also keeps deep nesting off the stack.
#[derive(Default, Deserialize)]
struct Object<'a>(#[serde(borrow)] HashMap<&'a str, &'a RawValue>);

impl<'a> Object<'a> {
    fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.0.get(key)?.get()).ok()
    }

    /// The members of an array that are of type `T`, and `None` for the others.
    fn items<T: Deserialize<'a>>(&self, key: &str) -> impl Iterator<Item = Option<T>> + use<'a, T> {
        let items: Vec<&RawValue> = self.get(key).unwrap_or_default();
        items
            .into_iter()
            .map(|item| serde_json::from_str(item.get()).ok())
    }
}

pub fn thread(body: &[u8], id: &ThreadId) -> Option<Thread> {
    let thread: Object = serde_json::from_slice(body).ok()?;
    let listed: Vec<_> = thread
        .items("messages")
        .map(|found| read_message(&found?, Some(id)))
        .collect();
    let damaged = listed.iter().filter(|message| message.is_none()).count();
    (damaged < listed.len())
        .then(|| Thread::new(id.clone(), listed.into_iter().flatten().collect(), damaged))
}

pub fn message(body: &[u8]) -> Option<Message> {
    read_message(&serde_json::from_slice(body).ok()?, None)
}

pub fn attachment(body: &Bytes) -> Option<AttachmentData> {
    let attachment: Object = serde_json::from_slice(body).ok()?;
    if !attachment.0.contains_key("data") {
        return (attachment.get::<u64>("size").unwrap_or(0) == 0)
            .then(|| AttachmentData::Plain(Bytes::new()));
    }
    // Google may write the padding as `\u003d`, and then the text cannot be borrowed as a string.
    let quoted = attachment
        .0
        .get("data")?
        .get()
        .strip_prefix('"')?
        .strip_suffix('"')?;
    Some(AttachmentData::Base64(
        body.slice_ref(quoted.trim_end_matches("\\u003d").as_bytes()),
    ))
}

fn read_message(message: &Object, thread: Option<&ThreadId>) -> Option<Message> {
    let milliseconds = message
        .get("internalDate")
        .or_else(|| message.get::<String>("internalDate")?.parse().ok());
    let root = match message.get("payload") {
        Some(payload) => read_part(&payload, 0),
        None if message.0.contains_key("payload") => unreadable("Gmail sent this message damaged"),
        None => Part::default(),
    };
    let id: MessageId = message.get("id")?;
    let dated =
        milliseconds.and_then(|milliseconds| Timestamp::from_millisecond(milliseconds).ok());
    Some(Message {
        received: id.arrival().or(dated),
        dated,
        id,
        thread: message.get("threadId").or_else(|| thread.cloned())?,
        labels: message.items("labelIds").flatten().collect(),
        snippet: html_escape::decode_html_entities(
            &message.get::<String>("snippet").unwrap_or_default(),
        )
        .into_owned(),
        root,
        headers_withheld: false,
    })
}

fn read_part(part: &Object, depth: usize) -> Part {
    if depth > DEEPEST {
        return unreadable(&format!("its parts nest more than {DEEPEST} deep"));
    }
    let body: Object = part.get("body").unwrap_or_default();
    let content = match (
        body.get("attachmentId"),
        body.get::<String>("data").filter(|data| !data.is_empty()),
    ) {
        (_, Some(data)) => BASE64URL.decode(data).map_or_else(
            |_| Content::Unreadable("Gmail sent this part damaged".to_owned()),
            Content::Inline,
        ),
        (Some(id), None) => Content::Stored(id),
        (None, None) => Content::Empty,
    };
    let header = |header: Object| {
        Some((
            header.get::<String>("name")?,
            header.get::<String>("value")?,
        ))
    };
    let child = |child: Option<Object>| {
        child.map_or_else(
            || unreadable("Gmail sent this part damaged"),
            |child| read_part(&child, depth + 1),
        )
    };
    Part {
        id: part.get("partId").unwrap_or_default(),
        mime_type: part
            .get::<String>("mimeType")
            .unwrap_or_else(|| "text/plain".to_owned())
            .to_ascii_lowercase(),
        filename: words::decode(&part.get::<String>("filename").unwrap_or_default()),
        headers: part.items("headers").flatten().filter_map(header).collect(),
        size: body.get("size").unwrap_or_default(),
        content,
        children: part.items("parts").map(child).collect(),
    }
}

fn unreadable(reason: &str) -> Part {
    Part {
        mime_type: "text/plain".to_owned(),
        content: Content::Unreadable(reason.to_owned()),
        ..Part::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(messages: &str) -> Thread {
        thread(
            format!(r#"{{"messages":[{messages}]}}"#).as_bytes(),
            &ThreadId::parse("a").unwrap(),
        )
        .unwrap()
    }

    #[test]
    fn one_damaged_message_does_not_take_its_thread_down() {
        let thread = read(
            r#"{"id":"b","internalDate":"2000","labelIds":7,"payload":{"body":{"data":"!!"},"headers":[3]}},
               {"id":"a","internalDate":"1000","payload":{"body":{"data":"SGk"}}}, 5"#,
        );
        assert_eq!((thread.messages.len(), thread.damaged), (2, 1));
        assert!(
            matches!(&thread.messages[0].root.content, Content::Inline(bytes) if bytes == b"Hi")
        );
        assert!(matches!(
            thread.messages[1].root.content,
            Content::Unreadable(_)
        ));
    }

    #[test]
    fn parts_nested_without_end_are_cut_off_and_say_so() {
        let payload = format!("{}{{}}{}", r#"{"parts":["#.repeat(3000), "]}".repeat(3000));
        let thread = read(&format!(r#"{{"id":"a","payload":{payload}}}"#));
        let chain: Vec<_> =
            std::iter::successors(Some(&thread.messages[0].root), |part| part.children.first())
                .collect();
        assert_eq!(chain.len(), DEEPEST + 2);
        assert!(matches!(chain[DEEPEST + 1].content, Content::Unreadable(_)));
    }

    #[test]
    fn an_attachment_decodes_with_any_spelling_of_its_padding() {
        for data in ["-_8", "-_8=", "-_8\\u003d"] {
            let found =
                attachment(&Bytes::from(format!(r#"{{"size":2,"data":"{data}"}}"#))).unwrap();
            assert_eq!(
                (found.size(), found.into_bytes().unwrap()),
                (2, vec![0xfb, 0xff]),
                "{data}"
            );
        }
    }
}
