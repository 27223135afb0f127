//! The account as a table: a row for each step from the earlier figure to the later, then the total.

use askgraph_analysis::{Chart, ChartKind, Column, ColumnKind, Table};
use askgraph_semantic::project::FormatKind;
use askgraph_semantic::table::{Value, data_hash};

use crate::account::{Account, Line};
use crate::words::Writer;
use crate::{Inquiry, SplitKind};

const STEP: &str = "slice";
const CONTRIBUTION: &str = "contribution";

pub fn table(account: &Account, inquiry: &Inquiry) -> Table {
    let (whole, writer) = (&account.whole, Writer::new(account, inquiry));
    let chosen = whole.split(SplitKind::Dimension).filter(|_| inquiry.why.among.len() == 1);
    let steps = chosen.or(whole.split(SplitKind::Causes)).unwrap_or_default();
    let row = |line: &Line| {
        let [earlier, current] = line.values.clone();
        let share = Value::real(writer.share(line) + 0.0).settled();
        vec![Value::Text(writer.label(line, 0)), earlier, current, line.contribution.clone(), share]
    };
    let rows: Vec<_> = steps.iter().chain([whole]).map(row).collect();
    let own = Some(writer.format.clone());
    let columns = [
        (STEP, "部分", ColumnKind::Dimension, None),
        ("earlier", "对比期", ColumnKind::Derived, own.clone()),
        ("current", "本期", ColumnKind::Metric, own.clone()),
        (CONTRIBUTION, "贡献", ColumnKind::Derived, own),
        ("share", "占变化", ColumnKind::Derived, Some(FormatKind::Percent.into())),
    ];
    let columns = columns.map(|(name, chinese, kind, format)| Column {
        name: name.to_owned(),
        title: writer.language.pick(name, chinese).to_owned(),
        kind,
        format,
    });
    Table { columns: columns.into(), data_hash: data_hash(&rows), rows, truncated: false }
}

pub fn chart() -> Chart {
    let (x, y) = (Some(STEP.to_owned()), vec![CONTRIBUTION.to_owned()]);
    Chart { kind: ChartKind::Waterfall, x, series: None, y, gaps: Vec::new() }
}
