//! A mistake in a project file is reported with its line and the nearest valid name.

use askgraph_semantic::project::{DatasetId, FieldId, MetricId, Project};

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
        ("spend > 0", "DATE_DIFF(day, day) > 0", "line 15: `DATE_DIFF("),
        ("spend > 0", "DATE_DIFF('dy', day, day) > 0", "the nearest valid name is `day`"),
        ("spend > 0", "PARSE_DATE(day, 'DD/MM') > 0", "is no date layout"),
        ("timezone: Europe/Oslo", "fiscal_year: {first_month: 13}", "line 3: `13` is no month"),
        ("  mean:", "  takings:", "line 25: `takings` is written twice"),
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

#[test]
fn factors_are_held_against_the_formulas() {
    let metrics = "metrics:
  tickets: {expr: COUNT(visits.visit_id)}
  spends: {expr: COUNT(visits.spend)}
  typical: {expr: AVG(visits.spend)}
  cents: {expr: mean * 100}
  large: {expr: COUNT(visits.visit_id), where: visits.spend > 9}
  takings: {factors: [FACTORS], expr";
    let load = |factors| {
        let text =
            PROJECT.replace("metrics:\n  takings: {expr", &metrics.replace("FACTORS", factors));
        let project = Project::parse(&text).map_err(|error| error.to_string())?;
        Ok::<_, String>(project[&MetricId::new("takings")].factors.as_ref().unwrap().proven)
    };
    assert_eq!(load("tickets, mean"), Ok(true));
    assert_eq!(load("spends, typical"), Ok(true));
    assert_eq!(load("tickets, typical"), Ok(false));
    assert_eq!(load("large, mean"), Ok(false));
    for (factors, cause) in [
        ("tickets, cents", "line 29: `tickets * cents` does not come to `takings`"),
        ("tickets, maen", "the nearest valid name is `mean`"),
        ("takings, mean", "two or more other metrics"),
    ] {
        assert!(load(factors).unwrap_err().contains(cause), "{factors}");
    }
}

#[test]
fn words_pick_a_role_by_its_name_or_as_declared() {
    let project = Project::parse(
        "sources: {db: 'sqlite:db'}
datasets:
  trips: {fields: {source_id: , end_id: , via_id: , fromDepot: , 目的地: , days_to_go: }}
  starts: &stop {fields: {id: , town: }}
  destinations: *stop
  breaks: *stop
joins:
  - {from: trips.source_id, to: starts.id}
  - {from: trips.end_id, to: destinations.id}
  - {from: trips.via_id, to: breaks.id, words: [via, by way of]}",
    )
    .unwrap();
    let picked = |phrase| {
        let picks = |id: &&FieldId| project.picks(phrase, &DatasetId::new("trips"), id);
        project.fields.keys().filter(picks).map(FieldId::as_str).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(picked("Departing"), "trips.source_id trips.fromDepot starts.id starts.town");
    assert_eq!(picked("到"), "trips.end_id trips.目的地 destinations.id destinations.town");
    assert_eq!(picked("by way of"), "trips.via_id breaks.id breaks.town");
}

#[test]
fn lists_and_headings_are_read_as_people_type_them() {
    for (written, names) in [
        ("[门店，店铺、网点]", &["门店", "店铺", "网点"][..]),
        ("shop, outlet", &["shop", "outlet"]),
        ("711", &["711"]),
        ("", &[]),
    ] {
        let text = PROJECT.replace("label: name", &format!("names: {written}")) + "filters:\n";
        assert_eq!(Project::parse(&text).unwrap()[&DatasetId::new("stores")].naming.names, names);
    }
    let project = Project::parse(&PROJECT.replace("metrics: [takings]", "metrics: ")).unwrap();
    assert_eq!(project.roles["local"].metrics, Some(Default::default()));
}

#[test]
fn a_slip_of_the_keyboard_is_named() {
    for (right, wrong, cause) in [
        ("  db: ", "  db:\u{a0}", "no-break space"),
        ("    label: name", "\tlabel: name", "spaces, not tabs"),
        ("label: name", "label：name", "full-width colon"),
        ("sources:", "```yaml\nsources:", "Markdown fence"),
        ("SUM(visits.spend)", "ROUND(SUM(visits.spend), 2)", "put the whole value in quotes"),
        ("{role: measure}", "measure", "line 20: expected `key: value`"),
        (PROJECT, "", "the file is empty"),
    ] {
        let message = mistake(right, wrong);
        assert!(message.contains(cause), "{wrong}: {message}");
    }
}

const MODELS: &str = "sources: {}
datasets: {}
models:
  small:
    url: https://models.example/v1
    model: s
    key: ${SMALL_KEY}
    extra: {enable_thinking: false}
    price: {input: 0.2, output: 0.8}
    timeout_seconds: 30
  large: {url: '${LARGE_URL}', model: l}
agents:
  sales: {light: small, skills: [], send_rows: false, budget: {cost: 0.5}}
  audit: {heavy: large}
";

#[test]
fn an_agent_has_defaults_and_so_has_a_file_without_one() {
    let project = Project::parse(MODELS).unwrap();
    let (sales, audit) = (project.agent(None).unwrap(), project.agent(Some("audit")).unwrap());
    assert_eq!((sales.heavy.as_deref(), audit.light.as_deref()), (Some("small"), Some("large")));
    assert_eq!((&sales.skills, &audit.skills), (&Some(Vec::new()), &None));
    assert_eq!((sales.send_rows, audit.send_rows, sales.budget.turns), (false, true, 12));
    assert!(project.agent(Some("sale")).unwrap_err().ends_with("`sales`"));

    assert_eq!(Project::parse(PROJECT).unwrap().agent(None).unwrap().light, None);
    let one_model = Project::parse(MODELS.split("  large:").next().unwrap()).unwrap();
    assert_eq!(one_model.agent(None).unwrap().heavy.as_deref(), Some("small"));
}

#[test]
fn a_mistake_in_a_model_gets_its_line_and_repeats_no_key() {
    for (right, wrong, line, cause) in [
        ("${SMALL_KEY}", "sk-hush", 7, "`key: ${NAME}`"),
        ("${SMALL_KEY}", "${SMALL_KEY:-hush}", 7, "`key: ${NAME}`"),
        ("${SMALL_KEY}", "[hush]", 7, ""),
        ("https://", "https://me:hush@", 5, "no credentials"),
        ("/v1", "/v1?key=hush", 5, "no credentials"),
        ("https://models.example/v1", "hush", 5, "must start with"),
        ("enable_thinking: false", "headers: {X-Api-Key: hush}", 8, "no credentials"),
        ("enable_thinking", "max_tokens", 8, "set by askgraph"),
        ("input: 0.2", "input: -1", 9, "0 or more"),
        ("seconds: 30", "seconds: 0", 10, "from 0.001"),
        ("timeout_seconds", "timeout", 10, "`timeout_seconds`"),
        ("'${LARGE_URL}'", "${LARGE_URL}", 11, "needs quotes"),
        ("light: small", "light: smal", 13, "nearest valid name is `small`"),
        ("cost: 0.5", "turns: 0", 13, "more than 0"),
        ("light: small", "light: large", 13, "needs a `price` on the model `large`"),
        (&MODELS[MODELS.find("agents:").unwrap()..], "", 11, "several models"),
    ] {
        let error = Project::parse(&MODELS.replacen(right, wrong, 1)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line {line}: ")), "{error}");
        assert!(error.contains(cause) && !error.contains("hush"), "{error}");
    }
}
