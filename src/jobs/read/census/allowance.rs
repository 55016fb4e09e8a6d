//! How much quota and time one call of a census may spend.

use std::time::Duration;

use crate::call::Call;

/// Two thirds of a minute's quota, which leaves room to act on what was found.
const UNITS_PER_CALL: u32 = 4_000;
const TIME_RESERVE: Duration = Duration::from_secs(8);

/// The units that this call may still spend; none once its time is nearly up.
pub fn units_left(call: &Call) -> u32 {
    if call.time_left() <= TIME_RESERVE {
        return 0;
    }
    UNITS_PER_CALL.saturating_sub(call.units())
}
