//! A project's definitions in the source's own names, so that they compare with a query's shape.

use askgraph_semantic::project::{
    DatasetId, Expression, FieldId, FieldRole, Function, MetricId, Project, Reference, Relation,
    Term,
};
use askgraph_semantic::proposal::{Bound, Comparison, Condition, Filter, Group, Measure, Test};

use super::{Column, Columns, Operator, Predicate, Shape};

pub struct Physical<'a> {
    pub project: &'a Project,
    columns: Vec<(Column, &'a FieldId)>,
}

impl<'a> Physical<'a> {
    pub fn of(project: &'a Project) -> Self {
        let bare = Self { project, columns: Vec::new() };
        let each = |id| bare.columns_of(id).into_iter().map(move |column| (column, id));
        Self { project, columns: project.fields.keys().flat_map(each).collect() }
    }

    /// `None` where the dataset is a SELECT.
    pub fn table(&self, dataset: &DatasetId) -> Option<String> {
        let dataset = &self.project[dataset];
        let is_table = matches!(dataset.relation, Relation::Table(_));
        dataset.lineage().tables.first().filter(|_| is_table).cloned()
    }

    pub fn has_table(&self, name: &str) -> bool {
        self.columns.iter().any(|(it, _)| it.table.as_deref() == Some(name))
    }

    pub fn fields_on(&self, column: &Column) -> impl Iterator<Item = &'a FieldId> {
        self.columns.iter().filter(move |(it, _)| it.is(column)).map(|(_, field)| *field)
    }

    pub fn has_column(&self, column: &Column) -> bool {
        self.fields_on(column).next().is_some()
    }

    pub fn is_time(&self, column: &Column) -> bool {
        self.fields_on(column).any(|it| self.project[it].role == FieldRole::Time)
    }

    pub fn columns_of(&self, field: &FieldId) -> Columns {
        let field = &self.project[field];
        let (table, lineage) = (self.table(&field.dataset), self.project[&field.dataset].lineage());
        let names = field.expression.columns().into_iter().flat_map(|it| lineage.behind(&it));
        names.map(|name| Column { table: table.clone(), name }).collect()
    }

    /// Every column that another query may use to make the same groups.
    pub fn columns_of_group(&self, group: &Group) -> Columns {
        let mut fields: Vec<_> = match group {
            Group::Field(field) => vec![field],
            Group::Dataset(dataset) => self.project[dataset].fields.iter().collect(),
            Group::Time(_) => Vec::new(),
        };
        let identified = match group {
            Group::Field(field) if self.project.identifies(field) => {
                Some(&self.project[field].dataset)
            }
            Group::Dataset(dataset) => Some(dataset),
            _ => None,
        };
        for dataset in identified.into_iter() {
            fields.extend(&self.project[dataset].key);
            let joins = self.project.joins.iter().filter(|join| join.to == *dataset);
            fields.extend(joins.flat_map(|join| &join.on).map(|(from, _)| from));
        }
        fields.into_iter().flat_map(|it| self.columns_of(it)).collect()
    }

    fn sql(&self, expression: &Expression, dataset: Option<&DatasetId>) -> String {
        let quoted = |name: &str| format!("\"{}\"", name.replace('"', "\"\""));
        let named = expression.with_names(|reference| match reference {
            Reference::Field(id) => {
                let field = &self.project[id];
                format!("({})", self.sql(&field.expression, Some(&field.dataset)))
            }
            Reference::Column(name) => {
                let table = dataset.and_then(|it| self.table(it)).unwrap_or_default();
                format!("{}.{}", quoted(&table), quoted(name))
            }
        });
        named.to_string()
    }

    fn shape(&self, sql: &str) -> Shape {
        Shape::of(&format!("SELECT {sql}"), self).unwrap_or_default()
    }

    pub fn predicates_in(&self, condition: &Expression) -> Vec<Predicate> {
        self.shape(&self.sql(condition, None)).predicates
    }

    /// The row rules of a user's role, on the datasets that it names.
    pub fn row_rules(&self, user: &str) -> Vec<Predicate> {
        let Some(user) = self.project.users.get(user) else { return Vec::new() };
        let rules = self.project.roles[&user.role].rows.values().map(|rule| {
            user.attributes.iter().fold(self.sql(rule, None), |sql, (name, value)| {
                sql.replace(&format!(":{name}"), &format!("'{}'", value.replace('\'', "''")))
            })
        });
        rules.flat_map(|sql| self.shape(&sql).predicates).collect()
    }

    /// Its aggregates, the tests in its definition, and the tables that it is computed from.
    pub fn measure(&self, measure: &Measure) -> Shape {
        let mut shape = match measure {
            Measure::Metric(id) => self.shape(&self.metric_sql(id).join(", ")),
            _ => Shape::default(),
        };
        shape.aggregates.extend(match measure {
            Measure::Aggregate(function, field) => Some((*function, self.columns_of(field))),
            Measure::Count(_) => Some((Function::Count, Columns::new())),
            Measure::Metric(_) | Measure::Own(_) => None,
        });
        shape.tables =
            measure.datasets(self.project).iter().filter_map(|it| self.table(it)).collect();
        shape
    }

    fn metric_sql(&self, id: &MetricId) -> Vec<String> {
        let metric = &self.project[id];
        let terms = metric.formula.terms().into_iter().flat_map(|term| match term {
            Term::Metric(inner) => self.metric_sql(inner),
            Term::Aggregate(at) => {
                let aggregate = &metric.aggregates[*at];
                vec![aggregate.function.call(&self.sql(&aggregate.argument, None))]
            }
        });
        terms.chain(metric.condition.iter().map(|it| self.sql(it, None))).collect()
    }

    pub fn filter(&self, filter: &Filter) -> Vec<Predicate> {
        let mut all = match &filter.condition {
            Condition::Named(id) => self.predicates_in(&self.project[id].condition),
            Condition::Counted(id) => {
                self.project[id].condition.iter().flat_map(|it| self.predicates_in(it)).collect()
            }
            Condition::Any(filters) => filters.iter().flat_map(|it| self.filter(it)).collect(),
            Condition::Related(_) => Vec::new(),
            Condition::Field(field, test) => {
                let tests = match test {
                    Test::OneOf(values) => {
                        values.iter().map(|it| (Operator::Is, it.to_string())).collect()
                    }
                    Test::Number(bound) => Predicate::limits(*bound),
                    Test::Text(_, text) => vec![(Operator::Like, text.clone())],
                    Test::Present => vec![(Operator::NotNull, String::new())],
                    Test::Mean(_) => Vec::new(),
                };
                let on = |(operator, value)| Predicate {
                    columns: self.columns_of(field),
                    operator,
                    value,
                };
                tests.into_iter().map(on).collect()
            }
        };
        all.iter_mut().for_each(|it| it.operator = it.operator.negated_if(filter.negated));
        all
    }
}

impl Predicate {
    pub fn limits(bound: Bound) -> Vec<(Operator, String)> {
        let limits = match bound {
            Bound::Between(low, high) => vec![(Operator::AtLeast, low), (Operator::AtMost, high)],
            Bound::Compare(Comparison::Above, it) => vec![(Operator::Above, it)],
            Bound::Compare(Comparison::AtLeast, it) => vec![(Operator::AtLeast, it)],
            Bound::Compare(Comparison::Below, it) => vec![(Operator::Below, it)],
            Bound::Compare(Comparison::AtMost, it) => vec![(Operator::AtMost, it)],
            Bound::Compare(Comparison::Equal, it) => vec![(Operator::Is, it)],
        };
        limits.into_iter().map(|(operator, it)| (operator, it.to_string())).collect()
    }
}
