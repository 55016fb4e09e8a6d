//! Pure reading of hostile input: no network, no mailbox, no MCP.

pub mod charset;
pub mod domain;
pub mod invisible;
pub mod params;
pub mod part;
pub mod raw;
#[cfg(test)]
pub mod testing;
pub mod words;
