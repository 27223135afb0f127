//! Starts a run for a question, or goes on with one that stopped.

use askgraph_learning::CALLER;
use askgraph_nodes::{Env, World};
use askgraph_policies::Caller;
use askgraph_runtime::{Attachment, Launch, RunId, RunRecord, RunStatus};
use askgraph_semantic::project::AgentSettings;
use askgraph_sql::guard::LONGEST_SQL;
use askgraph_state::{Consultation, ContractRequest, GraphState};
use jiff::civil::Date;

use crate::approval::ruling;
use crate::chats::turns::{Line, open_question};
use crate::chats::typed_answer::Typed;
use crate::projects::{AGENT, DIALECTS, LOCATION, OpenProject, TEXT};
use crate::{Agent, AgentError, Pending, ProjectChoice, Reply, StoredRun};

/// In characters.
pub const LONGEST_QUESTION: usize = 2_000;
const MOST_CLAUSES: usize = 64;
const MOST_VALUES: usize = 1_000;
const LONGEST_SESSION_NAME: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Question {
    pub text: String,
    /// Follow-ups look back within one session. Without a name the question begins a new one.
    pub session: Option<String>,
    pub today: Option<Date>,
    pub caller: Caller,
    /// A name under `agents` in the project file.
    pub agent: Option<String>,
    /// Give the ledger, the contract and the SQL, and run no query but the value lookups.
    pub explain_only: bool,
    /// Set by [`Question::stating`].
    pub request: Option<ContractRequest>,
    /// In a chat that branches, the runs that lead to this question, newest first. By default they
    /// are the chat's latest.
    pub branch: Option<Vec<RunId>>,
}

#[derive(Default)]
pub(crate) struct Manner {
    pub is_sql: bool,
    /// The run whose answer it changes, in place of the chat's last.
    pub follows: Option<RunId>,
}

impl Agent {
    /// With `watch`, the run reports each step through [`Pending::progress`].
    ///
    /// In a session it waits for the questions before it. If the last one has asked back, the text
    /// either picks an option, and that run goes on, or it withdraws that run.
    pub async fn ask(
        &self,
        project: &ProjectChoice,
        question: Question,
        watch: bool,
    ) -> Result<Pending, AgentError> {
        self.begin(project, question, Manner::default(), watch).await
    }

    /// The same for a question whose text is a SELECT over the project's datasets and fields.
    pub async fn ask_sql(
        &self,
        project: &ProjectChoice,
        question: Question,
        watch: bool,
    ) -> Result<Pending, AgentError> {
        // Editors on Windows begin a file with it.
        let text = question.text.trim_start_matches('\u{feff}').to_owned();
        let manner = Manner { is_sql: true, follows: None };
        self.begin(project, Question { text, ..question }, manner, watch).await
    }

    pub(crate) async fn begin(
        &self,
        project: &ProjectChoice,
        question: Question,
        Manner { is_sql, follows }: Manner,
        watch: bool,
    ) -> Result<Pending, AgentError> {
        question.check(is_sql)?;
        let Question { text, session, today, caller, agent, explain_only, request, branch } =
            question;
        let is_plain = !is_sql && !explain_only && follows.is_none() && request.is_none();
        let state = GraphState {
            explain_only,
            is_sql,
            follows,
            request,
            branch,
            ..GraphState::new(text.trim(), today)
        };
        let mut project = self.project(project).await?;
        let mut place = None;
        if let Some(session) = &session {
            let end = place.insert(self.line(caller.principal(), session).end().await?);
            let is_on_its_branch = |last: &&RunRecord| {
                state.branch.as_ref().is_none_or(|it| it.first() == Some(&last.id))
            };
            if let Some(last) = end.last.as_ref().filter(|_| is_plain).filter(is_on_its_branch)
                && let Some(resumed) = self.answer_in_words(&caller, last, &text, watch).await?
            {
                return Ok(resumed);
            }
            project = self.project_for(project, (&caller, session), &state).await?;
        }
        let session = session.unwrap_or_else(new_session);
        let agent = project.agent_for(&caller, agent.as_deref())?;
        let agent = (agent.name != AgentSettings::DEFAULT).then(|| agent.name.clone());
        let launch = self.launch(&project, caller.clone(), agent.as_deref(), &session).await?;
        // Whoever states a request is its proposer, so no model is asked.
        let has_model = state.request.is_none() && project.has_a_model(agent.as_deref());
        let model = has_model.then(Consultation::default);
        let launch =
            agent.into_iter().fold(launch, |it, name| it.attach(AGENT, Attachment::new(name)));
        let launch = place.iter().fold(launch, |it, place| place.order(it));
        // An id that is given must be looked for in the store, so a new run gets none.
        let launch = self.claimed_run().await?.into_iter().fold(launch, Launch::id);
        let handle = (launch.thread(&session).principal(caller.principal()).title(text.trim()))
            .attach(TEXT, project.text.clone())
            .attach(DIALECTS, project.dialects.clone())
            .attach(LOCATION, project.location.clone())
            .submit(GraphState { model, ..state })
            .await?;
        if let Some(place) = place {
            place.give_to(handle.id());
        }
        Ok(Pending::new(handle, session, watch))
    }

    /// `None` unless `last` has asked back and `text` is meant as the answer.
    async fn answer_in_words(
        &self,
        caller: &Caller,
        last: &RunRecord,
        text: &str,
        watch: bool,
    ) -> Result<Option<Pending>, AgentError> {
        let Some(open) = open_question(&self.store, last).await? else { return Ok(None) };
        let option = match Typed::read(text, &open.options) {
            Typed::NewQuestion => return Ok(None),
            Typed::Unclear => None,
            Typed::Picks(option) => Some(option.id.as_str()),
        };
        let answering = async {
            let run = self.run(caller, last.id).await?;
            if option.is_some() { run.go_on(option, watch).await } else { Ok(run.join()) }
        };
        let answered = answering.await;
        // It can never be answered, and would catch these words each time that they are asked.
        if matches!(answered, Err(AgentError::ProjectChanged(..) | AgentError::RightsChanged(_))) {
            self.store.cancel(last.id).await?;
        }
        answered.map(Some)
    }

    pub(crate) async fn launch(
        &self,
        open: &OpenProject,
        caller: Caller,
        agent: Option<&str>,
        session: &str,
    ) -> Result<Launch<GraphState, Env, World>, AgentError> {
        let (scope, rights) = (caller.principal(), crate::rights::attachment(&caller));
        let (env, world) = self.setting(open, caller, agent, session)?;
        let watcher = self.watcher(&env, session);
        let has_a_model = open.has_a_model(Some(&env.agent.name));
        let metered = self.allow_run(&open.project, &env.caller, has_a_model, watcher).await?;
        let launch = self.workflow.run(env, world).store(&self.store).observe(Some(metered));
        let attached = rights.map(|it| (CALLER, it)).into_iter().chain(self.span_for_a_worker());
        let launch = attached.fold(launch, |launch, (name, it)| launch.attach(name, it));
        let stand_in = self.rehearsal.iter().flat_map(|it| it.stand_in.clone());
        Ok(stand_in.fold(launch, Launch::stand_in).scope(scope).verdict(Reply::verdict))
    }

    pub(crate) fn setting(
        &self,
        open: &OpenProject,
        caller: Caller,
        agent: Option<&str>,
        session: &str,
    ) -> Result<(Env, World), AgentError> {
        let agent = open.agent_for(&caller, agent)?.clone();
        let models = open.models[&agent.name].clone();
        let env = Env { project: open.view(&agent), caller, agent, memo: Default::default() };
        let world = World {
            sources: open.sources.clone(),
            library: open.library.clone(),
            learning: match &self.rehearsal {
                Some(rehearsal) => open.learning.with_scratch(rehearsal.memory.clone()).into(),
                None => open.learning.clone(),
            },
            folder: open.folder.clone(),
            store: self.store.clone(),
            session: session.to_owned(),
            project_text: open.text.clone(),
            project_path: open.location.clone(),
            sandbox: self.sandbox.clone(),
            models_fault: models.as_ref().err().cloned(),
            models: models.unwrap_or_default(),
        };
        Ok((env, world))
    }
}

impl StoredRun<'_> {
    /// For the caller and the agent that began it.
    pub(crate) async fn launch(
        &self,
        project: &OpenProject,
        session: &str,
    ) -> Result<Launch<GraphState, Env, World>, AgentError> {
        let caller = self.caller_going_on(&project.project).await?;
        let name = self.agent_name().await?;
        let agent = project.project.agent(name.as_deref()).map_err(AgentError::UnknownAgent)?;
        self.agent.launch(project, caller, Some(&agent.name), session).await
    }

    /// Answers what the run waits for with an option's id. With none, it goes on with a run whose
    /// process died or one of whose steps broke. The run continues as the caller who began it.
    pub async fn resume(
        &self,
        option_id: Option<&str>,
        watch: bool,
    ) -> Result<Pending, AgentError> {
        let _held = self.line()?.lock().await;
        self.go_on(option_id, watch).await
    }

    fn line(&self) -> Result<Line, AgentError> {
        let chat = self.record.principal.clone().zip(self.record.thread.as_ref());
        let (principal, session) = chat.ok_or(AgentError::ForeignRun(self.record.id))?;
        Ok(self.agent.line(principal, session))
    }

    async fn go_on(&self, option_id: Option<&str>, watch: bool) -> Result<Pending, AgentError> {
        let (run, project) = (self.record.id, self.unchanged_project().await?);
        let session = self.record.thread.clone().ok_or(AgentError::ForeignRun(run))?;
        let launch = self.launch(&project, &session).await?;
        self.agent.audit_resuming(&self.reader, run, option_id).await?;
        self.agent.note_resuming(&self.record).await?;
        let handle = match option_id {
            Some(option_id) => match &self.store.state::<GraphState>(run).await?.held[..] {
                [] => launch.resume(run, option_id).await?,
                held => launch.resume(run, ruling(&self.reader, option_id, held)?).await?,
            },
            None if self.record.status == RunStatus::Failed => launch.retry(run).await?,
            None => self.line()?.again(run, launch).await?.recover(run).await?,
        };
        Ok(Pending::new(handle, session, watch).resumed())
    }
}

pub(crate) fn new_session() -> String {
    uuid::Uuid::now_v7().to_string()
}

pub(crate) fn check_session(name: Option<&str>) -> Result<(), AgentError> {
    let is_bad = |name: &str| {
        !(1..=LONGEST_SESSION_NAME).contains(&name.chars().count())
            || name.contains(char::is_control)
    };
    match name.is_some_and(is_bad) {
        true => Err(AgentError::SessionName { most: LONGEST_SESSION_NAME }),
        false => Ok(()),
    }
}

impl Question {
    /// A question that is stated by the project's names.
    pub fn stating(request: ContractRequest) -> Result<Self, AgentError> {
        let values: usize = request.filters.iter().map(|filter| filter.values.len()).sum();
        let (text, clauses) = request.written();
        if request.metrics.is_empty() || clauses.len() > MOST_CLAUSES || values > MOST_VALUES {
            return Err(AgentError::ContractSize { clauses: MOST_CLAUSES, values: MOST_VALUES });
        }
        Ok(Self { text, request: Some(request), ..Self::default() })
    }

    /// A search may be for a whole question.
    pub(crate) fn check_search(text: &str) -> Result<(), AgentError> {
        let fits = !text.trim().is_empty() && text.chars().count() <= LONGEST_QUESTION;
        fits.then_some(()).ok_or(AgentError::SearchText { most: LONGEST_QUESTION })
    }

    pub(crate) fn check(&self, is_sql: bool) -> Result<(), AgentError> {
        let found = self.text.chars().count();
        let most = if is_sql || self.request.is_some() { LONGEST_SQL } else { LONGEST_QUESTION };
        if self.text.trim().is_empty() {
            Err(AgentError::EmptyQuestion)
        } else if found > most {
            Err(AgentError::LongQuestion { found, most })
        } else if self.today.is_some_and(|today| !(1000..=9000).contains(&today.year())) {
            Err(AgentError::Today)
        } else {
            check_session(self.session.as_deref())
        }
    }
}
