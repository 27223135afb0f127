//! One token, and the sessions that browsers trade it for. Those end with the process.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, NoContent, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use blake3::Hash;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use crate::auth::cookies::Site;
use crate::auth::sign_in::{SignIn, setting};
use crate::auth::{challenging, token_in};
use crate::extract::{Input, Params};
use crate::{Failure, new_token};

const COOKIE: &str = "inspector";
const SESSION_LIFE: Duration = Duration::from_secs(12 * 3600);

/// Secrets are kept as hashes, whose equality takes constant time.
struct Door {
    token: Hash,
    sessions: Mutex<HashMap<Hash, Instant>>,
}

type Own = State<Arc<Door>>;
type Reply = Result<Response, Failure>;

/// Lets only the token and its sessions reach `routes`, and adds those for signing in.
pub fn guard(routes: Router, token: &str) -> Router {
    let door = Arc::new(Door { token: hash(token), sessions: Mutex::default() });
    let methods = async || Json(json!({"token": true, "oidc": null}));
    let public = Router::new()
        .route("/signin", get(by_link))
        .route("/api/signin", get(methods).post(by_form))
        .route("/api/signout", post(sign_out))
        .with_state(door.clone());
    (routes.route("/api/me", get(async || profile())))
        .route_layer(middleware::from_fn_with_state(door, require))
        .merge(public)
}

fn hash(secret: &str) -> Hash {
    blake3::hash(secret.as_bytes())
}

fn profile() -> Json<Value> {
    Json(json!({"name": "owner", "admin": true, "pages": ["runs"]}))
}

fn unknown() -> Failure {
    let message =
        "Send the inspector's token as `Authorization: Bearer TOKEN`, or sign in with it.";
    Failure::new(StatusCode::UNAUTHORIZED, message)
}

impl Door {
    fn check(&self, token: &str) -> Result<(), Failure> {
        if !token.is_empty() && hash(token) == self.token { Ok(()) } else { Err(unknown()) }
    }

    fn admit(&self, method: &Method, headers: &HeaderMap) -> Result<(), Failure> {
        if let Some(token) = token_in(headers) {
            return self.check(token);
        }
        let site = Site::at(None, headers);
        let is_known = |secret: &String| self.sessions().contains_key(&hash(secret));
        site.cookie(COOKIE).filter(is_known).ok_or_else(unknown)?;
        site.check_own_page(method)
    }

    fn sign_in(&self, token: &str, headers: &HeaderMap, response: impl IntoResponse) -> Reply {
        let (site, secret) = (Site::at(None, headers), new_token());
        site.check_not_foreign()?;
        self.check(token)?;
        self.sessions().insert(hash(&secret), Instant::now());
        let cookie = site.set(COOKIE, Some((&secret, SESSION_LIFE.as_secs() as i64)), "Strict");
        Ok(setting([cookie], response))
    }

    /// Those that have not run out.
    fn sessions(&self) -> MutexGuard<'_, HashMap<Hash, Instant>> {
        let mut sessions = self.sessions.lock();
        sessions.retain(|_, began| began.elapsed() < SESSION_LIFE);
        sessions
    }
}

async fn require(door: Own, request: Request, next: Next) -> Response {
    let admitted = door.admit(request.method(), request.headers());
    match admitted {
        Ok(()) => next.run(request).await,
        Err(failure) => challenging(failure.into_response()),
    }
}

async fn by_link(door: Own, headers: HeaderMap, Params(link): Params<SignIn>) -> Reply {
    door.sign_in(&link.token, &headers, Redirect::to("/console/"))
}

async fn by_form(door: Own, headers: HeaderMap, Input(form): Input<SignIn>) -> Reply {
    door.sign_in(&form.token, &headers, profile())
}

async fn sign_out(door: Own, headers: HeaderMap) -> Reply {
    let site = Site::at(None, &headers);
    site.check_own_page(&Method::POST)?;
    if let Some(secret) = site.cookie(COOKIE) {
        door.sessions().remove(&hash(&secret));
    }
    Ok(setting([site.set(COOKIE, None, "Strict")], NoContent))
}
