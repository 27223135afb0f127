//! The owner's token, and the link that lets a browser read with it.

use askgraph_agent::Caller;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, Request, State};
use axum::http::header::{AUTHORIZATION, COOKIE, SET_COOKIE, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use crate::{Failure, Shared};

const COOKIE_NAME: &str = "askgraph_reader";

/// Secrets are compared by their hashes, whose equality takes constant time.
pub struct Access {
    token: blake3::Hash,
    /// Browsers send a cookie to every port of a host, so it is not the token and only reads.
    cookie: String,
}

/// 244 random bits from the operating system.
pub fn new_token() -> String {
    [(); 2].map(|()| uuid::Uuid::new_v4().simple().to_string()).concat()
}

impl Access {
    pub fn for_token(token: &str) -> Self {
        Self { token: blake3::hash(token.as_bytes()), cookie: new_token() }
    }

    fn is_token(&self, token: &str) -> bool {
        blake3::hash(token.as_bytes()) == self.token
    }

    fn admits(&self, method: &Method, headers: &HeaderMap) -> bool {
        let values =
            |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        let has_token = values(AUTHORIZATION).filter_map(|value| value.split_once(' ')).any(
            |(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && self.is_token(token.trim()),
        );
        let is_cookie =
            |value: &str| blake3::hash(value.as_bytes()) == blake3::hash(self.cookie.as_bytes());
        let mut cookies = values(COOKIE)
            .flat_map(|all| all.split(';'))
            .filter_map(|one| one.trim().split_once('='));
        has_token
            || method == Method::GET
                && cookies.any(|(name, value)| name == COOKIE_NAME && is_cookie(value))
    }
}

pub async fn require(State(server): Shared, mut request: Request, next: Next) -> Response {
    if server.access.admits(request.method(), request.headers()) {
        request.extensions_mut().insert(Caller::Owner);
        return next.run(request).await;
    }
    let message = "Send the server's token as `Authorization: Bearer TOKEN`.";
    ([(WWW_AUTHENTICATE, "Bearer")], Failure::new(StatusCode::UNAUTHORIZED, message))
        .into_response()
}

#[derive(Deserialize)]
pub struct SignIn {
    token: String,
}

pub async fn sign_in(
    State(server): Shared,
    query: Result<Query<SignIn>, QueryRejection>,
) -> Result<Response, Failure> {
    if !server.access.is_token(&query?.token) {
        return Err(Failure::new(
            StatusCode::UNAUTHORIZED,
            "This sign-in link is not for this server.",
        ));
    }
    let cookie =
        format!("{COOKIE_NAME}={}; HttpOnly; SameSite=Strict; Path=/", server.access.cookie);
    Ok(([(SET_COOKIE, cookie)], Redirect::to("/api/runs")).into_response())
}
