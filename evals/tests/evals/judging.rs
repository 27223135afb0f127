//! Scores, with and without a model as the judge.

use askgraph_agent::Caller;
use askgraph_evals::{Outcome, Settings, Weights, evaluate};
use serde_json::json;

use crate::fixture::{BY_TOWN, PROJECT, Place, cases, model, standing, with_model};

#[tokio::test]
async fn a_judge_can_fault_the_words_and_cannot_pass_wrong_rows() {
    let place = Place::new().await;
    let lines = [
        json!({"question": "takings by town", "sql": BY_TOWN}),
        json!({"question": "tips by town", "sql": BY_TOWN}),
    ];
    let all = cases(&lines, &place.path(""));
    for (grade, first, conclusion) in [
        (100, "right", Some(100.0)),
        (40, "right present inferred", Some(40.0)),
        (700, "right", Some(100.0)),
    ] {
        let judge =
            model("grade", json!({"reason": "so", "conclusion": grade, "faithfulness": 100}), " ")
                .await;
        place.write(&with_model(PROJECT, &judge));
        let report = place.evaluate(&all, |it| it.judge = Some(None)).await.report;
        let [right, wrong] = &report.cases[..] else { panic!() };
        assert_eq!((&*standing(right), right.dimensions.conclusion), (first, conclusion));
        assert_eq!(right.judge_error.is_some(), grade > 100);
        assert_eq!((wrong.outcome, wrong.dimensions.conclusion), (Outcome::Wrong, Some(0.0)));
        assert!(report.summary.judge_tokens > 0 && report.summary.tokens == 0);
    }
}

#[tokio::test]
async fn no_judge_is_sent_rows_that_the_project_keeps_back() {
    let (place, judge) = (Place::new().await, model("grade", json!({}), " ").await);
    place.write(&with_model(PROJECT, &judge).replace("heavy: m", "heavy: m, send_rows: false"));
    let all = cases(&[json!({"question": "takings by town", "sql": BY_TOWN})], &place.path(""));
    let settings = Settings { judge: Some(None), ..Settings::new(place.project()) };
    let refused = evaluate(&place.agent().await, &Caller::Owner, &all, settings, |_| {}).await;
    assert!(
        refused.err().unwrap().to_string().contains("send_rows") && judge.requests().is_empty()
    );
}

#[tokio::test]
async fn tools_tokens_and_cost_are_counted_by_tag() {
    let place = Place::new().await;
    let model =
        model("run_sql", json!({"sql": "SELECT MAX(spend) AS most FROM visits"}), " ").await;
    place.write(&with_model(PROJECT, &model));
    let case = |expected| json!({"question": "peak loot", "rows": [[120]], "tags": ["model"], "expected": expected});
    let report = place
        .report(&[
            case(json!({"must_call_tools": ["run_sql"], "must_run": ["query/think"]})),
            case(json!({"must_not_call_tools": ["run_sql"]})),
            json!({"question": "takings by town", "sql": BY_TOWN, "tags": ["plain"]}),
        ])
        .await;
    assert_eq!(
        [&report.cases[0], &report.cases[1]].map(standing),
        ["right", "wrong query/think observed"]
    );
    assert_eq!(report.cases[1].dimensions.tools, Some(75.0));
    assert!(report.by_tag["model"].tokens > 0 && report.by_tag["model"].cost > Some(0.0));
    assert_eq!((report.by_tag["plain"].tokens, report.by_tag["plain"].cost), (0, None));
}

#[tokio::test]
async fn weights_decide_which_dimensions_count() {
    let place = Place::new().await;
    let all = cases(&[json!({"question": "tips by town", "sql": BY_TOWN})], &place.path(""));
    let usual = place.evaluate(&all, |_| {}).await.report.cases.remove(0);
    assert_eq!(
        (usual.dimensions.tree, usual.dimensions.sql, usual.score),
        (None, Some(30.0), Some(50.0))
    );
    let read = |text: &str| {
        std::fs::write(place.path("weights.json"), text).unwrap();
        Weights::read(&place.path("weights.json"))
    };
    let weights = read(r#"{"query": {"sql": 1, "tools": 1}}"#).unwrap();
    let own = place.evaluate(&all, |it| it.weights = weights).await.report.cases.remove(0);
    assert_eq!((own.dimensions.conclusion, own.score), (None, Some(65.0)));
    for text in
        [r#"{"querry": {"sql": 1}}"#, r#"{"query": {"sqll": 1}}"#, r#"{"query": {"sql": -1}}"#]
    {
        assert!(read(text).is_err(), "{text}");
    }
}
