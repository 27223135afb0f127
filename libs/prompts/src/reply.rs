//! Tool definitions, and the calls in a model's turn.

use askgraph_llm::{Tool, ToolCall, Turn};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> Tool {
    let parameters = json!({"type": "object", "properties": properties, "required": required});
    Tool { name: name.into(), description: description.into(), parameters }
}

pub fn text(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

/// The error is for the model.
pub fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T, String> {
    T::deserialize(&call.arguments)
        .map_err(|error| format!("The arguments of `{}` are wrong: {error}.", call.name))
}

/// Small models write a query out where they should call the tool.
pub fn written_sql(turn: &Turn) -> Option<&str> {
    let text = turn.text.trim();
    let fenced = text.split_once("```sql").and_then(|(_, rest)| rest.split("```").next());
    let is_bare = text.starts_with("SELECT ") || text.starts_with("WITH ");
    fenced.or(is_bare.then_some(text)).map(str::trim).filter(|_| turn.calls.is_empty())
}
