//! The clients, and what they check. Anything lost, repeated or wrong is a panic.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::slow_model::{SLOW_QUESTION, SlowModel};
use super::target::{TOWNS, Target};

/// Between a chatting user's rounds.
const THOUGHT: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub struct Settings {
    pub streams: usize,
    pub chats: usize,
    pub length: Duration,
    /// How long the model takes. A stalled reader waits twice as long.
    pub delay: Duration,
}

struct Load {
    target: Target,
    settings: Settings,
    end: Instant,
    open_streams: AtomicUsize,
    runs: AtomicUsize,
    events: AtomicUsize,
}

/// Gives the number of runs, each of which was found exactly once.
pub async fn soak(binary: &Path, settings: Settings) -> usize {
    let model = SlowModel::start(settings.delay, false).await;
    let (target, start) = (Target::start(binary, &model).await, Instant::now());
    let (open_streams, runs, events) = Default::default();
    let load = Arc::new(Load {
        target,
        settings,
        end: start + settings.length,
        open_streams,
        runs,
        events,
    });
    println!("seconds\tstreams\truns\tevents\tMiB");
    load.report(start);
    let mut clients = JoinSet::new();
    for number in 0..settings.streams {
        clients.spawn(load.clone().stream_again_and_again(number));
    }
    // No run ends until all have begun, so they are certain to be open together.
    while model.waiting() < settings.streams {
        if let Some(ended) = clients.try_join_next() {
            panic!("a client ended before its run could: {ended:?}");
        }
        assert!(start.elapsed().as_secs() < 100, "only {} runs began", model.waiting());
        sleep(THOUGHT).await;
    }
    load.report(start);
    model.is_answering.send_replace(true);
    for number in 0..settings.chats {
        clients.spawn(load.clone().chat_again_and_again(number));
    }
    let mut ticks = tokio::time::interval((settings.length / 20).max(Duration::from_secs(1)));
    let mut accepted = Vec::new();
    while !clients.is_empty() {
        tokio::select! {
            Some(runs) = clients.join_next() => accepted.extend(runs.expect("a client's checks")),
            _ = ticks.tick() => load.report(start),
        }
    }
    load.report(start);
    let distinct: HashSet<_> = accepted.iter().cloned().collect();
    assert_eq!(distinct.len(), accepted.len(), "two questions were given one run");
    let stored = load.stored_runs().await;
    let odd: Vec<_> = stored.symmetric_difference(&distinct).collect();
    assert!(odd.is_empty(), "these runs were lost, or nobody asked for them: {odd:?}");
    stored.len()
}

impl Load {
    fn report(&self, start: Instant) {
        let [streams, runs, events] =
            [&self.open_streams, &self.runs, &self.events].map(|it| it.load(Relaxed));
        let memory = self.target.mebibytes().map_or("?".to_owned(), |it| it.to_string());
        println!("{}\t{streams}\t{runs}\t{events}\t{memory}", start.elapsed().as_secs());
    }

    /// Of every ten clients one stalls, one drops and rejoins, and one drops and asks again.
    async fn stream_again_and_again(self: Arc<Self>, number: usize) -> Vec<String> {
        let mut runs = Vec::new();
        while runs.is_empty() || Instant::now() < self.end {
            let ask = || {
                let request = self.target.request(Method::POST, "/api/chat/query/stream");
                let request = request.json(&json!({"question": SLOW_QUESTION}));
                match number % 10 {
                    2 => request.header("idempotency-key", format!("{number}-{}", runs.len())),
                    _ => request,
                }
            };
            let response = send(ask()).await;
            let address = response.headers()["location"].to_str().expect("an address").to_owned();
            let rejoin = || self.target.request(Method::GET, &address);
            self.open_streams.fetch_add(1, Relaxed);
            let events = match number % 10 {
                0 => {
                    sleep(2 * self.settings.delay).await;
                    read(response, usize::MAX).await
                }
                1 => {
                    let mut events = read(response, 1 + runs.len() % 8).await;
                    let last = events[events.len() - 1]["seq"].to_string();
                    events.extend(
                        read(send(rejoin().header("last-event-id", last)).await, usize::MAX).await,
                    );
                    events
                }
                2 => {
                    drop(response);
                    read(send(ask()).await, usize::MAX).await
                }
                _ => read(response, usize::MAX).await,
            };
            self.open_streams.fetch_sub(1, Relaxed);
            assert!(
                events == read(send(rejoin()).await, usize::MAX).await,
                "{address} was not read as saved"
            );
            let [.., reply, done] = &events[..] else { panic!("{address} ended early") };
            assert_eq!(
                (&reply["status"], &done["type"]),
                (&json!("answered"), &json!("stream_done")),
                "{reply}"
            );
            assert_eq!(reply["rows"].as_array().map(Vec::len), Some(TOWNS));
            let run = self.count(reply);
            assert!(address.contains(&run), "a retry began another run");
            self.events.fetch_add(events.len(), Relaxed);
            runs.push(run);
            // Or all would come back together, round after round.
            sleep(self.settings.delay.mul_f64(fastrand::f64() / 10.0)).await;
        }
        runs
    }

    /// Sends a follow-up without waiting for the first answer, reads the chat, and removes every other one.
    async fn chat_again_and_again(self: Arc<Self>, number: usize) -> Vec<String> {
        let mut runs = Vec::new();
        for round in (0..).take_while(|round| *round < 2 || Instant::now() < self.end) {
            let chat = format!("chat-{number}-{round}");
            let ask = |path, question| {
                let body = json!({"question": question, "session_id": chat, "today": "2024-05-10"});
                self.target.request(Method::POST, path).json(&body)
            };
            let first = send(ask("/api/chat/query/stream", "takings in March")).await;
            let second = get(ask("/api/chat/query", "and in April?")).await;
            let first = read(first, usize::MAX).await;
            let first = &first[first.len() - 2];
            assert_eq!(
                (&first["rows"], &second["rows"]),
                (&json!([[TOWNS]]), &json!([[2 * TOWNS]])),
                "{second}"
            );
            let path = format!("/api/chat/sessions/{chat}");
            let page = get(self.target.request(Method::GET, &format!("{path}/messages"))).await;
            assert_eq!(page["messages"][1]["reply"], second);
            get(self.target.request(Method::GET, "/api/chat/sessions?limit=10")).await;
            let both = [first, &second].map(|reply| self.count(reply));
            match round % 2 {
                0 => runs.extend(both),
                _ => drop(send(self.target.request(Method::DELETE, &path)).await),
            }
            sleep(THOUGHT).await;
        }
        runs
    }

    fn count(&self, reply: &Value) -> String {
        self.runs.fetch_add(1, Relaxed);
        reply["run_id"].as_str().expect("a run's id").to_owned()
    }

    async fn stored_runs(&self) -> HashSet<String> {
        let (mut runs, mut path) = (HashSet::new(), "/api/runs?limit=1000".to_owned());
        loop {
            let page = get(self.target.request(Method::GET, &path)).await;
            for run in page["runs"].as_array().expect("a list of runs") {
                assert_eq!(run["status"], "finished", "{run}");
                runs.insert(run["id"].as_str().expect("a run's id").to_owned());
            }
            let Some(before) = page["next_before"].as_str() else { return runs };
            path = format!("/api/runs?limit=1000&before={before}");
        }
    }
}

async fn send(request: RequestBuilder) -> Response {
    let response = request.send().await.expect("a response");
    assert!(response.status().is_success(), "{:?}", response.text().await);
    response
}

async fn get(request: RequestBuilder) -> Value {
    send(request).await.json().await.expect("JSON")
}

/// Reads at most that many events, and closes the connection if there are more.
pub async fn read(mut response: Response, most: usize) -> Vec<Value> {
    let (mut events, mut unread) = (Vec::new(), Vec::new());
    while events.len() < most {
        if let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
            events.push(serde_json::from_slice(&unread[..end]).expect("a line of JSON"));
            unread.drain(..=end);
        } else if let Some(chunk) = response.chunk().await.expect("an unbroken stream") {
            unread.extend_from_slice(&chunk);
        } else {
            break;
        }
    }
    events
}
