//! Random ledgers. Many make no sense, and the product must refuse those or answer them rightly.

use askgraph_semantic::project::{DatasetId, FieldId, FilterId, Function, MetricId};
use askgraph_semantic::proposal::{
    Baseline, Binding, Bound, Comparison, Condition, Filter, Group, Measure, Ranking, Share, Test,
    TextMatch, Threshold,
};
use askgraph_semantic::table::Value;
use askgraph_semantic::time::{Fiscal, Grain, NamedFor, Window};
use fastrand::Rng;

use super::schema::{Schema, chance, pick};

struct Dice<'a> {
    schema: &'a Schema,
    rng: &'a mut Rng,
    /// Most names are drawn from this dataset and its neighbours, so that most can be joined.
    base: usize,
}

pub fn random(schema: &Schema, rng: &mut Rng) -> Vec<Binding> {
    let base = pick(rng, &schema.things());
    let mut dice = Dice { schema, rng, base };
    let is_list = dice.chance(15);
    let mut groups: Vec<_> = (0..dice.rng.usize(..3)).map(|_| dice.group()).collect();
    let named_for = pick(dice.rng, &[NamedFor::Start, NamedFor::End]);
    let fiscal = Fiscal { first_month: dice.rng.i8(1..=12), named_for };
    let calendar =
        [Grain::Day, Grain::Week, Grain::Month, Grain::Month, Grain::Quarter, Grain::Year];
    let grains =
        [&calendar[..], &[Grain::FiscalQuarter(fiscal), Grain::FiscalYear(fiscal)]].concat();
    let has_grain = dice.chance(35);
    groups.extend(has_grain.then(|| Group::Time(pick(dice.rng, &grains))));
    let count = if dice.chance(8) { 0 } else { dice.rng.usize(1..3) };
    let measures: Vec<_> = (0..count).map(|_| dice.measure(is_list, &groups)).collect();
    let filters: Vec<_> = (0..pick(dice.rng, &[0, 0, 0, 1, 1, 2])).map(|_| dice.filter()).collect();
    let mut bindings: Vec<_> = (measures.iter().cloned().map(Binding::Measure))
        .chain(groups.iter().cloned().map(Binding::Group))
        .chain(filters.iter().cloned().map(Binding::Filter))
        .collect();
    bindings.extend(is_list.then(|| Binding::Rows(dataset_id(base))));
    bindings.extend(dice.chance(12).then(|| Binding::TimeField(dice.field(&["day", "due"]))));
    let compares = dice.chance(20);
    if dice.chance(if compares { 85 } else { 30 }) {
        bindings.push(Binding::Period(dice.period()));
    }
    bindings.extend(compares.then(|| Binding::Baseline(dice.baseline())));
    if let Some(measure) = measures.last().cloned() {
        if dice.chance(15) {
            let threshold = Threshold { measure: measure.clone(), bound: dice.bound() };
            bindings.push(Binding::Threshold(threshold));
        }
        if dice.chance(30) {
            let (descending, limit) = (dice.chance(60), pick(dice.rng, &[None, Some(1), Some(2)]));
            let within = dice.some_of(&groups, 30);
            bindings.push(Binding::Ranking(Ranking {
                by: None,
                measure,
                descending,
                limit,
                within,
            }));
        }
    }
    let functions =
        [Function::Sum, Function::Average, Function::Count, Function::Min, Function::Max];
    match dice.rng.u8(..10) {
        0 | 1 => {
            let (mut part, within) = (dice.some_of(&filters, 50), dice.some_of(&groups, 30));
            part.extend(dice.chance(20).then(|| dice.filter()));
            bindings.push(Binding::Share(Share { part, within }));
        }
        2 | 3 => bindings.push(Binding::Across(pick(dice.rng, &functions))),
        4 | 5 if !compares => {
            bindings.push(Binding::Without(dataset_id(dice.rng.usize(..schema.datasets.len()))));
        }
        _ => {}
    }
    bindings.extend((has_grain && dice.chance(30)).then_some(Binding::RunningTotal));
    bindings
}

fn dataset_id(at: usize) -> DatasetId {
    DatasetId::new(&format!("d{at}"))
}

fn window(start: &str, end: &str, unfinished: bool) -> Window {
    Window { start: start.parse().ok(), end: end.parse().ok(), unfinished }
}

impl Dice<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        chance(self.rng, percent)
    }

    fn some_of<T: Clone + PartialEq>(&mut self, items: &[T], percent: u8) -> Vec<T> {
        let mut some: Vec<_> = items.iter().filter(|_| self.chance(percent)).cloned().collect();
        some.dedup();
        some
    }

    fn dataset(&mut self, percent_base: u8) -> usize {
        let mut others = self.schema.things();
        if self.chance(70) {
            others.retain(|it| self.schema.path(self.base, *it).len() <= 1);
        }
        if self.chance(percent_base) { self.base } else { pick(self.rng, &others) }
    }

    fn field(&mut self, columns: &[&str]) -> FieldId {
        let dataset = self.dataset(35);
        FieldId::new(&format!("d{dataset}.{}", pick(self.rng, columns)))
    }

    fn group(&mut self) -> Group {
        match self.chance(35) {
            true => Group::Dataset(dataset_id(self.dataset(30))),
            false => Group::Field(self.field(&["kind", "name", "size", "zone", "qty"])),
        }
    }

    fn measure(&mut self, is_list: bool, groups: &[Group]) -> Measure {
        use Function::{Average, Count, CountDistinct, Max, Min, Sum};
        let dataset = self.dataset(75);
        let column = pick(self.rng, &["qty", "price"]);
        let field = FieldId::new(&format!("d{dataset}.{column}"));
        let functions = [Average, Count, CountDistinct, Max, Min, Sum];
        let is_grouped = groups.contains(&Group::Dataset(dataset_id(dataset)));
        match self.rng.u8(..10) {
            _ if is_list => Measure::Own(field),
            0..3 if is_grouped => Measure::Own(field),
            3 => Measure::Count(dataset_id(dataset)),
            4 => Measure::Aggregate(pick(self.rng, &functions), field),
            _ => {
                let names = self.schema.metrics.iter().map(|(name, _)| name);
                let own: Vec<_> = names.filter(|it| it.ends_with(&format!("_{dataset}"))).collect();
                Measure::Metric(MetricId::new(pick(self.rng, &own).as_str()))
            }
        }
    }

    fn filter(&mut self) -> Filter {
        let condition = match self.rng.u8(..7) {
            0 | 1 => {
                let values = pick(self.rng, &[["a", "big"], ["b", "c"], ["O'Dell", "small"]]);
                let values = values.map(|it| Value::Text(it.into())).into();
                Condition::Field(self.field(&["kind", "kind", "size", "name"]), Test::OneOf(values))
            }
            2 => Condition::Field(self.field(&["qty", "price"]), Test::Number(self.bound())),
            3 => {
                let kinds = [TextMatch::Contains, TextMatch::StartsWith, TextMatch::EndsWith];
                let needle = pick(self.rng, &["a", "B", "%", "a_", "é"]).to_owned();
                Condition::Field(self.field(&["code"]), Test::Text(pick(self.rng, &kinds), needle))
            }
            4 => Condition::Field(self.field(&["kind", "qty", "size"]), Test::Present),
            5 => Condition::Named(FilterId::new(&format!("special_{}", self.dataset(40)))),
            _ => Condition::Related(dataset_id(self.rng.usize(..self.schema.datasets.len()))),
        };
        let condition = match &condition {
            Condition::Field(field, Test::Number(_)) if self.chance(30) => {
                let other = Condition::Field(field.clone(), Test::Number(self.bound()));
                Condition::Any(
                    [condition, other].map(|condition| Filter { condition, negated: false }).into(),
                )
            }
            _ => condition,
        };
        Filter { condition, negated: self.chance(25) }
    }

    fn bound(&mut self) -> Bound {
        use Comparison::{Above, AtLeast, AtMost, Below, Equal};
        let limit = pick(self.rng, &[0.0, 1.0, 1.05, 2.0, 3.0]);
        match pick(self.rng, &[Above, AtLeast, AtMost, Below, Equal].map(Some)) {
            Some(comparison) if self.chance(80) => Bound::Compare(comparison, limit),
            _ => Bound::Between(limit, limit + 4.0),
        }
    }

    fn period(&mut self) -> Window {
        let periods = [
            window("2024-01-01", "2025-01-01", false),
            window("2024-01-01", "2024-04-01", false),
            window("2024-02-01", "2024-03-01", false),
            window("2023-01-01", "2024-01-01", false),
            window("2024-01-01", "2024-03-11", true),
            window("2024-03-01", "2024-03-12", true),
            window("2024-02-01", "", false),
            window("", "2024-02-01", false),
        ];
        pick(self.rng, &periods)
    }

    fn baseline(&mut self) -> Baseline {
        let baselines = [
            Baseline::Back(Grain::Year, 1),
            Baseline::Back(Grain::Year, 1),
            Baseline::Back(Grain::Quarter, 1),
            Baseline::Back(Grain::Month, 1),
            Baseline::Back(Grain::Week, 2),
            Baseline::Period(window("2023-01-01", "2024-01-01", false)),
            Baseline::Period(window("2024-01-01", "2024-02-01", false)),
        ];
        pick(self.rng, &baselines)
    }
}
