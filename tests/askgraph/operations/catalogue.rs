use reqwest::Method;
use serde_json::{Value, json};

use super::{OWNER, Office, each, text};

async fn complete(office: &Office, token: &str, typed: &str) -> Value {
    let path = format!("/api/completions?text={}", typed.replace(' ', "%20"));
    loop {
        let found = office.get(token, &path).await;
        if found["pending"] == false {
            return found["completions"].clone();
        }
    }
}

#[tokio::test]
async fn what_a_role_may_not_know_is_absent() {
    let office = Office::open("").await;
    let ann = &office.token("ann").await;
    let all = office.get(OWNER, "/api/indicators").await;
    assert_eq!(each(&all["indicators"], "/id"), ["takings", "tips", "total_cost"]);
    let own = office.get(ann, "/api/indicators?language=zh").await;
    assert_eq!(each(&own["indicators"], "/name"), ["营业额", "tips"]);
    let detail = office.get(ann, "/api/indicators/tips/detail").await;
    assert_eq!(each(&detail["dimensions"], "/id"), ["visits.town", "visits.guest"]);
    assert_eq!(each(&detail["made_of"], "/id"), ["takings"]);
    assert_eq!(each(&detail["times"], "/id"), ["visits.day"]);
    for token in [OWNER, ann] {
        let traced = office.ask(token, "where does tips come from").await;
        let detail = office.get(token, "/api/indicators/tips/detail").await;
        assert!(
            traced["lineage"].is_object() && traced["lineage"] == detail["lineage"],
            "{traced}"
        );
    }
    let datasets = &office.get(ann, "/api/business-datasets").await["datasets"];
    assert_eq!((each(datasets, "/id"), each(datasets, "/table")), (vec!["visits"], vec!["-"]));
    for path in [
        "indicators/total_cost/detail",
        "business-datasets/salaries/fields",
        "business-datasets/salaries/detail",
        "business-datasets/salaries/sample",
        "values?field=visits.cost",
        "values?field=salaries.grade",
    ] {
        let path = &format!("/api/{path}");
        assert_eq!(office.status(OWNER, Method::GET, path).await, 200, "{path}");
        assert_eq!(office.status(ann, Method::GET, path).await, 404, "{path}");
    }
    assert_eq!(office.status(ann, Method::GET, "/api/values?field=visits.phone").await, 403);
    complete(&office, ann, "x").await;
    for path in [
        "bootstrap",
        "business-datasets/visits/detail",
        "business-datasets/visits/sample",
        "values?field=visits.town",
        "catalogue/search?text=n&limit=200",
        "catalogue/search?text=s&limit=200",
        "catalogue/search?text=5&limit=200",
        "completions?text=c",
        "completions?text=新",
    ] {
        let said = office.get(ann, &format!("/api/{path}")).await.to_string();
        for secret in ["cost", "salaries", "Senior", "Newtown", "新城", "Cedar", "55501"] {
            assert!(!said.contains(secret), "{path} has {secret}: {said}");
        }
    }
    let sample = office.get(ann, "/api/business-datasets/visits/sample?limit=1").await;
    assert_eq!(each(&sample["columns"], "/name"), ["day", "town", "guest", "phone", "spend"]);
    assert_eq!(
        (&sample["rows"][0][2], &sample["truncated"]),
        (&json!("Alder Finch"), &json!(true))
    );
    assert_eq!(sample["warnings"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn an_agent_narrows_the_catalogue_and_adds_its_words() {
    let agents = "agents:\n  default: {}\n  till: {metrics: [takings], datasets: [visits], vocabulary: {drawer: takings}, users: [bob]}\n";
    let office = Office::open(agents).await;
    let listed = office.get(OWNER, "/api/indicators?agent=till").await;
    assert_eq!(each(&listed["indicators"], "/id"), ["takings"]);
    assert_eq!(each(&complete(&office, OWNER, "dra&agent=till").await, "/text"), ["drawer"]);
    let ann = &office.token("ann").await;
    assert_eq!(each(&office.get(ann, "/api/bootstrap").await["agents"], "/name"), ["default"]);
    assert_eq!(office.status(ann, Method::GET, "/api/indicators?agent=till").await, 400);
}

#[tokio::test]
async fn the_last_words_are_completed_in_either_language() {
    let office = Office::open("").await;
    for (typed, name, start) in [
        ("TAK", "takings", 0),
        ("what is the total c", "total cost", 12),
        ("total ", "total cost", 0),
        ("takings in old", "Oldtown", 11),
        ("takings for alder f", "Alder Finch", 12),
        ("takings for fin", "Alder Finch", 12),
        ("上月老", "老城", 2),
        ("各城镇的营业", "营业额", 4),
        ("😀 老城的ｔａｋ", "takings", 6),
    ] {
        let first = &complete(&office, OWNER, typed).await[0];
        assert_eq!((&first["text"], &first["start"]), (&json!(name), &json!(start)), "{typed}");
    }
    for typed in ["", " ", "takings", "takings in ", "zzz", "?"] {
        assert_eq!(complete(&office, OWNER, typed).await, json!([]), "{typed}");
    }
    let found = office.get(OWNER, "/api/values?field=visits.town&text=新").await;
    assert_eq!(
        found["values"],
        json!([{"value": "Newtown", "label": "新城", "aliases": ["新城"]}])
    );
    let hits = office.get(OWNER, "/api/catalogue/search?text=finch").await;
    assert_eq!(each(&hits["hits"], "/name"), ["Alder Finch", "Cedar Finch"]);
}

#[tokio::test]
async fn a_field_too_large_for_an_index_is_still_completed() {
    let office = Office::open("").await;
    let guests = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000)
        INSERT INTO visits (town, guest) SELECT 'Newtown', 'Guest Z' || i FROM n";
    office.place.execute(guests).await;
    let found = office.get(OWNER, "/api/values?field=visits.guest&text=z5999&limit=3").await;
    assert_eq!(each(&found["values"], "/value"), ["Guest Z5999", "Guest Z59990", "Guest Z59991"]);
    assert_eq!((&found["total"], &found["truncated"]), (&json!(60_003), &json!(true)));
    assert_eq!(complete(&office, OWNER, "takings for z6000").await[1]["text"], "Guest Z60000");
}

#[tokio::test]
async fn every_example_question_gets_an_answer_with_figures() {
    for (office, user, least) in
        [(Office::demo(), "east_manager", 4), (Office::open("").await, "ann", 3)]
    {
        for token in [OWNER, &office.token(user).await] {
            let examples = &office.get(token, "/api/bootstrap").await["examples"];
            for language in ["en", "zh"] {
                let questions = examples[language].as_array().unwrap();
                assert!(questions.len() >= least, "{examples}");
                for question in questions {
                    let reply = office.ask(token, text(question)).await;
                    let has_a_figure = reply["rows"][0]
                        .as_array()
                        .is_some_and(|it| it.iter().any(Value::is_number));
                    assert!(has_a_figure && reply["language"] == language, "{question}: {reply}");
                }
            }
        }
    }
}
