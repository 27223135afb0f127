//! A query: its CTEs, its unions, its order and its limit.

use askgraph_semantic::project::Dialect;
use sqlparser::ast::{
    self, Expr, LimitClause, OrderByExpr, OrderByKind, Query, SetExpr, SetOperator, SetQuantifier,
    TableAlias, Values, With,
};

use super::dataset;
use super::names::{Column, Cte, Frame, same};
use super::problem::Problem;
use super::select::output_at;
use super::term::{Kind, Size, Term};
use super::writer::{Step, Writer, Written, check_length, refuse_any};
use crate::Type;

/// SQLite takes 500 in one union.
const MOST_ARMS: usize = 400;

impl Writer<'_> {
    pub fn statement(&mut self, query: &Query) -> Step<Written> {
        let most = self.rights.project().limits.rows.saturating_add(1);
        self.limited(query, Some(most), None)
    }

    pub fn query(&mut self, query: &Query) -> Step<Written> {
        let in_date = std::mem::take(&mut self.in_date);
        let written = self.deeper(|writer| writer.limited(query, None, None));
        self.in_date = in_date;
        written
    }

    /// `own` is the CTE that this query defines, where it may read itself.
    fn limited(&mut self, query: &Query, most: Option<usize>, own: Option<Own>) -> Step<Written> {
        let Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            locks,
            for_clause,
            settings,
            format_clause,
            pipe_operators,
        } = query;
        refuse_any([
            (fetch.is_some(), "FETCH"),
            (!locks.is_empty(), "FOR UPDATE"),
            (for_clause.is_some(), "FOR"),
            (settings.is_some(), "SETTINGS"),
            (format_clause.is_some(), "FORMAT"),
            (!pipe_operators.is_empty(), "|>"),
        ])?;
        let order = match order_by {
            None => &[][..],
            Some(ast::OrderBy { kind: OrderByKind::Expressions(order), interpolate: None }) => {
                order
            }
            Some(other) => return Err(Problem::not_allowed(other)),
        };
        let outer = self.ctes.len();
        let with = with.as_ref().map(|with| self.with(with)).transpose()?.unwrap_or_default();
        let Written { sql, columns } = match &**body {
            SetExpr::Select(select) => self.select(select, order)?,
            other => self.compound(other, order, own)?,
        };
        let sql = self.limit(with + &sql, limit_clause.as_ref(), most)?;
        check_length(sql.len())?;
        self.ctes.truncate(outer);
        Ok(Written { sql, columns })
    }

    fn with(&mut self, with: &With) -> Step<String> {
        let (outer, mut parts, mut recursive) = (self.ctes.len(), Vec::new(), "");
        for ast::Cte { alias, query, from, .. } in &with.cte_tables {
            let name = &alias.name.value;
            refuse_any([(from.is_some(), "FROM")])?;
            if self.ctes[outer..].iter().any(|cte| same(&cte.name, name)) {
                return Err(Problem::DefinedTwice(name.clone()));
            }
            let sql_name = self.fresh_for_cte(name);
            // Without RECURSIVE, a name that means something already keeps that meaning inside.
            let is_new = dataset::named(self.rights.project(), name).is_none()
                && !self.ctes.iter().any(|cte| same(&cte.name, name));
            let mut is_read = false;
            let own = Own { alias, sql_name: &sql_name, is_read: &mut is_read };
            let own = (with.recursive || is_new).then_some(own);
            let Written { sql, columns } = self.deeper(|it| it.limited(query, None, own))?;
            recursive = if is_read { "RECURSIVE " } else { recursive };
            parts.push(format!("{sql_name} AS (\n{sql}\n)"));
            check_length(parts.iter().map(String::len).sum())?;
            let columns = renamed(columns, alias)?;
            self.ctes.push(Cte { name: name.clone(), sql_name, columns, is_read: false });
        }
        Ok(format!("WITH {recursive}{}\n", parts.join(",\n")))
    }

    fn compound(
        &mut self,
        body: &SetExpr,
        order: &[OrderByExpr],
        own: Option<Own>,
    ) -> Step<Written> {
        let (mut first, mut rest) = (body, Vec::new());
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = first {
            rest.push((operator(*op, *set_quantifier)?, &**right));
            first = left;
        }
        if rest.len() > MOST_ARMS {
            return Err(Problem::too_many(MOST_ARMS, "UNIONs in a row", "连续的UNION"));
        }
        let Written { sql: mut anchor, mut columns } = self.arm(first)?;
        if let Some(own) = &own {
            let mut columns = renamed(columns.clone(), own.alias)?;
            for (at, Column { term, .. }) in columns.iter_mut().enumerate() {
                term.size = term.size.carrying(at);
            }
            let (name, sql_name) = (own.alias.name.value.clone(), own.sql_name.to_owned());
            self.ctes.push(Cte { name, sql_name, columns, is_read: false });
        }
        let (mut sql, mut names) = (String::new(), vec![columns.clone()]);
        for (operator, arm) in rest.into_iter().rev() {
            let arm = self.arm(arm)?;
            sql += &format!("\n{operator}\n{}", arm.sql);
            check_length(sql.len())?;
            merge(&mut columns, &arm.columns, operator)?;
            names.push(arm.columns);
        }
        if let Some(own) = own {
            *own.is_read = self.ctes.pop().is_some_and(|cte| cte.is_read);
            if *own.is_read {
                let sizes: Vec<_> = columns.iter().map(|column| column.term.size).collect();
                if Size::can_double(&sizes) {
                    return Err(Problem::HugeValue(own.alias.name.value.clone()));
                }
                columns.iter_mut().for_each(|it| it.term.size = Size::of(it.term.size.characters));
                anchor = self.widened(anchor, &columns)?;
            }
        }
        sql.insert_str(0, &anchor);
        let order = order.iter().map(|by| {
            let at = output_of_arms(&by.expr, &names)?;
            columns[at].term.unmasked()?;
            self.sort_item(&(at + 1).to_string(), &columns[at].term.sql, by)
        });
        let order = order.collect::<Step<Vec<_>>>()?;
        if !order.is_empty() {
            sql += &format!("\nORDER BY {}", order.join(", "));
        }
        Ok(Written { sql, columns })
    }

    /// The first part of a recursive CTE, in the types of all its parts.
    fn widened(&mut self, anchor: String, columns: &[Column]) -> Step<String> {
        // MariaDB ends a recursion after 1,000 rounds, with no error.
        let advice = ["this source cannot run a recursive CTE", "这个数据源不能运行递归CTE"];
        self.not_in(Dialect::MySql, "WITH RECURSIVE", advice)?;
        // Its sums get wider in each round, and it wants one type for all.
        self.not_in(Dialect::DataFusion, "WITH RECURSIVE", advice)?;
        if self.is_sqlite() {
            return Ok(anchor);
        }
        let list = columns.iter().map(|Column { term, .. }| {
            let cast = |to| format!("CAST({} AS {to})", term.sql);
            let sql = match term.stored {
                Type::Integer => cast("bigint"),
                Type::Decimal => cast("numeric"),
                Type::Float => cast("double precision"),
                Type::Timestamp => cast("timestamp"),
                Type::Text => {
                    self.layer.key(&crate::layer::Term::new(cast("text"), Type::Text)).sql
                }
                _ => term.sql.clone(),
            };
            format!("{sql} AS {}", term.sql)
        });
        let list = list.collect::<Vec<_>>().join(", ");
        Ok(format!("SELECT {list} FROM (\n{anchor}\n) AS {}", self.fresh("first")))
    }

    fn arm(&mut self, arm: &SetExpr) -> Step<Written> {
        let Written { sql, columns } = match arm {
            SetExpr::Select(select) => return self.select(select, &[]),
            SetExpr::Query(query) => self.query(query)?,
            SetExpr::SetOperation { .. } => self.deeper(|it| it.compound(arm, &[], None))?,
            SetExpr::Values(values) => self.values(values)?,
            _ => return Err(Problem::NotOneSelect),
        };
        Ok(Written { sql: self.enclosed(&sql), columns })
    }

    fn enclosed(&mut self, sql: &str) -> String {
        format!("SELECT * FROM (\n{sql}\n) AS {}", self.fresh("rows"))
    }

    fn values(&mut self, values: &Values) -> Step<Written> {
        if values.rows.len() > MOST_ARMS {
            return Err(Problem::too_many(MOST_ARMS, "rows in VALUES", "VALUES里的行"));
        }
        let (mut selects, mut columns) = (Vec::new(), Vec::new());
        self.frames.push(Frame::default());
        for row in &values.rows {
            let cells = self.operands(row.iter())?.into_iter().enumerate();
            let cells = cells.map(|(at, term)| Column { name: format!("column{}", at + 1), term });
            let (list, own) = self.outputs(&cells.collect::<Vec<_>>());
            selects.push(format!("SELECT {list}"));
            check_length(selects.iter().map(String::len).sum())?;
            match columns.is_empty() {
                true => columns = own,
                false => merge(&mut columns, &own, "VALUES")?,
            }
        }
        self.frames.pop();
        Ok(Written { sql: selects.join(" UNION ALL "), columns })
    }

    fn limit(
        &mut self,
        mut sql: String,
        clause: Option<&LimitClause>,
        most: Option<usize>,
    ) -> Step<String> {
        let (limit, offset) = match clause {
            None => (None, None),
            Some(LimitClause::LimitOffset { limit, offset, limit_by }) => {
                refuse_any([(!limit_by.is_empty(), "LIMIT BY")])?;
                (limit.as_ref(), offset.as_ref().map(|offset| &offset.value))
            }
            Some(LimitClause::OffsetCommaLimit { offset, limit }) => (Some(limit), Some(offset)),
        };
        let (limit, offset) = (self.count(limit)?, self.count(offset)?);
        let fixed = limit.as_ref().map_or(Some(usize::MAX), Term::whole_number);
        let capped = most.zip(fixed).map(|(most, own)| most.min(own).to_string());
        let is_capped = capped.is_some();
        let needs_limit = matches!(self.dialect, Dialect::Sqlite | Dialect::MySql);
        let unlimited = || (needs_limit && offset.is_some()).then(|| i64::MAX.to_string());
        if let Some(limit) = capped.or(limit.map(|it| it.sql)).or_else(unlimited) {
            sql += &format!("\nLIMIT {limit}");
        }
        if let Some(offset) = offset {
            sql += &format!(" OFFSET {}", offset.sql);
        }
        Ok(match most.filter(|_| !is_capped) {
            Some(most) => format!("{}\nLIMIT {most}", self.enclosed(&sql)),
            None => sql,
        })
    }

    fn count(&mut self, count: Option<&Expr>) -> Step<Option<Term>> {
        let outer = std::mem::replace(&mut self.frames, vec![Frame::default()]);
        let in_limit = std::mem::replace(&mut self.in_limit, true);
        let term = count.map(|count| self.operand(count)).transpose();
        (self.frames, self.in_limit) = (outer, in_limit);
        match (count, term?) {
            (Some(count), Some(term)) if !self.is_sqlite() && term.whole_number().is_none() => {
                Err(Problem::misused(count, "write a whole number here", "这里要写一个整数"))
            }
            (_, term) => Ok(term),
        }
    }
}

struct Own<'a> {
    alias: &'a TableAlias,
    sql_name: &'a str,
    is_read: &'a mut bool,
}

fn operator(operator: SetOperator, quantifier: SetQuantifier) -> Step<&'static str> {
    use SetQuantifier::{All, Distinct, None};
    match (operator, quantifier) {
        (SetOperator::Union, All) => Ok("UNION ALL"),
        (SetOperator::Union, None | Distinct) => Ok("UNION"),
        (SetOperator::Intersect, None | Distinct) => Ok("INTERSECT"),
        (SetOperator::Except, None | Distinct) => Ok("EXCEPT"),
        _ => Err(Problem::not_allowed(format_args!("{operator} {quantifier}"))),
    }
}

fn merge(columns: &mut [Column], more: &[Column], operator: &str) -> Step<()> {
    if columns.len() != more.len() {
        return Err(Problem::misused(
            operator,
            "each part must have the same number of columns",
            "各部分的列数必须相同",
        ));
    }
    for (Column { term, .. }, other) in columns.iter_mut().zip(more) {
        term.masked = term.masked.take().or(other.term.masked.clone());
        if operator != "UNION ALL" {
            term.unmasked()?;
        }
        term.size = Size::or(term.size, other.term.size);
        let ladder =
            [Type::Null, Type::Integer, Type::Decimal, Type::Float, Type::Date, Type::Timestamp];
        let rung = |it: Type| ladder.iter().position(|rung| *rung == it).unwrap_or(ladder.len());
        term.stored = std::cmp::max_by_key(other.term.stored, term.stored, |it| rung(*it));
        if term.kind != other.term.kind {
            term.kind = Kind::Other;
        }
    }
    Ok(())
}

/// A union is ordered by a position, or by the name that any of its arms gives a column.
fn output_of_arms(by: &Expr, arms: &[Vec<Column>]) -> Step<usize> {
    let bare = match by {
        Expr::CompoundIdentifier(parts) => parts.last().cloned().map(Expr::Identifier),
        _ => None,
    };
    for columns in arms {
        if let Some(at) = output_at(bare.as_ref().unwrap_or(by), columns)? {
            return Ok(at);
        }
    }
    Err(Problem::misused(
        by,
        "order a union by the name or position of one of its columns",
        "UNION的结果只能按其中某一列的名字或位置排序",
    ))
}

/// With the names that `alias (a, b)` gives.
pub fn renamed(mut columns: Vec<Column>, alias: &TableAlias) -> Step<Vec<Column>> {
    if alias.at.is_some() || alias.columns.iter().any(|it| it.data_type.is_some()) {
        return Err(Problem::not_allowed(alias));
    } else if !alias.columns.is_empty() && alias.columns.len() != columns.len() {
        return Err(Problem::misused(alias, "give one name for each column", "每一列要有一个名字"));
    }
    for (column, new) in columns.iter_mut().zip(&alias.columns) {
        column.name.clone_from(&new.name.value);
    }
    Ok(columns)
}
