use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use askgraph_runtime::{
    Context, END, Ending, Jump, JumpResult, NodeResult, RuntimeError, START, State, Store, Workflow,
};
use serde::{Deserialize, Serialize};
use tokio::sync::Barrier;

use crate::support::*;

#[tokio::test]
async fn a_run_needs_no_store() {
    let flow = chain(Flow::builder().pure("a", says("a")).node("b", fetch), &["a", "b"]);
    let run = flow.run((), World::new()).start(Trail::default());
    assert!(matches!(run.events(), Err(RuntimeError::NoStore)));
    let outcome = run.outcome().await.unwrap();
    assert_eq!((outcome.state.text().as_str(), outcome.ending), ("a B", Ending::Finished));
}

#[tokio::test]
async fn a_node_jumps_to_a_declared_target_with_an_update() {
    async fn again(trail: &Trail, _: &(), ctx: &Context<World>) -> JumpResult<Trail> {
        Ok(Jump::to(if trail.0.len() < 3 { "pick" } else { END }, call(ctx, "again").await?))
    }
    let flow = |target: &'static str| {
        let builder = Flow::builder()
            .pure_jump("pick", ["again", END], move |_, _| Ok(Jump::to(target, "pick".into())));
        builder
            .jump("again", ["pick", END], again)
            .retry("again", "pick", 5)
            .edge(START, "pick")
            .build()
            .unwrap()
    };
    let store = Store::in_memory();
    let outcome = run(&flow("again"), &store).await;
    assert_eq!(outcome.state.text(), "pick AGAIN pick AGAIN");
    check_record(&flow("again"), &store, &outcome).await;
    assert_eq!(
        flow(END).replay(&store, outcome.run_id, &()).await.unwrap().diverged_at().unwrap(),
        "pick"
    );
    let astray = run(&flow("nowhere"), &store).await;
    assert_eq!(failure(&astray), "pick: the node chose `nowhere`, which is not a declared target");
}

#[tokio::test]
async fn a_router_picks_several_branches_and_a_deferred_node_sees_them_all() {
    let mut builder = Flow::builder().pure("sum", |trail, _| Ok(format!("({})", trail.text())));
    for name in ["a", "b", "c"] {
        builder = builder.node(name, fetch).edge(name, END);
    }
    let builder = builder.route_many(START, ["sum", "a", "b", "c"], |_, _| vec!["c", "sum", "a"]);
    let (flow, store) =
        (builder.defer("sum").edge("sum", END).build().unwrap(), Store::in_memory());
    let outcome = run(&flow, &store).await;
    assert_eq!(outcome.state.text(), "A C (A C)");
    check_record(&flow, &store, &outcome).await;
}

#[tokio::test]
async fn the_tasks_of_a_fan_out_run_at_the_same_time() {
    async fn meet(_: &Trail, _: &(), item: u32, ctx: &Context<Barrier>) -> NodeResult<Trail> {
        ctx.effect("meet", &item, async |barrier| barrier.wait().await.is_leader()).await?;
        Ok(item.to_string())
    }
    let flow = Workflow::builder().fan_out("each", |_, _| vec![7, 8, 9], meet);
    let flow = flow.edge(START, "each").edge("each", END).build().unwrap();
    let (_folder, store) = new_store().await;
    let run = flow.run((), Barrier::new(3)).store(&store).start(Trail::default());
    assert_eq!(run.outcome().await.unwrap().state.text(), "7 8 9");
}

#[tokio::test]
async fn errors_and_panics_fail_their_own_run_and_name_the_node() {
    async fn explode(_: &Trail, _: &(), _: &Context<World>) -> NodeResult<Trail> {
        panic!("async boom")
    }
    let base = || Flow::builder().pure("a", says("a"));
    let cases = [
        (base().pure("b", |_, _| Err("no luck".into())), "no luck"),
        (base().pure("b", |_, _| panic!("boom")), "panicked: boom"),
        (base().reading("b", explode), "panicked: async boom"),
        (base().pure("b", says("poison")), "the reducer panicked"),
    ];
    let (_folder, store) = new_store().await;
    for (builder, expected) in cases {
        let flow = chain(builder, &["a", "b"]);
        let outcome = run(&flow, &store).await;
        let Ending::Failed { node, message, .. } = &outcome.ending else { panic!("{outcome:?}") };
        assert!(node == "b" && message.starts_with(expected), "{node}: {message}");
        assert_eq!(store.state::<Trail>(outcome.run_id).await.unwrap().text(), "a");
        assert_eq!(flow.replay(&store, outcome.run_id, &()).await.unwrap().divergence(), None);
        assert_eq!(store.ending(outcome.run_id).await.unwrap(), Some(outcome.ending));
    }
    assert_eq!(run(&chain(base(), &["a"]), &store).await.ending, Ending::Finished);
}

#[tokio::test]
async fn a_failing_task_keeps_its_siblings_and_the_first_failure_is_reported() {
    let task = |_: &Trail, _: &(), item: u32| match item % 2 {
        0 => Ok(item.to_string()),
        _ => Err(format!("{item} is odd").into()),
    };
    let flow =
        chain(Flow::builder().pure_fan_out("each", |_, _| vec![0, 1, 2, 3], task), &["each"]);
    let (_folder, store) = new_store().await;
    let outcome = run(&flow, &store).await;
    assert!(matches!(outcome.ending, Ending::Failed { message, .. } if message == "1 is odd"));
    assert_eq!(store.steps(outcome.run_id).await.unwrap().len(), 2);
    assert_eq!(flow.replay(&store, outcome.run_id, &()).await.unwrap().divergence(), None);
}

#[tokio::test]
async fn steps_and_fan_outs_do_not_clone_the_state() {
    static CLONES: AtomicUsize = AtomicUsize::new(0);
    #[derive(Serialize, Deserialize)]
    struct Sum(u32);
    impl Clone for Sum {
        fn clone(&self) -> Self {
            CLONES.fetch_add(1, Ordering::Relaxed);
            Self(self.0)
        }
    }
    impl State for Sum {
        type Update = u32;
        fn apply(&mut self, amount: u32) {
            self.0 += amount;
        }
    }
    let flow = Workflow::<Sum>::builder()
        .pure("one", |_, _| Ok(1))
        .pure_fan_out("each", |_, _| vec![1, 2], |_, _, item| Ok(item))
        .edge(START, "one")
        .edge("one", "each")
        .retry_or("each", "one", 9, END);
    let (_folder, store) = new_store().await;
    let run = flow.build().unwrap().run((), Arc::new(())).store(&store).start(Sum(0));
    assert_eq!(run.outcome().await.unwrap().state.0, 40);
    assert_eq!(CLONES.load(Ordering::Relaxed), 0);
}
