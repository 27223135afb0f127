//! What a user can do, once their role, their attributes and their agents are put together.

use askgraph_policies::{Caller, Scope};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Sense;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ConfigError, Configuration, Section, Tree};
use crate::AgentError;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Permissions {
    pub is_admin: bool,
    pub role: Option<String>,
    /// Why each of their questions is refused.
    pub problem: Option<String>,
    pub attributes: Tree,
    /// Their default comes first.
    pub agents: Vec<String>,
    /// Through one agent or another.
    pub datasets: Vec<String>,
    pub metrics: Vec<String>,
    /// The role's rules, as written.
    pub rows: Tree,
    /// With the fields that a rule passes on to.
    pub hidden: Vec<String>,
    pub masked: Vec<String>,
    pub may_explore: bool,
    pub needs_approval: bool,
}

impl Configuration<'_> {
    pub fn permissions(&self, user: &str) -> Result<Permissions, AgentError> {
        let project = &*self.open.project;
        let caller = Caller::named(user, project)
            .ok_or_else(|| ConfigError::Missing("user", user.to_owned()))?;
        let role = project.users.get(user).map(|it| it.role.clone());
        let under =
            |entry: Tree, key: &str| entry.get(key).filter(|it| **it != Tree::Null).cloned();
        let rules = role.as_ref().map(|role| self.entry(Section::Roles, role)).transpose()?;
        let known = Permissions {
            is_admin: caller.is_admin(),
            attributes: under(self.entry(Section::Users, user)?, "attributes")
                .unwrap_or(Tree::map([])),
            rows: rules.and_then(|it| under(it, "rows")).unwrap_or(Tree::map([])),
            role,
            ..Permissions::default()
        };
        let scope = match Scope::of(&caller, project, Language::English) {
            Ok(scope) => scope,
            Err(issue) => return Ok(Permissions { problem: Some(issue.message), ..known }),
        };
        let datasets: Vec<_> = project
            .datasets
            .keys()
            .filter(|id| scope.may_know(&Sense::Dataset((*id).clone())))
            .collect();
        let metrics =
            project.metrics.keys().filter(|id| scope.may_know(&Sense::Metric((*id).clone())));
        let ruled =
            datasets.iter().flat_map(|id| &project[*id].fields).filter(|id| !scope.may_use(id));
        let (masked, hidden): (Vec<_>, Vec<_>) =
            ruled.partition(|id| scope.may_know(&Sense::Field((*id).clone())));
        Ok(Permissions {
            problem: self
                .open
                .agent_for(&caller, None)
                .err()
                .map(|_| "No agent is granted to this user.".into()),
            agents: caller.agents(project).iter().map(|it| it.name.clone()).collect(),
            datasets: names(datasets),
            metrics: names(metrics),
            hidden: names(hidden),
            masked: names(masked),
            may_explore: scope.may_explore(),
            needs_approval: scope.needs_approval(),
            ..known
        })
    }
}

fn names(ids: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    ids.into_iter().map(|id| id.to_string()).collect()
}
