//! What the job printed, for the schedulers that do not keep it.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use super::scheduler::State;

/// Under cron and Task Scheduler, each run starts the log afresh and ends it with these words and a number.
pub const EXIT_STATUS: &str = "exit status";

pub struct Log {
    text: String,
    modified: SystemTime,
}

impl Log {
    /// `None` until the job has run.
    pub fn read(path: &Path) -> Option<Self> {
        let modified = fs::metadata(path).ok()?.modified().ok()?;
        let text = String::from_utf8_lossy(&fs::read(path).ok()?).into_owned();
        Some(Self { text, modified })
    }

    pub fn when(&self) -> String {
        let Ok(time) = jiff::Timestamp::try_from(self.modified) else {
            return "an unknown time".to_owned();
        };
        let local = time.to_zoned_datetime(jiff::tz::TimeZone::system());
        local.strftime("%Y-%m-%d %H:%M").to_string()
    }

    pub fn state(&self) -> State {
        let mut lines = self.text.lines().rev();
        let last = lines.next().unwrap_or_default();
        let when = self.when();
        match last.strip_prefix(EXIT_STATUS).map(str::trim) {
            None => State::Running,
            Some("0") => State::Worked { when },
            Some(_) => State::Failed {
                when,
                why: format!("{last}. Its last words: {}", lines.next().unwrap_or("none")),
            },
        }
    }
}
