//! Parameters of MIME headers, such as `charset` and `filename`.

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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::mail::testing::{seeded, text_from};

    #[test]
    fn every_notation_gives_the_value() {
        for (header, value) in [
            ("text/plain; NAME=a.txt", "a.txt"),
            (
                "text/plain; x=\"; name=no\"; name = \"a \\\"b\\\"; c\"",
                "a \"b\"; c",
            ),
            ("attachment;\r\n name*=iso-8859-1'de'K%F6ln.txt", "Köln.txt"),
            (
                "attachment; name*0*=utf-8''K%C3%B6; name*1=ln.txt",
                "Köln.txt",
            ),
            ("attachment; name=\"=?utf-8?Q?K=C3=B6ln?=.txt\"", "Köln.txt"),
            ("; name=----=_Part_1", "----=_Part_1"),
        ] {
            assert_eq!(get(header, "Name").as_deref(), Some(value), "{header}");
        }
        assert_eq!(get("attachment; filename=a", "name"), None);
        assert_eq!(main_value(" Text/HTML (page); charset=utf-8"), "text/html");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn what_follows_a_parameter_does_not_change_it(rest in text_from(&[
            ";", "=", "\"", "\\", "*", "*0", "*1*", "'", "%", "%C3", "(", ")", " ", "x", "=?utf-8?q?", "?=", "é",
        ])) {
            prop_assert_eq!(get(&format!("a/b; name=\"v\"; x{rest}"), "name"), Some("v".to_owned()));
        }
    }
}
