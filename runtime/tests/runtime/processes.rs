//! Tests with real processes. Each starts this test binary again, which takes the child's part
//! when it finds the store's path in its environment.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use askgraph_runtime::{END, RunFilter, RunStatus, START, Store};

use crate::support::*;

pub const CHILD_STORE: &str = "ASKGRAPH_TEST_CHILD_STORE";

pub fn spawn_child(test: &str, file: &Path) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test, "--nocapture"]);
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
    let spawn = |_| spawn_child("processes::several_processes_create_and_write_one_file", &file);
    for child in (0..8).map(spawn).collect::<Vec<_>>() {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    let runs = Store::open(&file).await.unwrap().runs(&RunFilter::default()).await.unwrap();
    assert_eq!(runs.iter().filter(|run| run.status == RunStatus::Finished).count(), 40);
}
