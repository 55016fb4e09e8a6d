//! Settings. The environment and the owner's file are read here, once, and nowhere else.

mod account;
mod confirm;
mod encryption;
mod environment;
mod guard;
mod mask;
mod network;
mod owner_file;
mod rule;
#[cfg(test)]
mod tests;
mod warnings;
mod zone;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::account::Account;
pub use self::confirm::{Asking, Confirm};
pub use self::encryption::{Keystore, Passphrase};
pub use self::environment::{Environment, PREFIX};
pub use self::guard::GuardSetting;
pub use self::mask::Mask;
pub use self::network::{Http, Proxy};
use self::owner_file::OwnerFile;
pub use self::rule::{Rule, RuleAction};
pub use self::warnings::warnings;
pub use self::zone::user_zone;
use crate::error::{Error, Result, quoted};
use crate::tier::Tiers;

#[derive(Clone, Debug)]
pub struct Config {
    pub home: PathBuf,
    pub dir: PathBuf,
    pub credentials: PathBuf,
    /// `None` is the default account.
    pub account: Option<Account>,
    pub tiers: Tiers,
    pub passphrase: Option<Passphrase>,
    pub auto_sweep: bool,
    pub download_dir: PathBuf,
    /// A fault here stops only `--http`: other programs set `PORT` too.
    pub http: Result<Http>,
    pub debug: bool,
    /// Units a minute.
    pub quota: u32,
    pub body_format: BodyFormat,
    /// Mail that matches any of these is protected.
    pub protect: Vec<GuardSetting>,
    /// Mail that matches any of these is hidden.
    pub hide: Vec<GuardSetting>,
    pub mask: Mask,
    /// The variable or file that set `mask`, or both.
    pub mask_sources: Vec<String>,
    pub confirm: Confirm,
    /// The same for `confirm`.
    pub confirm_sources: Vec<String>,
    /// In the order in which they run.
    pub rules: Vec<Rule>,
    pub schedule: Schedule,
    pub keystore: Keystore,
    pub upstream: UpstreamKind,
    pub proxy: Proxy,
    pub no_color: bool,
}

/// Whether the system runs the sweep, which may change while a server runs.
#[derive(Clone, Debug)]
pub struct Schedule(Option<PathBuf>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BodyFormat {
    Reader,
    Original,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpstreamKind {
    Rest,
    GoogleMcp,
}

impl Config {
    /// The variables and the owner's file together. `account` is the `--account` flag, which wins over the variable.
    pub fn load(env: &Environment, account: Option<&str>) -> Result<Self> {
        let mut config = Self::read(env, account)?;
        let path = config.owner_file_path(config.account.as_ref());
        let file = OwnerFile::read(&path)?;
        if !file.mask.is_empty() {
            config.mask_sources.push(path.display().to_string());
        }
        if file.confirm.is_some() {
            config.confirm_sources.push(path.display().to_string());
        }
        config.protect.extend(file.protect);
        config.hide.extend(file.hide);
        config.mask = config.mask.union(file.mask);
        config.confirm = Confirm::combine(read_confirm(env)?, file.confirm);
        config.rules = file.rules;
        config.schedule = Schedule(Some(config.schedule_path()));
        Ok(config)
    }

    /// The variables alone. Whatever reaches the owner's mail uses [`Self::load`].
    pub fn read(env: &Environment, account: Option<&str>) -> Result<Self> {
        let home = env.home();
        let dir = env
            .path("MAILWARDEN_DIR")?
            .unwrap_or_else(|| default_dir(&home));
        let account = match account {
            Some(name) => Account::parse(name)?,
            None => Account::parse(env.text("MAILWARDEN_ACCOUNT")?.unwrap_or_default())?,
        };
        let tiers = read_tiers(env)?;
        let upstream = env
            .choice("MAILWARDEN_UPSTREAM", UpstreamKind::WORDS)?
            .unwrap_or(UpstreamKind::Rest);
        Ok(Self {
            credentials: env
                .path("MAILWARDEN_CREDENTIALS")?
                .unwrap_or_else(|| default_credentials(&dir)),
            account,
            tiers,
            passphrase: Passphrase::read(env)?,
            auto_sweep: env.switch("MAILWARDEN_AUTO_SWEEP")?,
            download_dir: env
                .path("MAILWARDEN_DOWNLOAD_DIR")?
                .unwrap_or_else(|| default_download_dir(&home)),
            http: Http::read(env),
            // Any value that is not a no turns it on.
            debug: env.switch("MAILWARDEN_DEBUG").unwrap_or(true),
            quota: read_quota(env, upstream)?,
            body_format: env
                .choice("MAILWARDEN_BODY_FORMAT", BodyFormat::WORDS)?
                .unwrap_or(BodyFormat::Reader),
            protect: read_guard(env, "MAILWARDEN_PROTECT")?,
            hide: read_guard(env, "MAILWARDEN_HIDE")?,
            mask: Mask::parse(&env.list("MAILWARDEN_MASK")?)
                .map_err(|fault| Error::invalid(format!("MAILWARDEN_MASK: {fault}.")))?,
            confirm: Confirm::combine(read_confirm(env)?, None),
            mask_sources: name_if_set(env, "MAILWARDEN_MASK"),
            confirm_sources: name_if_set(env, "MAILWARDEN_CONFIRM"),
            rules: Vec::new(),
            schedule: Schedule(None),
            keystore: Keystore::read(env)?,
            upstream,
            proxy: Proxy::read(env)?,
            no_color: env.is_set("NO_COLOR") || env.text("TERM") == Ok(Some("dumb")),
            home,
            dir,
        })
    }

    pub fn token_path(&self) -> PathBuf {
        self.account_file("token", self.account.as_ref(), "json")
    }

    pub fn owner_file_path(&self, account: Option<&Account>) -> PathBuf {
        self.account_file("config", account, "toml")
    }

    /// The file that `--schedule on` writes, and `off` removes.
    pub fn schedule_path(&self) -> PathBuf {
        self.account_file("schedule", self.account.as_ref(), "json")
    }

    fn account_file(&self, stem: &str, account: Option<&Account>, extension: &str) -> PathBuf {
        match account {
            Some(account) => self
                .dir
                .join(format!("{stem}.{}.{extension}", account.as_str())),
            None => self.dir.join(format!("{stem}.{extension}")),
        }
    }

    /// The command that signs this account in, for messages that name a fix.
    pub fn auth_command(&self) -> String {
        self.command("--auth")
    }

    /// A command line that runs `mode` for this account.
    pub fn command(&self, mode: &str) -> String {
        match &self.account {
            Some(account) => format!("mailwarden {mode} --account {}", account.as_str()),
            None => format!("mailwarden {mode}"),
        }
    }
}

impl Schedule {
    pub fn is_on(&self) -> bool {
        self.0.as_deref().is_some_and(Path::exists)
    }
}

impl BodyFormat {
    const WORDS: &[(&str, Self)] = &[("reader", Self::Reader), ("original", Self::Original)];
}

impl UpstreamKind {
    const WORDS: &[(&str, Self)] = &[("rest", Self::Rest), ("google-mcp", Self::GoogleMcp)];

    pub fn default_quota(self) -> u32 {
        match self {
            Self::Rest => 6_000,
            Self::GoogleMcp => 15_000,
        }
    }
}

pub fn default_dir(home: &Path) -> PathBuf {
    home.join(".mailwarden")
}

pub fn default_credentials(dir: &Path) -> PathBuf {
    dir.join("credentials.json")
}

pub fn default_download_dir(home: &Path) -> PathBuf {
    home.join("Downloads").join("mailwarden")
}

fn read_guard(env: &Environment, variable: &str) -> Result<Vec<GuardSetting>> {
    let Some(query) = env.text(variable)? else {
        return Ok(Vec::new());
    };
    Ok(vec![GuardSetting {
        query: query.to_owned(),
        source: variable.to_owned(),
    }])
}

fn name_if_set(env: &Environment, name: &str) -> Vec<String> {
    if env.is_set(name) {
        vec![name.to_owned()]
    } else {
        Vec::new()
    }
}

fn read_confirm(env: &Environment) -> Result<Option<Confirm>> {
    env.choice("MAILWARDEN_CONFIRM", Confirm::WORDS)
}

fn read_tiers(env: &Environment) -> Result<Tiers> {
    let listed = match env.exact("MAILWARDEN_TOOLS")? {
        Some(list) => Tiers::parse(list)?,
        None => Tiers::ALL,
    };
    if env.switch("MAILWARDEN_READONLY")? {
        return Ok(Tiers::READ);
    }
    Ok(listed)
}

fn read_quota(env: &Environment, upstream: UpstreamKind) -> Result<u32> {
    let Some(text) = env.text("MAILWARDEN_QUOTA")? else {
        return Ok(upstream.default_quota());
    };
    match text.parse::<f64>() {
        Ok(units) if units > 0.0 && units.is_finite() => Ok(units.ceil() as u32),
        _ => Err(Error::invalid(format!(
            "MAILWARDEN_QUOTA is {}. Use a positive number of units a minute, such as 6000.",
            quoted(text)
        ))),
    }
}
