use std::time::Duration;

use askgraph_agent::config::{Saving, Section};
use askgraph_agent::{AgentError, ConfigError, Status};
use serde_json::json;

use super::{DATA, SAVE, SHOP, tree};
use crate::fixture::{Fixture, rows};

const UNITS: &str = "SUM(lines.quantity)";

#[tokio::test]
async fn an_edit_serves_without_a_restart_and_each_run_names_its_version() {
    let shop = Fixture::shop().await;
    let (first, original) = (shop.ask("units").await, shop.configure().await.version());
    std::fs::write(shop.path("askgraph.yaml"), SHOP.replace(UNITS, "MAX(lines.quantity)")).unwrap();
    tokio::time::sleep(Duration::from_millis(1_100)).await;
    let second = shop.ask("units").await;
    assert_eq!([rows(&first), rows(&second)], ["27", "10"]);
    let versions = shop.configure().await.versions(None, 10).await.unwrap();
    assert_eq!(versions.len(), 2);
    for (reply, listed) in [&second, &first].into_iter().zip(&versions) {
        assert_eq!(
            shop.stored(reply).await.report().await.unwrap().project_version.as_ref(),
            Some(&listed.version)
        );
    }
    let shop = shop.restarted().await;
    assert_eq!(shop.configure().await.roll_back(&original, SAVE).await.unwrap().version, original);
    assert_eq!((shop.file_text().as_str(), rows(&shop.ask("units").await).as_str()), (SHOP, "27"));
}

#[tokio::test]
async fn a_bad_edit_leaves_the_last_good_version_and_is_not_written_over_unasked() {
    let shop = Fixture::shop().await;
    let good = shop.configure().await.version();
    shop.by_hand(UNITS, "SUM(lines.quantiti)").await;
    let status = shop.configure().await.status();
    assert!(status.problem.unwrap().contains("the nearest valid name is `lines.quantity`"));
    assert_eq!((status.version, rows(&shop.ask("units").await)), (good.clone(), "27".into()));
    assert!(!shop.agent.readiness(&shop.its_file()).await.project_file);
    let refused = shop.add_entry(Section::Roles, "new", json!({})).await;
    assert!(matches!(refused, Err(AgentError::Config(ConfigError::Broken(_)))));
    shop.by_hand("quantiti", "quantity").await;
    assert!(shop.agent.readiness(&shop.its_file()).await.project_file);

    std::fs::remove_file(shop.path("askgraph.yaml")).unwrap();
    assert!(shop.configure().await.status().problem.unwrap().contains("cannot be read"));
    shop.configure()
        .await
        .roll_back(&good, &Saving { overwrite: true, ..Saving::default() })
        .await
        .unwrap();
    assert_eq!((shop.file_text().as_str(), shop.configure().await.status().problem), (SHOP, None));
}

#[tokio::test]
async fn a_waiting_run_outlives_edits_that_do_not_bear_on_it() {
    let shop = Fixture::shop().await;
    let (first, second) = (shop.ask("income").await, shop.ask("income").await);
    assert_eq!(first.status, Status::NeedsInput);
    let option = &first.options.iter().find(|it| it.label.contains("paid")).unwrap().id;
    shop.add_entry(Section::Users, "newcomer", json!({"role": "everything"})).await.unwrap();
    shop.add_entry(Section::Sources, "other", json!({"address": "sqlite:other.sqlite"}))
        .await
        .unwrap();
    shop.by_hand(UNITS, "MAX(lines.quantity)").await;
    let reply = shop.pick(&first, option).await;
    assert_eq!(rows(&reply), "93");
    assert_eq!(shop.stored(&reply).await.replay().await.unwrap().diverged_at, None);

    shop.patch_entry(Section::Metrics, "sales", json!({"expr": "SUM(lines.amount) * 2"}))
        .await
        .unwrap();
    let error = shop.stored(&second).await.resume(Some(option), false).await.err().unwrap();
    assert!(error.to_string().contains("in the metric `sales`"), "{error}");
}

#[tokio::test]
async fn changes_at_once_are_all_kept_and_one_to_an_old_version_is_refused() {
    let shop = Fixture::shop().await;
    let stale = Saving { expected: Some(shop.configure().await.version()), ..Saving::default() };
    let names = ["a", "b", "c", "d", "e", "f"];
    let added = names.map(|name| shop.add_entry(Section::Roles, name, json!({})));
    futures_util::future::try_join_all(added).await.unwrap();
    assert_eq!(shop.configure().await.entries(Section::Roles).unwrap().len(), 8);
    let refused = shop.configure().await.remove(Section::Roles, "a", false, &stale).await;
    assert!(matches!(refused, Err(AgentError::Config(ConfigError::Stale(_)))));
}

#[tokio::test]
async fn a_dry_run_gives_a_metrics_value_and_keeps_nothing() {
    let shop = Fixture::shop().await;
    let new = tree(json!({"expr": "MAX(lines.amount)", "names": ["income"]}));
    let saving = Saving { dry_run: true, ..Saving::default() };
    let saved =
        shop.configure().await.replace(Section::Metrics, "buyers", new, &saving).await.unwrap();
    assert_eq!((rows(&saved.preview.unwrap()).as_str(), saved.notes.len()), ("45", 2));
    assert!(
        saved.diff.contains("+  buyers: {expr: MAX(lines.amount), names: [income]}"),
        "{}",
        saved.diff
    );
    let error = shop
        .add_entry(Section::Metrics, "bad", json!({"expr": "SUM(lines.amont)"}))
        .await
        .unwrap_err();
    assert!(error.to_string().contains("`lines.amount`"), "{error}");
    assert_eq!(shop.file_text(), SHOP);
}

#[tokio::test]
async fn what_was_learned_of_a_source_outlasts_a_reload_until_a_role_hides_it() {
    let shop = Fixture::shop().await;
    shop.settle();
    assert_eq!(rows(&shop.ask("sales of Books").await), "60");
    shop.add_entry(Section::Roles, "new", json!({})).await.unwrap();
    shop.ask("order count").await;
    assert!(shop.holds("home/facts", "Books"));
    shop.patch_entry(Section::Roles, "new", json!({"columns": {"products.category": "hide"}}))
        .await
        .unwrap();
    shop.ask("order count").await;
    assert!(!shop.holds("home/facts", "Books"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_stays_a_link_and_the_file_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let shop = Fixture::new(SHOP, DATA).await;
    let (link, file) = (shop.path("askgraph.yaml"), shop.path("real.yaml"));
    std::fs::rename(&link, &file).unwrap();
    symlink("real.yaml", &link).unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    shop.add_entry(Section::Roles, "new", json!({})).await.unwrap();
    assert!(link.is_symlink() && shop.file_text().contains("  new: {}\n"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o440)).unwrap();
    let error = shop.add_entry(Section::Roles, "newer", json!({})).await.unwrap_err();
    assert!(error.to_string().contains("read-only"), "{error}");
}
