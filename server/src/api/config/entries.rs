//! Agents, models, sources, datasets, metrics, filters, roles and users: the same routes for each.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use aide::transform::TransformOperation;
use askgraph_agent::AgentCard;
use askgraph_agent::config::{Definition, Permissions, Section, Tree};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Changed, Named, Terms, changed, open};
use crate::extract::{Admin, At, Input, User};
use crate::openapi::about;
use crate::{Answer, Failure, Server, Shared};

const TAG: &str = "administration";

#[derive(Serialize, JsonSchema)]
struct Versioned<T> {
    /// The project's, for `If-Match`.
    version: String,
    #[serde(flatten)]
    content: T,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Defined {
    definition: Tree,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Prompt {
    /// An empty one removes it.
    prompt: String,
}

#[derive(Serialize, JsonSchema)]
struct Theme {
    #[serde(flatten)]
    card: AgentCard,
    /// Only for an administrator.
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<Tree>,
}

#[derive(Serialize, JsonSchema)]
struct Themes {
    themes: Vec<Theme>,
    /// Only for an administrator.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
}

/// The route that lists a section, under the key that its path has.
macro_rules! listing {
    ($name:ident { $key:ident }, $section:expr) => {{
        #[derive(Serialize, JsonSchema)]
        struct $name {
            /// The project's, for `If-Match`.
            version: String,
            $key: Vec<Definition>,
        }
        async fn list(State(server): Shared, admin: Admin) -> Answer<$name> {
            let project = open(&server, &admin).await?;
            Ok(Json($name { version: project.version(), $key: project.entries($section)? }))
        }
        get_with(
            list,
            about(
                TAG,
                concat!("list_", stringify!($key)),
                "List them as the project file has them",
            ),
        )
    }};
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about(TAG, id, summary);
    let sections = [
        ("themes", Section::Agents),
        ("models", Section::Models),
        ("data-sources", Section::Sources),
        ("business-datasets", Section::Datasets),
        ("indicators", Section::Metrics),
        ("filters", Section::Filters),
        ("roles", Section::Roles),
        ("users", Section::Users),
    ];
    (sections.into_iter().fold(ApiRouter::new(), |all, (name, it)| all.merge(section(name, it))))
        .api_route(
            "/api/themes",
            get_with(themes, about("list_themes", "The agents that you may use")),
        )
        .api_route("/api/models", listing!(Models { models }, Section::Models))
        .api_route("/api/data-sources", listing!(DataSources { data_sources }, Section::Sources))
        .api_route("/api/filters", listing!(Filters { filters }, Section::Filters))
        .api_route("/api/roles", listing!(Roles { roles }, Section::Roles))
        .api_route("/api/users", listing!(Users { users }, Section::Users))
        .api_route(
            "/api/themes/{id}/prompt",
            get_with(prompt, about("get_theme_prompt", "An agent's prompt"))
                .put_with(set_prompt, about("set_theme_prompt", "Set an agent's prompt")),
        )
        .api_route(
            "/api/users/{id}/permissions",
            get_with(permissions, about("get_user_permissions", "What a user may see and do")),
        )
}

fn section(name: &str, section: Section) -> ApiRouter<Arc<Server>> {
    let add = move |State(server): Shared,
                    admin: Admin,
                    terms: Terms,
                    Input(new): Input<Definition>| async move {
        changed(open(&server, &admin).await?.add(section, new, &terms.saving).await)
    };
    let read = move |State(server): Shared, admin: Admin, At(Named { id }): At<Named>| async move {
        let project = open(&server, &admin).await?;
        let content = Definition { definition: project.entry(section, &id)?, id };
        Ok::<_, Failure>(Json(Versioned { version: project.version(), content }))
    };
    let replace = move |State(server): Shared,
                        admin: Admin,
                        At(Named { id }): At<Named>,
                        terms: Terms,
                        Input(new): Input<Defined>| async move {
        changed(
            open(&server, &admin).await?.replace(section, &id, new.definition, &terms.saving).await,
        )
    };
    let patch = move |State(server): Shared,
                      admin: Admin,
                      At(Named { id }): At<Named>,
                      terms: Terms,
                      Input(new): Input<Defined>| async move {
        changed(
            open(&server, &admin).await?.patch(section, &id, &new.definition, &terms.saving).await,
        )
    };
    let remove = move |State(server): Shared,
                       admin: Admin,
                       At(Named { id }): At<Named>,
                       terms: Terms| async move {
        changed(
            open(&server, &admin).await?.remove(section, &id, terms.cascade, &terms.saving).await,
        )
    };
    ApiRouter::new()
        .api_route(&format!("/api/{name}"), post_with(add, doing("add", "Add one", section)))
        .api_route(
            &format!("/api/{name}/{{id}}"),
            get_with(read, doing("read", "Read one", section))
                .put_with(replace, doing("replace", "Replace one", section))
                .patch_with(patch, doing("patch", "Merge keys into one", section))
                .delete_with(remove, doing("remove", "Remove one", section)),
        )
}

fn doing(
    verb: &'static str,
    summary: &'static str,
    section: Section,
) -> impl FnOnce(TransformOperation<'_>) -> TransformOperation<'_> {
    let noun = section.noun();
    move |operation| {
        operation.tag(TAG).id(&format!("{verb}_{noun}")).summary(&format!("{summary} {noun}"))
    }
}

async fn themes(State(server): Shared, User(user): User) -> Answer<Themes> {
    let (mut entries, mut version) = (Vec::new(), None);
    if user.is_admin() {
        let project = server.agent.configure(&server.project, &user).await?;
        (entries, version) = (project.entries(Section::Agents)?, Some(project.version()));
    }
    let theme = |card: AgentCard| Theme {
        definition: entries.iter().find(|it| it.id == card.id).map(|it| it.definition.clone()),
        card,
    };
    let themes =
        server.agent.agents(&server.project, &user).await?.into_iter().map(theme).collect();
    Ok(Json(Themes { themes, version }))
}

async fn prompt(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
) -> Answer<Versioned<Prompt>> {
    let project = open(&server, &admin).await?;
    let prompt =
        project.entry(Section::Agents, &id)?.at("prompt").text().unwrap_or_default().into();
    Ok(Json(Versioned { version: project.version(), content: Prompt { prompt } }))
}

async fn set_prompt(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
    terms: Terms,
    Input(Prompt { prompt }): Input<Prompt>,
) -> Changed {
    let patch =
        Tree::map([("prompt", if prompt.is_empty() { Tree::Null } else { Tree::Text(prompt) })]);
    changed(open(&server, &admin).await?.patch(Section::Agents, &id, &patch, &terms.saving).await)
}

async fn permissions(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
) -> Answer<Permissions> {
    Ok(Json(open(&server, &admin).await?.permissions(&id)?))
}
