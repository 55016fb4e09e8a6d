//! The opt-out of a plan's step, which is found when the plan is made and taken when it is applied.

use crate::error::Result;
use crate::id::ThreadId;
use crate::jobs::offers::{HEADERS_WITHHELD, MAX_FETCHES};
use crate::mail::unsubscribe::{Force, Kind, OneClick, Options};
use crate::optout::OptOut;
use crate::reader::Reader;
use crate::upstream::{Detail, MessageRef, unless_gone};

/// It holds no text of the mail, so it can be kept between calls.
#[derive(Clone, Debug)]
pub enum WayOut {
    OneClick {
        target: OneClick,
        thread: ThreadId,
    },
    /// Nothing that mailwarden can do. `kind` is what a person could use.
    Manual {
        kind: Kind,
        reason: String,
    },
}

impl WayOut {
    pub fn kind(&self) -> Kind {
        match self {
            Self::OneClick { .. } => Kind::OneClick,
            Self::Manual { kind, .. } => *kind,
        }
    }
}

/// Finds the newest of `messages` that offers one click, among the newest few. It contacts nobody.
pub async fn find_way_out(reader: &Reader<'_>, messages: &[MessageRef]) -> Result<WayOut> {
    let mut newest_first: Vec<_> = messages.iter().collect();
    newest_first.sort_by_key(|message| std::cmp::Reverse(message.id.in_time_order()));
    let mut best = WayOut::Manual {
        kind: Kind::None,
        reason: "The newest of that mail has no List-Unsubscribe header.".to_owned(),
    };
    for listed in newest_first.into_iter().take(MAX_FETCHES) {
        let Some(message) = unless_gone(reader.message(&listed.id, Detail::Headers).await)? else {
            continue;
        };
        let (kind, reason) = match OneClick::vet(message.headers(), Force::No) {
            Ok(target) => {
                let thread = message.thread;
                return Ok(WayOut::OneClick { target, thread });
            }
            Err(_) if message.headers_withheld => (Kind::Unknown, HEADERS_WITHHELD.to_owned()),
            Err(reason) => (Options::of(message.headers()).kind(), reason),
        };
        // The newest message that offers anything gives the reason.
        if kind != Kind::None && matches!(best.kind(), Kind::None | Kind::Unknown) {
            best = WayOut::Manual { kind, reason };
        }
    }
    Ok(best)
}

/// Makes the request, unless that list has been contacted already. The error is a sentence for the caller's report.
pub async fn take_way_out(opt_out: &OptOut, way_out: &WayOut) -> Result<(), String> {
    let outcome = match way_out {
        WayOut::OneClick { target, thread } => opt_out.request(target, thread, Force::No).await,
        WayOut::Manual { reason, .. } => return Err(reason.clone()),
    };
    match outcome.failure() {
        Some(reason) => Err(reason),
        None => Ok(()),
    }
}
