//! `askgraph serve`.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use askgraph_agent::{Agent, Keeping};
use askgraph_server::{Access, Server, new_token};
use tokio::net::TcpListener;

use crate::arguments::Serve;
use crate::signals::Signals;
use crate::{Outcome, cluster, output, runs};

pub async fn run(agent: Arc<Agent>, serve: Serve) -> Outcome {
    let Serve { project, listen, keep, heartbeat, grace } = serve;
    let given = given_token()?;
    let (project, mut keeping) = (project.choice(None), Some(Keeping::from(keep)));
    if let Some(address) = cluster::temporal() {
        if keeping.take() != Some(Keeping::default()) {
            return Err("With Temporal the workers prune. Give the --keep options to them.".into());
        }
        cluster::hand_over(&agent, &address).await?;
    }
    agent.serve_project(&project).await?;
    let listener = TcpListener::bind(listen)
        .await
        .map_err(|cause| format!("Cannot listen on {listen}: {cause}."))?;
    let address = listener.local_addr()?;
    let mut signals = Signals::new()?;
    output::line(&format!("Listening on http://{address}"));
    let token = given.unwrap_or_else(|| {
        let token = new_token();
        output::line(&format!("Token: {token}\nSign in: http://{address}/signin?token={token}"));
        token
    });
    if !address.ip().is_loopback() {
        output::aside(
            "Other machines can reach this address, and HTTP does not hide the token. Put TLS in front.",
        );
    }
    // This comes before the first request, so a client who rejoins finds its run going again.
    runs::recover(&agent).await;
    let pruner = agent.clone();
    let upkeep = tokio::spawn(async move { pruner.keep_pruning(keeping, output::aside).await });
    let (follower, followed) = (agent.clone(), project.clone());
    let reloading =
        tokio::spawn(async move { follower.follow_project(&followed, output::aside).await });
    let (auditor, counter) = (agent.clone(), agent.clone());
    // With Temporal, a schedule gives this to one worker at a time.
    let auditing = keeping.map(|_| tokio::spawn(async move { auditor.keep_auditing().await }));
    let counting = tokio::spawn(async move { counter.share_limits().await });
    let heartbeat = Duration::from_secs(heartbeat.into());
    let server =
        Server { agent: agent.clone(), project, access: Access::for_token(&token), heartbeat };
    let (stop, stopping) = tokio::sync::oneshot::channel();
    let drained = async {
        let served = server.serve(listener, async { _ = stopping.await }).await;
        agent.idle().await;
        served
    };
    let out_of_time = async {
        signals.next().await;
        output::aside(&format!("Stopping within {grace} s. Another signal stops at once."));
        _ = stop.send(());
        _ = tokio::time::timeout(Duration::from_secs(grace.into()), signals.next()).await;
    };
    tokio::select! {
        served = drained => served?,
        () = out_of_time => agent.abandon_runs().await,
    }
    [upkeep, reloading, counting].into_iter().chain(auditing).for_each(|task| task.abort());
    Ok(ExitCode::SUCCESS)
}

fn given_token() -> Result<Option<String>, &'static str> {
    let Some(token) = std::env::var_os("ASKGRAPH_TOKEN") else { return Ok(None) };
    let token = token.to_string_lossy().into_owned();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(
            "ASKGRAPH_TOKEN must be printable ASCII with no spaces. Unset it to get a random one.",
        );
    }
    Ok(Some(token))
}
