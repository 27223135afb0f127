use askgraph_agent::config::Section;
use askgraph_agent::{AgentError, Caller, Question, Reply, Status};
use askgraph_llm::testing::{Scripted, ScriptedModel};
use serde_json::json;

use super::{DATA, SAVE, SHOP, user};
use crate::fixture::{Fixture, rows};

const AGENTS: &str = "  clerk: {role: sql}
  guest: {role: everything}
agents:
  default: {users: [auditor]}
  selling:
    datasets: [orders, lines, products, customers, regions]
    metrics: [paid_sales, order_count]
    vocabulary: {sales: paid_sales, 业绩: paid_sales, kind: products.category}
    roles: [regional, sql]
    users: [auditor]
";

async fn shop() -> Fixture {
    Fixture::new(&(SHOP.replace("roles:\n", "roles:\n  sql: {explore: true}\n") + AGENTS), DATA)
        .await
}

async fn ask(
    shop: &Fixture,
    caller: Caller,
    agent: Option<&str>,
    text: &str,
) -> Result<Reply, AgentError> {
    let (agent, session) = (agent.map(Into::into), Some("one".into()));
    let question = Question { text: text.into(), caller, agent, session, ..Question::default() };
    let pending = match text.starts_with("SELECT") {
        true => shop.agent.ask_sql(&shop.its_file(), question, false).await?,
        false => shop.agent.ask(&shop.its_file(), question, false).await?,
    };
    Ok(pending.reply().await)
}

#[tokio::test]
async fn an_agent_has_its_own_words_and_covers_only_its_part_even_for_the_owner() {
    let shop = shop().await;
    let selling = async |text| ask(&shop, Caller::Owner, Some("selling"), text).await.unwrap();
    assert_eq!(rows(&shop.ask("sales").await), "143");
    assert_eq!(shop.ask("业绩").await.status, Status::Refused);
    for word in ["sales", "业绩"] {
        assert_eq!(rows(&selling(word).await), "93");
    }
    let reply = selling("sales by kind").await;
    assert_eq!(reply.rows.len(), 3);
    assert_eq!(shop.stored(&reply).await.replay().await.unwrap().diverged_at, None);
    for outside in
        ["target", "units", "total quantity", "order count by seller", "SELECT COUNT(*) FROM goals"]
    {
        assert_eq!(selling(outside).await.status, Status::Refused, "{outside}");
    }
    let offered = rows(&selling("what can I ask?").await);
    assert!(offered.contains("order count") && !offered.contains("target"), "{offered}");
}

#[tokio::test]
async fn a_user_has_only_granted_agents_however_they_ask() {
    let shop = shop().await;
    let ids = async |name| {
        let cards = shop.agent.agents(&shop.its_file(), &user(name)).await.unwrap();
        cards.into_iter().map(|it| it.id).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        [ids("auditor").await, ids("clerk").await, ids("guest").await],
        ["default selling", "selling", ""]
    );
    for name in ["default", "defualt"] {
        let error = ask(&shop, user("clerk"), Some(name), "target").await.unwrap_err().to_string();
        assert!(error.ends_with("the nearest valid name is `selling`"), "{error}");
    }
    assert!(matches!(
        ask(&shop, user("guest"), None, "order count").await,
        Err(AgentError::NotAdmitted(_))
    ));
    let unnamed = async |text| ask(&shop, user("clerk"), None, text).await.unwrap();
    assert_eq!(rows(&unnamed("SELECT COUNT(*) FROM products").await), "4");
    for outside in ["target", "SELECT SUM(amount) FROM goals", "SELECT SUM(quantity) FROM lines"] {
        assert_eq!(unnamed(outside).await.status, Status::Refused, "{outside}");
    }
    // The role's rows still apply inside the agent.
    assert_eq!(rows(&ask(&shop, user("coast"), None, "sales").await.unwrap()), "40");
    let permissions = shop.configure().await.permissions("clerk").unwrap();
    assert_eq!(
        (permissions.metrics.join(" "), permissions.datasets.len()),
        ("paid_sales order_count".into(), 5)
    );
}

#[tokio::test]
async fn a_follow_up_carries_nothing_into_a_narrower_agent() {
    let shop = shop().await;
    assert_eq!(rows(&ask(&shop, user("auditor"), None, "target").await.unwrap()), "330");
    let reply = ask(&shop, user("auditor"), Some("selling"), "split that by region").await.unwrap();
    assert_eq!(reply.status, Status::NeedsInput);
    assert!(!json!(reply).to_string().contains("target"), "{}", reply.answer);
}

#[tokio::test]
async fn a_withdrawn_grant_closes_that_agents_runs_alone() {
    let shop = shop().await;
    let run = async |agent| {
        ask(&shop, user("auditor"), Some(agent), "order count").await.unwrap().run_id.unwrap()
    };
    let (wide, narrow) = (run("default").await, run("selling").await);
    shop.patch_entry(Section::Agents, "selling", json!({"users": null})).await.unwrap();
    assert!(shop.agent.run(&user("auditor"), wide).await.is_ok());
    assert!(matches!(
        shop.agent.run(&user("auditor"), narrow).await,
        Err(AgentError::RightsChanged(_))
    ));
    shop.configure().await.remove(Section::Agents, "default", false, SAVE).await.unwrap();
    assert!(shop.configure().await.remove(Section::Agents, "selling", false, SAVE).await.is_err());
}

#[tokio::test]
async fn neither_a_model_nor_a_search_is_shown_what_the_agent_leaves_out() {
    let (shop, model) =
        (shop().await, ScriptedModel::start(|_| Scripted::text("I cannot say.")).await);
    std::fs::create_dir(shop.path("knowledge")).unwrap();
    std::fs::write(
        shop.path("knowledge/a.md"),
        "# Quarterly review\n\nThe attainment is reviewed in confidence.\n",
    )
    .unwrap();
    shop.add_entry(Section::Models, "m", json!({"url": model.url(), "model": "m"})).await.unwrap();
    shop.patch_entry(Section::Agents, "selling", json!({"light": "m", "prompt": "Be terse."}))
        .await
        .unwrap();
    for (agent, is_found) in [("default", true), ("selling", false)] {
        let found = shop
            .agent
            .search(&shop.its_file(), &Caller::Owner, Some(agent), "quarterly review")
            .await
            .unwrap();
        assert_eq!(json!(found).to_string().contains("in confidence"), is_found, "{agent}");
    }
    ask(
        &shop,
        Caller::Owner,
        Some("selling"),
        "order count, the way the quarterly review likes it",
    )
    .await
    .unwrap();
    let sent = model.bodies().concat();
    assert!(sent.contains("Be terse.") && sent.contains("order_count"), "{sent}");
    assert!(!["attainment", "goals", "in confidence"].iter().any(|it| sent.contains(it)), "{sent}");
}
