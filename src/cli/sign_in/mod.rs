//! `--auth`: takes a person from no token to a saved one, and says what they got.

mod browser;
mod first_run;
#[cfg(test)]
mod tests;

use std::time::Duration;

use secrecy::ExposeSecret;

use super::dialogue::Dialogue;
use crate::auth::consent::{Answer, Consent, Granted, Page, Stray};
use crate::auth::{Endpoint, TokenFile, TokenKind, identity, missing_scopes};
use crate::config::{Config, UpstreamKind};
use crate::egress::Egress;
use crate::error::{Code, Error, Result};
use crate::tier::{SCOPE_SETTINGS, Tiers};

const PATIENCE_MINUTES: u64 = 5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub force: bool,
    pub no_browser: bool,
    pub port: Option<u16>,
}

struct SignIn<'a> {
    config: &'a Config,
    options: Options,
    endpoint: Endpoint,
    file: TokenFile,
}

pub async fn run(config: &Config, options: Options) -> Result<()> {
    sign_in(
        config,
        options,
        Egress::network(config)?,
        Dialogue::on_stdio(),
    )
    .await
}

async fn sign_in(
    config: &Config,
    options: Options,
    egress: Egress,
    mut dialogue: Dialogue,
) -> Result<()> {
    let credentials = first_run::credentials(config, &mut dialogue).await?;
    let file = TokenFile::of(config).unlocked().await?;
    let attempt = SignIn {
        config,
        options,
        endpoint: Endpoint::new(config, egress),
        file,
    };
    let mut consent = Consent::begin(&credentials, config.tiers.scopes(), options.port).await?;
    attempt.invite(&consent, &dialogue).await;

    let outcome = async {
        let answer = attempt.wait(&mut consent, &mut dialogue).await?;
        attempt
            .keep(consent.redeem(&attempt.endpoint, answer).await?)
            .await
    };
    let outcome = outcome.await;
    let failure = |error: &Error| {
        Page::new(
            "mailwarden is not signed in",
            [error.message.clone(), "Nothing was saved.".into()],
        )
    };
    consent
        .finish(&outcome.as_ref().map_or_else(failure, Page::clone))
        .await;
    let report = outcome?;
    dialogue.say(format!("{}.", report.heading));
    report
        .paragraphs
        .iter()
        .for_each(|paragraph| dialogue.say(paragraph));
    Ok(())
}

impl SignIn<'_> {
    async fn invite(&self, consent: &Consent, dialogue: &Dialogue) {
        if let Some(warning) = self.foresee_refusal().await {
            dialogue.say(format!("Warning: this sign-in may not be saved. {warning}"));
            dialogue.say("");
        }
        let url = consent.url();
        dialogue.say("Open this link, choose your account, and tick every box:");
        dialogue.say("");
        dialogue.say(&url);
        dialogue.say("");
        dialogue.say("Google may warn that the app is unverified. It is your own: choose Advanced, and go on.");
        dialogue.say("A browser on another machine ends on a page that cannot load. Paste that page's address here.");
        if !self.options.no_browser {
            browser::open(&url);
        }
    }

    /// The guard decides at the end, on the file as it is then, but the person should not find out only then.
    async fn foresee_refusal(&self) -> Option<String> {
        if self.options.force {
            return None;
        }
        match self.file.load().await {
            Err(error) => Some(error.message),
            Ok(Some(_)) if self.config.upstream == UpstreamKind::GoogleMcp => Some(format!(
                "Google's MCP server does not tell whose mailbox a token opens, so while {} still works, only --force \
                 replaces it.",
                self.file.path().display()
            )),
            Ok(_) => None,
        }
    }

    async fn wait(&self, consent: &mut Consent, dialogue: &mut Dialogue) -> Result<Answer> {
        let answer = async {
            loop {
                // At the end of input the second branch is switched off, and the first goes on waiting.
                let line = tokio::select! {
                    answer = consent.visited() => return answer,
                    Some(line) = dialogue.hear() => line,
                };
                match consent.pasted(&line) {
                    Ok(answer) => return answer,
                    Err(_) if line.trim().is_empty() => {}
                    Err(Stray::NoAnswer) => {
                        dialogue.say("That has no code in it. Paste the last page's whole address.")
                    }
                    Err(Stray::OtherSignIn) => dialogue
                        .say("That is cut short, or from another sign-in. Use the link above."),
                }
            }
        };
        tokio::time::timeout(Duration::from_secs(PATIENCE_MINUTES * 60), answer)
            .await
            .map_err(|_| {
                self.failed(
                    Code::NotAuthorized,
                    &format!("No answer came from the browser in {PATIENCE_MINUTES} minutes"),
                )
            })
    }

    /// Saves the token if it is of use and may replace the file, and reports on it.
    async fn keep(&self, granted: Granted) -> Result<Page> {
        let Granted {
            mut token,
            access_token,
            lasts,
        } = granted;
        let scopes = token.scopes.clone().unwrap_or_default();
        if !missing_scopes(Tiers::READ, &scopes).is_empty() {
            return Err(self.failed(
                Code::InsufficientScope,
                "The box that gives access to your mail was not ticked",
            ));
        }
        let address = identity::address(
            &self.endpoint,
            self.config.upstream,
            access_token.expose_secret(),
        )
        .await;
        token.email = address.clone().ok().flatten();
        if !self.options.force {
            let verdict =
                identity::guard(&self.file, &token, &self.endpoint, self.config.upstream).await;
            verdict.map_err(|refusal| match &address {
                Err(cause) => Error {
                    message: format!("{refusal} {cause}"),
                    ..refusal
                },
                Ok(_) => refusal,
            })?;
        }
        let kind = self.file.save(&token).await?;

        let encrypted = if kind == TokenKind::Encrypted {
            "encrypted"
        } else {
            "not encrypted"
        };
        let mut notes = vec![format!(
            "The token is in {} ({encrypted}).",
            self.file.path().display()
        )];
        notes.extend(match &address {
            Ok(Some(_)) => None,
            Ok(None) => Some(
                "Google's MCP server does not tell whose mailbox this is, so no address is stored."
                    .into(),
            ),
            Err(cause) => Some(format!(
                "Warning: the mailbox could not be read yet. {cause}"
            )),
        });
        notes.extend(
            missing_scopes(self.config.tiers, &scopes)
                .into_iter()
                .map(|scope| self.unticked(scope)),
        );
        notes.extend(lasts.map(|lasts| self.expiry(lasts)));
        let account = self
            .config
            .account
            .as_ref()
            .map(|it| format!(" --account {}", it.as_str()))
            .unwrap_or_default();
        notes.push(format!(
            "Next, `mailwarden --check{account}` tests it, and `mailwarden --install CLIENT{account}` connects a client."
        ));
        Ok(Page::new(
            token.email.map_or("Signed in".into(), |address| {
                format!("Signed in as {address}")
            }),
            notes,
        ))
    }

    fn unticked(&self, scope: &str) -> String {
        let lost = if scope == SCOPE_SETTINGS {
            "the filter tools are off"
        } else {
            "mail can be read but not changed"
        };
        let (name, command) = (
            scope.rsplit('/').next().unwrap_or(scope),
            &self.endpoint.auth_command,
        );
        format!(
            "Warning: the box for {name} was not ticked, so {lost}. Run `{command}` again to add it."
        )
    }

    fn expiry(&self, lasts: Duration) -> String {
        let (days, command) = (
            (lasts.as_secs_f64() / 86_400.0).round(),
            &self.endpoint.auth_command,
        );
        if days != 7.0 {
            let hours = lasts.as_secs().div_ceil(3600);
            return format!(
                "Warning: Google limits this sign-in to about {hours} h. Run `{command}` again when it ends."
            );
        }
        format!(
            "Warning: this sign-in ends in 7 days, because the app is in \"Testing\". Publish it at \
             https://console.cloud.google.com/auth/audience (it need not be verified), then run `{command}` again."
        )
    }

    fn failed(&self, code: Code, why: &str) -> Error {
        Error::new(
            code,
            format!("{why}. Run `{}` again.", self.endpoint.auth_command),
        )
    }
}
