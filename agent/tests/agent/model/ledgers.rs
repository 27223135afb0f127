use askgraph_agent::Status;

use super::{Shop, gates, ledger};
use crate::fixture::{Fixture, rows};

#[tokio::test]
async fn a_question_that_the_grammar_binds_costs_no_token() {
    let shop = Shop::saying([ledger("x|measure|units")]).await;
    shop.check(&[("sales in February 2024", "30")]).await;
    for question in ["hello", "delete all orders", "sales on February 30, 2024", "income"] {
        assert_ne!(shop.ask(question).await.status, Status::Answered, "{question}");
    }
    assert!(shop.model.requests().is_empty());
}

/// Each ledger gives the rows of the same question in the project's own words.
#[tokio::test]
async fn a_sound_ledger_is_answered_and_its_loose_mappings_are_marked() {
    let cases = [
        ("takings last month", "takings|measure|sales; last month|period", "sales last month"),
        ("上个月的流水", "流水|measure|sales; 上个月|period", "sales last month"),
        (
            "takings by territory",
            "takings|measure|sales; by territory|group|regions",
            "sales by region",
        ),
        (
            "takings by month in 2024",
            "takings|measure|sales; by month|group|month; in 2024|period",
            "sales by month in 2024",
        ),
        (
            "takings not from web or store",
            "takings|measure|sales; not from web or store|filter|orders.channel|'values':['web','store'],'negated':true",
            "sales not from web or store",
        ),
        (
            "top product in each region by takings",
            "product|group|products; region|group|regions; takings|measure|sales; top product|ranking|sales|'descending':true,'within':['regions']",
            "top product in each region by sales",
        ),
        (
            "takings for web versus store",
            "takings|measure|sales; web versus store|filter|channel; web versus store|group|channel",
            "sales for web versus store",
        ),
        (
            "takings shipped in February 2024",
            "takings|measure|sales; shipped|time_field|shipped_at; February 2024|period",
            "sales shipped in February 2024",
        ),
        (
            "how many avenues",
            "how many avenues|measure|channel|'function':'count'",
            "how many distinct channels",
        ),
        ("takings online", "takings|measure|sales; online|filter|orders.channel", "sales online"),
        (
            "top 2 wares by units",
            "wares|group|products.name; top 2 wares by units|ranking|units|'descending':true",
            "top 2 products by units",
        ),
        (
            "patrons with sales over 45",
            "patrons|group|customers; sales over 45|filter|sales|'test':'>'",
            "customers with sales over 45",
        ),
        (
            "how many wares have a price north of 3",
            "how many wares|measure|products; price north of 3|filter|products.price|'test':'>'",
            "how many products have a price over 3",
        ),
        (
            "takings in February 2024 vs January 2024",
            "takings|measure|sales; February 2024|period; vs January 2024|baseline",
            "sales in February 2024 vs January 2024",
        ),
        (
            "average sticker by category",
            "average sticker|measure|products.price|'function':'average'; by category|group|products.category",
            "average price by category",
        ),
        (
            "takings for pricey purchases",
            "takings|measure|sales; pricey purchases|filter|costly_orders",
            "sales for costly orders",
        ),
        (
            "what share of takings was web",
            "share|share; takings|measure|sales; web|filter|orders.channel|'part':true",
            "what share of sales was web",
        ),
        (
            "wares with no order lines",
            "wares|group|products; no order lines|without|lines",
            "products with no order lines",
        ),
        (
            "list the price of wares in Snacks",
            "wares|list|products; price|group|products.price; Snacks|filter|products.category",
            "list the price of products in Snacks",
        ),
    ];
    let mut faults = Vec::new();
    for (question, entries, plain) in cases {
        let shop = Shop::saying([ledger(entries)]).await;
        let (reply, expected) = (shop.ask(question).await, shop.ask(plain).await);
        let is_marked =
            serde_json::to_string(&reply.read_as).unwrap().contains(r#""source":"model""#)
                && (reply.answer.contains("A model read") || reply.answer.contains("模型把"));
        if rows(&reply) != rows(&expected) || !is_marked || reply.exploratory {
            faults.push(format!(
                "{question}\n  {}\n  {}\n  {}",
                rows(&expected),
                reply.answer,
                shop.told()
            ));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[tokio::test]
async fn a_ledger_that_bends_the_question_is_never_answered() {
    let sales = |rest: &str| format!("takings|measure|sales; {rest}");
    let cases = [
        // Dropped, in the open or inside another entry's words.
        ("takings in Coast", "takings|measure|sales".into()),
        ("takings in Coast", "takings in Coast|measure|sales".into()),
        ("takings in Coast", sales("in Coast|leave_out")),
        ("takings in Coast", sales("Coast|group|regions")),
        ("takings last month", "takings last month|measure|sales".into()),
        ("takings last month", sales("last month|all_time")),
        ("takings by region", "takings by region|measure|sales".into()),
        ("takings by month", "takings by month|measure|sales".into()),
        ("sales to loyal customers", "sales to loyal customers|measure|sales".into()),
        ("sales to loyal customers", "sales|measure|sales; loyal|measure|sales".into()),
        ("takings from loyal customers", "takings from loyal customers|measure|sales".into()),
        ("average takings", "average takings|measure|sales".into()),
        ("how many patrons have orders", "how many patrons|measure|customers".into()),
        ("top 2 products by takings", sales("products|group|products; top 2|leave_out")),
        ("takings for costly orders", "takings for costly orders|measure|sales".into()),
        // Turned into something else.
        ("takings in Coast", sales("Coast|filter|regions.name|'values':['Hills']")),
        ("takings in Coast", sales("Coast|filter|regions.name|'values':['Coast','Hills']")),
        ("takings in Coast", sales("Coast|filter|regions.name|'negated':true")),
        ("takings not in Coast", sales("not in Coast|filter|regions.name")),
        (
            "takings in Coast not web",
            sales("Coast not|filter|regions.name|'negated':true; web|filter|orders.channel"),
        ),
        (
            "takings not web and store",
            sales("not web|filter|orders.channel|'negated':true; store|filter|orders.channel"),
        ),
        ("takings by month", sales("by month|group|year")),
        ("takings by region", sales("by region|group|orders.channel")),
        ("units by territory", "units|measure|sales; territory|group|regions".into()),
        (
            "patrons with sales over 45",
            "patrons|group|customers; sales over 45|filter|sales|'test':'<'".into(),
        ),
        (
            "patrons with sales over 45",
            "patrons|group|customers; sales|measure|sales; over 45|filter|units|'test':'>'".into(),
        ),
        (
            "top 2 wares by units",
            "wares|group|products; top 2 wares by units|ranking|units|'descending':false".into(),
        ),
        (
            "takings in February 2024 vs January 2024",
            sales("January 2024|period; February 2024|baseline"),
        ),
        ("takings in February 2024", sales("2024|period")),
        (
            "takings shipped in February 2024",
            sales("shipped|filter|orders.shipped_at|'test':'present'; February 2024|period"),
        ),
        (
            "top 2 products in each region by takings",
            sales(
                "products|group|products; region|group|regions; top 2|ranking|sales|'descending':true",
            ),
        ),
        (
            "which product had the highest growth rate in takings in March 2024 vs February 2024",
            sales(
                "product|group|products; March 2024|period; February 2024|baseline; highest growth rate|ranking|sales|'descending':true,'by':'change'",
            ),
        ),
        (
            "share of takings by channel in March 2024 vs February 2024",
            sales("channel|group|channel; March 2024|period; February 2024|baseline"),
        ),
        (
            "takings for web versus store by region",
            sales("web versus store|filter|channel; region|group|regions"),
        ),
        (
            "takings not from web for Snacks",
            sales(
                "not from web|filter|channel|'negated':true; not from web for Snacks|filter|category|'negated':true",
            ),
        ),
        // Invented.
        ("takings", sales("last month|period")),
        ("takings", sales("takings|filter|regions.name|'values':['Atlantis']")),
        ("takings in Atlantis", sales("Atlantis|filter|regions.name|'values':['Atlantis']")),
        ("takings please", sales("please|filter|costly_orders")),
        ("takings", "takings|measure|orders.profit".into()),
        (
            "takings by region",
            sales("region|group|regions; region|filter|regions.name|'values':['Coast']"),
        ),
    ];
    let mut faults = Vec::new();
    for (question, entries) in cases {
        let shop = Shop::saying([ledger(&entries)]).await;
        let reply = shop.ask(question).await;
        // The first attempt, and three more.
        if reply.status != Status::Refused || shop.offered("propose_ledger").len() != 4 {
            faults.push(format!("{question} ← {entries}\n  {:?}: {}", reply.status, reply.answer));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[tokio::test]
async fn the_gates_issues_go_back_to_the_planner() {
    let replies = [
        ledger("takings|measure|sales"),
        ledger("takings|measure|sales; Coast|filter|regions.name"),
    ];
    let shop = Shop::saying(replies).await;
    let reply = shop.ask("takings in Coast").await;
    assert_eq!(rows(&reply), "50");
    assert!(
        shop.told().contains("CONTRACT-001: The answer would leave out “Coast”"),
        "{}",
        shop.told()
    );
    let steps = shop.steps(&reply).await;
    assert!(
        steps
            .contains("dispatch brief propose plan validate reflect propose plan validate execute"),
        "{steps}"
    );
}

#[tokio::test]
async fn what_could_hide_a_wrong_number_waits_for_the_user() {
    let cases = [
        (
            "takings in the uplands",
            "takings|measure|sales; uplands|filter|regions.name|'values':['Hills']",
            "53",
        ),
        ("sales for the board meeting", "sales|measure|sales; board meeting|leave_out", "143"),
        (
            "sales barring Coast",
            "sales|measure|sales; barring Coast|filter|regions.name|'negated':true",
            "93",
        ),
        ("takings from buyers", "takings|measure|sales; buyers|measure|buyers", "143 4"),
        (
            "top product by takings, with its units",
            "product|group|products; takings|measure|sales; units|measure|units; top product by takings|ranking|units|'descending':true",
            "Green Tea 63 14",
        ),
        (
            "income by territory",
            "income|measure|paid_sales; territory|group|regions",
            "Hills 53; Coast 40",
        ),
    ];
    for (question, entries, expected) in cases {
        let shop = Shop::saying([ledger(entries)]).await;
        let asked = shop.ask(question).await;
        assert_eq!(
            (asked.status, &*gates(&asked)),
            (Status::NeedsInput, "MODEL-001"),
            "{}",
            asked.answer
        );
        let reply = shop.pick(&asked, "yes").await;
        assert_eq!(rows(&reply), expected);
        assert!(
            reply.answer.contains("A model read")
                || reply.answer.contains("leaves out “board meeting”")
        );
        let denied = shop.pick(&shop.ask(question).await, "no").await;
        assert_eq!((denied.status, denied.rows.len()), (Status::Refused, 0));
    }
}

#[tokio::test]
async fn a_follow_up_keeps_what_the_model_does_not_replace() {
    let shop = Shop::saying([ledger("takings|measure|sales")]).await;
    let reply = shop.ask("takings >> and in February 2024?").await;
    assert!(
        reply.answer.contains("30.00") && reply.answer.contains("A model read “takings”"),
        "{}",
        reply.answer
    );
    let again = shop.ask("takings >> takings").await;
    assert_eq!((rows(&again), again.answer.matches("A model read").count()), ("143".into(), 1));
    assert!(!shop.ask("takings >> and units instead?").await.answer.contains("A model"));

    let shop = Shop::saying([ledger("territory|group|regions")]).await;
    assert_eq!(
        rows(&shop.ask("sales in February 2024 >> split that by territory").await),
        "Coast 30"
    );

    let shop = Shop::saying([ledger("territory|group|regions|'replaces':2")]).await;
    let reply = shop.ask("sales in February 2024 >> split that by territory").await;
    assert_eq!(reply.status, Status::Refused);
}

#[tokio::test]
async fn a_misspelt_value_is_the_users_to_correct() {
    let shop = Shop::saying([ledger("salez|measure|sales")]).await;
    assert_eq!(rows(&shop.ask("salez").await), "143");

    let shop = Shop::saying([ledger("sales|measure|sales; Hils|filter|costly_orders")]).await;
    let asked = shop.ask("sales in Hils").await;
    assert!(shop.model.requests().is_empty());
    let reply = shop.pick(&asked, &asked.options.last().unwrap().id).await;
    assert_eq!(rows(&reply), "65");
}

#[tokio::test]
async fn a_permission_error_is_never_retried() {
    for name in ["customers.phone", "goals.amount", "staff"] {
        let shop =
            Shop::saying([ledger(&format!("sales|measure|sales; thingy|group|{name}"))]).await;
        let reply = shop.ask_user("scout", "sales by thingy").await;
        assert_eq!(gates(&reply), "PERMISSION-001", "{name}: {}", reply.answer);
        assert_eq!(shop.model.requests().len(), 2, "{name}");
    }
    let shop = Shop::saying([ledger("takings|measure|sales")]).await;
    assert_eq!(rows(&shop.ask_user("scout", "takings").await), "53");
}

#[tokio::test]
async fn a_table_with_two_roles_is_not_the_models_to_pick_between() {
    let city = |words: &str, role: &str, name: &str| {
        format!("{words}|filter|{role}.city|'values':['{name}']")
    };
    let both = "origin city Alby and destination city Brent";
    let cases = [
        (
            both,
            format!("{}; {}", city(both, "origins", "Brent"), city(both, "destinations", "Alby")),
            Status::Refused,
        ),
        ("by city", "city|group|origins.city".into(), Status::NeedsInput),
        (
            "from Alby to Brent",
            format!(
                "{}; {}",
                city("Alby", "origins", "Alby"),
                city("Brent", "destinations", "Brent")
            ),
            Status::NeedsInput,
        ),
    ];
    for (words, entries, status) in cases {
        let shop = Shop::saying([ledger(&format!("takings|measure|fares; {entries}"))]).await;
        let project = format!(
            "sources: {{line: 'sqlite:data.sqlite'}}
datasets:
  trips: {{fields: {{start: {{role: id}}, stop: {{role: id}}, fare: {{role: measure}}}}}}
  origins: {{table: places, key: id, fields: {{id: {{role: id}}, city: }}}}
  destinations: {{table: places, key: id, fields: {{id: {{role: id}}, city: }}}}
joins: [{{from: trips.start, to: origins.id}}, {{from: trips.stop, to: destinations.id}}]
metrics: {{fares: {{expr: SUM(trips.fare)}}}}
models: {{m: {{url: '{}', model: m}}}}",
            shop.model.url()
        );
        let data =
            "CREATE TABLE places (id, city); INSERT INTO places VALUES (1, 'Alby'), (2, 'Brent');
            CREATE TABLE trips (start, stop, fare); INSERT INTO trips VALUES (1, 2, 5), (2, 1, 7);";
        let reply = Fixture::new(&project, data).await.ask(&format!("takings {words}")).await;
        assert_eq!(reply.status, status, "{words}: {}", reply.answer);
        assert!(!shop.offered("propose_ledger").is_empty(), "{words}");
    }
}
