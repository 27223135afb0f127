//! A role's `metrics` list, and the plain aggregates that would get around it.

use askgraph_semantic::project::{
    Aggregate, DatasetId, FieldId, FieldRole, Formula, Function, MetricId, Term,
};
use indexmap::IndexSet;

use super::Scope;
use super::origins::is_computed_from;

impl<'a> Scope<'a> {
    pub(super) fn may_ask_for(&self, metric: &MetricId) -> bool {
        self.granted().is_none_or(|granted| granted.contains(metric)) && self.may_compute(metric)
    }

    fn may_compute(&self, id: &MetricId) -> bool {
        let metric = &self.project[id];
        self.may_use_all(metric.condition.iter().flat_map(|condition| &condition.fields))
            && metric.formula.terms().into_iter().all(|term| match term {
                Term::Aggregate(at) => self.may_use_all(&metric.aggregates[*at].argument.fields),
                Term::Metric(inner) => self.may_compute(inner),
            })
    }

    /// Whether a granted metric computes this one's aggregates under exactly these conditions.
    pub(super) fn is_part_of_a_granted_metric(
        &self,
        part: &MetricId,
        conditions_of: &[MetricId],
    ) -> bool {
        self.granted().is_none_or(|all| all.iter().any(|it| self.leads_to(it, part, conditions_of)))
    }

    fn leads_to(&self, id: &MetricId, part: &MetricId, conditions_of: &[MetricId]) -> bool {
        let metric = &self.project[id];
        let rest = match (&metric.condition, conditions_of) {
            (None, all) => all,
            (Some(_), [first, rest @ ..]) if first == id => rest,
            _ => return false,
        };
        let inner = |term: &Term| matches!(term, Term::Metric(it) if self.leads_to(it, part, rest));
        id == part && rest.is_empty() || metric.formula.terms().into_iter().any(inner)
    }

    /// Any function is refused, since an average and a count give the sum.
    pub(super) fn may_take(&self, function: Function, field: &FieldId) -> bool {
        let project = self.project;
        let is_this =
            |it: &Aggregate| it.function == function && it.argument.sole_field() == Some(field);
        let feeds = |withheld: &Aggregate| {
            withheld.argument.fields.iter().any(|input| {
                is_computed_from(project, field, input) || is_computed_from(project, input, field)
            })
        };
        let dataset = &project[field].dataset;
        let counts_rows = function == Function::Count
            || function.counts() && project[dataset].key.contains(field);
        self.may_use(field)
            && (self.granted_whole(dataset).into_iter().any(is_this)
                || !self.withheld_near(dataset).into_iter().any(feeds)
                    && (!counts_rows || self.may_count(dataset)))
    }

    pub(super) fn may_count(&self, dataset: &DatasetId) -> bool {
        let project = self.project;
        let counts_keys = |it: &Aggregate| {
            let key = &project[&it.dataset].key;
            it.argument.sole_field().is_some_and(|field| match it.function {
                Function::Count => key.contains(field),
                Function::CountDistinct => *key == [field.clone()],
                _ => false,
            })
        };
        let counts_rows = |it: &Aggregate| {
            project[&it.dataset].relation == project[dataset].relation
                && (it.function == Function::Count || counts_keys(it))
        };
        self.may_read(dataset)
            && (self
                .granted_whole(dataset)
                .into_iter()
                .any(|it| it.dataset == *dataset && counts_keys(it))
                || !self.withheld_near(dataset).into_iter().any(counts_rows))
    }

    /// Whether these fields, shown row by row, are all that a withheld sum or average is made of.
    pub(super) fn spells_out_a_withheld_metric(&self, shown: &[&FieldId]) -> bool {
        let project = self.project;
        let is_shown = |input| shown.iter().any(|field| is_computed_from(project, field, input));
        let withheld = shown.iter().flat_map(|field| self.withheld_near(&project[*field].dataset));
        withheld.filter(|it| !it.function.counts()).any(|it| {
            let fields = it.argument.fields.iter();
            let mut inputs = fields.filter(|id| project[*id].role == FieldRole::Measure).peekable();
            inputs.peek().is_some() && inputs.all(is_shown)
        })
    }

    /// `None` where neither the role nor the agent has a list.
    fn granted(&self) -> Option<&IndexSet<MetricId>> {
        self.reach.metrics.as_deref()
    }

    /// The aggregates over the dataset's tables that the role may have as they are.
    fn granted_whole(&self, near: &DatasetId) -> Vec<&'a Aggregate> {
        let Some(granted) = self.granted() else { return Vec::new() };
        let whole = self.project.aggregates_near(near).into_iter().filter(|(id, metric, _)| {
            matches!(metric.formula, Formula::Term(Term::Aggregate(_)))
                && metric.condition.is_none()
                && !metric.balance
                && granted.contains(*id)
        });
        whole.map(|(.., aggregate)| aggregate).collect()
    }

    /// The aggregates of the other metrics, less those that the role has anyway.
    pub(super) fn withheld(&self) -> impl Iterator<Item = &'a Aggregate> {
        self.project.metrics.iter().flat_map(move |(id, metric)| {
            metric.aggregates.iter().filter(move |it| self.withholds(id, it))
        })
    }

    /// Those of them that are over the dataset's tables.
    fn withheld_near(&self, near: &DatasetId) -> Vec<&'a Aggregate> {
        let all = self.granted().map(|_| self.project.aggregates_near(near)).into_iter().flatten();
        all.filter(|(id, _, it)| self.withholds(id, it)).map(|(.., it)| it).collect()
    }

    fn withholds(&self, metric: &MetricId, aggregate: &Aggregate) -> bool {
        self.granted().is_some_and(|granted| !granted.contains(metric))
            && !self.granted_whole(&aggregate.dataset).into_iter().any(|own| {
                own.function == aggregate.function
                    && own.argument.fields == aggregate.argument.fields
                    && own.argument.to_string() == aggregate.argument.to_string()
            })
    }
}
