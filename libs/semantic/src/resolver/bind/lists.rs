//! Binds a question that aggregates nothing to the rows, or the distinct values, that it lists.

use std::ops::Range;

use super::groups::{GROUPABLE, senses};
use super::{Binder, measures};
use crate::phrase_key::loose_key;
use crate::project::{DatasetId, FieldId, FieldRole};
use crate::proposal::{Binding, Group, Measure};
use crate::resolver::Stop;
use crate::resolver::grammar::{ConditionKind, ConditionPhrase, GroupPhrase, Mention, Spans};
use crate::resolver::lattice::Noun;
use crate::resolver::words::Word;

/// A column that is asked for, with all that its words may stand for.
struct Wanted {
    senses: Vec<Group>,
    spans: Spans,
}

impl<'a> Binder<'a> {
    /// Enters the columns, and returns the sentence's own groups in their order.
    pub(super) fn list(&mut self) -> Result<Vec<Group>, Stop> {
        let (project, sentence, head) = (self.project, self.sentence, self.head());
        let wanted = self.wanted()?;
        let own: Vec<_> =
            measures(self.bindings()).iter().flat_map(|it| it.datasets(project)).collect();
        let Some(spans) = (head.map(|it| &it.spans))
            .or(wanted.first().map(|it| &it.spans))
            .or(self.ledger.first().map(|it| &it.spans))
            .cloned()
        else {
            return self.list_again().map(|()| Vec::new());
        };
        let named = head.and_then(GroupPhrase::noun);
        let inherited = self.listed_before().filter(|_| sentence.groups.is_empty());
        let owners = named.map(|noun| noun.datasets.clone()).or(inherited.map(|id| vec![id]));
        let dataset = self.listed_dataset(owners.as_deref(), &wanted, &own, &spans)?;
        self.bases = vec![dataset.clone()];
        let columns = wanted.iter().map(|it| self.nearest_group(&it.spans, it.senses.clone()));
        let columns: Vec<_> = columns.collect::<Result<_, _>>()?;
        let is_distinct = own.is_empty() && self.wants_each_value_once(&wanted);
        if is_distinct {
            let homes: Vec<_> = columns.iter().filter_map(|it| it.dataset(project)).collect();
            self.bases = vec![project.finest_of(&homes).unwrap_or(homes[0]).clone()];
            let mention = |noun: &Noun| Mention {
                noun: noun.clone(),
                span: spans[0].clone(),
                doubtful: false,
            };
            self.mentions.extend(named.map(mention));
        } else {
            self.enter(&spans, Binding::Rows(dataset.clone()));
            let owner = owners
                .iter()
                .flatten()
                .find(|id| project.belongs_to(&dataset, id))
                .unwrap_or(&dataset);
            if self.needs_usual_columns(owner, &columns) {
                self.usual_columns(owner, &spans);
            }
        }
        for (column, Wanted { spans, .. }) in columns.iter().zip(&wanted) {
            // "Products and their tags" has no row for a product with none.
            if let Some(beyond) = column
                .dataset(project)
                .filter(|id| !is_distinct && !project.belongs_to(&dataset, id))
            {
                self.enter(spans, super::mentions::related(beyond.clone()));
            }
            if let Group::Field(field) = column {
                self.check_role(field, spans)?;
            }
            self.enter_column(spans, column.clone(), is_distinct);
        }
        if sentence.shown.is_empty() && !is_distinct {
            self.tested_columns(&dataset);
        }
        self.check_question_word()?;
        let mut columns = columns.into_iter();
        let is_head = |it: &GroupPhrase| head.is_some_and(|head| head.spans == it.spans);
        let group =
            |it| if is_head(it) { Some(Group::Dataset(dataset.clone())) } else { columns.next() };
        Ok(sentence.groups.iter().filter_map(group).collect())
    }

    pub(super) fn listed_before(&self) -> Option<DatasetId> {
        self.earlier()
            .find_map(|it| if let Binding::Rows(id) = it { Some(id.clone()) } else { None })
    }

    /// A follow-up that names no column lists what the last question did.
    fn list_again(&mut self) -> Result<(), Stop> {
        let shown = || {
            super::groups(self.earlier()).iter().find_map(|it| it.dataset(self.project).cloned())
        };
        self.bases = vec![self.listed_before().or_else(shown).ok_or_else(|| self.misplaced(&[]))?];
        Ok(())
    }

    /// The groups other than the head, then the fields that are shown.
    fn wanted(&self) -> Result<Vec<Wanted>, Stop> {
        let (project, sentence, head) = (self.project, self.sentence, self.head());
        let mut wanted = Vec::new();
        for phrase in
            sentence.groups.iter().filter(|it| head.is_none_or(|head| head.spans != it.spans))
        {
            let noun = phrase.noun().ok_or_else(|| self.misplaced(&phrase.spans))?;
            wanted.push(Wanted {
                senses: senses(noun, GROUPABLE, project),
                spans: phrase.spans.clone(),
            });
        }
        for Mention { noun, span, .. } in &sentence.shown {
            wanted.push(Wanted { senses: senses(noun, None, project), spans: vec![span.clone()] });
        }
        // A code that points at the listed things is their own key.
        let heads = head.and_then(GroupPhrase::noun).map_or(&[][..], |noun| &noun.datasets);
        let pointers =
            project.joins.iter().filter(|it| heads.contains(&it.to)).flat_map(|it| &it.on);
        for (pointer, key) in pointers {
            let (pointer, key) = (Group::Field(pointer.clone()), Group::Field(key.clone()));
            for Wanted { senses, .. } in &mut wanted {
                if senses.contains(&pointer) && !senses.contains(&key) {
                    senses.push(key.clone());
                }
            }
        }
        Ok(wanted)
    }

    /// "The different cities" and "which cities" do, and "the cities of customers" does not.
    fn wants_each_value_once(&self, wanted: &[Wanted]) -> bool {
        let is_a_kind = |group: &Group| match group {
            Group::Field(id) => {
                !self.project.identifies(id) && self.project[id].role == FieldRole::Dimension
            }
            _ => false,
        };
        match (wanted, self.head()) {
            _ if wanted.is_empty() || self.sentence.details.is_some() => false,
            _ if self.sentence.distinct.is_some() => true,
            ([only], None) => {
                self.listed_before().is_none()
                    && !self.names_its_owner(only)
                    && only.senses.iter().all(is_a_kind)
            }
            _ => false,
        }
    }

    /// Whether the columns that were asked for would not say whose row each one is.
    fn needs_usual_columns(&self, owner: &DatasetId, columns: &[Group]) -> bool {
        let (project, sentence, head) = (self.project, self.sentence, self.head());
        if head.is_none() && self.listed_before().is_some() {
            return false;
        }
        let shown = &columns[columns.len() - sentence.shown.len()..];
        let is_field = |group: &Group, passes: &dyn Fn(&FieldId) -> bool| matches!(group, Group::Field(id) if passes(id));
        let identifies = |group: &Group| is_field(group, &|id| project.identifies(id));
        let only_numbers =
            shown.iter().all(|it| is_field(it, &|id| project[id].role == FieldRole::Measure));
        let follows_them = head.zip(sentence.shown.first()).is_some_and(|(head, first)| {
            head.marker.is_none() && head.spans[0].start > first.span.start
        });
        let is_its_own = |group: &Group| {
            group.dataset(project).is_some_and(|id| {
                id == owner || follows_them && project.belongs_to(owner, id) && !identifies(group)
            })
        };
        let is_picked = sentence.ranking.as_ref().is_some_and(|it| it.limit.is_some());
        let has_label =
            project[owner].label.clone().is_some_and(|id| columns.contains(&Group::Field(id)));
        let is_unnamed = only_numbers
            || head.is_some() && !shown.iter().any(is_its_own)
            || !shown.iter().any(identifies) && (is_picked || !self.is_owned(head));
        sentence.details.is_some() || is_unnamed && !has_label
    }

    pub(super) fn check_listed(&self) -> Result<(), Stop> {
        let listed = self
            .ledger
            .iter()
            .find(|it| matches!(&it.binding, Binding::Rows(id) if self.leaves_its_role_open(id)));
        // "With tea and rice" may want both, where "in France and Spain" cannot.
        let may_want_both = |it: &&ConditionPhrase| {
            self.lists && it.listed_with == Some(Word::And) && it.preposition == Some(Word::With)
        };
        let spans = listed.map(|it| &it.spans).or(self
            .sentence
            .conditions
            .iter()
            .find(may_want_both)
            .map(|it| &it.spans));
        spans.map_or(Ok(()), |spans| Err(self.misplaced(spans)))
    }

    /// "When" wants a date among the columns, and "how" a number.
    fn check_question_word(&self) -> Result<(), Stop> {
        let has = |role| {
            self.bindings().any(|binding| {
            matches!(binding, Binding::Group(Group::Field(id)) | Binding::Measure(Measure::Own(id)) if self.project[id].role == role || self.project.holds_years(id))
        })
        };
        let is_unanswered =
            |(word, role): &(&str, FieldRole)| self.resolver.opens_with(word) && !has(*role);
        let asks =
            [("when", FieldRole::Time), ("how", FieldRole::Measure)].iter().any(is_unanswered);
        match asks && self.resolver.earlier.is_none() {
            true => Err(self.misplaced(std::slice::from_ref(&self.resolver.tokens[0].span))),
            false => Ok(()),
        }
    }

    /// "The order notes for Acme" has a row for each order, as "the notes of orders" would.
    fn names_its_owner(&self, Wanted { senses, spans }: &Wanted) -> bool {
        let words = loose_key(&self.words(spans));
        let mut owners = senses
            .iter()
            .filter_map(|it| it.dataset(self.project))
            .flat_map(|id| self.project[id].naming.all());
        let says_list = self.sentence.list.is_some() && !self.sentence.conditions.is_empty();
        says_list && owners.any(|name| words.starts_with(&format!("{} ", loose_key(&name))))
    }

    /// The things that have a row each: the subject, or else the last that has "each" before it.
    fn head(&self) -> Option<&'a GroupPhrase> {
        let groups = &self.sentence.groups;
        let subject = groups.iter().find(|it| it.marker.is_none()).or(groups.last());
        subject.filter(|it| it.noun().is_some_and(|noun| !noun.datasets.is_empty()))
    }

    /// "The cities of customers" names its columns, where "customers and their cities" adds one.
    fn is_owned(&self, head: Option<&GroupPhrase>) -> bool {
        let first = self.sentence.shown.first().map(|it| it.span.start);
        let comes_first = head.zip(first).is_none_or(|(head, first)| first < head.spans[0].start);
        comes_first && head.is_none_or(|it| it.marker.is_none()) || self.sentence.shown.len() > 1
    }

    /// The nearest dataset whose rows have one value in each column.
    fn listed_dataset(
        &self,
        owners: Option<&[DatasetId]>,
        wanted: &[Wanted],
        own: &[DatasetId],
        spans: &[Range<usize>],
    ) -> Result<DatasetId, Stop> {
        let project = self.project;
        let homes =
            |it: &Wanted| it.senses.iter().filter_map(|it| it.dataset(project)).cloned().collect();
        let needs: Vec<Vec<DatasetId>> = (owners.map(<[_]>::to_vec).into_iter())
            .chain(wanted.iter().map(homes))
            .chain(own.iter().map(|id| vec![id.clone()]))
            .collect();
        let hops = |from: &DatasetId, to: &Vec<DatasetId>| {
            to.iter()
                .filter_map(|to| project.route(from, to))
                .filter(|it| !it.to_many())
                .map(|it| it.hops.len())
                .min()
        };
        let mut candidates: Vec<_> = needs.iter().flatten().cloned().collect();
        candidates.sort();
        candidates.dedup();
        let cost = |id: &DatasetId| needs.iter().map(|to| hops(id, to)).sum::<Option<usize>>();
        match candidates.iter().filter_map(cost).min() {
            Some(least) => candidates.retain(|id| cost(id) == Some(least)),
            None => candidates = needs[0].clone(),
        }
        // Among equals, the rest of the question decides.
        let values =
            self.sentence.conditions.iter().map(|it| {
                it.choices().iter().map(|it| project[&it.field].dataset.clone()).collect()
            });
        let named: Vec<Vec<DatasetId>> =
            self.mentions.iter().map(|it| it.noun.datasets.clone()).chain(values).collect();
        let remoteness = |id: &DatasetId| {
            let to = |others: &Vec<DatasetId>| {
                let back = others.iter().filter_map(|other| hops(other, &vec![id.clone()])).min();
                hops(id, others).or(back).unwrap_or(99)
            };
            named.iter().filter(|it| !it.is_empty()).map(to).sum::<usize>()
        };
        let least = candidates.iter().map(remoteness).min();
        candidates.retain(|id| Some(remoteness(id)) == least);
        self.one_dataset(spans, candidates)
    }

    /// The label. Rows with none show their key and date, and with "details" every field.
    fn usual_columns(&mut self, id: &DatasetId, spans: &[Range<usize>]) {
        let dataset = &self.project[id];
        let fields: Vec<&FieldId> = match () {
            () if self.sentence.details.is_some()
                || dataset.label.is_none() && dataset.key.is_empty() =>
            {
                dataset.fields.iter().collect()
            }
            () if dataset.label.is_some() => {
                return self.enter(spans, Binding::Group(Group::Dataset(id.clone())));
            }
            () => dataset.key.iter().chain(&dataset.time).collect(),
        };
        for field in fields {
            self.enter_column(spans, Group::Field(field.clone()), false);
        }
    }

    /// "Products over $20" shows the price, so that the list can be checked.
    fn tested_columns(&mut self, dataset: &DatasetId) {
        for condition in self.sentence.conditions.iter().filter(|it| !it.negated && !it.absent) {
            let (ConditionKind::Limit(crate::resolver::grammar::Quantity { noun, .. }, _)
            | ConditionKind::Present(noun)) = &condition.kind
            else {
                continue;
            };
            let mut own = noun.fields.iter().filter(|id| self.project[*id].dataset == *dataset);
            if let (Some(field), None) = (own.next(), own.next()) {
                self.enter_column(&condition.spans, Group::Field(field.clone()), false);
            }
        }
    }

    /// A number is a row's own value, so that it is shown in its format and can be ranked.
    fn enter_column(&mut self, spans: &[Range<usize>], column: Group, is_distinct: bool) {
        let project = self.project;
        let binding = match column {
            Group::Field(id)
                if !is_distinct && project.belongs_to(&self.bases[0], &project[&id].dataset) =>
            {
                let own = Binding::Measure(Measure::Own(id.clone()));
                let is_number =
                    project[&id].role == FieldRole::Measure || self.bindings().any(|it| *it == own);
                if is_number { own } else { Binding::Group(Group::Field(id)) }
            }
            column => Binding::Group(column),
        };
        self.enter(spans, binding);
    }
}
