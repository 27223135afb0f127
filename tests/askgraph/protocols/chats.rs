//! The agent over the LangGraph protocol.

use reqwest::Method;
use serde_json::{Value, json};

use super::{PROJECT, Team, frames, saying, transcript, with};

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
