//! Binds rankings, orders, and figures across the groups.

use std::ops::Range;

use super::groups::{senses, settles};
use super::{Binder, Meaning, groups, measures};
use crate::contract::Extra;
use crate::project::{FieldRole, FormatKind, Formula, Function};
use crate::proposal::{Binding, Group, Measure, Order, Ranking};
use crate::resolver::Stop;
use crate::resolver::grammar::{AcrossPhrase, RankPhrase};
use crate::resolver::words::{BAD, GOOD};
use crate::say;

impl Binder<'_> {
    pub(super) fn ranking(
        &mut self,
        ranked_by: Option<Measure>,
        split_by: &[Group],
    ) -> Result<(), Stop> {
        let Some(phrase) = &self.sentence.ranking else { return Ok(()) };
        let earlier_ranking = self
            .earlier()
            .find_map(|it| if let Binding::Ranking(it) = it { Some(it.clone()) } else { None });
        let mut candidates =
            ranked_by.map_or_else(|| measures(self.bindings()), |measure| vec![measure]);
        if candidates.is_empty() {
            candidates = earlier_ranking
                .as_ref()
                .map_or_else(|| self.earlier_measures(), |it| vec![it.measure.clone()]);
        }
        candidates.dedup();
        // "The names in descending order" has no figure to go by.
        if let ([], None, [group]) = (&candidates[..], phrase.limit, &groups(self.bindings())[..]) {
            let descending = phrase.descending && !phrase.unsaid_direction;
            self.enter(&phrase.spans, Binding::Order(Order { group: group.clone(), descending }));
            return Ok(());
        }
        let meanings = candidates
            .into_iter()
            .map(|it| Meaning { label: self.describer.measure(&it), value: it });
        let measure = self.one_of(&phrase.spans, meanings.collect())?;
        let within = match phrase.subject {
            Some(subject) => (split_by.iter().enumerate())
                .filter(|(_, it)| split_by.get(subject) != Some(*it))
                .map(|(_, it)| it.clone())
                .collect(),
            None if split_by.is_empty() => earlier_ranking.map(|it| it.within).unwrap_or_default(),
            None => Vec::new(),
        };
        let (by, falls) = self.ranked_extra(phrase)?;
        let goes_up = phrase.unsaid_direction && matches!(measure, Measure::Own(_));
        let by_merit = phrase.by_merit && self.lower_is_better(&measure, &phrase.spans)?;
        let descending = phrase.descending ^ by_merit ^ falls ^ goes_up;
        let ranking = Ranking { measure, descending, limit: phrase.limit, within, by };
        self.enter(&phrase.spans, Binding::Ranking(ranking));
        Ok(())
    }

    /// The project decides, else the measure's name. Failing both, more of a total is better.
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
                adds_up.then_some(false)
            }
            Measure::Count(_) | Measure::Aggregate(Function::Sum | Function::CountDistinct, _) => {
                Some(false)
            }
            Measure::Aggregate(..) | Measure::Own(_) => None,
        };
        let (language, name) = (self.describer.language, self.describer.measure(measure));
        let (declared, mut names) = match measure {
            Measure::Metric(id) => {
                (self.project[id].lower_is_better, self.project[id].naming.all().collect())
            }
            _ => (None, Vec::new()),
        };
        names.push(name.clone());
        let names = format!(" {}", names.join(" ").to_lowercase().replace('-', " "));
        let says = |words: &str| {
            words.split('|').any(|word| {
                names.contains(&if word.is_ascii() { format!(" {word}") } else { word.into() })
            })
        };
        let known = declared.or(match (says(GOOD), says(BAD)) {
            (false, false) => known,
            (true, true) => None,
            (_, is_bad) => Some(is_bad),
        });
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

    /// Whether a ranking goes by a change or a growth rate, and whether that turns it round.
    fn ranked_extra(&self, phrase: &RankPhrase) -> Result<(Option<Extra>, bool), Stop> {
        let Some((comparison, growth)) =
            self.sentence.comparison.as_ref().and_then(|it| Some((it, it.ranks?)))
        else {
            return Ok((None, false));
        };
        let language = self.describer.language;
        let mut meanings = vec![
            Meaning {
                value: Extra::Change,
                label: say!(language, "by the size of the change", "按变化量"),
            },
            Meaning {
                value: Extra::Growth,
                label: say!(language, "by the growth rate", "按增长率"),
            },
        ];
        meanings.retain(|it| growth.rate.is_none_or(|rate| rate == (it.value == Extra::Growth)));
        let spans = [&comparison.spans[..], &phrase.spans].concat();
        Ok((Some(self.one_of(&spans, meanings)?), growth.falls))
    }

    pub(super) fn order(&mut self) -> Result<(), Stop> {
        let Some(phrase) = &self.sentence.order else { return Ok(()) };
        let project = self.project;
        let mut shown = groups(self.bindings());
        if shown.is_empty() {
            shown = groups(self.earlier());
        }
        let is_time = |group: &&Group| match group {
            Group::Field(id) => project[id].role == FieldRole::Time,
            group => matches!(group, Group::Time(_)),
        };
        let by_time =
            phrase.of_time || phrase.by.as_ref().is_some_and(|noun| noun.is_time(project));
        let grain = shown.iter().find(|it| matches!(it, Group::Time(_))).filter(|_| by_time);
        let group = match (&phrase.by, grain) {
            (_, Some(grain)) => Some(grain.clone()),
            (None, _) if by_time => {
                let usual = project
                    .default_times(&self.bases[0])
                    .first()
                    .map(|id| Group::Field((*id).clone()));
                shown.iter().find(is_time).cloned().or(usual.filter(|_| self.lists))
            }
            (None, _) => {
                let is_text = |it: &&Group| !matches!(it, Group::Field(id) if project[id].role != FieldRole::Dimension);
                shown.iter().find(is_text).cloned()
            }
            (Some(noun), _) => {
                let mut senses = senses(noun, None, project);
                let is_listed =
                    self.bindings().chain(self.earlier()).any(|it| matches!(it, Binding::Rows(_)));
                senses.retain(|sense| {
                    is_listed || shown.iter().any(|group| settles(group, sense, project))
                });
                let labelled = |sense: &Group| match sense {
                    Group::Field(id) if project.is_label(id) => {
                        Group::Dataset(project[id].dataset.clone())
                    }
                    other => other.clone(),
                };
                let column = senses
                    .iter()
                    .flat_map(|it| [it.clone(), labelled(it)])
                    .find(|it| shown.contains(it));
                Some(column.map_or_else(|| self.nearest_group(&phrase.spans, senses), Ok)?)
            }
        };
        let group = group.ok_or_else(|| self.misplaced(&phrase.spans))?;
        if !shown.contains(&group) {
            self.enter(&phrase.spans, Binding::Group(group.clone()));
        }
        self.enter(&phrase.spans, Binding::Order(Order { group, descending: phrase.descending }));
        Ok(())
    }

    pub(super) fn across(&mut self) -> Result<(), Stop> {
        let Some(AcrossPhrase { function, doubtful, spans }) = &self.sentence.across else {
            return Ok(());
        };
        let language = self.describer.language;
        let (figure, each) = (Binding::Across(*function), Binding::Subject(self.bases[0].clone()));
        if self.totals_afresh() {
            self.enter(spans, each);
            return Ok(());
        }
        let mut meanings =
            vec![Meaning { label: self.describer.binding(&figure).1, value: figure }];
        meanings.extend(
            doubtful.then(|| Meaning {
                value: each,
                label: say!(language, "a row for each", "每个一行"),
            }),
        );
        let is_bound = self.bindings().any(|it| matches!(it, Binding::Across(_)))
            || *function == Function::Count
                && self.bindings().any(|it| matches!(it, Binding::Measure(Measure::Count(_))));
        if !is_bound {
            let binding = self.one_of(spans, meanings)?;
            self.enter(spans, binding);
        }
        Ok(())
    }
}
