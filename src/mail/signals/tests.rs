use super::Signal::*;
use super::*;

#[test]
fn each_header_gives_its_signal() {
    for (name, value, signal) in [
        ("List-Id", "<news.a.example>", Some(Newsletter)),
        ("precedence", " Bulk", Some(Newsletter)),
        ("Precedence", "auto_reply", Some(Automated)),
        ("Precedence", "first-class", None),
        ("Auto-Submitted", "auto-generated; by=x", Some(Automated)),
        ("Auto-Submitted", "No (a person)", None),
        ("X-Auto-Response-Suppress", "All", Some(Automated)),
        ("X-Auto-Response-Suppress", "OOF, DR", None),
        ("Precedence", "junk", Some(Newsletter)),
        ("X-Auto-Response-Suppress", "None", None),
        (
            "Content-Type",
            "text/calendar; method=REQUEST",
            Some(Calendar),
        ),
        ("Reply-To", "help@Support.shop.co.uk", None),
        (
            "Reply-To",
            "a@shop.co.uk, b@other.co.uk",
            Some(ReplyToMismatch),
        ),
        (
            "Reply-To",
            "\"a@shop.co.uk\" <b@other.example>",
            Some(ReplyToMismatch),
        ),
        ("Reply-To", "nobody", None),
    ] {
        let headers = [("From", "ada@mail.shop.co.uk"), (name, value)]
            .into_iter()
            .collect();
        assert_eq!(
            of(&headers),
            signal.into_iter().collect(),
            "{name}: {value}"
        );
    }
}

#[test]
fn machines_are_told_from_people_by_whole_words() {
    let automated = |from: &str| of(&[("From", from)].into_iter().collect()).contains(&Automated);
    for local in [
        "No-Reply",
        "do_not_reply",
        "shop.noreply2",
        "mailer-daemon",
        "bounces+12",
        "card-alerts",
    ] {
        assert!(automated(&format!("{local}@a.example")), "{local}");
    }
    for local in ["bruno.reply", "ada+alerts", "bouncer", "reply"] {
        assert!(!automated(&format!("{local}@alerts.example")), "{local}");
    }
    assert!(automated("MAILER-DAEMON"));
}
