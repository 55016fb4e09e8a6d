//! `--logout`: removes the account's token, and with `--revoke` ends its grant at Google first.

use super::dialogue::Dialogue;
use crate::auth::{Endpoint, TokenFile};
use crate::config::Config;
use crate::egress::Egress;
use crate::error::{Error, Result};

const CONNECTIONS: &str = "https://myaccount.google.com/connections";

pub async fn run(config: &Config, revoke: bool) -> Result<()> {
    log_out(
        config,
        revoke.then(|| Egress::network(config)).transpose()?,
        Dialogue::on_stdio(),
    )
    .await
}

/// Revokes when it is given a way to Google.
async fn log_out(config: &Config, egress: Option<Egress>, mut dialogue: Dialogue) -> Result<()> {
    let file = TokenFile::of(config);
    let advice = match egress {
        Some(egress) => revoke(&file, &Endpoint::new(config, egress), &mut dialogue)
            .await
            .map(|()| None)?,
        None => Some(format!(
            "Any copy of it still works. To end that too, remove the app at {CONNECTIONS}."
        )),
    };
    if file.remove()? {
        dialogue.say(format!("Removed {}.", file.path().display()));
        advice.iter().for_each(|advice| dialogue.say(advice));
    } else {
        dialogue.say(format!(
            "Nobody is signed in: {} does not exist.",
            file.path().display()
        ));
    }
    Ok(())
}

/// On a failure the file stays, since it is the only means of trying again.
async fn revoke(file: &TokenFile, endpoint: &Endpoint, dialogue: &mut Dialogue) -> Result<()> {
    let kept = |cause: Error| {
        let message = format!(
            "Nothing was revoked or removed. {cause} The app can also be removed at {CONNECTIONS}."
        );
        Error { message, ..cause }
    };
    let Some(token) = file.load().await.map_err(kept)? else {
        return Ok(());
    };
    dialogue.say(format!(
        "Revoking ends all access that {} has given to this Google Cloud project: on every machine, under every \
         account name, and for any other program that uses the project.",
        token.email.as_deref().unwrap_or("this mailbox")
    ));
    if dialogue.is_terminal && !dialogue.agrees("Revoke it?").await {
        return Err(Error::invalid(
            "Nothing was revoked or removed. Without --revoke, only this machine signs out.",
        ));
    }
    let was_live = endpoint.revoke(&token).await.map_err(kept)?;
    dialogue.say(if was_live {
        "Google has revoked the access.".into()
    } else {
        format!("This token was already dead, so nothing was revoked. Other sign-ins are listed at {CONNECTIONS}.")
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::auth::testing::World;

    /// Returns whether it succeeded, the file is left and the grant is left.
    async fn outcome(world: &World, revoke: bool, typed: Option<&str>) -> [bool; 3] {
        let (dialogue, keyboard, mut screen) = Dialogue::scripted(typed.is_some());
        keyboard
            .send(typed.unwrap_or_default().into())
            .await
            .unwrap();
        let done = log_out(&world.config, revoke.then(|| world.egress()), dialogue).await;
        assert_eq!(
            screen.recv().await.unwrap().contains("on every machine"),
            revoke
        );
        [
            done.is_ok(),
            world.token_text().is_some(),
            !world.google().grants.is_empty(),
        ]
    }

    fn signed_in() -> World {
        let world = World::new(&[]);
        world.sign_in("first", "ann@mail.example");
        world
    }

    #[tokio::test]
    async fn logging_out_removes_the_file_and_asks_google_nothing() {
        let world = signed_in();
        for _ in 0..2 {
            assert_eq!(outcome(&world, false, None).await, [true, false, true]);
        }
    }

    #[tokio::test]
    async fn revoking_says_what_it_ends_and_on_a_terminal_needs_a_yes() {
        assert_eq!(
            outcome(&signed_in(), true, Some("\n")).await,
            [false, true, true]
        );
        assert_eq!(
            outcome(&signed_in(), true, Some("Yes\r\n")).await,
            [true, false, false]
        );
        assert_eq!(
            outcome(&signed_in(), true, None).await,
            [true, false, false]
        );
    }

    #[tokio::test]
    async fn the_file_outlives_a_failed_revocation_but_not_a_dead_token() {
        let world = signed_in();
        world.google().token_reply = Some((503, String::new()));
        assert_eq!(outcome(&world, true, None).await, [false, true, true]);
        world.google().token_reply = None;
        world.google().grants.clear();
        assert_eq!(outcome(&world, true, None).await, [true, false, false]);
    }
}
