//! All that the builder writes differently from one source to the next.
//!
//! SQLite types its values, and has a layer of its own. The others type their columns, and share
//! the one in [`typed`], to which each adds only its spelling.

mod datafusion;
mod mysql;
mod postgres;
pub(crate) mod sqlite;
mod term;
mod typed;

use askgraph_semantic::project::{Dialect, Function};
use askgraph_semantic::proposal::TextMatch;
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::Value;
use askgraph_semantic::time::{Grain, Window};
use sqlparser::ast::Expr;

use crate::{Layout, Traits, Type};
pub use term::{Term, Terms};
use typed::Typed;

const LONGEST_GLIMPSE: usize = 80;
/// What a glimpse shows of bytes. It is longer than any text that a glimpse shows.
pub const BLOB: &str =
    "These are bytes and no text, and so they are left out of the sample of this column's values.";

pub fn layer(dialect: Dialect, traits: &Traits) -> Box<dyn Layer + '_> {
    match dialect {
        Dialect::Sqlite => Box::new(sqlite::Sqlite),
        Dialect::Postgres => Box::new(Typed { spelling: &postgres::Postgres, traits }),
        Dialect::MySql => Box::new(Typed { spelling: &mysql::MySql, traits }),
        Dialect::DataFusion => Box::new(Typed { spelling: &datafusion::DataFusion, traits }),
    }
}

/// Whatever the source, text equals and sorts by its bytes, and a truth is shown as 0 or 1.
pub trait Layer: Send + Sync {
    fn name(&self, name: &str) -> String;
    fn text(&self, text: &str) -> String;
    fn truth(&self, truth: bool) -> &'static str;
    /// A dataset's own SELECT, whose quotes are those of standard SQL.
    fn select(&self, written: &str) -> String;
    /// A stored column, in a type that the other methods know.
    fn stored(&self, sql: String, kind: Type) -> Term;
    /// NULL for NaN and infinity, one of which would spoil a whole sum.
    fn finite(&self, column: Term) -> Term {
        column
    }
    /// A portable expression, each of whose names is one of `terms`.
    fn translate(&self, tree: Expr, terms: &Terms) -> Term;

    fn condition(&self, term: &Term) -> String;
    /// As it is shown, grouped and sorted.
    fn key(&self, term: &Term) -> Term;
    /// Also where it is stored as digits in text.
    fn number(&self, term: &Term) -> Term;
    fn as_text(&self, term: &Term) -> String;

    fn equal(&self, left: &Term, right: &Term) -> String;
    fn one_of(&self, term: &Term, values: &[Value]) -> String;
    /// Whether the terms are, or are not, a row of `SELECT others from`. None of those is NULL.
    fn among(&self, terms: &[Term], others: &[Term], from: &str, negated: bool) -> String;
    /// Neither NULL nor empty.
    fn is_filled(&self, term: &Term) -> String;
    fn is_text(&self, term: &Term) -> String;
    /// Whether some character is in a class such as `0-9` or `^0-9.`.
    fn has_any(&self, term: &Term, class: &str) -> String;
    /// Text that is not blank and is no number.
    fn is_no_number(&self, term: &Term) -> String;
    /// In any letter case, and with no wildcards.
    fn contains(&self, term: &Term, how: TextMatch, needle: &str) -> String;
    /// The two texts with anything between them, in any case of the ASCII letters.
    fn has_ends(&self, term: &Term, start: &str, end: &str) -> String;
    /// Whether the term is a part of the text, in any case of the ASCII letters.
    fn occurs_in(&self, term: &Term, text: &str) -> String;
    /// The value as a sample shows it: cut short, or [`BLOB`].
    fn glimpse(&self, term: &Term) -> String;
    fn characters(&self, term: &Term) -> String;
    fn bytes(&self, term: &Term) -> String;

    fn aggregate(&self, function: Function, argument: &Term) -> String;
    /// An item of ORDER BY with NULL last. `by` is the position of `column`, or an expression.
    fn sorted(&self, by: &str, column: &str, descending: bool) -> String;

    /// The time that a value stands for, in the project's zone and with its time of day.
    fn moment(&self, stored: &Term, storage: &TimeStorage) -> Term;
    fn within(&self, stored: &Term, storage: &TimeStorage, window: &Window) -> String;
    /// The local time, and the layout of a text that it can be compared with to the minute.
    fn minute(&self, stored: &Term, storage: &TimeStorage) -> (String, &'static str);
    /// What the rows of one day, week and so on have in common.
    fn bucket(&self, stored: &Term, storage: &TimeStorage, grain: Grain) -> String;
    fn label(&self, bucket: &str, grain: Grain) -> String;
    /// Whether a value is stored in this way, or `None` where its type says so.
    fn fits(&self, stored: &Term, storage: &TimeStorage) -> Option<String>;

    /// The table that the project calls `written`.
    fn table(&self, written: &str, layout: Option<&Layout>) -> String {
        match layout.filter(|it| !it.path.is_empty()) {
            Some(it) => it.path.iter().map(|part| self.name(part)).collect::<Vec<_>>().join("."),
            None => self.name(written),
        }
    }

    /// The column that the project calls `written`, of the relation that goes by `alias`.
    fn column(&self, alias: &str, written: &str, layout: Option<&Layout>) -> Term {
        let found = layout.and_then(|it| it.column(written));
        let (name, kind) = found.map_or((written, Type::Unknown), |(name, kind)| (name, *kind));
        // Unqualified, a quoted name that is no column would silently become text in SQLite.
        self.stored(format!("{}.{}", self.name(alias), self.name(name)), kind)
    }

    fn literal(&self, value: &Value) -> Term {
        match value {
            Value::Text(text) => {
                Term { literal: Some(text.clone()), ..Term::new(self.text(text), Type::Text) }
            }
            Value::Null => Term::new("NULL", Type::Null),
            Value::Integer(number) => Term::numeral(&number.to_string()),
            Value::Decimal(number) => Term::numeral(&number.to_string()),
            Value::Real(number) => Term::numeral(&format!("{number:?}")),
        }
    }
}
