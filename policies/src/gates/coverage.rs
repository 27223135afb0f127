//! Every word of the question is in the ledger, or only holds the sentence together.

use askgraph_semantic::say;

use super::{Case, Problem};

pub fn check(case: &Case) -> Vec<Problem> {
    let problem = |words: &str| {
        let message = say!(
            case.describer.language,
            "The answer would leave out “{words}”. Reword that part.",
            "回答会漏掉“{words}”。请改写这一部分。"
        );
        (words.to_owned(), message)
    };
    case.resolver.uncovered(case.proposal).into_iter().map(problem).collect()
}
