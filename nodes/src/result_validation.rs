//! Checks that the locked table rests on complete rows, readable dates and unique keys.

use askgraph_analysis::{DataEnd, out_of_range};
use askgraph_policies::guards;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::Value;
use askgraph_state::{GraphState, Update};

use crate::Env;
use crate::guidance::breaches;
use crate::setting::{Step, given, refuse};

/// What the source said about one time field.
pub struct TimeSpan<'a> {
    pub field: &'a FieldId,
    pub storage: &'a TimeStorage,
    pub first: &'a Value,
    pub last: &'a Value,
    /// A value that is not stored as the plan assumed, else NULL.
    pub misfit: &'a Value,
}

pub fn time_spans(state: &GraphState) -> impl Iterator<Item = TimeSpan<'_>> {
    state.plan.iter().flat_map(|plan| {
        let results = state.results.iter().skip(plan.aggregations.len());
        plan.time_fields.iter().zip(results).filter_map(|((field, storage), result)| {
            let [first, last, misfit] = &result.rows.first()?[..] else { return None };
            Some(TimeSpan { field, storage, first, last, misfit })
        })
    })
}

pub fn run(state: &GraphState, env: &Env) -> Step {
    let (plan, describer) = (given(&state.plan, "plan")?, env.describer(state));
    let queries = plan.aggregations.iter().zip(&state.results);
    let repeats = state.results.iter().skip(plan.aggregations.len() + plan.time_fields.len());
    let repeats = (plan.unique.iter().zip(repeats))
        .find_map(|(unique, result)| guards::no_repeats(unique, &result.rows, describer));
    let cuts = given(&state.findings, "findings")?.cuts;
    let issues: Vec<_> = time_spans(state)
        .filter_map(|span| guards::readable_dates(span.field, span.misfit, describer))
        .chain(
            queries
                .filter_map(|(query, result)| guards::complete(query, &result.rows, describer))
                .take(1),
        )
        .chain(repeats)
        .chain(guards::clean_cut(cuts.inside_tie, describer))
        .chain(guards::no_overflow(cuts.overflowed, describer))
        .collect();
    if !issues.is_empty() {
        return Ok(refuse("result_validation", issues));
    }
    let data_ends: Vec<_> = time_spans(state)
        .filter_map(|span| {
            Some(DataEnd {
                field: span.field.clone(),
                first: span.storage.day_of(span.first)?,
                day: span.storage.day_of(span.last)?,
            })
        })
        .collect();
    let contract = given(&state.contract, "contract")?;
    if let Some(issue) =
        data_ends.iter().find_map(|end| guards::loaded(contract, end.day, describer))
    {
        return Ok(refuse("result_validation", vec![issue]));
    }
    let table = given(&state.table, "table")?;
    let (unmet, mut warnings) = breaches(state, |check| {
        check.audit(contract, describer).or_else(|| check.validate(table, contract, describer))
    });
    if !unmet.is_empty() {
        return Ok(refuse("result_validation", unmet));
    }
    warnings.extend(out_of_range(table, contract, describer));
    let dates =
        data_ends.iter().map(|end| format!("; {} is all dates, up to {}", end.field, end.day));
    let note =
        dates.fold("nothing was computed from cut-off rows".to_owned(), |note, more| note + &more);
    Ok(Update { data_ends, warnings, ..Update::noting(note) })
}
