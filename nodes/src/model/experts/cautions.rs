//! What the platform can say against an exploratory answer, having no contract to hold it to.

use askgraph_runtime::NodeError;
use askgraph_semantic::resolver::{Cue, CueKind};
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use askgraph_semantic::time::Window;
use askgraph_state::{Basis, GraphState, Part};

use crate::Env;
use crate::model::cues;

pub fn of(part: &Part, state: &GraphState, env: &Env) -> Result<Vec<String>, NodeError> {
    if !matches!(part.basis, Basis::Exploratory | Basis::Governed | Basis::Python) {
        return Ok(Vec::new());
    }
    let language = state.language;
    let is_nothing = |cell: &Value| cell.is_null() || cell.number() == Some(0.0);
    let found_nothing =
        part.table.rows.len() <= 1 && part.table.rows.iter().flatten().all(is_nothing);
    let empty = found_nothing.then(|| {
        say!(
            language,
            "It may have found nothing because a value is stored under another name.",
            "没有结果也可能是因为某个取值在数据里是别的写法。"
        )
    });
    Ok(unmentioned(part, state, env)?.into_iter().chain(empty).collect())
}

/// Names the question's values, numbers and periods that leave no trace in the query.
pub fn unmentioned(
    part: &Part,
    state: &GraphState,
    env: &Env,
) -> Result<Option<String>, NodeError> {
    // Python's inputs may be questions and statements, and its code may hold a condition too.
    let asked =
        Some(&part.question).filter(|_| part.logical_sql.is_none() || part.python.is_some());
    let texts = asked.into_iter().chain(&part.logical_sql).chain(&part.python);
    let query = texts.map(|it| it.to_lowercase().replace("''", "'") + "\n").collect::<String>();
    let holds = |text: &str| query.contains(&text.to_lowercase());
    let words = |cue: &Cue| &state.question[cue.span.clone()];
    let is_missing = |cue: &&Cue| match &cue.kind {
        _ if holds(words(cue).trim_matches(['"', '\'', '“', '”'])) => false,
        CueKind::Value(hits) => {
            !hits.iter().flat_map(|it| &it.values).any(|it| holds(&it.to_string()))
        }
        // "At least two" may well be written as "more than one".
        CueKind::Number { value, percent: false } => *value > 2.0 && !holds(&value.to_string()),
        CueKind::Number { value, .. } => {
            let points = Value::real(value * 100.0).settled();
            !holds(&value.to_string()) && !holds(&points.to_string())
        }
        CueKind::Period { window: Some(window), .. } => {
            let days = [window.start, window.end, window.end.and_then(|it| it.yesterday().ok())];
            // A whole month may be written as its label.
            let is_written = days.into_iter().flatten().any(|day| {
                holds(&day.to_string())
                    || day.day() == 1 && holds(&format!("'{}'", &day.to_string()[..7]))
            });
            // So may a year as its number, and "the last 30 days" by counting back from today.
            let mut numbers =
                words(cue).split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty());
            let is_counted = numbers.clone().count() == 1
                && numbers.all(|it| {
                    holds(it) && (it.len() == 4 && is_in_years(window) || holds("current_date"))
                });
            !is_written && !is_counted && !part.periods.contains(window)
        }
        CueKind::Quoted => true,
        _ => false,
    };
    let cues = cues(state, env)?;
    let missing: Vec<_> =
        cues.iter().filter(is_missing).map(|cue| format!("“{}”", words(cue))).collect();
    let all = state.language.all_of(&missing);
    Ok((!missing.is_empty()).then(|| {
        say!(
            state.language,
            "The query does not mention {all}, so it may leave that out.",
            "查询里没有出现{all}，可能漏掉了这个条件。"
        )
    }))
}

fn is_in_years(window: &Window) -> bool {
    [window.start, window.end].into_iter().flatten().all(|day| day.day_of_year() == 1)
}
