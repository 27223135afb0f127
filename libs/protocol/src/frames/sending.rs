//! The form of each kind of frame, and whether the client asked for it.

use askgraph_runtime::{RunId, StepPath};
use axum::response::sse;
use serde::Serialize;
use serde_json::{Value, json};

use super::Frames;
use crate::error::Result;
use crate::host::Host;
use crate::request::Mode;
use crate::snapshot::{CheckpointName, Interrupt, task_id};
use crate::ticket::CheckpointId;
use crate::values::Values;

impl<H: Host> Frames<H> {
    pub(super) fn wants(&self, mode: Mode) -> bool {
        self.modes.contains(&mode)
    }

    pub(super) fn shows(&self, step: &StepPath) -> bool {
        self.shows_subgraphs || step.within.is_none()
    }

    /// An event from inside a subgraph is named after the way there, as in `updates|review`.
    pub(super) fn named(&self, event: &str, step: &StepPath) -> String {
        match step.within.as_ref().filter(|_| self.shows_subgraphs) {
            Some(outer) => format!("{event}|{}", outer.to_string().replace('/', "|")),
            None => event.to_owned(),
        }
    }

    /// A frame takes its id whether or not it is wanted.
    pub(super) fn send(
        &mut self,
        is_wanted: bool,
        event: &str,
        data: &impl Serialize,
    ) -> Result<()> {
        let id = self.id;
        self.id.part += 1;
        if is_wanted && self.heard.is_none_or(|heard| id > heard) {
            let frame = sse::Event::default().event(event).id(format!("{}-{}", id.seq, id.part));
            self.ready.push_back(frame.data(serde_json::to_string(data)?));
        }
        Ok(())
    }

    pub(super) fn send_values(&mut self, interrupts: Option<&[Interrupt]>) -> Result<()> {
        if !self.wants(Mode::Values) {
            return self.send(false, "values", &());
        }
        let values = match interrupts {
            Some(interrupts) => self.values.clone().with("__interrupt__", &interrupts)?,
            None => self.values.clone(),
        };
        let json = serde_json::value::to_raw_value(&values)?;
        let is_new = json.get() != self.sent_values;
        json.get().clone_into(&mut self.sent_values);
        self.send(is_new, "values", &json)
    }

    pub(super) fn send_checkpoint(&mut self, id: CheckpointId, next: &[String]) -> Result<()> {
        #[derive(Serialize)]
        struct Reached<'a> {
            config: Value,
            parent_config: Value,
            values: Values,
            next: &'a [String],
            tasks: [(); 0],
            metadata: Value,
        }
        let parent = std::mem::replace(&mut self.checkpoint, id);
        if parent == id {
            return Ok(());
        }
        let config = |id| json!({"configurable": CheckpointName::new(&self.thread, id)});
        let (config, parent_config) = (config(id), config(parent));
        let (values, metadata) = (self.values.clone(), json!({"run_id": self.turn}));
        let reached = Reached { config, parent_config, values, next, tasks: [], metadata };
        self.send_debug(Mode::Checkpoints, "checkpoint", &StepPath::start(), &reached)
    }

    pub(super) fn send_result(
        &mut self,
        run: RunId,
        step: &StepPath,
        result: &Value,
        error: Option<&str>,
    ) -> Result<()> {
        let (id, name) = (task_id(run, step), &*step.node);
        let task =
            json!({"id": id, "name": name, "result": result, "error": error, "interrupts": []});
        self.send_debug(Mode::Tasks, "task_result", step, &task)
    }

    /// `debug` is `tasks` and `checkpoints` in one.
    pub(super) fn send_debug(
        &mut self,
        mode: Mode,
        kind: &str,
        step: &StepPath,
        payload: &impl Serialize,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Debugged<'a, T> {
            r#type: &'a str,
            step: u64,
            payload: T,
        }
        let (shows, name) =
            (self.shows(step), if mode == Mode::Tasks { "tasks" } else { "checkpoints" });
        self.send(shows && self.wants(mode), &self.named(name, step), payload)?;
        let debugged = Debugged { r#type: kind, step: self.id.seq, payload };
        self.send(shows && self.wants(Mode::Debug), &self.named("debug", step), &debugged)
    }
}
