//! Numbers with the words around them: a tolerance, or a limit that the question itself sets.

use askgraph_matching::Kind;
use askgraph_semantic::project::{Claim, FormatKind, Formula, Input, Tolerance};
use askgraph_semantic::proposal::{Comparison, Measure};
use askgraph_semantic::table::{Decimal, Value};

use super::items::Lexeme;
use super::words::Word;
use super::{Attempt, Reader};
use crate::{Check, Subject};

pub struct Limit {
    pub positions: Vec<usize>,
    pub comparison: Option<Comparison>,
    pub value: Decimal,
    pub percent: bool,
    /// Its seconds, where it is a length of time.
    pub unit: Option<u32>,
    /// The name just before it.
    pub noun: Option<usize>,
}

impl Reader<'_> {
    pub(super) fn limits(&self) -> Vec<Limit> {
        let limit = |at: usize| {
            let Lexeme::Number { value, percent } = self.items[at].lexeme else { return None };
            let mut limit = Limit {
                positions: vec![at],
                comparison: None,
                value,
                percent,
                unit: None,
                noun: None,
            };
            let (before, mut after) =
                (self.before(at, &[Word::Filler]), self.after(at, &[Word::Filler]));
            if let Some(word @ (Word::Unit(_) | Word::Currency)) = self.word_at(after) {
                limit.positions.extend(after);
                limit.unit = if let Word::Unit(seconds) = word { Some(seconds) } else { None };
                after = self.after(after?, &[]);
            }
            if let Some(Word::Limit(comparison)) = self.word_at(before) {
                limit.positions.extend(before);
                limit.comparison = Some(comparison);
            }
            if let Some(Word::LimitAfter(comparison)) = self.word_at(after) {
                limit.positions.extend(after);
                limit.comparison.get_or_insert(comparison);
            }
            let noun = self.before(*limit.positions.iter().min()?, &[Word::Filler, Word::Of]);
            Some(Limit { noun: noun.filter(|it| self.items[*it].is_noun()), ..limit })
        };
        (0..self.items.len()).filter(|at| !self.items[*at].is_used).filter_map(limit).collect()
    }

    /// Those that are about a field, as in "where the amount is over 100", are left for a filter.
    pub(super) fn tolerance(&mut self) -> Tolerance {
        let mut tolerance = Tolerance::default();
        let (is_ignored, is_allowed) = (self.has(&[Word::Except]), self.has(&[Word::Tolerance]));
        let mut taken: Vec<usize> = Vec::new();
        for limit in
            self.limits().into_iter().filter(|it| it.unit.is_none() && it.value.is_sign_positive())
        {
            let is_strict = match limit.comparison {
                _ if self.is_a_filter(&limit) => continue,
                Some(Comparison::Above) if !is_ignored => false,
                Some(Comparison::AtLeast) if !is_ignored => true,
                Some(Comparison::Below) if is_ignored || is_allowed => true,
                Some(Comparison::AtMost) => false,
                None if is_allowed => false,
                None if !is_ignored && self.is_a_gap(&limit) => true,
                _ => continue,
            };
            let slot =
                if limit.percent { &mut tolerance.relative } else { &mut tolerance.absolute };
            // Beyond either of two limits is not beyond both.
            let is_either = taken.iter().max().is_some_and(|last| {
                (*last..limit.positions[0]).any(|it| self.word_at(Some(it)) == Some(Word::Or))
            });
            let is_a_floor = limit
                .comparison
                .map_or(!is_allowed, |it| matches!(it, Comparison::Above | Comparison::AtLeast));
            if slot.is_zero() && !(is_either && is_a_floor) {
                (*slot, tolerance.is_strict) = (limit.value, is_strict);
                taken.extend(limit.positions);
            }
        }
        if !taken.is_empty() {
            let ignores_a_name = |at: &usize| {
                self.after(*at, &[Word::Filler]).is_some_and(|it| self.items[it].is_noun())
            };
            taken.extend(self.find(&[Word::Tolerance, Word::Except]).into_iter().filter(|at| {
                self.word_at(Some(*at)) == Some(Word::Tolerance) || !ignores_a_name(at)
            }));
            self.note(
                &taken,
                "tolerance",
                crate::labels::beyond(&tolerance, self.describer.language),
            );
        }
        tolerance
    }

    /// "Differ by 5%" and 相差5% mean so much or more.
    fn is_a_gap(&self, limit: &Limit) -> bool {
        let before = self.before(limit.positions[0], &[Word::Filler, Word::Of]);
        let follows_by = before.is_some_and(|it| self.is_typed(it, &["by"]));
        self.word_at(before) == Some(Word::Differ) || follows_by && self.has(&[Word::Differ])
    }

    /// In "A differs from B more than 5", B is one of the sides.
    pub(super) fn is_a_filter(&self, limit: &Limit) -> bool {
        let is_a_side = |at: usize| {
            let word = self.before(at, &[Word::Filler]).map(|it| self.words(&[it]).to_lowercase());
            let differs = self.before(at, &[Word::Filler, Word::And]);
            self.word_at(differs) == Some(Word::Differ)
                || word.is_some_and(|it| it == "and" && self.has(&[Word::Differ]))
        };
        !limit.percent
            && limit.noun.is_some_and(|at| {
                !self.measures(at).is_empty() && self.datasets(at).is_empty() && !is_a_side(at)
            })
    }

    /// "Abnormal sessions with a rate above 30%".
    pub(super) fn limit(&mut self) -> Attempt {
        let limits = self.limits();
        let [limit @ Limit { noun: Some(noun), comparison: Some(breach), unit: None, .. }] =
            &limits[..]
        else {
            return Ok(None);
        };
        if !self.take_all(&[Word::Anomaly, Word::Reconcile, Word::Mismatch, Word::Excess]) {
            return Ok(None);
        }
        let Some(measure) = self.measure(*noun)? else { return Ok(None) };
        let is_a_rate = matches!(&measure, Measure::Metric(id) if self.project[id].format.kind == FormatKind::Percent);
        let datasets = measure.datasets(self.project);
        let by = self.nouns().into_iter().find_map(|at| Some((at, self.key_for(at, &datasets)?)));
        let (Some((at, by)), true) = (by, is_a_rate == limit.percent) else { return Ok(None) };
        self.note_key(&[at], &by);
        let shown = self.describer.format(&measure).show(&Value::decimal(limit.value));
        let claim = Claim {
            written: [self.describer.measure(&measure), shown],
            sides: [
                Formula::Term(Input::Measure(measure)),
                Formula::Constant(Value::decimal(limit.value)),
            ],
            comparison: opposite(*breach),
            tolerance: Tolerance::default(),
            unit: None,
            are_times: false,
        };
        let meaning = format!("{} {} {}", claim.written[0], breach.symbol(), claim.written[1]);
        self.note(&[&limit.positions[..], &[*noun]].concat(), "limit", meaning);
        let subject =
            Subject::Rule { id: None, claim: claim.into(), by, rows_of: None, filter: None };
        Ok(Some(vec![Check::of(subject, vec![Kind::Broken])]))
    }
}

/// What must hold, where this is the breach.
pub fn opposite(breach: Comparison) -> Comparison {
    match breach {
        Comparison::Above => Comparison::AtMost,
        Comparison::AtLeast => Comparison::Below,
        Comparison::Below => Comparison::AtLeast,
        Comparison::AtMost | Comparison::Equal => Comparison::Above,
    }
}
