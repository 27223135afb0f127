//! Expressions. Each kind that is allowed is listed here, and any other is refused.

use sqlparser::ast::{BinaryOperator, CaseWhen, CastKind, Expr, Query, Value};

use super::names::Clause;
use super::operators::chain;
use super::parse::LONGEST_SQL;
use super::problem::{Problem, quotation};
use super::select::unbracketed;
use super::term::{Kind, Term, listed};
use super::writer::{Step, Writer, check_length};
use crate::{Type, layer};

impl Term {
    /// A mask can be shown, and nothing else.
    pub fn unmasked(&self) -> Step<()> {
        self.masked.clone().map_or(Ok(()), |name| Err(Problem::Forbidden(name)))
    }
}

impl Writer<'_> {
    /// An expression that is only shown, and so may be a mask.
    pub fn term(&mut self, expr: &Expr) -> Step<Term> {
        let term = self.deeper(|writer| writer.write(expr))?;
        check_length(term.sql.len())?;
        if term.size.characters > LONGEST_SQL {
            return Err(Problem::HugeValue(quotation(expr)));
        }
        self.check_place(&term, expr)?;
        Ok(term)
    }

    /// An expression whose value is used.
    pub fn operand(&mut self, expr: &Expr) -> Step<Term> {
        let term = self.term(expr)?;
        term.unmasked().map(|()| term)
    }

    pub fn operands<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Step<Vec<Term>> {
        self.each(exprs, Self::operand)
    }

    pub fn each<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        write: fn(&mut Self, &Expr) -> Step<Term>,
    ) -> Step<Vec<Term>> {
        let (mut terms, mut bytes) = (Vec::new(), 0);
        for expr in exprs {
            let term = write(self, expr)?;
            bytes += term.sql.len();
            check_length(bytes)?;
            terms.push(term);
        }
        Ok(terms)
    }

    /// The condition of ON or WHERE, whose equalities say how rows are matched.
    pub fn condition(&mut self, expr: &Expr) -> Step<String> {
        let term = self.operand(expr)?;
        let is_simple = |side: &Expr| {
            matches!(side, Expr::Identifier(_) | Expr::CompoundIdentifier(_) | Expr::Value(_))
        };
        for part in chain(unbracketed(expr), &BinaryOperator::And) {
            if let Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = unbracketed(part)
                && is_simple(left)
                && is_simple(right)
            {
                let (left, right) = (self.operand(left)?, self.operand(right)?);
                self.frame().grain.equate(&left, &right);
            }
        }
        Ok(self.truth_of(&term))
    }

    pub fn check_place(&mut self, term: &Term, expr: &Expr) -> Step<()> {
        let clause = self.frame().clause;
        if term.is_windowed && clause != Clause::Output {
            Err(Problem::misused(
                expr,
                "a window function can stand only in the select list or ORDER BY; compute it in a subquery first",
                "窗口函数只能出现在SELECT列表或ORDER BY里，请先在子查询里计算",
            ))
        } else if term.is_aggregated && clause == Clause::Row {
            Err(Problem::misused(
                expr,
                "an aggregate cannot stand in WHERE, ON, GROUP BY or another aggregate; use HAVING or a subquery",
                "聚合函数不能出现在WHERE、ON、GROUP BY或另一个聚合函数里，请改用HAVING或子查询",
            ))
        } else {
            Ok(())
        }
    }

    fn write(&mut self, expr: &Expr) -> Step<Term> {
        match expr {
            Expr::Identifier(name) => self.column(std::slice::from_ref(name)),
            Expr::CompoundIdentifier(parts) => self.column(parts),
            Expr::Value(literal) => self.literal(&literal.value),
            Expr::Nested(inner) => self.term(inner),
            Expr::BinaryOp { left, op, right } => self.binary(expr, left, op, right),
            Expr::UnaryOp { op, expr: inner } => self.unary(expr, *op, inner),
            Expr::Function(call) => self.call(call),
            Expr::Subquery(query) => self.subquery(query, 1),
            Expr::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            Expr::Cast {
                kind: CastKind::Cast | CastKind::DoubleColon,
                expr,
                data_type,
                format: None,
            } => self.cast(expr, data_type),
            _ => self.special(expr),
        }
    }

    fn literal(&self, value: &Value) -> Step<Term> {
        let (term, kind) = match value {
            Value::SingleQuotedString(text) | Value::NationalStringLiteral(text) => {
                let time = self.in_date.then(|| self.clock_word(text)).flatten();
                return Ok(self.text(time.as_ref().unwrap_or(text)));
            }
            Value::Number(digits, false) if digits.parse().is_ok_and(f64::is_finite) => {
                (layer::Term::numeral(digits), Kind::Number(digits.clone()))
            }
            Value::Boolean(truth) => {
                (layer::Term::new(self.layer.truth(*truth), Type::Boolean), Kind::Other)
            }
            Value::Null => (layer::Term::new("NULL", Type::Null), Kind::Other),
            _ => return Err(Problem::not_allowed(value)),
        };
        Ok(Term::of(term.sql, []).being(kind).typed(term.kind).short())
    }

    /// `width` is how many columns it must return, or 0 for any number.
    pub fn subquery(&mut self, query: &Query, width: usize) -> Step<Term> {
        let written = self.query(query)?;
        if width != 0 && written.columns.len() != width {
            return Err(Problem::misused(
                query,
                "this subquery must return one column for each value that it stands for",
                "这个子查询返回的列数必须与它代表的值的个数相同",
            ));
        }
        let (sql, first) = (format!("(\n{}\n)", written.sql), &written.columns[0].term);
        let masked = written.columns.iter().find_map(|column| column.term.masked.clone());
        let kind = Some(first.kind.clone()).filter(|it| matches!(it, Kind::Time | Kind::Digits));
        Ok(Term {
            size: first.size,
            masked,
            kind: kind.unwrap_or_default(),
            ..Term::of(sql, []).typed(first.stored)
        })
    }

    fn case(
        &mut self,
        of: Option<&Expr>,
        cases: &[CaseWhen],
        otherwise: Option<&Expr>,
    ) -> Step<Term> {
        let (mut pattern, mut tests, mut results) = ("CASE".to_owned(), Vec::new(), Vec::new());
        for (at, CaseWhen { condition, result }) in cases.iter().enumerate() {
            let test = match of {
                Some(of) => self.compare(of, &BinaryOperator::Eq, condition)?,
                None => self.operand(condition)?,
            };
            tests.push(test.short());
            results.push(self.operand(result)?);
            check_length(tests.iter().chain(&results).map(|it| it.sql.len()).sum())?;
            pattern += &format!(" WHEN ${at} THEN ${}", cases.len() + at);
        }
        if let Some(otherwise) = otherwise {
            results.push(self.operand(otherwise)?);
            pattern += &format!(" ELSE ${}", 2 * cases.len());
        }
        let terms: Vec<_> = tests.iter().chain(&results).collect();
        Ok(self.spell(&(pattern + " END"), &terms).being(one_of(&results)))
    }

    /// A value, or several in brackets.
    pub fn row_value(&mut self, expr: &Expr) -> Step<(Term, usize)> {
        let Expr::Tuple(values) = expr else { return Ok((self.operand(expr)?, 1)) };
        let terms = self.operands(values)?;
        Ok((Term::of(format!("({})", listed(&terms)), &terms), terms.len()))
    }
}

/// The kind of a value that is one of these.
pub fn one_of(terms: &[Term]) -> Kind {
    if terms.iter().any(|term| term.kind == Kind::Time) { Kind::Time } else { Kind::Other }
}
