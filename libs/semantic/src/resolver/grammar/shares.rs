//! Shares: "% of orders by channel", "what share of sales came from tea", 各品类销售额占比.

use super::{Counting, Failure, Kind, Parser, SharePhrase};
use crate::resolver::words::Word;

impl Parser<'_> {
    pub(super) fn shares(&mut self) -> Result<(), Failure> {
        let mut words = self.words(|word| matches!(word, Word::Share | Word::Percent));
        let Some(&first) = words.first() else { return Ok(()) };
        let is_passed = |at: &usize| {
            self.is_modifier(*at)
                || self.is(
                    *at,
                    &[Word::Of, Word::Total, Word::AllTime, Word::Link, Word::Share, Word::Percent],
                )
        };
        let end = (first + 1..).find(|at| !is_passed(at)).unwrap_or(first + 1);
        let led = self.chinese
            || self.is(first + 1, &[Word::Of])
            || self.resolver.words(&self.span(first)).ends_with("to");
        let object = Some(end).filter(|at| led && self.is_measurable(*at));
        let repeats = object.is_some_and(|at| {
            self.twin(at).is_some_and(|twin| twin < first && self.is_measurable(twin))
        });
        // "Of all orders in May, what share were late" names the whole first.
        let opens = object.is_none() && !self.chinese && self.is(1, &[Word::Of, Word::In]);
        let whole = Some(self.skip_modifiers(2))
            .filter(|at| opens && *at < first && self.is_measurable(*at));
        let predicate = object.or(whole.map(|_| first)).and_then(|object| {
            (object + 1..self.parts.len())
                .find(|at| self.is(*at, &[Word::Be, Word::Link, Word::With]))
        });
        let mut share = SharePhrase {
            spans: Vec::new(),
            object: (led && end > first + 1 || object.is_some())
                .then(|| self.span(first).end..self.span(object.unwrap_or(end - 1)).end),
            repeats,
            predicate: predicate.map(|at| self.span(at).start),
            inside: self
                .words(|word| word == Word::In)
                .first()
                .filter(|at| self.chinese && **at > 1)
                .map(|at| self.span(*at).start),
            among: whole
                .map(|_| self.span(first).start)
                .or(self.marks_of(Word::Among).last().map(|span| span.start)),
        };
        words.extend(whole.map(|_| 1));
        match object.or(whole) {
            Some(at) if repeats => words.push(at),
            Some(at) => {
                let is_thing = self.noun(at).is_some_and(|noun| !noun.is_quantity(self.project));
                if self.noun(at).is_some() {
                    self.make_quantity(
                        at,
                        if is_thing { Counting::HowMany } else { Counting::Sum },
                    );
                }
            }
            None => {}
        }
        words.extend((first..end).filter(|at| self.is(*at, &[Word::Of, Word::Total])));
        words.extend(
            self.skip_back(
                first,
                &[Word::Which { several: false }, Word::With, Word::And, Word::By, Word::In],
            ) + 1..first,
        );
        // A ranking by share is one by the measure, since the total is the same for all.
        if self.is(first - 1, &[Word::By]) && self.is_ranked() {
            words.retain(|at| *at != first - 1);
        }
        share.spans = self.remove(words);
        self.sentence.share = Some(share);
        Ok(())
    }

    fn is_measurable(&self, at: usize) -> bool {
        let is_one =
            |noun: &super::Noun| noun.is_quantity(self.project) || !noun.datasets.is_empty();
        matches!(self.kind(at), Some(Kind::Quantity(_))) || self.noun(at).is_some_and(is_one)
    }
}
