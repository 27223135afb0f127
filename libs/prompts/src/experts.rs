//! The experts, the tools that each may use, and what a call of one asks for.

use askgraph_llm::{Tool, ToolCall, Turn};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::reply::{arguments, text, tool, written_sql};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expert {
    Query,
    Analysis,
    Operations,
    Fallback,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "tool")]
pub enum Action {
    SearchCatalogue { text: String },
    FindValues { field: String, like: Option<String> },
    RunSql { sql: String },
    RunPython { code: String },
    Ask { question: String },
    Freshness { datasets: Option<Vec<String>> },
    RecentRuns { only: Option<RunsWanted> },
    SearchDocuments { text: String },
    Delegate { subagent: String, task: String },
    Finish(Report),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunsWanted {
    Latest,
    Failed,
    Slowest,
}

/// How an expert or a subagent ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub status: Standing,
    /// The number of the result that answers, from 1. With none it is the last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Standing {
    Done,
    DoneWithConcerns,
    Blocked,
    NeedsContext,
}

impl Standing {
    const ALL: [Self; 4] = [Self::Done, Self::DoneWithConcerns, Self::Blocked, Self::NeedsContext];

    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "DONE",
            Self::DoneWithConcerns => "DONE_WITH_CONCERNS",
            Self::Blocked => "BLOCKED",
            Self::NeedsContext => "NEEDS_CONTEXT",
        }
    }

    pub fn is_done(self) -> bool {
        matches!(self, Self::Done | Self::DoneWithConcerns)
    }
}

impl Expert {
    pub const ALL: [Self; 4] = [Self::Query, Self::Analysis, Self::Operations, Self::Fallback];

    pub fn name(self) -> &'static str {
        match self {
            Self::Query => "query",
            Self::Analysis => "analysis",
            Self::Operations => "operations",
            Self::Fallback => "fallback",
        }
    }

    pub fn instructions(self) -> &'static str {
        match self {
            Self::Query => include_str!("text/query.md"),
            Self::Analysis => include_str!("text/analysis.md"),
            Self::Operations => include_str!("text/operations.md"),
            Self::Fallback => include_str!("text/fallback.md"),
        }
    }

    pub fn tools(self) -> &'static [&'static str] {
        match self {
            Self::Query => &["run_sql", "search_catalogue", "find_values", "delegate"],
            Self::Analysis => {
                &["ask", "run_sql", "run_python", "search_catalogue", "find_values", "delegate"]
            }
            Self::Operations => &["freshness", "recent_runs"],
            Self::Fallback => &["search_documents"],
        }
    }

    pub fn reads_data(self) -> bool {
        matches!(self, Self::Query | Self::Analysis)
    }
}

/// What every expert and subagent is told, after its own instructions.
pub const CONDUCT: &str = include_str!("text/expert.md");

/// These tools, and `finish`.
pub fn tools(names: &[&str]) -> Vec<Tool> {
    let one = |name, description, argument: &str, about| {
        tool(name, description, json!({ argument: text(about) }), &[argument])
    };
    let all = [
        one("run_sql", "Runs one SELECT over the datasets.", "sql", "The statement"),
        one("run_python", "Runs Python on your results.", "code", "A whole program"),
        one(
            "ask",
            "Answers a plain question with governed figures.",
            "question",
            "Complete in itself",
        ),
        one("search_catalogue", "Finds more datasets, fields and metrics.", "text", "Keywords"),
        one("search_documents", "Finds definitions, rules and documents.", "text", "Keywords"),
        tool(
            "find_values",
            "Lists a field's stored values.",
            json!({"field": text("dataset.field"), "like": text("Part of a value")}),
            &["field"],
        ),
        tool(
            "freshness",
            "Gives the first and last day in each dataset, and how far behind it is.",
            json!({"datasets": {"type": "array", "items": {"type": "string"}}}),
            &[],
        ),
        tool(
            "recent_runs",
            "Lists earlier questions with their outcome and duration.",
            json!({"only": {"type": "string", "enum": ["latest", "failed", "slowest"]}}),
            &[],
        ),
        tool(
            "delegate",
            "Hands a task to a subagent, which sees nothing of this conversation.",
            json!({"subagent": text("Its name"), "task": text("Complete in itself")}),
            &["subagent", "task"],
        ),
    ];
    let finish = json!({
        "status": {"type": "string", "enum": Standing::ALL.map(Standing::name)},
        "result": {"type": "integer", "description": "The number of the result that answers"},
        "text": text("Your conclusion, your concerns, what blocks you or what you need to know"),
    });
    let offered = all.into_iter().filter(|tool| names.contains(&tool.name.as_str()));
    offered.chain([tool("finish", "Ends your work.", finish, &["status"])]).collect()
}

/// The turn, with a query that was only written out made into a call.
pub fn with_written_call(mut turn: Turn, id: String) -> Turn {
    if let Some(sql) = written_sql(&turn) {
        turn.calls = vec![ToolCall { id, name: "run_sql".into(), arguments: json!({"sql": sql}) }];
        turn.text.clear();
    }
    turn
}

/// The error is for the model.
pub fn action(call: &ToolCall, offered: &[&str]) -> Result<Action, String> {
    if call.name != "finish" && !offered.contains(&call.name.as_str()) {
        return Err(format!("You have no such tool. Yours are {}, finish.", offered.join(", ")));
    }
    let mut tagged = call.arguments.as_object().cloned().unwrap_or_default();
    tagged.insert("tool".into(), call.name.clone().into());
    arguments(&ToolCall { arguments: tagged.into(), ..call.clone() })
}
