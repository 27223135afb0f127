//! The planner's instructions and its two tools.

use askgraph_llm::{Message, Tool, Turn};
use askgraph_semantic::issue::Issue;
use serde_json::json;

use crate::ledger::Draft;
use crate::reply::{arguments, text, tool, written_sql};

pub const INSTRUCTIONS: &str = include_str!("text/planner.md");

pub enum Planned {
    Ledger(Draft),
    /// A ledger cannot express the question.
    Explore,
}

pub fn tools() -> Vec<Tool> {
    let one_of =
        |options: &str| json!({"type": "string", "enum": options.split(' ').collect::<Vec<_>>()});
    let flag = |description: &str| json!({"type": "boolean", "description": description});
    let texts = json!({"type": "array", "items": {"type": "string"}});
    let entry = json!({
        "type": "object",
        "properties": {
            "words": text("Copied from the question"),
            "kind": one_of(
                "measure group filter period baseline time_field ranking order list without \
                 share running_total all_time across"
            ),
            "name": {"type": "string"},
            "function": one_of("sum average min max count count_distinct"),
            "test": one_of("is > >= < <= = between contains starts_with ends_with present"),
            "values": texts,
            "negated": {"type": "boolean"},
            "or": flag("An alternative to the filter before it"),
            "part": flag("Picks out the part of a share, and not its whole"),
            "descending": {"type": "boolean"},
            "keep_all": flag("Sorts, and cuts nothing off"),
            "within": texts,
            "by": one_of("change growth"),
            "replaces": {"type": "integer", "description": "The number of an earlier entry"},
        },
        "required": ["words", "kind"],
    });
    let ledger = json!({"entries": {"type": "array", "items": entry}, "leave_out": texts});
    vec![
        tool("propose_ledger", "Says what each part of the question means.", ledger, &["entries"]),
        tool("explore", "Says that a ledger cannot express the question.", json!({}), &[]),
    ]
}

/// The error is for the model.
pub fn read(turn: &Turn) -> Result<Planned, String> {
    match turn.calls.first() {
        Some(call) if call.name == "propose_ledger" => arguments(call).map(Planned::Ledger),
        Some(call) if call.name == "explore" || call.name == "run_sql" => Ok(Planned::Explore),
        None if written_sql(turn).is_some() => Ok(Planned::Explore),
        _ => Err("The reply called neither `propose_ledger` nor `explore`.".into()),
    }
}

/// Answers the model's last turn with what the gates found.
pub fn objections(last: Option<&Message>, issues: &[Issue]) -> Vec<Message> {
    let lines = issues.iter().map(|issue| format!("{}: {}\n", issue.gate, issue.message));
    let content = format!(
        "The ledger was refused.\n{}Propose it again, or call `explore`.",
        lines.collect::<String>()
    );
    match last {
        Some(Message::Assistant(turn)) if !turn.calls.is_empty() => (turn.calls.iter())
            .map(|call| Message::Tool { call_id: call.id.clone(), content: content.clone() })
            .collect(),
        _ => vec![Message::User(content)],
    }
}
