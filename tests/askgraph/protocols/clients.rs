//! Runs the tests in `tests/protocols`, which drive the official clients, against real servers.

use std::process::Command;

use super::{OWNER, Team, Visitor};

async fn run(program: String, arguments: &'static [&'static str]) {
    let (team, example) = (Team::start().await, Visitor::of_the_example().await);
    let mut command = Command::new(program);
    command.args(arguments).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/protocols"));
    command.envs([
        ("ASKGRAPH", env!("CARGO_BIN_EXE_askgraph")),
        ("ASKGRAPH_URL", &team.owner.url),
        ("EXAMPLE_URL", &example.url),
        ("FOLDER", team.place.path("").to_str().unwrap()),
        ("OWNER_TOKEN", OWNER),
        ("USER_TOKEN", &team.user.token),
        ("NO_PROXY", "127.0.0.1"),
    ]);
    // The example is served by this test's own runtime.
    let output = tokio::task::spawn_blocking(move || command.output()).await.unwrap().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{said}");
}

fn python() -> String {
    std::env::var("ASKGRAPH_TEST_PYTHON").expect("run this through .ci/services")
}

#[tokio::test]
#[ignore = "needs the clients of .ci/services"]
async fn the_python_langgraph_sdk_drives_the_agent_and_a_plain_graph() {
    run(python(), &["-m", "unittest", "test_langgraph"]).await;
}

#[tokio::test]
#[ignore = "needs the clients of .ci/services"]
async fn the_python_mcp_client_works_on_both_transports() {
    run(python(), &["-m", "unittest", "test_mcp"]).await;
}

#[tokio::test]
#[ignore = "needs the clients of .ci/services"]
async fn the_javascript_sdk_and_its_react_hook_drive_a_chat() {
    run("node".into(), &["--test", "--test-timeout=60000", "use_stream.test.js"]).await;
}
