//! Puts a call's question to the person, by MCP elicitation in either of its forms.
//!
//! From 2026-07-28 the server answers with the question, and the client calls again with the answer. The call waits here
//! meanwhile, with its plan in hand, so the answer can only ever apply to the plan that was asked about.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, ElicitRequestParams, ElicitResult,
    ElicitationAction, InputRequest, InputRequiredResult, ProtocolVersion,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::oneshot;

use super::Context;
use crate::call::{ANSWER_LIMIT, Answer, Question, lock, random_hex};
use crate::error::{Error, Result};
use crate::output::Reply;
use crate::tools::Running;

const KEY: &str = "confirmation";
/// Each holds a plan in memory.
const MOST_PARKED: usize = 16;

#[derive(Default)]
pub struct Parked(Mutex<HashMap<String, Waiting>>);

struct Waiting {
    running: Running,
    asked_by: (String, Map<String, Value>),
    answer: oneshot::Sender<Answer>,
}

pub fn is_possible(context: &Context) -> bool {
    let elicitation = context
        .client_capabilities()
        .and_then(|capabilities| capabilities.elicitation);
    elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

pub fn takes_round_trips(context: &Context) -> bool {
    context
        .protocol_version()
        .is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
}

pub async fn ask_directly(context: &Context, question: &Question) -> Answer {
    let Ok(form) = form_for(question) else {
        return Answer::Unanswered;
    };
    context
        .peer
        .create_elicitation_with_timeout(form, Some(ANSWER_LIMIT))
        .await
        .map_or(Answer::Unanswered, answer_from)
}

impl Parked {
    pub fn park(
        self: &Arc<Self>,
        running: Running,
        request: &CallToolRequestParams,
        question: &Question,
        answer: oneshot::Sender<Answer>,
    ) -> Result<CallToolResponse> {
        let asks = [(
            KEY.to_owned(),
            InputRequest::Elicitation(ElicitRequest::new(form_for(question)?)),
        )];
        let state = random_hex(16)?;
        let mut waiting = lock(&self.0);
        if waiting.len() >= MOST_PARKED {
            return Err(Error::forbidden(
                "Too many questions are waiting for the person's answer. Have those answered first.",
            ));
        }
        waiting.insert(
            state.clone(),
            Waiting {
                running,
                asked_by: identity(request),
                answer,
            },
        );
        let (parked, expiring) = (self.clone(), state.clone());
        tokio::spawn(async move {
            tokio::time::sleep(ANSWER_LIMIT).await;
            lock(&parked.0).remove(&expiring);
        });
        Ok(InputRequiredResult::new(Some(asks.into()), Some(state)).into())
    }

    /// A state works once. Used with another tool or other arguments, it ends the call that it belongs to.
    pub fn resume(&self, state: &str, request: &CallToolRequestParams) -> Result<Running> {
        let waiting = lock(&self.0).remove(state).filter(|waiting| waiting.asked_by == identity(request)).ok_or_else(|| {
            Error::forbidden("That answer is to a question that has expired, was answered already, or was about another call. It changed nothing.")
        })?;
        let response = request
            .input_responses
            .as_ref()
            .and_then(|responses| ElicitResult::deserialize(responses.get(KEY)?).ok());
        // If the call has given up waiting, its own result says so.
        let _ = waiting
            .answer
            .send(response.map_or(Answer::Unanswered, answer_from));
        Ok(waiting.running)
    }
}

fn identity(request: &CallToolRequestParams) -> (String, Map<String, Value>) {
    (
        request.name.to_string(),
        request.arguments.clone().unwrap_or_default(),
    )
}

/// A question from Google may quote mail, so it is cleaned as a result is.
fn form_for(question: &Question) -> Result<ElicitRequestParams> {
    let cleaned = Reply::success(
        &json!({"mode": "form", "message": question.message, "requestedSchema": question.form}),
    );
    ElicitRequestParams::deserialize(cleaned.json()).map_err(|_| {
        Error::forbidden(
            "Google asked for approval in a form that cannot be shown. Do it in Gmail.",
        )
    })
}

fn answer_from(result: ElicitResult) -> Answer {
    match result.action {
        ElicitationAction::Accept => Answer::Accepted(result.content.unwrap_or_default()),
        ElicitationAction::Decline => Answer::Declined,
        _ => Answer::Unanswered,
    }
}
