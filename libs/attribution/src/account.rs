//! Gives each cause its exact figures, and leaves the rest of the change to a remainder.

use askgraph_analysis::apply;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{FieldId, MetricId, Operator};
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use askgraph_semantic::why::Direction;

use crate::drill::{Found, Suspect};
use crate::search::Parts;
use crate::sheets::{Sheet, Sheets, fields_of};
use crate::survey::MOST_VALUES;
use crate::{Slice, SplitKind, Stop, Verdict, all};

/// Of a dimension that the question chose.
const MOST_LISTED: usize = 12;

/// A line of the account. In each of its splits, the contributions add up to its own.
pub struct Line {
    pub subject: Subject,
    /// In the earlier period and the later. NULL where there is no such figure.
    pub values: [Value; 2],
    pub contribution: Value,
    pub splits: Vec<(SplitKind, Vec<Line>)>,
}

pub enum Subject {
    Whole,
    Slice {
        slice: Slice,
        /// Its contribution leaves out the rows that it shares with a stronger cause.
        overlaps: bool,
    },
    Factor(MetricId),
    Rate,
    /// Its values are the slice's part of the denominator.
    Mix,
    Remainder,
}

pub struct Account {
    pub whole: Line,
    pub verdict: Verdict,
    pub has_no_rows: bool,
}

pub struct Accountant<'a> {
    pub sheets: &'a Sheets<'a>,
    whole: Figures,
    has_no_rows: bool,
}

#[derive(Clone)]
struct Figures {
    values: [Value; 2],
    parts: Parts,
}

impl<'a> Accountant<'a> {
    pub fn new(sheets: &'a Sheets<'a>) -> Result<Self, Stop> {
        let (inquiry, all_rows) = (sheets.inquiry, Slice::new());
        let sheet = sheets.by(&[], &all_rows, 1)?;
        let whole = Figures::of(sheet.as_ref(), &all_rows, sheets);
        if whole.values.iter().any(Value::is_null) {
            let name = inquiry.describer.measure(&inquiry.contract.measures[0]);
            let message = say!(
                inquiry.describer.language,
                "{name} has no value in one of the two periods, so there is no change to explain.",
                "{name}在其中一个时段没有取值，没有可以解释的变化。"
            );
            return Err(Stop::Declined(Issue::new(Gate::Result, name, message)));
        }
        let has_no_rows = !sheets.shape.is_ratio() && whole.parts.amount[1] == 0.0;
        Ok(Self { sheets, whole, has_no_rows })
    }

    pub fn is_worth_a_search(&self) -> bool {
        self.settled().is_none()
    }

    /// The verdict, where the totals alone give it.
    fn settled(&self) -> Option<Verdict> {
        let [before, after] = &self.whole.values;
        let direction = if after > before { Direction::Up } else { Direction::Down };
        match self.sheets.inquiry.why.premise {
            _ if before == after => Some(Verdict::NoChange),
            Some(premise) if premise != direction => Some(Verdict::FalsePremise),
            _ => None,
        }
    }

    pub fn account(&self, found: &Found) -> Result<Account, Stop> {
        let [before, after] = &self.whole.values;
        let mut whole = Line::new(Subject::Whole, self.whole.values.clone(), minus(after, before));
        if self.is_worth_a_search() {
            let (causes, factors) = (self.causes(&found.suspects, &[]), self.factors(&whole));
            let chosen =
                found.examined.iter().filter(|_| !self.sheets.inquiry.why.among.is_empty());
            for lines in all(chosen.map(|field| self.breakdown(field)))? {
                self.split(&mut whole, SplitKind::Dimension, lines);
            }
            self.split(&mut whole, SplitKind::Causes, causes?);
            whole.splits.extend(factors?);
        }
        let is_explained = whole.split(SplitKind::Causes).is_some();
        let searched = if is_explained { Verdict::Explained } else { Verdict::NoSliceStandsOut };
        let verdict = self.settled().unwrap_or(searched);
        Ok(Account { whole, verdict, has_no_rows: self.has_no_rows })
    }

    /// `stronger` are the causes that have been given their rows already.
    fn causes(&self, suspects: &[Suspect], stronger: &[&Slice]) -> Result<Vec<Line>, Stop> {
        let lines = suspects.iter().enumerate().map(|(at, suspect)| {
            let before = suspects[..at].iter().map(|it| &it.slice);
            let stronger: Vec<_> = stronger.iter().copied().chain(before).collect();
            let within = self.causes(&suspect.within, &stronger);
            let factors = self.factors_in(&suspect.slice);
            let mut line = self.line(&suspect.slice, &stronger)?;
            self.split(&mut line, SplitKind::Causes, within?);
            let factors = factors?.and_then(|it| it.split(&line));
            line.splits.extend(factors);
            Ok(line)
        });
        let change = number(&self.whole.values[1]) - number(&self.whole.values[0]);
        let share = |line: &Line| number(&line.contribution) / change;
        let mut lines = all(lines)?;
        // The search only estimates a distinct count.
        lines.retain(|line| share(line) > 0.0);
        lines.sort_by(|left, right| share(right).total_cmp(&share(left)));
        Ok(lines)
    }

    fn line(&self, slice: &Slice, stronger: &[&Slice]) -> Result<Line, Stop> {
        // By inclusion and exclusion, no row counts for two causes.
        let mut terms = vec![(slice.clone(), 1.0_f64)];
        for other in stronger.iter().filter(|_| self.sheets.shape.adds_up) {
            let shared = terms.iter().filter_map(|(it, sign)| Some((both(it, other)?, -sign)));
            terms.extend(shared.collect::<Vec<_>>());
        }
        let figures = all(terms.iter().map(|(slice, _)| self.figures(slice)))?;
        let mut own = figures[0].clone();
        for (shared, (_, sign)) in figures.iter().zip(&terms).skip(1) {
            let operator = if *sign > 0.0 { Operator::Add } else { Operator::Subtract };
            own.parts = own.parts.plus(shared.parts, *sign);
            own.values = [0, 1].map(|at| compute(operator, &own.values[at], &shared.values[at]));
        }
        let overlaps = figures[1..].iter().any(|it| it.parts.amount != [0.0; 2]);
        if overlaps && self.sheets.shape.is_ratio() {
            let ratio = |at: usize| Value::real(own.parts.amount[at] / own.parts.weight[at]);
            own.values = [0, 1].map(|at| ratio(at).settled());
        } else if !overlaps {
            own.values = figures[0].values.clone();
        }
        Ok(self.line_of(Subject::Slice { slice: slice.clone(), overlaps }, own))
    }

    fn line_of(&self, subject: Subject, Figures { values, parts }: Figures) -> Line {
        if !self.sheets.shape.is_ratio() {
            let change = minus(&values[1], &values[0]);
            return Line::new(subject, values, change);
        }
        let (whole, real) = (&self.whole.parts, |it: f64| Value::real(it).settled());
        let (contribution, mix) = (real(parts.contribution(whole, true)), real(parts.mix(whole)));
        let weights = [0, 1].map(|at| real(parts.weight[at] / whole.weight[at]));
        let rate = Line::new(Subject::Rate, values.clone(), minus(&contribution, &mix));
        let effects = vec![rate, Line::new(Subject::Mix, weights, mix)];
        Line { subject, values, contribution, splits: vec![(SplitKind::RateAndMix, effects)] }
    }

    fn figures(&self, slice: &Slice) -> Result<Figures, Stop> {
        // The survey has fetched each value of a single dimension.
        let within = if slice.len() > 1 { slice.clone() } else { Slice::new() };
        let sheet = self.sheets.by(&fields_of(slice), &within, MOST_VALUES)?;
        Ok(Figures::of(sheet.as_ref(), slice, self.sheets))
    }

    /// The values of one dimension that contributed most, in either direction.
    fn breakdown(&self, field: &FieldId) -> Result<Vec<Line>, Stop> {
        let sheet = self.sheets.by(std::slice::from_ref(field), &Slice::new(), MOST_VALUES)?;
        let line = |keys: &&[Value]| {
            let slice = vec![(field.clone(), keys[0].clone())];
            let figures = Figures::of(sheet.as_ref(), &slice, self.sheets);
            Line {
                splits: Vec::new(),
                ..self.line_of(Subject::Slice { slice, overlaps: false }, figures)
            }
        };
        let mut lines: Vec<_> = sheet.iter().flat_map(|it| it.groups.keys()).map(line).collect();
        let size = |line: &Line| number(&line.contribution).abs();
        lines.sort_by(|left, right| size(right).total_cmp(&size(left)));
        lines.truncate(MOST_LISTED);
        Ok(lines)
    }

    /// Closes the lines with a remainder, and puts them first among the parent's splits.
    fn split(&self, parent: &mut Line, kind: SplitKind, mut lines: Vec<Line>) {
        if lines.is_empty() {
            return;
        }
        let left = |of: &dyn Fn(&Line) -> &Value| {
            lines.iter().fold(of(parent).clone(), |left, line| minus(&left, of(line)))
        };
        let has_values = self.adds_up(&lines) && !self.sheets.shape.is_ratio();
        let values =
            [0, 1].map(|at| if has_values { left(&|it| &it.values[at]) } else { Value::Null });
        let remainder = Line::new(Subject::Remainder, values, left(&|it| &it.contribution));
        let scale = lines.iter().map(|it| number(&it.contribution).abs()).sum::<f64>();
        let is_nothing = number(&remainder.contribution).abs() <= 1e-12 * scale
            && remainder.values.iter().all(|it| number(it) == 0.0);
        lines.extend(Some(remainder).filter(|_| kind == SplitKind::Causes || !is_nothing));
        parent.splits.insert(0, (kind, lines));
    }

    /// A row can have children in several slices.
    fn adds_up(&self, lines: &[Line]) -> bool {
        let fields = lines.iter().flat_map(|line| line.slice()).map(|(field, _)| field);
        self.sheets.shape.adds_up && self.sheets.are_parents(fields)
    }
}

impl Sheets<'_> {
    /// Whether each of the metric's rows has one value in each of these fields.
    pub fn are_parents<'f>(&self, mut fields: impl Iterator<Item = &'f FieldId>) -> bool {
        let project = self.inquiry.describer.project;
        let bases = self.inquiry.contract.measures[0].datasets(project);
        fields
            .all(|field| bases.iter().all(|base| project.belongs_to(base, &project[field].dataset)))
    }
}

impl Figures {
    fn of(sheet: Option<&Sheet>, slice: &Slice, sheets: &Sheets) -> Self {
        let Some(sheet) = sheet else {
            return Self { values: [Value::Null, Value::Null], parts: Parts::default() };
        };
        let group = sheet.group(slice);
        let parts = sheets.parts(group);
        let value = |at: usize| match sheet.value(&sheets.shape.values[at], group, sheets.inquiry) {
            // Orders times their average value is NULL with no orders, and yet an amount.
            Value::Null if !sheets.shape.is_ratio() && parts.amount[at] == 0.0 => Value::Integer(0),
            value => value,
        };
        Self { values: [0, 1].map(value), parts }
    }
}

impl Line {
    pub fn new(subject: Subject, values: [Value; 2], contribution: Value) -> Self {
        Self { subject, values, contribution, splits: Vec::new() }
    }

    pub fn split(&self, kind: SplitKind) -> Option<&[Self]> {
        self.splits.iter().find(|(it, _)| *it == kind).map(|(_, lines)| &lines[..])
    }

    /// Empty for what is no slice.
    pub fn slice(&self) -> &[(FieldId, Value)] {
        if let Subject::Slice { slice, .. } = &self.subject { slice } else { &[] }
    }

    pub fn causes(&self) -> impl Iterator<Item = &Self> {
        self.split(SplitKind::Causes).into_iter().flatten().filter(|it| !it.slice().is_empty())
    }
}

/// The rows in both, unless they cannot have any.
fn both(one: &Slice, other: &Slice) -> Option<Slice> {
    let mut both = [&one[..], other].concat();
    both.sort();
    both.dedup();
    both.windows(2).all(|pair| pair[0].0 != pair[1].0).then_some(both)
}

fn compute(operator: Operator, left: &Value, right: &Value) -> Value {
    apply(operator, left, right).unwrap_or(Value::Null)
}

pub fn minus(left: &Value, right: &Value) -> Value {
    compute(Operator::Subtract, left, right)
}

pub fn number(value: &Value) -> f64 {
    value.number().unwrap_or_default()
}
