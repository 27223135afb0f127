//! Calls of functions by name: aggregates, window functions and the way to all others.

use sqlparser::ast::{
    DuplicateTreatment, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause,
    FunctionArguments, OrderByExpr,
};

use super::from::sole_name;
use super::functions::{Allowed, Class, Gives, allowed};
use super::names::Clause;
use super::problem::{Problem, quotation};
use super::scalars::giving;
use super::term::{Kind, Term, listed};
use super::writer::{Step, Writer};
use crate::Type;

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
        let count = inside.arguments.len() + usize::from(is_star);
        let function = function(allowed(self.dialect), &name, count, call)?;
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
                let whole = Term::of(sql, [&term, &window]).being(term.kind).typed(term.stored);
                Ok(Term { is_windowed: true, size: term.size, ..whole })
            }
            (Class::Window, None) => Err(Problem::misused(call, "add OVER (…)", "请加上OVER (…)")),
            (Class::Scalar, _) => Err(Problem::not_allowed(call)),
        }
    }

    /// An aggregate or a window function, up to its OVER.
    fn spanning(&mut self, function: Allowed, inside: &Inside, call: &Function) -> Step<Term> {
        let terms = self.operands(inside.arguments.iter().copied())?;
        if matches!(function.name, "sum" | "avg" | "total") && terms[0].kind == Kind::Time {
            return Err(Problem::misused(
                call,
                "a time is not a number; aggregate DATE_DIFF('day', start, end) or a part of it",
                "时间不是数字，请对DATE_DIFF('day', start, end)或时间的某个部分做聚合",
            ));
        }
        let order = self.sorted(inside.order)?;
        let filter = call.filter.as_ref().map(|it| self.operand(it)).transpose()?;
        let (name, mut terms, stored) = self.adapted(function, terms);
        // MySQL has no FILTER, and every aggregate passes over NULL.
        if let Some(filter) = &filter {
            match terms.first_mut() {
                _ if function.class != Class::Aggregate => return Err(Problem::not_allowed(call)),
                Some(first) => {
                    let kept = self.spell("CASE WHEN $0 THEN $1 END", &[filter, first]);
                    *first = kept.being(first.kind.clone());
                }
                None => terms.push(self.spell("CASE WHEN $0 THEN 1 END", &[filter])),
            }
        }
        let distinct = if inside.is_distinct { "DISTINCT " } else { "" };
        let arguments =
            if name == "count" && terms.is_empty() { "*".into() } else { listed(&terms) };
        let sql = format!("{}({distinct}{arguments}{})", name.to_uppercase(), order.sql);
        let term = Term::of(sql, terms.iter().chain([&order])).typed(stored);
        Ok(giving(function.gives, term, &terms))
    }

    /// The source's name for it, the arguments as it takes them, and the type of its result.
    fn adapted(&self, function: Allowed, terms: Vec<Term>) -> (&'static str, Vec<Term>, Type) {
        let (name, is_gathered) = (function.name, function.gives == Gives::Gathered);
        let mut terms: Vec<_> = terms.into_iter().map(|term| self.value(term)).collect();
        if self.is_sqlite() {
            // With DISTINCT, SQLite takes no separator but its own.
            terms.truncate(if is_gathered && terms.get(1).and_then(Term::text) == Some(",") {
                1
            } else {
                3
            });
            return (if is_gathered { "group_concat" } else { name }, terms, Type::Unknown);
        }
        let stored = match name {
            _ if is_gathered => {
                let separator = terms.get(1).cloned().unwrap_or_else(|| self.text(","));
                let text = self.spell("CAST($0 AS TEXT)", &[&terms[0]]);
                return ("string_agg", vec![text, separator], Type::Text);
            }
            "sum" => {
                // Adding gives an integer room, where the source would let its sum wrap around.
                terms[0] = self.spell("$0 + 0", &[&terms[0]]);
                if terms[0].stored == Type::Integer { Type::Decimal } else { terms[0].stored }
            }
            // MySQL's average of decimals keeps only four more places.
            "avg" | "stddev_samp" | "stddev_pop" | "var_samp" | "var_pop" => {
                terms[0] = self.float(&terms[0]);
                Type::Float
            }
            "percent_rank" | "cume_dist" => Type::Float,
            _ if function.gives == Gives::Argument => terms[0].stored,
            _ => Type::Integer,
        };
        (name, terms, stored)
    }

    fn scalar(&mut self, function: Allowed, arguments: &[&Expr], call: &Function) -> Step<Term> {
        if function.gives == Gives::Date {
            return self.date_call(function.name, arguments, call);
        }
        let terms = self.operands(arguments.iter().copied())?;
        if matches!(function.name, "printf" | "format") && !terms[0].text().is_some_and(is_narrow) {
            return Err(Problem::HugeValue(quotation(call)));
        }
        Ok(self.applied(function.name, function.gives, &terms))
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

fn function(
    all: impl Iterator<Item = Allowed> + Clone,
    name: &str,
    arguments: usize,
    call: &Function,
) -> Step<Allowed> {
    let mut named = all.clone().filter(|it| it.name == name);
    if named.clone().next().is_none() {
        let known = all.map(|it| it.name.to_owned()).collect();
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

/// Whether a `printf` format asks for no width or precision of more than two digits.
fn is_narrow(format: &str) -> bool {
    format.split('%').skip(1).all(|rest| {
        let flags = rest.split(char::is_alphabetic).next().unwrap_or_default();
        let mut numbers = flags.split(|it: char| !it.is_ascii_digit());
        !flags.contains('*') && numbers.all(|digits| digits.trim_start_matches('0').len() <= 2)
    })
}
