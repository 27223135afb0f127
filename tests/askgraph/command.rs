use serde_json::{Value, json};

use crate::place::Place;

#[test]
fn with_no_project_the_demo_answers_and_says_so() {
    let (code, stdout, stderr) = Place::empty().run(&["ask", "GMV by channel last month"]);
    assert_eq!(code, 0, "{stderr}");
    assert!(stderr.contains("built-in demo"));
    assert!(stdout.starts_with("GMV by channel in ") && stdout.contains("Douyin"), "{stdout}");
}

#[tokio::test]
async fn an_answer_has_a_sentence_a_table_and_its_reading() {
    let place = Place::with_project().await;
    let (code, stdout, _) = place.run(&["ask", "takings in March 2024", "--sql"]);
    assert_eq!(code, 0);
    for part in [
        "Takings in March 2024 was 1,204.50.\n\n   takings\n  1,204.50\n",
        "takings     metric  takings = SUM(visits.spend)",
        "SELECT SUM(\"visits\".\"spend\")",
    ] {
        assert!(stdout.contains(part), "{stdout}");
    }
    assert!(!place.run(&["ask", "takings by town"]).1.contains('\u{1b}'));
}

#[tokio::test]
async fn each_outcome_has_its_exit_code_and_one_json_object() {
    let place = Place::with_project().await;
    let (code, reply) =
        place.json(&["ask", "takings last month", "--today", "2024-04-10", "--session", "chat"]);
    assert_eq!(
        (code, &reply["rows"], &reply["session_id"]),
        (0, &json!([[1204.5]]), &json!("chat"))
    );
    assert_eq!(reply["columns"][0]["name"], "takings");
    let huge = "x".repeat(100_000);
    for (arguments, code, status, cause) in [
        (&["ask", "income"][..], 3, "needs_input", "What do you mean"),
        (&["ask", "net takings"], 4, "refused", "“net”"),
        (&["ask", "takings", "--as", "nobody"], 4, "refused", "no user `nobody`"),
        (&["ask", ""], 1, "failed", "empty"),
        (&["ask", &huge], 1, "failed", "the limit is 2000"),
        (&["ask", "takings", "--today", "2024-02-30"], 1, "failed", "--today"),
        (&["ask", "takings", "--project", "none.yaml"], 1, "failed", "none.yaml cannot be read"),
        (&["runs", "show", "nonsense"], 1, "failed", "not a run id"),
        (
            &["runs", "replay", "01900000-0000-7000-8000-000000000000"],
            1,
            "failed",
            "there is no run",
        ),
    ] {
        let (found, reply) = place.json(arguments);
        assert_eq!((found, &reply["status"]), (code, &json!(status)), "{reply}");
        assert!(reply["answer"].as_str().unwrap().contains(cause), "{reply}");
    }
}

#[tokio::test]
async fn a_broken_project_names_the_line_and_the_nearest_name() {
    let place = Place::with_project().await;
    let project = std::fs::read_to_string(place.path("askgraph.yaml")).unwrap();
    std::fs::write(place.path("askgraph.yaml"), project.replace("visits.spend", "visits.spent"))
        .unwrap();
    for command in [&["ask", "takings"][..], &["serve"]] {
        let (code, stdout, stderr) = place.run(command);
        assert_eq!((code, &*stdout), (1, ""));
        assert!(stderr.contains(
            "line 5: unknown field `visits.spent`; the nearest valid name is `visits.spend`"
        ));
    }
}

#[tokio::test]
async fn a_run_is_resumed_listed_shown_and_replayed_by_later_commands() {
    let place = Place::with_project().await;
    let run = place.json(&["ask", "income"]).1["run_id"].as_str().unwrap().to_owned();
    assert!(place.run(&["runs", "list"]).1.contains("needs_input  income"));
    assert_eq!(place.json(&["runs", "resume", &run]).0, 3);
    assert_eq!(place.json(&["runs", "resume", &run, "--option", "7"]).0, 1);
    let (code, reply) = place.json(&["runs", "resume", &run, "--option", "2"]);
    assert_eq!((code, &reply["rows"]), (0, &json!([[121.15]])));

    let shown = place.run(&["runs", "show", &run]).1;
    assert!(
        shown.contains("the user picked 2")
            && shown.contains("contract, plan")
            && shown.contains(" ms")
    );
    let step: Value =
        serde_json::from_str(&place.run(&["runs", "show", "last", "--step", "execute[0]"]).1)
            .unwrap();
    assert_eq!(
        step["checkpoint"]["effects"][1]["response"]["Ok"],
        json!([[{"decimal": "1211.5"}]])
    );

    std::fs::remove_file(place.path("data.sqlite")).unwrap();
    let (code, replay) = place.json(&["runs", "replay", &run]);
    assert_eq!(
        (code, &replay["diverged_at"], &replay["data_hash"]),
        (0, &Value::Null, &reply["data_hash"])
    );
    assert!(place.run(&["runs", "replay", &run, "--step"]).1.contains("[16/16] respond · same"));
}

#[tokio::test]
async fn several_commands_share_a_new_home() {
    let place = Place::with_project().await;
    let children: Vec<_> =
        (0..12).map(|_| place.command(&["ask", "takings"]).spawn().unwrap()).collect();
    for child in children {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert_eq!(place.json(&["runs", "list"]).1["runs"].as_array().unwrap().len(), 12);
}

#[test]
fn the_graph_in_the_docs_is_the_one_that_runs() {
    let (code, mermaid, _) = Place::empty().run(&["graph"]);
    assert_eq!(code, 0);
    assert!(
        mermaid.contains("clarify")
            && include_str!("../../docs/architecture.md").contains(&mermaid)
    );
}
