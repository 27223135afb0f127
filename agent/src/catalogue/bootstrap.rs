//! All that a front end needs before its first question.

use askgraph_knowledge::skills::Standing;
use askgraph_sql::guard::LONGEST_SQL;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;

use super::Catalogue;
use super::examples::Examples;
use crate::{AgentError, LARGEST_UPLOAD, LONGEST_QUESTION};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Bootstrap {
    pub version: &'static str,
    pub user: Visitor,
    /// The one that `skills` and `examples` are for.
    pub agent: String,
    /// Those that the caller may use.
    pub agents: Vec<AgentEntry>,
    pub skills: Vec<SkillEntry>,
    pub examples: Examples,
    pub limits: CallerLimits,
    /// In the project's time zone.
    #[schemars(with = "String")]
    pub today: Date,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Visitor {
    pub name: String,
    /// The name that runs and audit entries are filed under.
    pub principal: String,
    pub role: Option<String>,
    pub is_admin: bool,
    /// The role takes some rows, columns, datasets or metrics away.
    pub is_restricted: bool,
    /// May run exploratory SQL.
    pub may_explore: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AgentEntry {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub has_model: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SkillEntry {
    pub name: String,
    pub description: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CallerLimits {
    pub question_characters: usize,
    pub sql_characters: usize,
    pub upload_bytes: usize,
    pub rows: usize,
    pub timeout_seconds: f64,
    pub body_bytes: u32,
    pub requests_per_second: u32,
    pub runs: u32,
    pub streams: u32,
    pub tokens_per_day: u64,
}

impl Catalogue<'_> {
    pub async fn bootstrap(&self) -> Result<Bootstrap, AgentError> {
        let (project, scope, caller) = (self.project(), &self.scope()?, &self.env.caller);
        let zone = project.timezone.clone().unwrap_or_else(TimeZone::system);
        let today = zone.to_datetime(Timestamp::now()).date();
        let agents = caller.agents(&self.open.project).into_iter().map(|it| AgentEntry {
            title: it.title.clone(),
            description: it.description.clone(),
            name: it.name.clone(),
            has_model: self.open.has_a_model(Some(&it.name)),
        });
        let (library, enabled) = (&self.open.library, &self.env.agent.skills);
        let skills = (library.skills().iter())
            .filter(|skill| enabled.as_ref().is_none_or(|names| names.contains(&skill.name)))
            .filter(|skill| skill.review(today).standing != Standing::Quarantine)
            .filter(|skill| {
                library.may_read(&format!("{} {}", skill.name, skill.description), scope)
            })
            .map(|it| SkillEntry { name: it.name.clone(), description: it.description.clone() });
        let (agents, skills) = (agents.collect(), skills.collect());
        let (principal, allowance) =
            (caller.principal(), project.limits.allowance(caller.is_admin()));
        Ok(Bootstrap {
            version: env!("CARGO_PKG_VERSION"),
            user: Visitor {
                name: caller.name().to_owned(),
                principal,
                role: scope.role().map(str::to_owned),
                is_admin: caller.is_admin(),
                is_restricted: scope.is_restricted(),
                may_explore: scope.may_explore(),
            },
            agent: self.env.agent.name.clone(),
            agents,
            skills,
            examples: self.examples(scope).await?,
            limits: CallerLimits {
                question_characters: LONGEST_QUESTION,
                sql_characters: LONGEST_SQL,
                upload_bytes: LARGEST_UPLOAD,
                rows: project.limits.rows,
                timeout_seconds: project.limits.timeout_seconds,
                body_bytes: allowance.body_bytes,
                requests_per_second: allowance.requests_per_second,
                runs: allowance.runs,
                streams: allowance.streams,
                tokens_per_day: allowance.tokens_per_day,
            },
            today,
        })
    }
}
