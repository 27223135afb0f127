//! A piece of SQL together with what is known about its value.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use sqlparser::ast::{Expr, Ident};

use crate::Type;

#[derive(Clone, Debug, Default)]
pub struct Term {
    pub sql: String,
    pub kind: Type,
    /// What a text or a number says, where it is written out.
    pub literal: Option<String>,
    /// The texts within it that are read as numbers, and must first be seen to be numbers.
    pub(crate) digits: Vec<String>,
    /// The column that it is computed from, where it is an instant moved into the time zone.
    pub(crate) in_utc: Option<String>,
}

impl Term {
    pub fn new(sql: impl Into<String>, kind: Type) -> Self {
        Self { sql: sql.into(), kind, ..Self::default() }
    }

    pub(crate) fn numeral(digits: &str) -> Self {
        let kind = match digits {
            _ if digits.contains(['e', 'E']) => Type::Float,
            _ if digits.contains('.') => Type::Decimal,
            _ => Type::Integer,
        };
        Self { literal: Some(digits.to_owned()), ..Self::new(digits, kind) }
    }

    /// The same value, written in another way.
    pub(crate) fn written(self, sql: impl FnOnce(&str) -> String) -> Self {
        Self { sql: sql(&self.sql), ..self }
    }

    pub(crate) fn made_of(mut self, parts: &[Self]) -> Self {
        self.digits.extend(parts.iter().flat_map(|part| part.digits.iter().cloned()));
        self
    }
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.sql)
    }
}

pub(crate) fn listed(terms: &[Term]) -> String {
    terms.iter().map(|term| term.sql.as_str()).collect::<Vec<_>>().join(", ")
}

/// The terms that stand in a tree, each as an identifier that holds its SQL.
#[derive(Default)]
pub struct Terms(RefCell<HashMap<String, Term>>);

impl Terms {
    /// Gives the term's SQL.
    pub fn add(&self, term: Term) -> String {
        let sql = term.sql.clone();
        self.0.borrow_mut().insert(sql.clone(), term);
        sql
    }

    pub fn node(&self, term: Term) -> Expr {
        Expr::Identifier(Ident::new(self.add(term)))
    }

    pub fn of(&self, node: &Expr) -> Term {
        let sql = node.to_string();
        self.0.borrow().get(&sql).cloned().unwrap_or_else(|| Term::new(sql, Type::Unknown))
    }
}
