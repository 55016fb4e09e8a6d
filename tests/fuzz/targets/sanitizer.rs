//! No text, as a value or as a key, closes the fence, hides characters or draws a picture; harmless text is untouched.
#![no_main]

mod markdown;

use mailwarden::internals::parsers::Reply;
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let reply = Reply::success(&json!({ text: text }));
    let cleaned = reply.json().clone();
    let (key, value) = cleaned
        .as_object()
        .and_then(|members| members.iter().next())
        .unwrap();
    assert_eq!(key, value);
    assert!(!key.contains(is_never_seen), "{key:?}");
    assert!(!markdown::has_image(key), "{key:?}");
    if text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || " .,-\n".contains(c))
    {
        assert_eq!(key, text);
    }

    let result = serde_json::to_value(reply.into_mcp()).unwrap();
    let fenced = result["content"][0]["text"].as_str().unwrap();
    let inside = fenced.strip_prefix("<untrusted-tool-output>\n").unwrap();
    let inside = inside.strip_suffix("\n</untrusted-tool-output>").unwrap();
    assert_eq!(serde_json::from_str::<Value>(inside).unwrap(), cleaned);
    assert_eq!(result["structuredContent"], cleaned);
    let squeezed = key.to_ascii_lowercase().replace([' ', '\t', '\n', '/'], "");
    assert!(
        !squeezed.contains("<untrusted-tool-output")
            && !squeezed.contains("untrusted-tool-output>"),
        "{key:?}"
    );
});

/// Joiners, the emoji selectors and the tags of three flags may stay where they shape what is seen.
fn is_never_seen(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(
            c,
            '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{FEFF}'
        )
        || matches!(c, '\u{2060}'..='\u{206F}' | '\u{FE00}'..='\u{FE0D}')
        || matches!(c, '\u{E0000}'..='\u{E0061}' | '\u{E0080}'..='\u{E0FFF}')
}
