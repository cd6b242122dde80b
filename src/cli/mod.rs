//! The command line.

mod args;
mod check;
mod explain;
mod idle;
mod import;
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

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};
use self::outcome::{Error, Passed};
use crate::api;
use crate::cluster::client::Connection;

/// Runs the `nodecast` command line. The first argument is the program's name.
///
/// The status is 0, 1 when a check fails, and 2 for bad usage or unreadable input.
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    let cli = match Cli::try_parse_from(arguments) {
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
    match execute(cli) {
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

fn execute(cli: Cli) -> Result<Passed, Error> {
    // The API server is the bottleneck, and each further thread would get a heap of its own.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|why| Error::unusable(format!("cannot start: {why}")))?;
    let mut out = output::stdout();
    let passed = runtime.block_on(dispatch(cli.command, &cli.connection, &mut out));
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    out.flush()?;
    passed
}

async fn dispatch(
    command: Command,
    connection: &Connection,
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
            clap_complete::generate(shell, &mut Cli::command(), "nodecast", &mut script);
            out.write_all(&script)?;
            Ok(true)
        }
    }
}
