//! The faults that the rules of blame were written with, in the demo and its golden set.

use super::{Fault, fault, measure};
use crate::golden;

const SLOW_ITEMS: &str = "sql: \"SELECT * FROM order_items WHERE (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT MAX(i) FROM n) > 0\"";
const BY_CARRIER: &str = "SELECT carrier, SUM(freight_charge) FROM logistics_records GROUP BY 1";
const BY_REASON: &str = "SELECT refund_reason, SUM(refund_amount) FROM refunds GROUP BY 1";
const MAY_ADS: &str = "SELECT SUM(ad_charge) FROM ad_spend WHERE advertised_on LIKE '2025-05%'";

fn words() -> Vec<Fault> {
    vec![
        fault("missing synonym", "resolve", "广告花费|库存金额|毛利率")
            .edit(" 广告花费,", "")
            .edit(" 库存金额,", "")
            .edit(" 毛利率,", ""),
        fault("missing synonym", "resolve", "购买人数|新客数")
            .edit(" 购买人数,", "")
            .edit(" 新客数,", ""),
        fault("missing synonym", "resolve", "AOV|客单价").edit(", AOV, 客单价", ""),
        fault("missing synonym", "resolve", "抖音|华东").edit("[抖音]", "[]").edit(" 华东,", ""),
        fault("missing synonym", "resolve", "沿海").edit(", 沿海, 沿海地区", ""),
        fault("wrong synonym", "resolve", "销量")
            .edit(" 销量,", "")
            .edit("[orders, number", "[销量, orders, number"),
        fault("wrong synonym", "resolve", "销售额")
            .edit(" 销售额,", "")
            .edit("[net revenue,", "[销售额, net revenue,"),
        fault("wrong synonym", "resolve", "华东")
            .edit(" 华东,", "")
            .edit("[West China,", "[华东, West China,"),
        fault("wrong synonym", "resolve", "大区").edit(" 大区,", "").edit("[城市]", "[城市, 大区]"),
        fault("missing value", "discovery", "Hangzhou")
            .edit("          Hangzhou: [杭州]\n", "")
            .damage("UPDATE customers SET city = 'HGH' WHERE city = 'Hangzhou'"),
        fault("wrong note", "intent", "AOV")
            .asked(|it| it.before = vec!["remember that AOV means gross profit".into()]),
    ]
}

fn periods() -> Vec<Fault> {
    vec![
        fault("wrong period", "confirm", "last month|上个月").asked(|it| it.today = "2025-05-18".parse().ok()),
        fault("wrong period", "confirm", "last week|昨天|最近").asked(|it| it.today = "2025-06-11".parse().ok()),
        fault("wrong period", "confirm", "")
            .edit("datasets:\n", "fiscal_year: {first_month: July}\ndatasets:\n")
            .on("orders in FY2024", "SELECT COUNT(*) FROM orders WHERE ordered_on >= '2023-04-01' AND ordered_on < '2024-04-01'")
            .on("上财年的退款金额", "SELECT SUM(refund_amount) FROM refunds WHERE date(refunded_on) BETWEEN '2024-04-01' AND '2025-03-31'"),
        fault("wrong period", "plan", "ordered_on").edit("time: ordered_on", "time: shipped_on"),
    ]
}

fn models() -> Vec<Fault> {
    let proposal = |entries| fault("bad proposal", "propose", "").proposing(entries, " ");
    let narration =
        |entries, text| fault("invented number", "narrate", "").proposing(entries, text);
    let (haulage, paybacks) = ("haulage by carrier", "paybacks by refund reason");
    let by_carrier = "haulage|measure|freight_cost; carrier|group|deliveries.carrier";
    let by_reason = "paybacks|measure|refund_amount; refund reason|group|refunds.refund_reason";
    vec![
        proposal("haulage|measure|procurement_spend; carrier|group|deliveries.carrier")
            .on(haulage, BY_CARRIER),
        proposal("haulage|measure|haulage; carrier|group|deliveries.carrier")
            .on(haulage, BY_CARRIER),
        proposal("haulage|measure|freight_cost").on(haulage, BY_CARRIER),
        proposal("paybacks|measure|refund_count; refund reason|group|refunds.refund_reason")
            .on(paybacks, BY_REASON),
        proposal("paybacks|measure|refund_amount; refund reason|group|customers.tier")
            .on(paybacks, BY_REASON),
        proposal("outlay|measure|ad_spend").on("outlay last month", MAY_ADS),
        proposal("outlay|measure|clicks; last month|period").on("outlay last month", MAY_ADS),
        fault("bad proposal", "query/think", "")
            .querying("SELECT carrier, AVG(freight_charge) AS it FROM deliveries GROUP BY 1", " ")
            .on(haulage, BY_CARRIER),
        fault("bad proposal", "query/think", "")
            .querying("SELECT cost FROM haulage", " ")
            .on(haulage, BY_CARRIER),
        narration(by_carrier, "Swiftly cost 123,456.").on(haulage, BY_CARRIER),
        narration(by_carrier, "Haulix is 17% dearer.").on(haulage, BY_CARRIER),
        narration(by_reason, "退款共计九万元。").on(paybacks, BY_REASON),
        narration(by_reason, "Defective goods doubled.").on(paybacks, BY_REASON),
        fault("invented number", "narrate", "")
            .querying(
                "SELECT carrier, SUM(freight_charge) AS it FROM deliveries GROUP BY 1",
                "In all it is 4711.",
            )
            .on(haulage, BY_CARRIER),
    ]
}

fn rights() -> Vec<Fault> {
    let role = |kind, node, touches, role| {
        let fault = fault(kind, node, touches).edit("roles:\n", role);
        fault
            .edit("users:\n", "users:\n  clerk: {role: clerk}\n")
            .asked(|it| it.user = Some("clerk".into()))
    };
    vec![
        role(
            "denied column",
            "confirm",
            "line_cost",
            "roles:\n  clerk: {columns: {order_items.line_cost: hide}}\n",
        ),
        role(
            "denied column",
            "confirm",
            "c.region,|c.city,",
            "roles:\n  clerk: {columns: {customers.region: hide, customers.city: hide}}\n",
        ),
        role(
            "denied column",
            "confirm",
            "i.quantity",
            "roles:\n  clerk: {metrics: [gmv, order_count]}\n",
        ),
        role(
            "row rule",
            "execute",
            "o.ordered_on",
            "roles:\n  clerk: {rows: {customers: \"tier <> 'Gold'\"}}\n",
        ),
    ]
}

fn sources() -> Vec<Fault> {
    vec![
        fault("SQL error", "execute", "line_amount").damage("ALTER TABLE order_items RENAME line_amount TO paid"),
        fault("SQL error", "execute", "quantity").edit("quantity: {role", "quantity: {column: qty, role"),
        fault("timeout", "execute", "i.quantity")
            .edit("table: order_items", SLOW_ITEMS)
            .edit("datasets:\n", "limits: {timeout_seconds: 1}\ndatasets:\n"),
        fault("missing source", "skill_audit", "refund").edit("sqlite:demo.sqlite", "sqlite:moved.sqlite"),
        fault("stale data", "execute", "COUNT(*) FROM orders").damage("DELETE FROM orders WHERE order_id % 7 = 0"),
        fault("unreadable date", "result_validation", "ordered_on").damage("UPDATE orders SET ordered_on = 'soon' WHERE order_id = 900"),
        fault("range violation", "result_validation", "毛利率|gross margin|点击率|click-through")
            .damage("UPDATE order_items SET line_cost = line_cost * 100; UPDATE ad_spend SET times_clicked = times_shown * 3"),
        fault("range violation", "result_validation", "毛利率|gross margin|refund rate")
            .edit("gross_profit / gmv", "100 * gross_profit / gmv")
            .edit("refund_amount / gmv", "gmv / refund_amount"),
        fault("range violation", "result_validation", "运费|广告花费|库存金额")
            .damage("UPDATE logistics_records SET freight_charge = -freight_charge; UPDATE ad_spend SET ad_charge = -1; UPDATE product_inventory SET value_at_cost = -5"),
        fault("row limit", "analyst", "每天|by category").edit("datasets:\n", "limits: {rows: 3}\ndatasets:\n"),
    ]
}

fn definitions() -> Vec<Fault> {
    let wrong = |touches| fault("wrong definition", "plan", touches);
    vec![
        wrong("SUM(i.line_amount)")
            .edit("SUM(order_items.line_amount)", "SUM(order_items.selling_price)"),
        wrong("SUM(i.quantity)").edit("SUM(order_items.quantity)", "AVG(order_items.quantity)"),
        wrong("COUNT(*) FROM orders").edit(
            "    time: ordered_on\n",
            "    time: ordered_on\n    where: \"payment_method <> 'Alipay'\"\n",
        ),
        wrong("coastal|沿海").edit("IN ('East', 'South')", "IN ('East', 'North')"),
        wrong("product_name|category_name")
            .edit("from: order_items.product_id", "from: order_items.order_id"),
    ]
}

#[tokio::test(flavor = "multi_thread")]
async fn planted_faults_are_blamed_on_the_right_node() {
    let database = golden::demo().await.with_file_name("demo.sqlite");
    let faults = [words(), periods(), models(), rights(), sources(), definitions()].concat();
    let (right, all) =
        measure(&faults, (askgraph_demo::PROJECT, &database), &golden::cases()).await;
    assert!(all >= 100 && right * 100 >= all * 95, "{right} of {all}");
}
