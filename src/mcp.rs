//! `askgraph mcp`.

use std::process::ExitCode;
use std::sync::Arc;

use askgraph_agent::Agent;

use crate::arguments::Viewer;
use crate::{Outcome, output};

pub async fn run(agent: Arc<Agent>, viewer: Viewer) -> Outcome {
    let (project, caller, _) = viewer.parts();
    // A bad project file or an unknown user shows now, and not as a failure of each tool.
    agent.agents(&project, &caller).await?;
    // An assistant keeps this process for days, and must not keep a right that was taken away.
    let (follower, followed) = (agent.clone(), project.clone());
    let reloading =
        tokio::spawn(async move { follower.follow_project(&followed, output::aside).await });
    let served = askgraph_server::serve_mcp(agent, project, caller).await;
    reloading.abort();
    served?;
    Ok(ExitCode::SUCCESS)
}
