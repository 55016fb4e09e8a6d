//! What every request passes: faults, the token, the concurrency ceiling, the quota and the log.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use tokio::time::Instant;

use super::failure::{Failure, Outcome};
use super::faults::{Faults, Mishap};
use super::oauth::{self, Effect};
use super::wire::{Params, Reply, header_of};
use super::{State, hosted, rest};

const WINDOW: Duration = Duration::from_secs(60);
const LOG_KEPT: usize = 20_000;

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// Such as `threads.get`, `mcp.get_thread` or `token`.
    pub method: String,
    /// The path below `users/me/` with its decoded query, or a hosted tool's arguments.
    pub target: String,
    /// What was charged: nothing when the request was turned away.
    pub units: u32,
    /// 0 when no reply was sent.
    pub status: u16,
}

/// A request that has been recognised, and not yet admitted.
pub struct Call {
    pub method: String,
    pub target: String,
    pub price: u32,
    pub effect: Effect,
}

enum Service {
    Token,
    Revoke,
    Rest(rest::Route),
    Hosted(serde_json::Value),
}

pub enum Ending {
    Reply(Reply),
    Hang,
    Disconnect,
}

#[derive(Default)]
pub struct Gate {
    pub latency: Duration,
    pub quota: Option<u32>,
    pub ceiling: Option<usize>,
    pub faults: Faults,
    pub in_flight: usize,
    pub most_in_flight: usize,
    pub log: VecDeque<Request>,
    pub requests: u64,
    pub units: u64,
    pub forbidden: Vec<Request>,
    window: Option<Window>,
}

struct Window {
    opened: Instant,
    spent: u32,
}

impl Gate {
    /// Windows are fixed and follow one another from the first request on.
    pub fn charge(&mut self, units: u32) -> Outcome<()> {
        let now = Instant::now();
        let window = self.window.get_or_insert(Window {
            opened: now,
            spent: 0,
        });
        let passed = (now - window.opened).as_secs() / WINDOW.as_secs();
        if passed > 0 {
            *window = Window {
                opened: window.opened + Duration::from_secs(passed * WINDOW.as_secs()),
                spent: 0,
            };
        }
        if self
            .quota
            .is_some_and(|quota| window.spent.saturating_add(units) > quota)
        {
            // Told by the wall clock, which a test's paused time does not move.
            let start = Timestamp::now().as_second() - (now - window.opened).as_secs() as i64;
            return Err(Failure {
                window_start: Some(start),
                ..Failure::usual(403, "rateLimitExceeded")
            });
        }
        window.spent = window.spent.saturating_add(units);
        Ok(())
    }

    fn record(&mut self, request: Request, effect: Effect) {
        self.requests += 1;
        self.units += u64::from(request.units);
        if effect == Effect::Forbidden {
            self.forbidden.push(request.clone());
        }
        if self.log.len() == LOG_KEPT {
            self.log.pop_front();
        }
        self.log.push_back(request);
    }
}

fn recognise(request: &http::Request<Bytes>) -> (Service, Call) {
    let free = |method: &str| Call {
        method: method.into(),
        target: String::new(),
        price: 0,
        effect: Effect::Reads,
    };
    match (
        request.method().as_str(),
        request.uri().host().unwrap_or_default(),
        request.uri().path(),
    ) {
        ("POST", "oauth2.googleapis.com", "/token")
        | ("POST", "accounts.google.com", "/o/oauth2/token") => (Service::Token, free("token")),
        ("POST", "oauth2.googleapis.com", "/revoke") => (Service::Revoke, free("revoke")),
        ("POST", "gmailmcp.googleapis.com", "/mcp/v1") => {
            let (rpc, call) = hosted::recognise(request);
            (Service::Hosted(rpc), call)
        }
        _ => {
            let (route, call) = rest::recognise(request);
            (Service::Rest(route), call)
        }
    }
}

impl State {
    pub(super) fn handle(&mut self, request: &http::Request<Bytes>) -> Ending {
        let (service, call) = recognise(request);
        let mut line = Request {
            method: call.method.clone(),
            target: call.target.clone(),
            units: 0,
            status: 0,
        };
        let fault = self.gate.faults.draw(&line);
        let mut ending = Ending::Disconnect;
        if fault.as_ref().is_none_or(|fault| fault.applied) {
            ending = Ending::Reply(match self.admit(&service, &call, request) {
                Ok(()) => {
                    line.units = call.price;
                    self.serve(&service, request)
                }
                Err(failure) => failure.into(),
            });
        }
        match (fault.map(|fault| fault.mishap), service) {
            (None, _) => {}
            (Some(Mishap::Hang), _) => ending = Ending::Hang,
            (Some(Mishap::Disconnect), _) => ending = Ending::Disconnect,
            (Some(Mishap::Refuse(failure)), Service::Token | Service::Revoke) => {
                ending = Ending::Reply(oauth::refusal(
                    failure.status,
                    &failure.reason,
                    &failure.message,
                ));
            }
            (Some(Mishap::Refuse(failure)), _) => ending = Ending::Reply(failure.into()),
        }
        if let Ending::Reply(reply) = &ending {
            line.status = reply.status;
        }
        self.gate.record(line, call.effect);
        ending
    }

    fn admit(
        &mut self,
        service: &Service,
        call: &Call,
        request: &http::Request<Bytes>,
    ) -> Outcome<()> {
        if matches!(service, Service::Token | Service::Revoke) {
            return Ok(());
        }
        self.grant
            .check(header_of(request, "authorization"), call.effect.scopes())?;
        if self
            .gate
            .ceiling
            .is_some_and(|ceiling| self.gate.in_flight > ceiling)
        {
            return Err(Failure::usual(429, "rateLimitExceeded"));
        }
        if !matches!(service, Service::Hosted(_)) {
            return self.gate.charge(call.price);
        }
        self.hosted.admit(call)?;
        self.gate.charge(call.price).map_err(|failure| Failure {
            status: 429,
            ..failure
        })
    }

    fn serve(&mut self, service: &Service, request: &http::Request<Bytes>) -> Reply {
        match service {
            Service::Token => self.grant.token(&Params::parse(request.body())),
            Service::Revoke => self.grant.revoke(),
            Service::Rest(route) => route.serve(self, request),
            Service::Hosted(rpc) => hosted::serve(self, rpc, request),
        }
    }
}
