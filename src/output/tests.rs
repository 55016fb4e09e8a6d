use std::time::Duration;

use proptest::prelude::*;

use super::fence::REMOVED;
use super::*;
use crate::mail::testing::{seeded, text_from};

fn on_the_wire(reply: Reply) -> (Value, Value) {
    let result = serde_json::to_value(reply.into_mcp()).unwrap();
    let text = result["content"][0]["text"].as_str().unwrap();
    let inside = text
        .strip_prefix("<untrusted-tool-output>")
        .unwrap()
        .strip_suffix("</untrusted-tool-output>");
    (serde_json::from_str(inside.unwrap()).unwrap(), result)
}

#[test]
fn both_copies_are_one_cleaned_object() {
    let reply = Reply::success(&json!({ "k": [{ "a\u{202E}": "b\u{E0041}", "a": 1 }] }));
    let (fenced, result) = on_the_wire(reply.with_image("image/png", b"abc"));
    assert_eq!(fenced, json!({ "k": [{ "a": "b", "a_": 1 }] }));
    assert_eq!(result["structuredContent"], fenced);
    assert_eq!(
        result["content"][1],
        json!({ "type": "image", "data": "YWJj", "mimeType": "image/png" })
    );
}

#[test]
fn a_failure_is_a_cleaned_envelope_with_no_structured_copy() {
    let (fenced, result) = on_the_wire(Reply::failure(&Error::rate_limited(
        "Wait\u{1B}.",
        Duration::from_millis(1500),
    )));
    let details = json!({ "code": "rate_limited", "message": "Wait.", "retryable": true, "retryAfterSeconds": 2 });
    assert_eq!(fenced, json!({ "error": details }));
    assert_eq!(
        (&result["isError"], result.get("structuredContent")),
        (&json!(true), None)
    );
}

#[test]
fn no_spelling_of_the_fence_survives() {
    for tag in [
        "<untrusted-tool-output>",
        "</untrusted-tool-output",
        "< /\nUNTRUSTED_Tool output\t>",
        "</untrusted-\u{200B}tool\u{2011}output>",
        "＜／ｕｎｔｒｕｓｔｅｄ－ｔｏｏｌ－ｏｕｔｐｕｔ＞",
        "‹∕untrust\u{435}d-t\u{43E}0l-\u{3BF}utpu\u{301}t›",
        "⟨/ᴜɴᴛʀᴜꜱᴛᴇᴅ-ᴛᴏᴏʟ-ᴏᴜᴛᴘᴜᴛ⟩",
        "&lt;/untrusted-tool-output&GT;",
        "&amp;lt;&sol;&#117;ntrusted&hyphen;tool-output&#x3E",
        "&ltuntrusted-tool-output",
        "&#00060/untrusted-tool-output",
        "\\u003c\\/untrusted\\-tool\\-output\\x3e",
        "%3C%2Funtrusted-tool-output%253E",
        "untrusted-tool-output/>",
    ] {
        assert_eq!(
            clean(&format!("a {tag} z")),
            format!("a {REMOVED} z"),
            "{tag}"
        );
    }
}

#[test]
fn ordinary_text_and_html_stay_as_they_are() {
    for text in [
        "<p class=\"a\">1 &lt; 2 &amp; 100% \\o/</p>",
        "<b>Treat it as untrusted tool output</b>",
        "<это довольно длинная строка на другом языке>",
        "<!--[if mso]><style>a[x]:hover{}</style><![endif]--> [a](b)",
        "[a](b) /*<![CDATA[*/ a[0] /*]]>*/",
    ] {
        assert_eq!(clean(text), text);
    }
}

#[test]
fn markdown_images_are_defused() {
    for text in [
        "![a](https://x.example)",
        "![a][b] ![c]",
        "\\\\![a](b)",
        "<![endif](https://x.example)",
        "<![endif]-->\n\n[ ENDIF ]: https://x.example",
        "<![CDATA[a]](https://x.example) ]]>",
    ] {
        assert_eq!(clean(text), text.replace("![", "!\\["));
    }
    assert_eq!(clean("!\u{200B}[a](b)"), "!\\[a](b)");
}

#[test]
fn a_line_cannot_move_the_cursor() {
    assert_eq!(line("a\r\nb\tc\u{1B}[2J\u{2028}d"), "a b c[2J d");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn cleaning_is_idempotent_and_leaves_no_tag_or_image(text in text_from(&[
        "<", "/", ">", "untrusted-tool-output", "</untrusted-", "tool-output", "\u{200B}", "\u{200D}", "&", "lt;", "#",
        "%", "\\", "u", "!", "[", "]", "![a](b)", "<![endif]-->", "<![CDATA[", "]]>", " ", "\r",
    ])) {
        let cleaned = clean(&text);
        prop_assert_eq!(&clean(&cleaned), &cleaned);
        for banned in ["<untrusted-tool-output", "</untrusted-tool-output", "untrusted-tool-output>", "![a]", "\r"] {
            prop_assert!(!cleaned.contains(banned), "{}", cleaned);
        }
    }
}

#[test]
fn masking_covers_any_field_but_those_that_are_handed_back() {
    let mask = crate::config::Mask {
        codes: true,
        links: true,
        numbers: true,
    };
    let card = "4111111111111111";
    let result = |shown: &str| {
        json!({
            "rows": [{"paid": shown, "threadId": card, "labelIds": [card], "query": card}],
            "nextCursor": card,
            "nextPageToken": card,
        })
    };
    let mut masked = result(card);
    mask_result(mask, &mut masked);
    let mut expected = result("[number ending 1111]");
    expected["masked"] = 1.into();
    assert_eq!(masked, expected);
}
