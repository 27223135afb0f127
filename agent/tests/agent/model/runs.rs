use askgraph_agent::{ProjectChoice, Question, Status};
use askgraph_llm::testing::Scripted;
use serde_json::json;

use super::{Say, Shop, call, done, gates, ledger, project, route, sql, text};
use crate::fixture::{Fixture, rows};

#[tokio::test]
async fn a_run_replays_with_the_model_and_the_database_gone() {
    let (first, second) = ("What were sales?", "What stands out?");
    let replies = [
        ledger("takings|measure|sales"),
        ledger("takings|measure|sales; region|group|regions"),
        text("Hills leads with 53."),
        route(&[("query", first), ("analysis", second)]),
        call("delegate", json!({"subagent": "sql-writer", "task": "count the orders"})),
        sql("SELECT COUNT(*) FROM orders"),
        done(),
        call("ask", json!({"question": "units by channel"})),
        done(),
    ];
    let Shop { fixture, model } = Shop::saying(replies).await;
    let replies =
        [fixture.ask("takings by region").await, fixture.ask(&format!("{first} {second}")).await];
    drop(model);
    for name in ["data.sqlite", "askgraph.yaml"] {
        std::fs::remove_file(fixture.path(name)).unwrap();
    }
    let fixture = fixture.restarted().await;
    for reply in replies {
        assert!(
            reply.status == Status::Answered && reply.model_calls.len() > 3,
            "{}",
            reply.answer
        );
        let replay = fixture.stored(&reply).await.replay().await.unwrap();
        assert_eq!((replay.diverged_at, replay.data_hash), (None, reply.data_hash));
    }
}

#[tokio::test]
async fn without_its_model_the_product_carries_on_and_says_so() {
    let alone = Fixture::shop().await.ask("takings").await;
    let unset = project("http://127.0.0.1:9/v1", "key: '${ASKGRAPH_TEST_UNSET_KEY}'", "");
    let unset = Fixture::new(&unset, include_str!("../shop.sql")).await;
    let refusing = Shop::scripted("", |_| Scripted::status(401)).await;
    let stalling = Shop::saying([Say::Stall]).await;
    for shop in [&unset, &*refusing, &*stalling] {
        let reply = shop.ask("takings").await;
        assert_eq!((reply.status, &reply.node), (Status::Refused, &alone.node));
        assert_eq!(gates(&reply), "SEMANTIC-001 MODEL-004");
        assert!(reply.answer.starts_with(&alone.answer) && reply.answer.contains("not available"));
        assert_eq!(rows(&shop.ask("sales").await), "143");
    }
}

#[tokio::test]
async fn cancelling_a_run_ends_its_call() {
    let shop = Shop::saying([Say::Stall]).await;
    let (project, text) = (ProjectChoice::File(shop.path("askgraph.yaml")), "takings".into());
    let pending =
        shop.agent.ask(&project, Question { text, ..Question::default() }, false).await.unwrap();
    while shop.offered("propose_ledger").is_empty() {
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }

    shop.agent.cancel(&Default::default(), pending.run_id()).await.unwrap();
    assert_eq!(pending.reply().await.answer, "The run was cancelled.");
}

#[tokio::test]
async fn each_agent_has_a_light_and_a_heavy_model_and_its_own_prompt() {
    let shop = Shop::saying([ledger("takings|measure|sales")]).await;
    let url = shop.model.url();
    let text = project(&url, "", "").replace(
        "agents:\n",
        &format!(
            "  quick: {{url: '{url}', model: quick, price: {{input: 1, output: 2}}}}\nagents:\n  \
         finance: {{light: quick, heavy: m, prompt: Mind the pennies.}}\n"
        ),
    );
    std::fs::write(shop.path("askgraph.yaml"), text).unwrap();
    let project = ProjectChoice::File(shop.path("askgraph.yaml"));
    let ask = |agent: &str| Question {
        text: "takings".into(),
        agent: Some(agent.into()),
        ..Question::default()
    };
    let reply = shop.agent.ask(&project, ask("finance"), false).await.unwrap().reply().await;
    let calls: Vec<_> =
        reply.model_calls.iter().map(|it| (&*it.model, it.cost.is_some())).collect();
    assert_eq!(calls, [("quick", true), ("m", false)]);
    assert!(shop.was_sent("Mind the pennies."));
    assert_eq!(shop.stored(&reply).await.replay().await.unwrap().diverged_at, None);
    let error = shop.agent.ask(&project, ask("financ"), false).await.err().unwrap();
    assert!(error.to_string().contains("finance"), "{error}");
}
