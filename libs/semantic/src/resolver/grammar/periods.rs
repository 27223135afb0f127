//! Periods that are held against each other, and years that a field holds as numbers.

use super::{
    Compared, ComparisonPhrase, ConditionKind, ConditionPhrase, Failure, Kind, Limit, Parser,
};
use crate::resolver::Feature;
use crate::resolver::words::{Growth, Word, meanings_of};
use crate::time::Window;

const BEFORE: [&str; 5] = ["previous", "prior", "preceding", "之前", "此前"];

impl Parser<'_> {
    /// "Built before 1990" compares a field of years.
    pub(super) fn years(&mut self) {
        for at in (0..self.parts.len()).rev() {
            let Some(window) = self.window(at) else { continue };
            let Some(bound) = window.as_years() else { continue };
            let before = self.skip_back(at, &[Word::In, Word::Be, Word::Of, Word::Link]);
            let named =
                [Some(before), self.chinese.then_some(at + 1)].into_iter().flatten().find(|at| {
                    let grouped = self.is(at.saturating_sub(1), &[Word::By, Word::Each, Word::Per]);
                    let is_years = self.noun(*at).is_some_and(|noun| {
                        !noun.fields.is_empty()
                            && noun.fields.iter().all(|id| self.project.holds_years(id))
                    });
                    is_years && !grouped
                });
            // "Before 1990 or after 2020" names the field once.
            let first = Some(at.saturating_sub(2)).filter(|first| {
                self.is(at - 1, &[Word::Or, Word::And])
                    && self.window(*first).is_some_and(|it| it.start.is_none() || it.end.is_none())
            });
            let shared =
                first.map(|first| self.skip_back(first, &[Word::In, Word::Be])).filter(|at| {
                    self.noun(*at).is_some_and(|noun| {
                        !noun.fields.is_empty()
                            && noun.fields.iter().all(|id| self.project.holds_years(id))
                    })
                });
            let named = named.map(|place| (place, place)).or(shared.map(|noun| (at, noun)));
            if let Some((place, quantity)) =
                named.and_then(|(at, noun)| Some((at, self.measured(noun)?)))
            {
                let kind =
                    ConditionKind::Limit(quantity, Limit { bound, percent: false, unit: None });
                self.reduce(
                    place.min(at),
                    place.max(at),
                    Kind::Condition(ConditionPhrase::new(kind)),
                );
            }
        }
    }

    fn window(&self, at: usize) -> Option<Window> {
        if let Kind::Period(Ok(window)) = self.kind(at)? { Some(*window) } else { None }
    }

    /// "2024 vs 2023", "year on year", "growth from March to April", 比上月增长多少.
    pub(super) fn compared_periods(&mut self) -> Result<(), Failure> {
        let is_open = |at: &usize| {
            self.window(*at).is_some_and(|it| it.start.is_none() && it.as_years().is_some())
        };
        if let Some(at) = (0..self.parts.len())
            .filter(is_open)
            .find(|at| self.resolver.words(&self.span(*at)).starts_with("through "))
        {
            return Err(Failure::Through(self.span(at)));
        }
        self.read_relative_to_the_other();
        let periods = self.places(|kind| matches!(kind, Kind::Period(_)));
        let earlier = self.words(|word| matches!(word, Word::Earlier(_)));
        let mut versus = self.words(|word| word == Word::Versus);
        let grained = !self
            .words(|it| matches!(it, Word::Grain(_) | Word::Every(_) | Word::Trend))
            .is_empty();
        let has_two = periods.len() > 1 || !earlier.is_empty();
        let growth = self.words(|word| {
            matches!(word, Word::Growth(_))
                || word == Word::More && has_two
                || word == Word::Changed && (has_two || !grained)
        });
        // "How does it vary by region" compares the regions.
        if let &[word] = &growth[..]
            && !has_two
            && self.is(word + 1, &[Word::By, Word::Each, Word::Between, Word::In, Word::From])
            && ["var", "differ"]
                .iter()
                .any(|it| self.resolver.words(&self.span(word)).starts_with(it))
            && self.noun(word + 2).is_some()
        {
            self.parts[word + 1].kind = Kind::Word(Word::Each);
            self.echo(word);
            return Ok(());
        }
        let follows = self.resolver.earlier.is_some()
            && versus.first().zip(periods.first()).is_some_and(|(word, period)| {
                let led_by = self.skip_back(*period, &[Word::To, Word::With, Word::Link]);
                led_by == *word || self.is(led_by, &[Word::And]) && self.chinese
            });
        let is_range = periods.len() == 1 && self.spans_two(periods[0]);
        if is_range
            && !has_two
            && (!growth.is_empty() && !grained || self.is(periods[0] - 1, &[Word::Versus]))
        {
            // Another reading has its two ends as periods of their own.
            return self.unsupported(Feature::Periods, periods[0], periods[0]);
        }
        if !has_two && growth.is_empty() && !follows {
            return Ok(());
        }
        let than = |at: &usize| {
            matches!(self.word(at - 1), Some(Word::Compare(_) | Word::Over)) && *at > 2
        };
        versus
            .extend(periods.iter().skip(1).chain(&earlier).filter(|at| than(at)).map(|at| at - 1));
        let said = !versus.is_empty() || !growth.is_empty() || self.sentence.separately;
        let (with, other) = match (&periods[..], &earlier[..]) {
            (&[first, second], []) if said => (self.pair(first, second)?, Some(second)),
            (&[only], []) if follows => (
                Compared::Period(
                    self.window(only).ok_or(Failure::Misplaced(self.span(only)))?,
                    self.span(only),
                ),
                Some(only),
            ),
            ([] | [_], []) => (Compared::Unsaid, None),
            ([] | [_], &[word, ..])
                if earlier.iter().all(|at| self.word(*at) == self.word(word)) =>
            {
                let Some(Word::Earlier(unit)) = self.word(word) else {
                    return self.misplaced(word);
                };
                // "Sales in the same period last year" asks for that period alone.
                if !said && self.resolver.names_a_period(&self.span(word)) {
                    return self.unsupported(Feature::Periods, word, word);
                }
                (Compared::Back(unit), None)
            }
            _ => {
                let all = || periods.iter().chain(&earlier).copied();
                return self.unsupported(
                    Feature::Periods,
                    all().min().unwrap_or(0),
                    all().max().unwrap_or(0),
                );
            }
        };
        let ranks = self.ranked_growth(&growth, &earlier)?;
        let words = [versus, growth, earlier, other.into_iter().collect()].concat();
        let spans = self.remove(self.with_their_glue(words));
        self.sentence.comparison = Some(ComparisonPhrase { with, ranks, spans });
        Ok(())
    }

    /// Beside another period, "the previous month" is the one before it, and not before today.
    fn read_relative_to_the_other(&mut self) {
        let periods = self.places(|kind| matches!(kind, Kind::Period(_)));
        let compares =
            self.has(|it| matches!(it, Kind::Word(Word::Versus | Word::Growth(_) | Word::Changed)));
        let Some(&last) = periods
            .last()
            .filter(|_| periods.len() == 2 || compares && self.is_held_against(&periods))
        else {
            return;
        };
        let words = self.resolver.words(&self.span(last)).to_lowercase();
        let words = words.trim_start_matches("the ");
        let back = meanings_of(words).iter().find(|word| matches!(word, Word::Earlier(_))).copied();
        let is_alike = periods.len() == 2 && self.window(periods[0]) == self.window(last);
        let previous =
            is_alike && (BEFORE.iter().any(|it| words.starts_with(it)) || words.starts_with('前'));
        if let Some(word) = back.or(previous.then_some(Word::Earlier(None))) {
            self.parts[last].kind = Kind::Word(word);
        }
    }

    fn is_held_against(&self, periods: &[usize]) -> bool {
        let lead = |at: &usize| self.skip_back(*at, &[Word::To, Word::With]);
        periods.iter().all(|at| self.is(lead(at), &[Word::Versus]))
    }

    fn spans_two(&self, period: usize) -> bool {
        let words = self.resolver.words(&self.span(period)).to_lowercase();
        let to_date = words.ends_with("date") || words.ends_with('今');
        !to_date
            && (words.split(' ').any(|it| matches!(it, "to" | "and"))
                || words.contains(['到', '至', '和', '与']))
    }

    /// Leaves the later period in the first one's place, and returns the earlier.
    fn pair(&mut self, first: usize, second: usize) -> Result<Compared, Failure> {
        let (Some(left), Some(right)) = (self.window(first), self.window(second)) else {
            return self.misplaced(second);
        };
        let (resolver, spans) = (self.resolver, [self.span(first), self.span(second)]);
        // In "March vs April 2023", the year is said once for both.
        let beside = |own: usize, other: &Window| {
            resolver.period_in_year(
                &spans[own],
                other.start.filter(|_| other.as_years().is_none())?.year(),
            )
        };
        let (left, right) = match (beside(0, &right), beside(1, &left)) {
            (Some(left), None) if resolver.names_its_year(&spans[1]) => (left, right),
            (None, Some(right)) if resolver.names_its_year(&spans[0]) => (left, right),
            _ => (left, right),
        };
        let overlap = left.end.is_none_or(|end| right.start < Some(end))
            && right.end.is_none_or(|end| left.start < Some(end));
        // "How much lower was Q1 than Q4" wants a rate of the later period, where ours is of the earlier.
        let is_than = |at: usize| {
            ["than", "比"].iter().any(|it| self.resolver.words(&self.span(at)).ends_with(it))
        };
        if overlap || right.start > left.start && (first..second).any(is_than) {
            return self.unsupported(Feature::Periods, first, second);
        }
        let [first_span, second_span] = spans;
        let (later, earlier) = match right.start > left.start {
            true => ((right, second_span), (left, first_span)),
            false => ((left, first_span), (right, second_span)),
        };
        let leads = self.skip_back(first, &[Word::In, Word::From, Word::Of, Word::Over]) + 1;
        (leads..=first).for_each(|at| self.parts[at].kind = Kind::Word(Word::Link));
        self.sentence.period = Some((Some(later.0), later.1));
        Ok(Compared::Period(earlier.0, earlier.1))
    }

    /// What a ranking goes by, if it is the change: "the biggest drop", but not "top 5, with growth".
    fn ranked_growth(
        &self,
        growth: &[usize],
        earlier: &[usize],
    ) -> Result<Option<Growth>, Failure> {
        let Some(&at) = growth.first().or(earlier.first()) else { return Ok(None) };
        let is_bound = |at: &usize| {
            matches!(self.word(at - 1), Some(Word::Compare(_) | Word::Over | Word::By))
                || matches!(self.word(at + 1), Some(Word::CompareAfter(_)))
        };
        let bounded = self.places(|kind| matches!(kind, Kind::Number { .. })).iter().any(is_bound);
        let asks_which = !self.words(|word| matches!(word, Word::Which { .. })).is_empty()
            && !self.has(|kind| matches!(kind, Kind::Word(Word::Percent)));
        let lead = (0..at).rfind(|at| !earlier.contains(at)).unwrap_or_default();
        let is_added =
            self.is(lead, &[Word::With, Word::And, Word::Comma]) || self.is_afterthought(at);
        let beside_superlative =
            [at - 1, at + 1].iter().any(|at| matches!(self.word(*at), Some(Word::Most(_))));
        let said = match self.word(at) {
            Some(Word::Growth(growth)) => growth,
            _ => Growth { falls: false, rate: growth.is_empty().then_some(true) },
        };
        let in_percent = self.has(|kind| matches!(kind, Kind::Word(Word::Percent)))
            || self.resolver.question.to_lowercase().contains("fastest")
            || self.resolver.question.contains("最快");
        match self.is_ranked() {
            _ if is_added => Ok(None),
            _ if bounded && !growth.is_empty() => self.unsupported(Feature::Nested, at, at),
            true if beside_superlative || !growth.is_empty() => Ok(Some(Growth {
                rate: said.rate.filter(|_| !in_percent).or(in_percent.then_some(true)),
                ..said
            })),
            // "Which stores grew" asks for only some of them.
            false if asks_which && !growth.is_empty() && said.rate != Some(true) => {
                self.unsupported(Feature::Nested, at, at)
            }
            _ => Ok(None),
        }
    }

    /// The words of a comparison, and those that only tie them to the rest.
    fn with_their_glue(&self, mut words: Vec<usize>) -> Vec<usize> {
        const LEADS: &[Word] =
            &[Word::In, Word::To, Word::From, Word::With, Word::And, Word::Or, Word::By, Word::Of];
        let loose = [Word::Percent, Word::Between];
        words.extend(self.words(|word| loose.contains(&word)));
        let is_bare = |at: &usize| self.noun_in(self.skip_modifiers(at + 1)).is_none();
        let amounts =
            self.words(|word| matches!(word, Word::HowMuch | Word::Quantity | Word::Which { .. }));
        words.extend(amounts.into_iter().filter(|at| {
            is_bare(at) && self.word(at + 1).is_none_or(|it| !matches!(it, Word::Grain(_)))
        }));
        // In "sales in March vs sales in April", the second only repeats the first.
        if !self.has(|kind| matches!(kind, Kind::Condition(_))) {
            let versus = self.words(|word| word == Word::Versus);
            let after = versus.last().map_or(self.parts.len(), |at| at + 1)..self.parts.len();
            words.extend(after.filter(|at| self.twin(*at).is_some_and(|twin| twin < *at)).filter(
                |at| {
                    self.noun(*at).is_some_and(|it| it.is_quantity(self.project))
                        && self.word(at - 1).is_none_or(|it| it == Word::Versus)
                },
            ));
        }
        for at in words.clone() {
            words.extend(self.skip_back(at, LEADS) + 1..at);
            let leads_to_noun =
                self.is(at + 1, &[Word::In, Word::Of]) && self.condition(at + 2).is_none();
            words.extend((leads_to_noun && self.window(at + 2).is_none()).then_some(at + 1));
        }
        words
    }
}
