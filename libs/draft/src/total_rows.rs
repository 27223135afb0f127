//! Rows that hold the totals of other rows, and would be counted on top of them.

use askgraph_semantic::project::FieldRole;
use askgraph_semantic::table::{Row, Value};

use crate::evidence::{Evidence, Probe};
use crate::model::{Dataset, Field, Model};
use crate::naming::{literal, quoted};

/// These end the label of nothing but a total.
const CERTAIN: [&str; 8] =
    ["subtotal", "sub-total", "sub total", "grand total", "小计", "合计", "总计", "汇总"];
/// These may also be a name, so the numbers decide.
const LIKELY: [&str; 10] =
    ["total", "totals", "all", "overall", "sum", "world", "全部", "全国", "总和", "所有"];
/// Published figures are rounded, so their totals are a little off.
const ROUNDING: f64 = 0.005;

pub fn exclude(model: &mut Model, evidence: &Evidence) {
    for dataset in &mut model.datasets {
        let measures = dataset.find(|field| field.role == FieldRole::Measure);
        if measures.is_empty() || dataset.table.keeps_totals {
            continue;
        }
        let labels = dataset.find(|it| it.role != FieldRole::Measure && it.column.is_some());
        let largest = largest(dataset, measures[0], &labels, evidence);
        for (position, &at) in labels.iter().enumerate() {
            let sampled = dataset.fields[at].column.into_iter().flat_map(|it| &it.sample);
            let seen = sampled.chain(largest.iter().map(|row| &row[position]));
            let marks = marks(dataset, &dataset.fields[at], seen.clone(), evidence);
            let has_blanks =
                seen.clone().any(|it| it.is_null() || *it == Value::Text(String::new()));
            by_label(dataset, at, &marks, &measures, evidence);
            if has_blanks {
                by_blank(dataset, at, &measures, evidence);
            }
        }
    }
}

/// A sample may miss a single row of totals, but that row holds the largest number.
fn largest<'a>(
    dataset: &Dataset,
    measure: usize,
    labels: &[usize],
    evidence: &Evidence<'a>,
) -> &'a [Row] {
    let table = dataset.table;
    if labels.is_empty() || table.is_sampled_whole || table.is_large {
        return &[];
    }
    let measure = dataset.fields[measure].column_name().to_owned();
    let probe =
        Probe::Largest { table: table.name.clone(), measure, columns: dataset.columns(labels) };
    evidence.rows(probe).unwrap_or_default()
}

pub fn is_mark(value: &Value) -> bool {
    let Value::Text(text) = value else { return false };
    // Most texts are dismissed here, without being taken apart.
    if text.is_ascii() && !text.contains(['l', 'L', 'm', 'M']) {
        return false;
    }
    let text = plain(text);
    let words: Vec<_> = text.split(' ').collect();
    is_certain(&text)
        || LIKELY.contains(&text.as_str())
        || words.len() <= 4 && (words.last() == Some(&"total") || words[0] == "total")
        || words.len() == 2 && words[0] == "all" && words[1].ends_with('s')
}

fn is_certain(plain: &str) -> bool {
    plain.chars().count() <= 40
        && CERTAIN
            .iter()
            .any(|word| plain.ends_with(word) || plain.starts_with(word) && word.is_ascii())
}

fn plain(text: &str) -> String {
    let text = text.trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase();
    if text.is_ascii() { text } else { text.split_whitespace().collect() }
}

fn by_label(
    dataset: &mut Dataset,
    at: usize,
    marks: &[Value],
    measures: &[usize],
    evidence: &Evidence,
) {
    let field = &dataset.fields[at];
    let Some(sums) = Sums::of(dataset, field, marks, measures, evidence) else { return };
    let labels = |fits: &dyn Fn(&str) -> bool| -> Vec<_> {
        let texts = marks.iter().map(Value::to_string);
        texts.filter(|text| fits(&plain(text))).map(|text| literal(&text)).collect()
    };
    // Beside totals in another column, these are a half or a third of all the other rows.
    let adds_up =
        sums.ratios().any(|ratio| is_whole(ratio, ROUNDING) || is_whole(1.0 / ratio, 1e-9));
    let is_report = dataset.table.primary_key.len() != 1 && sums.marked_rows_are_larger();
    let excluded = labels(&|text| adds_up || is_certain(text) || is_report && text == "total");
    let (id, column) = (quoted(&field.id), field.column_name().to_owned());
    if !excluded.is_empty() {
        dataset.conditions.push(format!("COALESCE({id}, '') NOT IN ({})", excluded.join(", ")));
        dataset.notes.push(format!(
            "`where` leaves out the total rows in {column}, which would be counted twice."
        ));
    } else if let Some(label) = labels(&|text| LIKELY.contains(&text)).first() {
        dataset.notes.push(format!("Is {label} in {column} a total of other rows? It does not add up to them, so it is kept."));
    }
}

fn marks<'a>(
    dataset: &Dataset,
    field: &Field,
    seen: impl Iterator<Item = &'a Value>,
    evidence: &Evidence,
) -> Vec<Value> {
    let mut marks: Vec<_> = seen.filter(|value| is_mark(value)).cloned().collect();
    if !marks.is_empty() && !dataset.table.is_sampled_whole {
        let found = evidence.rows(Probe::Containing {
            table: dataset.table.name.clone(),
            column: field.column_name().to_owned(),
            words: CERTAIN.iter().chain(&LIKELY).map(|word| word.to_string()).collect(),
        });
        marks.extend(found.into_iter().flatten().flatten().filter(|it| is_mark(it)).cloned());
    }
    marks.sort();
    marks.dedup();
    marks
}

/// `GROUP BY ROLLUP` labels its totals with NULL. Only an exact sum tells them from gaps.
fn by_blank(dataset: &mut Dataset, at: usize, measures: &[usize], evidence: &Evidence) {
    let field = &dataset.fields[at];
    if !dataset.table.primary_key.is_empty() || dataset.table.is_large {
        return;
    }
    let blanks = [Value::Null, Value::Text(String::new())];
    let Some(sums) = Sums::of(dataset, field, &blanks, measures, evidence) else { return };
    let exact = sums.ratios().filter(|ratio| is_whole(*ratio, 1e-9)).count();
    // A few small numbers add up by chance.
    let is_telling = sums.details[1..].iter().any(|sum| sum.abs() >= 50.0);
    if exact * 2 >= measures.len() && is_telling {
        let note = format!(
            "`where` leaves out the rows with no {}: they are the totals of the others.",
            field.column_name()
        );
        dataset.conditions.push(format!("{} <> ''", quoted(&field.id)));
        dataset.notes.push(note);
    }
}

/// Each level of totals repeats the whole once.
fn is_whole(ratio: f64, tolerance: f64) -> bool {
    (1..=4).any(|levels| (ratio / f64::from(levels) - 1.0).abs() <= tolerance)
}

/// A count of rows, then each measure's sum.
struct Sums {
    details: Vec<f64>,
    marked: Vec<f64>,
}

impl Sums {
    fn of(
        dataset: &Dataset,
        field: &Field,
        marks: &[Value],
        measures: &[usize],
        evidence: &Evidence,
    ) -> Option<Self> {
        marks.first()?;
        let rows = evidence.rows(Probe::Sums {
            table: dataset.table.name.clone(),
            column: field.column_name().to_owned(),
            marks: marks.to_vec(),
            measures: dataset.columns(measures),
        });
        let [details, marked] = rows? else { return None };
        let numbers = |row: &[Value]| row.iter().map(|it| it.number().unwrap_or(0.0)).collect();
        Some(Self { details: numbers(details), marked: numbers(marked) })
    }

    /// Marked to unmarked, for each measure whose sum does not merely follow the count of rows.
    fn ratios(&self) -> impl Iterator<Item = f64> {
        let mut ratios = self.marked.iter().zip(&self.details).map(|(marked, rest)| marked / rest);
        let of_rows = ratios.next().unwrap_or(f64::NAN);
        ratios.filter(move |ratio| *ratio > of_rows * 1.2)
    }

    fn marked_rows_are_larger(&self) -> bool {
        self.ratios().next().is_some()
    }
}
