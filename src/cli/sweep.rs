//! `--sweep`: does what is due, and exits.

use std::process::ExitCode;
use std::sync::Arc;

use serde_json::Map;

use super::one_call::call_with_progress;
use super::terminal::{complain, say};
use crate::error::Result;
use crate::tools::Toolbox;

pub async fn run(toolbox: &Arc<Toolbox>) -> Result<ExitCode> {
    let reply = call_with_progress(toolbox, "sweep_snoozed", Map::new()).await;
    let report = reply.json();
    if let Some(message) = report["error"]["message"].as_str() {
        complain(message);
        return Ok(ExitCode::FAILURE);
    }
    say(&format!(
        "Due: {}. Woken: {}. Failed: {}.",
        report["dueThreadCount"], report["wokenCount"], report["failedCount"]
    ));
    let errors = report["errors"].as_array().cloned().unwrap_or_default();
    for error in &errors {
        complain(error.as_str().unwrap_or_default());
    }
    if errors.is_empty() && report["failedCount"] == 0 {
        Ok(ExitCode::SUCCESS)
    } else {
        Ok(ExitCode::FAILURE)
    }
}
