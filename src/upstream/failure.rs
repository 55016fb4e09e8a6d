//! Sorts Google's error replies by their reason.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::WriteError;
use super::governor::in_words;
use crate::error::{Code, Error};

const WINDOW: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Failure {
    pub error: Error,
    pub kind: Kind,
    pub maybe_applied: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Likely to work if tried again.
    Passing,
    /// Too many requests at once.
    Crowded,
    /// The minute's quota is spent, by this process or another.
    MinuteSpent {
        reset_known: bool,
    },
    /// Nothing will be served before `error.retry_after`.
    LockedOut,
    /// What was to be made exists.
    Conflict,
    Final,
}

impl Failure {
    /// `body` is the `error` member of a reply. Any of its members may be missing.
    pub fn of(status: u16, body: &Value, auth_command: &str) -> Self {
        let said: String = body["message"]
            .as_str()
            .unwrap_or_default()
            .chars()
            .take(400)
            .collect();
        let entries = || {
            ["errors", "details"]
                .into_iter()
                .filter_map(|key| body[key].as_array())
                .flatten()
        };
        let reasons: Vec<_> = entries()
            .filter_map(|entry| entry["reason"].as_str())
            .chain(body["status"].as_str())
            .collect();
        let because = |wanted: &[&str]| reasons.iter().any(|reason| wanted.contains(reason));
        let failure = |kind, error| Self {
            error,
            kind,
            maybe_applied: status >= 500,
        };
        let limited = |kind, what: &str, wait| {
            failure(
                kind,
                Error::rate_limited(format!("{what} Try again in {}.", in_words(wait)), wait),
            )
        };
        let refusal =
            |code, message: String| failure(Kind::Final, Error::new(code, message).lasting());
        let window_start = entries().find_map(|entry| {
            entry["metadata"]["window_start_time"]
                .as_str()?
                .parse::<i64>()
                .ok()
        });
        let over_rate = because(&[
            "rateLimitExceeded",
            "userRateLimitExceeded",
            "RATE_LIMIT_EXCEEDED",
            "quotaExceeded",
        ]);
        match status {
            403 | 429 if because(&["dailyLimitExceeded"]) => {
                limited(Kind::Final, "The Cloud project's daily Gmail quota is spent.", Duration::from_secs(3600))
            }
            429 if let Some(wait) = lock_out(&said) => {
                limited(Kind::LockedOut, "Google has paused this mailbox's access.", wait)
            }
            403 | 429 if window_start.is_some() || (status == 403 && over_rate) => {
                let reset = window_start.and_then(|start| Timestamp::from_second(start).ok()?.checked_add(WINDOW).ok());
                let what = "This minute's Gmail quota is spent, perhaps by another program.";
                let wait = reset.map_or(WINDOW, |reset| until(reset).min(WINDOW) + Duration::from_secs(1));
                limited(Kind::MinuteSpent { reset_known: reset.is_some() }, what, wait)
            }
            429 => limited(Kind::Crowded, "Google is refusing more requests for now.", Duration::from_secs(29)),
            401 => refusal(Code::NeedsReauth, format!("Google does not accept the sign-in. Run `{auth_command}`.")),
            403 if because(&["insufficientPermissions", "ACCESS_TOKEN_SCOPE_INSUFFICIENT"]) => refusal(
                Code::InsufficientScope,
                format!("The sign-in lacks the permission for this. Run `{auth_command}` and tick every box."),
            ),
            403 if because(&["accessNotConfigured", "SERVICE_DISABLED"]) => refusal(
                Code::NotAuthorized,
                format!("The API is not enabled in the Cloud project. Enable it, then try again. Google says: {said}"),
            ),
            403 if because(&["domainPolicy"]) => refusal(
                Code::ForbiddenOperation,
                "The Workspace administrator has blocked this access. Ask them to allow the OAuth client.".to_owned(),
            ),
            403 => refusal(Code::ForbiddenOperation, format!("Google refused the request: {said}")),
            404 => refusal(
                Code::NotFound,
                "Gmail has nothing with that id. Look it up again: it may have been deleted.".to_owned(),
            ),
            409 => {
                failure(Kind::Conflict, Error::invalid("That name is taken, or too like one that is. Choose another."))
            }
            // Three unrelated faults share this reason, and only their text tells them apart.
            400 if said.contains("already exists") => failure(Kind::Conflict, Error::invalid(said)),
            400 if said.contains("Mail service not enabled") => refusal(
                Code::NotAuthorized,
                format!("This Google account has no Gmail. Run `{auth_command}` with one that has."),
            ),
            400 if !because(&["failedPrecondition", "FAILED_PRECONDITION"]) => {
                refusal(Code::InvalidInput, format!("Gmail refused an argument: {said}. Correct it and try again."))
            }
            400 | 408 | 500.. => failure(
                Kind::Passing,
                Error::new(
                    Code::UpstreamUnavailable,
                    format!("Gmail keeps failing (HTTP {status}). Try again shortly."),
                ),
            ),
            _ => {
                refusal(Code::UpstreamUnavailable, format!("Google answered with the unexpected HTTP status {status}."))
            }
        }
    }

    /// A success whose body makes no sense.
    pub fn garbled() -> Self {
        let error = Error::new(
            Code::UpstreamUnavailable,
            "Google's reply could not be read. Try again shortly.",
        );
        Self {
            error,
            kind: Kind::Passing,
            maybe_applied: true,
        }
    }
}

/// The time is given only inside the message, as "Retry after 2026-12-01T10:00:00.000Z".
fn lock_out(said: &str) -> Option<Duration> {
    let moment = said
        .split_once("Retry after ")?
        .1
        .split_whitespace()
        .next()?
        .trim_end_matches('.');
    Some(until(moment.parse().ok()?).min(Duration::from_secs(24 * 3600)))
}

fn until(moment: Timestamp) -> Duration {
    Duration::try_from(moment.duration_since(Timestamp::now())).unwrap_or_default()
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let lost_on_the_way = matches!(error.code, Code::NetworkError | Code::UpstreamUnavailable);
        let kind = if lost_on_the_way && error.retryable {
            Kind::Passing
        } else {
            Kind::Final
        };
        Self {
            maybe_applied: error.code == Code::NetworkError,
            kind,
            error,
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

impl From<Failure> for WriteError {
    fn from(failure: Failure) -> Self {
        Self {
            error: failure.error,
            maybe_applied: failure.maybe_applied,
        }
    }
}

/// Turns a conflict into `None`.
pub fn unless_taken<T>(result: Result<T, Failure>) -> Result<Option<T>, Error> {
    match result {
        Err(failure) if failure.kind == Kind::Conflict => Ok(None),
        other => Ok(Some(other?)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn failure(status: u16, reason: &str, message: &str) -> Failure {
        Failure::of(
            status,
            &json!({"message": message, "errors": [{"reason": reason}]}),
            "mailwarden --auth",
        )
    }

    #[test]
    fn errors_are_sorted_by_reason() {
        let cases = [
            (
                403,
                "rateLimitExceeded",
                "",
                Code::RateLimited,
                Kind::MinuteSpent { reset_known: false },
            ),
            (
                403,
                "dailyLimitExceeded",
                "",
                Code::RateLimited,
                Kind::Final,
            ),
            (
                403,
                "insufficientPermissions",
                "",
                Code::InsufficientScope,
                Kind::Final,
            ),
            (
                403,
                "accessNotConfigured",
                "",
                Code::NotAuthorized,
                Kind::Final,
            ),
            (
                403,
                "domainPolicy",
                "",
                Code::ForbiddenOperation,
                Kind::Final,
            ),
            (
                429,
                "rateLimitExceeded",
                "Too many concurrent requests for user",
                Code::RateLimited,
                Kind::Crowded,
            ),
            (
                400,
                "failedPrecondition",
                "Precondition check failed.",
                Code::UpstreamUnavailable,
                Kind::Passing,
            ),
            (
                400,
                "failedPrecondition",
                "Filter already exists",
                Code::InvalidInput,
                Kind::Conflict,
            ),
            (
                400,
                "failedPrecondition",
                "Mail service not enabled",
                Code::NotAuthorized,
                Kind::Final,
            ),
            (
                400,
                "invalidArgument",
                "quota",
                Code::InvalidInput,
                Kind::Final,
            ),
            (302, "", "", Code::UpstreamUnavailable, Kind::Final),
        ];
        for (status, reason, message, code, kind) in cases {
            let failure = failure(status, reason, message);
            assert_eq!(
                (failure.error.code, failure.kind),
                (code, kind),
                "{status} {reason} {message}"
            );
        }
        assert_eq!(Failure::of(503, &Value::Null, "").kind, Kind::Passing);
    }

    #[test]
    fn a_lock_out_lasts_until_the_time_in_its_message() {
        let end = Timestamp::now() + Duration::from_secs(900);
        let failure = failure(
            429,
            "rateLimitExceeded",
            &format!("User-rate limit exceeded.  Retry after {end}"),
        );
        assert_eq!(failure.kind, Kind::LockedOut);
        assert!((800..=900).contains(&failure.error.retry_after_seconds().unwrap()));
    }
}
