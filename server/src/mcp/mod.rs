//! The Model Context Protocol, on standard input and output or over HTTP.

mod arguments;
mod results;
mod tools;

use std::sync::Arc;

use aide::NoApi;
use aide::axum::ApiRouter;
use aide::axum::routing::post_with;
use aide::openapi::ReferenceOr;
use askgraph_agent::{Agent, Caller, ProjectChoice};
use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Request, State};
use axum::response::{IntoResponse, Response};
use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;

use self::tools::Tools;
use crate::extract::User;
use crate::openapi::about_file;
use crate::{Failure, Server, Shared};

/// Serves one client as `caller`, until it closes standard input.
pub async fn serve_mcp(
    agent: Arc<Agent>,
    project: ProjectChoice,
    caller: Caller,
) -> Result<(), Box<dyn std::error::Error>> {
    Tools { agent, project, caller }.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let summary = "One JSON-RPC message of MCP's streamable HTTP transport";
    ApiRouter::new().api_route(
        "/mcp",
        post_with(exchange, |mut operation| {
            let body = json!({"content": {"application/json": {"schema": {"type": "object"}}}});
            let body = serde_json::from_value(body).expect("it is a request body");
            operation.inner_mut().request_body = Some(ReferenceOr::Item(body));
            let media_types = &["application/json", "text/event-stream"];
            operation.with(about_file("mcp", "mcp", summary, media_types))
        }),
    )
}

/// There are no sessions: each request is served as whoever signed it, on whichever server it reaches.
async fn exchange(
    State(server): Shared,
    User(caller): User,
    NoApi(request): NoApi<Request>,
) -> Result<NoApi<Response>, Failure> {
    let tools = Tools { agent: server.agent.clone(), project: server.project.clone(), caller };
    // A page that rebinds its name to this host still has no token, so any host name will do.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(tools.clone()), sessions, config);
    // Read here, so that the server's own limit on bodies holds.
    let (parts, body) = request.into_parts();
    let body = Bytes::from_request(Request::from_parts(parts.clone(), body), &()).await?;
    Ok(NoApi(service.handle(Request::from_parts(parts, Body::from(body))).await.into_response()))
}
