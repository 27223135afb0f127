//! What a SQLite database declares about its tables.

use askgraph_draft::{Column, ForeignKey, Table};
use askgraph_semantic::table::{Row, Value};
use askgraph_sql::Columns;
use askgraph_sql::literal::text;

use crate::{Database, SourceError};

const ROW_IDS: [&str; 3] = ["rowid", "_rowid_", "oid"];

impl Database {
    /// Whether the schema itself rules out a repeat in these columns.
    pub(crate) async fn keeps_unique(&self, columns: &Columns) -> Result<bool, SourceError> {
        let table = self.schema_of(&columns.table).await?;
        let is_covered = |name: &&String| {
            let is_required = |it: &Column| it.is_required && it.name.eq_ignore_ascii_case(name);
            !columns.counts_nulls || table.columns.iter().any(is_required)
        };
        let covered: Vec<_> = columns.names.iter().filter(is_covered).cloned().collect();
        Ok(table.keeps_unique(&covered)
            || table.row_id.is_some_and(|id| columns.names.contains(&id)))
    }

    /// The columns and keys, with no sample. `row_id` is set whether or not the table has one.
    pub(crate) async fn schema_of(&self, name: &str) -> Result<Table, SourceError> {
        let quoted = text(name);
        let sql = format!(
            "SELECT name, type, pk, \"notnull\" FROM pragma_table_xinfo({quoted}) WHERE hidden <> 1"
        );
        let columns = self.select(&sql).await?;
        let sql = format!(
            "SELECT list.name, part.name, list.origin = 'pk' FROM pragma_index_list({quoted}) AS list, \
             pragma_index_info(list.name) AS part WHERE list.\"unique\" AND NOT list.partial"
        );
        let indexes = self.select(&sql).await?;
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
        Ok(Table {
            name: name.to_owned(),
            columns: columns.iter().map(column).collect(),
            primary_key: cells(&key, 0),
            unique: unique.filter(|set| !set.is_empty()).collect(),
            row_id: ROW_IDS.into_iter().find(is_free).map(str::to_owned),
            ..Table::default()
        })
    }

    pub(crate) async fn foreign_keys(&self, table: &str) -> Result<Vec<ForeignKey>, SourceError> {
        let sql = format!(
            "SELECT id, \"table\", \"from\", \"to\" FROM pragma_foreign_key_list({}) \
             ORDER BY id DESC, seq",
            text(table)
        );
        let rows = self.select(&sql).await?;
        let keys = rows.chunk_by(|left, right| left[0] == right[0]).map(|parts| ForeignKey {
            table: parts[0][1].to_string(),
            columns: cells(parts, 2),
            to: cells(parts, 3),
        });
        Ok(keys.collect())
    }
}

pub(crate) fn is_true(value: &Value) -> bool {
    value.number().is_some_and(|number| number != 0.0)
}

fn cells(rows: &[Row], column: usize) -> Vec<String> {
    rows.iter().map(|row| &row[column]).filter(|it| !it.is_null()).map(Value::to_string).collect()
}
