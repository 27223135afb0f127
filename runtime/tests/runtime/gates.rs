use std::sync::Arc;

use askgraph_runtime::{END, Ending, EventKind, RunStatus, RuntimeError, START, Store};
use tokio::sync::mpsc;

use crate::support::*;

fn nodes() -> Builder {
    with_gate(Flow::builder().node("before", fetch).node("after", fetch), "ask")
}

fn flow() -> Flow {
    chain(nodes(), &["before", "ask", "after"])
}

#[tokio::test]
async fn a_paused_run_resumes_after_the_store_is_reopened() {
    let (_folder, store) = new_store().await;
    let (sender, receiver) = mpsc::unbounded_channel();
    let launch = flow().run((), World::new()).store(&store).events(sender.clone());
    let paused = launch.start(Trail::default()).outcome().await.unwrap();
    assert!(
        matches!(&paused.ending, Ending::Paused { node, prompt, .. } if node == "ask" && prompt == "BEFORE")
    );
    store.close().await;

    let store = Store::open(store.path()).await.unwrap();
    assert_eq!(store.ending(paused.run_id).await.unwrap(), Some(paused.ending));
    assert_eq!(store.state::<Trail>(paused.run_id).await.unwrap(), paused.state);
    let world = Arc::new(World::new());
    let launch = flow().run((), world.clone()).store(&store).events(sender);
    let outcome = launch.resume(paused.run_id, 7).await.unwrap().outcome().await.unwrap();
    assert_eq!(outcome.state.text(), "BEFORE 7 AFTER");
    assert_eq!(world.calls(), ["after"]);
    assert_eq!(store.steps(paused.run_id).await.unwrap()[1].answer, Some(7.into()));

    let events = drain(receiver).await;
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
    let (_folder, store) = new_store().await;
    let other = Store::open(store.path()).await.unwrap();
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

#[tokio::test]
async fn gates_in_parallel_branches_are_asked_in_turn() {
    let builder = with_gate(with_gate(Flow::builder(), "x"), "y").pure("z", says("z"));
    let fork = |builder: Builder, node| builder.edge(START, node).edge(node, END);
    let flow = ["y", "z", "x"].into_iter().fold(builder, fork).build().unwrap();
    let (_folder, store) = new_store().await;
    let id = run(&flow, &store).await.run_id;
    assert_eq!(flow.replay(&store, id, &()).await.unwrap().divergence(), None);
    answer(&flow, &store, id, 1).await;
    assert_eq!(answer(&flow, &store, id, 2).await.state.text(), "2 z 1");
    assert_eq!(paths(&store, id).await, "z x y");
}

#[tokio::test]
async fn a_changed_graph_resumes_only_if_the_past_still_fits() {
    let (_folder, store) = new_store().await;
    let base = || nodes().pure("new", says("new"));
    let id = run(&chain(base(), &["before", "new", "ask", "after"]), &store).await.run_id;
    let renamed = with_gate(base(), "question");
    let unsafe_changes = [
        (chain(renamed, &["before", "new", "question", "ask", "after"]), "lead to the gate `ask`"),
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
