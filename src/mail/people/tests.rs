use super::*;

#[test]
fn each_mark_of_a_program_makes_mail_automatic() {
    for (name, value, automatic) in [
        ("Auto-Submitted", "auto-replied", true),
        ("auto-submitted", "No (a person)", false),
        ("X-Autoreply", "yes", true),
        ("Precedence", " Junk", true),
        ("Precedence", "auto_reply", true),
        ("Precedence", "list", false),
        ("X-MS-Exchange-Inbox-Rules-Loop", "ada@firm.example", true),
        (
            "X-MS-Exchange-Generated-Message-Source",
            "Mailbox Rules Agent",
            true,
        ),
        ("X-Auto-Response-Suppress", "All", false),
        ("From", "Delivery <MAILER-DAEMON@firm.example>", true),
        ("From", "MAILER-DAEMON", true),
        ("From", "Mailer-Daemon <ada@firm.example>", false),
        ("Content-Type", "multipart/report; boundary=b", true),
        ("Content-Type", "text/calendar; method=\"Reply\"", true),
        ("Content-Type", "text/calendar; method=REQUEST", false),
    ] {
        let headers = [(name, value)].into_iter().collect();
        assert_eq!(is_automatic(&headers), automatic, "{name}: {value}");
    }
}

#[test]
fn an_address_is_the_users_in_any_case_and_with_any_tag() {
    for (address, is_own) in [
        ("Robin@Home.example", true),
        ("robin+todo+now@home.example", true),
        ("robin.x@home.example", false),
        ("robin@home.example.org", false),
        ("x+robin@home.example", false),
    ] {
        assert_eq!(
            is_own_address(address, "robin@home.example"),
            is_own,
            "{address}"
        );
    }
    assert!(!is_own_address("", ""));
}

#[test]
fn a_group_is_told_from_a_newsletter() {
    let through_group =
        |fields: &[(&str, &str)]| is_through_group(&fields.iter().copied().collect());
    assert!(through_group(&[("X-Google-Group-Id", "48")]));
    assert!(through_group(&[(
        "List-Post",
        "<MAILTO:team@firm.example>"
    )]));
    assert!(!through_group(&[(
        "List-Post",
        "<https://letters.example/p/1>"
    )]));
    assert!(!through_group(&[("List-Post", "NO")]));
    assert!(!through_group(&[
        ("X-Google-Group-Id", "48"),
        ("X-Original-Sender", "alerts@bank.example")
    ]));
}

#[test]
fn a_no_reply_address_is_told_by_whole_words() {
    for local in ["No-Reply", "do_not_reply", "shop.noreply2", "noreply+7"] {
        assert!(is_no_reply(&format!("{local}@a.example")), "{local}");
    }
    for local in ["bruno.reply", "ada+noreply", "postmaster", "reply"] {
        assert!(!is_no_reply(&format!("{local}@noreply.example")), "{local}");
    }
}
