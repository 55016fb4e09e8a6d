//! The line with which `--auth` and `--install` end.

use crate::config::Config;

/// `None` if the owner has chosen what to mask already.
pub fn offer(config: &Config) -> Option<String> {
    if !config.mask.is_empty() {
        return None;
    }
    Some(format!(
        r#"To keep sign-in codes and reset links from the model, put mask = ["codes", "links"] at the top of {}; hide = "QUERY" there keeps whole conversations from it."#,
        config.owner_file_path(config.account.as_ref()).display()
    ))
}
