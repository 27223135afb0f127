//! The queue in which a lesson waits for the project's owner.

use askgraph_policies::Caller;
use askgraph_provenance::Footing;
use askgraph_runtime::RunId;
use askgraph_store::{Item, ItemFilter, NewItem};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Learning, LearningError, Learnt, Lesson};

pub type ReviewItem = Item<Proposal>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub lesson: Lesson,
    /// The run that it was drawn from, and that run's question.
    pub run_id: Option<RunId>,
    pub asked: Option<String>,
    /// What a reviewer should know before approving it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caution: Option<String>,
    /// Of an example, as the schema was when it was approved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rests_on: Vec<Footing>,
    /// The tables and columns that made it stale.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
}

impl Proposal {
    pub fn of(lesson: Lesson, caution: Option<String>) -> Self {
        Self {
            lesson,
            run_id: None,
            asked: None,
            caution,
            rests_on: Vec::new(),
            changed: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReviewStatus {
    Pending,
    Approved,
    Rejected,
    RolledBack,
    /// It was approved, and no longer fits the project.
    Stale,
}

impl ReviewStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Approved => "approved",
            Self::Rejected => "rejected",
            Self::RolledBack => "rolled_back",
            Self::Stale => "stale",
        }
    }

    fn comes_after(self) -> &'static [Self] {
        match self {
            Self::Pending => &[],
            Self::Approved => &[Self::Pending, Self::Rejected, Self::RolledBack, Self::Stale],
            Self::Rejected => &[Self::Pending, Self::Stale],
            Self::RolledBack | Self::Stale => &[Self::Approved],
        }
    }
}

impl Learning {
    /// The id of its item. A lesson that is waiting or approved already is not queued again.
    pub async fn propose(
        &self,
        author: &Caller,
        proposal: &Proposal,
        now: Timestamp,
    ) -> Learnt<i64> {
        let standing = [ReviewStatus::Pending, ReviewStatus::Approved].map(ReviewStatus::as_str);
        let item = NewItem {
            kind: proposal.lesson.kind(),
            status: standing[0],
            author: &author.principal(),
            topic: &proposal.lesson.topic(),
            cue: &proposal.lesson.cue(),
            body: proposal,
        };
        Ok(self.records.add_item(item, standing, now).await?)
    }

    /// The last to change first.
    pub async fn review_items(&self, status: Option<ReviewStatus>) -> Learnt<Vec<ReviewItem>> {
        Ok(self
            .records
            .items(ItemFilter { status: status.map(ReviewStatus::as_str), author: None })
            .await?)
    }

    /// Of approved lessons about the same words the latest holds, so a rollback restores the one before.
    pub async fn decide(&self, id: i64, to: ReviewStatus, now: Timestamp) -> Learnt<ReviewItem> {
        for from in to.comes_after() {
            if self.records.move_item(id, from.as_str(), to.as_str(), now).await? {
                break;
            }
        }
        let item: ReviewItem =
            self.records.item(id).await?.ok_or(LearningError::NotFound("review item", id))?;
        if item.status != to.as_str() {
            let [status, wanted] = [&item.status, to.as_str()].map(|it| it.replace('_', " "));
            return Err(LearningError::WrongStatus { id, status, wanted });
        }
        if matches!(to, ReviewStatus::Rejected | ReviewStatus::RolledBack) {
            self.refute_lesson(&item, now).await?;
        }
        Ok(item)
    }
}
