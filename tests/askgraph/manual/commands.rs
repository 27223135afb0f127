//! Runs a page's commands in order, in one shell, in an empty folder.
//!
//! | In the page | Means |
//! |---|---|
//! | A block of `sh`, `python` or `js` | It runs, and must succeed |
//! | `sh untested` | It needs cargo, root or an outside service |
//! | `sh postgres` | It runs only with the service tests |
//! | A line that ends `# exits with 4` | It must |
//! | A block of `text` next | What it prints. `…` stands for anything, and spacing does not count |

use std::path::Path;
use std::process::Command;

use sqlx::{Connection, PgConnection};

use super::page::{Block, Page, in_repository};
use crate::place::Place;

/// A reader would start the server in another terminal, and wait for it.
const PRELUDE: &str = r#"set -euo pipefail
trap 'for job in $(jobs -p); do kill "$job"; done; wait' EXIT
serve() {
  askgraph serve "$@" --listen 127.0.0.1:0 >.served 2>&1 &
  until port=$(grep -so 'Listening on .*' .served); do kill -0 $!; sleep 0.05; done
  port=${port##*:}
}
"#;

fn script(block: &Block) -> String {
    let line = |line: &str| {
        let (command, comment) = line.split_once("  # ").unwrap_or((line, ""));
        if let Some(options) = command.strip_prefix("askgraph serve") {
            format!("serve {}", options.trim_end_matches([' ', '&']))
        } else if let Some((_, code)) = comment.split_once("exits with ") {
            format!("code=0; {command} || code=$?; test $code = {code}")
        } else {
            line.replace(":7878", ":$port")
        }
    };
    match &*block.kind {
        "python" => format!("python3 - <<'PROGRAM'\n{}PROGRAM", block.text),
        "js" => format!("node --input-type=module <<'PROGRAM'\n{}PROGRAM", block.text),
        _ => block.text.lines().map(line).collect::<Vec<_>>().join("\n"),
    }
}

fn shows(expected: &str, printed: &str) -> bool {
    let squeezed = |text: &str| text.replace(char::is_whitespace, "").replace('\u{feff}', "");
    let pieces: Vec<_> = squeezed(expected).split('…').map(regex::escape).collect();
    regex::Regex::new(&format!("^{}$", pieces.join(".*"))).unwrap().is_match(&squeezed(printed))
}

/// `edit` puts the test's own addresses in place of the page's.
fn follow_blocks(page: &str, kinds: &[&str], edit: impl Fn(String) -> String) {
    let (place, blocks) = (Place::empty(), Page::read(&in_repository(page)).blocks);
    let steps = || blocks.iter().enumerate().filter(|(_, block)| kinds.contains(&&*block.kind));
    assert!(steps().next().is_some(), "{page} has no commands");
    let redirected = |(at, block)| format!("{{\n{}\n}} >.printed{at} 2>.errors\n", script(block));
    let whole = PRELUDE.to_owned() + &edit(steps().map(redirected).collect());

    let binaries = Path::new(env!("CARGO_BIN_EXE_askgraph")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-c", &whole]).current_dir(place.path("")).env_clear().env("PATH", path);
    shell.env("ASKGRAPH_HOME", place.path(".home")).env("TZ", "UTC");
    let succeeded = shell.output().unwrap().status.success();

    let read = |name: &str| std::fs::read_to_string(place.path(name));
    let printed = |at: usize| read(&format!(".printed{at}"));
    let (last, block) = steps().rfind(|(at, _)| printed(*at).is_ok()).unwrap();
    let said = [printed(last), read(".errors"), read(".served")].map(Result::unwrap_or_default);
    assert!(succeeded, "{page}:\n{}\n{}", block.text, said.concat());
    for (at, block) in steps() {
        if let Some(expected) = blocks.get(at + 1).filter(|next| next.kind == "text") {
            let printed = printed(at).unwrap();
            assert!(shows(&expected.text, &printed), "{page}:\n{}\n{printed}", block.text);
        }
    }
}

fn follow(page: &str) {
    follow_blocks(page, &["sh"], |script| script);
}

#[test]
fn output_is_matched_whole() {
    assert!(shows("a  1\n…\nc (3)\n", "a 1\nb 2\nc (3)"));
    assert!(!shows("a 1", "a 12") && !shows("a … c", "c b a"));
}

#[test]
fn the_readme() {
    let workbook = "askgraph sql 'SELECT ordered_on, line_amount AS amount FROM orders JOIN order_items USING (order_id) LIMIT 9'
        askgraph artifacts export last -o sales.xlsx\n";
    follow_blocks("README.md", &["sh"], |script| format!("{workbook}{script}"));
}

#[test]
fn the_guide_to_asking() {
    follow("docs/asking.md");
}

#[test]
fn the_guide_to_modelling() {
    follow("docs/modelling.md");
}

#[test]
fn the_guide_to_serving() {
    follow("docs/serving.md");
}

#[test]
fn the_guide_to_evaluating() {
    follow("docs/evaluating.md");
}

#[test]
#[ignore = "needs python3 and node"]
fn the_guide_to_clients() {
    follow_blocks("docs/clients.md", &["sh", "python", "js"], |script| script);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_guide_to_modelling_on_postgres() {
    let url = std::env::var("ASKGRAPH_TEST_POSTGRES_URL").unwrap();
    let tables = "DROP SCHEMA IF EXISTS manual CASCADE; CREATE SCHEMA manual;
        CREATE TABLE manual.orders (id serial PRIMARY KEY, ordered_on date, amount numeric(10, 2));
        INSERT INTO manual.orders (ordered_on, amount) VALUES ('2025-04-03', 120), ('2025-05-06', 80.5)";
    let mut connection = PgConnection::connect(&url).await.unwrap();
    sqlx::raw_sql(tables).execute(&mut connection).await.unwrap();
    let (credentials, server) = url.split_once('@').unwrap();
    let (user, password) = credentials.rsplit_once(':').unwrap();
    follow_blocks("docs/modelling.md", &["sh postgres"], |script| {
        (script.replace("postgres://reader", user))
            .replace("=secret", &format!("={password}"))
            .replace("db.example.com/shop", &format!("{server}?schema=manual"))
    });
}
