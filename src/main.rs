use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    restart_without_empty_proxy_entries();
    nodecast::main(env::args_os())
}

/// Go passes over an empty entry in `NO_PROXY`. kube refuses it, and reads it from the environment, which a process
/// cannot safely change for itself.
fn restart_without_empty_proxy_entries() {
    for name in ["NO_PROXY", "no_proxy"] {
        let given = env::var(name).unwrap_or_default();
        let cleaned = given
            .split(',')
            .filter(|entry| !entry.trim().is_empty())
            .collect::<Vec<_>>()
            .join(",");
        if cleaned != given
            && let Ok(program) = env::current_exe()
        {
            let mut arguments = env::args_os();
            drop(
                Command::new(program)
                    .arg0(arguments.next().unwrap_or_default())
                    .args(arguments)
                    .env(name, cleaned)
                    .exec(),
            );
        }
    }
}
