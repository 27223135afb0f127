//! Finds what a request presents, and lets it in as the caller whom that stands for.

pub mod cookies;
pub mod sign_in;
mod tokens;

use std::sync::Arc;

use aide::axum::ApiRouter;
use askgraph_agent::{Admission, Credential, Door, IdentityError, OwnersToken, RECHECK};
use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, sleep_until};
use tower_http::cors::{AllowHeaders, AllowMethods, AllowOrigin, Any, CorsLayer};

pub use self::sign_in::public_routes;
pub use askgraph_agent::new_secret as new_token;

use self::cookies::Site;
use crate::{Failure, Server, Shared};

/// langgraph-sdk sends its key in this.
const API_KEY: &str = "x-api-key";
const VIEW_AS: &str = "askgraph-view-as";
const PREFLIGHT_LIFE: std::time::Duration = std::time::Duration::from_secs(600);

pub struct Access(OwnersToken);

/// What a request presents.
struct Presented {
    credential: Credential,
    view_as: Option<String>,
}

impl Access {
    pub fn for_token(token: &str) -> Self {
        Self(OwnersToken::new(token))
    }
}

impl Server {
    fn door(&self) -> Door<'_> {
        Door { agent: &self.agent, project: &self.project, owners_token: self.access.0 }
    }

    /// Audits a 403 under the name of whom the credential stands for, if it stands for anyone.
    async fn turned_away(
        &self,
        credential: &Credential,
        (method, uri): (&Method, &Uri),
        failure: Failure,
    ) -> Failure {
        if let Ok(Admission { caller, .. }) = self.door().admit(credential).await {
            let request = format!("{method} {}", uri.path());
            self.agent.audit_refusal(&caller, &request, "forbidden", failure.message()).await;
        }
        failure
    }

    /// The cookie counts only where the server's own page sent it.
    async fn check_page(&self, site: &Site<'_>, request: (&Method, &Uri)) -> Result<(), Failure> {
        match (site.check_own_page(request.0), site.session()) {
            (Err(failure), Some(secret)) => {
                Err(self.turned_away(&Credential::Session(secret), request, failure).await)
            }
            (checked, _) => checked,
        }
    }
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    sign_in::routes().merge(tokens::routes())
}

/// Pages of the listed origins may send a token. No other page is ever let to use the cookie.
pub fn cors(server: Arc<Server>) -> CorsLayer {
    let is_listed = move |origin: HeaderValue, _: &_| async move {
        let project = server.door().settings().await;
        project.is_ok_and(|project| project.sign_in.origins.iter().any(|it| origin == *it))
    };
    CorsLayer::new()
        .allow_origin(AllowOrigin::async_predicate(is_listed))
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(Any)
        .max_age(PREFLIGHT_LIFE)
}

pub async fn require(State(server): Shared, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let admitted = async {
        let (method, uri) = (&parts.method, &parts.uri);
        let presented = Presented::of(&server, (method, uri), &parts.headers).await?;
        match presented.admit(&server).await {
            Err(error @ IdentityError::Forbidden(_)) if presented.view_as.is_some() => {
                Err(server.turned_away(&presented.credential, (method, uri), error.into()).await)
            }
            admission => Ok::<_, Failure>((admission?, presented)),
        }
    };
    let (admission, presented) = match admitted.await {
        Ok(admitted) => admitted,
        Err(failure) => return challenging(failure.into_response()),
    };
    parts.extensions.insert(admission.caller.clone());
    parts.extensions.insert(admission.clone());
    let mut response = next.run(Request::from_parts(parts, body)).await;
    // A proxy's cache knows neither the cookie nor `X-Api-Key`, and would pass a CSV on to anyone.
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if admission.is_lasting() || response.body().size_hint().exact().is_some() {
        return response;
    }
    response.map(|body| while_admitted(body, server, presented, admission))
}

pub fn challenging(mut response: Response) -> Response {
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

/// Breaks a stream off once its reader has lost a right. A clean end would pass for all of it.
fn while_admitted(body: Body, server: Arc<Server>, presented: Presented, then: Admission) -> Body {
    let watch = Arc::new((server, presented, then));
    let first = Some((body.into_data_stream(), Instant::now() + RECHECK));
    Body::from_stream(stream::unfold(first, move |state| {
        let watch = watch.clone();
        async move {
            let ((mut chunks, mut due), (server, presented, then)) = (state?, &*watch);
            loop {
                tokio::select! {
                    biased;
                    () = sleep_until(due) => {}
                    chunk = chunks.next() => return Some((chunk?, Some((chunks, due)))),
                }
                if !presented.admit(server).await.is_ok_and(|today| today.covers(then)) {
                    return Some((Err(axum::Error::new("the reader is no longer admitted")), None));
                }
                due = Instant::now() + RECHECK;
            }
        }
    }))
}

impl Presented {
    async fn of(
        server: &Server,
        request: (&Method, &Uri),
        headers: &HeaderMap,
    ) -> Result<Self, Failure> {
        let credential = match token_in(headers) {
            Some(token) => Credential::Token(token.to_owned()),
            None => {
                let site = Site::of(server, headers).await;
                let nobody = || {
                    let message = "Send a token as `Authorization: Bearer TOKEN`, or sign in.";
                    Failure::new(StatusCode::UNAUTHORIZED, message)
                };
                let secret = site.session().ok_or_else(nobody)?;
                server.check_page(&site, request).await?;
                Credential::Session(secret)
            }
        };
        // Browsers can put only Latin-1 in a header.
        let name = headers.get(VIEW_AS).map(|it| percent_encoding::percent_decode(it.as_bytes()));
        Ok(Self { credential, view_as: name.map(|it| it.decode_utf8_lossy().into_owned()) })
    }

    async fn admit(&self, server: &Server) -> Result<Admission, IdentityError> {
        let admission = server.door().admit(&self.credential).await?;
        match &self.view_as {
            Some(name) => server.door().view_as(admission, name).await,
            None => Ok(admission),
        }
    }
}

pub fn token_in(headers: &HeaderMap) -> Option<&str> {
    let schemes = headers.get_all(AUTHORIZATION).into_iter();
    let mut schemes = schemes.filter_map(|value| value.to_str().ok()?.split_once(' '));
    let bearer = schemes.find(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let token = bearer.map(|(_, token)| token).or_else(|| headers.get(API_KEY)?.to_str().ok());
    token.map(str::trim)
}

impl From<IdentityError> for Failure {
    fn from(error: IdentityError) -> Self {
        let code = match error {
            IdentityError::Unknown(_) => StatusCode::UNAUTHORIZED,
            IdentityError::Forbidden(_) => StatusCode::FORBIDDEN,
            IdentityError::Invalid(_) => StatusCode::BAD_REQUEST,
            IdentityError::NotFound(_) => StatusCode::NOT_FOUND,
            IdentityError::Issuer(_) => StatusCode::SERVICE_UNAVAILABLE,
            IdentityError::Agent(error) => return error.into(),
        };
        Self::new(code, error.to_string())
    }
}
