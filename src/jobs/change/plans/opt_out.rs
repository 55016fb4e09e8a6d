//! A step's way out of its mailing list.

use crate::changes::Tally;
use crate::error::Result;
use crate::id::LabelId;
use crate::jobs::offers::Offer;
use crate::mail::unsubscribe::{Force, Kind};
use crate::optout::{OptOut, Outcome};
use crate::reader::Reader;
use crate::upstream::{Detail, MessageState};

/// How many of a step's newest messages are fetched in search of one that offers one click.
const MAX_FETCHES: usize = 3;

pub enum WayOut {
    /// Through this message.
    OneClick(MessageState),
    /// The best that the sender offers, and why mailwarden cannot take it.
    Other(Kind, String),
}

pub struct Attempt {
    /// `None` if it worked.
    pub failure: Option<String>,
    /// Another attempt would change nothing.
    pub is_final: bool,
}

pub async fn find(reader: &Reader<'_>, tally: &Tally) -> Result<WayOut> {
    let is_received =
        |state: &&MessageState| !state.has(&LabelId::SENT) && !state.has(&LabelId::DRAFT);
    let mut candidates: Vec<_> = tally
        .kept
        .iter()
        .chain(&tally.matched)
        .filter(is_received)
        .collect();
    candidates.sort_by(|a, b| {
        b.message
            .id
            .in_time_order()
            .cmp(&a.message.id.in_time_order())
    });
    let mut best = None;
    for state in candidates.into_iter().take(MAX_FETCHES) {
        let offer = offer_in(reader, state).await?;
        let Err(reason) = offer.target(Force::No) else {
            return Ok(WayOut::OneClick(state.clone()));
        };
        let kind = if matches!(offer, Offer::Unknown) {
            Kind::Unknown
        } else {
            offer.options().kind()
        };
        if matches!(
            best,
            None | Some(WayOut::Other(Kind::None | Kind::Unknown, _))
        ) {
            best = Some(WayOut::Other(kind, reason));
        }
    }
    Ok(best.unwrap_or_else(|| {
        WayOut::Other(
            Kind::None,
            "This step has no mail to opt out through.".to_owned(),
        )
    }))
}

/// Reads the offer again, since a plan keeps nothing of a message but its id.
pub async fn take(reader: &Reader<'_>, opt_out: &OptOut, state: &MessageState) -> Result<Attempt> {
    let target = match offer_in(reader, state).await?.target(Force::No) {
        Ok(target) => target,
        Err(reason) => {
            return Ok(Attempt {
                failure: Some(reason),
                is_final: true,
            });
        }
    };
    reader.call().may_continue()?;
    let outcome = opt_out
        .request(&target, &state.message.thread, Force::No)
        .await;
    tracing::info!(tool = reader.call().name, requests = 1, "opt-out");
    Ok(Attempt {
        failure: outcome.failure(),
        is_final: !matches!(outcome, Outcome::Failed { .. }),
    })
}

async fn offer_in(reader: &Reader<'_>, state: &MessageState) -> Result<Offer> {
    match reader.message(&state.message.id, Detail::Headers).await {
        Ok(message) if message.headers().get("List-Unsubscribe").is_some() => {
            Ok(Offer::In(Box::new(message)))
        }
        Ok(_) => Ok(Offer::None),
        Err(error) if error.retryable || error.halts_the_job() => Err(error),
        Err(_) => Ok(Offer::Unknown),
    }
}
