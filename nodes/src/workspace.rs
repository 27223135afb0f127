//! The artifacts of a chat, for the steps of a later run in it.
//!
//! A step reads them inside an effect, so that its run replays after they are gone:
//!
//! ```text
//! context.try_effect("artifact", &id, |world| async move { world.artifact(env, id).await })
//! ```
//!
//! It makes new ones by returning them in [`Update::outputs`](askgraph_state::Update).

use askgraph_learning::PROJECT_PATH;
use askgraph_policies::Caller;
use askgraph_runtime::{RunFilter, RunId, RunRecord, RuntimeError, Store};
use askgraph_semantic::project::Project;
use askgraph_state::{About, Artifact, ArtifactId, GraphState};

use crate::{Env, World};

/// The attachment that holds the text of a run's project.
pub const PROJECT_TEXT: &str = "project";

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

    /// `None` unless it is the caller's, in this chat, and their rights are what they were.
    pub async fn artifact(
        &self,
        env: &Env,
        id: ArtifactId,
    ) -> Result<Option<Artifact>, RuntimeError> {
        Ok(self.permitted(env, id.run).await?.into_iter().find(|it| it.about.id == id))
    }

    async fn permitted(&self, env: &Env, id: RunId) -> Result<Vec<Artifact>, RuntimeError> {
        let Some(run) = self.own_run(env, id).await? else { return Ok(Vec::new()) };
        let is_allowed = self.store.attachment(id, PROJECT_TEXT).await?.is_some_and(|text| {
            env.caller == Caller::Owner
                || text == self.project_text
                || Project::parse(&String::from_utf8_lossy(text.bytes()))
                    .is_ok_and(|then| env.caller.has_same_rights(&then, &env.project))
        });
        if is_allowed { artifacts_of(&self.store, &run).await } else { Ok(Vec::new()) }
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
