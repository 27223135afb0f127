//! Findings as the rows of one table, whichever checks they come from.

use askgraph_analysis::{Column, ColumnKind};
use askgraph_matching::{Finding, distance};
use askgraph_semantic::language::Language;
use askgraph_semantic::say;
use askgraph_semantic::table::{Row, Value};

use crate::labels::record;
use crate::{Labels, Name, Style};

pub struct Sheet {
    pub columns: Vec<Column>,
    checks: Vec<Labels>,
    /// `None` writes each finding's code.
    language: Option<Language>,
    shares_key: bool,
    has_record: bool,
    /// How many values each side has.
    compared: usize,
}

impl Sheet {
    /// With no language, the table is for programs: it has codes for words, and ids for titles.
    /// Each check comes with whether it found anything, since only those shape the columns.
    pub fn new(all: Vec<(Labels, bool)>, language: Option<Language>) -> Self {
        let is_empty = all.iter().all(|(_, has_findings)| !has_findings);
        let checks: Vec<_> = all.iter().filter(|it| is_empty || it.1).map(|it| &it.0).collect();
        let spoken = language.unwrap_or_default();
        let name = |id: &str, chinese: &str| Name {
            id: id.into(),
            title: spoken.pick(&*id.replace('_', " "), chinese).into(),
        };
        let first = checks[0];
        let shares_key = checks.iter().all(|it| it.key == first.key);
        let mut names = if shares_key { first.key.clone() } else { vec![name("key", "键")] };
        names.push(name("finding", "问题"));
        let records: Vec<_> = checks.iter().filter_map(|it| it.record.clone()).collect();
        names.extend(records.first().map(|it| {
            if records.iter().all(|other| other == it) { it.clone() } else { record(spoken) }
        }));
        let pairs = match (&checks[..], first.style) {
            ([only], Style::Rows) => {
                let of_side = |pair: &[Name; 2], side: usize| Name {
                    id: format!("{}_{}", ["left", "right"][side], pair[side].id),
                    title: say!(
                        spoken,
                        "{} ({})",
                        "{}（{}）",
                        pair[side].title,
                        only.sides[side].title
                    ),
                };
                only.columns.iter().map(|pair| [of_side(pair, 0), of_side(pair, 1)]).collect()
            }
            ([only], Style::Totals) => vec![only.sides.clone()],
            _ if checks.iter().all(|it| it.style == Style::Keys) => Vec::new(),
            _ => vec![[name("left", "左值"), name("right", "右值")]],
        };
        let compared = pairs.len();
        names.extend((compared > 1).then(|| name("differs_in", "不一致的字段")));
        let labels = names.len();
        names.extend(
            pairs.into_iter().flatten().chain((compared == 1).then(|| name("difference", "差额"))),
        );
        let mut columns: Vec<Column> = Vec::new();
        for (at, Name { mut id, title }) in names.into_iter().enumerate() {
            if columns.iter().any(|it| it.name == id) {
                id += &format!("_{}", at + 1);
            }
            let kind = if at < labels { ColumnKind::Dimension } else { ColumnKind::Metric };
            columns.push(Column {
                title: language.map_or(id.clone(), |_| title),
                name: id,
                kind,
                format: None,
            });
        }
        let checks = all.into_iter().map(|(labels, _)| labels).collect();
        Self { columns, has_record: !records.is_empty(), checks, language, shares_key, compared }
    }

    /// `check` is a position among those that it was made for.
    pub fn row(&self, check: usize, finding: &Finding) -> Row {
        let labels = &self.checks[check];
        let mut row = finding.key.clone();
        if !self.shares_key {
            let parts =
                labels.key.iter().zip(&row).map(|(name, value)| format!("{} {value}", name.title));
            row = vec![Value::Text(parts.collect::<Vec<_>>().join(", "))];
        }
        let words = self.language.map(|it| labels.finding(finding.kind, it));
        row.push(Value::Text(words.unwrap_or_else(|| labels.code(finding.kind).into())));
        row.extend(self.has_record.then(|| joined(finding.record.clone())));
        if self.compared > 1 {
            let name = |at: &usize| &labels.columns[*at][0];
            let names = finding
                .differing
                .iter()
                .map(name)
                .map(|it| self.language.map_or(&it.id, |_| &it.title));
            row.push(joined(names.cloned().map(Value::Text).collect()));
        }
        for at in 0..self.compared {
            row.extend(finding.sides.iter().map(|it| it.get(at).cloned().unwrap_or(Value::Null)));
        }
        if let (1, [.., left, right]) = (self.compared, &row[..]) {
            row.push(distance(right, left));
        }
        row
    }
}

fn joined(mut values: Row) -> Value {
    match values.len() {
        0 | 1 => values.pop().unwrap_or(Value::Null),
        _ => Value::Text(values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")),
    }
}
