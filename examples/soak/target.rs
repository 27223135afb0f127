//! A server on loopback, with a project and a home of its own.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use reqwest::{Client, Method, RequestBuilder};
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use super::slow_model::SlowModel;

pub const TOWNS: usize = 200;
const TOKEN: &str = "soak";
const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  visits: {time: day, fields: {day: {role: time}, town: , spend: {role: measure}}}
metrics:
  takings: {expr: SUM(visits.spend)}
limits: {admin: {tokens_per_day: 100000000000}}
";
/// Each town took 1 in March and 2 in April.
const DATA: &str = "CREATE TABLE visits AS
    WITH RECURSIVE towns(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM towns WHERE n < ?)
    SELECT '2024-03-15' AS day, 'Town' || n AS town, 1 AS spend FROM towns
    UNION ALL SELECT '2024-04-15', 'Town' || n, 2 FROM towns";

pub struct Target {
    process: Child,
    url: String,
    client: Client,
    _folder: tempfile::TempDir,
}

impl Target {
    pub async fn start(binary: &Path, model: &SlowModel) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        std::fs::write(folder.path().join("askgraph.yaml"), PROJECT).expect("a project file");
        let file = SqliteConnectOptions::new().filename(folder.path().join("data.sqlite"));
        let mut data = file.create_if_missing(true).connect().await.expect("a database");
        sqlx::query(DATA).bind(TOWNS as i64).execute(&mut data).await.expect("its rows");
        let mut command = Command::new(binary);
        command.args(["serve", "--listen", "127.0.0.1:0", "--heartbeat", "1"]);
        command.env_clear().envs(model.variables()).env("ASKGRAPH_TOKEN", TOKEN);
        command.env("ASKGRAPH_HOME", folder.path().join("home")).current_dir(&folder);
        let mut process = command.stdout(Stdio::piped()).spawn().expect("the askgraph binary");
        let mut line = String::new();
        let output = process.stdout.as_mut().expect("it is piped");
        BufReader::new(output).read_line(&mut line).expect("the server's address");
        let url = line.split_whitespace().last().expect("the server's address").to_owned();
        // reqwest wants one even for plain HTTP.
        #[allow(deprecated, reason = "the product uses ring too")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder().no_proxy().build().expect("a client");
        Self { process, url, client, _folder: folder }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url)).bearer_auth(TOKEN)
    }

    /// Its resident set, where the system has `/proc`.
    pub fn mebibytes(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kibibytes = status.split_once("VmRSS:")?.1.split_whitespace().next()?;
        Some(kibibytes.parse::<u64>().ok()? >> 10)
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
