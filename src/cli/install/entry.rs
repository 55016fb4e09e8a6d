//! What a client needs to start this server as it is set up now, less the secrets.

use std::path::Path;

use crate::config::{BodyFormat, Config, Confirm, Environment, Passphrase, UpstreamKind};
use crate::error::{Error, Result};
use crate::tier::Tiers;

pub const ACCOUNT: &str = "MAILWARDEN_ACCOUNT";

pub struct Entry {
    pub name: String,
    pub command: String,
    pub args: Vec<String>,
    pub settings: Vec<Setting>,
    /// Sentences about what the person still has to do.
    pub advice: Vec<String>,
}

pub struct Setting {
    pub variable: &'static str,
    pub value: String,
    /// A default that was asked for by name is written only over an earlier value.
    pub is_default: bool,
}

impl Entry {
    pub fn new(
        program: &Path,
        config: &Config,
        env: &Environment,
        demo: bool,
        mbox: Option<&Path>,
    ) -> Result<Self> {
        let mut entry = Self {
            name: "mailwarden".to_owned(),
            command: text(program)?,
            args: Vec::new(),
            settings: settings(config, env)?,
            advice: Vec::new(),
        };
        if demo || mbox.is_some() {
            entry.name.push_str("-demo");
            entry.args.push("--demo".to_owned());
            if let Some(mbox) = mbox {
                let found = mbox
                    .metadata()
                    .and_then(|_| std::path::absolute(mbox))
                    .map_err(|cause| {
                        Error::invalid(format!(
                            "--mbox {} cannot be read: {cause}. Check the path.",
                            mbox.display()
                        ))
                    })?;
                entry.args.extend(["--mbox".to_owned(), text(&found)?]);
            }
            return Ok(entry);
        }
        if let Some(account) = config.account.as_ref().map(|account| account.as_str()) {
            // Several clients allow no dot in a server's name.
            let suffix = if account == "demo" {
                "demo-account".to_owned()
            } else {
                account.replace('.', "-dot-")
            };
            entry.name = format!("mailwarden-{suffix}");
            entry.settings.insert(
                0,
                Setting {
                    variable: ACCOUNT,
                    value: account.to_owned(),
                    is_default: false,
                },
            );
        }
        entry.advice = advice(config);
        Ok(entry)
    }

    pub fn sets(&self, variable: &str) -> bool {
        self.settings
            .iter()
            .any(|setting| setting.variable == variable)
    }
}

/// The variables that are set, with paths made absolute: a client starts the server in some other folder.
fn settings(config: &Config, env: &Environment) -> Result<Vec<Setting>> {
    let words = [
        ("MAILWARDEN_TOOLS", config.tiers == Tiers::ALL),
        ("MAILWARDEN_READONLY", !env.switch("MAILWARDEN_READONLY")?),
        ("MAILWARDEN_UPSTREAM", config.upstream == UpstreamKind::Rest),
        (
            "MAILWARDEN_QUOTA",
            config.quota == config.upstream.default_quota(),
        ),
        ("MAILWARDEN_AUTO_SWEEP", !config.auto_sweep),
        (
            "MAILWARDEN_BODY_FORMAT",
            config.body_format == BodyFormat::Reader,
        ),
        ("MAILWARDEN_PROTECT", config.protect.is_none()),
        ("MAILWARDEN_CONFIRM", config.confirm == Confirm::Auto),
        ("MAILWARDEN_DEBUG", !config.debug),
    ];
    let paths = [
        ("MAILWARDEN_DIR", config.home.join(".mailwarden")),
        (
            "MAILWARDEN_CREDENTIALS",
            config.dir.join("credentials.json"),
        ),
        (
            "MAILWARDEN_DOWNLOAD_DIR",
            config.home.join("Downloads").join("mailwarden"),
        ),
    ];
    let mut settings = Vec::new();
    for (variable, is_default) in words {
        settings.extend(env.text(variable)?.map(|value| Setting {
            variable,
            value: value.to_owned(),
            is_default,
        }));
    }
    for (variable, default) in paths {
        if let Some(path) = env.path(variable)? {
            settings.push(Setting {
                variable,
                value: text(&path)?,
                is_default: path == default,
            });
        }
    }
    Ok(settings)
}

fn advice(config: &Config) -> Vec<String> {
    let passphrase = config.passphrase.as_ref().map(|passphrase| match passphrase {
        Passphrase::Given(_) => {
            "MAILWARDEN_TOKEN_PASSPHRASE is a secret, and was not copied. Keep it in a keychain, and add \
             MAILWARDEN_TOKEN_PASSPHRASE_COMMAND to the entry's env."
        }
        Passphrase::Command(_) => {
            "MAILWARDEN_TOKEN_PASSPHRASE_COMMAND was not copied, since a command line can hold a secret. Add it to \
             the entry's env."
        }
    });
    let network = (config.proxy.https.is_some() || config.proxy.roots.is_some()).then_some(
        "HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE are not copied. If the client does not pass them on, add them to the \
         entry's env.",
    );
    let sign_in = (!config.token_path().exists())
        .then(|| format!("To sign in, run: {}", config.auth_command()));
    passphrase
        .into_iter()
        .chain(network)
        .map(str::to_owned)
        .chain(sign_in)
        .collect()
}

fn text(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        Error::invalid(format!(
            "{} is not valid UTF-8, so no client's file can name it. Rename it.",
            path.display()
        ))
    })
}
