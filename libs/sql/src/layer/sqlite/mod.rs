//! SQLite, where any column may hold any value and text compares by its bytes already.

mod functions;
mod time;

use std::ops::ControlFlow;

use askgraph_semantic::project::{Function, Portable};
use askgraph_semantic::proposal::TextMatch;
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::Value;
use askgraph_semantic::time::{Grain, Window};
use askgraph_semantic::walk;
use sqlparser::ast::{BinaryOperator, Expr, Ident};

use super::term::listed;
use super::{BLOB, LONGEST_GLIMPSE, Layer, Term, Terms};
use crate::{Type, literal};

pub struct Sqlite;

impl Layer for Sqlite {
    fn name(&self, name: &str) -> String {
        literal::name(name)
    }

    fn text(&self, text: &str) -> String {
        literal::text(text)
    }

    /// A column named `true` would take the place of the word.
    fn truth(&self, truth: bool) -> &'static str {
        if truth { "1" } else { "0" }
    }

    fn select(&self, written: &str) -> String {
        written.to_owned()
    }

    fn stored(&self, sql: String, _: Type) -> Term {
        Term::new(sql, Type::Unknown)
    }

    fn translate(&self, tree: Expr, _: &Terms) -> Term {
        Term::new(in_dialect(tree).to_string(), Type::Unknown)
    }

    fn condition(&self, term: &Term) -> String {
        term.sql.clone()
    }

    fn key(&self, term: &Term) -> Term {
        term.clone()
    }

    fn number(&self, term: &Term) -> Term {
        Term::new(format!("CAST(NULLIF({term}, '') AS NUMERIC)"), Type::Unknown)
    }

    fn as_text(&self, term: &Term) -> String {
        term.sql.clone()
    }

    fn equal(&self, left: &Term, right: &Term) -> String {
        format!("{left} = {right}")
    }

    fn one_of(&self, term: &Term, values: &[Value]) -> String {
        let values: Vec<_> = values.iter().map(|value| self.literal(value)).collect();
        format!("{term} IN ({})", listed(&values))
    }

    /// The subquery does not depend on the row, so it runs once.
    fn among(&self, terms: &[Term], others: &[Term], from: &str, negated: bool) -> String {
        let not = if negated { "NOT " } else { "" };
        format!("({}) {not}IN (SELECT {} {from})", listed(terms), listed(others))
    }

    fn is_filled(&self, term: &Term) -> String {
        format!("{term} <> ''")
    }

    fn is_text(&self, term: &Term) -> String {
        format!("typeof({term}) = 'text'")
    }

    fn has_any(&self, term: &Term, class: &str) -> String {
        format!("{term} GLOB '*[{class}]*'")
    }

    /// Beside a number, SQLite compares text as a number only if all of it is one.
    fn is_no_number(&self, term: &Term) -> String {
        format!(
            "typeof({term}) = 'text' AND trim({term}) <> '' AND {} <> {term}",
            self.number(term)
        )
    }

    fn contains(&self, term: &Term, how: TextMatch, needle: &str) -> String {
        let around = |any, middle| literal::text(&literal::around(how, any, middle, ["", ""]));
        // SQLite's LIKE knows the case of ASCII letters only.
        match literal::in_every_case(needle, |it| "*?[".contains(it).then(|| format!("[{it}]"))) {
            Some(classes) => format!("{term} GLOB {}", around("*", classes)),
            None => {
                format!(
                    "{term} LIKE {} ESCAPE '!'",
                    around("%", literal::like_escaped(needle, '!'))
                )
            }
        }
    }

    fn has_ends(&self, term: &Term, start: &str, end: &str) -> String {
        let pattern = [start, end].map(|it| literal::like_escaped(it, '!')).join("%");
        format!("{term} LIKE {} ESCAPE '!'", literal::text(&pattern))
    }

    fn occurs_in(&self, term: &Term, text: &str) -> String {
        format!("instr({}, lower({term})) > 0", literal::text(&text.to_ascii_lowercase()))
    }

    fn glimpse(&self, term: &Term) -> String {
        format!(
            "CASE typeof({term}) WHEN 'blob' THEN {} WHEN 'text' THEN substr({term}, 1, {LONGEST_GLIMPSE}) \
             WHEN 'real' THEN max(min({term}, 1e308), -1e308) ELSE {term} END",
            literal::text(BLOB)
        )
    }

    fn characters(&self, term: &Term) -> String {
        format!("length({term})")
    }

    fn bytes(&self, term: &Term) -> String {
        format!("octet_length({term})")
    }

    fn aggregate(&self, function: Function, argument: &Term) -> String {
        function.call(&argument.sql)
    }

    fn sorted(&self, by: &str, _: &str, descending: bool) -> String {
        literal::nulls_last(by, descending)
    }

    fn moment(&self, stored: &Term, storage: &TimeStorage) -> Term {
        Term::new(time::moment(&stored.sql, storage), Type::Unknown)
    }

    fn within(&self, stored: &Term, storage: &TimeStorage, window: &Window) -> String {
        time::within(&time::day(&stored.sql, storage), window)
    }

    fn minute(&self, stored: &Term, storage: &TimeStorage) -> (String, &'static str) {
        (format!("datetime({})", time::moment(&stored.sql, storage)), "%F %T")
    }

    fn bucket(&self, stored: &Term, storage: &TimeStorage, grain: Grain) -> String {
        time::label(&time::day(&stored.sql, storage), grain)
    }

    fn label(&self, bucket: &str, _: Grain) -> String {
        bucket.to_owned()
    }

    fn fits(&self, stored: &Term, storage: &TimeStorage) -> Option<String> {
        Some(time::fits(&stored.sql, storage))
    }
}

/// A portable expression, as SQLite must be given it.
pub fn in_dialect(mut tree: Expr) -> Expr {
    let _ = walk::expressions_mut(&mut tree, |node| {
        if let Ok(Some(function)) = Portable::of(node) {
            *node = Expr::Identifier(Ident::new(functions::sql(&function)));
        }
        // SQLite would drop the remainder when it divides two integers.
        if let Expr::BinaryOp { left, op: BinaryOperator::Divide, right } = node
            && !matches!(&**right, Expr::Value(number) if number.to_string().contains('.'))
        {
            **left = Expr::Identifier(Ident::new(format!("{left} * 1.0")));
        }
        ControlFlow::<()>::Continue(())
    });
    tree
}
