//! A project, its database and an agent, in a folder of their own.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use askgraph_agent::{Agent, Caller, ProjectChoice, Question, Reply, Status, StoredRun};
use jiff::civil::date;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, SqliteConnection};
use tempfile::TempDir;

pub struct Fixture {
    pub agent: Agent,
    folder: TempDir,
}

impl Fixture {
    pub async fn shop() -> Self {
        Self::new(include_str!("shop.yaml"), include_str!("shop.sql")).await
    }

    pub async fn new(project: &str, sql: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("askgraph.yaml"), project).unwrap();
        let fixture =
            Self { agent: Agent::open(&folder.path().join("home")).await.unwrap(), folder };
        fixture.execute(sql).await;
        fixture
    }

    /// The same files under a new agent, as after a restart.
    pub async fn restarted(self) -> Self {
        self.agent.close().await;
        Self { agent: Agent::open(&self.path("home")).await.unwrap(), folder: self.folder }
    }

    pub fn with_sandbox(self, sandbox: askgraph_sandbox::Sandbox) -> Self {
        Self { agent: self.agent.with_sandbox(sandbox), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Makes the database old enough for what is learned about it to be remembered.
    pub fn settle(&self) {
        let file = std::fs::File::options().write(true).open(self.path("data.sqlite")).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    }

    /// Whether the bytes of any file under this path hold the text, in any letter case.
    pub fn holds(&self, name: &str, text: &str) -> bool {
        let path = self.path(name);
        match path.read_dir() {
            Ok(mut entries) => {
                entries.any(|entry| self.holds(entry.unwrap().path().to_str().unwrap(), text))
            }
            Err(_) => (std::fs::read(path).unwrap_or_default().windows(text.len()))
                .any(|bytes| bytes.eq_ignore_ascii_case(text.as_bytes())),
        }
    }

    pub async fn connect(&self) -> SqliteConnection {
        let options = SqliteConnectOptions::new().filename(self.path("data.sqlite"));
        options.create_if_missing(true).pragma("synchronous", "OFF").connect().await.unwrap()
    }

    pub async fn execute(&self, sql: &str) {
        let mut connection = self.connect().await;
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    }

    pub async fn ask_as(&self, caller: Caller, session: Option<&str>, text: &str) -> Reply {
        let session = session.map(str::to_owned);
        let question = Question {
            text: text.into(),
            session,
            today: Some(date(2024, 3, 15)),
            caller,
            ..Question::default()
        };
        let project = ProjectChoice::File(self.path("askgraph.yaml"));
        self.agent.ask(&project, question, false).await.unwrap().reply().await
    }

    /// Questions separated by ` >> ` are asked in one session, and the last reply is returned.
    pub async fn ask(&self, questions: &str) -> Reply {
        let mut last: Option<Reply> = None;
        for text in questions.split(" >> ") {
            let session = last.and_then(|reply| reply.session_id);
            last = Some(self.ask_as(Caller::Owner, session.as_deref(), text).await);
        }
        last.unwrap()
    }

    /// The reply's run, as the owner opens it.
    pub async fn stored(&self, reply: &Reply) -> StoredRun<'_> {
        self.agent.run(&Caller::Owner, reply.run_id.unwrap()).await.unwrap()
    }

    pub async fn pick(&self, reply: &Reply, option: &str) -> Reply {
        self.stored(reply).await.resume(Some(option), false).await.unwrap().reply().await
    }

    /// Each question gives these rows, in this order.
    pub async fn check(&self, cases: &[(&str, &str)]) {
        let mut faults = Vec::new();
        for (question, expected) in cases {
            let found = rows(&self.ask(question).await);
            if found != *expected {
                faults.push(format!("{question}\n  expected {expected}\n  found    {found}"));
            }
        }
        assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    }

    /// Each question is declined, and the issue names these words.
    pub async fn check_declined(&self, cases: &[(&str, &str)]) {
        let mut faults = Vec::new();
        for (question, words) in cases {
            let reply = self.ask(question).await;
            let declined = matches!(reply.status, Status::Refused | Status::NeedsInput);
            if !declined || !reply.issues.iter().any(|issue| issue.words.contains(words)) {
                faults.push(format!("{question}\n  {:?}: {}", reply.status, reply.answer));
            }
        }
        assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    }

    pub async fn steps(&self, reply: &Reply) -> String {
        let checkpoints = self.stored(reply).await.checkpoints().await.unwrap();
        let nodes: Vec<_> = checkpoints.into_iter().map(|it| it.summary.node).collect();
        nodes.join(" ")
    }
}

/// `a 1; b 2`, with numbers rounded to four decimals.
pub fn rows(reply: &Reply) -> String {
    if reply.status != Status::Answered {
        return format!("{:?}: {}", reply.status, reply.answer);
    }
    let cell = |value: &askgraph_agent::Value| match value.number() {
        Some(number) => ((number * 1e4).round() / 1e4).to_string(),
        None => value.to_string(),
    };
    let rows = reply.rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(" "));
    rows.collect::<Vec<_>>().join("; ")
}
