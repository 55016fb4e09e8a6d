//! Loading real mail.

use std::fs;

use proptest::prelude::*;

use crate::demo::testing::*;
use crate::error::Result;
use crate::mail::testing::{seeded, text_from};

const TAKEOUT: &str = "\
From 1660000000000000002@xxx Wed Mar 04 10:00:00 +0000 2020
X-GM-THRID: 1660000000000000001
X-Gmail-Labels: =?UTF-8?Q?Archived,Opened,B=C3=BCro?=
From: bob@lee.example
Subject: Re: Plans

Grüße.

From 1660000000000000001@xxx Tue Mar 03 09:15:00 +0100 2020
X-GM-THRID: 1660000000000000001
X-Gmail-Labels: Inbox,Unread,Category Updates,\"Lee,
 Ann\",Starred
From: ann@lee.example
Date: Mon, 1 Jan 2001 00:00:00 +0000
Subject: Plans

>From here on
>>From there

From noon we are away.
Note: this is the same message.

";

fn load_folder(files: &[(&str, &[u8])], target: &str) -> Result<Demo> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    Demo::load(&folder.path().join(target))
}

fn load(bytes: &[u8]) -> Result<Demo> {
    load_folder(&[("mail", bytes)], "mail")
}

fn text(message: &Value) -> String {
    String::from_utf8(decoded(&message["payload"]["body"]["data"]))
        .unwrap()
        .replace('\r', "")
}

#[test]
fn takeout_keeps_its_labels_threads_and_times_however_the_file_was_saved() {
    let marked = format!("\u{FEFF}{}", TAKEOUT.replace('\n', "\r\n"));
    let wide = |text: &str, order: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    let classic = TAKEOUT.replace('\n', "\r");
    for saved in [
        TAKEOUT.into(),
        marked.clone().into(),
        wide(&marked, u16::to_le_bytes),
        wide(TAKEOUT, u16::to_be_bytes),
        wide(&classic, u16::to_le_bytes),
        classic.into(),
    ] {
        let demo = load(&saved).unwrap();
        let id = format!("{:x}", 1_660_000_000_000_000_001_u64);
        assert_eq!(
            demo.thread_labels(&id),
            [
                "Büro",
                "CATEGORY_UPDATES",
                "INBOX",
                "Lee, Ann",
                "STARRED",
                "UNREAD"
            ]
        );
        let messages = get(&demo, &format!("threads/{id}"))["messages"].take();
        assert_eq!(
            column(&messages, "internalDate"),
            ["1583223300000", "1583316000000"]
        );
        assert_eq!(
            text(&messages[0]),
            "From here on\n>From there\n\nFrom noon we are away.\nNote: this is the same message.\n"
        );
        assert_eq!(text(&messages[1]), "Grüße.\n");
        assert_eq!(demo.snapshot().len(), 2);
    }
}

/// The labels of each message of an export, joined by spaces.
fn takeout_labels(headers: &[&str]) -> Vec<String> {
    let mut file = String::new();
    for header in headers {
        file += &format!(
            "From - Tue Mar 3 09:15:00 2020\nSubject: Hi\nX-Gmail-Labels: {header}\n\nx\n\n"
        );
    }
    let snapshot = load(file.as_bytes()).unwrap().snapshot();
    snapshot
        .into_values()
        .map(|labels| Vec::from_iter(labels).join(" "))
        .collect()
}

#[test]
fn takeout_in_another_language_has_its_system_labels() {
    for headers in [
        [
            "Posteingang,Ungelesen,Markiert,Kategorie: Werbung",
            "=?UTF-8?Q?Archiviert,Gesendet,Ge=C3=B6ffnet,Kategorie_=E2=80=9EPers=C3=B6nlich=E2=80=9C?=",
            "Spam,Acme",
            "Papierkorb,Posteingang,Wichtig",
        ],
        [
            "=?UTF-8?Q?Bo=C3=AEte_de_r=C3=A9ception,Non_lus,Favoris,Cat=C3=A9gorie=C2=A0:_?=\n \
             =?UTF-8?Q?Promotions?=",
            "Messages archivés,Messages envoyés,Ouvert,Catégorie\u{A0}: E-mails personnels",
            "Spam,Acme,Catégorie : Achats",
            "Corbeille,Important",
        ],
        [
            "Recibidos,No leídos,Destacados,Categoría: promociones",
            "Archivado,Enviados,Abierto,Categoría Personal",
            "Spam,Acme",
            "Papelera,Importante",
        ],
        [
            "=?UTF-8?B?5Y+X5L+h44OI44Os44KkLOacquiqrQ==?=,スター付き,「プロモーション」カテゴリ",
            "アーカイブ済み,送信済み,開封済み,カテゴリ：個人",
            "迷惑メール,Acme,Opened",
            "ゴミ箱,重要",
        ],
        [
            "Входящие,Непрочитанные,Помеченные,\"Категория \"\"Промоакции\"\"\"",
            "Отправленные,Категория: Личные",
            "Спам,Acme",
            "Корзина,Важное",
        ],
    ] {
        let wanted = [
            "CATEGORY_PROMOTIONS INBOX STARRED UNREAD",
            "CATEGORY_PERSONAL SENT",
            "Acme SPAM",
            "IMPORTANT TRASH",
        ];
        assert_eq!(takeout_labels(&headers), wanted, "{headers:?}");
    }
}

#[test]
fn a_users_label_is_not_taken_for_a_system_label() {
    assert_eq!(
        takeout_labels(&["Inbox,Opened,Papierkorb,Social,Inbox!"]),
        ["INBOX Inbox! Papierkorb Social"]
    );
    assert_eq!(
        takeout_labels(&["Posteingang,Ungelesen,Werbung,Corbeille"]),
        ["Corbeille INBOX UNREAD Werbung"]
    );
}

#[test]
fn exports_in_several_languages_load_together() {
    let headers = [
        "Inbox,Unread",
        "Posteingang,Ungelesen",
        "受信トレイ,未読",
        "Boîte de réception,Non lus",
    ];
    assert_eq!(takeout_labels(&headers), ["INBOX UNREAD"; 4]);
    assert_eq!(
        takeout_labels(&["Posteingang,Opened,Starred"]),
        ["INBOX STARRED"]
    );
}

#[test]
fn takeout_keeps_a_message_id_that_fits_its_time() {
    let id = (1_583_226_900_000_u64 << 20) + 7;
    let file =
        format!("From {id}@xxx Tue Mar 03 09:15:00 +0000 2020\nX-GM-THRID: 255\nSubject: Hi\n\nx");
    let found = load(file.as_bytes()).unwrap().matching("");
    assert_eq!(
        found,
        [Added {
            id: format!("{id:016x}"),
            thread: format!("{:016x}", 255)
        }]
    );
}

#[test]
fn a_message_that_takeout_wrote_under_several_labels_is_loaded_once() {
    let files = [
        ("Inbox.mbox", TAKEOUT.as_bytes()),
        ("Starred.mbox", TAKEOUT.trim_end().as_bytes()),
    ];
    assert_eq!(
        load_folder(&files, "").unwrap().snapshot(),
        load(TAKEOUT.as_bytes()).unwrap().snapshot()
    );
}

#[test]
fn every_usual_form_of_the_separator_parts_messages_and_gives_their_time() {
    for date in [
        "09:15:00 2020",
        "09:15 2020",
        "09:15:00 GMT 2020",
        "10:15:00 2020 +0100",
        "04:15:00 -0500 2020",
    ] {
        let demo = load(
            format!("From root Tue Mar  3 {date}\nSubject: Cron\n\nDone.\n\n")
                .repeat(2)
                .as_bytes(),
        )
        .unwrap();
        assert_eq!(
            demo.matching("after:1583226900 before:1583226901").len(),
            2,
            "{date}"
        );
    }
}

#[test]
fn the_flags_of_other_mail_programs_become_labels() {
    for (flags, labels) in [
        ("X-Mozilla-Status: 0000", ["INBOX", "UNREAD"].as_slice()),
        ("X-Mozilla-Status: 0005", &["INBOX", "STARRED"]),
        ("X-Mozilla-Status: 0009", &["TRASH"]),
        ("Status: RO\nX-Status: AF", &["INBOX", "STARRED"]),
        ("Status: O\nX-Status: D", &["TRASH", "UNREAD"]),
    ] {
        let demo = load(format!("Subject: Hi\n{flags}\n\nx").as_bytes()).unwrap();
        assert_eq!(
            demo.thread_labels(&demo.matching("in:anywhere")[0].thread),
            labels,
            "{flags}"
        );
    }
}

#[test]
fn more_labels_than_gmail_allows_are_refused() {
    let labelled = |count| {
        let names: String = (0..count).map(|number| format!("l{number},")).collect();
        load(format!("Subject: Hi\nX-Gmail-Labels: {names}\n\nx").as_bytes())
    };
    assert_eq!(labelled(10_000).unwrap().user_labels().len(), 10_000);
    assert!(
        labelled(10_001)
            .err()
            .unwrap()
            .message
            .contains("10,000 labels")
    );
}

#[test]
fn a_folder_is_threaded_by_references_and_keeps_copies_apart() {
    let first =
        b"From ann Tue Mar 3 09:15:00 2020\nMessage-ID: <1@a>\nSubject: Hi\nDate: 2 Mar 2020 10:00 +0000\n\n>From me";
    let early_reply = b"In-Reply-To: <1@a>\nSubject: Re: Hi\nDate: 1 Mar 2020 10:00 +0000\n\nYes";
    let files: [(&str, &[u8]); 4] = [
        ("a.eml", first),
        ("b.EML", first),
        ("deep/c.eml", early_reply),
        ("notes.txt", b"x"),
    ];
    let demo = load_folder(&files, "").unwrap();
    assert_eq!(
        (
            demo.matching("in:inbox is:unread").len(),
            demo.matching_threads("").len()
        ),
        (3, 2)
    );
    assert_eq!(
        text(&get(
            &demo,
            &format!("messages/{}", demo.matching("")[0].id)
        )),
        ">From me"
    );
}

#[test]
fn a_malformed_message_is_kept_and_a_bad_date_falls_back_to_its_arrival() {
    let separator = "From - Tue Mar  3 09:15:00 2020\n";
    let file = format!(
        "{separator}Subject: Fine\nDate: Mon, 30 Jun 3609 15:33:50 +0600\n\nx\n{separator}just noise\n"
    );
    let demo = load(file.as_bytes()).unwrap();
    assert_eq!(demo.matching("after:2020/03/03 before:2020/03/04").len(), 2);
    assert_eq!(demo.matching("noise").len(), 1);
    assert_eq!(
        load(b"Date: 13 Feb 1969 23:32 -0330\n\nx")
            .unwrap()
            .matching("before:1969/03/01")
            .len(),
        1
    );
}

#[test]
fn what_is_not_mail_is_refused_with_the_fix() {
    for (loaded, cause) in [
        (load_folder(&[], "missing.mbox"), "Cannot read"),
        (load_folder(&[("notes.txt", b"x")], ""), "holds no mail"),
        (load(b""), "holds no mail"),
        (load(b"PK\x03\x04\x14\0"), "holds no mail"),
        (load(b"name: value\n"), "holds no mail"),
    ] {
        let message = loaded.err().unwrap().message;
        assert!(
            message.contains(cause) && message.contains("Give --mbox"),
            "{message}"
        );
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    assert!(
        Demo::load(file.path())
            .err()
            .unwrap()
            .message
            .contains("over the 1 GiB")
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn whatever_follows_a_good_message_loads_and_can_be_fetched(rest in text_from(&[
        "From ", "a@b ", "Mar 3 09:15:00 ", "2020", "\n", "\r\n", "\r", ">", "Date: ", "From: ", "=?utf-8?q?", "?=",
        "\"", ",", "X-Gmail-Labels: ", "X-GM-THRID: ", "7", "References: <",
        "Content-Type: multipart/mixed; boundary=b", "--b",
    ])) {
        let file = format!("From - Tue Mar 3 09:15:00 2020\nSubject: Good\n\nFrom a@b\n{rest}");
        let demo = load(file.as_bytes()).unwrap();
        prop_assert_eq!(demo.matching("subject:good").len(), 1);
        for hit in demo.matching("in:anywhere") {
            let thread = get(&demo, &format!("threads/{}", hit.thread));
            prop_assert!(column(&thread["messages"], "id").contains(&hit.id));
        }
    }
}
