//! Keeps the whole process within Google's quota and its limit on concurrent requests.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use super::prices::Price;
use crate::call::{Call, lock};
use crate::error::{Error, Result};

/// Google counts a request when it arrives, a little after it is counted here.
const MINUTE: Duration = Duration::from_millis(60_500);
const DAY: Duration = Duration::from_secs(24 * 3600);
const FIRST_WIDTH: u32 = 12;
const WIDEST: u32 = 24;
/// One call may use a fifth of the daily allowance.
const CALLS_A_DAY: u32 = 5;

pub struct Governor {
    state: Mutex<State>,
    slot_freed: Notify,
}

struct State {
    minute: Ledger,
    day: Option<Ledger>,
    paused_until: Option<Instant>,
    in_flight: u32,
    width: u32,
    /// How often the width was halved. Requests that were refused together halve it once.
    halvings: u32,
    clean_replies: u32,
}

/// A count of the recent past. A refilling bucket could spend double within one of Google's fixed windows.
struct Ledger {
    limit: u32,
    span: Duration,
    entries: VecDeque<(Instant, u32)>,
    total: u64,
}

/// The right to have one request in flight.
pub struct Permit<'a> {
    governor: &'a Governor,
    halvings: u32,
    entry: (Instant, u32),
}

enum Wait {
    ForSlot,
    ForQuota(Duration, &'static str),
}

impl Governor {
    pub fn new(units_a_minute: u32, requests_a_day: Option<u32>) -> Self {
        let state = State {
            minute: Ledger::new(units_a_minute, MINUTE),
            day: requests_a_day.map(|limit| Ledger::new(limit, DAY)),
            paused_until: None,
            in_flight: 0,
            width: FIRST_WIDTH,
            halvings: 0,
            clean_replies: 0,
        };
        Self {
            state: Mutex::new(state),
            slot_freed: Notify::new(),
        }
    }

    /// Waits for quota and a free slot, but only if they come within the call's time limit.
    pub async fn admit(&self, call: &Call, price: Price) -> Result<Permit<'_>> {
        loop {
            call.may_continue()?;
            let slot_freed = self.slot_freed.notified();
            let admitted = lock(&self.state).admit(call, price)?;
            match admitted {
                Ok((halvings, at)) => {
                    return Ok(Permit {
                        governor: self,
                        halvings,
                        entry: (at, price.units),
                    });
                }
                Err(Wait::ForSlot) => drop(
                    call.unless_cancelled(timeout(call.time_left(), slot_freed))
                        .await?,
                ),
                Err(Wait::ForQuota(wait, reason)) if wait >= call.time_left() => {
                    return Err(Error::rate_limited(
                        format!("{reason} Try again in {}.", in_words(wait)),
                        wait,
                    ));
                }
                Err(Wait::ForQuota(wait, _)) => {
                    call.progress(|| format!("Waiting {} for Gmail's quota", in_words(wait)));
                    call.unless_cancelled(sleep(wait)).await?;
                }
            }
        }
    }

    /// Holds back every request, because Google has said that it will refuse them.
    pub fn pause(&self, wait: Duration) {
        let mut state = lock(&self.state);
        state.paused_until = state.paused_until.max(Instant::now().checked_add(wait));
    }
}

impl State {
    /// Gives the halvings so far, and the moment at which the price was entered.
    fn admit(&mut self, call: &Call, price: Price) -> Result<Result<(u32, Instant), Wait>> {
        if self.day.as_ref().is_some_and(|day| {
            call.requests() + price.requests > call.max_requests.min(day.limit / CALLS_A_DAY)
        }) {
            let message =
                "This call has used its share of the requests that Google allows in a day.";
            return Err(Error::rate_limited(message, Duration::from_secs(1)));
        }
        let now = Instant::now();
        // Only a tenth of a small quota is held back, or nothing could be fetched at all.
        let needed = price.units + price.leaving.min(self.minute.limit / 10);
        let waits = [
            (
                self.paused_until
                    .map(|until| until.saturating_duration_since(now)),
                "Google has asked for a pause.",
            ),
            (
                Some(self.minute.wait_for(needed, now)),
                "This minute's Gmail quota is spent.",
            ),
            (
                self.day
                    .as_mut()
                    .map(|day| day.wait_for(price.requests, now)),
                "Today's requests to Google are spent.",
            ),
        ];
        if let Some((Some(wait), reason)) = waits
            .into_iter()
            .max()
            .filter(|(wait, _)| *wait > Some(Duration::ZERO))
        {
            return Ok(Err(Wait::ForQuota(wait, reason)));
        }
        if self.in_flight >= self.width {
            return Ok(Err(Wait::ForSlot));
        }
        self.in_flight += 1;
        self.minute.spend(price.units, now);
        if let Some(day) = &mut self.day {
            day.spend(price.requests, now);
        }
        call.charge(price.units, price.requests);
        Ok(Ok((self.halvings, now)))
    }
}

impl Ledger {
    fn new(limit: u32, span: Duration) -> Self {
        Self {
            limit,
            span,
            entries: VecDeque::new(),
            total: 0,
        }
    }

    /// A request that costs more than the whole limit goes once nothing else is counted.
    fn wait_for(&mut self, amount: u32, now: Instant) -> Duration {
        while let Some((_, old)) = self.entries.pop_front_if(|(at, _)| *at + self.span <= now) {
            self.total -= u64::from(old);
        }
        let mut excess = (self.total + u64::from(amount)).saturating_sub(self.limit.into());
        let mut free_at = now;
        for (at, spent) in &self.entries {
            if excess == 0 {
                break;
            }
            excess = excess.saturating_sub((*spent).into());
            free_at = *at + self.span;
        }
        free_at - now
    }

    fn spend(&mut self, amount: u32, now: Instant) {
        self.entries.push_back((now, amount));
        self.total += u64::from(amount);
    }
}

impl Permit<'_> {
    /// Widens at once until Google first objects, and slowly from then on.
    pub fn went_well(self) {
        let mut state = lock(&self.governor.state);
        state.clean_replies += 1;
        if state.halvings == 0 || state.clean_replies >= 4 * state.width {
            state.width = (state.width + 1).min(WIDEST);
            state.clean_replies = 0;
        }
    }

    /// Google does not count what it refuses for lack of quota, so probing for the next minute must not use that up.
    pub fn was_over_quota(self) {
        let minute = &mut lock(&self.governor.state).minute;
        if let Some(index) = minute
            .entries
            .iter()
            .rposition(|entry| *entry == self.entry)
        {
            minute.entries.remove(index);
            minute.total -= u64::from(self.entry.1);
        }
    }

    pub fn was_one_too_many(self) {
        let mut state = lock(&self.governor.state);
        if state.halvings == self.halvings {
            state.width = (state.width / 2).max(1);
            state.halvings += 1;
            state.clean_replies = 0;
        }
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        lock(&self.governor.state).in_flight -= 1;
        self.governor.slot_freed.notify_waiters();
    }
}

pub fn in_words(wait: Duration) -> String {
    match wait.as_secs() + 1 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} minutes", seconds.div_ceil(60)),
        seconds => format!("{} hours", seconds.div_ceil(3600)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;

    const SIXTY: Price = Price {
        units: 60,
        requests: 1,
        leaving: 0,
    };

    #[tokio::test(start_paused = true)]
    async fn spent_quota_is_waited_for_only_within_the_time_limit() {
        let governor = Governor::new(100, None);
        let start = Instant::now();
        drop(
            governor
                .admit(&Call::unattended("test"), SIXTY)
                .await
                .unwrap(),
        );
        let refused = governor
            .admit(&Call::unattended("test"), SIXTY)
            .await
            .err()
            .unwrap();
        assert_eq!(
            (refused.code, refused.retry_after),
            (Code::RateLimited, Some(MINUTE))
        );
        sleep(Duration::from_secs(30)).await;
        drop(
            governor
                .admit(&Call::unattended("test"), SIXTY)
                .await
                .unwrap(),
        );
        assert!(start.elapsed() >= MINUTE);
    }

    #[tokio::test(start_paused = true)]
    async fn a_request_dearer_than_the_whole_quota_still_goes() {
        assert!(
            Governor::new(1, None)
                .admit(&Call::unattended("test"), SIXTY)
                .await
                .is_ok()
        );
    }

    #[tokio::test(start_paused = true)]
    async fn requests_refused_together_halve_the_width_once() {
        let (governor, call) = (Governor::new(6000, None), Call::unattended("test"));
        let permits = [
            governor.admit(&call, SIXTY).await.unwrap(),
            governor.admit(&call, SIXTY).await.unwrap(),
        ];
        permits.into_iter().for_each(Permit::was_one_too_many);
        assert_eq!(lock(&governor.state).width, FIRST_WIDTH / 2);
    }

    #[tokio::test(start_paused = true)]
    async fn one_call_gets_a_fifth_of_the_day() {
        let (governor, call) = (Governor::new(6000, Some(10)), Call::unattended("test"));
        for _ in 0..2 {
            drop(governor.admit(&call, SIXTY).await.unwrap());
        }
        assert!(governor.admit(&call, SIXTY).await.is_err());
        assert!(
            governor
                .admit(&Call::unattended("test"), SIXTY)
                .await
                .is_ok()
        );
    }
}
