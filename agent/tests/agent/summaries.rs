use askgraph_agent::Status;

use crate::fixture::{Fixture, rows};

const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
limits: {rows: 100}
datasets:
  tallies: {table: days, time: day, fields: {day: {role: time}, door: {names: [入口]}, entries: {role: measure}}}
metrics:
  visits: {expr: SUM(tallies.entries), names: [客流], format: integer}";

/// Two doors from 1 January to 14 March, twice as busy at weekends. The front grows by 1 a day, and
/// has a weekend's crowd on Wednesday 7 February. Nothing was recorded on 20 February.
const DATA: &str = "CREATE TABLE days AS
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 73),
      doors(door, front) AS (VALUES ('front', 1), ('back', 0))
    SELECT date('2024-01-01', i || ' days') AS day, door,
      200 + 200 * (i % 7 > 4) + front * (i + 200 * (i = 37)) + (i * i * 37 + i * 11 + front * 5) % 17 AS entries
    FROM n, doors WHERE i <> 50";

#[tokio::test]
async fn a_pareto_has_the_fewest_rows_that_reach_the_share() {
    let few = "Green Tea 63 0.4406 0.4406; Show Me 60 0.4196 0.8601";
    let shop = Fixture::shop().await;
    shop.check(&[
        ("which products make up 80% of sales", few),
        ("How many products account for 80 percent of our sales?", few),
        ("products that make up 80% of sales", few),
        ("80% of sales come from which products", few),
        ("pareto analysis of sales by product", few),
        ("sales by product >> pareto", few),
        ("top 1 products by sales >> pareto", few),
        ("哪些商品贡献了80%的销售额", few),
        ("哪些商品占了销售额的80%", few),
        ("80%的销售额来自哪些商品", few),
        ("贡献80%销售额的商品有哪些", few),
        ("各商品销售额的帕累托分析", few),
        ("which products make up 50% of sales in March", "Green Tea 45 0.5294 0.5294"),
        ("which products make up 80% of sales >> and in January?", "Green Tea 18 0.9 0.9"),
        ("which products make up 80% of sales >> what is their total", "123"),
        ("which products make up 80% of sales >> sort ascending", "Show Me 60; Green Tea 63"),
    ])
    .await;
    shop.check_declined(&[
        ("which channels make up 80% of paid rate", "80%"),
        ("which channels make up 80% of buyers", "80%"),
        ("which tags make up 80% of sales", "80%"),
        ("which products make up 80% of sales without loyal", "loyal"),
    ])
    .await;
}

#[tokio::test]
async fn a_summary_adds_only_what_adds_up_and_is_of_every_group() {
    let shop = Fixture::shop().await;
    for (question, totals) in [
        ("summarize sales, paid rate, basket and buyers by channel", vec![143.0]),
        ("sales and units by category >> summarize that", vec![143.0, 27.0]),
        ("top 1 products by sales >> summary", vec![143.0]),
        ("总结一下各品类的销售额", vec![143.0]),
        ("各品类的销售额 >> 总结一下", vec![143.0]),
        ("summarize sales by tag", vec![]),
        ("summarize paid rate by channel", vec![]),
    ] {
        let reply = shop.ask(question).await;
        let summary = reply.summary.unwrap_or_else(|| panic!("{question}: {}", reply.answer));
        assert_eq!(
            summary.totals.iter().map(|it| it.value).collect::<Vec<_>>(),
            totals,
            "{question}"
        );
        assert_eq!(summary.top_contributors.is_empty(), totals.is_empty(), "{question}");
    }
    let reply = shop.ask("top 1 products by sales >> summarize that").await;
    assert_eq!(rows(&reply), "Green Tea 63");
    for words in ["all 3 rows", "Green Tea (63.00, 44.06%)", "largest 2 of 3 make up 86.01%"] {
        assert!(reply.answer.contains(words), "{}", reply.answer);
    }
}

#[tokio::test]
async fn outliers_and_trends_allow_for_the_weekend() {
    let doors = Fixture::new(PROJECT, DATA).await;
    let both = vec!["2024-02-07", "2024-02-20"];
    for (question, expected) in [
        ("any outliers in daily visits", both.clone()),
        ("Are there any anomalies in visits this year?", both.clone()),
        ("which days had unusual visits", both.clone()),
        ("daily visits >> any outliers?", both.clone()),
        ("summarize daily visits by door", both.clone()),
        ("每天的客流有没有异常值", both.clone()),
        ("找出客流的异常值", both.clone()),
        ("每天的客流 >> 有异常吗", both.clone()),
        ("outliers in visits in January", vec![]),
        ("outliers in daily visits by door until February 15", vec!["2024-02-07 / front"]),
    ] {
        let reply = doors.ask(question).await;
        let found = reply
            .summary
            .and_then(|it| it.outliers)
            .unwrap_or_else(|| panic!("{question}: {}", reply.answer));
        assert_eq!(found.iter().map(|it| &*it.label).collect::<Vec<_>>(), expected, "{question}");
    }
    let trends = doors
        .ask("what is the trend of daily visits by door")
        .await
        .summary
        .unwrap()
        .trends
        .unwrap();
    assert!(
        matches!(&trends[..], [it] if it.label == "front" && (0.9..1.1).contains(&it.value)),
        "{trends:?}"
    );
    for (question, words) in [
        ("any outliers in visits last week", "none was looked for"),
        ("monthly visits trend", "It takes 6 whole months"),
        ("back的每日客流趋势", "没有明显"),
    ] {
        let answer = doors.ask(question).await.answer;
        assert!(answer.contains(words), "{answer}");
    }
    for question in [
        "visits without outliers",
        "average daily visits excluding outliers",
        "剔除异常值的客流",
        "客流去掉异常值",
    ] {
        assert_ne!(doors.ask(question).await.status, Status::Answered, "{question}");
    }
}

#[tokio::test]
async fn the_row_limit_cuts_the_table_and_not_what_is_computed() {
    let doors = Fixture::new(&PROJECT.replace("rows: 100", "rows: 5"), DATA).await;
    let total = doors.ask("visits").await.rows[0][0].number();
    let reply = doors.ask("daily visits by door >> summarize that").await;
    assert!(reply.truncated && !reply.snapshot.unwrap().reused);
    assert_eq!(Some(reply.summary.unwrap().totals[0].value), total);
    assert_eq!(doors.ask("daily visits by door >> total").await.rows[0][0].number(), total);
    let trend = doors.ask("trend of daily visits by door").await;
    assert!(trend.summary.is_none() && trend.answer.contains("cut off"), "{}", trend.answer);
}

#[tokio::test]
async fn losses_have_no_pareto_and_a_list_is_added_only_when_asked() {
    let shop = Fixture::shop().await;
    let answer = shop.ask("list products with price over 2.5 >> summarize that").await.answer;
    assert!(answer.contains("unless you ask for the total"), "{answer}");
    shop.execute("UPDATE lines SET amount = -amount WHERE product_id = 3").await;
    let pareto = shop.ask("which products make up 80% of sales").await;
    assert!(pareto.status == Status::Refused && pareto.answer.contains("negative"));
    let summary = shop.ask("summarize sales by product").await.summary.unwrap();
    assert_eq!((summary.totals[0].value, summary.top_contributors.len()), (23.0, 0));
}
