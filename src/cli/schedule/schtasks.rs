//! A task in Windows' Task Scheduler.
//!
//! A task has no variables of its own, and its output is lost. So it runs `--sweep --job FILE`,
//! which starts the real sweep with the variables in that file and writes the log.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use quick_xml::escape::escape;

use super::files;
use super::host::Host;
use super::job::{Cadence, DAILY_HOUR, INTERVAL_MINUTES, Job};
use super::log::{EXIT_STATUS, Log};
use super::scheduler::{Scheduler, State};
use crate::cli::carried::path_text;
use crate::error::{Error, Result};

// The columns of `schtasks /query /v /fo csv`, whose headings are in the user's language.
const STATUS_COLUMN: usize = 3;
const LAST_RUN_COLUMN: usize = 5;
const LAST_RESULT_COLUMN: usize = 6;

// `SCHED_S_TASK_RUNNING` and `SCHED_S_TASK_HAS_NOT_RUN`, as that command prints them.
const RUNNING: &str = "267009";
const HAS_NOT_RUN: &str = "267011";

pub struct Schtasks;

impl Scheduler for Schtasks {
    fn install(&self, host: &Host, job: &Job) -> Result<Vec<String>> {
        let text = format!("\u{FEFF}{}", task(host, job)?);
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let path = host.job_file.with_extension("xml");
        let path_as_text = path_text(&path)?;
        let temporary = files::replace(&path, &utf16)?;
        let created = host.output_of(&[
            "schtasks",
            "/create",
            "/tn",
            &host.name,
            "/f",
            "/xml",
            &path_as_text,
        ]);
        temporary.roll_back();
        created?;
        Ok(vec![format!(
            "Its task is {}. It runs while you are signed in to Windows.",
            host.name
        )])
    }

    fn remove(&self, host: &Host) -> Result<bool> {
        if query(host)?.is_none() {
            return Ok(false);
        }
        host.output_of(&["schtasks", "/delete", "/tn", &host.name, "/f"])?;
        Ok(true)
    }

    fn state(&self, host: &Host) -> Result<State> {
        let Some(row) = query(host)? else {
            return Ok(State::NotScheduled);
        };
        let column =
            |index| String::from_utf8_lossy(row.get(index).unwrap_or_default()).into_owned();
        if column(STATUS_COLUMN) == "Disabled" {
            return Ok(State::NotScheduled);
        }
        let logged = Log::read(&host.log).map(|log| log.state());
        Ok(match (column(LAST_RESULT_COLUMN).as_str(), logged) {
            (HAS_NOT_RUN, _) => State::NotRunYet,
            (RUNNING, _) => State::Running,
            // conhost may report success whatever the sweep's own status was.
            (_, Some(failed @ State::Failed { .. })) => failed,
            ("0" | "", Some(state)) => state,
            ("", None) => State::NotRunYet,
            (result, _) => State::Failed {
                when: column(LAST_RUN_COLUMN),
                why: format!(
                    "result {result}, with nothing about it in {}",
                    host.log.display()
                ),
            },
        })
    }
}

/// Task Scheduler's row for the task, or `None` if it has no such task.
fn query(host: &Host) -> Result<Option<csv::ByteRecord>> {
    let output = host.run(
        &[
            "schtasks", "/query", "/tn", &host.name, "/v", "/fo", "csv", "/nh",
        ],
        b"",
    )?;
    if !output.succeeded {
        return Ok(None);
    }
    let rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(&output.stdout[..]);
    Ok(Some(
        rows.into_byte_records()
            .flatten()
            .next()
            .unwrap_or_default(),
    ))
}

/// A console program would flash a window at every run, so it is started in a headless console.
fn task(host: &Host, job: &Job) -> Result<String> {
    let arguments = format!(
        r#"--headless "{}" --sweep --job "{}""#,
        job.program,
        path_text(&host.job_file)?
    );
    if arguments.matches('%').count() > 1 {
        return Err(Error::invalid(
            "Task Scheduler takes what stands between two % signs for a variable. Move this program, or MAILWARDEN_DIR, to a path without them.",
        ));
    }
    let arguments = escape(arguments);
    let (minute, repetition) = match job.cadence {
        Cadence::QuarterHourly { minute } => (
            minute,
            format!(
                "<Repetition><Interval>PT{INTERVAL_MINUTES}M</Interval><Duration>P1D</Duration></Repetition>\n      "
            ),
        ),
        Cadence::Daily { minute } => (minute, String::new()),
    };
    Ok(format!(
        r#"<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>mailwarden: wake snoozed mail and run rules</Description></RegistrationInfo>
  <Triggers>
    <CalendarTrigger>
      {repetition}<StartBoundary>2020-01-01T{DAILY_HOUR:02}:{minute:02}:00</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT1H</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>%SystemRoot%\System32\conhost.exe</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"#
    ))
}

/// `--sweep --job FILE`. The sweep is a process of its own, since libraries read `TZ` and
/// `SSL_CERT_FILE` from the real environment.
pub fn run_job(job_file: &Path) -> Result<ExitCode> {
    let Some(job) = Job::load(job_file)? else {
        return Err(Error::invalid(format!(
            "There is no {}. Run `mailwarden --schedule on` or `off`.",
            job_file.display()
        )));
    };
    sweep_with_log(&job, &job_file.with_extension("log"))
        .map_err(|cause| Error::internal(format!("The scheduled sweep could not be run: {cause}.")))
}

fn sweep_with_log(job: &Job, log_path: &Path) -> io::Result<ExitCode> {
    let mut log = File::create(log_path)?;
    let status = Command::new(std::env::current_exe()?)
        .arg("--sweep")
        .envs(&job.variables)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?)
        .status()?;
    writeln!(log, "{EXIT_STATUS} {}", status.code().unwrap_or(1))?;
    if status.success() {
        Ok(ExitCode::SUCCESS)
    } else {
        Ok(ExitCode::FAILURE)
    }
}
