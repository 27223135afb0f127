//! A source's tables and views as it declares them, which is all that lineage needs. No row is read.

use askgraph_semantic::project::Dialect;
use askgraph_semantic::table::Row;

use crate::engine::cells;
use crate::{Database, SourceError};

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The one whose tables go without a qualifier.
    pub schema: Option<String>,
    /// Each with its columns and their types, in order.
    pub tables: Vec<(String, Vec<(String, String)>)>,
    /// Each with its SELECT or its whole CREATE VIEW. That is empty where the login may not see it.
    pub views: Vec<(String, String)>,
}

/// The views' columns are left to their SQL, since SQLite cannot list those of a broken view.
const SQLITE: [&str; 3] = [
    "SELECT 'main'",
    "SELECT t.name, c.name, c.type FROM sqlite_schema AS t, pragma_table_xinfo(t.name) AS c \
     WHERE t.type = 'table' AND t.rootpage > 0 AND t.name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY t.name, c.cid",
    "SELECT name, sql FROM sqlite_schema WHERE type = 'view' ORDER BY name",
];

const MYSQL: [&str; 3] = [
    "SELECT DATABASE()",
    "SELECT table_name, column_name, column_type FROM information_schema.columns \
     WHERE table_schema = DATABASE() ORDER BY table_name, ordinal_position",
    "SELECT table_name, view_definition FROM information_schema.views \
     WHERE table_schema = DATABASE() ORDER BY table_name",
];

fn postgres() -> [String; 3] {
    let name = "CASE WHEN pg_table_is_visible(c.oid) THEN c.relname::text ELSE n.nspname || '.' || c.relname END";
    let own = "pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace \
        AND n.nspname !~ '^(pg_|information_schema$|hologres|hg_)' AND NOT c.relispartition";
    [
        "SELECT current_schema()::text".into(),
        format!(
            "SELECT {name}, a.attname::text, format_type(a.atttypid, a.atttypmod) \
             FROM {own} JOIN pg_attribute a ON a.attrelid = c.oid \
             WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND a.attnum > 0 AND NOT a.attisdropped ORDER BY 1, a.attnum"
        ),
        format!(
            "SELECT {name}, pg_get_viewdef(c.oid) FROM {own} WHERE c.relkind IN ('v', 'm') ORDER BY 1"
        ),
    ]
}

impl Database {
    /// As it is now. Nothing of it is kept, so a change shows at once.
    pub async fn outline(&self) -> Result<Outline, SourceError> {
        let [schema, columns, views] = match self.engine.dialect() {
            Dialect::Sqlite => SQLITE.map(str::to_owned),
            Dialect::MySql => MYSQL.map(str::to_owned),
            Dialect::Postgres => postgres(),
            Dialect::DataFusion => return self.outline_of_files().await,
        };
        let column = |row: &Row| (row[1].to_string(), row[2].to_string());
        let table = |rows: &[Row]| (rows[0][0].to_string(), rows.iter().map(column).collect());
        let view = |row: &Row| (row[0].to_string(), cells(std::slice::from_ref(row), 1).concat());
        Ok(Outline {
            schema: cells(&self.select(&schema).await?, 0).pop(),
            tables: self
                .select(&columns)
                .await?
                .chunk_by(|one, next| one[0] == next[0])
                .map(table)
                .collect(),
            views: self.select(&views).await?.iter().map(view).collect(),
        })
    }

    async fn outline_of_files(&self) -> Result<Outline, SourceError> {
        let mut outline = Outline::default();
        for mut table in self.engine.tables().await? {
            self.engine.declare(&mut table).await?;
            outline.tables.push((
                table.name,
                table.columns.into_iter().map(|it| (it.name, it.declared_type)).collect(),
            ));
        }
        Ok(outline)
    }
}
