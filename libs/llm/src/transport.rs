//! HTTP: posts JSON, and hands back JSON whole or event by event.

use std::pin::pin;
use std::sync::OnceLock;
use std::time::Duration;

use eventsource_stream::{EventStreamError, Eventsource};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;
use url::Url;

use crate::FailureKind;
use crate::fault::Fault;

const MIB: usize = 1 << 20;
const LARGEST_REPLY: usize = 32 * MIB;
/// The event parser reads an unfinished line again with each piece.
const LONGEST_LINE: usize = MIB;
const LARGEST_ERROR: usize = 64 << 10;

pub struct Transport {
    base: Url,
    key: Option<String>,
    idle: Duration,
    /// Reading the system's certificates takes longer than a question that needs no model.
    http: OnceLock<Result<reqwest::Client, String>>,
}

impl Transport {
    pub fn new(url: &str, key: Option<String>, idle: Duration) -> Result<Self, String> {
        let base = Url::parse(url).ok().filter(|it| ["http", "https"].contains(&it.scheme()));
        let mut base = base.ok_or("needs an address such as https://HOST/v1")?;
        if !base.username().is_empty() || base.password().is_some() {
            return Err("has credentials in its address; give them as its key".into());
        }
        if key.as_ref().is_some_and(|key| !key.chars().all(|it| it.is_ascii_graphic())) {
            return Err("has a key with a space, or a character that is not ASCII".into());
        }
        // People paste the address of the route as often as that of the API.
        let path = base.path().trim_end_matches('/');
        let path = path.trim_end_matches("/chat/completions").trim_end_matches("/embeddings");
        let path = if path.is_empty() { "/v1".to_owned() } else { path.to_owned() };
        base.set_path(&path);
        Ok(Self { base, key, idle, http: OnceLock::new() })
    }

    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    pub async fn post(&self, route: &str, body: &Value) -> Result<Response, Fault> {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{route}", self.base.path()));
        let mut request = self.http()?.post(url).json(body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        // A reply that is not streamed is silent until it is complete.
        let sent = match body["stream"] == true {
            true => self.unless_idle(request.send()).await?,
            false => request.send().await,
        };
        let response = sent.map_err(Fault::of_network)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let headers = response.headers().clone();
        let body = self.pieces(response, LARGEST_ERROR).try_concat().await.unwrap_or_default();
        Err(Fault::of_status(status, &headers, &String::from_utf8_lossy(&body)))
    }

    pub async fn json(&self, response: Response) -> Result<Value, Fault> {
        parse(&self.pieces(response, LARGEST_REPLY).try_concat().await?)
    }

    /// Hands over each event, or the body where it is no stream. Says whether the end was marked.
    pub async fn events(
        &self,
        response: Response,
        mut on_event: impl FnMut(&Value) -> Result<(), Fault>,
    ) -> Result<bool, Fault> {
        let kind = response.headers().get(CONTENT_TYPE);
        if !kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream")) {
            return on_event(&self.json(response).await?).map(|()| true);
        }
        let mut line = 0;
        let pieces = self.pieces(response, LARGEST_REPLY).map(|piece| {
            let piece = piece?;
            let last_line = piece.iter().rev().position(|byte| *byte == b'\n');
            line = last_line.unwrap_or(line + piece.len());
            if line > LONGEST_LINE { Err(too_large(LONGEST_LINE)) } else { Ok(piece) }
        });
        // The parser drops a last event that no blank line follows, and panics at a byte order
        // mark in its first piece.
        let blank_line = || stream::iter([Ok(b"\n\n".to_vec())]);
        let mut events = pin!(blank_line().chain(pieces).chain(blank_line()).eventsource());
        while let Some(event) = events.next().await {
            let event = event.map_err(|error| match error {
                EventStreamError::Transport(fault) => fault,
                _ => Fault::passing("The server's stream of events could not be read."),
            })?;
            match event.data.trim() {
                "[DONE]" => return Ok(true),
                "" => {}
                data => on_event(&parse(data.as_bytes())?)?,
            }
        }
        Ok(false)
    }

    fn pieces(
        &self,
        response: Response,
        limit: usize,
    ) -> impl Stream<Item = Result<Vec<u8>, Fault>> {
        stream::try_unfold((response, 0), move |(mut response, read)| async move {
            let piece = self.unless_idle(response.chunk()).await?.map_err(Fault::of_network)?;
            let Some(piece) = piece else { return Ok(None) };
            let mark = "\u{feff}".as_bytes();
            let piece = piece.strip_prefix(mark).filter(|_| read == 0).unwrap_or(&piece);
            match read + piece.len() {
                read if read > limit => Err(too_large(limit)),
                read => Ok(Some((piece.to_vec(), (response, read)))),
            }
        })
    }

    async fn unless_idle<T>(&self, work: impl Future<Output = T>) -> Result<T, Fault> {
        tokio::time::timeout(self.idle, work).await.map_err(|_| {
            Fault::passing(format!("The model was silent for {} s.", self.idle.as_secs_f64()))
        })
    }

    fn http(&self) -> Result<&reqwest::Client, Fault> {
        let built = self.http.get_or_init(|| askgraph_http::client(&self.base));
        built.as_ref().map_err(|message| Fault::new(FailureKind::Down, message))
    }
}

fn parse(bytes: &[u8]) -> Result<Value, Fault> {
    let json = serde_json::from_slice(bytes).map_err(|_| {
        Fault::passing("The server's reply is not JSON. Is `url` that of an OpenAI-compatible API?")
    })?;
    Fault::in_reply(&json).map_or(Ok(json), Err)
}

fn too_large(limit: usize) -> Fault {
    Fault::new(FailureKind::Down, format!("The server sent over {} MiB at once.", limit / MIB))
}
