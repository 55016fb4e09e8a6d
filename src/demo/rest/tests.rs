//! Fetching and changing mail, labels, filters and history.

use crate::demo::testing::*;

#[test]
fn inline_text_is_utf8_under_its_old_label_and_headers_are_decoded() {
    let demo = Demo::empty();
    let raw =
        b"From: =?utf-8?q?M=C3=B6ller=2C_J?= <j@m.example>\r\nSubject: =?latin1?q?Gr=FC=DFe?=\r\n\
        Content-Type: text/plain; charset=latin1\r\n\r\n<K\xF6ln's>";
    let message = get(
        &demo,
        &format!("messages/{}", demo.add(Delivery::raw(raw)).id),
    );
    assert_eq!(header(&message, "From"), "\"Möller, J\" <j@m.example>");
    assert_eq!(header(&message, "Subject"), "Grüße");
    assert_eq!(
        header(&message, "Content-Type"),
        "text/plain; charset=latin1"
    );
    assert_eq!(
        decoded(&message["payload"]["body"]["data"]),
        "<Köln's>".as_bytes()
    );
    assert_eq!(message["snippet"], "&lt;Köln&#39;s&gt;");
}

#[test]
fn a_large_body_is_kept_apart_in_its_charset_under_ids_that_change_and_stay_good() {
    let demo = Demo::empty();
    let id = demo
        .add(
            note("Big")
                .text(&"é".repeat(1_100_000))
                .charset(encoding_rs::WINDOWS_1252),
        )
        .id;
    let [first, second] =
        [(); 2].map(|()| get(&demo, &format!("messages/{id}"))["payload"]["body"].take());
    assert!(first["data"].is_null() && first["attachmentId"] != second["attachmentId"]);
    let attachment = format!("attachments/{}", first["attachmentId"].as_str().unwrap());
    assert!(
        decoded(&get(&demo, &format!("messages/{id}/{attachment}"))["data"]) == [0xE9; 1_100_000]
    );
    let other = demo.add(note("Other")).id;
    assert_eq!(
        refusal(call(
            &demo,
            &format!("GET messages/{other}/{attachment}"),
            Value::Null
        )),
        "400 invalidArgument"
    );
}

#[test]
fn a_thread_has_its_first_messages_id_and_is_priced_by_format() {
    let demo = Demo::empty();
    let first = demo.add(note("Hi").attach("a.txt", "text/plain", "a"));
    let reply = demo.add(note("Re: Hi").thread(&first.thread));
    let thread = get(
        &demo,
        &format!(
            "threads/{}?format=metadata&metadataHeaders=subject",
            first.id
        ),
    );
    assert_eq!(
        column(&thread["messages"], "id"),
        [first.id.as_str(), &reply.id]
    );
    let headers = json!([{"name": "Subject", "value": "Hi"}]);
    assert_eq!(
        thread["messages"][0]["payload"],
        json!({"mimeType": "multipart/mixed", "headers": headers})
    );
    get(&demo, &format!("threads/{}", first.id));
    get(&demo, &format!("messages/{}?format=raw", first.id));
    assert_eq!(
        demo.log()
            .iter()
            .map(|request| request.units)
            .collect::<Vec<_>>(),
        [40, 120, 60]
    );
    assert_eq!(
        refusal(call(
            &demo,
            &format!("GET threads/{}", reply.id),
            Value::Null
        )),
        "404 notFound"
    );
    assert_eq!(
        refusal(call(&demo, "GET threads/nothex", Value::Null)),
        "400 invalidArgument"
    );
}

#[test]
fn the_signature_covers_the_opt_out_and_matches_the_verdict() {
    let demo = Demo::empty();
    for (verdict, word) in [(Verdict::Pass, "dkim=pass"), (Verdict::Fail, "dkim=fail")] {
        let id = demo
            .add(
                note("News")
                    .one_click("https://lee.example/u")
                    .verdict(verdict),
            )
            .id;
        let message = get(&demo, &format!("messages/{id}?format=metadata"));
        let [results, signature] =
            ["Authentication-Results", "DKIM-Signature"].map(|name| header(&message, name));
        assert!(results.starts_with("mx.google.com;") && results.contains(word));
        assert!(signature.contains(":list-unsubscribe:list-unsubscribe-post:"));
        assert!(signature.contains(&format!(" b={}", results.split('"').nth(1).unwrap())));
    }
}

#[test]
fn trashing_leaves_the_inbox_for_good_and_takes_drafts_along() {
    let demo = Demo::empty();
    let first = demo.add(note("Hi"));
    let draft = demo.add(note("Re: Hi").thread(&first.thread).labels(&["DRAFT"]));
    call(
        &demo,
        &format!("POST threads/{}/trash", first.thread),
        Value::Null,
    );
    assert_eq!(
        demo.thread_labels(&first.thread),
        ["DRAFT", "TRASH", "UNREAD"]
    );
    assert_eq!(
        Vec::from_iter(&demo.snapshot()[&draft.id]),
        ["DRAFT", "TRASH"]
    );
    call(
        &demo,
        &format!("POST threads/{}/untrash", first.thread),
        Value::Null,
    );
    assert_eq!(demo.thread_labels(&first.thread), ["DRAFT", "UNREAD"]);
    for add in [
        json!(["INBOX", "SPAM"]),
        json!(["SENT"]),
        json!(["Label_9"]),
        json!([]),
    ] {
        let reply = call(
            &demo,
            &format!("POST messages/{}/modify", first.id),
            json!({"addLabelIds": add}),
        );
        assert_eq!(refusal(reply), "400 invalidArgument");
    }
}

#[test]
fn a_batch_skips_unknown_ids_and_may_ignore_trash() {
    let demo = Demo::empty();
    let Added { id, thread } = demo.add(note("Hi"));
    let add = |label| {
        call(
            &demo,
            "POST messages/batchModify",
            json!({"ids": ["abc", id], "addLabelIds": [label]}),
        )
        .0
    };
    demo.ignore_trash_in_batches();
    assert_eq!([add("STARRED"), add("TRASH")], [204, 204]);
    assert_eq!(demo.thread_labels(&thread), ["INBOX", "STARRED", "UNREAD"]);
}

#[test]
fn labels_follow_gmails_rules_for_names_and_colours() {
    let demo = Demo::empty();
    let create = |name: &str| call(&demo, "POST labels", json!({"name": name, "color": null}));
    assert_eq!(create("a/b").1["id"], "Label_1");
    assert_eq!(refusal(create("A B")), "409 aborted");
    for name in ["inbox", "", &"x".repeat(226)] {
        assert_eq!(refusal(create(name)), "400 invalidArgument");
    }
    let paint =
        |colour| json!({"name": "c", "color": {"textColor": "#ffffff", "backgroundColor": colour}});
    assert_eq!(call(&demo, "PATCH labels/Label_1", paint("#123456")).0, 400);
    assert_eq!(demo.user_labels(), ["a/b"]);
    assert_eq!(
        call(&demo, "PATCH labels/Label_1", paint("#fb4c2f")).1["color"]["backgroundColor"],
        "#fb4c2f"
    );
    assert_eq!(demo.user_labels(), ["c"]);
}

#[test]
fn a_label_counts_its_mail_and_comes_off_it_when_deleted() {
    let demo = Demo::empty();
    let thread = demo.add(note("Hi").labels(&["Work"])).thread;
    demo.add(note("Re: Hi").labels(&["Work", "UNREAD"]).thread(&thread));
    let path = format!("labels/{}", demo.add_label("Work"));
    let label = get(&demo, &path);
    let counts = [
        "messagesTotal",
        "messagesUnread",
        "threadsTotal",
        "threadsUnread",
    ]
    .map(|name| label[name].clone());
    assert_eq!(counts, [2, 1, 1, 1]);
    assert_eq!(call(&demo, &format!("DELETE {path}"), Value::Null).0, 204);
    assert_eq!(demo.thread_labels(&thread), ["UNREAD"]);
}

#[test]
fn a_filter_is_made_once_and_adds_no_spam() {
    let demo = Demo::empty();
    let create = |label| {
        call(
            &demo,
            "POST settings/filters",
            json!({"criteria": {"from": "a"}, "action": {"addLabelIds": [label]}}),
        )
    };
    let made = create("TRASH").1;
    assert_eq!(
        [refusal(create("TRASH")), refusal(create("SPAM"))],
        ["400 failedPrecondition", "400 invalidArgument"]
    );
    assert_eq!(get(&demo, "settings/filters"), json!({"filter": [made]}));
    call(
        &demo,
        &format!("DELETE settings/filters/{}", made["id"].as_str().unwrap()),
        Value::Null,
    );
    assert_eq!(call(&demo, "GET settings/filters", Value::Null).0, 204);
}

#[test]
fn history_tells_real_changes_by_type_and_page_until_it_expires() {
    let demo = Demo::empty();
    let path = format!(
        "history?startHistoryId={}",
        get(&demo, "profile")["historyId"].as_str().unwrap()
    );
    let added = demo.add(note("Hi"));
    demo.relabel_thread(&added.thread, &["STARRED", "UNREAD"], &["INBOX"]);
    demo.relabel_message(&added.id, &["STARRED"], &[]);
    let first = get(&demo, &format!("{path}&maxResults=1"));
    assert_eq!(
        first["history"][0]["messagesAdded"][0]["message"]["id"],
        added.id
    );
    let second = get(
        &demo,
        &format!(
            "{path}&maxResults=1&pageToken={}",
            first["nextPageToken"].as_str().unwrap()
        ),
    );
    assert_eq!(
        second["history"][0]["labelsAdded"][0]["labelIds"],
        json!(["STARRED"])
    );
    assert_eq!(
        second["history"][0]["labelsRemoved"][0]["labelIds"],
        json!(["INBOX"])
    );
    assert!(second["nextPageToken"].is_null());
    let count =
        |filter: &str| column(&get(&demo, &format!("{path}&{filter}"))["history"], "id").len();
    assert_eq!(
        ["historyTypes=labelRemoved", "labelId=INBOX", "labelId=SPAM"].map(count),
        [1, 2, 0]
    );
    demo.expire_history();
    assert_eq!(
        refusal(call(&demo, &format!("GET {path}"), Value::Null)),
        "404 notFound"
    );
}

#[test]
fn a_filter_removes_only_system_labels() {
    let demo = Demo::empty();
    let create = |id: &str| {
        let filter = json!({"criteria": {"from": "a"}, "action": {"removeLabelIds": [id]}});
        call(&demo, "POST settings/filters", filter).0
    };
    assert_eq!(
        [create("INBOX"), create(&demo.add_label("Work"))],
        [200, 400]
    );
}

#[test]
fn a_bounce_and_its_nameless_mail_come_as_child_parts() {
    let demo = Demo::empty();
    let bounce = "Content-Type: multipart/report; boundary=b\n\n\
        --b\nContent-Type: message/delivery-status\n\n\
        Reporting-MTA: dns; mx.example\n\nStatus: 5.1.1\n\
        --b\nContent-Type: message/rfc822\n\nSubject: Lost\n\nHello.\n\
        --b\nContent-Type: message/rfc822; name=kept.eml\n\nSubject: Named\n\nHi.\n--b--\n";
    let message = get(
        &demo,
        &format!("messages/{}", demo.add(Delivery::raw(bounce)).id),
    );
    let parts = &message["payload"]["parts"];
    for (place, header, text) in [
        (0, "Reporting-MTA", "Status: 5.1.1"),
        (1, "Subject", "Hello."),
    ] {
        assert_eq!(parts[place]["body"], json!({"size": 0}));
        let child = &parts[place]["parts"][0];
        assert_eq!(child["partId"], format!("{place}.0"));
        assert_eq!(column(&child["headers"], "name"), [header]);
        assert_eq!(decoded(&child["body"]["data"]), text.as_bytes());
    }
    assert!(parts[2]["body"]["attachmentId"].is_string());
}

#[test]
fn the_id_holds_the_arrival_and_internal_date_the_senders_clock() {
    const ARRIVAL: i64 = 1_700_000_000_000;
    let demo = Demo::empty();
    let late = demo.add(note("Late").id_time(ARRIVAL + 1).lag(1_800)).id;
    let ahead = demo.add(note("Ahead").id_time(ARRIVAL).lag(-200_000)).id;
    let dated = demo
        .add(note("Dated").header("Date", "1 Jan 2020 00:00 +0000"))
        .id;
    let internal_date = |id: &str| get(&demo, &format!("messages/{id}"))["internalDate"].take();
    assert_eq!(i64::from_str_radix(&ahead, 16).unwrap() >> 20, ARRIVAL);
    assert_eq!(internal_date(&late), "1699998200001");
    assert_eq!(internal_date(&ahead), "1700200000000");
    assert_eq!(internal_date(&dated), "1577836800000");
    assert_eq!(
        column(&get(&demo, "messages")["messages"], "id"),
        [dated.as_str(), &late, &ahead]
    );

    let that_second = "after:1700000000 before:1700000001";
    assert_eq!(demo.matching_threads(that_second), [late.as_str(), &ahead]);
    demo.assume(OpenPoint::SearchesByInternalDate);
    assert_eq!(demo.matching(that_second), []);
    demo.assume(OpenPoint::DistrustsFarDates);
    assert_eq!(demo.matching_threads(that_second), [ahead.as_str()]);
    assert_eq!(internal_date(&ahead), ARRIVAL.to_string());
}

#[test]
fn a_write_that_meets_a_conflict_passes_when_repeated() {
    let demo = Demo::empty();
    let thread = demo.add(note("Hi")).thread;
    demo.assume(OpenPoint::WritesConflict);
    let trash = || call(&demo, &format!("POST threads/{thread}/trash"), Value::Null);
    assert_eq!(call(&demo, "POST labels", json!({"name": "a"})).0, 200);
    assert_eq!(refusal(trash()), "409 aborted");
    assert_eq!(demo.matching("in:trash"), []);
    assert_eq!([(); 6].map(|()| trash().0), [200, 200, 200, 200, 409, 200]);
}
