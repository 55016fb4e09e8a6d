//! Calls a tool on Google's server: stateless MCP 2026-07-28, answered as JSON or as an event stream.

use std::collections::HashMap;

use bytes::Bytes;
use http::Response;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::call::{Answer, Call, Question};
use crate::error::{Code, Error, Result};
use crate::upstream::failure::{Failure, Kind};
use crate::upstream::prices::{Price, hosted as price};
use crate::upstream::transport::{Transport, unbuildable};

const ENDPOINT: &str = "https://gmailmcp.googleapis.com/mcp/v1";
const PROTOCOL: &str = "2026-07-28";
const NEEDS_ELICITATION: i64 = -32021;
const MOST_QUESTIONS: usize = 3;

/// The closed set of Google's tools that this program calls. Its sending and drafting tools are not in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    SearchThreads,
    GetThread,
    GetMessage,
    ListLabels,
    CreateLabel,
    UpdateLabel,
    LabelThread,
    UnlabelThread,
    UpdateMessageLabels,
    TrashThread,
    UntrashThread,
    MarkThreadSpam,
    UnmarkThreadSpam,
    ListFilters,
    CreateFilter,
}

/// Each with its name and the arguments that are sent to it.
const TOOLS: [(Tool, &str, &[&str]); 15] = [
    (
        Tool::SearchThreads,
        "search_threads",
        &["query", "pageSize", "pageToken", "includeTrash", "view"],
    ),
    (
        Tool::GetThread,
        "get_thread",
        &["threadId", "messageFormat"],
    ),
    (
        Tool::GetMessage,
        "get_message",
        &["messageId", "messageFormat"],
    ),
    (Tool::ListLabels, "list_labels", &[]),
    (Tool::CreateLabel, "create_label", &["displayName"]),
    (
        Tool::UpdateLabel,
        "update_label",
        &["labelId", "displayName", "colorPreset"],
    ),
    (Tool::LabelThread, "label_thread", &["threadId", "labelIds"]),
    (
        Tool::UnlabelThread,
        "unlabel_thread",
        &["threadId", "labelIds"],
    ),
    (
        Tool::UpdateMessageLabels,
        "update_message_labels",
        &["messageId", "addLabelIds", "removeLabelIds"],
    ),
    (Tool::TrashThread, "trash_thread", &["threadId"]),
    (Tool::UntrashThread, "untrash_thread", &["threadId"]),
    (Tool::MarkThreadSpam, "mark_thread_spam", &["threadId"]),
    (Tool::UnmarkThreadSpam, "unmark_thread_spam", &["threadId"]),
    (Tool::ListFilters, "list_filters", &[]),
    (Tool::CreateFilter, "create_filter", &["criteria", "action"]),
];

pub struct Rpc {
    pub transport: Transport,
    /// Google's tools and their arguments, read on first use.
    offered: OnceCell<HashMap<String, Vec<String>>>,
}

impl Tool {
    fn row(self) -> (&'static str, &'static [&'static str]) {
        let (_, name, arguments) = TOOLS[self as usize];
        (name, arguments)
    }

    fn price(self) -> Price {
        match self {
            Self::SearchThreads => price::SEARCH,
            Self::GetThread => price::THREAD,
            Self::GetMessage => price::MESSAGE,
            _ => price::OTHER,
        }
    }
}

impl Rpc {
    pub fn new(transport: Transport) -> Self {
        Self {
            transport,
            offered: OnceCell::new(),
        }
    }

    /// Fails, naming them, if any tools in use have gone or changed.
    pub async fn check_tools(&self, call: &Call) -> Result<()> {
        let offered = self.offered(call).await?;
        let differing: Vec<_> = TOOLS
            .iter()
            .filter_map(|(tool, ..)| difference(offered, *tool))
            .collect();
        if differing.is_empty() {
            Ok(())
        } else {
            Err(changed(&differing.join("; ")))
        }
    }

    /// Whether Google's tool list names this argument, for those that its guides do not document.
    pub async fn accepts(&self, call: &Call, tool: Tool, argument: &str) -> Result<bool> {
        Ok(self
            .offered(call)
            .await?
            .get(tool.row().0)
            .is_some_and(|known| known.iter().any(|name| name == argument)))
    }

    /// An approval that Google asks for is put to the person, and their answer goes back as they gave it.
    pub async fn call(
        &self,
        call: &Call,
        tool: Tool,
        mut arguments: Value,
    ) -> Result<Value, Failure> {
        if let Some(difference) = difference(self.offered(call).await?, tool) {
            return Err(changed(&difference).into());
        }
        if let Value::Object(members) = &mut arguments {
            members.retain(|_, value| !value.is_null() && *value != json!([]));
        }
        let name = tool.row().0;
        let mut params = json!({"name": name, "arguments": arguments});
        for _ in 0..=MOST_QUESTIONS {
            let result = self
                .exchange(call, tool.price(), "tools/call", params.clone())
                .await?;
            if result["resultType"] != "input_required" {
                return content(result).ok_or_else(Failure::garbled);
            }
            params["inputResponses"] = relay(call, name, &result).await?;
            if let Some(state) = result.get("requestState") {
                params["requestState"] = state.clone();
            }
        }
        Err(changed(&format!("{name} keeps asking for approval")).into())
    }

    async fn offered(&self, call: &Call) -> Result<&HashMap<String, Vec<String>>> {
        let list = async || {
            let (mut offered, mut params) = (HashMap::new(), json!({}));
            loop {
                let page = self
                    .exchange(call, price::OTHER, "tools/list", params)
                    .await?;
                for tool in page["tools"].as_array().ok_or_else(Failure::garbled)? {
                    let arguments = tool["inputSchema"]["properties"]
                        .as_object()
                        .into_iter()
                        .flat_map(|map| map.keys());
                    offered.insert(
                        tool["name"].as_str().unwrap_or_default().to_owned(),
                        arguments.cloned().collect(),
                    );
                }
                match page["nextCursor"]
                    .as_str()
                    .filter(|cursor| !cursor.is_empty())
                {
                    Some(cursor) => params = json!({"cursor": cursor}),
                    None => return Ok::<_, Error>(offered),
                }
            }
        };
        self.offered.get_or_try_init(list).await
    }

    async fn exchange(
        &self,
        call: &Call,
        price: Price,
        method: &str,
        mut params: Value,
    ) -> Result<Value, Failure> {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": PROTOCOL,
            "io.modelcontextprotocol/clientInfo": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")},
            "io.modelcontextprotocol/clientCapabilities": if call.can_ask() { json!({"elicitation": {"form": {}}}) } else { json!({}) },
        });
        let mut request = http::Request::post(ENDPOINT)
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", PROTOCOL)
            .header("mcp-method", method);
        if let Some(name) = params["name"].as_str() {
            request = request.header("mcp-name", name);
        }
        let subject = params["name"].as_str().unwrap_or(method);
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let request = request.body(body.to_string().into()).map_err(unbuildable)?;
        self.transport
            .send(call, price, &request, |response| {
                self.read(subject, &response)
            })
            .await
    }

    fn read(&self, subject: &str, response: &Response<Bytes>) -> Result<Value, Failure> {
        let reply = reply_in(response.body());
        if response.status() == 401 {
            return Err(self.unmarked_client().into());
        }
        match reply
            .as_ref()
            .and_then(|reply| reply["error"]["code"].as_i64())
        {
            Some(NEEDS_ELICITATION) => return Err(cannot_ask(subject).into()),
            Some(-32603) => {
                return Err(Failure::of(500, &Value::Null, &self.transport.auth_command));
            }
            Some(code @ ..0) => {
                return Err(changed(&format!("{subject} was refused with the code {code}")).into());
            }
            _ if !response.status().is_success() => {
                return Err(spent_if_crowded(self.transport.refusal(response)));
            }
            _ => {}
        }
        let result = reply
            .map(|mut reply| reply["result"].take())
            .filter(Value::is_object)
            .ok_or_else(Failure::garbled)?;
        if result["isError"] != true {
            return Ok(result);
        }
        let detail = &result["_meta"]["google.com/error"];
        Err(
            match detail["code"]
                .as_u64()
                .and_then(|code| u16::try_from(code).ok())
                .filter(|code| *code >= 400)
            {
                Some(status) => {
                    spent_if_crowded(Failure::of(status, detail, &self.transport.auth_command))
                }
                None => {
                    let said: String = text_of(&result)
                        .unwrap_or("no reason given")
                        .chars()
                        .take(400)
                        .collect();
                    let error = Error::new(
                        Code::UpstreamUnavailable,
                        format!("Google's {subject} failed: {said}"),
                    )
                    .lasting();
                    Failure {
                        error,
                        kind: Kind::Final,
                        maybe_applied: true,
                    }
                }
            },
        )
    }

    /// The session has renewed the access token already, so it is the client that Google objects to.
    fn unmarked_client(&self) -> Error {
        let message = format!(
            "Google's MCP server does not accept this sign-in, most likely because the OAuth client is not marked as \
             used by an agent. Mark it so at https://console.cloud.google.com/auth/clients, then run `{}`.",
            self.transport.auth_command
        );
        Error::new(Code::NotAuthorized, message)
    }
}

/// This server answers 429 for spent quota too, which takes longer to clear than a crowd.
fn spent_if_crowded(failure: Failure) -> Failure {
    match failure.kind {
        Kind::Crowded => Failure {
            error: Error::rate_limited(QUOTA_SPENT, std::time::Duration::from_secs(60)),
            ..failure
        },
        _ => failure,
    }
}

const QUOTA_SPENT: &str =
    "Google's MCP server is over its quota for the minute or the day. Try again in a minute.";

fn difference(offered: &HashMap<String, Vec<String>>, tool: Tool) -> Option<String> {
    let (name, needed) = tool.row();
    let Some(known) = offered.get(name) else {
        return Some(format!("{name} is gone"));
    };
    let lost = needed
        .iter()
        .find(|argument| !known.iter().any(|name| name == *argument))?;
    Some(format!("{name} no longer takes {lost}"))
}

fn changed(how: &str) -> Error {
    let message = format!("Google's MCP server has changed: {how}. Update mailwarden.");
    Error::new(Code::UpstreamUnavailable, message).lasting()
}

fn cannot_ask(tool: &str) -> Error {
    Error::forbidden(format!(
        "Google wants a person to approve {tool}, and this client cannot ask one. Use a client that supports MCP \
         elicitation, or do it in Gmail."
    ))
}

async fn relay(call: &Call, tool: &str, result: &Value) -> Result<Value> {
    let mut responses = json!({});
    for (key, request) in result["inputRequests"].as_object().into_iter().flatten() {
        let (message, form) = (
            request["params"]["message"].as_str(),
            &request["params"]["requestedSchema"],
        );
        let Some(message) = message.filter(|_| call.can_ask() && form.is_object()) else {
            return Err(cannot_ask(tool));
        };
        let question = Question {
            message: format!("Google asks, about {tool}: {message}"),
            form: form.clone(),
        };
        match call.ask(question).await {
            Answer::Accepted(content) => {
                responses[key] = json!({"action": "accept", "content": content})
            }
            _ => {
                return Err(Error::forbidden(format!(
                    "The person did not approve {tool}. Do not try it another way."
                )));
            }
        }
    }
    Ok(responses)
}

/// The JSON-RPC reply in a body that is either that reply or a stream of events ending in it.
fn reply_in(body: &[u8]) -> Option<Value> {
    let is_reply = |value: &Value| value.get("result").is_some() || value.get("error").is_some();
    if let Ok(value) = serde_json::from_slice(body) {
        return Some(value).filter(is_reply);
    }
    let stream = String::from_utf8_lossy(body).replace("\r\n", "\n");
    stream.split("\n\n").find_map(|event| {
        let data: Vec<_> = event
            .lines()
            .filter_map(|line| line.strip_prefix("data:"))
            .collect();
        serde_json::from_str(&data.join("\n")).ok().filter(is_reply)
    })
}

fn text_of(result: &Value) -> Option<&str> {
    result["content"]
        .as_array()?
        .iter()
        .find_map(|block| block["text"].as_str())
}

fn content(mut result: Value) -> Option<Value> {
    match result["structuredContent"].take() {
        structured @ Value::Object(_) => Some(structured),
        _ => text_of(&result).map_or(Some(json!({})), |text| {
            serde_json::from_str(text).ok().filter(Value::is_object)
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_enum() {
        assert!(
            TOOLS
                .iter()
                .enumerate()
                .all(|(index, (tool, ..))| *tool as usize == index)
        );
    }

    #[test]
    fn the_reply_is_found_among_other_events() {
        let stream = ": ping\r\n\r\ndata: {\"method\":\"notifications/progress\"}\r\n\r\nevent: message\r\ndata: {\"result\":\r\ndata: {\"a\":1}}\r\n\r\n";
        assert_eq!(
            reply_in(stream.as_bytes()),
            Some(json!({"result": {"a": 1}}))
        );
        assert_eq!(reply_in(b"<html>"), None);
    }
}
