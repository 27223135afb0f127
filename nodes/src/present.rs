//! Writes the sentence, picks the chart, and says how the question was read.

use askgraph_analysis::{Chart, answer};
use askgraph_state::{GraphState, Presentation, ReadAs, Update};

use crate::Env;
use crate::setting::{Step, given};

pub fn run(state: &GraphState, env: &Env) -> Step {
    let (table, contract) = (given(&state.table, "table")?, given(&state.contract, "contract")?);
    let describer = env.describer(state);
    let read_as = given(&state.proposal, "proposal")?.ledger.iter().map(|entry| {
        let (kind, meaning) = describer.binding(&entry.binding);
        ReadAs { words: entry.words.clone(), kind: kind.to_owned(), meaning, origin: entry.origin }
    });
    let presentation = Presentation {
        sentence: answer(
            table,
            given(&state.findings, "findings")?,
            &state.data_ends,
            contract,
            describer,
        ),
        chart: Chart::of(table, contract.ranking.is_some()),
        read_as: read_as.collect(),
    };
    let note = format!("a sentence and a {:?} view", presentation.chart.kind).to_lowercase();
    Ok(Update { presentation: Some(presentation), ..Update::noting(note) })
}
