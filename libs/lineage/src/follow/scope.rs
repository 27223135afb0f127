//! Which column a name means.

use std::rc::Rc;

use sqlparser::ast::{Ident, NamedWindowDefinition};

use super::Follower;
use super::relation::{Relation, Unlisted, Value};
use crate::Cause;
use crate::read::{is_variable, word};
use crate::step::{Name, Stored};

/// Words that look like columns and that the engine fills in.
const BUILT_IN: [&str; 14] = [
    "current_date",
    "current_role",
    "current_schema",
    "current_time",
    "current_timestamp",
    "current_user",
    "default",
    "grouping__id",
    "input__file__name",
    "rowid",
    "session_user",
    "sysdate",
    "utc_date",
    "utc_timestamp",
];

/// One item of a FROM.
#[derive(Clone)]
pub struct Bound {
    /// Its alias, or else its name as written.
    pub name: Name,
    pub relation: Rc<Relation>,
    /// The place of its reading in the script's scans, where it is a stored table.
    pub scan: Option<usize>,
    /// The right side of a semi-join gives no columns.
    pub is_hidden: bool,
}

impl Bound {
    pub fn new(name: Name, relation: impl Into<Rc<Relation>>) -> Self {
        Self { name, relation: relation.into(), scan: None, is_hidden: false }
    }

    fn is_called(&self, qualifier: &str) -> bool {
        let ends =
            |long: &str, short: &str| long.strip_suffix(short).is_some_and(|it| it.ends_with('.'));
        *self.name == *qualifier || ends(&self.name, qualifier) || ends(qualifier, &self.name)
    }
}

#[derive(Clone, Default)]
pub struct Scope<'a> {
    pub outer: Option<&'a Scope<'a>>,
    pub bound: Vec<Bound>,
    /// The columns that USING made one.
    pub shared: Vec<(Name, Value)>,
    /// The SELECT's own outputs so far.
    pub aliases: Relation,
    /// Whether an output's name beats a column that a table merely may have.
    pub prefers_aliases: bool,
    pub windows: &'a [NamedWindowDefinition],
}

impl<'a> Scope<'a> {
    pub fn within(outer: Option<&'a Scope<'a>>) -> Self {
        Self { outer, ..Self::default() }
    }

    fn outwards(&self) -> impl Iterator<Item = &Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }

    pub fn visible(&self) -> impl Iterator<Item = &Bound> {
        self.bound.iter().filter(|it| !it.is_hidden)
    }

    pub fn called(&self, qualifier: &str) -> Option<&Bound> {
        self.outwards().find_map(|scope| {
            let exact = scope.bound.iter().find(|it| *it.name == *qualifier);
            exact.or_else(|| scope.bound.iter().find(|it| it.is_called(qualifier)))
        })
    }

    /// The item of this FROM that a reference is to, where that is certain.
    pub fn owner(&self, parts: &[Ident]) -> Option<usize> {
        let (column, qualifier) = parts.split_last()?;
        let (column, qualifier) = (word(column), joined(qualifier));
        let only = |fits: &dyn Fn(&Bound) -> bool| {
            let mut fitting = (0..self.bound.len()).filter(|at| fits(&self.bound[*at]));
            fitting.next().filter(|_| fitting.next().is_none())
        };
        if !qualifier.is_empty() {
            return only(&|it| it.is_called(&qualifier));
        }
        only(&|it| it.relation.get(&column).is_some() || !it.relation.unlisted.is_empty())
    }

    pub fn rows(&self) -> Value {
        let mut rows = Value::default();
        self.visible().for_each(|it| rows.merge(it.relation.rows.clone()));
        rows
    }

    fn listed(&self, column: &Name) -> Option<Result<Value, Cause>> {
        if let Some((_, value)) = self.shared.iter().find(|(name, _)| name == column) {
            return Some(Ok(value.clone()));
        }
        let having: Vec<_> =
            self.visible().filter_map(|it| Some((it, it.relation.get(column)?))).collect();
        match having[..] {
            [] => None,
            [(_, value)] => Some(Ok(value.clone())),
            _ => Some(Err(ambiguous(column, having.iter().map(|(it, _)| &*it.name)))),
        }
    }

    pub fn unqualified(&self, column: &Name) -> Result<Value, Cause> {
        for scope in self.outwards() {
            let alias = || scope.aliases.get(column).cloned().map(Ok);
            let row = || {
                let row = scope
                    .visible()
                    .find(|it| it.name == *column && it.relation.unlisted.is_empty());
                row.map(|it| Ok(it.relation.whole_row()))
            };
            let unlisted = || {
                let found =
                    among_unlisted(scope.visible().flat_map(|it| &it.relation.unlisted), column)?;
                let mut further = scope.outwards().skip(1).flat_map(Scope::visible);
                Some(match further.find(|it| it.relation.get(column).is_some()) {
                    Some(rival) => {
                        Err(ambiguous(column, scope.visible().chain([rival]).map(|it| &*it.name)))
                    }
                    None => found,
                })
            };
            let found = scope.listed(column).or_else(|| alias().filter(|_| scope.prefers_aliases));
            if let Some(found) = found.or_else(row).or_else(unlisted).or_else(alias) {
                return found;
            }
        }
        Err(Cause::NoSuchColumn(column.to_string()))
    }
}

fn joined(parts: &[Ident]) -> String {
    parts.iter().map(word).collect::<Vec<_>>().join(".")
}

fn ambiguous<'a>(column: &str, tables: impl Iterator<Item = &'a str>) -> Cause {
    Cause::Ambiguous { column: column.to_owned(), tables: tables.collect::<Vec<_>>().join(", ") }
}

fn among_unlisted<'a>(
    all: impl Iterator<Item = &'a Unlisted>,
    column: &Name,
) -> Option<Result<Value, Cause>> {
    let possible: Vec<_> = all.filter(|it| !it.except.contains(column)).collect();
    match possible[..] {
        [] => None,
        [only] => Some(Ok(only.column(column))),
        _ => Some(Err(ambiguous(column, possible.iter().map(|it| &*it.of)))),
    }
}

impl Follower<'_> {
    /// Whatever follows the column's name is a field inside it.
    pub(super) fn reference(&mut self, parts: &[Ident], scope: &Scope) -> Value {
        let Some(first) = parts.first() else { return Value::default() };
        let name = word(first);
        let is_plain = parts.len() == 1 && first.quote_style.is_none();
        let is_built_in = BUILT_IN.contains(&&*name) && scope.listed(&name).is_none();
        if is_plain && (is_variable(&first.value) || name.starts_with(['@', '$']) || is_built_in) {
            return Value::default();
        }
        let qualified =
            (1..parts.len()).rev().find_map(|at| Some((scope.called(&joined(&parts[..at]))?, at)));
        let found = match qualified {
            Some((bound, at)) => self.column_of(bound, &word(&parts[at]), first),
            // Only Hive reaches into a column with a bare dot.
            None if parts.len() > 1 && self.dialect != crate::Dialect::Hive => {
                Err(Cause::NoSuchColumn(joined(parts)))
            }
            None => scope.unqualified(&name),
        };
        self.settle(found, first)
    }

    pub(super) fn column_of(
        &mut self,
        bound: &Bound,
        column: &Name,
        at: &Ident,
    ) -> Result<Value, Cause> {
        let listed = bound.relation.get(column).cloned().map(Ok);
        listed.or_else(|| among_unlisted(bound.relation.unlisted.iter(), column)).unwrap_or_else(
            || {
                // The script says whose column it is, and the schema may be out of date.
                let missing = |table: &str| Cause::NoSuchColumn(format!("{table}.{column}"));
                let Some(scan) = bound.scan else { return Err(missing(&bound.name)) };
                let table = self.scans[scan].table.clone();
                self.report(Some(at), missing(&table));
                Ok(Value::stored(&table, Some(column.clone())))
            },
        )
    }

    /// Notes what was read, or reports why that is not known.
    pub(super) fn settle(&mut self, found: Result<Value, Cause>, at: &Ident) -> Value {
        let value = found.unwrap_or_else(|cause| {
            self.report(Some(at), cause);
            Value::unknown()
        });
        self.reads.extend(value.origins.iter().map(|it| Stored::clone(&it.stored)));
        self.spend(value.origins.len());
        value
    }
}
