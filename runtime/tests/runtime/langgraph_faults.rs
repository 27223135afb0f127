//! One test for each row of the table of faults in `docs/reference/from-langgraph.md`.

use std::sync::Arc;
use std::time::Duration;

use askgraph_runtime::{
    Context, END, Ending, EventKind, Fault, Fork, NodeResult, RetryPolicy, RuntimeError, START,
    Store,
};

use crate::support::*;

fn gated(gate: &str) -> Flow {
    chain(with_gate(Flow::builder().node("pay", fetch), gate), &["pay", gate])
}

fn looping(steps: u32) -> Flow {
    let builder = Flow::builder().pure("say", |_, _| Ok("x".repeat(1000))).edge(START, "say");
    builder.retry_or("say", "say", steps - 1, END).build().unwrap()
}

#[tokio::test]
async fn a_megabyte_of_messages_takes_under_two_on_disk() {
    let (place, store) = new_store().await;
    run(&looping(1000), &store).await;
    store.close().await;
    assert!(place.file.metadata().unwrap().len() < 1_800_000);
}

#[tokio::test]
async fn resuming_runs_nothing_again() {
    let (flow, store, world) = (gated("ask"), Store::in_memory(), Arc::new(World::new()));
    let launch = || flow.run((), world.clone()).store(&store);
    let id = launch().start(Trail::default()).outcome().await.unwrap().run_id;
    done(launch().resume(id, 1).await).await;
    assert_eq!(world.calls(), ["pay"]);
}

#[tokio::test]
async fn a_second_answer_and_an_unknown_gate_are_refused_and_a_fork_takes_the_other_answer() {
    let builder = with_gate(with_gate(Flow::builder().node("pay", fetch), "ask"), "next");
    let (flow, store) = (chain(builder, &["pay", "ask", "next"]), Store::in_memory());
    let (id, launch) =
        (run(&flow, &store).await.run_id, || flow.run((), World::new()).store(&store));
    let send = |gate, digit| launch().answering(path(gate)).resume(id, digit);
    assert!(matches!(send("asc", 1).await, Err(RuntimeError::NoSuchGate { .. })));
    done(send("ask", 1).await).await;
    assert!(matches!(send("ask", 2).await, Err(RuntimeError::AlreadyAnswered(_))));
    let fork = done(launch().fork(Fork::after(id, path("pay"))).await).await.run_id;
    assert_eq!(answer(&flow, &store, fork, 2).await.state.text(), "PAY 2");
}

#[tokio::test]
async fn resuming_at_a_renamed_gate_is_refused_with_the_reason() {
    let store = Store::in_memory();
    let id = run(&gated("ask"), &store).await.run_id;
    let error =
        gated("confirm").run((), World::new()).store(&store).resume(id, 1).await.unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("no longer lead to `ask`, where it waits (the graph's shape has changed)")
    );
}

#[test]
fn the_retry_count_survives_a_restart() {
    async fn flaky(_: &Trail, _: &(), ctx: &Context<World>) -> NodeResult<Trail> {
        Err(Fault::new("busy", call(ctx, &format!("try {}", ctx.attempt())).await?).into())
    }
    let policy = RetryPolicy::attempts(4).backoff(Duration::ZERO, 1.0);
    let (flow, (_folder, file)) =
        (chain(Flow::builder().node("a", flaky).retry_policy("a", policy), &["a"]), new_file());
    let id = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let (store, world) = (Store::open(&file).await.unwrap(), Arc::new(World::holding("try 3")));
        let id = flow.run((), world.clone()).store(&store).start(Trail::default()).id();
        world.is_holding.notified().await;
        id
    });
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let (store, world) = (Store::open(&file).await.unwrap(), Arc::new(World::new()));
        let outcome = done(flow.run((), world.clone()).store(&store).recover(id).await).await;
        assert_eq!(
            (failure(&outcome), world.calls()),
            ("a: TRY 4".into(), vec!["try 3".into(), "try 4".into()])
        );
    });
}

#[tokio::test]
async fn a_fast_branch_passes_a_slow_one_and_their_join_fires_once() {
    let builder = ["slow", "fast", "faster", "join"]
        .iter()
        .fold(Flow::builder(), |it, name| it.node(name, fetch));
    let flow = builder
        .chain([START, "slow", "join", END])
        .chain([START, "fast", "faster", "join"])
        .build()
        .unwrap();
    let (store, world) = (Store::in_memory(), Arc::new(World::holding("slow")));
    let run = flow.run((), world.clone()).store(&store).start(Trail::default());
    let mut states = store.states::<Trail>(run.id(), 0);
    while states.next().await.unwrap().unwrap().path != path("faster") {}
    world.release();
    assert_eq!(run.outcome().await.unwrap().state.text(), "SLOW FAST FASTER JOIN");
}

#[tokio::test]
async fn a_paused_reader_holds_up_neither_its_run_nor_the_writer() {
    let (_place, store) = new_store().await;
    let long = looping(2000).run((), World::new()).store(&store).start(Trail::default());
    let mut history = store.states::<Trail>(long.id(), 0);
    history.next().await.unwrap();
    assert_eq!(long.outcome().await.unwrap().ending, Ending::Finished);
    assert_eq!(run(&looping(3), &store).await.ending, Ending::Finished);
    store.vacuum().await.unwrap();
    assert_eq!(history.next().await.unwrap().unwrap().state.0.len(), 2);
}

#[tokio::test]
async fn cancelling_keeps_what_was_streamed() {
    async fn talk(_: &Trail, _: &(), ctx: &Context<World>) -> NodeResult<Trail> {
        ctx.emit_chunk("reply", "half a")?;
        call(ctx, "rest").await
    }
    let ((_place, store), world) = (new_store().await, Arc::new(World::holding("rest")));
    let flow = chain(Flow::builder().reading("talk", talk), &["talk"]);
    let id = flow.run((), world.clone()).store(&store).start(Trail::default()).id();
    world.is_holding.notified().await;
    store.cancel(id).await.unwrap();
    let kinds: Vec<_> =
        drain(store.events(id, 1)).await.into_iter().map(|event| event.kind).collect();
    assert!(
        matches!(&kinds[..], [EventKind::Chunk { text, .. }, EventKind::RunStopped { ending: Ending::Cancelled }] if text == "half a")
    );
}

#[tokio::test]
async fn a_long_call_is_not_taken_over_and_a_repeat_would_carry_the_same_key() {
    async fn charge(_: &Trail, _: &(), ctx: &Context<World>) -> NodeResult<Trail> {
        call(ctx, "long").await?;
        Ok(ctx.idempotency_key())
    }
    let ((place, store), world) = (new_store().await, Arc::new(World::holding("long")));
    let (flow, other) = (
        chain(Flow::builder().node("charge", charge), &["charge"]),
        Store::open(&place.file).await.unwrap(),
    );
    let first = flow.run((), world.clone()).store(&store).start(Trail::default());
    let (id, take_over) = (first.id(), |id| flow.run((), World::new()).store(&other).recover(id));
    world.is_holding.notified().await;
    assert!(matches!(take_over(id).await, Err(RuntimeError::OwnerAlive(_))));

    // As if the first owner had been given up for dead.
    sql(&place.file, "UPDATE runs SET owner = NULL").await;
    assert_eq!(done(take_over(id).await).await.state.text(), format!("{id}/charge"));
    world.release();
    assert!(matches!(first.outcome().await, Err(RuntimeError::TakenOver(_))));
    assert_eq!(paths(&store, id).await, "charge");
}
