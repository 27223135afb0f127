use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use askgraph_runtime::{
    Context, END, Event, EventKind, NodeResult, RetryPolicy, START, State, Store, Workflow,
};
use serde_json::json;

use crate::support::*;

async fn talk(_: &Trail, _: &(), ctx: &Context<World>) -> NodeResult<Trail> {
    if ctx.attempt() == 1 {
        return Err("ahem".into());
    }
    ctx.emit("progress", &50)?;
    ctx.emit_chunk("reply", "hel")?;
    call(ctx, "talk").await
}

fn flow() -> Flow {
    let retry = RetryPolicy::attempts(2).backoff(Duration::ZERO, 1.0);
    chain(
        Flow::builder().pure("a", says("a")).node("talk", talk).retry_policy("talk", retry),
        &["a", "talk"],
    )
}

#[tokio::test]
async fn every_kind_of_event_is_saved_and_a_reader_rejoins_after_any_of_them() {
    let (_place, store) = new_store().await;
    let run = flow().run((), World::new()).store(&store).announce_tasks().start(Trail::default());
    let events = drain(run.events().unwrap()).await;
    let json = serde_json::to_value(&events).unwrap();
    let types: Vec<_> =
        json.as_array().unwrap().iter().map(|event| event["type"].as_str().unwrap()).collect();
    assert_eq!(
        types.join(" "),
        "run_started task_started step_finished task_started task_failed task_started custom chunk step_finished run_stopped"
    );
    assert_eq!(
        (&json[6]["data"], &json[7]["text"], &json[8]["update"]),
        (&json!(50), &json!("hel"), &json!("TALK"))
    );
    assert_eq!(serde_json::from_value::<Vec<Event>>(json).unwrap(), events);
    for (heard, event) in (1..).zip(&events) {
        assert_eq!(drain(store.events(run.id(), event.seq)).await, events[heard..]);
    }
    assert_eq!(drain(store.events(run.id(), u64::MAX)).await, []);
}

#[tokio::test]
async fn another_process_follows_the_events_and_states_of_a_running_run() {
    let ((place, store), world) = (new_store().await, Arc::new(World::holding("talk")));
    let other = Store::open(&place.file).await.unwrap();
    let id = flow().run((), world.clone()).store(&store).start(Trail::default()).id();
    world.is_holding.notified().await;
    let (mut events, mut states) = (other.events(id, 0), other.states::<Trail>(id, 0));
    while !matches!(events.next().await.unwrap().unwrap().kind, EventKind::Chunk { .. }) {}
    assert_eq!(states.next().await.unwrap().unwrap().state.text(), "a");
    world.release();
    assert_eq!(states.next().await.unwrap().unwrap().state.text(), "a TALK");
    assert!(states.next().await.unwrap().is_none());
    assert_eq!(drain(events).await.len(), 2);
}

#[tokio::test]
async fn the_history_of_a_loop_around_parallel_branches_takes_linear_work() {
    static APPLIED: AtomicUsize = AtomicUsize::new(0);
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Count(usize);
    impl State for Count {
        type Update = ();
        fn apply(&mut self, (): ()) {
            APPLIED.fetch_add(1, Ordering::Relaxed);
            self.0 += 1;
        }
    }
    let builder = Workflow::<Count>::builder().pure("think", |_, _| Ok(())).pure_fan_out(
        "act",
        |_, _| vec![(); 2],
        |_, _, ()| Ok(()),
    );
    let flow =
        builder.chain([START, "think", "act"]).retry_or("act", "think", 59, END).build().unwrap();
    let store = Store::in_memory();
    let id = flow.run((), ()).store(&store).start(Count(0)).outcome().await.unwrap().run_id;
    let (mut states, mut last) = (store.states::<Count>(id, 0), 0);
    while let Some(step) = states.next().await.unwrap() {
        last = step.state.0;
    }
    assert_eq!(last, 179);
    assert!(APPLIED.load(Ordering::Relaxed) <= 3 * 180);
}
