//! Pure reading of hostile input: no network, no mailbox, no MCP.

pub mod part;
