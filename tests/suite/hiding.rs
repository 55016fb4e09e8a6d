//! `hide`: two mailboxes differ only in hidden conversations, and no call may tell them apart.
//!
//! The calls are made up from the catalog's own schemas, so a new tool is tried without a line being added here.

use std::ops::Range;

use fastrand::Rng;
use mailwarden::internals::{Delivery, Demo, Fault, Mail};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::support::{HOSTED, UPSTREAMS, World, text};

const HIDE: (&str, &str) = ("MAILWARDEN_HIDE", "from:clinic.example OR label:health");
const HOUR: i64 = 3_600_000;
/// Fields whose values are random, or are Google's own, with the argument that takes each back.
const TOKENS: &[(&str, &str)] = &[
    ("undoId", "undoId"),
    ("planId", "planId"),
    ("cursor", "cursor"),
    ("nextCursor", "cursor"),
    ("nextPageToken", "pageToken"),
    ("attachmentId", "attachmentId"),
];
/// Fields that tell the time of a call, and `get_profile`'s totals, which do include hidden mail.
const NOT_COMPARED: &[&str] = &["at", "messagesTotal", "threadsTotal"];
const QUERIES: &[&str] = &[
    "",
    "in:inbox",
    "in:anywhere",
    "is:unread",
    "in:trash",
    "diagnosis",
    "-diagnosis",
    "from:clinic.example",
    "label:health",
    "label:work",
    "from:news@shop.example",
    "from:ann OR subject:results",
    "has:attachment",
    "newer_than:2d",
    "larger:1",
];

fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

fn ordinary(rng: &mut Rng) -> Mail {
    match rng.u8(..4) {
        0 => Mail::new("news@shop.example", "Offers").one_click("https://shop.example/out"),
        1 => Mail::new("Bob <bob@park.example>", "Notes").attach(
            "notes.txt",
            "text/plain",
            "Some notes.",
        ),
        2 => Mail::sent("ann@lee.example", "Lunch?"),
        _ => Mail::new("Ann Lee <ann@lee.example>", "Plans?"),
    }
    .text("Can you come?")
}

fn place(rng: &mut Rng, mail: Mail, extra_label: Option<&str>, now: i64) -> Delivery {
    let mut labels = vec!["INBOX", "INBOX", "UNREAD", "STARRED", "Work"];
    labels.retain(|_| rng.bool());
    match rng.u8(..10) {
        0 => labels = vec!["TRASH"],
        1 => labels = vec!["MCP/Snoozed", "MCP/Snoozed/2999-01-02"],
        _ => {}
    }
    labels.extend(extra_label);
    mail.labels(&labels)
        .id_time(now - rng.i64(1..200) * HOUR / 2 - rng.i64(60_000..600_000))
}

/// The two mailboxes, and the thread and message ids of the one that has both kinds of mail.
fn mailboxes(rng: &mut Rng) -> ([Demo; 2], Vec<(String, String)>) {
    let (plain, now) = (Demo::empty(), jiff::Timestamp::now().as_millisecond());
    for label in ["Work", "Health", "MCP/Snoozed", "MCP/Snoozed/2999-01-02"] {
        plain.add_label(label);
    }
    let mut added = Vec::new();
    for _ in 0..12 {
        let mail = ordinary(rng);
        added.push(plain.add(place(rng, mail, None, now)));
    }
    let fuller = plain.fork();
    for _ in 0..6 {
        // Only one message of the conversation gives it away.
        let mail = ordinary(rng);
        let first = fuller.add(place(rng, mail, None, now));
        let (sender, label) = pick(
            rng,
            &[
                ("dr@clinic.example", None),
                ("ann@lee.example", Some("Health")),
            ],
        );
        let telling = Mail::new(sender, "Your results")
            .text("The diagnosis.")
            .attach("scan.txt", "text/plain", "The diagnosis.");
        added.push(fuller.add(place(rng, telling, label, now).thread(&first.thread)));
        added.push(first);
    }
    (
        [plain, fuller],
        added
            .into_iter()
            .map(|added| (added.thread, added.id))
            .collect(),
    )
}

/// Stands for the newest token that a side was given for this argument.
fn placeholder(argument: &str) -> String {
    format!("<{argument}>")
}

fn made_up(rng: &mut Rng, name: &str, schema: &Value, ids: &[(String, String)]) -> Value {
    if let Some(choices) = schema["enum"].as_array() {
        return pick(rng, choices);
    }
    match text(&schema["type"]) {
        "object" => {
            let mut members = Map::new();
            for (name, member) in schema["properties"].as_object().into_iter().flatten() {
                let is_required = schema["required"]
                    .as_array()
                    .is_some_and(|names| names.contains(&json!(name)));
                let is_usual = ["query", "undoId"].contains(&name.as_str());
                if is_required || rng.u8(..6) < if is_usual { 5 } else { 1 } {
                    members.insert(name.clone(), made_up(rng, name, member, ids));
                }
            }
            members.into()
        }
        "array" => (0..rng.usize(1..=2))
            .map(|_| made_up(rng, name, &schema["items"], ids))
            .collect(),
        "boolean" => rng.bool().into(),
        "integer" => (schema["minimum"].as_u64().unwrap_or(1) + rng.u64(..4)).into(),
        _ if TOKENS.iter().any(|(_, argument)| *argument == name) => placeholder(name).into(),
        _ => match name {
            "threadId" | "threadIds" => pick(rng, ids).0.into(),
            "messageId" => pick(rng, ids).1.into(),
            "until" => "next week".into(),
            "label" | "name" | "mergeInto" => pick(rng, &["Work", "Health", "Other"]).into(),
            "add" | "remove" | "addLabels" | "removeLabels" => pick(
                rng,
                &["INBOX", "UNREAD", "STARRED", "TRASH", "Work", "Health"],
            )
            .into(),
            _ => pick(rng, QUERIES).into(),
        },
    }
}

/// One of the two mailboxes, with the tokens that its server has given out.
struct Side {
    world: World,
    downloads: TempDir,
    tokens: Vec<(&'static str, String)>,
}

impl Side {
    fn new(demo: &Demo, upstream: (&str, &str)) -> Self {
        let downloads = tempfile::tempdir().unwrap();
        let folder = (
            "MAILWARDEN_DOWNLOAD_DIR",
            downloads.path().to_str().unwrap(),
        );
        Self {
            world: World::over(demo, &[upstream, HIDE, folder]),
            downloads,
            tokens: Vec::new(),
        }
    }

    /// The result, with a placeholder for each token.
    async fn call(&mut self, tool: &str, arguments: &Value) -> Result<String, String> {
        let mut arguments = arguments.to_string();
        for (argument, token) in self.tokens.iter().rev() {
            arguments = arguments.replace(&placeholder(argument), token);
        }
        let result = self
            .world
            .server
            .call(tool, serde_json::from_str(&arguments).unwrap())
            .await;
        match result {
            Ok(result) => Ok(self.comparable(result)),
            Err(error) => Err(self.comparable(error)),
        }
    }

    fn comparable(&mut self, mut result: Value) -> String {
        self.collect_tokens(&mut result);
        let folder = self.downloads.path().file_name().unwrap().to_str().unwrap();
        let mut result = result.to_string().replace(folder, "");
        for (argument, token) in &self.tokens {
            // All but the last part of a planId is the plan's totals.
            let totals = if *argument == "planId" {
                token.rsplit_once('.').map_or("", |parts| parts.0)
            } else {
                ""
            };
            result = result.replace(token, &format!("{totals}{}", placeholder(argument)));
        }
        result
    }

    fn collect_tokens(&mut self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.collect_tokens(item)),
            Value::Object(members) => {
                members.retain(|name, _| !NOT_COMPARED.contains(&name.as_str()));
                for (field, argument) in TOKENS {
                    if let Some(Value::String(token)) = members.get(*field) {
                        self.tokens.push((argument, token.clone()));
                    }
                }
                members
                    .values_mut()
                    .for_each(|member| self.collect_tokens(member));
            }
            _ => {}
        }
    }
}

/// Gives the tools that succeeded.
async fn compare(upstream: (&str, &str), seed: u64) -> Vec<String> {
    let mut rng = Rng::with_seed(seed);
    let (demos, ids) = mailboxes(&mut rng);
    let mut hidden = demos[1].snapshot();
    let visible = demos[0].snapshot();
    // A hidden snooze does wake, here by a reply.
    let mut awake = demos[1].matching("in:anywhere");
    let snoozed = demos[1].matching_threads("label:mcp-snoozed");
    awake.retain(|message| !snoozed.contains(&message.thread));
    hidden
        .retain(|id, _| !visible.contains_key(id) && awake.iter().any(|message| message.id == *id));
    let [mut plain, mut fuller] = demos.each_ref().map(|demo| Side::new(demo, upstream));
    let (mut story, mut succeeded) = (Vec::new(), Vec::new());
    let mut tools = plain.world.server.tools();
    rng.shuffle(&mut tools);
    // The second round has the tokens of the first.
    for (_, tool) in tools.iter().chain(&tools) {
        let arguments = made_up(&mut rng, "", &json!(tool.input_schema), &ids);
        story.push(format!("{} {arguments}", tool.name));
        let result = plain.call(&tool.name, &arguments).await;
        assert_eq!(
            result,
            fuller.call(&tool.name, &arguments).await,
            "{upstream:?}, seed {seed}:\n{}",
            story.join("\n")
        );
        if result.is_ok() {
            succeeded.push(tool.name.to_string());
        }
    }
    let after = demos[1].snapshot();
    let renamed = story
        .iter()
        .any(|call| call.starts_with("update_label") && call.contains("\"name\""));
    for (id, labels) in hidden {
        assert!(
            after[&id] == labels || renamed && after[&id].len() == labels.len(),
            "seed {seed}: {id} was changed"
        );
    }
    succeeded
}

async fn compare_many(seeds: Range<u64>) {
    for upstream in UPSTREAMS {
        let mut succeeded = std::collections::BTreeSet::new();
        for seed in seeds.clone() {
            succeeded.extend(compare(upstream, seed).await);
        }
        // Equal errors would prove little.
        assert!(succeeded.len() >= 22, "only {succeeded:?} ever succeeded");
    }
}

#[tokio::test(start_paused = true)]
async fn adding_hidden_conversations_changes_no_result_of_any_tool() {
    compare_many(0..6).await;
}

#[tokio::test(start_paused = true)]
#[ignore = "the long form"]
async fn many_more_mailboxes_cannot_be_told_apart() {
    compare_many(crate::support::long_run_seeds()).await;
}

#[tokio::test(start_paused = true)]
async fn nothing_is_shown_when_the_hidden_mail_cannot_be_listed() {
    let world = World::new(&[HIDE]);
    world.demo.add_label("Health");
    let thread = world.fill(1, &["INBOX"]).remove(0);
    world
        .demo
        .fail(Fault::status("clinic.example", 503, "backendError").always());
    world.fail("search", json!({"query": "in:inbox"})).await;
    world.fail("get_thread", json!({"threadId": thread})).await;
}

#[tokio::test]
async fn a_hidden_snooze_wakes_unreported() {
    let world = World::new(&[HIDE]);
    let thread = world
        .fill(1, &["Health", "MCP/Snoozed", "MCP/Snoozed/2020-01-02"])
        .remove(0);
    let swept = world.call("sweep_snoozed", json!({})).await;
    assert!(
        swept["wokenCount"] == 0 && !swept.to_string().contains(&thread),
        "{swept}"
    );
    assert_eq!(
        world.demo.thread_labels(&thread),
        ["Health", "INBOX", "UNREAD"]
    );
}

#[tokio::test]
async fn hiding_2000_messages_adds_at_most_30_units_to_a_search() {
    let plain = World::new(&[]);
    plain.fill(2_000, &["Health"]);
    plain.fill(5, &["INBOX"]);
    let mut units = Vec::new();
    for world in [&plain, &World::over(&plain.demo, &[HIDE])] {
        world.demo.clear_log();
        world.call("search", json!({"query": "in:inbox"})).await;
        units.push(world.demo.units());
    }
    assert!(units[1] <= units[0] + 30, "{units:?}");
}

#[tokio::test]
async fn a_snooze_wakes_although_the_hidden_mail_cannot_be_listed() {
    let world = World::new(&[("MAILWARDEN_HIDE", "label:missing")]);
    let thread = world
        .fill(1, &["MCP/Snoozed", "MCP/Snoozed/2020-01-02"])
        .remove(0);
    world.fail("sweep_snoozed", json!({})).await;
    assert_eq!(world.demo.thread_labels(&thread), ["INBOX", "UNREAD"]);
}

#[tokio::test]
async fn a_count_that_is_cut_short_does_not_fall_by_the_hidden_matches() {
    let world = World::new(&[HOSTED, HIDE]);
    world.demo.add_label("Health");
    world.fill(160, &["INBOX"]);
    let capped = json!({"query": "in:inbox", "add": ["STARRED"], "maxMessages": 60});
    let mut counts = Vec::new();
    for hidden in [0, 7] {
        world.fill(hidden, &["INBOX", "Health"]);
        let changed = world.call("bulk_modify", capped.clone()).await;
        counts.push(changed["matchedMessages"].clone());
        world
            .call("undo", json!({"undoId": changed["undoId"]}))
            .await;
    }
    assert_eq!(counts, [100, 100]);
}

#[tokio::test]
async fn a_census_cursor_forgets_mail_that_has_become_hidden() {
    let world = World::new(&[HIDE]);
    world.demo.add_label("Health");
    for number in 0..250 {
        let sender = format!("sender{number}@many.example");
        world
            .demo
            .add(Mail::new(&sender, "Note").labels(&["INBOX"]));
    }
    let first = world.call("mailbox_census", json!({})).await;
    let thread = text(&first["senders"][0]["newestThreadId"]);
    world.demo.relabel_thread(thread, &["Health"], &[]);
    let second = world
        .call("mailbox_census", json!({"cursor": first["nextCursor"]}))
        .await;
    assert!(first["nextCursor"].is_string() && !second.to_string().contains(thread));
    assert_eq!([&first["messages"], &second["messages"]], [250, 249]);
}
