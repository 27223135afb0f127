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
    let (_folder, store) = new_store().await;
    let world = Arc::new(World::holding("rest"));
    let run = flow().run((), world.clone()).store(&store).start(Trail::default());
    world.is_holding.notified().await;
    for store in [&store, &Store::open(store.path()).await.unwrap()] {
        let attempt = flow().run((), World::new()).store(store).recover(run.id()).await;
        assert!(matches!(attempt, Err(RuntimeError::OwnerAlive(_))));
    }
    world.release();
    assert_eq!(run.outcome().await.unwrap().state.text(), "LOOK DEPOSIT+REST");
}
