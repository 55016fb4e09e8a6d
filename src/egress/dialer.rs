//! Opens TLS connections, directly or through a CONNECT proxy, and says why when it cannot.

use std::error::Error as StdError;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use futures::FutureExt;
use http::Uri;
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::GaiResolver;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use rustls::crypto::CryptoProvider;
use rustls::{CertificateError, ClientConfig, RootCertStore};
use secrecy::ExposeSecret;
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tower::{ServiceExt, service_fn};
use url::Url;

use super::roots;
use crate::config::Proxy;
use crate::error::{Code, Error, Result};

/// Itself TLS when it leads to an `https://` proxy.
type Transport = MaybeHttpsStream<TokioIo<TcpStream>>;
type Cause<'a> = &'a (dyn StdError + 'static);

#[derive(Clone)]
pub struct Dialer {
    proxy: Arc<Matcher>,
    roots_file: Option<PathBuf>,
    tls: Arc<OnceCell<ClientConfig>>,
}

/// Tells a failed look-up from a failed connection, which hyper reports alike.
#[derive(Debug)]
struct Unresolved(io::Error);

impl Dialer {
    pub fn new(proxy: &Proxy) -> Result<Self> {
        Ok(Self {
            proxy: Arc::new(read_proxy(proxy)?),
            roots_file: proxy.roots.clone(),
            tls: Arc::default(),
        })
    }

    #[cfg(test)]
    pub fn trusting(proxy: &Proxy, roots: RootCertStore) -> Self {
        Self {
            tls: Arc::new(trusting(roots).unwrap().into()),
            ..Self::new(proxy).unwrap()
        }
    }

    pub fn is_proxied(&self, uri: &Uri) -> bool {
        self.proxy.intercept(uri).is_some()
    }

    /// Reading the roots takes milliseconds, so it waits for first use.
    pub async fn tls(&self) -> Result<ClientConfig> {
        let load = || async {
            let file = self.roots_file.clone();
            let roots = tokio::task::spawn_blocking(move || roots::load(file.as_deref())).await;
            trusting(roots.map_err(|cause| {
                Error::internal(format!("Reading the root certificates failed: {cause}."))
            })??)
        };
        self.tls.get_or_try_init(load).await.cloned()
    }

    /// With `address`, that is where the connection goes, and the host of `uri` only names the certificate.
    pub async fn connect(
        self,
        uri: Uri,
        address: Option<SocketAddr>,
    ) -> Result<MaybeHttpsStream<Transport>> {
        let host = uri.host().unwrap_or_default().to_owned();
        let target = address.map_or(Ok(uri.clone()), |address| {
            format!("https://{address}").parse()
        });
        let target =
            target.map_err(|_| unreachable(format!("The address of {host} is not usable.")))?;
        let mut tls = self.tls().await?;
        let transport = match self.proxy.intercept(&uri) {
            Some(proxy) => tunnel(&proxy, target, &host, tls.clone()).await?,
            None => MaybeHttpsStream::Http(
                tcp(target, "Check the network, or set HTTPS_PROXY.".into()).await?,
            ),
        };

        tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        let mut transport = Some(transport);
        let opened = service_fn(move |_| {
            std::future::ready(transport.take().ok_or(io::Error::other("used twice")))
        });
        let mut secure = HttpsConnector::from((opened, tls));
        secure.enforce_https();
        secure.oneshot(uri).boxed().await.map_err(|cause| {
            certificate_fault(&host, &*cause).unwrap_or_else(|| {
                unreachable(format!(
                    "The TLS handshake with {host} failed ({}). Try again.",
                    root_cause(&*cause)
                ))
            })
        })
    }
}

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl StdError for Unresolved {}

async fn tcp(target: Uri, fix: String) -> Result<TokioIo<TcpStream>> {
    let host = target.host().unwrap_or_default().to_owned();
    let mut connector =
        HttpConnector::new_with_resolver(GaiResolver::new().map_err(Unresolved as fn(_) -> _));
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.oneshot(target).boxed().await.map_err(|cause| {
        let fault = if find_cause::<Unresolved>(&cause).is_some() {
            "DNS has no address for"
        } else {
            "Could not reach"
        };
        unreachable(format!("{fault} {host} ({}). {fix}", root_cause(&cause)))
    })
}

async fn tunnel(
    proxy: &Intercept,
    target: Uri,
    host: &str,
    tls: ClientConfig,
) -> Result<Transport> {
    let to_proxy =
        service_fn(|uri| tcp(uri, "That is the proxy: check HTTPS_PROXY.".into()).boxed());
    let mut tunnel = Tunnel::new(proxy.uri().clone(), HttpsConnector::from((to_proxy, tls)));
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    tunnel.oneshot(target).boxed().await.map_err(|cause| {
        let known = find_cause::<Error>(&cause).cloned().or_else(|| certificate_fault("the proxy", &cause));
        known.unwrap_or_else(|| {
            unreachable(format!(
                "The proxy opened no tunnel to {host} ({}). Check the address, user name and password in HTTPS_PROXY.",
                root_cause(&cause)
            ))
        })
    })
}

/// hyper takes a value that it cannot read to mean no proxy, so the value is checked here first.
fn read_proxy(proxy: &Proxy) -> Result<Matcher> {
    let Some(typed) = proxy.https.as_ref().map(ExposeSecret::expose_secret) else {
        return Ok(Matcher::builder().build());
    };
    let matcher = |url: &Url| Matcher::builder().https(url.to_string());
    let usable = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && (url.path(), url.query(), url.fragment()) == ("/", None, None)
            && matcher(url)
                .build()
                .intercept(&Uri::from_static("https://host.example"))
                .is_some()
    };
    let url = if typed.contains("://") {
        Url::parse(typed)
    } else {
        Url::parse(&format!("http://{typed}"))
    };
    let url = url.ok().filter(usable).ok_or_else(|| {
        Error::invalid(
            "HTTPS_PROXY is not the address of an HTTP proxy. Write it as http://host:port or \
             http://user:password@host:port, with special characters in the password percent-encoded.",
        )
    })?;
    let except = proxy
        .except
        .split([',', ' '])
        .map(|host| host.trim_start_matches("*.").trim_end_matches(":443"));
    Ok(matcher(&url)
        .no(except.collect::<Vec<_>>().join(","))
        .build())
}

fn trusting(roots: RootCertStore) -> Result<ClientConfig> {
    let builder =
        ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    let builder =
        builder.map_err(|cause| Error::internal(format!("TLS could not be set up: {cause}.")))?;
    Ok(builder.with_root_certificates(roots).with_no_client_auth())
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but it is the provider that builds everywhere"
)]
pub(super) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn unreachable(message: String) -> Error {
    Error::new(Code::NetworkError, message)
}

pub fn certificate_fault(peer: &str, error: Cause<'_>) -> Option<Error> {
    let rustls::Error::InvalidCertificate(fault) = find_cause(error)? else {
        return None;
    };
    let fault = match fault {
        CertificateError::UnknownIssuer => "its issuer is unknown",
        CertificateError::Expired | CertificateError::ExpiredContext { .. } => "it has expired",
        CertificateError::NotValidYet | CertificateError::NotValidYetContext { .. } => {
            "it is not valid yet"
        }
        // rustls would list the names, which are the peer's own text.
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            "it is for another name"
        }
        _ => "it is invalid",
    };
    let fix = "Check the system clock; behind a proxy that inspects TLS, point SSL_CERT_FILE at its CA certificate.";
    Some(
        unreachable(format!(
            "The certificate of {peer} is not trusted ({fault}). {fix}"
        ))
        .lasting(),
    )
}

pub fn find_cause<'a, E: StdError + 'static>(error: Cause<'a>) -> Option<&'a E> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

/// The innermost error, which names the fault and, unlike the outer ones, no URL or address.
pub fn root_cause(error: Cause<'_>) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

fn causes(error: Cause<'_>) -> impl Iterator<Item = Cause<'_>> {
    // `io::Error::source` steps over the error that it wraps.
    std::iter::successors(Some(error), |&error| {
        match error.downcast_ref::<io::Error>() {
            Some(error) => error.get_ref().map(|inner| inner as Cause<'_>),
            None => error.source(),
        }
    })
}
