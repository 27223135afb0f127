//! A portable expression, translated from its leaves up. What is not known here stays as written.

use std::ops::ControlFlow;

use askgraph_semantic::project::Portable;
use askgraph_semantic::table::Value;
use askgraph_semantic::walk;
use sqlparser::ast::{self, BinaryOperator, CaseWhen, Expr, UnaryOperator};

use super::casts::widest;
use super::{Layer, Term, Terms, Type, Typed};

impl Typed<'_> {
    pub(super) fn whole(&self, mut tree: Expr, terms: &Terms) -> Term {
        // Literals stay until their parent is read, since a function's meaning may depend on one.
        let _ = walk::expressions_mut(&mut tree, |node| {
            if !matches!(node, Expr::Identifier(_) | Expr::Value(_)) {
                let mut parts = Vec::new();
                let _ = walk::expressions(node, |part| {
                    parts.extend(matches!(part, Expr::Identifier(_)).then(|| terms.of(part)));
                    ControlFlow::<()>::Continue(())
                });
                let term = self.known(node, terms).unwrap_or_else(|| self.as_written(node, terms));
                *node = terms.node(term.made_of(&parts));
            }
            ControlFlow::<()>::Continue(())
        });
        self.leaf(&tree, terms)
    }

    pub(super) fn leaf(&self, node: &Expr, terms: &Terms) -> Term {
        let Expr::Value(literal) = node else { return terms.of(node) };
        match &literal.value {
            ast::Value::Number(digits, _) => Term::numeral(digits),
            ast::Value::Boolean(truth) => Term::new(self.truth(*truth), Type::Boolean),
            other => self.literal(&other.clone().into_string().map_or(Value::Null, Value::Text)),
        }
    }

    fn as_written(&self, node: &Expr, terms: &Terms) -> Term {
        let mut node = node.clone();
        let _ = walk::expressions_mut(&mut node, |part| {
            if matches!(part, Expr::Value(_)) {
                *part = terms.node(self.leaf(part, terms));
            }
            ControlFlow::<()>::Continue(())
        });
        let is_test = matches!(node, Expr::IsNull(_) | Expr::IsNotNull(_) | Expr::Like { .. });
        Term::new(node.to_string(), if is_test { Type::Boolean } else { Type::Unknown })
    }

    fn known(&self, node: &Expr, terms: &Terms) -> Option<Term> {
        let of = |node: &Expr| self.leaf(node, terms);
        let holds = |node: &Expr, test| truth(format!("{} {test}", self.condition(&of(node))));
        let unless =
            |negated: bool, sql| truth(if negated { format!("(NOT ({sql}))") } else { sql });
        if let Ok(Some(function)) = Portable::of(node) {
            return Some(self.portable(&function, &of));
        }
        Some(match node {
            Expr::Nested(inner) => of(inner).written(|sql| format!("({sql})")),
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => {
                unless(true, self.condition(&of(expr)))
            }
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => match self.number(&of(expr)) {
                Term { literal: Some(digits), .. } if !digits.starts_with('-') => {
                    Term::numeral(&format!("-{digits}"))
                }
                other => Term { literal: None, ..other }.written(|sql| format!("-({sql})")),
            },
            Expr::BinaryOp { left, op, right } => self.binary(&of(left), op, &of(right))?,
            Expr::IsTrue(inner) => holds(inner, "IS TRUE"),
            Expr::IsFalse(inner) => holds(inner, "IS FALSE"),
            Expr::IsNotTrue(inner) => holds(inner, "IS NOT TRUE"),
            Expr::IsNotFalse(inner) => holds(inner, "IS NOT FALSE"),
            Expr::InList { expr, list, negated } => {
                unless(*negated, self.is_in(&of(expr), &list.iter().map(of).collect::<Vec<_>>()))
            }
            Expr::Between { expr, negated, low, high } => {
                let [from, to] = [(">=", low), ("<=", high)]
                    .map(|(it, end)| self.compare(&of(expr), it, &of(end)));
                unless(*negated, format!("({from} AND {to})"))
            }
            Expr::Like { expr, pattern, negated, escape_char, .. }
            | Expr::ILike { expr, pattern, negated, escape_char, .. } => {
                let escape = escape_char.as_ref().and_then(|it| it.to_string().chars().nth(1));
                unless(*negated, self.like(&of(expr), &rescaped(&of(pattern).literal?, escape)))
            }
            Expr::Case { operand, conditions, else_result, .. } => {
                let test = |CaseWhen { condition, .. }: &CaseWhen| match operand {
                    Some(operand) => self.equal(&of(operand), &of(condition)),
                    None => self.condition(&of(condition)),
                };
                let results = conditions.iter().map(|it| &it.result).chain(else_result.as_deref());
                let tests: Vec<_> = conditions.iter().map(test).collect();
                self.choice(&tests, &results.map(of).collect::<Vec<_>>())
            }
            _ => self.called(node, &of)?,
        })
    }

    /// One more result than there are tests is that of ELSE.
    pub(super) fn choice(&self, tests: &[String], results: &[Term]) -> Term {
        let (results, kind) = self.alike(results);
        let cases = tests.iter().zip(&results).map(|(test, it)| format!("WHEN {test} THEN {it} "));
        let otherwise = results.get(tests.len()).map(|it| format!("ELSE {it} "));
        Term::new(format!("CASE {}END", cases.chain(otherwise).collect::<String>()), kind)
    }

    fn binary(&self, left: &Term, operator: &BinaryOperator, right: &Term) -> Option<Term> {
        use BinaryOperator as Is;
        Some(match operator {
            Is::And | Is::Or => {
                truth(format!("{} {operator} {}", self.condition(left), self.condition(right)))
            }
            Is::Eq | Is::NotEq | Is::Lt | Is::LtEq | Is::Gt | Is::GtEq => {
                truth(self.compare(left, &operator.to_string(), right))
            }
            Is::StringConcat => {
                let [left, right] = [left, right].map(|it| self.written(it).sql);
                Term::new(self.spelling.concat(&[&left, &right]), Type::Text)
            }
            Is::Plus | Is::Minus | Is::Multiply | Is::Divide | Is::Modulo
                if !left.kind.is_time() && !right.kind.is_time() =>
            {
                let operands = [left, right].map(|it| self.number(it));
                self.arithmetic(&operands[0], operator, &operands[1]).made_of(&operands)
            }
            _ => return None,
        })
    }

    fn arithmetic(&self, left: &Term, operator: &BinaryOperator, right: &Term) -> Term {
        let (spelling, kind) = (self.spelling, widest(&[left.kind, right.kind]));
        let zeros = right.literal.as_deref().and_then(|it| {
            it.trim_end_matches(".0").strip_prefix('1').filter(|it| it.bytes().all(|it| it == b'0'))
        });
        match (operator, zeros) {
            // A shift of the point stays exact.
            (BinaryOperator::Divide, Some(zeros)) if !zeros.is_empty() && kind != Type::Unknown => {
                Term::new(format!("{left} * 0.{}1", &zeros[1..]), widest(&[kind, Type::Decimal]))
            }
            (BinaryOperator::Divide, _) => {
                let sql = format!("{} / NULLIF({right}, 0)", spelling.to_float(&left.sql));
                Term::new(sql, Type::Float)
            }
            (BinaryOperator::Modulo, _) => {
                let [left, right] = [left, right].map(|it| self.integer(it));
                Term::new(format!("({left}) % NULLIF({right}, 0)"), Type::Integer)
            }
            _ if kind == Type::Integer => {
                Term::new(format!("{} {operator} {right}", spelling.widened(&left.sql)), kind)
            }
            _ => Term::new(format!("{left} {operator} {right}"), kind),
        }
    }

    pub(super) fn integer(&self, term: &Term) -> Term {
        match self.number(term) {
            whole if whole.kind == Type::Integer => whole,
            other => Term::new(self.spelling.truncated(&other.sql), Type::Integer),
        }
    }
}

fn truth(sql: String) -> Term {
    Term::new(sql, Type::Boolean)
}

/// The pattern with a backslash as its escape. As written, it has none unless it names one.
fn rescaped(pattern: &str, escape: Option<char>) -> String {
    let (mut written, mut rest) = (String::new(), pattern.chars());
    while let Some(next) = rest.next() {
        match next {
            _ if Some(next) == escape => {
                written += &super::like_escaped(&String::from_iter(rest.next()))
            }
            '\\' => written += "\\\\",
            _ => written.push(next),
        }
    }
    written
}
