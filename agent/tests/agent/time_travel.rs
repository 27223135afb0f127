use askgraph_agent::{
    AgentError, Caller, ErrorKind, ForkRequest, Pruning, Reply, RunFilter, Status, StoredRun,
};
use serde_json::{Value, json};

use crate::fixture::{Fixture, rows};

fn coast() -> Caller {
    Caller::User("coast".into())
}

async fn fork(run: &StoredRun<'_>, step: &str, edit: Value) -> Result<Reply, AgentError> {
    let request: ForkRequest = serde_json::from_value(json!({"step": step, "edit": edit})).unwrap();
    Ok(run.fork(request, false).await?.reply().await)
}

fn kind<T>(result: Result<T, AgentError>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[tokio::test]
async fn a_fork_from_any_step_gives_the_same_answer_and_replays() {
    let shop = Fixture::shop().await;
    let reply = shop.ask("sales and postage >> and in 2024?").await;
    let run = shop.stored(&reply).await;
    let steps = run.checkpoints().await.unwrap().into_iter().map(|it| it.summary.step);
    for step in steps.chain(["start".into()]) {
        let forked = fork(&run, &step, json!({})).await.unwrap();
        assert_eq!(
            (forked.status, &forked.data_hash),
            (Status::Answered, &reply.data_hash),
            "{step}"
        );
        assert_ne!(forked.session_id, reply.session_id);
        let forked = shop.stored(&forked).await;
        assert_eq!(forked.replay().await.unwrap().diverged_at, None, "{step}");
        // A fork's session has no snapshot, so its answer names none.
        let differing = run.compare(None, &forked, None).await.unwrap().steps.unwrap();
        for path in differing.iter().map(|it| it.path.to_string()) {
            assert!(["reuse", "present", "respond"].contains(&path.as_str()), "{step}: {path}");
        }
    }
}

#[tokio::test]
async fn a_fork_takes_an_edited_question_or_day_and_reads_todays_data() {
    let shop = Fixture::shop().await;
    let reply = shop.ask("units last month").await;
    let run = shop.stored(&reply).await;
    let reworded = fork(&run, "start", json!({"question": "2024年销售额"})).await.unwrap();
    assert_eq!(reworded.answer, shop.ask("2024年销售额").await.answer);
    assert_eq!(shop.stored(&reworded).await.record().title, "2024年销售额");
    let later = fork(&run, "start", json!({"as_of": "2024-04-15"})).await.unwrap();
    assert_eq!(rows(&later), rows(&shop.ask("units in March 2024").await));

    shop.execute("UPDATE lines SET quantity = quantity + 1").await;
    let again = fork(&run, "validate", json!({})).await.unwrap();
    assert_ne!(rows(&again), rows(&reply));
    assert_eq!(rows(&again), rows(&shop.ask("units last month").await));
}

#[tokio::test]
async fn an_edit_cannot_get_around_the_gates() {
    let shop = Fixture::shop().await;
    let (reply, other) = (shop.ask("units in 2024").await, shop.ask("sales").await);
    let (run, other) =
        (shop.stored(&reply).await, shop.stored(&other).await.state(None).await.unwrap());
    let swapped = fork(&run, "confirm", json!({"proposal": other["proposal"]})).await.unwrap();
    assert_eq!((swapped.status, swapped.node.as_deref()), (Status::Refused, Some("validate")));

    for (step, edit) in [
        ("validate", json!({"plan": other["plan"]})),
        ("validate", json!({"proposal": other["proposal"]})),
        ("analyst", json!({"table": other["table"]})),
        ("start", json!({"response": other["response"]})),
        ("resolve", json!({"question": "sales"})),
        ("start", json!({"question": " "})),
        ("start", json!({"as_of": "soon"})),
        ("confirm", json!({"proposal": {"misspelt": 1}})),
    ] {
        assert_eq!(
            kind(fork(&run, step, edit.clone()).await),
            Some(ErrorKind::BadRequest),
            "{step} {edit}"
        );
    }
}

#[tokio::test]
async fn a_user_reaches_only_their_own_runs_and_under_todays_rights() {
    let shop = Fixture::shop().await;
    let (owners, own) = (shop.ask("sales").await, shop.ask_as(coast(), None, "sales").await);
    let (foreign, id) = (owners.run_id.unwrap(), own.run_id.unwrap());
    assert_ne!(rows(&own), rows(&owners));
    assert_eq!(kind(shop.agent.run(&coast(), foreign).await), Some(ErrorKind::NotFound));
    assert_eq!(kind(shop.agent.cancel(&coast(), foreign).await), Some(ErrorKind::NotFound));
    assert_eq!(kind(shop.agent.delete(&coast(), foreign).await), Some(ErrorKind::NotFound));
    let asked_for = RunFilter { principal: Some("owner".into()), ..RunFilter::default() };
    assert_eq!(
        Vec::from_iter(shop.agent.runs(&coast(), asked_for).await.unwrap().iter().map(|it| it.id)),
        [id]
    );

    let (run, edit) = (shop.agent.run(&coast(), id).await.unwrap(), json!({"question": "units"}));
    assert_eq!(rows(&fork(&run, "plan", json!({})).await.unwrap()), rows(&own));
    assert_eq!(kind(fork(&run, "start", edit.clone()).await), Some(ErrorKind::Forbidden));
    assert_eq!(kind(run.export().await), Some(ErrorKind::Forbidden));
    assert_eq!(
        kind(shop.agent.prune(&coast(), &Pruning::default()).await),
        Some(ErrorKind::Forbidden)
    );
    let by_owner = fork(&shop.stored(&own).await, "start", edit).await.unwrap();
    assert_eq!(rows(&by_owner), rows(&shop.ask_as(coast(), None, "units").await));

    let moved = include_str!("shop.yaml").replace("{region: Coast}", "{region: Nowhere}");
    std::fs::write(shop.path("askgraph.yaml"), moved).unwrap();
    let shop = shop.restarted().await;
    assert_eq!(kind(shop.agent.run(&coast(), id).await), Some(ErrorKind::Forbidden));
    let run = shop.stored(&own).await;
    assert_eq!(kind(fork(&run, "plan", json!({})).await), Some(ErrorKind::Conflict));
    let today = fork(&run, "start", json!({})).await.unwrap();
    assert_eq!(rows(&today), rows(&shop.ask_as(coast(), None, "sales").await));
    assert_ne!(rows(&today), rows(&own));
    assert_eq!(shop.stored(&today).await.replay().await.unwrap().diverged_at, None);
}
