//! `askgraph secret`.

use std::io::{IsTerminal, Read};
use std::process::ExitCode;

use askgraph_agent::{Agent, Caller, LONGEST_SECRET};
use clap::Subcommand;
use serde_json::json;

use crate::{Outcome, output};

#[derive(Subcommand)]
pub enum Secret {
    /// Store the value on standard input, in place of any earlier one
    Set { name: String },
    /// List the secrets, without their values
    List {
        #[arg(long)]
        json: bool,
    },
    /// Remove a secret
    Remove { name: String },
    /// Encrypt all secrets under a new key, or under the first in ASKGRAPH_SECRETS_KEY
    RotateKey,
}

pub async fn run(agent: &Agent, command: Secret) -> Outcome {
    let owner = &Caller::Owner;
    match command {
        Secret::Set { name } => {
            let stored = agent.set_secret(owner, &name, &value()?).await?;
            output::line(&format!("Stored. In the project file, write {}", stored.reference));
        }
        Secret::List { json: true } => {
            output::json(&json!({"secrets": agent.secrets(owner).await?}))
        }
        Secret::List { json: false } => {
            let rows = agent.secrets(owner).await?.into_iter().map(|it| {
                let key = if it.is_readable { it.key_id } else { it.key_id + " (cannot be read)" };
                vec![it.name, format!("{:.0}", it.saved_at), key]
            });
            output::table(&["secret", "saved", "key"], rows, &[]);
        }
        Secret::Remove { name } => {
            agent.remove_secret(owner, &name).await?;
            output::line("Removed.");
        }
        Secret::RotateKey => {
            let done = agent.rotate_secrets_key(owner).await?;
            output::line(&format!(
                "All secrets ({}) are now under the key {}.",
                done.secrets, done.key_id
            ));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Never an argument, which other users and the shell's history would see.
fn value() -> std::io::Result<String> {
    if std::io::stdin().is_terminal() {
        let terminal = dialoguer::console::Term::stderr();
        terminal.write_str("Value: ")?;
        return terminal.read_secure_line();
    }
    let text = std::io::read_to_string(std::io::stdin().take(LONGEST_SECRET as u64 + 3))?;
    Ok(text.trim_end_matches(['\r', '\n']).to_owned())
}
