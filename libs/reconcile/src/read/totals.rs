//! "Sessions whose reported sales differ from the booked amount by more than 5%."

use askgraph_matching::Kind;
use askgraph_semantic::project::{Claim, DatasetId, FieldId, FieldRole, Formula, Input};
use askgraph_semantic::proposal::{Comparison, Measure};
use askgraph_semantic::resolver::Stop;

use super::words::Word;
use super::{Attempt, Reader};
use crate::{Check, Subject};

impl Reader<'_> {
    pub(super) fn totals(&mut self) -> Attempt {
        let project = self.project;
        let Some(sides) = self.quantities() else { return self.two_fields() };
        let tolerance = self.tolerance();
        let listed = self.wanted([&sides[..1], &sides[1..]], tolerance != Default::default());
        let order = self.order(sides).filter(|_| listed.is_none());
        if listed.is_none() && order.is_none() {
            return Ok(None);
        }
        self.take_all(&[Word::Total, Word::Amount]);
        let grain = if order.is_none() { self.grain() } else { None };
        let (left, right) = (self.quantity(sides[0]), self.quantity(sides[1]));
        let (Some(left), Some(right)) = (left?, right?) else { return Ok(None) };
        if left == right {
            return Ok(None);
        }
        self.note(&sides[..1], "left", self.describer.definition(&left));
        self.note(&sides[1..], "right", self.describer.definition(&right));
        let measures = [left, right];
        let homes = measures.each_ref().map(|it| it.datasets(project));
        let [Some(left), Some(right)] = homes.each_ref().map(|it| it.first().cloned()) else {
            return Ok(None);
        };
        let (datasets, mut key) = ([left, right], Vec::<[FieldId; 2]>::new());
        for at in self
            .nouns()
            .into_iter()
            .filter(|at| {
                !self.is_beside_the_period(*at)
                    || !self.datasets(*at).is_empty()
                    || self.is_called_key(*at)
            })
            .collect::<Vec<_>>()
        {
            if let Some(pair) = self.equated(at, &datasets) {
                key.push(pair);
            } else if let Some(fields) =
                self.key_for(at, &homes.concat()).filter(|_| !self.items[at].is_used)
            {
                self.note_key(&[at], &fields);
                let pairs: Vec<_> = fields
                    .into_iter()
                    .map(|it| [it.clone(), it])
                    .filter(|it| !key.contains(it))
                    .collect();
                key.extend(pairs);
            }
        }
        let Some(listed) = listed else {
            // The name of a side's own dataset may be all that says what to list.
            if key.is_empty() {
                let named = (0..self.items.len()).filter(|at| !self.datasets(*at).is_empty());
                let mut keys = named.filter_map(|at| self.key_for(at, &homes.concat()));
                key.extend(keys.next().into_iter().flatten().map(|it| [it.clone(), it]));
            }
            let order = order.filter(|_| !key.is_empty() && datasets[0] != datasets[1]);
            return Ok(order.map(|(at, breach)| vec![self.ordered(at, breach, measures, &key)]));
        };
        if key.is_empty() && grain.is_none() {
            key = self.unsaid_key(&datasets)?;
        }
        Ok(Some(vec![Check::of(Subject::Totals { measures, key, grain, tolerance }, listed)]))
    }

    /// The word between the sides in "A exceeds B".
    fn order(&self, [left, right]: [usize; 2]) -> Option<(usize, Comparison)> {
        let has_no_number = self.limits().is_empty();
        (left..right).filter(|_| has_no_number).find_map(|at| match self.items[at].word()? {
            Word::Limit(it) if !self.is_typed(at, &["over", "under", "within", "up to"]) => {
                Some((at, it))
            }
            _ => None,
        })
    }

    fn ordered(
        &mut self,
        at: usize,
        breach: Comparison,
        measures: [Measure; 2],
        key: &[[FieldId; 2]],
    ) -> Check {
        self.note(&[at], "limit", breach.symbol().into());
        let claim = Claim {
            written: measures.each_ref().map(|it| self.describer.measure(it)),
            sides: measures.map(|it| Formula::Term(Input::Measure(it))),
            comparison: super::opposite(breach),
            tolerance: Default::default(),
            unit: None,
            are_times: false,
        };
        let by = key.iter().map(|[left, _]| left.clone()).collect();
        let subject =
            Subject::Rule { id: None, claim: claim.into(), by, rows_of: None, filter: None };
        Check::of(subject, vec![Kind::Broken])
    }

    /// "By order id = reference".
    fn equated(&mut self, at: usize, datasets: &[DatasetId; 2]) -> Option<[FieldId; 2]> {
        let other = self.after(at, &[Word::Equals]).filter(|it| *it == at + 2)?;
        let own = |at: usize, side: usize| {
            self.fields(at).into_iter().find(|it| self.project[it].dataset == datasets[side])
        };
        let (left, right) = own(at, 0).zip(own(other, 1)).or(own(other, 0).zip(own(at, 1)))?;
        self.note(&[at, other], "key", format!("{left} = {right}"));
        Some([left, right])
    }

    /// The two names that are most plainly quantities. A dataset stands for its one measure.
    fn quantities(&self) -> Option<[usize; 2]> {
        let limits = self.limits();
        let owners: Vec<_> = self
            .nouns()
            .into_iter()
            .filter_map(|at| Some(self.owner(at).filter(|_| !self.measures(at).is_empty())?.0))
            .collect();
        let rank = |at: usize| match (self.measures(at).is_empty(), self.datasets(at).is_empty()) {
            _ if limits.iter().any(|it| it.noun == Some(at) && self.is_a_filter(it))
                || owners.contains(&at) =>
            {
                None
            }
            (false, true) => Some(0),
            _ if self.is_called_key(at) => None,
            (false, false) => Some(1),
            (true, false) => self.sole_measure(at).map(|_| 2),
            (true, true) => None,
        };
        let mut ranked: Vec<_> =
            self.nouns().into_iter().filter_map(|at| Some((rank(at)?, at))).collect();
        ranked.sort_unstable();
        let [(0 | 1, one), (_, other), ..] = ranked[..] else { return None };
        Some([one.min(other), one.max(other)])
    }

    fn sole_measure(&self, at: usize) -> Option<Measure> {
        let fields = self.datasets(at).into_iter().flat_map(|it| self.project[&it].fields.clone());
        let measures: Vec<_> =
            fields.filter(|it| self.project[it].role == FieldRole::Measure).collect();
        if let [only] = &measures[..] { Some(self.sum(only)) } else { None }
    }

    fn quantity(&mut self, at: usize) -> Result<Option<Measure>, Stop> {
        Ok(self.measure(at)?.or_else(|| self.sole_measure(at)))
    }

    /// "Orders whose billing country differs from the shipping country."
    fn two_fields(&mut self) -> Attempt {
        let project = self.project;
        let (named, fields): (Vec<_>, Vec<_>) =
            self.nouns().into_iter().partition(|at| !self.datasets(*at).is_empty());
        let ([subject], [left, right]) = (&named[..], &fields[..]) else { return Ok(None) };
        let dataset = self.datasets(*subject).remove(0);
        let own = |at: &usize| {
            <[_; 1]>::try_from(Vec::from_iter(
                self.fields(*at)
                    .into_iter()
                    .filter(|it| project.belongs_to(&dataset, &project[it].dataset)),
            ))
            .ok()
        };
        let (Some([one]), Some([other]), false) =
            (own(left), own(right), project[&dataset].key.is_empty())
        else {
            return Ok(None);
        };
        if self.has(&[Word::Compare])
            || !self.wanted([&[], &[]], false).is_some_and(|it| it.contains(&Kind::Different))
        {
            return Ok(None);
        }
        let by = project[&dataset].key.clone();
        self.note_key(&[*subject], &by);
        self.note(&[*left], "left", one.to_string());
        self.note(&[*right], "right", other.to_string());
        let claim = Claim {
            written: [&one, &other].map(|it| self.describer.field(it)),
            are_times: project[&one].role == FieldRole::Time,
            sides: [one, other].map(|it| Formula::Term(Input::Measure(Measure::Own(it)))),
            comparison: Comparison::Equal,
            tolerance: Default::default(),
            unit: None,
        };
        let subject = Subject::Rule {
            id: None,
            claim: claim.into(),
            by,
            rows_of: Some(dataset),
            filter: None,
        };
        Ok(Some(vec![Check::of(subject, vec![Kind::Broken])]))
    }
}
