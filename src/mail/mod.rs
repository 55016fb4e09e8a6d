//! Pure reading of hostile input: no network, no mailbox, no MCP.

pub mod address;
pub mod attachment;
pub mod authentication;
pub mod body;
pub mod charset;
mod cms;
mod contrast;
pub mod domain;
pub mod glyph;
pub mod html;
pub mod invisible;
mod lexer;
pub mod list;
pub mod lookalike;
pub mod mask;
pub mod params;
pub mod part;
pub mod people;
mod pgp;
pub mod query;
pub mod quotes;
pub mod raw;
pub mod reader;
mod redirect;
pub mod signals;
pub mod subject;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod unsubscribe;
mod uuencode;
pub mod words;
