//! Shows, with no account, that a stale thread index gives false hits for `is:unread` and that `search` gives none.

use std::error::Error;
use std::fmt;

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
    let response = demo
        .respond(request)
        .await
        .ok_or("The demo did not answer.")?;
    let indexed = serde_json::from_slice(response.body())?;
    let index = Score::of(&indexed, "id", &unread);
    println!("threads.list: {index}");

    let server = Harness::new(&demo, &[], "mailwarden")?;
    let arguments = json!({"query": "is:unread", "maxResults": THREADS});
    let found = server
        .call("search", arguments)
        .await
        .map_err(|error| error.to_string())?;
    let search = Score::of(&found, "threadId", &unread);
    println!("mailwarden's search: {search}");

    if index.false_hits == 0 {
        return Err("The stale index gave no false hits, so this shows nothing.".into());
    }
    if search.false_hits > 0 || search.missed > 0 {
        return Err("search did not give just the unread threads.".into());
    }
    Ok(())
}

struct Score {
    hits: usize,
    false_hits: usize,
    missed: usize,
}

impl Score {
    /// Compares the threads in `reply` with those that are really unread.
    fn of(reply: &Value, id_field: &str, unread: &[String]) -> Self {
        let hits = reply["threads"].as_array().cloned().unwrap_or_default();
        let is_found = |thread: &&String| hits.iter().any(|hit| hit[id_field] == **thread);
        let found = unread.iter().filter(is_found).count();
        Self {
            hits: hits.len(),
            false_hits: hits.len() - found,
            missed: unread.len() - found,
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} hits for is:unread, {} false, {} missed",
            self.hits, self.false_hits, self.missed
        )
    }
}
