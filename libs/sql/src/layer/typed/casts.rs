//! From one type to another, without an error for text that is not what it should be.

use askgraph_semantic::table::Decimal;

use super::{Layer, Term, Type, Typed};

const NUMBER: &str = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})? *$";

impl Typed<'_> {
    /// As a number, a text or a time.
    pub(super) fn value(&self, term: &Term) -> Term {
        let (sql, kind) = match term.kind {
            Type::Boolean => (self.spelling.truth_as_number(&term.sql), Type::Integer),
            Type::Uuid => (self.spelling.to_text(&term.sql), Type::Text),
            Type::Binary => (self.spelling.hexadecimal(&term.sql), Type::Text),
            _ => return term.clone(),
        };
        Term { sql, kind, ..term.clone() }
    }

    /// As text.
    pub(super) fn written(&self, term: &Term) -> Term {
        let value = self.value(term);
        let sql = match (value.kind, &value.literal) {
            (Type::Text, _) => return value,
            (_, Some(digits)) => self.text(digits),
            (Type::Instant, _) => self.spelling.to_text(&self.spelling.to_timestamp(&value.sql)),
            _ => self.spelling.to_text(&value.sql),
        };
        Term { sql, kind: Type::Text, ..value }
    }

    /// NULL where the text is no number.
    pub(super) fn read_as_number(&self, text: &Term) -> Term {
        if let Some(literal) = &text.literal {
            return number_in(literal)
                .unwrap_or_else(|| Term::new(self.spelling.to_decimal("NULL"), Type::Decimal));
        }
        let number = self.spelling.to_decimal(&format!("TRIM({text})"));
        let sql = format!("CASE WHEN {} THEN {number} END", self.is_number(&text.sql));
        Term { digits: vec![text.sql.clone()], ..Term::new(sql, Type::Decimal) }
    }

    pub(super) fn is_number(&self, text: &str) -> String {
        self.spelling.is_number(text).unwrap_or_else(|| self.matches(text, NUMBER))
    }

    pub(super) fn matches(&self, text: &str, pattern: &str) -> String {
        format!("({})", self.spelling.matches(text, &self.text(pattern)))
    }

    /// The terms in one type, as the results of a choice must be.
    pub(super) fn alike(&self, terms: &[Term]) -> (Vec<Term>, Type) {
        let kinds = |terms: &[Term]| -> Vec<_> {
            terms.iter().map(|it| it.kind).filter(|it| *it != Type::Null).collect()
        };
        let stored = kinds(terms);
        if stored.iter().all(|kind| *kind == stored[0]) {
            return (terms.to_vec(), stored.first().copied().unwrap_or(Type::Null));
        }
        let values: Vec<_> = terms.iter().map(|term| self.value(term)).collect();
        let kinds = kinds(&values);
        let is_time = |it: &Term| it.kind.is_time() || it.kind == Type::Null || is_date(it);
        if kinds.contains(&Type::Unknown) {
            (terms.to_vec(), Type::Unknown)
        } else if kinds.iter().all(|kind| kind.is_number()) {
            (values, widest(&kinds))
        } else if values.iter().all(is_time) {
            (values, Type::Timestamp)
        } else {
            (values.iter().map(|value| self.written(value)).collect(), Type::Text)
        }
    }
}

pub(super) fn widest(kinds: &[Type]) -> Type {
    let wider = [Type::Unknown, Type::Float, Type::Decimal];
    wider.into_iter().find(|kind| kinds.contains(kind)).unwrap_or(Type::Integer)
}

pub(super) fn number_in(text: &str) -> Option<Term> {
    let text = Some(text.trim()).filter(|it| !it.contains('_'))?;
    let number = Decimal::from_str_exact(text).or_else(|_| Decimal::from_scientific(text));
    Some(Term::numeral(&number.ok()?.to_string()))
}

/// Whether it is a literal that every engine reads as a date or a timestamp.
pub(super) fn is_date(term: &Term) -> bool {
    term.literal.as_ref().is_some_and(|text| {
        text.get(4..5) == Some("-") && text.parse::<jiff::civil::DateTime>().is_ok()
    })
}

/// A mark that stands for itself in a regular expression.
pub(super) fn plainly(mark: char) -> String {
    if "\\^$.|?*+()[]{}".contains(mark) { format!("\\{mark}") } else { mark.to_string() }
}
