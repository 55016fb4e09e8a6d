//! `--call` and `--sweep`: one tool, through the same dispatch as a client's call.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::terminal::{StatusLine, complain, deliver, say};
use crate::error::{Error, Result};
use crate::output::Reply;
use crate::tools::Toolbox;

pub async fn run(toolbox: &Arc<Toolbox>, words: &[String]) -> Result<ExitCode> {
    let name = words.first().map_or("", String::as_str);
    let reply = match arguments(words.get(1)) {
        Ok(arguments) => call(toolbox, name, arguments).await,
        Err(error) => Reply::failure(&error),
    };
    let json = reply.json();
    deliver(&if std::io::stdout().is_terminal() {
        format!("{json:#}")
    } else {
        json.to_string()
    })?;
    Ok(if reply.is_error() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

pub async fn sweep(toolbox: &Arc<Toolbox>) -> Result<ExitCode> {
    let reply = call(toolbox, "sweep_snoozed", Map::new()).await;
    let report = reply.json();
    let errors: Vec<_> = report["errors"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([&report["error"]["message"]])
        .filter_map(Value::as_str)
        .collect();
    if !reply.is_error() {
        say(&format!(
            "Due: {}. Woken: {}. Failed: {}.",
            report["dueThreadCount"], report["wokenCount"], report["failedCount"]
        ));
    }
    errors.iter().for_each(|error| complain(error));
    Ok(if errors.is_empty() && report["failedCount"] == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn arguments(json: Option<&String>) -> Result<Map<String, Value>> {
    let not_an_object = |cause| {
        Error::invalid(format!(
            r#"The arguments are not a JSON object ({cause}). Quote them as in '{{"query": "is:unread"}}'."#
        ))
    };
    json.map_or(Ok(Map::new()), |json| {
        serde_json::from_str(json).map_err(not_an_object)
    })
}

async fn call(toolbox: &Arc<Toolbox>, name: &str, arguments: Map<String, Value>) -> Reply {
    let mut status = StatusLine::default();
    toolbox
        .call(name, arguments, |progress| status.show(progress))
        .await
}
