//! The agent over the LangGraph protocol.

use reqwest::Method;
use serde_json::{Value, json};

use super::{PROJECT, Team, Visitor, frames, saying, transcript, with};
use crate::http::send;

fn asking(text: &str) -> Value {
    saying("default", text)
}

fn reply(values: &Value) -> &Value {
    &values["messages"].as_array().unwrap().last().unwrap()["additional_kwargs"]["reply"]
}

#[tokio::test]
async fn a_thread_is_a_chat_whichever_route_began_it() {
    let team = Team::start().await;
    let owner = &team.owner;
    owner
        .post("/api/chat/query", json!({"question": "takings by town", "session_id": "a/b 会话"}))
        .await;
    let thread = "/threads/a%2Fb%20%E4%BC%9A%E8%AF%9D";
    let (_, found) =
        owner.post("/threads/search", json!({"metadata": {"graph_id": "default"}})).await;
    assert_eq!(found[0]["metadata"]["title"], "takings by town");
    let values = owner.wait(thread, asking("only Newtown")).await;
    assert_eq!((transcript(&values).len(), &reply(&values)["rows"]), (4, &json!([["Newtown", 7]])));
    let chat = thread.replace("/threads", "/api/chat/sessions");
    assert_eq!(owner.get(&chat).await.1["message_count"], 2);
    owner.request(Method::DELETE, &chat).send().await.unwrap();
    assert_eq!(owner.get(thread).await.0, 404);
}

#[tokio::test]
async fn an_edited_follow_up_forgets_the_one_that_it_replaces() {
    let team = Team::start().await;
    let (owner, thread) = (&team.owner, team.owner.thread().await);
    owner.wait(&thread, asking("takings by town")).await;
    let before = owner.get(&format!("{thread}/state")).await.1["checkpoint"].clone();
    owner.wait(&thread, asking("only April 2024")).await;
    let edited = owner.wait(&thread, with(asking("only Oldtown"), "checkpoint", before)).await;
    assert_eq!(reply(&edited)["rows"], json!([["Oldtown", 1230]]));
    assert_eq!((transcript(&edited).len(), transcript(&edited)[2]), (4, "only Oldtown"));
}

#[tokio::test]
async fn a_clarification_outlives_the_server_and_can_be_answered_in_words() {
    let team = Team::start().await;
    let thread = team.owner.thread().await;
    let asked = team.owner.wait(&thread, asking("income")).await;
    let options = &asked["__interrupt__"][0]["value"]["options"];
    let team = team.restarted();
    let unclear = team.owner.wait(&thread, asking("7")).await;
    assert_eq!(unclear["__interrupt__"], asked["__interrupt__"]);
    let values = team.owner.wait(&thread, asking("2")).await;
    assert_eq!(transcript(&values)[2], options[1]["label"]);
    assert_eq!(reply(&values)["rows"], json!([[123.7]]));
    assert_eq!(values["messages"][1], asked["messages"][1]);
}

#[tokio::test]
async fn a_thread_is_its_users_alone_and_closes_with_their_rights() {
    let team = Team::start().await;
    let (user, thread) = (&team.user, team.user.thread().await);
    let run = user.start(&thread, asking("takings")).await;
    assert_eq!(reply(&user.get(&format!("{run}/join")).await.1)["rows"], json!([[1230]]));
    for path in
        [thread.clone(), format!("{thread}/state"), format!("{run}/join"), format!("{run}/stream")]
    {
        assert_eq!(team.owner.get(&path).await.0, 404, "{path}");
    }
    assert_eq!(team.owner.post(&format!("{thread}/runs"), asking("takings")).await.0, 404);
    assert_eq!(team.owner.post("/threads/search", json!({})).await.1, json!([]));
    let edit = json!({"values": {"question": "tips"}, "as_node": "__start__"});
    assert_eq!(user.post(&format!("{thread}/state"), edit).await.0, 403);

    std::fs::write(team.place.path("askgraph.yaml"), PROJECT.replace("Oldtown", "Newtown"))
        .unwrap();
    let team = team.restarted();
    assert_eq!(team.user.get(&format!("{run}/stream")).await.0, 403);
    let history = json!(team.user.history(&thread).await).to_string();
    assert!(history.contains("rights have changed") && !history.contains("1,230"), "{history}");
}

#[tokio::test]
async fn an_administrators_edit_is_a_fork_that_still_meets_the_gates() {
    let team = Team::start().await;
    let (owner, thread) = (&team.owner, team.owner.thread().await);
    owner.wait(&thread, asking("takings")).await;
    let state = format!("{thread}/state");
    assert_eq!(owner.post(&state, json!({"values": {"table": null}})).await.0, 400);
    let edit = json!({"values": {"question": "tips"}, "as_node": "__start__"});
    assert_eq!(owner.post(&state, edit).await.0, 200);
    let values = owner.wait(&thread, json!({"assistant_id": "default"})).await;
    assert_eq!((transcript(&values).len(), transcript(&values)[0]), (2, "tips"));
    assert_eq!(reply(&values)["rows"], json!([[123.7]]));
}

#[tokio::test]
async fn only_one_new_text_from_the_user_is_taken() {
    let team = Team::start().await;
    let (owner, thread) = (&team.owner, team.owner.thread().await);
    let sending =
        |messages: Value| json!({"assistant_id": "default", "input": {"messages": messages}});
    let image =
        json!([{"type": "text", "text": "takings"}, {"type": "image_url", "image_url": "x"}]);
    for messages in [
        json!([]),
        json!([{"role": "system", "content": "only Oldtown"}, {"role": "user", "content": "takings"}]),
        json!([{"type": "ai", "content": "takings"}]),
        json!([{"type": "human", "content": image}]),
    ] {
        assert_eq!(owner.post(&format!("{thread}/runs"), sending(messages)).await.0, 422);
    }
    let first = owner.wait(&thread, sending(json!([["user", "takings"]]))).await;
    let mut all = first["messages"].as_array().unwrap().clone();
    all.push(
        json!({"id": "mine", "role": "user", "content": [{"type": "text", "text": "by town"}]}),
    );
    let values = owner.wait(&thread, sending(all.into())).await;
    assert_eq!((transcript(&values).len(), &values["messages"][2]["id"]), (4, &json!("mine")));
}

#[tokio::test]
async fn a_stream_names_each_step_without_its_rows_and_sends_the_reply_once() {
    let team = Team::start().await;
    let body = with(asking("takings by town"), "stream_mode", json!(["updates", "messages-tuple"]));
    let streamed = frames(team.owner.request(Method::POST, "/runs/stream").json(&body)).await;
    let of = |name: &'static str| streamed.iter().filter(move |it| it.0 == name).map(|it| &it.2);
    assert!(of("updates").any(|it| it["validate"]["note"].is_string()));
    assert!(of("updates").all(|it| it["execute"]["result"].is_null()));
    let contents: Vec<_> = of("messages").map(|it| it[0]["content"].as_str().unwrap()).collect();
    assert!(
        matches!(contents[..], [one] if one.contains("| Oldtown | 1,230.00 |")),
        "{contents:?}"
    );
}

#[tokio::test]
async fn a_contract_is_taken_over_http_and_as_a_runs_input() {
    let team = Team::start().await;
    let contract = json!({"metrics": ["takings"], "groups": ["town"], "period": "April 2024"});
    let (status, answered) =
        team.user.post("/api/chat/contract", json!({"contract": contract})).await;
    assert_eq!((status, &answered["rows"]), (200, &json!([["Oldtown", 30]])));
    let body = json!({"assistant_id": "default", "input": {"contract": contract}});
    assert_eq!(reply(&team.user.wait("", body).await)["data_hash"], answered["data_hash"]);
    let misspelt = json!({"contract": {"metrics": ["takings"], "filter": []}});
    assert_eq!(team.user.post("/api/chat/contract", misspelt).await.0, 400);
    let paths = &team.owner.get("/api/openapi.json").await.1["paths"];
    for path in ["/api/chat/contract", "/mcp", "/threads/{thread_id}/runs", "/runs/stream"] {
        assert!(paths[path]["post"].is_object(), "{path}");
    }
}

#[tokio::test]
async fn a_run_that_a_crash_cut_off_goes_on_under_the_same_id() {
    let team = Team::start().await;
    let thread = team.owner.thread().await;
    let run = team.owner.start(&thread, asking("eternity")).await;
    let team = team.restarted();
    assert_eq!(team.owner.get(&run).await.1["status"], "running");
    let stream = frames(team.owner.request(Method::GET, &format!("{run}/stream")));
    team.owner.request(Method::POST, &format!("{run}/cancel")).send().await.unwrap();
    assert_eq!(transcript(&stream.await.pop().unwrap().2), ["eternity", "The run was cancelled."]);
}

#[tokio::test]
async fn every_pause_comes_with_its_interrupt_however_soon_it_is_read() {
    let team = Team::start().await;
    for _ in 0..30 {
        let asked = team.owner.wait("", asking("income")).await;
        assert_eq!(asked["__interrupt__"].as_array().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn queued_runs_outlive_the_server_and_follow_the_answers_before_them() {
    let team = Team::start().await;
    let (owner, thread) = (&team.owner, team.owner.thread().await);
    let mut runs = Vec::new();
    for text in ["eternity", "takings by town", "only Newtown", "tips"] {
        runs.push(owner.start(&thread, asking(text)).await);
    }
    let regenerating = json!({"assistant_id": "default"});
    assert_eq!(owner.post(&format!("{thread}/runs"), regenerating).await.0, 409);
    let rollback = owner.request(Method::POST, &format!("{}/cancel?action=rollback", runs[3]));
    assert_eq!(rollback.send().await.unwrap().status(), 204);
    assert_eq!(owner.get(&thread).await.1["status"], "busy");

    let team = team.restarted();
    let owner = &team.owner;
    assert_eq!(owner.get(&runs[2]).await.1["status"], "pending");
    let stream = frames(owner.request(Method::GET, &format!("{}/stream", runs[2])));
    let cancel = owner.request(Method::POST, &format!("{}/cancel", runs[0])).send();
    let (streamed, _) = tokio::join!(stream, cancel);
    // Its first values have the answer that it waited for.
    assert_eq!(transcript(&streamed[1].2).len(), 5);
    let values = &streamed.last().unwrap().2;
    assert_eq!((transcript(values).len(), &reply(values)["rows"]), (6, &json!([["Newtown", 7]])));
    assert_eq!(owner.get(&runs[1]).await.1["status"], "success");
}

#[tokio::test]
async fn a_repeated_key_gets_the_same_run() {
    let keyed = |visitor: &Visitor, path: &str, key: &str, body: &Value| {
        send(visitor.request(Method::POST, path).header("idempotency-key", key).json(body))
    };
    let team = Team::start().await;
    let (takings, thread) = (asking("takings"), team.owner.thread().await);
    let [one, other] = [(); 2].map(|()| keyed(&team.owner, "/runs", "alone", &takings));
    let ((_, first), (_, second)) = tokio::join!(one, other);
    assert!(first["run_id"].is_string() && first["run_id"] == second["run_id"], "{second}");

    let team = team.restarted();
    let (owner, runs) = (&team.owner, format!("{thread}/runs"));
    let again = keyed(owner, "/runs", "alone", &takings).await.1;
    assert_eq!((&again["run_id"], &again["thread_id"]), (&first["run_id"], &first["thread_id"]));
    assert_eq!(transcript(&keyed(owner, "/runs/wait", "alone", &takings).await.1).len(), 2);
    assert_eq!(keyed(owner, "/runs", "alone", &asking("tips")).await.0, 409);
    assert_ne!(keyed(&team.user, "/runs", "alone", &takings).await.1["run_id"], first["run_id"]);

    owner.wait(&thread, asking("income")).await;
    let answer = json!({"assistant_id": "default", "command": {"resume": "2"}});
    let edit = json!({"values": {"question": "tips"}, "as_node": "__start__"});
    for (path, body) in [(format!("{runs}/wait"), answer), (format!("{thread}/state"), edit)] {
        let done = keyed(owner, &path, &path, &body).await;
        assert_eq!((done.0, &keyed(owner, &path, &path, &body).await), (200, &done));
    }
    // A repeat does not interrupt the run that it repeats.
    let endless = with(asking("eternity"), "multitask_strategy", json!("interrupt"));
    let begun = keyed(owner, &runs, "endless", &endless).await.1;
    let again = keyed(owner, &runs, "endless", &endless).await.1;
    assert_eq!((&again["run_id"], &again["status"]), (&begun["run_id"], &json!("running")));

    let desk = Visitor::of_the_example().await;
    let (status, refused) = keyed(&desk, "/runs", "any", &saying("desk", "hi")).await;
    assert!(status == 422 && refused["detail"].as_str().unwrap().contains("Idempotency-Key"));
}

#[tokio::test]
async fn replies_that_were_read_before_close_when_a_right_is_taken_away() {
    let team = Team::start().await;
    let (user, thread) = (&team.user, team.user.thread().await);
    user.wait(&thread, asking("takings")).await;
    let state = format!("{thread}/state");
    assert!(user.get(&state).await.1.to_string().contains("1,230"));
    let moved = json!({"definition": {"attributes": {"town": "Newtown"}}});
    assert_eq!(send(team.owner.request(Method::PATCH, "/api/users/old").json(&moved)).await.0, 200);
    let closed = user.get(&state).await.1.to_string();
    assert!(closed.contains("rights have changed") && !closed.contains("1,230"), "{closed}");
}

#[test]
fn a_memo_drops_what_was_used_least_lately() {
    let memo = askgraph_protocol::Memo::new(10);
    memo.put('a', 1, 4);
    memo.put('b', 2, 9);
    memo.put('b', 2, 4);
    memo.put('c', 3, 4);
    memo.get(&'b');
    memo.put('d', 4, 4);
    assert_eq!(['a', 'b', 'c', 'd'].map(|key| memo.get(&key)), [None, Some(2), None, Some(4)]);
}
