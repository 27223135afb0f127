use std::sync::Arc;

use askgraph_runtime::{END, Ending, EventKind, OpenGate, RunStatus, RuntimeError, START, Store};

use crate::support::*;

fn nodes() -> Builder {
    with_gate(Flow::builder().node("before", fetch).node("after", fetch), "ask")
}

fn flow() -> Flow {
    chain(nodes(), &["before", "ask", "after"])
}

#[tokio::test]
async fn a_paused_run_resumes_after_the_store_is_reopened() {
    let (place, store) = new_store().await;
    let paused = run(&flow(), &store).await;
    assert_eq!(paused.ending.gates(), [OpenGate { path: path("ask"), prompt: "BEFORE".into() }]);
    store.close().await;

    let store = Store::open(&place.file).await.unwrap();
    assert_eq!(store.ending(paused.run_id).await.unwrap(), Some(paused.ending));
    assert_eq!(store.state::<Trail>(paused.run_id).await.unwrap(), paused.state);
    let world = Arc::new(World::new());
    let launch = flow().run((), world.clone()).store(&store);
    let outcome = launch.resume(paused.run_id, 7).await.unwrap().outcome().await.unwrap();
    assert_eq!(outcome.state.text(), "BEFORE 7 AFTER");
    assert_eq!(world.calls(), ["after"]);
    assert_eq!(store.steps(paused.run_id).await.unwrap()[1].answer, Some(7.into()));

    let events = drain(store.events(paused.run_id, 0)).await;
    assert!(events.is_sorted_by(|a, b| a.seq < b.seq));
    assert_eq!((events.len(), &events[3].kind), (7, &EventKind::RunResumed));
}

#[tokio::test]
async fn a_rejected_answer_leaves_the_run_paused() {
    let (_folder, store) = new_store().await;
    let id = run(&flow(), &store).await.run_id;
    let launch = || flow().run((), World::new()).store(&store);
    let error = launch().resume(id, 99).await.unwrap_err();
    assert_eq!(error.to_string(), "`ask` rejected the answer: too big");
    assert!(matches!(launch().resume(id, "one").await, Err(RuntimeError::AnswerRejected { .. })));
    assert!(matches!(launch().recover(id).await, Err(RuntimeError::NeedsAnswer(_))));
    assert_eq!(store.run(id).await.unwrap().status, RunStatus::Paused);

    assert_eq!(answer(&flow(), &store, id, 1).await.ending, Ending::Finished);
    let error = launch().resume(id, 2).await.unwrap_err();
    assert!(matches!(error, RuntimeError::RunEnded { status: RunStatus::Finished, .. }));
}

#[tokio::test(flavor = "multi_thread")]
async fn of_two_racing_answers_exactly_one_wins() {
    let (place, store) = new_store().await;
    let other = Store::open(&place.file).await.unwrap();
    for _ in 0..10 {
        let id = run(&flow(), &store).await.run_id;
        let world = Arc::new(World::holding("after"));
        let send = |store, digit| flow().run((), world.clone()).store(store).resume(id, digit);
        let (winner, digit, error) = match tokio::join!(send(&store, 1), send(&other, 2)) {
            (Ok(winner), Err(error)) => (winner, 1, error),
            (Err(error), Ok(winner)) => (winner, 2, error),
            both => panic!("{both:?}"),
        };
        assert!(matches!(error, RuntimeError::AlreadyAnswered(_)), "{error}");
        assert!(matches!(send(&store, 3).await, Err(RuntimeError::AlreadyAnswered(_))));
        world.release();
        assert_eq!(winner.outcome().await.unwrap().state.text(), format!("BEFORE {digit} AFTER"));
    }
}

#[tokio::test]
async fn retry_counts_survive_resumes_and_a_stale_answer_is_refused() {
    let builder = with_gate(Flow::builder(), "ask").edge(START, "ask");
    let flow = builder.retry_or("ask", "ask", 2, END).build().unwrap();
    let (_folder, store) = new_store().await;
    let id = run(&flow, &store).await.run_id;
    answer(&flow, &store, id, 1).await;
    let stale = flow.run((), World::new()).store(&store).answering("ask".parse().unwrap());
    assert!(matches!(stale.resume(id, 1).await, Err(RuntimeError::AlreadyAnswered(_))));
    answer(&flow, &store, id, 2).await;
    let outcome = answer(&flow, &store, id, 3).await;
    assert_eq!((outcome.state.text().as_str(), outcome.ending), ("1 2 3", Ending::Finished));
}

fn side_by_side() -> Flow {
    let builder = with_gate(with_gate(Flow::builder(), "x"), "y").pure("z", says("z"));
    let builder = builder.node("after_x", fetch).chain([START, "y", END]).chain([START, "z", END]);
    builder.chain([START, "x", "after_x", END]).build().unwrap()
}

#[tokio::test]
async fn several_gates_are_open_at_once_and_take_answers_in_any_order() {
    let (flow, store) = (side_by_side(), Store::in_memory());
    let launch = || flow.run((), World::new()).store(&store);
    let paused = run(&flow, &store).await;
    let id = paused.run_id;
    assert_eq!(
        Vec::from_iter(paused.ending.gates().iter().map(|it| it.path.to_string())),
        ["x", "y"]
    );
    check_record(&flow, &store, &paused).await;
    assert!(matches!(
        launch().resume(id, 1).await,
        Err(RuntimeError::SeveralGates { open: 2, .. })
    ));
    let half_bad = launch().resume_many(id, [(path("x"), 1), (path("y"), 99)]).await;
    assert!(matches!(half_bad, Err(RuntimeError::AnswerRejected { .. })));

    let paused = done(launch().answering(path("y")).resume(id, 2).await).await;
    assert_eq!(paused.ending.gates().len(), 1);
    assert_eq!(answer(&flow, &store, id, 1).await.state.text(), "2 z 1 AFTER_X");

    let id = run(&flow, &store).await.run_id;
    let together = done(launch().resume_many(id, [(path("x"), 1), (path("y"), 2)]).await).await;
    assert_eq!(together.state.text(), "2 z 1 AFTER_X");
    check_record(&flow, &store, &together).await;
}

#[tokio::test]
async fn an_answer_waits_while_the_answer_to_another_gate_is_followed_up() {
    let (flow, store) = (side_by_side(), Store::in_memory());
    let (id, world) = (run(&flow, &store).await.run_id, Arc::new(World::holding("after_x")));
    let send = |gate, digit| {
        flow.run((), world.clone()).store(&store).answering(path(gate)).resume(id, digit)
    };
    send("x", 1).await.unwrap();
    world.is_holding.notified().await;
    assert!(matches!(send("x", 5).await, Err(RuntimeError::AlreadyAnswered(_))));
    let release = async {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        world.release();
    };
    let (second, ()) = tokio::join!(send("y", 2), release);
    assert_eq!(done(second).await.state.text(), "2 z 1 AFTER_X");
}

#[tokio::test]
async fn breakpoints_hold_each_visit_until_the_run_proceeds() {
    let builder =
        Flow::builder().pure("a", says("a")).pure("b", says("b")).chain([START, "a", "b"]);
    let (flow, store) = (builder.retry_or("b", "a", 1, END).build().unwrap(), Store::in_memory());
    let launch = || flow.run((), World::new()).store(&store).break_before("b").break_after("b");
    let mut outcome = launch().start(Trail::default()).outcome().await.unwrap();
    assert!(matches!(launch().resume(outcome.run_id, 1).await, Err(RuntimeError::NotPaused(_))));
    let mut stops = Vec::new();
    while let Ending::Paused(pause) = &outcome.ending {
        check_record(&flow, &store, &outcome).await;
        stops.push(format!("{} before {}", outcome.state.text(), pause.breakpoints[0]));
        outcome = done(launch().proceed(outcome.run_id).await).await;
    }
    assert_eq!(stops, ["a before b", "a b before a#1", "a b a before b#1"]);
    let misspelt = launch().break_before("c").start(Trail::default()).outcome().await;
    assert!(matches!(misspelt, Err(RuntimeError::UnknownBreakpoint(_))));
}

#[tokio::test]
async fn a_changed_graph_resumes_only_if_the_past_still_fits() {
    let (_folder, store) = new_store().await;
    let base = || nodes().pure("new", says("new"));
    let id = run(&chain(base(), &["before", "new", "ask", "after"]), &store).await.run_id;
    let renamed = with_gate(base(), "question");
    let unsafe_changes = [
        (chain(renamed, &["before", "new", "question", "ask", "after"]), "no longer lead to `ask`"),
        (chain(base(), &["before", "after", "new", "ask"]), "`new` is no longer reached"),
        (chain(base(), &["new", "before", "ask", "after"]), "`new` now follows other steps"),
    ];
    for (flow, reason) in unsafe_changes {
        let error = flow.run((), World::new()).store(&store).resume(id, 1).await.unwrap_err();
        assert!(matches!(error, RuntimeError::GraphChanged { .. }));
        assert!(error.to_string().contains(reason), "{error}");
    }
    let longer = base().pure("last", says("last"));
    let longer = chain(longer, &["before", "new", "ask", "last", "after"]);
    assert_eq!(answer(&longer, &store, id, 1).await.state.text(), "BEFORE new 1 last AFTER");
}
