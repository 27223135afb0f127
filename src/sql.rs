//! `askgraph sql`: a person's SELECT, through the same guard as a model's.

use std::io::Read;

use askgraph_agent::{Agent, Caller, LONGEST_SQL, Question};
use clap::Args;
use jiff::civil::Date;

use crate::Outcome;
use crate::arguments::{ProjectFlag, View};
use crate::ask::{conclude, follow, shows_progress};

#[derive(Args)]
pub struct Sql {
    /// One SELECT over the project's datasets and fields, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    statement: String,
    #[command(flatten)]
    project: ProjectFlag,
    /// Take this day as today
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<Date>,
    /// Run it as one of the project's users instead of its owner
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// Keep the run in this session
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    #[command(flatten)]
    view: View,
}

pub async fn run(agent: &Agent, sql: Sql) -> Outcome {
    let Sql { statement, project, today, user, session, view } = sql;
    let text = if statement == "-" { piped()? } else { statement };
    let caller = user.map_or(Caller::Owner, Caller::User);
    let question = Question { text, session, today, caller, ..Question::default() };
    let pending = agent.ask_sql(&project.choice(today), question, shows_progress(view)).await?;
    conclude(agent, follow(pending).await, view).await
}

fn piped() -> Result<String, Box<dyn std::error::Error>> {
    // A character has up to four bytes, and a mark may come first.
    let (most, mut bytes) = (4 * (LONGEST_SQL + 1), Vec::new());
    if std::io::stdin().take(most as u64 + 1).read_to_end(&mut bytes)? > most {
        return Err(format!("The statement has over {LONGEST_SQL} characters.").into());
    }
    Ok(String::from_utf8(bytes).map_err(|_| "The statement is not UTF-8.")?)
}
