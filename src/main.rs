//! mailwarden, a Gmail MCP server that cannot send mail or delete it for good.
//!
//! A call comes in through `server`, is fitted to its schema in `tools`, and runs as one of the `jobs`. A job reads
//! through the `reader` and writes through `changes`. Both work on an `upstream`, whose every request passes the
//! checkpoint in `egress`. The result leaves through `output`, which sanitizes and fences it.
//! `docs/architecture.md` has the map.

fn main() -> std::process::ExitCode {
    mailwarden::run()
}
