//! First questions about tables as a workbook holds them: flat, unjoined, and named for what they add up.

use askgraph_agent::Status;

use crate::drafts::drafted;
use crate::fixture::{Fixture, rows};

const ENGLISH: &str = r#"
    CREATE TABLE Sales ("Order No", "Order Date", Product, Qty, "Unit Price", Amount);
    INSERT INTO Sales VALUES ('A1', '2024-01-05', 'tea', 1, 10, 10), ('A1', '2024-01-05', 'rice', 2, 40, 80),
                             ('A2', '2024-02-07', 'tea', 3, 10, 30);
    CREATE TABLE Plans (Month, Goal); INSERT INTO Plans VALUES ('2024-01-01', 7), ('2024-02-01', 9);
    CREATE TABLE Rota (Quarter, Shift); INSERT INTO Rota VALUES ('first', 'early')"#;
const CHINESE: &str = r#"
    CREATE TABLE 流水 (订单号, 客户名称, 区域, "销售金额（元）");
    INSERT INTO 流水 VALUES ('A1', '甲公司', '华东', 10), ('A1', '甲公司', '华东', 80), ('A2', '乙公司', '华南', 30);
    CREATE TABLE 费用 (部门, 金额); INSERT INTO 费用 VALUES ('市场部', 5), ('市场部', 6)"#;

async fn recommended(fixture: &Fixture, question: &str) -> String {
    let asked = fixture.ask(question).await;
    assert_eq!(asked.status, Status::NeedsInput, "{question}: {}", asked.answer);
    rows(&fixture.pick(&asked, "1").await)
}

#[tokio::test]
async fn a_column_called_month_does_not_take_the_grain_from_other_tables() {
    let (book, _) = drafted(ENGLISH).await;
    book.check(&[
        ("total amount by month", "2024-01 90; 2024-02 30"),
        ("total amount by quarter", "2024-Q1 120"),
        ("which month had the highest amount", "2024-01 90"),
        ("total goal by month", "2024-01 7; 2024-02 9"),
    ])
    .await;
}

#[tokio::test]
async fn a_table_of_amounts_is_counted_only_when_the_question_says_so() {
    let (book, _) = drafted(ENGLISH).await;
    book.check(&[("how many sales", "3"), ("sales count by product", "tea 2; rice 1")]).await;
    for (question, expected) in [
        ("sales by product", "rice 80; tea 40"),
        ("total sales", "120"),
        ("top 2 products by sales", "rice 80; tea 40"),
        ("which product has the most sales", "rice 80"),
    ] {
        assert_eq!(recommended(&book, question).await, expected, "{question}");
    }
    let (book, _) = drafted(CHINESE).await;
    book.check(&[("有多少笔费用", "2")]).await;
    for (question, expected) in
        [("各部门的费用", "市场部 11"), ("费用合计", "11"), ("市场部的费用是多少", "11")]
    {
        assert_eq!(recommended(&book, question).await, expected, "{question}");
    }
}

#[tokio::test]
async fn columns_answer_to_the_names_of_what_they_hold() {
    drafted(ENGLISH).await.0.check(&[("how many orders", "2")]).await;
    let (book, _) = drafted(CHINESE).await;
    book.check(&[
        ("有多少订单", "2"),
        ("各客户的销售额", "甲公司 90; 乙公司 30"),
        ("各地区的销售金额", "华东 90; 华南 30"),
    ])
    .await;
    let answer = book.ask("销售金额").await.answer;
    assert!(answer.contains("合计为120") && !answer.contains("total"), "{answer}");
}

#[tokio::test]
async fn a_ranking_by_rows_counts_them_and_a_total_in_cents_is_a_total() {
    let (shop, _) = drafted(
        "CREATE TABLE customers (id INTEGER PRIMARY KEY, name); INSERT INTO customers VALUES (1, 'Acme'), (2, 'Bolt');
         CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id REFERENCES customers, total_cents);
         INSERT INTO orders VALUES (1, 1, 900), (2, 2, 100), (3, 2, 200)",
    )
    .await;
    shop.check(&[("top 2 customers by orders", "Bolt 2; Acme 1"), ("average order total", "400")])
        .await;
    let answer = shop.ask("sum of order total").await.answer;
    assert!(answer.starts_with("Total cents"), "{answer}");
}
