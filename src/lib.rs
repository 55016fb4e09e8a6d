//! mailwarden is a program, not a library: its only stable interface is the `mailwarden` command, which is [`run`].

mod auth;
mod call;
mod cli;
mod config;
mod cursor;
mod demo;
mod download;
mod egress;
mod error;
mod extractor;
mod id;
#[doc(hidden)]
pub mod internals;
mod mail;
mod mailbox;
mod optout;
mod output;
mod server;
mod tier;
mod tools;
mod upstream;

pub use cli::run;
