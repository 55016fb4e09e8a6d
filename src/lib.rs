//! mailwarden is a program, not a library: its only stable interface is the `mailwarden` command, which is [`run`].

mod auth;
mod call;
mod changes;
mod cli;
mod config;
mod cursor;
mod demo;
mod distinct;
mod download;
mod egress;
mod error;
mod extractor;
mod id;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod jobs;
mod mail;
mod optout;
mod output;
mod reader;
mod server;
#[cfg(test)]
mod tests;
mod tier;
mod tools;
mod upstream;

pub use cli::run;
