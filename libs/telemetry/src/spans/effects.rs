//! Describes queries, model calls and tools as OpenTelemetry's conventions have it.

use askgraph_runtime::{Fault, TimedEffect};
use askgraph_semantic::project::{Dialect, Project};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Detail;
use super::statement::without_literals;
use crate::span::{Part, Span, key};

/// Takes no memory, however many there are.
type Rows = Vec<IgnoredAny>;

/// The error of a source, a model or a tool.
#[derive(Deserialize)]
struct Failure {
    #[serde(alias = "fault")]
    kind: String,
    message: String,
}

#[derive(Deserialize)]
struct Replicated {
    sql: String,
    rows: Rows,
}

#[derive(Deserialize)]
struct Served {
    source: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ServedStop {
    Failed(Failure),
}

#[derive(Deserialize)]
struct Completion {
    turn: Result<IgnoredAny, Failure>,
    call: Call,
}

#[derive(Deserialize)]
struct Call {
    model: String,
    input_tokens: u64,
    output_tokens: u64,
    cost: Option<f64>,
    attempts: u32,
}

pub(super) fn describe(span: &mut Span, effect: &TimedEffect, project: &Project, detail: Detail) {
    let TimedEffect { request, response, .. } = effect;
    let mut failure = None;
    match &*effect.kind {
        _ if effect.failed => {
            let fault = response.read::<Fault>();
            failure = fault.map(|it| Failure { kind: it.class.into(), message: it.message });
        }
        "query" => {
            let (source, sql) = request.read::<(String, String)>().unwrap_or_default();
            let dialect = project.sources.get(&source).map(|source| source.dialect);
            query(span, &source, dialect, &sql, detail);
            failure = rows(span, response.read());
        }
        "replica" => {
            if let Some(Replicated { sql, rows }) = response.read() {
                query(span, "replica", replicas_dialect(project), &sql, detail);
                span.set(key::ROWS, rows.len());
            }
        }
        "served" => {
            let source = request.read::<Served>().map(|it| it.source).unwrap_or_default();
            (span.part, span.name) = (Part::Query, format!("query {source}"));
            span.set(key::SYSTEM, "supersonic");
            span.set(key::SOURCE, source);
            let result = response.read::<Result<Rows, ServedStop>>();
            failure = rows(span, result.map(|it| it.map_err(|ServedStop::Failed(it)| it)));
        }
        "model" => failure = model(span, response.read()),
        other => {
            if other == "python" {
                span.name = format!("execute_tool {other}");
                span.set("gen_ai.operation.name", "execute_tool");
                span.set("gen_ai.tool.name", other);
            }
            failure = response.read::<Result<IgnoredAny, Failure>>().and_then(Result::err);
        }
    }
    if let Some(Failure { kind, message }) = failure {
        detail.fail(span, &kind, &message);
    }
}

fn query(span: &mut Span, source: &str, dialect: Option<Dialect>, sql: &str, detail: Detail) {
    (span.part, span.name) = (Part::Query, format!("SELECT {source}"));
    let system = match dialect {
        Some(Dialect::Sqlite) => "sqlite",
        Some(Dialect::Postgres) => "postgresql",
        Some(Dialect::MySql) => "mysql",
        Some(Dialect::DataFusion) | None => "other_sql",
    };
    span.set(key::SYSTEM, system);
    span.set(key::SOURCE, source);
    span.set("db.operation.name", "SELECT");
    span.set("db.query.summary", span.name.clone());
    let text = match detail {
        Detail::Counts => None,
        Detail::Shapes => dialect.and_then(|dialect| without_literals(sql, dialect)),
        Detail::Content => Some(sql.to_owned()),
    };
    span.set("db.query.text", text);
}

/// The effect does not name its source, so this is known only where all replicas agree.
fn replicas_dialect(project: &Project) -> Option<Dialect> {
    let mut all = project.sources.values().filter(|it| it.replica.is_some()).map(|it| it.dialect);
    all.next().filter(|first| all.all(|other| other == *first))
}

fn rows(span: &mut Span, result: Option<Result<Rows, Failure>>) -> Option<Failure> {
    result?.map(|rows| span.set(key::ROWS, rows.len())).err()
}

fn model(span: &mut Span, result: Option<Result<Completion, Failure>>) -> Option<Failure> {
    (span.part, span.name) = (Part::Model, "chat".to_owned());
    span.set("gen_ai.operation.name", "chat");
    // The conventions name the API that is spoken, whoever serves it.
    span.set("gen_ai.provider.name", "openai");
    let Completion { turn, call } = match result? {
        Ok(completion) => completion,
        Err(failure) => return Some(failure),
    };
    span.name = format!("chat {}", call.model);
    span.set(key::MODEL, call.model);
    span.set(key::INPUT_TOKENS, call.input_tokens);
    span.set(key::OUTPUT_TOKENS, call.output_tokens);
    span.set(key::COST, call.cost.map(Value::from));
    span.set("askgraph.requests", call.attempts);
    turn.err()
}
