use std::sync::Arc;

use askgraph_runtime::{END, Ending, Fork, RuntimeError, START, Store};
use serde_json::json;

use crate::support::*;

fn review(last_word: &'static str) -> Flow {
    let builder =
        with_gate(Flow::builder().node("draft", fetch), "ask").pure("sign", says(last_word));
    chain(builder, &["draft", "ask", "sign"])
}

fn around(inner: &Flow) -> Flow {
    chain(Flow::builder().pure("a", says("a")).subgraph("review", inner), &["a", "review"])
}

#[tokio::test]
async fn a_subgraph_pauses_resumes_and_replays_under_its_own_paths() {
    let (flow, (_place, store)) = (around(&review("signed")), new_store().await);
    let paused = run(&flow, &store).await;
    let (id, gate) = (paused.run_id, &paused.ending.gates()[0]);
    assert_eq!((&gate.path, &gate.prompt), (&path("review/ask"), &json!("a REVIEW/DRAFT")));

    let world = Arc::new(World::new());
    let outcome = done(flow.run((), world.clone()).store(&store).resume(id, 1).await).await;
    assert_eq!((outcome.state.text(), world.calls().len()), ("a REVIEW/DRAFT 1 signed".into(), 0));
    assert_eq!(paths(&store, id).await, "a review/draft review/ask review/sign review");
    assert_eq!(
        store.state_after::<Trail>(id, &path("review/ask")).await.unwrap().text(),
        "a REVIEW/DRAFT 1"
    );
    check_record(&flow, &store, &outcome).await;
    let replay = around(&review("changed")).replay(&store, id, &()).await.unwrap();
    assert_eq!(replay.diverged_at().unwrap(), "review/sign");
}

#[tokio::test]
async fn each_item_has_its_own_state_and_its_own_gate() {
    let items = |_: &Trail, _: &()| vec![Trail(vec!["x".into()]), Trail(vec!["y".into()])];
    let builder = Flow::builder()
        .subgraph_fan_out("each", &review("."), items, |it| format!("({})", it.text()));
    let (flow, store) = (chain(builder, &["each"]), Store::in_memory());
    let (id, launch) =
        (run(&flow, &store).await.run_id, || flow.run((), World::new()).store(&store));
    let answers = [(path("each[1]/ask"), 2), (path("each[0]/ask"), 1)];
    let outcome = done(launch().resume_many(id, answers).await).await;
    assert_eq!(outcome.state.text(), "(x EACH[0]/DRAFT 1 .) (y EACH[1]/DRAFT 2 .)");
    assert_eq!(
        store.state_after::<Trail>(id, &path("each[1]/draft")).await.unwrap().text(),
        "y EACH[1]/DRAFT"
    );

    let fork =
        done(launch().fork(Fork::after(id, path("each[1]/sign")).edit(json!(["edited"]))).await)
            .await;
    assert!(fork.state.text().ends_with("(edited)"), "{:?}", fork.state);
    check_record(&flow, &store, &fork).await;
}

#[tokio::test]
async fn a_failure_inside_is_named_or_takes_the_error_edge_outside() {
    let inner = chain(
        Flow::builder().pure("ok", says("ok")).pure("bad", |_, _| Err("no".into())),
        &["ok", "bad"],
    );
    let store = Store::in_memory();
    let failed = run(&around(&inner), &store).await;
    assert_eq!(failure(&failed), "review/bad: no");
    check_record(&around(&inner), &store, &failed).await;

    let builder = Flow::builder()
        .subgraph("try", &inner)
        .on_error("try", END, |_, _, fault| Some(fault.to_string()));
    let guarded = chain(builder, &["try"]);
    let handled = run(&guarded, &store).await;
    assert_eq!((handled.state.text(), &handled.ending), ("no".into(), &Ending::Finished));
    check_record(&guarded, &store, &handled).await;
}

#[tokio::test]
async fn breakpoints_and_graph_checks_reach_inside() {
    let (flow, store) = (around(&review("signed")), Store::in_memory());
    let launch = flow.run((), World::new()).store(&store).break_before("review/draft");
    let held = launch.start(Trail::default()).outcome().await.unwrap();
    assert!(matches!(&held.ending, Ending::Paused(it) if it.breakpoints == [path("review/draft")]));
    done(flow.run((), World::new()).store(&store).proceed(held.run_id).await).await;

    let without_draft =
        around(&with_gate(Flow::builder(), "ask").chain([START, "ask", END]).build().unwrap());
    assert_ne!(without_draft.fingerprint(), flow.fingerprint());
    let error =
        without_draft.run((), World::new()).store(&store).resume(held.run_id, 1).await.unwrap_err();
    assert!(
        matches!(&error, RuntimeError::GraphChanged { reason, .. } if reason.contains("review/draft"))
    );
}
