//! Gets the token's passphrase, from the setting or from the command that prints it.

use std::process::Stdio;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use crate::config::Passphrase;
use crate::error::{Code, Error, Result};

/// Long enough to answer a keychain's prompt, and shorter than a client waits for a call.
const TIMEOUT: Duration = Duration::from_secs(40);
const MAX_OUTPUT_BYTES: usize = 4096;
/// The status of a POSIX shell that found no such program.
const EXIT_NOT_FOUND: i32 = 127;

pub async fn obtain(source: &Passphrase) -> Result<SecretString> {
    let line = match source {
        Passphrase::Given(passphrase) => return Ok(passphrase.clone()),
        Passphrase::Command(line) => line.expose_secret(),
    };
    let fault = match tokio::time::timeout(TIMEOUT, run(line)).await {
        Ok(Ok(passphrase)) => return Ok(passphrase),
        Ok(Err(fault)) => fault,
        Err(_) => format!("did not finish in {} seconds", TIMEOUT.as_secs()),
    };
    let fix = "Run it in a terminal: it must print the passphrase without reading any input.";
    Err(Error::new(
        Code::NotAuthorized,
        format!("MAILWARDEN_TOKEN_PASSPHRASE_COMMAND {fault}. {fix}"),
    ))
}

/// The error completes the sentence "The command …".
async fn run(line: &str) -> Result<SecretString, String> {
    let cannot_run = |cause| format!("could not be run ({cause})");
    // Standard input carries the MCP session, and a shell's error output repeats the command line, secrets and all.
    let mut child = shell(line)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .map_err(cannot_run)?;
    let mut output = Vec::new();
    if let Some(stdout) = child.stdout.take() {
        let mut capped = stdout.take(MAX_OUTPUT_BYTES as u64 + 1);
        capped.read_to_end(&mut output).await.map_err(cannot_run)?;
    }
    if output.len() > MAX_OUTPUT_BYTES {
        return Err(format!("printed more than {MAX_OUTPUT_BYTES} bytes"));
    }
    let status = child.wait().await.map_err(cannot_run)?;
    if status.code() == Some(EXIT_NOT_FOUND) {
        return Err("names a program that was not found (give its full path: a client may have another PATH)".into());
    }
    if !status.success() {
        return Err(format!("failed ({status})"));
    }
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(&output);
    if had_errors {
        return Err("printed something that is not UTF-8".into());
    }
    match text.trim_end_matches(['\r', '\n']) {
        "" => Err("printed nothing".into()),
        passphrase => Ok(passphrase.into()),
    }
}

#[cfg(not(windows))]
fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line);
    command
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    // With /S, cmd takes off the outer quotes and leaves the rest as typed.
    command
        .args(["/D", "/S", "/C"])
        .raw_arg(format!("\"{line}\""));
    command
}
