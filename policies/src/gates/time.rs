//! One period and one grain, and a period is what the platform reads in its words.

use askgraph_semantic::proposal::{Baseline, Binding, Origin};
use askgraph_semantic::say;

use super::{Case, Problem};

pub fn check(case: &Case) -> Vec<Problem> {
    let describer = case.describer;
    let language = describer.language;
    let mut problems = Vec::new();
    let (ledger, contract) = (&case.proposal.ledger, case.contract);
    for entry in ledger {
        let (window, is_used) = match &entry.binding {
            Binding::Period(window) => (window, contract.period == Some(*window)),
            Binding::Baseline(baseline @ Baseline::Period(window)) => {
                (window, contract.baseline == Some(*baseline))
            }
            _ => continue,
        };
        // The words that compare have an entry of their own, beside the one for the period's.
        let as_written = ledger.iter().filter(|it| it.binding == entry.binding).any(|it| {
            it.origin != Origin::Question
                || case.resolver.reads_as(&it.spans, window, contract.baseline.is_some())
        });
        if !as_written || !is_used {
            let words = entry.words.clone();
            let message = say!(
                language,
                "The period of the answer would not be “{words}”.",
                "回答所用的时间会与“{words}”不符。"
            );
            problems.push((words, message));
        }
    }
    let grains: Vec<_> =
        case.contract.grains().map(|grain| describer.grain(grain).to_owned()).collect();
    if grains.len() > 1 {
        let words = language.all_of(&grains);
        let message = say!(
            language,
            "A table has one time grain, and this asks for {words}. Pick one.",
            "一张表只能有一种时间粒度，问题里有{words}。请选一种。"
        );
        problems.push((words, message));
    }
    problems
}
