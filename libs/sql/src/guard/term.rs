//! A piece of the new statement, with what is known about its values.

use crate::Type;

/// The length that a stored value is taken to have, in characters.
pub const STORED_SIZE: usize = 50;
/// Columns past this many share a count, which can only refuse more.
const LANES: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Term {
    pub sql: String,
    /// It needs brackets to be an operand.
    pub is_loose: bool,
    pub kind: Kind,
    /// Where the source types its columns.
    pub stored: Type,
    pub size: Size,
    /// The name of the masked field that it shows.
    pub masked: Option<String>,
    /// The column, where it is nothing else.
    pub column: Option<Place>,
    /// The columns that it reads outside aggregates.
    pub reads: Vec<Place>,
    pub is_aggregated: bool,
    pub is_windowed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Other,
    Time,
    /// Text such as `2024` or `03`, which a number is meant to equal.
    Digits,
    /// Computed from a division by a whole number, and not rounded since.
    Quotient,
    Number(String),
    Text(String),
}

/// A generous guess at how long a value can be.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub characters: usize,
    /// How many copies it holds of each column of a recursive CTE's last round.
    carried: [u8; LANES],
}

/// A column of one table in a FROM clause. Each table in a statement has its own number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub table: usize,
    pub column: usize,
}

impl Term {
    /// One that is computed from these, and is no longer than the longest.
    pub fn of<'a>(sql: String, parts: impl IntoIterator<Item = &'a Term>) -> Self {
        let mut term = Self { sql, ..Self::default() };
        for part in parts {
            term.size = term.size.or(part.size);
            term.reads.extend(&part.reads);
            term.is_aggregated |= part.is_aggregated;
            term.is_windowed |= part.is_windowed;
        }
        term.reads.sort_by_key(|place| (place.table, place.column));
        term.reads.dedup();
        term
    }

    pub fn loose(self) -> Self {
        Self { is_loose: true, ..self }
    }

    pub fn being(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// For a number, a date or a truth value, however long its inputs are.
    pub fn short(self) -> Self {
        Self { size: Size::of(STORED_SIZE), ..self }
    }

    /// Brackets keep the meaning that the parser saw, whatever the source's own precedence is.
    pub fn operand(&self) -> String {
        if self.is_loose { format!("({})", self.sql) } else { self.sql.clone() }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn whole_number(&self) -> Option<usize> {
        match &self.kind {
            Kind::Number(digits) => digits.parse().ok(),
            _ => None,
        }
    }
}

impl Size {
    pub fn of(characters: usize) -> Self {
        Self { characters, ..Self::default() }
    }

    /// That of this column of a recursive CTE, as its next round reads it.
    pub fn carrying(mut self, column: usize) -> Self {
        self.carried[column % LANES] = 1;
        self
    }

    /// Whether one of a recursive CTE's columns could double in each round.
    pub fn can_double(columns: &[Self]) -> bool {
        let can_grow = |lane: &usize| {
            columns.iter().skip(*lane).step_by(LANES).any(|it| it.carried != [0; LANES])
        };
        let copies =
            |it: &Self| (0..LANES).filter(can_grow).map(|at| u32::from(it.carried[at])).sum();
        columns.iter().map(copies).any(|copies: u32| copies > 1)
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            characters: self.characters.max(other.characters),
            carried: std::array::from_fn(|at| self.carried[at].max(other.carried[at])),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            characters: self.characters.saturating_add(other.characters),
            carried: std::array::from_fn(|at| self.carried[at].saturating_add(other.carried[at])),
        }
    }

    pub fn times(self, factor: usize) -> Self {
        let small = u8::try_from(factor).unwrap_or(u8::MAX);
        Self {
            characters: self.characters.saturating_mul(factor),
            carried: self.carried.map(|copies| copies.saturating_mul(small)),
        }
    }
}

pub fn listed<'a>(terms: impl IntoIterator<Item = &'a Term>) -> String {
    terms.into_iter().map(|term| term.sql.as_str()).collect::<Vec<_>>().join(", ")
}
