//! What a ranking is of, and what it goes by.

use super::{AcrossPhrase, Counting, Failure, Kind, Parser, Quantity};
use crate::project::{FieldId, Function};
use crate::resolver::Feature;
use crate::resolver::lattice::Noun;
use crate::resolver::words::{AGE, BIRTH, Scale, Word};

impl Parser<'_> {
    /// The quantity after "by".
    pub(super) fn stated_measure(&self) -> Option<usize> {
        (0..self.parts.len())
            .filter(|at| self.is(*at, &[Word::By]))
            .map(|at| self.skip_modifiers(self.skip(at + 1, &[Word::Link])))
            .find(|at| self.is_rankable(*at, Scale::Level) || self.ranks_by_its_rows(*at))
    }

    /// "The top 3 customers by orders" goes by their orders, and is no ranking within each order.
    pub(super) fn ranks_by_its_rows(&self, at: usize) -> bool {
        let project = self.project;
        let by = at.saturating_sub(1);
        let ranked = (0..by).rev().find_map(|at| self.noun(at));
        let Some((rows, ranked)) = self.noun(at).zip(ranked) else { return false };
        let homes = ranked.homes(project);
        let are_theirs = |id: &_| homes.iter().any(|home| project.belongs_to(id, home));
        let is_a_measure = |other: usize| other != at && self.is_rankable(other, Scale::Level);
        self.is(by, &[Word::By])
            && rows.plural == Some(true)
            && rows.datasets.iter().any(are_theirs)
            && self.has(|kind| matches!(kind, Kind::Word(Word::Top { .. } | Word::Sorted)))
            && !(0..by).any(|at| self.is(at, &[Word::By]))
            && !(0..self.parts.len()).any(is_a_measure)
    }

    pub(super) fn measure_beside(&self, at: usize, scale: Scale) -> Option<usize> {
        let next = self
            .skip_modifiers(self.skip(at + 1, &[Word::Of, Word::In, Word::Link, Word::Distinct]));
        let next = next + usize::from(self.chinese && self.number(next) == Some((1.0, false)));
        // "The highest monthly sales" ranks the months.
        let next =
            next + usize::from(matches!(self.kind(next), Some(Kind::Group(_))) && next == at + 1);
        let before = self.skip_back(at, &[Word::Be, Word::Link, Word::Sorted, Word::Possessive]);
        let order = if self.chinese { [before, next] } else { [next, before] };
        order.into_iter().find(|at| {
            // In 产品最高单价 and "the biggest orders", the dataset is what is ranked.
            let counts = scale == Scale::Amount || scale == Scale::Level && !self.chinese;
            let ranks_dataset = self.noun(*at).is_some_and(|it| !it.datasets.is_empty())
                && !(counts && *at == order[0]);
            // A year or a level has a highest value too, though it does not add up.
            let is_ordered = *at == order[0]
                && self.noun(*at).is_some_and(|noun| match scale {
                    Scale::Recency | Scale::Age => {
                        noun.is_time(self.project)
                            || noun.datasets.is_empty()
                                && noun.fields.iter().any(|id| self.project.holds_years(id))
                    }
                    Scale::Level => noun.datasets.is_empty(),
                    _ => false,
                });
            let has_size = !matches!(scale, Scale::Recency | Scale::Age);
            // In "the most in each store" or "highest in orders", only a quantity is the measure.
            let is_a_place = *at > 0
                && self.governor(*at) == Some(Word::In)
                && self.noun(*at).is_some_and(|it| !it.is_quantity(self.project));
            !is_a_place && is_ordered
                || !is_a_place && has_size && self.is_rankable(*at, scale) && !ranks_dataset
        })
    }

    pub(super) fn is_rankable(&self, at: usize, scale: Scale) -> bool {
        match self.kind(at) {
            Some(Kind::Quantity(_)) => true,
            Some(Kind::Noun(noun)) => {
                noun.is_quantity(self.project)
                    || scale == Scale::Amount && noun.is_groupable(self.project)
            }
            _ => false,
        }
    }

    pub(super) fn take_measure(&mut self, at: usize, counts: bool) -> Option<Quantity> {
        let mut quantity = self.measured(at).or_else(|| {
            let noun = self.noun(at)?.clone();
            Some(Quantity { counting: Counting::AsNamed, noun, spans: vec![self.span(at)] })
        })?;
        let is_counted = !quantity.noun.datasets.is_empty()
            || counts && quantity.noun.is_groupable(self.project);
        if quantity.counting == Counting::AsNamed && is_counted {
            quantity.counting = Counting::HowMany;
        }
        if self.is(at - 1, &[Word::Distinct]) {
            quantity.counting = Counting::Distinct;
            quantity.spans.push(self.span(at - 1));
            self.parts[at - 1].kind = Kind::Word(Word::Link);
        }
        // It stays in place, so that the sentence sees which conditions stand between measures.
        self.parts[at].kind = Kind::Quantity(quantity.clone());
        Some(quantity)
    }

    /// The measure that the words leave unsaid: a length for "longest", a count for "most common".
    pub(super) fn implied_measure(
        &self,
        at: usize,
        scale: Scale,
        subject: usize,
    ) -> Option<Quantity> {
        let project = self.project;
        let rows_holding = |fields: &[FieldId]| {
            let [field] = fields else { return None };
            let noun = Noun { datasets: vec![project[field].dataset.clone()], ..Noun::default() };
            Some(Quantity { counting: Counting::HowMany, noun, spans: vec![self.span(at)] })
        };
        let plain =
            |noun| Quantity { counting: Counting::AsNamed, noun, spans: vec![self.span(at)] };
        let own_time = |of_events_only: bool| {
            let datasets = self.noun(subject)?.datasets.iter();
            let dated = datasets.filter(|id| !of_events_only || !project.has_names(id));
            let times: Vec<_> = dated.filter_map(|id| project[id].time.clone()).collect();
            (!times.is_empty()).then(|| plain(Noun::of_fields(times)))
        };
        match scale {
            Scale::Attribute(names) => self.attribute(names, self.noun(subject)?, at),
            Scale::Age => {
                let called = |names| self.attribute(names, self.noun(subject)?, at);
                called(AGE).or_else(|| called(BIRTH)).or_else(|| own_time(true))
            }
            Scale::Recency => own_time(false),
            Scale::Frequency if self.noun(subject)?.datasets.is_empty() => {
                let named: Vec<_> = (0..self.parts.len())
                    .filter_map(|at| self.noun(at))
                    .flat_map(|it| it.datasets.clone())
                    .collect();
                let noun = self.noun(subject)?;
                match (self.owned_by(noun, &named).filter(|it| !it.fields.is_empty()), &named[..]) {
                    // "The most common city of suppliers" counts the suppliers.
                    (Some(_), [_]) => Some(Quantity {
                        counting: Counting::HowMany,
                        ..plain(Noun::of_datasets(named))
                    }),
                    _ => rows_holding(&noun.fields),
                }
            }
            // "Returned the most" counts whatever has a return date, and "most rented" the rentals.
            Scale::Amount | Scale::Frequency => {
                let verb =
                    self.noun(self.skip_back(at, &[Word::Link])).filter(|it| it.is_time(project));
                let act = self.sentence.acts.iter().find(|act| !act.by_agent).map(|act| Quantity {
                    counting: Counting::HowMany,
                    ..plain(Noun::of_datasets(act.datasets.clone()))
                });
                verb.and_then(|verb| rows_holding(&verb.fields)).or(act)
            }
            _ => None,
        }
    }

    /// The noun or grain that is ranked.
    pub(super) fn subject(&self, rank_words: &[usize], measure: Option<usize>) -> Option<usize> {
        let counted = measure.and_then(|at| self.noun_in(at));
        let fits = |at: &usize| {
            Some(*at) != measure
                && !self
                    .noun(*at)
                    .zip(counted)
                    .is_some_and(|(noun, counted)| noun.overlaps(counted))
                && !self.is_afterthought(*at)
                && (matches!(self.word(*at), Some(Word::Grain(_)))
                    || self.is_compared_by_count(*at)
                    || self.noun(*at).is_some_and(|noun| noun.is_groupable(self.project)))
        };
        let after = |at: usize| {
            let passed = |at: &usize| {
                self.is_modifier(*at)
                    || self.number(*at).is_some()
                    || rank_words.contains(at)
                    || Some(*at) == measure
                    || self.is(*at, &[Word::Link])
            };
            (at + 1..).find(|at| !passed(at)).filter(fits)
        };
        let places = 0..self.parts.len();
        let asked = places.clone().filter(|at| matches!(self.word(*at), Some(Word::Which { .. })));
        // "Of the store with the most sales" is picked out by what follows it.
        let is_picked = |at: usize| {
            let next = self.skip(at + 1, &[Word::With, Word::Link, Word::Which { several: false }]);
            next > at + 1 && (rank_words.contains(&next) || self.is_threshold(next))
        };
        let mut free = places
            .filter(fits)
            .filter(|at| !self.governor(*at).is_some_and(Word::is_preposition) || is_picked(*at));
        (asked.chain(rank_words.iter().copied()).find_map(after))
            .or_else(|| if self.chinese { free.next_back() } else { free.next() })
    }

    /// "The total sales of the top 3 stores" picks the stores first, and then asks about them.
    pub(super) fn figures_of_the_picked(
        &mut self,
        start: usize,
        subject: usize,
        picked_by: Option<usize>,
    ) -> Result<(), Failure> {
        let lead = (0..start).rfind(|at| {
            let ranks = matches!(self.word(*at), Some(Word::Top { .. } | Word::Most(_)));
            self.number(*at).is_none() && !self.is_modifier(*at) && !ranks
        });
        let governor = lead.and_then(|at| self.word(at)).filter(|word| word.is_preposition());
        let outside = match self.chinese {
            true if subject > start => subject + 1..self.parts.len(),
            false if governor.is_some() => 0..start,
            _ => 0..0,
        };
        let is_measured = |at: &usize| *at != subject && self.is_rankable(*at, Scale::Level);
        let figures: Vec<_> = outside.clone().filter(is_measured).collect();
        // A split or a condition out there would also change which ones are picked.
        let changes_the_pick = |at: &usize| match self.kind(*at) {
            Some(Kind::Group(_)) => self.chinese || !figures.is_empty(),
            Some(Kind::Condition(_)) => figures.iter().any(|at| Some(*at) != picked_by),
            _ => false,
        };
        let trend = self.words(|word| matches!(word, Word::Trend | Word::Changed));
        if let Some(at) = outside.clone().find(changes_the_pick).or(trend.first().copied()) {
            return self.unsupported(Feature::Nested, at, subject);
        }
        let totalled = figures.iter().find_map(|at| match self.kind(*at)? {
            Kind::Quantity(it) if self.resolver.says(&it.spans, Word::Total) => {
                Some(it.spans.clone())
            }
            _ => None,
        });
        let from = lead.filter(|_| governor == Some(Word::From) && !figures.is_empty());
        let sure = self.sentence.combined.clone().or(from.map(|at| self.span(at)));
        let is_one = !self.chinese && self.noun(subject).is_some_and(|it| it.plural == Some(false));
        let (doubtful, spans) = (sure.is_none(), sure.map(|span| vec![span]).or(totalled));
        if let Some(spans) = spans.filter(|_| !is_one) {
            self.sentence.across = Some(AcrossPhrase { function: Function::Sum, doubtful, spans });
        }
        Ok(())
    }
}
