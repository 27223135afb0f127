use askgraph_agent::{Caller, Status};

use crate::fixture::{Fixture, rows};

#[tokio::test]
async fn a_fragment_changes_only_what_it_names() {
    let cases = [
        ("web sales in January >> and in March?", "40"),
        ("web sales in 2024 >> what about store?", "20"),
        ("sales in 2024 >> split that by channel", "web 70; NULL 45; store 20"),
        ("sales by channel >> by status instead", "paid 93; placed 40; cancelled 10"),
        ("sales by category >> add units too", "Drinks 63 14; Books 60 3; Snacks 20 10"),
        ("sales by category >> only web orders >> just the top 1", "Books 40"),
        ("top 2 products by sales >> same but units", "Green Tea 14; Oat Bar 10"),
        ("线上的销售额 >> 那销量呢", "12"),
        ("sales by category >> only for Tundra >> only for Hills", "Drinks 45; Snacks 8"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn a_question_of_its_own_inherits_nothing() {
    let cases = [
        ("web sales in January >> units", "27"),
        ("web sales in January >> how many customers are there", "4"),
        ("线上的销售额 >> 每个品类有多少商品", "Snacks 2; Books 1; Drinks 1"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn another_grouping_replaces_the_last() {
    let shop = Fixture::shop().await;
    assert_eq!(
        rows(&shop.ask("各品类的销售额 >> 改按渠道").await),
        rows(&shop.ask("各渠道的销售额").await)
    );
}

#[tokio::test]
async fn a_fragment_never_lands_on_the_wrong_question() {
    let shop = Fixture::shop().await;
    shop.check_declined(&[
        ("add units too", "add units too"),
        ("sales >> loyal units by channel >> and in March?", "and in March?"),
        ("top 2 products by sales >> by month", "by month"),
    ])
    .await;
    shop.ask_as(Caller::Owner, Some("chat"), "sales").await;
    let other = shop.ask_as(Caller::User("auditor".into()), Some("chat"), "and in March?").await;
    assert_eq!(other.status, Status::Refused);
}

#[tokio::test]
async fn a_threshold_leaves_its_metric_to_the_follow_up() {
    let cases = [
        ("products with sales over 50 >> total", "123"),
        ("products with sales over 50 >> what is their total?", "123"),
        ("products with sales over 50 >> top 1", "Green Tea 63"),
        ("products with sales over 50 >> refresh", "Green Tea 63; Show Me 60"),
        ("products with sales over 50 >> only those in February", "Show Me 20"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn only_narrows_the_last_period() {
    let cases = [
        ("sales by month in 2023 >> only March", "2023-03 8"),
        ("2023年每月的销售额 >> 只看三月", "2023-03 8"),
        ("sales by month in 2023 >> only February >> only March", "2023-03 8"),
        ("sales by month in 2023 >> only since February", "2023-03 8"),
        ("sales by month in 2023 >> only after February", "2023-03 8"),
        ("sales by month in 2023 >> only Q1", "2023-03 8"),
        ("sales by month in 2024 >> only before March", "2024-01 20; 2024-02 30"),
        ("sales by month from January to February >> only since February", "2024-02 30"),
        ("sales by month in 2023 >> only last month", "2024-02 30"),
        ("sales by month in 2023 >> only January 2024", "2024-01 20"),
        ("sales by month in 2023 >> and in March?", "2024-03 85"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn sorting_keeps_the_rows_and_the_figures() {
    let shop = Fixture::shop().await;
    shop.check(&[
        ("top 2 products by sales >> sort ascending", "Show Me 60; Green Tea 63"),
        ("销售额最高的两个商品 >> 从低到高排序", "Show Me 60; Green Tea 63"),
        ("top 2 products by sales >> sort ascending >> total", "123"),
        ("top 2 products by sales >> sort by product", "Green Tea 63; Show Me 60"),
        ("top 2 categories by sales >> sort by category", "Books 60; Drinks 63"),
        ("top 2 products by sales >> sort by units descending", "Green Tea 63 14; Show Me 60 3"),
        (
            "sales and units by category >> sort by units descending",
            "Drinks 63 14; Snacks 20 10; Books 60 3",
        ),
        ("sales and units by category >> top 2 by units", "Drinks 63 14; Snacks 20 10"),
    ])
    .await;
    shop.check_declined(&[("top 2 months by sales >> sort ascending", "sort")]).await;
}

#[tokio::test]
async fn a_row_keeps_its_share_or_the_answer_says_why_not() {
    let shop = Fixture::shop().await;
    shop.check(&[
        ("share of sales by category >> only Snacks", "Snacks 20 0.1399"),
        ("share of sales by product >> only Oat Bar", "Oat Bar 20 0.1399"),
        ("share of sales by category >> only Snacks >> what about Books", "Books 60 0.4196"),
        (
            "share of sales by category >> top 2 >> sort ascending",
            "Books 60 0.4196; Drinks 63 0.4406",
        ),
    ])
    .await;
    for (question, words) in [
        ("running total of sales by month in 2024 >> only February", "starts again"),
        ("share of sales by category >> only web", "now of the total"),
    ] {
        let answer = shop.ask(question).await.answer;
        assert!(answer.contains(words), "{answer}");
    }
}

#[tokio::test]
async fn a_total_of_what_does_not_add_up_is_computed_over_the_rows() {
    let cases = [
        ("paid rate by channel >> total", "0.6503"),
        ("sales and basket by channel >> overall", "143 23.8333"),
        ("各渠道的客单价 >> 合计", "23.8333"),
        ("buyers by channel >> total", "4"),
        ("sales by tag >> total", "143"),
        ("top 2 products by buyers >> total", "3"),
        ("basket by channel and status >> pivot >> total", "23.8333"),
        ("sales by category, February vs January >> total", "30 20 10 0.5"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn a_pivot_stays_until_it_is_undone() {
    let shop = Fixture::shop().await;
    let pivot = "sales by status and channel >> pivot";
    for (change, width) in [("sort ascending", 4), ("only those over 15", 4), ("unpivot", 3)] {
        let reply = shop.ask(&format!("{pivot} >> {change}")).await;
        assert_eq!(reply.columns.len(), width, "{change}: {}", reply.answer);
    }
}

#[tokio::test]
async fn only_adds_a_bound_to_a_list() {
    let cases = [("list products with price over 2.5 >> only price under 4", "50% Cocoa 3")];
    Fixture::shop().await.check(&cases).await;
}
