use std::cell::{Cell, RefCell};
use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use super::{OWNER, Office, each, text};
use crate::http::Server;

const KEY: (&str, &str) =
    ("ASKGRAPH_RUNS_KEY", "abababababababababababababababababababababababababababababababab");

async fn back_up(office: &Office, arguments: &[&str], variables: &[(&str, &str)]) -> Value {
    let mut command = office.place.command(&[&["backup", "--json"], arguments].concat());
    command.envs(variables.iter().copied());
    let output = tokio::task::spawn_blocking(move || command.output());
    serde_json::from_slice(&output.await.unwrap().unwrap().stdout).unwrap()
}

#[tokio::test]
async fn a_backup_of_a_busy_server_is_restored_in_the_homes_place() {
    for (target, variables) in [("copy", &[][..]), ("copy.zip", &[KEY])] {
        let mut office = Office::with_variables("", variables).await;
        let ann = &office.token("ann").await;
        office.post(ann, "/api/memory/notes", json!({"text": "I work on Fridays"})).await;
        // An encrypted home takes no uploads.
        let has_uploads = cfg!(feature = "files") && variables.is_empty();
        if has_uploads {
            let upload =
                office.request(ann, Method::POST, "/api/uploads?session_id=chat&name=seats.csv");
            super::succeed(upload.body("hall,chairs\nEast,40\nWest,2\n")).await;
        }
        let (answered, is_done) = (RefCell::new(Vec::new()), Cell::new(false));
        let ask = async || {
            let reply = office.ask(ann, "takings").await;
            answered.borrow_mut().push(text(&reply["run_id"]).to_owned());
        };
        ask().await;
        let busy = async {
            while !is_done.get() {
                ask().await;
            }
        };
        let copying = async {
            let made = back_up(&office, &[target], variables).await;
            is_done.set(true);
            made
        };
        let ((), made) = tokio::join!(busy, copying);
        assert_eq!(made["is_encrypted"], !variables.is_empty(), "{made}");
        let (copy, home) = (office.place.path(target), office.place.path("home"));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&copy.metadata().unwrap()) & 0o077, 0);

        office.server.stop();
        fs::remove_dir_all(&home).unwrap();
        match target {
            "copy" => fs::rename(copy, home).unwrap(),
            _ => {
                zip::ZipArchive::new(fs::File::open(copy).unwrap()).unwrap().extract(home).unwrap()
            }
        }
        assert_eq!(office.place.run(&["runs", "list"]).0, variables.len() as i32);
        office.server = Server::with_variables(&office.place, Some(OWNER), variables);
        let is_at_rest =
            |page: &Value| each(&page["runs"], "/status").iter().all(|it| *it == "finished");
        let runs = office.get_until("/api/runs?limit=1000", is_at_rest).await;
        let (mut runs, first) = (each(&runs["runs"], "/id"), answered.borrow()[0].clone());
        assert!(runs.contains(&&*first));
        let replayed = office.post(ann, &format!("/api/runs/{first}/replay"), json!({})).await;
        assert!(
            replayed["diverged_at"].is_null() && replayed["data_hash"].is_string(),
            "{replayed}"
        );
        let trail = office
            .get_until("/api/audit?action=question&limit=1000", |it| it["complete"] == true)
            .await;
        runs.retain(|run| !each(&trail["entries"], "/run_id").contains(run));
        assert!(runs.is_empty(), "{runs:?}");
        assert_eq!(
            each(&office.get(ann, "/api/memory").await["notes"], "/text"),
            ["I work on Fridays"]
        );
        if has_uploads {
            let question = json!({"question": "total chairs in seats", "session_id": "chat"});
            assert_eq!(office.post(ann, "/api/chat/query", question).await["rows"], json!([[42]]));
        }
    }
}

#[tokio::test]
async fn a_backup_replaces_nothing_and_leaves_keys_out_unless_asked() {
    let office = Office::open("").await;
    let place = &office.place;
    fs::write(place.path("home/spare.key"), "k").unwrap();
    fs::create_dir(place.path("backups")).unwrap();
    let dated = back_up(&office, &["backups"], &[]).await;
    let folder = std::path::Path::new(text(&dated["path"]));
    assert!(folder.join("runs.sqlite").exists() && !folder.join("spare.key").exists());
    assert!(text(&dated["keys_left_out"][0]).ends_with("spare.key"), "{dated}");
    back_up(&office, &["whole", "--with-keys"], &[]).await;
    assert!(place.path("whole/spare.key").exists());
    for (target, cause) in [
        ("data.sqlite", "replaces nothing"),
        ("home/inner", "inside the home"),
        ("no/such", "no/such"),
    ] {
        let refusal = back_up(&office, &[target], &[]).await;
        assert!(text(&refusal["answer"]).contains(cause), "{refusal}");
    }
    assert_eq!(office.status(OWNER, Method::GET, "/api/runs").await, 200);
}
