//! Where Google sends the browser back to, and what the browser brings with it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use secrecy::SecretString;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use url::Url;

use crate::auth::credentials::{ClientKind, Credentials};
use crate::error::{Error, Result};

const V4: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const V6: IpAddr = IpAddr::V6(Ipv6Addr::LOCALHOST);

#[derive(Clone)]
pub struct Redirect {
    pub uri: String,
    pub state: String,
}

#[derive(Debug)]
pub enum Answer {
    Code(SecretString),
    /// With OAuth's name for the reason.
    Refused(String),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Stray {
    NoAnswer,
    OtherSignIn,
}

impl Redirect {
    pub fn read(&self, address: &str) -> Result<Answer, Stray> {
        let address = address.trim().trim_matches(['"', '\'', '<', '>']);
        let query = address.split_once('?').map_or(address, |(_, query)| query);
        let query = query.split_once('#').map_or(query, |(query, _)| query);
        let field = |name: &str| {
            let mut fields = url::form_urlencoded::parse(query.as_bytes());
            fields
                .find(|(found, value)| found == name && !value.is_empty())
                .map(|(_, value)| value.into_owned())
        };
        let answer = field("error")
            .map(Answer::Refused)
            .or_else(|| Some(Answer::Code(field("code")?.into())));
        let answer = answer.ok_or(Stray::NoAnswer)?;
        let is_ours = field("state")
            .unwrap_or_default()
            .as_bytes()
            .ct_eq(self.state.as_bytes());
        if is_ours.into() {
            Ok(answer)
        } else {
            Err(Stray::OtherSignIn)
        }
    }
}

/// Returns the redirect URI, with the loopback sockets that it leads to.
pub async fn listen(
    credentials: &Credentials,
    port: Option<u16>,
) -> Result<(String, Vec<TcpListener>)> {
    if credentials.kind == ClientKind::Desktop {
        let (listener, port) = bind(V4, port.unwrap_or(0), "Choose another with --port").await?;
        return Ok((format!("http://127.0.0.1:{port}"), vec![listener]));
    }
    let mut outcome = Err(unregistered(port));
    for uri in &credentials.redirect_uris {
        let Some((addresses, registered)) = loopback_of(uri) else {
            continue;
        };
        if outcome.is_err() && port.is_none_or(|port| port == registered) {
            // Google compares the URI letter by letter, so it is used as it was registered.
            outcome = bind_all(addresses, registered)
                .await
                .map(|listeners| (uri.clone(), listeners));
        }
    }
    outcome
}

fn loopback_of(uri: &str) -> Option<(&'static [IpAddr], u16)> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "http")?;
    let addresses: &[IpAddr] = match url.host_str()? {
        "localhost" => &[V4, V6],
        "127.0.0.1" => &[V4],
        "[::1]" => &[V6],
        _ => return None,
    };
    Some((addresses, url.port_or_known_default()?))
}

/// Only the first address must work: a machine may have no IPv6.
async fn bind_all(addresses: &[IpAddr], port: u16) -> Result<Vec<TcpListener>> {
    let mut listeners = Vec::new();
    for &address in addresses {
        match bind(
            address,
            port,
            "It is in the Web client's redirect URI: free it, or use a Desktop app client",
        )
        .await
        {
            Ok((listener, _)) => listeners.push(listener),
            Err(error) if listeners.is_empty() => return Err(error),
            Err(_) => {}
        }
    }
    Ok(listeners)
}

async fn bind(address: IpAddr, port: u16, fix: &str) -> Result<(TcpListener, u16)> {
    let bound = TcpListener::bind((address, port)).await;
    let bound =
        bound.and_then(|listener| listener.local_addr().map(|local| (listener, local.port())));
    bound.map_err(|cause| {
        Error::invalid(format!(
            "Port {port} cannot be opened for the sign-in: {cause}. {fix}."
        ))
    })
}

fn unregistered(port: Option<u16>) -> Error {
    Error::invalid(format!(
        "The credentials are a Web client's, and have no redirect URI such as http://localhost:{}/. Add that one at \
         https://console.cloud.google.com/auth/clients and to redirect_uris in the file, or use a Desktop app client.",
        port.unwrap_or(8765)
    ))
}
