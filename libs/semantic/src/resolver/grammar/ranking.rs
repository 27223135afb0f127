//! Rankings: "top 5 stores by sales", "which month had the most orders", 销量最高的三个商品.

use super::{Counting, Failure, GroupPhrase, Kind, Parser, Quantity, RankPhrase};
use crate::project::Function;
use crate::resolver::Feature;
use crate::resolver::words::{AGE, Scale, Superlative, Word};
use crate::time::PeriodError;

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
        if let Some((at, _)) = superlative {
            self.check_superlative(at)?;
        }
        let pivot = superlative.map_or(first, |(at, _)| at);
        let measure = self.stated_measure().or_else(|| {
            superlative.and_then(|(at, superlative)| self.measure_beside(at, superlative.scale))
        });
        let subject = self.subject(&words, measure);
        let count = self.count(&words, subject)?;
        // 前三个月 are the three months before something, unless a measure comes first.
        let is_a_period = subject.is_some_and(|at| matches!(self.word(at), Some(Word::Grain(_))))
            && superlative.is_none();
        if self.chinese && is_a_period && !(0..first).any(|at| self.is_rankable(at, Scale::Level)) {
            return Err(Failure::Period(
                PeriodError::Vague,
                self.span_from(first, subject.unwrap_or(first).max(first)),
            ));
        }
        let asks_which = (0..self.parts.len()).find_map(|at| match self.word(at) {
            Some(Word::Which { several }) => Some(several),
            _ => None,
        });
        let only_superlatives =
            words.iter().all(|at| matches!(self.word(*at), Some(Word::Most(_))));
        let points_at_one = asks_which.is_some() && self.chinese;
        if subject.is_none()
            && count.is_none_or(|(_, n)| n == 1)
            && only_superlatives
            && !points_at_one
            && !self.has(|kind| matches!(kind, Kind::Shown(noun) if self.identifies(noun)))
            && self.extremes(&words)
        {
            count.into_iter().for_each(|(at, _)| self.echo(at));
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
            unsaid_direction: !cuts
                && words.iter().all(|at| self.is(*at, &[Word::Sorted]) && !self.says_rank(*at)),
            limit: None,
            subject: None,
            spans: words
                .iter()
                .chain(count.iter().map(|(at, _)| at))
                .map(|at| self.span(*at))
                .collect(),
        };
        if let Some(subject) = subject.filter(|_| cuts) {
            self.figures_of_the_picked(pivot.min(subject), subject, measure)?;
        }
        let several = asks_which == Some(true) || subject.is_some_and(|at| self.is_plural(at));
        // "The longest calls, from longest to shortest" are all of them.
        let keeps_all =
            several && count.is_none() && superlative.is_some() && self.says_order(&words);
        ranking.limit = (cuts && !keeps_all)
            .then_some(count.map_or(if several { USUAL_LIMIT } else { 1 }, |(_, n)| n));
        self.rank_by(&mut ranking, measure, superlative, subject)?;
        let picks = count.is_some() || asks_which.is_some();
        ranking.subject = self.ranked_group(subject, pivot, picks, cuts)?;
        for at in words.into_iter().chain(count.map(|(at, _)| at)) {
            self.take(at);
        }
        self.sentence.ranking = Some(ranking);
        Ok(())
    }

    fn check_superlative(&self, at: usize) -> Result<(), Failure> {
        let before = self.resolver.words(&self.span(at - 1));
        // "At least" is no superlative, whatever else fails to take it.
        if before.eq_ignore_ascii_case("at") {
            return self.misplaced(at);
        }
        // "Whose last order was in May" picks an order for each of them.
        if before == "whose" {
            return self.unsupported(Feature::Nested, at - 1, at);
        }
        Ok(())
    }

    /// Takes the measure that is named, or else the one that the superlative implies.
    fn rank_by(
        &mut self,
        ranking: &mut RankPhrase,
        measure: Option<usize>,
        superlative: Option<(usize, Superlative)>,
        subject: Option<usize>,
    ) -> Result<(), Failure> {
        let scale = superlative.map(|(_, it)| it.scale);
        ranking.measure = match (measure, superlative) {
            (Some(at), _) => self.take_measure(
                at,
                scale != Some(Scale::Level)
                    && scale != Some(Scale::Recency)
                    && scale != Some(Scale::Age),
            ),
            (None, Some((at, Superlative { scale, .. }))) => {
                let subject =
                    subject.or_else(|| self.places(|it| matches!(it, Kind::Group(_))).pop());
                subject.and_then(|subject| self.implied_measure(at, scale, subject))
            }
            (None, _) => None,
        };
        match (superlative.map(|(at, it)| (at, it.scale)), &ranking.measure) {
            (Some((at, Scale::Age | Scale::Recency | Scale::Attribute(_))), None) => {
                return self.misplaced(at);
            }
            // The oldest has the highest age, but the earliest date.
            (Some((_, Scale::Age)), Some(it)) => {
                ranking.descending ^= self.fields_called(AGE, it.noun.fields.iter()).is_empty();
            }
            _ => {}
        }
        Ok(())
    }

    /// The place among the groups of what is ranked. `picks` where a count or "which" is given.
    fn ranked_group(
        &mut self,
        subject: Option<usize>,
        pivot: usize,
        picks: bool,
        cuts: bool,
    ) -> Result<Option<usize>, Failure> {
        let grouped: Vec<_> = (0..self.parts.len())
            .filter(|at| matches!(self.kind(*at), Some(Kind::Group(_))))
            .collect();
        match (subject, &grouped[..]) {
            (Some(at), _) => {
                let Some((last, by)) = self.groupable(at) else { return self.misplaced(at) };
                let spans = (at..=last).map(|at| self.span(at)).collect();
                (at..=last).for_each(|at| self.parts[at].kind = Kind::Taken);
                self.parts[at].kind = Kind::Group(GroupPhrase::subject(by, spans));
                Ok(Some(grouped.iter().filter(|other| **other < at).count()))
            }
            (None, &[only]) if picks || only == pivot + 1 => Ok(Some(0)),
            (None, []) if self.has(|kind| matches!(kind, Kind::Shown(_))) => Ok(None),
            (None, [_, ..]) if !cuts => Ok(None),
            (None, []) if self.resolver.earlier.is_some() => Ok(None),
            (None, _) => self.misplaced(pivot),
        }
    }

    fn says_order(&self, words: &[usize]) -> bool {
        words.iter().any(|at| matches!(self.word(*at), Some(Word::Sorted | Word::Direction { .. })))
    }

    /// A ranking starts with the highest, where a sort starts with the lowest.
    fn says_rank(&self, at: usize) -> bool {
        let words = self.resolver.words(&self.span(at)).to_lowercase();
        ["rank", "leader", "排名", "排行"].iter().any(|word| words.starts_with(word))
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
            let Some((place, noun)) = place.and_then(|place| Some((place, self.noun_in(place)?)))
            else {
                return false;
            };
            let is_plain = self
                .measured(place)
                .is_none_or(|it| matches!(it.counting, Counting::AsNamed | Counting::HowMany));
            if noun.fields.is_empty()
                || !is_plain
                || !noun.datasets.is_empty()
                || matches!(self.kind(at + 1), Some(Kind::Group(_)))
            {
                return false;
            }
            let descending = descending != (scale == Scale::Age);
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
}
