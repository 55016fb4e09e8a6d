//! The hosted tools that find, read and relabel mail.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use mail_parser::decoders::html::html_to_text;
use serde_json::{Value, json};

use super::tools::{page_size, text};
use crate::demo::State;
use crate::demo::compose::format_time;
use crate::demo::failure::{Failure, Outcome};
use crate::demo::labels::{SPAM, TRASH};
use crate::demo::query::Query;
use crate::demo::reading::{attachments, body, decoded_header, people};
use crate::demo::rest::{attachment_id, escaped_snippet, labelled};
use crate::demo::search::Search;
use crate::demo::store::Slot;
use crate::demo::wire::{merged, strings};
use crate::mail::part::Part;
use crate::mail::raw;

const MESSAGES_IN_A_SEARCH: usize = 5;
const LARGEST_RAW: usize = 256 << 10;

/// Up to `FullContent`, each adds to the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
enum Format {
    MetadataOnly,
    Minimal,
    PlainText,
    FullContent,
    Raw,
}

fn format(given: &Value) -> Outcome<Format> {
    match text(given, "messageFormat").unwrap_or("PLAIN_TEXT") {
        "METADATA_ONLY" => Ok(Format::MetadataOnly),
        "MINIMAL" => Ok(Format::Minimal),
        "PLAIN_TEXT" => Ok(Format::PlainText),
        "FULL_CONTENT" => Ok(Format::FullContent),
        "RAW" => Ok(Format::Raw),
        _ => Err(Failure::invalid("Invalid value at 'messageFormat'")),
    }
}

fn is_withheld(state: &State, slot: Slot) -> bool {
    let message = state.store.message(slot);
    message.labels.contains(&SPAM) || state.hosted.withheld.contains_key(&message.thread)
}

/// Oldest first.
fn shown_members(state: &State, thread: Slot) -> Vec<Slot> {
    let mut members: Vec<Slot> = state
        .store
        .members(thread)
        .filter(|slot| !is_withheld(state, *slot))
        .collect();
    members.sort_by_key(|slot| state.store.position(*slot));
    members
}

pub fn search(state: &mut State, given: &Value) -> Outcome<Value> {
    let store = &state.store;
    let (format, oldest, newest) = match text(given, "view").unwrap_or("THREAD_VIEW_MINIMAL") {
        "THREAD_VIEW_MINIMAL" => (Some(Format::Minimal), MESSAGES_IN_A_SEARCH, usize::MAX),
        "THREAD_VIEW_METADATA_ONLY" => {
            (Some(Format::MetadataOnly), MESSAGES_IN_A_SEARCH, usize::MAX)
        }
        "THREAD_VIEW_SUMMARY" => (Some(Format::Minimal), 1, 1),
        "THREAD_VIEW_IDS_ONLY" => (None, 0, 0),
        _ => return Err(Failure::invalid("Invalid value at 'view'")),
    };
    let mut search = Search::new(
        store,
        Query::parse(text(given, "query").unwrap_or_default(), &store.labels)?,
    );
    search.excluded = if given["includeTrash"] == true {
        vec![SPAM]
    } else {
        vec![SPAM, TRASH]
    };
    search.thread_index = Some(&state.quirks.stale_unread);
    let page = search.page(text(given, "pageToken"), page_size(state, given)?)?;
    let (mut threads, mut omitted) = (Vec::new(), 0);
    for slot in page.hits.iter().map(|hit| store.message(*hit).thread) {
        match (format, state.hosted.withheld.get(&slot)) {
            (None, _) => threads.push(json!({"id": store.id(slot)})),
            (Some(_), Some(is_counted)) => omitted += u32::from(*is_counted),
            (Some(format), None) => {
                let members = shown_members(state, slot);
                let shown = members
                    .iter()
                    .skip(members.len().saturating_sub(newest))
                    .take(oldest);
                threads.push(thread(state, slot, shown, format)?);
            }
        }
    }
    let omitted = (omitted > 0).then(
        || json!({"omittedReasonCounts": [{"reason": "SUSPICIOUS", "omittedCount": omitted}]}),
    );
    Ok(json!({"threads": threads, "nextPageToken": page.next, "omittedContent": omitted}))
}

pub fn get_thread(state: &mut State, given: &Value) -> Outcome<Value> {
    state.fetches += 1;
    let slot = state
        .store
        .find_thread(text(given, "threadId").unwrap_or_default())?;
    let members = shown_members(state, slot);
    match format(given)? {
        Format::Raw => Err(Failure::invalid(
            "RAW is only available for a single message.",
        )),
        _ if members.is_empty() => Err(Failure::not_found()),
        format => thread(state, slot, members.iter(), format),
    }
}

pub fn get_message(state: &mut State, given: &Value) -> Outcome<Value> {
    state.fetches += 1;
    let slot = state
        .store
        .find_message(text(given, "messageId").unwrap_or_default())?;
    if is_withheld(state, slot) {
        Err(Failure::not_found())
    } else {
        message(state, slot, format(given)?)
    }
}

fn thread<'a>(
    state: &State,
    slot: Slot,
    shown: impl Iterator<Item = &'a Slot>,
    format: Format,
) -> Outcome<Value> {
    let (id, count) = (state.store.id(slot), state.store.members(slot).count());
    let mut thread = json!({"id": id, "messageCount": count, "viewUrl": format!("https://mail.google.com/mail/#all/{id}")});
    thread["messages"] = shown
        .map(|slot| message(state, *slot, format))
        .collect::<Outcome<_>>()?;
    Ok(thread)
}

fn message(state: &State, slot: Slot, format: Format) -> Outcome<Value> {
    let store = &state.store;
    let (bytes, time) = (store.bytes(slot), store.message(slot).time);
    let root = raw::parse(&bytes);
    let mut message = merged(labelled(store, slot), addresses(&root));
    message["date"] = format_time(time, "%Y-%m-%dT%H:%M:%SZ").into();
    message["internalDate"] = time.to_string().into();
    if format >= Format::Minimal {
        message["subject"] = root
            .headers
            .get("Subject")
            .map(|subject| decoded_header("Subject", subject))
            .into();
        message["snippet"] = escaped_snippet(&store.index(slot)).into();
    }
    if format == Format::Raw {
        if attachments(&root).next().is_some() || bytes.len() > LARGEST_RAW {
            return Err(Failure::invalid(
                "RAW is not available for a message that is large or has attachments.",
            ));
        }
        message["raw"] = URL_SAFE.encode(&bytes).into();
    } else if format >= Format::PlainText {
        let html = body(&root, "text/html");
        message["plaintextBody"] = body(&root, "text/plain")
            .or_else(|| html.as_deref().map(html_to_text))
            .into();
        message["htmlBody"] = html.filter(|_| format == Format::FullContent).into();
        let listed = |part: &Part| {
            let id = attachment_id(slot, &part.id, state.fetches);
            json!({"id": id, "filename": part.filename, "mimeType": part.mime_type, "partId": part.id})
        };
        message["attachments"] = attachments(&root).map(listed).collect();
    }
    Ok(message)
}

fn addresses(root: &Part) -> Value {
    let everyone =
        ["From", "To", "Cc"].map(|name| people(root.headers.get(name).unwrap_or_default()));
    let named = |(name, address): &(Option<String>, String)| {
        Some(json!({"emailAddress": address, "displayName": name.as_ref()?}))
    };
    let names: Value = everyone.iter().flatten().filter_map(named).collect();
    let [from, to, cc] = everyone.map(|people| {
        people
            .into_iter()
            .map(|(_, address)| address)
            .collect::<Vec<_>>()
    });
    json!({"sender": from.first(), "toRecipients": to, "ccRecipients": cc, "addressDisplayNames": names})
}

/// Changes the thread or the message that `given` names.
pub fn change(state: &mut State, given: &Value, add: &[&str], remove: &[&str]) -> Outcome<Value> {
    let store = &mut state.store;
    let slots: Vec<Slot> = match text(given, "threadId") {
        Some(thread) => store.members(store.find_thread(thread)?).collect(),
        None => vec![store.find_message(text(given, "messageId").unwrap_or_default())?],
    };
    store.modify(&slots, add, remove)?;
    Ok(json!({}))
}

fn ordinary_labels(ids: &Value) -> Outcome<Vec<&str>> {
    let ids = strings(ids);
    if ids.iter().any(|id| matches!(*id, "TRASH" | "SPAM")) {
        return Err(Failure::invalid("TRASH and SPAM have tools of their own."));
    }
    Ok(ids)
}

pub fn label(state: &mut State, given: &Value) -> Outcome<Value> {
    change(state, given, &ordinary_labels(&given["labelIds"])?, &[])
}

pub fn unlabel(state: &mut State, given: &Value) -> Outcome<Value> {
    change(state, given, &[], &strings(&given["labelIds"]))
}

pub fn update_labels(state: &mut State, given: &Value) -> Outcome<Value> {
    change(
        state,
        given,
        &ordinary_labels(&given["addLabelIds"])?,
        &ordinary_labels(&given["removeLabelIds"])?,
    )?;
    let message = labelled(
        &state.store,
        state
            .store
            .find_message(text(given, "messageId").unwrap_or_default())?,
    );
    Ok(json!({"messageId": message["id"], "labelIds": message["labelIds"]}))
}
