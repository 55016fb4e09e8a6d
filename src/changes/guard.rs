//! The bounds that the owner sets and the model cannot move: `MAILWARDEN_PROTECT` and `MAILWARDEN_CONFIRM`.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::json;
use tokio::sync::MutexGuard;
use tokio::time::Instant;

use super::{Changes, Edit};
use crate::call::{Answer, Call, Question, lock};
use crate::config::{Asking, Config};
use crate::error::{Error, Result};
use crate::id::{LabelId, ThreadId};
use crate::mail::query::{Mention, Query, label_spelling};
use crate::reader::Reader;
use crate::upstream::{Label, MessageState};

const UNASKED_MESSAGES: usize = 200;
const UNASKED_SPAN: Duration = Duration::from_secs(10 * 60);

pub struct Guard {
    protect: Option<Query>,
    confirm: Asking,
    /// Messages trashed or spammed without a person's yes.
    unasked: Mutex<Vec<(Instant, usize)>>,
    /// Held by a change that is allowed only because another part of the protecting query still matches.
    leaning: tokio::sync::Mutex<()>,
}

/// One edit and the messages to make it on, none of which is protected from it.
pub struct Step {
    pub(super) edit: Edit,
    pub(super) messages: Vec<MessageState>,
    /// Set when the messages are the whole of this thread, which one request can then change.
    pub(super) whole_thread: Option<ThreadId>,
    shielded: HashSet<ThreadId>,
    /// Protected threads that will still be so after the edit.
    survivors: HashSet<ThreadId>,
    /// Where protected mail was looked for, if the edit could harm any.
    searched: Option<Query>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Needed,
    Unneeded,
    Protected,
}

/// Steps that may be applied.
pub struct Approved {
    pub(super) steps: Vec<Step>,
    /// A person was asked, which may have taken minutes.
    waited: bool,
}

impl Step {
    /// For an edit that can harm nothing that is protected.
    pub(super) fn harmless(edit: Edit) -> Self {
        let (shielded, survivors) = Default::default();
        Self {
            edit,
            messages: Vec::new(),
            whole_thread: None,
            shielded,
            survivors,
            searched: None,
        }
    }

    fn touches(&self, threads: &HashSet<ThreadId>) -> bool {
        !threads.is_empty()
            && self
                .messages
                .iter()
                .any(|state| threads.contains(&state.message.thread))
    }

    pub fn judge(&self, state: &MessageState) -> Verdict {
        match (
            self.edit.alters(state),
            self.shielded.contains(&state.message.thread),
        ) {
            (false, _) => Verdict::Unneeded,
            (true, true) => Verdict::Protected,
            (true, false) => Verdict::Needed,
        }
    }

    /// Takes the message if it needs the edit and is not protected from it.
    pub fn offer(&mut self, state: &MessageState) -> Verdict {
        let verdict = self.judge(state);
        self.messages
            .extend((verdict == Verdict::Needed).then(|| state.clone()));
        verdict
    }

    pub fn covers_thread(&mut self, id: &ThreadId) {
        self.whole_thread = Some(id.clone());
    }

    pub fn edit(&self) -> &Edit {
        &self.edit
    }

    pub fn messages(&self) -> &[MessageState] {
        &self.messages
    }
}

impl Guard {
    pub fn new(config: &Config) -> Result<Self> {
        let mut alternatives = Vec::new();
        for guard in &config.protect {
            Query::parse_not_blank(&guard.query, &guard.source)?;
            alternatives.push(guard.query.as_str());
        }
        let protect = match alternatives[..] {
            [] => None,
            [only] => Some(Query::parse_not_blank(only, "protect")?),
            _ => Some(Query::parse_not_blank(
                &format!("({})", alternatives.join(") OR (")),
                "protect",
            )?),
        };
        Ok(Self {
            protect,
            confirm: config.confirm.trashing,
            unasked: Mutex::default(),
            leaning: tokio::sync::Mutex::default(),
        })
    }

    pub fn afresh(&self) -> Self {
        Self {
            protect: self.protect.clone(),
            confirm: self.confirm,
            unasked: Mutex::default(),
            leaning: tokio::sync::Mutex::default(),
        }
    }

    pub fn refusal() -> Error {
        Error::forbidden(
            "The owner has protected this conversation (MAILWARDEN_PROTECT) from that change. Leave it as it is.",
        )
    }

    /// A query names labels by name, so a rename could take every match away at once.
    pub fn allow_rename(&self, old: &str, new: &str) -> Result<()> {
        let (old, new) = (
            Mention::Named(label_spelling(old)),
            Mention::Named(label_spelling(new)),
        );
        let breaks =
            |mention: &Mention, has: bool| old != new && *mention == *if has { &old } else { &new };
        match self
            .protect
            .as_ref()
            .and_then(|protect| protect.surviving(&breaks))
        {
            Some(_) => Err(Error::forbidden(
                "MAILWARDEN_PROTECT names that label, so renaming it would end the protection.",
            )),
            None => Ok(()),
        }
    }

    /// A filter acts on mail that has not come yet, so no list can show that it spares what is protected.
    fn allow_filter(&self, edit: &Edit) -> Result<()> {
        if self.exposure(edit).is_some() {
            let message = "While MAILWARDEN_PROTECT is set, no filter can be made that trashes mail or changes a label that it names.";
            return Err(Error::forbidden(message));
        }
        Ok(())
    }

    /// The protecting query and the part of it that survives the edit, if the edit can harm anything that it protects.
    fn exposure(&self, edit: &Edit) -> Option<(&Query, Query)> {
        let protect = self.protect.as_ref()?;
        let surviving = if edit.bins() {
            Query::default()
        } else {
            protect.surviving(&|mention, has| breaks(edit, mention, has))?
        };
        Some((protect, surviving))
    }

    /// The recent total if this many more would pass the bound. Otherwise they are counted, at once, so that calls
    /// made side by side cannot each stay under it.
    fn exceeded_by(&self, messages: usize) -> Option<usize> {
        let mut unasked = lock(&self.unasked);
        unasked.retain(|(at, _)| at.elapsed() < UNASKED_SPAN);
        let recent = unasked.iter().map(|(_, count)| count).sum();
        if messages > 0 && recent + messages > UNASKED_MESSAGES {
            return Some(recent);
        }
        unasked.extend((messages > 0).then(|| (Instant::now(), messages)));
        None
    }

    /// `filter` is the action of a filter that is to be made along with the steps.
    pub async fn approve(
        &self,
        call: &Call,
        steps: Vec<Step>,
        filter: Option<&Edit>,
    ) -> Result<Approved> {
        filter.map_or(Ok(()), |edit| self.allow_filter(edit))?;
        let trashing_filter = filter.is_some_and(Edit::bins);
        let binning = || steps.iter().filter(|step| step.edit.bins());
        let messages = binning().map(|step| step.messages.len()).sum();
        let recent = self.exceeded_by(messages);
        if (recent.is_none() && !trashing_filter)
            || self.confirm == Asking::Never
            || (self.confirm == Asking::WherePossible && !call.can_ask())
        {
            return Ok(Approved {
                steps,
                waited: false,
            });
        }
        if !call.can_ask() {
            return Err(Error::forbidden(
                "This needs a person's yes (MAILWARDEN_CONFIRM=require), and this client cannot ask for one. Nothing was \
                 changed. Use a client that supports MCP elicitation, or do it in Gmail.",
            ));
        }
        let threads: HashSet<_> = binning()
            .flat_map(|step| &step.messages)
            .map(|state| &state.message.thread)
            .collect();
        let place = if binning().any(|step| step.edit.adds(&LabelId::SPAM)) {
            "Spam"
        } else {
            "Trash"
        };
        match call
            .ask(question(
                messages,
                threads.len(),
                place,
                recent.unwrap_or(0),
                trashing_filter,
            ))
            .await
        {
            Answer::Accepted(form) if form["confirm"] == true => {
                if recent.is_some() {
                    lock(&self.unasked).clear();
                }
                Ok(Approved {
                    steps,
                    waited: true,
                })
            }
            Answer::Unanswered => Err(Error::forbidden(
                "The person did not answer the question, so nothing was changed.",
            )),
            _ => Err(Error::forbidden(
                "The person said no, so nothing was changed. Do not try it another way.",
            )),
        }
    }
}

/// Only counts go in: no word of it comes from mail or from the model.
fn question(
    messages: usize,
    threads: usize,
    place: &str,
    recent: usize,
    trashing_filter: bool,
) -> Question {
    let sentences = [
        trashing_filter
            .then(|| "The assistant wants to create a filter that sends all future matching mail to Trash.".to_owned()),
        (messages > 0)
            .then(|| format!("The assistant wants to move {messages} messages in {threads} conversations to {place}.")),
        (recent > 0).then(|| format!("It has moved {recent} others there in the last ten minutes.")),
        Some(format!("Gmail empties {place} after 30 days. Go ahead?")),
    ];
    Question {
        message: sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" "),
        form: json!({
            "type": "object",
            "properties": {"confirm": {"type": "boolean", "title": "Yes, go ahead"}},
            "required": ["confirm"],
        }),
    }
}

/// Whether the edit can make it untrue that a message has, or else lacks, what a search term mentions.
fn breaks(edit: &Edit, mention: &Mention, has: bool) -> bool {
    let (against, towards) = if has {
        (&edit.remove, &edit.add)
    } else {
        (&edit.add, &edit.remove)
    };
    let created = if has { &[][..] } else { &edit.create };
    let is_tab =
        |label: &Label| LabelId::CATEGORIES.contains(&label.id) && label.id != LabelId::PERSONAL;
    match mention {
        Mention::System(id) => against.iter().any(|label| label.id == *id),
        Mention::Named(name) => {
            let spellings = against
                .iter()
                .flat_map(|label| [label.name.as_str(), label.id.as_str()]);
            spellings
                .chain(created.iter().map(String::as_str))
                .any(|spelling| label_spelling(spelling) == *name)
        }
        Mention::AnyUserLabel => !created.is_empty() || against.iter().any(Label::is_user_label),
        Mention::Unknown => true,
        Mention::Primary => {
            against
                .iter()
                .any(|label| [LabelId::INBOX, LabelId::PERSONAL].contains(&label.id))
                || towards.iter().any(is_tab)
        }
    }
}

impl Changes {
    /// `span` is a query that the whole of every thread to be offered lies within; it only makes the lists shorter.
    pub async fn step(&self, reader: &Reader<'_>, edit: Edit, span: &Query) -> Result<Step> {
        let Some((protect, surviving)) = self.guard.exposure(&edit) else {
            return Ok(Step::harmless(edit));
        };
        let mut step = Step {
            searched: Some(span.clone()),
            ..Step::harmless(edit)
        };
        step.shielded = reader.threads_matching(&protect.and(span)).await?;
        if !step.shielded.is_empty() && !surviving.is_blank() {
            let safe = reader.threads_matching(&surviving.and(span)).await?;
            step.survivors = step
                .shielded
                .extract_if(|thread| safe.contains(thread))
                .collect();
        }
        Ok(step)
    }

    /// Looks again where the plan may be out of date: after a question, and where two calls side by side could each
    /// take off the label that the other counts on. The turn is to be held until the change is made.
    pub(super) async fn recheck(
        &self,
        reader: &Reader<'_>,
        plan: &Approved,
    ) -> Result<Option<MutexGuard<'_, ()>>> {
        let mut turn = None;
        for step in &plan.steps {
            let leans = step.touches(&step.survivors);
            let Some(span) = step.searched.as_ref().filter(|_| leans || plan.waited) else {
                continue;
            };
            if leans && turn.is_none() {
                turn = Some(
                    reader
                        .call()
                        .unless_cancelled(self.guard.leaning.lock())
                        .await?,
                );
            }
            if step.touches(&self.step(reader, step.edit.clone(), span).await?.shielded) {
                return Err(Error::forbidden(
                    "The mail has changed meanwhile, and some of it is now protected (MAILWARDEN_PROTECT) from that \
                     change. No mail was changed.",
                ));
            }
        }
        Ok(turn)
    }
}
