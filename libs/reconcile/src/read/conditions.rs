//! The period and the filters, which every kind of check takes.

use askgraph_semantic::describe::Describer;
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Project, Sense};
use askgraph_semantic::proposal::{Bound, Comparison, Condition, Filter, Test};
use askgraph_semantic::resolver::{Resolver, Stop};
use askgraph_semantic::table::Value;

use super::Reader;
use super::items::Lexeme;
use super::words::Word;
use crate::request::described;
use crate::{Check, Subject};

/// Words that pick rows by a value, before it is known which field's value it is.
pub struct Picking {
    positions: Vec<usize>,
    candidates: Vec<(FieldId, Vec<Value>)>,
    negated: bool,
}

impl Reader<'_> {
    pub(super) fn conditions(&mut self) -> Result<Vec<Picking>, Stop> {
        let mut pickings: Vec<Picking> = Vec::new();
        for at in 0..self.items.len() {
            let mut positions = vec![at];
            let mut candidates: Vec<_> = match self.items[at].lexeme.clone() {
                Lexeme::Period(window) if self.request.period.is_none() => {
                    let resolver = Resolver::new(self.project, self.question, self.today);
                    let window = window
                        .map_err(|it| resolver.bad_period(&it, self.items[at].span.clone()))?;
                    self.request.period = Some(window);
                    self.note(&positions, "period", self.describer.period(&window));
                    continue;
                }
                Lexeme::Noun(senses) => {
                    if let [Sense::Filter(id)] = &senses[..] {
                        let negated =
                            self.negation(&mut positions) | self.exception(&mut positions);
                        self.keep(
                            &positions,
                            Filter { condition: Condition::Named(id.clone()), negated },
                        );
                    }
                    continue;
                }
                Lexeme::Value(hits) => {
                    hits.into_iter().map(|hit| (hit.field, hit.values)).collect()
                }
                Lexeme::Number { value, percent: false } if at > 0 && value.is_integer() => {
                    let values = self
                        .words(&[at])
                        .parse()
                        .map(Value::Integer)
                        .into_iter()
                        .chain([Value::Text(self.words(&[at]))])
                        .collect::<Vec<_>>();
                    let is_a_limit = matches!(
                        self.word_at(Some(at + 1)),
                        Some(Word::Unit(_) | Word::LimitAfter(_))
                    );
                    let ids = self.identified(at - 1).into_iter().filter(|_| !is_a_limit);
                    ids.map(|id| (id, values.clone())).collect()
                }
                _ => continue,
            };
            if candidates.is_empty() {
                continue;
            }
            let between = [Word::Filler, Word::Equals, Word::Not];
            for beside in self.before(at, &between).into_iter().chain(self.after(at, &[])) {
                let labels = self
                    .datasets(beside)
                    .into_iter()
                    .filter_map(|it| self.project[&it].label.clone());
                let named: Vec<_> =
                    labels.chain(self.fields(beside)).chain(self.identified(beside)).collect();
                if positions.len() == 1 && candidates.iter().any(|(field, _)| named.contains(field))
                {
                    candidates.retain(|(field, _)| named.contains(field));
                    positions.push(beside);
                }
            }
            let negated = self.negation(&mut positions);
            self.take(&positions);
            let next = Picking { positions, candidates, negated };
            let joined =
                self.before(at, &[Word::And, Word::Or, Word::Stop, Word::In, Word::Filler]);
            match pickings
                .last_mut()
                .filter(|last| joined.is_some_and(|it| last.positions.contains(&it)))
            {
                Some(last) if !negated && last.shares_a_field(&next) => last.absorb(next),
                // Either of two conditions is not both of them.
                Some(_)
                    if (joined.unwrap_or(at)..at)
                        .any(|it| self.word_at(Some(it)) == Some(Word::Or)) =>
                {
                    return Err(self.misplaced(&[at - 1, at]).into());
                }
                _ => pickings.push(next),
            }
        }
        for Picking { positions, negated, .. } in &mut pickings {
            *negated |= self.exception(positions);
            self.take(positions);
        }
        Ok(pickings)
    }

    /// Adds the words of 除…以外 around these, if they are there.
    fn exception(&self, positions: &mut Vec<usize>) -> bool {
        let is_denied = positions.iter().any(|at| self.word_at(Some(*at)) == Some(Word::Not));
        let after = positions.iter().max().map(|at| at + 1).filter(|_| !is_denied);
        if self.word_at(after) != Some(Word::ExceptAfter) {
            return false;
        }
        let before = positions.iter().min().and_then(|at| at.checked_sub(1));
        positions.extend(before.filter(|at| self.is_typed(*at, &["除"])).into_iter().chain(after));
        true
    }

    /// Adds the word that negates these, if there is one.
    fn negation(&self, positions: &mut Vec<usize>) -> bool {
        let mut before =
            positions.iter().filter_map(|at| self.before(*at, &[Word::Filler, Word::In, Word::By]));
        let not =
            before.find(|at| matches!(self.word_at(Some(*at)), Some(Word::Not | Word::Except)));
        positions.extend(not);
        not.is_some()
    }

    fn keep(&mut self, positions: &[usize], filter: Filter) {
        self.note(positions, "filter", described(&filter, self.describer));
        self.request.filters.push(filter);
    }

    /// Binds what the checks have left, now that their datasets are known.
    pub(super) fn filters(&mut self, pickings: &[Picking], checks: &[Check]) -> Result<(), Stop> {
        let datasets: Vec<_> =
            checks.iter().flat_map(|it| it.subject.datasets(self.project)).collect();
        for Picking { positions, candidates, negated } in pickings {
            let fields: Vec<_> = candidates.iter().map(|(field, _)| field.clone()).collect();
            let field = self.nearest(positions[0], &fields, &datasets)?;
            let Some((field, values)) =
                candidates.iter().find(|(it, _)| Some(it) == field.as_ref())
            else {
                return Err(self.misplaced(positions).into());
            };
            let condition = Condition::Field(field.clone(), Test::OneOf(values.clone()));
            self.keep(positions, Filter { condition, negated: *negated });
        }
        for limit in self.limits().into_iter().filter(|it| !it.percent && it.unit.is_none()) {
            let (Some(noun), Some(comparison)) = (limit.noun, limit.comparison) else { continue };
            let mut fields = self.fields(noun);
            fields.retain(|it| self.project[it].role == FieldRole::Measure);
            if let Some(field) = self.nearest(noun, &fields, &datasets)? {
                self.keep_bound(
                    &[&limit.positions[..], &[noun]].concat(),
                    field,
                    comparison,
                    limit.value.to_string().parse().unwrap_or_default(),
                );
            }
        }
        for at in self
            .nouns()
            .into_iter()
            .filter(|_| self.request.period.is_some())
            .take(1)
            .collect::<Vec<_>>()
        {
            let mut fields = self.fields(at);
            fields.retain(|it| self.project[it].role == FieldRole::Time);
            if let Some(field) = self.nearest(at, &fields, &datasets)? {
                self.note(&[at], "time field", self.describer.field(&field));
                self.request.time_field = Some(field);
            }
        }
        if let (None, Some((at, field))) = (&self.request.time_field, self.dated(&datasets)) {
            self.note(&[at], "time field", self.describer.field(&field));
            self.request.time_field = Some(field);
        }
        Ok(())
    }

    /// In "for sessions in November" the period is that of the sessions, to which the rows belong.
    fn dated(&self, datasets: &[DatasetId]) -> Option<(usize, FieldId)> {
        let period = self.items.iter().position(|it| matches!(it.lexeme, Lexeme::Period(_)))?;
        let is_noun = |at: &usize| self.items[*at].is_noun();
        let after = self.after(period, &[Word::Of]).filter(is_noun);
        let before = self.before(period, &[Word::In, Word::Filler, Word::Of, Word::And]);
        let at = after.or(before).filter(|at| is_noun(at) && !self.is_called_key(*at))?;
        let mut parents = self.datasets(at).into_iter().filter(|id| {
            !datasets.contains(id) && datasets.iter().any(|it| self.project.belongs_to(it, id))
        });
        parents.find_map(|id| Some((at, self.project[&id].time.clone()?)))
    }

    fn keep_bound(
        &mut self,
        positions: &[usize],
        field: FieldId,
        comparison: Comparison,
        limit: f64,
    ) {
        let condition = Condition::Field(field, Test::Number(Bound::Compare(comparison, limit)));
        self.keep(positions, Filter { condition, negated: false });
    }

    /// The field that the fewest joins lead to. Those of one name on both sides are one.
    fn nearest(
        &self,
        at: usize,
        fields: &[FieldId],
        datasets: &[DatasetId],
    ) -> Result<Option<FieldId>, Stop> {
        let Describer { project, .. } = self.describer;
        let distance = |field: &FieldId| {
            let routes =
                datasets.iter().filter_map(|from| project.route(from, &project[field].dataset));
            routes.filter(|it| !it.to_many()).map(|it| it.hops.len()).min()
        };
        let least = fields.iter().filter_map(distance).min();
        let mut options: Vec<(String, FieldId)> = Vec::new();
        for field in fields.iter().filter(|it| least.is_some() && distance(it) == least) {
            if !options
                .iter()
                .any(|(_, it)| project.counterpart(&project[field].dataset, it) == Some(field))
            {
                options.push((field.to_string(), field.clone()));
            }
        }
        self.choose_meaning(at, options)
    }
}

impl Picking {
    fn shares_a_field(&self, other: &Self) -> bool {
        self.candidates.iter().any(|(field, _)| other.candidates.iter().any(|(it, _)| it == field))
    }

    fn absorb(&mut self, other: Self) {
        self.positions.extend(other.positions);
        self.candidates.retain_mut(|(field, values)| {
            let more = other.candidates.iter().find(|(it, _)| it == field);
            more.map(|(_, more)| values.extend(more.iter().cloned())).is_some()
        });
    }
}

impl Subject {
    pub fn datasets(&self, project: &Project) -> Vec<DatasetId> {
        match self {
            Self::Rows { datasets, .. } => datasets.to_vec(),
            Self::Keys { dataset, .. } | Self::Rule { rows_of: Some(dataset), .. } => {
                vec![dataset.clone()]
            }
            Self::Totals { measures, .. } => {
                measures.iter().flat_map(|it| it.datasets(project)).collect()
            }
            Self::Rule { claim, .. } => {
                claim.measures().flat_map(|it| it.datasets(project)).collect()
            }
        }
    }
}
