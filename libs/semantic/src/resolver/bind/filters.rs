//! Binds conditions to fields.

use std::collections::BTreeSet;

use super::{Binder, Meaning};
use crate::project::{FieldId, FieldRole};
use crate::proposal::{Binding, Bound, Condition, Filter, Group, Measure, Test};
use crate::resolver::Stop;
use crate::resolver::grammar::{ConditionKind, ConditionPhrase};
use crate::resolver::words::{Word, meanings_of};
use crate::say;

impl Binder<'_> {
    pub(super) fn filters(&mut self) -> Result<(), Stop> {
        for phrase in &self.sentence.conditions {
            if let Some(child) = self.missing_child(phrase)? {
                self.enter_absence(&phrase.spans, child)?;
                self.rows_of_the_metric(phrase)?;
                continue;
            }
            let mut filter = Filter { condition: self.condition(phrase)?, negated: phrase.negated };
            self.check_relative_clause(phrase, &filter)?;
            self.check_borrowed_field(phrase, &filter)?;
            self.deny(phrase, &mut filter)?;
            let datasets = filter.condition.datasets(self.project);
            // "Customers who only bought tea" is not "customers who bought tea".
            if let Some(only) =
                self.sentence.only.as_ref().filter(|_| self.resolver.earlier.is_none())
                && datasets.iter().any(|id| matches!(self.distance(id), Some((true, _))))
            {
                return Err(self.misplaced(std::slice::from_ref(only)));
            }
            if self.is_meant(phrase, &filter)? && !self.joins_earlier_list(phrase, &filter)? {
                self.enter(&phrase.spans, Binding::Filter(filter));
            }
        }
        Ok(())
    }

    /// "Orders placed in May" may or may not be about the status "placed".
    fn is_meant(&self, phrase: &ConditionPhrase, filter: &Filter) -> Result<bool, Stop> {
        let words = self.words(&phrase.spans);
        let is_ordinary = meanings_of(&words).iter().any(|word| match word {
            Word::Verb(_) => {
                !phrase.before_noun
                    && (phrase.preposition != Some(Word::Be) || words.ends_with("ed"))
            }
            word => *word == Word::Request,
        });
        let governed =
            phrase.preposition.is_some_and(|word| word.is_preposition() || word == Word::By);
        let is_a_name = words.starts_with(char::is_uppercase)
            || words.ends_with('s')
            || self.resolver.earlier.is_some() && !words.ends_with("ed");
        if !is_ordinary || phrase.cued || governed || is_a_name || phrase.choices().is_empty() {
            return Ok(true);
        }
        let ordinary = say!(
            self.describer.language,
            "an ordinary word, not a condition",
            "只是普通用词，不是筛选条件"
        );
        let meanings = vec![
            Meaning { value: true, label: self.describer.filter(filter) },
            Meaning { value: false, label: ordinary },
        ];
        self.one_of(&phrase.spans, meanings)
    }

    fn condition(&self, phrase: &ConditionPhrase) -> Result<Condition, Stop> {
        let project = self.project;
        let on_field = |fields: &[FieldId], test: &dyn Fn(&FieldId) -> Option<Test>| {
            let tested = self
                .of_the_described(fields, phrase)
                .into_iter()
                .filter_map(|id| Some(Condition::Field(id.clone(), test(id)?)));
            self.nearest(tested.collect(), |condition| condition.datasets(project)[0].clone())
        };
        let conditions = match &phrase.kind {
            ConditionKind::Values(choices) => return self.values(phrase, choices),
            ConditionKind::Named(filters) => {
                filters.iter().cloned().map(Condition::Named).collect()
            }
            ConditionKind::Text(fields, how, text) => {
                on_field(fields, &|_| Some(Test::Text(*how, text.clone())))
            }
            ConditionKind::Limit(quantity, limit) => on_field(&quantity.noun.fields, &|id| {
                let numeric =
                    project[id].role == FieldRole::Measure || self.found.numeric.contains(id);
                self.bound(limit, &Measure::Own(id.clone())).filter(|_| numeric).map(Test::Number)
            }),
            ConditionKind::Present(noun) if noun.fields.is_empty() => {
                if noun.datasets.iter().any(|id| !matches!(self.distance(id), Some((false, 1..)))) {
                    return Err(self.misplaced(&phrase.spans));
                }
                noun.datasets.iter().cloned().map(Condition::Related).collect()
            }
            ConditionKind::Mean(noun, comparison) => {
                // Beside other conditions, the average may be that of the rows that meet them.
                let is_alone =
                    self.sentence.conditions.len() == 1 && self.sentence.period.is_none();
                let is_plain = |id: &FieldId| {
                    project[id].role == FieldRole::Measure && (is_alone || phrase.cued)
                };
                on_field(&noun.fields, &|id| is_plain(id).then_some(Test::Mean(*comparison)))
            }
            ConditionKind::Done => Vec::new(),
            ConditionKind::Present(noun) => on_field(&noun.fields, &|_| Some(Test::Present)),
        };
        self.one_of(
            &phrase.spans,
            conditions.into_iter().map(|it| self.labelled(it, phrase)).collect(),
        )
    }

    /// In "stores in regions with a budget over 5m", it is the regions' budget.
    fn of_the_described<'f>(
        &self,
        fields: &'f [FieldId],
        phrase: &ConditionPhrase,
    ) -> Vec<&'f FieldId> {
        let is_described = |id: &&FieldId| {
            let dataset = &self.project[*id].dataset;
            phrase.about.contains(dataset)
                || phrase.absent && matches!(self.distance(dataset), Some((true, _)))
        };
        let described: Vec<_> = fields.iter().filter(is_described).collect();
        if described.is_empty() { fields.iter().collect() } else { described }
    }

    pub(super) fn labelled(
        &self,
        condition: Condition,
        phrase: &ConditionPhrase,
    ) -> Meaning<Condition> {
        let binding =
            Binding::Filter(Filter { condition: condition.clone(), negated: phrase.negated });
        Meaning { value: condition, label: self.describer.binding(&binding).1 }
    }

    /// Adds "Spanish customers" to "French customers and", or an alternative to the condition
    /// before its "or". Says whether it did.
    fn joins_earlier_list(
        &mut self,
        phrase: &ConditionPhrase,
        filter: &Filter,
    ) -> Result<bool, Stop> {
        let project = self.project;
        let misplaced = self.misplaced(&phrase.spans);
        let filters: Vec<_> = (self.ledger.iter().enumerate())
            .filter(|(_, entry)| {
                !matches!(
                    entry.binding,
                    Binding::Filter(Filter { condition: Condition::Related(_), .. })
                )
            })
            .filter_map(|(at, entry)| {
                if let Binding::Filter(it) = &entry.binding { Some((at, it.clone())) } else { None }
            })
            .collect();
        let twin =
            filters.iter().find(|(_, it)| it.condition.shares_a_field(&filter.condition, project));
        let is_value = |it: &Filter| {
            !it.negated
                && matches!(it.condition, Condition::Field(_, Test::OneOf(_)) | Condition::Named(_))
        };
        let is_or = phrase.conjunction == Some(Word::Or);
        // "With an order from 2023 and an order from 2024" is about two of them, and not one.
        let is_of_many = filter
            .condition
            .datasets(project)
            .iter()
            .any(|id| matches!(self.distance(id), Some((true, _))));
        let is_range = matches!(phrase.kind, ConditionKind::Limit(..))
            && phrase.preposition == Some(Word::And);
        let (at, condition) = match (twin, filters.last()) {
            (Some((_, old)), _) if !is_or && exclude_each_other(old, filter) => {
                return Err(misplaced);
            }
            (Some(_), _) if is_of_many && !is_range && !is_or => return Err(misplaced),
            (Some((at, old)), _) if is_value(old) && is_value(filter) => {
                match (&old.condition, &filter.condition) {
                    (
                        Condition::Field(id, Test::OneOf(values)),
                        Condition::Field(_, Test::OneOf(more)),
                    ) if phrase.conjunction.is_some() => {
                        let values: BTreeSet<_> = values.iter().chain(more).cloned().collect();
                        (
                            *at,
                            Condition::Field(id.clone(), Test::OneOf(values.into_iter().collect())),
                        )
                    }
                    _ if is_or => (*at, Condition::Any(vec![old.clone(), filter.clone()])),
                    // Both at once would match nothing, or drop one of them.
                    _ => return Err(misplaced),
                }
            }
            // With a third condition, it is unclear how far an "or" between two fields reaches.
            (_, Some((at, old)))
                if is_or
                    && !old.negated
                    && !filter.negated
                    && (self.sentence.conditions.len() == 2
                        || twin.is_some_and(|(twin, _)| twin == at)) =>
            {
                (*at, Condition::Any(vec![old.clone(), filter.clone()]))
            }
            (_, last) => {
                // "Tea and France" is not one list.
                let is_listed = last.is_some_and(|(_, old)| is_value(old))
                    && is_value(filter)
                    && !phrase.cued
                    && phrase.preposition == Some(Word::And);
                let unclear = phrase.conjunction.is_some_and(|word| word != Word::And || is_listed);
                return if unclear { Err(misplaced) } else { Ok(false) };
            }
        };
        let spans = [self.ledger.remove(at).spans, phrase.spans.clone()].concat();
        self.enter(&spans, Binding::Filter(Filter { condition, negated: false }));
        Ok(true)
    }

    /// "France vs Spain" gives a row for each.
    pub(super) fn compared_values(&mut self) -> Result<(), Stop> {
        let sentence = self.sentence;
        let lists: Vec<_> = (self.ledger.iter())
            .filter_map(|entry| match &entry.binding {
                Binding::Filter(Filter {
                    condition: Condition::Field(field, Test::OneOf(values)),
                    negated: false,
                }) if values.len() > 1 => Some((field.clone(), entry.spans.clone())),
                _ => None,
            })
            .collect();
        let compares_columns = sentence.quantities.len() > 1 || !sentence.groups.is_empty();
        match (&sentence.versus, &lists[..]) {
            (Some(versus), [])
                if compares_columns
                    && self.resolver.earlier.is_none()
                    && self.is_only_a_verb(versus) =>
            {
                let subject = Binding::Subject(self.bases[0].clone());
                self.enter(std::slice::from_ref(versus), subject);
            }
            (Some(versus), [] | [_, _, ..]) => {
                return Err(self.misplaced(std::slice::from_ref(versus)));
            }
            (versus, _) if versus.is_some() || sentence.separately => {
                for (field, mut spans) in lists {
                    spans.extend(versus.clone());
                    let group = Binding::Group(Group::Field(field.clone()));
                    let subject = Binding::Subject(self.project[&field].dataset.clone());
                    self.enter(&spans, if self.is_grouped(&field) { subject } else { group });
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// "Compare sales by store" and "sales vs cost" compare what the table shows anyway.
    fn is_only_a_verb(&self, versus: &std::ops::Range<usize>) -> bool {
        let starts =
            self.sentence.quantities.iter().flat_map(|it| &it.spans).map(|span| span.start);
        self.sentence.quantities.len() > 1 && starts.clone().any(|start| start > versus.start)
            || self
                .ledger
                .iter()
                .flat_map(|entry| &entry.spans)
                .all(|span| span.start > versus.start)
    }
}

/// "Under 3 and over 10" cannot be meant of one row.
fn exclude_each_other(one: &Filter, other: &Filter) -> bool {
    let bound = |it: &Filter| match it.condition {
        Condition::Field(_, Test::Number(bound @ Bound::Compare(_, limit))) if !it.negated => {
            Some((bound, limit))
        }
        _ => None,
    };
    let Some(((first, from), (second, to))) = bound(one).zip(bound(other)) else { return false };
    let tried = [from, to, from.midpoint(to), from.min(to) - 1.0, from.max(to) + 1.0];
    !tried.iter().any(|number| first.holds_for(*number) && second.holds_for(*number))
}
