//! One period and one grain, and a period is what the platform reads in its words.

use askgraph_semantic::proposal::{Binding, Origin};
use askgraph_semantic::say;

use super::{Case, Problem};

pub fn check(case: &Case) -> Vec<Problem> {
    let describer = case.describer;
    let language = describer.language;
    let mut problems = Vec::new();
    for entry in &case.proposal.ledger {
        let Binding::Period(window) = &entry.binding else { continue };
        let as_written =
            entry.origin != Origin::Question || case.resolver.reads_as(&entry.spans, window);
        if !as_written || case.contract.period != Some(*window) {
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
