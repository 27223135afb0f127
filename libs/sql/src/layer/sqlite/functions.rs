//! The project file's portable functions, in SQLite's own terms.

use askgraph_semantic::project::{DateLayout, DiffUnit, Portable};
use askgraph_semantic::storage::{Instant, TimeStorage};

use super::time;

pub fn sql(function: &Portable) -> String {
    match function {
        Portable::DateDiff { unit, start, end } => {
            let [start, end] = [start, end].map(|it| moment(&format!("({it})")));
            match unit {
                DiffUnit::Seconds(seconds) => {
                    format!("((unixepoch({end}) - unixepoch({start})) / {seconds}.0)")
                }
                DiffUnit::Months(months) => {
                    format!("(({} - {}) / {})", position(&end), position(&start), months * MONTH)
                }
            }
        }
        Portable::ParseDate { text, layout } => parse_date(&format!("({text})"), layout),
    }
}

/// A time in any of the forms that a field may hold, as text that SQLite's functions read.
fn moment(stored: &str) -> String {
    format!(
        "CASE WHEN {stored} GLOB '????-*' THEN {stored} WHEN length({stored}) = 8 THEN {} \
         ELSE datetime(CASE WHEN {stored} + 0 >= {} THEN {stored} / 1000 \
         WHEN {stored} + 0 >= {} THEN {stored} END, 'unixepoch') END",
        time::day(stored, &TimeStorage::Digits),
        Instant::Milliseconds.plausible().start,
        Instant::Seconds.plausible().start,
    )
}

/// More than any day's number.
const MONTH: u32 = 100;

/// Between two of these, each whole [`MONTH`] is one complete month.
fn position(moment: &str) -> String {
    format!("(strftime('%Y', {moment}) * {} + strftime('%m%d', {moment}))", 12 * MONTH)
}

/// Text that is no such date stays as it is, so that a question reports it.
fn parse_date(text: &str, DateLayout { marks: [first, second], positions }: &DateLayout) -> String {
    let after = |text: &str, mark| format!("substr({text}, instr({text}, '{mark}') + 1)");
    let rest = after(text, first);
    let numbers = [text, &rest, &after(&rest, second)];
    let [year, month, day] = positions.map(|at| numbers[at]);
    let written = format!("printf('%d-%02d-%02d', {year}, {month}, {day})");
    format!(
        "CASE WHEN {text} GLOB '[0-9]*{first}[0-9]*{second}[0-9]*' \
         AND date({written}, '+0 days') = {written} THEN {written} ELSE {text} END"
    )
}
