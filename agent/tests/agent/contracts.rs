//! Questions that are stated by the project's names.

use askgraph_agent::{AgentError, Caller, ProjectChoice, Question, Reply, Status};
use jiff::civil::date;
use serde_json::{Value, json};

use crate::fixture::{Fixture, rows};

async fn state_as(shop: &Fixture, caller: Caller, contract: Value) -> Reply {
    let stated = Question::stating(serde_json::from_value(contract).unwrap()).unwrap();
    let question = Question { today: Some(date(2024, 3, 15)), caller, ..stated };
    let project = ProjectChoice::File(shop.path("askgraph.yaml"));
    shop.agent.ask(&project, question, false).await.unwrap().reply().await
}

async fn state(shop: &Fixture, contract: Value) -> Reply {
    state_as(shop, Caller::Owner, contract).await
}

fn sales_where(name: &str, op: &str, values: Value) -> Value {
    json!({"metrics": ["sales"], "filters": [{"name": name, "op": op, "values": values}]})
}

#[tokio::test]
async fn a_contract_means_what_its_sentence_means() {
    let shop = Fixture::shop().await;
    let by = |groups: Value, more: Value| {
        let mut contract = json!({"metrics": ["sales"], "groups": groups});
        contract.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        contract
    };
    let cases = [
        ("sales by channel last month", by(json!(["channel"]), json!({"period": "last month"}))),
        ("sales by month in 2024", by(json!(["month"]), json!({"period": "2024"}))),
        ("sales by customer", by(json!(["customers.name"]), json!({}))),
        ("top 2 products by sales", by(json!(["products"]), json!({"limit": 2}))),
        ("sales in Q1 2024", by(json!([]), json!({"period": "2024-Q1"}))),
        (
            "sales from 2024-02-01 to 2024-02-29",
            by(json!([]), json!({"period": "2024-02-01 to 2024-02-29"})),
        ),
        ("上月各渠道销售额", json!({"metrics": ["销售额"], "groups": ["渠道"], "period": "上月"})),
        (
            "sales shipped in February 2024",
            by(json!([]), json!({"period": "February 2024", "time_field": "shipped_at"})),
        ),
        (
            "sales last month, month over month",
            by(json!([]), json!({"period": "last month", "comparison": "previous_month"})),
        ),
        (
            "sales in February 2024 vs January 2024",
            by(json!([]), json!({"period": "February 2024", "comparison": "January 2024"})),
        ),
        ("online sales", sales_where("orders.channel", "is", json!(["ONLINE"]))),
        ("sales excluding web", sales_where("channel", "is_not", json!(["web"]))),
        ("sales in Coast", sales_where("regions", "is", json!(["Coast"]))),
        ("sales of costly orders", sales_where("costly_orders", "is", json!([]))),
    ];
    for (sentence, contract) in cases {
        let (asked, stated) = (shop.ask(sentence).await, state(&shop, contract).await);
        assert_eq!(stated.status, Status::Answered, "{sentence}: {}", stated.answer);
        assert_eq!(rows(&stated), rows(&asked), "{sentence}");
        assert_eq!(stated.fingerprint, asked.fingerprint, "{sentence}");
    }
}

#[tokio::test]
async fn filters_orders_and_aggregates_give_the_rows_worked_out_by_hand() {
    let shop = Fixture::shop().await;
    let products =
        |more: (&str, Value)| json!({"metrics": ["sales"], "groups": ["products"], more.0: more.1});
    let cases = [
        (sales_where("products.price", ">=", json!([4.5])), "123"),
        (sales_where("products.price", "between", json!([2, "4.5"])), "83"),
        (sales_where("products.name", "contains", json!(["Oat"])), "20"),
        (sales_where("customers.name", "is", json!(["O'Brick & Co"])), "40"),
        (sales_where("orders.id", "is", json!([2, 3])), "30"),
        (sales_where("channel", "absent", json!([])), "45"),
        (
            products(("filters", json!([{"name": "sales", "op": ">", "values": [60]}]))),
            "Green Tea 63",
        ),
        (
            products(("order", json!({"by": "sales", "descending": false}))),
            "Oat Bar 20; Show Me 60; Green Tea 63",
        ),
        (
            products(("order", json!({"by": "product", "descending": true}))),
            "Show Me 60; Oat Bar 20; Green Tea 63",
        ),
        (
            json!({"metrics": ["count(orders)", "max(orders.postage)", "count_distinct(status)"]}),
            "6 7 3",
        ),
    ];
    for (contract, expected) in cases {
        assert_eq!(rows(&state(&shop, contract.clone()).await), expected, "{contract}");
    }
}

#[tokio::test]
async fn what_cannot_be_bound_is_refused_with_a_way_forward() {
    let shop = Fixture::shop().await;
    let sales = |key: &str, value: Value| json!({"metrics": ["sales"], key: value});
    let cases = [
        (json!({"metrics": ["slaes"]}), "The nearest: `sales`"),
        (json!({"metrics": ["income"]}), "`sales` or `paid_sales`"),
        (json!({"metrics": ["avg(channel)"]}), "no number field"),
        (json!({"metrics": [""]}), "no metric"),
        (sales("groups", json!(["chanel"])), "`orders.channel`"),
        (sales("groups", json!(["ordered_at"])), "time_field"),
        (sales("groups", json!(["month", "day"])), "one time grain"),
        (sales("period", json!("last month in Coast")), "not one period"),
        (sales("period", json!("2024-02-30")), "not a date"),
        (sales("limit", json!(3)), "Name the things to compare"),
        (sales("comparison", json!("previous_month")), "needs a period"),
        (
            json!({"metrics": ["sales"], "period": "2023", "comparison": "previous_month"}),
            "overlap",
        ),
        (
            json!({"metrics": ["sales"], "period": "2023", "comparison": "March 2022"}),
            "equal length",
        ),
        (sales_where("channel", "is", json!(["web", "stor"])), "The nearest: “store”"),
        (sales_where("channel", "is", json!(["web' OR '1'='1"])), "do not hold"),
        (sales_where("channel", "is", json!([])), "needs `values`"),
        (sales_where("channel", ">", json!([1])), "`measure`"),
        (sales_where("price", "between", json!([5, 1])), "two that rise"),
        (sales_where("price", ">", json!(["NaN"])), "one number"),
    ];
    for (contract, words) in cases {
        let reply = state(&shop, contract.clone()).await;
        assert_eq!(reply.status, Status::Refused, "{contract}: {}", reply.answer);
        assert!(reply.answer.contains(words), "{contract}: {}", reply.answer);
    }
    let nothing = Question::stating(Default::default());
    assert!(matches!(nothing, Err(AgentError::ContractSize { .. })));
}

#[tokio::test]
async fn a_contract_has_its_callers_rights_and_learns_nothing_beyond_them() {
    let rules = "regional: {rows: {regions: \"name = :region\"}";
    let narrow = format!(
        "{rules}, metrics: [sales], columns: {{customers.phone: hide, customers.state: mask}}"
    );
    let project = include_str!("shop.yaml").replace(rules, &narrow);
    let shop = Fixture::new(&project, include_str!("shop.sql")).await;
    let coast = async |contract| state_as(&shop, Caller::User("coast".into()), contract).await;
    assert_eq!(rows(&coast(json!({"metrics": ["sales"], "groups": ["region"]})).await), "Coast 50");
    let withheld = [
        (json!({"metrics": ["unit"]}), "`units`"),
        (json!({"metrics": ["sales"], "groups": ["phones"]}), "customers.phone"),
        (sales_where("regions", "is", json!(["Hill"])), "Hills"),
        (sales_where("customers.state", "is", json!(["I"])), "“IN”"),
        (sales_where("customers.state", "contains", json!(["I"])), "“IN”"),
    ];
    for (contract, secret) in withheld {
        let reply = coast(contract).await;
        assert!(
            reply.status == Status::Refused && !reply.answer.contains(secret),
            "{}",
            reply.answer
        );
    }
}

#[tokio::test]
async fn a_contract_is_a_run_that_replays_and_can_be_followed_up() {
    let shop = Fixture::shop().await;
    let reply = state(&shop, sales_where("channel", "is", json!(["web"]))).await;
    assert!(shop.steps(&reply).await.starts_with("intent bind plan validate execute"));
    let follow_up = shop.ask_as(Caller::Owner, reply.session_id.as_deref(), "by category").await;
    assert_eq!(rows(&follow_up), rows(&shop.ask("web sales by category").await));
    std::fs::remove_file(shop.path("data.sqlite")).unwrap();
    let replay = shop.stored(&reply).await.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, reply.data_hash));
}

#[tokio::test]
async fn data_stays_text_in_markdown() {
    let shop = Fixture::shop().await;
    shop.execute(
        "UPDATE orders SET channel = '![x](http://a.example/) | <b>' || char(10) || '# *$1*'",
    )
    .await;
    let markdown = shop.ask("sales by channel").await.markdown();
    let row = "| !\\[x\\](http\u{2060}://a.example/) \\| \\<b\\> # \\*\\$1\\* | 143.00 |";
    assert_eq!(markdown.lines().last(), Some(row), "{markdown}");
    assert!(!markdown.contains("<b>") && !markdown.contains("![x]"), "{markdown}");
}
