//! "Which entries have no session id, or the same session twice?"

use askgraph_matching::Kind;
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Sense};

use super::words::Word;
use super::{Attempt, Reader};
use crate::{Check, Standing, Subject};

/// Where each is named, and its fields.
type Keys = Vec<(usize, Vec<FieldId>)>;

impl Reader<'_> {
    pub(super) fn keys(&mut self) -> Attempt {
        let project = self.project;
        let lacks_a_name = |at: &usize| {
            self.after(*at, &[Word::Filler]).is_some_and(|it| !self.identified(it).is_empty())
        };
        let mut empty = self.find(&[Word::Null, Word::Missing]);
        empty.extend(self.find(&[Word::Not]).into_iter().filter(lacks_a_name));
        let repeated = self.find(&[Word::Duplicate]);
        let nouns = self.nouns();
        let senses = || nouns.iter().flat_map(|at| self.items[*at].senses());
        let named = senses()
            .filter(|it| matches!(it, Sense::Dataset(_)))
            .chain(senses())
            .flat_map(|it| it.homes(project));
        let found = named
            .collect::<Vec<_>>()
            .into_iter()
            .find_map(|id| Some((self.split(&nouns, &id)?, id)));
        let (Some(((own, keys), dataset)), false) =
            (found, empty.is_empty() && repeated.is_empty())
        else {
            return Ok(None);
        };
        // "Empty rooms" and "orders with no ship date" are about something else.
        let is_a_key = |(_, key): &(usize, Vec<FieldId>)| {
            key.iter().all(|it| project[it].role == FieldRole::Id)
        };
        let says_key =
            ["key", "orphan", "键"].iter().any(|it| self.question.to_lowercase().contains(it));
        if repeated.is_empty() && !says_key && !keys.iter().any(is_a_key) {
            return Ok(None);
        }
        self.take_all(&[Word::Anomaly, Word::Reconcile]);
        self.note(&own, "dataset", dataset.to_string());
        let distance = |cues: &[usize], at: usize| {
            let apart = |cue: &usize| {
                (at.min(*cue)..at.max(*cue))
                    .map(|it| {
                        if self.word_at(Some(it)).is_some_and(Word::parts_clauses) {
                            100
                        } else {
                            1
                        }
                    })
                    .sum::<usize>()
            };
            cues.iter().map(apart).min().unwrap_or(usize::MAX)
        };
        let (of_empty, of_repeated): (Keys, Keys) = keys
            .iter()
            .cloned()
            .partition(|(at, _)| distance(&empty, *at) < distance(&repeated, *at));
        let mut checks: Vec<Check> = Vec::new();
        for (cues, kind, own_keys) in
            [(&empty, Kind::NullLeft, of_empty), (&repeated, Kind::DuplicateLeft, of_repeated)]
        {
            if cues.is_empty() {
                continue;
            }
            let mut key: Vec<FieldId> = Vec::new();
            for part in
                (if own_keys.is_empty() { &keys } else { &own_keys }).iter().flat_map(|(_, it)| it)
            {
                key.extend(Some(part.clone()).filter(|it| !key.contains(it)));
            }
            let meaning = if kind == Kind::NullLeft {
                ["no value", "为空"]
            } else {
                ["several rows", "有多条记录"]
            };
            self.note(cues, "check", self.describer.language.pick(meaning[0], meaning[1]).into());
            for (key, standing) in if key.is_empty() {
                self.likely_keys(&dataset, kind)
            } else {
                vec![(key, Standing::Asked)]
            } {
                let subject = Subject::Keys { dataset: dataset.clone(), key };
                match checks.iter_mut().find(|it| it.subject == subject && it.standing == standing)
                {
                    Some(check) => check.listed.push(kind),
                    None => checks.push(Check { subject, listed: vec![kind], standing }),
                }
            }
        }
        keys.iter().for_each(|(at, key)| self.note_key(&[*at], key));
        let substitutes: Vec<_> =
            checks.iter().flat_map(|check| self.substitutes(check, &own, &checks)).collect();
        Ok(Some([checks, substitutes].concat()).filter(|it| !it.is_empty()))
    }

    /// The names that stand for the dataset, and those of its keys. `None` if another is left.
    fn split(&self, nouns: &[usize], dataset: &DatasetId) -> Option<(Vec<usize>, Keys)> {
        let project = self.project;
        let (mut own, mut keys) = (Vec::new(), Keys::new());
        for &at in nouns {
            let is_here =
                self.items[at].senses().iter().any(|it| it.homes(project) == [dataset.clone()]);
            let fields = self.fields(at);
            let field = fields.iter().find(|it| project[*it].dataset == *dataset);
            // "Booked twice" and "duplicate amounts" speak of the rows.
            let is_of_rows = |it: &FieldId| {
                matches!(project[it].role, FieldRole::Time | FieldRole::Measure)
                    && !self.is_called_key(at)
                    && !self.datasets(nouns[0]).contains(dataset)
            };
            match field {
                _ if self.datasets(at).contains(dataset)
                    || is_here && field.is_none_or(is_of_rows) =>
                {
                    own.push(at)
                }
                Some(it)
                    if project[it].role == FieldRole::Time && self.is_beside_the_period(at) => {}
                Some(field) => keys.push((at, vec![field.clone()])),
                None => {
                    let key = self.key_for(at, std::slice::from_ref(dataset))?;
                    keys.push((
                        at,
                        key.iter()
                            .filter_map(|it| project.counterpart(dataset, it).cloned())
                            .collect(),
                    ));
                }
            }
        }
        Some((own, keys))
    }

    /// The dataset's own key, and each field by which it points at another.
    fn likely_keys(&self, dataset: &DatasetId, kind: Kind) -> Vec<(Vec<FieldId>, Standing)> {
        let project = self.project;
        let standing = if kind == Kind::NullLeft { Standing::Asked } else { Standing::Guess };
        let pointers = project.joins.iter().filter(|join| join.from == *dataset);
        let pointers =
            pointers.map(|join| (join.on.iter().map(|(many, _)| many.clone()).collect(), standing));
        let mut all = vec![(project[dataset].key.clone(), Standing::Asked)];
        all.extend(pointers);
        all.retain(|(key, _)| !key.is_empty() && key.iter().all(|it| self.scope.may_use(it)));
        all
    }

    /// The same checks of each dataset whose name holds this one's, as "order ledger" holds "order".
    fn substitutes(&self, check: &Check, named: &[usize], all: &[Check]) -> Vec<Check> {
        let project = self.project;
        let has_repeats =
            |it: &Check| it.standing == Standing::Asked && it.listed.contains(&Kind::DuplicateLeft);
        let (Subject::Keys { dataset, key }, Some(at), true) =
            (&check.subject, named.first(), all.iter().any(has_repeats))
        else {
            return Vec::new();
        };
        let points = key
            .iter()
            .all(|part| project.joins.iter().flat_map(|it| &it.on).any(|(many, _)| many == part));
        let name = format!(" {} ", loose_key(&self.words(&[*at])));
        let alike = project.datasets.iter().filter(|(id, it)| {
            points
                && *id != dataset
                && it.naming.all().any(|it| format!(" {} ", loose_key(&it)).contains(&name))
        });
        let checks = alike.filter_map(|(id, _)| {
            let own = |part| {
                project
                    .counterpart(id, part)
                    .filter(|it| project[*it].dataset == *id && self.scope.may_use(it))
                    .cloned()
            };
            let subject = Subject::Keys {
                dataset: id.clone(),
                key: key.iter().map(own).collect::<Option<_>>()?,
            };
            Some(Check { subject, listed: check.listed.clone(), standing: Standing::Substitute })
        });
        checks.collect()
    }
}
