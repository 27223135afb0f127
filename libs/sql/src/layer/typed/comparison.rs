//! Comparisons, whose two sides may be of different types.

use super::casts::{is_date, number_in};
use super::{Layer, Term, Type, Typed, listed};

impl Typed<'_> {
    pub(super) fn compare(&self, left: &Term, operator: &str, right: &Term) -> String {
        let (left, right) = self.comparable(left, right, matches!(operator, "=" | "<>"));
        match operator {
            "=" => {
                self.with_index(&left, std::slice::from_ref(&right), |it| format!("{it} = {right}"))
            }
            "<>" => format!("{} <> {right}", self.exactly(&left)),
            _ if left.kind == Type::Text && right.kind == Type::Text => {
                format!("{} {operator} {right}", self.as_text(&left))
            }
            _ => format!("{left} {operator} {right}"),
        }
    }

    pub(super) fn is_in(&self, term: &Term, items: &[Term]) -> String {
        let mut lists: Vec<(Term, Vec<Term>)> = Vec::new();
        for (term, item) in items.iter().map(|item| self.comparable(term, item, true)) {
            match lists.iter_mut().find(|(known, _)| known.sql == term.sql) {
                Some((_, list)) => list.push(item),
                None => lists.push((term, vec![item])),
            }
        }
        let tests = lists.iter().map(|(term, list)| {
            self.with_index(term, list, |it| format!("{it} IN ({})", listed(list)))
        });
        match &tests.collect::<Vec<_>>()[..] {
            [] => self.truth(false).into(),
            [only] => only.clone(),
            several => format!("({})", several.join(" OR ")),
        }
    }

    /// `pattern` has a backslash before each plain `%`, `_` and backslash.
    pub(super) fn like(&self, term: &Term, pattern: &str) -> String {
        let pattern = self.spelling.bytewise(&self.text(pattern), self.traits);
        format!("LOWER({}) LIKE LOWER({pattern})", self.as_text(term))
    }

    /// Equal only to the same bytes.
    pub(super) fn exactly(&self, term: &Term) -> String {
        match term.kind == Type::Text && self.spelling.equals_loosely(self.traits) {
            true => self.as_text(term),
            false => term.sql.clone(),
        }
    }

    /// Only the column's own, looser equality can use its index. That one fails on a literal which
    /// the column's character set lacks.
    fn with_index(&self, term: &Term, others: &[Term], test: impl Fn(&str) -> String) -> String {
        let exact = self.exactly(term);
        let is_safe = |it: &Term| it.literal.as_ref().is_none_or(|text| text.is_ascii());
        let is_column = |it: &Term| it.literal.is_some() || !it.sql.contains(['(', ' ']);
        let has_index = exact != term.sql && others.iter().chain([term]).any(is_column);
        match has_index && others.iter().chain([term]).all(is_safe) {
            true => format!("({} AND {})", test(&term.sql), test(&exact)),
            false => test(&exact),
        }
    }

    /// A literal gives way to the other side. One that is no value of that type equals none of its
    /// values, and is neither above nor below any.
    pub(super) fn comparable(&self, left: &Term, right: &Term, for_equality: bool) -> (Term, Term) {
        let is_open = |it: &Term| matches!(it.kind, Type::Unknown | Type::Null);
        if left.kind == right.kind || is_open(left) || is_open(right) {
            return (left.clone(), right.clone());
        }
        if left.literal.is_some() && right.literal.is_none() {
            let (right, left) = self.comparable(right, left, for_equality);
            return (left, right);
        }
        let literal = right.literal.as_deref();
        if left.kind == Type::Uuid && literal.is_some_and(is_uuid) {
            return (left.clone(), right.clone());
        }
        let (one, other) = (self.value(left), self.value(right));
        let truth = ["false", "true"].into_iter().position(|it| Some(it) == literal);
        let number = truth.map(|it| Term::numeral(&it.to_string())).or(literal.and_then(number_in));
        match (one.kind, other.kind, number) {
            (first, second, _) if first.is_number() && second.is_number() => (one, other),
            (first, second, _) if first.is_time() && (second.is_time() || is_date(&other)) => {
                (one, other)
            }
            (first, _, Some(number)) if first.is_number() => (one, number),
            (first, Type::Text, None) if first.is_number() && literal.is_none() => {
                (one, self.number(&other))
            }
            (Type::Text, second, _)
                if second.is_number() && !(for_equality && literal.is_some()) =>
            {
                (self.number(&one), other)
            }
            (first, ..) if first.is_number() && !for_equality => {
                (one, Term::new("NULL", Type::Null))
            }
            _ => (self.written(&one), self.written(&other)),
        }
    }
}

fn is_uuid(text: &str) -> bool {
    let is_digit = |it: char| matches!(it, '0'..='9' | 'a'..='f');
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|it| it == '-' || is_digit(it))
}
