//! What a SQLite database declares about its tables.

use askgraph_draft::{Column, ForeignKey, Table};
use askgraph_semantic::table::{Row, Value};
use askgraph_sql::literal::{name, text};

use super::Sqlite;
use crate::SourceError;
use crate::engine::{cells, is_true};

const ROW_IDS: [&str; 3] = ["rowid", "_rowid_", "oid"];
/// A table is sampled in this many runs of rows, from its first row to its last.
const RUNS: i64 = 20;

impl Sqlite {
    pub(super) async fn listed(&self) -> Result<Vec<Table>, SourceError> {
        let sql = "SELECT list.name, list.type = 'view' \
            FROM pragma_table_list AS list JOIN sqlite_schema AS schema ON schema.name = list.name \
            WHERE schema.type IN ('table', 'view') AND list.type <> 'shadow' \
            AND list.name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY 2, schema.rowid";
        let table = |row: &Row| Table {
            name: row[0].to_string(),
            is_view: is_true(&row[1]),
            ..Table::default()
        };
        Ok(self.ask(sql).await?.iter().map(table).collect())
    }

    pub(super) async fn columns_and_keys(&self, table: &mut Table) -> Result<(), SourceError> {
        let quoted = text(&table.name);
        let sql = format!(
            "SELECT name, type, pk, \"notnull\", (SELECT type = 'table' AND NOT wr \
             FROM pragma_table_list({quoted})) FROM pragma_table_xinfo({quoted}) WHERE hidden <> 1"
        );
        let columns = self.ask(&sql).await?;
        let sql = format!(
            "SELECT list.name, part.name, list.origin = 'pk' FROM pragma_index_list({quoted}) AS list, \
             pragma_index_info(list.name) AS part WHERE list.\"unique\" AND NOT list.partial"
        );
        let indexes = self.ask(&sql).await?;
        // A primary key with no index of its own is the row's number, which is never NULL.
        let is_numbered = !indexes.iter().any(|part| is_true(&part[2]));
        let column = |row: &Row| Column {
            name: row[0].to_string(),
            declared_type: row[1].to_string(),
            is_required: is_true(&row[3]) || is_numbered && is_true(&row[2]),
            ..Column::default()
        };
        let mut key: Vec<_> = columns.iter().filter(|row| is_true(&row[2])).cloned().collect();
        key.sort_by(|left, right| left[2].cmp(&right[2]));
        let indexes = indexes.chunk_by(|left, right| left[0] == right[0]);
        let on_columns = indexes.filter(|parts| parts.iter().all(|part| !part[1].is_null()));
        let unique = on_columns.map(|parts| cells(parts, 1)).chain([cells(&key, 0)]);
        let names = cells(&columns, 0);
        let is_free = |alias: &&str| !names.iter().any(|name| name.eq_ignore_ascii_case(alias));
        let has_row_ids = columns.iter().any(|row| is_true(&row[4]));
        table.row_id = ROW_IDS.into_iter().find(is_free).filter(|_| has_row_ids).map(str::to_owned);
        table.columns = columns.iter().map(column).collect();
        table.primary_key = cells(&key, 0);
        table.unique = unique.filter(|set| !set.is_empty()).collect();
        table.foreign_keys = self.foreign_keys(&table.name).await?;
        Ok(())
    }

    async fn foreign_keys(&self, table: &str) -> Result<Vec<ForeignKey>, SourceError> {
        let sql = format!(
            "SELECT id, \"table\", \"from\", \"to\" FROM pragma_foreign_key_list({}) \
             ORDER BY id DESC, seq",
            text(table)
        );
        let rows = self.ask(&sql).await?;
        let keys = rows.chunk_by(|left, right| left[0] == right[0]).map(|parts| ForeignKey {
            table: parts[0][1].to_string(),
            columns: cells(parts, 2),
            to: cells(parts, 3),
        });
        Ok(keys.collect())
    }

    /// Evenly spaced runs of rows. The last run ends the table, where totals usually are.
    pub(super) async fn runs(
        &self,
        table: &Table,
        size: i64,
    ) -> Result<Option<String>, SourceError> {
        let (Some(id), from) = (&table.row_id, name(&table.name)) else { return Ok(None) };
        let extent = format!(
            "SELECT (SELECT MIN({id}) FROM {from}), (SELECT MAX({id}) FROM {from}) \
             FROM {from} LIMIT 1 OFFSET {size}"
        );
        let [Value::Integer(first), Value::Integer(last)] = self.ask(&extent).await?.concat()[..]
        else {
            return Ok(None);
        };
        let step = last / RUNS - first / RUNS;
        let start = |run| (0..run).fold(first, |at, _| at.saturating_add(step));
        let runs = (0..RUNS - 1).map(|run| format!("WHERE {id} >= {} ORDER BY 1", start(run)));
        let runs = (runs.chain(["ORDER BY 1 DESC".into()])).map(|run| {
            format!("SELECT * FROM (SELECT {id} FROM {from} {run} LIMIT {})", size / RUNS)
        });
        Ok(Some(format!("{id} IN ({})", runs.collect::<Vec<_>>().join(" UNION ALL "))))
    }
}
