//! Hands a URL to the system's browser.

use std::process::{Command, Stdio};

const OPENER: (&str, &[&str]) = if cfg!(windows) {
    // Unlike `start`, this passes through no shell, which would split the URL at each ampersand.
    ("rundll32", &["url.dll,FileProtocolHandler"])
} else if cfg!(target_os = "macos") {
    ("open", &[])
} else {
    ("xdg-open", &[])
};

/// Failing is no fault: the URL has been printed.
pub fn open(url: &str) {
    let mut opener = Command::new(OPENER.0);
    opener
        .args(OPENER.1)
        .arg(url)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // A browser that starts now would keep these for as long as it runs.
    for secret in [
        "MAILWARDEN_TOKEN",
        "MAILWARDEN_TOKEN_PASSPHRASE",
        "MAILWARDEN_TOKEN_PASSPHRASE_COMMAND",
    ] {
        opener.env_remove(secret);
    }
    let _ = opener.spawn();
}
