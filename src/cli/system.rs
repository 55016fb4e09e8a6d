//! The operating system as a value, so that tests can cover all three.

use std::path::PathBuf;

use crate::config::Environment;
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Mac,
    Windows,
}

impl System {
    pub const THIS: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Mac
    } else {
        Self::Linux
    };

    /// Where other programs keep a user's settings.
    pub fn settings_folder(self, env: &Environment) -> Result<PathBuf> {
        let home = env.home();
        Ok(match self {
            Self::Linux => env.path("XDG_CONFIG_HOME")?.unwrap_or(home.join(".config")),
            Self::Mac => home.join("Library").join("Application Support"),
            Self::Windows => env
                .path("APPDATA")?
                .unwrap_or(home.join("AppData").join("Roaming")),
        })
    }
}
