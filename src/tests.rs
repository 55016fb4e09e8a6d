use crate::cursor::{decode, encode};
use crate::id::{MessageId, ThreadId};

#[test]
fn an_id_cannot_hold_path_or_query_syntax() {
    for bad in [
        "",
        "..",
        "../drafts",
        "a/b",
        "a?alt=media",
        "a#b",
        "%2e%2e",
        "a b",
        "é",
        &"a".repeat(65),
    ] {
        assert!(ThreadId::parse(bad).is_err(), "{bad:?}");
    }
    assert_eq!(
        ThreadId::parse("18c0ffee18c0ffee").unwrap().as_str(),
        "18c0ffee18c0ffee"
    );
}

#[test]
fn a_token_opens_only_whole_and_in_its_own_scope() {
    let token = encode("in:inbox", &(7, "anchor"));
    assert_eq!(
        decode::<(u8, String)>("in:inbox", &token).unwrap(),
        (7, "anchor".to_owned())
    );
    assert!(decode::<(u8, String)>("is:starred", &token).is_err());
    for damaged in ["", "12345", &token[1..], &token.replacen('W', "X", 1)] {
        assert!(
            decode::<(u8, String)>("in:inbox", damaged).is_err(),
            "{damaged}"
        );
    }
}

#[test]
fn an_id_gives_its_arrival_only_where_that_is_plausible() {
    let arrival = |id| {
        MessageId::parse(id)
            .unwrap()
            .arrival()
            .map(|at| at.to_string())
    };
    assert_eq!(
        arrival("18cc251f400abcde").as_deref(),
        Some("2024-01-01T00:00:00Z")
    );
    for id in [
        "1",
        "abcdef",
        "ffffffffffffffff",
        "18cc251f400abcde0",
        "r-123",
        "-18cc251f400abcde",
    ] {
        assert_eq!(arrival(id), None, "{id}");
    }
}
