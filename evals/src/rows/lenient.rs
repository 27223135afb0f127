//! Rules that forgive how rows are written. None of them forgives a number.
//!
//! A number is rounded or scaled only as the reference's own SQL does it to that column.

use askgraph_semantic::table::Row;
use serde::{Deserialize, Serialize};

use super::{Cell, Column, assign, columns};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// The same rows in another order.
    RowOrder,
    /// Labels that differ in letter case or in the spaces around them.
    LabelCase,
    /// A day with or without the time 00:00:00.
    Midnight,
    /// The reference rounds the column, and the answer rounds to the same.
    Rounded,
    /// The reference multiplies by 100 what the answer keeps as a fraction and shows as a percentage.
    Percent,
    /// The answer leaves out groups for which the reference has only 0 or NULL.
    EmptyGroups,
}

/// What the reference's SQL does to one of its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Leeway {
    pub decimals: Option<u8>,
    pub times_100: bool,
}

impl Rule {
    const ALL: [Self; 6] = [
        Self::RowOrder,
        Self::LabelCase,
        Self::Midnight,
        Self::Rounded,
        Self::Percent,
        Self::EmptyGroups,
    ];
}

/// The rules that it takes for the rows to agree, of which none can be spared.
/// `percentages` says which of the answer's columns are shown as such.
pub fn leniently(
    (reference, leeway): (&[Row], &[Leeway]),
    (answer, percentages): (&[Row], &[bool]),
    ordered: bool,
) -> Option<Vec<Rule>> {
    let agree = |rules: &[Rule]| {
        let has = |rule| rules.contains(&rule);
        let kept = |row: &&Row| !(has(Rule::EmptyGroups) && is_empty_group(row));
        let shortened: Vec<_> = reference.iter().filter(kept).cloned().collect();
        let reference = if reference.len() > answer.len() { &shortened } else { reference };
        if reference.len() != answer.len() || answer.is_empty() {
            return false;
        }
        let plain = |column: &Column| column.iter().map(|it| label(it, rules)).collect::<Column>();
        let wanted: Vec<_> = columns(reference).iter().map(plain).collect();
        let given: Vec<_> = columns(answer).iter().map(plain).collect();
        let offer = |own: usize, at: usize| {
            let Leeway { decimals, times_100 } = leeway.get(own).copied().unwrap_or_default();
            let is_scaled = times_100 && has(Rule::Percent) && percentages.get(at) == Some(&true);
            let decimals = decimals.filter(|_| has(Rule::Rounded));
            Some(given[at].iter().map(|it| figure(it, is_scaled, decimals)).collect())
        };
        assign(&wanted, &offer, given.len(), ordered && !has(Rule::RowOrder))
    };
    let mut rules = Some(Rule::ALL.to_vec()).filter(|all| agree(all))?;
    for rule in Rule::ALL {
        let fewer: Vec<_> = rules.iter().copied().filter(|it| *it != rule).collect();
        if agree(&fewer) {
            rules = fewer;
        }
    }
    Some(rules)
}

fn is_empty_group(row: &Row) -> bool {
    let cells: Vec<_> = row.iter().map(Cell::of).collect();
    let is_nothing = |it: &Cell| matches!(it, Cell::Null) || *it == Cell::Number(0.0);
    let labels = cells.iter().take_while(|it| matches!(it, Cell::Text(_))).count();
    (1..cells.len()).contains(&labels) && cells[labels..].iter().all(is_nothing)
}

fn label(cell: &Cell, rules: &[Rule]) -> Cell {
    let Cell::Text(text) = cell else { return cell.clone() };
    let midnights = [" 00:00:00", "T00:00:00", " 00:00:00.000", "T00:00:00.000"];
    let day = midnights.iter().find_map(|it| text.strip_suffix(it));
    let text = day.filter(|_| rules.contains(&Rule::Midnight)).unwrap_or(text);
    Cell::Text(match rules.contains(&Rule::LabelCase) {
        true => text.trim().to_lowercase(),
        false => text.to_owned(),
    })
}

fn figure(cell: &Cell, is_scaled: bool, decimals: Option<u8>) -> Cell {
    let Cell::Number(number) = cell else { return cell.clone() };
    let number = if is_scaled { number * 100.0 } else { *number };
    let unit = decimals.map(|it| 10_f64.powi(it.into()));
    Cell::Number(unit.map_or(number, |unit| (number * unit).round() / unit))
}
