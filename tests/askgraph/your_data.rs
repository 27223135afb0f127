use serde_json::json;

use crate::place::Place;

#[tokio::test]
async fn init_drafts_a_project_and_never_overwrites_one() {
    let place = Place::with_project().await;
    let file = || std::fs::read_to_string(place.path("askgraph.yaml")).unwrap();
    let before = file();
    let (code, _, stderr) = place.run(&["init", "data.sqlite"]);
    assert!(code == 1 && stderr.contains("already here") && file() == before, "{stderr}");

    std::fs::remove_file(place.path("askgraph.yaml")).unwrap();
    assert_eq!(place.run(&["init", "sqlite:data.sqlite"]).0, 0);
    assert_eq!(place.run(&["init", "data.sqlite", "--stdout"]).1, file());
    assert_eq!(place.json(&["ask", "total spend in March 2024"]).1["rows"], json!([[1204.5]]));
}

#[tokio::test]
async fn data_stands_in_for_a_project_file() {
    let place = Place::with_project().await;
    let ask = |data| place.json(&["ask", "total spend", "--data", data]);
    assert_eq!(ask("data.sqlite").1["rows"], json!([[1211.5]]));
    std::fs::write(place.path("empty.db"), "").unwrap();
    for (data, cause) in [
        ("none.db", "none.db cannot be opened"),
        ("askgraph.yaml", "not a database"),
        ("empty.db", "has no table"),
        ("oracle://me:secret@host/db", "must be a path, sqlite:PATH, or like"),
    ] {
        let (code, reply) = ask(data);
        let answer = reply["answer"].as_str().unwrap();
        assert!(code == 1 && answer.contains(cause) && !answer.contains("secret"), "{answer}");
    }
    assert!(!place.path("none.db").exists());
}

#[tokio::test]
async fn check_exits_by_what_it_finds() {
    let place = Place::with_project().await;
    let (code, stdout, _) = place.run(&["check"]);
    assert_eq!(stdout, "0 errors and 0 warnings in 1 dataset, 3 fields, 0 joins and 2 metrics.\n");
    assert_eq!(code, 0);

    let project = std::fs::read_to_string(place.path("askgraph.yaml")).unwrap();
    std::fs::write(place.path("askgraph.yaml"), project.replace("town:", "city:")).unwrap();
    let (code, report) = place.json(&["check"]);
    assert_eq!((code, &report["ok"]), (4, &json!(false)));
    assert_eq!(report["findings"][0]["subject"], "visits.city");

    std::fs::remove_file(place.path("data.sqlite")).unwrap();
    let (code, reply) = place.json(&["check"]);
    assert_eq!((code, &reply["status"]), (1, &json!("failed")));
}
