use askgraph_agent::{ErrorKind, ForkRequest, Reply, Status};
use serde_json::{Value, json};

use super::{company, user};
use crate::fixture::{Fixture, rows};

const TOTAL: &str = "SELECT sum(amount) FROM orders";

async fn fork(company: &Fixture, reply: &Reply, step: &str, edit: Value) -> Option<Reply> {
    let edit = serde_json::from_value(edit).unwrap();
    let request = ForkRequest { step: Some(step.into()), edit, session_id: None };
    Some(company.stored(reply).await.fork(request, false).await.ok()?.reply().await)
}

#[tokio::test]
async fn only_the_owner_decides_and_the_run_keeps_the_askers_rights() {
    let company = company().await;
    let waiting = company.sql("trainee", TOTAL).await;
    assert_eq!((waiting.status, &waiting.logical_sql[0][..]), (Status::NeedsInput, TOTAL));
    assert!(waiting.awaits_approval() && waiting.answer.contains("administrator"));

    let company = company.restarted().await;
    let own = company.agent.run(&user("trainee"), waiting.run_id.unwrap()).await.unwrap();
    for option in ["approve", "reject"] {
        let error = own.resume(Some(option), false).await.err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Forbidden);
    }
    assert!(own.resume(None, false).await.is_err());
    assert!(company.stored(&waiting).await.resume(Some("yes"), false).await.is_err());

    let answered = company.pick(&waiting, "approve").await;
    assert_eq!(rows(&answered), "40");
    assert_eq!(company.steps(&answered).await, "intent guard approve run present respond");
    assert_eq!(company.stored(&answered).await.replay().await.unwrap().diverged_at, None);

    let again = company.sql("trainee", TOTAL).await;
    let rejected = company.pick(&again, "reject").await;
    assert_eq!(rejected.status, Status::Refused);
    assert_eq!(company.steps(&rejected).await, "intent guard approve respond");
}

#[tokio::test]
async fn a_fork_can_neither_forge_an_approval_nor_move_it_to_another_statement() {
    let company = company().await;
    let waiting = company.sql("trainee", TOTAL).await;
    let hash = company.stored(&waiting).await.state(None).await.unwrap()["held"][0]["hash"].clone();
    let answered = company.pick(&waiting, "approve").await;
    let other = json!({"question": "SELECT * FROM clients"});
    for step in ["start", "intent", "guard", "approve"] {
        for edit in [json!({"approved": [hash]}), json!({"held": []}), json!({"is_sql": false})] {
            assert!(fork(&company, &answered, step, edit).await.is_none(), "{step}");
        }
    }
    assert!(fork(&company, &answered, "approve", other.clone()).await.is_none());
    for (step, edit) in [("start", other), ("start", json!({})), ("guard", json!({}))] {
        let forked = fork(&company, &answered, step, edit).await.unwrap();
        assert_eq!(forked.status, Status::NeedsInput, "{step}");
    }
}
