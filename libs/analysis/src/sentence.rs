//! The answer in words: what was measured, over which period and filters, and what to beware of.

use askgraph_semantic::contract::{Contract, Extra};
use askgraph_semantic::describe::Describer;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{DatasetId, Function};
use askgraph_semantic::proposal::Ranking;
use askgraph_semantic::say;
use askgraph_semantic::text::capitalized;

use crate::{ColumnKind, DataEnd, Findings, Table};

const MOST_RANKS_NAMED: usize = 5;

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

pub(crate) struct Writer<'a> {
    pub table: &'a Table,
    pub findings: &'a Findings,
    pub contract: &'a Contract,
    pub describer: Describer<'a>,
    pub language: Language,
}

impl Writer<'_> {
    fn main(&self) -> String {
        let (language, scope) = (self.language, self.scope());
        let (contract, rows) = (self.contract, self.table.rows.len());
        let titles: Vec<_> =
            self.metrics().map(|at| self.table.columns[at].title.clone()).collect();
        let names: Vec<_> =
            contract.groups.iter().map(|group| self.describer.group(group)).collect();
        let (measures, groups) = (language.all_of(&titles), language.all_of(&names));
        let listed = contract.rows_of.as_ref().map(|dataset| self.describer.dataset(dataset));
        let counts_groups = contract.across.is_some_and(Function::counts);
        if self.findings.cuts.empty && !counts_groups || rows == 0 {
            let what = listed.unwrap_or(if titles.is_empty() { groups } else { measures });
            return say!(
                language,
                "No rows match {what} {scope}.",
                "{scope}，没有符合条件的{what}记录。"
            );
        }
        if contract.groups.is_empty() && listed.is_none() || contract.across.is_some() {
            return self.figures(&scope);
        }
        let heading = match &listed {
            Some(dataset) => say!(language, "Each {dataset} {scope}", "{scope}，{dataset}"),
            None if titles.is_empty() => {
                say!(language, "Each {groups} {scope}", "{scope}，不同的{groups}")
            }
            None => self.heading(),
        };
        match &contract.ranking {
            Some(ranking) => self.ranking(ranking, &heading),
            None if rows == 1 && titles.is_empty() => {
                say!(language, "{heading}: {}.", "{heading}：{}。", self.label(0))
            }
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

    fn heading(&self) -> String {
        let (language, scope) = (self.language, self.scope());
        let titles: Vec<_> =
            self.metrics().map(|at| self.table.columns[at].title.clone()).collect();
        let names: Vec<_> =
            self.contract.groups.iter().map(|it| self.describer.group(it)).collect();
        let (measures, groups) = (language.all_of(&titles), language.all_of(&names));
        say!(language, "{measures} by {groups} {scope}", "{scope}，按{groups}统计的{measures}")
    }

    /// What a table is of, as a sentence that names none of its rows.
    pub fn title(&self) -> String {
        let order = self.contract.ranking.iter().map(|it| self.describer.ranking(it));
        let parts: Vec<_> = [capitalized(&self.heading())].into_iter().chain(order).collect();
        parts.join(self.language.pick(", ", "，")) + self.language.pick(".", "。")
    }

    /// An answer of one row with no labels.
    fn figures(&self, scope: &str) -> String {
        let (language, contract) = (self.language, self.contract);
        let over = contract.across.filter(|function| !function.counts()).map(|_| {
            let names: Vec<_> =
                contract.groups.iter().map(|group| self.describer.group(group)).collect();
            let ranked = contract
                .ranking
                .as_ref()
                .map(|it| say!(language, ", {}", "，{}", self.describer.ranking(it)));
            say!(
                language,
                ", taken over each {}{},",
                "，按{}{}",
                language.all_of(&names),
                ranked.unwrap_or_default()
            )
        });
        let scope = format!("{scope}{}", over.unwrap_or_default());
        let figures: Vec<_> =
            self.metrics().map(|at| (&self.table.columns[at].title, self.figure(at))).collect();
        if let [(title, figure)] = &figures[..] {
            return say!(language, "{title} {scope} was {figure}.", "{scope}，{title}为{figure}。");
        }
        let figures: Vec<_> = figures
            .iter()
            .map(|(title, figure)| say!(language, "{title} was {figure}", "{title}为{figure}"))
            .collect();
        let scope = scope.trim_end_matches(',');
        say!(
            language,
            "{scope}, {}.",
            "{scope}，{}。",
            language.pick(language.all_of(&figures), figures.join("，"))
        )
    }

    /// A metric's value in the only row, with what was derived from it.
    fn figure(&self, column: usize) -> String {
        let language = self.language;
        let derived = self.contract.extras().into_iter().zip(column + 1..).map(|(extra, at)| {
            let cell = self.cell(0, at);
            match extra {
                Extra::Earlier => say!(language, ", against {cell}", "，对比期为{cell}"),
                Extra::Change => say!(language, ": a change of {cell}", "，变化{cell}"),
                Extra::Growth => say!(language, ", or {cell}", "，增长率为{cell}"),
                Extra::Share => {
                    say!(language, ", which is {cell} of the total", "，占总数的{cell}")
                }
                Extra::RunningTotal => String::new(),
            }
        });
        self.cell(0, column) + &derived.collect::<String>()
    }

    /// The period and every condition, so that the sentence stands on its own.
    fn scope(&self) -> String {
        let (language, describer, contract) = (self.language, self.describer, self.contract);
        let mut period = match &contract.period {
            Some(window) => describer.period(window),
            None => say!(language, "over all the data", "在全部数据中"),
        };
        if let Some(baseline) = &contract.baseline {
            let earlier = contract.earlier_period().map(|window| describer.period(&window));
            period += &say!(
                language,
                " (compared with that {})",
                "（对比{}）",
                earlier.unwrap_or_else(|| describer.baseline(baseline))
            );
        }
        if let Some(field) = &contract.time_field {
            period += &say!(language, " (by {})", "（按{}）", describer.field(field));
        }
        let project = describer.project;
        let base =
            contract.rows_of.clone().or_else(|| contract.measures.first()?.datasets(project).pop());
        let branch = |to: &DatasetId| project.branch(base.as_ref()?, to);
        let missing = contract.without.as_ref().and_then(branch);
        let (of_missing, filters): (Vec<_>, Vec<_>) = contract.filters.iter().partition(|it| {
            missing.is_some()
                && it.condition.datasets(project).into_iter().any(|id| branch(id) == missing)
        });
        let without = contract.without.iter().map(|child| {
            let conditions: Vec<_> = of_missing.iter().map(|it| describer.filter(it)).collect();
            match missing.filter(|_| !conditions.is_empty()) {
                Some(hop) => say!(
                    language,
                    "{} where {}",
                    "{}，其{}",
                    describer.without(&hop.to),
                    language.all_of(&conditions)
                ),
                None => describer.without(child),
            }
        });
        let conditions: Vec<_> = (filters.into_iter().map(|filter| describer.filter(filter)))
            .chain(contract.thresholds.iter().map(|threshold| describer.threshold(threshold)))
            .chain(without)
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
            let (measure, value) = (
                &self.table.columns[self.findings.column].title,
                self.cell(0, self.findings.column),
            );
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

    fn metrics(&self) -> impl Iterator<Item = usize> {
        self.table.positions(ColumnKind::Metric)
    }

    fn cell(&self, row: usize, column: usize) -> String {
        self.table.columns[column].show(&self.table.rows[row][column], self.language)
    }

    fn label(&self, row: usize) -> String {
        let keys = 0..self.metrics().next().unwrap_or(self.table.columns.len());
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
