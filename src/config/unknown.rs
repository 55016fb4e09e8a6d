//! Variables that look like settings and are none. A misspelt `MAILWARDEN_READONLY` leaves every tier on.

use super::environment::{Environment, PREFIX};
use crate::error::quoted;

/// The least Sørensen-Dice coefficient at which a setting is suggested.
const MIN_SIMILARITY: f64 = 0.6;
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

/// A warning for each variable that has our prefix and is no setting.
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
    let fix = match nearest_setting(typed) {
        Some(setting) => format!("Did you mean {PREFIX}{setting}?"),
        None => "docs/settings.md lists them.".to_owned(),
    };
    Some(format!(
        "{} is not a setting, and has no effect. {fix}",
        quoted(name)
    ))
}

fn nearest_setting(typed: &str) -> Option<&'static str> {
    let similarity = |setting: &str| strsim::sorensen_dice(typed, setting);
    SETTINGS
        .into_iter()
        .filter(|setting| similarity(setting) >= MIN_SIMILARITY)
        .max_by(|one, other| similarity(one).total_cmp(&similarity(other)))
}
