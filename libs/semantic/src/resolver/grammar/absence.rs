//! What is not there: "no coupon", "owner is empty", "who never ordered", 没有订单的客户.

use super::{ConditionKind, ConditionPhrase, Failure, Kind, Parser};
use crate::project::FieldId;
use crate::resolver::lattice::Noun;
use crate::resolver::words::Word;

const LINKS: &[Word] =
    &[Word::Be, Word::Link, Word::With, Word::In, Word::From, Word::To, Word::By];

impl Parser<'_> {
    pub(super) fn presence(&mut self) -> Result<(), Failure> {
        (2..self.parts.len()).rev().for_each(|at| self.put_denial_first(at));
        self.each(|parser, at| {
            let denies = parser.is(at, &[Word::No, Word::Not]) && parser.typed(at).is_none();
            if denies {
                parser.missing_children(at);
            }
            Ok(())
        })?;
        self.each(Self::empty_field)
    }

    /// 一张订单都没有 is 没有订单.
    fn put_denial_first(&mut self, at: usize) {
        let is_denial =
            self.chinese && self.is(at, &[Word::No, Word::Not]) && self.noun(at - 1).is_some();
        if !is_denial
            || !self
                .resolver
                .words(&(self.span(at - 1).end..self.span(at).start))
                .contains(['都', '也'])
        {
            return;
        }
        let first = (0..at - 1).rfind(|at| self.condition(*at).is_none()).unwrap_or_default();
        let says_one = self.number(first) == Some((1.0, false));
        if says_one || self.mark_before(first + 1, Word::Filler).is_some() {
            self.parts[first + 1..=at].rotate_right(1);
        }
        if says_one {
            self.echo(first);
        }
    }

    /// "No web orders", "have not placed an order", "never sold".
    fn missing_children(&mut self, word: usize) {
        let mut after_verbs = self.skip(word + 1, LINKS);
        // In "never placed an order", "placed" is the verb, though a date goes by that name too.
        let is_own_date =
            |id: &FieldId| self.project[&self.project[id].dataset].time.as_ref() == Some(id);
        let is_verb = self
            .noun(after_verbs)
            .is_some_and(|it| it.is_time(self.project) && it.fields.iter().all(is_own_date));
        let object = self.skip_modifiers(after_verbs + 1);
        if is_verb && self.noun(object).is_some_and(|noun| self.is_child(noun, object)) {
            self.echo(after_verbs);
            after_verbs += 1;
        }
        // "Who has not ordered" names the orders by their date.
        if let Some(noun) = self.noun(after_verbs).filter(|_| self.is_time_verb(after_verbs)) {
            let dated = noun.homes(self.project).into_iter().filter(|id| {
                self.project[id].time.as_ref().is_some_and(|it| noun.fields.contains(it))
            });
            let dated = Noun::of_datasets(dated.collect());
            if self.is_child(&dated, after_verbs) {
                self.parts[after_verbs].kind = Kind::Noun(dated);
            }
        }
        let at = self.skip_modifiers(after_verbs);
        let denial = |kind| {
            Kind::Condition(ConditionPhrase {
                negated: true,
                denied: true,
                ..ConditionPhrase::new(kind)
            })
        };
        let last = match self.noun(at).filter(|noun| self.is_child(noun, at)).cloned() {
            Some(noun) => {
                self.parts[word].kind = denial(ConditionKind::Present(noun));
                self.echo(at);
                at
            }
            None => {
                let verbs = self.sentence.trade.iter().map(|trade| &trade.span);
                let mut verbs = verbs.chain(self.sentence.acts.iter().map(|act| &act.span));
                let is_denied =
                    verbs.any(|verb| (word..after_verbs).any(|at| self.span(at) == *verb));
                if !is_denied
                    || self.condition(after_verbs).is_some()
                        && !self.is(after_verbs - 1, &[Word::In])
                {
                    return;
                }
                self.parts[word].kind = denial(ConditionKind::Done);
                word
            }
        };
        // Up to the next clause, conditions say which of the missing rows count.
        let ends = |at: &usize| match self.chinese {
            true => self.is(*at, &[Word::Possessive, Word::And, Word::Comma]),
            false => self.is(*at, &[Word::And, Word::Comma]),
        };
        let end = (last + 1..self.parts.len()).find(ends).unwrap_or(self.parts.len());
        for part in &mut self.parts[word + 1..end] {
            if let Kind::Condition(condition) = &mut part.kind {
                condition.absent = true;
            }
        }
    }

    /// Whether what the question is about has many of these.
    fn is_child(&self, noun: &Noun, at: usize) -> bool {
        let project = self.project;
        let mut others =
            (0..self.parts.len()).filter(|other| *other != at).filter_map(|at| self.noun_in(at));
        let mut things = others.clone().filter(|it| !it.datasets.is_empty());
        let subject = match self.chinese {
            true => things.next_back().or(others.next_back()),
            false => things.next().or(others.next()),
        };
        let (subjects, children) = (subject.map(|it| it.homes(project)), noun.homes(project));
        let is_field = noun.datasets.is_empty() && noun.metrics.is_empty();
        let routes: Vec<_> = (subjects.iter().flatten())
            .flat_map(|from| children.iter().filter_map(move |to| project.route(from, to)))
            .collect();
        !is_field && !routes.is_empty() && routes.iter().all(|route| route.to_many())
    }

    fn empty_field(&mut self, at: usize) -> Result<(), Failure> {
        let Some(noun) = self.noun(at).cloned() else { return Ok(()) };
        let empty = self.skip(at + 1, &[Word::Be, Word::Not]);
        let governor = self.skip_back(at, &[Word::With, Word::Be, Word::Link]);
        let has = (governor..at).any(|at| self.is(at, &[Word::With]));
        let (first, last, negated) = if self.is(empty, &[Word::Empty]) {
            (at, empty, !(at..empty).any(|at| self.is(at, &[Word::Not])))
        } else if self.is(at.saturating_sub(1), &[Word::No, Word::Empty])
            || self.is(governor, &[Word::Not]) && (has || noun.is_time(self.project))
        {
            (governor, at, true)
        } else {
            return Ok(());
        };
        let described = self.condition(self.skip(last + 1, &[Word::In, Word::From])).is_some();
        // "Not shipped in March" may mean never, or only not then.
        let dated = matches!(self.kind(self.skip(last + 1, &[Word::In])), Some(Kind::Period(_)));
        let unclear = match noun.is_time(self.project) {
            true => dated || described || self.is(last + 1, &[Word::By, Word::To]),
            false => noun.fields.is_empty() && (noun.datasets.is_empty() || described),
        };
        // "No phone or fax" denies both, and "no phone and fax" may not.
        let goes_on = self.is(last + 1, &[Word::And, Word::Or])
            && self.noun(last + 2).is_some_and(|it| it.metrics.is_empty());
        if unclear || goes_on && last == at {
            return self.misplaced(first);
        }
        let condition =
            ConditionPhrase { negated, ..ConditionPhrase::new(ConditionKind::Present(noun)) };
        self.reduce(first, last, Kind::Condition(condition));
        Ok(())
    }
}
