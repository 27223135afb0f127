//! Function calls, casts, and the functions that have a syntax of their own.

use sqlparser::ast::{
    CeilFloorKind, DataType, DateTimeField, DuplicateTreatment, Expr, Function, FunctionArg,
    FunctionArgExpr, FunctionArgumentClause, FunctionArguments, OrderByExpr, TrimWhereField,
};

use super::expression::one_of;
use super::from::sole_name;
use super::functions::{Allowed, Class, Gives, allowed};
use super::names::Clause;
use super::operators::joined;
use super::problem::{Problem, quotation};
use super::term::{Kind, STORED_SIZE, Size, Term, listed};
use super::writer::{Step, Writer};

/// How many rows' text one gathered value is taken to hold.
const GATHERED_ROWS: usize = 30;

/// What stands between a call's brackets.
#[derive(Default)]
struct Inside<'a> {
    arguments: Vec<&'a Expr>,
    is_star: bool,
    is_distinct: bool,
    order: &'a [OrderByExpr],
}

impl Writer<'_> {
    pub fn call(&mut self, call: &Function) -> Step<Term> {
        let inside = inside(call).ok_or_else(|| Problem::not_allowed(call))?;
        let name = sole_name(&call.name).map_or_else(|| call.name.to_string(), str::to_lowercase);
        let is_star = inside.is_star || name == "count" && inside.arguments.is_empty();
        let function = function(&name, inside.arguments.len() + usize::from(is_star), call)?;
        let is_plain = !inside.is_distinct && inside.order.is_empty() && call.filter.is_none();
        match (function.class, &call.over) {
            _ if is_star && name != "count" => Err(Problem::not_allowed(call)),
            (Class::Scalar, None) if is_plain => self.scalar(function, &inside.arguments, call),
            (Class::Aggregate, None) => {
                let clause = std::mem::replace(&mut self.frame().clause, Clause::Row);
                let term = self.spanning(function, &inside, call)?;
                self.frame().clause = clause;
                let is_repeatable = inside.is_distinct || function.gives == Gives::Argument;
                self.frame().grain.aggregate(call, function.name, &term.reads, is_repeatable);
                Ok(Term { is_aggregated: true, reads: Vec::new(), ..term })
            }
            (Class::Aggregate | Class::Window, Some(over)) => {
                let (term, window) = (self.spanning(function, &inside, call)?, self.window(over)?);
                let sql = format!("{} OVER ({})", term.sql, window.sql);
                let whole = Term::of(sql, [&term, &window]).being(term.kind);
                Ok(Term { is_windowed: true, size: term.size, ..whole })
            }
            (Class::Window, None) => Err(Problem::misused(call, "add OVER (…)", "请加上OVER (…)")),
            (Class::Scalar, _) => Err(Problem::not_allowed(call)),
        }
    }

    /// An aggregate or a window function, up to its OVER.
    fn spanning(&mut self, function: Allowed, inside: &Inside, call: &Function) -> Step<Term> {
        let mut terms = self.operands(inside.arguments.iter().copied())?;
        if matches!(function.name, "sum" | "avg" | "total") && terms[0].kind == Kind::Time {
            return Err(Problem::misused(
                call,
                "a time is not a number; aggregate DATE_DIFF('day', start, end) or a part of it",
                "时间不是数字，请对DATE_DIFF('day', start, end)或时间的某个部分做聚合",
            ));
        }
        let order = self.sorted(inside.order)?;
        let filter = call.filter.as_ref().map(|it| self.operand(it)).transpose()?;
        let mut name = function.name;
        if function.gives == Gives::Gathered {
            name = "group_concat";
            // With DISTINCT, SQLite takes no separator but its own.
            terms.truncate(if terms.get(1).and_then(Term::text) == Some(",") { 1 } else { 2 });
        }
        let distinct = if inside.is_distinct { "DISTINCT " } else { "" };
        let arguments =
            if name == "count" && terms.is_empty() { "*".into() } else { listed(&terms) };
        let mut sql = format!("{}({distinct}{arguments}{})", name.to_uppercase(), order.sql);
        if let Some(filter) = &filter {
            sql += &format!(" FILTER (WHERE {})", filter.sql);
        }
        let term = Term::of(sql, terms.iter().chain([&order]).chain(&filter));
        Ok(giving(function.gives, term, &terms))
    }

    fn scalar(&mut self, function: Allowed, arguments: &[&Expr], call: &Function) -> Step<Term> {
        if function.gives == Gives::Date {
            return self.date_call(function.name, arguments, call);
        }
        let terms = self.operands(arguments.iter().copied())?;
        if matches!(function.name, "printf" | "format") && !terms[0].text().is_some_and(is_narrow) {
            return Err(Problem::HugeValue(quotation(call)));
        }
        Ok(applied(function.name, function.gives, &terms))
    }

    pub fn cast(&mut self, expr: &Expr, to: &DataType) -> Step<Term> {
        let written = to.to_string().to_lowercase();
        let word = written.split([' ', '(']).next().unwrap_or_default();
        let target = match word {
            "date" | "timestamp" | "datetime" => return self.cast_to_time(expr, word),
            "int" | "integer" | "bigint" | "smallint" | "signed" => "INTEGER",
            "real" | "float" | "double" | "float8" => "REAL",
            "numeric" | "decimal" => "NUMERIC",
            "text" | "varchar" | "char" | "character" | "string" => "TEXT",
            _ => return Err(Problem::not_allowed(to)),
        };
        let term = self.operand(expr)?;
        let cast = Term::of(format!("CAST({} AS {target})", term.sql), [&term]);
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
                if collation.to_string().eq_ignore_ascii_case("nocase") =>
            {
                let term = self.operand(expr)?;
                return Ok(Term::of(format!("{} COLLATE NOCASE", term.operand()), [&term]).loose());
            }
            _ => return self.test(expr),
        };
        Ok(applied(name, gives, &self.operands(arguments)?))
    }
}

fn inside(call: &Function) -> Option<Inside<'_>> {
    let Function {
        name: _,
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args,
        within_group,
        filter: _,
        null_treatment: None,
        over: _,
    } = call
    else {
        return None;
    };
    let mut inside = Inside::default();
    let list = match args {
        _ if !within_group.is_empty() => return None,
        FunctionArguments::None => return Some(inside),
        FunctionArguments::List(list) => list,
        FunctionArguments::Subquery(_) => return None,
    };
    inside.is_distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
    for argument in &list.args {
        match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => inside.arguments.push(expr),
            FunctionArg::Unnamed(FunctionArgExpr::Wildcard) => inside.is_star = true,
            _ => return None,
        }
    }
    for clause in &list.clauses {
        let FunctionArgumentClause::OrderBy(order) = clause else { return None };
        inside.order = order;
    }
    Some(inside)
}

fn function(name: &str, arguments: usize, call: &Function) -> Step<Allowed> {
    let mut named = allowed().filter(|it| it.name == name);
    if named.clone().next().is_none() {
        let known = allowed().map(|it| it.name.to_owned()).collect();
        return Err(Problem::UnknownFunction { name: quotation(name), known });
    }
    named.find(|it| (it.fewest..=it.most).contains(&arguments)).ok_or_else(|| {
        Problem::misused(
            call,
            "the function takes another number of arguments",
            "函数的参数个数不对",
        )
    })
}

fn applied(name: &str, gives: Gives, terms: &[Term]) -> Term {
    let operands: Vec<_> = terms.iter().map(Term::operand).collect();
    // The bundled SQLite has no mathematical functions.
    let sql = match (name, &operands[..]) {
        ("floor", [x]) => format!("(CAST({x} AS INTEGER) - ({x} + 0 < CAST({x} AS INTEGER)))"),
        ("ceil" | "ceiling", [x]) => {
            format!("(CAST({x} AS INTEGER) + ({x} + 0 > CAST({x} AS INTEGER)))")
        }
        ("mod", [x, y]) => format!("({x} - {y} * CAST({x} / {y} AS INTEGER))"),
        ("left", [text, count]) => format!("substr({text}, 1, {count})"),
        ("right", [text, count]) => format!("substr({text}, -{count}, {count})"),
        ("greatest", _) => format!("max({})", listed(terms)),
        ("least", _) => format!("min({})", listed(terms)),
        ("char_length", _) => format!("length({})", listed(terms)),
        _ => format!("{name}({})", listed(terms)),
    };
    let term = giving(gives, Term::of(sql, terms), terms);
    let is_of_time = gives == Gives::Part && terms[0].kind == Kind::Time;
    let length = terms.last().and_then(Term::whole_number);
    if is_of_time && matches!(length, Some(2 | 4)) { term.being(Kind::Digits) } else { term }
}

fn giving(gives: Gives, term: Term, arguments: &[Term]) -> Term {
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
            let carried = Size { characters: 0, carried: new.carried * STORED_SIZE };
            Term { size: grown.plus(carried), ..term }
        }
    }
}

/// Whether a `printf` format asks for no width or precision of more than two digits.
fn is_narrow(format: &str) -> bool {
    format.split('%').skip(1).all(|rest| {
        let flags = rest.split(char::is_alphabetic).next().unwrap_or_default();
        let mut numbers = flags.split(|it: char| !it.is_ascii_digit());
        !flags.contains('*') && numbers.all(|digits| digits.trim_start_matches('0').len() <= 2)
    })
}
