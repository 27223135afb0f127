//! How far an entry goes beyond what its words say.

use std::iter::Sum;
use std::ops::Add;

use askgraph_semantic::project::{FieldId, Function, Sense};
use askgraph_semantic::proposal::{
    Baseline, Binding, Bound, Comparison, Condition, Entry, Filter, Group, Measure, Ranking, Test,
};
use askgraph_semantic::resolver::{Cue, CueKind};
use askgraph_semantic::table::Value;

use super::{Ground, uses};

#[derive(Clone, Copy, Default)]
pub struct Leap {
    /// The parts that only unknown words can stand for.
    pub gaps: usize,
    /// A mistake here would change which rows count without showing in the numbers.
    pub doubtful: bool,
}

pub const NONE: Leap = Leap { gaps: 0, doubtful: false };
const GAP: Leap = Leap { gaps: 1, doubtful: false };
pub const DOUBT: Leap = Leap { gaps: 0, doubtful: true };
const GUESS: Leap = Leap { gaps: 1, doubtful: true };

struct Words<'a> {
    ground: &'a Ground<'a>,
    cues: Vec<&'a Cue>,
}

impl Ground<'_> {
    /// `None` where the words cannot mean it.
    pub(super) fn leap(&self, entry: &Entry) -> Option<Leap> {
        let words = Words { ground: self, cues: self.within(entry).collect() };
        let leap = words.binding(&entry.binding)? + self.among_the_others(entry)?;
        let may_stretch = words.has(|kind| match kind {
            CueKind::Unknown => true,
            CueKind::Compare { names_measure, .. } => *names_measure,
            // These may stand for a measure or a column, but never for a condition.
            CueKind::Hint | CueKind::Traded | CueKind::Extreme { .. } | CueKind::Count => {
                uses::filters(&entry.binding).is_empty()
                    && !matches!(entry.binding, Binding::Without(_) | Binding::Threshold(_))
            }
            CueKind::Grain(None) | CueKind::Earlier(None) | CueKind::Growth { .. } => {
                matches!(entry.binding, Binding::Group(Group::Time(_)) | Binding::Baseline(_))
            }
            _ => false,
        });
        (leap.gaps == 0 || may_stretch).then_some(leap)
    }

    /// The number as the field or measure would hold it.
    pub(super) fn is_number(&self, cue: &Cue, number: f64) -> bool {
        let in_points = matches!(cue.kind, CueKind::Number { percent: true, .. })
            && !self.case.found.in_points.is_empty();
        cue.number().is_some_and(|typed| {
            typed == number || in_points && (typed * 100.0 - number).abs() < 1e-9
        })
    }

    /// Whether the cue's words are this text, with or without quotation marks.
    pub(super) fn spells(&self, cue: &Cue, text: &str) -> bool {
        let mut words = self.words(cue).chars();
        if cue.kind == CueKind::Quoted {
            words.next();
            words.next_back();
        }
        words.as_str().to_lowercase() == text.to_lowercase()
    }

    /// Whether a superlative asks for this ranking's direction.
    pub(super) fn points_to(&self, cue: &Cue, ranking: &Ranking) -> bool {
        let falls = ranking.by.is_some()
            && self.cues.iter().any(|it| matches!(it.kind, CueKind::Growth { falls: true, .. }));
        let lower_is_better = matches!(&ranking.measure, Measure::Metric(id)
            if self.case.describer.project[id].lower_is_better == Some(true));
        match cue.kind {
            CueKind::Extreme { descending, of_merit } => {
                ranking.descending == descending ^ falls ^ (of_merit && lower_is_better)
            }
            CueKind::Sorted(descending) => descending.is_none_or(|it| it == ranking.descending),
            _ => false,
        }
    }
}

impl Words<'_> {
    fn has(&self, test: impl Fn(&CueKind) -> bool) -> bool {
        self.cues.iter().any(|cue| test(&cue.kind))
    }

    fn cued(&self, test: impl Fn(&CueKind) -> bool) -> Leap {
        if self.has(test) { NONE } else { GAP }
    }

    fn named(&self, sense: &Sense) -> Leap {
        let project = self.ground.case.describer.project;
        let names_it = |cue: &&&Cue| {
            cue.names(sense)
                || matches!(sense, Sense::Field(field) if project.identifies(field)
                    && cue.names(&Sense::Dataset(project[field].dataset.clone())))
        };
        match self.cues.iter().find(names_it).map(|cue| &cue.kind) {
            Some(CueKind::Name(senses)) if self.ground.has_a_rival(sense, senses, &self.cues) => {
                DOUBT
            }
            Some(_) => NONE,
            _ => GAP,
        }
    }

    fn binding(&self, binding: &Binding) -> Option<Leap> {
        let contract = self.ground.case.contract;
        Some(match binding {
            Binding::Measure(measure) => self.measure(measure),
            Binding::Group(Group::Time(grain)) => {
                self.cued(|kind| *kind == CueKind::Grain(Some(*grain)))
            }
            Binding::Group(group) => self.group(group),
            Binding::Filter(filter) => self.filter(filter)?,
            Binding::Threshold(it) => self.measure(&it.measure) + self.bound(it.bound)?,
            Binding::Ranking(ranking) => self.ranking(ranking)?,
            Binding::Order(order) => self.cued(|kind| match kind {
                CueKind::Sorted(descending) => descending.unwrap_or(false) == order.descending,
                _ => false,
            }),
            Binding::Rows(id) => self.named(&Sense::Dataset(id.clone())),
            Binding::Without(id) => {
                // Any other condition may be about the missing rows, or about those that lack them.
                let is_alone = contract.filters.is_empty() && contract.period.is_none();
                self.named(&Sense::Dataset(id.clone()))
                    + self.negation()
                    + if is_alone { NONE } else { DOUBT }
            }
            Binding::TimeField(id) => self.named(&Sense::Field(id.clone())),
            // The gate of time holds these against their words.
            Binding::Period(_) => NONE,
            Binding::Baseline(Baseline::Period(earlier)) => {
                contract.period.filter(|own| earlier.start < own.start).map(|_| NONE)?
            }
            Binding::Baseline(Baseline::Back(unit, 1)) => {
                self.cued(|kind| *kind == CueKind::Earlier(Some(*unit)))
            }
            Binding::Share(share) => {
                let parts: Option<Leap> = share.part.iter().map(|it| self.filter(it)).sum();
                // Nothing here shows which conditions make the part, and which the whole.
                let is_clear = share.within.is_empty()
                    && (contract.filters.is_empty() && share.part.len() <= 1);
                parts?
                    + self.cued(|kind| matches!(kind, CueKind::Share { .. }))
                    + if is_clear { NONE } else { DOUBT }
            }
            Binding::RunningTotal => self.cued(|kind| *kind == CueKind::Running),
            Binding::AllTime => self.cued(|kind| *kind == CueKind::AllTime),
            Binding::Across(Function::Sum) => self.cued(|kind| *kind == CueKind::Total),
            Binding::Across(function) => self.function(*function),
            Binding::Baseline(_) | Binding::Subject(_) | Binding::Why(_) | Binding::View(_) => {
                return None;
            }
        })
    }

    fn measure(&self, measure: &Measure) -> Leap {
        let function = match measure {
            // Prices and ages do not add up, unless the question or the project says so.
            Measure::Aggregate(Function::Sum, field)
                if self.ground.case.describer.project.sum_of(field).is_none() =>
            {
                self.cued(|kind| *kind == CueKind::Total)
            }
            Measure::Aggregate(function, _) => self.function(*function),
            _ => NONE,
        };
        self.named(&uses::of_measure(measure)) + function
    }

    fn function(&self, function: Function) -> Leap {
        self.cued(|kind| match (function, kind) {
            (Function::Sum, _) | (Function::Average, CueKind::Average) => true,
            (Function::Count | Function::CountDistinct, CueKind::Count) => true,
            (Function::Max, CueKind::Extreme { descending, .. }) => *descending,
            (Function::Min, CueKind::Extreme { descending, .. }) => !*descending,
            _ => false,
        })
    }

    fn group(&self, group: &Group) -> Leap {
        // "Tea or coffee, respectively" splits by the field that holds them.
        let holds_its_values = matches!(group, Group::Field(field) if self.hits(field).count() > 0);
        let sense = uses::of_group(group).filter(|_| !holds_its_values);
        sense.map_or(NONE, |sense| self.named(&sense))
    }

    fn ranking(&self, ranking: &Ranking) -> Option<Leap> {
        let is_typed = |limit| self.cues.iter().any(|cue| cue.number() == Some(limit as f64));
        if ranking.limit.is_some_and(|limit| limit != 1 && !is_typed(limit)) {
            return None;
        }
        let shown = Binding::Measure(ranking.measure.clone());
        let measure = match self.ground.entries().any(|entry| entry.binding == shown) {
            true => NONE,
            false => self.measure(&ranking.measure),
        };
        let has_direction = self.cues.iter().any(|cue| self.ground.points_to(cue, ranking));
        Some(measure + if has_direction { NONE } else { GAP })
    }

    fn bound(&self, bound: Bound) -> Option<Leap> {
        let is_typed = |end: &f64| self.cues.iter().any(|cue| self.ground.is_number(cue, *end));
        uses::ends(bound).iter().all(is_typed).then(|| match bound {
            Bound::Compare(Comparison::Equal, _) | Bound::Between(..) => NONE,
            Bound::Compare(comparison, _) => self.comparison(comparison),
        })
    }

    fn comparison(&self, wanted: Comparison) -> Leap {
        self.cued(|it| matches!(it, CueKind::Compare { comparison, .. } if *comparison == wanted))
    }

    fn negation(&self) -> Leap {
        if self.has(|it| matches!(it, CueKind::Not { .. } | CueKind::Empty)) { NONE } else { GUESS }
    }

    fn filter(&self, Filter { condition, negated }: &Filter) -> Option<Leap> {
        let (case, project) = (self.ground.case, self.ground.case.describer.project);
        let own = match condition {
            Condition::Field(field, test) => self.test(field, test)?,
            Condition::Named(id) => self.named(&Sense::Filter(id.clone())),
            Condition::Related(id) => self.named(&Sense::Dataset(id.clone())),
            Condition::Counted(_) => return None,
            Condition::Any(filters) => {
                filters.iter().map(|it| self.filter(it)).sum::<Option<Leap>>()?
                    + self.cued(|kind| *kind == CueKind::Or)
            }
        };
        if !negated {
            return Some(own);
        }
        // On children, "not tea" may mean no tea at all, or anything besides tea.
        let mut bases = (case.contract.measures.iter().flat_map(|it| it.datasets(project)))
            .chain(case.contract.rows_of.clone());
        let on_children = bases.any(|base| {
            condition.datasets(project).iter().any(|to| !project.belongs_to(&base, to))
        });
        Some(own + self.negation() + if on_children { DOUBT } else { NONE })
    }

    fn test(&self, field: &FieldId, test: &Test) -> Option<Leap> {
        let named = self.named(&Sense::Field(field.clone()));
        Some(match test {
            Test::OneOf(values) => values.iter().map(|it| self.value(field, it, named)).sum(),
            Test::Number(bound) => named + self.bound(*bound)?,
            Test::Mean(comparison) => {
                named + self.comparison(*comparison) + self.cued(|it| *it == CueKind::Average)
            }
            Test::Text(kind, text) => {
                let typed = self.cues.iter().find(|cue| self.ground.spells(cue, text))?;
                // The text is the one thing that its own unknown words can stand for.
                let own = if typed.kind == CueKind::Unknown { GAP } else { NONE };
                named + own + if self.has(|it| *it == CueKind::Match(*kind)) { NONE } else { DOUBT }
            }
            Test::Present => named,
        })
    }

    fn hits<'s>(&'s self, field: &'s FieldId) -> impl Iterator<Item = (&'s [Value], bool)> {
        let agreements = &self.ground.case.found.agreements;
        self.cues.iter().filter_map(move |cue| {
            let CueKind::Value(hits) = &cue.kind else { return None };
            let hit = hits.iter().find(|hit| hit.field == *field)?;
            let is_settled = |other: &FieldId| {
                agreements.iter().any(|it| it.fields == [field.clone(), other.clone()])
            };
            let is_sole = hits.iter().all(|it| it.field == *field || is_settled(&it.field));
            Some((&hit.values[..], is_sole))
        })
    }

    fn value(&self, field: &FieldId, value: &Value, named: Leap) -> Leap {
        match self.hits(field).find(|(values, _)| values.contains(value)) {
            Some((_, true)) => NONE,
            Some(_) if named.gaps == 0 => named,
            Some(_) => DOUBT,
            None => GUESS,
        }
    }
}

impl Add for Leap {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { gaps: self.gaps + other.gaps, doubtful: self.doubtful || other.doubtful }
    }
}

impl Sum for Leap {
    fn sum<I: Iterator<Item = Self>>(leaps: I) -> Self {
        leaps.fold(NONE, Add::add)
    }
}
