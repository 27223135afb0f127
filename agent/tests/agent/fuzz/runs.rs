//! Exported runs that were changed, and then given a checksum that fits.

use askgraph_runtime::{RunExport, RunFilter, Store};
use fastrand::Rng;
use serde_json::{Value, json};

use super::campaign::fuzz;
use super::json;
use super::text::Mutator;
use crate::fixture::Fixture;

const CHATS: [&str; 5] = [
    "sales and postage by channel last month",
    "top 2 products by units >> only web",
    "income",
    "why did sales rise in February",
    "loyal customers",
];

fn sealed(run: &Value) -> String {
    let checksum = blake3::hash(run.to_string().as_bytes()).to_string();
    json!({"format": "askgraph-run", "version": 1, "checksum": checksum, "run": run}).to_string()
}

async fn log_of(store: &Store, export: &RunExport) -> Value {
    let file = store.export(export.record().id).await.unwrap().to_bytes();
    serde_json::from_slice::<Value>(&file).unwrap()["run"]["log"].take()
}

/// A run is either stored whole or not at all.
async fn check_import(store: &Store, export: &RunExport) {
    let imported = store.import(export).await;
    let stored = store.runs(&RunFilter::default()).await.unwrap();
    assert!(stored.len() == usize::from(imported.is_ok()), "{} runs: {imported:?}", stored.len());
    if imported.is_ok() {
        let given: Value = serde_json::from_slice(&export.to_bytes()).unwrap();
        assert!(log_of(store, export).await == given["run"]["log"], "it comes back changed");
    }
}

#[tokio::test]
async fn a_forged_run_is_refused_or_can_be_read_in_every_way() {
    let (shop, mut runs) = (Fixture::shop().await, Vec::new());
    for chat in CHATS {
        let file = shop.stored(&shop.ask(chat).await).await.export().await.unwrap();
        runs.push(serde_json::from_slice::<Value>(&file).unwrap()["run"].take());
    }
    let words = vec!["/", "#1", "[0]", "plan", "execute", "-009999-01-02T01:59:59Z"];
    let texts = Mutator { samples: CHATS.into(), words, wrappers: &["a/@"], longest: 10_000 };
    let generate = |random: &mut Rng| {
        let mut run = random.choice(&runs).unwrap().clone();
        json::change(random, &mut run, &texts);
        let file = sealed(&run);
        if random.u8(..20) == 0 { texts.changed(random, &file) } else { file }
    };
    let on_disk = Store::open(shop.path("imports.sqlite")).await.unwrap();
    let check = async |file: &str| {
        let Ok(export) = RunExport::from_bytes(file.as_bytes()) else { return false };
        for earlier in on_disk.runs(&RunFilter::default()).await.unwrap() {
            on_disk.delete(earlier.id).await.unwrap();
        }
        check_import(&on_disk, &export).await;
        let Ok(run) = shop.agent.exported_run(file.as_bytes()).await else { return false };
        let _ = (run.report().await, run.state(None).await, run.inspection().outline(0).await);
        let _ = run.trace(true).await.map(|trace| trace.to_html());
        let steps = run.inspection().steps().await.unwrap_or_default();
        if let Some(step) = steps.get(file.len() % steps.len().max(1)) {
            let _ = run.inspection().step(&step.path).await;
        }
        run.replay().await.is_ok()
    };
    fuzz("runs", 30, generate, check).await;
}
