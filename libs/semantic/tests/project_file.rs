//! A mistake in a project file is reported with its line and the nearest valid name.

use askgraph_semantic::project::{FieldId, Project};

const PROJECT: &str = r#"sources:
  db: sqlite:db.sqlite
timezone: Europe/Oslo
datasets:
  stores:
    key: [store_id]
    label: name
    fields:
      store_id: {role: id}
      name: {values: {no: &aliases [Norway, no], 7: [seven]}}
      twin: {values: {no: *aliases}}
  visits:
    key: [visit_id]
    time: day
    where: "spend > 0"
    fields:
      visit_id: {role: id}
      store_id: {role: id}
      day: {role: time}
      spend: {role: measure}
joins:
  - {from: visits.store_id, to: stores.store_id}
metrics:
  takings: {expr: SUM(visits.spend), format: amount}
  mean: {expr: takings / COUNT(visits.visit_id), format: {type: amount, decimals: 1}}
roles:
  local: {metrics: [takings], rows: {stores: "name = :store"}, columns: {stores.twin: hide}}
users:
  clerk: {role: local, attributes: {store: 7}}
"#;

fn mistake(right: &str, wrong: &str) -> String {
    assert!(PROJECT.contains(right));
    Project::parse(&PROJECT.replacen(right, wrong, 1)).unwrap_err().to_string()
}

#[test]
fn words_that_yaml_could_take_for_something_else_stay_text() {
    let project = Project::parse(PROJECT).unwrap();
    assert_eq!(project[&FieldId::new("stores.twin")].aliases["no"], ["Norway", "no"]);
    assert_eq!(project[&FieldId::new("stores.name")].aliases["7"], ["seven"]);
    assert_eq!(project.users["clerk"].attributes["store"], "7");
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let project = Project::parse(&format!("\u{feff}{}", PROJECT.replace('\n', "\r\n"))).unwrap();
    assert_eq!(project.fields.len(), 7);
}

#[test]
fn an_unknown_name_gets_its_line_and_the_nearest_one() {
    for (right, wrong, line, nearest) in [
        ("timezone: Europe/Oslo", "timezone: Europe/Olso", 3, "Europe/Oslo"),
        ("label: name", "lable: name", 7, "label"),
        ("label: name", "label: nam", 7, "name"),
        ("key: [visit_id]", "key: [visitid]", 13, "visit_id"),
        ("\"spend > 0\"", "\"spent > 0\"", 15, "spend"),
        ("{role: measure}", "{role: mesure}", 20, "measure"),
        ("to: stores.store_id", "to: store.store_id", 22, "stores.store_id"),
        ("metrics:\n  takings", "metric:\n  takings", 23, "metrics"),
        ("SUM(visits.spend)", "SUM(visits.spnd)", 24, "visits.spend"),
        ("format: amount", "format: amout", 24, "amount"),
        ("takings /", "taking /", 25, "takings"),
        ("decimals: 1", "decimal: 1", 25, "decimals"),
        ("rows: {stores", "rows: {shops", 27, "stores"),
        ("role: local", "role: locale", 29, "local"),
    ] {
        let message = mistake(right, wrong);
        let named = message.starts_with(&format!("line {line}: unknown "));
        assert!(named && message.ends_with(&format!("`{nearest}`")), "{wrong}: {message}");
    }
}

#[test]
fn what_could_give_a_wrong_number_is_a_mistake() {
    for (right, wrong, cause) in [
        (
            "from: visits.store_id, to: stores.store_id",
            "from: stores.store_id, to: visits.store_id",
            "line 22: a join goes from many rows to one",
        ),
        ("SUM(visits.spend)", "visits.spend", "line 24: `visits.spend` needs an aggregate"),
        ("SUM(visits.spend)", "mean * 2", "defined in terms of itself"),
        ("SUM(visits.spend)", "SUM(DISTINCT visits.spend)", "cannot have DISTINCT"),
        ("COUNT(visits.visit_id)", "COUNT(*)", "does not say which dataset"),
        ("time: day", "time: spend", "line 14: `spend` is used as a time"),
        ("spend > 0", "spend > 0; DROP TABLE visits", "is not valid SQL"),
        ("spend > 0", "spend > AVG(spend)", "spans many rows"),
        ("key: [visit_id]", "sql: DELETE FROM visits", "exactly one SELECT"),
        ("  mean:", "  takings:", "line 25: duplicate"),
    ] {
        let message = mistake(right, wrong);
        assert!(message.contains(cause), "{wrong}: {message}");
    }
}

#[test]
fn several_mistakes_are_reported_at_once() {
    let broken = PROJECT.replace("label: name", "label: nam").replace("time: day", "time: date");
    let lines: Vec<_> = Project::parse(&broken).unwrap_err().0.iter().map(|it| it.line).collect();
    assert_eq!(lines, [Some(7), Some(14)]);
}
