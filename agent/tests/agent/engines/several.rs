//! Replicas, and questions over more than one source.

use askgraph_agent::Status;

use super::Loaded;
use crate::fixture::{Fixture, rows};
use crate::stores::{Store, on_every_store};

on_every_store!(a_large_analysis_tries_the_replica_and_falls_back, metrics_of_two_sources_line_up);

const SALES: &str = "
datasets:
  sales: {time: day, fields: {day: {role: time}, kind: {}, amount: {role: measure}}}
metrics:
  web: {expr: SUM(sales.amount), where: \"sales.kind = 'w'\"}
  counter: {expr: SUM(sales.amount), where: \"sales.kind = 'c'\"}";

fn sales(scale: u32) -> String {
    format!(
        "sales\nday date | kind text | amount integer\n2024-01-01 | w | {scale}\n2024-01-31 | c | {scale}\n\
         2024-02-01 | w | {0}\n2024-02-29 | c | {0}",
        2 * scale
    )
}

async fn a_large_analysis_tries_the_replica_and_falls_back(store: Store) {
    // The copy differs, so that the figures tell which one answered.
    let (copy, down) = (Loaded::new(store, "", &sales(10)).await, "sqlite:missing.sqlite");
    let main = Loaded::new(Store::Sqlite, "", &sales(1)).await;
    for (replica, expected) in
        [(&*copy.address, "20 10 10 1 20 10 10 1"), (down, "2 1 1 1 2 1 1 1")]
    {
        let sources =
            format!("sources: {{db: {{address: '{}', replica: '{replica}'}}}}", main.address);
        let shop = Fixture::new(&(sources + SALES), "").await;
        assert_eq!(rows(&shop.ask("web").await), "3");
        let reply = shop.ask("web and counter in February compared with January").await;
        assert_eq!((reply.status, &*rows(&reply)), (Status::Answered, expected));
        assert_eq!(shop.stored(&reply).await.replay().await.unwrap().diverged_at, None);
    }
}

const MARKETING: &str = "
datasets:
  regions: {source: shop, names: [region, 大区], key: [id], label: name, fields: {id: {role: id}, name: {}}}
  orders: {source: shop, time: day, fields: {region_id: {role: id}, day: {role: time}, channel: {}, amount: {role: measure}}}
  adverts: {source: ads, time: day, fields: {area: {same_as: regions.name}, day: {role: time}, cost: {role: measure}}}
joins: [{from: orders.region_id, to: regions.id}]
metrics:
  sales: {expr: SUM(orders.amount), names: [销售额]}
  spend: {expr: SUM(adverts.cost), names: [投放]}
  payback: {expr: sales / spend}";

async fn metrics_of_two_sources_line_up(store: Store) {
    let orders = "regions\nid key | name text\n1 | East\n2 | West\n\n\
        orders\nregion_id integer | day date | channel text | amount integer\n\
        1 | 2024-01-05 | web | 100\n1 | 2024-02-05 | web | 20\n2 | 2024-02-06 | shop | 30";
    let adverts = "adverts\narea text | day timestamp | cost decimal\n\
        East | 2024-01-31 23:00:00 | 40\nNorth | 2024-02-01 00:00:00 | 2.5";
    let (shop, ads) =
        (Loaded::new(Store::Sqlite, "", orders).await, Loaded::new(store, "", adverts).await);
    let project =
        |ads: &str| format!("sources: {{shop: '{}', ads: '{ads}'}}{MARKETING}", shop.address);
    let both = Fixture::new(&project(&ads.address), "").await;
    both.check(&[
        ("sales and spend by month", "2024-01 100 40; 2024-02 50 2.5"),
        ("payback by month", "2024-01 2.5; 2024-02 20"),
        ("sales and spend by region", "East 120 40; West 30 NULL; North NULL 2.5"),
        ("各大区的销售额和投放", "East 120 40; West 30 NULL; North NULL 2.5"),
        ("spend and sales by area", "East 40 120; North 2.5 NULL; West NULL 30"),
        ("spend by region", "East 40; North 2.5"),
        ("payback in East", "3"),
        ("sales and spend in North", "NULL 2.5"),
        ("sales and spend not in East", "30 2.5"),
    ])
    .await;
    for question in ["payback by channel", "sales and spend for web"] {
        let reply = both.ask(question).await;
        assert!(
            reply.status == Status::Refused && reply.answer.contains("different sources"),
            "{}",
            reply.answer
        );
    }
    let half = Fixture::new(&project("sqlite:missing.sqlite"), "").await;
    assert_eq!(rows(&half.ask("sales in East").await), "120");
    assert_eq!(half.ask("payback").await.status, Status::Failed);
}
