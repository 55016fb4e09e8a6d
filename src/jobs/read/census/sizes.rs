//! Estimates the size of a message from the band that it is listed in, since a list gives only ids.

use crate::mail::query::Query;

/// Where the band after the smallest begins.
const FIRST_EDGE_BYTES: f64 = 1_000.0;
/// Each band ends at this many times its start, so an estimate is off by at most 26%.
const RATIO: f64 = 1.7;
/// The last band begins at 69 MB, which is more than Gmail accepts.
const LAST_BAND: u8 = 22;

/// The default is the smallest band, which needs no list: it holds whatever is in no other.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SizeBand(u8);

impl SizeBand {
    pub fn listed() -> impl Iterator<Item = Self> {
        (1..=LAST_BAND).map(Self)
    }

    /// Neighbours overlap by a byte, so that no message falls between two.
    pub fn query(self) -> Query {
        let larger = Query::term("larger", &format!("{:.0}", self.start()));
        if self.0 == LAST_BAND {
            return larger;
        }
        let end = Self(self.0 + 1).start() + 1.0;
        larger.and(&Query::term("smaller", &format!("{end:.0}")))
    }

    /// The harmonic mean of the band's ends, which is off by the same share at both.
    pub fn bytes(self) -> u64 {
        (self.start() * 2.0 * RATIO / (1.0 + RATIO)) as u64
    }

    fn start(self) -> f64 {
        (FIRST_EDGE_BYTES * RATIO.powi(i32::from(self.0) - 1)).round()
    }
}

/// Rounded to two digits, since more would pass for a measurement.
pub fn megabytes(bytes: u64) -> f64 {
    let digits = bytes.checked_ilog10().unwrap_or(0);
    let step = 10_u64.pow(digits.saturating_sub(1));
    ((bytes + step / 2) / step * step) as f64 / 1e6
}
