//! Recognises a schema, and creates or migrates it.

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, query, query_as, query_scalar};

use crate::{Address, PostgresError};

/// What a schema holds.
enum Found {
    Nothing { exists: bool },
    Format(usize),
    Foreign,
    WrongEncoding,
}

impl Address {
    /// Runs those of `scripts` that the schema has not had. Processes may do so at the same time.
    pub async fn migrate(&self, scripts: &[&str]) -> Result<(), PostgresError> {
        let migration = async {
            let mut db = self.connect().await?;
            let mut found = self.look(&mut db).await?;
            if self.steps_to(&found, scripts).is_some() {
                db.execute("BEGIN").await?;
                let lock = query("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))");
                lock.bind(&self.schema).execute(&mut db).await?;
                // Another process may have migrated it while this one waited for the lock.
                found = self.look(&mut db).await?;
                for step in self.steps_to(&found, scripts).unwrap_or_default() {
                    db.execute(AssertSqlSafe(step)).await?;
                }
                db.execute("COMMIT").await?;
            }
            db.close().await.map(|()| found)
        };
        let (place, supported) = (self.to_string(), scripts.len());
        match migration.await.map_err(self.unusable())? {
            Found::Foreign => Err(PostgresError::Foreign(place)),
            Found::WrongEncoding => Err(PostgresError::Encoding(place)),
            Found::Format(found) if found > supported => {
                Err(PostgresError::NewerFormat { place, found, supported })
            }
            _ => Ok(()),
        }
    }

    /// Whether the schema has been set up.
    pub async fn exists(&self) -> Result<bool, PostgresError> {
        let found = async { self.look(&mut self.connect().await?).await };
        Ok(matches!(found.await.map_err(self.unusable())?, Found::Format(_)))
    }

    async fn look(&self, db: &mut PgConnection) -> Result<Found, sqlx::Error> {
        let sql = "SELECT current_setting('server_encoding') = 'UTF8',
            EXISTS (SELECT FROM pg_namespace WHERE nspname = $1),
            ARRAY(SELECT tablename::text FROM pg_tables WHERE schemaname = $1)";
        let (is_utf8, exists, tables): (bool, bool, Vec<String>) =
            query_as(sql).bind(&self.schema).fetch_one(&mut *db).await?;
        Ok(if !is_utf8 {
            Found::WrongEncoding
        } else if tables.is_empty() {
            Found::Nothing { exists }
        } else if tables.iter().any(|table| table == "askgraph_format") {
            let sql = format!("SELECT version FROM \"{}\".askgraph_format", self.schema);
            Found::Format(query_scalar::<_, i32>(AssertSqlSafe(sql)).fetch_one(db).await? as usize)
        } else {
            Found::Foreign
        })
    }

    /// A role with no right to create schemas can use one that was created for it.
    fn steps_to(&self, found: &Found, scripts: &[&str]) -> Option<Vec<String>> {
        let mut steps = Vec::new();
        let done = match *found {
            Found::Format(done) if done < scripts.len() => done,
            Found::Nothing { exists } => {
                steps.extend((!exists).then(|| format!("CREATE SCHEMA \"{}\"", self.schema)));
                steps.push("CREATE TABLE askgraph_format AS SELECT 0 AS version".into());
                0
            }
            _ => return None,
        };
        // Text then sorts by its bytes, as in SQLite, whatever the database's locale.
        steps.extend(scripts[done..].iter().map(|it| it.replace(" TEXT", " TEXT COLLATE \"C\"")));
        steps.push(format!("UPDATE askgraph_format SET version = {}", scripts.len()));
        Some(steps)
    }
}
