use std::time::Duration;

use askgraph_policies::{Caller, Scope, authorize};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{FieldId, Project};
use askgraph_semantic::query::{Query, Search};
use askgraph_sources::{MOST_ON_A_ROSTER, Sources};
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  people: {fields: {name: , team: }}
roles:
  member: {rows: {people: 'team = :team'}}
users:
  red: {role: member, attributes: {team: red}}
";

#[tokio::test]
async fn a_roster_gives_what_a_search_of_the_source_gives() {
    let mut chance = fastrand::Rng::with_seed(1);
    let mut text = |longest: usize| -> String {
        let letters = ['a', 'A', 'b', 'B', '_', ' ', 'é', 'É', '李'];
        (0..chance.usize(1..=longest)).map(|_| letters[chance.usize(..letters.len())]).collect()
    };
    let names = serde_json::json!(Vec::from_iter((0..600).map(|_| text(4)))).to_string();
    let folder = tempfile::tempdir().unwrap();
    let file = SqliteConnectOptions::new().filename(folder.path().join("data.sqlite"));
    let mut data = file.create_if_missing(true).connect().await.unwrap();
    let fill = "CREATE TABLE people AS
        SELECT value AS name, iif(key % 2, 'red', 'blue') AS team FROM json_each(?)";
    sqlx::query(fill).bind(names).execute(&mut data).await.unwrap();

    let mut project = Project::parse(PROJECT).unwrap();
    let sources = Sources::with_secrets(&mut project, folder.path(), &Default::default()).unwrap();
    let (database, field) = (sources.open("db").unwrap(), FieldId::new("people.name"));
    for caller in [Caller::Owner, Caller::User("red".into())] {
        let scope = Scope::of(&caller, &project, Language::default()).unwrap();
        let all = Query::Values { field: field.clone(), limit: MOST_ON_A_ROSTER + 1 };
        let listing = database.statement(&authorize(&all, &scope).unwrap()).await.unwrap();
        assert_eq!(database.occurring_in(listing.clone(), "a"), None);
        let read = async {
            while database.occurring_in(listing.clone(), "a").is_none() {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), read).await.unwrap();
        let mut found = 0;
        for question in (0..100).map(|_| text(12)) {
            let search = Search::Within(question.clone());
            let query = Query::ValuesIn { field: field.clone(), search, limit: 1_000 };
            let statement = database.statement(&authorize(&query, &scope).unwrap()).await.unwrap();
            let mut expected = database.values(&statement).await.unwrap();
            let mut held = database.occurring_in(listing.clone(), &question).unwrap();
            expected.sort();
            held.sort();
            assert_eq!(held, expected, "{question}");
            found += held.len();
        }
        assert!(found > 100);
    }
}
