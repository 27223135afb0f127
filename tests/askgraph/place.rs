//! A working folder with a small project, and the binary to run in it.

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  visits: {time: day, fields: {day: {role: time}, town: , spend: {role: measure}}}
metrics:
  takings: {expr: SUM(visits.spend), names: [income], format: amount}
  tips: {expr: takings / 10, names: [income], format: amount}
";
const DATA: &str = "CREATE TABLE visits (day, town, spend);
    INSERT INTO visits VALUES ('2024-03-01', 'Oldtown', 1200), ('2024-03-31', 'Oldtown', 4.5),
                              ('2024-04-01', 'Red' || char(27) || '[31m', 7)";

pub struct Place(pub tempfile::TempDir);

impl Place {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub async fn with_project() -> Self {
        Self::with(PROJECT, DATA).await
    }

    /// `data` is the SQL that fills `data.sqlite`.
    pub async fn with(project: &str, data: &'static str) -> Self {
        let place = Self::empty();
        std::fs::write(place.path("askgraph.yaml"), project).unwrap();
        place.execute(data).await;
        place
    }

    pub async fn execute(&self, sql: &'static str) {
        let options = SqliteConnectOptions::new().filename(self.path("data.sqlite"));
        let mut connection = options.create_if_missing(true).connect().await.unwrap();
        sqlx::raw_sql(sql).execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_askgraph"));
        command.args(arguments).current_dir(self.path("")).env("ASKGRAPH_HOME", self.path("home"));
        command
            .env_remove("ASKGRAPH_TOKEN")
            .env_remove("ASKGRAPH_RUNS_KEY")
            .env_remove("ASKGRAPH_STORE")
            .env_remove("ASKGRAPH_TEMPORAL")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// The exit code, standard output and standard error.
    pub fn run(&self, arguments: &[&str]) -> (i32, String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        (
            status.code().unwrap(),
            String::from_utf8(stdout).unwrap(),
            String::from_utf8(stderr).unwrap(),
        )
    }

    pub fn json(&self, arguments: &[&str]) -> (i32, Value) {
        let (code, stdout, _) = self.run(&[arguments, &["--json"]].concat());
        (code, serde_json::from_str(&stdout).unwrap())
    }
}
