//! The eight planted discrepancies, and nothing else.

use std::collections::BTreeMap;

use askgraph_agent::Reply;
use askgraph_demo::{Discrepancies, PROJECT};
use jiff::civil::date;

use super::found;
use crate::fixture::Fixture;

const RENAMED: &str = "
sources: {other: 'sqlite:data.sqlite'}
datasets:
  t0: {names: [voyage, 航次], key: [c0], fields: {c0: {role: id}}}
  t1: {names: [manifest, 舱单], fields: {c1: {role: id}, c2: {role: measure}}}
  t2: {names: [waybill, 运单], key: [c3], fields: {c3: {role: id}, c4: {role: id, names: [voyage no]}, c5: {role: measure}}}
  t3:
    names: [remittance, 汇款]
    fields: {c6: {role: id}, c7: {role: time}, c8: {role: time}, c9: {role: measure}, d0: {role: measure}, d1: {role: measure}, d2: {role: measure}}
  t4: {names: [claim, 索赔], fields: {d3: {role: id}, d4: {role: measure}}}
  t5: {fields: {d5: {role: id}, d6: {role: measure}}}
joins: [{from: t1.c1, to: t0.c0}, {from: t2.c4, to: t0.c0}, {from: t3.c6, to: t0.c0}, {from: t4.d3, to: t0.c0}, {from: t5.d5, to: t0.c0}]
metrics:
  m1: {expr: SUM(t1.c2), names: [declared freight, 申报运费]}
  m2: {expr: SUM(t2.c5), names: [billed freight, 计费运费]}
  m3: {expr: SUM(t5.d6) / m1, names: [brokerage rate, 经纪费率], format: percent}
";
const RULES: &str = "reconciliations:
  r1: {dataset: t3, by: t0, rule: \"DATE_DIFF('day', c7, c8) <= 8\", names: [late remittance, 汇款超期]}
  r2: {dataset: t3, by: t0, rule: d2 = c9 - d0 - d1, names: [wrong remittance, 汇款错误]}
  r3: {by: t0, rule: SUM(t3.d1) = SUM(t4.d4), names: [claim not offset, 索赔未抵]}
";
const COPY: &str = "CREATE TABLE t0 AS SELECT session_id c0 FROM live_sessions;
  CREATE TABLE t1 AS SELECT session_id c1, gmv c2 FROM live_gmv;
  CREATE TABLE t2 AS SELECT entry_id c3, session_id c4, amount c5 FROM order_amount;
  CREATE TABLE t3 AS SELECT session_id c6, expected_date c7, settle_date c8, gmv c9, platform_fee d0, refund_deduction d1, settle_amount d2 FROM settlements;
  CREATE TABLE t4 AS SELECT session_id d3, refund_amount d4 FROM refunds;
  CREATE TABLE t5 AS SELECT session_id d5, commission_amount d6 FROM commissions";

async fn demo(project: &str, seed: u64) -> (Fixture, Discrepancies) {
    let fixture =
        Fixture::new(&project.replace("sqlite:demo.sqlite", "sqlite:demo/demo.sqlite"), "").await;
    let planted =
        askgraph_demo::generate(&fixture.path("demo"), date(2024, 3, 15), seed).await.unwrap();
    (fixture, planted.discrepancies)
}

/// The listed ids of each kind of finding. A row with no key goes by its own id.
fn ids(reply: &Reply) -> Option<Vec<Vec<i64>>> {
    let mut kinds = BTreeMap::<_, Vec<i64>>::new();
    for (kind, row) in reply.reconciliation.as_ref()?.kinds.iter().zip(&reply.rows) {
        let id = if row[0].is_null() { &row[2] } else { &row[0] };
        kinds.entry(kind).or_default().push(id.to_string().parse().ok()?);
    }
    let mut all: Vec<_> = kinds.into_values().collect();
    all.iter_mut().for_each(Vec::dedup);
    all.sort();
    Some(all)
}

/// Each question finds exactly the discrepancies with these numbers.
async fn check(fixture: &Fixture, planted: &Discrepancies, cases: &[(&str, &[usize])]) {
    let all = [
        &planted.amount_mismatches,
        &planted.missing_entries,
        &planted.orphan_entries,
        &planted.duplicate_entries,
        &planted.late_settlements,
        &planted.miscalculated_settlements,
        &planted.undeducted_refunds,
        &planted.excessive_commissions,
    ];
    let mut faults = Vec::new();
    for (question, numbers) in cases {
        let mut expected: Vec<_> = numbers.iter().map(|it| all[it - 1].clone()).collect();
        expected.sort();
        let reply = fixture.ask(question).await;
        let found = askgraph_agent::cut(&found(&reply), 300);
        faults.extend((ids(&reply) != Some(expected)).then(|| format!("{question}\n  {found}")));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[tokio::test]
async fn finds_what_is_planted_in_the_demo() {
    let (fixture, planted) = demo(PROJECT, 0).await;
    let cases: &[(&str, &[usize])] = &[
        ("帮我找出直播 GMV 和订单金额差异超过 5% 的场次", &[1, 2, 4]),
        ("哪些订单的 session_id 为空，或同一场次有重复订单？", &[3, 4]),
        ("列出结算超期或结算金额计算错误的场次", &[5, 6]),
        ("哪些场次有退款记录但结算金额没有扣除？", &[7]),
        ("找出分佣比例超过 30% 的异常场次", &[8]),
        ("Find the sessions where live GMV and order amount differ by more than 5%", &[1, 2, 4]),
        ("Which sessions' booked amount doesn't match the reported GMV?", &[1, 2, 4]),
        ("Which orders have a null session_id, or are duplicated for the same session?", &[3, 4]),
        (
            "List the sessions that were settled late or whose settlement amount is miscalculated",
            &[5, 6],
        ),
        ("Which sessions have refunds that were not deducted from the settlement?", &[7]),
        ("Find abnormal sessions with a commission rate above 30%", &[8]),
        ("reconcile GMV reports with the order ledger", &[1, 2, 3, 4]),
        ("核对GMV报表和订单台账", &[1, 2, 3, 4]),
        ("which GMV reports are missing from the order ledger?", &[2]),
        ("哪些场次被重复入账了", &[4]),
        ("sessions booked twice", &[4]),
        ("find duplicates in the order ledger", &[4]),
        ("overdue payouts in the last 90 days", &[5]),
        ("settlements more than 15 days late", &[]),
        ("哪些结算算错了", &[6]),
        ("退款没有从结算中扣除的场次", &[7]),
        ("佣金过高的场次", &[8]),
        ("are there any discrepancies?", &[5, 6, 7, 8]),
        ("有没有对账异常", &[5, 6, 7, 8]),
        ("do GMV and reported GMV agree by session?", &[]),
    ];
    check(&fixture, &planted, cases).await;
}

#[tokio::test]
async fn reads_ordinary_wordings_and_names_the_word_that_does_not_fit() {
    let (fixture, planted) = demo(PROJECT, 0).await;
    let cases: &[(&str, &[usize])] = &[
        ("GMV报表有但订单台账没有的场次", &[2]),
        ("订单台账没有但GMV报表有的场次", &[2]),
        ("订单台账里没有但GMV报表里有的场次", &[2]),
        ("sessions where reported GMV and order amount differ by 5%", &[1, 2, 4]),
        ("直播GMV和订单金额相差5%的场次", &[1, 2, 4]),
        ("late settlements and miscalculated settlements", &[5, 6]),
        ("结算超期和结算错误的场次", &[5, 6]),
    ];
    check(&fixture, &planted, cases).await;
    let declined = [
        ("late settlements for Douyin or miscalculated settlements for Taobao", "Douyin"),
        ("抖音的结算超期和淘宝的结算错误", "淘宝"),
        ("late Douyin settlements and late Taobao settlements", "Douyin"),
        ("late settlements last month or miscalculated settlements", "last month"),
        ("settlements that are late and miscalculated", "late and miscalculated"),
        ("sessions with late settlements and excessive commission", "and"),
        ("结算超期且结算金额计算错误的场次", "且"),
        ("sessions where reported GMV and order amount agree", "agree"),
        ("直播GMV和订单金额一致的场次", "一致"),
        ("which GMV reports match the order ledger", "match"),
        ("how many late settlements are there by month?", "month"),
        ("late settlements over 3000 yuan", "3000"),
        ("settlements 10 days late", "10 days"),
        ("settlements that are late but not miscalculated", "not miscalculated"),
        ("sessions where reported GMV and order amount differ by more than 5% or 100 yuan", "100"),
    ];
    fixture.check_declined(&declined).await;
    for question in [
        "抖音佣金过高的场次",
        "sessions where reported GMV exceeds order amount",
        "直播GMV大于订单金额的场次",
    ] {
        let reply = fixture.ask(question).await;
        assert!(reply.reconciliation.is_some(), "{question}: {}", reply.answer);
    }
    let others = found(&fixture.ask("late settlements excluding Douyin").await);
    assert!(others.starts_with("late_settlement"), "{others}");
    let cases =
        ["抖音以外的结算超期场次", "除抖音以外的结算超期场次", "除了抖音之外的结算超期场次"];
    super::check(&fixture, &cases.map(|it| (it, &*others))).await;
}

#[tokio::test]
async fn finds_it_under_other_names_and_seeds_and_the_first_four_with_no_rule() {
    let unruled: &[(&str, &[usize])] = &[
        ("帮我找出申报运费和计费运费差异超过 5% 的航次", &[1, 2, 4]),
        ("哪些运单的 c4 为空，或同一航次有重复运单？", &[3, 4]),
        ("找出经纪费率超过 30% 的异常航次", &[8]),
        ("voyages whose billed freight is more than 5% off the declared freight", &[1, 2, 4]),
        ("waybills with a missing voyage no or a duplicate voyage", &[3, 4]),
        ("reconcile manifests with waybills", &[1, 2, 3, 4]),
    ];
    let ruled: &[(&str, &[usize])] = &[
        ("列出汇款超期或汇款金额计算错误的航次", &[5, 6]),
        ("哪些航次有索赔记录但汇款金额没有抵？", &[7]),
        ("voyages with an overdue or incorrect remittance", &[5, 6]),
        ("which voyages have claims that the remittance didn't offset", &[7]),
    ];
    for (seed, rules, cases) in [(1, "", unruled), (2, RULES, ruled)] {
        let (fixture, planted) = demo(&[RENAMED, rules].concat(), seed).await;
        fixture
            .execute(&format!(
                "ATTACH '{}' AS demo; {COPY}",
                fixture.path("demo/demo.sqlite").display()
            ))
            .await;
        check(&fixture, &planted, cases).await;
    }
}
