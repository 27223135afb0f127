//! What an entry's own words leave open: which of several things it is about.

use askgraph_semantic::contract::Extra;
use askgraph_semantic::project::{DatasetId, FieldRole, Sense};
use askgraph_semantic::proposal::{
    Binding, Bound, Condition, Entry, Group, Measure, Origin, Ranking, Test,
};
use askgraph_semantic::resolver::{Cue, CueKind};

use super::honour::holds;
use super::support::{DOUBT, Leap, NONE};
use super::{Ground, uses};

impl Ground<'_> {
    /// `None` where the rest of the question rules it out.
    pub(super) fn among_the_others(&self, entry: &Entry) -> Option<Leap> {
        match &entry.binding {
            Binding::Filter(_) | Binding::Threshold(_) => {
                (self.is_one_condition(entry) && !self.stands_in_for_a_date(entry)).then_some(NONE)
            }
            Binding::Ranking(ranking) => Some(
                self.ranked_measure(entry, ranking)
                    + self.partition(ranking)?
                    + self.change(ranking)?,
            ),
            Binding::Measure(Measure::Own(_)) => Some(NONE),
            Binding::Measure(_) => {
                Some(if self.is_listed_with_the_last(entry) { NONE } else { DOUBT })
            }
            _ => Some(NONE),
        }
    }

    /// Whether the name could as well be another thing of the same kind, that is no further away.
    pub(super) fn has_a_rival(&self, chosen: &Sense, senses: &[Sense], words: &[&Cue]) -> bool {
        let (project, bases) = (self.case.describer.project, self.bases());
        let distance = |to: &DatasetId| {
            bases.iter().filter_map(|base| Some(project.route(base, to)?.hops.len())).min()
        };
        let is_as_near = |rival: &DatasetId, own: &DatasetId| {
            distance(rival).is_some_and(|it| Some(it) <= distance(own))
        };
        senses.iter().filter(|rival| *rival != chosen).any(|rival| match (rival, chosen) {
            (Sense::Field(rival), Sense::Field(own)) if !senses.iter().any(is_dataset) => {
                let home = &project[own].dataset;
                !words.iter().any(|cue| cue.names(&Sense::Dataset(home.clone())))
                    && is_as_near(&project[rival].dataset, home)
            }
            (Sense::Dataset(rival), Sense::Dataset(own)) => is_as_near(rival, own),
            (Sense::Metric(_), Sense::Metric(_)) | (Sense::Filter(_), Sense::Filter(_)) => true,
            _ => false,
        })
    }

    /// Words that reach into another condition could borrow its field or its "not".
    fn is_one_condition(&self, entry: &Entry) -> bool {
        let (filters, bounds) = (uses::filters(&entry.binding), uses::bounds(&entry.binding));
        let is_text = uses::tests(&entry.binding).any(|test| matches!(test, Test::Text(..)));
        let has_several = filters.len() > 1
            || bounds.iter().any(|it| matches!(it, Bound::Between(..)))
            || uses::tests(&entry.binding)
                .any(|it| matches!(it, Test::OneOf(all) if all.len() > 1));
        let cues: Vec<_> = self.within(entry).collect();
        cues.iter().enumerate().all(|(at, cue)| match &cue.kind {
            CueKind::Value(hits) => is_text || filters.iter().any(|filter| holds(filter, hits)),
            CueKind::Number { .. } => is_text || !bounds.is_empty(),
            CueKind::Pause => has_several || at == 0 || at + 1 == cues.len(),
            _ => true,
        })
    }

    /// "Shipped in March" picks the period's field, and does not just ask that there is a date.
    fn stands_in_for_a_date(&self, entry: &Entry) -> bool {
        let (project, contract) = (self.case.describer.project, self.case.contract);
        uses::filters(&entry.binding).iter().any(|filter| {
            matches!(&filter.condition, Condition::Field(field, Test::Present)
                if project[field].role == FieldRole::Time
                    && !filter.negated
                    && contract.needs_time()
                    && contract.time_field.is_none())
        })
    }

    /// In "sales from new buyers", the second name is a condition and no second column.
    fn is_listed_with_the_last(&self, entry: &Entry) -> bool {
        let start = entry.spans.first().map_or(0, |span| span.start);
        let others = self.entries().filter(|it| {
            it.origin == Origin::Question && matches!(it.binding, Binding::Measure(_))
        });
        let last =
            others.flat_map(|it| &it.spans).filter(|it| it.start < start).map(|it| it.start).max();
        last.is_none_or(|last| {
            self.cues.iter().any(|cue| {
                matches!(cue.kind, CueKind::Pause | CueKind::Versus)
                    && (last..=start).contains(&cue.span.start)
            })
        })
    }

    /// With several measures, its words must hold that one and no other.
    fn ranked_measure(&self, entry: &Entry, ranking: &Ranking) -> Leap {
        let in_its_words = |other: &&Entry| {
            other
                .spans
                .iter()
                .any(|it| entry.spans.iter().any(|own| own.start <= it.start && it.end <= own.end))
        };
        let mut measures = (self.entries().filter(in_its_words))
            .filter_map(|it| {
                if let Binding::Measure(measure) = &it.binding { Some(measure) } else { None }
            })
            .peekable();
        let is_named = self.within(entry).any(|cue| cue.names(&uses::of_measure(&ranking.measure)));
        let is_clear =
            (is_named || measures.peek().is_some()) && measures.all(|it| *it == ranking.measure);
        if self.case.contract.measures.len() == 1 || is_clear { NONE } else { DOUBT }
    }

    /// "In each region" gives every region a ranking of its own.
    fn partition(&self, ranking: &Ranking) -> Option<Leap> {
        let contract = self.case.contract;
        let is_each = |group: &&Group| {
            let mut own =
                self.entries().filter(|it| it.binding == Binding::Group((*group).clone()));
            own.any(|entry| {
                self.cues.windows(2).any(|pair| {
                    matches!(pair[0].kind, CueKind::By { each: true, after: false })
                        && pair[1].lies_in(&entry.spans)
                })
            })
        };
        let each: Vec<_> = contract.groups.iter().filter(is_each).collect();
        let is_as_written =
            each.len() == ranking.within.len() && each.iter().all(|it| ranking.within.contains(it));
        let ranks_rows = contract.rows_of.is_some();
        if ranking.limit.is_none() || contract.groups.len() < 2 && !ranks_rows {
            Some(NONE)
        } else if !each.is_empty() {
            is_as_written.then_some(NONE)
        } else {
            Some(if ranks_rows && ranking.within.is_empty() { NONE } else { DOUBT })
        }
    }

    fn change(&self, ranking: &Ranking) -> Option<Leap> {
        let Some(by) = ranking.by else { return Some(NONE) };
        let is_rate = self.cues.iter().filter_map(|cue| match cue.kind {
            CueKind::Growth { rate, .. } => rate,
            CueKind::Share { percent: true } => Some(true),
            _ => None,
        });
        match is_rate.max() {
            Some(is_rate) => {
                (by == if is_rate { Extra::Growth } else { Extra::Change }).then_some(NONE)
            }
            None => Some(DOUBT),
        }
    }
}

fn is_dataset(sense: &Sense) -> bool {
    matches!(sense, Sense::Dataset(_))
}
