use futures::FutureExt;
use futures::future::join_all;
use serde_json::{Value, json};

use super::*;
use crate::auth::testing::{CLIENT_SECRET, World};
use crate::error::Code;
use crate::tier::{SCOPE_MODIFY, SCOPE_SETTINGS};

const ANN: &str = "ann@mail.example";
const BOB: &str = "bob@mail.example";
const PASSPHRASE: (&str, &str) = ("MAILWARDEN_TOKEN_PASSPHRASE", "open sesame");

fn start(settings: &[(&str, &str)]) -> (World, Session) {
    let world = World::new(settings);
    let session = Session::stored(&world.config, world.egress());
    (world, session)
}

fn profile() -> Request<Bytes> {
    Request::get("https://gmail.googleapis.com/gmail/v1/users/me/profile")
        .body(Bytes::new())
        .unwrap()
}

async fn mailbox(session: &Session) -> Result<String> {
    let reply: Value = serde_json::from_slice(session.send(profile()).await?.body()).unwrap();
    Ok(reply["emailAddress"].as_str().unwrap().into())
}

async fn sign_in_encrypted(world: &World, refresh_token: &str, email: &str) {
    let token = Token::from_json(&world.sign_in(refresh_token, email)).unwrap();
    TokenFile::of(&world.config).save(&token).await.unwrap();
}

#[tokio::test]
async fn a_burst_of_requests_shares_one_refresh() {
    let (world, session) = start(&[]);
    world.sign_in("first", ANN);
    for round in 1..=2 {
        let answers = join_all((0..20).map(|_| mailbox(&session))).await;
        assert!(
            answers.iter().all(|answer| answer.as_deref() == Ok(ANN)),
            "{answers:?}"
        );
        assert_eq!(world.google().count("/token"), round);
        world.google().access_tokens.clear();
    }
}

#[tokio::test]
async fn a_refresh_outlives_the_call_that_started_it() {
    let (world, session) = start(&[]);
    world.sign_in("first", ANN);
    assert!(mailbox(&session).now_or_never().is_none());
    assert_eq!(mailbox(&session).await.unwrap(), ANN);
    assert_eq!(world.google().count("/token"), 1);
}

#[tokio::test]
async fn an_access_token_is_renewed_before_it_expires() {
    let (world, session) = start(&[]);
    world.sign_in("first", ANN);
    world.google().token_reply = Some((
        200,
        json!({"access_token": "brief", "expires_in": 30}).to_string(),
    ));
    world
        .google()
        .access_tokens
        .insert("brief".into(), ANN.into());
    mailbox(&session).await.unwrap();
    mailbox(&session).await.unwrap();
    assert_eq!(world.google().count("/token"), 2);
    assert_eq!(world.google().count("/profile"), 2);
}

#[tokio::test]
async fn a_second_401_is_returned() {
    let (world, session) = start(&[]);
    world.sign_in("first", ANN);
    world.google().rejects_every_bearer = true;
    assert_eq!(session.send(profile()).await.unwrap().status(), 401);
    assert_eq!(world.google().count("/profile"), 2);
}

#[tokio::test]
async fn signing_in_and_out_needs_no_restart() {
    let (world, session) = start(&[("MAILWARDEN_ACCOUNT", "work")]);
    let error = mailbox(&session).await.unwrap_err();
    assert_eq!(error.code, Code::NotAuthorized);
    assert!(
        error.message.contains("`mailwarden --auth --account work`"),
        "{error}"
    );

    world.sign_in("first", ANN);
    assert_eq!(mailbox(&session).await.unwrap(), ANN);
    world.sign_in("second", BOB);
    assert_eq!(mailbox(&session).await.unwrap(), BOB);
    TokenFile::of(&world.config).remove().unwrap();
    assert_eq!(
        mailbox(&session).await.unwrap_err().code,
        Code::NotAuthorized
    );
}

#[tokio::test]
async fn each_refusal_of_the_token_endpoint_has_its_code_and_no_secret() {
    let (world, session) = start(&[]);
    world.sign_in("refresh-token-value", ANN);
    let named = |name: &str| json!({"error": name, "error_description": CLIENT_SECRET}).to_string();
    for (status, body, code, retryable, hint) in [
        (
            400,
            named("invalid_grant"),
            Code::NeedsReauth,
            false,
            "`mailwarden --auth`",
        ),
        (
            400,
            r#"{"error":"invalid_grant","error_subtype":"invalid_rapt"}"#.into(),
            Code::NeedsReauth,
            false,
            "Workspace",
        ),
        (
            401,
            named("invalid_client"),
            Code::NeedsReauth,
            false,
            "credentials.json",
        ),
        (
            400,
            named("admin_policy_enforced"),
            Code::NotAuthorized,
            false,
            "administrator",
        ),
        (
            400,
            named("something_new"),
            Code::NotAuthorized,
            false,
            "something_new",
        ),
        (
            400,
            named("refresh-token-value"),
            Code::UpstreamUnavailable,
            true,
            "400",
        ),
        (
            503,
            named("invalid_grant"),
            Code::UpstreamUnavailable,
            true,
            "503",
        ),
        (429, String::new(), Code::RateLimited, true, "429"),
        (
            200,
            "<html>".into(),
            Code::UpstreamUnavailable,
            true,
            "usable token",
        ),
        (
            200,
            "{}".into(),
            Code::UpstreamUnavailable,
            true,
            "usable token",
        ),
        (
            200,
            json!({"access_token": "a", "expires_in": CLIENT_SECRET}).to_string(),
            Code::UpstreamUnavailable,
            true,
            "",
        ),
    ] {
        world.google().token_reply = Some((status, body));
        let error = mailbox(&session).await.unwrap_err();
        assert_eq!((error.code, error.retryable), (code, retryable), "{error}");
        assert!(
            error.message.contains(hint) && !error.message.contains("-value"),
            "{error}"
        );
    }
    world.google().token_reply = None;
    assert_eq!(mailbox(&session).await.unwrap(), ANN);
}

#[tokio::test]
async fn scopes_are_known_without_decrypting_or_connecting() {
    let (world, session) = start(&[PASSPHRASE]);
    assert_eq!(session.known_scopes(), None);
    world.sign_in("first", ANN);
    assert_eq!(session.known_scopes().unwrap(), [SCOPE_MODIFY]);

    sign_in_encrypted(&world, "second", ANN).await;
    assert_eq!(session.known_scopes(), None);
    assert_eq!(session.email().await.unwrap().unwrap(), ANN);
    assert_eq!(session.known_scopes().unwrap(), [SCOPE_MODIFY]);
    assert!(world.google().log.is_empty());

    mailbox(&session).await.unwrap();
    assert_eq!(
        session.known_scopes().unwrap(),
        [SCOPE_MODIFY, SCOPE_SETTINGS]
    );
}

#[tokio::test]
async fn the_generation_changes_with_the_mailbox_and_not_with_the_token() {
    let (world, session) = start(&[PASSPHRASE]);
    let first = session.generation();
    world.sign_in("first", ANN);
    assert_eq!(session.generation(), first);
    TokenFile::of(&world.config).remove().unwrap();
    assert_eq!(session.generation(), first);
    sign_in_encrypted(&world, "second", &ANN.to_uppercase()).await;
    session.email().await.unwrap();
    assert_eq!(session.generation(), first);

    world.sign_in("third", BOB);
    assert_eq!(session.generation(), first + 1);
    world.sign_in("no address", "");
    assert_eq!(session.generation(), first + 2);
    sign_in_encrypted(&world, "not opened", BOB).await;
    assert_eq!(session.generation(), first + 3);
    session.email().await.unwrap();
    assert_eq!(session.generation(), first + 3);
}

#[tokio::test]
async fn the_demo_reads_no_token_file() {
    let world = World::new(&[]);
    world.sign_in("first", ANN);
    world
        .google()
        .grants
        .insert("demo-refresh-token".into(), BOB.into());
    assert_eq!(mailbox(&Session::demo(world.egress())).await.unwrap(), BOB);
}
