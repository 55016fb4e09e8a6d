//! MCP, over either transport.

mod asking;
mod doorkeeper;
pub mod http;
mod lines;
mod nulls;

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
    GetPromptResult, Implementation, ListPromptsResult, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, Prompt, PromptMessage, Role, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};

use self::asking::Parked;
use crate::call::{Call, Event};
use crate::error::{Error, Result, quoted};
use crate::mailbox::snooze::sweep;
use crate::output::{self, Reply};
use crate::tools::{Running, Toolbox, Update};

const LARGEST_REQUEST: usize = 1 << 20;
const SWEEP_INTERVAL: Duration = Duration::from_secs(5 * 60);

#[derive(Clone)]
pub struct Server {
    toolbox: Arc<Toolbox>,
    parked: Arc<Parked>,
}

type Context = RequestContext<RoleServer>;

impl Server {
    pub fn new(toolbox: Arc<Toolbox>) -> Self {
        Self {
            toolbox,
            parked: Arc::default(),
        }
    }

    /// Serves one client until its input closes.
    /// The ends are boxed because rmcp's whole service loop is compiled again for each type of transport.
    pub async fn serve_lines(
        self,
        input: Box<dyn AsyncRead + Send + Unpin>,
        output: Box<dyn AsyncWrite + Send + Unpin>,
    ) -> Result<()> {
        let failed = || {
            Error::internal(
                "The connection to the client failed. Start mailwarden from an MCP client, or see --help.",
            )
        };
        match self.serve(lines::over(input, output)).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|_| failed()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(_) => Err(failed()),
        }
    }

    /// Serves one client in this process, and gives its end of the connection.
    pub fn serve_in_memory(self) -> DuplexStream {
        let (near, far) = tokio::io::duplex(1 << 16);
        let (input, output) = tokio::io::split(far);
        tokio::spawn(self.serve_lines(Box::new(input), Box::new(output)));
        near
    }

    /// Sweeps now, and every five minutes from then on.
    pub async fn keep_sweeping(self) {
        let mut ticks = tokio::time::interval(SWEEP_INTERVAL);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            ticks.tick().await;
            let swept = self
                .toolbox
                .mailbox()
                .await
                .sweep_snoozed(
                    &Call::unattended("sweep_snoozed"),
                    sweep::Request::default(),
                )
                .await;
            for error in swept.map_or_else(|error| vec![error.message], |report| report.errors) {
                tracing::warn!("The automatic sweep failed: {}", output::line(&error));
            }
        }
    }

    /// Passes on the call's progress and questions until it is done, or has to wait for the client to come back.
    async fn attend(
        &self,
        mut running: Running,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> CallToolResponse {
        let mut reported = 0.0;
        loop {
            match running.next().await {
                Update::Done(reply) => return reply.into_mcp().into(),
                Update::Event(Event::Progress(message)) => {
                    if let Some(token) = context.meta.get_progress_token() {
                        reported += 1.0;
                        // Progress that cannot be delivered is no reason to stop the work.
                        let _ = context
                            .peer
                            .notify_progress(
                                ProgressNotificationParam::new(token, reported)
                                    .with_message(message),
                            )
                            .await;
                    }
                }
                Update::Event(Event::Question(question, answer))
                    if asking::takes_round_trips(context) =>
                {
                    return self
                        .parked
                        .park(running, request, &question, answer)
                        .unwrap_or_else(|error| failure(&error));
                }
                // The call has stopped waiting if it was cancelled meanwhile.
                Update::Event(Event::Question(question, answer)) => {
                    _ = answer.send(asking::ask_directly(context, &question).await)
                }
            }
        }
    }
}

fn failure(error: &Error) -> CallToolResponse {
    Reply::failure(error).into_mcp().into()
}

fn invalid_params(message: &str) -> ErrorData {
    ErrorData::invalid_params(output::line(message), None)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_prompts()
                .build(),
        )
        .with_server_info(Implementation::new(
            env!("CARGO_PKG_NAME"),
            env!("CARGO_PKG_VERSION"),
        ))
        .with_instructions(self.toolbox.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            self.toolbox
                .offered()
                .into_iter()
                .map(|tool| tool.to_mcp())
                .collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self
            .toolbox
            .find(&request.name)
            .map_err(|error| invalid_params(&error.message))?;
        let running = match &request.request_state {
            Some(state) => self.parked.resume(state, &request),
            None => Ok(self.toolbox.start(
                tool,
                request.arguments.clone().unwrap_or_default(),
                asking::is_possible(&context),
            )),
        };
        Ok(match running {
            // Dropping a running call cancels it.
            Ok(running) => {
                context
                    .ct
                    .run_until_cancelled(self.attend(running, &request, &context))
                    .await
            }
            Err(error) => Some(failure(&error)),
        }
        .unwrap_or_else(|| failure(&Error::forbidden("The call was cancelled."))))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = self.toolbox.prompts().into_iter();
        let listed = prompts.map(|(prompt, _)| {
            Prompt::new(prompt.name, Some(prompt.description), None).with_title(prompt.title)
        });
        Ok(ListPromptsResult::with_all_items(listed.collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let found = self
            .toolbox
            .prompts()
            .into_iter()
            .find(|(prompt, _)| prompt.name == request.name);
        let (prompt, text) = found.ok_or_else(|| {
            invalid_params(&format!("There is no prompt {}.", quoted(&request.name)))
        })?;
        Ok(
            GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)])
                .with_description(prompt.description)
                .into(),
        )
    }
}
