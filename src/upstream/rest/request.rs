//! The closed set of REST calls. Nothing here sends, drafts, imports, forwards or deletes mail.

use bytes::Bytes;
use google_gmail1::api;
use http::Method;
use serde::Serialize;
use serde_json::Value;
use url::form_urlencoded;

use crate::error::Result;
use crate::id::{AttachmentId, FilterId, LabelId, MessageId, ThreadId};
use crate::mail::{people, signals, unsubscribe};
use crate::upstream::prices::{Price, rest as price};
use crate::upstream::refusal::Subject;
use crate::upstream::transport::unbuildable;
use crate::upstream::{
    Color, Criteria, Detail, LabelChange, LabelUpdate, Listing, MessageRef, SizeComparison,
};

const BASE: &str = "https://gmail.googleapis.com/gmail/v1/users/me";
const PAGE_SIZE: &str = "500";
const SUMMARY_HEADERS: [&str; 5] = ["From", "To", "Cc", "Subject", "Date"];

pub enum Request<'a> {
    Profile,
    ListMessages(&'a Listing, Option<&'a str>),
    ListThreads(&'a Listing, Option<&'a str>),
    History(u64, Option<&'a str>),
    Message(&'a MessageId, Detail),
    Thread(&'a ThreadId, Detail),
    Attachment(&'a MessageId, &'a AttachmentId),
    ModifyMessage(&'a MessageId, &'a LabelChange),
    BatchModify(&'a [MessageRef], &'a LabelChange),
    TrashThread(&'a ThreadId),
    UntrashThread(&'a ThreadId),
    ListLabels,
    Label(&'a LabelId),
    CreateLabel(&'a LabelUpdate),
    UpdateLabel(&'a LabelId, &'a LabelUpdate),
    DeleteLabel(&'a LabelId),
    ListFilters,
    CreateFilter(&'a Criteria, &'a LabelChange),
    DeleteFilter(&'a FilterId),
}

impl Request<'_> {
    pub fn price(&self) -> Price {
        match self {
            Self::Profile | Self::ListLabels | Self::Label(_) | Self::ListFilters => {
                price::READ_SETTINGS
            }
            Self::ListMessages(..) => price::LIST_MESSAGES,
            Self::ListThreads(..) => price::LIST_THREADS,
            Self::History(..) => price::HISTORY,
            Self::Message(_, Detail::Full) => price::MESSAGE_FULL,
            Self::Message(_, Detail::Summary) => price::MESSAGE_SUMMARY,
            Self::Message(..) => price::MESSAGE_METADATA,
            Self::Thread(_, Detail::Full) => price::THREAD_FULL,
            Self::Thread(_, Detail::Summary) => price::THREAD_SUMMARY,
            Self::Thread(..) => price::THREAD_METADATA,
            Self::Attachment(..) => price::ATTACHMENT,
            Self::ModifyMessage(..) => price::MODIFY_MESSAGE,
            Self::BatchModify(..) => price::BATCH_MODIFY,
            Self::TrashThread(_) => price::TRASH_THREAD,
            Self::UntrashThread(_) => price::UNTRASH_THREAD,
            Self::CreateLabel(_)
            | Self::UpdateLabel(..)
            | Self::DeleteLabel(_)
            | Self::CreateFilter(..)
            | Self::DeleteFilter(_) => price::WRITE_SETTINGS,
        }
    }

    pub fn subject(&self) -> Subject {
        match self {
            Self::CreateLabel(label) | Self::UpdateLabel(_, label) if label.name.is_some() => {
                Subject::LabelName
            }
            _ => Subject::Other,
        }
    }

    pub fn to_http(&self) -> Result<http::Request<Bytes>> {
        let (method, path) = self.route();
        let parameters = self.parameters();
        let separator = if parameters.is_empty() { "" } else { "?" };
        let request = http::Request::builder()
            .method(&method)
            .uri(format!("{BASE}/{path}{separator}{parameters}"));
        match self.body() {
            Some(body) => request
                .header("content-type", "application/json")
                .body(body.to_string().into()),
            None => request.body(Bytes::new()),
        }
        .map_err(unbuildable)
    }

    fn route(&self) -> (Method, String) {
        match self {
            Self::Profile => (Method::GET, "profile".into()),
            Self::ListMessages(..) => (Method::GET, "messages".into()),
            Self::ListThreads(..) => (Method::GET, "threads".into()),
            Self::History(..) => (Method::GET, "history".into()),
            Self::Message(id, _) => (Method::GET, format!("messages/{id}")),
            Self::Thread(id, _) => (Method::GET, format!("threads/{id}")),
            Self::Attachment(message, id) => {
                (Method::GET, format!("messages/{message}/attachments/{id}"))
            }
            Self::ModifyMessage(id, _) => (Method::POST, format!("messages/{id}/modify")),
            Self::BatchModify(..) => (Method::POST, "messages/batchModify".into()),
            Self::TrashThread(id) => (Method::POST, format!("threads/{id}/trash")),
            Self::UntrashThread(id) => (Method::POST, format!("threads/{id}/untrash")),
            Self::ListLabels => (Method::GET, "labels".into()),
            Self::Label(id) => (Method::GET, format!("labels/{id}")),
            Self::CreateLabel(_) => (Method::POST, "labels".into()),
            Self::UpdateLabel(id, _) => (Method::PATCH, format!("labels/{id}")),
            Self::DeleteLabel(id) => (Method::DELETE, format!("labels/{id}")),
            Self::ListFilters => (Method::GET, "settings/filters".into()),
            Self::CreateFilter(..) => (Method::POST, "settings/filters".into()),
            Self::DeleteFilter(id) => (Method::DELETE, format!("settings/filters/{id}")),
        }
    }

    fn parameters(&self) -> String {
        let mut pairs = form_urlencoded::Serializer::new(String::new());
        match self {
            Self::ListMessages(listing, page) | Self::ListThreads(listing, page) => pairs
                .append_pair("maxResults", PAGE_SIZE)
                .extend_pairs((!listing.query.is_blank()).then(|| ("q", listing.query.as_str())))
                .extend_pairs(
                    listing
                        .labels
                        .iter()
                        .map(|label| ("labelIds", label.as_str())),
                )
                .extend_pairs(
                    listing
                        .spam_and_trash
                        .then_some(("includeSpamTrash", "true")),
                )
                .extend_pairs(page.map(|token| ("pageToken", token))),
            Self::History(since, page) => pairs
                .append_pair("maxResults", PAGE_SIZE)
                .append_pair("startHistoryId", &since.to_string())
                .extend_pairs(page.map(|token| ("pageToken", token))),
            Self::Message(_, detail) | Self::Thread(_, detail) => match detail {
                Detail::Labels => pairs.append_pair("format", "minimal"),
                Detail::Summary => {
                    let names = SUMMARY_HEADERS
                        .iter()
                        .chain(signals::HEADERS)
                        .chain(people::HEADERS)
                        .chain(unsubscribe::HEADERS);
                    let names: std::collections::BTreeSet<_> = names.collect();
                    pairs
                        .append_pair("format", "metadata")
                        .extend_pairs(names.iter().map(|name| ("metadataHeaders", name)))
                }
                Detail::Headers => pairs.append_pair("format", "metadata"),
                Detail::Full => pairs.append_pair("format", "full"),
            },
            _ => &mut pairs,
        }
        .finish()
    }

    fn body(&self) -> Option<Value> {
        Some(match self {
            Self::ModifyMessage(_, change) => json(api::ModifyMessageRequest {
                add_label_ids: ids(&change.add),
                remove_label_ids: ids(&change.remove),
            }),
            Self::BatchModify(messages, change) => json(api::BatchModifyMessagesRequest {
                ids: Some(
                    messages
                        .iter()
                        .map(|message| message.id.to_string())
                        .collect(),
                ),
                add_label_ids: ids(&change.add),
                remove_label_ids: ids(&change.remove),
            }),
            Self::CreateLabel(label) | Self::UpdateLabel(_, label) => json(api::Label {
                name: label.name.clone(),
                color: label.color.map(palette),
                label_list_visibility: label.hide.then(|| "labelHide".to_owned()),
                message_list_visibility: label.hide.then(|| "hide".to_owned()),
                ..api::Label::default()
            }),
            Self::CreateFilter(criteria, change) => json(filter(criteria, change)),
            _ => return None,
        })
    }
}

fn ids(labels: &[LabelId]) -> Option<Vec<String>> {
    (!labels.is_empty()).then(|| labels.iter().map(LabelId::to_string).collect())
}

fn filter(criteria: &Criteria, change: &LabelChange) -> api::Filter {
    let Criteria {
        from,
        to,
        subject,
        query,
        negated_query,
        has_attachment,
        exclude_chats,
        size,
        size_comparison,
    } = criteria.clone();
    let size = size.and_then(|size| size.try_into().ok());
    let size_comparison = size_comparison.map(|way| {
        if way == SizeComparison::Larger {
            "larger"
        } else {
            "smaller"
        }
        .to_owned()
    });
    let criteria = api::FilterCriteria {
        from,
        to,
        subject,
        query,
        negated_query,
        has_attachment,
        exclude_chats,
        size,
        size_comparison,
    };
    let action = api::FilterAction {
        add_label_ids: ids(&change.add),
        remove_label_ids: ids(&change.remove),
        forward: None,
    };
    api::Filter {
        id: None,
        criteria: Some(criteria),
        action: Some(action),
    }
}

/// Gmail takes only the colours of its own palette.
fn palette(color: Color) -> api::LabelColor {
    let (background, text) = match color {
        Color::Red => ("#fb4c2f", "#ffffff"),
        Color::Orange => ("#ffad47", "#000000"),
        Color::Yellow => ("#fad165", "#000000"),
        Color::Green => ("#16a766", "#ffffff"),
        Color::Mint => ("#43d692", "#000000"),
        Color::Blue => ("#4a86e8", "#ffffff"),
        Color::Purple => ("#a479e2", "#ffffff"),
        Color::Pink => ("#f691b3", "#000000"),
        Color::Gray => ("#cccccc", "#000000"),
        Color::Black => ("#000000", "#ffffff"),
        Color::White => ("#ffffff", "#000000"),
    };
    api::LabelColor {
        background_color: Some(background.to_owned()),
        text_color: Some(text.to_owned()),
    }
}

/// The schema types write unset fields as `null`, which in a PATCH would clear them.
fn json(body: impl Serialize) -> Value {
    fn drop_nulls(value: &mut Value) {
        if let Value::Object(members) = value {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(drop_nulls);
        }
    }
    let mut value = serde_json::to_value(body).unwrap_or_default();
    drop_nulls(&mut value);
    value
}
