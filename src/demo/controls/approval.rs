//! The hosted server's question to the person, and its reading of the answer.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::demo::hosted::{self, INVALID_PARAMS, rpc_error};
use crate::demo::quirks::{OpenPoint, Quirks};

const MISSING_CAPABILITY: i32 = -32021;
const USUAL_CHOICES: [&str; 2] = ["ALLOW_ONCE", "DENY_ONCE"];

pub enum Approval {
    Given,
    Refused,
    /// Holds the result that asks for it.
    Needed(Value),
}

struct Question<'a> {
    text: String,
    choices: Vec<&'a str>,
    request_state: String,
}

/// Whether the call with these parameters may go ahead. The error is JSON-RPC's.
pub fn check(params: &Value, choices: &[String], quirks: &impl Quirks) -> Result<Approval, Value> {
    let question = Question::about(params, choices);
    let is_wrapped = quirks.assumes(OpenPoint::HostedWrapsApprovals);
    let mut answer = &params["inputResponses"]["approval_choice"];
    if is_wrapped && quirks.assumes(OpenPoint::HostedReadsElicitResult) {
        answer = &answer["elicitResult"];
    }
    if answer["action"].is_null() {
        check_can_ask(params)?;
        let result = if is_wrapped {
            question.wrapped()
        } else {
            question.plain()
        };
        return Ok(Approval::Needed(result));
    }
    if params["requestState"] != question.request_state {
        return Err(rpc_error(
            INVALID_PARAMS,
            "requestState does not belong to this call",
        ));
    }
    // A client reports any choice as `accept`, a denial too.
    let choice = answer["content"]["approval_choice"]
        .as_str()
        .unwrap_or_default();
    if answer["action"] == "accept"
        && choice.starts_with("ALLOW_")
        && question.choices.contains(&choice)
    {
        return Ok(Approval::Given);
    }
    Ok(Approval::Refused)
}

fn check_can_ask(params: &Value) -> Result<(), Value> {
    if hosted::meta(params, "clientCapabilities")["elicitation"].is_null() {
        let mut error = rpc_error(MISSING_CAPABILITY, "Missing required client capability");
        error["data"] = json!({"requiredCapabilities": {"elicitation": {"form": {}}}});
        return Err(error);
    }
    Ok(())
}

impl<'a> Question<'a> {
    fn about(params: &Value, choices: &'a [String]) -> Self {
        let tool = params["name"].as_str().unwrap_or_default();
        let choices = if choices.is_empty() {
            USUAL_CHOICES.into()
        } else {
            choices.iter().map(String::as_str).collect()
        };
        // The state is derived from the call, so an answer holds for that call only.
        let digest = Sha256::digest(format!("{tool} {}", params["arguments"]));
        Self {
            text: format!("Allow this app to run {tool} in your Gmail?"),
            choices,
            request_state: URL_SAFE_NO_PAD.encode(digest),
        }
    }

    fn plain(&self) -> Value {
        let form = json!({
            "mode": "form",
            "message": self.text,
            "requestedSchema": {
                "type": "object",
                "properties": {"approval_choice": {"type": "string", "enum": self.choices}},
                "required": ["approval_choice"],
            },
        });
        json!({
            "requestState": self.request_state,
            "inputRequests": {"approval_choice": {"method": "elicitation/create", "params": form}},
        })
    }

    fn wrapped(&self) -> Value {
        let names: Vec<String> = self
            .choices
            .iter()
            .map(|choice| choice.to_lowercase().replace('_', " "))
            .collect();
        let schema = json!({"enumList": self.choices, "enumNames": names, "title": "Approval"});
        let request = json!({
            "message": self.text,
            "requestedSchema": {"approval_choice": {"enumSchema": schema}},
        });
        hosted::succeeded(json!({
            "inputRequiredResult": {
                "requestState": self.request_state,
                "inputRequests": {"approval_choice": {"elicitRequest": request}},
            },
        }))
    }
}
