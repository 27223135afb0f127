//! `askgraph sql`: a person's SELECT, through the same guard as a model's.

use askgraph_agent::{Agent, Caller, Question};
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
    let text =
        if statement == "-" { std::io::read_to_string(std::io::stdin())? } else { statement };
    let caller = user.map_or(Caller::Owner, Caller::User);
    let question = Question { text, session, today, caller, ..Question::default() };
    let pending = agent.ask_sql(&project.choice(today), question, shows_progress(view)).await?;
    conclude(agent, follow(pending).await, view).await
}
