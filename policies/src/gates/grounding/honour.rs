//! Whether a cue of the question shapes the contract as it should.

use askgraph_semantic::project::{DatasetId, FieldRole, Function, Sense};
use askgraph_semantic::proposal::{
    Baseline, Binding, Bound, Condition, Entry, Filter, Group, Measure, Origin, Test,
};
use askgraph_semantic::resolver::{Cue, CueKind, Hit};

use super::{Ground, uses};

impl Ground<'_> {
    pub(super) fn is_honoured(&self, at: usize) -> bool {
        let (cue, contract) = (&self.cues[at], self.case.contract);
        let project = self.case.describer.project;
        let any = |test: &dyn Fn(&Binding) -> bool| self.entries().any(|it| test(&it.binding));
        let splits_things = contract.groups.iter().any(|it| !matches!(it, Group::Time(_)));
        let computes = |wanted: &[Function]| {
            any(&|binding| {
                uses::function(binding).is_some_and(|it| wanted.contains(&it))
                    || matches!(uses::measure(binding), Some(Measure::Metric(id))
                        if project.is_made_of(id, wanted))
            })
        };
        match &cue.kind {
            _ if cue.is_connective() => true,
            CueKind::Name(senses) => {
                senses.iter().any(|sense| self.is_used(sense, self.is_grouped_by(at)))
            }
            CueKind::Average => {
                computes(&[Function::Average])
                    || any(&|it| uses::tests(it).any(|test| matches!(test, Test::Mean(_))))
            }
            // "How many units" asks for a sum, but never for a list.
            CueKind::Count => {
                let counts = self.target(at, false).is_none_or(|next| self.is_counted(next));
                contract.across.is_some() || contract.rows_of.is_none() && counts
            }
            CueKind::Distinct => {
                computes(&[Function::CountDistinct, Function::Count])
                    || contract.measures.is_empty()
            }
            CueKind::Grain(grain) => contract.grains().any(|it| grain.is_none_or(|own| own == it)),
            CueKind::Earlier(unit) => match (unit, contract.baseline) {
                (Some(unit), baseline) => baseline == Some(Baseline::Back(*unit, 1)),
                (None, baseline) => baseline.is_some(),
            },
            // "Which products fell" is a condition on the change, which a ledger cannot hold.
            CueKind::Growth { .. } => {
                let ranks_it = contract.ranking.as_ref().is_some_and(|it| it.by.is_some());
                contract.baseline.is_some() && (ranks_it || !splits_things)
            }
            CueKind::Versus
                if matches!(self.target(at, false), Some(Cue { kind: CueKind::Value(_), .. })) =>
            {
                self.lists_apart()
            }
            CueKind::Versus => {
                contract.baseline.is_some() || splits_things || contract.measures.len() > 1
            }
            CueKind::Separately => {
                self.lists_apart() && (splits_things || contract.measures.len() > 1)
            }
            CueKind::Share { percent } => {
                contract.share.is_some() || *percent && contract.baseline.is_some()
            }
            CueKind::Running => contract.running_total,
            CueKind::AllTime => contract.period.is_none(),
            CueKind::Traded => any(&|binding| match (binding, uses::measure(binding)) {
                (_, Some(Measure::Count(id))) => !project.has_names(id),
                (_, Some(measure)) => !matches!(measure, Measure::Own(_)),
                (Binding::Without(_), _) => true,
                _ => uses::filters(binding).iter().any(|filter| {
                    filter.condition.datasets(project).iter().any(|it| !project.has_names(it))
                }),
            }),
            _ => self.covering(cue).any(|entry| self.is_held_by(at, entry)),
        }
    }

    fn covering<'s>(&'s self, cue: &'s Cue) -> impl Iterator<Item = &'s Entry> {
        self.entries().filter(|it| it.origin == Origin::Question && cue.lies_in(&it.spans))
    }

    /// The cues that only the entry around them can honour.
    fn is_held_by(&self, at: usize, entry: &Entry) -> bool {
        let (cue, binding) = (&self.cues[at], &entry.binding);
        let (bounds, filters) = (uses::bounds(binding), uses::filters(binding));
        let is_number = |number: f64| self.is_number(cue, number);
        let is_text = uses::tests(binding)
            .any(|test| matches!(test, Test::Text(_, text) if self.spells(cue, text)));
        match (&cue.kind, binding) {
            _ if is_text => true,
            (
                CueKind::Period { window, .. },
                Binding::Period(own) | Binding::Baseline(Baseline::Period(own)),
            ) => window.is_some() && (own.start.is_some() || own.end.is_some()),
            (CueKind::Number { value, .. }, Binding::Ranking(ranking)) => {
                ranking.limit.map(|limit| limit as f64) == Some(*value)
            }
            (CueKind::Number { .. } | CueKind::Period { .. }, _) => {
                bounds.iter().flat_map(|bound| uses::ends(*bound)).any(is_number)
                    && self.stands_by_its_name(at, entry)
            }
            (CueKind::Value(hits), _) => {
                filters.iter().any(|filter| holds(filter, hits)) && self.keeps_its_list(at, entry)
            }
            (CueKind::Not { after }, _) => {
                let target = self.target(at, *after).filter(|it| it.lies_in(&entry.spans));
                target.is_some_and(|target| self.negates(entry, target))
            }
            (CueKind::Empty, _) => self.negates(entry, cue),
            (CueKind::Compare { comparison, .. }, _) => {
                bounds.iter().any(|it| matches!(it, Bound::Compare(own, _) if own == comparison))
                    || uses::tests(binding).any(|test| *test == Test::Mean(*comparison))
            }
            (CueKind::Between, _) => bounds.iter().any(|it| matches!(it, Bound::Between(..))),
            (CueKind::Match(kind), _) => uses::tests(binding).any(|test| match test {
                Test::Text(own, _) => own == kind,
                _ => false,
            }),
            (CueKind::Extreme { .. } | CueKind::Sorted(_), Binding::Ranking(ranking)) => {
                self.points_to(cue, ranking)
            }
            (CueKind::Extreme { descending, .. }, _) => {
                let wanted = if *descending { Function::Max } else { Function::Min };
                uses::function(binding) == Some(wanted)
            }
            (CueKind::Sorted(descending), Binding::Order(order)) => {
                descending.is_none_or(|it| it == order.descending)
            }
            (CueKind::Or, _) => filters.iter().any(|filter| match &filter.condition {
                Condition::Field(_, Test::OneOf(values)) => values.len() > 1,
                other => matches!(other, Condition::Any(_)),
            }),
            _ => false,
        }
    }

    /// The nearest cue after this one, or `before` it, that says something.
    fn target(&self, at: usize, before: bool) -> Option<&Cue> {
        let says = |cue: &&Cue| !cue.is_connective() && cue.kind != CueKind::Traded;
        match before {
            true => self.cues[..at].iter().rev().find(says),
            false => self.cues[at + 1..].iter().find(says),
        }
    }

    fn negates(&self, entry: &Entry, target: &Cue) -> bool {
        let is_negation = |cue: &&Cue| matches!(cue.kind, CueKind::Not { .. } | CueKind::Empty);
        let is_odd = self.within(entry).filter(is_negation).count() % 2 == 1;
        let negates = |filter: &&Filter| match (&filter.condition, &target.kind) {
            (Condition::Field(_, Test::Present), _) => filter.negated == is_odd,
            (Condition::Field(..), CueKind::Value(hits)) => filter.negated && holds(filter, hits),
            _ => filter.negated,
        };
        match (&entry.binding, &target.kind) {
            (Binding::Without(_), _) => is_odd,
            (binding, _) => uses::filters(binding).iter().any(negates),
        }
    }

    /// In "price over 5 and stock under 3", each number goes with the name on its side of the "and".
    fn stands_by_its_name(&self, at: usize, entry: &Entry) -> bool {
        let is_between =
            uses::bounds(&entry.binding).iter().any(|it| matches!(it, Bound::Between(..)));
        let breaks = |cue: &Cue| !is_between && matches!(cue.kind, CueKind::Pause | CueKind::Or);
        let start = self.cues[..at].iter().rposition(breaks).map_or(0, |it| it + 1);
        let clause = || self.cues[start..].iter().take_while(|cue| !breaks(cue));
        let own = uses::senses(&entry.binding);
        let is_quantity = |cue: &Cue| {
            let project = self.case.describer.project;
            matches!(&cue.kind, CueKind::Name(senses) if senses.iter().all(|sense| match sense {
                Sense::Field(id) => project[id].role == FieldRole::Measure,
                other => matches!(other, Sense::Metric(_)),
            }))
        };
        clause().any(|cue| cue.kind == CueKind::Unknown || own.iter().any(|it| cue.names(it)))
            || !clause().any(is_quantity)
    }

    /// Values of one field that stand in a row are alternatives, and share their "not".
    fn keeps_its_list(&self, at: usize, entry: &Entry) -> bool {
        let CueKind::Value(own) = &self.cues[at].kind else { return true };
        let mut before = self.cues[..at].iter().rev();
        match before.find(|cue| !matches!(cue.kind, CueKind::Pause | CueKind::Or)) {
            // The "to" of "from Paris to Rome" makes two conditions of them.
            Some(last)
                if std::ptr::eq(last, &self.cues[at - 1]) && !self.adjoin(last, &self.cues[at]) =>
            {
                true
            }
            Some(Cue { kind: CueKind::Value(last), .. })
                if last.iter().any(|it| own.iter().any(|hit| hit.field == it.field)) =>
            {
                let has_both = |filter: &&Filter| holds(filter, own) && holds(filter, last);
                uses::filters(&entry.binding).iter().any(has_both)
            }
            _ => true,
        }
    }

    /// Whether each list of values has a row for each of them.
    fn lists_apart(&self) -> bool {
        let contract = self.case.contract;
        contract.filters.iter().all(|filter| match &filter.condition {
            Condition::Field(field, Test::OneOf(values)) if values.len() > 1 && !filter.negated => {
                let dataset = Group::Dataset(self.case.describer.project[field].dataset.clone());
                contract.groups.contains(&Group::Field(field.clone()))
                    || self.case.describer.project.identifies(field)
                        && contract.groups.contains(&dataset)
            }
            other => !matches!(other, Condition::Any(_)),
        })
    }

    fn is_grouped_by(&self, at: usize) -> bool {
        let kind = |at: Option<usize>| Some(&self.cues.get(at?)?.kind);
        let (last, next) = (kind(at.checked_sub(1)), kind(Some(at + 1)));
        let is_narrowed = matches!(next, Some(CueKind::Value(_) | CueKind::Quoted));
        matches!(last, Some(CueKind::By { after: false, .. })) && !is_narrowed
            || matches!(next, Some(CueKind::By { after: true, .. }))
    }

    fn is_counted(&self, cue: &Cue) -> bool {
        let measures = &self.case.contract.measures;
        !matches!(cue.kind, CueKind::Name(_))
            || measures.iter().any(|it| cue.names(&uses::of_measure(it)))
    }

    fn is_used(&self, sense: &Sense, to_split: bool) -> bool {
        let (project, contract) = (self.case.describer.project, self.case.contract);
        let splits = |binding: &Binding| {
            matches!(binding, Binding::Group(_) | Binding::Ranking(_) | Binding::Rows(_))
                || matches!(binding, Binding::Order(_) | Binding::TimeField(_))
        };
        let bindings = self.entries().map(|it| &it.binding).filter(|it| !to_split || splits(it));
        let used: Vec<_> = bindings.flat_map(uses::senses).collect();
        used.contains(sense)
            || match sense {
                Sense::Field(field) => {
                    let dataset = &project[field].dataset;
                    project.identifies(field) && used.contains(&Sense::Dataset(dataset.clone()))
                        || contract.needs_time()
                            && contract.time_field.is_none()
                            && (self.bases().iter())
                                .any(|base| project.default_times(base).contains(&field))
                }
                Sense::Dataset(dataset) if to_split => used
                    .iter()
                    .any(|it| matches!(it, Sense::Field(id) if project[id].dataset == *dataset)),
                Sense::Dataset(dataset) => self.is_on_the_way(dataset, &used),
                Sense::Metric(_) | Sense::Filter(_) => false,
            }
    }

    pub(super) fn bases(&self) -> Vec<DatasetId> {
        let (project, contract) = (self.case.describer.project, self.case.contract);
        let of_measures = contract.measures.iter().flat_map(|it| it.datasets(project));
        of_measures.chain(contract.rows_of.clone()).collect()
    }

    /// Whether the queries read it anyway, to get to what is named.
    fn is_on_the_way(&self, dataset: &DatasetId, used: &[Sense]) -> bool {
        let (project, bases) = (self.case.describer.project, self.bases());
        let mut ends = used.iter().flat_map(|sense| sense.homes(project));
        ends.any(|end| {
            let mut routes = bases.iter().filter_map(|base| project.route(base, &end));
            end == *dataset || routes.any(|route| route.hops.iter().any(|hop| hop.to == *dataset))
        })
    }
}

/// Whether the filter tests for every stored spelling of the value, in one of its fields.
pub(super) fn holds(filter: &Filter, hits: &[Hit]) -> bool {
    let Condition::Field(field, Test::OneOf(values)) = &filter.condition else { return false };
    hits.iter().any(|hit| hit.field == *field && hit.values.iter().all(|it| values.contains(it)))
}
