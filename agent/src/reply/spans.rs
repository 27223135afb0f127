//! The question, cut into the spans that its ledger binds and the text between them.

use std::ops::Range;

use askgraph_semantic::proposal::{
    Binding, Condition, Entry, Filter, Group, Measure, Origin, Test,
};
use askgraph_state::{GraphState, ReadAs};
use schemars::JsonSchema;
use serde::Serialize;

/// What stands between an entry's spans in its `words`.
const GAP: &str = " … ";

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Span {
    pub text: String,
    /// The place in `read_as` of what it was bound to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_as: Option<usize>,
    /// Of the metric, of the field or dataset that it groups by, or of the field whose value it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

/// Their texts add up to the question as it was read, which is after any lesson has reworded it.
/// There are none where nothing was bound.
pub(crate) fn spans(state: &GraphState) -> Vec<Span> {
    let Some(read_as) = state.presentation.as_ref().map(|it| &it.read_as) else {
        return Vec::new();
    };
    let question = state.guidance.rewriting.as_ref().map_or(&state.question, |it| &it.question);
    let ledger = state.proposal.as_ref().map_or(&[][..], |it| &it.ledger);
    let mut bound: Vec<(Range<usize>, usize)> = Vec::new();
    // Of two entries with the same words, such as a comparison and its "why", the later says more.
    for (at, read) in read_as.iter().enumerate().rev() {
        for place in places(read, ledger.get(at), question) {
            if bound.iter().all(|(other, _)| place.end <= other.start || other.end <= place.start) {
                bound.push((place, at));
            }
        }
    }
    bound.sort_by_key(|(place, _)| place.start);
    let plain = |text: &str| Span { text: text.to_owned(), read_as: None, id: None };
    let (mut spans, mut end) = (Vec::new(), 0);
    for (place, at) in bound {
        spans.push(plain(&question[end..place.start]));
        end = place.end;
        let id = ledger.get(at).and_then(|entry| id(&entry.binding));
        spans.push(Span { read_as: Some(at), id, ..plain(&question[place]) });
    }
    if end > 0 {
        spans.push(plain(&question[end..]));
    }
    spans.retain(|span| !span.text.is_empty());
    spans
}

/// A reconciliation keeps only the words, so they are marked where they stand just once.
fn places(read: &ReadAs, entry: Option<&Entry>, question: &str) -> Vec<Range<usize>> {
    if !matches!(read.origin, Origin::Question | Origin::Choice) {
        return Vec::new();
    }
    let only_place = |words: &str| {
        let start = question.find(words).filter(|at| question.rfind(words) == Some(*at))?;
        Some(start..start + words.len())
    };
    let mut places = match entry.filter(|entry| !entry.spans.is_empty()) {
        Some(entry) => entry.spans.clone(),
        None => read.words.split(GAP).filter_map(only_place).collect(),
    };
    let says_so = |text: &str| !text.is_empty() && read.words.contains(text);
    places.retain(|place| question.get(place.clone()).is_some_and(says_so));
    places.sort_by_key(|place| place.start);
    // Neighbouring words, as in "by channel", are one span.
    places.dedup_by(|next, last| {
        let touches = question.get(last.end..next.start).is_some_and(|it| it.trim().is_empty());
        if touches {
            last.end = next.end;
        }
        touches
    });
    places
}

fn id(binding: &Binding) -> Option<String> {
    match binding {
        Binding::Measure(Measure::Metric(id)) => Some(id.to_string()),
        Binding::Group(Group::Dataset(id)) => Some(id.to_string()),
        Binding::Group(Group::Field(id))
        | Binding::Filter(Filter { condition: Condition::Field(id, Test::OneOf(_)), .. }) => {
            Some(id.to_string())
        }
        _ => None,
    }
}
