//! The workflow with a scripted language model, which behaves well or badly on cue.

mod experts;
mod learning;
mod ledgers;
mod privacy;
mod prose;
mod python;
mod real;
mod runs;

use std::collections::VecDeque;
use std::ops::Deref;

use askgraph_agent::{Caller, Reply};
use askgraph_llm::testing::{Scripted, ScriptedModel};
use askgraph_llm::{Message, Request};
use serde_json::{Value, json};

use crate::fixture::Fixture;

const ROLES: &str = "roles:
  explorer: {explore: true, rows: {regions: 'name = :region'}, columns: {customers.phone: hide}, datasets: [regions, customers, orders, lines, products]}
  watched: {explore: approve}
";
const USERS: &str = "users:
  scout: {role: explorer, attributes: {region: Hills}}
  junior: {role: watched}
";

pub struct Shop {
    fixture: Fixture,
    pub model: ScriptedModel,
}

impl Deref for Shop {
    type Target = Fixture;

    fn deref(&self) -> &Fixture {
        &self.fixture
    }
}

pub fn project(url: &str, model: &str, agent: &str) -> String {
    let shop = include_str!("../shop.yaml").replace("roles:\n", ROLES).replace("users:\n", USERS);
    format!(
        "{shop}models:\n  m: {{url: '{url}', model: m, {model}}}\nagents:\n  default: {{heavy: m, {agent}}}\n"
    )
}

impl Shop {
    /// The model gives these replies in turn, and then keeps giving the last. Unless the first
    /// is a `route`, every request goes to the query expert.
    pub async fn saying(replies: impl IntoIterator<Item = Say>) -> Self {
        Self::with_agent("", replies).await
    }

    pub async fn with_agent(agent: &str, replies: impl IntoIterator<Item = Say>) -> Self {
        let mut replies: VecDeque<_> = replies.into_iter().collect();
        let script = move |request: &Request| {
            let next = replies[0].clone();
            if offers(request, "route") && !matches!(&next, Say::Calls(it) if it[0].0 == "route") {
                return Scripted::call("route", json!({"tasks": []}));
            }
            if request.tools.is_empty() && !matches!(next, Say::Text(_)) {
                return Scripted::text(" ");
            }
            if replies.len() > 1 {
                replies.pop_front();
            }
            match next {
                Say::Calls(calls) => Scripted::calls(calls),
                Say::Text(text) => Scripted::text(&text),
                Say::Stall => Scripted::stall(),
            }
        };
        Self::scripted(agent, script).await
    }

    pub async fn scripted(
        agent: &str,
        script: impl FnMut(&Request) -> Scripted + Send + 'static,
    ) -> Self {
        let model = ScriptedModel::start(script).await;
        let project = project(&model.url(), "timeout_seconds: 4", agent);
        Self { fixture: Fixture::new(&project, include_str!("../shop.sql")).await, model }
    }

    pub async fn ask_user(&self, user: &str, text: &str) -> Reply {
        self.ask_as(Caller::User(user.into()), None, text).await
    }

    /// The requests that offered this tool.
    pub fn offered(&self, tool: &str) -> Vec<Request> {
        self.model.requests().into_iter().filter(|request| offers(request, tool)).collect()
    }

    /// All that tools and gates told the model, in the longest conversation.
    pub fn told(&self) -> String {
        let longest = self.model.requests().into_iter().max_by_key(|it| it.messages.len());
        let longest = longest.unwrap_or_default();
        let told = longest.messages.into_iter().filter_map(|message| match message {
            Message::Tool { content, .. } => Some(content),
            _ => None,
        });
        told.collect::<Vec<_>>().join("\n")
    }

    pub fn was_sent(&self, text: &str) -> bool {
        self.model.bodies().iter().any(|body| body.contains(text))
    }
}

pub fn offers(request: &Request, tool: &str) -> bool {
    request.tools.iter().any(|it| it.name == tool)
}

#[derive(Clone)]
pub enum Say {
    Calls(Vec<(&'static str, Value)>),
    Text(String),
    Stall,
}

pub fn call(tool: &'static str, arguments: Value) -> Say {
    Say::Calls(vec![(tool, arguments)])
}

pub fn text(text: &str) -> Say {
    Say::Text(text.into())
}

/// Entries are separated by `;`, and each is `words | kind | name | more, as JSON fields`. The kind
/// `leave_out` leaves its words out.
pub fn ledger(entries: &str) -> Say {
    let (mut bound, mut left_out) = (Vec::new(), Vec::new());
    for entry in entries.split(';') {
        let parts: Vec<_> = entry.split('|').map(str::trim).collect();
        let more = format!("{{{}}}", parts.get(3).unwrap_or(&"").replace('\'', "\""));
        let mut entry: Value = serde_json::from_str(&more).unwrap();
        (entry["words"], entry["kind"], entry["name"]) =
            (json!(parts[0]), json!(parts[1]), json!(parts.get(2)));
        if parts[1] == "leave_out" { left_out.push(parts[0]) } else { bound.push(entry) }
    }
    call("propose_ledger", json!({"entries": bound, "leave_out": left_out}))
}

pub fn route(tasks: &[(&str, &str)]) -> Say {
    let tasks = tasks.iter().map(|(expert, words)| json!({"expert": expert, "words": words}));
    call("route", json!({"tasks": tasks.collect::<Vec<_>>()}))
}

pub fn explore() -> Say {
    call("explore", json!({}))
}

pub fn sql(sql: &str) -> Say {
    call("run_sql", json!({"sql": sql}))
}

pub fn done() -> Say {
    call("finish", json!({"status": "DONE"}))
}

pub fn gates(reply: &Reply) -> String {
    reply.issues.iter().map(|issue| issue.gate.to_string()).collect::<Vec<_>>().join(" ")
}
