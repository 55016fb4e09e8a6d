//! Which changes the person is asked about.

/// What a change needs from the person. Each value is stricter than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asking {
    Never,
    /// Asks where the client can, and goes ahead where it cannot.
    WherePossible,
    /// Asks where the client can, and refuses where it cannot.
    Required,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Confirm {
    /// Trashing or spamming many messages, and making a filter that trashes.
    pub trashing: Asking,
    /// Every opt-out, and every new filter.
    pub opt_outs_and_filters: Asking,
}

impl Confirm {
    pub const AUTO: Self = Self::new(Asking::WherePossible, Asking::Never);

    pub(super) const WORDS: &[(&str, Self)] = &[
        ("auto", Self::AUTO),
        (
            "ask",
            Self::new(Asking::WherePossible, Asking::WherePossible),
        ),
        ("require", Self::new(Asking::Required, Asking::Never)),
        ("off", Self::new(Asking::Never, Asking::Never)),
    ];

    const fn new(trashing: Asking, opt_outs_and_filters: Asking) -> Self {
        Self {
            trashing,
            opt_outs_and_filters,
        }
    }

    /// Everything that the variable or the file asks for. The default holds only where both are silent.
    pub(super) fn combine(variable: Option<Self>, file: Option<Self>) -> Self {
        match (variable, file) {
            (Some(variable), Some(file)) => Self {
                trashing: variable.trashing.max(file.trashing),
                opt_outs_and_filters: variable.opt_outs_and_filters.max(file.opt_outs_and_filters),
            },
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => Self::AUTO,
        }
    }
}
