//! Rankings: "top 5 stores by sales", "which month had the most orders", 销量最高的三个商品.

use super::{Counting, Failure, GroupPhrase, Kind, Parser, Quantity, RankPhrase};
use crate::project::{FieldId, Function};
use crate::resolver::Feature;
use crate::resolver::lattice::Noun;
use crate::resolver::words::{Scale, Superlative, Word};

/// How many "the top customers" are. The answer states it.
const USUAL_LIMIT: usize = 10;

impl Parser<'_> {
    pub(super) fn is_ranked(&self) -> bool {
        !self.rank_words().is_empty()
    }

    fn rank_words(&self) -> Vec<usize> {
        let ranks = |word| {
            matches!(word, Word::Top { .. } | Word::Most(_) | Word::Sorted | Word::Direction { .. })
        };
        (0..self.parts.len()).filter(|at| self.word(*at).is_some_and(ranks)).collect()
    }

    pub(super) fn ranking(&mut self) -> Result<(), Failure> {
        let words = self.rank_words();
        let Some(&first) = words.first() else { return Ok(()) };
        let superlative = words.iter().find_map(|at| match self.word(*at) {
            Some(Word::Most(superlative)) => Some((*at, superlative)),
            _ => None,
        });
        let pivot = superlative.map_or(first, |(at, _)| at);
        let measure = self.stated_measure().or_else(|| {
            superlative.and_then(|(at, superlative)| self.measure_beside(at, superlative.scale))
        });
        let subject = self.subject(&words, measure);
        let count = self.count(&words, subject)?;
        let asks_which = (0..self.parts.len()).find_map(|at| match self.word(at) {
            Some(Word::Which { several }) => Some(several),
            _ => None,
        });
        let only_superlatives =
            words.iter().all(|at| matches!(self.word(*at), Some(Word::Most(_))));
        let points_at_one = asks_which.is_some() && self.chinese;
        if subject.is_none()
            && count.is_none()
            && only_superlatives
            && !points_at_one
            && self.extremes(&words)
        {
            return Ok(());
        }
        let cuts =
            words.iter().any(|at| matches!(self.word(*at), Some(Word::Top { .. } | Word::Most(_))));
        if count.is_some() && !cuts {
            return self.misplaced(first);
        }
        let mut ranking = RankPhrase {
            measure: None,
            descending: self.direction(&words)?,
            by_merit: superlative.is_some_and(|(_, it)| it.scale == Scale::Merit),
            limit: None,
            subject: None,
            spans: words
                .iter()
                .chain(count.iter().map(|(at, _)| at))
                .map(|at| self.span(*at))
                .collect(),
        };
        if let Some(subject) = subject.filter(|_| cuts) {
            self.reject_totals_of_the_ranked(pivot, subject, measure)?;
        }
        let several = asks_which == Some(true) || subject.is_some_and(|at| self.is_plural(at));
        ranking.limit =
            cuts.then_some(count.map_or(if several { USUAL_LIMIT } else { 1 }, |(_, n)| n));
        ranking.measure = match (measure, superlative) {
            (Some(at), _) => self.take_measure(at),
            (None, Some((at, Superlative { scale, .. }))) => {
                subject.and_then(|subject| self.implied_measure(at, scale, subject))
            }
            (None, _) => None,
        };
        let grouped: Vec<_> = (0..self.parts.len())
            .filter(|at| matches!(self.kind(*at), Some(Kind::Group(_))))
            .collect();
        match (subject, &grouped[..]) {
            (Some(at), _) => {
                let Some((last, by)) = self.groupable(at) else { return self.misplaced(at) };
                let spans = (at..=last).map(|at| self.span(at)).collect();
                (at..=last).for_each(|at| self.parts[at].kind = Kind::Taken);
                self.parts[at].kind = Kind::Group(GroupPhrase { by, marker: None, spans });
                ranking.subject = Some(grouped.iter().filter(|other| **other < at).count());
            }
            (None, [_]) if count.is_some() || asks_which.is_some() => ranking.subject = Some(0),
            (None, [_, ..]) if !cuts => {}
            (None, []) if self.resolver.earlier.is_some() => {}
            (None, _) => return self.misplaced(pivot),
        }
        for at in words.into_iter().chain(count.map(|(at, _)| at)) {
            self.take(at);
        }
        self.sentence.ranking = Some(ranking);
        Ok(())
    }

    /// The quantity after "by".
    fn stated_measure(&self) -> Option<usize> {
        (0..self.parts.len())
            .filter(|at| self.is(*at, &[Word::By]))
            .map(|at| self.skip_modifiers(self.skip(at + 1, &[Word::Link])))
            .find(|at| self.is_rankable(*at, Scale::Level))
    }

    fn measure_beside(&self, at: usize, scale: Scale) -> Option<usize> {
        let next = self.skip_modifiers(self.skip(at + 1, &[Word::Of, Word::Link]));
        let before = self.skip_back(at, &[Word::Be, Word::Link, Word::Sorted, Word::Possessive]);
        let order = if self.chinese { [before, next] } else { [next, before] };
        order.into_iter().find(|at| {
            // In 产品最高单价 and "the biggest orders", the dataset is what is ranked.
            let counts = scale == Scale::Amount || scale == Scale::Level && !self.chinese;
            let ranks_dataset = self.noun(*at).is_some_and(|it| !it.datasets.is_empty())
                && !(counts && *at == order[0]);
            self.is_rankable(*at, scale) && !ranks_dataset
        })
    }

    fn is_rankable(&self, at: usize, scale: Scale) -> bool {
        match self.kind(at) {
            Some(Kind::Quantity(_)) => true,
            Some(Kind::Noun(noun)) => {
                noun.is_quantity(self.project)
                    || scale == Scale::Amount && noun.is_groupable(self.project)
            }
            _ => false,
        }
    }

    fn take_measure(&mut self, at: usize) -> Option<Quantity> {
        let mut quantity = self.measured(at)?;
        if quantity.counting == Counting::AsNamed && quantity.noun.is_groupable(self.project) {
            quantity.counting = Counting::HowMany;
        }
        // It stays in place, so that the sentence sees which conditions stand between measures.
        self.parts[at].kind = Kind::Quantity(quantity.clone());
        Some(quantity)
    }

    /// The measure that the words leave unsaid: a length for "longest", a count for "most common".
    fn implied_measure(&self, at: usize, scale: Scale, subject: usize) -> Option<Quantity> {
        let project = self.project;
        let rows_holding = |fields: &[FieldId]| {
            let [field] = fields else { return None };
            let noun = Noun { datasets: vec![project[field].dataset.clone()], ..Noun::default() };
            Some(Quantity { counting: Counting::HowMany, noun, spans: vec![self.span(at)] })
        };
        match scale {
            Scale::Attribute(names) => self.attribute(names, self.noun(subject)?, at),
            Scale::Frequency => {
                rows_holding(&self.noun(subject).filter(|it| it.datasets.is_empty())?.fields)
            }
            // "Returned the most" counts whatever has a return date.
            Scale::Amount => {
                let verb = self
                    .noun(self.skip_back(at, &[Word::Link]))
                    .filter(|it| it.is_time(project))?;
                rows_holding(&verb.fields)
            }
            _ => None,
        }
    }

    /// The noun or grain that is ranked.
    pub(super) fn subject(&self, rank_words: &[usize], measure: Option<usize>) -> Option<usize> {
        let fits = |at: &usize| {
            Some(*at) != measure
                && (matches!(self.word(*at), Some(Word::Grain(_)))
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
        let mut free =
            places.filter(fits).filter(|at| !self.governor(*at).is_some_and(Word::is_preposition));
        (asked.chain(rank_words.iter().copied()).find_map(after))
            .or_else(|| if self.chinese { free.next_back() } else { free.next() })
    }

    /// How many are asked for, with the number's place.
    fn count(
        &self,
        words: &[usize],
        subject: Option<usize>,
    ) -> Result<Option<(usize, usize)>, Failure> {
        let Some((at, (value, percent))) =
            (0..self.parts.len()).find_map(|at| Some((at, self.number(at)?)))
        else {
            return Ok(None);
        };
        let beside = [self.skip_back(at, &[Word::Possessive]), at + 1];
        let placed = beside.iter().any(|at| words.contains(at))
            || subject == Some(self.skip_modifiers(at + 1));
        match placed && !percent && value >= 1.0 && value.fract() == 0.0 {
            true => Ok(Some((at, value as usize))),
            false => self.misplaced(at),
        }
    }

    fn direction(&self, words: &[usize]) -> Result<bool, Failure> {
        let has_superlative = words.iter().any(|at| matches!(self.word(*at), Some(Word::Most(_))));
        let mut directions = words.iter().filter_map(|at| match self.word(*at)? {
            // In "top 3 lowest" and 最低的前三名, "top" only counts.
            Word::Top { descending: true } if has_superlative => None,
            Word::Top { descending }
            | Word::Direction { descending }
            | Word::Most(Superlative { descending, .. }) => Some((*at, descending)),
            _ => None,
        });
        let descending = directions.next().is_none_or(|(_, descending)| descending);
        let second_superlative =
            words.iter().filter(|at| matches!(self.word(**at), Some(Word::Most(_)))).nth(1);
        match directions
            .find(|(_, other)| *other != descending)
            .map(|(at, _)| at)
            .or(second_superlative.copied())
        {
            Some(at) => self.misplaced(at),
            None => Ok(descending),
        }
    }

    fn is_plural(&self, at: usize) -> bool {
        match self.noun(at) {
            Some(noun) => noun.plural == Some(true),
            None => self.resolver.words(&self.span(at)).ends_with(['s', 'S']),
        }
    }

    /// With nothing to rank, "the highest price" is a plain aggregate. Says whether all were.
    fn extremes(&mut self, words: &[usize]) -> bool {
        let mut extremes = Vec::new();
        for &at in words {
            let Some(Word::Most(Superlative { descending, scale })) = self.word(at) else {
                return false;
            };
            let place = self
                .measure_beside(at, scale)
                .filter(|_| scale != Scale::Merit && scale != Scale::Amount);
            let Some((place, noun)) = place.and_then(|place| Some((place, self.noun(place)?)))
            else {
                return false;
            };
            if !noun.is_measure_field(self.project) {
                return false;
            }
            let counting = Counting::Apply(if descending { Function::Max } else { Function::Min });
            let spans = vec![self.span(at), self.span(place)];
            extremes.push((at, place, Quantity { counting, noun: noun.clone(), spans }));
        }
        for (word, place, quantity) in extremes {
            self.parts[word].kind = Kind::Word(Word::Link);
            self.parts[place].kind = Kind::Quantity(quantity);
        }
        true
    }

    /// "Sales by month for the top 3 stores" ranks first and then asks a second question.
    fn reject_totals_of_the_ranked(
        &self,
        pivot: usize,
        subject: usize,
        measure: Option<usize>,
    ) -> Result<(), Failure> {
        let is_measured = |at: &usize| {
            Some(*at) != measure && *at != subject && self.is_rankable(*at, Scale::Level)
        };
        let is_grouped = |at: &usize| {
            matches!(self.kind(*at), Some(Kind::Group(_))) || self.is(*at, &[Word::Trend])
        };
        let start = pivot.min(subject);
        let outer = if self.chinese {
            let later = subject + 1..self.parts.len();
            let named_first = subject < pivot;
            later.filter(|_| !named_first).find(|at| is_grouped(at) || self.is_totalled(*at))
        } else {
            let governed = (0..start).rfind(|at| {
                self.number(*at).is_none()
                    && !self.is_modifier(*at)
                    && !self.rank_words().contains(at)
            });
            let governed = governed.and_then(|at| self.word(at)).is_some_and(Word::is_preposition);
            (0..start).filter(|_| governed).find(|at| is_measured(at) || is_grouped(at))
        };
        let trend = (0..self.parts.len()).find(|at| self.is(*at, &[Word::Trend, Word::Changed]));
        match (outer.or(trend), &self.sentence.combined) {
            (Some(at), _) => self.unsupported(Feature::Nested, at, subject),
            (None, Some(combined)) => Err(Failure::Unsupported(Feature::Nested, combined.clone())),
            (None, None) => Ok(()),
        }
    }

    fn is_totalled(&self, at: usize) -> bool {
        matches!(self.kind(at), Some(Kind::Quantity(it)) if it.counting != Counting::AsNamed)
    }
}
