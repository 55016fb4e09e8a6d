//! Failures on request, scripted or drawn from a seed.

use std::collections::HashSet;

use bytes::Bytes;

use super::log::Request;
use crate::demo::Demo;
use crate::demo::call::{Call, Effect};
use crate::demo::failure::{Failure, Outcome};

#[derive(Clone)]
pub enum Mishap {
    Refuse(Failure),
    Hang,
    Disconnect,
}

/// Strikes the next request that it fits, once, before the request has any effect.
#[derive(Clone)]
pub struct Fault {
    on: String,
    pub(super) mishap: Mishap,
    pub(super) is_after_applying: bool,
    skip: usize,
    times: usize,
}

impl Fault {
    /// `on` is a method name (`threads.get`, `mcp.get_thread`, `token`), `*` for all but `token`, or part of a target.
    pub fn status(on: &str, status: u16, reason: &str) -> Self {
        Self::new(on, Mishap::Refuse(Failure::usual(status, reason)))
    }

    pub fn hang(on: &str) -> Self {
        Self::new(on, Mishap::Hang)
    }

    pub fn disconnect(on: &str) -> Self {
        Self::new(on, Mishap::Disconnect)
    }

    /// In place of Google's usual message for the reason.
    pub fn message(mut self, message: &str) -> Self {
        if let Mishap::Refuse(failure) = &mut self.mishap {
            failure.message = message.into();
        }
        self
    }

    pub fn skip(self, skip: usize) -> Self {
        Self { skip, ..self }
    }

    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    pub fn always(self) -> Self {
        self.times(usize::MAX)
    }

    /// The request takes effect, and only its reply is lost.
    pub fn after_applying(self) -> Self {
        Self {
            is_after_applying: true,
            ..self
        }
    }

    fn new(on: &str, mishap: Mishap) -> Self {
        Self {
            on: on.into(),
            mishap,
            is_after_applying: false,
            skip: 0,
            times: 1,
        }
    }

    fn fits(&self, request: &Request) -> bool {
        match self.on.as_str() {
            "*" => request.method != "token",
            on => on == request.method || request.target.contains(on),
        }
    }
}

#[derive(Default)]
pub struct Faults {
    scripted: Vec<Fault>,
    random: Option<RandomFaults>,
    writes: usize,
    /// The writes that met a conflict and have not been repeated, by URI and body.
    conflicted: HashSet<(http::Uri, Bytes)>,
}

struct RandomFaults {
    /// The share of requests that fail.
    rate: f64,
    rng: fastrand::Rng,
}

impl Faults {
    /// Refuses the first write and every fourth after it, once each.
    pub fn draw_conflict(&mut self, call: &Call, request: &http::Request<Bytes>) -> Outcome<()> {
        let is_write = matches!(call.effect, Effect::Changes | Effect::ChangesFilters);
        // To a call that names a label, a 409 means that the name is taken.
        let names_label = matches!(
            call.method.as_str(),
            "labels.create" | "labels.patch" | "labels.update"
        );
        if !is_write || names_label {
            return Ok(());
        }
        let write = (request.uri().clone(), request.body().clone());
        let is_repeat = self.conflicted.remove(&write);
        if is_repeat {
            return Ok(());
        }
        self.writes += 1;
        if self.writes % 4 != 1 {
            return Ok(());
        }
        self.conflicted.insert(write);
        Err(Failure::new(409, "aborted", "The operation was aborted."))
    }

    /// Takes the fault that strikes this request, if one does.
    pub fn draw(&mut self, request: &Request) -> Option<Fault> {
        for fault in &mut self.scripted {
            if fault.times == 0 || !fault.fits(request) {
                continue;
            }
            if fault.skip > 0 {
                fault.skip -= 1;
                continue;
            }
            fault.times -= 1;
            return Some(fault.clone());
        }
        let random = self.random.as_mut()?;
        if request.method == "token" || random.rng.f64() >= random.rate {
            return None;
        }
        Some(passing_fault(&mut random.rng))
    }
}

/// One of the faults that clear by themselves. A refusal is never applied; a crash or a lost connection may be.
fn passing_fault(rng: &mut fastrand::Rng) -> Fault {
    let fault = match rng.u8(..5) {
        0 => return Fault::status("*", 429, "rateLimitExceeded"),
        1 => return Fault::status("*", 400, "failedPrecondition"),
        2 => Fault::status("*", 500, "backendError"),
        3 => Fault::status("*", 503, "backendError"),
        _ => Fault::disconnect("*"),
    };
    Fault {
        is_after_applying: rng.bool(),
        ..fault
    }
}

impl Demo {
    pub fn fail(&self, fault: Fault) {
        self.state().controls.faults.scripted.push(fault);
    }

    /// That share of requests meets a passing fault, some after taking effect. The token endpoint is spared.
    pub fn fail_randomly(&self, rate: f64, seed: u64) {
        let rng = fastrand::Rng::with_seed(seed);
        self.state().controls.faults.random = Some(RandomFaults { rate, rng });
    }

    pub fn clear_faults(&self) {
        self.state().controls.faults = Faults::default();
    }
}
