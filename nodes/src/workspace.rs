//! The artifacts of a chat, for the steps of a later run in it.
//!
//! A step reads them inside an effect, so that its run replays after they are gone:
//!
//! ```text
//! context.try_effect("artifact", &id, |world| async move { world.artifact(env, id).await })
//! ```
//!
//! It makes new ones by returning them in [`Update::outputs`](askgraph_state::Update).

use askgraph_learning::AGENT_NAME;
pub use askgraph_learning::PROJECT_TEXT;
use askgraph_learning::{Clearance, PROJECT_PATH};
use askgraph_runtime::{RunFilter, RunId, RunRecord, RuntimeError, Store};
use askgraph_state::{About, Artifact, ArtifactId, GraphState};

use crate::{Env, World};

impl World {
    /// Those of the chat's last `runs` runs, newest first.
    pub async fn artifacts(&self, env: &Env, runs: u32) -> Result<Vec<About>, RuntimeError> {
        let (thread, principal) = (Some(self.session.clone()), Some(env.caller.principal()));
        let filter = RunFilter { thread, principal, limit: runs, ..RunFilter::default() };
        let mut all = Vec::new();
        for run in self.store.runs(&filter).await? {
            all.extend(self.permitted(env, run.id).await?.into_iter().map(|it| it.about));
        }
        Ok(all)
    }

    /// `None` unless it is the caller's, in this chat, and needed no right that they have lost.
    pub async fn artifact(
        &self,
        env: &Env,
        id: ArtifactId,
    ) -> Result<Option<Artifact>, RuntimeError> {
        Ok(self.permitted(env, id.run).await?.into_iter().find(|it| it.about.id == id))
    }

    async fn permitted(&self, env: &Env, id: RunId) -> Result<Vec<Artifact>, RuntimeError> {
        let Some(run) = self.own_run(env, id).await? else { return Ok(Vec::new()) };
        // What one agent fetched is not shown to another's models.
        let agent = self.store.attachment(id, AGENT_NAME).await?;
        let agent = agent.as_ref().map(|name| String::from_utf8_lossy(name.bytes()));
        if !env.project.agent(agent.as_deref()).is_ok_and(|it| it.name == env.agent.name) {
            return Ok(Vec::new());
        }
        let is_allowed = self.clearance(env).allows(&self.store, id).await?;
        if is_allowed { artifacts_of(&self.store, &run).await } else { Ok(Vec::new()) }
    }

    pub(crate) fn clearance<'a>(&'a self, env: &'a Env) -> Clearance<'a> {
        Clearance::new(&env.caller, &env.project, Some(&self.project_text))
    }

    /// Those of the caller's runs that needed no right which the caller has lost.
    pub(crate) async fn still_open(
        &self,
        env: &Env,
        runs: Vec<RunRecord>,
    ) -> Result<Vec<RunRecord>, RuntimeError> {
        let (mut clearance, mut open) = (self.clearance(env), Vec::new());
        for run in runs {
            if clearance.allows(&self.store, run.id).await? {
                open.push(run);
            }
        }
        Ok(open)
    }

    /// The run, if it is still there, and is the caller's in this chat and this project.
    pub(crate) async fn own_run(
        &self,
        env: &Env,
        id: RunId,
    ) -> Result<Option<RunRecord>, RuntimeError> {
        let Some(run) = if_kept(&self.store, id).await? else { return Ok(None) };
        let is_own = run.thread.as_ref() == Some(&self.session)
            && run.principal == Some(env.caller.principal())
            && self.store.attachment(id, PROJECT_PATH).await?.as_ref() == Some(&self.project_path);
        Ok(is_own.then_some(run))
    }
}

/// It checks no rights. A parent whose run has been removed is no longer named.
pub async fn artifacts_of(store: &Store, run: &RunRecord) -> Result<Vec<Artifact>, RuntimeError> {
    if !run.status.has_ended() {
        return Ok(Vec::new());
    }
    let mut all = store.state::<GraphState>(run.id).await?.artifacts(run);
    for Artifact { about, .. } in &mut all {
        for parent in std::mem::take(&mut about.parents) {
            about.parents.extend(if_kept(store, parent.run).await?.map(|_| parent));
        }
    }
    Ok(all)
}

async fn if_kept(store: &Store, id: RunId) -> Result<Option<RunRecord>, RuntimeError> {
    match store.run(id).await {
        Err(RuntimeError::RunNotFound(_)) => Ok(None),
        found => found.map(Some),
    }
}
