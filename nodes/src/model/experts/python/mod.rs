//! A model's Python, on its way through the sandbox.

mod briefing;
mod inputs;

use std::sync::Arc;

use askgraph_analysis::Table;
use askgraph_llm::Message;
use askgraph_prompts::results::{self, Rows};
use askgraph_runtime::NodeError;
use askgraph_sandbox::{Failure, Frame, MOST_ROWS, Made};
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use askgraph_state::{Basis, Consultation, Content, GraphState, Output, Part};

pub use self::briefing::{abilities, workbench};
use self::inputs::Given;
use super::act::{Outcome, part};
use crate::model::cues;
use crate::setting::Context;
use crate::{Env, World};

const MOST_FAILURES: usize = 3;
const LONGEST_CODE: usize = 20_000;
const FAILED: &str = "Python failed.";
/// Counts and ranks up to this often equal a number in the code by chance.
const SMALL: f64 = 10.0;

pub fn is_offered(model: &Consultation) -> bool {
    model.briefing.iter().any(|it| it.python.is_some()) && failures(model) < MOST_FAILURES
}

pub fn has_run(code: &str, state: &GraphState) -> bool {
    let results = state.model.iter().flat_map(|model| &model.evidence);
    results.flat_map(|part| &part.python).any(|steps| steps.ends_with(code))
}

fn failures(model: &Consultation) -> usize {
    let is_failure =
        |it: &&Message| matches!(it, Message::Tool { content, .. } if content.starts_with(FAILED));
    model.conversation.iter().filter(is_failure).count()
}

pub(super) async fn run(
    code: &str,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Outcome, NodeError> {
    if code.chars().count() > LONGEST_CODE {
        return Ok(Outcome::Failed(format!("Code has at most {LONGEST_CODE} characters.")));
    }
    let given = &match inputs::named_in(code, state, env, context).await? {
        Ok(given) => given,
        Err(message) => return Ok(Outcome::Failed(message)),
    };
    let hashes: Vec<_> = given.iter().map(|it| (&it.name, &it.part.table.data_hash)).collect();
    let execute = |world: Arc<World>| async move {
        world.sandbox.run(code, &given.iter().map(Given::input).collect::<Vec<_>>()).await
    };
    let failed = |message: &str| {
        let rule = format!("After {MOST_FAILURES} failures the tool is withdrawn.");
        Ok(Outcome::Failed(format!("{FAILED} {rule}\n{message}")))
    };
    let made = context.effect("python", &(code, hashes), execute).await?;
    let Made { tables, charts, printed } = match made {
        Ok(made) => made,
        Err(Failure { message, .. }) => return failed(&message),
    };
    let printed = if printed.is_empty() { printed } else { format!("It printed: {printed:?}\n") };
    let tables: Vec<_> = tables.into_iter().map(locked).collect();
    let asked: Vec<_> = cues(state, env)?.iter().filter_map(|cue| cue.number()).collect();
    if tables.iter().any(|(_, table)| is_made_up(table, code, given, &asked)) {
        return failed(
            "Every figure must be computed from the inputs. Save no number of your own.",
        );
    }
    // Beside a chart alone stands the table that it was drawn from.
    let (title, table) = match (tables.last(), charts.last()) {
        (Some((title, table)), _) => (title, table),
        (None, Some(chart)) => (&chart.title, &given[0].part.table),
        (None, None) => {
            return Ok(Outcome::Text(printed + "It saved nothing, so it has no result."));
        }
    };
    let result = described(title, table, code, given, charts.len(), state);

    let others = tables.iter().rev().skip(1).take(3).map(|(title, table)| {
        format!("Also saved: {title:?}\n{}\n", results::table(table, Rows::Sent))
    });
    let drawn = charts.iter().map(|chart| format!("Chart saved: {:?}\n", chart.title));
    let text = others.chain(drawn).chain([printed]).collect();

    let tables = tables.into_iter().map(|(title, table)| (title, Content::Table(table)));
    let charts = charts.into_iter().map(|chart| {
        (chart.title, Content::File { media_type: "image/png".into(), base64: chart.base64.into() })
    });
    let parents: Vec<_> = given.iter().filter_map(|it| it.artifact).collect();
    let outputs = tables.chain(charts).map(|(title, content)| Output {
        title,
        operation: "python".into(),
        parents: parents.clone(),
        content,
    });
    Ok(Outcome::Computed { result: Box::new(result), text, outputs: outputs.collect() })
}

fn locked(Frame { title, columns, rows }: Frame) -> (String, Arc<Table>) {
    let columns = columns.into_iter().map(|name| (name, false));
    (title, Arc::new(Table::explored(columns, rows, MOST_ROWS)))
}

/// Whether all of its figures stand in the code, and none in the inputs or the question.
fn is_made_up(table: &Table, code: &str, given: &[Given], asked: &[f64]) -> bool {
    let words = code.split(|it: char| !it.is_alphanumeric() && it != '.' && it != '_');
    let written: Vec<f64> = words.filter_map(|word| word.replace('_', "").parse().ok()).collect();
    let figures = |table: &Table| -> Vec<f64> {
        table.rows.iter().flatten().filter_map(Value::number).map(f64::abs).collect()
    };
    let saved = figures(table);
    saved.iter().all(|figure| written.contains(figure)) && {
        let known: Vec<_> = given.iter().flat_map(|it| figures(&it.part.table)).collect();
        let is_small = |it: &f64| *it <= SMALL && it.fract() == 0.0;
        // A share may well come to 100.
        let is_own = |it: &f64| !is_small(it) && *it != 100.0 && !asked.contains(it);
        saved.iter().any(|it| is_own(it) && !known.contains(it))
    }
}

/// The result carries on what had to be said of its inputs.
fn described(
    title: &str,
    table: &Arc<Table>,
    code: &str,
    given: &[Given],
    charts: usize,
    state: &GraphState,
) -> Part {
    let (language, rows) = (state.language, table.rows.len());
    let answer = match rows {
        _ if table.truncated => {
            say!(language, "Only the first {rows} rows are given.", "只给出了前{rows}行。")
        }
        1 => say!(language, "The analysis gave 1 row.", "分析得到1行。"),
        _ => say!(language, "The analysis gave {rows} rows.", "分析得到{rows}行。"),
    };
    let drawn = (charts > 0).then(|| {
        say!(language, "Its charts are among this run's artifacts.", "图表在本次运行的产物里。")
    });
    let inputs = || given.iter().map(|it| &it.part);
    let notices = inputs().flat_map(|input| {
        let said = &input.answer;
        let governed = (input.basis == Basis::Governed)
            .then(|| say!(language, "One input was: {said}", "一项输入是：{said}"));
        governed.into_iter().chain(input.notices.iter().cloned())
    });
    let asked = inputs().filter(|it| it.logical_sql.is_none() || it.basis == Basis::Python);
    let asked = once_each(asked.map(|it| it.question.clone())).join("; ");
    let logical = once_each(inputs().filter_map(|it| it.logical_sql.clone()));
    let steps = inputs().filter_map(|it| it.python.clone()).chain([code.to_owned()]);
    Part {
        table: table.clone(),
        sql: once_each(inputs().flat_map(|it| it.sql.clone())),
        logical_sql: (!logical.is_empty()).then(|| logical.join(";\n")),
        python: Some(once_each(steps).join("\n\n# The next call:\n")),
        notices: once_each(drawn.into_iter().chain(notices)),
        periods: inputs().flat_map(|it| it.periods.clone()).collect(),
        ..part(
            Basis::Python,
            if asked.is_empty() { title } else { &asked },
            answer,
            Table::default(),
        )
    }
}

fn once_each(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
