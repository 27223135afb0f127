//! Nouns that narrow each other: "supplier city", "the customer's city", "product brand".

use super::{Counting, Kind, Parser, Quantity};
use crate::phrase_key::loose_key;
use crate::project::{DatasetId, FieldId, FieldRole};
use crate::resolver::lattice::Noun;
use crate::resolver::words::Word;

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

    /// The measures of the owner's own rows that have a name ending in one of these nouns.
    pub(super) fn attribute(&self, nouns: &[&str], owner: &Noun, at: usize) -> Option<Quantity> {
        let project = self.project;
        let is_named = |name: String| {
            nouns.iter().any(|noun| {
                format!(" {}", loose_key(&name)).ends_with(&format!(" {}", loose_key(noun)))
            })
        };
        let fields: Vec<_> = (owner.datasets.iter().flat_map(|id| &project[id].fields))
            .filter(|id| {
                project[*id].role == FieldRole::Measure && project[*id].naming.all().any(is_named)
            })
            .cloned()
            .collect();
        let noun =
            Some(Noun { fields, ..Noun::default() }).filter(|noun| !noun.fields.is_empty())?;
        Some(Quantity { counting: Counting::AsNamed, noun, spans: vec![self.span(at)] })
    }

    fn compound(&self, at: usize) -> Option<(usize, Noun)> {
        let owners = &self.noun(at)?.datasets;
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
        if !head.metrics.is_empty() || quantity && (stands_alone || ranked || self.chinese) {
            return None;
        }
        // A verb such as "hired" follows its noun without forming a compound with it.
        if head.is_time(self.project) && !self.is(at.saturating_sub(1), &[Word::By]) {
            return None;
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
    fn owned_by(&self, noun: &Noun, owners: &[DatasetId]) -> Option<Noun> {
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
