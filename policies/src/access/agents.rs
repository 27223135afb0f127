//! Who may use an agent, and how an agent narrows their rights.

use std::borrow::Cow;

use askgraph_semantic::language::Language;
use askgraph_semantic::project::{AgentSettings, DatasetId, MetricId, Project, Role, nearest};
use indexmap::IndexSet;

use super::{Caller, Scope};

/// The datasets and metrics that are left by a role and by agents. `None` is all.
#[derive(Default)]
pub(super) struct Reach<'a> {
    pub datasets: Option<Cow<'a, IndexSet<DatasetId>>>,
    pub metrics: Option<Cow<'a, IndexSet<MetricId>>>,
    pub is_narrowed_by_an_agent: bool,
}

impl Caller {
    /// The agents that the caller may use. The first answers where none is named.
    pub fn agents<'a>(&self, project: &'a Project) -> Vec<&'a AgentSettings> {
        let has_grants = project.agents.values().any(|it| it.grants.is_some());
        let scope = has_grants.then(|| Scope::of(self, project, Language::default()).ok());
        let mut agents = self.granted(project, scope.flatten().and_then(|it| it.role()));
        agents.sort_by_key(|it| it.name != AgentSettings::DEFAULT);
        agents
    }

    /// One that the caller may not use reads as unknown.
    pub fn agent<'a>(
        &self,
        project: &'a Project,
        name: Option<&str>,
    ) -> Result<&'a AgentSettings, String> {
        let agents = self.agents(project);
        let found = agents.iter().find(|it| name.is_none_or(|name| it.name == name));
        found.copied().ok_or_else(|| {
            match name
                .and_then(|name| Some((name, nearest(name, agents.iter().map(|it| &it.name))?)))
            {
                Some((name, nearest)) => {
                    format!("unknown agent `{name}`; the nearest valid name is `{nearest}`")
                }
                None => "none is granted to you; an administrator can grant one".into(),
            }
        })
    }

    fn granted<'a>(&self, project: &'a Project, role: Option<&str>) -> Vec<&'a AgentSettings> {
        let is_granted = |agent: &&AgentSettings| {
            agent.grants.as_ref().is_none_or(|grants| {
                let is_this = |user: &String| Some(user.as_str()) == self.local_name();
                self.is_admin()
                    || grants.roles.iter().any(|it| Some(it.as_str()) == role)
                    || grants.users.iter().any(is_this)
            })
        };
        project.agents.values().filter(is_granted).collect()
    }
}

impl<'a> Reach<'a> {
    pub fn of_role(role: Option<&'a Role>) -> Self {
        Self {
            datasets: role.and_then(|it| it.datasets.as_ref()).map(Cow::Borrowed),
            metrics: role.and_then(|it| it.metrics.as_ref()).map(Cow::Borrowed),
            is_narrowed_by_an_agent: false,
        }
    }

    /// Outside any one agent, a user reaches what some agent of theirs covers.
    pub fn of(caller: &Caller, project: &'a Project, role: Option<(&str, &'a Role)>) -> Self {
        let (name, role) = role.unzip();
        let own = Self::of_role(role);
        let agents = match &project.acting {
            Some(agent) => vec![agent],
            None if role.is_none() => return own,
            None => caller.granted(project, name),
        };
        if agents.iter().any(|it| !it.is_narrow()) {
            return own;
        }
        let has = |agent: &AgentSettings, id: &DatasetId| {
            agent.datasets.as_ref().is_none_or(|it| it.contains(id))
        };
        let computes = |agent: &AgentSettings, id: &MetricId| match &agent.metrics {
            Some(listed) => listed.contains(id),
            None => project.datasets_of(id).iter().all(|it| has(agent, it)),
        };
        let datasets = project.datasets.keys().filter(|id| {
            own.datasets.as_ref().is_none_or(|it| it.contains(*id))
                && agents.iter().any(|it| has(it, id))
        });
        let datasets = Some(Cow::Owned(datasets.cloned().collect()));
        let metrics = project.metrics.keys().filter(|id| {
            own.metrics.as_ref().is_none_or(|it| it.contains(*id))
                && agents.iter().any(|it| computes(it, id))
        });
        let metrics = match agents.iter().any(|it| it.metrics.is_some()) {
            true => Some(Cow::Owned(metrics.cloned().collect())),
            false => own.metrics,
        };
        Self { datasets, metrics, is_narrowed_by_an_agent: true }
    }
}
