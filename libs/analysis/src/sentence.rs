//! The answer in words: what was measured, over which period and filters, and what to beware of.

use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::proposal::{Group, Ranking};
use askgraph_semantic::say;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{ColumnKind, Findings, Table};

const MOST_RANKS_NAMED: usize = 5;

/// The last day that a time field holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataEnd {
    pub field: FieldId,
    pub day: Date,
}

pub fn answer(
    table: &Table,
    findings: &Findings,
    data_ends: &[DataEnd],
    contract: &Contract,
    describer: Describer,
) -> String {
    let writer = Writer { table, findings, contract, describer, language: describer.language };
    let sentences: Vec<_> = [writer.main()].into_iter().chain(writer.cautions(data_ends)).collect();
    sentences
        .iter()
        .map(|it| capitalized(it))
        .collect::<Vec<_>>()
        .join(writer.language.pick(" ", ""))
}

struct Writer<'a> {
    table: &'a Table,
    findings: &'a Findings,
    contract: &'a Contract,
    describer: Describer<'a>,
    language: Language,
}

impl Writer<'_> {
    fn main(&self) -> String {
        let (language, scope) = (self.language, self.scope());
        let titles: Vec<_> =
            self.metrics().map(|at| self.table.columns[at].title.clone()).collect();
        let measures = language.all_of(&titles);
        if self.findings.cuts.empty || self.table.rows.is_empty() {
            return say!(
                language,
                "No rows match {measures} {scope}.",
                "{scope}，没有符合条件的{measures}记录。"
            );
        }
        if self.contract.groups.is_empty() {
            let figures = self.metrics().map(|at| {
                say!(
                    language,
                    "{} was {}",
                    "{}为{}",
                    self.table.columns[at].title,
                    self.cell(0, at)
                )
            });
            let figures: Vec<_> = figures.collect();
            return match titles.len() {
                1 => say!(
                    language,
                    "{measures} {scope} was {}.",
                    "{scope}，{measures}为{}。",
                    self.cell(0, 0)
                ),
                _ => say!(
                    language,
                    "{scope}, {}.",
                    "{scope}，{}。",
                    language.pick(language.all_of(&figures), figures.join("，"))
                ),
            };
        }
        let names: Vec<_> =
            self.contract.groups.iter().map(|group| self.describer.group(group)).collect();
        let (groups, rows) = (language.all_of(&names), self.table.rows.len());
        let heading =
            say!(language, "{measures} by {groups} {scope}", "{scope}，按{groups}统计的{measures}");
        match &self.contract.ranking {
            Some(ranking) => self.ranking(ranking, &heading),
            None if rows == 1 => {
                say!(language, "{heading}: {}.", "{heading}：{}。", self.named(&[0]))
            }
            None => say!(
                language,
                "{heading}: {rows} rows.{}",
                "{heading}共{rows}行。{}",
                self.highlights()
            ),
        }
    }

    /// The period and every condition, so that the sentence stands on its own.
    fn scope(&self) -> String {
        let (language, describer, contract) = (self.language, self.describer, self.contract);
        let mut period = match &contract.period {
            Some(window) => describer.period(window),
            None => say!(language, "over all the data", "在全部数据中"),
        };
        if let Some(field) = &contract.time_field {
            period += &say!(language, " (by {})", "（按{}）", describer.field(field));
        }
        let conditions: Vec<_> = (contract.filters.iter().map(|filter| describer.filter(filter)))
            .chain(contract.thresholds.iter().map(|threshold| describer.threshold(threshold)))
            .collect();
        match conditions.join(language.pick("; ", "；")) {
            conditions if conditions.is_empty() => period,
            conditions => say!(language, "{period} ({conditions})", "{period}（{conditions}）"),
        }
    }

    fn ranking(&self, ranking: &Ranking, heading: &str) -> String {
        let language = self.language;
        let (order, rows) = (self.describer.ranking(ranking), self.table.rows.len());
        if !ranking.within.is_empty() {
            return say!(
                language,
                "{heading}, {order}: {rows} rows.",
                "{heading}，{order}，共{rows}行。"
            );
        }
        if ranking.limit == Some(1) {
            let (scope, label) = (self.scope(), self.label(0));
            let (measure, value) =
                (self.describer.measure(&ranking.measure), self.cell(0, self.findings.column));
            return match ranking.descending {
                true => say!(
                    language,
                    "The highest {measure} {scope} was {value}, for {label}.",
                    "{scope}，{measure}最高的是{label}，为{value}。"
                ),
                false => say!(
                    language,
                    "The lowest {measure} {scope} was {value}, for {label}.",
                    "{scope}，{measure}最低的是{label}，为{value}。"
                ),
            };
        }
        let mut named: Vec<_> =
            (0..rows.min(MOST_RANKS_NAMED)).map(|row| self.named(&[row])).collect();
        if rows > MOST_RANKS_NAMED {
            named.push(say!(language, "{} more", "另外{}个", rows - MOST_RANKS_NAMED));
        }
        say!(
            language,
            "{heading}, {order}: {}.",
            "{heading}，{order}：{}。",
            language.all_of(&named)
        )
    }

    fn highlights(&self) -> String {
        let language = self.language;
        let Findings { column, highest, lowest, trend, .. } = self.findings;
        let title = &self.table.columns[*column].title;
        let mut text = String::new();
        if let Some((first, last)) = *trend {
            let [(from, start), (to, end)] =
                [first, last].map(|row| (self.cell(row, *column), self.label(row)));
            let title = capitalized(title);
            text += &say!(
                language,
                " {title} went from {from} ({start}) to {to} ({end}).",
                "{title}从{start}的{from}变为{end}的{to}。"
            );
        }
        if !highest.is_empty() {
            text += &say!(
                language,
                " Highest {title}: {}.",
                "{title}最高的是{}。",
                self.named(highest)
            );
        }
        if !lowest.is_empty() {
            text += &say!(language, " Lowest: {}.", "最低的是{}。", self.named(lowest));
        }
        text
    }

    fn cautions(&self, data_ends: &[DataEnd]) -> Vec<String> {
        let (language, contract) = (self.language, self.contract);
        let mut cautions = Vec::new();
        let last_day = contract.period.and_then(|window| window.end?.yesterday().ok());
        for DataEnd { field, day } in
            data_ends.iter().filter(|end| last_day.is_some_and(|last| end.day < last))
        {
            let field = self.describer.field(field);
            cautions.push(say!(
                language,
                "The data ends before the period does: its last {field} is {day}.",
                "数据在这个时段结束前就已截止：最后的{field}是{day}。"
            ));
        }
        cautions.extend(self.incomplete_period(data_ends));
        if self.findings.cuts.tie_at_cut {
            cautions.push(say!(
                language,
                "There is a tie at the cut, broken by label.",
                "末位有并列，已按名称排序取舍。"
            ));
        }
        let looks_at_the_low_end = contract.ranking.as_ref().is_some_and(|it| !it.descending)
            || contract.thresholds.iter().any(|threshold| threshold.bound.holds_for(0.0));
        if looks_at_the_low_end {
            cautions.push(say!(
                language,
                "Groups with no rows at all are not listed.",
                "完全没有记录的分组不在其中。"
            ));
        }
        if self.table.truncated {
            let rows = self.table.rows.len();
            cautions.push(say!(
                language,
                "Only the first {rows} rows are given.",
                "只给出了前{rows}行。"
            ));
        }
        cautions
    }

    /// A first or last time group that covers only part of its unit would look like a drop.
    fn incomplete_period(&self, data_ends: &[DataEnd]) -> Option<String> {
        let grain = self
            .contract
            .groups
            .iter()
            .find_map(|it| if let Group::Time(grain) = it { Some(*grain) } else { None })?;
        let column = self.table.positions(ColumnKind::Time).next()?;
        let window = self.contract.period;
        let end_of_data = data_ends.iter().filter_map(|end| end.day.tomorrow().ok()).min();
        let edges = [window.and_then(|it| it.start), window.and_then(|it| it.end).or(end_of_data)];
        let mut labels: Vec<_> = (edges.into_iter().flatten())
            .filter(|edge| grain.start_of(*edge) != *edge)
            .map(|edge| grain.label(edge))
            .filter(|label| self.table.rows.iter().any(|row| row[column].to_string() == *label))
            .collect();
        labels.dedup();
        let (unit, listed) = (self.describer.grain(grain), self.language.all_of(&labels));
        (!labels.is_empty()).then(|| {
            say!(
                self.language,
                "Only part of the {unit} is covered for {listed}.",
                "{listed}不是完整的一{unit}。"
            )
        })
    }

    fn metrics(&self) -> impl Iterator<Item = usize> {
        self.table.positions(ColumnKind::Metric)
    }

    fn cell(&self, row: usize, column: usize) -> String {
        self.table.columns[column].show(&self.table.rows[row][column], self.language)
    }

    fn label(&self, row: usize) -> String {
        let keys = 0..self.metrics().next().unwrap_or_default();
        keys.map(|column| self.cell(row, column)).collect::<Vec<_>>().join(" / ")
    }

    /// Rows that share one value, as "A and B (12)".
    fn named(&self, rows: &[usize]) -> String {
        let labels: Vec<_> = rows.iter().map(|row| self.label(*row)).collect();
        say!(
            self.language,
            "{} ({})",
            "{}（{}）",
            self.language.all_of(&labels),
            self.cell(rows[0], self.findings.column)
        )
    }
}

fn capitalized(sentence: &str) -> String {
    let mut characters = sentence.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
