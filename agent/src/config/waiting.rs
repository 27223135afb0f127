//! Whether a run may go on after the project file has changed. It then keeps its own version.

use std::sync::Arc;

use askgraph_learning::Clearance;
use askgraph_runtime::Attachment;
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::{MetricId, Naming, Outline, Project, Term, Uploads, from_yaml};
use askgraph_state::GraphState;
use serde_json::Value;

use crate::agents::Views;
use crate::projects::{DIALECTS, OpenProject, TEXT};
use crate::{AgentError, StoredRun};

/// A change to these alters how a question is read, and no figure.
const WORDS: [&str; 4] = ["names", "description", "values", "title"];

impl StoredRun<'_> {
    /// The definitions that the run began with, over today's connections and models. Half a run on
    /// others would prove nothing, and one on definitions or rights since withdrawn would mislead.
    pub(crate) async fn unchanged_project(&self) -> Result<Arc<OpenProject>, AgentError> {
        let (today, run) = (self.todays_project().await?, self.record.id);
        let text = self.attached(TEXT).await?;
        if text.as_bytes() == today.text.bytes() {
            return Ok(today);
        }
        let mut then = self.recorded_project().await?;
        let agent =
            then.agent(self.agent_name().await?.as_deref()).map_err(AgentError::UnknownAgent)?;
        let state = self.store.state::<GraphState>(run).await?;
        let change = Change {
            texts: [&text, &today.own_text()],
            projects: [&then, &today.project],
            is_in_progress: self.agent.is_a_worker(),
        };
        if let Some(what) = change.that_bears_on(&state, &agent.name) {
            return Err(AgentError::ProjectChanged(run, what));
        }
        let caller = self.caller_today(&today.project).await?;
        if !Clearance::new(&caller, &today.project, None).allows_more(&self.store, run).await? {
            return Err(AgentError::ProjectChanged(run, "its user's rights".into()));
        }
        then.acting = None;
        Ok(Arc::new(OpenProject {
            project: Arc::new(then),
            text: Attachment::new(&text),
            dialects: Attachment::new(self.attached(DIALECTS).await?),
            version: crate::projects::version_of(&text),
            views: Views::default(),
            sources: today.sources.clone(),
            library: today.library.clone(),
            learning: today.learning.clone(),
            folder: today.folder.clone(),
            models: today.models.clone(),
            location: today.location.clone(),
            makings: today.makings.clone(),
            whole_text: today.whole_text.clone(),
        }))
    }
}

/// From the run's version to today's.
struct Change<'a> {
    texts: [&'a str; 2],
    projects: [&'a Project; 2],
    /// A server has let the run go on, so it keeps its definitions as it would in that server.
    is_in_progress: bool,
}

impl Change<'_> {
    /// The first thing that has changed and that the run may rest on.
    fn that_bears_on(&self, state: &GraphState, agent: &str) -> Option<String> {
        let [(then, uploaded), (today, uploads)] = self.texts.map(Uploads::split);
        let [(then, served), (today, serves)] = [then, today].map(Outline::split);
        if uploaded != uploads || served != serves && !self.is_in_progress {
            return Some("what its sources or uploads define".into());
        }
        let [then, today] = [then, today].map(|it| from_yaml::<Value>(it).unwrap_or_default());
        let [old, new] = self.projects;
        let differs =
            |section: &str, id: &str| meaning(&then[section][id]) != meaning(&today[section][id]);
        let named = |kind: &str, id: &str| format!("the {kind} `{id}`");

        let setting =
            ["timezone", "fiscal_year", "limits"].into_iter().find(|it| then[it] != today[it]);
        let source = old.sources.iter().find(|(id, it)| {
            new.sources.get(*id).is_none_or(|now| place(&now.address) != place(&it.address))
        });
        let dataset = old.datasets.iter().find(|(id, it)| {
            let [then, today] = [&then, &today].map(|file| &file["datasets"][id.as_str()]);
            let mut fields = then["fields"].as_object().into_iter().flatten();
            new.datasets.get(*id).is_none_or(|now| {
                now.source != it.source
                    || now.relation != it.relation
                    || it.fields.iter().any(|id| !now.fields.contains(id))
            }) || ["key", "time", "label", "where"].iter().any(|key| then[key] != today[key])
                || fields.any(|(id, field)| meaning(field) != meaning(&today["fields"][id]))
        });
        let joins = |project: &Project| -> Vec<_> {
            let own = project.joins.iter().filter(|it| old.datasets.contains_key(&it.from));
            own.map(|it| (it.on.clone(), it.preferred)).collect()
        };
        let is_agent_changed = new.agents.get(agent).is_none_or(|now| {
            let was = &old.agents[agent];
            (was.send_rows, &was.datasets, &was.metrics)
                != (now.send_rows, &now.datasets, &now.metrics)
                || [&was.light, &was.heavy] != [&now.light, &now.heavy]
        });

        if self.is_in_progress {
            return (source.map(|(id, _)| named("source", id)))
                .or_else(|| is_agent_changed.then(|| named("agent", agent)));
        }
        let (held, asked) =
            (serde_json::to_string(state).unwrap_or_default(), loose_key(&state.question));
        let is_mentioned = |naming: &Naming| {
            held.contains(&Value::from(&*naming.id).to_string())
                || naming.all().any(|name| asked.contains(&loose_key(&name)))
        };
        let mut metrics = old
            .metrics
            .iter()
            .filter(|(_, it)| is_mentioned(&it.naming))
            .flat_map(|(id, _)| parts(old, id));
        let mut filters = old.filters.values().map(|it| &it.naming).filter(|it| is_mentioned(it));
        let mut rules = old
            .rules
            .keys()
            .filter(|_| state.reconciling.is_some() || held.contains("reconciliation"));

        (setting.map(|it| format!("`{it}`")))
            .or_else(|| source.map(|(id, _)| named("source", id)))
            .or_else(|| dataset.map(|(id, _)| named("dataset", id.as_str())))
            .or_else(|| (joins(old) != joins(new)).then(|| "the joins".into()))
            .or_else(|| is_agent_changed.then(|| named("agent", agent)))
            .or_else(|| {
                metrics
                    .find(|id| differs("metrics", id.as_str()))
                    .map(|id| named("metric", id.as_str()))
            })
            .or_else(|| {
                filters.find(|it| differs("filters", &it.id)).map(|it| named("filter", &it.id))
            })
            .or_else(|| {
                rules
                    .find(|id| differs("reconciliations", id))
                    .map(|id| named("reconciliation", id))
            })
    }
}

fn meaning(entry: &Value) -> Vec<(&String, &Value)> {
    entry
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !WORDS.contains(&key.as_str()))
        .collect()
}

/// The address with any password left out, however that is kept.
fn place(address: &str) -> String {
    match askgraph_sources::is_for_a_server(address) {
        true => askgraph_sources::with_password(address, ""),
        false => address.to_owned(),
    }
}

/// The metric and those inside it.
fn parts<'a>(project: &'a Project, id: &'a MetricId) -> Vec<&'a MetricId> {
    let inner = project[id].formula.terms().into_iter().flat_map(|term| match term {
        Term::Metric(inner) => parts(project, inner),
        Term::Aggregate(_) => Vec::new(),
    });
    [id].into_iter().chain(inner).collect()
}
