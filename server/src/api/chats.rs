//! A user's chats and their messages.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use askgraph_agent::{Chat, ChatPage, MessagePage, RunId};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::NoContent;
use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::opened_page_size;
use crate::extract::{At, Input, Params, User};
use crate::openapi::about;
use crate::{Answer, Failure, Server, Shared};

#[derive(Deserialize, JsonSchema)]
pub struct ChatPath {
    /// The chat's id, which is the `session_id` of its questions.
    pub id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Page {
    pub before: Option<RunId>,
    pub limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewChat {
    /// By default a new UUID.
    id: Option<String>,
    /// By default the first question.
    title: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Renaming {
    title: String,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("chats", id, summary);
    let all = get_with(list, about("list_chats", "List your chats")).post_with(create, |it| {
        it.with(about("create_chat", "Begin an empty chat")).response::<201, Json<Chat>>()
    });
    let one = get_with(one, about("get_chat", "Read a chat's title and standing"))
        .patch_with(rename, about("rename_chat", "Give a chat a title"))
        .delete_with(delete, about("delete_chat", "Remove a chat with its runs and uploads"));
    let messages =
        get_with(messages, about("list_messages", "Read a chat's questions and replies"));
    ApiRouter::new()
        .api_route("/api/chat/sessions", all)
        .api_route("/api/chat/sessions/{id}", one)
        .api_route("/api/chat/sessions/{id}/messages", messages)
}

async fn list(State(server): Shared, user: User, Params(page): Params<Page>) -> Answer<ChatPage> {
    Ok(Json(server.agent.chats(&user, page.before, opened_page_size(page.limit)).await?))
}

async fn create(
    State(server): Shared,
    user: User,
    Input(new): Input<NewChat>,
) -> Result<(StatusCode, Json<Chat>), Failure> {
    let chat = server.agent.create_chat(&user, new.id, new.title.as_deref()).await?;
    Ok((StatusCode::CREATED, Json(chat)))
}

async fn one(State(server): Shared, user: User, At(chat): At<ChatPath>) -> Answer<Chat> {
    Ok(Json(server.agent.chat(&user, &chat.id).await?))
}

async fn rename(
    State(server): Shared,
    user: User,
    At(chat): At<ChatPath>,
    Input(to): Input<Renaming>,
) -> Answer<Chat> {
    Ok(Json(server.agent.rename_chat(&user, &chat.id, &to.title).await?))
}

async fn delete(
    State(server): Shared,
    user: User,
    At(chat): At<ChatPath>,
) -> Result<NoContent, Failure> {
    server.agent.delete_chat(&user, &chat.id).await?;
    crate::langgraph::forget(&server, &user, &chat.id).await?;
    Ok(NoContent)
}

async fn messages(
    State(server): Shared,
    user: User,
    At(chat): At<ChatPath>,
    Params(page): Params<Page>,
) -> Answer<MessagePage> {
    let limit = opened_page_size(page.limit);
    Ok(Json(server.agent.messages(&user, &chat.id, page.before, limit).await?))
}
