//! What nodes are given besides the state, and the steps that they all share.

use std::path::PathBuf;
use std::sync::Arc;

use askgraph_knowledge::Library;
use askgraph_learning::Learning;
use askgraph_llm::Models;
use askgraph_policies::{Caller, Scope};
use askgraph_runtime::{Attachment, NodeError, Store};
use askgraph_sandbox::Sandbox;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{AgentSettings, Project};
use askgraph_semantic::resolver::{Memo, Resolver};
use askgraph_sources::{SourceError, Sources};
use askgraph_state::{GraphState, Halt, Update};
use futures_util::TryFutureExt;
use futures_util::future::MapErr;
use jiff::tz::TimeZone;

/// What every node may read. It is outside the state, so editing a checkpoint cannot change it.
pub struct Env {
    pub project: Arc<Project>,
    pub caller: Caller,
    pub agent: AgentSettings,
    pub memo: Memo,
}

/// The outside world, which a node reaches only inside a journaled effect.
pub struct World {
    pub sources: Arc<Sources>,
    pub library: Arc<Library>,
    pub learning: Arc<Learning>,
    /// The one that the project file is in.
    pub folder: PathBuf,
    pub store: Store,
    pub session: String,
    /// As they are attached to this run.
    pub project_text: Attachment,
    pub project_path: Attachment,
    pub sandbox: Arc<Sandbox>,
    pub models: Models,
    /// Why the models that the agent names could not be set up.
    pub models_fault: Option<String>,
}

type Telling = fn(SourceError) -> SourceError;
pub(crate) type Context = askgraph_runtime::Context<World>;
pub(crate) type Step = Result<Update, NodeError>;

impl Env {
    pub(crate) fn describer(&self, state: &GraphState) -> Describer<'_> {
        Describer { project: &self.project, language: state.language }
    }

    pub(crate) fn resolver<'a>(&'a self, state: &'a GraphState) -> Result<Resolver<'a>, NodeError> {
        let today = given(&state.clock, "clock")?.today;
        let resolver = Resolver::new(&self.project, &state.question, today);
        let resolver = resolver.following(state.earlier.as_ref()).with_memo(&self.memo);
        Ok(resolver.with_decisions(&state.decisions))
    }

    pub(crate) fn scope(&self, state: &GraphState) -> Result<Scope<'_>, Issue> {
        Scope::of(&self.caller, &self.project, state.language)
    }

    /// The caller's rights, if they cover the proposal. The state may have been edited or left
    /// waiting since it was validated.
    pub(crate) fn scope_today(&self, state: &GraphState) -> Result<Scope<'_>, Vec<Issue>> {
        let scope = self.scope(state).map_err(|issue| vec![issue])?;
        state.proposal.iter().try_for_each(|proposal| scope.check(proposal))?;
        Ok(scope)
    }

    /// The caller's rights, for a node that has no way to refuse. `intent` admitted the caller.
    pub(crate) fn admitted(&self, state: &GraphState) -> Result<Scope<'_>, NodeError> {
        self.scope(state).map_err(|issue| issue.message.into())
    }

    /// How a source's failure is put to this caller.
    pub fn telling(&self) -> Telling {
        if self.caller.is_admin() { std::convert::identity } else { SourceError::for_a_user }
    }

    /// An effect on a source. The caller can read the journal, so it too gets only what they are told.
    pub(crate) fn reading<T, F: Future<Output = Result<T, SourceError>>>(
        &self,
        read: impl FnOnce(Arc<World>) -> F,
    ) -> impl FnOnce(Arc<World>) -> MapErr<F, Telling> {
        let telling = self.telling();
        move |world| read(world).map_err(telling)
    }

    /// Reads the machine's settings, so it belongs inside an effect.
    pub(crate) fn time_zone(&self) -> TimeZone {
        self.project.timezone.clone().unwrap_or_else(TimeZone::system)
    }
}

/// A part of the state that an earlier node must have filled in.
pub(crate) fn given<'a, T>(part: &'a Option<T>, name: &str) -> Result<&'a T, NodeError> {
    part.as_ref().ok_or_else(|| format!("the state has no `{name}` yet").into())
}

pub(crate) fn refuse(node: &str, issues: Vec<Issue>) -> Update {
    let reasons: Vec<_> =
        issues.iter().map(|issue| format!("{}: {}", issue.gate, issue.message)).collect();
    let halt = Halt { node: node.to_owned(), issues, fault: None, retrying: false };
    Update { halt: Some(halt), ..Update::noting(reasons.join(" ")) }
}

pub(crate) fn source_failed(node: &str, gate: Gate, error: SourceError) -> Update {
    let mut update = refuse(node, vec![Issue::new(gate, "", error.message)]);
    update.halt.iter_mut().for_each(|halt| halt.fault = Some(error.fault));
    update
}

/// "1 row", "2 rows".
pub(crate) fn counted(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}
