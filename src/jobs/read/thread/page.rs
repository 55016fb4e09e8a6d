//! Chooses how much of a thread one result holds.

use serde::{Deserialize, Serialize};

use super::row::MessageRow;
use crate::error::Result;
use crate::id::MessageId;
use crate::jobs::text_pages::DEFAULT_CHARS;

/// Headers cost context too: a thread of a thousand one-word replies must not come all at once.
const CHARS_PER_MESSAGE: usize = 200;

/// The message to go on with, and how many bytes of its body have been given.
#[derive(Serialize, Deserialize)]
pub struct Position(pub MessageId, pub usize);

/// Cuts the thread down to what fits, from the newest message backwards, and says where to go on.
///
/// `from` is how many bytes of the newest one have been given.
pub fn keep_newest(
    rows: &mut Vec<MessageRow>,
    budget: usize,
    mut from: usize,
) -> Result<Option<Position>> {
    let max_rows = budget.max(DEFAULT_CHARS) / CHARS_PER_MESSAGE;
    let mut left = budget;
    let mut kept = 0;
    let mut next = None;
    for row in rows.iter_mut().rev() {
        // A message that a result of its own would hold is not split.
        let size = row.body_chars();
        let waits = size > left && (size <= budget || left < budget.div_ceil(4));
        if kept > 0 && (waits || kept == max_rows) {
            next = Some(Position(row.id.clone(), 0));
            break;
        }
        kept += 1;
        if let Some(cut) = row.cut_body(from, left)? {
            next = Some(Position(row.id.clone(), cut));
            break;
        }
        from = 0;
        left = left.saturating_sub(row.body_chars());
    }
    rows.drain(..rows.len() - kept);
    Ok(next)
}
