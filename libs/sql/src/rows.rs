//! The joined rows that a statement reads, and expressions over one of them.

use std::ops::ControlFlow;

use askgraph_policies::AuthorizedPlan;
use askgraph_semantic::project::{
    DatasetId, Expression, FieldId, FieldRole, Hop, Portable, Project, Reference, Relation,
};
use askgraph_semantic::proposal::{Bound, Condition, Filter, Test};
use askgraph_semantic::query::Query;
use sqlparser::ast::{BinaryOperator, Expr, Ident, visit_expressions_mut};

use crate::{functions, literal};

const MASK: &str = "'***'";

pub struct Rows<'a> {
    pub plan: &'a AuthorizedPlan<'a>,
    pub project: &'a Project,
    pub dataset: &'a DatasetId,
    pub joins: &'a [Hop],
}

impl Rows<'_> {
    /// The FROM and WHERE clauses. Joins are outer, so a row with no match still counts.
    pub fn clauses(&self, conditions: impl IntoIterator<Item = String>) -> String {
        let mut sql = format!("FROM {}", self.relation(self.dataset));
        for hop in self.joins {
            let keys = (self.project.joins[hop.join].on.iter())
                .map(|(many, one)| format!("{} = {}", self.field(many), self.field(one)));
            let on: Vec<_> = keys.chain(self.visible(&hop.to)).collect();
            sql += &format!("\nLEFT JOIN {} ON {}", self.relation(&hop.to), on.join(" AND "));
        }
        let conditions: Vec<_> = self.visible(self.dataset).chain(conditions).collect();
        if !conditions.is_empty() {
            sql += &format!("\nWHERE {}", conditions.join("\n  AND "));
        }
        sql
    }

    pub(crate) fn relation(&self, id: &DatasetId) -> String {
        let relation = match &self.project[id].relation {
            Relation::Table(table) => literal::name(table),
            Relation::Select(select) => format!("({select})"),
        };
        format!("{relation} AS {}", literal::name(id.as_str()))
    }

    /// Every table of every statement is read through this, as if it had no other rows.
    fn visible(&self, id: &DatasetId) -> impl Iterator<Item = String> {
        // SQLite takes every subquery for a small one, and would go through all permitted rows by
        // their parent's index rather than through the period's. It cannot with `IS TRUE`.
        let has_period = matches!(self.plan.query(), Query::Aggregation(query)
            if query.time.as_ref().is_some_and(|time| time.window.is_some()));
        let permit = self.plan.permit(id).map(|it| self.permit(it, id));
        let permit = permit.map(|it| if has_period { format!("({it}) IS TRUE") } else { it });
        self.always(id).into_iter().chain(permit)
    }

    pub(crate) fn always(&self, id: &DatasetId) -> Option<String> {
        self.project[id].condition.as_ref().map(|condition| self.expression(condition, id))
    }

    pub fn field(&self, id: &FieldId) -> String {
        let field = &self.project[id];
        let sql = self.expression(&field.expression, &field.dataset);
        // An expression such as CASE … ELSE gives a value even where the join found no row.
        match self.matched(&field.dataset).filter(|_| !field.expression.is_name()) {
            Some(matched) => format!("CASE WHEN {matched} THEN {sql} END"),
            None => sql,
        }
    }

    /// What stands in place of a masked field, whose column is then not read at all.
    pub fn mask(&self, id: &FieldId) -> Option<String> {
        self.plan.masks(id).then(|| match self.matched(&self.project[id].dataset) {
            Some(matched) => format!("CASE WHEN {matched} THEN {MASK} END"),
            None => MASK.into(),
        })
    }

    /// A measure as a number, even if its column stores digits as text.
    pub fn number(&self, id: &FieldId) -> String {
        format!("CAST(NULLIF({}, '') AS NUMERIC)", self.field(id))
    }

    /// True where the join to this dataset found a row. The rows' own dataset has no join.
    fn matched(&self, id: &DatasetId) -> Option<String> {
        let hop = self.joins.iter().find(|hop| hop.to == *id)?;
        let (many, one) = self.project.joins[hop.join].on.first()?;
        let key = &self.project[if hop.to_many { many } else { one }];
        Some(format!("{} IS NOT NULL", self.expression(&key.expression, id)))
    }

    /// In brackets unless it is a name. Columns are those of `dataset`.
    pub fn expression(&self, expression: &Expression, dataset: &DatasetId) -> String {
        let tree = in_dialect(self.tree(expression, dataset));
        if expression.is_name() { tree.to_string() } else { format!("({tree})") }
    }

    /// The expression with SQL in place of each name.
    pub fn tree(&self, expression: &Expression, dataset: &DatasetId) -> Expr {
        expression.with_names(|reference| match reference {
            Reference::Field(field) => self.field(field),
            // Unqualified, a quoted name that is no column would silently become text.
            Reference::Column(column) => {
                format!("{}.{}", literal::name(dataset.as_str()), literal::name(column))
            }
        })
    }

    pub fn filter(&self, filter: &Filter) -> String {
        let sql = match &filter.condition {
            Condition::Named(id) => self.expression(&self.project[id].condition, self.dataset),
            Condition::Related(id) => self.matched(id).unwrap_or_else(|| "1".into()),
            Condition::Counted(id) => match &self.project[id].condition {
                Some(condition) => self.expression(condition, self.dataset),
                None => "1".into(),
            },
            Condition::Any(filters) => {
                format!(
                    "({})",
                    filters.iter().map(|it| self.filter(it)).collect::<Vec<_>>().join(" OR ")
                )
            }
            Condition::Field(id, test) => self.test(id, test),
        };
        // NOT would also drop the rows where the condition is NULL.
        if filter.negated { format!("NOT COALESCE({sql}, 0)") } else { sql }
    }

    fn test(&self, id: &FieldId, test: &Test) -> String {
        let field = self.field(id);
        match test {
            Test::OneOf(values) => format!("{field} IN ({})", literal::list(values)),
            Test::Number(Bound::Compare(comparison, limit)) => {
                format!("{} {} {limit}", self.number(id), comparison.symbol())
            }
            Test::Number(Bound::Between(low, high)) => {
                format!("{} BETWEEN {low} AND {high}", self.number(id))
            }
            Test::Mean(comparison) => {
                let all = Rows { dataset: &self.project[id].dataset, joins: &[], ..*self };
                let mean = format!("SELECT AVG({})\n{}", all.number(id), all.clauses([]));
                format!("{} {} (\n{mean}\n)", self.number(id), comparison.symbol())
            }
            Test::Text(how, needle) => format!("{field} {}", literal::pattern(*how, needle)),
            Test::Present if self.project[id].role == FieldRole::Measure => {
                format!("{} <> 0", self.number(id))
            }
            Test::Present => format!("{field} <> ''"),
        }
    }
}

/// A portable expression, as SQLite must be given it.
pub fn in_dialect(mut tree: Expr) -> Expr {
    let _ = visit_expressions_mut(&mut tree, |node| {
        if let Ok(Some(function)) = Portable::of(node) {
            *node = Expr::Identifier(Ident::new(functions::sql(&function)));
        }
        // SQLite would drop the remainder when it divides two integers.
        if let Expr::BinaryOp { left, op: BinaryOperator::Divide, right } = node
            && !matches!(&**right, Expr::Value(number) if number.to_string().contains('.'))
        {
            **left = Expr::Identifier(Ident::new(format!("{left} * 1.0")));
        }
        ControlFlow::<()>::Continue(())
    });
    tree
}
