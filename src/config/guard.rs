//! A query of the owner's that protects or hides mail.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GuardSetting {
    /// Never blank, and not yet parsed.
    pub query: String,
    /// For messages: the variable's name, or a phrase such as `hide on line 2 of /path/config.toml`.
    pub source: String,
}
