//! Kills a real process at random moments. `ASKGRAPH_TEST_KILLS=1000` is the full test.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader};
use std::time::Duration;

use askgraph_runtime::{
    Context, END, EventKind, NodeResult, RetryPolicy, RunFilter, RunId, RunStatus, START, Store,
    Workflow,
};

use crate::processes::{CHILD_STORE, spawn_child};
use crate::support::*;

const NAME: &str =
    "kills::a_killed_process_loses_no_announced_step_and_repeats_no_journaled_effect";

/// Whether effects are reported on standard output.
type Loud = bool;

async fn work(trail: &Trail, _: &(), ctx: &Context<Loud>) -> NodeResult<Trail> {
    for part in ["first", "second"] {
        let perform = async |is_loud: std::sync::Arc<Loud>| {
            if *is_loud {
                println!("\n@ {} effect {} {part}", ctx.run_id(), ctx.path());
            }
            tokio::task::yield_now().await;
        };
        ctx.effect(part, &(), perform).await?;
    }
    if &*ctx.path().node == "flaky" && ctx.attempt() == 1 {
        return Err("once more".into());
    }
    Ok(format!("{}:{}", ctx.path(), digest(&trail.text())))
}

async fn work_on(trail: &Trail, _: &(), (): (), ctx: &Context<Loud>) -> NodeResult<Trail> {
    work(trail, &(), ctx).await
}

/// A loop around a fan-out, a subgraph with a retry, and a reading branch.
fn flow() -> Workflow<Trail, (), Loud> {
    let retry = RetryPolicy::attempts(2).backoff(Duration::ZERO, 1.0);
    let inner =
        Workflow::builder().node("flaky", work).retry_policy("flaky", retry).node("steady", work);
    let inner = inner.chain([START, "flaky", "steady", END]).build().unwrap();
    (Workflow::builder().node("open", work).fan_out("each", |_, _| vec![(); 4], work_on))
        .subgraph("inner", &inner)
        .reading("look", work)
        .pure("close", |trail, _| Ok(digest(&trail.text()).to_string()))
        .chain([START, "open", "each", "close"])
        .chain(["open", "inner", "close"])
        .chain(["open", "look", "close"])
        .retry_or("close", "open", 3, END)
        .build()
        .unwrap()
}

/// Recovers what the last kill left, then starts one run after another until it is killed.
async fn be_killed(store: Store) {
    let (flow, unfinished) = (flow(), Some(RunStatus::Interrupted));
    let mut left =
        store.runs(&RunFilter { status: unfinished, ..RunFilter::default() }).await.unwrap();
    println!("\n@ ready");
    // The bound only keeps a child whose parent has died from running for ever.
    for _ in 0..1000 {
        let launch = flow.run((), true).store(&store);
        let run = match left.pop() {
            Some(run) => launch.recover(run.id).await.unwrap(),
            None => launch.start(Trail::default()),
        };
        let mut events = run.events().unwrap();
        while let Some(event) = events.next().await.unwrap() {
            if let EventKind::StepFinished { path, .. } = event.kind {
                println!("\n@ {} step {path}", run.id());
            }
        }
    }
}

/// What is on disk for one run, in the words of the child's reports. The effects of unfinished
/// steps are in no step's record, so the whole log is read.
async fn saved(store: &Store, run: RunId) -> HashSet<String> {
    let Ok(export) = store.export(run).await else { return HashSet::new() };
    let file: serde_json::Value = serde_json::from_slice(&export.to_bytes()).unwrap();
    let fact = |entry: &serde_json::Value| {
        let (step, effect) = (&entry["head"]["step"], &entry["head"]["effect"]);
        let effect =
            || Some(format!("effect {} {}", effect["path"].as_str()?, effect["kind"].as_str()?));
        step["path"].as_str().map(|path| format!("step {path}")).or_else(effect)
    };
    let facts: Vec<_> = file["run"]["log"].as_array().unwrap().iter().filter_map(fact).collect();
    let distinct = HashSet::from_iter(facts.iter().cloned());
    assert_eq!(distinct.len(), facts.len(), "run {run} saved something twice");
    distinct
}

#[tokio::test(flavor = "multi_thread")]
async fn a_killed_process_loses_no_announced_step_and_repeats_no_journaled_effect() {
    if let Some(file) = std::env::var_os(CHILD_STORE) {
        return be_killed(Store::open(file).await.unwrap()).await;
    }
    let kills = std::env::var("ASKGRAPH_TEST_KILLS").map_or(40, |count| count.parse().unwrap());
    let ((_folder, file), mut rng) = (new_file(), fastrand::Rng::with_seed(1));
    let mut on_disk: HashMap<RunId, HashSet<String>> = HashMap::new();
    let (mut announced, mut performed) = (0, 0);
    for _ in 0..kills {
        let mut child = spawn_child(NAME, &file);
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut reports = lines.filter_map(|line| Some(line.strip_prefix("@ ")?.to_owned()));
        assert_eq!(reports.next().as_deref(), Some("ready"));
        let mut heard: Vec<_> = reports.by_ref().take(rng.usize(..30)).collect();
        std::thread::sleep(Duration::from_micros(rng.u64(..3000)));
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().code(), None, "the child ended by itself");
        heard.extend(reports);

        let store = Store::open(&file).await.unwrap();
        let mut now: HashMap<RunId, HashSet<String>> = HashMap::new();
        for newest in store.runs(&RunFilter { limit: 8, ..RunFilter::default() }).await.unwrap() {
            if newest.status == RunStatus::Interrupted
                || heard.iter().any(|it| it.starts_with(&newest.id.to_string()))
            {
                now.insert(newest.id, saved(&store, newest.id).await);
            }
        }
        for (run, fact) in heard.iter().filter_map(|report| report.split_once(' ')) {
            let run: RunId = run.parse().unwrap();
            assert!(
                !on_disk.get(&run).is_some_and(|facts| facts.contains(fact)),
                "{fact} ran twice"
            );
            if fact.starts_with("step") {
                assert!(now[&run].contains(fact), "{fact} was announced and lost");
                announced += 1;
            } else {
                performed += 1;
            }
        }
        on_disk.extend(now);
        store.close().await;
    }

    let (flow, store) = (flow(), Store::open(&file).await.unwrap());
    let undisturbed = flow.run((), false).start(Trail::default()).outcome().await.unwrap().state;
    let runs = store.runs(&RunFilter { limit: u32::MAX, ..RunFilter::default() }).await.unwrap();
    for run in &runs {
        if run.status == RunStatus::Interrupted {
            done(flow.run((), false).store(&store).recover(run.id).await).await;
        }
        assert_eq!(store.state::<Trail>(run.id).await.unwrap(), undisturbed);
        assert_eq!(flow.replay(&store, run.id, &()).await.unwrap().divergence(), None);
    }
    assert!(announced > 0 && performed > 0);
    println!(
        "{kills} kills, {} runs, {announced} steps announced, {performed} effects performed",
        runs.len()
    );
}
