//! The body that asks for a run.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::host::Key;
use crate::thread::check_metadata;
use crate::ticket::CheckpointId;

type Object = Map<String, Value>;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RunRequest {
    /// An assistant's id or name.
    pub assistant_id: String,
    /// With neither this nor a command, the run goes on from the checkpoint.
    pub input: Option<Value>,
    pub command: Option<Command>,
    pub metadata: Option<Object>,
    config: Option<RunConfig>,
    context: Option<Object>,
    checkpoint: Option<CheckpointRef>,
    checkpoint_id: Option<String>,
    stream_mode: Option<OneOrMany<Mode>>,
    pub stream_subgraphs: Option<bool>,
    interrupt_before: Option<OneOrMany<String>>,
    interrupt_after: Option<OneOrMany<String>>,
    pub multitask_strategy: Option<Strategy>,
    pub if_not_exists: Option<IfMissing>,
    pub on_disconnect: Option<OnDisconnect>,
    on_completion: Option<String>,
    after_seconds: Option<f64>,
    webhook: Option<Value>,
    feedback_keys: Option<Vec<String>>,
    langsmith_tracer: Option<Value>,
    /// Every stream can be rejoined.
    #[serde(rename = "stream_resumable")]
    _stream_resumable: Option<bool>,
    /// Every step is saved.
    #[serde(rename = "durability")]
    _durability: Option<String>,
    #[serde(rename = "checkpoint_during")]
    _checkpoint_during: Option<bool>,
    /// An answer that no interrupt waits for is always refused.
    #[serde(rename = "strict_resume")]
    _strict_resume: Option<bool>,
    #[serde(skip)]
    pub key: Option<Key>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "RunCommand")]
pub(crate) struct Command {
    /// An answer, or answers by their interrupts' ids.
    #[serde(default, deserialize_with = "even_null")]
    pub resume: Option<Value>,
    update: Option<Value>,
    goto: Option<Value>,
}

/// Its other keys, such as `tags`, are about tracing, and every loop has a bound of its own.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
struct RunConfig {
    configurable: Option<Object>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct CheckpointRef {
    checkpoint_id: Option<String>,
    checkpoint_ns: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a known name, or a list of them")]
#[schemars(inline)]
enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "StreamMode")]
pub(crate) enum Mode {
    Values,
    Updates,
    Messages,
    MessagesTuple,
    Custom,
    Tasks,
    Checkpoints,
    Debug,
    /// A graph has no tools that the server knows of, so this has no events.
    Tools,
    /// LangChain's callbacks, which are refused.
    Events,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MultitaskStrategy")]
pub(crate) enum Strategy {
    #[default]
    Enqueue,
    Reject,
    Interrupt,
    Rollback,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum IfMissing {
    Create,
    Reject,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OnDisconnect {
    Cancel,
    Continue,
}

fn even_null<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Option<Value>, D::Error> {
    Value::deserialize(from).map(Some)
}

fn all<T: Clone>(given: &Option<OneOrMany<T>>) -> Vec<T> {
    match given {
        None => Vec::new(),
        Some(OneOrMany::One(one)) => vec![one.clone()],
        Some(OneOrMany::Many(many)) => many.clone(),
    }
}

pub(crate) fn check_modes(modes: &[Mode]) -> Result<()> {
    match modes.contains(&Mode::Events) {
        true => Err(Error::unsupported("the stream mode `events`; ask for `tasks` or `updates`")),
        false => Ok(()),
    }
}

impl CheckpointRef {
    pub fn id(&self) -> Result<Option<CheckpointId>> {
        if self.checkpoint_ns.as_ref().is_some_and(|namespace| !namespace.is_empty()) {
            return Err(Error::unsupported("a subgraph's own checkpoints (`checkpoint_ns`)"));
        }
        self.checkpoint_id.as_deref().map(str::parse).transpose()
    }

    /// Clients name a checkpoint by an object, or by its id alone.
    pub fn either(object: Option<&Self>, id: Option<&str>) -> Result<Option<CheckpointId>> {
        let named = object.map(Self::id).transpose()?.flatten();
        Ok(named.or(id.map(str::parse).transpose()?))
    }
}

impl RunRequest {
    pub fn under(self, key: Option<Key>) -> Self {
        Self { key, ..self }
    }

    pub fn check(&self) -> Result<()> {
        let command = self.command.clone().unwrap_or_default();
        let lacking = [
            (self.webhook.is_some(), "`webhook`"),
            (self.after_seconds.is_some_and(|delay| delay != 0.0), "`after_seconds`"),
            (self.feedback_keys.iter().flatten().count() > 0, "`feedback_keys`"),
            (self.langsmith_tracer.is_some(), "`langsmith_tracer`"),
            (command.goto.is_some(), "`command.goto`, as a run follows its graph's edges"),
            (command.update.is_some(), "`command.update`; edit with `threads.update_state`"),
            (
                self.on_completion.as_ref().is_some_and(|then| then != "keep"),
                "any `on_completion` but `keep`; delete the run's thread afterwards",
            ),
        ];
        if let Some((_, what)) = lacking.into_iter().find(|(is_asked, _)| *is_asked) {
            return Err(Error::unsupported(what));
        }
        if self.command.is_some() && command.resume.is_none() {
            return Err(Error::invalid("A command needs `resume`."));
        }
        if self.command.is_some() && self.input().is_some() {
            return Err(Error::invalid("Send `input` or `command`, not both."));
        }
        self.metadata.iter().try_for_each(check_metadata)?;
        check_modes(&self.modes())
    }

    /// Chat UIs send an empty object beside a command.
    pub fn input(&self) -> Option<&Value> {
        let is_empty = |input: &Value| input.as_object().is_some_and(Map::is_empty);
        self.input.as_ref().filter(|input| self.command.is_none() || !is_empty(input))
    }

    pub fn modes(&self) -> Vec<Mode> {
        Some(all(&self.stream_mode)).filter(|it| !it.is_empty()).unwrap_or(vec![Mode::Values])
    }

    pub fn breakpoints(&self) -> (Vec<String>, Vec<String>) {
        (all(&self.interrupt_before), all(&self.interrupt_after))
    }

    pub fn checkpoint(&self) -> Result<Option<CheckpointId>> {
        let configured = self.configurable().and_then(|it| it.get("checkpoint_id")?.as_str());
        CheckpointRef::either(
            self.checkpoint.as_ref(),
            self.checkpoint_id.as_deref().or(configured),
        )
    }

    /// Less the keys with which LangGraph names a thread and a checkpoint.
    pub fn context(&self) -> Object {
        let is_own = |key: &str| key != "thread_id" && !key.starts_with("checkpoint_");
        let given = self.configurable().into_iter().flatten().filter(|(key, _)| is_own(key));
        let given = given.chain(self.context.iter().flatten());
        given.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    fn configurable(&self) -> Option<&Object> {
        self.config.as_ref()?.configurable.as_ref()
    }
}
