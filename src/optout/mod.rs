//! One-click opt-outs (RFC 8058): the only requests that go to anyone but Google. Nothing here can reach a token.

mod address;
mod ledger;
mod network;
mod target;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, USER_AGENT};
use http::{Method, Request, StatusCode};

use self::ledger::{Ledger, Reservation};
use self::network::{InMemory, Live, Network};
use self::target::Endpoint;
pub use self::target::OneClick;
use crate::config::Config;
use crate::id::ThreadId;

const AGENT: &str = concat!("mailwarden/", env!("CARGO_PKG_VERSION"));
const BODY: &str = "List-Unsubscribe=One-Click";
const PATIENCE: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 3;

pub struct OptOut {
    network: Box<dyn Network>,
    ledger: Ledger,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// With any status. `url` is where the last redirect led, cut short if it is long.
    Answered {
        url: String,
        status: u16,
    },
    Duplicate {
        of: ThreadId,
        reason: String,
    },
    /// Nothing was sent.
    Refused {
        reason: String,
    },
    /// It was tried, and the reason says whether it may have arrived.
    Failed {
        reason: String,
    },
}

/// Why a request came to no answer, as a clause.
enum Stop {
    Refused(String),
    Failed(String),
}

impl OptOut {
    /// Loads nothing until the first request.
    pub fn live(config: &Config) -> Self {
        Self::over(Live::new(&config.proxy))
    }

    /// Answers 200 and connects to nothing.
    pub fn in_memory() -> Self {
        Self::over(InMemory)
    }

    fn over(network: impl Network + 'static) -> Self {
        Self {
            network: Box::new(network),
            ledger: Ledger::default(),
        }
    }

    /// The `Duplicate` that [`Self::request`] would give without `force`.
    pub fn earlier(&self, target: &OneClick) -> Option<Outcome> {
        self.ledger.earlier(target)
    }

    pub async fn request(&self, target: &OneClick, thread: &ThreadId, force: bool) -> Outcome {
        let reservation = match self.ledger.reserve(target, thread, force) {
            Ok(reservation) => reservation,
            Err(outcome) => return outcome,
        };
        let late = |_| {
            Err(Stop::Failed(format!(
                "no answer came within {} seconds",
                PATIENCE.as_secs()
            )))
        };
        let attempt = tokio::time::timeout(
            PATIENCE,
            self.follow(target.endpoint().clone(), &reservation),
        );
        match attempt.await.unwrap_or_else(late) {
            Ok((endpoint, status)) => {
                reservation.answered(status);
                Outcome::Answered {
                    url: endpoint.shortened(),
                    status: status.as_u16(),
                }
            }
            Err(Stop::Refused(why)) if reservation.contact().was_made() => Outcome::Failed {
                reason: format!("The request arrived, but its redirect was not followed: {why}."),
            },
            Err(Stop::Failed(why)) if reservation.contact().was_made() => Outcome::Failed {
                reason: format!("The request may have reached the sender, but {why}."),
            },
            Err(Stop::Failed(why)) => Outcome::Failed {
                reason: format!("The request did not reach the sender: {why}."),
            },
            Err(Stop::Refused(why)) => Outcome::Refused {
                reason: format!("Nothing was sent: {why}."),
            },
        }
    }

    async fn follow(
        &self,
        mut endpoint: Endpoint,
        reservation: &Reservation<'_>,
    ) -> Result<(Endpoint, StatusCode), Stop> {
        let mut method = Method::POST;
        for _ in 0..=MOST_REDIRECTS {
            let addresses = self.checked_addresses(&endpoint).await?;
            let sent = self.network.send(
                compose(&method, &endpoint)?,
                addresses,
                reservation.contact(),
            );
            let answer = sent.await.map_err(Stop::Failed)?;
            let location = match (answer.status.as_u16(), answer.location) {
                (307 | 308, Some(location)) => location,
                (301..=303, Some(location)) => {
                    method = Method::GET;
                    location
                }
                _ => return Ok((endpoint, answer.status)),
            };
            let refused = |fault| Stop::Refused(format!("that URL {fault}"));
            endpoint = endpoint.redirected(&location).map_err(refused)?;
        }
        Err(Stop::Refused(format!(
            "the limit is {MOST_REDIRECTS} redirects"
        )))
    }

    /// One bad address refuses them all, and is not named: that would tell the sender about the user's network.
    async fn checked_addresses(&self, endpoint: &Endpoint) -> Result<Vec<SocketAddr>, Stop> {
        let addresses = self
            .network
            .resolve(endpoint.host())
            .await
            .map_err(Stop::Failed)?;
        if addresses.is_empty() {
            return Err(Stop::Failed(format!(
                "DNS has no address for {}",
                endpoint.host()
            )));
        }
        if !addresses.iter().copied().all(address::is_global) {
            return Err(Stop::Refused(format!(
                "{} leads to an address off the public internet",
                endpoint.host()
            )));
        }
        Ok(addresses
            .into_iter()
            .map(|address| SocketAddr::new(address, 443))
            .collect())
    }
}

fn compose(method: &Method, endpoint: &Endpoint) -> Result<Request<Bytes>, Stop> {
    let request = Request::builder()
        .method(method)
        .uri(endpoint.as_str())
        .header(USER_AGENT, AGENT);
    let request = match *method {
        Method::POST => request
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(BODY.into()),
        _ => request.body(Bytes::new()),
    };
    request.map_err(|_| Stop::Refused("the URL cannot be written as a request".into()))
}
