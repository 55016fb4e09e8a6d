//! `--http`, on a loopback port that the server picks for itself.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::Child;

use super::{Home, Settings};
use crate::client::{PATIENCE, fenced};

const TOKEN: (&str, &str) = ("MAILWARDEN_TOKEN", "correct-horse");
const BEARER: (&str, &str) = ("Authorization", "Bearer correct-horse");
const CALL: &str =
    r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_profile"}}"#;

struct Listener {
    #[cfg_attr(not(unix), expect(dead_code, reason = "dropping it ends the server"))]
    child: Child,
    address: String,
    _home: Home,
}

impl Listener {
    async fn start(settings: Settings<'_>) -> Self {
        let home = Home::new();
        let mut child = home
            .command(&["--demo", "--http"], settings)
            .env("PORT", "0")
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap())
            .read_line(&mut line)
            .await
            .unwrap();
        let address = line
            .split_once("http://")
            .and_then(|(_, url)| url.split_once("/mcp"))
            .expect(&line)
            .0
            .to_owned();
        Self {
            child,
            address,
            _home: home,
        }
    }

    /// Sends the head of a POST, whose body is to be `length` bytes.
    async fn begin(&self, headers: Settings<'_>, length: usize) -> TcpStream {
        let mut head = format!(
            "POST /mcp HTTP/1.1\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n\
             Accept: application/json, text/event-stream\r\n"
        );
        if headers.iter().all(|(name, _)| *name != "Host") {
            head += &format!("Host: {}\r\n", self.address);
        }
        for (name, value) in headers {
            head += &format!("{name}: {value}\r\n");
        }
        let mut stream = TcpStream::connect(&self.address).await.unwrap();
        stream.write_all((head + "\r\n").as_bytes()).await.unwrap();
        stream
    }

    /// The status of a call whose body never comes, so only a refusal has one.
    async fn refusal(&self, headers: Settings<'_>) -> u16 {
        finish(self.begin(headers, CALL.len()).await, "").await.0
    }

    async fn assert_serves(&self, headers: Settings<'_>) {
        assert_served(finish(self.begin(headers, CALL.len()).await, CALL).await);
    }
}

/// Sends the body, and gives the reply's status and body. A server that refuses may close the connection first.
async fn finish(mut stream: TcpStream, body: &str) -> (u16, String) {
    let _ = stream.write_all(body.as_bytes()).await;
    let mut reply = Vec::new();
    let _ = tokio::time::timeout(PATIENCE, stream.read_to_end(&mut reply))
        .await
        .unwrap();
    let reply = String::from_utf8(reply).unwrap();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    (
        head.split(' ').nth(1).unwrap().parse().unwrap(),
        body.to_owned(),
    )
}

#[track_caller]
fn assert_served((status, body): (u16, String)) {
    assert_eq!(status, 200, "{body}");
    let reply: Value = serde_json::from_str(&body).unwrap();
    assert_eq!(
        fenced(&reply["result"])["emailAddress"],
        "sam@rivera.example"
    );
}

#[tokio::test]
async fn http_does_not_start_without_a_token_unless_told_to_exactly() {
    for setting in [
        ("MAILWARDEN_TOKEN", " "),
        ("MAILWARDEN_ALLOW_NO_TOKEN", "true"),
    ] {
        Home::new()
            .run(&["--demo", "--http"], &[("PORT", "0"), setting])
            .await
            .assert_refused(1, "MAILWARDEN_TOKEN");
    }
    Listener::start(&[("MAILWARDEN_ALLOW_NO_TOKEN", "1")])
        .await
        .assert_serves(&[])
        .await;
}

#[tokio::test]
async fn http_binds_loopback_even_when_the_host_is_set_but_empty() {
    assert!(
        Listener::start(&[TOKEN, ("MAILWARDEN_HOST", "")])
            .await
            .address
            .starts_with("127.0.0.1:")
    );
}

#[tokio::test]
async fn a_wrong_bearer_token_is_refused_before_the_body_is_read() {
    let server = Listener::start(&[TOKEN]).await;
    assert_eq!(server.refusal(&[]).await, 401);
    for wrong in [
        "Bearer",
        "Bearer correct",
        "Bearer correct-horse2",
        "Basic correct-horse",
        "correct-horse",
    ] {
        assert_eq!(
            server.refusal(&[("Authorization", wrong)]).await,
            401,
            "{wrong}"
        );
    }
    server.assert_serves(&[BEARER]).await;
}

#[tokio::test]
async fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let listed = [
        ("MAILWARDEN_ALLOWED_HOSTS", "mail.example:8443"),
        ("MAILWARDEN_ALLOWED_ORIGINS", "https://app.example"),
    ];
    let server = Listener::start(&[TOKEN, listed[0], listed[1]]).await;
    let rebound = server
        .address
        .replace("127.0.0.1", "localhost.thief.example");
    for foreign in [
        ("Host", rebound.as_str()),
        ("Host", "mail.example"),
        ("Origin", "https://app.example.thief.example"),
        ("Origin", "http://localhost:1"),
        ("Origin", "null"),
    ] {
        assert_eq!(server.refusal(&[BEARER, foreign]).await, 403, "{foreign:?}");
    }
    server
        .assert_serves(&[
            BEARER,
            ("Host", "mail.example:8443"),
            ("Origin", "https://app.example"),
        ])
        .await;
}

#[tokio::test]
async fn an_http_body_over_a_mebibyte_or_malformed_is_refused() {
    let server = Listener::start(&[TOKEN]).await;
    let huge = json!({"jsonrpc": "2.0", "id": 1, "method": "ping", "params": {"pad": "x".repeat(1 << 20)}}).to_string();
    assert_eq!(
        finish(server.begin(&[BEARER], huge.len()).await, &huge)
            .await
            .0,
        413
    );
    assert!((400..500).contains(&finish(server.begin(&[BEARER], 1).await, "{").await.0));
    server.assert_serves(&[BEARER]).await;
}

#[tokio::test]
async fn null_arguments_over_http_are_no_arguments() {
    let server = Listener::start(&[TOKEN]).await;
    let call = CALL.replace(
        r#""name""#,
        r#""arguments": null, "requestState": null, "name""#,
    );
    assert_served(finish(server.begin(&[BEARER], call.len()).await, &call).await);
}

#[cfg(unix)]
#[tokio::test]
async fn sigterm_lets_a_call_under_way_finish_and_exits_cleanly() {
    use rustix::process::{Pid, Signal, kill_process};
    let mut server = Listener::start(&[TOKEN]).await;
    let mut under_way = server
        .begin(&[BEARER, ("Expect", "100-continue")], CALL.len())
        .await;
    let mut go_on = *b"HTTP/1.1 100 Continue\r\n\r\n";
    under_way.read_exact(&mut go_on).await.unwrap();
    kill_process(
        Pid::from_raw(server.child.id().unwrap().try_into().unwrap()).unwrap(),
        Signal::TERM,
    )
    .unwrap();
    assert_served(finish(under_way, CALL).await);
    assert!(
        tokio::time::timeout(PATIENCE, server.child.wait())
            .await
            .unwrap()
            .unwrap()
            .success()
    );
}
