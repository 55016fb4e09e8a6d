//! How much quota and time one call of a census may spend.

use std::time::Duration;

use crate::call::Call;

/// Two thirds of the usual quota for a minute, which leaves room to act on what was found.
const MAX_UNITS: u32 = 4_000;
/// Enough to find a sender, so that every call gets further.
const MIN_UNITS: u32 = 60;
const TIME_RESERVE: Duration = Duration::from_secs(8);

#[derive(Clone, Copy)]
pub struct Allowance {
    pub units: u32,
}

impl Allowance {
    /// `quota` is in units a minute.
    pub fn within(quota: u32) -> Self {
        Self {
            units: (quota / 3 * 2).clamp(MIN_UNITS, MAX_UNITS),
        }
    }

    /// The units that this call may still spend; none once its time is nearly up.
    pub fn units_left(self, call: &Call) -> u32 {
        if call.time_left() <= TIME_RESERVE {
            return 0;
        }
        self.units.saturating_sub(call.units())
    }
}
