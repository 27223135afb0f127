use std::sync::Arc;

use askgraph_runtime::{
    Attachment, Context, END, Fork, NodeResult, RunExport, RunFilter, RuntimeError, START, State,
    StepPath, Store, Workflow,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::*;

async fn echo(trail: &Trail, _: &(), ctx: &Context<World>) -> NodeResult<Trail> {
    call(ctx, &trail.text()).await
}

fn flow() -> Flow {
    let builder = with_gate(Flow::builder().pure("a", says("a")), "ask")
        .node("pay", fetch)
        .node("echo", echo);
    chain(builder, &["a", "ask", "pay", "echo"])
}

#[tokio::test]
async fn a_fork_asks_again_and_repeats_only_the_effects_that_differ() {
    let (flow, (_place, store)) = (flow(), new_store().await);
    let launch = flow
        .run((), World::new())
        .store(&store)
        .thread("chat")
        .attach("file", Attachment::new("x"));
    let origin = launch.start(Trail::default()).outcome().await.unwrap().run_id;
    answer(&flow, &store, origin, 1).await;
    let before = store.export(origin).await.unwrap().to_bytes();

    let after_a = || Fork::after(origin, path("a"));
    for (fork, scope, calls) in [
        (after_a(), "", vec!["a 2 PAY"]),
        (after_a().reusing(|_| false), "", vec!["pay", "a 2 PAY"]),
        (after_a(), "other rights", vec!["pay", "a 2 PAY"]),
    ] {
        let world = Arc::new(World::new());
        let launch = || flow.run((), world.clone()).store(&store);
        let id = done(launch().scope(scope).fork(fork).await).await.run_id;
        let outcome = done(launch().resume(id, 2).await).await;
        assert_eq!(outcome.state.text(), "a 2 PAY A 2 PAY");
        assert_eq!(world.calls(), calls);
        assert_eq!(store.steps(id).await.unwrap()[2].effects[0].reused, calls.len() == 1);
        let record = store.run(id).await.unwrap();
        assert_eq!(
            (record.forked_from.unwrap().run, record.thread.unwrap()),
            (origin, "chat".into())
        );
        assert!(store.attachment(id, "file").await.unwrap().is_some());
        check_record(&flow, &store, &outcome).await;

        let steps = store.diff_runs(origin, id).await.unwrap();
        assert_eq!(Vec::from_iter(steps.iter().map(|it| it.path.to_string())), ["ask", "echo"]);
        let states =
            store.diff_states::<Trail>((origin, &path("a")), (id, &path("ask"))).await.unwrap();
        assert_eq!(json!(states), json!([{"at": "/1", "right": "2"}]));
    }
    assert_eq!(store.export(origin).await.unwrap().to_bytes(), before);
}

#[tokio::test]
async fn an_edit_steers_the_router_and_one_that_does_not_fit_leaves_no_run() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Bill {
        total: u32,
    }
    impl State for Bill {
        type Update = u32;
        fn apply(&mut self, amount: u32) {
            self.total += amount;
        }
    }
    let builder =
        Workflow::<Bill>::builder().pure("price", |_, _| Ok(10)).pure("ship", |_, _| Ok(5));
    let builder =
        builder.route("price", ["ship", END], |bill, _| if bill.total < 50 { "ship" } else { END });
    let (flow, store) =
        (builder.edge(START, "price").edge("ship", END).build().unwrap(), Store::in_memory());
    let launch = || flow.run((), ()).store(&store);
    let origin = launch().start(Bill { total: 0 }).outcome().await.unwrap().run_id;
    for (step, total) in [(StepPath::start(), 70), (path("price"), 60), (path("ship"), 60)] {
        let fork = |edit| launch().fork(Fork::after(origin, step.clone()).edit(edit));
        for misfit in [json!({"totl": 1}), json!({"total": "many"})] {
            assert!(matches!(fork(misfit).await, Err(RuntimeError::InvalidEdit(_))));
        }
        let outcome = done(fork(json!({"total": 60})).await).await;
        let replay = flow.replay(&store, outcome.run_id, &()).await.unwrap();
        assert_eq!(
            (outcome.state.total, replay.state.total, replay.divergence()),
            (total, total, None)
        );
        assert_eq!(store.state::<Bill>(outcome.run_id).await.unwrap().total, total);
    }
    assert_eq!(store.state_before::<Bill>(origin, &path("ship")).await.unwrap().total, 10);
    assert!(matches!(
        launch().fork(Fork::after(origin, path("nope"))).await,
        Err(RuntimeError::StepNotFound { .. })
    ));
    assert_eq!(store.runs(&RunFilter::default()).await.unwrap().len(), 4);
}

#[tokio::test]
async fn an_exported_run_replays_and_goes_on_in_another_store() {
    let (flow, (_place, store), elsewhere) = (flow(), new_store().await, Store::in_memory());
    let paused = run(&flow, &store).await;
    let bytes = store.export(paused.run_id).await.unwrap().to_bytes();
    let export = RunExport::from_bytes(&bytes).unwrap();
    assert!(elsewhere.import(&export).await.unwrap().imported);
    check_record(&flow, &elsewhere, &paused).await;
    assert_eq!(answer(&flow, &elsewhere, paused.run_id, 3).await.state.text(), "a 3 PAY A 3 PAY");
    assert!(matches!(store.import(&export).await, Err(RuntimeError::RunExists(_))));

    let text = String::from_utf8(bytes).unwrap();
    let read = |text: &str| RunExport::from_bytes(text.as_bytes()).unwrap_err();
    assert!(matches!(read(&text.replace("ask\\", "asc\\")), RuntimeError::DamagedExport(_)));
    assert!(matches!(read(&text[..text.len() / 2]), RuntimeError::DamagedExport(_)));
    assert!(matches!(
        read(&text.replace("\"version\":1", "\"version\":2")),
        RuntimeError::NewerExport { .. }
    ));
    assert!(matches!(read("a,b\n1,2"), RuntimeError::NotAnExport(_)));
}
