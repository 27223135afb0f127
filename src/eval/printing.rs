//! A report in the terminal.

use askgraph_evals::{Dimensions, Report, Tally, name_of};

use crate::output;

pub(super) fn print(report: &Report) {
    for case in report.cases.iter().filter(|it| it.is_bad()) {
        output::line(&format!("{} {}: {}", name_of(&case.outcome), case.id, case.question));
        for (label, text) in case.findings() {
            let text = if label == "open" { text } else { output::cut(&text, 600) };
            output::line(&format!("  {label:9} {}", text.replace('\n', "\n            ")));
        }
        output::line("");
    }
    let all = ("all".to_owned(), report.summary.clone());
    let tags = report.by_tag.iter().chain([(&all.0, &all.1)]);
    table("tag", &Tally::COUNTS, tags.map(|(name, it)| (name.as_str(), it.counts())));
    let intents = report.by_intent.iter().chain([(&all.0, &all.1)]);
    let scores = [&Dimensions::NAMES[..], &["score"]].concat();
    table("intent", &scores, intents.map(|(name, it)| (name.as_str(), it.scores())));
    if let Some(comparison) = &report.comparison {
        for (way, changes) in comparison.lists() {
            for it in changes {
                output::line(&format!(
                    "{way:6} {}: {} → {}  {}",
                    it.id, it.before, it.after, it.question
                ));
            }
        }
        output::line(&comparison.sentence());
        let sides = [("before", &comparison.before), ("after", &comparison.after)];
        table("", &Tally::COUNTS, sides.into_iter().map(|(name, it)| (name, it.counts())));
    }
    report.sentences().iter().for_each(|it| output::line(it));
}

fn table<'a>(first: &str, rest: &[&str], rows: impl Iterator<Item = (&'a str, Vec<String>)>) {
    let rows = rows.map(|(name, cells)| [vec![name.to_owned()], cells].concat());
    output::table(&[&[first], rest].concat(), rows, &(1..=rest.len()).collect::<Vec<_>>());
    output::line("");
}
