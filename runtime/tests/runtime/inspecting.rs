use askgraph_runtime::{Fork, Inspection, RunId, RuntimeError, StepStatus, Store};
use serde_json::json;

use crate::support::{Flow, Trail, World, chain, done, fetch, path, run, says, with_gate};

async fn inspect(flow: &Flow, store: &Store, run: RunId) -> Inspection {
    flow.inspect(store, store.run(run).await.unwrap())
}

async fn statuses(inspection: &Inspection, after: u64) -> Vec<String> {
    let steps = inspection.outline(after).await.unwrap().steps;
    steps.iter().map(|it| format!("{} {:?}", it.step, it.status)).collect()
}

fn with_a_gate_inside() -> Flow {
    let inner = chain(with_gate(Flow::builder().reading("fetch", fetch), "ask"), &["fetch", "ask"]);
    chain(Flow::builder().pure("first", says("a")).subgraph("inner", &inner), &["first", "inner"])
}

#[tokio::test]
async fn an_outline_has_the_steps_that_wait_and_then_only_what_is_new() {
    let (flow, store) = (with_a_gate_inside(), Store::in_memory());
    let id = run(&flow, &store).await.run_id;
    let inspection = inspect(&flow, &store, id).await;
    assert_eq!(
        statuses(&inspection, 0).await,
        ["first Finished", "inner Waiting", "inner/fetch Finished", "inner/ask Waiting"]
    );
    assert!(inspection.step(&path("inner/ask")).await.unwrap().update.is_none());

    let seen = inspection.outline(0).await.unwrap().seq;
    done(flow.run((), World::new()).store(&store).resume(id, 7).await).await;
    assert_eq!(statuses(&inspection, seen).await, ["inner Finished", "inner/ask Finished"]);
    let gate = inspection.step(&path("inner/ask")).await.unwrap();
    assert_eq!(gate.answer, Some(json!(7)));
    assert_eq!(json!(gate.changes), json!([{"at": "/2", "right": "7"}]));
}

#[tokio::test]
async fn a_fork_says_what_it_inherited_and_reused() {
    let (flow, store) = (with_a_gate_inside(), Store::in_memory());
    let fork = Fork::after(run(&flow, &store).await.run_id, path("first")).edit(json!(["b"]));
    let fork = done(flow.run((), World::new()).store(&store).fork(fork).await).await;
    let inspection = inspect(&flow, &store, fork.run_id).await;
    let steps = inspection.outline(0).await.unwrap().steps;
    let marks: Vec<_> = steps.iter().map(|it| (it.inherited, it.edited)).collect();
    assert_eq!(marks, [(true, true), (false, false), (false, false), (false, false)]);
    let effects = inspection.step(&path("inner/fetch")).await.unwrap().effects;
    assert_eq!(effects.iter().map(|it| it.reused).collect::<Vec<_>>(), [true]);
}

#[tokio::test]
async fn a_step_that_a_breakpoint_holds_waits_and_a_later_one_is_unknown() {
    let (flow, store) = (with_a_gate_inside(), Store::in_memory());
    let launch = flow.run((), World::new()).store(&store).break_before("inner");
    let id = launch.start(Trail::default()).outcome().await.unwrap().run_id;
    let inspection = inspect(&flow, &store, id).await;
    assert_eq!(inspection.outline(0).await.unwrap().steps[1].status, StepStatus::Waiting);
    assert_eq!(inspection.step(&path("inner")).await.unwrap().state, Some(json!(["a"])));
    let unknown = inspection.step(&path("inner/fetch")).await;
    assert!(matches!(unknown, Err(RuntimeError::StepNotFound { .. })));
}
