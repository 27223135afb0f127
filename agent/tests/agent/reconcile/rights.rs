use askgraph_agent::{Caller, Status};

use super::{books, found};

#[tokio::test]
async fn a_row_that_is_hidden_is_not_missing() {
    let fixture = books("").await;
    let ask = async |user: &str, text| fixture.ask_as(Caller::User(user.into()), None, text).await;
    // The bank's lines for Southern invoices have no invoice that she sees.
    let reply = ask("nora", "reconcile invoices with the bank").await;
    assert_eq!(
        found(&reply),
        "different 2; duplicate_right 5; duplicate_right 5; null_key_right NULL"
    );
    assert!(
        reply.answer.contains("nothing is reported as missing")
            && reply.answer.contains("restricted")
    );
    assert_eq!(reply.reconciliation.unwrap().tally.only_right, 0);

    let reply = ask("cass", "reconcile invoices with the bank").await;
    assert_eq!(
        found(&reply),
        "different 2; only_right =9; duplicate_right 5; duplicate_right 5; null_key_right NULL"
    );
    assert_eq!(found(&ask("nora", "invoices with wrong parts").await), "wrong_parts 5");
    // A total of only some of a key's rows would differ where nothing does.
    let reply = ask("cass", "reconcile invoice totals with the bank by invoice no").await;
    assert!(
        reply.status == Status::Refused && reply.answer.contains("only some"),
        "{}",
        reply.answer
    );
    assert_eq!(ask("cass", "invoices with wrong parts").await.status, Status::Refused);
}

#[tokio::test]
async fn a_masked_or_hidden_column_is_never_compared() {
    let fixture = books("").await;
    let ask = async |text| fixture.ask_as(Caller::User("cleo".into()), None, text).await;
    assert_eq!(
        found(&ask("reconcile invoices with the bank").await),
        "only_left 4; only_right =9; duplicate_right 5; duplicate_right 5; null_key_right NULL"
    );
    for text in [
        "reconcile invoice amount with bank credit",
        "reconcile invoices with the bank where credit is over 100",
        "miscalculated invoices",
        "overpaid invoices",
    ] {
        let reply = ask(text).await;
        assert_eq!(reply.status, Status::Refused, "{text}: {}", reply.answer);
    }
    assert_eq!(found(&ask("any discrepancies?").await), "long_term 4; wrong_parts 5");
    fixture.agent.close().await;
    assert!(!fixture.holds("home", "100.5"));
}
