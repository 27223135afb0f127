//! The functions and casts that mean the same in every source.

use askgraph_semantic::project::{DateLayout, DiffUnit, Portable};
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::time::Grain;
use sqlparser::ast::{Expr, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::casts::plainly;
use super::time::DAY;
use super::{Layer, Term, Type, Typed, listed};

type Leaf<'a> = dyn Fn(&Expr) -> Term + 'a;

/// More than any day's number.
const MONTH: u32 = 100;

impl Typed<'_> {
    pub(super) fn called(&self, node: &Expr, of: &Leaf) -> Option<Term> {
        let given = |parts: [Option<&Expr>; 3]| parts.into_iter().flatten().map(of).collect();
        let (name, arguments): (String, Vec<Term>) = match node {
            Expr::Cast { expr, data_type, .. } => {
                return self.cast(&of(expr), &data_type.to_string().to_lowercase());
            }
            Expr::Substring { expr, substring_from, substring_for, .. } => {
                let parts = [Some(&**expr), substring_from.as_deref(), substring_for.as_deref()];
                ("substr".into(), given(parts))
            }
            Expr::Trim { expr, trim_where: None, trim_what: None, trim_characters } => {
                let characters = trim_characters.as_ref().and_then(|it| it.first());
                ("trim".into(), given([Some(expr), characters, None]))
            }
            Expr::Function(call) => {
                let FunctionArguments::List(list) = &call.args else { return None };
                let arguments = list.args.iter().map(|argument| match argument {
                    FunctionArg::Unnamed(FunctionArgExpr::Expr(expression)) => Some(of(expression)),
                    _ => None,
                });
                (call.name.to_string().to_lowercase(), arguments.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        self.of_any(&name, &arguments).or_else(|| self.of_text(&name, &arguments))
    }

    fn of_any(&self, name: &str, arguments: &[Term]) -> Option<Term> {
        Some(match (name, arguments) {
            ("coalesce" | "ifnull", _) => {
                let (arguments, kind) = self.alike(arguments);
                Term::new(format!("COALESCE({})", listed(&arguments)), kind)
            }
            ("iif" | "if", [test, results @ ..]) => self.choice(&[self.condition(test)], results),
            ("nullif", [value, other]) if value.kind == other.kind => {
                Term::new(format!("NULLIF({}, {other})", self.exactly(value)), value.kind)
            }
            ("nullif", [value, other]) => {
                let results = [Term::new("NULL", Type::Null), value.clone()];
                self.choice(&[self.equal(value, other)], &results)
            }
            ("abs", [only]) => {
                Term { literal: None, ..self.number(only) }.written(|it| format!("ABS({it})"))
            }
            // Floats would round a half to the even side.
            ("round", [value, places @ ..]) => {
                let number = self.number(value);
                let exact = match number.kind {
                    Type::Integer | Type::Decimal => number.sql.clone(),
                    _ => self.spelling.to_decimal(&number.sql),
                };
                let places = places.first().map_or("0", |it| &it.sql);
                Term::new(format!("ROUND({exact}, {places})"), Type::Decimal).made_of(&[number])
            }
            ("date", [only]) => self.cast(only, "date")?,
            _ => return None,
        })
    }

    fn of_text(&self, name: &str, arguments: &[Term]) -> Option<Term> {
        let (first, rest) = arguments.split_first()?;
        let text = self.written(first);
        let trimmed = |ends| {
            let characters = rest.first().map_or("' '".into(), |it| self.written(it).sql);
            self.spelling.trimmed(&text.sql, ends, &characters)
        };
        let sql = match (name, rest) {
            ("length" | "char_length", []) => {
                return Some(Term::new(self.characters(first), Type::Integer));
            }
            ("instr", [part]) => {
                let sql = self.spelling.position(&self.exactly(&text), &self.written(part).sql);
                return Some(Term::new(sql, Type::Integer));
            }
            ("lower" | "upper", []) => format!("{}({text})", name.to_uppercase()),
            ("trim", _) => trimmed("BOTH"),
            ("ltrim", _) => trimmed("LEADING"),
            ("rtrim", _) => trimmed("TRAILING"),
            ("replace", [old, new]) => {
                let text = self.exactly(&text);
                format!("REPLACE({text}, {}, {})", self.written(old), self.written(new))
            }
            ("substr", [start, length @ ..]) => {
                let start = match start.literal.as_ref().filter(|it| it.starts_with('-')) {
                    Some(back) => format!("GREATEST({} + 1 + {back}, 1)", self.characters(first)),
                    None => self.spelling.to_position(&start.sql),
                };
                let length =
                    length.first().map(|it| format!(", {}", self.spelling.to_position(&it.sql)));
                format!("SUBSTR({text}, {start}{})", length.unwrap_or_default())
            }
            _ => return None,
        };
        Some(Term::new(sql, Type::Text))
    }

    fn cast(&self, term: &Term, to: &str) -> Option<Term> {
        let is = |names: &[&str]| names.iter().any(|name| to.starts_with(name));
        // Whoever writes the cast has said what the text is.
        let number = || Term { digits: Vec::new(), ..self.number(term) };
        Some(match () {
            _ if is(&["interval"]) => return None,
            _ if is(&["int", "bigint", "smallint", "signed"]) => self.integer(term),
            _ if is(&["numeric", "decimal"]) => number(),
            _ if is(&["real", "double", "float"]) => {
                Term::new(self.spelling.to_float(&number().sql), Type::Float)
            }
            _ if is(&["text", "varchar", "char", "string"]) => self.written(term),
            _ if to == "date" => Term::new(
                format!("CAST({} AS date)", self.local_time(term, &TimeStorage::Text)),
                Type::Date,
            ),
            _ => return None,
        })
    }

    pub(super) fn portable(&self, function: &Portable, of: &Leaf) -> Term {
        match function {
            Portable::DateDiff { unit, start, end } => self.between(*unit, of(start), of(end)),
            Portable::ParseDate { text, layout } => match of(text) {
                time if time.kind.is_time() => time,
                text => self.parse_date(&self.written(&text).sql, layout),
            },
        }
    }

    fn between(&self, unit: DiffUnit, start: Term, end: Term) -> Term {
        let spelling = self.spelling;
        let are_instants = start.kind == Type::Instant && end.kind == Type::Instant;
        let second = |time: &Term| match are_instants {
            true => spelling.seconds(&time.sql),
            false => self.second_of(time),
        };
        // Between two of these, each whole `MONTH` is one complete month.
        let position = |time: &Term| {
            let time = match time.kind.is_time() {
                true => time.sql.clone(),
                false => spelling.after_1970(&self.second_of(time)),
            };
            let part = |grain: Grain| {
                format!("EXTRACT({} FROM {time})", format!("{grain:?}").to_uppercase())
            };
            let [year, month, day] = [Grain::Year, Grain::Month, Grain::Day].map(part);
            format!("(({year} * 12 + {month}) * {MONTH} + {day})")
        };
        let divided = |end: String, start: String, by: u32| {
            format!("({} / {by})", spelling.to_float(&format!("{end} - {start}")))
        };
        match unit {
            DiffUnit::Seconds(seconds) => {
                Term::new(divided(second(&end), second(&start), seconds), Type::Float)
            }
            DiffUnit::Months(months) => {
                let share = divided(position(&end), position(&start), months * MONTH);
                Term::new(spelling.truncated(&share), Type::Integer)
            }
        }
    }

    /// Text that is no such date stays as it is, so that a question reports it.
    fn parse_date(&self, text: &str, DateLayout { marks, positions }: &DateLayout) -> Term {
        let spelling = self.spelling;
        let after = |text: &str, mark: char| {
            format!("SUBSTR({text}, {} + 1)", spelling.position(text, &format!("'{mark}'")))
        };
        let rest = after(text, marks[0]);
        let numbers = [text, &rest, &after(&rest, marks[1])];
        let two_digits = |at: usize| {
            let (number, has_two) = (numbers[at], self.matches(numbers[at], "^[0-9]{2}"));
            let padded = spelling.concat(&["'0'", &format!("SUBSTR({number}, 1, 1)")]);
            format!("CASE WHEN {has_two} THEN SUBSTR({number}, 1, 2) ELSE {padded} END")
        };
        let year = format!("SUBSTR({}, 1, 4)", numbers[positions[0]]);
        let [month, day] = [positions[1], positions[2]].map(two_digits);
        let written = spelling.concat(&[&year, "'-'", &month, "'-'", &day]);
        let [first, second, third] =
            [0, 1, 2].map(|at| if at == positions[0] { "[0-9]{4}" } else { "[0-9]{1,2}" });
        let [one, other] = marks.map(plainly);
        let has_layout =
            self.matches(text, &format!("^{first}{one}{second}{other}{third}([^0-9]|$)"));
        let is_day = self.matches(&written, DAY);
        Term::new(
            format!("CASE WHEN {has_layout} AND {is_day} THEN {written} ELSE {text} END"),
            Type::Text,
        )
    }
}
