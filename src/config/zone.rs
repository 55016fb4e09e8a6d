//! The user's time zone.

use jiff::tz::TimeZone;

use crate::error::{Error, Result};

/// A wrong `TZ` must not quietly become UTC and move every date by some hours. A machine with no zone at all is in UTC.
pub fn user_zone() -> Result<TimeZone> {
    // The variable is read from the process, because that is where jiff reads it.
    let is_named = std::env::var_os("TZ").is_some_and(|name| !name.is_empty());
    match TimeZone::try_system() {
        Ok(zone) => Ok(zone),
        Err(_) if is_named => Err(Error::invalid(
            "TZ names no known time zone. Set it to one such as Europe/Berlin, or unset it.",
        )),
        Err(_) => Ok(TimeZone::UTC),
    }
}
