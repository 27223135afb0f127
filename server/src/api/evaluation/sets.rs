//! Sets of cases, and the cases in them.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with, put_with};
use askgraph_evals::kept::{Changed, Set, SetHead};
use askgraph_evals::{Case, EvalError};
use axum::Json;
use axum::extract::{DefaultBodyLimit, State};
use axum::response::{IntoResponse, NoContent, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Id, kept};
use crate::api::attachment;
use crate::extract::{Admin, At, File, Input, Params};
use crate::openapi::{about, about_file};
use crate::{Answer, Failure, Server, Shared};

const LARGEST_SET: usize = 32 << 20;

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("evaluation", id, summary);
    let sets = get_with(sets, about("list_sets", "The sets of cases"))
        .post_with(create, about("create_set", "Make a set"));
    let one_set = get_with(set, about("read_set", "A set with its cases"))
        .put_with(rename, about("rename_set", "Rename a set"))
        .delete_with(delete_set, about("delete_set", "Delete a set, and keep its reports"));
    let one_case = put_with(replace_case, about("replace_case", "Replace a case"))
        .delete_with(delete_case, about("delete_case", "Delete a case"));
    ApiRouter::new()
        .api_route("/api/eval/sets", sets)
        .api_route(
            "/api/eval/sets/{id}/import",
            post_with(
                import,
                about("import_cases", "Add the body's JSON lines, replacing cases by their ids"),
            ),
        )
        .layer(DefaultBodyLimit::max(LARGEST_SET))
        .api_route("/api/eval/sets/{id}", one_set)
        .api_route(
            "/api/eval/sets/{id}/export",
            get_with(
                export,
                about_file(
                    "evaluation",
                    "export_cases",
                    "A set as JSON lines",
                    &["application/x-ndjson"],
                ),
            ),
        )
        .api_route(
            "/api/eval/sets/{id}/cases",
            post_with(add_case, about("add_case", "Add a case")),
        )
        .api_route("/api/eval/sets/{id}/cases/{case}", one_case)
        .api_route(
            "/api/eval/sets/{id}/from-feedback",
            post_with(add_feedback, about("add_feedback_cases", "Add a case for each thumb down")),
        )
}

#[derive(Deserialize, JsonSchema)]
struct CaseId {
    id: String,
    case: String,
}

/// As in a file of cases, without `project`, `data` and `db`.
#[derive(Deserialize, JsonSchema)]
struct WrittenCase(#[schemars(with = "serde_json::Map<String, serde_json::Value>")] Box<RawValue>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewSet {
    name: String,
    #[serde(default)]
    cases: Vec<WrittenCase>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetName {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Importing {
    /// Remove the cases that the set had.
    #[serde(default)]
    replace: bool,
}

#[derive(Serialize, JsonSchema)]
struct SetList {
    sets: Vec<SetHead>,
}

async fn sets(State(server): Shared, admin: Admin) -> Answer<SetList> {
    Ok(Json(SetList { sets: kept(&server, &admin).await?.sets().await? }))
}

async fn create(State(server): Shared, admin: Admin, Input(new): Input<NewSet>) -> Answer<Changed> {
    let cases: Vec<_> = new.cases.iter().map(|case| case.0.get()).collect();
    let cases = format!("[{}]", cases.join(",\n"));
    Ok(Json(kept(&server, &admin).await?.create_set(&new.name, &cases).await?))
}

async fn set(State(server): Shared, admin: Admin, At(Id { id }): At<Id>) -> Answer<Set> {
    Ok(Json(kept(&server, &admin).await?.set(&id).await?))
}

async fn rename(
    State(server): Shared,
    admin: Admin,
    At(Id { id }): At<Id>,
    Input(new): Input<SetName>,
) -> Answer<SetHead> {
    Ok(Json(kept(&server, &admin).await?.rename_set(&id, &new.name).await?))
}

async fn delete_set(
    State(server): Shared,
    admin: Admin,
    At(Id { id }): At<Id>,
) -> Result<NoContent, Failure> {
    kept(&server, &admin).await?.delete_set(&id).await?;
    Ok(NoContent)
}

async fn import(
    State(server): Shared,
    admin: Admin,
    At(Id { id }): At<Id>,
    Params(Importing { replace }): Params<Importing>,
    File(body): File,
) -> Answer<Changed> {
    let text = str::from_utf8(&body)
        .map_err(|_| EvalError::Request("The cases must be in UTF-8.".into()))?;
    Ok(Json(kept(&server, &admin).await?.import(&id, text, replace).await?))
}

async fn export(
    State(server): Shared,
    admin: Admin,
    At(Id { id }): At<Id>,
) -> Result<Response, Failure> {
    let set = kept(&server, &admin).await?.set(&id).await?;
    let headers = attachment("cases.jsonl", "application/x-ndjson");
    Ok((headers, set.cases.iter().map(Case::to_line).collect::<String>()).into_response())
}

async fn add_case(
    State(server): Shared,
    admin: Admin,
    At(Id { id }): At<Id>,
    Input(case): Input<WrittenCase>,
) -> Answer<Changed> {
    Ok(Json(kept(&server, &admin).await?.put_case(&id, None, case.0.get()).await?))
}

async fn replace_case(
    State(server): Shared,
    admin: Admin,
    At(at): At<CaseId>,
    Input(case): Input<WrittenCase>,
) -> Answer<Changed> {
    Ok(Json(kept(&server, &admin).await?.put_case(&at.id, Some(&at.case), case.0.get()).await?))
}

async fn delete_case(
    State(server): Shared,
    admin: Admin,
    At(at): At<CaseId>,
) -> Result<NoContent, Failure> {
    kept(&server, &admin).await?.delete_case(&at.id, &at.case).await?;
    Ok(NoContent)
}

async fn add_feedback(
    State(server): Shared,
    admin: Admin,
    At(Id { id }): At<Id>,
) -> Answer<Changed> {
    Ok(Json(kept(&server, &admin).await?.add_feedback(&id).await?))
}
