//! What a name means at one point of a statement.

use askgraph_semantic::project::{DatasetId, FieldId};
use sqlparser::ast::{Ident, NamedWindowDefinition};

use super::grain::Grain;
use super::problem::Problem;
use super::term::{Kind, Place, Term};
use super::writer::{Step, Writer};

#[derive(Clone, Debug)]
pub struct Column {
    /// As the statement knows it.
    pub name: String,
    pub term: Term,
}

/// One entry of a FROM clause.
pub struct Table {
    pub number: usize,
    /// Empty for a subquery with no alias.
    pub name: String,
    pub columns: Vec<Column>,
    pub dataset: Option<DatasetId>,
    /// Those of a dataset, one for each column.
    pub fields: Vec<FieldId>,
    /// The names of the fields that the role may not have.
    pub withheld: Vec<String>,
}

pub struct Cte {
    pub name: String,
    pub sql_name: String,
    pub columns: Vec<Column>,
    pub is_read: bool,
}

/// One SELECT.
#[derive(Default)]
pub struct Frame {
    pub tables: Vec<Table>,
    /// What `*` and a name with no table see. USING leaves one column of each pair here.
    pub star: Vec<Column>,
    pub aliases: Vec<Column>,
    pub windows: Vec<NamedWindowDefinition>,
    pub clause: Clause,
    pub grain: Grain,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clause {
    /// ON, WHERE, GROUP BY or an aggregate's argument, which are about one row.
    #[default]
    Row,
    Having,
    /// The select list or ORDER BY.
    Output,
}

/// Letter case never matters, in quotes or not.
pub fn same(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

pub fn position(columns: &[Column], name: &str) -> Step<Option<usize>> {
    let mut fitting = (0..columns.len()).filter(|at| same(&columns[*at].name, name));
    match (fitting.next(), fitting.next()) {
        (first, None) => Ok(first),
        _ => Err(Problem::Ambiguous(name.to_owned())),
    }
}

pub fn named<'a>(columns: &'a [Column], name: &str) -> Step<Option<&'a Column>> {
    Ok(position(columns, name)?.map(|at| &columns[at]))
}

impl Column {
    /// A query's output, as the query around it reads it.
    pub fn read_through(&self, table: &str, place: Place) -> Self {
        let Term { sql, kind, stored, size, masked, .. } = self.term.clone();
        let is_constant = matches!(kind, Kind::Number(_) | Kind::Text(_));
        let term = Term {
            sql: format!("{table}.{sql}"),
            kind: if is_constant { Kind::Other } else { kind },
            stored,
            size,
            masked,
            column: Some(place),
            reads: vec![place],
            ..Term::default()
        };
        Self { name: self.name.clone(), term }
    }
}

impl Table {
    pub fn withholds(&self, name: &str) -> bool {
        self.withheld.iter().any(|it| same(it, name))
    }
}

impl Frame {
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| same(&table.name, name))
    }

    pub fn field(&self, place: Place) -> Option<&FieldId> {
        self.tables.iter().find(|table| table.number == place.table)?.fields.get(place.column)
    }
}

impl Writer<'_> {
    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("expressions and tables are written inside a frame")
    }

    pub fn read(&mut self, term: Term) -> Term {
        self.used.extend(&term.reads);
        term
    }

    pub fn column(&mut self, parts: &[Ident]) -> Step<Term> {
        let term = match parts {
            [name] => self.unqualified(name)?,
            [table, name] => self.qualified(&table.value, &name.value)?,
            _ => {
                let parts: Vec<_> = parts.iter().map(|part| part.value.as_str()).collect();
                return Err(self.unknown_column(parts.join("."), false));
            }
        };
        Ok(self.read(term))
    }

    fn unqualified(&self, ident: &Ident) -> Step<Term> {
        let name = &ident.value;
        for (outward, frame) in self.frames.iter().rev().enumerate() {
            // An aggregate would change its meaning inside a subquery.
            let aliases = if outward == 0 { &frame.aliases[..] } else { &[] };
            let alias = aliases.iter().find(|alias| same(&alias.name, name));
            let is_meant = |it: &&Column| it.term.is_aggregated && frame.clause != Clause::Row;
            if let Some(alias) = alias.filter(is_meant) {
                return Ok(alias.term.clone());
            } else if let Some(column) = named(&frame.star, name)?.or(alias) {
                return Ok(column.term.clone());
            } else if frame.tables.iter().any(|table| table.withholds(name)) {
                return Err(Problem::Forbidden(name.clone()));
            }
        }
        Err(self.unknown_column(name.clone(), ident.quote_style.is_some()))
    }

    fn qualified(&self, table: &str, name: &str) -> Step<Term> {
        let written = format!("{table}.{name}");
        let tables = self.frames.iter().rev().filter_map(|frame| frame.table(table));
        for table in tables.clone() {
            if let Some(column) = named(&table.columns, name)? {
                return Ok(column.term.clone());
            } else if table.withholds(name) {
                return Err(Problem::Forbidden(written));
            }
        }
        Err(match tables.count() {
            0 => self.unknown_alias(table),
            _ => self.unknown_column(written, false),
        })
    }

    pub fn unknown_alias(&self, name: &str) -> Problem {
        let known = self.tables().map(|it| it.name.clone()).filter(|it| !it.is_empty());
        Problem::UnknownTable { name: name.to_owned(), known: known.collect() }
    }

    pub fn unknown_column(&self, name: String, is_quoted: bool) -> Problem {
        let known = self.tables().flat_map(|table| {
            table.columns.iter().map(|column| match table.name.as_str() {
                "" => column.name.clone(),
                table => format!("{table}.{}", column.name),
            })
        });
        let aliases = self.frames.last().into_iter().flat_map(|frame| &frame.aliases);
        let known = known.chain(aliases.map(|alias| alias.name.clone())).collect();
        Problem::UnknownColumn { name, is_quoted, known }
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        self.frames.iter().rev().flat_map(|frame| &frame.tables)
    }
}
