//! Failures on request, scripted or drawn from a seed.

use super::failure::Failure;
use super::gate::Request;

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
    pub(super) applied: bool,
    skip: usize,
    times: usize,
}

#[cfg_attr(not(test), allow(dead_code))]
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
            applied: true,
            ..self
        }
    }

    fn new(on: &str, mishap: Mishap) -> Self {
        Self {
            on: on.into(),
            mishap,
            applied: false,
            skip: 0,
            times: 1,
        }
    }

    fn strikes(&mut self, request: &Request) -> bool {
        let fits = match self.on.as_str() {
            "*" => request.method != "token",
            on => on == request.method || request.target.contains(on),
        };
        if !fits || self.times == 0 {
            return false;
        }
        if self.skip > 0 {
            self.skip -= 1;
            return false;
        }
        self.times -= 1;
        true
    }
}

#[derive(Default)]
pub struct Faults {
    pub scripted: Vec<Fault>,
    /// The share of requests that fail.
    pub random: Option<(f64, fastrand::Rng)>,
}

impl Faults {
    pub fn draw(&mut self, request: &Request) -> Option<Fault> {
        self.scripted
            .iter_mut()
            .find_map(|fault| fault.strikes(request).then(|| fault.clone()))
            .or_else(|| {
                let (rate, rng) = self.random.as_mut().filter(|_| request.method != "token")?;
                (rng.f64() < *rate).then(|| passing_fault(rng))
            })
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
        applied: rng.bool(),
        ..fault
    }
}
