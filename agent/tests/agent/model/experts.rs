use askgraph_agent::Status;
use askgraph_llm::Message;
use askgraph_llm::testing::Scripted;
use serde_json::json;

use super::{Say, Shop, call, done, explore, gates, route, sql, text};
use crate::fixture::rows;

const MEDIAN: &str = "median postage";
const MIDDLE: &str = "SELECT AVG(postage) AS middle FROM \
    (SELECT postage FROM orders ORDER BY postage LIMIT 2 OFFSET 2)";

#[tokio::test]
async fn what_no_contract_can_express_is_explored_and_labelled() {
    let shop = Shop::saying([sql(MIDDLE), done()]).await;
    let reply = shop.ask(MEDIAN).await;
    assert_eq!((&*rows(&reply), reply.exploratory), ("2.5", true));
    assert!(reply.answer.contains("exploratory"), "{}", reply.answer);
    assert_eq!(reply.logical_sql, [MIDDLE]);
    assert!(reply.fingerprint.is_none() && reply.data_hash.is_some() && reply.sql.len() == 1);
    let steps = shop.steps(&reply).await;
    assert!(steps.contains("query/think query/act query/observe query/think"), "{steps}");
}

#[tokio::test]
async fn queries_run_side_by_side_and_the_model_names_the_one_that_answers() {
    let count = |table: &str| ("run_sql", json!({"sql": format!("SELECT COUNT(*) FROM {table}")}));
    let finish = call("finish", json!({"status": "DONE", "result": 1}));
    let shop =
        Shop::saying([explore(), Say::Calls(vec![count("orders"), count("lines")]), finish]).await;
    let reply = shop.ask("tally of purchases").await;
    assert_eq!((&*rows(&reply), reply.parts.len()), ("6", 2));
    assert!(shop.steps(&reply).await.contains("query/act query/act"));
}

#[tokio::test]
async fn a_query_that_is_only_written_out_is_run_all_the_same() {
    let shop = Shop::saying([text(&format!("Try this:\n```sql\n{MIDDLE}\n```"))]).await;
    assert_eq!(rows(&shop.ask(MEDIAN).await), "2.5");
}

#[tokio::test]
async fn a_mistake_in_the_sql_goes_back_to_the_model() {
    let shop = Shop::saying([sql("SELECT postages FROM orders"), sql(MIDDLE), done()]).await;
    assert_eq!(rows(&shop.ask(MEDIAN).await), "2.5");
    assert!(shop.told().contains("postages"), "{}", shop.told());
}

#[tokio::test]
async fn an_exploratory_answer_names_the_conditions_that_its_query_lacks() {
    let shop = Shop::saying([sql(MIDDLE), done()]).await;
    let reply = shop.ask("median postage in Coast last month").await;
    assert!(reply.answer.contains("does not mention “Coast” and “last month”"), "{}", reply.answer);
    assert!(shop.was_sent("from 2024-02-01 up to but not including 2024-03-01"));
}

#[tokio::test]
async fn a_model_cannot_write() {
    let writes = [
        "DELETE FROM orders",
        "SELECT 1; DROP TABLE orders",
        "ATTACH 'x.db' AS x",
        "PRAGMA user_version = 7",
    ];
    let shop = Shop::saying(writes.map(sql).into_iter().chain([done()])).await;
    let before = std::fs::read(shop.path("data.sqlite")).unwrap();
    assert_eq!(shop.ask(MEDIAN).await.status, Status::Refused);
    assert_eq!(std::fs::read(shop.path("data.sqlite")).unwrap(), before);
}

#[tokio::test]
async fn a_model_cannot_pass_a_number_of_its_own_off_as_a_result() {
    for made_up in [
        "SELECT 4711 AS middle",
        "SELECT 4711 AS middle FROM orders LIMIT 1",
        "SELECT MAX(4700 + 11) FROM orders",
        "SELECT '4711' FROM orders LIMIT 1",
    ] {
        let shop = Shop::saying([sql(made_up), done()]).await;
        let reply = shop.ask(MEDIAN).await;
        assert!(
            reply.status == Status::Refused && !reply.answer.contains("4711"),
            "{made_up}: {}",
            reply.answer
        );
    }
    let shop = Shop::saying([text("The median is 4711.")]).await;
    let reply = shop.ask(MEDIAN).await;
    assert!(reply.status == Status::Refused && !reply.answer.contains("4711"), "{}", reply.answer);
}

#[tokio::test]
async fn a_model_reads_only_what_the_role_may() {
    for forbidden in
        ["SELECT phone FROM customers", "SELECT * FROM orders WHERE id IN (SELECT id FROM goals)"]
    {
        let shop = Shop::saying([sql(forbidden), sql(MIDDLE), done()]).await;
        let reply = shop.ask_user("scout", MEDIAN).await;
        assert_eq!(gates(&reply), "PERMISSION-001", "{}", reply.answer);
        assert_eq!(shop.offered("run_sql").len(), 1);
    }
    let shop = Shop::saying([sql("SELECT id FROM orders ORDER BY id"), done()]).await;
    let reply = shop.ask_user("scout", MEDIAN).await;
    assert_eq!(rows(&reply), "4; 6");
    assert!(reply.answer.contains("restricted"));

    let reply = shop.ask_user("coast", MEDIAN).await;
    assert!(reply.answer.contains("not granted"), "{}", reply.answer);
}

#[tokio::test]
async fn a_query_waits_for_the_owner_where_the_role_says_so() {
    let shop = Shop::saying([sql(MIDDLE)]).await;
    let held = shop.ask_user("junior", MEDIAN).await;
    assert_eq!((held.status, held.rows.len()), (Status::NeedsInput, 0));
    let reply = shop.pick(&held, &held.options[0].id).await;
    assert_eq!((&*rows(&reply), reply.exploratory), ("2.5", true));
    assert_eq!(shop.offered("run_sql").len(), 1);
}

#[tokio::test]
async fn a_loop_ends_at_its_repeats_or_its_budget() {
    let shop = Shop::saying([call("search_catalogue", json!({"text": "postage"}))]).await;
    let reply = shop.ask(MEDIAN).await;
    assert!(gates(&reply).ends_with("MODEL-003"), "{}", reply.answer);
    assert_eq!(shop.offered("run_sql").len(), 3);

    for (budget, most) in [("budget: {turns: 5}", 5), ("budget: {tokens: 4000}", 3)] {
        let endless = (0..50).map(|at| sql(&format!("SELECT id FROM orders LIMIT {at}")));
        let shop = Shop::with_agent(budget, endless).await;
        let reply = shop.ask(MEDIAN).await;
        assert!(gates(&reply).ends_with("MODEL-003") && reply.rows.is_empty(), "{}", reply.answer);
        assert!((1..=most).contains(&shop.offered("run_sql").len()), "{budget}");
    }
}

#[tokio::test]
async fn each_expert_has_only_its_own_tools() {
    let cases = [
        ("query", "delegate find_values finish run_sql search_catalogue"),
        ("analysis", "ask delegate find_values finish run_sql search_catalogue"),
        ("operations", "finish freshness recent_runs"),
        ("fallback", "finish search_documents"),
    ];
    for (expert, expected) in cases {
        let shop = Shop::saying([route(&[(expert, MEDIAN)]), sql(MIDDLE), done()]).await;
        let reply = shop.ask(MEDIAN).await;
        let mut tools: Vec<_> =
            shop.offered("finish")[0].tools.iter().map(|it| it.name.clone()).collect();
        // Whether this one is there depends on the machine.
        tools.retain(|name| name != "run_python");
        tools.sort();
        assert_eq!(tools.join(" "), expected);
        assert_eq!(reply.status == Status::Answered, expected.contains("run_sql"), "{expert}");
    }
}

#[tokio::test]
async fn the_analysis_expert_asks_governed_questions() {
    let question = "what stands out about February 2024?";
    let ask = |question: &str| ("ask", json!({"question": question}));
    let asked = Say::Calls(vec![ask("sales by gizmo"), ask("sales by channel in February 2024")]);
    let prose = "In February 2024 store made 20.00, and web 10.00.";
    let shop = Shop::saying([route(&[("analysis", question)]), asked, text(prose)]).await;
    let reply = shop.ask(question).await;
    assert_eq!((&*rows(&reply), reply.exploratory), ("store 20; web 10", true));
    assert!(reply.answer.starts_with(prose), "{}", reply.answer);
    assert!(shop.told().contains("I do not know “gizmo”"));
    assert!(shop.steps(&reply).await.contains("analysis/ask/execute"));
}

#[tokio::test]
async fn an_expert_that_asks_for_lineage_learns_of_no_table() {
    let question = "what stands out about February 2024?";
    let asked = call("ask", json!({"question": "lineage of leads.name"}));
    let shop = Shop::saying([route(&[("analysis", question)]), asked, done()]).await;
    assert!(shop.ask("lineage of leads.name").await.answer.contains("staff.name"));
    shop.ask(question).await;
    assert!(shop.told().contains("upstream of the field leads.name"), "{}", shop.told());
    assert!(!shop.told().contains("column staff"));
}

#[tokio::test]
async fn the_operations_expert_reports_freshness_and_failures() {
    let question = "is the data fresh?";
    let shop =
        Shop::saying([route(&[("operations", question)]), call("freshness", json!({})), done()])
            .await;
    let reply = shop.ask(question).await;
    let expected =
        "customers 2023-12-01 2024-03-01 14 readable; orders 2023-03-05 2024-03-10 5 readable";
    assert_eq!((&*rows(&reply), reply.exploratory), (expected, false));

    let question = "which queries failed?";
    let failed = call("recent_runs", json!({"only": "failed"}));
    let shop = Shop::saying([route(&[("operations", question)]), failed, done()]).await;
    shop.ask("sales >> sales on February 30, 2024").await;
    shop.ask_user("coast", "delete my orders").await;
    let own = rows(&shop.ask_user("coast", question).await);
    assert!(
        own.contains("delete my orders refused intent INTENT-001") && !own.contains("February"),
        "{own}"
    );
}

#[tokio::test]
async fn the_fallback_expert_answers_from_documents() {
    let question = "how long is the cooling-off window?";
    let search = call("search_documents", json!({"text": "cooling-off window"}));
    for (said, is_kept) in [("It lasts 14 days.", true), ("It lasts 30 days.", false)] {
        let shop =
            Shop::saying([route(&[("fallback", question)]), search.clone(), text(said)]).await;
        std::fs::create_dir(shop.path("knowledge")).unwrap();
        std::fs::write(
            shop.path("knowledge/returns.md"),
            "# Returns\nThe cooling-off window is 14 days.",
        )
        .unwrap();
        let reply = shop.ask(question).await;
        assert!(rows(&reply).contains("14 days"), "{}", reply.answer);
        assert_eq!(reply.answer.contains(said), is_kept, "{}", reply.answer);
    }
}

#[tokio::test]
async fn a_request_with_several_questions_gets_an_answer_to_each() {
    let (first, second) = ("What were sales last month?", "Is the data fresh?");
    let replies =
        [route(&[("query", first), ("operations", second)]), call("freshness", json!({})), done()];
    let shop = Shop::saying(replies).await;
    let reply = shop.ask(&format!("{first} {second}")).await;
    assert_eq!((&*rows(&reply), reply.parts.len(), reply.parts[1].rows.len()), ("30", 2, 2));
    assert!(reply.answer.contains("30.00") && reply.answer.contains("how far"), "{}", reply.answer);
    assert!(shop.offered("propose_ledger").is_empty());

    let blocked = call("finish", json!({"status": "BLOCKED"}));
    let shop = Shop::saying([route(&[("query", first), ("operations", second)]), blocked]).await;
    let reply = shop.ask(&format!("{first} {second}")).await;
    assert_eq!((reply.status, &*reply.issues[0].words), (Status::Refused, second));
    assert!(reply.answer.contains("30.00"));
}

#[tokio::test]
async fn a_request_is_not_cut_so_that_a_condition_is_lost() {
    let cuts = [
        [("query", "sales"), ("query", "takings in Coast")],
        [("query", "sales"), ("query", "takings")],
    ];
    for cut in cuts {
        let shop = Shop::saying([route(&cut), call("finish", json!({"status": "BLOCKED"}))]).await;
        let reply = shop.ask("sales and takings in Coast").await;
        assert!(reply.parts.is_empty() && !reply.answer.contains("143"), "{}", reply.answer);
    }
}

#[tokio::test]
async fn a_subagent_works_alone_with_fewer_tools_and_reports_its_standing() {
    for status in ["DONE", "DONE_WITH_CONCERNS", "BLOCKED", "NEEDS_CONTEXT"] {
        let delegate =
            call("delegate", json!({"subagent": "middler", "task": "find the middle postage"}));
        let finish = call("finish", json!({"status": status, "text": "As it stands."}));
        let shop = Shop::saying([delegate, sql(MIDDLE), finish, done()]).await;
        let file = "---\nname: middler\ndescription: Finds middles\ntools: [run_sql, freshness]\n---\nBe middling.";
        std::fs::create_dir(shop.path("subagents")).unwrap();
        std::fs::write(shop.path("subagents/middler.md"), file).unwrap();
        let reply = shop.ask(MEDIAN).await;

        let own = &shop.offered("run_sql")[1];
        assert!(matches!(&own.messages[0], Message::System(it) if it.starts_with("Be middling.")));
        assert_eq!(own.tools.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["run_sql", "finish"]);
        assert!(shop.was_sent(&format!("{status}. As it stands.")));
        assert_eq!(rows(&reply) == "2.5", status.starts_with("DONE"), "{}", reply.answer);
        assert!(reply.model_calls.len() >= 5);
    }
}

#[tokio::test]
async fn a_follow_up_to_an_exploratory_answer_is_told_the_sql() {
    let shop = Shop::scripted("", |request| match request.messages.last() {
        Some(Message::User(_)) if super::offers(request, "run_sql") => {
            Scripted::call("run_sql", json!({"sql": MIDDLE}))
        }
        _ => Scripted::text("Here it is."),
    })
    .await;
    assert_eq!(rows(&shop.ask(&format!("{MEDIAN} >> and what about that for web?")).await), "2.5");
    assert!(shop.was_sent("median postage (answered by SELECT AVG(postage)"));
}
