//! Why one attempt failed. Its message may still hold the key, so it never leaves the crate.

use std::error::Error;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::{Failure, FailureKind};

const LONGEST_WAIT_SECONDS: f64 = 120.0;
const LONGEST_MESSAGE: usize = 500;

pub struct Fault {
    pub kind: FailureKind,
    message: String,
    /// Another attempt could succeed.
    pub may_pass: bool,
    pub retry_after: Option<Duration>,
    /// The server's words in lower case, where it found fault with the request.
    pub complaint: String,
}

impl Fault {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message, may_pass: false, retry_after: None, complaint: String::new() }
    }

    pub fn passing(message: impl Into<String>) -> Self {
        Self { may_pass: true, ..Self::new(FailureKind::Down, message) }
    }

    pub fn malformed(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Malformed, message)
    }

    pub fn of_network(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&it| it.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        Self::passing(format!("The connection to the model failed: {cause}"))
    }

    pub fn of_status(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let code = status.as_u16();
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let words = match status.is_redirection() {
            true => "redirects are not followed, so set `url` to the final address".into(),
            false => error_text(&json).unwrap_or_else(|| body.into()),
        };
        let is_unpaid = json["error"]["code"] == "insufficient_quota";
        let may_pass = (matches!(code, 408 | 409 | 429) || status.is_server_error()) && !is_unpaid;
        // llama.cpp answers 500 to parameters that it does not support.
        let is_about_request = matches!(code, 400 | 413 | 422 | 500 | 501);
        Self {
            kind: if may_pass { FailureKind::Down } else { FailureKind::Rejected },
            message: format!("The server answered {status}: {words}"),
            may_pass: may_pass && headers.get("x-should-retry").is_none_or(|it| it != "false"),
            retry_after: retry_after(headers),
            complaint: if is_about_request { words.to_lowercase() } else { String::new() },
        }
    }

    /// An error that follows HTTP 200.
    pub fn in_reply(json: &Value) -> Option<Self> {
        let is_error = !json["error"].is_null() || json["object"] == "error";
        let words = is_error.then(|| error_text(json).unwrap_or_else(|| json.to_string()))?;
        Some(Self::passing(format!("The server failed during its reply: {words}")))
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.complaint.contains(word))
    }

    /// A wait that the server asked for and that other calls should keep to as well.
    pub fn long_wait(&self) -> Option<Duration> {
        self.retry_after.filter(|wait| wait.as_secs() > 0)
    }

    pub fn into_failure(self, key: Option<&str>) -> Failure {
        let words = self.message.split(|it: char| it.is_whitespace() || it.is_control());
        let words = words.filter(|word| !word.is_empty()).take(LONGEST_MESSAGE);
        let safe: Vec<_> = words
            .map(|word| if key.is_some_and(|key| shows(word, key)) { "[key]" } else { word })
            .collect();
        Failure { kind: self.kind, message: safe.join(" ").chars().take(LONGEST_MESSAGE).collect() }
    }
}

/// Providers echo a key whole, cut short, or with stars for its middle. A key is ASCII.
fn shows(word: &str, key: &str) -> bool {
    let part = key.len().min(8);
    word.contains("***") || (0..=key.len() - part).any(|at| word.contains(&key[at..at + part]))
}

fn error_text(json: &Value) -> Option<String> {
    let places = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
    places.into_iter().find_map(Value::as_str).map(str::to_owned)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let number = |name| header(name)?.trim().parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(header("retry-after")?).ok()?;
        Some(date.timestamp().duration_since(jiff::Timestamp::now()).as_secs_f64())
    };
    let seconds = (number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0))
        .or_else(|| number("retry-after"))
        .or_else(until_date)?;
    (seconds > 0.0).then(|| Duration::from_secs_f64(seconds.min(LONGEST_WAIT_SECONDS)))
}
