//! Summaries and pivots. They are made from every group, before any ranking or limit cuts some.

mod oddities;
mod pivot;
mod series;
mod shares;
mod statistics;

use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::Issue;
use askgraph_semantic::plan::Plan;
use askgraph_semantic::proposal::Entry;
use askgraph_semantic::say;
use askgraph_semantic::table::{Row, Value, data_hash};
use askgraph_semantic::view::View;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::merge::merge_within;
use crate::sentence::Writer;
use crate::{Chart, Column, ColumnKind, DataEnd, Findings, Table, picked_rows, rows_returned};

/// The most things that a sentence names.
const MOST_NAMED: usize = 5;

/// All but the totals are about the first metric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// One for each metric that adds up.
    pub totals: Vec<Figure>,
    pub top_contributors: Vec<Figure>,
    pub pareto: Option<Pareto>,
    /// `None` where no test could be made. So for `outliers`.
    pub trends: Option<Vec<Figure>>,
    pub outliers: Option<Vec<Figure>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub label: String,
    /// Of a trend, the change from one unit of time to the next.
    pub value: f64,
    pub shown: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<f64>,
}

/// The largest `count` of `among` make up `share` of the total.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pareto {
    pub count: usize,
    pub among: usize,
    pub share: f64,
}

/// A question's rows, as its queries returned them.
pub struct Material<'a> {
    pub contract: &'a Contract,
    pub plan: &'a Plan,
    pub results: &'a [&'a [Row]],
    pub data_ends: &'a [DataEnd],
    pub today: Date,
    pub describer: Describer<'a>,
}

#[derive(Default)]
pub struct Viewed {
    /// With a table of its own, they are the whole answer. Else they follow the usual one.
    pub sentences: Vec<String>,
    pub table: Option<Table>,
    pub chart: Option<Chart>,
    pub summary: Option<Summary>,
    /// Filters that keep just the table's rows.
    pub picked: Vec<Entry>,
}

struct Viewer<'a> {
    contract: &'a Contract,
    /// Nothing is cut from it.
    table: &'a Table,
    /// Its rows, with the keys that it does not show.
    merged: &'a [Row],
    /// The first metric's.
    column: usize,
    data_ends: &'a [DataEnd],
    today: Date,
    describer: Describer<'a>,
}

impl Material<'_> {
    pub fn view(&self, view: &View) -> Result<Viewed, Issue> {
        let Self { contract: asked, plan, results, data_ends, today, describer } = *self;
        let language = describer.language;
        let is_cut = plan.aggregations.iter().zip(results).any(|(it, rows)| rows.len() >= it.limit);
        if is_cut {
            let sentence = say!(
                language,
                "Nothing more is computed from rows that were cut off.",
                "结果被截断了，因此不做进一步的计算。"
            );
            return Ok(Viewed { sentences: vec![sentence], ..Viewed::default() });
        } else if asked.measures.is_empty() || asked.across.is_some() {
            return Ok(Viewed::default());
        }
        let whole =
            Contract { ranking: None, order: None, thresholds: Vec::new(), ..asked.clone() };
        let contract = if *view == View::Summary { &whole } else { asked };
        let (merged, cuts) = merge_within(contract, plan, results, describer.project, usize::MAX);
        if merged.is_empty() || view.keeps_the_table() && merged.len() == 1 {
            return Ok(Viewed::default());
        }
        let table = &Table::lock(merged.clone(), false, contract, describer);
        let column = table.positions(ColumnKind::Metric).next().unwrap_or_default();
        let viewer =
            Viewer { contract, table, merged: &merged, column, data_ends, today, describer };
        let mut viewed = match view {
            View::Summary => viewer.summary(asked.leaves_groups_out()),
            View::Trend => viewer.trend(),
            View::Outliers => viewer.outliers(),
            View::Pareto(share) => viewer.pareto(*share)?,
            View::Pivot(group) => viewer.pivot(group)?,
        };
        if let Some(own) = &viewed.table {
            let findings = &Findings { cuts, ..Findings::default() };
            let writer = Writer { table, findings, contract, describer, language };
            viewed.sentences.insert(0, writer.title());
            viewed.sentences.extend(writer.cautions(data_ends));
            viewed.sentences.extend(own.truncated.then(|| rows_returned(own, language)));
        }
        Ok(viewed)
    }
}

impl Viewer<'_> {
    fn summary(&self, is_of_more_than_shown: bool) -> Viewed {
        let (mut summary, mut sentences) = (Summary::default(), Vec::new());
        if is_of_more_than_shown {
            let rows = self.table.rows.len();
            sentences.push(say!(
                self.describer.language,
                "The rest is about all {rows} rows, before any were left out.",
                "以下针对取舍之前的全部{rows}行。"
            ));
        }
        sentences.extend(self.totals(&mut summary));
        sentences.extend(self.contributors(&mut summary));
        let series = self.series(self.adds_up(0));
        sentences.extend(self.trends(&series, &mut summary).filter(|_| summary.trends.is_some()));
        let (sentence, _) = self.oddities(&series, &mut summary);
        sentences.extend(summary.outliers.as_ref().map(|_| sentence));
        Viewed { sentences, summary: Some(summary), ..Viewed::default() }
    }

    fn adds_up(&self, measure: usize) -> bool {
        self.contract.has_a_total(&self.contract.measures[measure], self.describer)
    }

    fn show(&self, value: &Value) -> String {
        self.table.columns[self.column].show(value, self.describer.language)
    }

    fn figure(&self, label: String, value: &Value) -> Figure {
        Figure {
            label,
            value: value.number().unwrap_or_default(),
            shown: self.show(value),
            ..Figure::default()
        }
    }

    fn label(&self, cells: &[Value]) -> String {
        let shown = cells.iter().map(|it| self.table.columns[0].show(it, self.describer.language));
        shown.collect::<Vec<_>>().join(" / ")
    }

    /// "a, b and 7 more".
    fn listed(&self, items: impl ExactSizeIterator<Item = String>) -> String {
        let (language, more) = (self.describer.language, items.len().saturating_sub(MOST_NAMED));
        let more = (more > 0).then(|| say!(language, "{more} more", "另外{more}个"));
        language.all_of(&items.take(MOST_NAMED).chain(more).collect::<Vec<_>>())
    }

    /// The view's own table, which the row limit applies to.
    fn limited(&self, columns: Vec<Column>, mut rows: Vec<Row>) -> Table {
        let most = self.describer.project.limits.rows;
        let truncated = rows.len() > most;
        rows.truncate(most);
        Table { columns, data_hash: data_hash(&rows), rows, truncated }
    }

    fn picked(&self, rows: impl Iterator<Item = usize>) -> Vec<Entry> {
        let rows: Vec<_> = rows.map(|at| self.merged[at].clone()).collect();
        picked_rows(self.contract, &rows, self.describer.project)
    }

    /// One that is computed from the first metric's.
    fn derived(&self, english: &str, chinese: &str) -> Column {
        let own = &self.table.columns[self.column];
        Column {
            name: format!("{}_{}", own.name, english.replace(' ', "_")),
            title: say!(self.describer.language, "{} {english}", "{}{chinese}", own.title),
            kind: ColumnKind::Derived,
            format: own.format.clone(),
        }
    }
}
