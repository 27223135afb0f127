//! Nouns that narrow each other: "supplier city", "the customer's city", "product brand".

use super::{Counting, Failure, Kind, Parser, Part, Quantity};
use crate::phrase_key::loose_key;
use crate::project::{DatasetId, FieldId, FieldRole};
use crate::resolver::lattice::Noun;
use crate::resolver::words::{Derived, Word, derived_nouns};

impl Parser<'_> {
    pub(super) fn qualify_nouns(&mut self) {
        let mut at = 0;
        while at < self.parts.len() {
            match self.compound(at) {
                Some((last, noun)) => self.reduce(at, last, Kind::Noun(noun)),
                None => at += 1,
            }
        }
        for at in 0..self.parts.len() {
            if let Some(noun) = self.narrowed_by_owner(at) {
                self.parts[at].kind = Kind::Noun(noun);
            }
        }
    }

    /// The owner's fields that have a name ending in one of these nouns, else its parents'.
    pub(super) fn attribute(&self, nouns: &[&str], owner: &Noun, at: usize) -> Option<Quantity> {
        let all = Noun::of_fields(self.fields_called(nouns, self.project.fields.keys()));
        let homes = owner.homes(self.project);
        let mut noun = self.owned_by(&all, &homes)?;
        // A customer is not as old as their seller. Only rows with no name or date extend a parent.
        let extends = homes.iter().all(|id| {
            self.project[id].label.is_none() && self.project[id].time.is_none()
                || owner.datasets.is_empty()
        });
        noun.fields.retain(|id| extends || homes.contains(&self.project[id].dataset));
        let spans = vec![self.span(at)];
        (!noun.fields.is_empty()).then_some(Quantity { counting: Counting::AsNamed, noun, spans })
    }

    pub(super) fn fields_called<'a>(
        &self,
        nouns: &[&str],
        among: impl Iterator<Item = &'a FieldId>,
    ) -> Vec<FieldId> {
        let endings: Vec<_> = nouns.iter().map(|noun| format!(" {}", loose_key(noun))).collect();
        let is_named = |name: String| {
            let name = format!(" {}", loose_key(&name));
            endings.iter().any(|ending| name.ends_with(ending))
        };
        let fits = |id: &&FieldId| {
            self.project[*id].role != FieldRole::Id && self.project[*id].naming.all().any(is_named)
        };
        among.filter(fits).cloned().collect()
    }

    /// In "the top 3 desserts", a kind of dish stands for the dishes of that kind.
    pub(super) fn values_as_nouns(&mut self) {
        let project = self.project;
        for at in (1..self.parts.len()).rev() {
            let Some([choice]) = self.condition(at).map(|it| it.choices()) else { continue };
            let before = self.skip_back(at, &[Word::Of]);
            let is_asked = self.number(before).is_some() && self.is_ranked()
                || matches!(
                    self.word(before),
                    Some(Word::Which { .. } | Word::Top { .. } | Word::HowMany)
                )
                || self.chinese
                    && self.is(before, &[Word::Possessive])
                    && self.is_ranked()
                    && self.word(before - 1).is_none_or(|it| matches!(it, Word::Most(_)))
                    && self.noun(before - 1).is_none()
                || before == 0
                    && (self.mark_before(at + 2, Word::Pronoun).is_some()
                        || self.sentence.list.is_some()
                            && !self.has(|it| matches!(it, Kind::Noun(_))));
            let goes_on = self
                .noun(self.skip_modifiers(self.skip(at + 1, &[Word::And, Word::Or])))
                .is_some()
                && self.mark_before(at + 2, Word::Pronoun).is_none()
                || self.condition(self.skip(at + 1, &[Word::And, Word::Or, Word::Comma])).is_some();
            if is_asked
                && !goes_on
                && !project.identifies(&choice.field)
                && choice.hits[0].is_category()
            {
                let span = self.span(at);
                let plural = (!self.chinese).then(|| self.resolver.words(&span).ends_with('s'));
                let noun = Noun {
                    plural,
                    ..Noun::of_datasets(vec![project[&choice.field].dataset.clone()])
                };
                self.parts.insert(at + 1, Part { kind: Kind::Noun(noun), span });
            }
        }
    }

    /// "Rented 5 times" counts the rentals.
    pub(super) fn times(&mut self) -> Result<(), Failure> {
        for at in self.words(|word| word == Word::Times) {
            let Some(done) = self.done() else { return self.misplaced(at) };
            self.parts[at].kind = Kind::Noun(done);
        }
        Ok(())
    }

    /// The rows that the sentence's verb makes.
    pub(super) fn done(&self) -> Option<Noun> {
        let act = self.sentence.acts.iter().find(|act| !act.by_agent);
        let ordered = || {
            let nouns = derived_nouns(self.sentence.trade.as_ref()?.participle);
            let senses = |it: &Derived| self.project.senses_of(&loose_key(&it.noun));
            let named = nouns.iter().filter(|it| !it.is_agent).map(senses);
            named
                .filter_map(|it| Noun::of(it, self.project))
                .map(|it| it.datasets)
                .find(|it| !it.is_empty())
        };
        // "Rented" may be known as the name of the rentals' date.
        let dated = || {
            (0..self.parts.len())
                .find(|at| self.is_time_verb(*at))
                .and_then(|at| self.noun(at))
                .map(|it| it.homes(self.project))
        };
        act.map(|act| act.datasets.clone()).or_else(ordered).or_else(dated).map(Noun::of_datasets)
    }

    fn compound(&self, at: usize) -> Option<(usize, Noun)> {
        let owners = &self.noun(at)?.datasets;
        let is_name = self
            .parts
            .get(at + 1)
            .is_some_and(|it| self.resolver.says(std::slice::from_ref(&it.span), Word::Name));
        // The "country name" is the country, where that is only a field.
        if is_name && owners.is_empty() && self.noun(at)?.is_groupable(self.project) {
            return Some((at + 1, self.noun(at)?.clone()));
        }
        let possessive = self.is(at + 1, &[Word::Possessive]);
        let last = at + 1 + usize::from(possessive);
        let head = self.noun(last)?;
        let described = self.is_modifier(at.saturating_sub(1));
        // In "each product's price" and "French customers' cities" the owner has a part of its own.
        let stands_alone = described || self.is(at.saturating_sub(1), &[Word::Each, Word::Per]);
        let ranked =
            matches!(self.word(at.saturating_sub(1)), Some(Word::Which { .. } | Word::Top { .. }))
                || matches!(self.kind(at.saturating_sub(1)), Some(Kind::Number { .. }));
        let quantity = head.is_quantity(self.project);
        // 有订单的客户 are only some of the customers.
        if possessive
            && (!head.datasets.is_empty()
                || self.is(at - 1, &[Word::With, Word::No, Word::Not, Word::Link]))
        {
            return None;
        }
        if !head.metrics.is_empty() || quantity && (stands_alone || ranked || self.chinese) {
            return None;
        }
        // A verb such as "hired" follows its noun without forming a compound with it.
        let is_verb = head.is_verb
            || self.resolver.words(&self.span(last)).ends_with("ed")
            || self.is_time_verb(last);
        if is_verb && !self.is(at - 1, &[Word::By]) {
            return None;
        }
        let is_their_tag = |id: &DatasetId| {
            self.project.sole_value(id).is_some()
                && owners.iter().any(|owner| self.project.belongs_to(id, owner))
        };
        if !possessive && head.datasets.iter().any(is_their_tag) {
            return Some((last, head.clone()));
        }
        let mut noun = self.owned_by(head, owners)?;
        noun.datasets.retain(|id| !owners.contains(id));
        let names_something = !noun.fields.is_empty() || !noun.datasets.is_empty();
        (names_something && !(described && possessive)).then_some((last, noun))
    }

    /// "Products whose name" and "the name of the product" leave the dataset's noun in place.
    fn narrowed_by_owner(&self, at: usize) -> Option<Noun> {
        let noun = self.noun(at).filter(|noun| noun.fields.len() > 1)?;
        let before = self.skip_back(at, &[Word::With, Word::Link, Word::Possessive, Word::No]);
        let after = self.is(at + 1, &[Word::Of]).then(|| self.skip_modifiers(at + 2));
        let owner = after.and_then(|at| self.noun(at)).or_else(|| self.noun(before))?;
        let fields = self.owned_by(noun, &owner.datasets)?.fields;
        (!fields.is_empty()).then(|| Noun { fields, ..noun.clone() })
    }

    /// The senses of `noun` in the owners themselves, else in datasets that they belong to.
    pub(super) fn owned_by(&self, noun: &Noun, owners: &[DatasetId]) -> Option<Noun> {
        let project = self.project;
        let reached = |id: &DatasetId| owners.iter().any(|owner| project.belongs_to(owner, id));
        let mut noun = noun.clone();
        noun.datasets.retain(reached);
        noun.fields.retain(|id| reached(&project[id].dataset));
        let own = |id: &FieldId| owners.contains(&project[id].dataset);
        if noun.fields.iter().any(own) {
            noun.fields.retain(own);
            noun.datasets
                .retain(|_| noun.fields.iter().all(|id| project[id].role == FieldRole::Id));
        }
        (!owners.is_empty()).then_some(noun)
    }
}
