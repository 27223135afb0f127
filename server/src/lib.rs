//! The HTTP API, MCP, the LangGraph protocol and the console, over one agent.
//!
//! It learns who is calling and translates. It never decides what they may see, and never opens
//! a source.

mod api;
mod auth;
mod connections;
pub mod console;
pub mod extract;
mod failure;
mod inspector;
mod langgraph;
mod limits;
mod mcp;
pub mod openapi;
mod telemetry;

use std::sync::Arc;
use std::time::Duration;

use aide::openapi::OpenApi;
use askgraph_agent::{Agent, ProjectChoice};
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;

pub use auth::{Access, new_token};
pub use failure::Failure;
pub use inspector::Inspector;
pub use mcp::serve_mcp;
pub use telemetry::serve_metrics;

/// For whoever has not signed in. The others have the limit in the project file.
const LARGEST_BODY: usize = 64 << 10;

pub struct Server {
    pub agent: Arc<Agent>,
    pub project: ProjectChoice,
    pub access: Access,
    /// How long a stream may be silent.
    pub heartbeat: Duration,
}

type Shared = axum::extract::State<Arc<Server>>;
type Answer<T> = Result<axum::Json<T>, Failure>;

impl Server {
    /// Serves until `shutdown` completes, then lets the requests in progress finish.
    pub async fn serve(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> std::io::Result<()> {
        // Events are small, and must not wait for the one before to be acknowledged.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        connections::serve(listener, self.router(), shutdown).await;
        Ok(())
    }

    fn router(self) -> Router {
        let server = Arc::new(self);
        let mut document = OpenApi::default();
        api::routes()
            .merge(auth::routes())
            .merge(telemetry::routes())
            .merge(langgraph::routes(&server))
            .merge(mcp::routes())
            .route_layer(middleware::from_fn_with_state(server.clone(), limits::hold))
            // Every route above this line needs the token.
            .route_layer(middleware::from_fn_with_state(server.clone(), auth::require))
            .merge(api::status::public_routes())
            .merge(auth::public_routes())
            .finish_api_with(&mut document, openapi::complete)
            .route("/api/openapi.json", openapi::serve(document))
            .merge(console::routes())
            .fallback(async || Failure::new(StatusCode::NOT_FOUND, "There is no such route."))
            .method_not_allowed_fallback(async || {
                Failure::new(StatusCode::METHOD_NOT_ALLOWED, "This route takes another method.")
            })
            .layer(DefaultBodyLimit::max(LARGEST_BODY))
            .layer(middleware::from_fn(limits::time_the_body))
            .layer(auth::cors(server.clone()))
            .layer(CatchPanicLayer::custom(Failure::of_a_panic))
            .layer(middleware::from_fn_with_state(server.clone(), telemetry::observe))
            .with_state(server)
    }
}
