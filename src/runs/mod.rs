//! `askgraph runs`: finds the run that is meant, and hands it to the subcommand.

mod arguments;
mod diff;
mod housekeeping;
mod replay;
mod show;
mod stepper;

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use askgraph_agent::{
    Agent, Caller, ForkRequest, Pruning, RunFilter, RunId, RunStatus, START, StoredRun,
};
use askgraph_runtime::StepPath;

use self::arguments::Action;
pub use self::arguments::Runs;
pub use self::housekeeping::{recover, write_private};
use crate::arguments::View;
use crate::{Outcome, ask, output, telemetry};

type Found<T> = Result<T, Box<dyn std::error::Error>>;

struct Finder<'a> {
    agent: &'a Agent,
    caller: Caller,
}

pub async fn run(agent: &Agent, Runs { action, user, json }: Runs) -> Outcome {
    let finder = Finder { agent, caller: user.map_or(Caller::Owner, Caller::User) };
    let caller = &finder.caller;
    match action {
        Action::List { session, status, before, limit } => {
            let before = before.map(|id| id.parse()).transpose()?;
            let filter = RunFilter { thread: session, principal: None, status, before, limit };
            show::list(&agent.runs(caller, filter).await?, json)
        }
        Action::Show { place, step } => {
            let (run, at) = finder.place(&place).await?;
            match step.as_deref().or(at) {
                Some(step) => show::step(&run, step, json).await,
                None => show::run(&run, json).await,
            }
        }
        Action::State { place } => {
            let (run, step) = finder.place(&place).await?;
            output::value(&run.state(step).await?, json);
            Ok(ExitCode::SUCCESS)
        }
        Action::Step { place } => {
            let (run, step) = finder.place(&place).await?;
            stepper::run(&run, step).await
        }
        Action::Diff { left, right } => {
            let ((left, step), (right, right_step)) =
                (finder.place(&left).await?, finder.place(&right).await?);
            diff::print(&left.compare(step, &right, right_step).await?, json)
        }
        Action::Replay { run, step } => replay::replay(&finder.run(&run).await?, step, json).await,
        Action::Fork { place, edit, session, sql } => {
            let ((run, step), view) = (finder.place(&place).await?, View { json, sql, csv: false });
            let request = ForkRequest {
                step: step.map(str::to_owned),
                edit: edit.unwrap_or_default(),
                session_id: session,
            };
            let pending = run.fork(request, ask::shows_progress(view)).await?;
            ask::conclude(agent, ask::follow(pending).await, view).await
        }
        Action::Resume { run, option, sql } => {
            resume(agent, &finder.run(&run).await?, option, View { json, sql, csv: false }).await
        }
        Action::Cancel { run } => {
            let run = agent.cancel(caller, finder.id(&run).await?).await?;
            housekeeping::report(&run, &format!("Run {} is cancelled.", run.id), json)
        }
        Action::Export { run, output } => {
            housekeeping::export(&finder.run(&run).await?, output, json).await
        }
        Action::Trace(asked) => telemetry::trace(&finder.run(&asked.run).await?, asked, json).await,
        Action::Delete { run } => {
            housekeeping::delete(agent, caller, finder.id(&run).await?, json).await
        }
        Action::Prune { older_than, keep_per_session, unfinished, compact, dry_run } => {
            let pruning = Pruning { older_than, keep_per_session, unfinished, compact, dry_run };
            housekeeping::prune(agent, caller, &pruning, json).await
        }
    }
}

/// `name` is an id or `last`.
pub async fn run_id(agent: &Agent, caller: &Caller, name: &str) -> Found<RunId> {
    if name != "last" {
        return Ok(name.parse()?);
    }
    let newest = agent.runs(caller, RunFilter { limit: 1, ..RunFilter::default() });
    Ok(newest.await?.first().ok_or("there is no run yet")?.id)
}

impl<'a> Finder<'a> {
    async fn id(&self, name: &str) -> Found<RunId> {
        run_id(self.agent, &self.caller, name).await
    }

    async fn run(&self, name: &str) -> Found<StoredRun<'a>> {
        if name == "last" || name.parse::<RunId>().is_ok() {
            return Ok(self.agent.run(&self.caller, self.id(name).await?).await?);
        }
        let file = read_export(name).map_err(|cause| {
            format!("`{name}` is not a run id, and cannot be read as a file: {cause}.")
        })?;
        Ok(self.agent.exported_run(&file).await?)
    }

    async fn place<'p>(&self, place: &'p str) -> Found<(StoredRun<'a>, Option<&'p str>)> {
        match place.rsplit_once('@').filter(|_| !Path::new(place).exists()) {
            Some((run, step)) => Ok((self.run(run).await?, Some(step))),
            None => Ok((self.run(place).await?, None)),
        }
    }
}

fn read_export(path: &str) -> std::io::Result<Vec<u8>> {
    const LARGEST: u64 = 1 << 30;
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    // A pipe has no size until it is read.
    if file.metadata()?.len() > LARGEST
        || file.take(LARGEST + 1).read_to_end(&mut bytes)? as u64 > LARGEST
    {
        return Err(std::io::Error::other("it is larger than 1 GiB"));
    }
    Ok(bytes)
}

fn step_name(path: &StepPath) -> String {
    if *path == StepPath::start() { START.to_owned() } else { path.to_string() }
}

/// With no option, a waiting run asks its question again.
async fn resume(agent: &Agent, run: &StoredRun<'_>, option: Option<String>, view: View) -> Outcome {
    let is_waiting =
        option.is_none() && run.record().status == RunStatus::Paused && !run.record().imported;
    let reply = match run.report().await?.reply.filter(|_| is_waiting) {
        Some(waiting) => waiting,
        None => ask::follow(run.resume(option.as_deref(), ask::shows_progress(view)).await?).await,
    };
    ask::conclude(agent, reply, view).await
}
