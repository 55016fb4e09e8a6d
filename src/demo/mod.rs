//! A stand-in for Google, in memory: its token endpoint, Gmail's REST API and the hosted MCP server.
//!
//! A request goes through `gate` to `oauth`, `rest` or `hosted`, which work on one `store`. `sample` and `load` fill
//! that store, and `controls` lets a test arrange and inspect it. No type here is shared with the client.

mod compose;
mod controls;
mod counts;
mod failure;
mod faults;
mod filters;
mod gate;
mod hosted;
mod labels;
mod load;
mod oauth;
mod query;
mod reading;
mod rest;
mod sample;
mod search;
mod store;
#[cfg(test)]
mod tests;
mod wire;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

use self::gate::{Ending, Gate};
use self::oauth::Grant;
use self::store::{Slot, Store};
pub use self::{
    compose::{Mail, Verdict},
    controls::{Added, Delivery},
    faults::Fault,
    gate::Request,
};

const OWNER: &str = "Sam Rivera <sam@rivera.example>";
const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// A handle on one mailbox. Clones share it.
#[derive(Clone)]
pub struct Demo(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    store: Store,
    grant: Grant,
    gate: Gate,
    quirks: Quirks,
    hosted: hosted::Hosted,
    /// Makes each attachment id differ from the last.
    fetches: u64,
    /// The time of the last message that a test added.
    clock: i64,
}

/// Behaviour that some mailboxes show and others do not.
#[derive(Default)]
struct Quirks {
    longest_page: Option<usize>,
    stale_unread: HashSet<Slot>,
    batch_ignores_trash: bool,
}

impl Quirks {
    fn shortened(&self, page_size: usize) -> usize {
        page_size.min(self.longest_page.unwrap_or(usize::MAX))
    }
}

/// Counts a request until it is answered or its caller gives up.
struct InFlight<'a>(&'a Demo);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.state().gate.in_flight -= 1;
    }
}

impl Demo {
    pub const ADDRESS: &str = "sam@rivera.example";

    pub fn builtin() -> Self {
        let mut state = State::default();
        sample::builtin(&mut state);
        Self::of(state)
    }

    fn of(state: State) -> Self {
        Self(Arc::new(Mutex::new(state)))
    }

    /// `request` has an absolute URI. `None` means that the connection drops.
    pub async fn respond(&self, request: http::Request<Bytes>) -> Option<http::Response<Bytes>> {
        let _in_flight = self.enter();
        let (ending, latency) = {
            let mut state = self.state();
            (state.handle(&request), state.gate.latency)
        };
        if !latency.is_zero() {
            tokio::time::sleep(latency).await;
        }
        match ending {
            Ending::Reply(reply) => Some(reply.into_response(&request)),
            Ending::Hang => std::future::pending().await,
            Ending::Disconnect => None,
        }
    }

    fn enter(&self) -> InFlight<'_> {
        let gate = &mut self.state().gate;
        gate.in_flight += 1;
        gate.most_in_flight = gate.most_in_flight.max(gate.in_flight);
        InFlight(self)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
