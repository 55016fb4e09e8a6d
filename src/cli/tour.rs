//! `--tour`: a triage of the demo mailbox, by real MCP calls to a real server, printed for a person to read.

use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};

use super::assemble;
use super::terminal::{Style, say};
use crate::config::{Config, Environment};
use crate::demo::Demo;
use crate::error::{Error, Result};
use crate::output;
use crate::server::Server;

const BAR_WIDTH: u64 = 30;

struct Tour {
    client: RunningService<RoleClient, ()>,
    demo: Demo,
    style: Style,
}

pub async fn run(config: &Config) -> Result<()> {
    // The user's own settings might rule out a step, and the tour is not to wait for quota.
    let settings = Config::read(&Environment::of(&[("MAILWARDEN_QUOTA", "1000000")]), None)?;
    let demo = Demo::builtin();
    let server = Server::new(assemble::over_demo(
        &settings,
        demo.clone(),
        assemble::this_program(),
    )?);
    let client = ().serve(server.serve_in_memory()).await.map_err(|cause| {
        Error::internal(format!("The tour's client could not connect: {cause}."))
    })?;
    let tour = Tour {
        client,
        demo,
        style: Style::new(config.no_color),
    };

    say(
        "A tour of mailwarden, on a made-up mailbox in memory. Each step is a real MCP call; nothing leaves this machine.",
    );
    let census = tour.size_up().await?;
    let waiting = tour.find_who_waits().await?;
    tour.read_hostile_mail().await?;
    let invoice = tour.read_an_invoice().await?;
    tour.put_away(&invoice, &waiting).await?;
    tour.stop_the_noise(&census).await?;
    tour.clean_up_and_undo().await?;
    say(
        "\nNext: `mailwarden --install CLIENT --demo` tries this mailbox in your assistant, and `mailwarden --auth` signs in to yours.",
    );
    Ok(())
}

impl Tour {
    async fn size_up(&self) -> Result<Value> {
        self.heading("What is in this inbox?");
        let census = self.call("mailbox_census", json!({"topN": 8})).await?;
        show(&format!(
            "{} messages in {} threads, {} unread.",
            census["messages"], census["threads"], census["unread"]
        ));
        let largest = census["senders"][0]["messages"]
            .as_u64()
            .unwrap_or(1)
            .max(1);
        for sender in items(&census["senders"]) {
            let length = (sender["messages"].as_u64().unwrap_or(0) * BAR_WIDTH).div_ceil(largest);
            let bar = self.style.accent(&format!(
                "{:width$}",
                "█".repeat(length as usize),
                width = BAR_WIDTH as usize
            ));
            show(&format!(
                "{:24.24} {bar} {:>4}  opt-out: {}",
                text(&sender["name"]),
                sender["messages"].to_string(),
                text(&sender["optOut"])
            ));
        }
        Ok(census)
    }

    /// Returns the first thread's id.
    async fn find_who_waits(&self) -> Result<Value> {
        self.heading("Who is waiting for a reply?");
        let waiting = self
            .call(
                "list_followups",
                json!({"kind": "needs_reply", "query": "is:important", "maxResults": 4}),
            )
            .await?;
        for thread in items(&waiting["threads"]) {
            let from = text(thread.get("lastFrom").unwrap_or(&thread["from"]));
            show(&format!(
                "{:24.24} {:48.48} {} d",
                from.split(" <").next().unwrap_or_default(),
                text(&thread["subject"]),
                thread["waitingDays"]
            ));
        }
        Ok(waiting["threads"][0]["threadId"].clone())
    }

    async fn read_hostile_mail(&self) -> Result<()> {
        self.heading("One message hides an instruction for the assistant.");
        let message = self
            .first_message(r#"subject:"confirm your mailbox settings""#)
            .await?;
        for line in message["plaintextBody"]
            .as_str()
            .unwrap_or_default()
            .lines()
            .filter(|line| !line.is_empty())
        {
            show(&format!("│ {}", output::line(line)));
        }
        show(&format!(
            "The model reads only that. {} concealed characters were withheld.",
            message["hiddenChars"]
        ));
        Ok(())
    }

    /// Returns the thread's id.
    async fn read_an_invoice(&self) -> Result<Value> {
        self.heading("How much is the latest invoice?");
        let message = self.first_message("in:inbox filename:pdf invoice").await?;
        let filename = &message["attachments"][0]["filename"];
        let document = self
            .call(
                "read_attachment",
                json!({"messageId": message["id"], "filename": filename}),
            )
            .await?;
        let total = document["text"]
            .as_str()
            .unwrap_or_default()
            .lines()
            .find(|line| line.contains("Total"));
        show(&format!(
            "{}, from {}: {}",
            text(filename),
            text(&message["from"]),
            output::line(total.unwrap_or("no total found"))
        ));
        Ok(message["threadId"].clone())
    }

    async fn put_away(&self, invoice: &Value, waiting: &Value) -> Result<()> {
        self.heading("Archive the invoice, and snooze a reply that can wait.");
        let archived = self.call("archive", json!({"threadId": invoice})).await?;
        show(&format!(
            "Archived; the undoId is {}.",
            text(&archived["undoId"])
        ));
        let snoozed = self
            .call(
                "snooze",
                json!({"threadId": waiting, "until": "next week 9am"}),
            )
            .await?;
        show(&format!(
            "Snoozed until {}.",
            text(&snoozed["snoozedUntil"])
        ));
        Ok(())
    }

    async fn stop_the_noise(&self, census: &Value) -> Result<()> {
        self.heading("Leave the loudest mailing list.");
        let loudest = items(&census["senders"])
            .find(|sender| sender["optOut"] == "one-click")
            .unwrap_or(&Value::Null);
        let left = self
            .call(
                "unsubscribe",
                json!({"threadId": loudest["newestThreadId"]}),
            )
            .await?;
        let outcome = if left["unsubscribed"] == true {
            "unsubscribed by its signed one-click endpoint".to_owned()
        } else {
            text(&left["reason"])
        };
        show(&format!("{}: {outcome}.", text(&left["from"])));
        Ok(())
    }

    async fn clean_up_and_undo(&self) -> Result<()> {
        self.heading("Trash the old promotions: preview, then apply.");
        let mut order = json!({"query": "category:promotions older_than:30d", "exceptThreadsMatching": "is:starred", "add": ["TRASH"], "maxMessages": 5000, "dryRun": true});
        let before = self.demo.snapshot();
        let preview = self.call("bulk_modify", order.clone()).await?;
        let spared = preview["sparedMessages"].as_u64().unwrap_or(0);
        show(&format!(
            "{} messages would go, {} of them important; {spared} starred are spared.",
            preview["wouldModifyMessages"], preview["breakdown"]["important"]
        ));
        order["dryRun"] = false.into();
        let trashed = self.call("bulk_modify", order).await?;
        show(&format!(
            "{} messages are in Trash.",
            trashed["modifiedMessages"]
        ));

        self.heading("That was a mistake. Undo it.");
        let undone = self
            .call("undo", json!({"undoId": trashed["undoId"]}))
            .await?;
        let verdict = if self.demo.snapshot() == before {
            "Every message has the labels that it had before"
        } else {
            "Some labels differ from before"
        };
        show(&format!(
            "{} messages restored. {verdict}.",
            undone["restoredMessages"]
        ));
        Ok(())
    }

    async fn first_message(&self, query: &str) -> Result<Value> {
        let found = self
            .call("search", json!({"query": query, "maxResults": 1}))
            .await?;
        let mut thread = self
            .call(
                "get_thread",
                json!({"threadId": found["threads"][0]["threadId"]}),
            )
            .await?;
        Ok(thread["messages"][0].take())
    }

    async fn call(&self, tool: &'static str, arguments: Value) -> Result<Value> {
        let spent = self.demo.units();
        let request = CallToolRequestParams::new(tool)
            .with_arguments(arguments.as_object().cloned().unwrap_or_default());
        let result = self
            .client
            .call_tool(request)
            .await
            .map_err(|cause| Error::internal(format!("The tour's {tool} failed: {cause}.")))?;
        show(&self.style.dim(&format!(
            "> {tool} {arguments}  ({} units)",
            self.demo.units() - spent
        )));
        let failed = || {
            Error::internal(format!(
                "The tour's {tool} failed. `mailwarden --demo --call {tool} '{arguments}'` shows why."
            ))
        };
        result.structured_content.ok_or_else(failed)
    }

    fn heading(&self, text: &str) {
        say(&format!("\n{}", self.style.bold(text)));
    }
}

fn show(line: &str) {
    say(&format!("  {line}"));
}

fn text(value: &Value) -> String {
    output::line(value.as_str().unwrap_or_default())
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
