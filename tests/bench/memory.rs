//! What many reads of a large attachment hold together.

use futures::future::join_all;
use mailwarden::internals::{Delivery, Demo, Harness};
use serde_json::{Value, json};

use crate::BINARY;
use crate::jobs::ROUND_TRIP;
use crate::meter::Level;

pub const COLUMNS: &[&str] = &["Calls at once", "Attachment MB", "Peak MB"];
const MEGABYTES: usize = 20;

pub fn measure(at_once: usize) {
    let demo = Demo::empty();
    let line = "The figures of one day, as the machine wrote them\n";
    let file = line.repeat(MEGABYTES * 1_000_000 / line.len());
    // As raw mail, since the demo composes any other anew for each request, and that would count here.
    let headers = "From: ann@lee.example\nContent-Disposition: attachment; filename=log.txt\n\n";
    let thread = demo.add(Delivery::raw(headers.to_owned() + &file)).thread;
    demo.set_latency(ROUND_TRIP);
    let server = Harness::new(&demo, &[("MAILWARDEN_QUOTA", "100000000")], BINARY).unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let read = server
            .call("get_thread", json!({"threadId": thread}))
            .await
            .unwrap();
        let listed = &read["messages"][0]["attachments"][0];
        let arguments =
            json!({"messageId": listed["messageId"], "attachmentId": listed["attachmentId"]});
        let level = Level::now();
        let calls = (0..at_once).map(|_| read_in_turn(&server, &arguments));
        for result in join_all(calls).await {
            assert_eq!(result["size"], listed["size"]);
        }
        println!("| {at_once} | {MEGABYTES} | {} |", level.peak_above());
    });
}

/// On a slow machine a call's time may be up before its turn comes, and then it is made again, as a client would.
async fn read_in_turn(server: &Harness, arguments: &Value) -> Value {
    loop {
        match server.call("read_attachment", arguments.clone()).await {
            Ok(result) => return result,
            Err(error) => assert_eq!(error["code"], "rate_limited", "{error}"),
        }
    }
}
