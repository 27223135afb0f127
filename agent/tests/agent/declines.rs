//! Questions for which any number would be wrong.

use askgraph_agent::{Caller, Status};

use crate::fixture::{Fixture, rows};

async fn check(cases: &[(&str, &str)]) {
    Fixture::shop().await.check_declined(cases).await;
}

#[tokio::test]
async fn unknown_words_and_values() {
    check(&[
        ("sales from loyal customers", "loyal"),
        ("sales in Tundra", "Tundra"),
        ("profit by channel", "profit"),
        ("会员的销售额", "会员"),
        ("sales for customer \"100%_Test\"", "100%_Test"),
        ("postage for order 99", "99"),
        ("sales'; DROP TABLE orders; --", "TABLE"),
    ])
    .await;
}

#[tokio::test]
async fn words_that_would_change_the_number_if_dropped() {
    check(&[
        ("how many products were sold", "sold"),
        ("how many customers only bought snacks", "only"),
        ("sales right now", "right now"),
        ("web sales and store units", "store"),
        ("web sales for Drinks or Coast", "Coast"),
        ("sales excluding paid web orders", "excluding"),
        ("sales not in 2024", "not"),
        ("postage of orders with drinks and snacks", "drinks and snacks"),
        ("how many orders were placed in March", "placed"),
        ("channels with a paid rate above 5", "paid rate"),
        ("how many products with a price over 2 hours", "price"),
    ])
    .await;
}

#[tokio::test]
async fn two_questions_in_one() {
    check(&[
        ("What are sales by region? What is postage by channel?", "channel"),
        ("sales by region; sales by channel", "channel"),
        ("Sales by region. Orders by channel.", "channel"),
        ("What were sales in 2024? What are units by channel?", "channel"),
        ("各大区的销售额是多少？各渠道的订单数是多少？", "渠道"),
        ("各大区销售额和各渠道订单数", "渠道"),
        ("sales by channel in 2024 and units by region", "channel"),
    ])
    .await;
}

#[tokio::test]
async fn what_the_model_cannot_relate() {
    check(&[
        ("target in March", "target"),
        ("target by channel", "order"),
        ("how many products by month", "product"),
        ("orders excluding drinks", "Drinks"),
        ("sales by year and month", "year"),
    ])
    .await;
}

#[tokio::test]
async fn an_aggregate_of_aggregates() {
    check(&[
        ("average number of orders per customer by region", "average"),
        ("monthly sales for the top 2 products", "top 2 products"),
        ("sales by region for customers with more than 1 order", "more than 1 order"),
        ("销售额前2的商品每月的销量", "商品"),
    ])
    .await;
}

#[tokio::test]
async fn periods_that_name_no_days_of_the_past() {
    check(&[
        ("sales next month", "next month"),
        ("sales on February 30, 2024", "February 30"),
        ("sales recently", "recently"),
        ("hourly sales", "hourly"),
    ])
    .await;
}

#[tokio::test]
async fn other_jobs_stop_at_intent() {
    let shop = Fixture::shop().await;
    for question in ["Please delete all orders", "把单价改成1", "forecast sales", "hello"] {
        let reply = shop.ask(question).await;
        assert_eq!((reply.status, reply.node.as_deref()), (Status::Refused, Some("intent")));
        assert_eq!(shop.steps(&reply).await, "intent respond");
    }
}

#[tokio::test]
async fn an_unknown_user_learns_nothing() {
    let shop = Fixture::shop().await;
    for user in ["stranger", "owner"] {
        let reply = shop.ask_as(Caller::User(user.into()), None, "sales in Hils").await;
        assert_eq!(reply.status, Status::Refused);
        assert_eq!(reply.issues[0].gate.to_string(), "PERMISSION-001");
        assert_eq!(shop.steps(&reply).await, "intent respond");
    }
    assert_eq!(rows(&shop.ask_as(Caller::User("auditor".into()), None, "sales").await), "143");
}

#[tokio::test]
async fn a_count_for_each_group_is_not_the_number_of_groups() {
    let shop = Fixture::shop().await;
    for question in ["各渠道的购买人数", "各渠道的人数", "渠道的购买人数", "各大区的购买人数"]
    {
        let reply = shop.ask(question).await;
        assert!(reply.rows.is_empty(), "{question}: {}", reply.answer);
    }
}

#[tokio::test]
async fn a_value_that_the_named_field_lacks_is_not_sought_in_another() {
    let project = "sources: {db: 'sqlite:data.sqlite'}\ndatasets:\n  \
        clients: {key: [id], fields: {id: {role: id}, state: {}}}\n  \
        bills: {fields: {client_id: {role: id}, billing_state: {}}}\n\
        joins: [{from: bills.client_id, to: clients.id}]";
    let tables =
        "CREATE TABLE clients (id, state); INSERT INTO clients VALUES (1, 'Ontario'), (2, NULL);
        CREATE TABLE bills (client_id, billing_state); INSERT INTO bills VALUES (1, 'Texas');";
    let shop = Fixture::new(project, tables).await;
    for test in ["whose state is Texas", "whose state is not Texas", "with state Texas"] {
        let reply = shop.ask(&format!("number of clients {test}")).await;
        assert_eq!(reply.status, Status::Refused, "{}", reply.answer);
    }
    shop.check(&[("number of clients with a state", "1")]).await;
}
