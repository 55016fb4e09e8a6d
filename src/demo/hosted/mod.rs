//! Google's hosted MCP server: JSON-RPC, its allowances, and its questions to the person.

mod mail;
mod settings;
mod tools;

use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use self::tools::{TOOLS, Tool};
use super::State;
use super::failure::{Failure, Outcome};
use super::gate::Call;
use super::oauth::Effect;
use super::store::Slot;
use super::wire::{Reply, header_of, pruned};

const REVISION: &str = "2026-07-28";
/// What a search counts for in the day's allowance of requests.
const SEARCH_WEIGHT: u32 = 10;

#[derive(Default)]
pub struct Hosted {
    pub events: bool,
    pub needs_approval: HashSet<String>,
    /// Each thread, and whether a search owns up to leaving it out.
    pub withheld: HashMap<Slot, bool>,
    pub removed: HashSet<String>,
    /// A tool's argument, and its new name.
    pub renamed: HashMap<(String, String), String>,
    pub unmarked_client: bool,
    pub disabled: bool,
    pub requests_left: Option<u32>,
}

type Answer = Result<Value, Value>;

fn error(code: i32, message: &str) -> Value {
    json!({"code": code, "message": message})
}

pub fn recognise(request: &http::Request<Bytes>) -> (Value, Call) {
    let rpc: Value = serde_json::from_slice(request.body()).unwrap_or_default();
    let (method, params) = (rpc["method"].as_str().unwrap_or_default(), &rpc["params"]);
    let name = if method == "tools/call" {
        params["name"].as_str().unwrap_or_default()
    } else {
        method
    };
    let (price, effect) = match TOOLS.iter().find(|tool| tool.name == name) {
        Some(tool) if params["arguments"]["action"]["forward"].is_null() => {
            (tool.price, tool.effect)
        }
        None if matches!(method, "tools/list" | "server/discover") => (0, Effect::ReadsFilters),
        _ => (0, Effect::Forbidden),
    };
    let target = params
        .get("arguments")
        .map(Value::to_string)
        .unwrap_or_default();
    let call = Call {
        method: format!("mcp.{name}"),
        target,
        price,
        effect,
    };
    (rpc, call)
}

impl Hosted {
    /// The refusals that only this server makes.
    pub fn admit(&mut self, call: &Call) -> Outcome<()> {
        if self.unmarked_client {
            return Err(Failure::new(
                401,
                "invalid_token",
                "invalid_token: the client is not registered as an agent.",
            ));
        }
        if self.disabled {
            return Err(Failure::usual(403, "accessNotConfigured"));
        }
        if let Some(left) = &mut self.requests_left {
            let weight = if call.method == "mcp.search_threads" {
                SEARCH_WEIGHT
            } else {
                1
            };
            let spent = || {
                Failure::new(
                    429,
                    "dailyLimitExceeded",
                    "Quota exceeded for limit 'Requests per day'.",
                )
            };
            *left = left.checked_sub(weight).ok_or_else(spent)?;
        }
        Ok(())
    }

    fn offered(&self) -> impl Iterator<Item = &'static Tool> {
        TOOLS
            .iter()
            .filter(|tool| !self.removed.contains(tool.name))
    }

    /// Each argument's name as the server lists it now, and as the tool's handler knows it.
    fn arguments(&self, tool: &Tool) -> Vec<(&str, &'static str)> {
        let listed = |name: &'static str| {
            self.renamed
                .get(&(tool.name.into(), name.into()))
                .map_or(name, String::as_str)
        };
        tool.arguments
            .split_whitespace()
            .map(|name| (listed(name), name))
            .collect()
    }

    fn listing(&self, tool: &Tool) -> Value {
        let typed = |(listed, name): (&str, &str)| {
            (listed.to_owned(), json!({"type": tools::type_of(name)}))
        };
        let properties: Value = self.arguments(tool).into_iter().map(typed).collect();
        json!({"name": tool.name, "inputSchema": {"type": "object", "properties": properties}})
    }
}

pub(super) fn serve(state: &mut State, rpc: &Value, request: &http::Request<Bytes>) -> Reply {
    let mut reply = json!({"jsonrpc": "2.0", "id": rpc["id"]});
    if let Err(error) = check_envelope(rpc, request) {
        reply["error"] = error;
        return Reply::json(400, &reply);
    }
    let hosted = &state.hosted;
    let answer = match rpc["method"].as_str().unwrap_or_default() {
        "server/discover" => {
            Ok(json!({"supportedVersions": [REVISION], "capabilities": {"tools": {}}}))
        }
        "tools/list" => Ok(
            json!({"tools": hosted.offered().map(|tool| hosted.listing(tool)).collect::<Value>()}),
        ),
        "tools/call" => call_tool(state, &rpc["params"]),
        _ => Err(error(-32601, "Method not found")),
    };
    match answer {
        Ok(mut result) => {
            result["resultType"] = if result["requestState"].is_null() {
                "complete"
            } else {
                "input_required"
            }
            .into();
            reply["result"] = result;
        }
        Err(error) => reply["error"] = error,
    }
    if state.hosted.events {
        Reply::event(&reply)
    } else {
        Reply::json(200, &reply)
    }
}

fn meta<'a>(params: &'a Value, name: &str) -> &'a Value {
    &params["_meta"][format!("io.modelcontextprotocol/{name}")]
}

fn check_envelope(rpc: &Value, request: &http::Request<Bytes>) -> Result<(), Value> {
    let (header, params) = (|name| header_of(request, name), &rpc["params"]);
    if rpc["jsonrpc"] != "2.0" {
        return Err(error(-32600, "Invalid request"));
    }
    if !["application/json", "text/event-stream"]
        .iter()
        .all(|kind| header("accept").contains(kind))
    {
        return Err(error(
            -32600,
            "The client must accept both JSON and event streams",
        ));
    }
    let is_described =
        meta(params, "clientInfo").is_object() && meta(params, "clientCapabilities").is_object();
    if meta(params, "protocolVersion") != REVISION || !is_described {
        return Err(error(
            -32602,
            "_meta needs protocolVersion, clientInfo and clientCapabilities",
        ));
    }
    let name = params["name"].as_str().unwrap_or_default();
    if header("mcp-protocol-version") != REVISION
        || rpc["method"] != header("mcp-method")
        || name != header("mcp-name")
    {
        return Err(error(-32020, "The headers do not match the body"));
    }
    Ok(())
}

fn call_tool(state: &mut State, params: &Value) -> Answer {
    let tool = state
        .hosted
        .offered()
        .find(|tool| params["name"] == tool.name);
    let tool = tool.ok_or_else(|| error(-32602, &format!("Unknown tool: {}", params["name"])))?;
    let (known, mut arguments) = (state.hosted.arguments(tool), json!({}));
    for (given, value) in params["arguments"].as_object().into_iter().flatten() {
        let known = known.iter().find(|(listed, _)| listed == given);
        arguments[known
            .ok_or_else(|| error(-32602, &format!("Unknown argument: {given}")))?
            .1] = value.clone();
    }
    if state.hosted.needs_approval.contains(tool.name)
        && let Some(instead) = unless_approved(tool, params)?
    {
        return Ok(instead);
    }
    Ok((tool.run)(state, &arguments).map_or_else(|failure| failed(&failure), succeeded))
}

/// The question, or the refusal, that stands in for the tool's result. An answer holds for one call only.
fn unless_approved(tool: &Tool, params: &Value) -> Result<Option<Value>, Value> {
    let request_state = URL_SAFE_NO_PAD.encode(Sha256::digest(format!(
        "{} {}",
        tool.name, params["arguments"]
    )));
    let response = &params["inputResponses"]["approval_choice"];
    if !response.is_null() {
        if params["requestState"] != request_state {
            return Err(error(-32602, "requestState does not belong to this call"));
        }
        let is_allowed = response["action"] == "accept"
            && response["content"]["approval_choice"] == "ALLOW_ONCE";
        return Ok((!is_allowed).then(|| {
            failed(&Failure::new(
                403,
                "forbidden",
                "The user denied this action.",
            ))
        }));
    }
    if meta(params, "clientCapabilities")["elicitation"].is_null() {
        let mut refusal = error(-32021, "Missing required client capability");
        refusal["data"] = json!({"requiredCapabilities": {"elicitation": {"form": {}}}});
        return Err(refusal);
    }
    let choice = json!({"type": "string", "enum": ["ALLOW_ONCE", "DENY_ONCE"]});
    let schema = json!({"type": "object", "properties": {"approval_choice": choice}, "required": ["approval_choice"]});
    let question = json!({
        "mode": "form",
        "message": format!("Allow this app to run {} in your Gmail?", tool.name),
        "requestedSchema": schema,
    });
    let requests = json!({"approval_choice": {"method": "elicitation/create", "params": question}});
    Ok(Some(
        json!({"requestState": request_state, "inputRequests": requests}),
    ))
}

fn succeeded(value: Value) -> Value {
    let value = pruned(value);
    json!({"content": [{"type": "text", "text": value.to_string()}], "structuredContent": value})
}

fn failed(failure: &Failure) -> Value {
    let detail = json!({"code": failure.status, "message": failure.message, "status": failure.status_name()});
    let content = json!([{"type": "text", "text": failure.message}]);
    json!({"isError": true, "content": content, "_meta": {"google.com/error": detail}})
}
