//! Terms in the source's own SQL. One language is read, whichever source it is written for.

use std::ops::ControlFlow;

use askgraph_semantic::project::Dialect;
use askgraph_semantic::walk;
use sqlparser::ast::{Expr, OrderByExpr, OrderBySort, Value};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;

use super::problem::Problem;
use super::term::{Kind, Size, Term};
use super::writer::{Step, Writer};
use crate::Type;
use crate::layer::{self, Terms};

impl Term {
    pub fn for_layer(&self) -> layer::Term {
        let literal = match &self.kind {
            Kind::Number(said) | Kind::Text(said) => Some(said.clone()),
            _ => None,
        };
        layer::Term { literal, ..layer::Term::new(self.operand(), self.stored) }
    }

    pub fn typed(self, stored: Type) -> Self {
        Self { stored, ..self }
    }
}

impl Writer<'_> {
    pub fn is_sqlite(&self) -> bool {
        self.dialect == Dialect::Sqlite
    }

    /// `pattern` is portable SQL of the guard's own, in which `$0`, `$1` and so on stand for
    /// `terms`. SQLite reads it as it is, and the layer gives it the same meaning elsewhere.
    pub fn spell(&self, pattern: &str, terms: &[&Term]) -> Term {
        if !self.is_sqlite() {
            return self.translated(pattern, terms);
        }
        let is_call = pattern.starts_with(char::is_alphabetic) && !pattern.starts_with("NOT");
        Term { is_loose: !is_call, ..Term::of(filled(pattern, terms), terms.iter().copied()) }
    }

    /// The same through the layer, also for SQLite.
    pub fn translated(&self, pattern: &str, terms: &[&Term]) -> Term {
        let parser = Parser::new(&GenericDialect).try_with_sql(pattern);
        let mut tree = parser.and_then(|mut it| it.parse_expr()).expect("the patterns are SQL");
        let known = Terms::default();
        let _ = walk::expressions_mut(&mut tree, |node| {
            if let Expr::Value(literal) = node
                && let Value::Placeholder(name) = &literal.value
                && let Ok(at) = name[1..].parse::<usize>()
            {
                *node = known.node(terms[at].for_layer());
            }
            ControlFlow::<()>::Continue(())
        });
        let written = self.layer.translate(tree, &known);
        Term::of(written.sql, terms.iter().copied()).typed(written.kind).loose()
    }

    pub fn call_of(&self, name: &str, terms: &[Term]) -> Term {
        let pattern = format!("{name}({})", places(0..terms.len(), ", "));
        self.spell(&pattern, &terms.iter().collect::<Vec<_>>())
    }

    /// By halves, so that a long list makes no deep tree.
    pub fn folded(&self, pattern: &str, terms: &[Term]) -> Term {
        match terms {
            [only] => only.clone(),
            _ => {
                let (first, second) = terms.split_at(terms.len() / 2);
                self.spell(pattern, &[&self.folded(pattern, first), &self.folded(pattern, second)])
            }
        }
    }

    pub fn text(&self, text: &str) -> Term {
        let term = Term::of(self.layer.text(text), []).being(Kind::Text(text.to_owned()));
        let size = Size::of(text.chars().count());
        Term { is_loose: text.contains('\0'), size, ..term.typed(Type::Text) }
    }

    /// As WHERE takes it.
    pub fn truth_of(&self, term: &Term) -> String {
        match term.stored {
            Type::Boolean | Type::Unknown => term.sql.clone(),
            _ => self.layer.condition(&term.for_layer()),
        }
    }

    /// A truth is shown and aggregated as 0 or 1.
    pub fn value(&self, term: Term) -> Term {
        if term.stored != Type::Boolean {
            return term;
        }
        let number = self.layer.key(&term.for_layer());
        Term { sql: number.sql, stored: number.kind, is_loose: false, ..term }
    }

    /// An item of ORDER BY, where `key` is `sql` or its position. Unless it says otherwise, NULL is
    /// the smallest value, so that it never tops a ranking.
    pub fn sort_item(&self, key: &str, sql: &str, by: &OrderByExpr) -> Step<String> {
        let descending = match (&by.options.sort, &by.with_fill) {
            (None | Some(OrderBySort::Asc), None) => false,
            (Some(OrderBySort::Desc), None) => true,
            _ => return Err(Problem::not_allowed(by)),
        };
        let way = if descending { " DESC" } else { "" };
        let nulls_first = by.options.nulls_first.unwrap_or(!descending);
        Ok(match self.dialect {
            Dialect::Sqlite | Dialect::MySql if nulls_first != descending => format!("{key}{way}"),
            Dialect::MySql => format!("({sql}) IS NULL{way}, {key}{way}"),
            _ => format!("{key}{way} NULLS {}", if nulls_first { "FIRST" } else { "LAST" }),
        })
    }

    /// Refuses what the source cannot do, or would do wrongly without a word.
    pub fn not_in(&self, dialect: Dialect, part: &str, advice: [&'static str; 2]) -> Step<()> {
        match self.dialect == dialect {
            true => Err(Problem::Misused(part.to_owned(), advice)),
            false => Ok(()),
        }
    }
}

/// `$1, $2, $3`.
pub fn places(range: std::ops::Range<usize>, between: &str) -> String {
    range.map(|at| format!("${at}")).collect::<Vec<_>>().join(between)
}

fn filled(pattern: &str, terms: &[&Term]) -> String {
    let mut pieces = pattern.split('$');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |sql, piece| {
        let rest = piece.trim_start_matches(|it: char| it.is_ascii_digit());
        match piece[..piece.len() - rest.len()].parse::<usize>() {
            Ok(at) => sql + &terms[at].operand() + rest,
            Err(_) => sql + "$" + piece,
        }
    })
}
