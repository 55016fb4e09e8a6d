//! The command line as typed.

use std::path::PathBuf;

use clap::{ArgGroup, Parser};
use clap_complete::Shell;

use super::install::Client;

const EXAMPLES: &str = "\
Examples:
  mailwarden --tour                          See a triage of the demo mailbox; needs no account
  mailwarden --auth                          Sign in to Gmail
  mailwarden --install claude-desktop        Add the server to a client
  mailwarden --check                         Find out why it does not work
  mailwarden --demo --call search '{\"query\": \"is:unread\"}'
  MAILWARDEN_TOOLS=read mailwarden --account work --auth

Settings are environment variables, such as MAILWARDEN_TOOLS, MAILWARDEN_PROTECT and
MAILWARDEN_TOKEN_PASSPHRASE; docs/settings.md lists them all.";

const MODES: [&str; 10] = [
    "stdio",
    "http",
    "tour",
    "auth",
    "install",
    "check",
    "call",
    "sweep",
    "logout",
    "completions",
];

/// A Gmail MCP server that lets an AI assistant triage a mailbox, and cannot send mail or delete it for good.
#[derive(Parser)]
#[command(name = "mailwarden", version, after_help = EXAMPLES)]
#[command(group(ArgGroup::new("mode").args(MODES)))]
pub struct Flags {
    /// Serve MCP over standard input and output (the default)
    #[arg(long, help_heading = "Modes")]
    pub stdio: bool,
    /// Serve MCP over HTTP at /mcp; needs MAILWARDEN_TOKEN
    #[arg(long, help_heading = "Modes")]
    pub http: bool,
    /// Walk through a triage of the demo mailbox
    #[arg(long, help_heading = "Modes")]
    pub tour: bool,
    /// Sign in to Gmail
    #[arg(long, help_heading = "Modes")]
    pub auth: bool,
    /// Add the server to a client's configuration
    #[arg(
        long,
        value_name = "CLIENT",
        ignore_case = true,
        help_heading = "Modes"
    )]
    pub install: Option<Client>,
    /// Check the set-up, and name the fix for each fault
    #[arg(long, visible_alias = "doctor", help_heading = "Modes")]
    pub check: bool,
    /// Call one tool, and print its result as JSON
    #[arg(long, num_args = 1..=2, value_names = ["TOOL", "JSON"], action = clap::ArgAction::Set, help_heading = "Modes")]
    pub call: Option<Vec<String>>,
    /// Wake the snoozes that are due, and exit
    #[arg(long, help_heading = "Modes")]
    pub sweep: bool,
    /// Remove the token
    #[arg(long, help_heading = "Modes")]
    pub logout: bool,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", help_heading = "Modes")]
    pub completions: Option<Shell>,

    /// Use this account's token, instead of MAILWARDEN_ACCOUNT's
    #[arg(long, value_name = "NAME")]
    pub account: Option<String>,
    /// Use a built-in mailbox, in memory, with no account and no network
    #[arg(long, conflicts_with_all = ["auth", "logout", "check", "sweep", "completions"])]
    pub demo: bool,
    /// With --demo: load an mbox file, or a folder of .eml files, instead
    #[arg(long, value_name = "PATH", conflicts_with = "tour")]
    pub mbox: Option<PathBuf>,
    /// With --auth: replace a token that is for another mailbox
    #[arg(long)]
    pub force: bool,
    /// With --auth: only print the address to open
    #[arg(long)]
    pub no_browser: bool,
    /// With --auth: the port that the browser is sent back to
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// With --install: show the entry, and change nothing
    #[arg(long)]
    pub print: bool,
    /// With --logout: also end the access at Google, on every machine
    #[arg(long)]
    pub revoke: bool,
}

impl Flags {
    /// A flag that was given without the one that it belongs to, and that one.
    pub fn stray(&self) -> Option<(&'static str, &'static str)> {
        let pairs = [
            (self.mbox.is_some() && !self.demo, "--mbox", "--demo"),
            (self.force && !self.auth, "--force", "--auth"),
            (self.no_browser && !self.auth, "--no-browser", "--auth"),
            (
                self.port.is_some() && self.http,
                "--port",
                "--auth; --http takes its port from PORT",
            ),
            (self.port.is_some() && !self.auth, "--port", "--auth"),
            (self.print && self.install.is_none(), "--print", "--install"),
            (self.revoke && !self.logout, "--revoke", "--logout"),
        ];
        pairs
            .into_iter()
            .find(|(stray, ..)| *stray)
            .map(|(_, flag, owner)| (flag, owner))
    }
}

/// The first paragraph of clap's report and its tip, on one line.
pub fn in_one_line(error: &clap::Error) -> String {
    let report = error.to_string();
    let paragraphs = report.split("\n\n").filter(|text| {
        text.starts_with("error: ") || text.trim_start().starts_with("tip: a similar")
    });
    let sentences: Vec<_> = paragraphs
        .map(|text| {
            text.trim_start_matches("error: ")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect();
    format!("{}. See mailwarden --help.", sentences.join("; "))
}
