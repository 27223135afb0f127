//! The report as one page, with no script and nothing to fetch.

use askgraph_agent::{Agent, Caller, timeline_page};
use maud::{Markup, html};

use super::name_of;
use crate::{CaseReport, Comparison, Dimensions, Report, Tally};

/// Past this many cases, only the bad ones have a timeline. One takes some 25 KB.
const MOST_TIMELINES: usize = 1_000;
/// Of the bad cases. More would push the tables out of sight.
const MOST_UNFOLDED: usize = 3;

impl Report {
    /// A case whose run `reader` cannot open in this home folder has no timeline.
    pub async fn to_html(&self, agent: &Agent, reader: &Caller) -> String {
        let (mut bad, mut good) = (Vec::new(), Vec::new());
        for case in &self.cases {
            let is_shown = case.is_bad() || self.cases.len() <= MOST_TIMELINES;
            let timeline = if is_shown { timeline(case, agent, reader).await } else { None };
            let is_unfolded = case.is_bad() && bad.len() < MOST_UNFOLDED;
            if case.is_bad() { &mut bad } else { &mut good }.push(entry(
                case,
                timeline,
                is_unfolded,
            ));
        }
        let all = &self.summary;
        let parts = [
            ("right", all.right),
            ("declined", all.declined),
            ("wrong", all.wrong),
            ("failed", all.failed + all.unrecorded),
        ];
        let scores = [&Dimensions::NAMES[..], &["score"]].concat();
        let body = html! {
            h1 { "Evaluation" }
            p.quiet { (self.started_at.strftime("%Y-%m-%d %H:%M UTC")) ", askgraph " (self.version) }
            div.bar {
                @for (name, count) in parts.into_iter().filter(|it| it.1 > 0) {
                    i class=(name) style={ "flex:" (count) } title={ (count) " " (name) } {}
                }
            }
            @for sentence in self.sentences() { p { (sentence) } }
            @if let Some(comparison) = &self.comparison { (changes(comparison)) }
            @if !bad.is_empty() { h2 { "Bad cases" } @for case in bad { (case) } }
            h2 { "By tag" }
            (table(&Tally::COUNTS, self.by_tag.iter().map(|(name, it)| (&**name, it.counts())).chain([("all", all.counts())])))
            h2 { "By intent" }
            (table(&scores, self.by_intent.iter().map(|(name, it)| (&**name, it.scores())).chain([("all", all.scores())])))
            @if !good.is_empty() { h2 { "Right cases" } @for case in good { (case) } }
        };
        timeline_page("askgraph evaluation", include_str!("page.css"), body)
    }
}

async fn timeline(case: &CaseReport, agent: &Agent, reader: &Caller) -> Option<Markup> {
    let id = case.blame.as_ref().and_then(|it| it.run_id).or(case.run_id)?;
    Some(agent.run(reader, id).await.ok()?.trace(true).await.ok()?.timeline())
}

fn table<'a>(header: &[&str], rows: impl Iterator<Item = (&'a str, Vec<String>)>) -> Markup {
    html! {
        div.scroll { table {
            tr { th {} @for title in header { th { (title) } } }
            @for (name, cells) in rows { tr { td { (name) } @for cell in cells { td { (cell) } } } }
        } }
    }
}

fn changes(comparison: &Comparison) -> Markup {
    let sides = [("before", comparison.before.counts()), ("after", comparison.after.counts())];
    html! {
        h2 { "Changes" }
        p { (comparison.sentence()) }
        (table(&Tally::COUNTS, sides.into_iter()))
        table.words {
            @for (way, changes) in comparison.lists() {
                @for it in changes {
                    tr class=(way) {
                        td.mark { (way) } td { (it.id) } td { (it.question) }
                        td { (it.before) " → " (it.after) }
                    }
                }
            }
        }
    }
}

fn entry(case: &CaseReport, timeline: Option<Markup>, is_unfolded: bool) -> Markup {
    let outcome = name_of(&case.outcome);
    let scores =
        Dimensions::NAMES.into_iter().zip(case.dimensions.each()).chain([("score", case.score)]);
    let scores: Vec<_> =
        scores.filter_map(|(name, it)| Some(format!("{name} {:.0}", it?))).collect();
    html! {
        details.case open[is_unfolded] {
            summary {
                span class={ "mark " (outcome) } { (outcome) }
                span.quiet { (case.id) }
                span { (case.question) }
                span { (case.blamed_node.as_deref().unwrap_or_default()) }
                span.quiet { @if let Some(it) = case.milliseconds { (format!("{it:.0} ms")) } }
            }
            dl {
                @for (label, text) in case.findings() {
                    dt { (label) }
                    dd { @if label == "open" { code { (text) } } @else { (text) } }
                }
                @if !case.answer.is_empty() { dt { "said" } dd { (case.answer) } }
                @for warning in &case.warnings { dt { "warning" } dd { (warning) } }
                @if let Some(sql) = &case.reference_sql { dt { "reference SQL" } dd { code { (sql) } } }
                @if let Some(it) = &case.judgement { dt { "judge" } dd { (it.reason) } }
                @if !scores.is_empty() { dt { "scores" } dd { (scores.join(", ")) } }
            }
            @if let Some(timeline) = timeline { (timeline) }
        }
    }
}
