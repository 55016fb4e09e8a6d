//! From starting the real binary to its answer to `tools/list`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{BINARY, meter};

pub const COLUMNS: &[&str] = &["Server", "Tools", "Milliseconds", "Peak MB"];
const RUNS: usize = 21;

pub fn measure() {
    for (name, flags) in [
        ("`mailwarden`", &[][..]),
        ("`mailwarden --demo`", &["--demo"][..]),
    ] {
        let runs: Vec<_> = (0..RUNS).map(|_| start(flags)).collect();
        let time = meter::median_milliseconds(runs.iter().map(|run| run.time).collect());
        let peak = meter::megabytes(runs.iter().filter_map(|run| run.peak).reduce(f64::max));
        println!("| {name} | {} | {time} | {peak} |", runs[0].tools);
    }
}

struct Run {
    tools: usize,
    time: Duration,
    peak: Option<f64>,
}

/// With no setting and no token, so that it has no mailbox to reach.
fn start(flags: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(BINARY);
    command
        .args(flags)
        .env_clear()
        .env("MAILWARDEN_DIR", folder.path());
    let began = Instant::now();
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut send = |message: Value| input.write_all(format!("{message}\n").as_bytes()).unwrap();

    let client = json!({"name": "bench", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}));
    replies.next().unwrap();
    send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    send(json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}));
    let listed = replies.next().unwrap();
    let (time, peak) = (
        began.elapsed(),
        meter::peak_megabytes(&server.id().to_string()),
    );

    server.kill().unwrap();
    server.wait().unwrap();
    let listed: Value = serde_json::from_str(&listed).unwrap();
    Run {
        tools: listed["result"]["tools"].as_array().unwrap().len(),
        time,
        peak,
    }
}
