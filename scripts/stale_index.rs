//! Shows, with no account, that a stale thread index gives false hits for `is:unread` and that `search` gives none.

use std::error::Error;

use bytes::Bytes;
use mailwarden::internals::{Demo, Harness, Mail};
use serde_json::{Value, json};

const THREADS: usize = 100;
const UNREAD_EVERY: usize = 8;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let demo = Demo::empty();
    let mut unread = Vec::new();
    for number in 0..THREADS {
        let thread = demo
            .add(Mail::new("news@daily.example", &format!("Issue {number}")).text("News."))
            .thread;
        if number % UNREAD_EVERY == 0 {
            unread.push(thread);
        } else {
            demo.relabel_thread(&thread, &[], &["UNREAD"]);
            demo.make_stale_unread(&thread);
        }
    }
    println!(
        "Of {THREADS} threads, {} are unread. The thread index has not seen the others being read.",
        unread.len()
    );

    let url = format!(
        "https://gmail.googleapis.com/gmail/v1/users/me/threads?q=is:unread&maxResults={THREADS}"
    );
    let request = http::Request::get(url)
        .header("authorization", "Bearer demo")
        .body(Bytes::new())?;
    let indexed = serde_json::from_slice(
        demo.respond(request)
            .await
            .ok_or("The demo did not answer.")?
            .body(),
    )?;
    let (index_false, _) = judge("threads.list", &indexed, "id", &unread);

    let server = Harness::new(&demo, &[], "mailwarden")?;
    let found = server
        .call(
            "search",
            json!({"query": "is:unread", "maxResults": THREADS}),
        )
        .await;
    let search_wrong = judge(
        "mailwarden's search",
        &found.map_err(|error| error.to_string())?,
        "threadId",
        &unread,
    );
    if index_false == 0 || search_wrong != (0, 0) {
        return Err("The proof failed: the index has to give false hits, and search just the unread threads.".into());
    }
    Ok(())
}

/// Prints and gives the number of false hits, and of unread threads that were missed.
fn judge(source: &str, reply: &Value, id: &str, unread: &[String]) -> (usize, usize) {
    let hits = reply["threads"].as_array().map_or(&[][..], Vec::as_slice);
    let right = unread
        .iter()
        .filter(|thread| hits.iter().any(|hit| hit[id] == **thread))
        .count();
    let (wrong, missed) = (hits.len() - right, unread.len() - right);
    println!(
        "{source}: {} hits for is:unread, {wrong} false, {missed} missed",
        hits.len()
    );
    (wrong, missed)
}
