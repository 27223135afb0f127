//! Writes the sentence, picks the chart, and says how the question was read.

use askgraph_analysis::{Chart, answer, exploratory_answer};
use askgraph_runtime::NodeError;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::proposal::{Binding, Condition, Entry, Filter, Measure};
use askgraph_state::{Explored, GraphState, Mark, Presentation, ReadAs, Update};

use crate::Env;
use crate::model::consent;
use crate::setting::{Step, given};

pub fn run(state: &GraphState, env: &Env) -> Step {
    if let Some(explored) = state.explored.last() {
        return Ok(exploratory(explored, state));
    }
    let (table, contract) = (given(&state.table, "table")?, given(&state.contract, "contract")?);
    let findings = given(&state.findings, "findings")?;
    let chart = Chart::of(table, contract);
    let note = format!("a sentence and a {:?} view", chart.kind).to_lowercase();
    let mut sentences = env.admitted(state)?.notices(given(&state.plan, "plan")?);
    sentences.insert(0, answer(table, findings, &state.data_ends, contract, env.describer(state)));
    sentences.extend(consent::notices(state, env));
    let presentation = Presentation {
        sentence: sentences.join(state.language.pick(" ", "")),
        chart: Some(chart),
        read_as: read_as(state, env)?,
    };
    Ok(Update { presentation: Some(presentation), ..Update::noting(note) })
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
