//! Time and memory, and how figures are written. Memory is read from `/proc`, and so is a dash on other systems.

use std::fs;
use std::time::Duration;

/// The resident memory of this process at some moment, from which its peak is counted anew.
pub struct Level(Option<f64>);

impl Level {
    pub fn now() -> Self {
        const RESET_PEAK: &str = "5";
        Self(
            fs::write("/proc/self/clear_refs", RESET_PEAK)
                .ok()
                .and_then(|()| peak_megabytes("self")),
        )
    }

    pub fn peak_above(&self) -> String {
        megabytes(
            peak_megabytes("self")
                .zip(self.0)
                .map(|(peak, level)| (peak - level).max(0.0)),
        )
    }
}

pub fn peak_megabytes(process: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?
        .split_whitespace()
        .next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

pub fn megabytes(amount: Option<f64>) -> String {
    amount.map_or("–".into(), |amount| format!("{amount:.1}"))
}

pub fn median_milliseconds(mut times: Vec<Duration>) -> String {
    times.sort();
    format!("{:.1}", times[times.len() / 2].as_secs_f64() * 1e3)
}

/// With a comma between the thousands.
pub fn grouped(count: usize) -> String {
    if count < 1_000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1_000), count % 1_000)
    }
}
