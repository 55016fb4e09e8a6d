//! Parameters of MIME headers, such as `charset` and `filename`.

#[cfg(test)]
mod tests;

use mail_parser::parsers::MessageStream;

/// The parameter's value, unquoted, with RFC 2231 continuations and encoded words decoded.
pub fn get(header_value: &str, name: &str) -> Option<String> {
    // The parser gives up on a damaged type, and wants exactly one line.
    let (_, parameters) = header_value.split_once(';')?;
    let line = format!("a/b;{}\n", parameters.replace(['\r', '\n'], " "));
    let parsed = MessageStream::new(line.as_bytes()).parse_content_type();
    parsed
        .as_content_type()?
        .attribute(&name.to_ascii_lowercase())
        .map(str::to_owned)
}

/// What stands before the parameters, in lower case: `text/plain`, `attachment`.
pub fn main_value(header_value: &str) -> String {
    header_value
        .split([';', '('])
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase()
}
