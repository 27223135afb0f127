//! A folder with a project, its database and a home, and a way to evaluate cases in it.

use std::path::{Path, PathBuf};

use askgraph_agent::{Agent, Caller, ProjectChoice, Question, Reply};
use askgraph_evals::{Case, CaseReport, CaseSet, Evaluation, Report, Settings, evaluate};
use askgraph_llm::testing::{Scripted, ScriptedModel};
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

pub const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  visits:
    time: day
    fields: {day: {role: time}, town: {}, spend: {role: measure}, tip: {role: measure}}
metrics:
  takings: {expr: SUM(visits.spend), names: [income], format: amount}
  tips: {expr: SUM(visits.tip), format: amount}
  tip_rate: {expr: tips / takings, format: percent}
";
pub const DATA: &str = "CREATE TABLE visits (day, town, spend, tip);
    INSERT INTO visits VALUES ('2024-03-01', 'Oldtown', 120, 10), ('2024-03-31', 'Newport', 45.5, 3),
                              ('2024-04-01', 'Oldtown', 7, 1)";
pub const BY_TOWN: &str = "SELECT town, SUM(spend) FROM visits GROUP BY 1";

pub struct Place(tempfile::TempDir);

pub async fn execute(database: &Path, sql: &str) {
    let options = SqliteConnectOptions::new().filename(database).foreign_keys(false);
    let mut connection = options.create_if_missing(true).connect().await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
}

pub fn cases(lines: &[Value], folder: &Path) -> Vec<Case> {
    let mut set = CaseSet::default();
    let text: String = lines.iter().map(|it| format!("{it}\n")).collect();
    set.add("cases", &text, folder).unwrap();
    set.cases
}

/// A model that calls `tool` with these arguments whenever it is offered, and else says `text`.
pub async fn model(tool: &'static str, arguments: Value, text: &'static str) -> ScriptedModel {
    ScriptedModel::start(move |request| {
        let offers = |name| request.tools.iter().any(|it| it.name == name);
        let has_a_result = request.messages.len() > 2;
        match () {
            () if offers("route") => Scripted::call("route", json!({"tasks": []})),
            () if offers("finish") && has_a_result => {
                Scripted::call("finish", json!({"status": "DONE"}))
            }
            () if offers(tool) => Scripted::call(tool, arguments.clone()),
            () if offers("explore") => Scripted::call("explore", json!({})),
            () => Scripted::text(text),
        }
    })
    .await
}

pub fn with_model(project: &str, model: &ScriptedModel) -> String {
    let url = model.url();
    format!(
        "{project}\nmodels:\n  m: {{url: '{url}', model: m, price: {{input: 2, output: 8}}}}\nagents:\n  default: {{heavy: m}}\n"
    )
}

impl Place {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub async fn new() -> Self {
        let place = Self::empty();
        place.write(PROJECT);
        execute(&place.path("data.sqlite"), DATA).await;
        place
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, project: &str) {
        std::fs::write(self.path("askgraph.yaml"), project).unwrap();
    }

    pub fn project(&self) -> ProjectChoice {
        ProjectChoice::File(self.path("askgraph.yaml"))
    }

    /// It reads the project file as it is now.
    pub async fn agent(&self) -> Agent {
        Agent::open(&self.path("home")).await.unwrap()
    }

    pub async fn ask(&self, agent: &Agent, session: &str, text: &str) -> Reply {
        let question =
            Question { text: text.into(), session: Some(session.into()), ..Question::default() };
        agent.ask(&self.project(), question, false).await.unwrap().reply().await
    }

    pub async fn evaluate(&self, cases: &[Case], change: impl FnOnce(&mut Settings)) -> Evaluation {
        let (agent, mut settings) = (self.agent().await, Settings::new(self.project()));
        change(&mut settings);
        let evaluation = evaluate(&agent, &Caller::Owner, cases, settings, |_| {}).await.unwrap();
        agent.close().await;
        evaluation
    }

    pub async fn report(&self, lines: &[Value]) -> Report {
        self.evaluate(&cases(lines, &self.path("")), |_| {}).await.report
    }

    pub async fn case(&self, line: Value) -> CaseReport {
        self.report(&[line]).await.cases.remove(0)
    }
}

/// As in `wrong confirm confirmed`.
pub fn standing(case: &CaseReport) -> String {
    let blame = case
        .blame
        .as_ref()
        .map(|it| format!(" {} {}", it.node, askgraph_evals::name_of(&it.certainty)));
    askgraph_evals::name_of(&case.outcome) + &blame.unwrap_or_default()
}
