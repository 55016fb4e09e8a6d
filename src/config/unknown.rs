//! Variables that look like settings and are none. A misspelt `MAILWARDEN_READONLY` leaves every tier on.

use super::Environment;
use crate::error::quoted;

const PREFIX: &str = "MAILWARDEN_";
pub(super) const SETTINGS: [&str; 20] = [
    "ACCOUNT",
    "ALLOWED_HOSTS",
    "ALLOWED_ORIGINS",
    "ALLOW_NO_TOKEN",
    "AUTO_SWEEP",
    "BODY_FORMAT",
    "CONFIRM",
    "CREDENTIALS",
    "DEBUG",
    "DIR",
    "DOWNLOAD_DIR",
    "HOST",
    "PROTECT",
    "QUOTA",
    "READONLY",
    "TOKEN",
    "TOKEN_PASSPHRASE",
    "TOKEN_PASSPHRASE_COMMAND",
    "TOOLS",
    "UPSTREAM",
];

/// A warning for each.
pub fn unknown_variables(env: &Environment) -> Vec<String> {
    let mut warnings: Vec<_> = env.names().filter_map(warning).collect();
    warnings.sort();
    warnings
}

fn warning(name: &str) -> Option<String> {
    if name
        .strip_prefix(PREFIX)
        .is_some_and(|setting| SETTINGS.contains(&setting))
    {
        return None;
    }
    let upper = name.to_ascii_uppercase();
    let typed = upper.strip_prefix(PREFIX)?;
    let likeness = SETTINGS.map(|setting| (strsim::sorensen_dice(typed, setting), setting));
    let fix = match likeness
        .into_iter()
        .max_by(|one, other| one.0.total_cmp(&other.0))
    {
        Some((likeness, setting)) if likeness >= 0.6 => format!("Did you mean {PREFIX}{setting}?"),
        _ => "docs/settings.md lists them.".to_owned(),
    };
    Some(format!(
        "{} is not a setting, and has no effect. {fix}",
        quoted(name)
    ))
}
