//! Arithmetic, comparisons and the other operators.

use std::fmt::Display;

use sqlparser::ast::{BinaryOperator, Expr, UnaryOperator};

use super::problem::Problem;
use super::select::unbracketed;
use super::spell::places;
use super::term::{Kind, Size, Term};
use super::writer::{Step, Writer};
use crate::Type;

impl Term {
    /// `age / 10` as a group, or in an equality, counts on a division that drops the remainder.
    pub fn check_whole(&self, part: impl Display) -> Step<()> {
        if self.kind != Kind::Quotient {
            return Ok(());
        }
        Err(Problem::misused(
            part,
            "`/` keeps the fraction here; write FLOOR(a / 10) for a whole number, or a / 10.0 to keep it",
            "这里的`/`会保留小数；要整数请写FLOOR(a / 10)，要保留小数请写a / 10.0",
        ))
    }
}

impl Writer<'_> {
    pub fn unary(&mut self, whole: &Expr, operator: UnaryOperator, inner: &Expr) -> Step<Term> {
        let term = self.operand(inner)?;
        match operator {
            UnaryOperator::Not => Ok(self.spell("NOT $0", &[&term])),
            UnaryOperator::Minus => Ok(match &term.kind {
                Kind::Number(digits) if !digits.starts_with('-') => {
                    let sql = format!("-{digits}");
                    Term { kind: Kind::Number(sql.clone()), sql, ..term.loose() }
                }
                _ => self.spell("-$0", &[&term]),
            }),
            UnaryOperator::Plus => Ok(term),
            _ => Err(Problem::not_allowed(whole)),
        }
    }

    pub fn binary(
        &mut self,
        whole: &Expr,
        left: &Expr,
        operator: &BinaryOperator,
        right: &Expr,
    ) -> Step<Term> {
        use BinaryOperator as Is;
        match operator {
            Is::And | Is::Or | Is::StringConcat => {
                let terms = self.operands(chain(whole, operator))?;
                let term = self.folded(&format!("$0 {operator} $1"), &terms);
                Ok(if *operator == Is::StringConcat { joined(term, &terms) } else { term.short() })
            }
            Is::Eq | Is::NotEq | Is::Lt | Is::LtEq | Is::Gt | Is::GtEq => {
                self.compare(left, operator, right)
            }
            Is::Plus | Is::Minus | Is::Multiply | Is::Divide | Is::Modulo => {
                self.arithmetic(whole, left, operator, right)
            }
            Is::Glob | Is::BitwiseAnd | Is::BitwiseOr if self.is_sqlite() => {
                self.infix(left, &operator.to_string(), right)
            }
            _ => Err(Problem::not_allowed(whole)),
        }
    }

    fn infix(&mut self, left: &Expr, operator: &str, right: &Expr) -> Step<Term> {
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        Ok(self.infixed(&left, operator, &right))
    }

    fn arithmetic(
        &mut self,
        whole: &Expr,
        left: &Expr,
        operator: &BinaryOperator,
        right: &Expr,
    ) -> Step<Term> {
        if let Expr::Interval(interval) = unbracketed(right) {
            return self.shifted(whole, left, operator, interval);
        }
        let (first, second) = (self.operand(left)?, self.operand(right)?);
        if first.kind == Kind::Time || second.kind == Kind::Time {
            return Err(Problem::misused(
                whole,
                "a time is not a number; use DATE_DIFF('day', start, end) or t + INTERVAL '7' DAY",
                "时间不是数字，请使用DATE_DIFF('day', start, end)或t + INTERVAL '7' DAY",
            ));
        }
        let is_undone = matches!(unbracketed(left), Expr::BinaryOp { op: BinaryOperator::Divide, right: by, .. } if **by == *right);
        if *operator == BinaryOperator::Modulo || *operator == BinaryOperator::Multiply && is_undone
        {
            first.check_whole(whole)?;
        }
        let is_quotient = first.kind == Kind::Quotient || second.kind == Kind::Quotient;
        if *operator != BinaryOperator::Divide || self.in_limit {
            let term = self.infixed(&first, &operator.to_string(), &second);
            return Ok(term.being(if is_quotient { Kind::Quotient } else { Kind::Other }));
        }
        // SQLite would drop the remainder when it divides two integers.
        let pattern = if self.is_sqlite() { "$0 * 1.0 / $1" } else { "$0 / $1" };
        let is_quotient = is_quotient || second.whole_number().is_some();
        let kind = if is_quotient { Kind::Quotient } else { Kind::Other };
        Ok(self.spell(pattern, &[&first, &second]).short().being(kind))
    }

    pub fn compare(&mut self, left: &Expr, operator: &BinaryOperator, right: &Expr) -> Step<Term> {
        use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
        let ((first, _), (second, _)) = (self.row_value(left)?, self.row_value(right)?);
        let written = format_args!("{left} {operator} {right}");
        if matches!(operator, Eq | NotEq) {
            first.check_whole(written).and(second.check_whole(written))?;
        }
        if !matches!(operator, GtEq | Lt) {
            self.note_cut_day(&first, &second);
        }
        if !matches!(operator, LtEq | Gt) {
            self.note_cut_day(&second, &first);
        }
        let sides =
            (self.facing(&first, [&second], written)?, self.facing(&second, [&first], written)?);
        Ok(self.infixed(&sides.0, &operator.to_string(), &sides.1))
    }

    /// One side of a comparison, as it must be to mean what it says beside the others.
    fn facing<'t>(
        &self,
        side: &Term,
        others: impl IntoIterator<Item = &'t Term>,
        written: impl Display,
    ) -> Step<Term> {
        let others: Vec<_> = others.into_iter().collect();
        let faces_a_number = others.iter().any(|it| matches!(it.kind, Kind::Number(_)));
        match &side.kind {
            // To SQLite, no text equals a number.
            Kind::Digits if faces_a_number => Ok(self.spell("CAST($0 AS INTEGER)", &[side])),
            Kind::Time if others.iter().any(|it| it.stored.is_time()) => Ok(self.as_time(side)),
            Kind::Time if faces_a_number => Err(Problem::misused(
                written,
                "compare a time with text such as '2024-03-05', or take EXTRACT(YEAR FROM t)",
                "时间要和'2024-03-05'这样的文本比较，或者先用EXTRACT(YEAR FROM t)",
            )),
            Kind::Text(word) if others.iter().any(|it| it.kind == Kind::Time) => {
                Ok(self.clock_word(word).map_or_else(|| side.clone(), |time| self.time(&time)))
            }
            _ => Ok(side.clone()),
        }
    }

    /// The tests that are written with words.
    pub fn test(&mut self, expr: &Expr) -> Step<Term> {
        let not = |negated: &bool| if *negated { "NOT " } else { "" };
        let term = match expr {
            Expr::IsNull(it) => self.suffixed(it, "IS NULL")?,
            Expr::IsNotNull(it) => self.suffixed(it, "IS NOT NULL")?,
            Expr::IsTrue(it) => self.suffixed(it, "IS TRUE")?,
            Expr::IsNotTrue(it) => self.suffixed(it, "IS NOT TRUE")?,
            Expr::IsFalse(it) => self.suffixed(it, "IS FALSE")?,
            Expr::IsNotFalse(it) => self.suffixed(it, "IS NOT FALSE")?,
            Expr::IsDistinctFrom(left, right) => self.sameness(left, right, "NOT ")?,
            Expr::IsNotDistinctFrom(left, right) => self.sameness(left, right, "")?,
            Expr::Between { expr: it, negated, low, high } => {
                let (it, low, high) = (self.operand(it)?, self.operand(low)?, self.operand(high)?);
                self.note_cut_day(&it, &high);
                let (low, high) =
                    (self.facing(&low, [&it], expr)?, self.facing(&high, [&it], expr)?);
                let it = self.facing(&it, [&low, &high], expr)?;
                self.spell(&format!("$0 {}BETWEEN $1 AND $2", not(negated)), &[&it, &low, &high])
            }
            Expr::InList { expr: it, list, negated } if !list.is_empty() => {
                let it = self.row_value(it)?.0;
                let list = self.each(list, |writer, item| Ok(writer.row_value(item)?.0))?;
                list.iter().chain([&it]).try_for_each(|term| term.check_whole(expr))?;
                list.iter().for_each(|item| self.note_cut_day(&it, item));
                let it = self.facing(&it, &list, expr)?;
                let pattern =
                    format!("$0 {}IN ({})", not(negated), places(1..list.len() + 1, ", "));
                self.spell(&pattern, &[&it].into_iter().chain(&list).collect::<Vec<_>>())
            }
            Expr::InSubquery { expr: it, subquery, negated } => {
                let (it, width) = self.row_value(it)?;
                let rows = self.subquery(subquery, width)?;
                rows.unmasked()?;
                Term::of(format!("{} {}IN {}", it.operand(), not(negated), rows.sql), [&it])
            }
            Expr::Exists { subquery, negated } => {
                Term::of(format!("{}EXISTS {}", not(negated), self.subquery(subquery, 0)?.sql), [])
            }
            Expr::Like { negated, any: false, expr: it, pattern, escape_char }
            | Expr::ILike { negated, any: false, expr: it, pattern, escape_char } => {
                self.like(it, not(negated), pattern, escape_char.as_deref())?
            }
            _ => return Err(Problem::not_allowed(expr)),
        };
        Ok(term.loose().short().typed(if self.is_sqlite() { Type::Unknown } else { Type::Boolean }))
    }

    fn suffixed(&mut self, expr: &Expr, words: &str) -> Step<Term> {
        let term = self.operand(expr)?;
        Ok(self.spell(&format!("$0 {words}"), &[&term]))
    }

    fn infixed(&self, left: &Term, operator: &str, right: &Term) -> Term {
        self.spell(&format!("$0 {operator} $1"), &[left, right]).short()
    }

    /// An equality in which NULL equals NULL.
    fn sameness(&mut self, left: &Expr, right: &Expr, not: &str) -> Step<Term> {
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        let pattern = format!("({not}coalesce($0 = $1, $0 IS NULL AND $1 IS NULL))");
        Ok(self.spell(&pattern, &[&left, &right]))
    }

    /// Letter case never matters to it.
    fn like(&mut self, text: &Expr, not: &str, like: &Expr, escape: Option<&Expr>) -> Step<Term> {
        let (text, like) = (self.operand(text)?, self.operand(like)?);
        let mut pattern = match self.is_sqlite() || like.text().is_some() {
            true => format!("$0 {not}LIKE $1"),
            false => format!("lower($0) {not}LIKE lower($1)"),
        };
        if let Some(escape) = escape {
            let term = self.operand(escape)?;
            let is_mark =
                |it: &&str| matches!(it.as_bytes(), [it] if it.is_ascii_graphic() && *it != b'\'');
            let mark = term.text().filter(is_mark).ok_or_else(|| Problem::not_allowed(escape))?;
            pattern += &format!(" ESCAPE '{mark}'");
        }
        Ok(self.spell(&pattern, &[&text, &like]))
    }
}

/// Text that is all of these together.
pub fn joined(term: Term, parts: &[Term]) -> Term {
    let size = parts.iter().fold(Size::default(), |size, part| size.plus(part.size));
    let has_quotient = parts.iter().any(|part| part.kind == Kind::Quotient);
    Term { size, ..term.being(if has_quotient { Kind::Quotient } else { Kind::Other }) }
}

/// The operands of `a OR b OR c`, found without recursion however many there are.
pub fn chain<'a>(mut expr: &'a Expr, operator: &BinaryOperator) -> Vec<&'a Expr> {
    let mut operands = Vec::new();
    while let Expr::BinaryOp { left, op, right } = expr
        && op == operator
    {
        operands.push(&**right);
        expr = left;
    }
    operands.push(expr);
    operands.reverse();
    operands
}
