//! What only a server has: a password, TLS, outages, and work that goes on without its client.

use std::time::Duration;

use askgraph_agent::{Caller, Fault, ProjectChoice, Question, Status};

use super::Loaded;
use super::relay::Relay;
use crate::fixture::{Fixture, rows};
use crate::stores::{Store, on_servers};

on_servers!(
    no_password_is_kept_or_shown,
    tls_verifies_the_server,
    nothing_is_written,
    a_source_that_is_down_fails_and_recovers,
    a_slow_query_is_stopped_on_the_server,
    what_is_remembered_never_makes_an_answer_stale,
);

const PROJECT: &str = include_str!("club.yaml");

async fn club_at(address: &str) -> Fixture {
    Fixture::new(&PROJECT.replace("ADDRESS", address), "").await
}

fn over(select: &str, seconds: f64) -> String {
    format!(
        "sources: {{db: 'ADDRESS'}}\nlimits: {{timeout_seconds: {seconds}}}\ndatasets:\n  jobs: {{sql: {select:?}, fields: {{effort: {{role: measure}}}}}}"
    )
}

async fn no_password_is_kept_or_shown(store: Store) {
    let club = Loaded::club(store).await;
    let password = club.address.split([':', '@']).nth(2).unwrap();
    assert_eq!(rows(&club.ask("tips for gym").await), "0.3");
    let question = Question { text: "total minutes".into(), ..Question::default() };
    let drafted = ProjectChoice::Data(club.address.clone());
    let reply = club.agent.ask(&drafted, question, false).await.unwrap().reply().await;
    assert_eq!(club.stored(&reply).await.replay().await.unwrap().diverged_at, None);
    club.agent.close().await;
    assert!(club.holds("home", "total minutes") && !club.holds("home", password));

    let wrong = club_at(&club.address.replace(password, "not@the/$ecret")).await;
    let reply = wrong.ask("tips").await;
    assert_eq!(reply.fault, Some(Fault::Unreadable));
    assert!(
        reply.answer.contains("password") && !reply.answer.contains("ecret"),
        "{}",
        reply.answer
    );
    wrong.agent.close().await;
    assert!(!wrong.holds("home", "$ecret"));
}

async fn tls_verifies_the_server(store: Store) {
    let club = Loaded::club(store).await;
    let authority = std::env::var("ASKGRAPH_TEST_AUTHORITY").expect("set ASKGRAPH_TEST_AUTHORITY");
    let tips = async |address: String| rows(&club_at(&address).await.ask("tips").await);
    let trusting = format!("{}?sslrootcert={authority}", club.address);
    assert_eq!(tips(trusting.clone()).await, "4.65");
    assert_eq!(tips(format!("{}?sslmode=require", club.address)).await, "4.65");
    let untrusted = tips(format!("{}?sslmode=verify-full", club.address)).await;
    assert!(untrusted.contains("UnknownIssuer"), "{untrusted}");
    let misnamed = tips(trusting.replace("127.0.0.1", "localhost")).await;
    assert!(misnamed.contains("not valid for name"), "{misnamed}");
}

async fn nothing_is_written(store: Store) {
    let loaded =
        Loaded::new(store, &over("SELECT erase() AS effort", 60.0), "notes\nid key\n1").await;
    let erase = match store {
        Store::Postgres => {
            "CREATE FUNCTION erase() RETURNS integer AS 'DELETE FROM notes RETURNING 1' LANGUAGE sql"
        }
        _ => "CREATE FUNCTION erase() RETURNS integer BEGIN DELETE FROM notes; RETURN 1; END",
    };
    store.execute(&loaded.address, erase).await;
    let answer = loaded.ask("total effort").await.answer.to_lowercase();
    assert!(answer.replace('-', " ").contains("read only"), "{answer}");
}

async fn a_source_that_is_down_fails_and_recovers(store: Store) {
    let relay = Relay::to(&Loaded::club(store).await.address, None).await;
    let club = club_at(&relay.address).await;
    assert_eq!(rows(&club.ask("tips").await), "4.65");
    relay.set_up(true);
    assert_eq!(rows(&club.ask("tips").await), "4.65");
    relay.set_up(false);
    let reply = club.ask("tips").await;
    assert_eq!((reply.status, reply.fault), (Status::Failed, Some(Fault::Unreadable)));
    assert!(reply.answer.contains("`db` cannot be reached"), "{}", reply.answer);
    relay.set_up(true);
    assert_eq!(rows(&club.ask("tips").await), "4.65");
}

async fn a_slow_query_is_stopped_on_the_server(store: Store) {
    let digits: Vec<_> = (0..100).map(|it| it.to_string()).collect();
    let data = format!("hundred\nn integer\n{}", digits.join("\n"));
    let slow = "SELECT a.n + b.n + c.n + d.n + e.n + f.n AS effort \
        FROM hundred a, hundred b, hundred c, hundred d, hundred e, hundred f";
    let loaded = Loaded::new(store, &over(slow, 600.0), &data).await;
    let working = match store {
        Store::Postgres => {
            "pg_stat_activity WHERE datname = current_database() AND state = 'active' AND pid <> pg_backend_pid() AND query"
        }
        _ => {
            "information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info"
        }
    };
    let watching = over(&format!("SELECT 1 AS effort FROM {working} LIKE '%SUM(%hundred%'"), 60.0);
    let watcher = Fixture::new(&watching.replace("ADDRESS", &loaded.address), "").await;
    let until = async |is_working: bool| {
        let look = async {
            while (rows(&watcher.ask("how many jobs").await) != "0") != is_working {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), look).await.unwrap();
    };

    let question = Question { text: "total effort".into(), ..Question::default() };
    let project = ProjectChoice::File(loaded.path("askgraph.yaml"));
    let pending = loaded.agent.ask(&project, question, false).await.unwrap();
    until(true).await;
    loaded.agent.cancel(&Caller::Owner, pending.run_id()).await.unwrap();
    until(false).await;

    let hasty = Fixture::new(&over(slow, 0.5).replace("ADDRESS", &loaded.address), "").await;
    assert_eq!(hasty.ask("total effort").await.fault, Some(Fault::Timeout));
    until(false).await;
}

async fn what_is_remembered_never_makes_an_answer_stale(store: Store) {
    let project = "sources: {db: 'ADDRESS'}\ndatasets:\n  sales: {key: [id], time: day, fields: \
        {id: {role: id}, kind: {}, day: {role: time}, amount: {role: measure}}}";
    let data = "sales\nid integer | kind text | day date | amount integer\n1 | web | 2024-01-05 | 1\n1 | web | 2024-01-06 | 2";
    let shop = Loaded::new(store, project, data).await;
    let change = async |sql| store.execute(&shop.address, sql).await;
    assert_eq!(shop.ask("total amount").await.status, Status::Refused);
    change("UPDATE sales SET id = amount").await;
    let reply = shop.ask("total amount for web in January").await;
    assert!(reply.answer.contains("The data ends"), "{}", reply.answer);
    change("INSERT INTO sales VALUES (3, 'web', '2024-01-31', 4), (4, 'kiosk', '2024-02-01', 8)")
        .await;
    let reply = shop.ask("total amount for web in January").await;
    assert!(rows(&reply) == "7" && !reply.answer.contains("The data ends"), "{}", reply.answer);
    assert_eq!(rows(&shop.ask("total amount for kiosk").await), "8");
    change("INSERT INTO sales VALUES (4, 'kiosk', '2024-02-01', 8)").await;
    assert_eq!(shop.ask("total amount for kiosk").await.status, Status::Refused);
}
