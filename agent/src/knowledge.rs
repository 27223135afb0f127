//! Searches a project's knowledge as a run would, and reviews its skills.

use askgraph_knowledge::skills::{Review, Standing};
use askgraph_knowledge::{Problem, Recalled};
use askgraph_learning::Asking;
use askgraph_policies::{Caller, Scope};
use askgraph_semantic::language::Language;
use jiff::ZonedDateTime;
use serde::Serialize;

use crate::projects::OpenProject;
use crate::runs::owner_only;
use crate::{Agent, AgentError, Finding, ProjectChoice, Question, Severity};

#[derive(Debug, Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub recalled: Recalled,
    /// The documents that were left out. Only the owner is told.
    pub problems: Vec<Problem>,
}

#[derive(Debug, Serialize)]
pub struct SkillReport {
    #[serde(flatten)]
    pub review: Review,
    /// The agents that have it enabled.
    pub agents: Vec<String>,
}

impl Agent {
    pub async fn search(
        &self,
        project: &ProjectChoice,
        caller: &Caller,
        agent: Option<&str>,
        text: &str,
    ) -> Result<Found, AgentError> {
        Question::check_search(text)?;
        let open = self.project(project).await?;
        let (env, world) = self.setting(&open, caller.clone(), agent, "")?;
        let scope = Scope::of(caller, &env.project, Language::of(text));
        let scope = scope.map_err(|it| AgentError::NotAdmitted(it.message))?;
        let asking = Asking { text, caller, scope: &scope, today: ZonedDateTime::now().date() };
        let mut recalled = askgraph_nodes::search(asking, &env, &world).await;
        recalled.embedding_failure = recalled.embedding_failure.or(world.models_fault);
        let problems = if caller.is_admin() { open.library.problems() } else { &[] };
        Ok(Found { recalled, problems: problems.to_vec() })
    }

    /// The skills, then the subagents.
    pub async fn skills(
        &self,
        project: &ProjectChoice,
        caller: &Caller,
    ) -> Result<Vec<SkillReport>, AgentError> {
        owner_only(caller, "review skills")?;
        Ok(self.project(project).await?.skill_reports())
    }
}

impl OpenProject {
    pub(crate) fn scope(
        &self,
        caller: &Caller,
        language: Language,
    ) -> Result<Scope<'_>, AgentError> {
        Scope::of(caller, &self.project, language).map_err(|it| AgentError::NotAdmitted(it.message))
    }

    /// What `askgraph check` says about documents and skills.
    pub(crate) fn library_findings(&self) -> Vec<Finding> {
        let warning = |subject, message| Finding { severity: Severity::Warning, subject, message };
        let documents = (self.library.problems().iter()).map(|it| {
            warning(it.file.display().to_string(), format!("It is left out: {}.", it.message))
        });
        let reviews = self.skill_reports().into_iter().map(|report| report.review);
        let skills =
            reviews.filter(|it| matches!(it.standing, Standing::Quarantine | Standing::Stale));
        let skills = skills.map(|it| {
            warning(
                it.file.display().to_string(),
                format!("{}: {}.", it.standing, it.reasons.join("; ")),
            )
        });
        let missing = self.project.agents.values().flat_map(|agent| {
            let is_there =
                |name: &&String| self.library.skills().iter().any(|it| it.name == **name);
            let names = agent.skills.iter().flatten().filter(move |name| !is_there(name));
            names.map(|name| warning(agent.name.clone(), format!("There is no skill `{name}`.")))
        });
        documents.chain(skills).chain(missing).collect()
    }

    fn skill_reports(&self) -> Vec<SkillReport> {
        let today = ZonedDateTime::now().date();
        let all = self.library.skills().iter().chain(self.library.subagents());
        let report = |review: Review| {
            let agents = self.project.agents.values().filter(|agent| {
                review.kind == "subagent"
                    || agent.skills.as_ref().is_none_or(|it| it.contains(&review.name))
            });
            SkillReport { agents: agents.map(|agent| agent.name.clone()).collect(), review }
        };
        all.map(|skill| report(skill.review(today))).collect()
    }
}
