//! Orders that keep every row: "sorted by name", "in descending order of price", 按日期排序.

use super::{Failure, Kind, OrderPhrase, Parser, Part};
use crate::resolver::words::{Scale, Word};

impl Parser<'_> {
    /// Takes an order by a name or a date. One by a quantity is left as a ranking with no cut.
    pub(super) fn sorting(&mut self) -> Result<(), Failure> {
        let mut words = self.words(|word| {
            matches!(
                word,
                Word::SortBy | Word::Sorted | Word::InOrder { .. } | Word::Direction { .. }
            )
        });
        let Some(&first) = words.first() else { return Ok(()) };
        // Before a direction, "ordered" buys nothing.
        let before = self.span(first - 1);
        if self.resolver.says(std::slice::from_ref(&before), Word::Sorted) {
            self.sentence.trade.take_if(|trade| trade.span == before);
            self.parts[first - 1].kind = Kind::Word(Word::Sorted);
            words.insert(0, first - 1);
        }
        let key = words.iter().find_map(|at| self.sort_key(*at));
        let in_order = words.iter().find_map(|at| match self.word(*at) {
            Some(Word::InOrder { of_time }) => Some(of_time),
            _ => None,
        });
        let cuts = !self.words(|word| matches!(word, Word::Top { .. } | Word::Most(_))).is_empty();
        // "In ascending alphabetical order" opens with a word that belongs to no phrase.
        let opening: Vec<_> =
            words.iter().map(|at| at - 1).filter(|at| self.is(*at, &[Word::In])).collect();
        opening.into_iter().for_each(|at| self.parts[at].kind = Kind::Word(Word::Link));
        match key {
            Some((lead, key)) if self.is_rankable(key, Scale::Level) && in_order.is_none() => {
                return self.sort_by_quantity(lead, key, cuts);
            }
            None if in_order.is_none() => {
                return match words.iter().find(|at| self.is(**at, &[Word::SortBy])) {
                    Some(at) => self.misplaced(*at),
                    None => Ok(()),
                };
            }
            _ if cuts => return self.misplaced(first),
            _ => {}
        }
        let descending =
            words.iter().any(|at| self.is(*at, &[Word::Direction { descending: true }]));
        let by = key.and_then(|(_, at)| self.noun(at).cloned());
        let of_time = in_order == Some(true) || key.is_some() && by.is_none();
        if let Some((lead, key)) = key {
            let owner = self.is(key + 1, &[Word::Of])
                && self.noun(key + 2).is_some()
                && self.twin(key + 2).is_some();
            words.extend(lead..=key + if owner { 2 } else { 0 });
        }
        let spans = self.remove(words);
        self.sentence.order = Some(OrderPhrase { by, of_time, descending, spans });
        Ok(())
    }

    /// The word that leads to what the word at `at` sorts by, and that key.
    fn sort_key(&self, at: usize) -> Option<(usize, usize)> {
        let is_passed = |at: &usize| {
            matches!(
                self.word(*at),
                Some(
                    Word::Direction { .. }
                        | Word::InOrder { .. }
                        | Word::Of
                        | Word::In
                        | Word::By
                        | Word::Link
                )
            )
        };
        let (lead, key) = match self.word(at)? {
            _ if self.chinese => {
                let key = self.skip_back(at, &[Word::Possessive]);
                (key.checked_sub(1).filter(|at| self.is(*at, &[Word::By]))?, key)
            }
            Word::SortBy => (at, (at + 1..).find(|at| !is_passed(at))?),
            // In "rank sales by country", the countries are groups.
            Word::Sorted if self.has(|kind| matches!(kind, Kind::Quantity(_))) => return None,
            Word::Sorted => {
                let by = (at..self.parts.len()).find(|at| self.is(*at, &[Word::By]))?;
                let measures = (at..by).any(|at| {
                    self.noun(at).is_some_and(|it| !it.metrics.is_empty() && it.datasets.is_empty())
                });
                Some((by, by + 1)).filter(|_| !measures)?
            }
            _ => Some((at + 1, at + 2)).filter(|_| self.is(at + 1, &[Word::Of, Word::By]))?,
        };
        // "Products ordered by customers" sorts nothing, and neither does "units ordered by store".
        let is_key = match self.kind(key)? {
            Kind::Quantity(_) => true,
            Kind::Word(Word::Grain(_)) => {
                self.words(|it| matches!(it, Word::Grain(_) | Word::Every(_))).len() > 1
                    || !self.has_quantity()
            }
            Kind::Noun(noun) if noun.is_quantity(self.project) && !self.follows_trade(at, noun) => {
                true
            }
            Kind::Noun(noun) if self.twin(key).is_some() => {
                noun.datasets.is_empty() || self.has_quantity()
            }
            Kind::Noun(noun) => {
                let follows = self.resolver.earlier.is_some() && self.is(at, &[Word::SortBy]);
                (noun.datasets.is_empty() || follows)
                    && (!self.has_quantity() || self.has_marked_group(lead))
            }
            _ => false,
        };
        is_key.then_some((lead, key))
    }

    fn follows_trade(&self, at: usize, noun: &super::Noun) -> bool {
        !noun.datasets.is_empty() && self.resolver.words(&self.span(at)).starts_with("ordered")
    }

    fn has_quantity(&self) -> bool {
        self.has(|kind| match kind {
            Kind::Noun(noun) => !noun.metrics.is_empty() && noun.datasets.is_empty(),
            kind => matches!(
                kind,
                Kind::Quantity(_) | Kind::Word(Word::HowMany | Word::HowMuch | Word::Quantity)
            ),
        })
    }

    fn has_marked_group(&self, besides: usize) -> bool {
        self.words(|word| matches!(word, Word::By | Word::Each | Word::Per))
            .iter()
            .any(|at| *at != besides)
    }

    /// Brings every way to say it into one shape: the words that sort, then "by" and the key.
    fn sort_by_quantity(&mut self, lead: usize, key: usize, cuts: bool) -> Result<(), Failure> {
        let repeats = self.twin(key).is_some_and(|twin| self.is_rankable(twin, Scale::Amount));
        let is_other = |at: usize| {
            at != key
                && self.is_rankable(at, Scale::Level)
                && self.noun(at).is_none_or(|it| it.datasets.is_empty())
        };
        // "The top 3 by price, sorted by weight" would take two orders.
        if cuts && !repeats && !self.chinese && (0..self.parts.len()).any(is_other) {
            return self.misplaced(lead);
        }
        let span = self.span(lead);
        if self.is(lead, &[Word::SortBy]) {
            self.marks.push((Word::SortBy, span.clone()));
            self.parts[lead].kind = Kind::Word(Word::Sorted);
        } else {
            self.parts[lead].kind = Kind::Word(Word::Link);
        }
        for at in
            (lead + 1..key).filter(|at| self.is(*at, &[Word::Of, Word::By])).collect::<Vec<_>>()
        {
            self.parts[at].kind = Kind::Word(Word::Link);
        }
        self.parts.insert(key, Part { kind: Kind::Word(Word::By), span });
        Ok(())
    }
}
