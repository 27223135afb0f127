use askgraph_agent::{ErrorKind, Status};

use crate::fixture::Fixture;

#[tokio::test]
async fn every_node_is_a_checkpoint_and_grains_run_as_parallel_queries() {
    let shop = Fixture::shop().await;
    let reply = shop.ask("web sales and postage in 2024").await;
    assert_eq!(
        shop.steps(&reply).await,
        "intent skill_audit resolve discovery confirm plan validate execute execute execute \
         execute execute analyst result_validation present respond"
    );
    assert_eq!(reply.sql.len(), 2);
    let run = shop.stored(&reply).await;
    assert!(run.checkpoints().await.unwrap().iter().all(|it| !it.summary.note.is_empty()));
    let planned = run.state(Some("plan")).await.unwrap();
    assert!(planned["plan"].is_object() && planned["table"].is_null());
    assert_eq!(run.state(Some("reflect")).await.unwrap_err().kind(), ErrorKind::NotFound);
}

#[tokio::test]
async fn every_outcome_replays_without_the_database_or_the_project_file() {
    let shop = Fixture::shop().await;
    let mut replies = Vec::new();
    for question in ["basket by month for Coast", "sales >> and in March?", "income", "loyal sales"]
    {
        replies.push(shop.ask(question).await);
    }
    std::fs::remove_file(shop.path("data.sqlite")).unwrap();
    replies.push(shop.ask("sales").await);
    std::fs::remove_file(shop.path("askgraph.yaml")).unwrap();
    let statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    use Status::*;
    assert_eq!(statuses, [Answered, Answered, NeedsInput, Refused, Failed]);

    let shop = shop.restarted().await;
    for reply in replies {
        let run = shop.stored(&reply).await;
        let replay = run.replay().await.unwrap();
        assert_eq!((replay.diverged_at, &replay.data_hash), (None, &reply.data_hash));
        let stored = run.report().await.unwrap().reply.unwrap();
        assert_eq!(serde_json::json!(run.record().verdict), serde_json::json!(reply.status));
        assert_eq!((stored.answer, stored.rows), (reply.answer, reply.rows));
    }
}

#[tokio::test]
async fn the_demo_answers_its_own_examples() {
    let shop = Fixture::shop().await;
    let demo = askgraph_agent::ProjectChoice::Demo(Some(jiff::civil::date(2025, 6, 18)));
    let examples = include_str!("../../../docs/reference/demo.md")
        .split("## ")
        .find(|it| it.starts_with("Questions"))
        .unwrap();
    let pairs: Vec<_> = examples.lines().filter(|line| line.starts_with("| ")).skip(1).collect();
    assert!(pairs.len() > 5);
    for pair in pairs {
        let mut replies = Vec::new();
        for text in pair.trim_matches('|').split('|') {
            let today = Some(jiff::civil::date(2025, 6, 18));
            let question =
                askgraph_agent::Question { text: text.into(), today, ..Default::default() };
            replies.push(shop.agent.ask(&demo, question, false).await.unwrap().reply().await);
        }
        let expected = if pair.contains("Revenue") { Status::NeedsInput } else { Status::Answered };
        assert!(replies.iter().all(|reply| reply.status == expected), "{pair}");
        assert_eq!(replies[0].data_hash, replies[1].data_hash, "{pair}");
    }
}
