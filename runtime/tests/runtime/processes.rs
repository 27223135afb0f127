//! Tests with real processes. Each starts this test binary again, which takes the child's part
//! when it finds the store's path in its environment.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use askgraph_runtime::{END, EventKind, RunFilter, RunStatus, START, Store};
use tokio::sync::mpsc;

use crate::support::*;

const CHILD_STORE: &str = "ASKGRAPH_TEST_CHILD_STORE";

fn spawn_child(test: &str, file: &Path) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", &format!("processes::{test}"), "--nocapture"]);
    command.env(CHILD_STORE, file).stdout(Stdio::piped()).spawn().unwrap()
}

fn looping(steps: u32) -> Flow {
    let builder = Flow::builder().node("step", fetch).edge(START, "step");
    builder.retry_or("step", "step", steps - 1, END).build().unwrap()
}

#[tokio::test]
async fn several_processes_create_and_write_one_file() {
    if let Some(file) = std::env::var_os(CHILD_STORE) {
        let store = Store::open(file).await.unwrap();
        for _ in 0..5 {
            run(&looping(3), &store).await;
        }
        return store.close().await;
    }
    let (_folder, file) = new_file();
    let spawn = |_| spawn_child("several_processes_create_and_write_one_file", &file);
    for child in (0..8).map(spawn).collect::<Vec<_>>() {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    let runs = Store::open(&file).await.unwrap().runs(&RunFilter::default()).await.unwrap();
    assert_eq!(runs.iter().filter(|run| run.status == RunStatus::Finished).count(), 40);
}

#[tokio::test]
async fn a_killed_process_loses_no_announced_step() {
    let flow = looping(40);
    if let Some(file) = std::env::var_os(CHILD_STORE) {
        let store = Store::open(file).await.unwrap();
        let (sender, mut events) = mpsc::unbounded_channel();
        // The last step never finishes, so the kill always finds the run in progress.
        flow.run((), World::holding("step#39"))
            .store(&store)
            .events(sender)
            .start(Trail::default());
        while let Some(event) = events.recv().await {
            if matches!(event.kind, EventKind::StepFinished { .. }) {
                println!("announced");
            }
        }
        return;
    }
    for kill_after in [1, 9, 25] {
        let (_folder, file) = new_file();
        let mut child = spawn_child("a_killed_process_loses_no_announced_step", &file);
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut announced = lines.filter(|line| line.ends_with("announced"));
        announced.nth(kill_after - 1).unwrap();
        child.kill().unwrap();
        child.wait().unwrap();

        let store = Store::open(&file).await.unwrap();
        let id = store.runs(&RunFilter::default()).await.unwrap()[0].id;
        let saved = store.steps(id).await.unwrap().len();
        assert!(saved >= kill_after + announced.count());
        let world = std::sync::Arc::new(World::new());
        let recovered = flow.run((), world.clone()).store(&store).recover(id).await.unwrap();
        assert_eq!(recovered.outcome().await.unwrap().state, run(&flow, &store).await.state);
        assert!(world.calls().len() <= 40 - saved);
    }
}
