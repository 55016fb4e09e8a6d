//! A launch agent, on macOS.

use std::path::PathBuf;

use quick_xml::escape::escape;

use super::files::{self, MARKER};
use super::host::Host;
use super::job::Job;
use super::log::Log;
use super::scheduler::{Scheduler, State};
use crate::cli::carried::path_text;
use crate::error::{Error, Result};

pub struct Launchd;

impl Scheduler for Launchd {
    fn install(&self, host: &Host, job: &Job) -> Result<Vec<String>> {
        let path = plist_path(host);
        files::check_free_or_ours(&path)?;
        let plist = plist(host, job)?;
        let is_current = files::read(&path)?.as_deref() == Some(plist.as_bytes());
        if !is_current || print(host).is_none() {
            let replaced = files::replace(&path, plist.as_bytes())?;
            if let Err(error) = reload(host) {
                replaced.roll_back();
                if path.exists() {
                    let _ = reload(host);
                }
                return Err(Error::invalid(format!(
                    "{error} A launch agent needs you to be logged in at the desktop."
                )));
            }
        }
        Ok(vec![format!(
            "Its agent is {}. It runs while you are logged in at the desktop.",
            path.display()
        )])
    }

    fn remove(&self, host: &Host) -> Result<bool> {
        if !files::is_ours(&plist_path(host))? {
            return Ok(false);
        }
        if print(host).is_some() {
            host.output_of(&["launchctl", "bootout", &target(host)])?;
        }
        files::remove(&plist_path(host))
    }

    /// launchd keeps the last exit status but not the time, which comes from the log.
    fn state(&self, host: &Host) -> Result<State> {
        let Some(printed) = print(host) else {
            return Ok(State::NotScheduled);
        };
        let field = |name: &str| {
            let mut pairs = printed
                .lines()
                .filter_map(|line| line.trim().split_once(" = "));
            pairs.find(|(key, _)| *key == name).map(|(_, value)| value)
        };
        if field("state") == Some("running") {
            return Ok(State::Running);
        }
        let when = Log::read(&host.log).map_or("an unknown time".to_owned(), |log| log.when());
        let ending = field("last terminating signal").or(field("last exit code"));
        Ok(match ending {
            None | Some("(never exited)") => State::NotRunYet,
            Some("0") => State::Worked { when },
            Some(ending) => State::Failed {
                when,
                why: format!("status {ending}. See the end of {}", host.log.display()),
            },
        })
    }
}

fn reload(host: &Host) -> Result<()> {
    // This fails when the agent is not loaded, which is as good.
    let _ = host.output_of(&["launchctl", "bootout", &target(host)]);
    let domain = format!("gui/{}", host.user_id);
    host.output_of(&[
        "launchctl",
        "bootstrap",
        &domain,
        &path_text(&plist_path(host))?,
    ])?;
    Ok(())
}

/// What launchd knows of the agent, or `None` if it is not loaded.
fn print(host: &Host) -> Option<String> {
    host.output_of(&["launchctl", "print", &target(host)]).ok()
}

fn target(host: &Host) -> String {
    format!("gui/{}/{}", host.user_id, host.name)
}

fn plist_path(host: &Host) -> PathBuf {
    host.launchd_folder.join(format!("{}.plist", host.name))
}

/// A calendar interval that was missed in sleep is made up for, unlike a `StartInterval`.
/// `RunAtLoad` does the same after the machine was off.
fn plist(host: &Host, job: &Job) -> Result<String> {
    let mut variables = String::new();
    for (name, value) in &job.variables {
        variables += &format!("    <key>{name}</key><string>{}</string>\n", escape(value));
    }
    let hour = match job.cadence.hour() {
        Some(hour) => format!("<key>Hour</key><integer>{hour}</integer>"),
        None => String::new(),
    };
    let mut times = String::new();
    for minute in job.cadence.minutes() {
        times += &format!("    <dict>{hour}<key>Minute</key><integer>{minute}</integer></dict>\n");
    }
    let name = &host.name;
    let program = escape(&job.program);
    let log = escape(path_text(&host.log)?);
    Ok(format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- {MARKER} -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{name}</string>
  <key>ProgramArguments</key>
  <array><string>{program}</string><string>--sweep</string></array>
  <key>EnvironmentVariables</key>
  <dict>
{variables}  </dict>
  <key>StartCalendarInterval</key>
  <array>
{times}  </array>
  <key>RunAtLoad</key><true/>
  <key>ProcessType</key><string>Background</string>
  <key>StandardOutPath</key><string>{log}</string>
  <key>StandardErrorPath</key><string>{log}</string>
</dict>
</plist>
"#
    ))
}
