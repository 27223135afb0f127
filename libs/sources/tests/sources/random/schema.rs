//! Random tables and rows. The joins form a tree, so two datasets are related in one way only.

use std::collections::BTreeMap;

use askgraph_semantic::project::Function;
use askgraph_semantic::table::Value;
use fastrand::Rng;

pub type Record = BTreeMap<String, Value>;

pub struct Schema {
    pub tables: Vec<Vec<Record>>,
    pub datasets: Vec<Dataset>,
    /// The dataset of many rows, and the one that they belong to.
    pub joins: Vec<(usize, usize)>,
    pub metrics: Vec<(String, Metric)>,
    /// The datasets of which the reader sees only the rows in the north.
    pub ruled: Vec<usize>,
    pub column_rule: Option<(usize, &'static str, &'static str)>,
    pub row_limit: usize,
}

#[derive(Clone)]
pub struct Dataset {
    pub table: usize,
    pub key: Vec<String>,
    pub is_bridge: bool,
    pub has_label: bool,
    pub has_time: bool,
    /// Its `where` keeps the rows with `flag = 1`.
    pub is_filtered: bool,
}

pub enum Metric {
    Of(Aggregate),
    Ratio(String, String),
    /// The second counts as zero where it has no rows.
    Difference(String, String),
}

#[derive(Clone)]
pub struct Aggregate {
    pub dataset: usize,
    pub function: Function,
    /// The product of these fields. With none, rows are counted.
    pub factors: Vec<(usize, String)>,
    /// Only rows where this dataset's `kind` is `a`.
    pub only_kind_of: Option<usize>,
    pub time: Option<(usize, String)>,
    pub balance: bool,
}

const DAYS: [&str; 14] = [
    "2023-01-15",
    "2023-02-01",
    "2023-02-28",
    "2023-03-10",
    "2023-12-31",
    "2024-01-01",
    "2024-01-15",
    "2024-01-31",
    "2024-02-01",
    "2024-02-15",
    "2024-02-29",
    "2024-03-10",
    "2024-03-15",
    "2024-04-01",
];

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

pub fn chance(rng: &mut Rng, percent: u8) -> bool {
    rng.u8(..100) < percent
}

impl Schema {
    pub fn random(rng: &mut Rng) -> Self {
        let mut schema = Self {
            tables: Vec::new(),
            datasets: Vec::new(),
            joins: Vec::new(),
            metrics: Vec::new(),
            ruled: Vec::new(),
            column_rule: None,
            row_limit: pick(rng, &[3, 10_000, 10_000]),
        };
        schema.add_table(rng);
        for _ in 0..rng.usize(2..6) {
            let old = pick(rng, &schema.things());
            let has_twin = schema.datasets.len() > schema.tables.len();
            match rng.u8(..10) {
                0..2 if !has_twin => {
                    let other = pick(rng, &schema.things());
                    let is_filtered = chance(rng, 25);
                    schema.datasets.push(Dataset { is_filtered, ..schema.datasets[other].clone() });
                    schema.join(old, schema.datasets.len() - 1, rng);
                }
                0..4 => {
                    let parent = schema.add_table(rng);
                    schema.join(old, parent, rng);
                }
                4..8 => {
                    let child = schema.add_table(rng);
                    schema.join(child, old, rng);
                }
                _ => {
                    let other = schema.add_table(rng);
                    schema.add_bridge(old, other, rng);
                }
            }
        }
        schema.add_metrics(rng);
        schema.ruled = (0..rng.usize(1..3)).map(|_| pick(rng, &schema.things())).collect();
        schema.ruled.dedup();
        let rule = pick(rng, &[("name", "mask"), ("kind", "hide"), ("qty", "hide")]);
        schema.column_rule = chance(rng, 40).then(|| (pick(rng, &schema.things()), rule.0, rule.1));
        schema
    }

    /// The datasets that are not bridges.
    pub fn things(&self) -> Vec<usize> {
        (0..self.datasets.len()).filter(|at| !self.datasets[*at].is_bridge).collect()
    }

    /// Each column of the many side, with the parent's that it holds.
    pub fn on(&self, join: usize) -> Vec<(String, String)> {
        let key = &self.datasets[self.joins[join].1].key;
        key.iter().map(|column| (format!("j{join}_{column}"), column.clone())).collect()
    }

    /// The joins from one dataset to another, each with the dataset that it leads to.
    pub fn path(&self, from: usize, to: usize) -> Vec<(usize, usize)> {
        let mut paths = vec![(from, Vec::new())];
        for at in 0.. {
            let (here, path) = paths[at].clone();
            if here == to {
                return path;
            }
            for (join, (many, one)) in self.joins.iter().enumerate() {
                let next = if *many == here { *one } else { *many };
                if [*many, *one].contains(&here) && paths.iter().all(|(seen, _)| *seen != next) {
                    paths.push((next, [path.clone(), vec![(join, next)]].concat()));
                }
            }
        }
        unreachable!()
    }

    pub fn belongs_to(&self, from: usize, to: usize) -> bool {
        self.path(from, to).iter().all(|(join, next)| self.joins[*join].1 == *next)
    }

    fn add_table(&mut self, rng: &mut Rng) -> usize {
        let is_composite = chance(rng, 30);
        let rows = (0..rng.i64(4..13)).map(|at| {
            let key = if is_composite { [at / 3, at % 3] } else { [at, 0] };
            let mut record = random_record(rng);
            record.extend(["k1", "k2"].map(String::from).into_iter().zip(key.map(Value::Integer)));
            record
        });
        self.tables.push(rows.collect());
        self.datasets.push(Dataset {
            table: self.tables.len() - 1,
            key: ["k1", "k2"].map(String::from)[..1 + usize::from(is_composite)].to_vec(),
            is_bridge: false,
            has_label: chance(rng, 75),
            has_time: chance(rng, 65),
            is_filtered: chance(rng, 25),
        });
        self.datasets.len() - 1
    }

    /// Some keys are NULL, some point at no row, and some parents have no children.
    fn join(&mut self, many: usize, one: usize, rng: &mut Rng) {
        self.joins.push((many, one));
        let on = self.on(self.joins.len() - 1);
        let parents = self.tables[self.datasets[one].table].clone();
        let is_bridge = self.datasets[many].is_bridge;
        for record in &mut self.tables[self.datasets[many].table] {
            let parent = pick(rng, &parents);
            for (own, its) in &on {
                let key = match rng.u8(..14) {
                    0 if !is_bridge => Value::Null,
                    1 => Value::Integer(99),
                    _ => parent[its].clone(),
                };
                record.insert(own.clone(), key);
            }
        }
    }

    fn add_bridge(&mut self, left: usize, right: usize, rng: &mut Rng) {
        let (bridge, table) = (self.datasets.len(), self.tables.len());
        self.tables.push(vec![Record::new(); rng.usize(5..20)]);
        let [has_label, has_time, is_filtered] = [false; 3];
        let key = Vec::new();
        self.datasets.push(Dataset {
            table,
            key,
            is_bridge: true,
            has_label,
            has_time,
            is_filtered,
        });
        self.join(bridge, left, rng);
        self.join(bridge, right, rng);
        self.tables[table].sort();
        self.tables[table].dedup();
        self.datasets[bridge].key = self.tables[table][0].keys().cloned().collect();
    }

    fn add_metrics(&mut self, rng: &mut Rng) {
        use Function::{Average, Count, CountDistinct, Max, Sum};
        let things = self.things();
        for &dataset in &things {
            let own = |column: &str| (dataset, column.to_owned());
            let of = |function, factors| Aggregate {
                dataset,
                function,
                factors,
                only_kind_of: None,
                time: None,
                balance: false,
            };
            let parents: Vec<_> =
                things.iter().filter(|it| self.belongs_to(dataset, **it)).collect();
            let units = of(Sum, vec![own("qty")]);
            let aggregates = [
                ("value", of(Sum, vec![own("qty"), (*pick(rng, &parents), "price".into())])),
                ("rows", of(Count, vec![own("k1")])),
                ("kinds", of(CountDistinct, vec![own("kind")])),
                ("mean", of(Average, vec![own("price")])),
                ("peak", of(Max, vec![own("price")])),
                ("part", Aggregate { only_kind_of: Some(pick(rng, &things)), ..units.clone() }),
                ("owed", Aggregate { time: Some(own("due")), ..units.clone() }),
                ("balance", Aggregate { balance: true, ..units.clone() }),
                ("units", units),
            ];
            let other = pick(rng, &things);
            let named = |name: &str| format!("{name}_{dataset}");
            self.metrics.extend(aggregates.map(|(name, it)| (named(name), Metric::Of(it))));
            self.metrics.extend([
                (named("ratio"), Metric::Ratio(named("value"), format!("rows_{other}"))),
                (named("net"), Metric::Difference(named("units"), format!("part_{other}"))),
            ]);
        }
    }
}

fn random_record(rng: &mut Rng) -> Record {
    let text = |rng: &mut Rng, options: &[&str]| Value::Text(pick(rng, options).into());
    let moment = |rng: &mut Rng| {
        Value::Text(pick(rng, &DAYS).to_owned() + pick(rng, &["", " 00:00:00", " 23:59:59.9"]))
    };
    let cells = [
        ("name", text(rng, &["Ash", "Box", "Cob", "O'Dell", "Elm", "Fir", "灯"])),
        ("kind", text(rng, &["a", "a", "b", "c", ""])),
        ("code", text(rng, &["A%b", "a_B", "axb", "Éa", "ba"])),
        ("zone", text(rng, &["north", "north", "north", "south"])),
        ("flag", Value::Integer(chance(rng, 80).into())),
        ("qty", Value::Integer(rng.i64(-2..7))),
        ("price", Value::Real(rng.i64(0..12) as f64 * 35.0 / 100.0)),
        ("day", moment(rng)),
        ("due", moment(rng)),
    ];
    let or_null = |value| if chance(rng, 10) { Value::Null } else { value };
    let (names, values): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
    names.into_iter().map(String::from).zip(values.into_iter().map(or_null)).collect()
}
