//! Asks one case's questions, and fetches its references, from the sources or from a recording.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use askgraph_agent::{
    Agent, AgentError, Caller, GraphState, Pending, ProjectChoice, Question, Reply,
};
use askgraph_semantic::project::Project;
use askgraph_semantic::table::Row;
use askgraph_sources::{BareDatabase, SourceError};
use parking_lot::Mutex;

use crate::Case;
use crate::recording::{LACKING, Tape};
use crate::run::Run;

/// Those that references run on, by their address.
pub type Databases = Mutex<HashMap<String, Arc<BareDatabase>>>;

pub struct Trial<'a> {
    pub case: &'a Case,
    pub agent: Agent,
    pub choice: ProjectChoice,
    pub project: Arc<Project>,
    pub databases: &'a Databases,
    /// Set where no source may be asked.
    pub offline: Option<Arc<Tape>>,
}

/// Rows that would be a right answer.
pub struct Reference {
    pub rows: Vec<Row>,
    pub sql: Option<String>,
    /// The run that they came from, for a case with `like`.
    pub run: Option<Run>,
}

impl Trial<'_> {
    /// One run for each question before the case's own, and then that one's, with its time.
    pub async fn converse(&self) -> (Vec<Run>, Duration) {
        let (session, mut runs) = (uuid::Uuid::now_v7().to_string(), Vec::new());
        let mut clock = Instant::now();
        for text in self.case.before.iter().chain([&self.case.question]) {
            clock = Instant::now();
            let question = Question { session: Some(session.clone()), ..self.question(text) };
            runs.push(finish(self.agent.ask(&self.choice, question, false).await).await);
        }
        (runs, clock.elapsed())
    }

    fn question(&self, text: &str) -> Question {
        let Case { today, agent, .. } = self.case;
        let (text, caller) = (text.to_owned(), self.case.caller());
        Question { text, today: *today, caller, agent: agent.clone(), ..Question::default() }
    }

    pub async fn load_steps(&self, run: &mut Run) -> Result<(), AgentError> {
        if let (Some(id), true) = (run.reply.run_id, run.steps.is_empty()) {
            run.steps = self.agent.run(&Caller::Owner, id).await?.checkpoints().await?;
        }
        Ok(())
    }

    /// The case's own first, then those that are right too. The error says why there are none.
    pub async fn references(&self) -> Result<Vec<Reference>, String> {
        let mut all = Vec::new();
        if let Some(text) = &self.case.like {
            let (question, choice) = (self.question(text), &self.choice);
            let run = finish(match askgraph_sql::is_one_query(text) {
                true => self.agent.ask_sql(choice, question, false).await,
                false => self.agent.ask(choice, question, false).await,
            });
            let run = run.await;
            if !run.is_answered() || run.reply.truncated {
                return Err(format!("`like` has no whole answer. {}", run.reply.answer));
            }
            all.push(Reference { rows: run.reply.rows.clone(), sql: None, run: Some(run) });
        }
        all.extend(self.case.rows.clone().map(|rows| Reference { rows, sql: None, run: None }));
        for sql in
            self.case.reference_sql().into_iter().chain(self.case.also.iter().map(|it| &**it))
        {
            match self.select(sql).await {
                Ok(rows) => all.push(Reference { rows, sql: Some(sql.to_owned()), run: None }),
                Err(cause) => return Err(format!("The reference query failed: {cause}")),
            }
        }
        Ok(all)
    }

    /// On the database of the references.
    pub async fn select(&self, sql: &str) -> Result<Vec<Row>, String> {
        if let Some(tape) = &self.offline {
            let rows = tape.references.get(sql).cloned();
            return rows.ok_or_else(|| format!("it has no recorded rows. {LACKING}"));
        }
        let cause = |error: SourceError| error.rejection().to_owned();
        let Some(written) = self.case.db.as_ref().or(self.case.data.as_ref()) else {
            let rows = self.agent.reference(&self.choice, self.case.source.as_deref(), sql).await;
            return rows.map_err(|error| match error {
                AgentError::Source(error) => cause(error),
                other => other.to_string(),
            });
        };
        self.database(self.case.place(written)).map_err(cause)?.reference(sql).await.map_err(cause)
    }

    fn database(&self, address: String) -> Result<Arc<BareDatabase>, SourceError> {
        let mut open = self.databases.lock();
        if let Some(database) = open.get(&address) {
            return Ok(database.clone());
        }
        let database = Arc::new(BareDatabase::at(&address)?);
        open.insert(address, database.clone());
        Ok(database)
    }

    pub async fn tape(
        &self,
        runs: &mut [Run],
        references: &mut [Reference],
    ) -> Result<Tape, AgentError> {
        let mut tape = Tape::default();
        for run in runs.iter_mut().chain(references.iter_mut().flat_map(|it| &mut it.run)) {
            self.load_steps(run).await?;
            tape.note(run.steps.iter().flat_map(|step| step.effects.clone()));
        }
        let queried = references.iter().filter_map(|it| Some((it.sql.clone()?, it.rows.clone())));
        tape.references = queried.collect();
        if matches!(self.choice, ProjectChoice::Data(_)) {
            tape.draft = Some(self.agent.text_of(&self.choice).await?);
        }
        Ok(tape)
    }
}

pub async fn finish(pending: Result<Pending, AgentError>) -> Run {
    let mut state = GraphState::default();
    let reply = match pending {
        Ok(pending) => pending.reply_seeing(|last| state = last.clone()).await,
        Err(error) => Reply::failed(&error),
    };
    Run { reply, state, steps: Vec::new() }
}
