//! Binds conditions to fields, and mentioned datasets to what they imply.

use super::super::grammar::{ConditionKind, ConditionPhrase, Mention, ValueChoice};
use super::super::words::{Word, meanings_of};
use super::super::{Feature, Stop, unsupported};
use super::{Binder, Meaning};
use crate::issue::{Gate, Issue};
use crate::phrase_key::spaced;
use crate::project::{DatasetId, FieldId, FieldRole};
use crate::proposal::{Binding, Condition, Entry, Filter, Group, Measure, Test};
use crate::say;

const SOURCE_WORDS: [&str; 5] = ["from", "source", "src", "origin", "departure"];
const TARGET_WORDS: [&str; 5] = ["to", "target", "dest", "destination", "arrival"];

impl Binder<'_> {
    pub(super) fn filters(&mut self) -> Result<(), Stop> {
        for phrase in &self.sentence.conditions {
            let filter = Filter { condition: self.condition(phrase)?, negated: phrase.negated };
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
            Word::Verb(_) => !phrase.before_noun,
            word => *word == Word::Request,
        });
        let governed =
            phrase.preposition.is_some_and(|word| word.is_preposition() || word == Word::By);
        if !is_ordinary || phrase.cued || governed {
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
            let tested =
                fields.iter().filter_map(|id| Some(Condition::Field(id.clone(), test(id)?)));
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
                    let words = self.words(&phrase.spans);
                    return Err(
                        unsupported(Feature::Absence, &words, self.describer.language).into()
                    );
                }
                noun.datasets.iter().cloned().map(Condition::Related).collect()
            }
            ConditionKind::Present(noun) => on_field(&noun.fields, &|_| Some(Test::Present)),
        };
        self.one_of(
            &phrase.spans,
            conditions.into_iter().map(|it| self.labelled(it, phrase)).collect(),
        )
    }

    fn labelled(&self, condition: Condition, phrase: &ConditionPhrase) -> Meaning<Condition> {
        let binding =
            Binding::Filter(Filter { condition: condition.clone(), negated: phrase.negated });
        Meaning { value: condition, label: self.describer.binding(&binding).1 }
    }

    fn values(&self, phrase: &ConditionPhrase, choices: &[ValueChoice]) -> Result<Condition, Stop> {
        let project = self.project;
        let distance = |choice: &ValueChoice| self.distance(&project[&choice.field].dataset);
        let mut choices: Vec<_> = choices.iter().collect();
        let mut prefer = |is_better: &dyn Fn(&ValueChoice) -> bool| {
            if choices.iter().any(|choice| is_better(choice)) {
                choices.retain(|choice| is_better(choice));
            }
        };
        prefer(&|choice| distance(choice).is_some());
        prefer(&|choice| self.is_in_use(&choice.field));
        prefer(&|choice| distance(choice).is_some_and(|(to_many, _)| !to_many));
        self.keep_role(&mut choices, phrase.preposition);
        choices.sort_by_key(|choice| distance(choice));
        // Where the question names the field, several fields have that name, and the nearest wins.
        let same_name = choices
            .windows(2)
            .all(|pair| project[&pair[0].field].naming.id == project[&pair[1].field].naming.id);
        let nearest_wins = phrase.cued
            && same_name
            && choices.get(1).is_none_or(|it| distance(it) > distance(choices[0]));
        if nearest_wins
            || distance(choices[0]).is_none()
            || choices[1..].iter().all(|other| self.agree(choices[0], other))
        {
            choices.truncate(1);
        }
        let through_children = distance(choices[0]).is_some_and(|(to_many, _)| to_many);
        let one_each = self.sentence.versus.is_some()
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
                    Condition::Field(choice.field.clone(), one_of(choice.values())),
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

    fn is_grouped(&self, field: &FieldId) -> bool {
        let dataset = &self.project[field].dataset;
        self.bindings().any(|binding| match binding {
            Binding::Group(Group::Field(grouped)) => grouped == field,
            Binding::Group(Group::Dataset(grouped)) => {
                grouped == dataset && self.project[dataset].label.as_ref() == Some(field)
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
        by_field || self.earlier().any(|it| matches!(it, Binding::Filter(filter) if filter.condition.fields(self.project).contains(field)))
    }

    /// "From" and "to" pick between fields that are named like a source and a target.
    fn keep_role(&self, choices: &mut Vec<&ValueChoice>, preposition: Option<Word>) {
        let named_like = |choice: &ValueChoice, role: &[&str]| {
            let name = spaced(choice.field.as_str()).to_lowercase();
            name.split(['.', ' ']).any(|word| role.contains(&word))
        };
        let role = match preposition {
            Some(Word::From) => SOURCE_WORDS,
            Some(Word::To) => TARGET_WORDS,
            _ => return,
        };
        if [SOURCE_WORDS, TARGET_WORDS]
            .iter()
            .all(|role| choices.iter().any(|it| named_like(it, role)))
        {
            choices.retain(|choice| named_like(choice, &role));
        }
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

    /// Adds "Spanish customers" to "French customers and". Says whether it did.
    fn joins_earlier_list(
        &mut self,
        phrase: &ConditionPhrase,
        filter: &Filter,
    ) -> Result<bool, Stop> {
        let project = self.project;
        let misplaced = self.misplaced(&phrase.spans);
        let filters = self.ledger.iter_mut().filter_map(|entry| match entry {
            Entry { binding: Binding::Filter(other), .. } if !other.negated && !filter.negated => {
                Some(entry)
            }
            _ => None,
        });
        let mut follows_values = false;
        for Entry { binding, spans, words, .. } in filters {
            let Binding::Filter(Filter { condition, .. }) = binding else { continue };
            let shares_field = condition
                .fields(project)
                .iter()
                .any(|id| filter.condition.fields(project).contains(id));
            let is_value = |it: &Condition| {
                matches!(it, Condition::Field(_, Test::OneOf(_)) | Condition::Named(_))
            };
            follows_values = is_value(condition) && is_value(&filter.condition);
            match (condition, &filter.condition) {
                (
                    Condition::Field(_, Test::OneOf(values)),
                    Condition::Field(_, Test::OneOf(more)),
                ) if shares_field && phrase.conjunction.is_some() => {
                    values.extend(more.iter().cloned());
                    values.sort();
                    values.dedup();
                    spans.extend(phrase.spans.iter().cloned());
                    *words = format!(
                        "{words} … {}",
                        phrase
                            .spans
                            .iter()
                            .map(|span| self.resolver.words(span))
                            .collect::<String>()
                    );
                    return Ok(true);
                }
                // Both at once would match nothing, or drop one of them.
                _ if shares_field && follows_values => return Err(misplaced),
                _ => {}
            }
        }
        // "Tea and France" is not one list, and an "or" between different fields is not supported.
        let unclear = match phrase.conjunction {
            Some(Word::And) => {
                follows_values && !phrase.cued && phrase.preposition == Some(Word::And)
            }
            other => other.is_some(),
        };
        if unclear { Err(misplaced) } else { Ok(false) }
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
        // "Compare March to April" reads like one range, but means two periods.
        let period = self.sentence.period.iter().map(|(_, span)| self.resolver.words(span));
        if period.flat_map(str::split_whitespace).any(|word| word.eq_ignore_ascii_case("to")) {
            return false;
        }
        let starts =
            self.sentence.quantities.iter().flat_map(|it| &it.spans).map(|span| span.start);
        self.sentence.quantities.len() > 1 && starts.clone().any(|start| start > versus.start)
            || self
                .ledger
                .iter()
                .flat_map(|entry| &entry.spans)
                .all(|span| span.start > versus.start)
    }

    /// A dataset that is named must be part of the query, or else becomes a condition.
    pub(super) fn mentions(&mut self) -> Result<(), Stop> {
        for Mention { noun, span, doubtful } in &self.sentence.mentions {
            let spans = std::slice::from_ref(span);
            let nearest = self.nearest(noun.datasets.clone(), DatasetId::clone);
            let dataset = self.one_of(
                spans,
                nearest
                    .into_iter()
                    .map(|id| Meaning { label: id.to_string(), value: id })
                    .collect(),
            )?;
            let related = Binding::Filter(Filter {
                condition: Condition::Related(dataset.clone()),
                negated: false,
            });
            let implied =
                if self.is_joined(&dataset) { Binding::Subject(dataset.clone()) } else { related };
            let can_group = self.project[&dataset].label.is_some() || self.sentence.list.is_some();
            let binding = if *doubtful && can_group && self.sentence.ranking.is_none() {
                let (language, name) = (self.describer.language, self.describer.dataset(&dataset));
                let each = Meaning {
                    value: Binding::Group(Group::Dataset(dataset.clone())),
                    label: say!(language, "a row for each {name}", "每个{name}一行"),
                };
                let total =
                    Meaning { value: implied, label: say!(language, "one total", "只看合计") };
                self.one_of(spans, vec![each, total])?
            } else {
                implied
            };
            self.enter(spans, binding);
        }
        Ok(())
    }

    fn is_joined(&self, dataset: &DatasetId) -> bool {
        let project = self.project;
        let needed: Vec<&DatasetId> = (self.bindings())
            .flat_map(|binding| match binding {
                Binding::Filter(filter) => filter.condition.datasets(project),
                Binding::Group(group) => group.dataset(project).into_iter().collect(),
                Binding::TimeField(field) => vec![&project[field].dataset],
                _ => Vec::new(),
            })
            .collect();
        self.bases.iter().any(|base| {
            let mut hops = needed
                .iter()
                .filter_map(|to| project.route(base, to))
                .flat_map(|route| &route.hops);
            base == dataset || hops.any(|hop| hop.to == *dataset)
        })
    }
}

fn one_of(mut values: Vec<crate::table::Value>) -> Test {
    values.sort();
    values.dedup();
    Test::OneOf(values)
}
