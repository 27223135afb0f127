//! What the names in a question may stand for.

use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Function, Sense};
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::resolver::Stop;

use super::Reader;
use super::words::Word;

impl Reader<'_> {
    /// The positions of the names that are not yet taken.
    pub(super) fn nouns(&self) -> Vec<usize> {
        (0..self.items.len())
            .filter(|at| self.items[*at].is_noun() && !self.items[*at].is_used)
            .collect()
    }

    pub(super) fn datasets(&self, at: usize) -> Vec<DatasetId> {
        let dataset =
            |it: &Sense| if let Sense::Dataset(id) = it { Some(id.clone()) } else { None };
        self.items[at].senses().iter().filter_map(dataset).collect()
    }

    /// The plain sum of a field stands for the field too.
    pub(super) fn fields(&self, at: usize) -> Vec<FieldId> {
        let project = self.project;
        let mut fields = Vec::new();
        for sense in self.items[at].senses() {
            let field = match sense {
                Sense::Field(id) => Some(id),
                Sense::Metric(id) => {
                    let mut inputs =
                        project[id].aggregates.iter().flat_map(|it| &it.argument.fields);
                    inputs.find(|field| project.sum_of(field) == Some(id))
                }
                _ => None,
            };
            fields.extend(field.filter(|it| !fields.contains(*it)).cloned());
        }
        fields
    }

    /// The id that a name stands for: the field itself, or its dataset's key.
    pub(super) fn identified(&self, at: usize) -> Vec<FieldId> {
        let keys = self.datasets(at).into_iter().map(|id| self.project[&id].key.clone());
        let ids = self.fields(at).into_iter().filter(|it| self.project[it].role == FieldRole::Id);
        keys.filter(|key| key.len() == 1).flatten().chain(ids).collect()
    }

    pub(super) fn measures(&self, at: usize) -> Vec<Measure> {
        let project = self.project;
        let mut measures = Vec::new();
        for sense in self.items[at].senses() {
            let measure = match sense {
                Sense::Metric(id) => Measure::Metric(id.clone()),
                Sense::Field(id) if project[id].role == FieldRole::Measure => self.sum(id),
                _ => continue,
            };
            measures.extend(Some(measure).filter(|it| !measures.contains(it)));
        }
        measures
    }

    pub(super) fn sum(&self, field: &FieldId) -> Measure {
        let declared = self.project.sum_of(field).cloned().map(Measure::Metric);
        declared.unwrap_or_else(|| Measure::Aggregate(Function::Sum, field.clone()))
    }

    /// The measure that a name stands for, of the dataset beside it if there is one.
    pub(super) fn measure(&mut self, at: usize) -> Result<Option<Measure>, Stop> {
        let mut measures = self.measures(at);
        if let Some((owner, dataset)) = self.owner(at) {
            measures.retain(|it| it.datasets(self.project).contains(&dataset));
            self.take(&[owner]);
        } else if measures.iter().any(|it| matches!(it, Measure::Metric(_))) && measures.len() > 1 {
            let is_named = |it: &Measure| matches!(it, Measure::Metric(id) if self.items[at].senses().contains(&Sense::Metric(id.clone())));
            if measures.iter().any(is_named) {
                measures.retain(is_named);
            }
        }
        self.take(&[at]);
        let label = |it: &Measure| {
            let homes: Vec<_> = it.datasets(self.project).iter().map(ToString::to_string).collect();
            format!("{} ({})", self.describer.measure(it), homes.join(", "))
        };
        self.choose_meaning(at, measures.into_iter().map(|it| (label(&it), it)).collect())
    }

    /// The dataset in "ledger amount" or "the amount in the ledger", and the position of its name.
    pub(super) fn owner(&self, at: usize) -> Option<(usize, DatasetId)> {
        let homes: Vec<_> = self.items[at]
            .senses()
            .iter()
            .filter(|it| !matches!(it, Sense::Dataset(_)))
            .flat_map(|it| it.homes(self.project))
            .collect();
        let between = [Word::Of, Word::In, Word::Filler, Word::Total];
        let after = self.after(at, &between).filter(|after| {
            (at..*after).any(|it| matches!(self.word_at(Some(it)), Some(Word::Of | Word::In)))
        });
        let mut beside = self.before(at, &between).into_iter().chain(after);
        beside
            .find_map(|it| Some((it, self.datasets(it).into_iter().find(|id| homes.contains(id))?)))
    }

    /// Whether it follows "by", alone or in a list, or is called the key.
    pub(super) fn is_called_key(&self, at: usize) -> bool {
        let is_in_list = |at: &usize| {
            let item = &self.items[*at];
            let word = &self.question[item.span.clone()];
            item.is_noun() && self.datasets(*at).is_empty()
                || matches!(item.word(), Some(Word::Equals | Word::Of))
                || matches!(
                    word,
                    "and" | "&" | "+" | "," | "和" | "与" | "及" | "、" | "the" | "to"
                )
        };
        let opening = (0..at).rev().find(|it| !is_in_list(it) && !self.is_an_owner(*it));
        let closing = (at + 1..self.items.len()).find(|it| !is_in_list(it));
        let is_matched = self.datasets(at).is_empty()
            && opening.is_some_and(|it| self.words(&[it]) == "matching");
        is_matched
            || self.word_at(opening) == Some(Word::By)
            || self.word_at(closing) == Some(Word::AsKey)
    }

    fn is_an_owner(&self, at: usize) -> bool {
        let owned = self.after(at, &[Word::Of]).and_then(|it| self.owner(it));
        owned.is_some_and(|(owner, _)| owner == at)
    }

    /// The fields of a key that the name gives these datasets: a field's, or a dataset's that they
    /// all belong to.
    pub(super) fn key_for(&self, at: usize, datasets: &[DatasetId]) -> Option<Vec<FieldId>> {
        let project = self.project;
        let keys = self.datasets(at).into_iter().map(|id| project[&id].key.clone());
        let fields =
            self.fields(at).into_iter().filter(|it| project[it].role != FieldRole::Measure);
        let mut all: Vec<_> = keys.chain(fields.map(|it| vec![it])).collect();
        all.retain(|key| {
            let reaches =
                |id: &DatasetId| key.iter().all(|part| project.counterpart(id, part).is_some());
            let is_related = |id: &DatasetId| project.belongs_to(id, &project[&key[0]].dataset);
            !key.is_empty()
                && datasets.iter().all(reaches)
                && (datasets.iter().any(is_related)
                    || project[&project[&key[0]].dataset].key == *key)
        });
        // The field that a join points at is the one that the others find their way to.
        let related = |key: &Vec<FieldId>| {
            datasets.iter().filter(|id| project.belongs_to(id, &project[&key[0]].dataset)).count()
        };
        let hops = |key: &Vec<FieldId>| {
            datasets
                .iter()
                .filter_map(|id| Some(project.route(id, &project[&key[0]].dataset)?.hops.len()))
                .sum::<usize>()
        };
        all.into_iter().min_by_key(|key| (datasets.len() - related(key), hops(key)))
    }
}
