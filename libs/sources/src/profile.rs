//! Reads a SQLite database's schema and a sample of its rows, and drafts a project from them.

use std::ops::RangeInclusive;
use std::time::Duration;

use askgraph_draft::{Draft, Findings, Profile, Table};
use askgraph_semantic::table::{Row, Value};
use askgraph_sql::literal::name;
use futures_util::future::{join_all, try_join_all};

use crate::catalog::is_true;
use crate::{Database, Fault, SourceError, probes};

/// A table is sampled in this many runs of rows, from its first row to its last.
const RUNS: i64 = 20;
/// The rows sampled from all tables together, and the bounds on one table's share of them.
const SAMPLED_ROWS: i64 = 50_000;
const SAMPLE: RangeInclusive<i64> = 100..=1_000;
const LONGEST_TEXT: usize = 80;
const LARGE: i64 = 500_000;
/// A view may compute everything before its first row.
const VIEW_PATIENCE: Duration = Duration::from_secs(2);

impl Database {
    /// The text of a project file for this database, in which it is called `address`.
    pub async fn draft(&self, address: &str) -> Result<String, SourceError> {
        let profile = self.profile().await?;
        let (mut draft, mut findings) = (Draft::of(&profile), Findings::new());
        loop {
            let wanted = match draft.advance(address, &findings) {
                Ok(text) => return Ok(text),
                Err(wanted) => wanted,
            };
            let statements: Vec<_> = wanted.iter().map(probes::sql).collect();
            let rows = try_join_all(statements.iter().map(|sql| self.select(sql))).await?;
            findings.extend(wanted.into_iter().zip(rows));
        }
    }

    async fn profile(&self) -> Result<Profile, SourceError> {
        let listed = "SELECT list.name, list.type = 'view', list.wr OR list.type <> 'table' \
            FROM pragma_table_list AS list JOIN sqlite_schema AS schema ON schema.name = list.name \
            WHERE schema.type IN ('table', 'view') AND list.type <> 'shadow' \
            AND list.name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY 2, schema.rowid";
        let listed = self.select(listed).await?;
        let size =
            (SAMPLED_ROWS / listed.len().max(1) as i64).clamp(*SAMPLE.start(), *SAMPLE.end());
        let tables = join_all(listed.iter().map(|row| self.table(row, size))).await;
        let mut profile = Profile::default();
        for (row, table) in listed.iter().zip(tables) {
            match table {
                Ok(table) => profile.tables.push(table),
                Err(SourceError { fault: Fault::Statement, .. }) => {
                    profile.unreadable.push((row[0].to_string(), "SQLite cannot read it.".into()));
                }
                Err(SourceError { fault: Fault::Timeout, .. }) if is_true(&row[1]) => {
                    profile.unreadable.push((row[0].to_string(), "the view is slow.".into()));
                }
                Err(error) => return Err(error),
            }
        }
        if profile.tables.is_empty() {
            let message = format!("The database {} has no table to read.", self.path().display());
            return Err(SourceError::new(Fault::Unreadable, message));
        }
        Ok(profile)
    }

    async fn table(&self, listed: &Row, sample_size: i64) -> Result<Table, SourceError> {
        let mut table = self.schema_of(&listed[0].to_string()).await?;
        table.is_view = is_true(&listed[1]);
        table.row_id = table.row_id.filter(|_| !is_true(&listed[2]));
        table.foreign_keys = self.foreign_keys(&table.name).await?;
        self.sample(&mut table, sample_size).await?;
        Ok(table)
    }

    async fn sample(&self, table: &mut Table, size: i64) -> Result<(), SourceError> {
        let from = name(&table.name);
        let columns: Vec<_> = table.columns.iter().map(|column| sampled(&column.name)).collect();
        let select = format!("SELECT {} FROM {from}", columns.join(", "));
        let mut sql = format!("{select} LIMIT {}", size + 1);
        if let Some(id) = &table.row_id {
            let extent = format!(
                "SELECT (SELECT MIN({id}) FROM {from}), (SELECT MAX({id}) FROM {from}), \
                 EXISTS (SELECT 1 FROM {from} LIMIT 1 OFFSET {size}), \
                 EXISTS (SELECT 1 FROM {from} LIMIT 1 OFFSET {LARGE})"
            );
            if let [Value::Integer(first), Value::Integer(last), more, large] =
                &self.select(&extent).await?.concat()[..]
                && is_true(more)
            {
                table.is_large = is_true(large);
                sql = format!(
                    "{select} WHERE {id} IN ({})",
                    spread(&from, id, *first..=*last, size / RUNS)
                );
            }
        }
        let rows = match table.is_view {
            true => self.select_within(&sql, VIEW_PATIENCE).await?,
            false => self.select(&sql).await?,
        };
        table.is_sampled_whole =
            sql.starts_with(&format!("{select} LIMIT")) && rows.len() as i64 <= size;
        for (at, column) in table.columns.iter_mut().enumerate() {
            column.sample = rows.iter().map(|row| row[at].clone()).collect();
            column.is_binary = column.sample.contains(&Value::Text(BLOB.repeat(LONGEST_TEXT)));
            column.is_binary |= column.declared_type.eq_ignore_ascii_case("blob")
                && column.sample.iter().all(Value::is_null);
            if column.is_binary {
                column.sample.fill(Value::Null);
            }
        }
        Ok(())
    }
}

/// A byte of a zeroed blob, as a cell shows it.
const BLOB: &str = "00";

/// The column, with long texts cut and blobs zeroed. No cut text is as long as such a blob.
pub(crate) fn sampled(column: &str) -> String {
    format!(
        "CASE typeof({0}) WHEN 'blob' THEN zeroblob({LONGEST_TEXT}) \
         WHEN 'text' THEN substr({0}, 1, {LONGEST_TEXT}) \
         WHEN 'real' THEN max(min({0}, 1e308), -1e308) ELSE {0} END",
        name(column)
    )
}

/// The ids of evenly spaced runs of rows. The last run ends the table, where totals usually are.
fn spread(from: &str, id: &str, ids: RangeInclusive<i64>, run_length: i64) -> String {
    let (first, last) = ids.into_inner();
    let step = last / RUNS - first / RUNS;
    let runs = (0..RUNS - 1).map(|run| {
        format!(
            "WHERE {id} >= {} ORDER BY 1",
            (0..run).fold(first, |at, _| at.saturating_add(step))
        )
    });
    let runs = (runs.chain(["ORDER BY 1 DESC".into()]))
        .map(|run| format!("SELECT * FROM (SELECT {id} FROM {from} {run} LIMIT {run_length})"));
    runs.collect::<Vec<_>>().join(" UNION ALL ")
}
