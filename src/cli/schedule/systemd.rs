//! A service and a timer for the user's own systemd.

use std::path::PathBuf;

use super::files::{self, MARKER};
use super::host::Host;
use super::job::Job;
use super::scheduler::{Scheduler, State};
use crate::error::Result;

pub struct Systemd;

/// The user's systemd is often absent under sudo, in WSL and in containers.
pub fn is_available(host: &Host) -> bool {
    systemctl(host, &["list-timers"]).is_ok()
}

impl Scheduler for Systemd {
    fn install(&self, host: &Host, job: &Job) -> Result<Vec<String>> {
        let service_path = unit_path(host, "service");
        let timer_path = unit_path(host, "timer");
        files::check_free_or_ours(&service_path)?;
        files::check_free_or_ours(&timer_path)?;
        let service = files::replace(&service_path, service_unit(job).as_bytes())?;
        let timer = files::replace(&timer_path, timer_unit(job).as_bytes())
            .inspect_err(|_| service.roll_back())?;
        if let Err(error) = enable(host) {
            timer.roll_back();
            service.roll_back();
            let _ = systemctl(host, &["daemon-reload"]);
            return Err(error);
        }
        let mut notes = vec![format!(
            "Its units are {} and the timer beside it.",
            service_path.display()
        )];
        if !lingers(host) {
            notes.push(
                "It stops while you are logged out, unless you run: loginctl enable-linger"
                    .to_owned(),
            );
        }
        Ok(notes)
    }

    fn remove(&self, host: &Host) -> Result<bool> {
        let mut removed = false;
        let timer = unit(host, "timer");
        if files::is_ours(&unit_path(host, "timer"))? {
            if is_available(host) {
                systemctl(host, &["disable", "--now", &timer])?;
                // This removes the stamp that `Persistent` keeps. Versions before 243 lack the command.
                let _ = systemctl(host, &["clean", "--what=state", &timer]);
            }
            files::remove(&host.systemd_folder.join("timers.target.wants").join(&timer))?;
            removed |= files::remove(&unit_path(host, "timer"))?;
        }
        if files::is_ours(&unit_path(host, "service"))? {
            removed |= files::remove(&unit_path(host, "service"))?;
        }
        if removed {
            // These only tidy up. They fail where systemd is not running, or no run has failed.
            let _ = systemctl(host, &["daemon-reload"]);
            let _ = systemctl(host, &["reset-failed", &unit(host, "service")]);
        }
        Ok(removed)
    }

    fn state(&self, host: &Host) -> Result<State> {
        if !unit_path(host, "timer").exists() || !unit_path(host, "service").exists() {
            return Ok(State::NotScheduled);
        }
        let timer = systemctl(
            host,
            &["show", &unit(host, "timer"), "--property=ActiveState"],
        )?;
        if matches!(property(&timer, "ActiveState"), Some("inactive" | "failed")) {
            return Ok(State::NotScheduled);
        }
        let name = unit(host, "service");
        let wanted = "--property=ActiveState,Result,ExecMainStatus,ExecMainExitTimestamp";
        let service = systemctl(host, &["show", &name, wanted])?;
        if property(&service, "ActiveState") == Some("activating") {
            return Ok(State::Running);
        }
        let when = property(&service, "ExecMainExitTimestamp");
        Ok(match (property(&service, "Result"), when) {
            (None | Some("success"), None) => State::NotRunYet,
            (None | Some("success"), Some(when)) => State::Worked {
                when: when.to_owned(),
            },
            (Some(result), when) => State::Failed {
                when: when.unwrap_or("an unknown time").to_owned(),
                why: format!(
                    "{result}, status {}. See why with: journalctl --user -u {name}",
                    property(&service, "ExecMainStatus").unwrap_or("unknown")
                ),
            },
        })
    }
}

fn enable(host: &Host) -> Result<()> {
    systemctl(host, &["daemon-reload"])?;
    systemctl(host, &["enable", "--now", &unit(host, "timer")])?;
    Ok(())
}

fn lingers(host: &Host) -> bool {
    let user = host.user_id.to_string();
    let shown = host.output_of(&["loginctl", "show-user", &user, "--property=Linger"]);
    shown.is_ok_and(|shown| property(&shown, "Linger") == Some("yes"))
}

fn systemctl(host: &Host, arguments: &[&str]) -> Result<String> {
    host.output_of(&[&["systemctl", "--user"], arguments].concat())
}

/// The value on a `Name=value` line, unless it is unset.
fn property<'a>(shown: &'a str, name: &str) -> Option<&'a str> {
    let mut pairs = shown.lines().filter_map(|line| line.split_once('='));
    match pairs.find(|(key, _)| *key == name)? {
        (_, "" | "n/a") => None,
        (_, value) => Some(value),
    }
}

fn unit(host: &Host, extension: &str) -> String {
    format!("{}.{extension}", host.name)
}

fn unit_path(host: &Host, extension: &str) -> PathBuf {
    host.systemd_folder.join(unit(host, extension))
}

fn service_unit(job: &Job) -> String {
    let mut environment = String::new();
    for (name, value) in &job.variables {
        environment += &format!("Environment={}\n", quote(&format!("{name}={value}")));
    }
    format!(
        "# {MARKER}
[Unit]
Description=mailwarden: wake snoozed mail and run rules

[Service]
Type=oneshot
{environment}ExecStart={} --sweep
TimeoutStartSec=1h
",
        executable(&job.program)
    )
}

/// `Persistent` makes up for a run that was missed, but only with `OnCalendar`.
fn timer_unit(job: &Job) -> String {
    let (hour, minutes) = job.cadence.fields();
    format!(
        "# {MARKER}
[Unit]
Description=mailwarden: the timer of its sweep

[Timer]
OnCalendar=*-*-* {hour}:{minutes}:00
Persistent=true

[Install]
WantedBy=timers.target
"
    )
}

/// systemd refuses an executable with a quote or a backslash in its path, and undoes `$$` only in
/// arguments. So such a path is passed as an argument to a shell, which just starts it.
fn executable(path: &str) -> String {
    if path.contains(['\'', '"', '\\', '$']) {
        format!(
            r#"/bin/sh -c 'exec "$$0" "$$@"' {}"#,
            quote(&path.replace('$', "$$"))
        )
    } else {
        quote(path)
    }
}

fn quote(word: &str) -> String {
    let escaped = word
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('%', "%%");
    format!("\"{escaped}\"")
}
