//! Picks the field that a value belongs to, where several hold it.

use super::Binder;
use crate::issue::{Gate, Issue};
use crate::project::FieldId;
use crate::proposal::{Binding, Condition, Group, Test};
use crate::resolver::Stop;
use crate::resolver::grammar::{ConditionPhrase, ValueChoice};
use crate::resolver::words::{Word, meanings_of};
use crate::say;

impl Binder<'_> {
    pub(super) fn values(
        &self,
        phrase: &ConditionPhrase,
        choices: &[ValueChoice],
    ) -> Result<Condition, Stop> {
        let project = self.project;
        let distance = |choice: &ValueChoice| self.distance(&project[&choice.field].dataset);
        let mut choices: Vec<_> = choices.iter().collect();
        let mut prefer = |is_better: &dyn Fn(&ValueChoice) -> bool| {
            if choices.iter().any(|choice| is_better(choice)) {
                choices.retain(|choice| is_better(choice));
            }
        };
        prefer(&|choice| distance(choice).is_some());
        prefer(&|choice| self.is_shared(&choice.field));
        prefer(&|choice| phrase.absent && distance(choice).is_some_and(|(to_many, _)| to_many));
        prefer(&|choice| !self.lists && self.is_in_use(&choice.field));
        prefer(&|choice| distance(choice).is_some_and(|(to_many, _)| !to_many));
        self.keep_role(&mut choices, phrase)?;
        choices.sort_by_key(|choice| distance(choice));
        // Where the question names the field, several fields have that name, and the nearest wins.
        let same_name = choices
            .windows(2)
            .all(|pair| project[&pair[0].field].naming.id == project[&pair[1].field].naming.id);
        let nearest_wins = phrase.cued
            && same_name
            && choices.get(1).is_none_or(|it| distance(it) > distance(choices[0]));
        let is_one_dimension =
            choices.iter().all(|it| project.are_same(&it.field, &choices[0].field));
        if nearest_wins
            || distance(choices[0]).is_none()
                && (is_one_dimension || !self.is_shared(&choices[0].field))
            || choices[1..].iter().all(|other| self.agree(choices[0], other))
        {
            choices.truncate(1);
        }
        let through_children = distance(choices[0]).is_some_and(|(to_many, _)| to_many);
        let one_each = self.sentence.versus.is_some()
            || self.sentence.wants_all
            || self.sentence.separately
            || self.is_grouped(&choices[0].field);
        // "Orders with tea and rice" may want both in one order, or either.
        if through_children
            && phrase.listed_with == Some(Word::And)
            && !one_each
            && self.sentence.combined.is_none()
        {
            return Err(self.misplaced(&phrase.spans));
        }
        let meanings: Vec<_> = (choices.iter())
            .map(|choice| {
                self.labelled(
                    Condition::Field(choice.field.clone(), Test::OneOf(choice.values())),
                    phrase,
                )
            })
            .collect();
        match choices[..] {
            [only] if !phrase.cued && self.may_be_coincidence(only) => {
                let words = self.words(&phrase.spans);
                let language = self.describer.language;
                let message = say!(
                    language,
                    "“{words}” is also a name in the data. Is that what you mean?",
                    "“{words}”也是数据里的一个名称。你指的是它吗？"
                );
                self.ask(Issue::new(Gate::OneMeaning, words, message), meanings)
            }
            _ => self.one_of(&phrase.spans, meanings),
        }
    }

    /// One ordinary word that happens to be a title among thousands.
    fn may_be_coincidence(&self, choice: &ValueChoice) -> bool {
        choice.hits.iter().any(|hit| {
            let words = self.resolver.words(&self.resolver.span_of(&hit.tokens));
            let opens_sentence =
                hit.tokens.start == 0 && words.chars().skip(1).all(char::is_lowercase);
            hit.is_one_of_many_titles()
                && hit.tokens.len() == 1
                && (opens_sentence || words.chars().all(char::is_lowercase))
        })
    }

    pub(super) fn is_grouped(&self, field: &FieldId) -> bool {
        let dataset = &self.project[field].dataset;
        self.bindings().any(|binding| match binding {
            Binding::Group(Group::Field(grouped)) => grouped == field,
            Binding::Group(Group::Dataset(grouped)) => {
                grouped == dataset && self.project.is_label(field)
            }
            _ => false,
        })
    }

    /// Whether the question groups by the field, or follows one that filtered it.
    fn is_in_use(&self, field: &FieldId) -> bool {
        let by_field = self
            .bindings()
            .chain(self.earlier())
            .any(|it| matches!(it, Binding::Group(Group::Field(id)) if id == field));
        by_field || self.earlier().any(|it| matches!(it, Binding::Filter(filter) if filter.condition.fields(self.project).contains(&field)))
    }

    /// "From" and "to" pick between fields that have roles, such as a source and a target.
    fn keep_role(
        &self,
        choices: &mut Vec<&ValueChoice>,
        phrase: &ConditionPhrase,
    ) -> Result<(), Stop> {
        let (project, base) = (self.project, &self.bases[0]);
        let Some(span) = &phrase.role else { return Ok(()) };
        let word = self.resolver.words(span);
        let picks = |field: &FieldId| project.picks(word, base, field);
        let has_role = |it: &&ValueChoice| !project.role_words(base, &it.field).is_empty();
        let picks_another =
            || project.routes(base).keys().flat_map(|id| &project[id].fields).any(picks);
        if choices.iter().any(|it| picks(&it.field)) && choices.iter().all(has_role) {
            choices.retain(|it| picks(&it.field));
        } else if meanings_of(word).is_empty() && !choices.iter().any(|it| picks(&it.field))
            || choices.iter().all(has_role) && picks_another()
        {
            // Nothing goes "to" a place that is only ever a source.
            return Err(self.misplaced(&[phrase.spans.clone(), vec![span.clone()]].concat()));
        } else if meanings_of(word).is_empty()
            || choices.iter().filter(|it| has_role(it)).count() > 1
                && choices.iter().any(|it| picks(&it.field))
        {
            choices.retain(|it| picks(&it.field));
        }
        Ok(())
    }

    /// Whether both fields would keep exactly the same rows.
    fn agree(&self, near: &ValueChoice, far: &ValueChoice) -> bool {
        let project = self.project;
        let (first, second) = (&project[&near.field].dataset, &project[&far.field].dataset);
        // They were compared along the joins from one to the other, so the query must go that way too.
        let same_way = first == second
            || self.bases.iter().all(|base| {
                base == first
                    || project
                        .route(base, second)
                        .is_some_and(|it| it.hops.iter().any(|hop| hop.to == *first))
            });
        same_way
            && near.hits.iter().all(|hit| {
                (self.found.agreements.iter()).any(|it| {
                    it.tokens == hit.tokens
                        && it.fields.contains(&near.field)
                        && it.fields.contains(&far.field)
                        && !(it.second_is_unused && it.fields[0] == far.field)
                })
            })
    }
}
