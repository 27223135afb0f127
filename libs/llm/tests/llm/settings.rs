//! From the project file and the environment to clients.

use askgraph_llm::testing::{StandIn, error_response};
use askgraph_llm::{Models, Weight};

use crate::support::{ask, models, project, question};
use crate::wire::*;

const TWO: &str = "\
models:
  small: {url: 'http://127.0.0.1/v1', model: s}
  large: {url: '${HOST}/v1', model: '${NAME}', key: '${KEY}'}
";

/// `variables` holds `NAME=value` pairs, in which `_` at the start stands for `ASKGRAPH_LLM_`.
fn of(settings: &str, variables: &str) -> Result<Models, String> {
    let project = project(settings)?;
    Models::of(&project, project.agent(None)?, &|name| {
        let name = name.trim_start_matches("ASKGRAPH_LLM");
        let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
        pairs.find(|(it, _)| *it == name).map(|(_, value)| value.into())
    })
}

fn names(settings: &str, variables: &str) -> String {
    let models = of(settings, variables).unwrap();
    let clients = [models.get(Weight::Light), models.get(Weight::Heavy), models.embedding()];
    clients.map(|client| client.map_or("-", |it| it.name())).join(" ")
}

#[test]
fn the_environment_stands_in_where_an_agent_names_no_model() {
    let agent = |entries: &str| format!("{TWO}agents: {{default: {{{entries}}}}}");
    let (url, large) = ("_URL=http://127.0.0.1", "HOST=http://127.0.0.1 NAME=l KEY=k");
    assert_eq!(names("", ""), "- - -");
    assert_eq!(names("", "_URL= _MODEL="), "- - -");
    assert_eq!(names("", &format!("{url} _MODEL=m")), "m m -");
    assert_eq!(names("", &format!("{url} _EMBEDDING_MODEL=e")), "- - e");
    assert_eq!(names(&agent(""), &format!("{url} _MODEL=m _EMBEDDING_MODEL=e")), "m m e");
    assert_eq!(names(&agent("heavy: small"), &format!("{url} _MODEL=m")), "s s -");
    assert_eq!(names(&agent("light: small, heavy: large"), large), "s l -");
}

#[test]
fn what_is_missing_or_unfit_is_named_and_not_repeated() {
    let large = format!("{TWO}agents: {{default: {{light: large}}}}");
    for (settings, variables, cause) in [
        ("", "_URL=http://127.0.0.1", "ASKGRAPH_LLM_URL is set, so ASKGRAPH_LLM_MODEL must be"),
        ("", "_MODEL=m", "so ASKGRAPH_LLM_URL must be"),
        ("", "_KEY=secret", "so ASKGRAPH_LLM_URL must be"),
        ("", "_EMBEDDING_MODEL=e", "so ASKGRAPH_LLM_URL must be"),
        ("", "_EMBEDDING_URL=http://127.0.0.1", "so ASKGRAPH_LLM_EMBEDDING_MODEL must be"),
        ("", "_MODEL=m _URL=secret:80", "needs an address such as"),
        ("", "_MODEL=m _URL=http://me:secret@127.0.0.1", "credentials in its address"),
        ("", "_MODEL=m _URL=http://127.0.0.1 _KEY=“secret”", "not ASCII"),
        ("agents: {a: {budget: {cost: 1}}}", "_MODEL=m _URL=http://127.0.0.1", "`price`"),
        (&large, "NAME=l KEY=secret", "`large` needs the environment variable HOST"),
        (&large, "NAME=l HOST=http://127.0.0.1", "`large` needs the environment variable KEY"),
    ] {
        let error = of(settings, variables).unwrap_err();
        assert!(error.contains(cause) && !error.contains("secret"), "{error}");
    }
}

#[tokio::test]
async fn the_chat_key_goes_to_no_other_server() {
    let server = StandIn::start(|_| error_response(404, "No such model")).await;
    let url = server.url();
    for addresses in [format!("_URL={url}"), format!("_URL={url} _EMBEDDING_URL={url}")] {
        let models = of("", &format!("{addresses} _MODEL=m _KEY=k _EMBEDDING_MODEL=e")).unwrap();
        models.embedding().unwrap().embed(&["a".into()]).await.unwrap_err();
    }
    let keyed = server.received().into_iter().map(|it| it.headers.contains_key("authorization"));
    assert_eq!(keyed.collect::<Vec<_>>(), [true, false]);
}

#[tokio::test]
async fn an_address_is_understood_as_people_paste_it() {
    let server = sending(vec![content("Yes")]).await;
    for (ending, path) in [
        ("", "/v1/chat/completions"),
        ("/v1/", "/v1/chat/completions"),
        ("/v1/chat/completions", "/v1/chat/completions"),
        ("/openai?api-version=1", "/openai/chat/completions?api-version=1"),
    ] {
        let url = server.url().replace("/v1", ending);
        ask(&models(&url, "extra: {temperature: null}"), &question("Hi")).await.turn();
        let received = server.received().pop().unwrap();
        assert_eq!((received.path.as_str(), received.body.get("temperature")), (path, None));
    }
}
