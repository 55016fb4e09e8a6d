//! One label change as the several calls that Google's server needs for it.

use serde_json::{Value, json};

use super::rpc::Tool;
use crate::distinct::distinct;
use crate::id::LabelId;
use crate::upstream::model::{LabelChange, MessageRef};

pub fn calls(messages: &[MessageRef], change: &LabelChange) -> Vec<(Tool, Value)> {
    // Trashing goes first, because that is the step that a person may decline.
    let moves = [
        (Tool::TrashThread, &change.add, LabelId::TRASH),
        (Tool::MarkThreadSpam, &change.add, LabelId::SPAM),
        (Tool::UntrashThread, &change.remove, LabelId::TRASH),
        (Tool::UnmarkThreadSpam, &change.remove, LabelId::SPAM),
    ];
    let mut calls = Vec::new();
    for (tool, labels, bin) in moves {
        if labels.contains(&bin) {
            for thread in distinct(messages.iter().map(|message| &message.thread)) {
                calls.push((tool, json!({"threadId": thread})));
            }
        }
    }
    // Entering Spam or Trash takes INBOX off by itself.
    let enters_a_bin = change.add.iter().any(LabelId::is_bin);
    let plain =
        change.without(|label| label.is_bin() || (enters_a_bin && *label == LabelId::INBOX));
    if !plain.is_empty() {
        for message in messages {
            let arguments = json!({"messageId": message.id, "addLabelIds": plain.add, "removeLabelIds": plain.remove});
            calls.push((Tool::UpdateMessageLabels, arguments));
        }
    }
    calls
}
