use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::id::LabelId;

fn query(text: &str) -> Query {
    Query::parse(text).unwrap()
}

fn checked_and_not(text: &str) -> (String, String) {
    let mut rule = query(text).label_rule();
    let unverifiable = std::mem::take(&mut rule.unverifiable);
    (rule.predicates().join(" "), unverifiable.join(" "))
}

#[test]
fn label_predicates_are_checked_only_where_they_bind_every_hit() {
    let cases = [
        ("is:unread IN:Inbox", "+UNREAD +INBOX", ""),
        ("is:read -is:starred", "-UNREAD -STARRED", ""),
        ("-is:read", "+UNREAD", ""),
        (r#"is:unread subject:"is:starred OR x""#, "+UNREAD", ""),
        (
            "in:inbox is:unread OR is:starred",
            "+INBOX",
            "+UNREAD +STARRED",
        ),
        ("{is:unread from:a}", "", "+UNREAD"),
        ("-(is:unread OR is:starred)", "-UNREAD -STARRED", ""),
        ("-(is:unread is:starred)", "", "-UNREAD -STARRED"),
        ("category:social -in:sent", "+CATEGORY_SOCIAL", ""),
        ("category:primary", "", "+category:primary"),
        ("subject:is:unread", "", ""),
    ];
    for (text, checked, unchecked) in cases {
        assert_eq!(
            checked_and_not(text),
            (checked.to_owned(), unchecked.to_owned()),
            "{text}"
        );
    }
}

#[test]
fn trashed_messages_count_only_when_asked_for() {
    let thread = [vec![LabelId::INBOX], vec![LabelId::TRASH, LabelId::STARRED]];
    let admits = |text| {
        query(text)
            .label_rule()
            .admits_thread(thread.iter().map(Vec::as_slice))
    };
    assert!(admits("in:inbox -in:trash") && admits("-is:starred") && admits("in:trash is:starred"));
    assert!(
        !admits("is:starred")
            && !admits("in:anywhere -is:starred")
            && !admits("in:anywhere in:inbox is:starred")
    );
}

#[test]
fn a_category_is_not_held_against_a_thread_that_shows_none() {
    let rule = query("in:inbox category:social").label_rule();
    let admits = |labels: &[LabelId]| rule.as_far_as_shown([labels].into_iter()).admits(labels);
    assert!(admits(&[LabelId::INBOX]) && admits(&[LabelId::INBOX, LabelId::SOCIAL]));
    assert!(!admits(&[LabelId::INBOX, LabelId::UPDATES]) && !admits(&[]));
    assert_eq!(rule.unverifiable_without_categories(), ["+CATEGORY_SOCIAL"]);
}

#[test]
fn an_added_term_cannot_be_swallowed() {
    let cases = [
        ("a OR", "a is:unread"),
        ("a -", "a is:unread"),
        ("a OR b", "(a OR b) is:unread"),
        (r#"subject:"open"#, r#"subject:"open" is:unread"#),
        ("(a {b", "(a {b}) is:unread"),
        ("", "is:unread"),
    ];
    for (text, joined) in cases {
        assert_eq!(query(text).and(&query("is:unread")).as_str(), joined);
    }
}

#[test]
fn a_leading_or_cannot_take_the_term_before_it() {
    assert_eq!(
        query("from:ann").and(&query("OR{b} b")).as_str(),
        "from:ann (OR{b} b)"
    );
}

#[test]
fn a_query_of_no_terms_is_blank() {
    for text in ["", "  ", "()", r#""""#, "-", "OR", "{ }", "*", "from:()"] {
        assert!(Query::parse_not_blank(text, "query").is_err(), "{text}");
    }
}

#[test]
fn negations_alone_do_not_narrow() {
    for (text, narrows) in [
        ("a -b", true),
        ("-a", false),
        ("a OR -b", false),
        ("-(a b)", false),
        ("in:anywhere", false),
    ] {
        assert_eq!(query(text).narrows(), narrows, "{text}");
    }
}

#[test]
fn what_survives_a_change_leaves_out_the_terms_that_it_breaks() {
    let unstarring =
        |mention: &Mention, has: bool| has && *mention == Mention::System(LabelId::STARRED);
    let left = |text| {
        query(text)
            .surviving(&unstarring)
            .map(|left| left.as_str().to_owned())
    };
    assert_eq!(left("from:boss"), None);
    assert_eq!(left("-is:starred"), None);
    assert_eq!(left("is:starred from:boss").as_deref(), Some(""));
    assert_eq!(
        left("is:starred OR from:boss").as_deref(),
        Some("from:boss")
    );
    assert_eq!(
        left("-(-is:starred -from:boss)").as_deref(),
        Some("--from:boss")
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_query_keeps_an_added_predicate_binding(text in r#"(OR|AND|is:|from:|in:inbox|[-(){}" |aé\n]){0,16}"#) {
        let joined = query("is:starred").and(&query(&text)).and(&query("is:important"));
        let required = query(joined.as_str()).label_rule().required;
        prop_assert!(required.contains(&LabelId::STARRED) && required.contains(&LabelId::IMPORTANT), "{}", joined.as_str());
    }

    #[test]
    fn a_value_from_mail_stays_one_term(value in r#"a(OR|is:unread|[-(){}" a@.\n]){0,12}"#) {
        let parsed = query(Query::term("from", &value).as_str());
        prop_assert!(matches!(parsed.clauses.as_slice(), [Node::Term(term)] if term.operator == "from"));
    }
}
