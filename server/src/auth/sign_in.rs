//! Signing a browser in and out, and who is signed in.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use aide::transform::TransformOperation;
use askgraph_agent::Profile;
use axum::Json;
use axum::extract::State;
use axum::http::header::{
    ACCEPT, CACHE_CONTROL, CONTENT_TYPE, REFERRER_POLICY, REFRESH, SET_COOKIE,
};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cookies::Site;
use crate::extract::{Input, Params, User};
use crate::openapi::about;
use crate::{Failure, Server, Shared};

const TAG: &str = "sign-in";
const DETOUR: &str = "/signin/oidc";
const CALLBACK: &str = "/signin/oidc/callback";

type Reply = Result<Response, Failure>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    pub token: String,
}

/// Issuers add parameters of their own.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Callback {
    code: String,
    state: String,
    error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Methods {
    /// Whether a token can be traded for a cookie at `POST /api/signin`.
    token: bool,
    /// Where to send the browser to sign in at the issuer, if there is one.
    oidc: Option<&'static str>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    ApiRouter::new().api_route("/api/me", get_with(me, about(TAG, "get_me", "Who is calling")))
}

pub fn public_routes() -> ApiRouter<Arc<Server>> {
    let list = about(TAG, "get_sign_in_methods", "The ways to sign in");
    let trade = about(TAG, "sign_in", "Trade a token for a cookie");
    let end = about(TAG, "sign_out", "End the cookie's session");
    ApiRouter::new()
        .api_route(
            "/api/signin",
            get_with(methods, list)
                .post_with(sign_in, |it| it.with(trade).response::<200, Json<Profile>>()),
        )
        .api_route("/api/signout", post_with(sign_out, |it| it.with(end).response::<204, ()>()))
        .api_route("/signin", get_with(by_link, moving("sign_in_by_link", "Sign in by a link")))
        .api_route(DETOUR, get_with(detour, moving("begin_oidc", "Go to the issuer to sign in")))
        .api_route(CALLBACK, get_with(come_back, moving("end_oidc", "Come back from the issuer")))
}

fn moving(
    id: &'static str,
    summary: &'static str,
) -> impl FnOnce(TransformOperation<'_>) -> TransformOperation<'_> {
    move |operation| operation.with(about(TAG, id, summary)).response::<303, ()>()
}

async fn me(User(caller): User, State(server): Shared) -> Result<Json<Profile>, Failure> {
    Ok(Json(server.door().profile(&caller).await?))
}

async fn methods(State(server): Shared) -> Json<Methods> {
    let project = server.door().settings().await;
    let has_client =
        project.is_ok_and(|it| it.sign_in.oidc.as_ref().is_some_and(|it| it.client_id.is_some()));
    Json(Methods { token: true, oidc: has_client.then_some(DETOUR) })
}

async fn sign_in(State(server): Shared, headers: HeaderMap, Input(body): Input<SignIn>) -> Reply {
    let site = Site::of(&server, &headers).await;
    site.check_not_foreign()?;
    let session = server.door().sign_in(&body.token).await?;
    let profile = Json(server.door().profile(&session.caller).await?);
    Ok(setting([site.set_session(Some(&session))], profile))
}

/// Another site could otherwise sign its visitors in as a user whose questions it can read.
async fn by_link(State(server): Shared, headers: HeaderMap, Params(link): Params<SignIn>) -> Reply {
    let site = Site::of(&server, &headers).await;
    site.check_not_foreign()?;
    let session = server.door().sign_in(&link.token).await?;
    Ok(setting([site.set_session(Some(&session))], Redirect::to("/")))
}

async fn sign_out(State(server): Shared, headers: HeaderMap) -> Reply {
    let site = Site::of(&server, &headers).await;
    let Some(secret) = site.session() else { return Ok(StatusCode::NO_CONTENT.into_response()) };
    server.check_page(&site, (&Method::POST, &Uri::from_static("/api/signout"))).await?;
    server.door().sign_out(&secret).await?;
    Ok(setting([site.set_session(None)], StatusCode::NO_CONTENT))
}

async fn detour(State(server): Shared, headers: HeaderMap) -> Reply {
    let site = Site::of(&server, &headers).await;
    let detour = server.door().detour(&format!("{}{CALLBACK}", site.origin)).await?;
    Ok(setting([site.set_detour(Some(&detour.secret))], Redirect::to(&detour.address)))
}

/// A browser is told of a failure by the console, and only by its status, so that a link cannot put
/// words on that page.
async fn come_back(
    State(server): Shared,
    headers: HeaderMap,
    Params(given): Params<Callback>,
) -> Reply {
    let is_a_page = headers.get(ACCEPT).is_some_and(|it| it.as_bytes().starts_with(b"text/html"));
    match end_detour(&server, &headers, given).await {
        Err(failure) if is_a_page => {
            // No redirect, so that logs and limits still see a failure.
            let onward = format!("0; url=/console/?signin_failed={}", failure.status().as_u16());
            let page = [(REFRESH, onward), (CONTENT_TYPE, "text/plain; charset=utf-8".into())];
            Ok(setting([], (page, failure)))
        }
        outcome => outcome,
    }
}

async fn end_detour(server: &Server, headers: &HeaderMap, given: Callback) -> Reply {
    let Callback { code, state, error } = given;
    if let Some(error) = error {
        let message = format!("The issuer refused this sign-in: {error}.");
        return Err(Failure::new(StatusCode::UNAUTHORIZED, message));
    }
    let site = Site::of(server, headers).await;
    let (secret, callback) = (site.detour(), format!("{}{CALLBACK}", site.origin));
    let session = server.door().come_back(secret.as_deref(), (&code, &state), &callback).await?;
    Ok(setting([site.set_session(Some(&session)), site.set_detour(None)], Redirect::to("/")))
}

pub fn setting<const N: usize>(cookies: [String; N], response: impl IntoResponse) -> Response {
    let private = [(CACHE_CONTROL, "no-store"), (REFERRER_POLICY, "no-referrer")];
    (private, AppendHeaders(cookies.map(|it| (SET_COOKIE, it))), response).into_response()
}
