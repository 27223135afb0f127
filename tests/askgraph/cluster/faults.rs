//! Two servers and two workers under load, while one thing after another is killed.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use futures_util::future::join_all;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{Cluster, SLOW_QUESTION, TOKEN, TURNS, eventually, route_of};
use crate::place::Place;

const CLIENTS: usize = 10;

#[derive(Default)]
struct Load {
    servers: Mutex<Vec<String>>,
    answered: [AtomicUsize; CLIENTS],
    rejoins: AtomicUsize,
    is_over: AtomicBool,
}

impl Load {
    /// Asks a question and its follow-up in turns until the load is over, and gives the events that it had for each question.
    async fn client(&self, cluster: &Cluster, number: usize) -> Vec<Vec<Value>> {
        let mut all = Vec::new();
        while !self.is_over.load(SeqCst) {
            let (key, mut events) = (format!("{number}-{}", all.len()), Vec::<Value>::new());
            let (text, chat) = ([SLOW_QUESTION, "and last month?"][all.len() % 2], all.len() / 2);
            let chat = format!("{number}-{chat}");
            let question = json!({"question": text, "session_id": chat, "today": "2024-04-10"});
            while events.last().is_none_or(|last| last["type"] != "final") {
                let server = self.servers.lock().unwrap()[fastrand::usize(..2)].clone();
                let request = match events.last() {
                    None => (cluster.client.post(format!("{server}/api/chat/query/stream")))
                        .header("idempotency-key", &key)
                        .json(&question),
                    Some(last) => {
                        self.rejoins.fetch_add(1, SeqCst);
                        let run = route_of(last);
                        cluster.client.get(format!("{server}{run}/stream?after={}", last["seq"]))
                    }
                };
                if read(request.bearer_auth(TOKEN), &mut events).await.is_err() {
                    sleep(Duration::from_millis(100)).await;
                }
            }
            self.answered[number].fetch_add(1, SeqCst);
            all.push(events);
        }
        all
    }

    /// Waits until each client has had its question answered, and another after it.
    async fn recovers_from(&self, fault: &str) {
        let began = std::time::Instant::now();
        let before = self.answered.each_ref().map(|it| it.load(SeqCst));
        let is_past = |(now, before): (&AtomicUsize, usize)| now.load(SeqCst) >= before + 2;
        eventually(fault, async || self.answered.iter().zip(before).all(is_past)).await;
        println!("{fault}: {:.1?}", began.elapsed());
    }
}

async fn read(request: RequestBuilder, events: &mut Vec<Value>) -> reqwest::Result<()> {
    let (mut response, mut unread) = (request.send().await?, Vec::new());
    assert!([200, 503].contains(&response.status().as_u16()), "{}", response.text().await?);
    response.error_for_status_ref()?;
    while let Some(chunk) = response.chunk().await? {
        unread.extend(chunk);
        while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
            let event: Value =
                serde_json::from_slice(unread.drain(..=end).as_slice()).unwrap_or_default();
            events.extend(Some(event).filter(|it| it["seq"].is_u64() && !is_aside(it)));
        }
    }
    Ok(())
}

fn is_aside(event: &Value) -> bool {
    ["heartbeat", "stream_done"].iter().any(|kind| event["type"] == *kind)
}

fn outline(events: &[Value]) -> Vec<String> {
    events.iter().map(|it| format!("{} {} {}", it["seq"], it["type"], it["step"])).collect()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn no_fault_loses_a_run_repeats_a_step_or_leaves_a_gap() {
    let (cluster, load) = (Cluster::at(Place::with_project().await, TURNS).await, Load::default());
    cluster.slow_down(Duration::from_millis(250));
    let worker = || cluster.worker(&["--slots", "4"]);
    let (mut doomed_server, server) = (cluster.server(), cluster.server());
    let (mut doomed_worker, frozen) = (worker(), worker());
    *load.servers.lock().unwrap() = vec![doomed_server.name.clone(), server.name.clone()];

    let faults = async {
        load.recovers_from("the start").await;
        doomed_worker.signal("KILL");
        doomed_worker = worker();
        load.recovers_from("a killed worker").await;

        frozen.signal("STOP");
        load.recovers_from("a frozen worker").await;
        frozen.signal("CONT");
        load.recovers_from("a thawed worker").await;

        doomed_server.signal("KILL");
        doomed_server = cluster.server();
        load.servers.lock().unwrap()[0].clone_from(&doomed_server.name);
        load.recovers_from("a killed server").await;

        cluster.crash("store", "QUIT");
        load.recovers_from("a crash of PostgreSQL").await;
        cluster.crash("temporal", "KILL");
        load.recovers_from("a crash of Temporal").await;
        load.is_over.store(true, SeqCst);
    };
    let clients = join_all((0..CLIENTS).map(|number| load.client(&cluster, number)));
    let chats = tokio::join!(clients, faults).0;
    let questions = chats.concat();

    let runs = server.get("/api/runs?limit=1000").await;
    assert_eq!(runs["runs"].as_array().unwrap().len(), questions.len());
    let mut taken_over = 0;
    for (turn, events) in chats.iter().flat_map(|it| it.iter().enumerate()) {
        let (reply, mut stored) = (events.last().unwrap(), Vec::new());
        assert_eq!(reply["rows"][0][0], [1211.5, 1204.5][turn % 2], "{reply}");
        let whole = format!("{}/stream", route_of(reply));
        read(server.request(reqwest::Method::GET, &whole), &mut stored).await.unwrap();
        assert_eq!(outline(events), outline(&stored));
        let mut steps = HashSet::new();
        for step in events.iter().filter(|it| it["type"] == "step_finished") {
            assert!(steps.insert(step["step"].to_string()), "{step} came twice");
        }
        taken_over += usize::from(events.iter().any(|it| it["type"] == "run_resumed"));
    }
    let rejoins = load.rejoins.load(SeqCst);
    println!("{} runs, {taken_over} taken over, {rejoins} rejoins", questions.len());
    assert!(taken_over >= 1 && rejoins >= 1, "the faults hit nothing");

    // The worker that was given up for dead is of use again.
    drop(doomed_worker);
    assert_eq!(server.ask("takings", "last").await["status"], "answered");
}
