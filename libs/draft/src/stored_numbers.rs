//! Numbers that a column stores as text, such as `1,200`, `$15`, `12%` or `n/a`.

use std::collections::BTreeSet;

use askgraph_semantic::table::Value;

use crate::evidence::{Evidence, Probe};
use crate::model::Field;
use crate::naming::{literal, quoted};
use crate::profile::{Column, Table};

const MISSING: [&str; 12] =
    ["", "null", "none", "na", "n/a", "nan", "-", "--", "?", "unknown", "无", "\\n"];
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '￥'];

/// Makes the field a number if every value is one or says that there is none. SQLite would read
/// any other text as zero, so a sample is not enough.
pub fn convert(field: &mut Field, table: &Table, column: &Column, evidence: &Evidence) -> bool {
    let Some(reading) = read(table, column, evidence) else { return false };
    let mut sql = quoted(&column.name);
    for missing in reading.missing.iter().map(String::as_str).chain([""]).collect::<BTreeSet<_>>() {
        sql = format!("NULLIF({sql}, {})", literal(missing));
    }
    for sign in &reading.signs {
        sql = format!("REPLACE({sql}, '{sign}', '')");
    }
    field.expression = Some(format!("CAST({sql} AS NUMERIC)"));
    field.unit = reading.signs.contains(&'%').then_some("%");
    field.note = Some("numbers stored as text".into());
    true
}

fn read(table: &Table, column: &Column, evidence: &Evidence) -> Option<Reading> {
    let mut reading = Reading::default();
    column.sample.iter().try_for_each(|value| reading.take(value))?;
    if !table.is_sampled_whole && reading.has_number {
        let probe = Probe::NotNumbers { table: table.name.clone(), column: column.name.clone() };
        evidence.rows(probe)?.iter().flatten().try_for_each(|value| reading.take(value))?;
    }
    // Dollars and euros do not add up, and beside 12% a bare 0.5 may be a half.
    let units = reading.signs.iter().filter(|sign| **sign != ',').count();
    let is_mixed = units > 1 || reading.signs.contains(&'%') && reading.has_no_percent;
    (reading.has_number && !is_mixed).then_some(reading)
}

#[derive(Default)]
struct Reading {
    has_number: bool,
    has_no_percent: bool,
    missing: BTreeSet<String>,
    signs: BTreeSet<char>,
}

impl Reading {
    /// `None` for text that is no number.
    fn take(&mut self, value: &Value) -> Option<()> {
        let Value::Text(stored) = value else {
            self.has_number |= !value.is_null();
            self.has_no_percent |= !value.is_null();
            return Some(());
        };
        let text = stored.trim();
        if MISSING.contains(&text.to_lowercase().as_str()) {
            self.missing.insert(stored.clone());
            return Some(());
        }
        let digits = text.trim_start_matches('-').trim_start_matches(CURRENCIES);
        let digits = digits.strip_suffix('%').unwrap_or(digits);
        self.has_no_percent |= !text.ends_with('%');
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "0"));
        let mut groups = whole.split(',');
        let first = groups.next()?;
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
        // Leading zeros and very long runs are codes. `1,5` may be one and a half.
        let is_number = is_digits(first)
            && (first == "0" || !first.starts_with('0'))
            && first.len() <= if whole.contains(',') { 3 } else { 10 }
            && groups.all(|group| group.len() == 3 && is_digits(group))
            && is_digits(fraction);
        self.has_number |= is_number;
        self.signs
            .extend(text.chars().filter(|sign| ",%".contains(*sign) || CURRENCIES.contains(sign)));
        is_number.then_some(())
    }
}
