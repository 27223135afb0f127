//! Random graphs whose nodes take random turns must give one result, live and from the store.

use askgraph_runtime::{Context, END, Ending, NodeResult, START, Workflow};

use crate::support::*;

/// The seed of the delays, which must not show in the result.
type Delays = u64;

async fn dawdle(trail: &Trail, delays: &Delays, ctx: &Context) -> NodeResult<Trail> {
    let digest =
        |text: String| text.bytes().fold(7u64, |sum, byte| (sum * 31 + byte as u64) % 9973);
    for _ in 0..fastrand::Rng::with_seed(delays + digest(ctx.path().to_string())).u8(..30) {
        tokio::task::yield_now().await;
    }
    Ok(format!("{}:{}", ctx.path(), digest(trail.text())))
}

async fn dawdle_on(trail: &Trail, delays: &Delays, (): (), ctx: &Context) -> NodeResult<Trail> {
    dawdle(trail, delays, ctx).await
}

/// A random acyclic graph, inside a loop that passes a gate twice.
fn random_flow(rng: &mut fastrand::Rng) -> Workflow<Trail, Delays> {
    let count = rng.usize(4..9);
    let name = move |index| if index == count { "ask".to_owned() } else { format!("n{index}") };
    let mut builder = Workflow::<Trail, Delays>::builder()
        .gate("ask", |_, _| (), |_, _, ()| Ok("ok".to_owned()))
        .edge(START, "n0")
        .retry_or("ask", "n0", 1, END);
    for index in 0..count {
        let node = name(index);
        builder = match rng.u8(..3) {
            0 => builder.reading_fan_out(&node, |seen, _| vec![(); seen.0.len() % 4], dawdle_on),
            1 => builder.reading(&node, dawdle),
            _ => builder.node(&node, dawdle),
        };
        // Every node has an edge from an earlier one, so all of them are reachable.
        builder = if index == 0 { builder } else { builder.edge(&name(rng.usize(..index)), &node) };
        builder = builder.edge(&node, "ask");
    }
    let extra = rng.usize(..count - 1);
    builder = builder.reading("bridge", dawdle).edge(&name(extra), "bridge");
    builder.edge("bridge", &name(rng.usize(extra + 1..count))).build().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_result_does_not_depend_on_timing() {
    let (_folder, store) = new_store().await;
    for seed in 0..25 {
        let flow = random_flow(&mut fastrand::Rng::with_seed(seed));
        let mut states = Vec::new();
        for delays in 0..3 {
            let launch = || flow.run(delays, ()).store(&store);
            let mut outcome = launch().start(Trail::default()).outcome().await.unwrap();
            let id = outcome.run_id;
            while outcome.ending != Ending::Finished {
                assert_eq!(store.state::<Trail>(id).await.unwrap(), outcome.state, "seed {seed}");
                outcome = launch().resume(id, ()).await.unwrap().outcome().await.unwrap();
            }
            assert_eq!(store.state::<Trail>(id).await.unwrap(), outcome.state, "seed {seed}");
            let replay = flow.replay(&store, id, &delays).await.unwrap();
            assert_eq!((replay.divergence(), &replay.state), (None, &outcome.state), "seed {seed}");
            states.push(outcome.state);
        }
        assert!(states.iter().all(|state| *state == states[0]), "seed {seed}");
    }
}
