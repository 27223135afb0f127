//! Which stored runs a caller may still be shown.

use std::collections::HashMap;

use askgraph_policies::{Caller, Scope};
use askgraph_runtime::{Attachment, RunId, RuntimeError, Store};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Project;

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
    verdicts: HashMap<(String, [Option<String>; 2]), bool>,
}

impl<'a> Clearance<'a> {
    /// With the project's `text`, a run that recorded the same one is cleared without parsing it.
    pub fn new(reader: &'a Caller, today: &'a Project, text: Option<&'a Attachment>) -> Self {
        Self { reader, today, text, verdicts: HashMap::new() }
    }

    /// Whether the reader still has every right that the run had. It must be one of their own.
    pub async fn allows(&mut self, store: &Store, run: RunId) -> Result<bool, RuntimeError> {
        if self.reader.is_admin() {
            return Ok(true);
        }
        let attached = match store.attachments(run).await {
            Err(RuntimeError::RunNotFound(_)) => return Ok(false),
            attached => attached?,
        };
        let (Some(text), caller) = (attached.get(PROJECT_TEXT), attached.get(CALLER)) else {
            return Ok(false);
        };
        let agent = attached.get(AGENT_NAME);
        let key = (text.hash(), [caller, agent].map(|it| it.map(Attachment::hash)));
        let verdict = self.verdicts.get(&key).copied().unwrap_or_else(|| {
            // A run that names no caller is that of a user of the project file.
            let then = caller.map_or_else(|| Some(self.reader.clone()), recorded_caller);
            then.is_some_and(|then| self.covers(&then, text, agent))
        });
        self.verdicts.insert(key, verdict);
        Ok(verdict)
    }

    fn covers(&self, then: &Caller, text: &Attachment, agent: Option<&Attachment>) -> bool {
        if then == self.reader && Some(text) == self.text {
            return true;
        }
        let Ok(project) = Project::parse(&String::from_utf8_lossy(text.bytes())) else {
            return false;
        };
        let agent = agent.map(|name| String::from_utf8_lossy(name.bytes()));
        let Ok(agent) = project.agent(agent.as_deref()).cloned() else { return false };
        if self.today.agents.contains_key(&agent.name)
            && self.reader.agent(self.today, Some(&agent.name)).is_err()
        {
            return false;
        }
        let project = project.for_agent(&agent);
        let scope = |caller, project| Scope::of(caller, project, Language::default());
        match (scope(self.reader, self.today), scope(then, &project)) {
            (Ok(today), Ok(then)) => today.covers(&then),
            // It was refused at once, and holds nothing but the question.
            (_, Err(_)) => true,
            (Err(_), _) => false,
        }
    }
}

pub fn recorded_caller(attachment: &Attachment) -> Option<Caller> {
    serde_json::from_slice(attachment.bytes()).ok()
}
