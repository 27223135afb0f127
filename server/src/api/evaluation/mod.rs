//! Sets of cases and their reports, for administrators.

mod reports;
mod sets;

use std::sync::Arc;

use aide::axum::ApiRouter;
use askgraph_evals::EvalError;
use askgraph_evals::kept::Evaluations;
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::extract::Admin;
use crate::{Failure, Server};

pub fn routes() -> ApiRouter<Arc<Server>> {
    sets::routes().merge(reports::routes())
}

#[derive(Deserialize, JsonSchema)]
struct Id {
    id: String,
}

async fn kept(server: &Server, admin: &Admin) -> Result<Evaluations, EvalError> {
    Evaluations::open(&server.agent, admin, &server.project).await
}

impl From<EvalError> for Failure {
    fn from(error: EvalError) -> Self {
        let code = match error {
            EvalError::Agent(error) => return error.into(),
            EvalError::Mistakes(_) | EvalError::Request(_) | EvalError::NoCases => {
                StatusCode::BAD_REQUEST
            }
            EvalError::Unfinished(_) => StatusCode::CONFLICT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(code, error.to_string())
    }
}
