//! MCP as lines of JSON, which no line can end.

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, AsyncWrite};

use super::LARGEST_REQUEST;
use super::nulls::without_nulls;

/// Drops a reply to a question that was never asked, at which rmcp would give up during the handshake.
struct Lines<T> {
    inner: T,
    has_asked: bool,
}

pub fn over(
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> impl Transport<RoleServer, Error = std::io::Error> {
    Lines {
        inner: AsyncRwTransport::new_server(input, output).with_max_line_length(LARGEST_REQUEST),
        has_asked: false,
    }
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Lines<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.has_asked |= matches!(message, JsonRpcMessage::Request(_));
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let message = self.inner.receive().await?;
            if self.has_asked
                || matches!(
                    message,
                    JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_)
                )
            {
                return Some(mended(&message).unwrap_or(message));
            }
        }
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.inner.close()
    }
}

/// A tool call that rmcp could not read arrives as a custom request.
fn mended(message: &ClientJsonRpcMessage) -> Option<ClientJsonRpcMessage> {
    if !matches!(message, JsonRpcMessage::Request(asked) if matches!(asked.request, ClientRequest::CustomRequest(_)))
    {
        return None;
    }
    serde_json::from_value(without_nulls(serde_json::to_value(message).ok()?)?).ok()
}
