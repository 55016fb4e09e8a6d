//! Makes the hosted MCP server refuse, change its tools, or ask the person first.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::demo::call::Call;
use crate::demo::failure::{Failure, Outcome};
use crate::demo::hosted::{self, Answer, INVALID_PARAMS, rpc_error};
use crate::demo::wire::Reply;
use crate::demo::{Demo, State};

/// What a search counts for in the day's allowance of requests.
const SEARCH_WEIGHT: u32 = 10;
const MISSING_CAPABILITY: i32 = -32021;

#[derive(Clone, Default)]
pub struct Switches {
    replies_as_events: bool,
    needs_approval: HashSet<String>,
    removed_tools: HashSet<String>,
    renamed_arguments: Vec<Renaming>,
    is_client_unmarked: bool,
    is_api_disabled: bool,
    requests_left: Option<u32>,
}

#[derive(Clone)]
struct Renaming {
    tool: String,
    old: String,
    new: String,
}

impl Switches {
    /// Makes the refusals that only this server makes, and counts the request against the day's allowance.
    pub fn admit(&mut self, call: &Call) -> Outcome<()> {
        if self.is_client_unmarked {
            let message = "invalid_token: the client is not registered as an agent.";
            return Err(Failure::new(401, "invalid_token", message));
        }
        if self.is_api_disabled {
            return Err(Failure::usual(403, "accessNotConfigured"));
        }
        if let Some(left) = &mut self.requests_left {
            let weight = if call.method == "mcp.search_threads" {
                SEARCH_WEIGHT
            } else {
                1
            };
            if *left < weight {
                let message = "Quota exceeded for limit 'Requests per day'.";
                return Err(Failure::new(429, "dailyLimitExceeded", message));
            }
            *left -= weight;
        }
        Ok(())
    }

    fn is_removed(&self, tool: &Value) -> bool {
        tool.as_str()
            .is_some_and(|name| self.removed_tools.contains(name))
    }

    fn edit_tool_list(&self, tools: &mut Vec<Value>) {
        tools.retain(|tool| !self.is_removed(&tool["name"]));
        for tool in tools {
            for renaming in &self.renamed_arguments {
                if tool["name"] == renaming.tool {
                    rename_member(
                        &mut tool["inputSchema"]["properties"],
                        &renaming.old,
                        &renaming.new,
                    );
                }
            }
        }
    }

    /// A call's parameters with the argument names that the tool's handler knows.
    fn with_old_names(&self, params: &Value) -> Answer {
        let mut params = params.clone();
        for renaming in &self.renamed_arguments {
            if params["name"] != renaming.tool {
                continue;
            }
            if params["arguments"].get(&renaming.old).is_some() {
                return Err(hosted::unknown_argument(&renaming.old));
            }
            rename_member(&mut params["arguments"], &renaming.new, &renaming.old);
        }
        Ok(params)
    }
}

fn rename_member(object: &mut Value, from: &str, to: &str) {
    if let Some(members) = object.as_object_mut()
        && let Some(value) = members.remove(from)
    {
        members.insert(to.into(), value);
    }
}

pub(super) fn serve(state: &mut State, rpc: &Value, request: &http::Request<Bytes>) -> Reply {
    if let Err(error) = hosted::check_envelope(rpc, request) {
        return Reply::json(400, &hosted::response(rpc, Err(error)));
    }
    let response = hosted::response(rpc, answer(state, rpc));
    if !state.controls.hosted.replies_as_events {
        return Reply::json(200, &response);
    }
    Reply {
        status: 200,
        content_type: "text/event-stream",
        body: format!(": ready\r\n\r\nevent: message\r\ndata: {response}\r\n\r\n"),
    }
}

fn answer(state: &mut State, rpc: &Value) -> Answer {
    if rpc["method"] == "tools/call" {
        return call_tool(state, &rpc["params"]);
    }
    let mut result = hosted::answer(state, rpc)?;
    if let Some(Value::Array(tools)) = result.get_mut("tools") {
        state.controls.hosted.edit_tool_list(tools);
    }
    Ok(result)
}

fn call_tool(state: &mut State, params: &Value) -> Answer {
    let switches = &state.controls.hosted;
    if switches.is_removed(&params["name"]) {
        return Err(hosted::unknown_tool(&params["name"]));
    }
    let params = switches.with_old_names(params)?;
    let tool = params["name"].as_str().unwrap_or_default();
    if !switches.needs_approval.contains(tool) {
        return hosted::call_tool(state, &params);
    }

    // The state is derived from the call, so an answer holds for that call only.
    let request_state =
        URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{tool} {}", params["arguments"])));
    let response = &params["inputResponses"]["approval_choice"];
    if response.is_null() {
        check_can_ask(&params)?;
        return Ok(question(tool, &request_state));
    }
    if params["requestState"] != request_state {
        return Err(rpc_error(
            INVALID_PARAMS,
            "requestState does not belong to this call",
        ));
    }
    if response["action"] == "accept" && response["content"]["approval_choice"] == "ALLOW_ONCE" {
        return hosted::call_tool(state, &params);
    }
    Ok(hosted::failed(&Failure::new(
        403,
        "forbidden",
        "The user denied this action.",
    )))
}

fn check_can_ask(params: &Value) -> Result<(), Value> {
    if hosted::meta(params, "clientCapabilities")["elicitation"].is_null() {
        let mut error = rpc_error(MISSING_CAPABILITY, "Missing required client capability");
        error["data"] = json!({"requiredCapabilities": {"elicitation": {"form": {}}}});
        return Err(error);
    }
    Ok(())
}

fn question(tool: &str, request_state: &str) -> Value {
    let choice = json!({"type": "string", "enum": ["ALLOW_ONCE", "DENY_ONCE"]});
    let form = json!({
        "mode": "form",
        "message": format!("Allow this app to run {tool} in your Gmail?"),
        "requestedSchema": {
            "type": "object",
            "properties": {"approval_choice": choice},
            "required": ["approval_choice"],
        },
    });
    json!({
        "requestState": request_state,
        "inputRequests": {"approval_choice": {"method": "elicitation/create", "params": form}},
    })
}

impl Demo {
    /// Replies come as server-sent events, in place of JSON.
    pub fn hosted_replies_as_events(&self) {
        self.state().controls.hosted.replies_as_events = true;
    }

    /// The choices offered are `ALLOW_ONCE` and `DENY_ONCE`.
    pub fn hosted_needs_approval(&self, tool: &str) {
        self.state()
            .controls
            .hosted
            .needs_approval
            .insert(tool.into());
    }

    pub fn hosted_removes_tool(&self, tool: &str) {
        self.state()
            .controls
            .hosted
            .removed_tools
            .insert(tool.into());
    }

    pub fn hosted_renames_argument(&self, tool: &str, argument: &str, new_name: &str) {
        let renaming = Renaming {
            tool: tool.into(),
            old: argument.into(),
            new: new_name.into(),
        };
        self.state()
            .controls
            .hosted
            .renamed_arguments
            .push(renaming);
    }

    pub fn hosted_client_is_unmarked(&self) {
        self.state().controls.hosted.is_client_unmarked = true;
    }

    pub fn hosted_api_is_disabled(&self) {
        self.state().controls.hosted.is_api_disabled = true;
    }

    /// Sets what is left of the day's allowance, which otherwise has no end.
    pub fn hosted_requests_left(&self, requests: u32) {
        self.state().controls.hosted.requests_left = Some(requests);
    }
}
