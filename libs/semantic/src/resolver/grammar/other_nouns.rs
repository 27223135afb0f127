//! The nouns that are neither measured nor grouped by: repeats, columns, dates and mentions.

use super::{Counting, Failure, GroupPhrase, Grouped, Kind, Mention, Parser, Quantity};
use crate::project::FieldRole;
use crate::resolver::lattice::Noun;
use crate::resolver::words::Word;

impl Parser<'_> {
    pub(super) fn collect_noun(&mut self, noun: Noun, at: usize) -> Result<(), Failure> {
        let span = self.span(at);
        if self.repeats_a_group(&noun, at)? {
            self.sentence.echoes.push(span);
        } else if self.continues_a_group(&noun, at) {
            return self.misplaced(at);
        } else if self.is_a_column(&noun, at) {
            self.sentence.shown.push(Mention { noun, span, doubtful: false });
        } else if noun.is_time(self.project) && self.sentence.time_field.is_none() {
            if self.is_time_verb(at) && !self.chinese && !self.dates_its_own_noun(at, &noun) {
                return self.misplaced(at);
            }
            let leads_on = self.is(at + 1, &[Word::By, Word::To, Word::In, Word::From, Word::With]);
            let doubtful = leads_on || matches!(self.kind(at + 1), Some(Kind::Group(_)));
            self.sentence.time_field = Some(Mention { noun, span, doubtful });
        } else if self.splits_unmarked(&noun, at)? {
            self.sentence.groups.push(GroupPhrase::subject(Grouped::Noun(noun), vec![span]));
        } else {
            let doubtful = self.may_want_rows(at);
            self.sentence.mentions.push(Mention { noun, span, doubtful });
        }
        Ok(())
    }

    fn group_at(&self, at: usize) -> Option<&GroupPhrase> {
        if let Kind::Group(group) = self.kind(at)? { Some(group) } else { None }
    }

    fn repeats_a_group(&self, noun: &Noun, at: usize) -> Result<bool, Failure> {
        let Some(twin) = self.twin(at).and_then(|twin| self.group_at(twin)?.noun()) else {
            return Ok(false);
        };
        // In "parts that replace the part A7", they are other rows of the same table.
        let are_others = twin.plural != noun.plural
            && !noun.datasets.is_empty()
            && !self.is(at - 1, &[Word::Of, Word::In]);
        match self.is_afterthought(at) {
            true => Ok(true),
            false if are_others => self.misplaced(at),
            false => Ok(!self.is_modifier(at - 1)),
        }
    }

    /// "For each store type" is not for each store.
    fn continues_a_group(&self, noun: &Noun, at: usize) -> bool {
        let gap = self.resolver.words(&(self.span(at - 1).end..self.span(at).start));
        let follows =
            self.group_at(at - 1).is_some_and(|it| it.noun().is_some()) && gap.trim().is_empty();
        follows
            && !self.chinese
            && !self.is_time_verb(at)
            && !noun.is_verb
            && self.noun_in(at + 1).is_none()
    }

    fn is_a_column(&self, noun: &Noun, at: usize) -> bool {
        let is_time = noun.is_time(self.project);
        let ends_phrase = self.noun_in(self.skip(at + 1, &[Word::Possessive])).is_none();
        let is_field =
            noun.datasets.is_empty() && self.opens_list(at, &[at]) && !self.dates_the_question(at);
        // "The sellers and the stores that they work in" asks for both.
        let is_joined =
            matches!(self.word(at - 1), Some(Word::And | Word::Comma | Word::Which { .. }));
        let is_next = self.sentence.lists && is_joined && !self.chinese && !is_time;
        ends_phrase && (is_field || is_next) || is_time && self.resolver.opens_with("when")
    }

    /// "Country revenue", "revenue: country by channel" and "margin across stores" have no "by".
    fn splits_unmarked(&self, noun: &Noun, at: usize) -> Result<bool, Failure> {
        let sentence = &self.sentence;
        if noun.datasets.is_empty() || matches!(self.governor(at), Some(Word::Which { .. })) {
            let is_dimension = !noun.fields_in(&[FieldRole::Dimension], self.project).is_empty();
            let crosses = self.group_at(at + 1).is_some_and(|it| it.marker == Some(Word::By))
                && self.is(at - 1, &[Word::Be, Word::Comma]);
            let splits = is_dimension
                && (self.precedes_quantity(at) || crosses)
                && sentence.ranking.is_none();
            return if splits { Ok(true) } else { self.misplaced(at) };
        }
        if self.says_all(at) {
            return Ok(sentence.separately && sentence.versus.is_none());
        }
        // "Total sales across stores" adds them up.
        let is_bare =
            |it: &Quantity| it.counting == Counting::AsNamed && !it.noun.metrics.is_empty();
        Ok(self.resolver.words(&self.span(at - 1)) == "across"
            && self.has(|kind| matches!(kind, Kind::Quantity(it) if is_bare(it)))
            && sentence.combined.is_none()
            && !self.has(|kind| matches!(kind, Kind::Group(_))))
    }

    /// "Store sales" and "sales for all stores" may want a row for each.
    fn may_want_rows(&self, at: usize) -> bool {
        const LINKS: &[Word] = &[Word::In, Word::From, Word::With, Word::Link, Word::Be];
        let sentence = &self.sentence;
        let is_described = self.is_modifier(at - 1)
            && !matches!(self.kind(at - 1), Some(Kind::Period(_)))
            || self.condition(self.skip(at + 1, LINKS)).is_some();
        let is_free =
            !self.governor(at).is_some_and(|word| word.is_preposition() || word == Word::With);
        let leads = is_free && self.precedes_quantity(at);
        let is_listed = is_free && sentence.list.is_some() && !sentence.lists
            || leads && self.is(at + 1, &[Word::And, Word::With]);
        let is_shaped = self.has(|kind| match kind {
            Kind::Quantity(quantity) => quantity.counting != Counting::AsNamed,
            kind => matches!(kind, Kind::Group(_)),
        });
        let is_for_all =
            self.says_all(at) && self.resolver.words(&self.span(at - 1)) == "for" && !is_shaped;
        is_listed || (is_for_all || leads) && !is_described && sentence.combined.is_none()
    }

    fn precedes_quantity(&self, at: usize) -> bool {
        let next = self.skip(at + 1, &[Word::Possessive, Word::And, Word::With, Word::Comma]);
        matches!(self.kind(next), Some(Kind::Quantity(_)))
    }

    fn says_all(&self, at: usize) -> bool {
        let before = self.mark_before(at, Word::Filler).map(|span| self.resolver.words(span));
        matches!(before, Some("all" | "all of" | "所有" | "全部"))
    }
}
