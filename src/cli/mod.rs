//! The command line.

mod args;
mod check;
mod explain;
mod fleet;
mod idle;
mod import;
mod invocation;
mod members;
mod outcome;
mod output;
mod plan;
mod preflight;
mod run;
pub mod selector;
mod summary;
mod values;
mod verify;
mod versions;
mod why;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use self::args::{Cli, Command};
use self::invocation::Invocation;
use self::outcome::{Error, Passed};
use crate::api;
use crate::cluster::client::Connection;
use crate::model::program::PROGRAM;

/// Runs the `nodecast` command line. The first argument is the program's name.
///
/// The status is 0, 1 when a check fails, and 2 for bad usage or unreadable input.
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let invocation = Invocation::new(arguments.first());
    let cli = match parse(&invocation, arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            drop(usage.print());
            return if usage.use_stderr() {
                ExitCode::from(2)
            } else {
                ExitCode::SUCCESS
            };
        }
    };
    // Everyone reads what the controller stores, and another name for its file must not change that.
    if !matches!(cli.command, Command::Run(_)) {
        PROGRAM.rename(invocation.command());
    }
    match execute(cli, &invocation) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            for line in error.lines() {
                output::note(&format!("error: {line}"));
            }
            ExitCode::from(2)
        }
    }
}

fn parse(invocation: &Invocation, arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    let parser = Cli::command().bin_name(invocation.command());
    Cli::from_arg_matches(&parser.try_get_matches_from(arguments)?)
}

fn execute(cli: Cli, invocation: &Invocation) -> Result<Passed, Error> {
    // The API server is the bottleneck, and each further thread would get a heap of its own.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|why| Error::unusable(format!("cannot start: {why}")))?;
    let mut out = output::stdout();
    let passed = runtime.block_on(dispatch(cli.command, &cli.connection, invocation, &mut out));
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    out.flush()?;
    passed
}

async fn dispatch(
    command: Command,
    connection: &Connection,
    invocation: &Invocation,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    match command {
        Command::Run(args) => run::run(connection, args).await,
        Command::Check(args) => check::run(connection, &args, out).await,
        Command::Plan(args) => plan::run(connection, &args, out).await,
        Command::Explain(args) => explain::run(connection, &args, out).await,
        Command::Why(args) => why::run(connection, &args, out).await,
        Command::Idle(args) => idle::run(connection, &args, out).await,
        Command::Verify(args) => verify::run(connection, &args, out).await,
        Command::Import(what) => import::run(connection, &what, out).await,
        Command::Versions(args) => versions::run(connection, &args, out).await,
        Command::Preflight(args) => preflight::run(connection, &args, out).await,
        Command::Crds => {
            output::write_documents(out, &api::definitions())?;
            Ok(true)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Cli::command(),
                &invocation.file_name,
                &mut script,
            );
            out.write_all(&script)?;
            Ok(true)
        }
    }
}
