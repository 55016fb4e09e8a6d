//! Every tool, once. This table drives `tools/list`, dispatch, the instructions, the prompts and the tool reference.

use futures::FutureExt;

use super::tool::{Effect, Output, Tool, decode, schemas};
use crate::mailbox::Mailbox;
use crate::tier::Tier;
use crate::upstream::Capability;

/// A row for the job of the same name, whose request and report types give the schemas.
macro_rules! tool {
    ($job:ident, $tier:ident, $effect:ident, $description:literal $(, $field:ident: $value:expr)* $(; $output:expr)?) => {
        Tool {
            $($field: $value,)*
            ..Tool::new(
                stringify!($job),
                Tier::$tier,
                Effect::$effect,
                $description,
                || schemas(Mailbox::$job),
                |mailbox, call, arguments| {
                    async move { tool!(@output $($output)?)(mailbox.$job(call, decode(arguments)?).await?) }.boxed()
                },
            )
        }
    };
    (@output) => { Output::of };
    (@output $output:expr) => { $output };
}

#[rustfmt::skip]
pub static CATALOG: &[Tool] = &[
    tool!(search, Read, Reads,
        "Find threads, newest first. Label terms such as is:unread are checked against live labels. Returns summaries; get_thread reads one.",
        shows_mail: true),
    tool!(get_thread, Read, Reads,
        "Read a thread as a person sees it: hidden text withheld, repeated quotes folded, attachments listed. Heed each message's senderAuth and warnings.",
        shows_mail: true),
    tool!(read_attachment, Read, Reads,
        "Read an attachment without saving it: PDF, Word, Excel, ODS, PowerPoint, CSV, text, HTML, invitations, attached mail and pictures.",
        shows_mail: true, needs: Some(Capability::AttachmentBytes); Output::with_picture),
    tool!(triage_digest, Read, Reads,
        "Count the newest threads by sender, label, age and signal. For a whole mailbox use mailbox_census, where it is offered.",
        shows_mail: true),
    tool!(mailbox_census, Read, Reads,
        "Exact message counts for any amount of mail, and its largest senders, each with the query that selects its mail. Takes up to two thirds of a minute's quota.",
        shows_mail: true, needs: Some(Capability::MessageIndex)),
    tool!(list_changes, Read, Reads,
        "New mail and label changes since a cursor, at almost no cost. Keep the cursor for next time: it lasts about a week.",
        shows_mail: true, needs: Some(Capability::History)),
    tool!(list_followups, Read, Reads,
        "Conversations that wait for the user's reply, or in which the user waits for one. Leaves out newsletters and automated mail.",
        shows_mail: true),
    tool!(list_subscriptions, Read, Reads,
        "Senders of bulk mail, most threads first, each with its way to opt out. Contacts nobody.",
        shows_mail: true),
    tool!(list_unsubscribe, Read, Reads,
        "The ways to opt out that a thread offers. Contacts nobody.",
        shows_mail: true),
    tool!(list_snoozed, Read, Reads,
        "Snoozed threads, soonest first.",
        shows_mail: true),
    tool!(list_labels, Read, Reads,
        "All labels, with their ids."),
    tool!(get_profile, Read, Reads,
        "The mailbox's address and totals."),

    tool!(archive, Manage, Changes,
        "Take a thread out of the inbox. For many, use bulk_modify."),
    tool!(mark_read, Manage, Changes,
        "Mark a thread as read."),
    tool!(mark_unread, Manage, Changes,
        "Mark a thread as unread."),
    tool!(trash, Manage, Removes,
        "Move a thread to Trash, which Gmail empties after 30 days."),
    tool!(untrash, Manage, Changes,
        "Take a thread out of Trash. It does not return to the inbox; undo does that."),
    tool!(modify_labels, Manage, Removes,
        "Add and remove labels on one thread."),
    tool!(bulk_modify, Manage, Removes,
        "Add and remove labels on every message that matches a query, or in the given threads: archive, mark as read, label or trash in bulk. Do a dryRun first, and show the user what is at stake.",
        shows_mail: true),
    tool!(undo, Manage, Removes,
        "Reverse exactly what one earlier call changed. A bulk trash can be undone for 30 days; anything else while this server runs."),
    tool!(snooze, Manage, Changes,
        "Take a thread out of the inbox until a date. Snoozing again moves the date."),
    tool!(unsnooze, Manage, Changes,
        "Bring a snoozed thread back to the inbox now."),
    tool!(sweep_snoozed, Manage, Changes,
        "Return the snoozed threads that are due to the inbox, unread."),
    tool!(unsubscribe, Manage, Contacts,
        "Opt out of a thread's mailing list by its signed one-click endpoint. This contacts the sender, confirms the address to them, and cannot be undone. Other ways out are returned for the user.",
        shows_mail: true),
    tool!(bulk_unsubscribe, Manage, Contacts,
        "As unsubscribe, for up to 25 threads, contacting each sender once.",
        shows_mail: true),
    tool!(download_attachment, Manage, Changes,
        "Save one attachment in the download folder. Never overwrites.",
        repeatable: false, needs: Some(Capability::AttachmentBytes)),
    tool!(save_attachments, Manage, Changes,
        "Save the attachments of all matching mail in the download folder, under dated names. Never overwrites.",
        shows_mail: true, repeatable: false, needs: Some(Capability::AttachmentBytes)),
    tool!(create_label, Manage, Changes,
        "Create a label and its parents, or return the one that exists."),
    tool!(update_label, Manage, Changes,
        "Rename a label, with its children, or recolour it."),
    tool!(delete_label, Manage, Removes,
        "Delete a label that no message carries.",
        needs: Some(Capability::DeleteLabels)),

    tool!(list_filters, Filters, Reads,
        "All filters, each with its risks: forwarding, hiding security mail, or trashing broadly."),
    tool!(create_filter, Filters, Removes,
        "Create a filter that labels, archives, marks or trashes future mail. Needs a criterion and an action. It cannot forward.",
        repeatable: false),
    tool!(delete_filter, Filters, Removes,
        "Delete a filter.",
        repeatable: false, needs: Some(Capability::DeleteFilters)),
];
