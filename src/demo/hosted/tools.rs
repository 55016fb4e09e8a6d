//! The hosted server's tools, with their arguments and prices.

use serde_json::Value;

use super::{mail, settings};
use crate::demo::State;
use crate::demo::failure::{Failure, Outcome};
use crate::demo::oauth::Effect::{self, Changes, ChangesFilters, Forbidden, Reads, ReadsFilters};

type Run = fn(&mut State, &Value) -> Outcome<Value>;

pub struct Tool {
    pub name: &'static str,
    /// Their names, between spaces.
    pub arguments: &'static str,
    pub price: u32,
    pub effect: Effect,
    pub(super) run: Run,
}

const fn tool(
    name: &'static str,
    arguments: &'static str,
    price: u32,
    effect: Effect,
    run: Run,
) -> Tool {
    Tool {
        name,
        arguments,
        price,
        effect,
        run,
    }
}

/// Listed, since a client has to cope with that, and never carried out.
const fn sending(name: &'static str) -> Tool {
    tool(name, "messageId to subject body", 0, Forbidden, |_, _| {
        Err(Failure::invalid("The demo sends no mail."))
    })
}

const NEW_LABEL: &str =
    "displayName autoCreateParentLabels colorPreset labelListVisibility messageListVisibility";
const CHANGED_LABEL: &str =
    "labelId displayName colorPreset labelListVisibility messageListVisibility";

pub const TOOLS: &[Tool] = &[
    tool(
        "search_threads",
        "query pageSize pageToken includeTrash view",
        700,
        Reads,
        mail::search,
    ),
    tool(
        "get_thread",
        "threadId messageFormat",
        110,
        Reads,
        mail::get_thread,
    ),
    tool(
        "get_message",
        "messageId messageFormat",
        60,
        Reads,
        mail::get_message,
    ),
    tool(
        "label_thread",
        "threadId labelIds",
        10,
        Changes,
        mail::label,
    ),
    tool(
        "unlabel_thread",
        "threadId labelIds",
        10,
        Changes,
        mail::unlabel,
    ),
    tool(
        "label_message",
        "messageId labelIds",
        5,
        Changes,
        mail::label,
    ),
    tool(
        "unlabel_message",
        "messageId labelIds",
        5,
        Changes,
        mail::unlabel,
    ),
    tool(
        "update_message_labels",
        "messageId addLabelIds removeLabelIds",
        5,
        Changes,
        mail::update_labels,
    ),
    tool("trash_thread", "threadId", 20, Changes, |state, given| {
        mail::change(state, given, &["TRASH"], &[])
    }),
    tool("untrash_thread", "threadId", 10, Changes, |state, given| {
        mail::change(state, given, &[], &["TRASH"])
    }),
    tool(
        "mark_thread_spam",
        "threadId",
        10,
        Changes,
        |state, given| mail::change(state, given, &["SPAM"], &[]),
    ),
    tool(
        "unmark_thread_spam",
        "threadId",
        10,
        Changes,
        |state, given| mail::change(state, given, &[], &["SPAM"]),
    ),
    tool("list_labels", "", 1, Reads, settings::list_labels),
    tool(
        "create_label",
        NEW_LABEL,
        5,
        Changes,
        settings::create_label,
    ),
    tool(
        "update_label",
        CHANGED_LABEL,
        5,
        Changes,
        settings::update_label,
    ),
    tool(
        "list_filters",
        "pageSize pageToken",
        1,
        ReadsFilters,
        settings::list_filters,
    ),
    tool(
        "create_filter",
        "criteria action",
        5,
        ChangesFilters,
        settings::create_filter,
    ),
    sending("send_message"),
    sending("reply"),
    sending("forward"),
    sending("create_draft"),
    sending("update_draft"),
];

/// An argument's type in JSON Schema.
pub fn type_of(argument: &str) -> &'static str {
    match argument {
        "pageSize" => "integer",
        "includeTrash" | "autoCreateParentLabels" => "boolean",
        "labelIds" | "addLabelIds" | "removeLabelIds" | "to" => "array",
        "criteria" | "action" => "object",
        _ => "string",
    }
}

pub fn text<'a>(given: &'a Value, name: &str) -> Option<&'a str> {
    given[name].as_str().filter(|text| !text.is_empty())
}

pub(super) fn page_size(state: &State, given: &Value) -> Outcome<usize> {
    match given["pageSize"].as_u64().unwrap_or(20) {
        size @ 1..=50 => Ok(state.quirks.shortened(size as usize)),
        _ => Err(Failure::invalid("pageSize must be between 1 and 50.")),
    }
}
