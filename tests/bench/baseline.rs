//! The same jobs by fetching every thread in full, straight from the demo.

use std::time::Instant;

use bytes::Bytes;
use futures::{StreamExt, stream};
use mailwarden::internals::Demo;
use serde_json::{Value, json};

use crate::jobs::ROUND_TRIP;
use crate::meter::grouped;

/// As many as mailwarden ever has.
const IN_FLIGHT: usize = 24;
const LIST_PAGE: usize = 500;
const BATCH: usize = 1_000;

pub enum Baseline {
    NewestThreads(usize),
    Thread(String),
    /// Too slow to run: that many threads are listed and fetched, and that many messages changed.
    Computed {
        threads: usize,
        changed: usize,
    },
}

impl Baseline {
    /// Units, requests and seconds, as cells of a table.
    pub async fn cells(self, demo: &Demo) -> String {
        demo.clear_log();
        let began = Instant::now();
        match self {
            Self::NewestThreads(count) => fetch_newest(demo, count).await,
            Self::Thread(id) => fetch(demo, id).await,
            Self::Computed { threads, changed } => return computed(demo, threads, changed).await,
        }
        let [units, requests] =
            [demo.units(), demo.requests()].map(|count| grouped(count as usize));
        format!(
            "{units} | {requests} | {:.2}",
            began.elapsed().as_secs_f64()
        )
    }
}

/// Makes one request of each kind, to learn its price.
async fn computed(demo: &Demo, threads: usize, changed: usize) -> String {
    let id = demo.matching("in:anywhere").swap_remove(0).id;
    ask(demo, "threads?maxResults=1", None).await;
    fetch(demo, demo.matching_threads("in:anywhere").swap_remove(0)).await;
    ask(
        demo,
        "messages/batchModify",
        Some(json!({"ids": [id], "removeLabelIds": ["SPAM"]})),
    )
    .await;
    let (pages, batches) = (threads.div_ceil(LIST_PAGE), changed.div_ceil(BATCH));
    let counts = [pages, threads, batches];
    let units = demo
        .log()
        .iter()
        .zip(counts)
        .map(|(request, count)| request.units as usize * count)
        .sum();
    let time =
        ROUND_TRIP * (pages + threads.div_ceil(IN_FLIGHT) + batches.div_ceil(IN_FLIGHT)) as u32;
    format!(
        "{}† | {}† | {}†",
        grouped(units),
        grouped(counts.iter().sum()),
        grouped(time.as_secs() as usize)
    )
}

async fn fetch_newest(demo: &Demo, count: usize) {
    let listed = ask(
        demo,
        &format!("threads?q=in:inbox&maxResults={count}"),
        None,
    )
    .await;
    let ids = listed["threads"]
        .as_array()
        .unwrap()
        .iter()
        .map(|thread| thread["id"].as_str().unwrap().to_owned());
    stream::iter(ids)
        .for_each_concurrent(IN_FLIGHT, |id| fetch(demo, id))
        .await;
}

async fn fetch(demo: &Demo, thread: String) {
    ask(demo, &format!("threads/{thread}?format=full"), None).await;
}

async fn ask(demo: &Demo, target: &str, body: Option<Value>) -> Value {
    let request = http::Request::builder()
        .method(if body.is_some() { "POST" } else { "GET" })
        .uri(format!(
            "https://gmail.googleapis.com/gmail/v1/users/me/{target}"
        ))
        .header("authorization", "Bearer bench")
        .body(body.map_or(Bytes::new(), |body| body.to_string().into()));
    let response = demo.respond(request.unwrap()).await.unwrap();
    assert!(response.status().is_success(), "{target}: {response:?}");
    serde_json::from_slice(response.body()).unwrap_or_default()
}
