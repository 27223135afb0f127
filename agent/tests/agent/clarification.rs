use askgraph_agent::{ErrorKind, Status};

use crate::fixture::{Fixture, rows};

#[tokio::test]
async fn a_run_waits_through_a_restart_and_resumes_by_option_id() {
    let shop = Fixture::shop().await;
    let asked = shop.ask("income by status").await;
    assert_eq!(asked.status, Status::NeedsInput);
    let options: Vec<_> = asked.options.iter().map(|it| (&*it.id, it.recommended)).collect();
    assert_eq!(options, [("1", true), ("2", false)]);
    assert!(asked.options[1].label.starts_with("paid sales"));

    let shop = shop.restarted().await;
    let answered = shop.pick(&asked, "2").await;
    assert_eq!(rows(&answered), "paid 93");
    assert_eq!((answered.run_id, &answered.session_id), (asked.run_id, &asked.session_id));
    assert!(shop.steps(&answered).await.contains("confirm clarify resolve discovery confirm plan"));
    let replay = shop.stored(&asked).await.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, answered.data_hash));
}

#[tokio::test]
async fn a_wrong_or_repeated_answer_changes_nothing() {
    let shop = Fixture::shop().await;
    let first = shop.ask("income in OR").await;
    let refusal = async |option| {
        shop.stored(&first).await.resume(Some(option), false).await.err().unwrap().kind()
    };
    assert_eq!(refusal("9").await, ErrorKind::BadRequest);
    let second = shop.pick(&first, "1").await;
    assert_eq!(second.issues[0].words, "OR");
    assert_eq!(refusal("1").await, ErrorKind::BadRequest);
    assert_eq!(rows(&shop.pick(&second, "2.1").await), "55");
    assert_eq!(refusal("2.2").await, ErrorKind::Conflict);
}

#[tokio::test]
async fn a_misspelling_is_offered_and_never_corrected() {
    let shop = Fixture::shop().await;
    for (question, label, expected) in [
        ("sales of Gren Tea", "Green Tea (product)", "63"),
        ("sales by chanel", "channel", "web 70; NULL 45; store 28"),
    ] {
        let asked = shop.ask(question).await;
        assert_eq!((asked.status, &*asked.options[0].label), (Status::NeedsInput, label));
        assert_eq!(rows(&shop.pick(&asked, "1").await), expected);
    }
}

#[tokio::test]
async fn a_missing_metric_is_asked_for() {
    let shop = Fixture::shop().await;
    let asked = shop.ask("best selling product").await;
    let units = asked.options.iter().find(|option| option.label.starts_with("units =")).unwrap();
    assert_eq!(rows(&shop.pick(&asked, &units.id).await), "Green Tea 14");
}

#[tokio::test]
async fn a_run_does_not_go_on_under_other_definitions() {
    let shop = Fixture::shop().await;
    let asked = shop.ask("income").await;
    std::fs::write(shop.path("askgraph.yaml"), include_str!("shop.yaml").replace("SUM(", "MAX("))
        .unwrap();
    let shop = shop.restarted().await;
    let error = shop.stored(&asked).await.resume(Some("1"), false).await.err().unwrap();
    assert!(error.to_string().contains("project file has changed"), "{error}");
}
