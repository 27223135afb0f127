//! Writes the sentence, picks the chart, and says how the question was read.

use std::collections::BTreeSet;

use askgraph_analysis::{Chart, answer, exploratory_answer};
use askgraph_runtime::NodeError;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::plan::Plan;
use askgraph_semantic::proposal::{Binding, Condition, Entry, Filter, Measure, Origin};
use askgraph_semantic::say;
use askgraph_state::{Explored, GraphState, Mark, Presentation, ReadAs, Update};

use crate::Env;
use crate::model::consent;
use crate::setting::{Step, given};

pub fn run(state: &GraphState, env: &Env) -> Step {
    if let Some(explored) = state.explored.last() {
        return Ok(exploratory(explored, state));
    }
    let (sentence, chart) = usual(state, env)?;
    let note = format!("a sentence and a {:?} view", chart.kind).to_lowercase();
    let presentation = with_notices(vec![sentence], Some(chart), state, env)?;
    Ok(Update { presentation: Some(presentation), ..Update::noting(note) })
}

pub fn usual(state: &GraphState, env: &Env) -> Result<(String, Chart), NodeError> {
    let (table, contract) = (given(&state.table, "table")?, given(&state.contract, "contract")?);
    let findings = given(&state.findings, "findings")?;
    let sentence = answer(table, findings, &state.data_ends, contract, env.describer(state));
    Ok((sentence, Chart::of(table, contract)))
}

pub fn with_notices(
    mut sentences: Vec<String>,
    chart: Option<Chart>,
    state: &GraphState,
    env: &Env,
) -> Result<Presentation, NodeError> {
    sentences.extend(env.admitted(state)?.notices(given(&state.plan, "plan")?));
    sentences.extend(rebased(state));
    sentences.extend(consent::notices(state, env));
    sentences.extend(from_uploads(given(&state.plan, "plan")?, state, env));
    sentences.extend(crate::reuse::notice(state));
    let sentence = sentences.join(state.language.pick(" ", ""));
    Ok(Presentation { sentence, chart, read_as: read_as(state, env)? })
}

/// A follow-up that narrows the data gives a row another share or running total than it showed.
fn rebased(state: &GraphState) -> Option<String> {
    let ledger = &state.proposal.as_ref()?.ledger;
    let from = |origin| ledger.iter().filter(move |it| it.origin == origin).map(|it| &it.binding);
    let moves_period = from(Origin::Question).any(|it| matches!(it, Binding::Period(_)));
    from(Origin::Earlier).find_map(|binding| match binding {
        Binding::RunningTotal if moves_period => Some(say!(
            state.language,
            "The running total starts again with this period.",
            "累计从这个时段的起点重新开始。"
        )),
        Binding::Share(share) => {
            let narrows_the_total =
                |it: &Binding| matches!(it, Binding::Filter(it) if !share.part.contains(it));
            (moves_period || from(Origin::Question).any(narrows_the_total)).then(|| {
                say!(
                    state.language,
                    "The shares are now of the total under this period and these conditions.",
                    "占比的分母已改为这个时段和这些条件下的合计。"
                )
            })
        }
        _ => None,
    })
}

fn from_uploads(plan: &Plan, state: &GraphState, env: &Env) -> Option<String> {
    let files = plan.aggregations.iter().filter_map(|query| env.project.upload_of(&query.dataset));
    let files = Vec::from_iter(BTreeSet::from_iter(files.cloned()));
    let names = Some(state.language.all_of(&files)).filter(|names| !names.is_empty())?;
    Some(say!(
        state.language,
        "This uses the uploaded {names}, which is not governed data.",
        "这里用到了上传的{names}，它不是项目定义的数据。"
    ))
}

fn exploratory(explored: &Explored, state: &GraphState) -> Update {
    let mut sentences = explored.notices.clone();
    sentences.insert(0, exploratory_answer(&explored.table, state.language));
    let sentence = sentences.join(state.language.pick(" ", ""));
    let presentation = Presentation { sentence, chart: None, read_as: Vec::new() };
    Update { presentation: Some(presentation), ..Update::noting("a table, labelled exploratory") }
}

pub fn read_as(state: &GraphState, env: &Env) -> Result<Vec<ReadAs>, NodeError> {
    let describer = env.describer(state);
    let entries = given(&state.proposal, "proposal")?.ledger.iter().map(|entry| {
        let (kind, meaning) = describer.binding(&entry.binding);
        let (words, origin) = (entry.words.clone(), entry.origin);
        let is_loose = state.readings.iter().any(|it| it.words == words && it.meant == meaning);
        let source = if is_loose { Mark::Model } else { mark(entry, describer) };
        ReadAs { words, kind: kind.to_owned(), meaning, origin, source }
    });
    Ok(entries.collect())
}

fn mark(entry: &Entry, describer: Describer) -> Mark {
    match (&entry.binding, describer.is_named_exactly(entry)) {
        (
            Binding::Measure(Measure::Metric(_))
            | Binding::Filter(Filter { condition: Condition::Named(_), .. }),
            _,
        ) => Mark::Definition,
        (_, Some(true)) => Mark::Exact,
        (_, Some(false)) => Mark::Alias,
        (_, None) => Mark::Grammar,
    }
}
