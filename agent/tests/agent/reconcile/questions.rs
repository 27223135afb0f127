use askgraph_agent::{AgentError, ProjectChoice, Status};

use super::{books, check, found};
use crate::fixture::{Fixture, rows};

const ALL: &str = "different 2; different 3; only_left 4; only_right =9; duplicate_right 5; duplicate_right 5; null_key_right NULL";
const FAR: &str = "different 3; only_left 4; only_right =9; duplicate_right 5; duplicate_right 5";

#[tokio::test]
async fn reconciles_two_sources_that_no_join_relates() {
    let cases = [
        ("reconcile invoices with the bank statement", ALL),
        ("Reconcile the invoices against the bank by invoice no", ALL),
        ("do invoices and the bank statement match?", ALL),
        ("compare invoices with the bank on invoice no = reference", ALL),
        ("reconcile invoice amount with bank credit", ALL),
        ("按发票号核对发票和银行流水", ALL),
        ("发票和银行流水的金额对得上吗", ALL),
        ("where do invoices and the bank statement differ by more than 1?", FAR),
        ("invoices that differ from the bank by more than 5%", FAR),
        ("发票和银行流水金额相差5%以上的有哪些", FAR),
        ("reconcile invoices and bank with a tolerance of 0.50", &ALL["different 2; ".len()..]),
        ("reconcile invoices and bank, ignoring differences under 0.50", ALL),
        ("which invoices are missing from the bank statement?", "only_left 4"),
        ("what is in the bank statement but not in invoices", "only_left =9"),
        ("银行流水里没有的发票", "only_right 4"),
        ("哪些发票不在银行流水中", "only_left 4"),
        ("duplicate references in the bank statement", "duplicate_left 5; duplicate_left 5"),
        ("银行流水里发票号为空的记录", "null_key_left NULL"),
        (
            "reconcile invoice totals with the bank by month",
            "different 2024-02; different 2024-03; only_left 2024-01",
        ),
    ];
    check(&books("").await, &cases).await;
}

#[tokio::test]
async fn a_period_or_a_filter_cuts_no_row_off_from_its_counterpart() {
    let cases = [
        // The first invoice is of January, and was paid in February.
        ("reconcile invoices with the bank in January", ""),
        (
            "reconcile invoices with the bank last month",
            "different 2; different 3; only_left 4; duplicate_right 5; duplicate_right 5",
        ),
        ("核对3月的发票和银行流水", "only_right =9; null_key_right NULL"),
        ("reconcile invoices with the bank for South", "different 3; only_left 4"),
        ("核对北区的发票和银行流水", "different 2; duplicate_right 5; duplicate_right 5"),
        ("reconcile invoices with the bank, excluding client Acorn", "different 3; only_left 4"),
        (
            "reconcile invoices with the bank where the amount is over 150",
            "different 3; only_left 4",
        ),
    ];
    check(&books("").await, &cases).await;
}

#[tokio::test]
async fn checks_declared_rules() {
    let fixture = books("").await;
    let cases = [
        ("which invoices are miscalculated?", "miscalculated_invoice 4"),
        ("哪些发票计算错误", "miscalculated_invoice 4"),
        ("invoices with a long term", "long_term 4"),
        ("invoices with a long term of more than 100 days", ""),
        ("invoices with wrong parts", "wrong_parts 5"),
        ("overpaid invoices", "overpaid 3; overpaid 5"),
        ("overpaid invoices for North", "overpaid 5"),
        (
            "are there any discrepancies?",
            "miscalculated_invoice 4; long_term 4; wrong_parts 5; overpaid 3; overpaid 5",
        ),
        ("invoices where net differs from the price of parts", "different 5"),
    ];
    check(&fixture, &cases).await;
    assert_eq!(
        fixture.ask("invoices with a long term").await.reconciliation.unwrap().tally.unchecked,
        1
    );
}

#[tokio::test]
async fn drops_no_word_and_takes_no_other_question() {
    let fixture = books("").await;
    let declined = [
        ("reconcile invoices with the bank for Narnia", "Narnia"),
        ("reconcile invoices with the bank in USD", "USD"),
        ("reconcile invoices with the bank for Audit", "Audit"),
        ("reconcile invoices with the bank by colour", "colour"),
        ("reconcile invoices with the bank in January and in March", "March"),
        ("reconcile invoices with the bank, 7", "7"),
        ("reconcile invoices with the bank recently", "recently"),
        ("核对大额发票和银行流水", "大额"),
        ("invoices that are not miscalculated", "miscalculated"),
        ("which invoices match the bank", "match"),
    ];
    fixture.check_declined(&declined).await;
    fixture.check(&[("how many invoices are not void", "5"), ("total tax", "66.2")]).await;
}

#[tokio::test]
async fn asks_for_a_key_that_is_not_evident() {
    let project = "sources: {db: 'sqlite:data.sqlite'}\ndatasets:
  sent: {key: [row], fields: {row: {column: rowid, role: id}, code: {role: id}, weight: {role: measure}}}
  received: {key: [row], fields: {row: {column: rowid, role: id}, slip: {role: id}, label: {role: id}, mass: {role: measure}}}";
    let data = "CREATE TABLE sent AS SELECT 1 code, 5 weight; CREATE TABLE received AS SELECT 9 slip, 1 label, 6 mass";
    let fixture = Fixture::new(project, data).await;
    let asked = fixture.ask("reconcile sent with received").await;
    assert_eq!(
        (asked.status, &*asked.options[1].label),
        (Status::NeedsInput, "sent.code = received.label")
    );
    assert_eq!(rows(&fixture.pick(&asked, "2").await), "1 different 1 5 6 -1");
    let named = [
        ("reconcile sent with received by code and label", "different 1"),
        ("compare sent.csv with received.csv, matching code to label", "different 1"),
    ];
    check(&fixture, &named).await;
}

#[tokio::test]
async fn counts_past_the_cap_exports_the_rest_and_replays_without_the_data() {
    let fixture = books("limits: {rows: 2}\n").await;
    let reply = fixture.ask("reconcile invoices with the bank").await;
    let tally = &reply.reconciliation.as_ref().unwrap().tally;
    assert_eq!(
        [tally.different, tally.only_left, tally.only_right, tally.duplicate_keys, tally.null_keys],
        [2, 1, 1, 1, 1]
    );
    assert!(reply.truncated && reply.rows.len() == 2 && reply.sql.len() == 2, "{}", found(&reply));

    let (run, path) = (fixture.stored(&reply).await, fixture.path("all.csv"));
    let export =
        async || run.write_differences(Box::new(std::fs::File::create(&path).unwrap())).await;
    export().await.unwrap();
    let csv = std::fs::read_to_string(&path).unwrap();
    assert!(csv.lines().count() == 8 && csv.contains("\"'=9\""), "{csv}");
    fixture.execute("UPDATE invoices SET amount = 230 WHERE invoice_no = 3").await;
    assert!(matches!(export().await, Err(AgentError::DataChanged(_))));

    ["data.sqlite", "bank.sqlite"]
        .iter()
        .for_each(|it| std::fs::remove_file(fixture.path(it)).unwrap());
    let replay = run.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, reply.data_hash.clone()));
}

#[tokio::test]
async fn a_mistake_in_a_rule_names_its_line() {
    let line = include_str!("books.yaml").lines().count() + 1;
    for (rule, message) in [
        ("{rule: invoices.amuont = 1}", "the nearest valid name is `invoices.amount`"),
        ("{rule: invoices.amount}", "must be one comparison"),
        ("{rule: invoices.net = SUM(parts.price)}", "needs `by`"),
        ("{rule: statement.amount = SUM(parts.price), by: invoices}", "needs an aggregate"),
        ("{rule: SUM(statement.amount) > 0, by: clients}", "has no join"),
        ("{rule: invoices.due <= invoices.issued + 30}", "DATE_DIFF"),
        ("{rule: invoices.net > 0, tolerance: some}", "is no tolerance"),
        ("{rule: invoices.net > 0, bye: invoices}", "the nearest valid name is `by`"),
    ] {
        let fixture =
            Fixture::new(&format!("{}  bad: {rule}\n", include_str!("books.yaml")), "").await;
        let error = fixture
            .agent
            .load(&ProjectChoice::File(fixture.path("askgraph.yaml")))
            .await
            .unwrap_err()
            .to_string();
        assert!(error.contains(&format!("line {line}: ")) && error.contains(message), "{error}");
    }
}
