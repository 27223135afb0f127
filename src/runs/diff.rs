//! `askgraph runs diff`.

use std::process::ExitCode;

use askgraph_agent::{Comparison, Difference, StepDifference};
use serde_json::Value;

use crate::{Outcome, output};

/// For each step and for the state. `--json` has them all, in full.
const MOST_SHOWN: usize = 12;
const LONGEST_VALUE: usize = 160;

pub fn print(comparison: &Comparison, json: bool) -> Outcome {
    if json {
        output::json(comparison);
        return Ok(ExitCode::SUCCESS);
    }
    let steps = comparison.steps.as_deref().unwrap_or_default();
    for StepDifference { path, in_left, in_right, differences } in steps {
        output::line(&match (in_left, in_right) {
            (true, true) => path.to_string(),
            (true, false) => format!("{path}: only in the first run"),
            _ => format!("{path}: only in the second run"),
        });
        print_some(differences, MOST_SHOWN);
    }
    match (&comparison.differences[..], steps) {
        ([], _) => output::line("The states are the same."),
        (differences, []) => print_some(differences, 10 * MOST_SHOWN),
        (differences, _) => output::line(&format!(
            "\nPlaces at which the final states differ: {}.",
            differences.len()
        )),
    }
    Ok(ExitCode::SUCCESS)
}

fn print_some(differences: &[Difference], most: usize) {
    for Difference { at, left, right } in differences.iter().take(most) {
        output::line(&format!("  {at}"));
        let texts = [left, right].map(|side| side.as_ref().map(Value::to_string));
        let skipped =
            texts[0].as_deref().zip(texts[1].as_deref()).map_or(0, |(a, b)| shared_start(a, b));
        for (sign, text) in ['-', '+'].into_iter().zip(texts) {
            let Some(text) = text else { continue };
            let rest = output::cut(&text.chars().skip(skipped).collect::<String>(), LONGEST_VALUE);
            output::line(&format!("    {sign} {}{rest}", if skipped > 0 { "…" } else { "" }));
        }
    }
    if differences.len() > most {
        output::line(&format!(
            "  … and {} more. Pass --json to get them all.",
            differences.len() - most
        ));
    }
}

/// How many characters to leave out, so that two long values are shown where they part.
fn shared_start(left: &str, right: &str) -> usize {
    let shared = left.chars().zip(right.chars()).take_while(|(a, b)| a == b).count();
    if shared > LONGEST_VALUE / 2 { shared - LONGEST_VALUE / 4 } else { 0 }
}
