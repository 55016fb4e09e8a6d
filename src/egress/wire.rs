//! Carries a cleared request over a shared connection, and gives up when nothing moves.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::FutureExt;
use http::header::{ACCEPT_ENCODING, CONTENT_LENGTH, USER_AGENT};
use http::{HeaderValue, Method, Request, Response, Version};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::client::legacy::connect::{CaptureConnection, Connect, capture_connection};
use hyper_util::client::legacy::{Client, ResponseFuture};
use hyper_util::rt::TokioExecutor;
use tokio::sync::Mutex;

use super::body::Collector;
use super::checkpoint::Cleared;
use super::dialer::{Dialer, find_cause, root_cause};
use super::pipe::Responder;
use crate::error::{Code, Error, Result};

/// Google compresses only for an agent that has `gzip` in its name.
const AGENT: &str = concat!("mailwarden/", env!("CARGO_PKG_VERSION"), " (gzip)");
const PATIENCE: Duration = Duration::from_secs(15);

type Start = dyn Fn(Request<Full<Bytes>>) -> ResponseFuture + Send + Sync;

pub struct Wire {
    start: Box<Start>,
    hosts: Mutex<HashMap<String, Arc<Mutex<Host>>>>,
}

/// Locked by a request until it has a connection, so that a burst shares the one that its first request opens.
#[derive(Default)]
struct Host {
    /// Such a connection cannot be shared, so there is nothing to wait for.
    speaks_only_http1: bool,
}

impl Wire {
    pub fn network(dialer: Dialer) -> Self {
        Self::over(tower::service_fn(move |uri| {
            dialer.clone().connect(uri, None).boxed()
        }))
    }

    pub fn in_memory(responder: Responder) -> Self {
        Self::over(responder)
    }

    pub fn over(connector: impl Connect + Clone + Send + Sync + 'static) -> Self {
        let client = Client::builder(TokioExecutor::new()).build(connector);
        Self {
            start: Box::new(move |request| client.request(request)),
            hosts: Mutex::default(),
        }
    }

    pub async fn exchange(&self, cleared: Cleared) -> Result<Response<Bytes>> {
        let mut request = cleared.into_request();
        // Google answers a POST of unstated length with 411, and hyper states none for an empty body.
        if request.method() == Method::POST && request.body().is_empty() {
            request
                .headers_mut()
                .insert(CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        // One that came through a pipe is marked HTTP/2, and would be refused by a connection that speaks only HTTP/1.1.
        *request.version_mut() = Version::default();
        let mut request = request.map(Full::new);
        request
            .headers_mut()
            .insert(USER_AGENT, HeaderValue::from_static(AGENT));
        request
            .headers_mut()
            .insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        let host = request.uri().host().unwrap_or_default().to_owned();
        let connection = capture_connection(&mut request);
        let watch = Watch {
            host: &host,
            connection: &connection,
        };

        let mut reply = (self.start)(request);
        let early = watch
            .step(self.await_connection(&host, connection.clone(), &mut reply))
            .await?;
        let reply = match early {
            Some(reply) => reply,
            None => watch.step(reply).await?,
        };
        let (mut head, mut body) = reply.map_err(|cause| broken(&host, &cause))?.into_parts();
        let mut collector = Collector::new(&mut head.headers)?;
        while let Some(frame) = watch.step(body.frame()).await? {
            if let Some(chunk) = frame.map_err(|cause| broken(&host, &cause))?.data_ref() {
                collector.push(chunk)?;
            }
        }
        Ok(Response::from_parts(head, collector.finish()?))
    }

    /// Drives `reply` until it has a connection, and returns its outcome if that came first.
    async fn await_connection(
        &self,
        host: &str,
        mut connection: CaptureConnection,
        reply: &mut ResponseFuture,
    ) -> Option<Result<Response<Incoming>, hyper_util::client::legacy::Error>> {
        let host = self
            .hosts
            .lock()
            .await
            .entry(host.to_owned())
            .or_default()
            .clone();
        let mut turn = Some(host.lock().await).filter(|host| !host.speaks_only_http1);
        let shareable = async {
            connection
                .wait_for_connection_metadata()
                .await
                .as_ref()
                .map(|it| it.is_negotiated_h2())
        };
        tokio::select! {
            biased;
            Some(shareable) = shareable => {
                if let Some(host) = &mut turn {
                    host.speaks_only_http1 = !shareable;
                }
                None
            }
            outcome = reply => Some(outcome),
        }
    }
}

struct Watch<'a> {
    host: &'a str,
    connection: &'a CaptureConnection,
}

impl Watch<'_> {
    /// A connection that stalls may be dead, as after a laptop's sleep, so no later request is given it.
    async fn step<T>(&self, step: impl Future<Output = T>) -> Result<T> {
        tokio::time::timeout(PATIENCE, step).await.map_err(|_| {
            if let Some(connection) = &*self.connection.connection_metadata() {
                connection.poison();
            }
            let (host, seconds) = (self.host, PATIENCE.as_secs());
            let message = format!(
                "Nothing came from {host} for {seconds} seconds. Check the network, and try again."
            );
            Error::new(Code::NetworkError, message)
        })
    }
}

fn broken(host: &str, cause: &(dyn std::error::Error + 'static)) -> Error {
    find_cause::<Error>(cause).cloned().unwrap_or_else(|| {
        Error::new(
            Code::NetworkError,
            format!(
                "The connection to {host} broke ({}). Try again.",
                root_cause(cause)
            ),
        )
    })
}
