//! What each scheduler has to do, and what it can tell of the job.

use super::host::Host;
use super::job::Job;
use crate::error::Result;

pub trait Scheduler {
    /// Adds the job, or replaces it. On an error, what was there before stays. Gives notes for the person.
    fn install(&self, host: &Host, job: &Job) -> Result<Vec<String>>;

    /// Removes what `install` made and nothing else. Gives whether there was anything.
    fn remove(&self, host: &Host) -> Result<bool>;

    fn state(&self, host: &Host) -> Result<State>;
}

#[derive(Debug, PartialEq, Eq)]
pub enum State {
    /// The job has been removed or disabled behind this program's back.
    NotScheduled,
    NotRunYet,
    Running,
    Worked {
        when: String,
    },
    Failed {
        when: String,
        why: String,
    },
}
