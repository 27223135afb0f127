//! Every entry traces back to the question, the one before, or a choice; every value to the data.

use askgraph_semantic::proposal::{Binding, Condition, Entry, Filter, Origin, Test};
use askgraph_semantic::say;

use super::{Case, Problem};

pub fn check(case: &Case) -> Vec<Problem> {
    let problem = |entry: &Entry| {
        let (_, meaning) = case.describer.binding(&entry.binding);
        let message = say!(
            case.describer.language,
            "Nothing in the question or the data supports “{meaning}”.",
            "问题和数据里都没有“{meaning}”的依据。"
        );
        (entry.words.clone(), message)
    };
    case.proposal.ledger.iter().filter(|entry| !is_traceable(entry, case)).map(problem).collect()
}

fn is_traceable(entry: &Entry, case: &Case) -> bool {
    match entry.origin {
        Origin::Question => {
            let in_question = |span: &std::ops::Range<usize>| {
                case.question.get(span.clone()).is_some_and(|words| !words.is_empty())
            };
            !entry.spans.is_empty()
                && entry.spans.iter().all(in_question)
                && !matches!(&entry.binding, Binding::Filter(filter) if !has_real_values(filter, case))
        }
        // An inherited ranking takes on the follow-up's measure, and a share its conditions. A
        // threshold whose rows are named leaves its measure.
        Origin::Earlier => case.earlier.iter().flat_map(|earlier| &earlier.ledger).any(|old| {
            old.binding == entry.binding
                || matches!((&old.binding, &entry.binding),
                    (Binding::Threshold(old), Binding::Measure(new)) if old.measure == *new)
                || matches!(
                    (&old.binding, &entry.binding),
                    (Binding::Ranking(_), Binding::Ranking(_))
                        | (Binding::Share(_), Binding::Share(_))
                        | (Binding::Why(_), Binding::Why(_))
                )
        }),
        Origin::Result => false,
        Origin::Choice => {
            !case.decisions.is_empty() && matches!(entry.binding, Binding::Measure(_))
        }
    }
}

fn has_real_values(filter: &Filter, case: &Case) -> bool {
    match &filter.condition {
        Condition::Field(field, Test::OneOf(values)) => {
            let was_found = |value| {
                case.found.hits.iter().any(|hit| hit.field == *field && hit.values.contains(value))
            };
            !values.is_empty() && values.iter().all(was_found)
        }
        Condition::Any(filters) => filters.iter().all(|it| has_real_values(it, case)),
        _ => true,
    }
}
