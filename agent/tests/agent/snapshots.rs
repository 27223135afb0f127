//! Follow-ups that are answered from the rows that their chat already has.

use std::collections::BTreeMap;

use askgraph_agent::{Caller, ForkRequest, Reply, Status};

use crate::artifacts::artifact;
use crate::fixture::{Fixture, rows};

fn is_reused(reply: &Reply) -> bool {
    reply.snapshot.as_ref().is_some_and(|snapshot| snapshot.reused)
}

#[tokio::test]
async fn the_source_is_queried_only_for_what_the_snapshot_lacks() {
    let cases = [
        ("sales by category >> sort ascending", "Snacks 20; Books 60; Drinks 63", true),
        ("sales by category >> top 1 >> top 2", "Drinks 63; Books 60", true),
        ("sales by category >> only Books >> what about Snacks", "Snacks 20", true),
        ("sales by category >> excluding Books >> total", "83", true),
        ("sales by category >> only those over 60", "Drinks 63", true),
        ("top 2 categories by sales >> under 61", "Books 60", true),
        ("各品类的销售额 >> 只看不低于60的 >> 从低到高排序", "Books 60; Drinks 63", true),
        ("daily sales in 2024 >> by quarter", "2024-Q1 135", true),
        ("monthly sales >> only January", "2024-01 20", true),
        (
            "basket by channel and status >> by channel instead",
            "NULL 45; web 23.3333; store 14",
            true,
        ),
        ("buyers by channel >> top 1", "web 3", true),
        ("sales by category >> only web orders", "Books 40; Drinks 18; Snacks 12", false),
        ("monthly sales in 2024 >> from January 1 to February 10", "2024-01 20; 2024-02 20", false),
        (
            "buyers by channel and status >> by status instead",
            "paid 2; cancelled 1; placed 1",
            false,
        ),
        (
            "average price by category and availability >> by availability instead",
            "retired 20; stocked 3.1667",
            false,
        ),
        (
            "sales by tag and category >> by category instead",
            "Drinks 63; Books 60; Snacks 20",
            false,
        ),
        ("sales by category >> refresh", "Drinks 63; Books 60; Snacks 20", false),
        ("各品类的销售额 >> 刷新一下", "Drinks 63; Books 60; Snacks 20", false),
    ];
    let (shop, mut faults) = (Fixture::shop().await, Vec::new());
    for (questions, expected, reused) in cases {
        let reply = shop.ask(questions).await;
        let queried = shop.steps(&reply).await.contains("execute");
        if (&*rows(&reply), is_reused(&reply), !queried) != (expected, reused, reused) {
            faults.push(format!("{questions}: {}, queried: {queried}", rows(&reply)));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[tokio::test]
async fn a_pivot_moves_cells_and_computes_none() {
    let by_channel = "cancelled NULL 10 NULL; paid 28 20 45; placed NULL 40 NULL";
    let shop = Fixture::shop().await;
    shop.check(&[
        ("sales by status and channel >> pivot", by_channel),
        ("sales by channel and status >> pivot by channel", by_channel),
        ("sales by status >> pivot that by channel", by_channel),
        ("sales by channel and status >> put channel as columns", by_channel),
        ("sales by status with channel as columns", by_channel),
        ("pivot sales by status and channel", by_channel),
        ("按渠道和status的销售额 >> 把渠道作为列", by_channel),
        ("按status和渠道的销售额 >> 透视一下", by_channel),
        ("sales by channel and status >> pivot >> transpose", by_channel),
        ("sales by status and channel >> pivot >> total", "143"),
        (
            "monthly buyers by channel in 2024 >> pivot",
            "store NULL 1 NULL; web 1 1 1; NULL NULL NULL 1",
        ),
    ])
    .await;
    let reply = shop.ask("sales by status and channel >> pivot").await;
    let titles: Vec<_> = reply.columns.iter().map(|it| &*it.title).collect();
    assert_eq!((titles, is_reused(&reply)), (vec!["status", "store", "web", "(none)"], true));
    shop.check_declined(&[("pivot that", "pivot that"), ("sales >> pivot", "pivot")]).await;
}

#[tokio::test]
async fn a_snapshot_keeps_its_time_and_replays_after_its_origin_is_gone() {
    let shop = Fixture::shop().await;
    let ask = async |text| shop.ask_as(Caller::Owner, Some("chat"), text).await;
    let first = ask("sales by category").await;
    shop.execute("UPDATE lines SET amount = amount * 2").await;
    let top = ask("top 1").await;
    let time = top.snapshot.as_ref().unwrap().taken_at.clone();
    assert_eq!(rows(&top), "Drinks 63");
    assert!(
        top.answer.contains(&format!("snapshot of {}", time.replace('T', " "))),
        "{}",
        top.answer
    );
    let about = artifact(&shop, &top).await.about;
    assert_eq!((&*about.operation, about.snapshot_at), ("snapshot", Some(time)));

    shop.agent.delete(&Caller::Owner, first.run_id.unwrap()).await.unwrap();
    let replay = shop.stored(&top).await.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, top.data_hash));
    let next = ask("top 2").await;
    assert_eq!(rows(&next), "Drinks 126; Books 120");
    assert!(next.answer.contains("queried again"), "{}", next.answer);
}

#[tokio::test]
async fn a_snapshot_is_not_used_under_other_rights() {
    let (shop, coast) = (Fixture::shop().await, Caller::User("coast".into()));
    shop.ask_as(coast.clone(), Some("chat"), "sales by category").await;
    let moved = include_str!("shop.yaml").replace("{region: Coast}", "{region: Hills}");
    std::fs::write(shop.path("askgraph.yaml"), moved).unwrap();
    let reply = shop.restarted().await.ask_as(coast, Some("chat"), "sort ascending").await;
    assert_eq!((&*rows(&reply), is_reused(&reply)), ("Snacks 8; Drinks 45", false));
}

/// A fork has a session of its own, so it reads the follow-up alike and has to query for it.
#[tokio::test]
async fn a_follow_up_from_the_snapshot_has_the_rows_of_a_fresh_query() {
    let metrics = "sales|units and sales|orders|buyers|basket|paid rate|postage|average postage|highest postage|stock|sales and orders";
    let groups = "channel|status|category|customer|region|tag|month|day|week|product|seller";
    let periods = "||in 2024|last month|excluding web";
    let changes = "top 3|bottom 2|top 40|sort ascending|total|only web|excluding paid|only Snacks|only vegan|only Coast|\
        only over 30|by channel instead|by status instead|by category instead|by region instead|by month|by quarter|by week|\
        only February|since February 7|in 2023|pivot|summarize that|as a share of the total|vs the previous month|\
        same but sales|same but orders|pareto|any outliers|which of those had the most orders";
    let project = include_str!("shop.yaml").replace(
        "metrics:\n",
        "limits: {rows: 25}\nmetrics:\n  stock: {expr: SUM(lines.quantity), balance: true}\n",
    );
    let shop = Fixture::new(&project, include_str!("shop.sql")).await;
    let (mut random, mut sql) = (fastrand::Rng::with_seed(17), "BEGIN;".to_owned());
    let mut pick = |all: &'static str| random.choice(all.split('|').collect::<Vec<_>>()).unwrap();
    for id in 10..310 {
        let day = format!(
            "'{}-{}'",
            pick("2023-11|2023-12|2024-01|2024-02"),
            pick("01|04|07|12|15|19|22|26|28")
        );
        sql += &format!(
            "INSERT INTO orders VALUES ({id}, {}, {}, {}, {}, NULL, {}, NULL, {});",
            pick("1|2|3|4|5|9|NULL"),
            pick("1|2|3"),
            pick("'web'|'Web'|'store'|NULL"),
            pick("'paid'|'placed'|NULL"),
            if id % 50 == 0 { "NULL" } else { &day },
            pick("0.1|2.35|7|NULL"),
        );
        for line in 0..id % 3 {
            let (product, amount) = (pick("1|2|3|4|8"), pick("0.1|0.7|19.99|-4.2|120|NULL"));
            sql += &format!(
                "INSERT INTO lines VALUES ({}, {id}, {product}, {}, {amount});",
                id * 3 + line,
                pick("1|2|5")
            );
        }
    }
    shop.execute(&(sql + "COMMIT")).await;
    shop.settle();
    let mut outcomes = BTreeMap::new();
    for round in 0..250 {
        let caller = if round % 4 == 0 { Caller::User("coast".into()) } else { Caller::Owner };
        let (one, other, session) = (pick(groups), pick(groups), round.to_string());
        let by = if round % 3 == 0 { one.to_owned() } else { format!("{one} and {other}") };
        let mut story = format!("{} by {by} {}", pick(metrics), pick(periods));
        shop.ask_as(caller.clone(), Some(&session), &story).await;
        for _ in 0..3 {
            let change = pick(changes);
            story += &format!(" >> {change}");
            let reply = shop.ask_as(caller.clone(), Some(&session), change).await;
            assert_ne!(reply.status, Status::Failed, "{story}: {}", reply.answer);
            *outcomes.entry((reply.status == Status::Answered, is_reused(&reply))).or_insert(0) +=
                1;
            if is_reused(&reply) {
                let run = shop.stored(&reply).await;
                let fresh = run.fork(ForkRequest::default(), false).await.unwrap().reply().await;
                assert!(!is_reused(&fresh) && fresh.fingerprint == reply.fingerprint, "{story}");
                assert_eq!(
                    (&reply.rows, reply.truncated),
                    (&fresh.rows, fresh.truncated),
                    "{story}"
                );
                assert_eq!(run.replay().await.unwrap().diverged_at, None, "{story}");
            }
        }
    }
    println!("(answered, from the snapshot): {outcomes:?}");
    assert!(outcomes[&(true, true)] > 150 && outcomes[&(true, false)] > 150);
}
