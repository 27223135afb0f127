//! What a caller may see and change of what was learned.

mod confirmed;
mod correction;
mod feedback;
mod rejected;
mod trial;

use std::sync::Arc;

use askgraph_learning::{
    Episode, Gap, Lesson, Memory, MemoryChange, Proposal, ReviewItem, ReviewStatus, Rule,
};
use askgraph_policies::Caller;
use askgraph_provenance::{Habit, Warehouse};
use askgraph_semantic::language::Language;
use jiff::{Timestamp, ZonedDateTime};

pub use self::correction::CorrectionKind;
pub use self::feedback::{FeedbackRequest, Proposed, Receipt};
pub use self::rejected::Rejected;
use self::trial::Trial;
use crate::projects::OpenProject;
use crate::runs::owner_only;
use crate::{Agent, AgentError, ProjectChoice};

const RECENT_EPISODES: u32 = 100;

/// One project's learning, in the hands of a caller whom the project admits.
pub struct Notebook<'a> {
    agent: &'a Agent,
    open: Arc<OpenProject>,
    caller: Caller,
}

impl Agent {
    pub async fn notebook(
        &self,
        project: &ProjectChoice,
        caller: &Caller,
    ) -> Result<Notebook<'_>, AgentError> {
        let open = self.project(project).await?;
        open.scope(caller, Language::default())?;
        Ok(Notebook { agent: self, open, caller: caller.clone() })
    }
}

impl Notebook<'_> {
    pub async fn memory(&self) -> Result<Memory, AgentError> {
        Ok(self.open.learning.memory(&self.caller).await?)
    }

    pub async fn memory_history(&self) -> Result<Vec<Memory>, AgentError> {
        Ok(self.open.learning.memory_history(&self.caller).await?)
    }

    pub async fn change_memory(&self, change: MemoryChange) -> Result<Memory, AgentError> {
        Ok(self.open.learning.change_memory(&self.caller, &change, Timestamp::now()).await?)
    }

    pub async fn episodes(&self) -> Result<Vec<Episode>, AgentError> {
        Ok(self.open.learning.episodes(&self.caller, RECENT_EPISODES).await?)
    }

    pub async fn gaps(&self) -> Result<Vec<Gap>, AgentError> {
        Ok(self.open.learning.gaps(self.whose()).await?)
    }

    pub async fn rules(&self) -> Result<Vec<Rule>, AgentError> {
        Ok(self.open.learning.rules(self.whose(), Timestamp::now()).await?)
    }

    pub async fn refute_rule(&self, id: i64) -> Result<Vec<Rule>, AgentError> {
        Ok(self.open.learning.refute_rule(self.whose(), id, Timestamp::now()).await?)
    }

    pub async fn roll_back_rules(&self) -> Result<Vec<Rule>, AgentError> {
        Ok(self.open.learning.roll_back_rules(self.whose(), Timestamp::now()).await?)
    }

    /// With no status, all of them.
    pub async fn review_items(
        &self,
        status: Option<ReviewStatus>,
    ) -> Result<Vec<ReviewItem>, AgentError> {
        owner_only(&self.caller, "see the review queue")?;
        Ok(self.open.learning.review_items(status).await?)
    }

    pub async fn decide(&self, id: i64, status: ReviewStatus) -> Result<ReviewItem, AgentError> {
        owner_only(&self.caller, "decide on the review queue")?;
        let mut item = self.open.learning.decide(id, status, Timestamp::now()).await?;
        let (action, detail) =
            (format!("review.{}", status.as_str()), serde_json::json!({"author": item.author}));
        self.agent.audit(&self.caller, &action, &id.to_string(), detail).await;
        if status == ReviewStatus::Approved {
            self.anchor(&mut item).await?;
        }
        Ok(item)
    }

    async fn anchor(&self, item: &mut ReviewItem) -> Result<(), AgentError> {
        let Lesson::Example(example) = &item.body.lesson else { return Ok(()) };
        let trial = Trial {
            agent_name: None,
            agent: self.agent,
            open: &self.open,
            caller: &self.caller,
            day: example.day,
        };
        // With its source down, it waits for the next recheck.
        if let Ok(Ok(solved)) = trial.solution(&example.solution, example.is_sql).await {
            self.open.learning.anchor(item, &solved.statements).await?;
        }
        Ok(())
    }

    /// Proposes as a rule each filter that all of a table's ETL readers apply, and gives the new
    /// items. What was proposed before is not proposed again, whatever became of it.
    pub async fn scan(&self) -> Result<Vec<ReviewItem>, AgentError> {
        let known = self.review_items(None).await?;
        let OpenProject { project, sources, folder, learning, .. } = &*self.open;
        let habits = Warehouse::read(project, sources, folder).await.habits(project);
        let mut ids = Vec::new();
        for Habit { rule, evidence } in habits.map_err(AgentError::NotScanned)? {
            let proposal = Proposal::of(Lesson::Rule { text: rule }, Some(evidence));
            if known.iter().all(|it| it.body.lesson != proposal.lesson) {
                ids.push(learning.propose(&self.caller, &proposal, Timestamp::now()).await?);
            }
        }
        let pending = self.review_items(Some(ReviewStatus::Pending)).await?;
        Ok(pending.into_iter().filter(|it| ids.contains(&it.id)).collect())
    }

    /// Marks as stale the approved lessons that no longer fit the project or its schema, and gives those.
    pub async fn recheck(&self) -> Result<Vec<ReviewItem>, AgentError> {
        let mut approved = self.review_items(Some(ReviewStatus::Approved)).await?;
        let mut stale = self.open.learning.retire_stale(&mut approved).await?;
        for mut item in approved {
            let mut trial = Trial {
                agent_name: None,
                agent: self.agent,
                open: &self.open,
                caller: &self.caller,
                day: ZonedDateTime::now().date(),
            };
            let fits = match &item.body.lesson {
                Lesson::Synonym(synonym) => {
                    trial.synonym(synonym, item.body.asked.as_deref().unwrap_or_default()).await?
                }
                Lesson::Example(example) => {
                    trial.day = example.day;
                    trial.solution(&example.solution, example.is_sql).await?.map(drop)
                }
                Lesson::Rule { .. } => Ok(()),
            };
            if fits.is_err() {
                stale.push(self.decide(item.id, ReviewStatus::Stale).await?);
            } else if item.body.rests_on.is_empty() {
                self.anchor(&mut item).await?;
            }
        }
        Ok(stale)
    }

    /// An administrator sees everyone's rules and gaps, and a user their own.
    fn whose(&self) -> Option<&Caller> {
        Some(&self.caller).filter(|caller| !caller.is_admin())
    }
}
