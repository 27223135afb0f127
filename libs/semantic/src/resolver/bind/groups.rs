//! Binds groups, time and rankings.

use std::ops::Range;

use super::{Binder, Meaning};
use crate::project::{FieldId, FieldRole, FormatKind, Formula, Function};
use crate::proposal::{Binding, Condition, Filter, Group, Measure, Ranking, Test};
use crate::resolver::Stop;
use crate::resolver::grammar::{GroupPhrase, Grouped, Mention};
use crate::say;
use crate::time::{Grain, Window};

/// The grain of a trend that names none: enough points to see a shape, few enough to read.
pub fn trend_grain(period: Option<&Window>) -> Grain {
    let days = period.and_then(|window| Some((window.end? - window.start?).get_days()));
    if days.is_some_and(|days| days <= 62) { Grain::Day } else { Grain::Month }
}

impl Binder<'_> {
    /// Enters the groups, and returns them in the sentence's order.
    pub(super) fn groups(&mut self) -> Result<Vec<Group>, Stop> {
        let mut groups = Vec::new();
        for phrase in &self.sentence.groups {
            let group = self.group(phrase)?;
            self.enter(&phrase.spans, Binding::Group(group.clone()));
            groups.push(group);
        }
        let has_grain = groups.iter().any(|group| matches!(group, Group::Time(_)));
        if let Some(trend) = self.sentence.trend.as_ref().filter(|_| !has_grain) {
            let inherited = self
                .earlier()
                .find_map(|it| if let Binding::Period(it) = it { Some(*it) } else { None });
            let period = self.sentence.period.as_ref().map_or(inherited, |(window, _)| *window);
            self.enter(
                std::slice::from_ref(trend),
                Binding::Group(Group::Time(trend_grain(period.as_ref()))),
            );
        }
        Ok(groups)
    }

    fn group(&self, phrase: &GroupPhrase) -> Result<Group, Stop> {
        let project = self.project;
        let noun = match &phrase.by {
            Grouped::Time(grain) => return Ok(Group::Time(*grain)),
            Grouped::Noun(noun) => noun,
        };
        let fields = noun.fields_in(&[FieldRole::Dimension, FieldRole::Id], project);
        // A dataset's name wins over its own fields, and over ids that only point at it.
        let fields = fields.into_iter().filter(|id| !noun.datasets.contains(&project[id].dataset));
        let groups =
            noun.datasets.iter().cloned().map(Group::Dataset).chain(fields.map(Group::Field));
        let nearest = self.nearest(groups.collect(), |group| {
            group.dataset(project).unwrap_or(&self.bases[0]).clone()
        });
        let meanings = nearest.into_iter().map(|group| Meaning {
            label: self.describer.binding(&Binding::Group(group.clone())).1,
            value: group,
        });
        self.one_of(&phrase.spans, meanings.collect())
    }

    pub(super) fn time(&mut self) -> Result<(), Stop> {
        if let Some((window, span)) = &self.sentence.period {
            self.enter(
                std::slice::from_ref(span),
                window.map_or(Binding::AllTime, Binding::Period),
            );
        }
        let dated = self
            .bindings()
            .chain(self.earlier())
            .any(|it| matches!(it, Binding::Period(_) | Binding::Group(Group::Time(_))));
        match &self.sentence.time_field {
            Some(mention) => self.named_time(mention, dated),
            None if dated => self.time_of_mentioned_children(),
            None => Ok(()),
        }
    }

    fn named_time(
        &mut self,
        Mention { noun, span, doubtful }: &Mention,
        dated: bool,
    ) -> Result<(), Stop> {
        let project = self.project;
        let spans = std::slice::from_ref(span);
        let fields = self
            .nearest(noun.fields_in(&[FieldRole::Time], project), |id| project[id].dataset.clone());
        let field = self.one_of(spans, fields.into_iter().map(time_meaning).collect())?;
        let is_usual = self.bases.iter().all(|base| project.default_times(base) == [&field]);
        let subject = Binding::Subject(project[&field].dataset.clone());
        let filter =
            Filter { condition: Condition::Field(field.clone(), Test::Present), negated: false };
        let binding = if dated {
            Binding::TimeField(field)
        } else if is_usual {
            subject
        } else if *doubtful {
            // "Orders shipped to Spain" may or may not count those that have not left yet.
            let only =
                Meaning { label: self.describer.filter(&filter), value: Binding::Filter(filter) };
            let (language, name) = (self.describer.language, self.describer.field(&field));
            let all = Meaning {
                label: say!(
                    language,
                    "all, whether or not they have a {name}",
                    "全部，不论有没有{name}"
                ),
                value: subject,
            };
            self.one_of(spans, vec![only, all])?
        } else {
            Binding::Filter(filter)
        };
        self.enter(spans, binding);
        Ok(())
    }

    /// In "customers with orders in May", it may be the orders that are in May.
    fn time_of_mentioned_children(&mut self) -> Result<(), Stop> {
        let project = self.project;
        for Mention { noun, span, .. } in &self.sentence.mentions {
            let children =
                noun.datasets.iter().filter(|id| matches!(self.distance(id), Some((true, _))));
            let theirs: Vec<_> = children.flat_map(|id| project.default_times(id)).collect();
            let mut fields = theirs.clone();
            fields.extend(
                self.bases
                    .iter()
                    .flat_map(|base| project.default_times(base))
                    .filter(|it| !theirs.contains(it)),
            );
            fields.dedup();
            if !theirs.is_empty() {
                let spans = std::slice::from_ref(span);
                let field =
                    self.one_of(spans, fields.into_iter().cloned().map(time_meaning).collect())?;
                self.enter(spans, Binding::TimeField(field));
                break;
            }
        }
        Ok(())
    }

    pub(super) fn ranking(
        &mut self,
        ranked_by: Option<Measure>,
        groups: &[Group],
    ) -> Result<(), Stop> {
        let Some(phrase) = &self.sentence.ranking else { return Ok(()) };
        let measures = |bindings: &mut dyn Iterator<Item = &Binding>| -> Vec<Measure> {
            bindings
                .filter_map(
                    |it| if let Binding::Measure(it) = it { Some(it.clone()) } else { None },
                )
                .collect()
        };
        let earlier_ranking = self
            .earlier()
            .find_map(|it| if let Binding::Ranking(it) = it { Some(it.clone()) } else { None });
        let mut candidates =
            ranked_by.map_or_else(|| measures(&mut self.bindings()), |measure| vec![measure]);
        if candidates.is_empty() {
            candidates = earlier_ranking
                .as_ref()
                .map_or_else(|| measures(&mut self.earlier()), |it| vec![it.measure.clone()]);
        }
        let meanings = candidates
            .into_iter()
            .map(|it| Meaning { label: self.describer.measure(&it), value: it });
        let measure = self.one_of(&phrase.spans, meanings.collect())?;
        let within = match phrase.subject {
            Some(subject) => (groups.iter().enumerate())
                .filter(|(at, _)| *at != subject)
                .map(|(_, it)| it.clone())
                .collect(),
            None if groups.is_empty() => earlier_ranking.map(|it| it.within).unwrap_or_default(),
            None => Vec::new(),
        };
        let descending = phrase.descending
            != (phrase.by_merit && self.lower_is_better(&measure, &phrase.spans)?);
        self.enter(
            &phrase.spans,
            Binding::Ranking(Ranking { measure, descending, limit: phrase.limit, within }),
        );
        Ok(())
    }

    /// More is taken to be better for totals and counts. A rate or an average can go either way.
    fn lower_is_better(&self, measure: &Measure, spans: &[Range<usize>]) -> Result<bool, Stop> {
        let known = match measure {
            Measure::Metric(id) => {
                let metric = &self.project[id];
                let adds_up =
                    matches!(metric.format.kind, FormatKind::Amount | FormatKind::Integer)
                        || matches!(metric.formula, Formula::Term(_))
                            && metric
                                .aggregates
                                .iter()
                                .all(|it| it.function == Function::Sum || it.function.counts());
                metric.lower_is_better.or(adds_up.then_some(false))
            }
            Measure::Count(_) | Measure::Aggregate(Function::Sum | Function::CountDistinct, _) => {
                Some(false)
            }
            Measure::Aggregate(..) | Measure::Own(_) => None,
        };
        let (language, name) = (self.describer.language, self.describer.measure(measure));
        let meanings = vec![
            Meaning {
                value: false,
                label: say!(language, "a higher {name} is better", "{name}越高越好"),
            },
            Meaning {
                value: true,
                label: say!(language, "a lower {name} is better", "{name}越低越好"),
            },
        ];
        known.map_or_else(|| self.one_of(spans, meanings), Ok)
    }
}

fn time_meaning(field: FieldId) -> Meaning<FieldId> {
    Meaning { label: field.to_string(), value: field }
}
