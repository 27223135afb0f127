//! Takes a verdict on a run, and proposes what it teaches.

use askgraph_knowledge::Recalled;
use askgraph_learning::{Feedback, Lesson, Proposal, Thumb};
use askgraph_runtime::RunId;
use askgraph_state::{GraphState, Status};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::correction::{Case, CorrectionKind};
use super::trial::Trial;
use crate::{AgentError, StoredRun};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FeedbackRequest {
    /// A correction alone counts as down.
    pub thumb: Option<Thumb>,
    pub correction: Option<String>,
    /// With none, the correction's text decides.
    pub kind: Option<CorrectionKind>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Receipt {
    pub run_id: RunId,
    pub thumb: Thumb,
    #[schemars(with = "Vec<serde_json::Value>")]
    pub proposed: Vec<Proposed>,
    /// Why the correction became a note for a model, and no synonym or example.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_a_note: Option<String>,
}

/// It holds only what its proposer sent, since the item may be one that someone else queued.
#[derive(Debug, Serialize)]
pub struct Proposed {
    pub id: i64,
    pub lesson: Lesson,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caution: Option<String>,
}

impl StoredRun<'_> {
    /// The feedback is the reader's, and a correction is tried under the reader's rights.
    pub async fn feedback(&self, request: FeedbackRequest) -> Result<Receipt, AgentError> {
        let correction =
            request.correction.map(|text| text.trim_start_matches('\u{feff}').trim().to_owned());
        let correction = correction.filter(|text| !text.is_empty());
        let thumb = request
            .thumb
            .or(correction.as_ref().map(|_| Thumb::Down))
            .ok_or(AgentError::NoFeedback)?;
        let (run_id, caller, asked) = (self.record.id, &self.reader, &self.record.title);
        let (open, state) =
            (self.todays_project().await?, self.store.state::<GraphState>(run_id).await?);
        let clock = state.clock.as_ref().filter(|_| self.record.status.has_stopped());
        let day = clock.ok_or(AgentError::NoReply(run_id))?.today;
        let agent_name = self.agent_name().await?.filter(|it| open.project.agents.contains_key(it));
        let case = Case {
            trial: Trial {
                agent: self.agent,
                open: &open,
                caller,
                agent_name: agent_name.as_deref(),
                day,
            },
            asked,
            state: &state,
        };
        let is_answered = state.response.as_ref().is_some_and(|it| it.status == Status::Answered);
        let (lessons, only_a_note) = match &correction {
            Some(text) => {
                case.correction(text, request.kind).await.map(|(it, why)| (vec![it], why))?
            }
            None if thumb == Thumb::Up && is_answered => (case.confirmed().await?, None),
            None => (Vec::new(), None),
        };

        let (learning, now, is_corrected) =
            (&open.learning, Timestamp::now(), correction.is_some());
        let feedback = Feedback { thumb, correction };
        learning.note_feedback(caller, run_id, &feedback, &self.rules_given().await?, now).await?;
        let mut proposed = Vec::new();
        for lesson in lessons {
            let caution = matches!(&lesson, Lesson::Example(it) if !it.lasts(&open.project)).then(|| {
                format!("Its dates cannot be moved with today, so after {day} it is only shown to a model.")
            });
            let proposal = Proposal {
                run_id: Some(run_id),
                asked: Some(asked.clone()),
                ..Proposal::of(lesson, caution)
            };
            let id = learning.propose(caller, &proposal, now).await?;
            if is_corrected {
                learning.draw_from_correction(caller, &proposal, now).await?;
            }
            proposed.push(Proposed { id, lesson: proposal.lesson, caution: proposal.caution });
        }
        Ok(Receipt { run_id, thumb, proposed, only_a_note })
    }

    /// The reader's own. A run whose project file is gone has none.
    pub(crate) async fn thumb(&self) -> Result<Option<Thumb>, AgentError> {
        let Ok(open) = self.todays_project().await else { return Ok(None) };
        Ok(open.learning.thumb(&self.reader, self.record.id).await?)
    }

    async fn rules_given(&self) -> Result<Vec<String>, AgentError> {
        if self.record.compacted {
            return Ok(Vec::new());
        }
        let effects =
            self.store.steps(self.record.id).await?.into_iter().flat_map(|step| step.effects);
        let recalls = effects.filter(|effect| effect.kind == askgraph_nodes::RECALL);
        Ok(recalls
            .flat_map(|it| Recalled::deserialize(it.response))
            .flat_map(|it| it.rules)
            .collect())
    }
}
