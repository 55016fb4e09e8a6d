//! What the prefix of a subject says.

#[cfg(test)]
mod tests;

/// What mail programs put before a forward's subject, in lower case. Finnish uses `vs` for a reply,
/// which then only loses its folding.
const FORWARD_PREFIXES: &[&str] = &[
    "fw",
    "fwd",
    "forward",
    "wg",
    "tr",
    "rv",
    "enc",
    "i",
    "doorst",
    "vs",
    "vb",
    "vl",
    "fs",
    "pd",
    "i̇lt",
    "ilt",
    "trs",
    "továbbítás",
    "πρθ",
    "пер",
    "пересл",
    "转发",
    "轉寄",
    "轉發",
    "転送",
    "전달",
    "ส่งต่อ",
    "הועבר",
    "إعادة توجيه",
];

/// Outlook lays out a forward just as it does a reply, so only the subject tells them apart.
pub fn is_forward(subject: &str) -> bool {
    // Gateways and mailing lists put tags such as `[EXTERNAL]` first.
    let mut rest = subject.trim_start();
    while let Some((_tag, after)) = rest
        .strip_prefix('[')
        .and_then(|tagged| tagged.split_once(']'))
    {
        rest = after.trim_start_matches([' ', ':']);
    }
    let Some((prefix, _)) = rest.split_once([':', '：']) else {
        return false;
    };
    FORWARD_PREFIXES.contains(&prefix.trim_end().to_lowercase().as_str())
}
