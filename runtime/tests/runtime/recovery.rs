use std::path::Path;
use std::sync::Arc;

use askgraph_runtime::{Context, NodeResult, RunId, RunStatus, RuntimeError, Store};
use tokio::runtime::Runtime;

use crate::support::*;

async fn pay_twice(_: &Trail, _: &(), ctx: &Context<World>) -> NodeResult<Trail> {
    Ok(format!("{}+{}", call(ctx, "deposit").await?, call(ctx, "rest").await?))
}

fn flow() -> Flow {
    chain(Flow::builder().reading("look", fetch).node("pay", pay_twice), &["look", "pay"])
}

/// Drops a whole async runtime, with its store, while the second payment is in flight.
fn crash(file: &Path) -> RunId {
    Runtime::new().unwrap().block_on(async {
        let store = Store::open(file).await.unwrap();
        let world = Arc::new(World::holding("rest"));
        let run = flow().run((), world.clone()).store(&store).scope("old").start(Trail::default());
        world.is_holding.notified().await;
        run.id()
    })
}

fn calls_after_recovery(scope: Option<&str>) -> Vec<String> {
    let (_folder, file) = new_file();
    let id = crash(&file);
    Runtime::new().unwrap().block_on(async {
        let store = Store::open(&file).await.unwrap();
        assert_eq!(store.run(id).await.unwrap().status, RunStatus::Interrupted);
        assert_eq!(store.state::<Trail>(id).await.unwrap().text(), "LOOK");
        assert_eq!(flow().replay(&store, id, &()).await.unwrap().divergence(), None);

        let world = Arc::new(World::new());
        let launch = || flow().run((), world.clone()).store(&store);
        assert!(matches!(launch().resume(id, 1).await, Err(RuntimeError::NotPaused(_))));
        let launch = scope.map_or_else(launch, |scope| launch().scope(scope));
        let outcome = launch.recover(id).await.unwrap().outcome().await.unwrap();
        assert_eq!(outcome.state.text(), "LOOK DEPOSIT+REST");
        assert_eq!(flow().replay(&store, id, &()).await.unwrap().divergence(), None);
        world.calls()
    })
}

#[test]
fn recovery_repeats_only_the_effect_that_was_in_flight() {
    assert_eq!(calls_after_recovery(None), ["rest"]);
}

#[test]
fn effects_from_another_scope_are_not_reused() {
    assert_eq!(calls_after_recovery(Some("new")), ["deposit", "rest"]);
}

#[tokio::test]
async fn a_run_with_a_live_owner_cannot_be_taken_over() {
    let (place, store) = new_store().await;
    let world = Arc::new(World::holding("rest"));
    let run = flow().run((), world.clone()).store(&store).start(Trail::default());
    world.is_holding.notified().await;
    for store in [&store, &Store::open(&place.file).await.unwrap()] {
        let attempt = flow().run((), World::new()).store(store).recover(run.id()).await;
        assert!(matches!(attempt, Err(RuntimeError::OwnerAlive(_))));
    }
    world.release();
    assert_eq!(run.outcome().await.unwrap().state.text(), "LOOK DEPOSIT+REST");
}

#[test]
fn a_run_that_keeps_killing_its_process_is_no_longer_offered_for_recovery() {
    let (_folder, file) = new_file();
    let id = crash(&file);
    let recover_and_crash = || {
        Runtime::new().unwrap().block_on(async {
            let (store, world) =
                (Store::open(&file).await.unwrap(), Arc::new(World::holding("rest")));
            let offered = store.interrupted().await.unwrap().len();
            flow().run((), world.clone()).store(&store).recover(id).await.unwrap();
            world.is_holding.notified().await;
            offered
        })
    };
    assert_eq!([(); 4].map(|()| recover_and_crash()), [1, 1, 1, 0]);
}

#[tokio::test]
async fn a_failed_run_is_retried_without_its_finished_branches() {
    async fn task(_: &Trail, _: &(), item: &str, ctx: &Context<World>) -> NodeResult<Trail> {
        let result = call(ctx, &format!("{item}{}", ctx.attempt())).await?;
        if result == "B1" { Err("down".into()) } else { Ok(result) }
    }
    let flow = chain(Flow::builder().fan_out("each", |_, _| vec!["a", "b", "c"], task), &["each"]);
    let (store, world) = (Store::in_memory(), Arc::new(World::new()));
    let failed = run(&flow, &store).await;
    assert_eq!(failure(&failed), "each[1]: down");
    let retry = || flow.run((), world.clone()).store(&store).retry(failed.run_id);
    let outcome = done(retry().await).await;
    assert_eq!((outcome.state.text(), world.calls()), ("A1 B2 C1".into(), vec!["b2".into()]));
    check_record(&flow, &store, &outcome).await;
    assert!(matches!(retry().await, Err(RuntimeError::NotFailed { .. })));
}
