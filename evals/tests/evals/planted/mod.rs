//! Faults planted one at a time, as users meet them: in the project file, the data, a role, a note or
//! a model. The cases have only reference SQL, and every one that a fault spoils is counted.

mod demo;
mod held_out;

use std::collections::BTreeMap;
use std::path::Path;

use askgraph_evals::Case;
use serde_json::{Value, json};

use crate::fixture::{Place, execute, model, with_model};

/// For one fault, so that no fault outweighs the others.
const MOST_CASES: usize = 6;

#[derive(Clone, Default)]
pub struct Fault {
    kind: &'static str,
    node: &'static str,
    /// The cases whose question or reference has one of these are run.
    touches: &'static str,
    edits: Vec<(&'static str, &'static str)>,
    damage: &'static str,
    change: Option<fn(&mut Case)>,
    /// The tool that it calls, with what, and its text.
    model: Option<(&'static str, Value, &'static str)>,
    own: Vec<Value>,
}

pub fn fault(kind: &'static str, node: &'static str, touches: &'static str) -> Fault {
    Fault { kind, node, touches, ..Fault::default() }
}

impl Fault {
    pub fn edit(mut self, from: &'static str, to: &'static str) -> Self {
        self.edits.push((from, to));
        self
    }

    /// The references still run on the sound database.
    pub fn damage(self, damage: &'static str) -> Self {
        Self { damage, ..self }
    }

    pub fn asked(self, change: fn(&mut Case)) -> Self {
        Self { change: Some(change), ..self }
    }

    /// Entries are separated by `;`, and each is `words | kind | name`.
    pub fn proposing(self, entries: &str, text: &'static str) -> Self {
        let entry = |entry: &str| {
            let parts: Vec<_> = entry.split('|').map(str::trim).collect();
            json!({"words": parts[0], "kind": parts[1], "name": parts.get(2)})
        };
        let entries: Vec<_> = entries.split(';').map(entry).collect();
        Self { model: Some(("propose_ledger", json!({"entries": entries}), text)), ..self }
    }

    pub fn querying(self, sql: &str, text: &'static str) -> Self {
        Self { model: Some(("run_sql", json!({"sql": sql}), text)), ..self }
    }

    pub fn on(mut self, question: &str, sql: &str) -> Self {
        self.own.push(json!({"question": question, "sql": sql, "today": "2025-06-18"}));
        self
    }

    /// For each case that it spoils, why the blame is wrong, if it is.
    async fn plant(
        &self,
        (project, database): (&str, &Path),
        cases: &[Case],
    ) -> Vec<Option<String>> {
        let (place, mut project) = (Place::empty(), project.to_owned());
        let mut data = database.to_owned();
        if !self.damage.is_empty() {
            data = place.path("damaged.sqlite");
            std::fs::copy(database, &data).unwrap();
            execute(&data, self.damage).await;
        }
        let name = database.file_name().unwrap().to_str().unwrap();
        for (from, to) in &self.edits {
            assert!(project.contains(from), "{from}");
            project = project.replacen(from, to, 1);
        }
        project = project.replace(&format!("sqlite:{name}"), &format!("sqlite:{}", data.display()));
        let mut server = None;
        if let Some((tool, arguments, text)) = self.model.clone() {
            project = with_model(&project, server.insert(model(tool, arguments, text).await));
        }
        place.write(&project);

        let is_touched = |case: &&Case| {
            // A reconciliation passes none of the nodes that these faults are planted at.
            let is_plain = case.user.is_none() && case.intent.as_deref() != Some("reconciliation");
            let sql = case.sql.clone().flatten().filter(|_| is_plain);
            let text = sql.map(|sql| format!("{} {} {sql}", case.before.join(" "), case.question));
            text.is_some_and(|text| {
                self.touches.split('|').any(|it| !it.is_empty() && text.contains(it))
            })
        };
        let touched: Vec<_> = cases.iter().filter(is_touched).cloned().collect();
        let spread = touched.iter().step_by(touched.len().div_ceil(MOST_CASES).max(1)).cloned();
        let mut cases: Vec<_> = spread.chain(crate::fixture::cases(&self.own, database)).collect();
        for case in &mut cases {
            (case.intent, case.expected) = Default::default();
            case.db = Some(database.display().to_string());
            self.change.inspect(|change| change(case));
        }
        let report = place.evaluate(&cases, |_| {}).await.report;
        let spoiled = report.cases.iter().filter(|it| it.is_bad()).map(|case| {
            let is_right = case.blamed_node.as_deref() == Some(self.node);
            (!is_right).then(|| {
                format!("{}, {}: {} {:#?}", self.kind, self.node, case.question, case.findings())
            })
        });
        spoiled.collect()
    }
}

/// How many spoiled cases are blamed on the right node, and how many there are.
pub async fn measure(faults: &[Fault], ground: (&str, &Path), cases: &[Case]) -> (usize, usize) {
    let (mut by_kind, mut idle) = (BTreeMap::<_, (usize, usize)>::new(), Vec::new());
    for (at, fault) in faults.iter().enumerate() {
        let spoiled = fault.plant(ground, cases).await;
        idle.extend(spoiled.is_empty().then_some((at, fault.kind, fault.touches)));
        spoiled.iter().flatten().for_each(|miss| println!("{miss}"));
        let (right, all) = by_kind.entry(fault.kind).or_default();
        *right += spoiled.iter().filter(|it| it.is_none()).count();
        *all += spoiled.len();
    }
    let (right, all) = by_kind.values().fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    println!("{right} of {all} from {} faults: {by_kind:?}", faults.len());
    assert!(idle.is_empty(), "these spoiled no case: {idle:?}");
    (right, all)
}
