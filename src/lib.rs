//! mailwarden is a program, not a library: this crate's only stable interface is the `mailwarden` command.
#![allow(dead_code)]

mod auth;
mod cli;
mod config;
mod demo;
mod download;
mod egress;
mod error;
mod extractor;
mod id;
mod mail;
mod mailbox;
mod optout;
mod output;
mod server;
mod tier;
mod tools;
mod upstream;
