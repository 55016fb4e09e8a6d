//! Streamable HTTP at `/mcp`, stateless.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{self, HeaderValue};
use http::{Method, Request, Response, StatusCode};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use tokio::net::TcpListener;

use super::doorkeeper::{Doorkeeper, Refusal};
use super::nulls::without_nulls;
use super::{LARGEST_REQUEST, Server};
use crate::config::Http;
use crate::error::{Error, Result, quoted};

const TIME_TO_FINISH: Duration = Duration::from_secs(10);

type Body = BoxBody<Bytes, Infallible>;
type Service = StreamableHttpService<Server, NeverSessionManager>;

/// Serves until the process is told to stop, and then lets the calls under way finish.
pub async fn serve(server: Server, settings: &Http) -> Result<()> {
    if settings.token.is_none() && !settings.allow_no_token {
        return Err(Error::invalid(
            "--http needs a bearer token. Set MAILWARDEN_TOKEN to a long random string, or, only on a trusted and isolated \
             network, MAILWARDEN_ALLOW_NO_TOKEN=1.",
        ));
    }
    let unusable = |cause| {
        Error::invalid(format!(
            "Cannot listen on {} port {}: {cause}. Change MAILWARDEN_HOST or PORT.",
            quoted(&settings.host),
            settings.port
        ))
    };
    let mut stop = std::pin::pin!(
        stop_signal()
            .map_err(|cause| Error::internal(format!("Cannot watch for signals: {cause}.")))?
    );
    let listener = TcpListener::bind((settings.host.trim_matches(['[', ']']), settings.port))
        .await
        .map_err(unusable)?;
    let bound = listener.local_addr().map_err(unusable)?;
    tracing::info!("Listening on http://{bound}/mcp");
    if settings.token.is_none() {
        tracing::warn!(
            "There is no bearer token: whoever can reach this port can use the mailbox."
        );
    }
    let doorkeeper = Arc::new(Doorkeeper::new(settings, bound));
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let service = Arc::new(Service::new(
        move || Ok(server.clone()),
        Arc::default(),
        config,
    ));
    let connections = GracefulShutdown::new();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        let Ok((stream, _)) = accepted else {
            // Out of file descriptors, most likely, which passes as connections close.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let (doorkeeper, service) = (doorkeeper.clone(), service.clone());
        let respond = service_fn(move |request| {
            let (doorkeeper, service) = (doorkeeper.clone(), service.clone());
            async move { Ok::<_, Infallible>(respond(&doorkeeper, &service, request).await) }
        });
        tokio::spawn(
            connections.watch(
                http1::Builder::new()
                    .timer(TokioTimer::new())
                    .serve_connection(TokioIo::new(stream), respond),
            ),
        );
    }
    drop(listener);
    if tokio::time::timeout(TIME_TO_FINISH, connections.shutdown())
        .await
        .is_err()
    {
        tracing::warn!("Stopping with calls still under way.");
    }
    Ok(())
}

async fn respond(
    doorkeeper: &Doorkeeper,
    service: &Service,
    request: Request<Incoming>,
) -> Response<Body> {
    if let Err(refusal) = doorkeeper.admit(request.method(), request.headers()) {
        return refuse(refusal);
    }
    if request.uri().path() != "/mcp" {
        return refuse((StatusCode::NOT_FOUND, "The MCP endpoint is /mcp."));
    }
    let origin = request.headers().get(header::ORIGIN).cloned();
    let mut response = if request.method() == Method::OPTIONS {
        preflight(&request)
    } else {
        match read_whole(request).await {
            Ok(request) => service.handle(request).await,
            Err(refusal) => refuse(refusal),
        }
    };
    response
        .headers_mut()
        .extend(origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
    response
}

async fn read_whole(request: Request<Incoming>) -> Result<Request<Full<Bytes>>, Refusal> {
    let (head, body) = request.into_parts();
    let body = match Limited::new(body, LARGEST_REQUEST).collect().await {
        Ok(body) => body.to_bytes(),
        Err(cause) if cause.is::<LengthLimitError>() => {
            return Err((
                StatusCode::PAYLOAD_TOO_LARGE,
                "A request may be at most 1 MiB.",
            ));
        }
        Err(_) => {
            return Err((
                StatusCode::BAD_REQUEST,
                "The request's body could not be read.",
            ));
        }
    };
    let mended = serde_json::from_slice(&body).ok().and_then(without_nulls);
    Ok(Request::from_parts(
        head,
        Full::new(mended.map_or(body, |message| message.to_string().into())),
    ))
}

fn preflight(request: &Request<Incoming>) -> Response<Body> {
    let mut response = Response::new(Body::default());
    *response.status_mut() = StatusCode::NO_CONTENT;
    let asked = request
        .headers()
        .get(header::ACCESS_CONTROL_REQUEST_HEADERS)
        .cloned();
    response.headers_mut().insert(
        header::ACCESS_CONTROL_ALLOW_METHODS,
        HeaderValue::from_static("POST"),
    );
    response
        .headers_mut()
        .extend(asked.map(|names| (header::ACCESS_CONTROL_ALLOW_HEADERS, names)));
    response
}

fn refuse((status, message): Refusal) -> Response<Body> {
    let body = json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32000, "message": message}});
    let mut response = Response::new(Full::from(body.to_string()).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(
        header::CONTENT_TYPE,
        HeaderValue::from_static("application/json"),
    );
    if status == StatusCode::UNAUTHORIZED {
        response
            .headers_mut()
            .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
