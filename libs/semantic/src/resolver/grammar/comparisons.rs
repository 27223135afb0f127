//! Comparisons with a number: "price above 20", "at least 10 orders", 时长在3到5分钟之间.

use super::{ConditionKind, ConditionPhrase, Counting, Kind, Limit, Parser, Part, Quantity};
use crate::phrase_key::loose_key;
use crate::proposal::{Bound, Comparison};
use crate::resolver::lattice::Noun;
use crate::resolver::words::{DURATION, MONEY, Unit, WEIGHT, Word, meanings};
use crate::time::Grain;

/// A bound as it was written, from part `first` to part `last`.
struct Written {
    first: usize,
    last: usize,
    limit: Limit,
}

impl Parser<'_> {
    pub(super) fn comparisons(&mut self) {
        let mut at = 0;
        while at < self.parts.len() {
            self.put_subject_first(at);
            at = match self.written_bound(at) {
                Some(written) => {
                    let attached = self.attach(written);
                    self.repeat_subject(attached);
                    attached + 1
                }
                None => at + 1,
            };
        }
    }

    /// "Under 20 or over 60" and "2 or 3" name their field once.
    fn repeat_subject(&mut self, at: usize) {
        let Some(ConditionKind::Limit(quantity, limit)) = self.condition(at).map(|it| &it.kind)
        else {
            return;
        };
        let next = self.skip(at + 2, &[Word::Be]);
        let compares =
            matches!(self.word(next), Some(Word::Compare(_) | Word::Over | Word::Between));
        let number = next + usize::from(compares);
        let is_listed = self.is(at + 1, &[Word::Or])
            && matches!(limit.bound, Bound::Compare(Comparison::Equal, _));
        let is_bare = self.number(number).is_some()
            && self.measured(self.skip(number + 1, &[Word::Distinct])).is_none();
        if self.is(at + 1, &[Word::And, Word::Or])
            && is_bare
            && (compares || is_listed)
            && quantity.counting == Counting::AsNamed
        {
            let subject = [Kind::Noun(quantity.noun.clone()), Kind::Word(Word::Be)];
            let span = self.span(next);
            self.parts.splice(next..next, subject.map(|kind| Part { kind, span: span.clone() }));
        }
    }

    /// "A price above the average", "above-average price", 单价高于平均值.
    pub(super) fn against_the_average(&mut self) {
        const LINKS: &[Word] = &[Word::Be, Word::Link, Word::Which { several: false }];
        for at in (2..self.parts.len()).rev() {
            let comparison = match self.word(at) {
                Some(Word::Compare(comparison)) => comparison,
                Some(Word::Over) => Comparison::Above,
                _ => continue,
            };
            let mean = self.skip(at + 1, &[Word::Total]);
            let is_field = |at: &usize| {
                self.noun(*at)
                    .is_some_and(|it| it.is_measure_field(self.project) && it.metrics.is_empty())
            };
            let (before, after) =
                (Some(self.skip_back(at, LINKS)).filter(is_field), Some(mean + 1).filter(is_field));
            let Some(noun) = before.or(after).and_then(|at| self.noun(at)).cloned() else {
                continue;
            };
            let differs = after.and_then(|at| self.noun(at)).is_some_and(|it| !it.overlaps(&noun));
            if !self.is(mean, &[Word::Average]) || differs {
                continue;
            }
            let mut last = after.unwrap_or(mean);
            // "Of all products" says whose average it is.
            let of_all = self.is(last + 1, &[Word::Of, Word::In])
                && last + 3 == self.parts.len()
                && self.noun(last + 2).is_some_and(|it| {
                    noun.homes(self.project).iter().any(|id| it.datasets.contains(id))
                });
            last += if of_all { 2 } else { 0 };
            let kind = ConditionKind::Mean(noun, comparison);
            let condition =
                ConditionPhrase { cued: of_all || mean > at + 1, ..ConditionPhrase::new(kind) };
            // What follows could say which rows are averaged.
            if !self.is(last + 1, &[Word::Of, Word::In]) {
                self.reduce(before.unwrap_or(at), last, Kind::Condition(condition));
            }
        }
    }

    /// "Under a price of 5" is "price under 5".
    fn put_subject_first(&mut self, at: usize) {
        let number = self.skip(at + 2, &[Word::Of]);
        let compares = matches!(self.word(at), Some(Word::Compare(_) | Word::Over | Word::Between));
        let is_field = self.noun(at + 1).is_some_and(|noun| noun.datasets.is_empty());
        if compares && is_field && self.number(number).is_some() {
            let (word, noun) = (self.take(at), self.take(at + 1));
            self.parts[at].kind = noun;
            self.reduce(at + 1, number - 1, word);
        }
    }

    pub(super) fn number(&self, at: usize) -> Option<(f64, bool)> {
        if let Kind::Number { value, percent } = self.kind(at)? {
            Some((*value, *percent))
        } else {
            None
        }
    }

    fn unit(&self, at: usize) -> Option<Unit> {
        match self.word(at)? {
            Word::Unit(unit) => Some(unit),
            Word::Grain(Grain::Day) => Some(Unit::Seconds(86_400.0)),
            _ => None,
        }
    }

    /// A unit after the number, or a currency sign within it.
    fn unit_of(&self, number: usize) -> Option<Unit> {
        let sign = self.resolver.words(&self.span(number)).chars().next()?.to_string();
        let in_number = meanings(&sign).iter().find_map(|word| match word {
            Word::Unit(unit @ Unit::Money(_)) => Some(*unit),
            _ => None,
        });
        self.unit(number + 1).or(in_number)
    }

    fn written_bound(&self, at: usize) -> Option<Written> {
        let (value, percent) = self.number(at)?;
        let after_unit = |number: usize| number + 1 + usize::from(self.unit(number + 1).is_some());
        let (before, after) = (at.saturating_sub(1), after_unit(at));
        if self.is(after, &[Word::And, Word::To])
            && let Some((high, high_percent)) = self.number(after + 1)
        {
            let end = after_unit(after + 1);
            let (opens, closes) =
                (self.is(before, &[Word::Between]), self.is(end, &[Word::Between]));
            let same_unit = self
                .unit_of(at)
                .is_none_or(|unit| self.unit_of(after + 1).is_none_or(|it| it == unit));
            let value = if high_percent && !percent { value / 100.0 } else { value };
            // In "between 1 and 5 million", the first number may share the second's multiplier.
            let multiplied =
                |at| self.resolver.words(&self.span(at)).ends_with(char::is_alphabetic);
            let unclear = multiplied(after + 1) && !multiplied(at) && value * 1_000.0 <= high;
            let unit = self.unit_of(after + 1).or(self.unit_of(at));
            let limit = Limit { bound: Bound::Between(value, high), percent: high_percent, unit };
            let (first, last) = (at - usize::from(opens), end - usize::from(!closes));
            let ranged = opens || closes || self.is(after, &[Word::To]);
            return (ranged && value <= high && same_unit && !unclear).then_some(Written {
                first,
                last,
                limit,
            });
        }
        let (first, last, comparison) = match (self.word(before), self.word(after)) {
            (Some(Word::Compare(comparison)), _) => (before, after - 1, comparison),
            (Some(Word::Over), _) => (before, after - 1, Comparison::Above),
            (_, Some(Word::CompareAfter(comparison))) => (at, after, comparison),
            _ => (at, after - 1, Comparison::Equal),
        };
        let limit =
            Limit { bound: Bound::Compare(comparison, value), percent, unit: self.unit_of(at) };
        Some(Written { first, last, limit })
    }

    pub(super) fn measured(&self, at: usize) -> Option<Quantity> {
        match self.kind(at)? {
            Kind::Quantity(quantity) => Some(quantity.clone()),
            Kind::Noun(noun) if !noun.is_time(self.project) => Some(Quantity {
                counting: Counting::AsNamed,
                noun: noun.clone(),
                spans: vec![self.span(at)],
            }),
            _ => None,
        }
    }

    /// Joins a bound to what it is about, and returns the place of the result.
    fn attach(&mut self, Written { mut first, mut last, mut limit }: Written) -> usize {
        const LINKS: &[Word] = &[
            Word::Be,
            Word::Of,
            Word::Not,
            Word::In,
            Word::From,
            Word::Link,
            Word::Which { several: false },
        ];
        let subject = self.skip_back(first, LINKS);
        // In "orders over 500" it is unclear what is over 500, so a dataset is never the subject.
        let before = self.measured(subject).filter(|it| {
            it.noun.datasets.is_empty()
                || it.counting == Counting::HowMany && self.is_counted_aloud(subject)
        });
        let next = self.skip(last + 1, &[Word::In, Word::Of]);
        let after = self.measured(next).filter(|it| {
            let counted = next == last + 1 && limit.unit.is_none() && !it.noun.datasets.is_empty();
            counted || it.noun.is_quantity(self.project) && it.noun.datasets.is_empty()
        });
        // "At least 3 colours" counts the values of a field.
        let next = if after.is_some() { next } else { self.skip(last + 1, &[Word::Distinct]) };
        let after = after.or_else(|| {
            let kinds = self.measured(next).filter(|it| it.noun.is_groupable(self.project))?;
            let counts = limit.unit.is_none()
                && kinds.noun.plural != Some(false)
                && before.as_ref().is_none_or(|it| !it.noun.is_quantity(self.project));
            counts.then_some(Quantity { counting: Counting::Distinct, ..kinds })
        });
        // In "cities that have more than one store", the cities are not what is compared.
        let before = before.filter(|it| after.is_none() || it.noun.is_quantity(self.project));
        let repeats = before.as_ref().zip(after.as_ref()).is_some_and(|(before, after)| {
            before.noun.fields.iter().any(|field| after.noun.fields.contains(field))
        });
        let number = last;
        let (quantity, may_be_bare) = match (before, after) {
            (Some(before), after) if after.is_none() || repeats => {
                let said_equal = (subject..first).any(|at| self.is(at, &[Word::Be, Word::Of]));
                let is_field =
                    before.counting == Counting::AsNamed && before.noun.metrics.is_empty();
                let may_be_bare = (said_equal
                    || is_field && subject + 1 == first && !self.is_ranked())
                    && before.noun.is_quantity(self.project);
                (first, last) = (subject, if repeats { next } else { last });
                (before, may_be_bare)
            }
            (_, Some(after)) => {
                last = next;
                let counting = match after.counting {
                    Counting::AsNamed if !after.noun.datasets.is_empty() => Counting::HowMany,
                    counting => counting,
                };
                // "Exactly two orders" is a count, where "two customers" may be a ranking's.
                let has = self.is(self.skip_back(first, &[Word::Link]), &[Word::With]);
                (Quantity { counting, ..after }, has && !self.is_ranked())
            }
            // "Spent over 500" is about the metric that the verb names, and no field of the subject.
            _ if self.sentence.trade.as_ref().is_some_and(|it| it.span == self.span(first - 1)) => {
                let nouns = self.sentence.trade.iter().flat_map(|it| it.nouns).filter(|_| {
                    limit.unit.is_some() || self.sentence.trade.iter().any(|it| it.nouns.len() > 1)
                });
                let named = nouns.filter_map(|name| {
                    Noun::of(self.project.senses_of(&loose_key(name)), self.project)
                });
                let Some(noun) = named.into_iter().find(|noun| !noun.metrics.is_empty()) else {
                    return number;
                };
                first -= 1;
                let noun = Noun { metrics: noun.metrics, ..Noun::default() };
                (
                    Quantity { counting: Counting::AsNamed, noun, spans: vec![self.span(first)] },
                    false,
                )
            }
            _ => {
                // The unit in "invoices over $500" says which of their fields is meant.
                let nouns = match (self.typed(first), limit.unit) {
                    (Some(Word::Than(_, nouns)), _) => nouns,
                    (_, Some(Unit::Money(_))) => MONEY,
                    (_, Some(Unit::Seconds(_))) => DURATION,
                    (_, Some(Unit::Other("kg" | "g" | "t" | "lb"))) => WEIGHT,
                    (_, Some(Unit::Other(_)) | None) => return number,
                };
                let subject = (0..=subject)
                    .rfind(|at| {
                        !self.is_modifier(*at)
                            && !self
                                .is(*at, &[Word::With, Word::And, Word::Which { several: false }])
                    })
                    .unwrap_or(subject);
                let owner =
                    self.measured(subject).or_else(|| self.measured(self.skip_modifiers(last + 1)));
                match owner.and_then(|owner| self.attribute(nouns, &owner.noun, first)) {
                    Some(attribute) => (attribute, false),
                    None => return number,
                }
            }
        };
        match (limit.bound, self.word(last + 1)) {
            (Bound::Compare(Comparison::Equal, value), Some(Word::CompareAfter(comparison))) => {
                (limit.bound, last) = (Bound::Compare(comparison, value), last + 1);
            }
            (Bound::Compare(own, _), Some(Word::CompareAfter(again))) if own == again => last += 1,
            (Bound::Compare(Comparison::Equal, _), _) if !may_be_bare => return number,
            _ => {}
        }
        // 25到35岁之间 closes after its noun.
        last += usize::from(
            self.chinese
                && matches!(limit.bound, Bound::Between(..))
                && self.is(last + 1, &[Word::Between]),
        );
        let negated = (first..last).any(|at| self.is(at, &[Word::Not]));
        let condition = ConditionPhrase {
            negated,
            ..ConditionPhrase::new(ConditionKind::Limit(quantity, limit))
        };
        self.reduce(first, last, Kind::Condition(condition));
        first
    }

    /// "Order count over 5" compares a count. "How many orders over 5" does not.
    fn is_counted_aloud(&self, at: usize) -> bool {
        let earlier = &self.parts[..at];
        self.chinese || earlier.iter().any(|part| matches!(part.kind, Kind::Word(Word::With)))
    }
}
