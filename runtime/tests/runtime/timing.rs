//! Random graphs whose nodes take random turns must give one result: live, from the store, in a
//! replay and in a fork. The nodes read the state, and the reducer shows the order of updates.

use std::time::Duration;

use askgraph_runtime::{
    Context, END, Ending, Fork, Launch, NodeResult, Outcome, RetryPolicy, START, Store, Workflow,
    WorkflowBuilder,
};
use fastrand::Rng;

use crate::support::*;

/// The seed of the delays, which must not show in the result.
type Delays = u64;
type Random = Workflow<Trail, Delays>;

async fn dawdle(trail: &Trail, delays: &Delays, ctx: &Context) -> NodeResult<Trail> {
    let delay = Rng::with_seed(delays + digest(&ctx.path().to_string())).u64(..50);
    ctx.effect("wait", &(), |_| tokio::time::sleep(Duration::from_millis(delay))).await?;
    Ok(format!("{}:{}", ctx.path(), digest(&trail.text())))
}

async fn dawdle_on(trail: &Trail, delays: &Delays, (): (), ctx: &Context) -> NodeResult<Trail> {
    dawdle(trail, delays, ctx).await
}

async fn stumble(trail: &Trail, delays: &Delays, ctx: &Context) -> NodeResult<Trail> {
    let word = dawdle(trail, delays, ctx).await?;
    if u64::from(ctx.attempt()) <= digest(&word) % 3 { Err(word.into()) } else { Ok(word) }
}

fn random_node(
    builder: WorkflowBuilder<Trail, Delays>,
    node: &str,
    rng: &mut Rng,
    depth: u32,
) -> WorkflowBuilder<Trail, Delays> {
    let summary = |trail: Trail| digest(&trail.text()).to_string();
    match rng.u8(..if depth > 0 { 11 } else { 8 }) {
        0 => builder.reading_fan_out(node, |seen, _| vec![(); seen.0.len() % 4], dawdle_on),
        1 => builder.gate(
            node,
            |seen, _| seen.0.len(),
            |seen, _, ()| Ok(format!("ok:{}", digest(&seen.text()))),
        ),
        2 => builder.node(node, stumble).retry_policy(node, RetryPolicy::attempts(2)).on_error(
            node,
            END,
            |_, _, fault| Some(fault.to_string()),
        ),
        3 => builder.reading(node, dawdle).defer(node),
        4 | 5 => builder.reading(node, dawdle),
        6 | 7 => builder.node(node, dawdle),
        8 => builder.subgraph(node, &random_flow(rng, depth - 1)),
        9 => builder.subgraph_with(
            node,
            &random_flow(rng, depth - 1),
            |seen, _| seen.clone(),
            summary,
        ),
        _ => builder.subgraph_fan_out(
            node,
            &random_flow(rng, 0),
            |seen, _| vec![seen.clone(); 2],
            summary,
        ),
    }
}

/// Forks, routers, loops and every kind of node. Graphs that `build` refuses are drawn again.
fn random_flow(rng: &mut Rng, depth: u32) -> Random {
    let count = rng.usize(2..5 + depth as usize);
    let name = move |index| if index == count { END.to_owned() } else { format!("n{index}") };
    let mut builder = Workflow::builder().edge(START, "n0");
    for index in 0..count {
        let node = name(index);
        builder = random_node(builder, &node, rng, depth);
        let mut targets = vec![name(index + 1), name(rng.usize(index + 1..=count))];
        targets.dedup();
        rng.shuffle(&mut targets);
        builder = match rng.u8(..6) {
            0 => builder.retry_or(&node, &name(rng.usize(..=index)), 1, &name(index + 1)),
            1 => builder.route(&node, targets.clone(), move |seen, _| {
                targets[digest(&seen.text()) as usize % targets.len()].clone()
            }),
            _ => targets.iter().fold(builder, |builder, target| builder.edge(&node, target)),
        };
    }
    builder.build().unwrap_or_else(|_| random_flow(rng, depth))
}

/// Answers one open gate at a time, chosen at random, and checks the record at every stop.
async fn finish(
    flow: &Random,
    store: &Store,
    launch: impl Fn() -> Launch<Trail, Delays>,
    mut outcome: Outcome<Trail>,
    rng: &mut Rng,
) -> Outcome<Trail> {
    loop {
        let id = outcome.run_id;
        assert_eq!(store.state::<Trail>(id).await.unwrap(), outcome.state);
        let replay = flow.replay(store, id, &0).await.unwrap();
        assert_eq!((replay.divergence(), &replay.state), (None, &outcome.state));
        let Some(gate) = rng.choice(outcome.ending.gates()) else { return outcome };
        outcome = done(launch().answering(gate.path.clone()).resume(id, ()).await).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_result_does_not_depend_on_timing() {
    let graphs = std::env::var("ASKGRAPH_TEST_GRAPHS").map_or(120, |count| count.parse().unwrap());
    for seed in 0..graphs {
        let (mut rng, store) = (Rng::with_seed(seed), Store::in_memory());
        let (flow, mut expected) = (random_flow(&mut rng, 2), None);
        println!("seed {seed}");
        for (delays, at_once) in [(0, 100), (1, 100), (2, 1)] {
            let launch = || flow.run(delays, ()).store(&store).max_concurrency(at_once);
            let first = launch().start(Trail::default()).outcome().await.unwrap();
            let outcome = finish(&flow, &store, launch, first, &mut rng).await;
            assert_eq!(outcome.ending, Ending::Finished);
            assert_eq!(&outcome.state, expected.get_or_insert(outcome.state.clone()));

            let mut states = store.states::<Trail>(outcome.run_id, 0);
            while let Some(step) = states.next().await.unwrap() {
                assert_eq!(
                    *step.state,
                    store.state_after(outcome.run_id, &step.path).await.unwrap()
                );
            }
            let Some(step) = rng.choice(store.steps(outcome.run_id).await.unwrap()) else {
                continue;
            };
            let fork = done(launch().fork(Fork::after(outcome.run_id, step.path)).await).await;
            assert_eq!(finish(&flow, &store, launch, fork, &mut rng).await.state, outcome.state);
        }
    }
}
