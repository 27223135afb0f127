//! The layer of every engine with typed columns.

mod casts;
mod comparison;
mod expression;
mod functions;
mod spelling;
mod time;

use askgraph_semantic::project::Function;
use askgraph_semantic::proposal::TextMatch;
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::Value;
use askgraph_semantic::time::{Grain, Window};
use sqlparser::ast::Expr;
use sqlparser::dialect::GenericDialect;
use sqlparser::tokenizer::{Token, Tokenizer};

use super::term::listed;
use super::{BLOB, LONGEST_GLIMPSE, Layer, Term, Terms};
use crate::{Traits, Type, literal};
pub use spelling::Spelling;

pub struct Typed<'a> {
    pub spelling: &'static dyn Spelling,
    pub traits: &'a Traits,
}

impl Layer for Typed<'_> {
    fn name(&self, name: &str) -> String {
        self.spelling.name(name)
    }

    fn text(&self, text: &str) -> String {
        self.spelling.text(text)
    }

    fn truth(&self, truth: bool) -> &'static str {
        if truth { "TRUE" } else { "FALSE" }
    }

    fn select(&self, written: &str) -> String {
        let requoted = |token: &Token| match token {
            Token::Word(word) if word.quote_style.is_some() => self.name(&word.value),
            Token::SingleQuotedString(text) => self.text(text),
            Token::EscapedStringLiteral(text) => self.text(text),
            other => other.to_string(),
        };
        let tokens = Tokenizer::new(&GenericDialect, written).tokenize();
        tokens.map_or(written.to_owned(), |tokens| tokens.iter().map(requoted).collect())
    }

    fn stored(&self, sql: String, kind: Type) -> Term {
        let spelling = self.spelling;
        match (kind, &self.traits.offsets) {
            (Type::Single, _) => Term::new(spelling.shortest(&sql, self.traits), Type::Float),
            (Type::Numeral, _) => Term::new(spelling.to_decimal(&sql), Type::Decimal),
            (Type::Other, _) => Term::new(spelling.to_text(&sql), Type::Text),
            (Type::Instant, Some(offsets)) => {
                Term { in_utc: Some(sql.clone()), ..self.in_zone(&spelling.seconds(&sql), offsets) }
            }
            _ => Term::new(sql, kind),
        }
    }

    fn finite(&self, column: Term) -> Term {
        let kind = column.kind;
        column.written(|sql| self.spelling.finite(sql, kind))
    }

    fn translate(&self, tree: Expr, terms: &Terms) -> Term {
        self.whole(tree, terms)
    }

    fn condition(&self, term: &Term) -> String {
        match term.kind {
            Type::Boolean | Type::Unknown | Type::Null => term.sql.clone(),
            _ => format!("({} <> 0)", self.number(term)),
        }
    }

    fn key(&self, term: &Term) -> Term {
        match self.value(term) {
            text @ Term { kind: Type::Text, literal: None, .. } => {
                text.written(|sql| self.spelling.bytewise(sql, self.traits))
            }
            other => other,
        }
    }

    fn number(&self, term: &Term) -> Term {
        match self.value(term) {
            text if text.kind == Type::Text => self.read_as_number(&text),
            other => other,
        }
    }

    fn as_text(&self, term: &Term) -> String {
        self.spelling.bytewise(&self.written(term).sql, self.traits)
    }

    fn equal(&self, left: &Term, right: &Term) -> String {
        self.compare(left, "=", right)
    }

    fn one_of(&self, term: &Term, values: &[Value]) -> String {
        self.is_in(term, &values.iter().map(|value| self.literal(value)).collect::<Vec<_>>())
    }

    /// PostgreSQL would hold each row against all the others for a large NOT IN.
    fn among(&self, terms: &[Term], others: &[Term], from: &str, negated: bool) -> String {
        let pairs =
            terms.iter().zip(others).map(|(term, other)| self.comparable(term, other, true));
        let (terms, others): (Vec<_>, Vec<_>) = pairs.unzip();
        if terms.len() == 1 && !negated || self.spelling.prefers_in(self.traits) {
            let [terms, others] = [&terms, &others]
                .map(|side| side.iter().map(|it| self.exactly(it)).collect::<Vec<_>>().join(", "));
            let not = if negated { "NOT " } else { "" };
            return format!("({terms}) {not}IN (SELECT {others} {from})");
        }
        let (mut columns, mut tests) = (Vec::new(), Vec::new());
        for (at, (term, other)) in (1..).zip(terms.iter().zip(&others)) {
            columns.push(Term::new(format!("{other} AS k{at}"), other.kind));
            tests.push(self.equal(&Term::new(format!("among_them.k{at}"), other.kind), term));
        }
        let (columns, tests) = (listed(&columns), tests.join(" AND "));
        let found =
            format!("EXISTS (SELECT 1 FROM (SELECT {columns} {from}) AS among_them WHERE {tests})");
        let present: String = terms.iter().map(|it| format!("{it} IS NOT NULL AND ")).collect();
        if negated { format!("({present}NOT {found})") } else { found }
    }

    fn is_filled(&self, term: &Term) -> String {
        match term.kind {
            Type::Text => format!("{} <> ''", self.exactly(term)),
            kind if kind.is_time() => self.spelling.is_a_time(&term.sql),
            _ => format!("{term} IS NOT NULL"),
        }
    }

    fn is_text(&self, term: &Term) -> String {
        self.truth(term.kind == Type::Text).into()
    }

    fn has_any(&self, term: &Term, class: &str) -> String {
        self.matches(&self.written(term).sql, &format!("[{class}]"))
    }

    fn is_no_number(&self, term: &Term) -> String {
        match term.kind {
            Type::Text => format!("TRIM({term}) <> '' AND NOT {}", self.is_number(&term.sql)),
            _ => self.truth(false).into(),
        }
    }

    fn contains(&self, term: &Term, how: TextMatch, needle: &str) -> String {
        // What LOWER makes of other letters depends on the server's locale.
        let escaped = |it: char| it.is_ascii_punctuation().then(|| casts::plainly(it));
        match literal::in_every_case(needle, escaped) {
            Some(classes) => {
                self.matches(&self.as_text(term), &literal::around(how, "", classes, ["^", "$"]))
            }
            None => self.like(term, &literal::around(how, "%", like_escaped(needle), ["", ""])),
        }
    }

    fn has_ends(&self, term: &Term, start: &str, end: &str) -> String {
        self.like(term, &[start, end].map(like_escaped).join("%"))
    }

    fn occurs_in(&self, term: &Term, text: &str) -> String {
        let [text, part] = [self.literal(&Value::Text(text.into())), term.clone()]
            .map(|it| format!("LOWER({})", self.as_text(&it)));
        format!("{} > 0", self.spelling.position(&text, &part))
    }

    fn glimpse(&self, term: &Term) -> String {
        match term.kind {
            Type::Binary => format!("CASE WHEN {term} IS NOT NULL THEN {} END", self.text(BLOB)),
            Type::Text => format!("SUBSTR({term}, 1, {LONGEST_GLIMPSE})"),
            _ => self.value(term).sql,
        }
    }

    fn characters(&self, term: &Term) -> String {
        format!("CHAR_LENGTH({})", self.written(term))
    }

    fn bytes(&self, term: &Term) -> String {
        self.spelling.bytes(&self.written(term).sql)
    }

    fn aggregate(&self, function: Function, argument: &Term) -> String {
        match function {
            Function::Sum => self.spelling.sum(&argument.sql, argument.kind),
            Function::Average => self.spelling.average(&argument.sql),
            _ => function.call(&argument.sql),
        }
    }

    fn sorted(&self, by: &str, column: &str, descending: bool) -> String {
        self.spelling.sorted(by, column, descending)
    }

    fn moment(&self, stored: &Term, storage: &TimeStorage) -> Term {
        match storage {
            TimeStorage::Text => {
                let second = format!("({})", self.second_of(stored));
                Term::new(self.spelling.after_1970(&second), Type::Timestamp)
            }
            TimeStorage::Digits => Term::new(self.local_time(stored, storage), Type::Date),
            TimeStorage::Instant(..) => {
                Term::new(self.local_time(stored, storage), Type::Timestamp)
            }
        }
    }

    fn within(&self, stored: &Term, storage: &TimeStorage, window: &Window) -> String {
        let exactly = self.is_within(stored, storage, window);
        let Some(column) = &stored.in_utc else { return exactly };
        // A day more at each end is what an index on the column can find.
        let start = window.start.and_then(|it| it.yesterday().ok());
        let wider = Window { start, end: window.end.and_then(|it| it.tomorrow().ok()), ..*window };
        format!(
            "{} AND {exactly}",
            self.is_within(&Term::new(column, Type::Instant), storage, &wider)
        )
    }

    fn minute(&self, stored: &Term, storage: &TimeStorage) -> (String, &'static str) {
        match (stored.kind, storage) {
            (Type::Text, TimeStorage::Text) => {
                (format!("REPLACE(SUBSTR({stored}, 1, 16), 'T', ' ')"), "%F %R")
            }
            _ => (self.local_time(stored, storage), "%F %T"),
        }
    }

    fn bucket(&self, stored: &Term, storage: &TimeStorage, grain: Grain) -> String {
        let time = self.local_time(stored, storage);
        let ahead = |it: askgraph_semantic::time::Fiscal| {
            self.spelling.months_later(&time, it.months_ahead())
        };
        self.spelling.bucket(&grain.fiscal().map_or(time.clone(), ahead), grain.length())
    }

    fn label(&self, bucket: &str, grain: Grain) -> String {
        let label = self.spelling.label(bucket, grain.length());
        if grain.fiscal().is_some() { self.spelling.concat(&["'FY'", &label]) } else { label }
    }

    fn fits(&self, stored: &Term, storage: &TimeStorage) -> Option<String> {
        self.is_stored_as(stored, storage)
    }
}

/// A backslash is what all these engines take by default.
fn like_escaped(text: &str) -> String {
    literal::like_escaped(text, '\\')
}
