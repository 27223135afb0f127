//! Draws the answer to a "why" question: its tree, and its waterfall.

use askgraph_agent::Reply;
use askgraph_attribution::Node;

use crate::output;

const WIDTH: usize = 36;

pub fn print(tree: &Node, reply: &Reply) {
    if tree.splits.is_empty() {
        return;
    }
    output::line(&format!("\n{}: {}", tree.label, tree.text));
    branches(tree, "");
    waterfall(reply);
}

fn branches(node: &Node, indent: &str) {
    for (split, branch, indent) in drawn(&node.splits, indent) {
        output::line(&format!("{branch}{}", split.label));
        for (part, branch, indent) in drawn(&split.parts, &indent) {
            output::line(&format!("{branch}{}: {}", part.label, part.text));
            branches(part, &indent);
        }
    }
}

/// Each item, with what goes before it and before its children.
fn drawn<'a, T>(items: &'a [T], indent: &'a str) -> impl Iterator<Item = (&'a T, String, String)> {
    items.iter().zip(1..).map(move |(item, number)| {
        let (branch, trunk) =
            if number == items.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        (item, format!("{indent}{branch}"), format!("{indent}{trunk}"))
    })
}

/// The steps lead from the earlier figure to the later, which the last row holds.
fn waterfall(Reply { columns, rows, language, .. }: &Reply) {
    let Some((total, steps)) = rows.split_last().filter(|(_, steps)| !steps.is_empty()) else {
        return;
    };
    let cell = |row: &[_], at: usize| columns[at].show(&row[at], *language);
    let figure = |at: usize| total[at].number().unwrap_or_default();
    let mut bars = vec![(columns[1].title.clone(), cell(total, 1), [0.0, figure(1)], '█')];
    let mut level = figure(1);
    for step in steps {
        let change = step[3].number().unwrap_or_default();
        let shade = if change < 0.0 { '░' } else { '▒' };
        bars.push((cell(step, 0), cell(step, 3), [level, level + change], shade));
        level += change;
    }
    bars.push((columns[2].title.clone(), cell(total, 2), [0.0, figure(2)], '█'));
    let ends = || bars.iter().flat_map(|(_, _, ends, _)| *ends);
    let (low, high) = (ends().fold(0.0, f64::min), ends().fold(0.0, f64::max));
    let place = |value: f64| ((value - low) / (high - low) * WIDTH as f64).round() as usize;
    let lines = bars.iter().map(|(label, figure, [from, to], shade)| {
        let (start, end) = (place(from.min(*to)), place(from.max(*to)));
        let bar =
            if start == end { "▏".to_owned() } else { shade.to_string().repeat(end - start) };
        vec![label.clone(), figure.clone(), format!("│{}{bar}", " ".repeat(start))]
    });
    output::line("");
    output::table(&[], lines, &[1]);
}
