//! "Reconcile the ledger with the bank statement by reference."

use askgraph_matching::Kind;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole};
use askgraph_semantic::resolver::Stop;
use askgraph_semantic::say;

use super::words::Word;
use super::{Attempt, Reader};
use crate::{Check, Subject};

type Pairs = Vec<[FieldId; 2]>;

impl Reader<'_> {
    pub(super) fn rows(&mut self) -> Attempt {
        let project = self.project;
        let mut named: Vec<(DatasetId, Vec<usize>)> = Vec::new();
        let may_ask = self.nouns().iter().filter(|at| !self.datasets(**at).is_empty()).count() > 1;
        for at in self.nouns().into_iter().filter(|_| may_ask) {
            let owns = self
                .after(at, &[Word::Of])
                .and_then(|it| self.owner(it))
                .is_some_and(|it| it.0 == at);
            let options = self.datasets(at).into_iter().filter(|_| owns || !self.is_called_key(at));
            let Some(dataset) =
                self.choose_meaning(at, options.map(|it| (it.to_string(), it)).collect())?
            else {
                continue;
            };
            match named.iter_mut().find(|(it, _)| *it == dataset) {
                Some((_, positions)) => positions.push(at),
                None => named.push((dataset, vec![at])),
            }
        }
        // A third is what the rows of the other two are about.
        if named.len() == 3 {
            let is_subject = |(id, _): &(DatasetId, _)| {
                let reaches = |other: &DatasetId| {
                    project[id].key.iter().all(|it| project.counterpart(other, it).is_some())
                };
                !project[id].key.is_empty() && named.iter().all(|(other, _)| reaches(other))
            };
            if let Some(at) = named.iter().position(is_subject) {
                named.remove(at);
            }
        }
        let Ok([(left, on_left), (right, on_right)]) = <[_; 2]>::try_from(named) else {
            return Ok(None);
        };
        let (datasets, tolerance) = ([left, right], self.tolerance());
        let Some(listed) = self.wanted([&on_left, &on_right], tolerance != Default::default())
        else {
            return Ok(None);
        };
        self.note(&on_left, "left", datasets[0].to_string());
        self.note(&on_right, "right", datasets[1].to_string());
        let (grain, is_total) = (self.grain(), self.take_all(&[Word::Total]));
        let is_amount = self.take_all(&[Word::Amount]) || is_total || grain.is_some();
        let (mut key, mut columns, ignored) = self.named_fields(&datasets);
        if key.is_empty() && grain.is_none() {
            key = self.unsaid_key(&datasets)?;
        }
        if columns.is_empty() && listed.contains(&Kind::Different) {
            columns = self.shared_columns(&datasets, &key);
            columns.retain(|pair| {
                !pair.iter().any(|it| ignored.contains(it))
                    && (!is_amount || project[&pair[0]].role == FieldRole::Measure)
            });
        }
        if is_amount && columns.is_empty() && listed.contains(&Kind::Different) {
            columns.push(self.amounts(&datasets)?);
        }
        let are_measures =
            columns.iter().flatten().all(|it| project[it].role == FieldRole::Measure);
        // Several lines of one order are no duplicates, and it is their sum that should agree.
        let is_nested = project.finest_of(&[&datasets[0], &datasets[1]]).is_some();
        let adds_up = is_total || is_nested && are_measures && !columns.is_empty();
        if grain.is_none() && !adds_up {
            return Ok(Some(vec![Check::of(
                Subject::Rows { datasets, key, columns, tolerance },
                listed,
            )]));
        }
        let totals = columns.iter().map(|pair| {
            let measures = pair.each_ref().map(|it| self.sum(it));
            Check::of(
                Subject::Totals { measures, key: key.clone(), grain, tolerance },
                listed.clone(),
            )
        });
        Ok(Some(totals.collect()).filter(|_| are_measures && !columns.is_empty()))
    }

    /// The key, the columns to compare, and the fields to leave out.
    fn named_fields(&mut self, datasets: &[DatasetId; 2]) -> (Pairs, Pairs, Vec<FieldId>) {
        let project = self.project;
        let filtered: Vec<_> = self
            .limits()
            .iter()
            .filter(|it| self.is_a_filter(it))
            .filter_map(|it| it.noun)
            .collect();
        let (mut keys, mut columns, mut ignored) = (Vec::new(), Vec::new(), Vec::new());
        let has_a_key = self
            .nouns()
            .into_iter()
            .any(|at| self.is_called_key(at) && self.measures(at).is_empty());
        for at in self.nouns().into_iter().filter(|at| !filtered.contains(at)) {
            let fields = self.fields(at);
            let before = self.before(at, &[Word::Filler]);
            let is = |role| fields.iter().any(|it| project[it].role == role);
            if self.word_at(before) == Some(Word::Except) && !fields.is_empty() {
                self.note(
                    &[before.unwrap_or(at), at],
                    "left out",
                    self.describer.field(&fields[0]),
                );
                ignored.extend(fields);
            } else if is(FieldRole::Time)
                && self.request.period.is_some()
                && self.is_beside_the_period(at)
            {
            } else if !self.datasets(at).is_empty()
                || !is(FieldRole::Measure)
                    && (self.is_called_key(at) || !has_a_key && is(FieldRole::Id))
            {
                keys.push(at);
            } else {
                columns.push(at);
            }
        }
        let mut key = self.paired(&keys, datasets, "key");
        for at in keys.into_iter().filter(|at| !self.items[*at].is_used).collect::<Vec<_>>() {
            let Some(fields) = self.key_for(at, datasets) else { continue };
            self.note_key(&[at], &fields);
            let pairs: Vec<_> = fields
                .iter()
                .filter_map(|it| self.on_both(datasets, it))
                .filter(|it| !key.contains(it))
                .collect();
            key.extend(pairs);
        }
        let mut columns = self.paired(&columns, datasets, "column");
        columns.retain(|pair| !key.contains(pair));
        (key, columns, ignored)
    }

    pub(super) fn is_beside_the_period(&self, at: usize) -> bool {
        let glue = [Word::In, Word::Filler, Word::Of, Word::By];
        let mut beside = self.before(at, &glue).into_iter().chain(self.after(at, &glue));
        beside.any(|it| matches!(self.items[it].lexeme, super::items::Lexeme::Period(_)))
    }

    /// A name that both sides have is a pair, and so are two that one side each has.
    fn paired(&mut self, nouns: &[usize], datasets: &[DatasetId; 2], kind: &'static str) -> Pairs {
        let project = self.project;
        let own = |at: usize, side: usize| {
            self.fields(at).into_iter().find(|it| project[it].dataset == datasets[side])
        };
        let owner =
            |at: usize| self.owner(at).and_then(|(_, id)| datasets.iter().position(|it| *it == id));
        let is_equated = |one: usize, next: usize| {
            self.word_at(self.after(one, &[])) == Some(Word::Equals) && next > one
        };
        let (mut found, mut nouns) = (Vec::new(), nouns.to_vec());
        while !nouns.is_empty() {
            let at = nouns.remove(0);
            let same = [own(at, 0), own(at, 1)];
            let partner = nouns.iter().enumerate().find_map(|(place, &other)| {
                let is_told = place == 0 && is_equated(at, other)
                    || owner(at).zip(owner(other)).is_some_and(|(one, other)| one != other);
                let side =
                    owner(at).filter(|_| is_told).or(same.iter().position(Option::is_some))?;
                let is_lone =
                    same[1 - side].is_none() && (own(other, side).is_none() || nouns.len() == 1);
                let mut pair = [own(at, side)?, own(other, 1 - side)?];
                pair.rotate_left(side);
                (is_told || is_lone).then_some((place, pair))
            });
            let by_meaning = || {
                let field = same.iter().flatten().next()?;
                self.on_both(datasets, field)
                    .or_else(|| self.sole_measures(datasets).filter(|it| it.contains(field)))
            };
            match (partner, same.clone()) {
                (Some((place, pair)), _) => found.push((vec![at, nouns.remove(place)], pair)),
                (None, [Some(left), Some(right)]) => found.push((vec![at], [left, right])),
                _ => found.extend(by_meaning().map(|pair| (vec![at], pair))),
            }
        }
        let mut pairs = Pairs::new();
        for (positions, pair) in found {
            self.note(&positions, kind, format!("{} = {}", pair[0], pair[1]));
            pairs.extend(Some(pair).filter(|it| !pairs.contains(it)));
        }
        pairs
    }

    fn own_measures(&self, dataset: &DatasetId) -> Vec<FieldId> {
        let fields = self.project[dataset].fields.iter();
        fields.filter(|it| self.project[*it].role == FieldRole::Measure).cloned().collect()
    }

    fn sole_measures(&self, datasets: &[DatasetId; 2]) -> Option<[FieldId; 2]> {
        let [left, right] =
            datasets.each_ref().map(|it| <[_; 1]>::try_from(self.own_measures(it)).ok());
        let ([left], [right]) = (left?, right?);
        let units = self.project[&left].unit.as_ref().zip(self.project[&right].unit.as_ref());
        units.is_none_or(|(left, right)| left == right).then_some([left, right])
    }

    /// Those of one name, and the one measure that each side has. A row's own id is left out.
    fn shared_columns(&self, datasets: &[DatasetId; 2], key: &Pairs) -> Pairs {
        let project = self.project;
        let mut pairs = Pairs::new();
        let by_name = project[&datasets[0]]
            .fields
            .iter()
            .filter_map(|it| Some([it.clone(), project.namesake(&datasets[1], it)?.clone()]));
        for pair in by_name.chain(self.sole_measures(datasets)) {
            let is_fit = |side: usize| {
                let (field, dataset) = (&pair[side], &datasets[side]);
                let is_taken = key.iter().chain(&pairs).any(|it| it[side] == *field);
                !project[dataset].key.contains(field) && !is_taken && self.scope.may_use(field)
            };
            if is_fit(0) && is_fit(1) {
                pairs.push(pair);
            }
        }
        pairs
    }

    fn amounts(&self, datasets: &[DatasetId; 2]) -> Result<[FieldId; 2], Stop> {
        let language = self.describer.language;
        let [left, right] = datasets.each_ref().map(|it| self.own_measures(it));
        let pairs = left
            .iter()
            .flat_map(|left| right.iter().map(move |right| [left.clone(), right.clone()]));
        let pairs = pairs.filter(|pair| pair.iter().all(|it| self.scope.may_use(it)));
        let options = pairs.map(|pair| (format!("{} = {}", pair[0], pair[1]), pair)).collect();
        let chosen = self.choose(
            "amounts",
            say!(language, "Which two amounts should agree?", "应当一致的是哪两个金额？"),
            options,
        )?;
        let none = || {
            say!(
                language,
                "The two do not both have an amount to compare.",
                "双方并不都有可以比较的金额。"
            )
        };
        chosen.ok_or_else(|| Issue::new(Gate::Names, "", none()).into())
    }
}
