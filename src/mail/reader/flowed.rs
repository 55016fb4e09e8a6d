//! `format=flowed` (RFC 3676): a line that ends in a space goes on in the next.

/// With `deletes_space`, that space is only the sign, and not part of the text.
pub fn unflow(text: &str, deletes_space: bool) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let quoted = line.trim_start_matches('>');
        let depth = line.len() - quoted.len();
        let content = quoted.strip_prefix(' ').unwrap_or(quoted);
        let is_signature_mark = content == "-- ";
        if open_depth != Some(depth) || is_signature_mark || content.is_empty() {
            joined.push('\n');
            joined.extend(std::iter::repeat_n('>', depth).chain((depth > 0).then_some(' ')));
        }
        let flowing = content.strip_suffix(' ').filter(|_| !is_signature_mark);
        joined.push_str(flowing.filter(|_| deletes_space).unwrap_or(content));
        open_depth = flowing.map(|_| depth);
    }
    joined
}
