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

pub use self::model::*;
pub use self::pager::Pager;
pub use self::reading::{ReadMail, RestReads};
pub use self::rest::assumptions::{Finding, Verdict};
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
    match config.upstream {
        UpstreamKind::Rest => {
            let rest = Arc::new(rest::Rest::new(config, session));
            Connection {
                source: rest.clone(),
                writer: rest,
            }
        }
        UpstreamKind::GoogleMcp => {
            let hosted = Arc::new(hosted::Hosted::new(config, session));
            Connection {
                source: hosted.clone(),
                writer: hosted,
            }
        }
    }
}

/// Tests what this program assumes about the REST API against the mailbox, by reading only.
pub async fn test_assumptions(config: &Config, session: Arc<Session>, call: &Call) -> Vec<Finding> {
    rest::assumptions::test_all(&rest::Rest::new(config, session), call).await
}
