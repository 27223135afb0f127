//! How the console's files are served. tests/console drives its pages in a browser.

use reqwest::Method;

use crate::http::Server;
use crate::place::Place;

#[tokio::test]
async fn serves_the_console_to_anyone_and_only_once() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("secret"));
    let get = |path| server.anonymous(Method::GET, path);
    assert_eq!(get("/").send().await.unwrap().headers()["location"], "/console/");

    let page = get("/console/ask/some-chat").send().await.unwrap();
    assert_eq!(page.headers()["content-type"], "text/html; charset=utf-8");
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");

    let script = get("/console/files/main.js").header("accept-encoding", "gzip");
    let script = script.send().await.unwrap();
    assert_eq!(script.headers()["content-encoding"], "gzip");
    let again = get("/console/files/main.js").header("if-none-match", &script.headers()["etag"]);
    assert_eq!(again.send().await.unwrap().status(), 304);

    for path in ["/console/files/none.js", "/console/files/..%2FCargo.toml"] {
        assert_eq!(get(path).send().await.unwrap().status(), 404, "{path}");
    }
}
