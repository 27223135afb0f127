use askgraph_runtime::{Context, END, NodeResult, START, StepResult};

use crate::support::*;

fn flow(first_word: &'static str) -> Flow {
    async fn echo(trail: &Trail, _: &(), ctx: &Context<World>) -> NodeResult<Trail> {
        Ok(call(ctx, &trail.text()).await.unwrap_or_default())
    }
    let builder = Flow::builder().pure("first", says(first_word)).node("echo", echo);
    chain(with_gate(builder, "ask"), &["first", "echo", "ask"])
}

#[tokio::test]
async fn unchanged_code_replays_a_paused_run_and_a_finished_one() {
    let (place, store) = new_store().await;
    let paused = run(&flow("hi"), &store).await;
    let replay = flow("hi").replay(&store, paused.run_id, &()).await.unwrap();
    assert_eq!((replay.divergence(), &replay.state), (None, &paused.state));
    assert_eq!(replay.steps[2].replayed, Some(StepResult::Paused("hi HI".into())));

    let finished = answer(&flow("hi"), &store, paused.run_id, 4).await;
    let entries = || sql(&place.file, "SELECT count(*) FROM log");
    let before = entries().await;
    // Servers replay inside spawned tasks, so the future has to be `Send`.
    let (reader, id) = (store.clone(), paused.run_id);
    let replay = tokio::spawn(async move { flow("hi").replay(&reader, id, &()).await });
    let replay = replay.await.unwrap().unwrap();
    assert_eq!((replay.divergence(), &replay.state), (None, &finished.state));
    assert_eq!(entries().await, before);
}

#[tokio::test]
async fn changed_code_is_named_even_if_it_swallows_the_missing_effect() {
    let (_folder, store) = new_store().await;
    let id = run(&flow("hi"), &store).await.run_id;
    let replay = flow("bye").replay(&store, id, &()).await.unwrap();
    assert_eq!(replay.diverged_at().as_deref(), Some("first"));
    let [first, echo, ask] = &replay.steps[..] else { panic!("{replay:?}") };
    assert_eq!(first.recorded, Some(StepResult::Update("hi".into())));
    assert_eq!(first.replayed, Some(StepResult::Update("bye".into())));
    let message = "step `echo` asked for a `call` effect that the run did not record";
    assert_eq!(echo.replayed, Some(StepResult::Failed(message.into())));
    assert_eq!(ask.replayed, None);
}

#[tokio::test]
async fn a_changed_route_is_a_divergence() {
    let flow = |choice: &'static str| {
        let builder = Flow::builder().pure("a", says("a")).pure("b", says("b")).edge(START, "a");
        builder.route("a", ["b", END], move |_, _| choice).edge("b", END).build().unwrap()
    };
    let (_folder, store) = new_store().await;
    let cases = [
        ("b", END, Some("b")),
        (END, "b", Some("b")),
        ("b", "nowhere", Some("a")),
        ("nowhere", END, Some("a")),
        ("nowhere", "nowhere", None),
    ];
    for (then, now, expected) in cases {
        let id = run(&flow(then), &store).await.run_id;
        assert_eq!(
            flow(now).replay(&store, id, &()).await.unwrap().diverged_at().as_deref(),
            expected
        );
    }
}
