//! A block in the user's crontab, where there is no systemd.
//!
//! The crontab is handled as bytes, so that the person's own lines go back exactly as they were.

use std::ops::Range;

use super::host::Host;
use super::job::Job;
use super::log::{EXIT_STATUS, Log};
use super::scheduler::{Scheduler, State};
use super::shell;
use crate::cli::carried::path_text;
use crate::error::{Error, Result};

/// Vixie cron and its descendants cut or refuse a longer command.
const MAX_COMMAND_BYTES: usize = 998;

pub struct Cron;

impl Scheduler for Cron {
    fn install(&self, host: &Host, job: &Job) -> Result<Vec<String>> {
        let (hour, minutes) = job.cadence.fields();
        let block = format!(
            "{}\n{minutes} {hour} * * * {}\n{}\n",
            begin_marker(host),
            command(host, job)?,
            end_marker(host)
        );
        let before = read(host)?;
        let mut after = before.clone();
        if let Some(range) = find_block(host, &before)? {
            after.splice(range, block.bytes());
        } else {
            if !after.is_empty() && !after.ends_with(b"\n") {
                after.push(b'\n');
            }
            after.extend(block.bytes());
        }
        if after != before {
            write(host, &after)?;
        }
        Ok(vec![
            "It is in your crontab. The cron daemon has to be running, and does not make up for a run that it missed.".to_owned(),
        ])
    }

    fn remove(&self, host: &Host) -> Result<bool> {
        let mut crontab = read(host)?;
        let Some(range) = find_block(host, &crontab)? else {
            return Ok(false);
        };
        crontab.drain(range);
        write(host, &crontab)?;
        Ok(true)
    }

    fn state(&self, host: &Host) -> Result<State> {
        let crontab = read(host)?;
        let block = &crontab[find_block(host, &crontab)?.unwrap_or_default()];
        let is_a_job = |line: &str| !line.trim().is_empty() && !line.trim().starts_with('#');
        if !String::from_utf8_lossy(block).lines().any(is_a_job) {
            return Ok(State::NotScheduled);
        }
        Ok(Log::read(&host.log).map_or(State::NotRunYet, |log| log.state()))
    }
}

/// Only the words for "there is none" count as an empty crontab. Taking any other failure for one
/// would erase the person's own jobs.
fn read(host: &Host) -> Result<Vec<u8>> {
    let words = ["crontab", "-l"];
    let output = host.run(&words, b"")?;
    if output.succeeded {
        return Ok(output.stdout);
    }
    let message = output.stderr.to_lowercase();
    let is_busybox_without_one = message.contains("can't open") && message.contains("no such file");
    if message.contains("no crontab") || is_busybox_without_one {
        return Ok(Vec::new());
    }
    Err(output.error(&words))
}

fn write(host: &Host, crontab: &[u8]) -> Result<()> {
    let words = ["crontab", "-"];
    let output = host.run(&words, crontab)?;
    if !output.succeeded {
        return Err(output.error(&words));
    }
    Ok(())
}

/// The bytes from the start of one marker's line to the end of the other's.
fn find_block(host: &Host, crontab: &[u8]) -> Result<Option<Range<usize>>> {
    let mut begins = Vec::new();
    let mut ends = Vec::new();
    let mut offset = 0;
    for line in crontab.split_inclusive(|byte| *byte == b'\n') {
        if line.trim_ascii() == begin_marker(host).as_bytes() {
            begins.push(offset);
        }
        offset += line.len();
        if line.trim_ascii() == end_marker(host).as_bytes() {
            ends.push(offset);
        }
    }
    match (&begins[..], &ends[..]) {
        ([], []) => Ok(None),
        ([begin], [end]) if begin < end => Ok(Some(*begin..*end)),
        _ => Err(Error::invalid(format!(
            "The crontab was left as it is, since its BEGIN and END lines for {} do not pair up. Remove them and the job with `crontab -e`.",
            host.name
        ))),
    }
}

fn begin_marker(host: &Host) -> String {
    format!(
        "# BEGIN {}: mailwarden replaces and removes the lines from here to END.",
        host.name
    )
}

fn end_marker(host: &Host) -> String {
    format!("# END {}", host.name)
}

/// The output goes to the log, or else cron would mail it after every run.
fn command(host: &Host, job: &Job) -> Result<String> {
    let mut command = String::new();
    for (name, value) in &job.variables {
        command += &format!("{name}={} ", quote(value));
    }
    let log = quote(&path_text(&host.log)?);
    command += &format!(
        r#"{} --sweep >{log} 2>&1; echo "{EXIT_STATUS} $?" >>{log}"#,
        quote(&job.program)
    );
    if command.len() > MAX_COMMAND_BYTES {
        return Err(Error::invalid(format!(
            "With its variables the job is {} bytes long, and cron takes {MAX_COMMAND_BYTES}. Move the guards to config.toml, or shorten PATH.",
            command.len()
        )));
    }
    Ok(command)
}

/// cron ends the command at a bare `%`. Its versions differ on `\\`, so an empty pair of quotes
/// keeps each of the value's own backslashes apart from what follows.
fn quote(word: &str) -> String {
    shell::quote(word).replace('\\', r"\''").replace('%', r"\%")
}
