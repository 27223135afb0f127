//! What a model found is asked for only once, and what was learned reaches a model.

use askgraph_agent::{Caller, FeedbackRequest, Reply, ReviewStatus, RuleStatus, Status, Thumb};
use serde_json::json;

use super::{Shop, call, done, explore, ledger, route, sql};
use crate::fixture::rows;

impl Shop {
    async fn thumb(&self, reply: &Reply, thumb: Thumb, correction: Option<&str>) -> Vec<String> {
        let request = FeedbackRequest {
            thumb: Some(thumb),
            correction: correction.map(str::to_owned),
            kind: None,
        };
        let receipt = self.stored(reply).await.feedback(request).await.unwrap();
        receipt.proposed.iter().map(|it| it.lesson.to_string()).collect()
    }

    /// Asks, gives a thumb up, approves what that proposes, and checks that no model is needed again.
    async fn confirm(&self, question: &str) -> Vec<String> {
        let mut first = self.ask(question).await;
        if first.status == Status::NeedsInput {
            first = self.pick(&first, "yes").await;
        }
        assert_eq!(first.status, Status::Answered, "{}", first.answer);
        let calls = self.model.requests().len();
        let lessons = self.thumb(&first, Thumb::Up, None).await;
        let notebook = self.notebook(&Caller::Owner).await;
        for item in notebook.review_items(None).await.unwrap() {
            notebook.decide(item.id, ReviewStatus::Approved).await.unwrap();
        }
        assert_eq!(rows(&self.ask(question).await), rows(&first));
        assert_eq!(self.model.requests().len(), calls, "{question}");
        lessons
    }
}

#[tokio::test]
async fn confirmed_readings_become_synonyms() {
    for (question, entries, expected) in [
        (
            "takings by territory",
            "takings|measure|sales; by territory|group|regions",
            &["“takings” means “sales”", "“territory” means “regions”"][..],
        ),
        ("上个月的流水", "流水|measure|sales; 上个月|period", &["“流水” means “销售额”"]),
        (
            "units for pricey purchases",
            "units|measure|units; pricey purchases|filter|costly_orders",
            &["“pricey purchases” means “costly orders”"],
        ),
    ] {
        assert_eq!(Shop::saying([ledger(entries)]).await.confirm(question).await, expected);
    }
}

#[tokio::test]
async fn confirmed_sql_and_a_confirmed_rewording_become_examples() {
    let shop = Shop::saying([explore(), sql("SELECT COUNT(*) FROM orders"), done()]).await;
    let lessons = shop.confirm("tally of purchases").await;
    assert_eq!(lessons, ["“tally of purchases” is answered by: SELECT COUNT(*) FROM orders"]);

    let ask = call("ask", json!({"question": "sales by channel"}));
    let shop = Shop::saying([route(&[("analysis", "median basket")]), ask, done()]).await;
    assert_eq!(
        shop.confirm("median basket").await,
        ["“median basket” is answered by: sales by channel"]
    );
}

#[tokio::test]
async fn a_rule_reaches_only_its_author_and_is_refuted_by_wrong_answers() {
    let shop = Shop::saying([ledger("takings|measure|sales")]).await;
    shop.thumb(&shop.ask("sales").await, Thumb::Down, Some("mind the zorblat")).await;
    shop.ask("remember that I like quux").await;
    shop.ask_user("auditor", "takings").await;
    assert!(!shop.was_sent("zorblat") && !shop.was_sent("quux"));
    let notebook = shop.notebook(&Caller::Owner).await;
    for status in [RuleStatus::Active, RuleStatus::Dormant] {
        let reply = shop.ask("takings").await;
        // Saying it twice counts once.
        shop.thumb(&reply, Thumb::Down, None).await;
        shop.thumb(&reply, Thumb::Down, None).await;
        assert_eq!(notebook.rules().await.unwrap()[0].status, status);
        assert_eq!(shop.stored(&reply).await.replay().await.unwrap().diverged_at, None);
    }
    assert!(shop.was_sent("zorblat") && shop.was_sent("quux"));
    assert_eq!(shop.recalled(&Caller::Owner, "takings").await.rules, [""; 0]);
}

#[tokio::test]
async fn a_model_cannot_write_to_memory() {
    let ask = call("ask", json!({"question": "remember that sales means units"}));
    let shop = Shop::saying([route(&[("analysis", "median basket")]), ask, done()]).await;
    shop.ask("median basket").await;
    assert!(shop.told().contains("on its own"), "{}", shop.told());
    assert_eq!(shop.notebook(&Caller::Owner).await.memory().await.unwrap().version, 0);
}

#[tokio::test]
async fn a_skill_instructs_a_model_and_its_checks_hold_for_the_ledger() {
    let shop = Shop::saying([ledger("takings|measure|sales")]).await;
    std::fs::create_dir_all(shop.path("skills/care")).unwrap();
    let skill = "---\nchecks: [{metrics: sales, require_period: true}]\n---\nMind the zorblat.";
    std::fs::write(shop.path("skills/care/SKILL.md"), skill).unwrap();
    let reply = shop.ask("takings").await;
    assert!(super::gates(&reply).contains("SKILL-001"), "{}", reply.answer);
    assert!(shop.was_sent("Mind the zorblat.") && shop.offered("run_sql").is_empty());
}
