//! MCP as lines of JSON. No malformed or unexpected line ends the session.

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, AsyncWrite};

use super::request::{MAX_REQUEST_BYTES, without_nulls};

/// Drops replies until the server has sent a request, since a stray reply makes rmcp abandon the handshake.
struct Lines<T> {
    inner: T,
    has_sent_request: bool,
}

pub fn transport(
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> impl Transport<RoleServer, Error = std::io::Error> {
    Lines {
        inner: AsyncRwTransport::new_server(input, output).with_max_line_length(MAX_REQUEST_BYTES),
        has_sent_request: false,
    }
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Lines<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        if matches!(message, JsonRpcMessage::Request(_)) {
            self.has_sent_request = true;
        }
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let message = self.inner.receive().await?;
            let is_reply = !matches!(
                message,
                JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_)
            );
            if is_reply && !self.has_sent_request {
                continue;
            }
            return Some(repaired_tool_call(&message).unwrap_or(message));
        }
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.inner.close()
    }
}

/// A tool call that rmcp could not read arrives as a custom request.
fn repaired_tool_call(message: &ClientJsonRpcMessage) -> Option<ClientJsonRpcMessage> {
    let JsonRpcMessage::Request(request) = message else {
        return None;
    };
    if !matches!(request.request, ClientRequest::CustomRequest(_)) {
        return None;
    }
    let json = serde_json::to_value(message).ok()?;
    serde_json::from_value(without_nulls(json)?).ok()
}
