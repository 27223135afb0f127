//! The simplest sign-in: one token for the whole server.

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::middleware::{self, Next};
use axum::response::IntoResponse;

use crate::error::Error;
use crate::graph::User;

/// Lets only requests with `token` reach the routes, as the administrator `owner`. The SDKs send
/// their `api_key` as `X-Api-Key`, and `Authorization: Bearer` works too. An empty token admits nobody.
pub fn require_token(routes: Router, token: &str) -> Router {
    // Hashes compare in constant time.
    let wanted = blake3::hash(token.as_bytes());
    routes.layer(middleware::from_fn(move |mut request: Request, next: Next| async move {
        let is_admitted = {
            let header = |name: &str| request.headers().get(name)?.to_str().ok();
            let bearer = header(AUTHORIZATION.as_str()).and_then(|it| it.strip_prefix("Bearer "));
            let mut given = [header("x-api-key"), bearer].into_iter().flatten();
            given.any(|token| !token.is_empty() && blake3::hash(token.as_bytes()) == wanted)
        };
        if !is_admitted {
            let detail = "Send the server's token as the client's API key.";
            let refusal = Error::new(StatusCode::UNAUTHORIZED, detail);
            return ([(WWW_AUTHENTICATE, "Bearer")], refusal).into_response();
        }
        request.extensions_mut().insert(User { name: "owner".into(), is_admin: true });
        next.run(request).await
    }))
}
