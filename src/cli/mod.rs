//! The modes of the command line, and its exit codes: 0 for success, 1 for a failure, 2 for a wrong command line.

pub mod assemble;
mod check;
mod dialogue;
mod flags;
mod install;
mod logging;
mod logout;
mod one_call;
mod sign_in;
mod terminal;
mod tour;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser};

use self::flags::Flags;
use self::terminal::{complain, deliver};
use crate::config::{Config, Environment, unknown_variables};
use crate::demo::Demo;
use crate::error::{Error, Result};
use crate::extractor;
use crate::server::{self, Server};
use crate::tier::Tier;
use crate::tools::Toolbox;

const WRONG_COMMAND_LINE: u8 = 2;

/// Runs the `mailwarden` command with this process's arguments and environment.
pub fn run() -> ExitCode {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|first| first == extractor::FLAG)
    {
        return extractor::serve();
    }
    let flags = match Flags::try_parse() {
        Ok(flags) => flags,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            complain(&flags::in_one_line(&error));
            return WRONG_COMMAND_LINE.into();
        }
    };
    if let Some((flag, owner)) = flags.stray() {
        complain(&format!("{flag} goes with {owner}. See mailwarden --help."));
        return WRONG_COMMAND_LINE.into();
    }
    start(flags).unwrap_or_else(|error| {
        complain(&error.message);
        ExitCode::FAILURE
    })
}

fn start(flags: Flags) -> Result<ExitCode> {
    if let Some(shell) = flags.completions {
        let mut script = Vec::new();
        clap_complete::generate(
            shell,
            &mut Flags::command(),
            env!("CARGO_PKG_NAME"),
            &mut script,
        );
        return deliver(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS);
    }
    let env = Environment::of_process();
    let config = Config::read(&env, flags.account.as_deref())?;
    unknown_variables(&env)
        .iter()
        .for_each(|warning| complain(warning));
    if let Some(client) = flags.install {
        return install::run(
            client,
            &config,
            &env,
            flags.demo,
            flags.mbox.as_deref(),
            flags.print,
        )
        .map(|()| ExitCode::SUCCESS);
    }
    if !flags.tour {
        logging::start(config.debug);
    }
    // The work is nearly all waiting, and each further thread costs memory.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build();
    let runtime = runtime.map_err(|cause| Error::internal(format!("Cannot start: {cause}.")))?;
    let result = runtime.block_on(run_mode(&flags, &config));
    // A read of standard input cannot be interrupted, and must not keep the process alive.
    runtime.shutdown_background();
    result
}

async fn run_mode(flags: &Flags, config: &Config) -> Result<ExitCode> {
    match flags {
        Flags { check: true, .. } => return Ok(check::run(config).await),
        Flags { sweep: true, .. } => return one_call::sweep(&toolbox(flags, config)?).await,
        Flags {
            call: Some(words), ..
        } => return one_call::run(&toolbox(flags, config)?, words).await,
        Flags { tour: true, .. } => tour::run(config).await?,
        Flags { logout: true, .. } => logout::run(config, flags.revoke).await?,
        &Flags {
            auth: true,
            force,
            no_browser,
            port,
            ..
        } => {
            sign_in::run(
                config,
                sign_in::Options {
                    force,
                    no_browser,
                    port,
                },
            )
            .await?
        }
        _ => serve(flags, config).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn serve(flags: &Flags, config: &Config) -> Result<()> {
    let toolbox = toolbox(flags, config)?;
    if !flags.demo {
        toolbox.warn_of_wide_token();
    }
    let server = Server::new(toolbox);
    if config.auto_sweep && config.tiers.has(Tier::Manage) {
        tokio::spawn(server.clone().keep_sweeping());
    } else if config.auto_sweep {
        tracing::warn!("MAILWARDEN_AUTO_SWEEP has no effect without the manage tier.");
    }
    if flags.http {
        return server::http::serve(server, &config.http.clone()?).await;
    }
    if std::io::stdin().is_terminal() {
        tracing::info!(
            "Waiting for an MCP client on standard input. To look around instead, try --tour or --help."
        );
    }
    server
        .serve_lines(Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()))
        .await
}

fn toolbox(flags: &Flags, config: &Config) -> Result<Arc<Toolbox>> {
    if !flags.demo {
        return assemble::over_google(config);
    }
    let demo = flags
        .mbox
        .as_deref()
        .map_or_else(|| Ok(Demo::builtin()), Demo::load)?;
    assemble::over_demo(config, demo, assemble::this_program())
}
