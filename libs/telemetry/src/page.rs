//! A run's trace as HTML, with no script and nothing to fetch.

use std::collections::HashMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;

use crate::Detail;
use crate::span::{Part, RunTrace, Span, key};

/// It styles nothing outside a [`RunTrace::timeline`].
const TIMELINE_CSS: &str = include_str!("timeline.css");

const PAGE_CSS: &str = ":root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.25rem; overflow-wrap: anywhere; white-space: pre-wrap }";

/// A whole page that may hold timelines, and can neither run a script nor fetch anything.
pub fn timeline_page(title: &str, css: &'static str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(css)) (PreEscaped(TIMELINE_CSS)) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

impl RunTrace {
    /// One whole page.
    pub fn to_html(&self) -> String {
        let name = format!("Run {}", self.run.id);
        let body = html! {
            @if self.detail == Detail::Content {
                h1 { (self.run.title) }
                p { (name) }
            } @else {
                h1 { (name) }
            }
            @if let Some(origin) = &self.run.forked_from {
                p { "A fork of run " (origin.run) ", whose steps come first." }
            }
            (self.timeline())
        };
        timeline_page(&name, PAGE_CSS, body)
    }

    /// A bar for each span, which opens to its attributes. A page may hold many of these.
    pub fn timeline(&self) -> Markup {
        html! {
            div.timeline {
                @for stretch in self.spans.chunk_by(|_, next| next.part != Part::Run) {
                    section {
                        @for (span, depth) in rows(stretch) { (row(span, depth, &stretch[0])) }
                    }
                }
            }
        }
    }
}

/// A first attempt that went well would only repeat its node's bar.
fn rows(spans: &[Span]) -> Vec<(&Span, usize)> {
    let (mut rows, mut child_depths) = (Vec::new(), HashMap::new());
    for span in spans {
        let parent = span.parent_span_id.as_ref().and_then(|id| child_depths.get(id));
        let depth = parent.copied().unwrap_or(0);
        let is_shown = span.count("askgraph.attempt") != Some(1) || span.text(key::ERROR).is_some();
        child_depths.insert(&span.span_id, depth + usize::from(is_shown));
        rows.extend(is_shown.then_some((span, depth)));
    }
    rows
}

fn row(span: &Span, depth: usize, run: &Span) -> Markup {
    let share = |microseconds: f64| 100.0 * microseconds / run.duration_us.max(1) as f64;
    let left = share(span.start.duration_since(run.start).as_micros() as f64).clamp(0.0, 100.0);
    let width = share(span.duration_us as f64).min(100.0 - left);
    let step = span.text(key::STEP).and_then(|step| step.rsplit('/').next());
    let name = step.filter(|_| span.part == Part::Node).unwrap_or(&span.name);
    let class = match span.part {
        _ if span.text(key::ERROR).is_some() => "failed",
        _ if span.text(key::GATE).is_some() => "refused",
        Part::Query => "query",
        Part::Model => "model",
        Part::Run | Part::Node | Part::Attempt | Part::Effect => "step",
    };
    html! {
        details class=(class) {
            summary {
                span.name style={ "--depth:" (depth) } { (name) " " small { (remark(span)) } }
                span.track { i style=(format!("left:{left:.2}%;width:{width:.2}%")) {} }
                span.time { (format!("{:.2} ms", span.milliseconds())) }
            }
            dl {
                dt { "start" }
                dd { (span.start) }
                @for (key, value) in &span.attributes {
                    dt { (key) }
                    dd { @if let Value::String(text) = value { (text) } @else { (value) } }
                }
            }
        }
    }
}

fn remark(span: &Span) -> String {
    let words = [key::STATUS, key::GATE, key::ERROR, key::NOTE].map(|key| span.text(key));
    let counts = [(key::ROWS, "rows"), (key::INPUT_TOKENS, "in"), (key::OUTPUT_TOKENS, "out")]
        .map(|(key, name)| Some(format!("{name}: {}", span.count(key)?)));
    let all = words.into_iter().chain(counts.iter().map(Option::as_deref));
    all.flatten().collect::<Vec<_>>().join(" · ")
}
