//! Whatever the checkpoint clears goes to Google, and there neither sends, forwards, deletes nor exceeds its tier.
#![no_main]

mod demo;

use bytes::Bytes;
use http::Request;
use mailwarden::internals::{Demo, Mail, parsers};
use url::Url;

const OAUTH_HOSTS: [&str; 2] = ["oauth2.googleapis.com", "accounts.google.com"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(request) = request(text) else { return };
    for (read_only, hosted) in [(false, false), (false, true), (true, false), (true, true)] {
        if let Some(cleared) = parsers::cleared(request.clone(), read_only, hosted) {
            check(cleared, read_only, hosted);
        }
    }
});

/// A method and a URL, header lines, an empty line and the body.
fn request(text: &str) -> Option<Request<Bytes>> {
    let (head, body) = text.split_once("\n\n").unwrap_or((text, ""));
    let mut lines = head.lines();
    let (method, url) = lines.next()?.split_once(' ')?;
    let start = Request::builder().method(method).uri(url);
    let headers = lines.filter_map(|line| line.split_once(": "));
    headers
        .fold(start, |request, (name, value)| request.header(name, value))
        .body(body.to_owned().into())
        .ok()
}

fn check(request: Request<Bytes>, read_only: bool, hosted: bool) {
    let url = Url::parse(&request.uri().to_string()).expect("a second parser reads the URL");
    let host = url.host_str().unwrap_or_default();
    let upstream = if hosted {
        "gmailmcp.googleapis.com"
    } else {
        "gmail.googleapis.com"
    };
    assert!(host == upstream || OAUTH_HOSTS.contains(&host));
    assert_eq!(
        (url.scheme(), url.port(), url.username()),
        ("https", None, "")
    );
    assert_eq!(
        url.path(),
        request.uri().path(),
        "the path changes when it is normalised"
    );

    let mailbox = Demo::empty();
    mailbox.add(Mail::new("ann@lee.example", "Hello"));
    if read_only {
        mailbox.grant_only(&["gmail.readonly"]);
    }
    let response = demo::ask(&mailbox, request);
    assert_eq!(mailbox.forbidden_calls(), []);
    assert_ne!(
        response.status(),
        403,
        "it needs a wider scope than its tiers ask for"
    );
    assert!(
        mailbox
            .filters()
            .iter()
            .all(|filter| filter["action"]["forward"].is_null())
    );
}
