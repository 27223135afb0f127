//! Forks a run, and keeps an edit from getting around the gates.

use askgraph_runtime::{Fork, Launch, StepPath};
use askgraph_state::GraphState;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{START, StoredRun, owner_only, step_path};
use crate::ask::{check_session, new_session};
use crate::projects::{DIALECTS, TEXT};
use crate::{AgentError, Language, Pending, Question};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ForkRequest {
    /// The last step to keep. With none the fork begins at the start.
    pub step: Option<String>,
    /// A JSON merge patch for the state after that step.
    pub edit: Map<String, Value>,
    /// With none the fork begins a session of its own, so that follow-ups to its origin stay so.
    pub session_id: Option<String>,
}

impl StoredRun<'_> {
    /// Runs the steps after one again as a new run, for the same caller and on today's data.
    ///
    /// From the start it takes today's project file. From a later step that file must be unchanged.
    pub async fn fork(&self, request: ForkRequest, watch: bool) -> Result<Pending, AgentError> {
        let ForkRequest { step, mut edit, session_id } = request;
        check_session(session_id.as_deref())?;
        let (run, step) = (self.record.id, step_path(step.as_deref().unwrap_or(START))?);
        let is_start = step == StepPath::start();
        let project =
            if is_start { self.todays_project().await? } else { self.unchanged_project().await? };
        let session = session_id.unwrap_or_else(new_session);
        let launch = if is_start {
            let caller = self.caller_today(&project.project).await?;
            self.agent
                .launch(&project, caller, self.agent_name().await?.as_deref(), &session)
                .await?
        } else {
            self.launch(&project, &session).await?
        };
        let mut launch = launch
            .thread(&session)
            .attach(TEXT, project.text.clone())
            .attach(DIALECTS, project.dialects.clone());

        // Rows from two moments must not meet in one answer, so every query is made again.
        let mut fork =
            Fork::after(run, step.clone()).reusing(|kind| matches!(kind, "clock" | "session"));
        let detail = json!({"step": step, "edited": Vec::from_iter(edit.keys())});
        if !edit.is_empty() {
            owner_only(&self.reader, "edit a run's state")?;
            let state = self.store.state_after(run, &step).await?;
            check_fields(&edit, &editable(&state, is_start), &step)?;
            if let Some(question) = edited_question(&edit, &state)? {
                edit.entry("language").or_insert(json!(Language::of(&question)));
                edit.insert("question".into(), json!(question));
                launch = launch.title(question);
            }
            fork = fork.edit(edit.into());
        }
        self.agent.audit_run(&self.reader, "run.fork", run, detail).await?;
        let launch = self.agent.claimed_run().await?.into_iter().fold(launch, Launch::id);
        Ok(Pending::new(launch.fork(fork).await?, session, watch))
    }
}

/// The fields that the gates are still to see, and that no later step overwrites or has relied on.
fn editable(state: &GraphState, is_start: bool) -> Vec<&'static str> {
    let is_open = state.contract.is_none()
        && state.explored.is_empty()
        && state.halt.is_none()
        && state.presentation.is_none();
    let fields = [
        ("question", is_start && state.request.is_none()),
        ("as_of", is_start),
        ("language", true),
        ("explain_only", !state.is_sql || state.clock.is_none()),
        ("proposal", state.proposal.is_some() && state.clarification.is_none()),
    ];
    fields.into_iter().filter(|(_, is_due)| is_open && *is_due).map(|(name, _)| name).collect()
}

fn check_fields(
    edit: &Map<String, Value>,
    editable: &[&str],
    step: &StepPath,
) -> Result<(), AgentError> {
    let Some(field) = edit.keys().find(|field| !editable.contains(&field.as_str())) else {
        return Ok(());
    };
    let step = if *step == StepPath::start() { START.to_owned() } else { step.to_string() };
    Err(AgentError::NotEditable { field: field.clone(), step })
}

/// Holds the edit to the limits of any question, and returns its text if that is new.
fn edited_question(
    edit: &Map<String, Value>,
    state: &GraphState,
) -> Result<Option<String>, AgentError> {
    let text = edit.get("question").map(|text| text.as_str().unwrap_or_default().trim().to_owned());
    let today = edit.get("as_of").and_then(|day| Date::deserialize(day).ok());
    Question {
        text: text.clone().unwrap_or_else(|| state.question.clone()),
        today,
        ..Question::default()
    }
    .check(state.is_sql)?;
    Ok(text)
}
