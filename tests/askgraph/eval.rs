use serde_json::json;

use crate::place::Place;

#[tokio::test]
async fn eval_blames_writes_its_reports_and_sets_the_exit_code() {
    let place = Place::with_project().await;
    let sql = "SELECT SUM(spend) FROM visits";
    let cases = [("a", "takings"), ("b", "loot")]
        .map(|(id, question)| json!({"id": id, "question": question, "sql": sql}).to_string());
    std::fs::write(place.path("cases.jsonl"), cases.join("\n")).unwrap();

    let (code, report) =
        place.json(&["eval", "cases.jsonl", "--report", "old.json", "--junit", "out/j.xml"]);
    assert_eq!((code, &report["cases"][0]["blamed_node"]), (0, &json!(null)));
    assert_eq!(report["cases"][1]["blamed_node"], "resolve");
    assert!(std::fs::read_to_string(place.path("out/j.xml")).unwrap().contains("<failure"));
    let command = report["cases"][1]["blame"]["command"].as_str().unwrap();
    let (code, shown, _) = place.run(&command.split(' ').skip(1).collect::<Vec<_>>());
    assert!(code == 0 && shown.contains("loot"), "{shown}");

    let (code, said, aside) = place.run(&["eval", "cases.jsonl", "--min-right", "90%"]);
    assert!(
        code == 1 && said.contains("Not passed: 50.0% are right") && aside.is_empty(),
        "{said}"
    );
    place.run(&["memory", "add", "loot means takings"]);
    assert_eq!(place.run(&["eval", "cases.jsonl", "--report", "new.json"]).0, 0);
    let (code, said, _) = place.run(&["eval", "old.json", "--compare", "new.json", "--no-worse"]);
    assert!(code == 1 && said.contains("worse  b: right → declined at resolve"), "{said}");

    assert_eq!(place.run(&["eval", "cases.jsonl", "--html", "./cases.jsonl"]).0, 1);
    assert_eq!(place.json(&["eval", "cases.jsonl", "--id", "a"]).1["summary"]["cases"], 1);
    assert_eq!(place.json(&["eval", "old.json", "--id", "a"]).1["summary"]["cases"], 1);
    for (file, option, said) in [
        ("cases.jsonl", "--id", "No case has the id `zz`"),
        ("old.json", "--tag", "No case has the tag `zz`"),
        ("old.json", "--archive", "needs cases to run"),
    ] {
        let (code, _, aside) = place.run(&["eval", file, "--id", "a", option, "zz"]);
        assert!(code == 1 && aside.contains(said), "{aside}");
    }
}
