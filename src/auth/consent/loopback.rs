//! The short-lived web server that the browser returns to. It holds the browser until the outcome is known.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use http::{HeaderValue, Request, Response, StatusCode};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use super::page::Page;
use super::redirect::{Answer, Redirect, Stray};

/// For the last page to be written, whatever other connections are doing.
const FAREWELL: Duration = Duration::from_secs(1);

pub struct Loopback {
    answers: mpsc::Receiver<Answer>,
    outcome: watch::Sender<Option<Page>>,
    servers: JoinSet<()>,
}

#[derive(Clone)]
struct Desk {
    redirect: Redirect,
    answers: mpsc::Sender<Answer>,
    outcome: watch::Receiver<Option<Page>>,
}

impl Loopback {
    pub fn serve(listeners: Vec<TcpListener>, redirect: Redirect) -> Self {
        let (sender, answers) = mpsc::channel(1);
        let outcome = watch::Sender::new(None);
        let desk = Desk {
            redirect,
            answers: sender,
            outcome: outcome.subscribe(),
        };
        Self {
            answers,
            outcome,
            servers: listeners
                .into_iter()
                .map(|listener| desk.clone().accept(listener))
                .collect(),
        }
    }

    pub async fn answer(&mut self) -> Answer {
        match self.answers.recv().await {
            Some(answer) => answer,
            None => std::future::pending().await,
        }
    }

    pub async fn finish(self, page: &Page) {
        self.outcome.send_replace(Some(page.clone()));
        let _ = tokio::time::timeout(FAREWELL, self.servers.join_all()).await;
    }
}

impl Desk {
    /// Each connection has its own task, because browsers open spare ones and send nothing on them.
    async fn accept(self, listener: TcpListener) {
        let (shutdown, mut connections) = (GracefulShutdown::new(), JoinSet::new());
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                _ = self.clone().outcome() => break,
            };
            let Ok((stream, _)) = accepted else {
                // Out of file descriptors, most likely.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let desk = self.clone();
            let service = service_fn(move |request| desk.clone().respond(request));
            let connection = http1::Builder::new()
                .keep_alive(false)
                .serve_connection(TokioIo::new(stream), service);
            connections.spawn(shutdown.watch(connection));
        }
        shutdown.shutdown().await;
    }

    async fn respond(
        self,
        request: Request<Incoming>,
    ) -> Result<Response<Full<Bytes>>, Infallible> {
        let stray = |text: &str| {
            Page::new(
                "This is not the sign-in that mailwarden is waiting for",
                [text.to_owned()],
            )
        };
        let (status, page) = match self
            .redirect
            .read(request.uri().query().unwrap_or_default())
        {
            Ok(answer) => {
                // A reload brings the same answer again, and only needs the same page.
                let _ = self.answers.try_send(answer);
                (StatusCode::OK, self.outcome().await)
            }
            Err(Stray::NoAnswer) => (
                StatusCode::NOT_FOUND,
                stray("Open the link that the terminal shows."),
            ),
            Err(Stray::OtherSignIn) => (
                StatusCode::BAD_REQUEST,
                stray("Open the newest link that the terminal shows."),
            ),
        };
        let mut response = Response::new(page.html().into());
        *response.status_mut() = status;
        let headers = [
            (CONTENT_TYPE, "text/html; charset=utf-8"),
            (
                CONTENT_SECURITY_POLICY,
                "default-src 'none'; style-src 'unsafe-inline'",
            ),
            (CACHE_CONTROL, "no-store"),
            (REFERRER_POLICY, "no-referrer"),
        ];
        response
            .headers_mut()
            .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
        Ok(response)
    }

    async fn outcome(mut self) -> Page {
        let page = self
            .outcome
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|page| page.clone());
        page.unwrap_or_else(|| Page::new("The sign-in was stopped", []))
    }
}
