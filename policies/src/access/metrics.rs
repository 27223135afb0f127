//! A role's `metrics` list, and the plain aggregates that would get around it.

use askgraph_semantic::project::{
    Aggregate, DatasetId, FieldId, FieldRole, Formula, Function, MetricId, Term,
};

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
        let counts_rows = function == Function::Count
            || function.counts() && project[&project[field].dataset].key.contains(field);
        self.may_use(field)
            && (self.granted_whole().any(is_this)
                || !self.withheld().any(feeds)
                    && (!counts_rows || self.may_count(&project[field].dataset)))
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
            && (self.granted_whole().any(|it| it.dataset == *dataset && counts_keys(it))
                || !self.withheld().any(counts_rows))
    }

    /// Whether these fields, shown row by row, are all that a withheld sum or average is made of.
    pub(super) fn spells_out_a_withheld_metric(&self, shown: &[&FieldId]) -> bool {
        let project = self.project;
        let is_shown = |input| shown.iter().any(|field| is_computed_from(project, field, input));
        self.withheld().filter(|it| !it.function.counts()).any(|it| {
            let fields = it.argument.fields.iter();
            let mut inputs = fields.filter(|id| project[*id].role == FieldRole::Measure).peekable();
            inputs.peek().is_some() && inputs.all(is_shown)
        })
    }

    /// `None` where neither the role nor the agent has a list.
    fn granted(&self) -> Option<&[MetricId]> {
        self.reach.metrics.as_deref()
    }

    /// The aggregates that the role may have as they are.
    fn granted_whole(&self) -> impl Iterator<Item = &'a Aggregate> {
        self.granted().into_iter().flatten().filter_map(|id| {
            let metric = &self.project[id];
            let Formula::Term(Term::Aggregate(at)) = metric.formula else { return None };
            (metric.condition.is_none() && !metric.balance).then(|| &metric.aggregates[at])
        })
    }

    /// The aggregates of the other metrics, less those that the role has anyway.
    pub(super) fn withheld(&self) -> impl Iterator<Item = &'a Aggregate> {
        let others = self.granted().into_iter().flat_map(|granted| {
            self.project.metrics.iter().filter(move |(id, _)| !granted.contains(id))
        });
        others.flat_map(|(_, metric)| &metric.aggregates).filter(|other| {
            !self.granted_whole().any(|own| {
                own.function == other.function
                    && own.argument.fields == other.argument.fields
                    && own.argument.to_string() == other.argument.to_string()
            })
        })
    }
}
