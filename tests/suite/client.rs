//! An MCP client that shares no code with the server, and can send what a proper one would not.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, Lines};

use crate::support::{World, text};

/// Turns a server that hangs into a failure. Nothing is measured against it.
pub const PATIENCE: Duration = Duration::from_secs(120);
pub const LATEST_WITH_HANDSHAKE: &str = "2025-11-25";
pub const STATELESS: &str = "2026-07-28";

pub struct Client {
    input: Box<dyn AsyncWrite + Unpin>,
    output: Lines<BufReader<Box<dyn AsyncRead + Unpin>>>,
    revision: &'static str,
    last_id: u64,
    /// What it offers, in the handshake or in each request.
    pub capabilities: Value,
    /// Everything that the server sent other than the replies that were waited for.
    pub heard: Vec<Value>,
}

impl Client {
    pub fn new(
        input: impl AsyncWrite + Unpin + 'static,
        output: impl AsyncRead + Unpin + 'static,
    ) -> Self {
        let output = BufReader::new(Box::new(output) as Box<dyn AsyncRead + Unpin>).lines();
        Self {
            input: Box::new(input),
            output,
            revision: LATEST_WITH_HANDSHAKE,
            last_id: 0,
            capabilities: json!({}),
            heard: Vec::new(),
        }
    }

    pub async fn of(world: &World) -> Self {
        let (output, input) = tokio::io::split(world.server.connect());
        let mut client = Self::new(input, output);
        client.open(LATEST_WITH_HANDSHAKE).await;
        client
    }

    /// Gives what the server says of itself.
    pub async fn open(&mut self, revision: &'static str) -> Value {
        self.revision = revision;
        if revision == STATELESS {
            return self.result("server/discover", json!({})).await;
        }
        let hello = json!({"protocolVersion": revision, "capabilities": self.capabilities, "clientInfo": {"name": "test", "version": "1"}});
        let answer = self.result("initialize", hello).await;
        self.notify("notifications/initialized", json!({})).await;
        answer
    }

    pub async fn send_line(&mut self, line: impl AsRef<[u8]>) {
        self.input
            .write_all(&[line.as_ref(), b"\n"].concat())
            .await
            .unwrap();
        self.input.flush().await.unwrap();
    }

    pub async fn notify(&mut self, method: &str, params: Value) {
        self.send_line(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string())
            .await;
    }

    /// Gives the request's id, without waiting for the reply.
    pub async fn start(&mut self, method: &str, mut params: Value) -> u64 {
        if self.revision == STATELESS {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = STATELESS.into();
            params["_meta"]["io.modelcontextprotocol/clientInfo"] =
                json!({"name": "test", "version": "1"});
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
                self.capabilities.clone();
        }
        self.last_id += 1;
        self.send_line(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        )
        .await;
        self.last_id
    }

    /// The whole reply, be it a result or an error. Every line before it has to be JSON-RPC too.
    pub async fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params).await;
        loop {
            let line = tokio::time::timeout(PATIENCE, self.output.next_line())
                .await
                .unwrap()
                .unwrap();
            let message: Value =
                serde_json::from_str(&line.expect("the server is still there")).unwrap();
            assert_eq!(message["jsonrpc"], "2.0");
            if message["id"] == id {
                return message;
            }
            self.heard.push(message);
        }
    }

    pub async fn result(&mut self, method: &str, params: Value) -> Value {
        let reply = self.request(method, params).await;
        reply
            .get("result")
            .unwrap_or_else(|| panic!("{method}: {reply}"))
            .clone()
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.result("tools/call", json!({"name": tool, "arguments": arguments}))
            .await
    }
}

/// The JSON inside the fence of a tool's result.
pub fn fenced(result: &Value) -> Value {
    let inside = text(&result["content"][0]["text"])
        .strip_prefix("<untrusted-tool-output>")
        .unwrap();
    serde_json::from_str(inside.strip_suffix("</untrusted-tool-output>").unwrap()).unwrap()
}
