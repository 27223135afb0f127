//! The cookies, and the checks that keep other pages from using them.

use askgraph_agent::Session;
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, Method, StatusCode};
use axum_extra::extract::CookieJar;
use jiff::Timestamp;

use crate::{Failure, Server};

/// Another origin's page cannot send it along with the cookie, and neither can a form.
const OWN_REQUEST: &str = "x-askgraph-request";
const SESSION: &str = "session";
const DETOUR: &str = "detour";
const DETOUR_SECONDS: i64 = 600;

/// The server as one request's browser sees it.
pub struct Site<'a> {
    headers: &'a HeaderMap,
    pub origin: String,
}

impl<'a> Site<'a> {
    pub async fn of(server: &Server, headers: &'a HeaderMap) -> Self {
        let project = server.door().settings().await.ok();
        Self::at(project.and_then(|it| it.sign_in.url.clone()), headers)
    }

    pub fn at(url: Option<String>, headers: &'a HeaderMap) -> Self {
        let origin = url.unwrap_or_else(|| {
            // Whoever forges this only makes their own cookie stricter.
            let proxied = text(headers, "x-forwarded-proto");
            let is_secure = proxied.is_some_and(|it| it.starts_with("https"));
            let host = text(headers, HOST.as_str()).unwrap_or_default().to_lowercase();
            format!("{}://{host}", if is_secure { "https" } else { "http" })
        });
        Self { headers, origin }
    }

    pub fn session(&self) -> Option<String> {
        self.cookie(SESSION)
    }

    pub fn detour(&self) -> Option<String> {
        self.cookie(DETOUR)
    }

    /// With none, it removes the cookie.
    pub fn set_session(&self, session: Option<&Session>) -> String {
        let left = |it: &Session| it.expires_at.duration_since(Timestamp::now()).as_secs();
        self.set(SESSION, session.map(|it| (&*it.secret, left(it))), "Strict")
    }

    /// It must come along when the issuer sends the browser back, which is from another site.
    pub fn set_detour(&self, secret: Option<&str>) -> String {
        self.set(DETOUR, secret.map(|it| (it, DETOUR_SECONDS)), "Lax")
    }

    /// `SameSite` does not tell ports or sibling hosts apart, and these headers do.
    pub fn check_not_foreign(&self) -> Result<(), Failure> {
        let is_own = match text(self.headers, "sec-fetch-site") {
            Some(site) => matches!(site, "same-origin" | "none"),
            None => self.headers.get(ORIGIN).is_none_or(|origin| *origin == self.origin),
        };
        let message = "This came from a page of another site. Open the address yourself.";
        if is_own { Ok(()) } else { Err(Failure::new(StatusCode::FORBIDDEN, message)) }
    }

    pub fn check_own_page(&self, method: &Method) -> Result<(), Failure> {
        if !matches!(*method, Method::GET | Method::HEAD) && !self.headers.contains_key(OWN_REQUEST)
        {
            let message = "With the cookie, also send the header `X-Askgraph-Request: 1`.";
            return Err(Failure::new(StatusCode::FORBIDDEN, message));
        }
        self.check_not_foreign()
    }

    fn is_secure(&self) -> bool {
        self.origin.starts_with("https:")
    }

    /// The port keeps two servers on one host from replacing each other's cookie. The prefix keeps
    /// a sibling host from setting it.
    fn name(&self, kind: &str) -> String {
        let port = self.origin.rsplit(':').next().and_then(|it| it.parse::<u16>().ok());
        let port = port.map(|port| format!("_{port}")).unwrap_or_default();
        format!("{}askgraph_{kind}{port}", if self.is_secure() { "__Host-" } else { "" })
    }

    pub fn cookie(&self, kind: &str) -> Option<String> {
        Some(CookieJar::from_headers(self.headers).get(&self.name(kind))?.value().to_owned())
    }

    pub fn set(&self, kind: &str, value: Option<(&str, i64)>, same_site: &str) -> String {
        let ((value, seconds), name) = (value.unwrap_or_default(), self.name(kind));
        let secure = if self.is_secure() { "; Secure" } else { "" };
        format!("{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite={same_site}{secure}")
    }
}

fn text<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok()
}
