//! What the platform has already settled about a question.

use askgraph_policies::Scope;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::proposal::{Entry, Origin, Proposal};
use askgraph_semantic::resolver::{Cue, CueKind};

/// Its periods as dates, and where the data holds its values.
pub fn facts(question: &str, cues: &[Cue], scope: &Scope) -> Vec<String> {
    let fact = |cue: &Cue| {
        let meaning = match &cue.kind {
            CueKind::Period { window: Some(window), .. } => {
                let start = window.start.map(|day| format!("from {day}"));
                let end = window.end.map(|day| format!("up to but not including {day}"));
                start.into_iter().chain(end).collect::<Vec<_>>().join(" ")
            }
            CueKind::Value(hits) => {
                let known = hits.iter().filter(|hit| scope.may_use(&hit.field)).take(5);
                let places = known.map(|hit| format!("'{}' in {}", hit.values[0], hit.field));
                places.collect::<Vec<_>>().join(" or ")
            }
            _ => return None,
        };
        Some(format!("“{}” is {meaning}", &question[cue.span.clone()]))
    };
    cues.iter().filter_map(fact).collect()
}

/// The ledger that a follow-up inherits, numbered for `replaces`.
pub fn earlier(ledger: &Proposal, describer: Describer, may_send_rows: bool) -> Vec<String> {
    let line = |(number, entry): (usize, &Entry)| {
        let (kind, meaning) = describer.binding(&entry.binding);
        // An inherited filter may be the rows that an earlier answer picked.
        match may_send_rows || entry.origin == Origin::Question || kind != "filter" {
            true => format!("{number}. {kind}: {meaning}"),
            false => format!("{number}. {kind}: kept back"),
        }
    };
    (1..).zip(&ledger.ledger).map(line).collect()
}
