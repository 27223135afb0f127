//! The frames of the `messages` modes. Each message is sent once, whole or in pieces.

use askgraph_runtime::StepPath;
use serde_json::{Value, json};

use super::Frames;
use crate::error::Result;
use crate::host::Host;
use crate::request::Mode;

impl<H: Host> Frames<H> {
    pub(super) fn note_messages(&mut self) {
        let ids = self.values.messages().iter().filter_map(|message| message.envelope().id);
        self.sent_messages.extend(ids);
    }

    pub(super) fn send_chunk(&mut self, step: &StepPath, id: String, text: &str) -> Result<()> {
        let about = self.about(&step.node);
        let chunk = json!({"type": "AIMessageChunk", "id": id, "content": text});
        self.send(self.wants(Mode::MessagesTuple), "messages", &(chunk, &about))?;
        let (is_first, is_wanted) =
            (self.sent_messages.insert(id.clone()), self.wants(Mode::Messages));
        self.send(is_wanted && is_first, "messages/metadata", &json!({&id: {"metadata": about}}))?;
        let so_far = self.partial_messages.entry(id.clone()).or_default();
        so_far.extend(is_wanted.then_some(text));
        let partial = json!([{"type": "ai", "id": id, "content": so_far}]);
        self.send(is_wanted, "messages/partial", &partial)
    }

    /// Those that the state has gained, unless they came in pieces or from the client.
    pub(super) fn send_messages(&mut self) -> Result<()> {
        if !self.wants(Mode::Messages) && !self.wants(Mode::MessagesTuple) {
            return Ok(());
        }
        let about = self.about(&self.node);
        for message in self.values.clone().messages() {
            let envelope = message.envelope();
            let is_the_clients = matches!(envelope.r#type.as_deref(), Some("human" | "user"));
            let Some(id) = envelope.id.filter(|_| !is_the_clients) else { continue };
            let is_new = self.sent_messages.insert(id.clone());
            if is_new {
                self.send(self.wants(Mode::MessagesTuple), "messages", &(message, &about))?;
                let metadata = json!({&id: {"metadata": about}});
                self.send(self.wants(Mode::Messages), "messages/metadata", &metadata)?;
            }
            if is_new || self.partial_messages.remove(&id).is_some() {
                self.send(self.wants(Mode::Messages), "messages/complete", &[message])?;
            }
        }
        Ok(())
    }

    fn about(&self, node: &str) -> Value {
        json!({"langgraph_node": node, "run_id": self.turn, "thread_id": self.thread, "tags": []})
    }
}
