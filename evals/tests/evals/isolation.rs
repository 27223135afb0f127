//! What an evaluation takes from users' records, and that it leaves nothing in them.

use askgraph_agent::{Caller, FeedbackRequest, ReviewStatus, RunFilter, Thumb};
use askgraph_evals::{CaseSet, Outcome, Settings, archive, cases_from_feedback, evaluate};
use serde_json::json;

use crate::fixture::{BY_TOWN, PROJECT, Place, cases, standing};

const OWNER: &Caller = &Caller::Owner;

#[tokio::test]
async fn nothing_reaches_users_records_and_a_failing_run_still_opens() {
    let place = Place::new().await;
    let report = place
        .report(&[
            json!({"question": "loot by town", "before": ["remember that loot means takings"], "sql": BY_TOWN}),
            json!({"question": "loot by town", "sql": BY_TOWN}),
        ])
        .await;
    assert_eq!(
        report.cases.iter().map(standing).collect::<Vec<_>>(),
        ["right", "declined resolve observed"]
    );

    let agent = place.agent().await;
    let notebook = agent.notebook(&place.project(), OWNER).await.unwrap();
    assert!(agent.runs(OWNER, RunFilter::default()).await.unwrap().is_empty());
    assert!(notebook.memory().await.unwrap().body.notes.is_empty());
    assert!(
        notebook.gaps().await.unwrap().is_empty() && notebook.rules().await.unwrap().is_empty()
    );
    assert!(notebook.review_items(None).await.unwrap().is_empty());

    let blame = report.cases[1].blame.as_ref().unwrap();
    let run = agent.run(OWNER, blame.run_id.unwrap()).await.unwrap();
    assert_eq!(
        run.state(Some(&blame.step)).await.unwrap()["reading"]["unexplained"],
        json!(["loot"])
    );
    assert_eq!(run.replay().await.unwrap().diverged_at, None);
}

#[tokio::test]
async fn only_the_owner_evaluates_and_only_an_evaluations_run_takes_any_edit() {
    let place = Place::new().await;
    let (agent, user) = (place.agent().await, Caller::User("guest".into()));
    let all = cases(&[json!({"question": "takings", "sql": null})], &place.path(""));
    assert!(evaluate(&agent, &user, &all, Settings::new(place.project()), |_| {}).await.is_err());
    assert!(agent.reference(&place.project(), None, BY_TOWN).await.is_err());
    let run =
        agent.run(OWNER, place.ask(&agent, "s", "takings").await.run_id.unwrap()).await.unwrap();
    assert!(run.fork_with_output("confirm", json!({"is_given": true})).await.is_err());
}

#[tokio::test]
async fn thumbs_down_become_cases_that_pass_once_the_fault_is_mended() {
    let place = Place::new().await;
    let (agent, mut proposed) = (place.agent().await, Vec::new());
    for (question, thumb, correction) in [
        ("loot by town", Thumb::Down, Some("loot means takings")),
        ("tips", Thumb::Up, None),
        ("and by town?", Thumb::Down, None),
    ] {
        let run = place.ask(&agent, "chat", question).await.run_id.unwrap();
        let request = FeedbackRequest {
            thumb: Some(thumb),
            correction: correction.map(Into::into),
            kind: None,
        };
        proposed
            .extend(agent.run(OWNER, run).await.unwrap().feedback(request).await.unwrap().proposed);
    }
    let exported = cases_from_feedback(&agent, OWNER, &place.project()).await.unwrap();
    let mut set = CaseSet::default();
    set.add("new", &exported.iter().map(|it| it.to_line()).collect::<String>(), &place.path(""))
        .unwrap();
    assert_eq!(
        (set.cases[0].like.as_deref(), &set.cases[1].before[..]),
        (Some("takings by town"), &["tips".to_owned()][..])
    );
    let outcomes = async || {
        place
            .evaluate(&set.cases, |_| {})
            .await
            .report
            .cases
            .iter()
            .map(standing)
            .collect::<Vec<_>>()
    };
    assert_eq!(outcomes().await, ["declined resolve confirmed", "wrong confirm observed"]);

    let notebook = agent.notebook(&place.project(), OWNER).await.unwrap();
    notebook.decide(proposed[0].id, ReviewStatus::Approved).await.unwrap();
    place.write(&PROJECT.replace("SUM(visits.tip)", "MAX(visits.tip)"));
    assert_eq!(outcomes().await, ["right", "right"]);
}

#[tokio::test]
async fn an_archive_keeps_bad_cases_their_runs_and_since_when_they_fail() {
    let place = Place::new().await;
    let lines = [
        json!({"id": "../bad", "question": "loot by town", "db": "data.sqlite", "sql": BY_TOWN}),
        json!({"question": "takings by town", "sql": BY_TOWN}),
    ];
    let (all, folder, mut starts) = (cases(&lines, &place.path("")), place.path("bad"), Vec::new());
    for _ in 0..2 {
        let report = place.evaluate(&all, |_| {}).await.report;
        let count =
            archive(&place.agent().await, OWNER, (&all, &place.project()), &report, &folder).await;
        assert_eq!(count.unwrap(), 1);
        starts.push(report.started_at);
    }
    let kept = CaseSet::read(&[folder.join("cases.jsonl")]).unwrap().cases;
    let note = kept[0].archived.clone().unwrap();
    assert_eq!((kept.len(), vec![note.since, note.last_failed]), (1, starts));
    let elsewhere = Place::empty();
    let (agent, file) =
        (elsewhere.agent().await, std::fs::read(folder.join(note.run.unwrap())).unwrap());
    assert_eq!(agent.exported_run(&file).await.unwrap().record().title, "loot by town");
    place.write(&PROJECT.replace("[income]", "[loot]"));
    assert_eq!(elsewhere.evaluate(&kept, |_| {}).await.report.cases[0].outcome, Outcome::Right);
}
