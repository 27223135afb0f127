//! `ensure` generates once, survives a race and tidies only what is its own.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use askgraph_demo::{DemoError, PROJECT, ensure};
use jiff::civil::Date;
use tempfile::TempDir;
use tokio::task::JoinSet;

use crate::{TODAY, open};

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_callers_each_get_a_whole_demo() {
    let home = TempDir::new().unwrap();
    let mut callers = JoinSet::new();
    for _ in 0..3 {
        let folder = home.path().join("demo");
        callers.spawn(async move {
            let project = ensure(&folder, TODAY).await.unwrap();
            assert_eq!(fs::read_to_string(&project).unwrap(), PROJECT);
            let mut connection = open(project.parent().unwrap()).await;
            let last_day = sqlx::query_scalar::<_, String>("SELECT MAX(ordered_on) FROM orders");
            assert_eq!(last_day.fetch_one(&mut connection).await.unwrap(), TODAY.to_string());
            project
        });
    }
    let projects = callers.join_all().await;
    assert!(projects.iter().all(|project| *project == projects[0]));
    assert_eq!(names_in(projects[0].parent().unwrap()), ["askgraph.yaml", "demo.sqlite", "etl"]);
}

#[tokio::test]
async fn the_demo_is_generated_again_only_when_a_file_is_missing() {
    let folder = TempDir::new().unwrap();
    let project = ensure(folder.path(), TODAY).await.unwrap();
    let database = project.with_file_name("demo.sqlite");

    fs::write(&database, "untouched").unwrap();
    assert_eq!(ensure(folder.path(), TODAY).await.unwrap(), project);
    assert_eq!(fs::read(&database).unwrap(), b"untouched");

    fs::remove_file(&database).unwrap();
    ensure(folder.path(), TODAY).await.unwrap();
    assert!(fs::read(&database).unwrap().starts_with(b"SQLite"));
}

#[cfg(unix)]
#[tokio::test]
async fn only_old_demos_of_other_days_are_removed() {
    let folder = TempDir::new().unwrap();
    let cases = [
        ("2026-03-10-v0123abcd", 3, false),
        ("2020-01-01-v0123abcd", 1, true),
        ("2026-03-18-v0123abcd", 3, true),
        ("2026-03-10-visits", 3, true),
        ("notes", 3, true),
    ];
    for (name, days_old, _) in cases {
        let path = folder.path().join(name);
        fs::create_dir(&path).unwrap();
        let modified = SystemTime::now() - Duration::from_secs(days_old * 24 * 60 * 60);
        File::open(path).unwrap().set_modified(modified).unwrap();
    }
    ensure(folder.path(), TODAY).await.unwrap();
    for (name, _, is_kept) in cases {
        assert_eq!(folder.path().join(name).exists(), is_kept, "{name}");
    }
}

#[tokio::test]
async fn an_extreme_day_is_refused_before_anything_is_written() {
    let folder = TempDir::new().unwrap();
    let error = ensure(folder.path(), Date::MAX).await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "the demo has no data for 9999-12-31: choose a day in the years 1900 to 9998"
    );
    assert!(matches!(ensure(folder.path(), Date::MIN).await, Err(DemoError::TodayOutOfRange(_))));
    assert!(names_in(folder.path()).is_empty());
}

#[tokio::test]
async fn a_folder_that_cannot_be_made_is_named() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("taken");
    fs::write(&file, "").unwrap();
    let error = ensure(&file, TODAY).await.unwrap_err();
    assert!(error.to_string().contains(file.to_str().unwrap()), "{error}");
}
