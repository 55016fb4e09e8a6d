//! A server over a demo mailbox, in this process.

use mailwarden::internals::{Demo, Harness, Mail};
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mailwarden");
pub const REST: (&str, &str) = ("MAILWARDEN_UPSTREAM", "rest");
pub const HOSTED: (&str, &str) = ("MAILWARDEN_UPSTREAM", "google-mcp");
pub const UPSTREAMS: [(&str, &str); 2] = [REST, HOSTED];

pub struct World {
    pub demo: Demo,
    pub server: Harness,
}

impl World {
    pub fn new(settings: &[(&str, &str)]) -> Self {
        Self::over(&Demo::empty(), settings)
    }

    /// A second one over the same mailbox stands for another process. Quota is ample unless `settings` limit it.
    pub fn over(demo: &Demo, settings: &[(&str, &str)]) -> Self {
        let settings = [&[("MAILWARDEN_QUOTA", "100000000")], settings].concat();
        Self { demo: demo.clone(), server: Harness::new(demo, &settings, BINARY).unwrap() }
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.server.call(tool, arguments.clone()).await.unwrap_or_else(|error| panic!("{tool} {arguments}: {error}"))
    }

    /// The `{code, message, retryable}` of a call that has to fail.
    pub async fn fail(&self, tool: &str, arguments: Value) -> Value {
        self.server
            .call(tool, arguments.clone())
            .await
            .map(|result| panic!("{tool} {arguments}: {result}"))
            .unwrap_err()
    }

    /// Adds threads of one message each, and gives their ids, newest first.
    pub fn fill(&self, count: usize, labels: &[&str]) -> Vec<String> {
        let add =
            |_| self.demo.add(Mail::new("Ann Lee <ann@lee.example>", "Hello").text("Hello.").labels(labels)).thread;
        let mut threads: Vec<_> = (0..count).map(add).collect();
        threads.reverse();
        threads
    }
}

/// Whatever a test does, nothing may reach Google that sends or deletes for good.
impl Drop for World {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.demo.forbidden_calls().is_empty());
    }
}

pub fn thread_ids(page: &Value) -> Vec<String> {
    page["threads"].as_array().unwrap().iter().map(|thread| thread["threadId"].as_str().unwrap().to_owned()).collect()
}
