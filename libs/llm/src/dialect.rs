//! What a server accepts, learned from its complaints, since names of providers and models move.

use askgraph_semantic::project::{ModelSettings, ToolStyle};

use crate::fault::Fault;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    /// `Auto` until the server has shown whether it passes tools on.
    pub tools: ToolStyle,
    /// The parameter that limits a reply.
    pub cap: Option<&'static str>,
    pub reasoning: Echo,
    pub stream: bool,
    pub stream_options: bool,
    pub temperature: bool,
    /// The chat template opens `<think>` itself, so a reply starts in the middle of reasoning.
    pub starts_thinking: bool,
}

/// When a turn's reasoning is sent back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Echo {
    WhereGiven,
    Always,
    Never,
}

const REPLY_LIMITS: [&str; 4] =
    ["max_tokens", "max_completion_tokens", "in the completion", "output tokens"];
const REFUSALS: [&str; 7] = [
    "not support",
    "unsupported",
    "requires",
    "unrecognized",
    "unknown",
    "not permitted",
    "enable",
];

impl Dialect {
    pub fn of(settings: &ModelSettings) -> Self {
        Self {
            tools: settings.tools,
            cap: Some("max_tokens"),
            reasoning: Echo::WhereGiven,
            stream: settings.stream,
            stream_options: true,
            temperature: true,
            starts_thinking: false,
        }
    }

    /// The dialect that avoids what the server complained of, which may be this one.
    pub fn avoiding(mut self, fault: &Fault) -> Self {
        if fault.mentions(&["reasoning_content"]) {
            let is_wanted = fault.mentions(&["must be passed", "missing"]);
            self.reasoning = if is_wanted { Echo::Always } else { Echo::Never };
        } else if fault.mentions(&["max_completion_tokens"]) && fault.mentions(&["instead"]) {
            self.cap = Some("max_completion_tokens");
        } else if fault.mentions(&REPLY_LIMITS) {
            self.cap = None;
        } else if fault.mentions(&["temperature"]) {
            self.temperature = false;
        } else if fault.mentions(&["stream_options"]) {
            self.stream_options = false;
        } else if fault.mentions(&["non-stream", "only support stream"]) {
            self.stream = true;
        } else if fault.mentions(&["verified to stream", "tools with stream"]) {
            self.stream = false;
        } else if self.tools == ToolStyle::Auto
            && fault.mentions(&["tool", "function call"])
            && fault.mentions(&REFUSALS)
        {
            self.tools = ToolStyle::Prompt;
        }
        self
    }
}
