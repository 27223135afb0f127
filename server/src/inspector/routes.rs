//! The routes that the inspector's page calls, in the shapes that the question server gives them.

use std::sync::Arc;
use std::time::Duration;

use askgraph_agent::{AgentError, Comparison, ForkRequest, Progress, ReplayReport};
use askgraph_runtime::{EventStream, Fork, RunId, RunStatus, State, StepPath};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router, extract};
use futures_util::stream;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Inspector;
use crate::Failure;
use crate::api::runs::{RunPage, RunPath, WhichRuns};
use crate::api::status::Drawing;
use crate::api::steps::{self, Since};
use crate::api::stream::{Events, Format, Position};
use crate::api::time_travel::{Sides, StepPath as AtStep, exported};
use crate::extract::{At, Input, Params};

const HEARTBEAT: Duration = Duration::from_secs(15);

type Own<T> = extract::State<Arc<T>>;
type Run = At<RunPath>;

/// With no answer the run goes on from its breakpoint, its failure or its crash.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Resume {
    gate: Option<StepPath>,
    /// `null` is an answer too.
    #[serde(default, deserialize_with = "given")]
    answer: Option<Value>,
}

fn given<'de, D: Deserializer<'de>>(answer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(answer).map(Some)
}

/// `start` is no other name for the start here, since a node may be called so.
fn parse(step: &str) -> Result<StepPath, AgentError> {
    Ok(step.parse()?)
}

fn follow(run: RunId, events: EventStream, headers: &HeaderMap) -> Events {
    let progress = stream::unfold(events, |mut events| async move {
        Some((Progress::next(&mut events).await.ok()??, events))
    });
    Format::asked_for(headers, HEARTBEAT).respond(run, progress)
}

impl<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> Inspector<S, E, W> {
    pub(super) fn routes(self) -> Router {
        Router::new()
            .route("/api/graph", get(Self::graph))
            .route("/api/runs", get(Self::list))
            .route("/api/runs/{id}", get(Self::one))
            .route(steps::OUTLINE, get(Self::outline))
            .route(steps::STEP, get(Self::step))
            .route("/api/runs/{id}/diff", get(Self::diff))
            .route("/api/runs/{id}/export", get(Self::export))
            .route("/api/runs/{id}/stream", get(Self::rejoin))
            .route("/api/runs/{id}/replay", post(Self::replay))
            .route("/api/runs/{id}/cancel", post(Self::cancel))
            .route("/api/runs/{id}/fork/stream", post(Self::fork))
            .route("/api/runs/{id}/resume/stream", post(Self::resume))
            .with_state(Arc::new(self))
    }

    async fn graph(own: Own<Self>) -> Json<Drawing> {
        Json(Drawing { mermaid: own.workflow.to_mermaid(), shape: own.workflow.shape() })
    }

    async fn list(
        own: Own<Self>,
        Params(which): Params<WhichRuns>,
    ) -> Result<Json<RunPage>, Failure> {
        let filter = which.filter();
        Ok(Json(RunPage::of(own.store.runs(&filter).await?, filter.limit)))
    }

    async fn one(own: Own<Self>, At(run): Run) -> Result<impl IntoResponse, Failure> {
        Ok(Json(own.record(&run.id).await?))
    }

    async fn outline(
        own: Own<Self>,
        At(run): Run,
        Params(since): Params<Since>,
    ) -> Result<impl IntoResponse, Failure> {
        steps::outline(own.inspect(&run.id).await?, since).await
    }

    async fn step(own: Own<Self>, At(at): At<AtStep>) -> Result<impl IntoResponse, Failure> {
        steps::detail(own.inspect(&at.id).await?, parse(&at.step)?).await
    }

    async fn diff(
        own: Own<Self>,
        At(run): Run,
        Params(Sides { step, other, other_step }): Params<Sides>,
    ) -> Result<Json<Comparison>, Failure> {
        let left = (own.inspect(&run.id).await?, step.as_deref().map(parse).transpose()?);
        let other = own.inspect(&other.unwrap_or(run.id)).await?;
        let right = (other, other_step.as_deref().map(parse).transpose()?);
        Ok(Json(Comparison::between(left, right).await?))
    }

    async fn export(own: Own<Self>, At(run): Run) -> Result<impl IntoResponse, Failure> {
        let id = run.id.parse()?;
        Ok(exported(id, own.store.export(id).await?.to_bytes()))
    }

    async fn rejoin(
        own: Own<Self>,
        At(run): Run,
        Params(position): Params<Position>,
        headers: HeaderMap,
    ) -> Result<Events, Failure> {
        let id = own.record(&run.id).await?.id;
        Ok(follow(id, own.store.events(id, position.or_last_event(&headers)?), &headers))
    }

    async fn replay(own: Own<Self>, At(run): Run) -> Result<Json<ReplayReport>, Failure> {
        let run = own.record(&run.id).await?;
        let (env, _) = (own.setting)(&run);
        Ok(Json(ReplayReport::of(run.id, own.workflow.replay(&own.store, run.id, &env).await?)))
    }

    async fn cancel(own: Own<Self>, At(run): Run) -> Result<impl IntoResponse, Failure> {
        own.store.cancel(run.id.parse()?).await?;
        Ok(Json(own.record(&run.id).await?))
    }

    async fn fork(
        own: Own<Self>,
        At(run): Run,
        headers: HeaderMap,
        Input(ForkRequest { step, edit, session_id }): Input<ForkRequest>,
    ) -> Result<Events, Failure> {
        let run = own.record(&run.id).await?;
        let step = step.as_deref().map_or(Ok(StepPath::start()), parse)?;
        let fork = Fork::after(run.id, step);
        let fork = if edit.is_empty() { fork } else { fork.edit(edit.into()) };
        // In its origin's thread, a trial would become the state that the next turn starts from.
        let thread =
            session_id.or_else(|| run.thread.as_ref().map(|_| uuid::Uuid::now_v7().to_string()));
        let launch = thread.into_iter().fold(own.launch(&run), |it, name| it.thread(name));
        let handle = launch.fork(fork).await?;
        Ok(follow(handle.id(), handle.events()?, &headers))
    }

    async fn resume(
        own: Own<Self>,
        At(run): Run,
        headers: HeaderMap,
        Input(Resume { gate, answer }): Input<Resume>,
    ) -> Result<Events, Failure> {
        let run = own.record(&run.id).await?;
        let launch = gate.into_iter().fold(own.launch(&run), |it, gate| it.answering(gate));
        let handle = match (answer, run.status) {
            (Some(answer), _) => launch.resume(run.id, answer).await?,
            (None, RunStatus::Paused) => launch.proceed(run.id).await?,
            (None, RunStatus::Failed) => launch.retry(run.id).await?,
            (None, _) => launch.recover(run.id).await?,
        };
        Ok(follow(run.id, handle.events()?, &headers))
    }
}
