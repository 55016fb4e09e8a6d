//! Pages a list that was released as always whole: it stays so, unless the caller gives `maxChars`.

use serde::Serialize;

/// Most clients cut a longer result.
const LONG_RESULT_CHARS: usize = 40_000;

fn chars_of(row: &impl Serialize) -> usize {
    serde_json::to_string(row).map_or(0, |json| json.chars().count()) + ",".len()
}

/// How many of the first rows fit. It is at least one, so that paging always gets on.
pub fn rows_that_fit<Row: Serialize>(rows: &[Row], max_chars: Option<usize>) -> usize {
    let Some(mut left) = max_chars else {
        return rows.len();
    };
    for (index, row) in rows.iter().enumerate() {
        match left.checked_sub(chars_of(row)) {
            Some(rest) => left = rest,
            None => return index.max(1),
        }
    }
    rows.len()
}

pub fn hint_if_long<Row: Serialize>(
    rows: &[Row],
    max_chars: Option<usize>,
) -> Option<&'static str> {
    let is_long =
        max_chars.is_none() && rows.iter().map(chars_of).sum::<usize>() > LONG_RESULT_CHARS - 1_000;
    is_long.then_some(
        "This result is long, and your client may cut it. Give maxChars to get it in pages.",
    )
}
