//! Puts a reply together from its events, and judges whether it is whole.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::budget::Cap;
use crate::fault::Fault;
use crate::text::Text;
use crate::{FailureKind, Request, Tool, ToolCall, Turn, estimate_tokens, written_calls};

const MOST_CALLS: usize = 64;
const LONGEST_PREAMBLE: usize = 200;

#[derive(Default)]
pub struct Reply {
    pub text: Text,
    reasoning: Option<String>,
    calls: Vec<Draft>,
    finish_reason: Option<String>,
    /// The server answered with success, so the prompt is paid for.
    pub was_accepted: bool,
    /// It is not known yet whether the server passes tools on.
    pub is_trial: bool,
    pub is_from_llama_cpp: bool,
    has_choice: bool,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub estimated_output: u64,
}

/// A call as far as it has come.
#[derive(Default)]
pub struct Draft {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
}

impl Reply {
    pub fn new(text: Text) -> Self {
        Self { text, ..Self::default() }
    }

    /// Takes one event of a stream, or a whole reply.
    pub fn add(&mut self, event: &Value) -> Result<(), Fault> {
        // Servers that do not count report zero.
        let count = |name| event["usage"][name].as_u64().filter(|it| (1..1 << 32).contains(it));
        self.input_tokens = count("prompt_tokens").or(self.input_tokens);
        self.output_tokens = count("completion_tokens").or(self.output_tokens);
        let choice = &event["choices"][0];
        self.has_choice |= choice.is_object();
        if let Some(reason) = choice["finish_reason"].as_str().filter(|it| !it.is_empty()) {
            self.finish_reason = Some(reason.into());
        }
        let delta = choice.get("delta").filter(|it| it.is_object()).unwrap_or(&choice["message"]);
        if let Some(piece) = delta["reasoning_content"].as_str().or(delta["reasoning"].as_str()) {
            self.estimated_output += estimate_tokens(piece);
            self.reasoning.get_or_insert_default().push_str(piece);
        }
        let parts = delta["content"].as_array().into_iter().flatten().map(|part| &part["text"]);
        let pieces = [&delta["content"], &delta["refusal"]].into_iter().chain(parts);
        for piece in pieces.filter_map(Value::as_str) {
            self.estimated_output += estimate_tokens(piece);
            self.text.push(piece);
        }
        delta["tool_calls"].as_array().into_iter().flatten().try_for_each(|it| self.add_call(it))
    }

    fn add_call(&mut self, delta: &Value) -> Result<(), Fault> {
        let function = &delta["function"];
        let piece = Draft {
            index: delta["index"].as_u64(),
            id: delta["id"].as_str().unwrap_or_default().into(),
            ..Draft::new(function["name"].as_str().unwrap_or_default(), &function["arguments"])
        };
        self.estimated_output += estimate_tokens(&piece.arguments);
        let latest = self.calls.iter_mut().rfind(|call| call.index == piece.index);
        match latest.filter(|call| call.goes_on_with(&piece)) {
            Some(call) => {
                call.arguments += &piece.arguments;
                for (known, given) in [(&mut call.id, piece.id), (&mut call.name, piece.name)] {
                    if known.is_empty() {
                        *known = given;
                    }
                }
            }
            None => self.calls.push(piece),
        }
        check_count(&self.calls)
    }

    pub fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    /// Whether to test for tool support at once, since a model without its tools can ramble for
    /// minutes.
    pub fn is_doubtful(&self) -> bool {
        let rambles = self.text.said.len() > LONGEST_PREAMBLE && !self.has_calls();
        self.is_trial && self.is_from_llama_cpp && rambles
    }

    /// Whether the server brought the reply to an end, and did not just hang up.
    pub fn check_end(&self, end_was_marked: bool) -> Result<(), Fault> {
        match self.finish_reason.as_deref() {
            _ if !self.has_choice => Err(Fault::passing("The server's reply holds no answer.")),
            None if !end_was_marked => Err(Fault::passing("The server broke off its reply.")),
            Some(reason @ ("error" | "abort" | "insufficient_system_resource")) => {
                Err(Fault::passing(format!("The server broke off its reply: {reason}")))
            }
            _ => Ok(()),
        }
    }

    pub fn turn(&mut self, request: &Request, cap: Cap) -> Result<Turn, Fault> {
        // vLLM gives `tool_calls` as the reason when the limit falls inside a call.
        let is_full = self.has_calls() && self.output_tokens == Some(cap.tokens);
        match self.finish_reason.as_deref() {
            Some("content_filter") => {
                return Err(Fault::new(FailureKind::Rejected, "The provider withheld the reply."));
            }
            reason if reason == Some("length") || is_full => return Err(cap.reached()),
            _ => {}
        }
        self.text.close();
        let (text, drafts) = match self.has_calls() || request.tools.is_empty() {
            true => (self.text.said.as_str(), std::mem::take(&mut self.calls)),
            false => written_calls::read(&self.text.said, &request.tools)?,
        };
        if text.is_empty() && drafts.is_empty() {
            return Err(Fault::malformed("The reply was empty."));
        }
        check_count(&drafts)?;
        let mut ids = request.calls().map(|call| call.id.clone()).collect();
        let calls = drafts.into_iter().map(|draft| draft.finish(&request.tools, &mut ids));
        let calls = calls.collect::<Result<_, _>>()?;
        if !self.text.thought.trim().is_empty() {
            self.reasoning.get_or_insert_default().push_str(self.text.thought.trim());
        }
        Ok(Turn { text: text.trim_end().into(), reasoning: self.reasoning.take(), calls })
    }
}

fn check_count(calls: &[Draft]) -> Result<(), Fault> {
    match calls.len() > MOST_CALLS {
        true => Err(Fault::malformed(format!("Make at most {MOST_CALLS} tool calls at once."))),
        false => Ok(()),
    }
}

impl Draft {
    /// Arguments come as text that holds JSON, or as the JSON itself.
    pub fn new(name: &str, arguments: &Value) -> Self {
        let arguments = match arguments {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        Self { name: name.into(), arguments, ..Self::default() }
    }

    /// Some servers give every call the same index or none, and some repeat the name in each piece.
    fn goes_on_with(&self, piece: &Self) -> bool {
        if piece.name.is_empty() || self.name.is_empty() {
            return true;
        }
        let is_whole = || serde_json::from_str::<Value>(&self.arguments).is_ok();
        piece.name == self.name
            && (piece.id.is_empty() || piece.id == self.id)
            && (piece.arguments.is_empty() && !piece.id.is_empty() || !is_whole())
    }

    fn finish(self, tools: &[Tool], ids: &mut HashSet<String>) -> Result<ToolCall, Fault> {
        let Self { mut id, name, arguments, .. } = self;
        if name.is_empty() {
            return Err(Fault::malformed("A tool call names no tool."));
        }
        let unfit = |cause: &str| Fault::malformed(format!("The arguments of `{name}` {cause}."));
        let arguments = match arguments.trim() {
            "" => json!({}),
            text => serde_json::from_str(text)
                .map_err(|error| unfit(&format!("are not valid JSON: {error}")))?,
        };
        let is_empty = arguments.as_object().ok_or_else(|| unfit("must be an object"))?.is_empty();
        // A call that was cut off can arrive as `{}`.
        let tool = tools.iter().find(|tool| tool.name == name && is_empty);
        if let Some(required) = tool.and_then(|tool| tool.required().next()) {
            return Err(unfit(&format!("are empty, but `{required}` is required")));
        }
        let mut number = ids.len();
        while id.is_empty() || !ids.insert(id.clone()) {
            number += 1;
            id = format!("call{number:05}");
        }
        Ok(ToolCall { id, name, arguments })
    }
}
