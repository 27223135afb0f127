//! Signed-in calls to one server. Secrets come only from the environment, and go only into headers
//! and the sign-in.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use futures_util::StreamExt;
use reqwest::Method;
use reqwest::header::HeaderValue;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use url::Url;

use crate::{Fault, Setting, SourceError};

const LARGEST_REPLY: usize = 64 << 20;
const LONGEST_MESSAGE: usize = 300;
/// A token is renewed this long before it ends.
const MARGIN: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq)]
pub enum Api {
    /// That of the open-source server.
    Metrics,
    /// That of the variant which groups its metrics into indicators.
    Indicators,
}

pub struct Client {
    pub base: Url,
    /// `None` asks the server.
    pub api: Option<Api>,
    pub domains: Vec<u64>,
    pub setting: Setting,
    /// How the names of its environment variables start.
    pub prefix: String,
    http: OnceLock<Result<reqwest::Client, String>>,
    session: Mutex<Option<Session>>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Session {
    token: String,
    app_key: Option<String>,
    /// In Unix milliseconds.
    expire_at: Option<u64>,
}

#[derive(Deserialize)]
struct Envelope {
    code: Option<Value>,
    msg: Option<String>,
    message: Option<String>,
    data: Option<Box<RawValue>>,
}

enum Failure {
    NotSignedIn,
    Other(SourceError),
}

impl Client {
    pub fn new(address: &str, setting: Setting) -> Result<Self, SourceError> {
        let base = Url::parse(address).ok().filter(|it| ["http", "https"].contains(&it.scheme()));
        let mut base =
            base.ok_or_else(|| setting.invalid("must be like supersonic:https://HOST"))?;
        let (mut api, mut domains, mut prefix) = (None, Vec::new(), "SUPERSONIC".to_owned());
        let mut is_understood = base.username().is_empty() && base.password().is_none();
        for (key, value) in base.query_pairs() {
            match (&*key, &*value, value.parse()) {
                ("api", "metrics", _) => api = Some(Api::Metrics),
                ("api", "indicators", _) => api = Some(Api::Indicators),
                ("domain", _, Ok(id)) => domains.push(id),
                ("env", ..) => prefix = value.to_string(),
                _ => is_understood = false,
            }
        }
        if !is_understood {
            return Err(setting.invalid(
                "takes only `domain=NUMBER`, `api=metrics`, `api=indicators` and `env=PREFIX` in \
                 its address. Its token goes in SUPERSONIC_TOKEN",
            ));
        }
        base.set_query(None);
        base.set_path(&format!("{}/", base.path().trim_end_matches('/')));
        Ok(Self {
            base,
            api,
            domains,
            setting,
            prefix,
            http: OnceLock::new(),
            session: Mutex::default(),
        })
    }

    fn variable(&self, name: &str) -> Option<String> {
        let value = std::env::var(format!("{}_{name}", self.prefix)).ok()?;
        Some(value.trim().to_owned()).filter(|it| !it.is_empty())
    }

    /// It differs for another server, selection or account, which may all see other things.
    pub fn identity(&self) -> String {
        let account = self.variable("CLIENT_ID").or_else(|| self.variable("TOKEN"));
        let api = self.api.map(|it| it == Api::Metrics);
        askgraph_semantic::table::digest(&(self.base.as_str(), api, &self.domains, account))
    }

    pub fn error(&self, fault: Fault, cause: &str) -> SourceError {
        SourceError { fault, ..self.setting.invalid(&format!("(SuperSonic) {cause}")) }
    }

    /// With a body it is a POST. `path` is under `api/semantic`.
    pub async fn call<T: DeserializeOwned>(
        &self,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T, SourceError> {
        let path = format!("api/semantic/{path}");
        let session = self.session(None).await?;
        let mut reply = self.send(&path, body, session.as_ref()).await;
        // The server may have ended the session early.
        if matches!(reply, Err(Failure::NotSignedIn)) && self.variable("CLIENT_ID").is_some() {
            reply = self.send(&path, body, self.session(session).await?.as_ref()).await;
        }
        reply.map_err(|failure| self.explained(failure))
    }

    fn explained(&self, failure: Failure) -> SourceError {
        let Failure::Other(error) = failure else {
            let prefix = &self.prefix;
            let cause = format!(
                "did not accept the sign-in. Check {prefix}_TOKEN, which may have expired, or \
                 {prefix}_CLIENT_ID and {prefix}_CLIENT_SECRET"
            );
            return self.error(Fault::Unreadable, &cause);
        };
        error
    }

    /// Callers share one sign-in, and never get the `rejected` one back.
    async fn session(&self, rejected: Option<Session>) -> Result<Option<Session>, SourceError> {
        let Some(id) = self.variable("CLIENT_ID") else {
            let token = self.variable("TOKEN").map(|it| it.trim_start_matches("Bearer ").into());
            return Ok(token.map(|token| Session { token, app_key: None, expire_at: None }));
        };
        let mut session = self.session.lock().await;
        let is_over = |it: &mut Session| {
            let end = it.expire_at.map(|end| SystemTime::UNIX_EPOCH + Duration::from_millis(end));
            end.is_some_and(|end| end < SystemTime::now() + MARGIN)
                || rejected.as_ref().is_some_and(|rejected| rejected.token == it.token)
        };
        session.take_if(is_over);
        if session.is_none() {
            let body = json!({"clientId": id, "clientSecret": self.variable("CLIENT_SECRET")});
            let signed_in = self.send("api/auth/service/token", Some(&body), None).await;
            *session = Some(signed_in.map_err(|failure| match failure {
                Failure::Other(error) if error.fault != Fault::Statement => error,
                _ => self.explained(Failure::NotSignedIn),
            })?);
        }
        Ok(session.clone())
    }

    async fn send<T: DeserializeOwned>(
        &self,
        path: &str,
        body: Option<&Value>,
        session: Option<&Session>,
    ) -> Result<T, Failure> {
        let failed = |fault, cause: &str| Failure::Other(self.error(fault, cause));
        let (status, bytes) = self.exchange(path, body, session).await.map_err(Failure::Other)?;
        let envelope = serde_json::from_slice::<Envelope>(&bytes).ok();
        // The server also sends its errors as HTTP 200. There 401 is a lack of rights.
        let code = envelope.as_ref().and_then(|it| it.code.as_ref());
        let code = code.and_then(|code| code.to_string().trim_matches('"').parse::<u16>().ok());
        match (status, code, envelope) {
            (401, ..) | (_, Some(403), _) => Err(Failure::NotSignedIn),
            (200, Some(200), Some(Envelope { data: Some(data), .. })) => {
                // The parser's message could quote the reply, and so a token.
                let cause = format!("gave a reply to {path} that askgraph cannot read");
                serde_json::from_str(data.get()).map_err(|_| failed(Fault::Statement, &cause))
            }
            (_, Some(code), Some(Envelope { msg, message, .. })) => {
                let words = self.without_secrets(&msg.or(message).unwrap_or_default(), session);
                Err(failed(Fault::Statement, &format!("answered {path} with {code}: {words}")))
            }
            (500.., ..) => Err(failed(Fault::Unreadable, &format!("answered with HTTP {status}"))),
            _ => {
                let cause =
                    format!("answered {path} with HTTP {status}, and not as SuperSonic does");
                Err(failed(Fault::Statement, &cause))
            }
        }
    }

    async fn exchange(
        &self,
        path: &str,
        body: Option<&Value>,
        session: Option<&Session>,
    ) -> Result<(u16, Vec<u8>), SourceError> {
        let http = self.http.get_or_init(|| askgraph_http::client(&self.base));
        let http = http.as_ref().map_err(|cause| self.error(Fault::Unreadable, cause))?;
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let mut request =
            http.request(method, format!("{}{path}", self.base)).timeout(self.setting.timeout);
        let app_key =
            session.and_then(|it| it.app_key.clone()).or_else(|| self.variable("APP_KEY"));
        let tokens = session.into_iter().flat_map(|Session { token, .. }| {
            [("authorization", format!("Bearer {token}")), ("login-token", token.clone())]
        });
        for (name, secret) in tokens.chain(app_key.map(|key| ("app-key", key))) {
            let mut value = HeaderValue::try_from(secret)
                .map_err(|_| self.error(Fault::Address, "has a token with a line break in it"))?;
            value.set_sensitive(true);
            request = request.header(name, value);
        }
        let lost = |error: reqwest::Error| match error.is_timeout() && !error.is_connect() {
            true => self.error(Fault::Timeout, "did not answer in time"),
            false => {
                let causes = std::iter::successors(
                    Some(&error as &(dyn std::error::Error + 'static)),
                    |&it| it.source(),
                );
                let cause = causes.last().map(ToString::to_string).unwrap_or_default();
                self.error(
                    Fault::Unreadable,
                    &format!("cannot be reached at {}: {cause}", self.base),
                )
            }
        };
        let response =
            body.into_iter().fold(request, |it, body| it.json(body)).send().await.map_err(lost)?;
        let (status, mut bytes) = (response.status().as_u16(), Vec::new());
        let mut chunks = response.bytes_stream();
        while let Some(chunk) = chunks.next().await {
            bytes.extend_from_slice(&chunk.map_err(lost)?);
            if bytes.len() > LARGEST_REPLY {
                return Err(self.error(Fault::Statement, "sent a reply of over 64 MiB"));
            }
        }
        Ok((status, bytes))
    }

    /// A server may echo what it was sent.
    fn without_secrets(&self, words: &str, session: Option<&Session>) -> String {
        let own =
            ["TOKEN", "CLIENT_SECRET", "APP_KEY"].into_iter().filter_map(|it| self.variable(it));
        let granted =
            session.into_iter().flat_map(|it| it.app_key.iter().chain([&it.token]).cloned());
        let words = own
            .chain(granted)
            .filter(|it| !it.is_empty())
            .fold(words.to_owned(), |words, it| words.replace(&it, "***"));
        words.trim_end_matches('.').chars().take(LONGEST_MESSAGE).collect()
    }
}
