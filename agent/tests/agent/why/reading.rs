use askgraph_agent::Status;

use super::{cafe, causes};
use crate::fixture::Fixture;

/// Tea halves in March, and again yesterday.
const LESS_TEA: &str =
    "UPDATE tills SET takings = takings / 2 WHERE at >= '2024-03-01' AND drink = 'tea';
    UPDATE tills SET takings = takings / 2 WHERE YESTERDAY AND drink = 'tea';";

/// Each question's answer holds all of these parts.
async fn check(cafe: &Fixture, cases: &[(&str, &[&str])]) {
    let mut faults = Vec::new();
    for (questions, parts) in cases {
        for question in questions.split(" | ") {
            let reply = cafe.ask(question.trim()).await;
            let found = format!("{} [{}]", reply.answer, causes(&reply));
            if !parts.iter().all(|part| found.contains(part)) {
                faults.push(format!("{question}\n  {found}"));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[tokio::test]
async fn picks_aligned_periods_without_asking_back() {
    check(&cafe(LESS_TEA).await, &[
        (
            "Why did sales drop yesterday? | why did sales drop | why were sales so low yesterday | \
             why are sales down? | Sales fell yesterday. Why? | what caused the sharp drop in sales yesterday | \
             explain yesterday's decline in sales | root cause of the sales dip on March 14 | \
             why did sales change yesterday | why did sales go down yesterday compared to the day before | \
             can you tell me why sales dropped so much yesterday | how come sales were lower yesterday | \
             what's behind the drop in sales yesterday? | 昨天销售额为什么跌了 | 为什么昨天的销售额下降了？ | \
             分析一下昨天销售额下滑的原因 | 昨天销售额归因 | 昨天销售额怎么会这么低 | 是什么导致昨天销售额减少 | \
             昨天销售额环比下降的原因是什么 | 销售额为什么跌了这么多 | 昨天的销售额跌了，为什么？ | \
             sales yesterday vs the day before >> why? | sales yesterday >> why did it drop? | \
             sales by town yesterday >> why is that? | 昨天销售额环比 >> 为什么 | 昨天的销售额 >> 为什么跌了？ | \
             daily sales this month >> why did they drop yesterday | why did sales drop this month >> and yesterday?",
            &["2024-03-13", "2024-03-14", "[drink=tea]"],
        ),
        (
            "why did sales drop this month | what drove the decrease in sales in March vs February | \
             why did sales fall from February to March | why were sales lower in March than in February | \
             why were sales higher in February vs March | 为什么3月销售额比2月低 | 本月销售额为什么下降 | \
             sales in March vs February >> why?",
            &["2024-02-14", "2024-03-14", "[drink=tea]"],
        ),
        (
            "why did sales drop yesterday week over week | 昨天销售额比上周同期为什么下降",
            &["2024-03-07", "2024-03-14", "[drink=tea]"],
        ),
    ]).await;
}

#[tokio::test]
async fn takes_filters_dimensions_and_the_size_of_the_change() {
    check(&cafe(LESS_TEA).await, &[
        (
            "what drove the decrease in sales in March vs February in Ayr? | why did sales in Ayr drop this month | \
             why did sales drop this month >> and in Ayr?",
            &["Where town is Ayr, sales fell", "[drink=tea]"],
        ),
        ("艾尔本月销售额为什么下降", &["城镇为艾尔", "主要原因是饮品为tea"]),
        (
            "why did sales drop this month by town | why did sales drop this month >> by town | \
             which town caused the drop in sales this month",
            &["I looked at town.", "[NoSliceStandsOut]"],
        ),
        ("本月销售额为什么下降，按饮品 | 哪个饮品导致本月销售额下降", &["分析的维度：饮品。", "[drink=tea]"]),
        ("why did sales drop 20% this month | why did sales drop by 20% this month", &["not the 20%"]),
        ("本月销售额为什么跌了20%", &["20%不符"]),
        ("why did sales rise this month", &["Sales did not rise. It fell by", "[FalsePremise]"]),
        ("本月销售额为什么涨了", &["并没有上升，而是下降了"]),
        ("why did sales drop this month >> top 1 drink by sales", &["[Answered: "]),
    ]).await;
}

const AFTER_FIVE_PAST: &str = "UPDATE tills SET takings = takings / 2
    WHERE at >= '2024-03-05 10:05' AND at < '2024-03-06' AND shop_id = 1;";

#[tokio::test]
async fn takes_windows_down_to_minutes() {
    let cafe = cafe(AFTER_FIVE_PAST).await;
    check(&cafe, &[
        (
            "why did sales drop between 10:05 and 10:09 on 2024-03-05 compared with 10:00 to 10:04 | \
             why did sales drop from 10:05 to 10:09 on March 5 | \
             why were sales lower on 2024-03-05 10:05-10:09 than 10:00-10:04? | \
             why were sales higher at 10:00-10:04 am vs 10:05-10:09 am on March 5 | \
             why did sales fall from 2024-03-05T10:05 to 2024-03-05T10:09 vs 2024-03-05T10:00 to 2024-03-05T10:04 | \
             why did sales drop from 10:05 to 10:09 on March 5 >> by shop",
            &["over 10:00–10:04 on 2024-03-05, and", "over 10:05–10:09 on 2024-03-05.", "[shop_name=Quay]"],
        ),
        (
            "3月5日10:05到10:09的销售额为什么比10:00到10:04低 | 为什么3月5日上午10点5分到10点9分销售额下降了 | \
             2024年3月5日10:05和10:09之间销售额为什么下降",
            &["2024-03-05 10:00至10:04", "2024-03-05 10:05至10:09", "[shop_name=Quay]"],
        ),
        (
            "why did sales drop at 10:05 on March 5 vs March 4 | \
             why did sales drop at 10:05 on March 5 compared with the day before",
            &["at 10:05 on 2024-03-04", "at 10:05 on 2024-03-05", "[shop_name=Quay]"],
        ),
        (
            "why did sales drop at 10am on March 5 vs the same time on March 4 | \
             why did sales drop from 10:00 to 11:00 on March 5 vs March 4",
            &["over 10:00–10:59 on 2024-03-05", "[shop_name=Quay]"],
        ),
        ("why did sales change at 10:05 on March 5 vs 10:00 to 10:04", &["differ in length: 5 and then 1 minutes"]),
    ]).await;
    cafe.execute("UPDATE tills SET at = unixepoch(at)").await;
    let question = "why did sales drop from 10:05 to 10:09 on March 5";
    assert_eq!(causes(&cafe.ask(question).await), "shop_name=Quay");
    cafe.execute("UPDATE tills SET at = date(at, 'unixepoch')").await;
    check(&cafe, &[(question, &["Refused", "no times of day"])]).await;
}

#[tokio::test]
async fn declines_what_it_would_misread_and_periods_that_are_not_loaded() {
    let cafe = cafe("DELETE FROM tills WHERE at >= '2024-03-13 10:05'").await;
    check(
        &cafe,
        &[
            ("why did sales drop yesterday", &["Refused", "The data ends on 2024-03-13"]),
            (
                "why did sales drop from 10:04 to 10:07 on March 13",
                &["Refused", "ends at 2024-03-13 10:04"],
            ),
            ("why did sales rise in February", &["Refused", "begins only at 2024-02-01"]),
            ("why did sales and cups sold drop last week", &["Refused", "one metric"]),
            ("sales by month >> why?", &["Refused", "name the one period"]),
            ("why did sales drop at 10:05 vs 10:00 to 10:05", &["Refused", "overlap"]),
            ("why?", &["Refused", "earlier question"]),
        ],
    )
    .await;
    for question in [
        "why did loyal sales drop last week",
        "why did sales drop last week because of the weather",
        "why did sales not drop last week",
        "why did sales drop after 10:05 on March 5",
        "why did sales drop from 10:05 on March 5",
        "why did sales drop until 10:05 on March 5",
        "why did sales drop at 10:05:30 on March 5",
        "why did sales drop at 10:05 last week",
        "why did the top 2 drinks by sales drop last week",
        "sales at 10:05 on March 5",
    ] {
        let reply = cafe.ask(question).await;
        assert!(
            matches!(reply.status, Status::Refused | Status::NeedsInput),
            "{question}: {}",
            reply.answer
        );
    }
}

#[tokio::test]
async fn its_words_may_still_be_values() {
    let cafe = cafe(&format!(
        "{LESS_TEA} UPDATE shops SET shop_name = 'Why Not' WHERE shop_id = 1;
        UPDATE shops SET town = 'Fall River' WHERE town = 'Cork'"
    ))
    .await;
    check(
        &cafe,
        &[
            ("sales of Why Not yesterday", &["[Answered: "]),
            ("why did sales drop in Fall River this month", &["town is Fall River", "[drink=tea]"]),
        ],
    )
    .await;
}
