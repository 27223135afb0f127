use reqwest::Method;
use serde_json::{Value, json};

use super::slow_model::SLOW_QUESTION;
use super::{Shop, asking, each, reply_in, run_of};
use crate::http::send;

const CHATS: &str = "/api/chat/sessions";

#[tokio::test]
async fn chats_are_listed_by_their_latest_question_wherever_they_began() {
    let shop = Shop::open().await;
    assert_eq!(shop.place.run(&["ask", "takings by town", "--session", "terminal"]).0, 0);
    shop.ask("older", "takings").await;
    let (code, empty) = send(shop.server.post(CHATS, json!({"title": " Plans "}))).await;
    assert_eq!((code, &empty["title"], &empty["message_count"]), (201, &json!("Plans"), &json!(0)));
    shop.ask("甲/乙", "tips").await;
    shop.ask("terminal", "only Oldtown").await;

    let first = shop.get(&format!("{CHATS}?limit=2")).await;
    assert_eq!(each(&first["sessions"], "title"), json!(["takings by town", "tips"]));
    assert_eq!(each(&first["sessions"], "message_count"), json!([2, 1]));
    // The page after it does not need the chat that marks it.
    let removed = shop.server.request(Method::DELETE, &format!("{CHATS}/甲%2F乙"));
    assert_eq!(removed.send().await.unwrap().status(), 204);
    let next = shop
        .get(&format!("{CHATS}?limit=2&before={}", first["next_before"].as_str().unwrap()))
        .await;
    assert_eq!(
        (each(&next["sessions"], "id"), &next["next_before"]),
        (json!([empty["id"], "older"]), &Value::Null)
    );

    let rename = |title| {
        shop.server.request(Method::PATCH, &format!("{CHATS}/older")).json(&json!({"title": title}))
    };
    assert_eq!(send(rename(" ")).await.0, 400);
    assert_eq!(send(rename("Totals")).await.1["title"], "Totals");
    assert_eq!(
        each(&shop.get(CHATS).await["sessions"], "title"),
        json!(["takings by town", "Plans", "Totals"])
    );
    assert_eq!(send(shop.server.post(CHATS, json!({"id": "older"}))).await.0, 409);

    let page = shop.get(&format!("{CHATS}/terminal/messages?limit=1")).await;
    assert_eq!(page["messages"][0]["reply"]["rows"], json!([["Oldtown", 4300]]));
    let before = page["next_before"].as_str().unwrap();
    let page = shop.get(&format!("{CHATS}/terminal/messages?before={before}")).await;
    assert_eq!(each(&page["messages"], "question"), json!(["takings by town"]));
}

#[tokio::test]
async fn a_chat_is_its_users_own_and_goes_with_its_runs_and_files() {
    let shop = Shop::open().await;
    let (ann, chat) = (shop.as_ann(), format!("{CHATS}/shared"));
    shop.ask("shared", "takings").await;
    for (method, path) in
        [(Method::GET, &chat), (Method::DELETE, &chat), (Method::GET, &format!("{chat}/messages"))]
    {
        assert_eq!(send(ann(method, path)).await.0, 404);
    }
    let hers = send(ann(Method::POST, "/api/chat/query").json(&asking("shared", "tips"))).await.1;
    let upload = ann(Method::POST, "/api/uploads?session_id=shared&name=goals.csv");
    assert_eq!(send(upload.body("place,goal\nOldtown,5\n")).await.0, 201);
    assert_eq!(each(&send(ann(Method::GET, CHATS)).await.1["sessions"], "title"), json!(["tips"]));

    assert_eq!(ann(Method::DELETE, &chat).send().await.unwrap().status(), 204);
    assert_eq!(send(shop.server.get(&run_of(&hers))).await.0, 404);
    assert_eq!(
        send(ann(Method::GET, "/api/uploads?session_id=shared")).await.1["uploads"],
        json!([])
    );
    assert_eq!(each(&shop.get(CHATS).await["sessions"], "title"), json!(["takings"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn questions_wait_their_turn_though_their_connections_drop_and_some_are_cancelled() {
    let shop = Shop::with_a_model().await;
    shop.ask_and_leave("chat", SLOW_QUESTION).await;
    let withdrawn = shop.ask_and_leave("chat", "tips").await;
    let mut runs = vec![shop.ask_and_leave("chat", "takings in Oldtown").await];
    // There are more than a follow-up looks back over.
    for month in ["March", "April"].repeat(12) {
        runs.push(shop.ask_and_leave("chat", &format!("and in {month}?")).await);
    }
    assert_eq!(send(shop.server.post(&format!("{withdrawn}/cancel"), json!({}))).await.0, 200);
    assert_eq!(shop.ask("another", "takings").await["rows"], json!([[4370]]));
    let page = shop.get(&format!("{CHATS}/chat/messages")).await;
    assert_eq!((&page["running"], &page["messages"][2]["running"]), (&json!(true), &json!(true)));
    assert_eq!(shop.get(&format!("{}/checkpoints", runs[0])).await["checkpoints"], json!([]));

    shop.let_the_model_answer();
    for (run, takings) in runs.iter().zip([vec![4300], [4000, 300].repeat(12)].concat()) {
        assert_eq!(shop.reply_of(run).await["rows"], json!([[takings]]));
    }
    assert_eq!(shop.get(&format!("{CHATS}/chat")).await["running"], false);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_question_waits_for_one_that_another_server_is_answering() {
    let shop = Shop::with_a_model().await;
    let (other, slow) = (shop.another_server(), shop.ask_and_leave("chat", SLOW_QUESTION).await);
    let next = other.post("/api/chat/query/stream", asking("chat", "tips")).send().await.unwrap();
    shop.until_model_calls(1).await;
    shop.let_the_model_answer();
    let next = run_of(&reply_in(next).await);
    let time = |it: &Value| it.as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let began =
        time(&shop.get(&format!("{next}/checkpoints")).await["checkpoints"][0]["started_at"]);
    let slow = shop.get(&slow).await;
    assert!(slow["status"] == "finished" && time(&slow["updated_at"]) <= began, "{slow}");
}

#[tokio::test(flavor = "multi_thread")]
async fn removing_a_chat_stops_what_runs_and_waits_in_it() {
    let shop = Shop::with_a_model().await;
    shop.ask_and_leave("chat", SLOW_QUESTION).await;
    shop.ask_and_leave("chat", SLOW_QUESTION).await;
    shop.until_model_calls(1).await;
    let removal = shop.server.request(Method::DELETE, &format!("{CHATS}/chat")).send().await;
    assert_eq!((removal.unwrap().status().as_u16(), shop.run_count().await), (204, 0));
    shop.until_model_calls(0).await;
}

#[tokio::test]
async fn a_typed_answer_picks_an_option_and_a_new_question_withdraws_them() {
    let shop = Shop::open().await;
    let label =
        shop.ask("label", "income").await["options"][1]["label"].as_str().unwrap().to_uppercase();
    assert_eq!(shop.ask("label", &label).await["rows"], json!([[437]]));
    for (typed, total) in [("Yes.", 4370), ("是的", 4370), ("2", 437), (" ２ ", 437)] {
        let (asked, answered) = (shop.ask("chat", "income").await, shop.ask("chat", typed).await);
        assert_eq!((&answered["run_id"], &answered["rows"]), (&asked["run_id"], &json!([[total]])));
    }

    let asked = shop.ask("other", "income").await;
    for unclear in ["7", "no"] {
        assert_eq!(shop.ask("other", unclear).await, asked);
    }
    assert_eq!(shop.ask("other", "takings in Newtown").await["rows"], json!([[70]]));
    let late = shop.server.post(&format!("{}/resume", run_of(&asked)), json!({"option_id": "1"}));
    assert_eq!(send(late).await.0, 409);
    let messages = &shop.get(&format!("{CHATS}/other/messages")).await["messages"];
    assert_eq!(each(messages, "superseded"), json!([true, false]));
    assert_eq!(messages[0]["reply"]["answer"], asked["answer"]);
    assert_eq!(shop.ask("other", "yes").await["status"], "refused");
}
