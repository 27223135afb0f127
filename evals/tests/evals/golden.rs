//! The demo's golden set, which every change must keep right.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use askgraph_evals::{Case, CaseSet, Thresholds};

use crate::fixture::Place;

pub fn cases() -> Vec<Case> {
    CaseSet::read(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/demo.jsonl")]).unwrap().cases
}

/// Its project file. It is generated once, and must not be changed.
pub async fn demo() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("evals-demo");
    askgraph_demo::ensure(&folder, cases()[0].today.unwrap()).await.unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn every_case_is_right() {
    let (cases, project) = (cases(), askgraph_agent::ProjectChoice::File(demo().await));
    let mut report = Place::empty().evaluate(&cases, |it| it.project = project).await.report;
    let bad = report.cases.iter().filter(|it| it.is_bad());
    let bad: Vec<_> = bad.map(|it| (&it.id, &it.question, it.findings())).collect();
    assert!(bad.is_empty(), "{bad:#?}");
    report.hold_to(Thresholds { min_right: 1.0, min_score: 99.0, ..Thresholds::default() });
    assert_eq!(report.breaches, [""; 0]);

    assert!(cases.len() >= 100);
    let intents = |language: &str| -> BTreeSet<_> {
        let own = cases.iter().filter(|it| it.tags.iter().any(|tag| tag == language));
        own.map(|it| &it.intent).collect()
    };
    assert!(intents("en") == intents("zh") && intents("en").len() >= 10);
}
