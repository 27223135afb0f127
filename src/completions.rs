//! `askgraph completions`.

use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::output;

const NAME: &str = env!("CARGO_BIN_NAME");

pub fn run(shell: Shell) -> ExitCode {
    // The generators offer hidden commands too, and clap cannot remove one.
    let all = Arguments::command();
    let mut shown = Command::new(NAME)
        .version(env!("CARGO_PKG_VERSION"))
        .args(all.get_arguments())
        .subcommands(all.get_subcommands().filter(|it| !it.is_hide_set()));
    // They also panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut shown, NAME, &mut script);
    output::bytes(&script);
    ExitCode::SUCCESS
}
