//! `askgraph audit`, and a server's care of the trail.

use std::process::ExitCode;

use askgraph_agent::audit::{AuditEntry, AuditFilter};
use askgraph_agent::{Age, Agent, Caller};
use clap::{Args, Subcommand};
use jiff::Timestamp;
use serde_json::json;

use crate::{Outcome, output};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Audit {
    #[command(subcommand)]
    action_on_the_trail: Option<Action>,
    /// Only what this user did
    #[arg(long, value_name = "USER")]
    user: Option<String>,
    /// Such as question, query, model_call, export or refusal. `token.` gives all that begin so
    #[arg(long)]
    action: Option<String>,
    /// Only the entries of this run
    #[arg(long, value_name = "RUN_ID")]
    run: Option<String>,
    /// Only the entries that hold this text
    #[arg(long)]
    text: Option<String>,
    /// From this time on: an age such as 7d, a day in UTC, or 2025-06-18T09:00+08
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<Timestamp>,
    /// How many of the newest entries to show
    #[arg(long, default_value_t = 50)]
    limit: u32,
    /// Print every entry that fits, as one JSON object a line
    #[arg(long, conflicts_with_all = ["limit", "json"])]
    jsonl: bool,
    /// Print one JSON object and nothing else
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Remove old entries
    Prune {
        /// Such as 365d
        #[arg(long, value_name = "AGE")]
        older_than: Age,
    },
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || Timestamp::now().checked_sub(text.parse::<Age>().ok()?.duration()).ok();
    let time = text.parse().or_else(|_| format!("{text}T00:00Z").parse()).ok();
    time.or_else(ago).ok_or("give an age such as 7d, a day, or a time with its offset")
}

pub async fn run(agent: &Agent, audit: Audit) -> Outcome {
    let Audit { action_on_the_trail, user, action, run, text, since, until, limit, jsonl, json } =
        audit;
    if let Some(Action::Prune { older_than }) = action_on_the_trail {
        let removed = agent.prune_audit(&Caller::Owner, older_than).await?;
        match json {
            true => output::json(&json!({"removed": removed})),
            false => output::line(&format!("Entries removed: {removed}.")),
        }
        return Ok(ExitCode::SUCCESS);
    }
    let mut filter =
        AuditFilter { user, action, run_id: run, text, since, until, ..AuditFilter::default() };
    let mut entries = Vec::new();
    while jsonl || entries.len() < limit as usize {
        filter.limit = Some(if jsonl { u32::MAX } else { limit - entries.len() as u32 });
        let page = agent.audit_entries(&Caller::Owner, &filter, None).await?;
        match jsonl {
            true => page.entries.iter().for_each(output::json),
            false => entries.extend(page.entries),
        }
        let Some(before) = page.next_before else { break };
        filter.before = Some(before);
    }
    if !jsonl {
        output::items("entries", &entries, json, |entries| {
            output::table(
                &["time (UTC)", "user", "action", "subject", "detail", "run"],
                entries.iter().map(row),
                &[],
            );
        });
    }
    Ok(ExitCode::SUCCESS)
}

fn row(entry: &AuditEntry) -> Vec<String> {
    let telling =
        ["error", "message", "status", "sql", "tokens", "what"].map(|key| &entry.detail[key]);
    let detail = telling.into_iter().find(|it| !it.is_null()).unwrap_or(&entry.detail);
    let detail = detail.as_str().map_or_else(|| detail.to_string(), str::to_owned);
    let short = |text: &str| output::cut(&text.replace('\n', " "), 50);
    vec![
        entry.at.strftime("%Y-%m-%d %H:%M:%S").to_string(),
        entry.user.clone(),
        entry.action.clone(),
        short(&entry.subject),
        short(&detail),
        entry.run_id.clone().unwrap_or_default(),
    ]
}
