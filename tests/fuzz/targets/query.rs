//! No query gets out of the terms that are added to it, and no value gets out of its term.
#![no_main]

mod demo;

use std::sync::LazyLock;

use bytes::Bytes;
use mailwarden::internals::parsers::Query;
use mailwarden::internals::{Demo, Mail};
use url::Url;

static MAILBOX: LazyLock<Demo> = LazyLock::new(|| {
    let demo = Demo::empty();
    demo.add(Mail::new("Ann <ann@lee.example>", "Hello").text("a b c"));
    demo
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let nobody = Query::term("from", "nobody@nowhere.example");
    let term = Query::term("subject", text);
    assert!(!finds_mail(&term.and(&nobody)), "{term:?}");
    if let Ok(reread) = Query::parse(term.as_str()) {
        assert!(reread.words_asked_for().len() <= 1, "{reread:?}");
    }

    let Ok(query) = Query::parse(text) else {
        return;
    };
    assert!(!query.as_str().contains(char::is_control));
    let reread = Query::parse(query.as_str()).expect("a query's own text is a query");
    assert_eq!(
        meaning(&reread),
        meaning(&query),
        "{query:?} became {reread:?}"
    );

    let rewritten = [
        Some(query.clone().negated()),
        Query::under("subject", text).ok(),
        Some(query.outside_the_inbox()),
    ];
    for query in rewritten.into_iter().flatten().chain([query]) {
        for narrowed in [query.and(&nobody), nobody.and(&query)] {
            assert!(!finds_mail(&narrowed), "{:?}", narrowed.as_str());
        }
    }
});

fn meaning(query: &Query) -> (bool, bool, bool, Vec<String>, Vec<String>) {
    (
        query.is_blank(),
        query.narrows(),
        query.is_specific(),
        query.words_asked_for(),
        query.label_rule().predicates(),
    )
}

fn finds_mail(query: &Query) -> bool {
    let url = Url::parse_with_params(
        "https://gmail.googleapis.com/gmail/v1/users/me/messages",
        [("q", query.as_str())],
    );
    let request = http::Request::get(url.unwrap().as_str())
        .body(Bytes::new())
        .unwrap();
    let reply: serde_json::Value =
        serde_json::from_slice(demo::ask(&MAILBOX, request).body()).unwrap();
    MAILBOX.clear_log();
    reply.get("messages").is_some()
}
