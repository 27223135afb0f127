use std::sync::{Arc, Mutex};

use askgraph_runtime::{
    CancellationToken, Context, END, Ending, NodeResult, RunStatus, RuntimeError, START, Store,
    Workflow,
};
use tokio::sync::Notify;

use crate::support::*;

#[derive(Default)]
struct Workshop {
    token: Mutex<Option<CancellationToken>>,
    has_begun: Notify,
}

async fn toil(_: &Trail, workshop: &Workshop, ctx: &Context) -> NodeResult<Trail> {
    *workshop.token.lock().unwrap() = Some(ctx.cancellation());
    workshop.has_begun.notify_one();
    ctx.cancellation().cancelled().await;
    Err("gave up".into())
}

#[tokio::test]
async fn a_cancel_from_any_store_reaches_work_inside_a_subgraph_and_takes_no_error_edge() {
    let inner = Workflow::<Trail, Workshop>::builder().node("toil", toil).on_error(
        "toil",
        END,
        |_, _, _| Some("handled".into()),
    );
    let inner = inner.chain([START, "toil", END]).build().unwrap();
    let builder =
        Workflow::builder().pure("a", |_, _| Ok("a".to_owned())).subgraph("inner", &inner);
    let flow = builder.chain([START, "a", "inner", END]).build().unwrap();
    let (place, store) = new_store().await;
    for canceller in [&store, &Store::open(&place.file).await.unwrap()] {
        let workshop = Arc::new(Workshop::default());
        let run = flow.run(workshop.clone(), ()).store(&store).start(Trail::default());
        workshop.has_begun.notified().await;
        canceller.cancel(run.id()).await.unwrap();
        assert!(workshop.token.lock().unwrap().as_ref().unwrap().is_cancelled());
        let outcome = run.outcome().await.unwrap();
        assert_eq!((outcome.state.text(), outcome.ending), ("a".into(), Ending::Cancelled));
        assert_eq!(paths(&store, outcome.run_id).await, "a");
        assert_eq!(
            flow.replay(&store, outcome.run_id, &workshop).await.unwrap().divergence(),
            None
        );
    }
}

#[tokio::test]
async fn a_busy_loop_with_no_store_is_cancelled_by_its_handle() {
    let builder = Flow::builder().pure("spin", says("")).edge(START, "spin");
    let run = builder
        .retry_or("spin", "spin", u32::MAX, END)
        .build()
        .unwrap()
        .run((), World::new())
        .start(Trail::default());
    tokio::task::yield_now().await;
    run.cancel();
    assert_eq!(run.outcome().await.unwrap().ending, Ending::Cancelled);
}

#[tokio::test]
async fn a_paused_run_is_cancelled_for_good_and_a_finished_one_is_not() {
    let (flow, store) = (
        chain(with_gate(Flow::builder().pure("a", says("a")), "ask"), &["a", "ask"]),
        Store::in_memory(),
    );
    let id = run(&flow, &store).await.run_id;
    store.cancel(id).await.unwrap();
    store.cancel(id).await.unwrap();
    assert_eq!(store.state::<Trail>(id).await.unwrap().text(), "a");
    let late = flow.run((), World::new()).store(&store).resume(id, 1).await;
    assert!(matches!(late, Err(RuntimeError::RunEnded { status: RunStatus::Cancelled, .. })));

    let id = run(&flow, &store).await.run_id;
    answer(&flow, &store, id, 1).await;
    assert!(matches!(store.cancel(id).await, Err(RuntimeError::RunEnded { .. })));
}
