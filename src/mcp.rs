//! `askgraph mcp`.

use std::process::ExitCode;
use std::sync::Arc;

use askgraph_agent::Agent;

use crate::Outcome;
use crate::arguments::Viewer;

pub async fn run(agent: Arc<Agent>, viewer: Viewer) -> Outcome {
    let (project, caller, _) = viewer.parts();
    // A bad project file or an unknown user shows now, and not as a failure of each tool.
    agent.agents(&project, &caller).await?;
    askgraph_server::serve_mcp(agent, project, caller).await?;
    Ok(ExitCode::SUCCESS)
}
