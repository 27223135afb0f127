//! What is said to a model and by it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    System(String),
    User(String),
    /// Each of its calls must be answered by a `Tool` message before anything else is said.
    Assistant(Turn),
    Tool {
        call_id: String,
        content: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// The JSON Schema of an object.
    pub parameters: serde_json::Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub text: String,
    /// Some providers demand it back, even when it is empty.
    pub reasoning: Option<String>,
    pub calls: Vec<ToolCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Never empty, and unique in its conversation.
    pub id: String,
    /// As the model wrote it, so it may name no tool.
    pub name: String,
    /// An object, which may not fit the tool's schema.
    pub arguments: serde_json::Value,
}

impl Request {
    /// The calls made so far.
    pub(crate) fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.messages.iter().flat_map(|message| match message {
            Message::Assistant(turn) => &turn.calls[..],
            _ => &[],
        })
    }
}

impl Tool {
    pub(crate) fn required(&self) -> impl Iterator<Item = &str> {
        self.parameters["required"].as_array().into_iter().flatten().filter_map(|it| it.as_str())
    }
}
