//! Which stored runs a caller may still be shown.

use std::collections::HashMap;
use std::sync::Arc;

use askgraph_policies::{Caller, Scope};
use askgraph_runtime::{Attachment, RunId, RuntimeError, Store};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Project;

use crate::footprint::Footprint;

/// The attachment that holds the text of a run's project.
pub const PROJECT_TEXT: &str = "project";
/// The attachment that holds whom a run is for, with what their claims granted then.
pub const CALLER: &str = "caller";
/// The one that names its agent, unless that is the project's default.
pub const AGENT_NAME: &str = "agent";

/// One reader's rights of today, to hold their runs against.
pub struct Clearance<'a> {
    reader: &'a Caller,
    today: &'a Project,
    text: Option<&'a Attachment>,
    /// Most runs share their project, caller and agent, so each such set is judged once.
    verdicts: HashMap<(String, [Option<String>; 2]), Verdict>,
}

#[derive(Clone)]
enum Verdict {
    Open,
    Closed,
    /// The reader lacks a right that this caller had in this project, and a run may not have needed it.
    Narrowed(Caller, Arc<Project>),
}

impl<'a> Clearance<'a> {
    /// With the project's `text`, a run that recorded the same one is cleared without parsing it.
    pub fn new(reader: &'a Caller, today: &'a Project, text: Option<&'a Attachment>) -> Self {
        Self { reader, today, text, verdicts: HashMap::new() }
    }

    /// Whether the reader still has every right that the run needed. It must be one of their own.
    pub async fn allows(&mut self, store: &Store, run: RunId) -> Result<bool, RuntimeError> {
        let (then, project) = match self.verdict(store, run).await? {
            Verdict::Open => return Ok(true),
            Verdict::Closed => return Ok(false),
            Verdict::Narrowed(then, project) => (then, project),
        };
        let Some(used) = Footprint::of(store, run).await? else { return Ok(false) };
        let scopes = scope(self.reader, self.today).zip(scope(&then, &project));
        Ok(scopes
            .is_some_and(|(today, then)| today.covers_answer(&then, &used.ledger, &used.names())))
    }

    /// Whether they still have every right that it had. More steps under its version could use any.
    pub async fn allows_more(&mut self, store: &Store, run: RunId) -> Result<bool, RuntimeError> {
        Ok(matches!(self.verdict(store, run).await?, Verdict::Open))
    }

    async fn verdict(&mut self, store: &Store, run: RunId) -> Result<Verdict, RuntimeError> {
        if self.reader.is_admin() {
            return Ok(Verdict::Open);
        }
        let attached = match store.attachments(run).await {
            Err(RuntimeError::RunNotFound(_)) => return Ok(Verdict::Closed),
            attached => attached?,
        };
        let (Some(text), caller) = (attached.get(PROJECT_TEXT), attached.get(CALLER)) else {
            return Ok(Verdict::Closed);
        };
        let agent = attached.get(AGENT_NAME);
        let key = (text.hash(), [caller, agent].map(|it| it.map(Attachment::hash)));
        let verdict = self.verdicts.get(&key).cloned().unwrap_or_else(|| {
            // A run that names no caller is that of a user of the project file.
            let then = caller.map_or_else(|| Some(self.reader.clone()), recorded_caller);
            then.and_then(|then| self.judge(then, text, agent)).unwrap_or(Verdict::Closed)
        });
        self.verdicts.insert(key, verdict.clone());
        Ok(verdict)
    }

    fn judge(
        &self,
        then: Caller,
        text: &Attachment,
        agent: Option<&Attachment>,
    ) -> Option<Verdict> {
        if then == *self.reader && Some(text) == self.text {
            return Some(Verdict::Open);
        }
        let project = Project::parse(&String::from_utf8_lossy(text.bytes())).ok()?;
        let agent = agent.map(|name| String::from_utf8_lossy(name.bytes()));
        let agent = project.agent(agent.as_deref()).ok()?.clone();
        if self.today.agents.contains_key(&agent.name) {
            self.reader.agent(self.today, Some(&agent.name)).ok()?;
        }
        let project = project.for_agent(&agent);
        let is_covered = match scope(&then, &project) {
            Some(then) => scope(self.reader, self.today)?.covers(&then),
            // It was refused at once, and holds nothing but the question.
            None => true,
        };
        Some(if is_covered { Verdict::Open } else { Verdict::Narrowed(then, Arc::new(project)) })
    }
}

fn scope<'a>(caller: &Caller, project: &'a Project) -> Option<Scope<'a>> {
    Scope::of(caller, project, Language::default()).ok()
}

pub fn recorded_caller(attachment: &Attachment) -> Option<Caller> {
    serde_json::from_slice(attachment.bytes()).ok()
}
