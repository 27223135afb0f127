//! Skills' checks in the workflow, with no model.

use askgraph_agent::{Caller, Reply, Status};

use crate::fixture::{Fixture, rows};

async fn shop_with(checks: &str) -> Fixture {
    let shop = Fixture::shop().await;
    std::fs::create_dir_all(shop.path("skills/care")).unwrap();
    std::fs::write(shop.path("skills/care/SKILL.md"), format!("---\nchecks: {checks}\n---\n"))
        .unwrap();
    shop
}

fn refusal(reply: &Reply) -> String {
    assert_eq!(reply.status, Status::Refused, "{}", reply.answer);
    format!("{} {}", reply.node.as_ref().unwrap(), reply.issues[0].gate)
}

#[tokio::test]
async fn a_demand_on_the_question_is_met_before_any_query() {
    let shop = shop_with("[{metrics: sales, require_period: true, message: {en: Old books differ., zh: 旧账口径不同。}}]").await;
    let reply = shop.ask("sales").await;
    assert_eq!(refusal(&reply), "skill_audit SKILL-001");
    assert_eq!(
        reply.answer,
        "A question about sales needs a period, such as “last month”. Old books differ. (Skill “care”)"
    );
    assert!(shop.ask("销售额").await.answer.contains("旧账口径不同。"));
    assert_eq!(refusal(&shop.ask("sales for web orders").await), "validate SKILL-001");
    for question in ["units", "sales last month", "sales last month >> by channel"] {
        assert_eq!(shop.ask(question).await.status, Status::Answered, "{question}");
    }
    assert_eq!(shop.ask("units >> add sales too").await.status, Status::Refused);
}

#[tokio::test]
async fn a_filter_or_a_split_meets_a_demand_for_a_field() {
    let shop =
        shop_with("[{metrics: sales, require_filter: orders.channel, longest_period_days: 31}]")
            .await;
    for (question, status) in [
        ("sales last month", Status::Refused),
        ("sales by channel this year", Status::Refused),
        ("sales by channel last month", Status::Answered),
        ("online sales last month", Status::Answered),
    ] {
        assert_eq!(shop.ask(question).await.status, status, "{question}");
    }
}

#[tokio::test]
async fn a_demand_on_the_result_warns_or_refuses() {
    let shop = shop_with(
        "[{metrics: units, max: 1}, {metrics: sales, max: 1, otherwise: refuse}, {non_empty: true}]",
    )
    .await;
    let reply = shop.ask("units").await;
    let warning =
        format!("{} is outside the expected range of units. (Skill “care”)", rows(&reply));
    assert_eq!(reply.warnings, [warning]);
    let reply = shop.ask("sales by channel").await;
    assert_eq!((&*refusal(&reply), reply.rows.len()), ("result_validation SKILL-001", 0));
    assert_eq!(shop.ask("orders").await.warnings, [""; 0]);
    assert!(shop.ask("orders in 2001").await.warnings[0].starts_with("No rows were found"));
}

#[tokio::test]
async fn a_run_replays_after_its_skill_is_gone() {
    let shop =
        shop_with("[{metrics: units, max: 1}, {metrics: sales, require_period: true}]").await;
    let replies = [shop.ask("units").await, shop.ask("sales").await];
    std::fs::remove_dir_all(shop.path("skills")).unwrap();
    let shop = shop.restarted().await;
    for reply in &replies {
        assert_eq!(shop.stored(reply).await.replay().await.unwrap().diverged_at, None);
    }
    assert_eq!(shop.ask("sales").await.status, Status::Answered);
}

#[tokio::test]
async fn an_agent_has_only_its_own_skills_and_the_owner_hears_of_a_missing_one() {
    let shop = shop_with("[{require_period: true}]").await;
    let project = format!("{}agents: {{default: {{skills: [other]}}}}", include_str!("shop.yaml"));
    std::fs::write(shop.path("askgraph.yaml"), project).unwrap();
    let reply = shop.ask("sales").await;
    assert_eq!(reply.status, Status::Answered);
    assert!(reply.warnings[0].starts_with("The skill “other” is not fully applied."));
    assert_eq!(shop.ask_as(Caller::User("coast".into()), None, "sales").await.warnings, [""; 0]);
}
