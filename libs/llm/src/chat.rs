//! One chat call, from the budget to the finished turn.

use std::borrow::Cow;

use askgraph_semantic::project::ToolStyle;
use reqwest::header::SERVER;
use serde_json::{Value, json};

use crate::budget::{Cap, SHORTEST_REPLY};
use crate::dialect::Dialect;
use crate::fault::Fault;
use crate::reply::Reply;
use crate::retries::Retries;
use crate::text::Text;
use crate::{
    Allowance, CallLog, Client, Completion, FailureKind, Message, Request, Tool, Turn, body,
    written_calls,
};

/// The tool of the request that finds out whether a server passes tools on.
pub const PROBE_TOOL: &str = "count_words";
const PROBE_WORDS: u64 = 150;
/// No server cuts a prompt to less than its context, and none has a context this small.
const SMALLEST_CONTEXT: u64 = 1000;
/// A lower count is a placeholder, as gateways send them.
const SMALLEST_CUT_PROMPT: u64 = 128;

impl Client {
    /// Asks for the next turn. Dropping the future closes the connection.
    ///
    /// `on_text` gets the turn's text as it comes, without reasoning or calls. Once it has had any,
    /// the call is not tried again, and it may still fail.
    pub async fn complete(
        &self,
        request: &Request,
        allowance: Allowance,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> Completion {
        let mut chat = Chat {
            client: self,
            request,
            allowance,
            dialect: *self.dialect.lock(),
            retries: Retries::of(self),
            log: CallLog::default(),
        };
        let turn = chat.run(on_text).await;
        Completion { turn: self.settle(turn, &chat.retries, &mut chat.log), call: chat.log }
    }
}

struct Chat<'a> {
    client: &'a Client,
    request: &'a Request,
    allowance: Allowance,
    dialect: Dialect,
    retries: Retries<'a>,
    log: CallLog,
}

impl Chat<'_> {
    async fn run(&mut self, on_text: &mut (dyn FnMut(&str) + Send)) -> Result<Turn, Fault> {
        let mut refused = Vec::new();
        loop {
            let prompt = match self.dialect.tools {
                ToolStyle::Prompt => Cow::Owned(written_calls::in_prompt(self.request)),
                _ => Cow::Borrowed(self.request),
            };
            let cap = self.cap(&prompt)?;
            self.retries.begin()?;
            // Text from a model that never saw its tools is thrown away, so none is shown yet.
            let is_trial = self.dialect.tools == ToolStyle::Auto && !prompt.tools.is_empty();
            let mut reply = Reply::new(Text::new(is_trial || self.dialect.starts_thinking));
            reply.is_trial = is_trial;
            let result = self.exchange(&prompt, cap, &mut reply, on_text).await;
            if reply.is_doubtful() {
                self.dialect.tools = self.probe().await.unwrap_or(ToolStyle::Native);
                self.remember(&reply);
                continue;
            }
            if let Err(fault) = result {
                refused.push(self.dialect);
                let other = self.dialect.avoiding(&fault);
                match reply.text.has_shown() {
                    true => return Err(fault),
                    false if refused.contains(&other) => self.retries.wait_after(fault).await?,
                    false => self.dialect = other,
                }
                continue;
            }
            check_prompt_was_whole(&prompt, &reply)?;
            if is_trial {
                let counts = reply.input_tokens.is_some_and(|it| it >= prompt.fewest_tokens());
                self.dialect.tools = match counts && !reply.has_calls() {
                    true => self.probe().await.unwrap_or(ToolStyle::Auto),
                    false => ToolStyle::Native,
                };
            }
            self.remember(&reply);
            if is_trial && self.dialect.tools == ToolStyle::Prompt {
                continue;
            }
            let turn = reply.turn(self.request, cap)?;
            match reply.text.unseen(&turn.text) {
                "" => {}
                rest => on_text(rest),
            }
            return Ok(turn);
        }
    }

    fn cap(&self, prompt: &Request) -> Result<Cap, Fault> {
        Cap::of(prompt.estimate_tokens(), &self.client.settings, self.allowance, &self.log)
    }

    /// Sends one request, fills `reply` and logs its tokens.
    async fn exchange(
        &mut self,
        prompt: &Request,
        cap: Cap,
        reply: &mut Reply,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> Result<(), Fault> {
        let Client { settings, transport, .. } = self.client;
        let body = body::chat(prompt, settings, self.dialect, cap.tokens);
        let has_tools = !self.request.tools.is_empty();
        let work = async {
            let response = transport.post("chat/completions", &body).await?;
            reply.was_accepted = true;
            reply.is_from_llama_cpp =
                response.headers().get(SERVER).is_some_and(|it| it == "llama.cpp");
            let on_event = |event: &Value| {
                reply.add(event)?;
                // The server may not keep to the limit. A long token is estimated as several.
                if reply.estimated_output > cap.tokens * 3 || reply.is_doubtful() {
                    return Err(cap.reached());
                }
                match reply.text.fresh(has_tools) {
                    "" => {}
                    fresh => on_text(fresh),
                }
                Ok(())
            };
            let end_was_marked = transport.events(response, on_event).await?;
            reply.check_end(end_was_marked)
        };
        let result = self.retries.in_time(work).await;
        if reply.was_accepted {
            self.log.input_tokens += reply.input_tokens.unwrap_or_else(|| prompt.estimate_tokens());
            self.log.output_tokens += reply.output_tokens.unwrap_or(reply.estimated_output);
            self.log.estimated |= reply.input_tokens.and(reply.output_tokens).is_none();
        }
        result
    }

    /// llama.cpp drops tools without a word where the chat template has no place for them. It
    /// shows in the count of a prompt that is almost nothing but a tool.
    async fn probe(&mut self) -> Option<ToolStyle> {
        let tool = Tool {
            name: PROBE_TOOL.into(),
            description: "word ".repeat(PROBE_WORDS as usize),
            parameters: json!({"type": "object", "properties": {}}),
        };
        let probe = Request { messages: vec![Message::User("Say yes.".into())], tools: vec![tool] };
        let mut cap = self.cap(&probe).ok()?;
        cap.tokens = SHORTEST_REPLY;
        let mut reply = Reply::new(Text::new(true));
        let result = self.exchange(&probe, cap, &mut reply, &mut |_| {}).await;
        match reply.input_tokens {
            Some(count) if count < PROBE_WORDS => Some(ToolStyle::Prompt),
            None if result.is_err_and(|fault| fault.kind == FailureKind::Down) => None,
            _ => Some(ToolStyle::Native),
        }
    }

    fn remember(&self, reply: &Reply) {
        let mut known = self.client.dialect.lock();
        let Dialect { tools, cap, starts_thinking, .. } = self.dialect;
        *known = Dialect {
            tools: if tools == ToolStyle::Auto { known.tools } else { tools },
            // A limit is refused for its size, which the next prompt changes.
            cap: cap.or(known.cap),
            starts_thinking: starts_thinking || reply.text.started_thinking,
            ..self.dialect
        };
    }
}

/// Ollama drops what does not fit its context, and answers as if nothing had happened.
fn check_prompt_was_whole(prompt: &Request, reply: &Reply) -> Result<(), Fault> {
    let fewest = prompt.fewest_tokens();
    match reply.input_tokens {
        Some(read)
            if fewest > SMALLEST_CONTEXT && (SMALLEST_CUT_PROMPT..fewest).contains(&read) =>
        {
            let message = format!(
                "The server read only {read} of about {} tokens. Give it a longer context (for \
                Ollama, OLLAMA_CONTEXT_LENGTH), or set the model's `context_tokens`.",
                prompt.estimate_tokens()
            );
            Err(Fault::new(FailureKind::Rejected, message))
        }
        _ => Ok(()),
    }
}
