//! What a mailbox can do, whichever of Google's interfaces it is reached through.

mod allowance;
mod by_fetching;
mod failure;
mod governor;
mod hosted;
mod model;
mod pager;
mod prices;
mod reading;
mod refusal;
mod rest;
#[cfg(test)]
mod tests;
mod transport;
mod writing;

use std::sync::Arc;

use self::allowance::Allowance;
pub use self::model::*;
pub use self::pager::Pager;
pub use self::reading::{ReadMail, RestReads};
pub use self::rest::assumptions::{Finding, Verdict};
use self::transport::Transport;
pub use self::writing::{Granularity, RestWrites, WriteMail};
use crate::auth::Session;
use crate::call::Call;
use crate::config::{Config, UpstreamKind};

/// The two halves of one upstream. They are handed out apart, so that code which reads cannot write.
pub struct Connection {
    pub source: Arc<dyn ReadMail>,
    pub writer: Arc<dyn WriteMail>,
}

pub fn connect(config: &Config, session: Arc<Session>) -> Connection {
    let allowance = Allowance {
        units_a_minute: config.quota,
    };
    match config.upstream {
        UpstreamKind::Rest => {
            let rest = Arc::new(rest::Rest::new(
                Transport::new(config, session, None),
                allowance,
            ));
            Connection {
                source: rest.clone(),
                writer: rest,
            }
        }
        UpstreamKind::GoogleMcp => {
            let transport = Transport::new(config, session, Some(prices::hosted::REQUESTS_A_DAY));
            let hosted = Arc::new(hosted::Hosted::new(transport, allowance));
            Connection {
                source: hosted.clone(),
                writer: hosted,
            }
        }
    }
}

/// Tests what this program assumes about the REST API against the mailbox, by reading only.
pub async fn test_assumptions(config: &Config, session: Arc<Session>, call: &Call) -> Vec<Finding> {
    let allowance = Allowance {
        units_a_minute: config.quota,
    };
    let rest = rest::Rest::new(Transport::new(config, session, None), allowance);
    rest::assumptions::test_all(&rest, call).await
}
