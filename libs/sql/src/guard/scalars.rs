//! Functions of one row's values: casts, those with a syntax of their own, and the rest.

use sqlparser::ast::{
    CeilFloorKind, DataType, DateTimeField, ExactNumberInfo, Expr, TrimWhereField,
};

use super::expression::one_of;
use super::functions::Gives;
use super::operators::joined;
use super::problem::Problem;
use super::term::{Kind, Term};
use super::writer::{Step, Writer};
use crate::Type;

/// How many rows' text one gathered value is taken to hold.
const GATHERED_ROWS: usize = 30;

impl Writer<'_> {
    pub fn cast(&mut self, expr: &Expr, to: &DataType) -> Step<Term> {
        use ExactNumberInfo::PrecisionAndScale;
        let written = to.to_string().to_lowercase();
        let word = written.split([' ', '(']).next().unwrap_or_default();
        let target = match word {
            "date" | "timestamp" | "datetime" => return self.cast_to_time(expr, word == "date"),
            "int" | "integer" | "bigint" | "smallint" | "signed" => "INTEGER",
            "real" | "float" | "double" | "float8" => "REAL",
            "numeric" | "decimal" => "NUMERIC",
            "text" | "varchar" | "char" | "character" | "string" => "TEXT",
            _ => return Err(Problem::not_allowed(to)),
        };
        let cast = format!("CAST($0 AS {target})");
        let pattern = match to {
            DataType::Numeric(PrecisionAndScale(_, places))
            | DataType::Decimal(PrecisionAndScale(_, places)) => format!("round({cast}, {places})"),
            _ => cast,
        };
        let term = self.operand(expr)?;
        let cast = self.spell(&pattern, &[&term]);
        Ok(if target == "TEXT" { cast } else { cast.short() })
    }

    pub fn special(&mut self, expr: &Expr) -> Step<Term> {
        const WHOLE: CeilFloorKind = CeilFloorKind::DateTimeField(DateTimeField::NoDateTime);
        let (name, gives, arguments): (_, _, Vec<&Expr>) = match expr {
            Expr::Floor { expr, field } if *field == WHOLE => ("floor", Gives::Short, vec![expr]),
            Expr::Ceil { expr, field } if *field == WHOLE => ("ceil", Gives::Short, vec![expr]),
            Expr::Position { expr, r#in } => ("instr", Gives::Short, vec![r#in, expr]),
            Expr::Substring { expr, substring_from: Some(from), substring_for, .. } => {
                let arguments = [expr, from].into_iter().chain(substring_for);
                ("substr", Gives::Part, arguments.map(|it| &**it).collect())
            }
            Expr::Trim { expr, trim_where, trim_what, trim_characters } => {
                let name = match trim_where {
                    Some(TrimWhereField::Leading) => "ltrim",
                    Some(TrimWhereField::Trailing) => "rtrim",
                    _ => "trim",
                };
                let what = trim_what.as_deref().into_iter().chain(trim_characters.iter().flatten());
                (name, Gives::Part, std::iter::once(&**expr).chain(what).collect())
            }
            Expr::Extract { field, expr: time, .. } => {
                return self.extract(&field.to_string(), time);
            }
            Expr::TypedString(typed) => {
                return self.cast(&Expr::Value(typed.value.clone()), &typed.data_type);
            }
            Expr::Collate { expr, collation }
                if self.is_sqlite() && collation.to_string().eq_ignore_ascii_case("nocase") =>
            {
                let term = self.operand(expr)?;
                return Ok(Term::of(format!("{} COLLATE NOCASE", term.operand()), [&term]).loose());
            }
            _ => return self.test(expr),
        };
        let terms = self.operands(arguments)?;
        Ok(self.applied(name, gives, &terms))
    }

    pub fn applied(&self, name: &str, gives: Gives, terms: &[Term]) -> Term {
        let spell = |pattern: &str| self.spell(pattern, &terms.iter().collect::<Vec<_>>());
        let term = match (name, self.is_sqlite()) {
            // The bundled SQLite has no mathematical functions.
            ("floor", true) => spell("(CAST($0 AS INTEGER) - ($0 + 0 < CAST($0 AS INTEGER)))"),
            ("ceil" | "ceiling", true) => {
                spell("(CAST($0 AS INTEGER) + ($0 + 0 > CAST($0 AS INTEGER)))")
            }
            ("floor", false) => spell("CAST(FLOOR($0 + 0) AS INTEGER)"),
            ("ceil" | "ceiling", false) => spell("CAST(CEIL($0 + 0) AS INTEGER)"),
            ("sign", false) => {
                spell("CASE WHEN $0 > 0 THEN 1 WHEN $0 < 0 THEN -1 WHEN $0 = 0 THEN 0 END")
            }
            ("sqrt" | "ln" | "exp" | "log10" | "power", _) => {
                let floats: Vec<_> = terms.iter().map(|it| self.float(it)).collect();
                self.call_of(name, &floats).typed(Type::Float)
            }
            ("mod", _) => spell("($0 - $1 * CAST($0 / $1 AS INTEGER))"),
            ("left", _) => spell("substr($0, 1, $1)"),
            ("right", _) => {
                spell("substr($0, CASE WHEN length($0) > $1 THEN length($0) - $1 + 1 ELSE 1 END)")
            }
            ("concat", false) => {
                let texts =
                    terms.iter().map(|it| self.spell("coalesce(CAST($0 AS TEXT), '')", &[it]));
                self.folded("$0 || $1", &texts.collect::<Vec<_>>())
            }
            ("greatest", true) => self.call_of("max", terms),
            ("least", true) => self.call_of("min", terms),
            ("greatest" | "least", false) => {
                self.call_of(name, terms).typed(self.call_of("coalesce", terms).stored)
            }
            ("char_length", _) => spell("length($0)"),
            _ => self.call_of(name, terms),
        };
        let term = giving(gives, term, terms);
        let is_of_time = gives == Gives::Part && terms[0].kind == Kind::Time;
        let length = terms.last().and_then(Term::whole_number);
        if is_of_time && matches!(length, Some(2 | 4)) { term.being(Kind::Digits) } else { term }
    }

    pub fn float(&self, term: &Term) -> Term {
        self.spell("CAST($0 AS REAL)", &[term])
    }
}

pub fn giving(gives: Gives, term: Term, arguments: &[Term]) -> Term {
    match gives {
        Gives::Short | Gives::Date => term.short(),
        Gives::Argument => term.being(one_of(arguments)),
        Gives::Part => term,
        Gives::Joined => joined(term, arguments),
        Gives::Gathered => {
            Term { size: joined(Term::default(), arguments).size.times(GATHERED_ROWS), ..term }
        }
        Gives::Replaced => {
            let (text, old, new) = (arguments[0].size, &arguments[1], arguments[2].size);
            let shortest = old.text().map_or(1, |old| old.chars().count().max(1));
            let grown = text.times(new.characters.div_ceil(shortest).max(1));
            // The new text may be put in more than once.
            Term { size: grown.or(new.times(2)), ..term }
        }
    }
}
