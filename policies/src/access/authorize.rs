//! The only way from a logical query to something that can be rendered as SQL.

use askgraph_semantic::issue::Issue;
use askgraph_semantic::plan::Plan;
use askgraph_semantic::project::{ColumnRule, DatasetId, FieldId, Hop, Project};
use askgraph_semantic::proposal::Filter;
use askgraph_semantic::query::{Aggregated, Aggregation, Key, Query, Time};
use askgraph_semantic::say;

use super::origins::is_computed_from;
use super::{Permit, Scope};

/// A query that its caller may run, with the rules that it runs under. It is neither serializable
/// nor constructible elsewhere, so each execution authorizes anew with today's rights.
pub struct AuthorizedPlan<'a> {
    pub(super) scope: &'a Scope<'a>,
    pub(super) query: &'a Query,
}

/// Binds a query to the rights of a scope. Value lookups come this way too.
///
/// It judges the query alone, and so holds whatever was done to the state that it came from.
pub fn authorize<'a>(query: &'a Query, scope: &'a Scope<'a>) -> Result<AuthorizedPlan<'a>, Issue> {
    let allows = |scope: &Scope| {
        scope.may_read(query.dataset(scope.project))
            && match query {
                Query::Aggregation(query) => scope.may_aggregate(query),
                Query::TimeSpan { field, .. }
                | Query::NotNumber { field }
                | Query::Filled { field, .. }
                | Query::Values { field, .. }
                | Query::ValuesIn { field, .. } => scope.may_use(field),
                // It reads only what a join would, and returns no value.
                Query::Repeats(_) => true,
                Query::Disagreement { joins, filters: (first, second), .. } => {
                    scope.may_select(joins, [first].into_iter().chain(second), &None)
                }
            }
    };
    if allows(scope) {
        Ok(AuthorizedPlan { scope, query })
    } else {
        Err(scope.refusal_of("", allows))
    }
}

impl<'a> AuthorizedPlan<'a> {
    pub fn project(&self) -> &'a Project {
        self.scope.project
    }

    pub fn query(&self) -> &'a Query {
        self.query
    }

    /// What a row of the dataset must meet, wherever the statement reads one.
    pub fn permit(&self, dataset: &DatasetId) -> Option<&Permit<'a>> {
        self.scope.rows.permits.get(dataset)
    }

    /// The value of an attribute that a row rule names. A scope has them all.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.scope.attribute(name).map(String::as_str)
    }

    /// Whether any role hides or masks the field, in which case its values are stored for no one.
    pub fn is_sensitive(&self, field: &FieldId) -> bool {
        let mut ruled = self.project().roles.values().flat_map(|role| role.columns.keys());
        ruled.any(|ruled| is_computed_from(self.project(), field, ruled))
    }

    /// Whether a mask stands in place of the field's values.
    pub fn masks(&self, field: &FieldId) -> bool {
        self.scope.masks(field)
    }
}

impl Scope<'_> {
    pub fn check_plan(&self, plan: &Plan) -> Result<(), Issue> {
        plan.queries().try_for_each(|query| authorize(&query, self).map(drop))
    }

    /// What an answer must say about the rules that it was computed under.
    pub fn notices(&self, plan: &Plan) -> Vec<String> {
        let queries = plan.aggregations.iter();
        let mut read = queries.clone().flat_map(|query| {
            let hops = query.joins.iter().chain(query.without.iter().flat_map(|it| &it.joins));
            hops.map(|hop| &hop.to).chain([&query.dataset])
        });
        let restricted = read.any(|dataset| self.rows.permits.contains_key(dataset));
        self.rule_notices(restricted, queries.flat_map(shown).any(|field| self.masks(field)))
    }

    pub fn rule_notices(&self, restricted: bool, masked: bool) -> Vec<String> {
        let restricted = restricted.then(|| {
            say!(
                self.language,
                "This is restricted to the rows that your role may see.",
                "结果受权限限制，只包含你的角色可见的记录。"
            )
        });
        let masked = masked.then(|| {
            say!(
                self.language,
                "Restricted columns are masked for your role.",
                "受权限限制的列已脱敏。"
            )
        });
        restricted.into_iter().chain(masked).collect()
    }

    pub(super) fn masks(&self, field: &FieldId) -> bool {
        self.columns.get(field) == Some(&ColumnRule::Mask)
    }

    fn may_aggregate(&self, query: &Aggregation) -> bool {
        let project = self.project;
        let is_key = |field: &FieldId| query.keys.contains(&Key::Field(field.clone()));
        let may_group = |key: &Key| match key {
            Key::Field(field) if query.listing => self.may_show(field),
            Key::Field(field) => self.may_show_among(field, is_key),
            Key::Time(_) => true,
        };
        let may_compute = |aggregated: &Aggregated| match aggregated {
            Aggregated::Own(field) => self.may_show(field),
            // A list would give each row's part of the aggregate.
            _ if query.listing => false,
            Aggregated::OfMetric(metric, _) => {
                self.may_use_all(aggregated.fields(project))
                    && self.is_part_of_a_granted_metric(metric, &query.conditions_of)
            }
            Aggregated::Field(function, field) => self.may_take(*function, field),
            Aggregated::Rows => self.may_count(&query.dataset),
            Aggregated::CountIn(average) => {
                query.aggregates.contains(average) && self.may_count(&query.dataset)
            }
        };
        let conditions = query.conditions_of.iter().flat_map(|id| &project[id].condition);
        self.may_select(&query.joins, &query.filters, &query.time)
            && query.without.iter().all(|it| self.may_select(&it.joins, &it.filters, &it.time))
            && self.may_use_all(conditions.flat_map(|condition| &condition.fields))
            && query.keys.iter().all(may_group)
            && query.aggregates.iter().all(may_compute)
            && !self.spells_out_a_withheld_metric(&shown(query).collect::<Vec<_>>())
    }

    /// A masked field may stand beside its dataset's whole key, where it splits no group.
    pub(super) fn may_show_among(
        &self,
        field: &FieldId,
        is_grouped: impl Fn(&FieldId) -> bool,
    ) -> bool {
        let key = &self.project[&self.project[field].dataset].key;
        self.may_use(field)
            || self.may_show(field)
                && !key.is_empty()
                && key.iter().all(|part| is_grouped(part) && self.may_use(part))
    }

    fn may_select<'f>(
        &self,
        joins: &[Hop],
        filters: impl IntoIterator<Item = &'f Filter>,
        time: &Option<Time>,
    ) -> bool {
        joins.iter().all(|hop| self.may_read(&hop.to))
            && filters.into_iter().all(|filter| self.may_filter(filter))
            && time.iter().all(|time| self.may_use(&time.field))
    }

    pub(super) fn may_filter(&self, Filter { condition, .. }: &Filter) -> bool {
        self.may_use_all(condition.fields(self.project))
            && condition.datasets(self.project).into_iter().all(|it| self.may_read(it))
    }
}

/// The fields whose own values come back.
fn shown(query: &Aggregation) -> impl Iterator<Item = &FieldId> {
    let keys = query.keys.iter().filter_map(|key| match key {
        Key::Field(field) => Some(field),
        Key::Time(_) => None,
    });
    keys.chain(query.aggregates.iter().filter_map(|aggregated| match aggregated {
        Aggregated::Own(field) => Some(field),
        _ => None,
    }))
}
