//! Decides whether a question is about its chat's uploads. Any other never sees them.

use std::ops::Range;
use std::sync::Arc;

use askgraph_policies::Caller;
use askgraph_runtime::{RunFilter, RunId, RunStatus};
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::phrase_key::loose_keys;
use askgraph_semantic::project::{Project, Sense, Uploads};
use askgraph_semantic::resolver::{Intent, Resolver};
use askgraph_semantic::text::tokenize;
use askgraph_state::GraphState;
use jiff::civil::date;

use super::definitions;
use crate::projects::{OpenProject, TEXT};
use crate::{Agent, AgentError};

const LONGEST_NAME: usize = 70;
/// As many as a follow-up looks back over.
const MOST_TURNS_BACK: u32 = 8;

impl Agent {
    /// The project with the uploads appended, if the question needs them: it follows up one that did,
    /// or it has a name of theirs and the project alone cannot read it.
    pub(crate) async fn project_for(
        &self,
        own: Arc<OpenProject>,
        (caller, session): (&Caller, &str),
        question: &GraphState,
    ) -> Result<Arc<OpenProject>, AgentError> {
        let records = self.records_at_hand(caller, session).await?;
        if records.is_empty() {
            return Ok(own);
        }
        let with_uploads = |come_first| {
            let (definitions, _) = definitions::of(&records, &own.project, come_first)?;
            own.with_uploads(&Uploads::appended(&own.own_text(), &definitions))
        };
        let today = question.as_of.unwrap_or(date(2000, 1, 1));
        let intent = Resolver::new(&own.project, &question.question, today).intent();
        if matches!(intent, Intent::Remember { .. }) {
            return Ok(own);
        }
        let beside = with_uploads(false)?;
        let text = &question.question;
        let named = only_uploaded(text, &own.project, &beside.project);
        let names_a_file = named.iter().any(|(_, is_dataset)| *is_dataset);
        let followed = match intent {
            Intent::Fragment { .. } if !question.is_sql => {
                self.uploads_last_used(caller, session, question.follows).await?
            }
            _ => None,
        };
        if let Some(Uploads { come_first, .. }) = followed.as_ref().filter(|_| !names_a_file) {
            return with_uploads(*come_first);
        } else if named.is_empty() {
            return Ok(own);
        }
        let chat = (caller, session);
        let is_theirs = |issue: &Issue| match names_a_file {
            true => !matches!(issue.gate, Gate::Permission | Gate::OneMeaning),
            false => {
                issue.gate == Gate::KnownWords
                    && named.iter().any(|(name, _)| issue.words.contains(&text[name.clone()]))
            }
        };
        if followed.is_none()
            && !self.where_it_stops(&own, chat, question).await?.iter().any(is_theirs)
        {
            return Ok(own);
        }
        let is_read =
            |issues: Vec<Issue>| issues.iter().all(|issue| issue.gate == Gate::OneMeaning);
        if !names_a_file {
            return Ok(if is_read(self.where_it_stops(&beside, chat, question).await?) {
                beside
            } else {
                own
            });
        }
        // In "sales vs budget amount", the sales are the project's.
        if named.iter().any(|(name, is_file)| *is_file && Uploads::is_set_beside(text, name)) {
            return Ok(beside);
        }
        let first = with_uploads(true)?;
        let only_beside = !is_read(self.where_it_stops(&first, chat, question).await?)
            && is_read(self.where_it_stops(&beside, chat, question).await?);
        Ok(if only_beside { beside } else { first })
    }

    /// Reads and plans the question with no model, and saves nothing.
    async fn where_it_stops(
        &self,
        project: &OpenProject,
        (caller, session): (&Caller, &str),
        question: &GraphState,
    ) -> Result<Vec<Issue>, AgentError> {
        let (env, world) = self.setting(project, caller.clone(), None, session)?;
        let trial = GraphState { explain_only: true, model: None, ..question.clone() };
        let state = self.workflow.run(env, world).start(trial).outcome().await?.state;
        let asked = state.clarification.map(|it| vec![it.issue]);
        Ok(state.halt.map(|halt| halt.issues).or(asked).unwrap_or_default())
    }

    /// Those of the chat's last answer.
    async fn uploads_last_used(
        &self,
        caller: &Caller,
        session: &str,
        follows: Option<RunId>,
    ) -> Result<Option<Uploads>, AgentError> {
        let (thread, principal) = (Some(session.into()), Some(caller.principal()));
        let chat = RunFilter { thread, principal, limit: MOST_TURNS_BACK, ..RunFilter::default() };
        let runs = self.store.runs(&chat).await?;
        // A run that is still going will have stopped when this question has its turn.
        let last = (runs.iter()).find(|run| {
            run.verdict.as_deref() == Some("answered") || run.status == RunStatus::Running
        });
        let Some(last) = follows.or(last.map(|run| run.id)) else {
            return Ok(None);
        };
        let text = self.store.attachment(last, TEXT).await?;
        Ok(text.and_then(|text| Uploads::of(&String::from_utf8_lossy(text.bytes()))))
    }
}

/// Where the question has names that only an upload has, each with whether it is a dataset's.
fn only_uploaded(question: &str, own: &Project, beside: &Project) -> Vec<(Range<usize>, bool)> {
    let (tokens, mut found) = (tokenize(question), Vec::new());
    for at in 0..tokens.len() {
        for (len, key) in loose_keys(&tokens[at..tokens.len().min(at + LONGEST_NAME)]) {
            let senses = beside.senses_of(&key);
            if !own.is_a_name(&key) && senses.iter().any(|sense| beside.is_uploaded(sense)) {
                let words = tokens[at].span.start..tokens[at + len - 1].span.end;
                found.push((words, senses.iter().any(|sense| matches!(sense, Sense::Dataset(_)))));
            }
        }
    }
    found
}
