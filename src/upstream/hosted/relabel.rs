//! One label change as the several calls that Google's server needs for it.

use serde_json::{Value, json};

use super::rpc::Tool;
use crate::id::{LabelId, ThreadId};
use crate::upstream::{LabelChange, Target};

/// Labels go on before any come off, so that a snooze which is cut short leaves its thread in the inbox, and a
/// waking leaves it there or snoozed.
pub fn calls(target: Target<'_>, change: &LabelChange) -> Vec<(Tool, Value)> {
    let mut threads: Vec<&ThreadId> = match target {
        Target::Thread(id) => vec![id],
        Target::Messages(messages) => messages.iter().map(|message| &message.thread).collect(),
    };
    threads.dedup();
    let moves = |labels: &[LabelId], trash, spam| {
        let tools = [(LabelId::TRASH, trash), (LabelId::SPAM, spam)]
            .into_iter()
            .filter(|(label, _)| labels.contains(label));
        tools
            .flat_map(|(_, tool)| {
                threads
                    .iter()
                    .map(move |id| (tool, json!({"threadId": id})))
            })
            .collect::<Vec<_>>()
    };
    let binning = change.add.iter().any(LabelId::is_bin);
    let plain = change.without(|label| label.is_bin() || (binning && *label == LabelId::INBOX));

    let mut calls = moves(&change.remove, Tool::UntrashThread, Tool::UnmarkThreadSpam);
    match target {
        Target::Thread(id) => {
            let steps = [(Tool::LabelThread, &plain.add), (Tool::UnlabelThread, &plain.remove)];
            let needed = steps.into_iter().filter(|(_, labels)| !labels.is_empty());
            calls.extend(needed.map(|(tool, labels)| (tool, json!({"threadId": id, "labelIds": labels}))));
        }
        Target::Messages(_) if plain.is_empty() => {}
        Target::Messages(messages) => calls.extend(messages.iter().map(|message| {
            let arguments = json!({"messageId": message.id, "addLabelIds": plain.add, "removeLabelIds": plain.remove});
            (Tool::UpdateMessageLabels, arguments)
        })),
    }
    // Binning goes first, because that is the step that a person may decline.
    let binned = moves(&change.add, Tool::TrashThread, Tool::MarkThreadSpam);
    binned.into_iter().chain(calls).collect()
}
