//! Carries one request to Google: past the governor, signed in, and again if it fails for a passing reason.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};

use super::failure::{Failure, Kind};
use super::governor::Governor;
use super::prices::Price;
use crate::auth::Session;
use crate::call::Call;
use crate::config::Config;
use crate::error::{Code, Error};

/// How often spent quota is probed for, in case Google's window turns sooner than it said.
const LONGEST_BACKOFF: Duration = Duration::from_secs(5);

pub struct Transport {
    pub session: Arc<Session>,
    governor: Governor,
    pub auth_command: String,
}

impl Transport {
    pub fn new(config: &Config, session: Arc<Session>, requests_a_day: Option<u32>) -> Self {
        Self {
            session,
            governor: Governor::new(config.quota, requests_a_day),
            auth_command: config.auth_command(),
        }
    }

    /// Every request that is sent twice is one that does no harm the second time.
    pub async fn send<T>(
        &self,
        call: &Call,
        price: Price,
        request: &Request<Bytes>,
        read: impl Fn(Response<Bytes>) -> Result<T, Failure> + Send + Sync,
    ) -> Result<T, Failure> {
        let (mut attempts, mut maybe_applied) = (0, false);
        loop {
            let mut failure = match self.attempt(call, price, request, &read).await {
                Ok(value) => return Ok(value),
                Err(failure) => failure,
            };
            attempts += 1;
            maybe_applied |= failure.maybe_applied;
            failure.maybe_applied = maybe_applied;
            tracing::debug!(call = call.name, attempts, kind = ?failure.kind, code = ?failure.error.code, "request failed");
            let Some(wait) = self.backoff(call, &failure, attempts) else {
                return Err(failure);
            };
            if let Err(error) = call.unless_cancelled(tokio::time::sleep(wait)).await {
                return Err(Failure { error, ..failure });
            }
        }
    }

    async fn attempt<T>(
        &self,
        call: &Call,
        price: Price,
        request: &Request<Bytes>,
        read: &(impl Fn(Response<Bytes>) -> Result<T, Failure> + Sync),
    ) -> Result<T, Failure> {
        let permit = self.governor.admit(call, price).await?;
        let response = self.session.send(call, request.clone()).await?;
        let result = read(response);
        match &result {
            Ok(_) => permit.went_well(),
            Err(failure) if failure.kind == Kind::Crowded => permit.was_one_too_many(),
            Err(Failure {
                kind: Kind::MinuteSpent { .. },
                ..
            }) => permit.was_over_quota(),
            Err(_) => {}
        }
        result
    }

    /// How long to wait before the next attempt, if there is to be one.
    fn backoff(&self, call: &Call, failure: &Failure, attempts: u32) -> Option<Duration> {
        let told = failure.error.retry_after.unwrap_or_default();
        let doubling = |first_millis: u64| {
            let full =
                Duration::from_millis(first_millis << (attempts - 1).min(10)).min(LONGEST_BACKOFF);
            full.mul_f64(0.75 + fastrand::f64() / 4.0)
        };
        let wait = match failure.kind {
            Kind::Passing if attempts < 6 => doubling(150),
            Kind::Crowded if attempts < 9 => doubling(100),
            Kind::MinuteSpent { reset_known: false } if attempts < 4 => doubling(1000),
            Kind::MinuteSpent { reset_known: true } if told < call.time_left() => {
                doubling(1000).min(told)
            }
            Kind::LockedOut => {
                self.governor.pause(told);
                told.max(doubling(1000))
            }
            _ => return None,
        };
        // A request that goes unanswered takes 15 s more to be given up.
        let reserve = Duration::from_secs(if failure.error.code == Code::NetworkError {
            5
        } else {
            0
        });
        (wait + reserve < call.time_left()).then_some(wait)
    }
}

pub fn unbuildable(cause: http::Error) -> Error {
    Error::invalid(format!(
        "The arguments do not fit in a request ({cause}). Shorten them."
    ))
}
