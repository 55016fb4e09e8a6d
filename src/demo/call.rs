//! What a request asks for, whichever service it goes to.

/// A request that has been recognised, and not yet admitted.
pub struct Call {
    /// Such as `threads.get`, `mcp.get_thread` or `token`.
    #[cfg_attr(not(feature = "internals"), allow(dead_code))]
    pub method: String,
    /// In quota units.
    pub price: u32,
    pub effect: Effect,
}

/// What a call does, and so which scopes allow it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    Changes,
    ReadsFilters,
    ChangesFilters,
    /// Sends, drafts, forwards or deletes for good.
    Forbidden,
}

impl Effect {
    pub fn scopes(self) -> &'static [&'static str] {
        match self {
            Self::Reads => &["gmail.readonly", "gmail.modify"],
            Self::ReadsFilters => &["gmail.readonly", "gmail.modify", "gmail.settings.basic"],
            Self::Changes | Self::Forbidden => &["gmail.modify"],
            Self::ChangesFilters => &["gmail.settings.basic"],
        }
    }
}
