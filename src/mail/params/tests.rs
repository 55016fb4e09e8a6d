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
