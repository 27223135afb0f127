//! Turns one group's values into columns. Each cell is moved, and none is computed.

use std::collections::BTreeSet;

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::proposal::Group;
use askgraph_semantic::say;
use askgraph_semantic::table::{Row, Value};
use indexmap::IndexMap;

use super::{Viewed, Viewer};
use crate::Column;
use crate::table::{make_names_unique, shown_keys};

const MOST_COLUMNS: usize = 400;

impl Viewer<'_> {
    pub(super) fn pivot(&self, group: &Group) -> Result<Viewed, Issue> {
        let (language, name) = (self.describer.language, self.describer.group(group));
        let widths = shown_keys(self.merged, self.contract, self.describer.project);
        let nth = self.contract.groups.iter().position(|it| it == group).unwrap_or_default();
        let start = widths[..nth].iter().sum::<usize>();
        let turned = start..start + widths[nth];
        let heads: BTreeSet<_> = self.table.rows.iter().map(|row| &row[turned.clone()]).collect();
        let (heads, figures) = (Vec::from_iter(heads), &self.table.columns[self.column..]);
        let width = heads.len() * figures.len();
        if width > MOST_COLUMNS {
            let message = say!(
                language,
                "A column for each {name} would make {width}, and the limit is {MOST_COLUMNS}. Narrow the question, or pivot another group.",
                "每个{name}一列会有{width}列，上限是{MOST_COLUMNS}列。请缩小范围，或换一个分组。"
            );
            return Err(Issue::new(Gate::Groups, name, message));
        }
        let kept: Vec<_> = (0..self.column).filter(|at| !turned.contains(at)).collect();
        let mut lines: IndexMap<Row, Vec<&Row>> = IndexMap::new();
        for row in &self.table.rows {
            lines.entry(kept.iter().map(|at| row[*at].clone()).collect()).or_default().push(row);
        }
        if self.contract.ranking.is_none() && self.contract.order.is_none() {
            lines.sort_keys();
        }
        let count = lines.len();
        let line = |(mut line, rows): (Row, Vec<&Row>)| {
            line.resize(kept.len() + width, Value::Null);
            for row in rows {
                let head = heads.partition_point(|head| *head < &row[turned.clone()]);
                line[kept.len() + head * figures.len()..][..figures.len()]
                    .clone_from_slice(&row[self.column..]);
            }
            line
        };
        // One row past the limit is enough to say that there are more.
        let rows =
            lines.into_iter().take(self.describer.project.limits.rows + 1).map(line).collect();
        let mut columns: Vec<_> = kept.iter().map(|at| self.table.columns[*at].clone()).collect();
        for head in &heads {
            let (label, raw) =
                (self.label(head), head.iter().map(Value::to_string).collect::<Vec<_>>());
            columns.extend(figures.iter().map(|figure| Column {
                name: format!("{}_{}", figure.name, raw.join("_")),
                title: if figures.len() == 1 {
                    label.clone()
                } else {
                    format!("{label} {}", figure.title)
                },
                ..figure.clone()
            }));
        }
        make_names_unique(&mut columns);
        let unit = if count == 1 { "row" } else { "rows" };
        let sentence = say!(
            language,
            "It has {count} {unit}, and a column for each {name}.",
            "共{count}行，每个{name}一列。"
        );
        Ok(Viewed {
            sentences: vec![sentence],
            table: Some(self.limited(columns, rows)),
            ..Viewed::default()
        })
    }
}
