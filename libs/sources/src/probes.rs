//! The SQL of the questions that a draft asks about whole tables.

use askgraph_draft::Probe;
use askgraph_sql::literal::{name, text, value};

use crate::profile::sampled;

const ROWS_MATCHED: usize = 20_000;
const LARGEST_ROWS: usize = 10;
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
        // The other table may be large and have no index, so it is read once and never sorted.
        Probe::Matches { table, columns, trims, other, other_columns } => {
            let list = each(columns, "", ", ");
            let sample = format!(
                "SELECT DISTINCT * FROM (SELECT {} FROM {} WHERE {} LIMIT {ROWS_MATCHED})",
                if *trims { format!("TRIM({list})") } else { list },
                name(table),
                each(columns, " <> ''", " AND "),
            );
            format!(
                "SELECT (SELECT COUNT(*) FROM ({sample})), COUNT(*) \
                 FROM (SELECT DISTINCT {keys} FROM {} WHERE ({keys}) IN ({sample}))",
                name(other),
                keys = each(other_columns, "", ", "),
            )
        }
        Probe::Largest { table, measure, columns } => format!(
            "SELECT {} FROM {} ORDER BY ABS({}) DESC LIMIT {LARGEST_ROWS}",
            columns.iter().map(|it| sampled(it)).collect::<Vec<_>>().join(", "),
            name(table),
            number(measure),
        ),
        Probe::NotNumbers { table, column } => format!(
            "SELECT DISTINCT {0} FROM {1} WHERE typeof({0}) = 'text' AND ({0} GLOB '*[^0-9.]*' \
             OR {0} GLOB '*.*.*') ORDER BY {0} GLOB '*[^0-9.,$€£¥￥% -]*' DESC, \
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
            let sums: Vec<_> = measures.iter().map(|it| format!("TOTAL({})", number(it))).collect();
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

fn number(column: &str) -> String {
    format!("CAST(REPLACE(LTRIM({}, '$€£¥￥'), ',', '') AS REAL)", name(column))
}

fn each(columns: &[String], test: &str, separator: &str) -> String {
    columns.iter().map(|column| name(column) + test).collect::<Vec<_>>().join(separator)
}
