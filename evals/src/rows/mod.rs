//! Whether an answer has the reference's rows. Extra columns and their order never matter.

mod lenient;

use std::cmp::Ordering;

use askgraph_semantic::table::{Row, Value};
pub use lenient::{Leeway, Rule, leniently};

/// A form in which 2024 and "2024" are equal.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Cell {
    Null,
    Number(f64),
    Text(String),
}

type Column = Vec<Cell>;

impl Cell {
    fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Text(text) => match text.trim().parse::<f64>() {
                Ok(number) if number.is_finite() => Self::Number(number),
                _ => Self::Text(text.clone()),
            },
            number => number.number().map_or(Self::Null, Self::Number),
        }
    }

    /// Sums of floats differ in their last digits with the order in which they were added.
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(one), Self::Number(other)) => {
                (one - other).abs() <= (1e-9 * one.abs().max(other.abs())).max(1e-6)
            }
            _ => self == other,
        }
    }

    fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(one), Self::Number(other)) => {
                ((one * 1e4).round() + 0.0).total_cmp(&((other * 1e4).round() + 0.0))
            }
            _ => self.partial_cmp(other).unwrap_or(Ordering::Equal),
        }
    }
}

pub fn strictly(reference: &[Row], answer: &[Row], ordered: bool) -> bool {
    if reference.len() != answer.len() || reference.is_empty() {
        return reference.len() == answer.len();
    }
    let answer = columns(answer);
    assign(&columns(reference), &|_, at| Some(answer[at].clone()), answer.len(), ordered)
}

/// Whether a row has a number that the reference has nowhere.
pub(crate) fn has_a_stray_number(row: &Row, reference: &[Row]) -> bool {
    let mut numbers = row.iter().filter(|it| it.number().is_some()).map(Cell::of);
    numbers.any(|cell| !reference.iter().flatten().any(|it| Cell::of(it).is(&cell)))
}

fn columns(rows: &[Row]) -> Vec<Column> {
    let column =
        |at| rows.iter().map(|row: &Row| row.get(at).map_or(Cell::Null, Cell::of)).collect();
    (0..rows.first().map_or(0, Vec::len)).map(column).collect()
}

/// Whether each wanted column can be given one of the answer's, so that the rows are the same.
/// `offer` gives the answer's column as it is to be held against a wanted one.
fn assign(
    wanted: &[Column],
    offer: &dyn Fn(usize, usize) -> Option<Column>,
    width: usize,
    ordered: bool,
) -> bool {
    let fitting = |(own, column): (usize, &Column)| {
        let offered = (0..width).filter_map(|at| Some((at, offer(own, at)?)));
        offered.filter(|(_, it)| same_rows(&[column], &[it], ordered)).collect()
    };
    let fits: Vec<Vec<_>> = wanted.iter().enumerate().map(fitting).collect();
    fits.iter().all(|it| !it.is_empty()) && extend(wanted, &fits, &mut Vec::new(), ordered)
}

fn extend<'a>(
    wanted: &[Column],
    fits: &'a [Vec<(usize, Column)>],
    chosen: &mut Vec<&'a (usize, Column)>,
    ordered: bool,
) -> bool {
    let Some(candidates) = fits.get(chosen.len()) else { return true };
    let mut tried: Vec<&Column> = Vec::new();
    for candidate in candidates {
        // Equal columns lead to the same end, and trying each order of them would never finish.
        if chosen.iter().any(|it| it.0 == candidate.0) || tried.contains(&&candidate.1) {
            continue;
        }
        tried.push(&candidate.1);
        chosen.push(candidate);
        let left: Vec<_> = wanted[..chosen.len()].iter().collect();
        let right: Vec<_> = chosen.iter().map(|it| &it.1).collect();
        if same_rows(&left, &right, ordered) && extend(wanted, fits, chosen, ordered) {
            return true;
        }
        chosen.pop();
    }
    false
}

fn same_rows(left: &[&Column], right: &[&Column], ordered: bool) -> bool {
    let order = |columns: &[&Column]| {
        let mut rows: Vec<_> = (0..columns[0].len()).collect();
        if !ordered {
            rows.sort_by(|one, other| {
                let mut orders = columns.iter().map(|it| it[*one].order(&it[*other]));
                orders.find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
            });
        }
        rows
    };
    (order(left).into_iter().zip(order(right)))
        .all(|(one, other)| left.iter().zip(right).all(|(a, b)| a[one].is(&b[other])))
}
