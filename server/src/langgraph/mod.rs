//! The agent over the LangGraph Agent Server protocol: agents are assistants, and chats are threads.

mod messages;
mod past;

use std::collections::HashMap;
use std::sync::Arc;

use aide::axum::ApiRouter;
use askgraph_agent::{
    Agent, AgentError, Caller, Chat, ForkRequest, Pending, ProjectChoice, Question, START,
    StepSummary,
};
use askgraph_protocol::{
    Action, Assistant, Drawing, Error, Host, Key, Order, Place, Thread, Threads, View, async_trait,
};
use askgraph_runtime::{EventKind, OpenGate, RunId, StepPath, Store};
use jiff::civil::Date;
use schemars::{JsonSchema, schema_for};
use serde::Deserialize;
use serde_json::{Value, json};

use self::messages::ChatInput;
use self::past::Past;
use crate::{Failure, Server};

type Result<T> = std::result::Result<T, Error>;

struct Chats {
    server: Arc<Server>,
    drawing: Drawing,
    gates: Vec<String>,
    past: Past,
}

/// An order, in the agent's terms.
enum Task {
    Ask(Box<Question>),
    Resume(RunId, Option<String>),
    Fork(RunId, ForkRequest),
}

/// A run's `context`, or its `config.configurable`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Context {
    /// The day to take as today.
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    today: Option<Date>,
    /// Give the reading and the SQL, and run nothing.
    explain: bool,
}

pub fn routes(server: &Arc<Server>) -> ApiRouter<Arc<Server>> {
    let shape = askgraph_agent::workflow_shape();
    let gates = shape.nodes.iter().filter(|node| node.kind == "gate").map(|node| node.id.clone());
    let (gates, drawing) = (gates.collect(), Drawing::from(&shape));
    askgraph_protocol::routes(Chats { server: server.clone(), drawing, gates, past: Past::new() })
}

/// Removes what clients of the protocol kept with a chat that has been deleted.
pub async fn forget(
    server: &Server,
    caller: &Caller,
    chat: &str,
) -> std::result::Result<(), Failure> {
    let threads = Threads::new(server.agent.store(), caller.principal());
    threads.forget(chat).await.map_err(|error| Failure::new(error.status, error.detail))
}

fn refusal(error: AgentError) -> Error {
    let (detail, retry_after) = (error.to_string(), error.retry_after());
    Error { retry_after, ..Error::new(Failure::from(error).status(), detail) }
}

impl Task {
    fn of(order: Order, caller: &Caller) -> Result<Self> {
        let Order { assistant, thread, action, context, .. } = order;
        let Context { today, explain } = serde_json::from_value(context.into())
            .map_err(|cause| Error::invalid(format!("The context cannot be read: {cause}.")))?;
        Ok(match action {
            Action::Start { input, after, mut earlier } => {
                // In the middle of a run there was no answer yet for a follow-up to change.
                if after.is_some_and(|(_, step)| step.is_some()) {
                    earlier.clear();
                }
                Self::Ask(Box::new(Question {
                    session: Some(thread),
                    today,
                    caller: caller.clone(),
                    agent: Some(assistant),
                    explain_only: explain,
                    branch: Some(earlier),
                    ..ChatInput::question(input)?
                }))
            }
            Action::Resume { run, answers } => {
                Self::Resume(run, Some(messages::option_id(answers.first().map(|it| &it.1))?))
            }
            Action::Continue(run) => Self::Resume(run, None),
            Action::Fork { run, step, edit } => {
                let step = if step == StepPath::start() { START.into() } else { step.to_string() };
                let edit = messages::as_edit(edit.unwrap_or_default())?;
                Self::Fork(run, ForkRequest { step: Some(step), edit, session_id: Some(thread) })
            }
        })
    }

    async fn begin(
        self,
        agent: &Agent,
        project: &ProjectChoice,
        caller: &Caller,
    ) -> std::result::Result<Pending, AgentError> {
        match self {
            Self::Ask(question) => agent.ask(project, *question, false).await,
            Self::Resume(run, option) => {
                agent.run(caller, run).await?.resume(option.as_deref(), false).await
            }
            Self::Fork(run, request) => agent.run(caller, run).await?.fork(request, false).await,
        }
    }
}

impl Chats {
    async fn ask(&self, caller: &Caller, mut order: Order) -> Result<RunId> {
        let (agent, project) = (&self.server.agent, &self.server.project);
        let (key, task) = (order.key.take(), Task::of(order, caller)?);
        let pending = match key {
            None => task.begin(agent, project, caller).await,
            Some(Key { name, request }) => {
                let begin = |agent: Agent| async move { task.begin(&agent, project, caller).await };
                agent.once(caller, &name, request, begin).await
            }
        };
        Ok(pending.map_err(refusal)?.run_id())
    }

    /// A chat that began by another route has the caller's default agent, so that chat UIs list it.
    async fn as_thread(
        &self,
        caller: &Caller,
        chats: Vec<Chat>,
        kept: Vec<Thread>,
    ) -> Result<Vec<Thread>> {
        let usual =
            self.assistants(caller).await?.first().map(Assistant::metadata).unwrap_or_default();
        let mut kept: HashMap<_, _> = kept.into_iter().map(|it| (it.id, it.metadata)).collect();
        let thread = |Chat { id, title, created_at, updated_at, .. }: Chat| {
            let mut metadata = kept.remove(&id).unwrap_or_else(|| usual.clone());
            metadata.extend(Some(("title".to_owned(), json!(title))).filter(|_| !title.is_empty()));
            Thread { id, metadata, created_at, updated_at }
        };
        Ok(chats.into_iter().map(thread).collect())
    }
}

#[async_trait]
impl Host for Chats {
    type Caller = Caller;

    fn store(&self) -> &Store {
        self.server.agent.store()
    }

    fn principal(&self, caller: &Caller) -> String {
        caller.principal()
    }

    fn may_edit(&self, caller: &Caller) -> bool {
        caller.is_admin()
    }

    async fn assistants(&self, caller: &Caller) -> Result<Vec<Assistant>> {
        let agents =
            self.server.agent.agents(&self.server.project, caller).await.map_err(refusal)?;
        let assistants = agents.into_iter().map(|agent| Assistant {
            name: agent.id,
            description: agent.description,
            input_schema: Some(schema_for!(ChatInput).into()),
            context_schema: Some(schema_for!(Context).into()),
        });
        Ok(assistants.collect())
    }

    fn drawing(&self) -> Drawing {
        self.drawing.clone()
    }

    async fn begin(&self, caller: &Caller, order: Order) -> Result<RunId> {
        if !order.break_before.is_empty() || !order.break_after.is_empty() {
            return Err(Error::unsupported(
                "breakpoints in a question; set `explain` in the context",
            ));
        }
        self.ask(caller, order).await
    }

    fn keeps_a_queue(&self) -> bool {
        true
    }

    async fn begun_under(&self, caller: &Caller, key: &Key) -> Result<Option<RunId>> {
        let begun = self.server.agent.begun_under(caller, &key.name, key.request.clone()).await;
        Ok(begun.map_err(refusal)?.map(|pending| pending.run_id()))
    }

    async fn view(&self, caller: &Caller, place: Place<'_>) -> Result<View> {
        let is_gate = self.is_checkpoint(place.step);
        messages::at((&self.server, &self.past), caller, place, is_gate).await.map(View::Added)
    }

    async fn admit(&self, caller: &Caller, run: RunId) -> Result<()> {
        self.server.agent.run(caller, run).await.map(drop).map_err(refusal)
    }

    async fn cancel(&self, caller: &Caller, run: RunId) -> Result<()> {
        self.server.agent.cancel(caller, run).await.map(drop).map_err(refusal)
    }

    /// Chat UIs read only ten checkpoints, and must find each message's among them.
    fn is_checkpoint(&self, step: &StepPath) -> bool {
        self.gates.iter().any(|gate| **gate == *step.node)
    }

    fn shown(&self, event: EventKind) -> EventKind {
        match event {
            EventKind::StepFinished { path, duration_us, update } => {
                let update = json!(StepSummary::new(&path, duration_us, &update));
                EventKind::StepFinished { path, duration_us, update }
            }
            // A model's commentary follows the answer's sentence, and is no message of its own.
            EventKind::Chunk { path, attempt, text, .. } => {
                EventKind::Custom { path, attempt, name: "commentary".into(), data: text.into() }
            }
            other => other,
        }
    }

    fn interrupt(&self, gate: &OpenGate) -> Value {
        messages::interrupt(&gate.prompt)
    }

    async fn threads(&self, caller: &Caller) -> Result<Vec<Thread>> {
        let chats = self.server.agent.chats(caller, None, u32::MAX).await.map_err(refusal)?;
        self.as_thread(caller, chats.sessions, Threads::of(self, caller).list().await?).await
    }

    async fn thread(&self, caller: &Caller, id: &str) -> Result<Option<Thread>> {
        let chat = match self.server.agent.chat(caller, id).await {
            Err(AgentError::NoSuch(..)) => return Ok(None),
            found => found.map_err(refusal)?,
        };
        let kept = Vec::from_iter(Threads::of(self, caller).get(id).await?);
        Ok(self.as_thread(caller, vec![chat], kept).await?.pop())
    }

    async fn save_thread(&self, caller: &Caller, thread: &Thread) -> Result<()> {
        let (agent, id) = (&self.server.agent, &thread.id);
        let mut metadata = thread.metadata.clone();
        let title = metadata.remove("title");
        let not_text = || Error::invalid("A thread's `title` is a string.");
        let title = title.as_ref().map(|title| title.as_str().ok_or_else(not_text)).transpose()?;
        let saved = match (agent.chat(caller, id).await, title) {
            (Err(AgentError::NoSuch(..)), _) => {
                agent.create_chat(caller, Some(id.clone()), title).await
            }
            (Ok(chat), Some(title)) if chat.title != title => {
                agent.rename_chat(caller, id, title).await
            }
            (found, _) => found,
        };
        saved.map_err(refusal)?;
        Threads::of(self, caller).save(&Thread { metadata, ..thread.clone() }).await
    }

    async fn delete_thread(&self, caller: &Caller, id: &str) -> Result<()> {
        self.server.agent.delete_chat(caller, id).await.map_err(refusal)?;
        Threads::of(self, caller).forget(id).await
    }
}
