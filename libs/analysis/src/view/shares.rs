//! Totals, top contributors and Pareto, for the metrics that add up.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{Format, FormatKind, Function};
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use askgraph_semantic::view::PARETO;
use indexmap::IndexMap;

use super::{Figure, Pareto, Summary, Viewed, Viewer};
use crate::snapshot::combined;
use crate::{Chart, ChartKind, Column, ColumnKind};

const CONTRIBUTORS: usize = 3;

/// One of the largest, by its position among them all.
struct Part {
    at: usize,
    share: f64,
    running_share: f64,
}

impl Viewer<'_> {
    pub(super) fn totals(&self, summary: &mut Summary) -> Vec<String> {
        let (language, mut left_out) = (self.describer.language, Vec::new());
        for (measure, at) in self.table.positions(ColumnKind::Metric).enumerate() {
            let column = &self.table.columns[at];
            let cells = self.table.rows.iter().map(|row| &row[at]);
            match self.adds_up(measure).then(|| sum(cells)).flatten() {
                Some(total) => summary.totals.push(Figure {
                    shown: column.show(&total, language),
                    ..self.figure(column.title.clone(), &total)
                }),
                None => left_out.push(column.title.clone()),
            }
        }
        let totals = summary.totals.iter().map(|Figure { label, shown, .. }| {
            say!(language, "In total, {label} is {shown}.", "{label}合计{shown}。")
        });
        let names = language.all_of(&left_out);
        let none = match self.contract.rows_of {
            Some(_) => say!(
                language,
                "A listed field may be a price or an age, so {names} is not added up unless you ask for the total.",
                "列出的字段可能是单价或年龄，因此没有对{names}求和。需要时请问“合计”。"
            ),
            None => say!(
                language,
                "No total or share is given for {names}, since these rows do not add up.",
                "{names}的各行不能相加，因此不给出合计和占比。"
            ),
        };
        totals.chain((!left_out.is_empty()).then_some(none)).collect()
    }

    /// Each label's figures are added over time first.
    pub(super) fn contributors(&self, summary: &mut Summary) -> Option<String> {
        let (language, labels) =
            (self.describer.language, usize::from(self.grain().is_some())..self.column);
        let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
        for row in self.table.rows.iter().filter(|_| !labels.is_empty()) {
            groups.entry(&row[labels.clone()]).or_default().push(&row[self.column]);
        }
        if !self.adds_up(0) || groups.len() < 2 {
            return None;
        }
        let sums: Vec<_> =
            groups.values().map(|it| sum(it.iter().copied())).collect::<Option<_>>()?;
        let Some(parts) = largest_first(&sums) else { return Some(self.no_shares()) };
        let figure = |Part { at, share, .. }: &Part| {
            let label = self.label(groups.get_index(*at)?.0);
            Some(Figure { share: Some(*share), ..self.figure(label, &sums[*at]) })
        };
        summary.top_contributors = parts.iter().take(CONTRIBUTORS).filter_map(figure).collect();
        let named = self.listed(summary.top_contributors.iter().map(|it| self.with_share(it)));
        let few = self.few(summary.pareto.insert(pareto(&parts, PARETO)));
        Some(say!(language, "Top contributors: {named}. {few}.", "贡献最大的是{named}。{few}。"))
    }

    pub(super) fn pareto(&self, wanted: f64) -> Result<Viewed, Issue> {
        let (language, rows) = (self.describer.language, &self.table.rows);
        let cells: Vec<_> = rows.iter().map(|row| row[self.column].clone()).collect();
        let mut parts = largest_first(&cells)
            .ok_or_else(|| Issue::new(Gate::Calculation, "", self.no_shares()))?;
        let pareto = pareto(&parts, wanted);
        let value = |nth: usize| parts.get(nth).map(|part| &cells[part.at]);
        let is_tied = value(pareto.count - 1) == value(pareto.count);
        parts.truncate(pareto.count);
        let figure = |Part { at, share, .. }: &Part| Figure {
            share: Some(*share),
            ..self.figure(self.label(&rows[*at][..self.column]), &cells[*at])
        };
        let named = self.listed(parts.iter().map(|it| self.with_share(&figure(it))));
        let mut summary = Summary { pareto: Some(pareto), ..Summary::default() };
        summary.top_contributors = parts.iter().take(CONTRIBUTORS).map(figure).collect();
        let mut sentences =
            vec![say!(language, "{}: {named}.", "{}：{named}。", self.few(&pareto))];
        sentences.extend(self.totals(&mut summary));
        sentences.extend(
            is_tied.then(|| {
                say!(language, "The last one ties with the next.", "最后一项与下一项并列。")
            }),
        );
        let shares =
            [("share", "占比"), ("running share", "累计占比")].map(|(english, chinese)| Column {
                format: Some(FormatKind::Percent.into()),
                ..self.derived(english, chinese)
            });
        let columns = [&self.table.columns[..], &shares].concat();
        let chart = Chart {
            kind: if self.column == 1 { ChartKind::Bar } else { ChartKind::Table },
            x: (self.column == 1).then(|| columns[0].name.clone()),
            series: None,
            y: vec![columns[self.column].name.clone()],
            gaps: Vec::new(),
        };
        let row =
            |it: &Part| [&rows[it.at][..], &[it.share, it.running_share].map(Value::real)].concat();
        Ok(Viewed {
            sentences,
            table: Some(self.limited(columns, parts.iter().map(row).collect())),
            chart: Some(chart),
            summary: Some(summary),
            picked: self.picked(parts.iter().map(|part| part.at)),
        })
    }

    fn no_shares(&self) -> String {
        say!(
            self.describer.language,
            "Some of these figures are negative, or none is above zero, so they have no shares of a total. Ask for the top or the bottom ones instead.",
            "这些数值里有负数，或者都不大于零，无法计算各自占合计的比例。可以改问最高或最低的几项。"
        )
    }

    fn with_share(&self, Figure { label, shown, share, .. }: &Figure) -> String {
        let share = percent(share.unwrap_or_default());
        say!(self.describer.language, "{label} ({shown}, {share})", "{label}（{shown}，占{share}）")
    }

    fn few(&self, Pareto { count, among, share }: &Pareto) -> String {
        let (share, make) = (percent(*share), if *count == 1 { "makes" } else { "make" });
        say!(
            self.describer.language,
            "The largest {count} of {among} {make} up {share}",
            "{among}项中最大的{count}项合计占{share}"
        )
    }
}

fn sum<'a>(mut cells: impl Iterator<Item = &'a Value>) -> Option<Value> {
    let total =
        cells.try_fold(Value::Null, |total, cell| combined(Function::Sum, total, cell.clone()));
    total.map(Value::settled)
}

/// `None` where the total is not above zero, or a loss would let a part be more than the whole.
fn largest_first(values: &[Value]) -> Option<Vec<Part>> {
    let has_a_loss = values.iter().filter_map(Value::number).any(|it| it < 0.0);
    let total = sum(values.iter())?.number().filter(|total| *total > 0.0 && !has_a_loss)?;
    let mut order: Vec<_> = (0..values.len()).filter(|at| !values[*at].is_null()).collect();
    order.sort_by(|left, right| values[*right].cmp(&values[*left]));
    let share = |part: &Value| Value::real(part.number()? / total).settled().number();
    let mut running = Value::Null;
    let part = |at: usize| {
        running = combined(Function::Sum, running.clone(), values[at].clone())?;
        Some(Part { at, share: share(&values[at])?, running_share: share(&running)? })
    };
    order.into_iter().map(part).collect()
}

fn pareto(parts: &[Part], wanted: f64) -> Pareto {
    let last = parts.iter().position(|it| it.running_share >= wanted).unwrap_or(parts.len() - 1);
    Pareto { count: last + 1, among: parts.len(), share: parts[last].running_share }
}

fn percent(share: f64) -> String {
    Format::from(FormatKind::Percent).show(&Value::real(share))
}
