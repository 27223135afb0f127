//! Binds a share: which conditions pick out the part, and which groups have a total of their own.

use super::{Binder, Meaning, groups};
use crate::language::Language;
use crate::project::FieldId;
use crate::proposal::{Binding, Entry, Filter, Group, Share};
use crate::resolver::Stop;
use crate::resolver::grammar::SharePhrase;
use crate::resolver::words::Word;
use crate::say;

#[derive(Clone, Copy, PartialEq)]
enum Describes {
    Part,
    Whole,
    /// The whole, unless nothing else is left to be the part.
    RatherWhole,
    Either,
}

impl Binder<'_> {
    pub(super) fn share(&mut self) -> Result<(), Stop> {
        let Some(phrase) = &self.sentence.share else { return Ok(()) };
        let mut split_by = groups(self.bindings());
        if split_by.is_empty() {
            split_by = groups(self.earlier());
        }
        let mut part = self.part(phrase, &split_by)?;
        // After "only tea", a share by category is still of all categories.
        part.extend(self.earlier().filter(|_| self.sentence.conditions.is_empty()).filter_map(
            |binding| match binding {
                Binding::Filter(filter) if !filter.negated => {
                    let is_split_by = |id: &FieldId| {
                        split_by.contains(&Group::Field(id.clone()))
                            || self.project.identifies(id)
                                && split_by
                                    .contains(&Group::Dataset(self.project[id].dataset.clone()))
                    };
                    filter
                        .condition
                        .fields(self.project)
                        .into_iter()
                        .any(is_split_by)
                        .then(|| filter.clone())
                }
                _ => None,
            },
        ));
        let is_picked = |group: &Group| {
            let field = match group {
                Group::Field(id) => Some(id),
                Group::Dataset(id) => self.project[id].label.as_ref(),
                Group::Time(_) => None,
            };
            field.is_some_and(|id| {
                part.iter().any(|it| it.condition.fields(self.project).contains(&id))
            })
        };
        let within = match part.is_empty() {
            true => self.totals_within(phrase, &split_by)?,
            false => split_by.iter().filter(|it| !is_picked(it)).cloned().collect(),
        };
        self.enter(&phrase.spans, Binding::Share(Share { part, within }));
        Ok(())
    }

    fn part(&self, phrase: &SharePhrase, split_by: &[Group]) -> Result<Vec<Filter>, Stop> {
        let filters = self.ledger.iter().filter_map(|entry| match &entry.binding {
            Binding::Filter(filter) => Some((entry, filter)),
            _ => None,
        });
        let mut predicates = 0;
        let roles: Vec<_> = filters
            .clone()
            .map(|(entry, filter)| self.describes(entry, filter, phrase, &mut predicates))
            .collect();
        let has_part = roles.contains(&Describes::Part);
        let only_time = split_by.iter().all(|it| matches!(it, Group::Time(_)));
        let open = roles
            .iter()
            .filter(|it| matches!(it, Describes::RatherWhole | Describes::Either))
            .count();
        let eithers = roles.iter().filter(|it| **it == Describes::Either).count();
        let mut part = Vec::new();
        for ((entry, filter), role) in filters.zip(roles) {
            let is_part = match role {
                Describes::Part => true,
                Describes::Whole => false,
                Describes::RatherWhole if has_part || eithers > 0 => false,
                Describes::Either if !has_part && only_time && eithers == 1 => true,
                _ if !has_part && only_time && open == 1 => true,
                _ => {
                    let (language, condition) =
                        (self.describer.language, self.describer.filter(filter));
                    let meanings = vec![
                        Meaning {
                            value: true,
                            label: say!(
                                language,
                                "only the part is where {condition}",
                                "只有分子限定为{condition}"
                            ),
                        },
                        Meaning {
                            value: false,
                            label: say!(
                                language,
                                "the total too is where {condition}",
                                "总数也限定为{condition}"
                            ),
                        },
                    ];
                    self.one_of(&entry.spans, meanings)?
                }
            };
            part.extend(is_part.then(|| filter.clone()));
        }
        Ok(part)
    }

    /// What a condition describes, by where it stands. `predicates` counts those after the verb.
    fn describes(
        &self,
        entry: &Entry,
        filter: &Filter,
        phrase: &SharePhrase,
        predicates: &mut usize,
    ) -> Describes {
        let at = entry.spans.first().map_or(0, |span| span.start);
        let word = phrase.spans.iter().map(|span| span.start).min().unwrap_or(0);
        let marked =
            self.sentence.groups.iter().flat_map(|group| &group.spans).map(|span| span.start);
        let (first_group, in_object) =
            (marked.min(), phrase.object.as_ref().is_some_and(|it| it.contains(&at)));
        let condition =
            self.sentence.conditions.iter().find(|it| it.spans.iter().any(|span| span.start == at));
        let is_place = condition.is_some_and(|it| it.preposition == Some(Word::In));
        let is_compared =
            filter.condition.fields(self.project).iter().any(|id| self.is_grouped(id));
        let is_chinese = self.describer.language == Language::Chinese;
        match () {
            // 商务舱在销售额中占多少 names its part before the 在.
            () if phrase.among.is_some() && phrase.inside.is_some_and(|start| at < start) => {
                Describes::Either
            }
            () if phrase.among.is_some_and(|among| at < among) => Describes::Whole,
            () if phrase.inside.is_some_and(|start| at < start && first_group > Some(start)) => {
                Describes::Part
            }
            () if is_compared && !filter.negated => Describes::Part,
            () if phrase.repeats || is_chinese && at > word => {
                if at < word {
                    Describes::Part
                } else {
                    Describes::Whole
                }
            }
            () if phrase.predicate.is_some_and(|verb| at > verb) => {
                *predicates += 1;
                let is_joined =
                    condition.is_some_and(|it| it.conjunction.is_some() || it.before_noun);
                if *predicates == 1 || is_joined { Describes::Part } else { Describes::Either }
            }
            () if in_object || phrase.predicate.is_some() && at > word => Describes::RatherWhole,
            () if first_group.is_some_and(|group| {
                group < word && phrase.object.is_none() && (!is_chinese || at < group)
            }) && self.splits_by_more_than_time() =>
            {
                Describes::Whole
            }
            () if is_place
                && (first_group.is_some() && self.splits_by_more_than_time() || at < word) =>
            {
                Describes::Whole
            }
            () if is_place => Describes::RatherWhole,
            () => Describes::Either,
        }
    }

    fn splits_by_more_than_time(&self) -> bool {
        self.sentence.groups.iter().any(|group| group.noun().is_some())
    }

    /// "By category for each year" has a total for each year.
    fn totals_within(&self, phrase: &SharePhrase, split_by: &[Group]) -> Result<Vec<Group>, Stop> {
        let phrases = &self.sentence.groups;
        if phrases.len() < 2 {
            return Ok(Vec::new());
        }
        let has_one_subject =
            phrases.iter().filter(|it| it.marker.is_none_or(|word| word == Word::By)).count() == 1;
        let each = phrases.iter().filter(|it| it.marker.is_some_and(|word| word != Word::By));
        if has_one_subject {
            return each.map(|it| self.group(it)).collect();
        }
        let choices = split_by.iter().map(|group| vec![group.clone()]).chain([Vec::new()]);
        let meanings = choices.map(|within| Meaning {
            label: self.describer.share(&Share { part: Vec::new(), within: within.clone() }),
            value: within,
        });
        self.one_of(&phrase.spans, meanings.collect())
    }
}
