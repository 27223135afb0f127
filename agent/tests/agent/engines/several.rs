//! Replicas, and questions over more than one source.

use askgraph_agent::{Caller, Status};

use super::Loaded;
use crate::fixture::{Fixture, rows};
use crate::stores::{Store, on_every_store};

on_every_store!(
    a_large_analysis_tries_the_replica_and_falls_back,
    a_change_is_explained_on_a_replica_as_on_its_source,
    metrics_of_two_sources_line_up,
    a_shared_dimension_shares_its_spellings_and_its_rules
);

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
    let lagging = Loaded::new(store, "", &sales(10).replace("02-29", "02-05")).await;
    for (replica, expected) in [
        (&*copy.address, "20 10 10 1 20 10 10 1"),
        (&*lagging.address, "2 1 1 1 2 1 1 1"),
        (down, "2 1 1 1 2 1 1 1"),
    ] {
        let sources =
            format!("sources: {{db: {{address: '{}', replica: '{replica}'}}}}", main.address);
        let shop = Fixture::new(&(sources + SALES), "").await;
        assert_eq!(rows(&shop.ask("web").await), "3");
        let reply = shop.ask("web and counter in February compared with January").await;
        assert_eq!((reply.status, &*rows(&reply)), (Status::Answered, expected));
        assert_eq!(shop.stored(&reply).await.replay().await.unwrap().diverged_at, None);
    }
}

async fn a_change_is_explained_on_a_replica_as_on_its_source(store: Store) {
    let mut data = "sales\nday date | kind text | town text | amount decimal".to_owned();
    for at in 0..40 {
        let (day, kind, town) = (1 + at / 20, at % 4, at / 4 % 5);
        let amount = if (day, kind, town) == (2, 1, 3) { 10 } else { 100 + (at * 7) % 3 };
        data += &format!("\n2024-03-0{day} | k{kind} | t{town} | {amount}.25");
    }
    let (typed, plain) =
        (Loaded::new(store, "", &data).await, Loaded::new(Store::Sqlite, "", &data).await);
    let datasets = "\ndatasets:\n  sales: {time: day, fields: {day: {role: time}, kind: {}, town: {}, amount: {role: measure}}}\n\
        metrics: {takings: {expr: SUM(sales.amount)}}";
    let mut replies = Vec::new();
    for source in [
        format!("'{}'", plain.address),
        format!("'{}'", typed.address),
        format!("{{address: '{}', replica: '{}'}}", plain.address, typed.address),
    ] {
        let shop = Fixture::new(&format!("sources: {{db: {source}}}{datasets}"), "").await;
        let reply = shop.ask("why did takings drop on 2024-03-02").await;
        assert!(reply.answer.contains("kind k1 × town t3"), "{}", reply.answer);
        assert_eq!(shop.stored(&reply).await.replay().await.unwrap().diverged_at, None);
        replies.push(rows(&reply));
    }
    assert!(replies.iter().all(|it| *it == replies[0]), "{replies:?}");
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

async fn a_shared_dimension_shares_its_spellings_and_its_rules(store: Store) {
    let orders = "regions\nid key | name text\n1 | East\n2 | West\n\n\
        orders\nregion_id integer | day date | channel text | amount integer\n\
        1 | 2024-01-05 | web | 100\n2 | 2024-02-06 | shop | 30";
    let adverts = "adverts\narea text | day date | cost integer\nEAST | 2024-01-31 | 40\nWest | 2024-02-01 | 2";
    let (shop, ads) =
        (Loaded::new(Store::Sqlite, "", orders).await, Loaded::new(store, "", adverts).await);
    let roles = r#"
roles:
  by_region: {rows: {regions: "name = 'West'"}}
  by_area: {rows: {adverts: "area = 'West'"}}
  by_both: {rows: {regions: "name = 'West'", adverts: "area = 'West'"}}
  nameless: {columns: {regions.name: hide}}
users: {a: {role: by_region}, b: {role: by_area}, c: {role: by_both}, d: {role: nameless}}"#;
    let sources = format!("sources: {{shop: '{}', ads: '{}'}}", shop.address, ads.address);
    let both = Fixture::new(&[&sources, MARKETING, roles].concat(), "").await;
    both.check(&[
        ("sales and spend not in East", "30 2"),
        ("spend and sales not in East", "2 30"),
        ("payback in East", "2.5"),
    ])
    .await;
    let ask =
        async |user: &str, question| both.ask_as(Caller::User(user.into()), None, question).await;
    for (user, question) in [("a", "spend"), ("b", "sales"), ("d", "spend by area")] {
        assert_eq!(ask(user, question).await.status, Status::Refused, "{user}: {question}");
    }
    for (user, question, expected) in [("a", "sales", "30"), ("c", "sales and spend", "30 2")] {
        assert_eq!(rows(&ask(user, question).await), expected);
    }
}
