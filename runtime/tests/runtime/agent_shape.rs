//! The shape of askgraph's own workflow, steered by a script instead of by real decisions.

use askgraph_runtime::{Context, END, Ending, NodeResult, START, Store, Workflow};

use crate::support::*;

/// Detours as (node, how many of its visits take the detour, where to).
struct Script(Vec<(&'static str, usize, &'static str)>);

async fn execute(_: &Trail, _: &Script, query: &str, ctx: &Context<World>) -> NodeResult<Trail> {
    call(ctx, query).await
}

fn workflow() -> Workflow<Trail, Script, World> {
    // The first target of each node is its usual one.
    let routes: [(&str, &[&str]); 10] = [
        ("intent", &["skill_audit", "respond"]),
        ("skill_audit", &["resolve", "respond"]),
        ("resolve", &["discovery", "respond"]),
        ("discovery", &["confirm", "respond"]),
        ("confirm", &["plan", "clarify", "respond"]),
        ("plan", &["validate", "respond"]),
        ("validate", &["execute", "reflect", "respond"]),
        ("analyst", &["result_validation", "reflect", "respond"]),
        ("result_validation", &["present", "reflect", "respond"]),
        ("reflect", &["plan", "respond"]),
    ];
    let mut builder = Workflow::<Trail, Script, World>::builder();
    for (node, targets) in routes {
        builder = builder.pure(node, move |_, _| Ok(node.to_owned()));
        builder = builder.route(node, targets.iter().copied(), move |trail, script| {
            let visits = trail.0.iter().filter(|step| *step == node).count();
            let detour = script.0.iter().find(|(at, times, _)| *at == node && visits <= *times);
            detour.map_or(targets[0], |(_, _, to)| to)
        });
    }
    builder
        .gate("clarify", |_, _| ["gross", "net"], |_, _, option: String| Ok(option))
        .reading_fan_out("execute", |_, _| vec!["q1", "q2"], execute)
        .pure("present", |_, _| Ok("present".into()))
        .pure("respond", |_, _| Ok("respond".into()))
        .edge(START, "intent")
        .retry_or("clarify", "resolve", 2, "respond")
        .edge("execute", "analyst")
        .retry_or("reflect", "plan", 2, "respond")
        .edge("present", "respond")
        .edge("respond", END)
        .build()
        .unwrap()
}

/// Runs to the end, reopening the store at every gate, and checks that the run replays.
async fn trail(detours: &[(&'static str, usize, &'static str)]) -> String {
    let (flow, script) = (workflow(), || Script(detours.to_vec()));
    let (place, mut store) = new_store().await;
    let run = flow.run(script(), World::new()).store(&store).start(Trail::default());
    let (id, mut outcome) = (run.id(), run.outcome().await.unwrap());
    while matches!(outcome.ending, Ending::Paused { .. }) {
        store.close().await;
        store = Store::open(&place.file).await.unwrap();
        let run = flow.run(script(), World::new()).store(&store).resume(id, "net").await.unwrap();
        outcome = run.outcome().await.unwrap();
    }
    assert_eq!(outcome.ending, Ending::Finished);
    let replay = flow.replay(&store, id, &script()).await.unwrap();
    assert_eq!((replay.divergence(), &replay.state), (None, &outcome.state));
    outcome.state.text()
}

const UNDERSTAND: &str = "intent skill_audit resolve discovery confirm";
const QUERY: &str = "plan validate Q1 Q2 analyst result_validation";

#[tokio::test]
async fn a_question_goes_straight_through_or_short_circuits() {
    assert_eq!(trail(&[]).await, format!("{UNDERSTAND} {QUERY} present respond"));
    assert_eq!(trail(&[("intent", 1, "respond")]).await, "intent respond");
}

#[tokio::test]
async fn a_question_is_clarified_and_then_planned_again() {
    let detours = [("confirm", 1, "clarify"), ("result_validation", 1, "reflect")];
    let again = "net resolve discovery confirm";
    let expected = format!("{UNDERSTAND} {again} {QUERY} reflect {QUERY} present respond");
    assert_eq!(trail(&detours).await, expected);
}

#[tokio::test]
async fn both_loops_end_at_their_bounds() {
    let expected = format!("{UNDERSTAND}{} respond", " plan validate reflect".repeat(3));
    assert_eq!(trail(&[("validate", 99, "reflect")]).await, expected);
    let expected =
        format!("{UNDERSTAND}{} net respond", " net resolve discovery confirm".repeat(2));
    assert_eq!(trail(&[("confirm", 99, "clarify")]).await, expected);
}
