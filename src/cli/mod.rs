//! The command line.

mod args;
mod explain;
mod idle;
mod import;
mod outcome;
mod output;
mod plan;
mod preflight;
mod run;
mod scene;
pub mod selector;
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
            error
                .lines()
                .iter()
                .for_each(|line| output::note(&format!("error: {line}")));
            ExitCode::from(2)
        }
    }
}

fn execute(
    Cli {
        command,
        connection,
    }: Cli,
) -> Result<Passed, Error> {
    // The API server is the bottleneck, and each further thread would get a heap of its own.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|why| Error::unusable(format!("cannot start: {why}")))?;
    let mut out = output::stdout();
    let passed = runtime.block_on(async {
        match command {
            Command::Run(args) => run::run(&connection, args).await,
            Command::Plan(args) => plan::run(&connection, &args, &mut out).await,
            Command::Explain(args) => explain::run(&connection, &args, &mut out).await,
            Command::Why(args) => why::run(&connection, &args, &mut out).await,
            Command::Idle(args) => idle::run(&connection, &args, &mut out).await,
            Command::Verify(args) => verify::run(&connection, &args, &mut out).await,
            Command::Import(what) => import::run(&connection, &what, &mut out).await,
            Command::Versions(args) => versions::run(&connection, &args, &mut out).await,
            Command::Preflight(args) => preflight::run(&connection, &args, &mut out).await,
            Command::Crds => {
                api::definitions()
                    .iter()
                    .try_for_each(|crd| write!(out, "---\n{}", output::yaml(crd)?))?;
                Ok(true)
            }
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "nodecast", &mut script);
                out.write_all(&script)?;
                Ok(true)
            }
        }
    });
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    out.flush()?;
    passed
}
