use askgraph_agent::{Caller, Status};

use crate::fixture::Fixture;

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
