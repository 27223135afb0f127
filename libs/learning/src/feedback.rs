//! What a person says about a run.

use askgraph_policies::Caller;
use askgraph_runtime::RunId;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Learning, Learnt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Thumb {
    Up,
    Down,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feedback {
    pub thumb: Thumb,
    pub correction: Option<String>,
}

impl Learning {
    /// The runs that someone last gave a thumb down, each with the correction, oldest first.
    pub async fn thumbs_down(&self) -> Learnt<Vec<(RunId, Option<String>)>> {
        let all = self.records.all_feedback::<Feedback>().await?.into_iter();
        let down = all.filter(|(_, it)| it.thumb == Thumb::Down);
        Ok(down.filter_map(|(run, it)| Some((run.parse().ok()?, it.correction))).collect())
    }

    /// What the caller last said of a run.
    pub async fn thumb(&self, caller: &Caller, run: RunId) -> Learnt<Option<Thumb>> {
        let (all, own) =
            (self.records.feedback::<Feedback>(&run.to_string()).await?, caller.principal());
        Ok(all.into_iter().find(|it| it.by == own).map(|it| it.body.thumb))
    }

    /// Replaces what the caller said before. A new verdict weighs on those of the caller's rules that
    /// the run was given.
    pub async fn note_feedback(
        &self,
        caller: &Caller,
        run: RunId,
        feedback: &Feedback,
        rules_given: &[String],
        now: Timestamp,
    ) -> Learnt<()> {
        let (run, principal) = (run.to_string(), caller.principal());
        let before = self.records.feedback::<Feedback>(&run).await?;
        self.records.put_feedback(&run, &principal, feedback, now).await?;
        if !before.iter().any(|it| it.by == principal && it.body.thumb == feedback.thumb) {
            self.weigh_rules(caller, rules_given, feedback.thumb, now).await?;
        }
        Ok(())
    }
}
