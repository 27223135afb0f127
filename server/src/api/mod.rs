//! The JSON API, with one file for each group of routes.

mod ask;
mod audit;
mod catalogue;
mod chats;
mod config;
mod contract;
mod delivery;
mod differences;
mod evaluation;
mod knowledge;
mod learning;
mod paging;
mod repeatable;
pub mod runs;
pub mod status;
pub mod steps;
pub mod stream;
pub mod time_travel;
mod uploads;
mod workspace;

use std::sync::Arc;

use aide::axum::ApiRouter;
use axum::http::HeaderName;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};

use crate::Server;

const CSV: &str = "text/csv; charset=utf-8";

pub fn routes() -> ApiRouter<Arc<Server>> {
    ApiRouter::new()
        .merge(ask::routes())
        .merge(chats::routes())
        .merge(contract::routes())
        .merge(stream::routes())
        .merge(runs::routes())
        .merge(differences::routes())
        .merge(time_travel::routes())
        .merge(steps::routes())
        .merge(knowledge::routes())
        .merge(config::routes())
        .merge(status::routes())
        .merge(catalogue::routes())
        .merge(evaluation::routes())
        .merge(audit::routes())
        .merge(learning::routes())
        .merge(workspace::routes())
        .merge(uploads::routes())
}

/// The headers of a body that a browser saves as a file.
fn attachment(file_name: &str, media_type: &str) -> [(HeaderName, String); 2] {
    let disposition = format!("attachment; filename=\"{file_name}\"");
    [(CONTENT_TYPE, media_type.to_owned()), (CONTENT_DISPOSITION, disposition)]
}
