//! What became of each question. Episodes are read from the stored runs, so that asking writes
//! nothing more and deleting a run deletes its episode.

use std::collections::HashMap;
use std::path::Path;

use askgraph_policies::Caller;
use askgraph_runtime::{RunFilter, RunId, RunRecord};
use askgraph_semantic::issue::Issue;
use askgraph_state::GraphState;
use askgraph_store::FeedbackRecord;
use jiff::Timestamp;
use serde::Serialize;

use crate::{Clearance, Feedback, Learning, Learnt, PROJECT_PATH};

#[derive(Clone, Debug, Serialize)]
pub struct Episode {
    pub run_id: RunId,
    pub user: String,
    pub at: Timestamp,
    pub question: String,
    /// The status of its reply.
    pub outcome: String,
    /// The first thing that stopped it.
    pub issue: Option<Issue>,
    pub feedback: Vec<FeedbackRecord<Feedback>>,
}

impl Learning {
    /// This project's among the user's last `runs` runs, newest first.
    pub async fn episodes(&self, user: &Caller, runs: u32) -> Learnt<Vec<Episode>> {
        let mut episodes = self.episodes_where(Some(user), runs, |_| true).await?;
        for episode in &mut episodes {
            episode.feedback = self.records.feedback(&episode.run_id.to_string()).await?;
            // What the owner said of a user's run may hold what the user may not know.
            episode.feedback.retain(|it| it.by == episode.user);
        }
        Ok(episodes)
    }

    pub(crate) async fn unanswered(
        &self,
        user: Option<&Caller>,
        runs: u32,
    ) -> Learnt<Vec<Episode>> {
        self.episodes_where(user, runs, |outcome| !is_success(outcome)).await
    }

    async fn episodes_where(
        &self,
        user: Option<&Caller>,
        limit: u32,
        is_wanted: fn(&str) -> bool,
    ) -> Learnt<Vec<Episode>> {
        let store = &self.archive.runs;
        let filter =
            RunFilter { principal: user.map(Caller::principal), limit, ..RunFilter::default() };
        let (mut episodes, mut projects) = (Vec::new(), HashMap::new());
        let mut clearance = user.map(|user| Clearance::new(user, &self.project, None));
        for run in store.runs(&filter).await? {
            let RunRecord {
                id,
                verdict: Some(outcome),
                principal: Some(user),
                imported: false,
                ..
            } = run
            else {
                continue;
            };
            if !is_wanted(&outcome) {
                continue;
            }
            // A run that was removed meanwhile, or is damaged, teaches nothing.
            let Ok(Some(path)) = store.attachment(id, PROJECT_PATH).await else { continue };
            let path = String::from_utf8_lossy(path.bytes()).into_owned();
            if !*projects
                .entry(path)
                .or_insert_with_key(|it| self.archive.key(Path::new(it)) == self.key)
            {
                continue;
            }
            if let Some(clearance) = &mut clearance
                && !clearance.allows(store, id).await.unwrap_or(false)
            {
                continue;
            }
            let issue = match is_success(&outcome) {
                true => None,
                false => store.state(id).await.ok().and_then(first_issue),
            };
            let (at, question) = (run.started_at, run.title);
            episodes.push(Episode {
                run_id: id,
                user,
                at,
                question,
                outcome,
                issue,
                feedback: Vec::new(),
            });
        }
        Ok(episodes)
    }
}

fn is_success(outcome: &str) -> bool {
    matches!(outcome, "answered" | "explained")
}

fn first_issue(state: GraphState) -> Option<Issue> {
    let refused = state.halt.and_then(|halt| halt.issues.into_iter().next());
    refused.or(state.clarification.map(|it| it.issue))
}
