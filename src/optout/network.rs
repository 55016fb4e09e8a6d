//! Looks a name up, and sends one request to the addresses that it is given and to no others.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use async_trait::async_trait;
use bytes::Bytes;
use futures::FutureExt;
use hickory_resolver::TokioResolver;
use http::header::LOCATION;
use http::{HeaderMap, Request, StatusCode, Uri};
use http_body_util::Full;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tower::util::MapResponseLayer;

use super::ledger::Contact;
use crate::config::Proxy;
use crate::egress::{Dialer, certificate_fault, find_cause, root_cause};
use crate::error::{Error, Result};

type Sent = Result<Answer, tower::BoxError>;

/// Errors are clauses that name no address.
#[async_trait]
pub trait Network: Send + Sync {
    async fn resolve(&self, host: &str) -> Result<Vec<IpAddr>, String>;

    async fn send(
        &self,
        request: Request<Bytes>,
        to: Vec<SocketAddr>,
        contact: Contact,
    ) -> Result<Answer, String>;
}

/// All that is taken from a reply. Its body is never read.
pub struct Answer {
    pub status: StatusCode,
    pub location: Option<String>,
}

pub struct Live {
    dialer: Result<Dialer>,
}

pub struct InMemory;

/// Gives the same addresses for any name, so that no later DNS answer counts.
struct Pinned(Vec<SocketAddr>);

impl Live {
    pub fn new(proxy: &Proxy) -> Self {
        Self {
            dialer: Dialer::new(proxy),
        }
    }
}

#[async_trait]
impl Network for Live {
    async fn resolve(&self, host: &str) -> Result<Vec<IpAddr>, String> {
        // Made anew each time, because a laptop changes networks while the server runs.
        let resolver =
            tokio::task::spawn_blocking(|| TokioResolver::builder_tokio()?.build()).await;
        let resolver = resolver
            .ok()
            .and_then(Result::ok)
            .ok_or("the system's DNS settings could not be read")?;
        // The final dot keeps the local search domains from being tried.
        match resolver.lookup_ip(format!("{host}.")).await {
            Ok(found) => Ok(found.iter().collect()),
            Err(cause) if cause.is_no_records_found() => Ok(Vec::new()),
            Err(_) => Err(format!("the DNS look-up of {host} failed")),
        }
    }

    async fn send(
        &self,
        request: Request<Bytes>,
        to: Vec<SocketAddr>,
        contact: Contact,
    ) -> Result<Answer, String> {
        let dialer = self.dialer.clone().map_err(clause)?;
        let host = request.uri().host().unwrap_or_default().to_owned();
        let sent = if dialer.is_proxied(request.uri()) {
            tunnelled(dialer, request, to, contact).await
        } else {
            direct(dialer, request, to, contact).await
        };
        sent.map_err(|cause| explain(&host, &*cause))
    }
}

async fn direct(
    dialer: Dialer,
    request: Request<Bytes>,
    to: Vec<SocketAddr>,
    contact: Contact,
) -> Sent {
    let client = reqwest::Client::builder()
        .tls_backend_preconfigured(dialer.tls().await?)
        .dns_resolver(Pinned(to))
        // A proxy would be given the name, and would look it up itself.
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .connector_layer(MapResponseLayer::new(move |connection| {
            contact.make();
            connection
        }))
        .build()?;
    let reply = client
        .execute(request.try_into()?)
        .await
        .map_err(reqwest::Error::without_url)?;
    Ok(Answer::of(reply.status(), reply.headers()))
}

/// reqwest can only tunnel to a name, so this asks the proxy for each checked address in turn.
async fn tunnelled(
    dialer: Dialer,
    request: Request<Bytes>,
    to: Vec<SocketAddr>,
    contact: Contact,
) -> Sent {
    let connector = tower::service_fn(move |uri: Uri| {
        let (dialer, to, contact) = (dialer.clone(), to.clone(), contact.clone());
        let connect = async move {
            let mut opened = Err(Error::internal("There is no address to connect to."));
            for address in to {
                opened = dialer.clone().connect(uri.clone(), Some(address)).await;
                if opened.is_ok() {
                    break;
                }
            }
            opened.inspect(|_| contact.make())
        };
        connect.boxed()
    });
    let reply = Client::builder(TokioExecutor::new())
        .build(connector)
        .request(request.map(Full::new))
        .await?;
    Ok(Answer::of(reply.status(), reply.headers()))
}

fn explain(host: &str, cause: &(dyn std::error::Error + 'static)) -> String {
    match find_cause::<Error>(cause) {
        Some(known) => clause(known.clone()),
        None if certificate_fault(host, cause).is_some() => {
            format!("the certificate of {host} is not trusted")
        }
        None => format!("the connection to {host} failed ({})", root_cause(cause)),
    }
}

fn clause(error: Error) -> String {
    error.message.trim_end_matches('.').to_owned()
}

impl Answer {
    fn of(status: StatusCode, headers: &HeaderMap) -> Self {
        Self {
            status,
            location: headers
                .get(LOCATION)
                .map(|url| String::from_utf8_lossy(url.as_bytes()).into_owned()),
        }
    }
}

impl Resolve for Pinned {
    fn resolve(&self, _: Name) -> Resolving {
        std::future::ready(Ok(Box::new(self.0.clone().into_iter()) as Addrs)).boxed()
    }
}

#[async_trait]
impl Network for InMemory {
    async fn resolve(&self, _: &str) -> Result<Vec<IpAddr>, String> {
        // Any global address will do, since nothing connects to it.
        Ok(vec![Ipv4Addr::new(192, 31, 196, 1).into()])
    }

    async fn send(
        &self,
        _: Request<Bytes>,
        _: Vec<SocketAddr>,
        _: Contact,
    ) -> Result<Answer, String> {
        Ok(Answer {
            status: StatusCode::OK,
            location: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::egress::testing::Server;

    async fn post(dialer: Dialer, host: &str, to: SocketAddr) -> (Result<Answer, String>, bool) {
        let request = Request::post(format!("https://{host}/redirect"))
            .body("body".into())
            .unwrap();
        let contact = Contact::default();
        (
            Live { dialer: Ok(dialer) }
                .send(request, vec![to], contact.clone())
                .await,
            contact.was_made(),
        )
    }

    #[tokio::test]
    async fn the_connection_goes_to_the_given_address_with_or_without_a_proxy() {
        for proxied in [false, true] {
            let server = Server::start("lists.example", &["h2", "http/1.1"]).await;
            let dialer = || {
                if proxied {
                    server.proxied_dialer("")
                } else {
                    server.direct_dialer()
                }
            };

            let (answer, contacted) = post(dialer(), "lists.example", server.address).await;
            let answer = answer.unwrap();
            assert_eq!(
                (
                    answer.status.as_u16(),
                    answer.location.as_deref(),
                    contacted
                ),
                (302, Some("/next"), true)
            );
            let seen = server.seen();
            assert_eq!(seen.requests.len(), 1);
            assert!(
                !["authorization", "cookie", "referer"]
                    .iter()
                    .any(|name| seen.requests[0].headers.contains_key(*name))
            );
            assert_eq!(
                seen.tunnels
                    .iter()
                    .filter(|head| head.starts_with(&format!("CONNECT {} ", server.address)))
                    .count(),
                usize::from(proxied)
            );

            let (answer, contacted) = post(dialer(), "other.example", server.address).await;
            let reason = answer.err().unwrap();
            assert!(
                !contacted && reason.contains("certificate") && !reason.contains("127.0.0.1"),
                "{reason}"
            );
        }
    }
}
