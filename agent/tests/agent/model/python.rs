//! The ignored tests need the sandbox that `.ci/services` installs.

use std::time::Duration;

use askgraph_agent::{
    Artifact, Caller, FeedbackRequest, ProgressKind, ProjectChoice, Question, RunFilter, Status,
    Thumb,
};
use askgraph_sandbox::{Sandbox, Settings};
use serde_json::json;

use super::{Say, Shop, call, done, route, sql};
use crate::fixture::rows;

const SPREAD: &str = "how scattered is postage";
const POSTAGE: &str = "SELECT id, postage FROM orders ORDER BY id";
const WIDTH: &str =
    "save_table('width', {'width': result_1.postage.max() - result_1.postage.min()})";

fn python(code: &str) -> Say {
    call("run_python", json!({"code": code}))
}

async fn analyst(agent: &str, calls: impl IntoIterator<Item = Say>) -> Shop {
    let routed = [route(&[("analysis", SPREAD)])];
    Shop::with_agent(agent, routed.into_iter().chain(calls).chain([done()])).await
}

fn without_bubblewrap(shop: Shop) -> Shop {
    let settings =
        Settings { bubblewrap: shop.path("none"), ..Settings::from_environment().unwrap() };
    Shop { fixture: shop.fixture.with_sandbox(Sandbox::new(Ok(settings))), ..shop }
}

/// Each as `operation title`.
async fn artifacts(shop: &Shop) -> (Vec<String>, Vec<Artifact>) {
    let page = shop.agent.artifacts(&Caller::Owner, RunFilter { limit: 1, ..Default::default() });
    let mut all = Vec::new();
    for about in page.await.unwrap().artifacts {
        all.push(shop.agent.artifact(&Caller::Owner, &about.id.to_string()).await.unwrap());
    }
    (all.iter().map(|it| format!("{} {}", it.about.operation, it.about.title)).collect(), all)
}

#[tokio::test]
async fn without_a_sandbox_or_the_right_to_rows_the_tool_is_off_and_says_why() {
    for (agent, why) in [("", "ASKGRAPH_"), ("send_rows: false", "send_rows")] {
        let shop = without_bubblewrap(analyst(agent, [sql(POSTAGE), python(WIDTH)]).await);
        let reply = shop.ask(SPREAD).await;
        assert!(shop.offered("run_python").is_empty() && shop.told().contains("no such tool"));
        let steps = shop.stored(&reply).await.checkpoints().await.unwrap();
        let note =
            &steps.iter().find(|it| it.summary.node == "analysis/brief").unwrap().summary.note;
        assert!(note.contains("Python is off") && note.contains(why), "{note}");
        let checked = shop
            .agent
            .check(&ProjectChoice::File(shop.path("askgraph.yaml")))
            .await
            .unwrap()
            .python
            .unwrap();
        assert!(checked.contains("is off") && checked.contains(why), "{checked}");
    }
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn its_tables_and_charts_are_labelled_artifacts_and_replay_without_it() {
    let code = format!(
        "save_chart('bars', result_1.plot.bar())\nsave_table('top', result_1.head(2))\n{WIDTH}"
    );
    let shop = analyst("", [sql(POSTAGE), python("result_1.postages"), python(&code)]).await;
    let reply = shop.ask(SPREAD).await;
    assert!(shop.was_sent("pandas ") && shop.told().contains("AttributeError"), "{}", shop.told());
    let postage = || reply.parts[0].rows.iter().filter_map(|row| row[1].number());
    let width = postage().fold(f64::MIN, f64::max) - postage().fold(f64::MAX, f64::min);
    assert_eq!((rows(&reply), reply.exploratory), (width.to_string(), true));
    assert!(reply.answer.contains("computed by Python"), "{}", reply.answer);
    assert_eq!((&reply.python, &reply.logical_sql), (&vec![code], &vec![POSTAGE.to_owned()]));

    let (names, all) = artifacts(&shop).await;
    let input = format!("sql {SPREAD}");
    assert_eq!(names, [&format!("python {SPREAD}"), "python top", "python bars", &input]);
    assert!(all[2].content.bytes().unwrap().starts_with(b"\x89PNG"));

    let thumb = FeedbackRequest { thumb: Some(Thumb::Up), ..Default::default() };
    assert!(shop.stored(&reply).await.feedback(thumb).await.unwrap().proposed.is_empty());

    let shop = without_bubblewrap(shop);
    let replay = shop.stored(&reply).await.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, reply.data_hash));
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn it_gets_only_the_rows_that_the_role_may_see() {
    let shop = analyst("", [sql(POSTAGE), python("save_table('ids', result_1[['id']])")]).await;
    let reply = shop.ask_user("scout", SPREAD).await;
    assert_eq!(rows(&reply), "4; 6");
    assert!(reply.answer.contains("restricted"), "{}", reply.answer);
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn it_works_on_an_earlier_answer_of_the_same_chat_only() {
    for (session, status) in [("one", Status::Answered), ("other", Status::Refused)] {
        let shop = analyst("", [python("save_table('count', {'n': len(earlier_1)})")]).await;
        let first = shop.ask_as(Caller::Owner, Some("one"), "sales by region").await;
        let reply = shop.ask_as(Caller::Owner, Some(session), SPREAD).await;
        assert_eq!(reply.status, status, "{}", reply.answer);
        if status == Status::Answered {
            assert_eq!((rows(&reply), &reply.sql), (first.rows.len().to_string(), &first.sql));
            assert_eq!(artifacts(&shop).await.1[0].about.parents, [first.run_id.unwrap().into()]);
        }
    }
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn made_up_figures_are_sent_back_and_three_failures_withdraw_the_tool() {
    let codes = [
        "save_table('t', {'x': 4711})",
        "result_1\nsave_table('t', {'x': 4711})",
        "result_1 / None",
        "result_1 / None",
        WIDTH,
    ];
    let shop = analyst("", [sql(POSTAGE)].into_iter().chain(codes.map(python))).await;
    let reply = shop.ask(SPREAD).await;
    let told = shop.told();
    for words in ["must use a result", "no number of your own", "TypeError", "no such tool"] {
        assert!(told.contains(words), "{told}");
    }
    assert!(reply.python.is_empty() && !rows(&reply).contains("4711"));
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn nothing_is_computed_from_cut_off_rows() {
    let many = "SELECT a.id FROM orders a, orders b, orders c, orders d, orders e, orders f";
    let shop = analyst("", [sql(many), python("save_table('n', {'n': len(result_1)})")]).await;
    assert!(shop.ask(SPREAD).await.python.is_empty());
    assert!(shop.told().contains("SQL-005: result_1 was cut off"), "{}", shop.told());
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn a_cancelled_run_does_not_wait_for_its_code() {
    let shop = analyst("", [sql(POSTAGE), python("result_1\nwhile True: pass")]).await;
    let settings =
        Settings { time: Duration::from_secs(86_400), ..Settings::from_environment().unwrap() };
    let shop = Shop { fixture: shop.fixture.with_sandbox(Sandbox::new(Ok(settings))), ..shop };
    let question = Question { text: SPREAD.into(), ..Question::default() };
    let project = ProjectChoice::File(shop.path("askgraph.yaml"));
    let mut pending = shop.agent.ask(&project, question, true).await.unwrap();
    while !matches!(
        pending.progress().await.unwrap().kind,
        ProgressKind::StepFinished(step) if step.note.starts_with("called run_python")
    ) {}
    shop.agent.cancel(&Caller::Owner, pending.run_id()).await.unwrap();
    assert_eq!(pending.reply().await.answer, "The run was cancelled.");
}
