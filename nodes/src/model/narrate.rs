//! Has the light model put a result into words, and keeps them only if every figure is borne out.

use askgraph_analysis::Table;
use askgraph_analysis::prose::Facts;
use askgraph_llm::{Message, Weight};
use askgraph_prompts::narration;
use askgraph_prompts::results::{self, Rows};
use askgraph_runtime::NodeError;
use askgraph_semantic::resolver::CueKind;
use askgraph_semantic::table::Value;
use askgraph_state::{Basis, Consulted, GraphState, Part, Presentation, Update};

use super::{changing, consultation, cues, turn};
use crate::Env;
use crate::setting::{Context, Step, given};

/// How the step's note begins where the model's text was withheld.
pub const UNFOUNDED: &str = "the plain summary stands: the results do not bear the text out";

/// A run that needed no model spends no token here, and one figure needs no commentary.
pub fn is_wanted(state: &GraphState, env: &Env) -> bool {
    let Some(model) = state.model.as_ref().filter(|_| state.halt.is_none()) else { return false };
    match model.cited() {
        Some(part) => rows_of(part, env) != Rows::KeptBack,
        None => {
            let cells =
                state.table.iter().map(|it| it.rows.len() * it.columns.len()).sum::<usize>();
            model.proposed.is_some() && env.agent.send_rows && cells > 2
        }
    }
}

pub fn rows_of(part: &Part, env: &Env) -> Rows {
    match part.basis {
        Basis::Documents => Rows::Passages,
        _ if env.agent.send_rows => Rows::Sent,
        _ => Rows::KeptBack,
    }
}

pub fn facts<'a>(state: &'a GraphState, env: &'a Env) -> Result<Facts<'a>, NodeError> {
    let evidence = consultation(state)?.evidence.iter();
    let (documents, figures): (Vec<_>, Vec<_>) =
        evidence.partition(|it| it.basis == Basis::Documents);
    let passages = documents.into_iter().flat_map(|part| part.table.rows.iter().flatten());
    let own = state.table.as_deref().filter(|_| state.contract.is_some());
    let named = cues(state, env)?.into_iter().filter_map(|cue| match cue.kind {
        CueKind::Period { window, .. } => window,
        _ => None,
    });
    let compared = state.contract.iter().filter_map(|contract| contract.earlier_period());
    Ok(Facts {
        tables: figures.iter().map(|part| &*part.table).chain(own).collect::<Vec<&Table>>(),
        quotable: passages
            .filter_map(|it| if let Value::Text(text) = it { Some(&**text) } else { None })
            .collect(),
        aliases: (env.project.fields.values().flat_map(|field| &field.aliases))
            .flat_map(|(stored, names)| names.iter().map(move |name| (&**name, &**stored)))
            .collect(),
        question: &state.question,
        periods: named
            .chain(compared)
            .chain(figures.iter().flat_map(|it| it.periods.clone()))
            .collect(),
        today: given(&state.clock, "clock")?.today,
    })
}

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let (model, facts) = (consultation(state)?, facts(state, env)?);
    if let Some(Message::Assistant(last)) = model.conversation.last()
        && last.calls.is_empty()
    {
        return worded(&last.text, &facts, state);
    }
    let shown = |part: &Part| {
        format!("{}\n{}", part.question, results::table(&part.table, rows_of(part, env)))
    };
    let results: Vec<_> = match model.cited() {
        Some(_) => model.evidence.iter().rev().take(6).rev().map(shown).collect(),
        None => vec![results::table(given(&state.table, "table")?, Rows::Sent)],
    };
    let notes = model.report.as_ref().and_then(|report| report.text.as_deref());
    let request = narration::request(&state.question, &results, notes.unwrap_or_default());
    let spoken = turn::take((Weight::Light, &request), Some(&facts), state, env, context).await?;
    Ok(spoken.booked(match &spoken.turn {
        Ok(turn) => worded(&turn.text, &facts, state)?,
        Err(failure) => Update::noting(format!("the plain summary stands: {failure}")),
    }))
}

fn worded(text: &str, facts: &Facts, state: &GraphState) -> Step {
    let (text, model) = (text.trim(), consultation(state)?);
    if text.is_empty() {
        return Ok(Update::noting("the plain summary stands: the model wrote nothing"));
    }
    // The note is streamed, so it does not repeat the figure.
    if facts.unfounded(text).is_some() {
        return Ok(Update::noting(UNFOUNDED));
    }
    let note = "the results bear out every figure in the model's text";
    let Some(cited) = model.cited() else {
        return Ok(changing(note, [Consulted::Commented(text.into())]));
    };
    // A governed sentence says what was left out or restricted, and a cut-off table must say so.
    let is_kept = cited.basis == Basis::Governed || cited.table.truncated;
    let own = [text].into_iter().chain(is_kept.then_some(&*cited.answer));
    let sentences: Vec<_> = own.chain(model.notices.iter().map(String::as_str)).collect();
    let sentence = sentences.join(state.language.pick(" ", ""));
    let presentation =
        Presentation { sentence, ..given(&state.presentation, "presentation")?.clone() };
    Ok(Update { presentation: Some(presentation), ..Update::noting(note) })
}
