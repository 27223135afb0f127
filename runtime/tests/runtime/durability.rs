use std::sync::Arc;

use askgraph_runtime::backend::SqliteBackend;
use askgraph_runtime::{
    Context, END, Ending, EventKind, NodeResult, RunStatus, RuntimeError, START, Store, Workflow,
};

use crate::support::*;

fn flow() -> Flow {
    let builder = Flow::builder().pure("a", says("a")).reading("b", fetch).node("c", fetch);
    chain(builder, &["a", "b", "c"])
}

#[tokio::test]
async fn an_announced_step_can_be_read_by_another_store() {
    let (place, store) = new_store().await;
    let other = Store::open(&place.file).await.unwrap();
    let run = flow().run((), World::new()).store(&store).start(Trail::default());
    let (id, mut events) = (run.id(), run.events().unwrap());
    let mut announced = 0;
    while let Some(event) = events.next().await.unwrap() {
        if let EventKind::StepFinished { path, .. } = event.kind {
            let steps = other.steps(id).await.unwrap();
            assert!(steps.iter().any(|step| step.path == path && step.seq == event.seq));
            announced += 1;
        }
    }
    assert_eq!(announced, 3);
}

#[tokio::test]
async fn a_mutating_node_starts_only_when_earlier_steps_are_saved() {
    async fn count(_: &Trail, _: &(), ctx: &Context<Store>) -> NodeResult<Trail> {
        let saved = async |store: Arc<Store>| paths(&store, ctx.run_id()).await;
        Ok(ctx.effect("look", &(), saved).await?)
    }
    let builder = Workflow::builder().pure("a", says("first")).node("b", count);
    let flow = builder.edge(START, "a").edge("a", "b").edge("b", END).build().unwrap();
    let (_folder, store) = new_store().await;
    let run = flow.run((), store.clone()).store(&store).start(Trail::default());
    assert_eq!(run.outcome().await.unwrap().state.text(), "first a");
}

#[tokio::test]
async fn a_run_outlives_its_caller_and_close_waits_for_it() {
    let (place, store) = new_store().await;
    let id = flow().run((), World::new()).store(&store).start(Trail::default()).id();
    store.close().await;
    assert!(matches!(store.run(id).await, Err(RuntimeError::StoreClosed)));
    let late = flow().run((), World::new()).store(&store).start(Trail::default());
    assert!(matches!(late.outcome().await, Err(RuntimeError::StoreClosed)));

    let store = Store::open(&place.file).await.unwrap();
    assert_eq!(store.run(id).await.unwrap().status, RunStatus::Finished);
}

#[tokio::test]
async fn a_failed_commit_stops_one_run_and_harms_no_other() {
    let (place, store) = new_store().await;
    let refuse = "CREATE TRIGGER refuse BEFORE INSERT ON log
        WHEN NEW.label = 'doomed' BEGIN SELECT raise(ABORT, 'no room'); END";
    sql(&place.file, refuse).await;
    let builder = Flow::builder().node("a", fetch).node("b", fetch).pure("doomed", says("d"));
    let doomed = chain(builder, &["a", "doomed", "b"]);
    let world = Arc::new(World::new());
    let start = |flow: &Flow, world| flow.run((), world).store(&store).start(Trail::default());
    let victim = start(&doomed, world.clone());
    let others: Vec<_> = (0..20).map(|_| start(&flow(), Arc::new(World::new()))).collect();

    let id = victim.id();
    assert!(victim.outcome().await.unwrap_err().to_string().contains("no room"));
    assert_eq!(world.calls(), ["a"]);
    for other in others {
        assert_eq!(other.outcome().await.unwrap().ending, Ending::Finished);
    }
    assert_eq!(store.run(id).await.unwrap().status, RunStatus::Interrupted);
    sql(&place.file, "DROP TRIGGER refuse").await;
    let recovered = doomed.run((), World::new()).store(&store).recover(id).await.unwrap();
    assert_eq!(recovered.outcome().await.unwrap().state.text(), "A d B");
}

#[tokio::test]
async fn a_former_owner_cannot_append() {
    let (place, store) = new_store().await;
    let world = Arc::new(World::holding("c"));
    let run = flow().run((), world.clone()).store(&store).start(Trail::default());
    let id = run.id();
    world.is_holding.notified().await;
    sql(&place.file, "UPDATE runs SET epoch = epoch + 1").await;
    world.release();
    assert!(matches!(run.outcome().await, Err(RuntimeError::TakenOver(_))));
    assert_eq!(paths(&store, id).await, "a b");
}

#[tokio::test]
async fn a_full_disk_is_named_harms_no_other_run_and_the_run_recovers() {
    let (_folder, file) = new_file();
    let backend = SqliteBackend::open(&file).await.unwrap();
    backend.limit_size(256 << 10).await.unwrap();
    let store = Store::with_backend(backend, None).await.unwrap();
    let builder = Flow::builder().node("a", fetch).pure("huge", |_, _| Ok("x".repeat(1 << 20)));
    let huge = chain(builder.node("b", fetch), &["a", "huge", "b"]);
    let (earlier, world) = (run(&flow(), &store).await, Arc::new(World::new()));
    let victim = huge.run((), world.clone()).store(&store).start(Trail::default());
    let beside = flow().run((), World::new()).store(&store).start(Trail::default());

    let id = victim.id();
    assert!(matches!(victim.outcome().await, Err(RuntimeError::StoreFull)));
    check_record(&flow(), &store, &beside.outcome().await.unwrap()).await;
    check_record(&flow(), &store, &earlier).await;
    assert_eq!(world.calls(), ["a"]);

    let roomy = Store::open(&file).await.unwrap();
    assert_eq!(roomy.interrupted().await.unwrap()[0].id, id);
    let recovered = done(huge.run((), world.clone()).store(&roomy).recover(id).await).await;
    assert_eq!((recovered.ending, world.calls()), (Ending::Finished, vec!["a".into(), "b".into()]));
}
