//! Says whether a model could use Python, and why not.

use askgraph_sandbox::{Abilities, Sandbox};
use askgraph_semantic::project::AgentSettings;

/// One sentence for these agents, or `None` if there are none. Python is optional, so being without
/// it is no finding.
pub async fn standing(agents: Vec<&AgentSettings>, sandbox: &Sandbox) -> Option<String> {
    let agent = agents.iter().find(|agent| agent.send_rows).or(agents.first())?;
    Some(match askgraph_nodes::python_abilities(agent, sandbox).await {
        Ok(Abilities { version, libraries, .. }) => {
            let all = [vec![format!("Python {version}")], libraries].concat();
            format!("Python analysis is on: {}.", all.join(", "))
        }
        Err(why) => format!("Python analysis is off. {why}"),
    })
}
