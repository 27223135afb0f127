//! The joined rows that a statement reads, and expressions over one of them.

use std::cell::RefCell;

use askgraph_policies::AuthorizedPlan;
use askgraph_semantic::project::{
    DatasetId, Dialect, Expression, FieldId, FieldRole, Function, Hop, Project, Reference, Relation,
};
use askgraph_semantic::proposal::{Bound, Condition, Filter, Test};
use askgraph_semantic::query::Query;
use sqlparser::ast::Expr;

use crate::layer::{Layer, Term, Terms};
use crate::{Schema, Type, Wanted};

const MASK: &str = "'***'";

pub struct Rows<'a> {
    pub plan: &'a AuthorizedPlan<'a>,
    pub project: &'a Project,
    pub dataset: &'a DatasetId,
    pub joins: &'a [Hop],
    pub dialect: Dialect,
    pub layer: &'a dyn Layer,
    pub schema: &'a Schema,
    /// All that has been looked up in the schema.
    pub wanted: &'a RefCell<Wanted>,
}

impl Rows<'_> {
    /// The FROM and WHERE clauses. Joins are outer, so a row with no match still counts.
    pub fn clauses(&self, conditions: impl IntoIterator<Item = String>) -> String {
        let mut sql = format!("FROM {}", self.relation(self.dataset));
        for hop in self.joins {
            let keys = (self.project.joins[hop.join].on.iter())
                .map(|(many, one)| self.layer.equal(&self.term(many), &self.term(one)));
            let mut visible: Vec<_> = self.visible(&hop.to).collect();
            let mut relation = self.relation(&hop.to);
            // A row rule may hold a subquery, which DataFusion cannot plan in a join's condition.
            if self.dialect == Dialect::DataFusion && self.plan.permit(&hop.to).is_some() {
                let (rules, name) =
                    (std::mem::take(&mut visible), self.layer.name(hop.to.as_str()));
                relation =
                    format!("(SELECT * FROM {relation} WHERE {}) AS {name}", rules.join(" AND "));
            }
            let on: Vec<_> = keys.chain(visible).collect();
            sql += &format!("\nLEFT JOIN {relation} ON {}", on.join(" AND "));
        }
        let conditions: Vec<_> = self.visible(self.dataset).chain(conditions).collect();
        if !conditions.is_empty() {
            sql += &format!("\nWHERE {}", conditions.join("\n  AND "));
        }
        sql
    }

    pub(crate) fn relation(&self, id: &DatasetId) -> String {
        self.wanted.borrow_mut().entry(id.clone()).or_default();
        let relation = match &self.project[id].relation {
            Relation::Table(table) => self.layer.table(table, self.schema.layouts.get(id)),
            Relation::Select(select) => format!("({})", self.layer.select(select)),
        };
        format!("{relation} AS {}", self.layer.name(id.as_str()))
    }

    /// Every table of every statement is read through this, as if it had no other rows.
    fn visible(&self, id: &DatasetId) -> impl Iterator<Item = String> {
        // SQLite takes every subquery for a small one, and would go through all permitted rows by
        // their parent's index rather than through the period's. It cannot with `IS TRUE`.
        let has_period = self.dialect == Dialect::Sqlite
            && matches!(self.plan.query(), Query::Aggregation(query)
            if query.time.as_ref().is_some_and(|time| time.window.is_some()));
        let permit = self.plan.permit(id).map(|it| self.permit(it, id));
        let permit = permit.map(|it| if has_period { format!("({it}) IS TRUE") } else { it });
        self.always(id).into_iter().chain(permit)
    }

    pub(crate) fn always(&self, id: &DatasetId) -> Option<String> {
        self.project[id].condition.as_ref().map(|condition| self.condition(condition, id))
    }

    /// As it is shown, grouped and sorted.
    pub fn field(&self, id: &FieldId) -> String {
        self.layer.key(&self.term(id)).sql
    }

    pub fn term(&self, id: &FieldId) -> Term {
        let field = &self.project[id];
        let term = self.translated(&field.expression, &field.dataset);
        // An expression such as CASE … ELSE gives a value even where the join found no row.
        match self.matched(&field.dataset).filter(|_| !field.expression.is_name()) {
            Some(matched) => Term { literal: None, ..term }
                .written(|sql| format!("CASE WHEN {matched} THEN {sql} END")),
            None => term,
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
    pub fn number(&self, id: &FieldId) -> Term {
        self.layer.number(&self.term(id))
    }

    /// True where the join to this dataset found a row. The rows' own dataset has no join.
    fn matched(&self, id: &DatasetId) -> Option<String> {
        let hop = self.joins.iter().find(|hop| hop.to == *id)?;
        let (many, one) = self.project.joins[hop.join].on.first()?;
        let key = &self.project[if hop.to_many { many } else { one }];
        Some(format!("{} IS NOT NULL", self.translated(&key.expression, id)))
    }

    /// As it is shown, grouped and sorted. Columns are those of `dataset`.
    pub fn expression(&self, expression: &Expression, dataset: &DatasetId) -> String {
        self.layer.key(&self.translated(expression, dataset)).sql
    }

    pub fn condition(&self, expression: &Expression, dataset: &DatasetId) -> String {
        self.layer.condition(&self.translated(expression, dataset))
    }

    /// In brackets unless it is a name.
    pub fn translated(&self, expression: &Expression, dataset: &DatasetId) -> Term {
        let terms = Terms::default();
        let term = self.layer.translate(self.tree(expression, dataset, &terms), &terms);
        if expression.is_name() { term } else { term.written(|sql| format!("({sql})")) }
    }

    /// The expression with one of `terms` in place of each name.
    pub fn tree(&self, expression: &Expression, dataset: &DatasetId, terms: &Terms) -> Expr {
        expression.with_names(|reference| {
            terms.add(match reference {
                Reference::Field(field) => self.term(field),
                Reference::Column(column) => self.column(dataset, column),
            })
        })
    }

    pub fn column(&self, dataset: &DatasetId, name: &str) -> Term {
        self.wanted.borrow_mut().entry(dataset.clone()).or_default().insert(name.to_owned());
        let column = self.layer.column(dataset.as_str(), name, self.schema.layouts.get(dataset));
        let may_be_nan = matches!(column.kind, Type::Float | Type::Decimal);
        if may_be_nan && !self.identifies(dataset, name) {
            self.layer.finite(column)
        } else {
            column
        }
    }

    /// Such a column stays bare, so that its index is used.
    fn identifies(&self, dataset: &DatasetId, column: &str) -> bool {
        let project = self.project;
        let mut joined = project.joins.iter().flat_map(|it| &it.on).flat_map(|(a, b)| [a, b]);
        let is_it = |id: &FieldId| {
            project[id].dataset == *dataset && project[id].expression.sole_column() == Some(column)
        };
        project[dataset].fields.iter().any(|id| project[id].role == FieldRole::Id && is_it(id))
            || joined.any(is_it)
    }

    pub fn filter(&self, filter: &Filter) -> String {
        let sql = match &filter.condition {
            Condition::Named(id) => self.condition(&self.project[id].condition, self.dataset),
            Condition::Related(id) => {
                self.matched(id).unwrap_or_else(|| self.layer.truth(true).into())
            }
            Condition::Counted(id) => match &self.project[id].condition {
                Some(condition) => self.condition(condition, self.dataset),
                None => self.layer.truth(true).into(),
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
        if filter.negated { format!("NOT {}", self.holds(&sql)) } else { sql }
    }

    /// Never NULL.
    pub fn holds(&self, condition: &str) -> String {
        format!("COALESCE({condition}, {})", self.layer.truth(false))
    }

    fn test(&self, id: &FieldId, test: &Test) -> String {
        let field = &self.term(id);
        match test {
            Test::OneOf(values) => self.layer.one_of(field, values),
            Test::Number(Bound::Compare(comparison, limit)) => {
                format!("{} {} {limit}", self.number(id), comparison.symbol())
            }
            Test::Number(Bound::Between(low, high)) => {
                format!("{} BETWEEN {low} AND {high}", self.number(id))
            }
            Test::Mean(comparison) => {
                let all = Rows { dataset: &self.project[id].dataset, joins: &[], ..*self };
                let mean = self.layer.aggregate(Function::Average, &all.number(id));
                let mean = format!("SELECT {mean}\n{}", all.clauses([]));
                format!("{} {} (\n{mean}\n)", self.number(id), comparison.symbol())
            }
            Test::Text(how, needle) => self.layer.contains(field, *how, needle),
            Test::Present if self.project[id].role == FieldRole::Measure => {
                format!("{} <> 0", self.number(id))
            }
            Test::Present => self.layer.is_filled(field),
        }
    }
}
