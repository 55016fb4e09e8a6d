//! The only way to Google: every request passes the checkpoint, whose answer the wire requires.

mod body;
mod checkpoint;
mod dialer;
mod pipe;
mod roots;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod wire;

use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response};

pub use self::checkpoint::Checkpoint;
pub use self::dialer::{Dialer, certificate_fault, find_cause, root_cause};
pub use self::pipe::Responder;
use self::wire::Wire;
use crate::config::Config;
use crate::error::Result;

#[derive(Clone)]
pub struct Egress {
    checkpoint: Checkpoint,
    wire: Arc<Wire>,
}

impl Egress {
    /// Loads nothing and connects to nothing until the first request.
    pub fn network(config: &Config) -> Result<Self> {
        Ok(Self::over(
            config,
            Wire::network(Dialer::new(&config.proxy)?),
        ))
    }

    /// The same checkpoint and HTTP client, with `responder` where Google would be.
    pub fn in_memory(config: &Config, responder: Responder) -> Self {
        Self::over(config, Wire::in_memory(responder))
    }

    fn over(config: &Config, wire: Wire) -> Self {
        Self {
            checkpoint: Checkpoint {
                tiers: config.tiers,
                upstream: config.upstream,
            },
            wire: Arc::new(wire),
        }
    }

    /// One attempt. Any status is `Ok`, a redirect's included, and the body arrives inflated.
    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>> {
        self.wire.exchange(self.checkpoint.clear(request)?).await
    }
}
