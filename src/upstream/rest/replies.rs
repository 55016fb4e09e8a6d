//! From the REST API's schema types to the mailbox's own. `None` means that a reply lacks what it must have.

use std::collections::HashMap;

use google_gmail1::api;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::id::{FilterId, LabelId, MessageId, ThreadId};
use crate::upstream::{
    Criteria, Filter, History, HistoryRecord, Label, LabelChange, LabelCounts, MessageRef,
    MessageState, Page, Profile, SizeComparison,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadList {
    #[serde(default)]
    pub threads: Vec<ListedThread>,
    pub next_page_token: Option<String>,
}

#[derive(Deserialize)]
pub struct ListedThread {
    pub id: ThreadId,
}

/// Every member of a reply is optional, so anything but an object without an error would pass for an empty result.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    let members: HashMap<String, IgnoredAny> = serde_json::from_slice(body).ok()?;
    if members.contains_key("error") {
        return None;
    }
    serde_json::from_slice(body).ok()
}

pub fn profile(profile: api::Profile) -> Option<Profile> {
    let count = |count: Option<i32>| u64::try_from(count.unwrap_or_default()).ok();
    Some(Profile {
        email: Some(profile.email_address?),
        messages: count(profile.messages_total),
        threads: count(profile.threads_total),
        history_position: profile.history_id,
    })
}

pub fn page(page: api::ListMessagesResponse) -> Option<Page> {
    let messages = page
        .messages
        .iter()
        .flatten()
        .map(message_ref)
        .collect::<Option<_>>()?;
    Some(Page {
        messages,
        next: page.next_page_token.filter(|token| !token.is_empty()),
    })
}

pub fn history(history: api::ListHistoryResponse) -> Option<History> {
    let record = |record: api::History| {
        let gained = record
            .labels_added
            .iter()
            .flatten()
            .map(|change| &change.message);
        let lost = record
            .labels_removed
            .iter()
            .flatten()
            .map(|change| &change.message);
        let added = record
            .messages_added
            .iter()
            .flatten()
            .map(|change| message_state(change.message.as_ref()?));
        Some(HistoryRecord {
            position: record.id?,
            added: added.collect::<Option<_>>()?,
            relabelled: gained
                .chain(lost)
                .map(|message| Some(message_ref(message.as_ref()?)?.thread))
                .collect::<Option<_>>()?,
        })
    };
    Some(History {
        records: history
            .history
            .into_iter()
            .flatten()
            .map(record)
            .collect::<Option<_>>()?,
        next: history.next_page_token.filter(|token| !token.is_empty()),
        position: history.history_id,
    })
}

pub fn labels(labels: api::ListLabelsResponse) -> Option<Vec<Label>> {
    labels.labels.into_iter().flatten().map(label).collect()
}

pub fn label_counts(label: api::Label) -> Option<LabelCounts> {
    let count = |count: Option<i32>| u64::try_from(count.unwrap_or_default()).ok();
    // An empty reply parses too, and must not pass for an empty label.
    label.id?;
    Some(LabelCounts {
        messages: count(label.messages_total)?,
        unread: count(label.messages_unread)?,
    })
}

pub fn label(label: api::Label) -> Option<Label> {
    Some(Label {
        id: LabelId::parse(&label.id?).ok()?,
        name: label.name?,
        is_system: label.type_.map(|kind| kind == "system"),
        hidden: label.label_list_visibility.as_deref() == Some("labelHide"),
        in_use: None,
    })
}

pub fn filters(filters: api::ListFiltersResponse) -> Option<Vec<Filter>> {
    filters.filter.into_iter().flatten().map(filter).collect()
}

pub fn filter(filter: api::Filter) -> Option<Filter> {
    let (found, action) = (
        filter.criteria.unwrap_or_default(),
        filter.action.unwrap_or_default(),
    );
    let criteria = Criteria {
        from: found.from,
        to: found.to,
        subject: found.subject,
        query: found.query,
        negated_query: found.negated_query,
        has_attachment: found.has_attachment,
        exclude_chats: found.exclude_chats,
        size: found.size.and_then(|size| size.try_into().ok()),
        size_comparison: match found.size_comparison.as_deref() {
            Some("smaller") => Some(SizeComparison::Smaller),
            Some("larger") => Some(SizeComparison::Larger),
            _ => None,
        },
    };
    let change = LabelChange {
        add: label_ids(&action.add_label_ids)?,
        remove: label_ids(&action.remove_label_ids)?,
    };
    Some(Filter {
        id: FilterId::parse(&filter.id?).ok()?,
        criteria,
        change,
        forward: action.forward,
    })
}

fn label_ids(ids: &Option<Vec<String>>) -> Option<Vec<LabelId>> {
    ids.iter()
        .flatten()
        .map(|id| LabelId::parse(id).ok())
        .collect()
}

fn message_ref(message: &api::Message) -> Option<MessageRef> {
    let id = MessageId::parse(message.id.as_deref()?).ok()?;
    Some(MessageRef {
        id,
        thread: ThreadId::parse(message.thread_id.as_deref()?).ok()?,
    })
}

fn message_state(message: &api::Message) -> Option<MessageState> {
    Some(MessageState {
        message: message_ref(message)?,
        labels: label_ids(&message.label_ids)?.into(),
    })
}
