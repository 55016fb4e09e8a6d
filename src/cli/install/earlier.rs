//! What a client's file already says about this server, and what the person should know of it.

use serde_json::Value;

use super::entry::{ACCOUNT, Entry};

const PREFIX: &str = "MAILWARDEN_";

/// The `--account` flag that the entry has to keep, since dropping it would point the entry at another mailbox.
pub fn account(servers: &Value, entry: &Entry) -> Option<String> {
    let mut args = args(&servers[&entry.name]);
    let flag = args.find(|arg| arg.split('=').next() == Some("--account"))?;
    let account = flag.strip_prefix("--account=").or_else(|| args.next())?;
    (!entry.sets(ACCOUNT)).then(|| account.to_owned())
}

/// They name settings and never their values, which may be secrets.
pub fn notes(servers: &Value, entry: &Entry) -> Vec<String> {
    let earlier = &servers[&entry.name];
    let is_left_out = |name: &&str| name.starts_with(PREFIX) && !entry.sets(name);
    let in_env = members(&earlier["env"])
        .map(|(name, _)| name)
        .filter(is_left_out);
    let kept = account(servers, entry).map(|name| format!("--account {name}"));
    let kept = kept.into_iter().chain(in_env.map(str::to_owned));
    // As in `env MAILWARDEN_READONLY=1 npx mailwarden`, or after `docker run -e`.
    let assigned = args(earlier)
        .flat_map(str::split_whitespace)
        .filter_map(|word| Some(word.split_once('=')?.0));
    let lost = assigned.filter(is_left_out).map(str::to_owned);
    let others = members(servers)
        .filter(|(name, server)| *name != entry.name && runs_the_npm_package(server));
    let is_off = earlier["enabled"] == false || earlier["disabled"] == true;
    [
        listing("Still in force from the earlier entry", kept),
        listing(
            "Lost with the earlier command line, and to be added to the entry's env",
            lost,
        ),
        listing(
            "Still running the TypeScript mailwarden",
            others.map(|(name, _)| format!("\"{name}\"")),
        ),
        is_off
            .then(|| "The entry is switched off in that file. Switch it on to use it.".to_owned()),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn runs_the_npm_package(server: &Value) -> bool {
    args(server)
        .chain(server["command"].as_str())
        .any(|word| word.contains("npx"))
        && args(server).any(|arg| arg.split('@').next() == Some("mailwarden"))
}

fn listing(title: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items: Vec<_> = items.collect();
    (!items.is_empty()).then(|| format!("{title}: {}.", items.join(", ")))
}

fn args(server: &Value) -> impl Iterator<Item = &str> {
    server["args"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.as_str(), value))
}
