//! `--check`: tries each link of the set-up, and names the fix for each fault.

use std::process::ExitCode;

use super::assemble;
use super::terminal::say;
use crate::auth::{self, ClientKind, Credentials, TokenFile, TokenKind};
use crate::call::Call;
use crate::config::{Config, UpstreamKind};
use crate::error::{Error, Result};
use crate::output;

#[derive(Default)]
struct Findings {
    faults: usize,
}

impl Findings {
    fn ok(&self, text: &str) {
        say(&format!("ok     {}", output::line(text)));
    }

    fn note(&self, text: &str) {
        say(&format!("note   {}", output::line(text)));
    }

    fn fault(&mut self, text: &str) {
        self.faults += 1;
        say(&format!("FAULT  {}", output::line(text)));
    }

    /// Returns whether it went well.
    fn record(&mut self, result: Result<String>) -> bool {
        match &result {
            Ok(text) => self.ok(text),
            Err(error) => self.fault(&error.message),
        }
        result.is_ok()
    }
}

pub async fn run(config: &Config) -> ExitCode {
    let mut findings = Findings::default();
    let account = config
        .account
        .as_ref()
        .map_or("the default", |account| account.as_str());
    say(&format!(
        "mailwarden {}; account: {account}; tiers: {}",
        env!("CARGO_PKG_VERSION"),
        config.tiers
    ));
    let token = token(config);
    match credentials(config) {
        Ok(Some(text)) => findings.ok(&text),
        Ok(None) if token.is_ok() => findings.note(&format!(
            "There is no {}. The token works without it, but signing in again needs it.",
            config.credentials.display()
        )),
        Ok(None) => findings.fault(&format!(
            "There is no {}. `{}` explains how to get it.",
            config.credentials.display(),
            config.auth_command()
        )),
        Err(error) => findings.fault(&error.message),
    }
    let has_token = findings.record(token);
    for file in auth::exposed_files(config) {
        let path = file.path.display();
        let text = format!(
            "Other users can reach {path} (mode {:o}). Run: chmod {:o} '{path}'",
            file.mode, file.wanted
        );
        // Google does not treat a desktop client's secret as one, and a folder shows only names.
        if file.path == config.token_path() {
            findings.fault(&text)
        } else {
            findings.note(&text)
        }
    }
    if has_token && let Err(error) = live(config, &mut findings).await {
        findings.fault(&error.message);
    }
    let others = auth::other_accounts(config);
    if !others.is_empty() {
        let names: Vec<_> = others
            .iter()
            .map(|other| {
                other
                    .as_ref()
                    .map_or("the default", |account| account.as_str())
            })
            .collect();
        findings.note(&format!(
            "Other accounts: {}. Check one with --account NAME.",
            names.join(", ")
        ));
    }
    if config.upstream == UpstreamKind::Rest {
        findings.note(
            "From 2027-02-01, Google's terms require tools that an AI model drives to use Google's own MCP server, not the REST \
             API. MAILWARDEN_UPSTREAM=google-mcp does; see docs/upstreams.md.",
        );
    }
    say(&if findings.faults == 0 {
        "All is well.".to_owned()
    } else {
        format!("Faults to fix: {}.", findings.faults)
    });
    if findings.faults == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

fn credentials(config: &Config) -> Result<Option<String>> {
    Ok(Credentials::read(&config.credentials)?.map(|credentials| {
        let kind = if matches!(credentials.kind, ClientKind::Web) {
            "web"
        } else {
            "desktop"
        };
        format!(
            "Credentials: a {kind} client, in {}",
            config.credentials.display()
        )
    }))
}

fn token(config: &Config) -> Result<String> {
    let path = config.token_path();
    let kind = match TokenFile::of(config).kind()? {
        None => {
            return Err(Error::invalid(format!(
                "There is no token in {}. Run `{}`.",
                path.display(),
                config.auth_command()
            )));
        }
        Some(TokenKind::Encrypted) => "encrypted".to_owned(),
        Some(TokenKind::Plain) if config.passphrase.is_some() => {
            format!(
                "not encrypted although a passphrase is set (`{}` encrypts it)",
                config.auth_command()
            )
        }
        Some(TokenKind::Plain) => "not encrypted".to_owned(),
    };
    Ok(format!("Token: {kind}, in {}", path.display()))
}

async fn live(config: &Config, findings: &mut Findings) -> Result<()> {
    let toolbox = assemble::over_google(config)?;
    let through = if config.upstream == UpstreamKind::Rest {
        "Gmail's REST API"
    } else {
        "Google's MCP server"
    };
    let address = toolbox
        .mailbox()
        .await
        .probe(&Call::unattended("check"))
        .await;
    findings.record(address.map(|address| {
        format!(
            "Reached {} through {through}",
            address.as_deref().unwrap_or("the mailbox")
        )
    }));
    let Some(granted) = toolbox.session().known_scopes() else {
        return Ok(());
    };
    let missing = auth::missing_scopes(config.tiers, &granted);
    if missing.is_empty() {
        findings.ok("The token's scopes cover the tiers");
    } else {
        findings.fault(&format!(
            "The token lacks {}. Run `{}` and tick every box, or narrow MAILWARDEN_TOOLS.",
            missing.join(" and "),
            config.auth_command()
        ));
    }
    if let Some(warning) = toolbox.wide_token() {
        findings.note(&warning);
    }
    Ok(())
}
