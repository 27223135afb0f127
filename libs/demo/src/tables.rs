//! Rows in memory, in the column order of `schema.sql`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::calendar::Day;
use crate::money::Money;

/// A primary key. Every table starts with one, and numbers its rows from 1.
pub type Id = i64;

#[derive(Default)]
pub struct Tables(BTreeMap<&'static str, Table>);

pub struct Table {
    pub width: usize,
    /// The rows, end to end.
    pub cells: Vec<Cell>,
}

impl Tables {
    /// Adds a row, given without its key, and returns the key.
    pub fn add<const N: usize>(&mut self, table: &'static str, row: [Cell; N]) -> Id {
        let table = self.0.entry(table).or_insert(Table { width: N + 1, cells: Vec::new() });
        let id = (table.cells.len() / table.width) as Id + 1;
        table.cells.push(Cell::Integer(id));
        table.cells.extend(row);
        id
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Table)> {
        self.0.iter().map(|(name, table)| (*name, table))
    }
}

/// Turns values of mixed types into the cells of one row.
macro_rules! row {
    ($($value:expr),+ $(,)?) => { [$($crate::tables::Cell::from($value)),+] };
}
pub(crate) use row;

pub enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(Cow<'static, str>),
    Date(Day),
}

impl From<i64> for Cell {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Real(number)
    }
}

impl From<Money> for Cell {
    fn from(amount: Money) -> Self {
        Self::Real(amount.in_yuan())
    }
}

impl From<&'static str> for Cell {
    fn from(text: &'static str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Day> for Cell {
    fn from(day: Day) -> Self {
        Self::Date(day)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
