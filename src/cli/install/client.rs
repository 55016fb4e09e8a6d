//! The clients, and where each keeps its servers for one user.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::config::Environment;
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Vscode,
    Codex,
    Gemini,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Mac,
    Windows,
}

impl System {
    pub const THIS: Self = match (cfg!(windows), cfg!(target_os = "macos")) {
        (true, _) => Self::Windows,
        (_, true) => Self::Mac,
        _ => Self::Linux,
    };
}

impl Client {
    /// The top-level key that holds the servers.
    pub(super) fn servers_key(self) -> &'static str {
        match self {
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
            Self::ClaudeDesktop | Self::ClaudeCode | Self::Cursor | Self::Gemini => "mcpServers",
        }
    }

    /// Whether an entry has `"type": "stdio"`.
    pub(super) fn names_the_transport(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Cursor | Self::Vscode)
    }

    pub(super) fn config_path(self, system: System, env: &Environment) -> Result<PathBuf> {
        let folder = |variable: &str, default: &[&str]| -> Result<PathBuf> {
            Ok(env.path(variable)?.unwrap_or_else(|| {
                default
                    .iter()
                    .fold(env.home(), |path, name| path.join(name))
            }))
        };
        let applications = || match system {
            System::Linux => folder("XDG_CONFIG_HOME", &[".config"]),
            System::Mac => Ok(env.home().join("Library").join("Application Support")),
            System::Windows => folder("APPDATA", &["AppData", "Roaming"]),
        };
        Ok(match self {
            Self::ClaudeDesktop => {
                let packaged = match system {
                    System::Windows => {
                        packaged_claude(&folder("LOCALAPPDATA", &["AppData", "Local"])?)
                    }
                    System::Linux | System::Mac => None,
                };
                packaged
                    .unwrap_or(applications()?.join("Claude"))
                    .join("claude_desktop_config.json")
            }
            Self::ClaudeCode => folder("CLAUDE_CONFIG_DIR", &[])?.join(".claude.json"),
            Self::Cursor => env.home().join(".cursor").join("mcp.json"),
            Self::Vscode => applications()?.join("Code").join("User").join("mcp.json"),
            Self::Codex => folder("CODEX_HOME", &[".codex"])?.join("config.toml"),
            Self::Gemini => folder("GEMINI_CLI_HOME", &[])?
                .join(".gemini")
                .join("settings.json"),
        })
    }
}

/// Installed as an MSIX package, Claude Desktop has a private copy of its folder, and reads only that.
fn packaged_claude(local_app_data: &Path) -> Option<PathBuf> {
    let packages = fs::read_dir(local_app_data.join("Packages"))
        .ok()?
        .flatten();
    let packages =
        packages.filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"));
    let folders = packages.map(|package| {
        package
            .path()
            .join("LocalCache")
            .join("Roaming")
            .join("Claude")
    });
    folders.filter(|folder| folder.is_dir()).min()
}
