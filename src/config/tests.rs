use super::*;

fn read(pairs: &[(&str, &str)]) -> Result<Config> {
    Config::read(&Environment::of(pairs), None)
}

#[test]
fn a_doubtful_setting_stops_the_start_and_is_named() {
    let doubtful = [
        ("MAILWARDEN_TOOLS", ""),
        ("MAILWARDEN_TOOLS", "reed"),
        ("MAILWARDEN_READONLY", "maybe"),
        ("MAILWARDEN_ACCOUNT", "../x"),
        ("MAILWARDEN_QUOTA", "0"),
        ("MAILWARDEN_QUOTA", "NaN"),
        ("MAILWARDEN_CONFIRM", "ask"),
        ("MAILWARDEN_UPSTREAM", "imap"),
    ];
    for (name, value) in doubtful {
        assert!(
            read(&[(name, value)]).unwrap_err().message.contains(name),
            "{name}={value}"
        );
    }
}

#[test]
fn readonly_wins_over_tools() {
    let config = read(&[
        ("MAILWARDEN_TOOLS", "manage"),
        ("MAILWARDEN_READONLY", "Yes"),
    ])
    .unwrap();
    assert_eq!(config.tiers, Tiers::READ);
}

#[test]
fn the_account_flag_wins_and_selects_its_own_token() {
    let env = Environment::of(&[("MAILWARDEN_ACCOUNT", "home")]);
    assert!(
        Config::read(&env, Some("Work"))
            .unwrap()
            .token_path()
            .ends_with("token.work.json")
    );
    assert!(
        Config::read(&env, Some(""))
            .unwrap()
            .token_path()
            .ends_with("token.json")
    );
}

#[test]
fn the_listener_opens_up_only_when_plainly_told_to() {
    let http = read(&[
        ("MAILWARDEN_HOST", ""),
        ("MAILWARDEN_ALLOW_NO_TOKEN", "true"),
    ])
    .unwrap()
    .http
    .unwrap();
    assert_eq!(
        (http.host.as_str(), http.allow_no_token),
        ("127.0.0.1", false)
    );
    assert!(
        read(&[("PORT", "web")])
            .unwrap()
            .http
            .unwrap_err()
            .message
            .contains("PORT")
    );
}

#[test]
fn debug_is_on_as_anything_but_a_no() {
    for (value, on) in [("verbose", true), ("1", true), ("off", false), ("", false)] {
        assert_eq!(
            read(&[("MAILWARDEN_DEBUG", value)]).unwrap().debug,
            on,
            "{value}"
        );
    }
}

#[test]
fn settings_print_no_secret() {
    let pairs = [
        ("MAILWARDEN_TOKEN_PASSPHRASE", "hunter2"),
        ("MAILWARDEN_TOKEN", "hunter2"),
        ("HTTPS_PROXY", "http://me:hunter2@proxy.example"),
    ];
    assert!(!format!("{:?}", read(&pairs).unwrap()).contains("hunter2"));
}

#[test]
fn a_misspelt_variable_is_named_with_the_setting_that_it_resembles() {
    let warnings = |name| unknown_variables(&Environment::of(&[(name, "hunter2")])).concat();
    for (name, fix) in [
        ("MAILWARDEN_READ_ONLY", "MAILWARDEN_READONLY?"),
        ("MAILWARDEN_PASSPHRASE", "MAILWARDEN_TOKEN_PASSPHRASE?"),
        ("mailwarden_tools", "MAILWARDEN_TOOLS?"),
        ("MAILWARDEN_PORT", "lists them."),
    ] {
        let warning = warnings(name);
        assert!(
            warning.contains(name) && warning.ends_with(fix) && !warning.contains("hunter2"),
            "{warning}"
        );
    }
    assert_eq!(warnings("MAILWARDEN_READONLY") + &warnings("PATH"), "");
}

#[test]
fn the_known_settings_are_those_that_are_read_and_documented() {
    for text in [
        include_str!("mod.rs"),
        include_str!("../../docs/settings.md"),
    ] {
        let after_prefix = text.split("MAILWARDEN_").skip(1);
        let names = after_prefix.filter_map(|rest| {
            rest.split(|c: char| !c.is_ascii_uppercase() && c != '_')
                .next()
        });
        let names: std::collections::BTreeSet<_> = names.filter(|name| !name.is_empty()).collect();
        assert_eq!(Vec::from_iter(names), unknown::SETTINGS);
    }
}
