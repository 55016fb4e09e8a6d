//! Helps a person who has no `credentials.json` yet.

use std::fs;
use std::path::PathBuf;

use crate::auth::Credentials;
use crate::cli::dialogue::Dialogue;
use crate::config::{Config, UpstreamKind};
use crate::error::{Code, Error, Result};

const CONSOLE: &str = "https://console.cloud.google.com";

pub async fn credentials(config: &Config, dialogue: &mut Dialogue) -> Result<Credentials> {
    if let Some(credentials) = Credentials::read(&config.credentials)? {
        return Ok(credentials);
    }
    let place = config.credentials.display();
    if let Some((download, credentials)) = newest_download(config) {
        let project = credentials
            .project
            .as_ref()
            .map(|name| format!(" of the project {name}"))
            .unwrap_or_default();
        dialogue.say(format!(
            "Found an OAuth client{project}: {}",
            download.display()
        ));
        if dialogue.is_terminal
            && dialogue
                .agrees(&format!("Copy it to {place} and use it?"))
                .await
        {
            return Credentials::adopt(&download, &config.credentials).map(|()| credentials);
        }
        dialogue.say(format!("To use it, copy it to {place}. To make another:"));
        dialogue.say("");
    }
    explain(config, dialogue);
    let fix = format!(
        "Follow the steps above, then run `{}` again.",
        config.auth_command()
    );
    Err(Error::new(
        Code::NotAuthorized,
        format!("{place} does not exist. {fix}"),
    ))
}

fn newest_download(config: &Config) -> Option<(PathBuf, Credentials)> {
    let files = fs::read_dir(config.home.join("Downloads")).ok()?.flatten();
    let named = files.filter(|file| {
        file.file_name()
            .to_str()
            .is_some_and(|name| name.starts_with("client_secret") && name.ends_with(".json"))
    });
    let usable =
        named.filter_map(|file| Some((file.path(), Credentials::read(&file.path()).ok()??)));
    usable.max_by_key(|(path, _)| fs::metadata(path).and_then(|found| found.modified()).ok())
}

fn explain(config: &Config, dialogue: &Dialogue) {
    let (api, client) = match config.upstream {
        UpstreamKind::Rest => (
            None,
            "Create a client of the type \"Desktop app\", and download its JSON at once",
        ),
        UpstreamKind::GoogleMcp => (
            Some((
                "Enable the Gmail MCP API",
                "apis/library/gmailmcp.googleapis.com",
            )),
            "Create a \"Desktop app\" client, marked as used by an agent, and download its JSON at once",
        ),
    };
    let steps = [
        Some(("Create a project", "projectcreate")),
        Some(("Enable the Gmail API", "apis/library/gmail.googleapis.com")),
        api,
        Some((
            "Choose \"Get started\", give the app any name, and make its audience External",
            "auth/overview",
        )),
        Some((
            "Choose \"Publish app\", or Google ends each sign-in after 7 days",
            "auth/audience",
        )),
        Some((client, "auth/clients/create")),
    ];
    dialogue.say("mailwarden signs in with an OAuth client of your own, which you make once in Google Cloud:");
    dialogue.say("");
    for (number, (step, page)) in (1..).zip(steps.into_iter().flatten()) {
        dialogue.say(format!("  {number}. {step}:"));
        dialogue.say(format!("     {CONSOLE}/{page}"));
    }
    dialogue.say("");
    dialogue.say(format!(
        "Leave the file in Downloads, or save it as {}.",
        config.credentials.display()
    ));
}
