//! Which expert a request is for, and where it holds several.

use std::ops::Range;

use askgraph_llm::{Message, Request, Turn};
use askgraph_semantic::resolver::{Cue, CueKind, Resolver};
use askgraph_semantic::text::{TokenKind, tokenize};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::experts::Expert;
use crate::reply::{arguments, text, tool};

const MOST_ERRANDS: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Errand {
    pub expert: Expert,
    pub words: String,
}

#[derive(Deserialize)]
struct Routed {
    tasks: Vec<Errand>,
}

pub fn request(question: &str) -> Request {
    let expert = json!({"type": "string", "enum": Expert::ALL.map(Expert::name)});
    let task = json!({
        "type": "object",
        "properties": {"expert": expert, "words": text("Copied from the request")},
        "required": ["expert", "words"],
    });
    let tasks = json!({"tasks": {"type": "array", "items": task}});
    Request {
        messages: vec![
            Message::System(include_str!("text/dispatch.md").into()),
            Message::User(question.into()),
        ],
        tools: vec![tool("route", "Hands the request to its experts.", tasks, &["tasks"])],
    }
}

/// The errands, in the user's own words. Whatever the model said, together they hold all of them.
pub fn read(turn: &Turn, question: &str, resolver: &Resolver, cues: &[Cue]) -> Vec<Errand> {
    let routed = turn.calls.first().and_then(|call| arguments::<Routed>(call).ok());
    let tasks = routed.map(|it| it.tasks).unwrap_or_default();
    let whole = || {
        let expert = match &tasks[..] {
            [] => Expert::Query,
            [first, rest @ ..] if rest.iter().all(|it| it.expert == first.expert) => first.expert,
            _ => Expert::Analysis,
        };
        vec![Errand { expert, words: question.into() }]
    };
    let Some(spans) = spans(&tasks, question, resolver) else { return whole() };
    if would_part_a_condition(&tasks, &spans, question, cues) {
        return whole();
    }
    let errand = |(task, span): (&Errand, Range<usize>)| Errand {
        expert: task.expert,
        words: question[span].into(),
    };
    tasks.iter().zip(spans).map(errand).collect()
}

fn spans(tasks: &[Errand], question: &str, resolver: &Resolver) -> Option<Vec<Range<usize>>> {
    let (mut spans, mut end) = (Vec::new(), 0);
    for task in tasks {
        let span = resolver.places_of(&task.words).into_iter().find(|it| it.start >= end)?;
        only_joins(&question[end..span.start]).then_some(())?;
        end = span.end;
        spans.push(span);
    }
    ((2..=MOST_ERRANDS).contains(&spans.len()) && only_joins(&question[end..])).then_some(spans)
}

fn only_joins(between: &str) -> bool {
    const JOINTS: [&str; 6] = ["and", "also", "then", "plus", "please", "too"];
    tokenize(between).iter().all(|token| match token.kind {
        TokenKind::Word => JOINTS.contains(&&*token.text),
        TokenKind::Han => "和并且另外还有以及然后再同时顺便请".contains(&token.text),
        kind => kind == TokenKind::Symbol,
    })
}

/// In "sales and orders in March" the period is both halves', so two questions about the data are
/// parted within a sentence only where that cannot happen.
fn would_part_a_condition(
    tasks: &[Errand],
    spans: &[Range<usize>],
    question: &str,
    cues: &[Cue],
) -> bool {
    let narrows = |span: &Range<usize>| {
        let mut own = cues.iter().filter(|cue| cue.lies_in(std::slice::from_ref(span)));
        own.any(|cue| cue.is_condition() || matches!(cue.kind, CueKind::By { .. }))
    };
    let queries: Vec<_> =
        tasks.iter().zip(spans).filter(|it| it.0.expert == Expert::Query).collect();
    queries.windows(2).any(|pair| {
        let (first, second) = (pair[0].1, pair[1].1);
        let joint = question[..second.start].trim_end_matches(|it: char| it.is_alphabetic());
        let is_new_sentence = joint.trim_end().ends_with(['?', '？', '.', '。', ';', '；']);
        !is_new_sentence && (narrows(first) || narrows(second))
    })
}
