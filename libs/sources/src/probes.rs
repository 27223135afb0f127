//! The SQL of the questions that a draft asks about whole tables.

use askgraph_draft::Probe;
use askgraph_sql::literal::{name, text, value};

const ROWS_MATCHED: usize = 20_000;
const MOST_VALUES: usize = 5_000;

pub fn sql(probe: &Probe) -> String {
    match probe {
        Probe::Repeats { table, columns } => format!(
            "SELECT 1 FROM {} WHERE {} GROUP BY {} HAVING COUNT(*) > 1 LIMIT 1",
            name(table),
            each(columns, " IS NOT NULL", " AND "),
            each(columns, "", ", ")
        ),
        Probe::Nulls { table, columns } => {
            format!(
                "SELECT 1 FROM {} WHERE {} LIMIT 1",
                name(table),
                each(columns, " IS NULL", " OR ")
            )
        }
        Probe::Matches { table, columns, other, other_columns } => format!(
            "SELECT COUNT(*), TOTAL(({list}) IN (SELECT {} FROM {})) FROM (SELECT DISTINCT * FROM \
             (SELECT {list} FROM {} WHERE {} LIMIT {ROWS_MATCHED}))",
            each(other_columns, "", ", "),
            name(other),
            name(table),
            each(columns, " <> ''", " AND "),
            list = each(columns, "", ", "),
        ),
        Probe::NotNumbers { table, column } => format!(
            "SELECT DISTINCT {0} FROM {1} WHERE typeof({0}) = 'text' AND ({0} GLOB '*[^0-9.]*' \
             OR {0} GLOB '*.*.*') ORDER BY {0} GLOB '*[^0-9.,$€£¥￥ -]*' DESC, \
             {0} GLOB '*[0-9]*' LIMIT {MOST_VALUES}",
            name(column),
            name(table)
        ),
        Probe::Containing { table, column, words } => {
            let column = name(column);
            let tests: Vec<_> = words
                .iter()
                .map(|word| format!("{column} LIKE {}", text(&format!("%{word}%"))))
                .collect();
            let (table, tests) = (name(table), tests.join(" OR "));
            format!("SELECT DISTINCT {column} FROM {table} WHERE {tests} LIMIT {MOST_VALUES}")
        }
        Probe::Sums { table, column, marks, measures } => {
            let sums: Vec<_> = (measures.iter())
                .map(|it| format!("TOTAL(REPLACE(LTRIM({}, '$€£¥￥'), ',', ''))", name(it)))
                .collect();
            format!(
                "SELECT COUNT(*), {} FROM {} GROUP BY {marked} ORDER BY {marked}",
                sums.join(", "),
                name(table),
                marked = format_args!(
                    "COALESCE({}, '') IN ({})",
                    name(column),
                    marks.iter().map(value).collect::<Vec<_>>().join(", ")
                ),
            )
        }
    }
}

fn each(columns: &[String], test: &str, separator: &str) -> String {
    columns.iter().map(|column| name(column) + test).collect::<Vec<_>>().join(separator)
}
