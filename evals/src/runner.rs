//! Runs the cases side by side, each in a session of its own.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use askgraph_agent::{Agent, AgentError, Caller, ProjectChoice};
use askgraph_llm::{Models, Weight};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use crate::recording::{LACKING, Tape};
use crate::trial::{Databases, Trial};
use crate::{Case, CaseReport, EvalError, Recording, Report, Weights};

#[derive(Clone)]
pub struct Settings {
    /// For the cases that name none.
    pub project: ProjectChoice,
    /// How many cases run at once.
    pub jobs: usize,
    pub weights: Weights,
    /// Has the heavy model of this agent, or of the default one, judge each answer's words.
    pub judge: Option<Option<String>>,
    pub record: bool,
    /// Takes rows and models' replies from here, and asks no source.
    pub offline: Option<Arc<Recording>>,
    /// How the commands in the report begin.
    pub program: String,
}

pub struct Evaluation {
    pub report: Report,
    /// Empty unless the settings ask for it.
    pub recording: Recording,
}

struct Shared {
    agent: Agent,
    settings: Settings,
    databases: Databases,
}

impl Settings {
    pub fn new(project: ProjectChoice) -> Self {
        let (weights, program) = (Weights::default(), "askgraph".into());
        Self { project, jobs: 8, weights, judge: None, record: false, offline: None, program }
    }
}

/// `on_case` hears of each case as it ends. The report has them in their own order.
/// Dropping the future starts no more cases.
pub async fn evaluate(
    agent: &Agent,
    caller: &Caller,
    cases: &[Case],
    settings: Settings,
    mut on_case: impl FnMut(&CaseReport),
) -> Result<Evaluation, EvalError> {
    if cases.is_empty() {
        return Err(EvalError::NoCases);
    }
    let (started_at, clock, jobs) = (Timestamp::now(), Instant::now(), settings.jobs.max(1));
    let agent = agent.rehearsal(caller, None).await?;
    let shared = Arc::new(Shared { agent, settings, databases: Databases::default() });
    let drafts =
        tempfile::tempdir().map_err(|it| EvalError::unwritable(&std::env::temp_dir(), it))?;
    let (mut projects, mut work) = (HashMap::new(), Vec::new());
    for case in cases {
        let choice = shared.choice(case, drafts.path())?;
        let name = match &choice {
            ProjectChoice::File(path) => path.to_string_lossy().into_owned(),
            ProjectChoice::Data(address) => address.clone(),
            ProjectChoice::Demo(day) => format!("{day:?}"),
        };
        // One at a time, or the first cases would each draft the same project and be timed with that.
        if !projects.contains_key(&name) {
            let opened = shared.agent.load(&choice).await.map_err(|it| it.to_string());
            let judge = if opened.is_ok() { shared.judge(&choice).await? } else { None };
            projects.insert(name.clone(), opened.map(|()| judge));
        }
        let is_lacking = shared.settings.offline.iter().any(|it| !it.tapes.contains_key(&case.id));
        let lack = is_lacking.then(|| Err(format!("The recording lacks this case. {LACKING}")));
        work.push((
            work.len(),
            case.clone(),
            choice,
            lack.unwrap_or_else(|| projects[&name].clone()),
        ));
    }
    let mut ended = stream::iter(work)
        .map(|(at, case, choice, judge)| {
            let shared = shared.clone();
            tokio::spawn(async move {
                let ended = match judge {
                    Ok(judge) => {
                        shared.run(&case, choice, judge).await.map_err(|it| it.to_string())
                    }
                    Err(cause) => Err(cause),
                };
                (at, ended.unwrap_or_else(|cause| (CaseReport::unrun(&case, cause), None)))
            })
        })
        .buffer_unordered(jobs);
    let (mut reports, mut recording) = (Vec::new(), Recording::default());
    while let Some(joined) = ended.next().await {
        let (at, (report, tape)) =
            joined.unwrap_or_else(|it| std::panic::resume_unwind(it.into_panic()));
        on_case(&report);
        tape.into_iter().for_each(|tape| recording.add(&report.id, tape));
        reports.push((at, report));
    }
    reports.sort_by_key(|(at, _)| *at);
    let reports = reports.into_iter().map(|(_, report)| report).collect();
    let is_offline = shared.settings.offline.is_some();
    Ok(Evaluation {
        report: Report::new(reports, started_at, clock.elapsed(), is_offline),
        recording,
    })
}

impl Shared {
    /// Offline no database can be drafted from, so the recorded draft stands in.
    fn choice(&self, case: &Case, drafts: &Path) -> Result<ProjectChoice, EvalError> {
        let choice = case.project_or(&self.settings.project);
        let (ProjectChoice::Data(_), Some(recording)) = (&choice, &self.settings.offline) else {
            return Ok(choice);
        };
        let hash = recording.tapes.get(&case.id).and_then(|it| it.draft.as_ref());
        let text = hash.and_then(|it| recording.drafts.get(it)).map_or("", String::as_str);
        let file = drafts.join(askgraph_semantic::table::digest(&text) + ".yaml");
        if !file.exists() {
            std::fs::write(&file, text).map_err(|it| EvalError::unwritable(&file, it))?;
        }
        Ok(ProjectChoice::File(file))
    }

    async fn judge(&self, choice: &ProjectChoice) -> Result<Option<Models>, EvalError> {
        let Some(name) = self.settings.judge.as_ref().map(Option::as_deref) else {
            return Ok(None);
        };
        let models = self.agent.models(choice, name).await?.map_err(EvalError::NoJudge)?;
        let project = self.agent.project_of(choice).await?;
        let cause = if models.get(Weight::Heavy).is_none() {
            "no model is set up. Set ASKGRAPH_LLM_URL and ASKGRAPH_LLM_MODEL, or `agents` in the project file."
        } else if project.agent(name).is_ok_and(|it| !it.send_rows) {
            "it would be sent rows, which the agent's `send_rows` forbids."
        } else {
            return Ok(Some(models));
        };
        Err(EvalError::NoJudge(cause.into()))
    }

    async fn run(
        &self,
        case: &Case,
        choice: ProjectChoice,
        judge: Option<Models>,
    ) -> Result<(CaseReport, Option<Tape>), AgentError> {
        let offline = self.settings.offline.as_ref().and_then(|it| it.tapes.get(&case.id).cloned());
        let agent =
            self.agent.rehearsal(&Caller::Owner, offline.clone().map(Tape::stand_in)).await?;
        let project = agent.project_of(&choice).await?;
        let trial = Trial { case, agent, choice, project, databases: &self.databases, offline };
        trial.assess(&self.settings, judge.as_ref().and_then(|it| it.get(Weight::Heavy))).await
    }
}
