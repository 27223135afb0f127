//! `askgraph token`.

use std::process::ExitCode;

use askgraph_agent::{Age, Agent, Caller, Former, Token, TokenRequest};
use clap::{Args, Subcommand};
use jiff::Timestamp;

use crate::arguments::ProjectFlag;
use crate::{Outcome, output};

#[derive(Args)]
pub struct Tokens {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    project: ProjectFlag,
    /// Print one JSON object and nothing else
    #[arg(global = true, long)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Make a token and print it. It cannot be shown again
    Create {
        /// A name under `users` in the project file
        #[arg(required_unless_present = "owner")]
        user: Option<String>,
        /// Make it the owner's, who sees everything
        #[arg(long, conflicts_with = "user")]
        owner: bool,
        /// What it is for
        #[arg(long, default_value = "", hide_default_value = true)]
        name: String,
        /// Such as 90d or 12h [default: it lasts until it is revoked]
        #[arg(long, value_name = "AGE")]
        expires_in: Option<Age>,
        /// Where an earlier user of this name was removed: `keep` their chats, uploads and memory for
        /// the same person, or `erase` them for a new one
        #[arg(long, value_parser = ["keep", "erase"])]
        former: Option<String>,
    },
    /// List the project's tokens, without their secrets
    List,
    /// End a token, with the sign-ins and streams that rest on it
    Revoke {
        /// Its id, or the token itself
        id: String,
    },
}

pub async fn run(agent: &Agent, Tokens { action, project, json }: Tokens) -> Outcome {
    match action {
        Action::Create { user, name, expires_in, former, .. } => {
            let former = former.map(|it| if it == "erase" { Former::Erase } else { Former::Keep });
            let (project, request) =
                (project.choice(None), TokenRequest { user, name, expires_in, former });
            let issued = agent.create_token(&project, &Caller::Owner, request, None).await?;
            if json {
                output::json(&issued);
            } else {
                output::line(&issued.token);
                let Token { id, user, .. } = issued.about;
                output::aside(&format!("This is token {id} of {user}. It is not shown again."));
            }
        }
        Action::List => {
            let tokens = agent.tokens(&project.choice(None), &Caller::Owner).await?;
            output::items("tokens", &tokens, json, print);
        }
        Action::Revoke { id } => match agent.revoke_token(&Caller::Owner, &id).await? {
            token if json => output::json(&token),
            Token { id, user, .. } => output::line(&format!("Revoked token {id} of {user}.")),
        },
    }
    Ok(ExitCode::SUCCESS)
}

fn print(tokens: &[Token]) {
    let time = |time: Option<Timestamp>| {
        time.map_or("never".to_owned(), |it| it.strftime("%Y-%m-%d %H:%M UTC").to_string())
    };
    let rows = tokens.iter().cloned().map(|it| {
        let times = [Some(it.created_at), it.expires_at, it.last_used_at].map(time);
        [[it.id, it.user, it.name], times].concat()
    });
    output::table(&["id", "user", "name", "created", "expires", "last used"], rows, &[]);
}
