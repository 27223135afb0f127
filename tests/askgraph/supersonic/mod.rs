//! SuperSonic as a source, against a stand-in for each of its two APIs.

mod stand_in;

use serde_json::Value;

use crate::place::Place;
use stand_in::{SECRET, StandIn, TOKEN};

const SIGNED_IN: &[(&str, &str)] = &[("SUPERSONIC_TOKEN", TOKEN)];
const BESIDE: &str = "  db: sqlite:data.sqlite
datasets:
  visits: {fields: {town: , spend: {role: measure}}}
metrics:
  revenue: {expr: SUM(visits.spend)}
";

struct Setup {
    place: Place,
    server: StandIn,
}

impl Setup {
    /// `rest` follows the source in the project file.
    async fn new(has_indicators: bool, rest: &str) -> Self {
        let (place, server) = (Place::with_project().await, StandIn::start(has_indicators).await);
        let project = format!("sources:\n  bi: {}\n{rest}", server.address);
        std::fs::write(place.path("askgraph.yaml"), project).unwrap();
        Self { place, server }
    }

    /// Each question's outcome starts with, or for a refusal holds, what is expected.
    fn check(&self, user: Option<&str>, cases: &[(&str, &str)]) {
        let faults = cases.iter().filter_map(|(question, expected)| {
            let arguments =
                [&["ask", *question][..], &user.map_or(vec![], |it| vec!["--as", it])].concat();
            let found = outcome(&run(&self.place, SIGNED_IN, &arguments));
            let fits = match expected.split_once(": ") {
                Some((status, words)) => found.starts_with(status) && found.contains(words),
                None => found == *expected,
            };
            (!fits).then(|| format!("{question}\n  expected {expected}\n  found    {found}\n"))
        });
        let faults: String = faults.collect();
        assert!(faults.is_empty(), "{faults}");
    }

    fn calls(&self, path: &str) -> Vec<Value> {
        let knobs = self.server.knobs.lock().unwrap();
        knobs.calls.iter().filter(|it| it.0 == path).map(|it| it.1.clone()).collect()
    }
}

fn run(place: &Place, variables: &[(&str, &str)], arguments: &[&str]) -> Value {
    let today: &[_] = if arguments[0] == "ask" { &["--today", "2024-04-15"] } else { &[] };
    let mut command = place.command(&[arguments, today, &["--json"]].concat());
    for name in ["TOKEN", "CLIENT_ID", "CLIENT_SECRET", "APP_KEY"] {
        command.env_remove(format!("SUPERSONIC_{name}"));
    }
    serde_json::from_slice(&command.envs(variables.iter().copied()).output().unwrap().stdout)
        .unwrap()
}

/// `a 1; b 2`, or the status and the answer.
fn outcome(reply: &Value) -> String {
    let cell = |it: &Value| match it.as_f64() {
        Some(number) => ((number * 1e4).round() / 1e4).to_string(),
        None => it.to_string().replace('"', ""),
    };
    let row = |row: &Value| row.as_array().unwrap().iter().map(cell).collect::<Vec<_>>().join(" ");
    match reply["status"].as_str().unwrap() {
        "answered" => {
            reply["rows"].as_array().unwrap().iter().map(row).collect::<Vec<_>>().join("; ")
        }
        status => format!("{status}: {}", reply["answer"]),
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn both_apis_give_the_same_answers() {
    for has_indicators in [false, true] {
        Setup::new(has_indicators, "").await.check(
            None,
            &[
                ("revenue", "351.5"),
                ("1月各大区销售额", "East 300"),
                ("revenue from 2024-01-31 to 2024-02-01", "240.5"),
                ("revenue by day in February", "2024-02-01 40.5; 2024-02-29 10"),
                ("revenue by month", "2024-01 300; 2024-02 50.5; 2024-04 1"),
                ("revenue in February vs January", "50.5 300 -249.5 -0.8317"),
                ("buyers by quarter in Q1 2024", "2024-Q1 2"),
                ("margin by month in January", "2024-01 0.3333"),
                ("running total of revenue by month", "refused: never added up"),
                ("which region had the most revenue", "East 300"),
                ("revenue excluding East", "51.5"),
                ("revenue for shop 007", "100"),
                ("revenue for brand Kid's Choice", "refused: apostrophe"),
                ("revenue where brand contains moon", "240.5"),
                ("revenue where brand contains 'zz'", "null"),
                ("list regions", "East; West; null"),
                ("revenue by colour", "failed: left `colour` out"),
            ],
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_open_api_has_kinds_renamed_values_and_defaults() {
    let setup = Setup::new(false, "metrics:\n  spend: {expr: revenue / buyers}\n").await;
    setup.check(
        None,
        &[
            ("online turnover", "150.5"),
            ("GMV by channel", "s 201; Web 150.5"),
            ("share of revenue by region in February", "West 40.5 0.802; null 10 0.198"),
            ("share of margin by region", "refused: no parts"),
            ("spend in January", "300"),
            ("units in January", "refused: no date"),
            ("units for Upper", "1562500"),
            ("units by quality", "sound 3126250; broken 9"),
            ("share of units by quality", "refused: default value"),
            ("top 2 skus by units", "part 2500 2500; part 2499 2499"),
            ("units for part 2400", "2400"),
        ],
    );
    setup.server.knobs.lock().unwrap().most_rows = Some(1_000);
    setup.check(None, &[("top 2 skus by units", "refused: stops at 1000 rows")]);
    assert_eq!(setup.calls("metric/queryMetric").len(), 2, "two pages, read once");
    assert!(!setup.calls("dimension/queryDimValue").is_empty());
    assert!(
        run(&setup.place, SIGNED_IN, &["ask", "margin"])["answer"].to_string().contains("41.7%")
    );
    assert_eq!(run(&setup.place, SIGNED_IN, &["check"])["ok"], true);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_variant_proves_its_periods_and_keeps_to_its_limit() {
    let setup = Setup::new(true, "").await;
    setup.check(
        None,
        &[
            ("units in January", "failed: ignores periods"),
            ("top 2 skus by units", "refused: stops at 2000 rows"),
            ("margin by shop", "refused: has no dimension `shop`"),
        ],
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn each_form_of_date_is_filtered_exactly_or_refused() {
    for (has_indicators, stored, january, last_week) in [
        (false, "replace(dt, '-', '')", "300", "1"),
        (true, "replace(dt, '-', '')", "300", "1"),
        (false, "dt || ' 18:30:00'", "300", "1"),
        (true, "dt || ' 18:30:00'", "refused: form", "refused: form"),
        (false, "substr(dt, 1, 7)", "300", "refused: whole months"),
        (false, "'day ' || dt", "refused: form", "refused: form"),
    ] {
        let setup = Setup::new(has_indicators, "").await;
        let update = sqlx::AssertSqlSafe(format!("UPDATE sales SET dt = {stored}"));
        sqlx::raw_sql(update).execute(&setup.server.pool).await.unwrap();
        setup.check(None, &[("revenue in January", january), ("revenue last week", last_week)]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn row_rules_become_filters_or_refuse() {
    let roles = "roles:
  regional: {rows: {bi_sales: 'region = :region'}, columns: {bi_sales.shop: hide}}
  computed: {rows: {bi_sales: 'lower(region) = :region'}}
users:
  east: {role: regional, attributes: {region: East}}
  odd: {role: regional, attributes: {region: \"East' OR 'a' = 'a\"}}
  lower: {role: computed, attributes: {region: east}}
";
    let setup = Setup::new(false, roles).await;
    setup.check(
        Some("east"),
        &[
            ("revenue by region", "East 300"),
            ("revenue for brand Blue Moon", "200"),
            ("revenue for brand Moonlight", "needs_input: I do not know “Moonlight”"),
            ("revenue by shop", "refused: role"),
            ("units", "refused: role"),
        ],
    );
    setup.check(Some("odd"), &[("revenue", "refused: apostrophe")]);
    setup.check(Some("lower"), &[("revenue", "refused: cannot enforce")]);
    assert!(setup.calls("dimension/queryDimValue").is_empty());
    assert!(setup.calls("query/metric").iter().all(|it| it["filters"][0]["value"][0] == "East"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dataset_supplies_the_rows_where_it_fits_and_outlives_the_server() {
    let setup = Setup::new(false, BESIDE).await;
    setup.check(
        None,
        &[
            ("revenue", "1211.5"),
            ("revenue in Oldtown", "1204.5"),
            ("revenue by region", "East 300; West 41.5; null 10"),
            ("revenue in West", "41.5"),
            ("revenue in January", "300"),
        ],
    );
    let asked = run(&setup.place, SIGNED_IN, &["ask", "buyers by month in West"]);
    let Setup { place, server } = setup;
    server.stop().await;
    let replay = run(&place, &[], &["runs", "replay", asked["run_id"].as_str().unwrap()]);
    assert_eq!((&replay["diverged_at"], &replay["data_hash"]), (&Value::Null, &asked["data_hash"]));
    assert_eq!(outcome(&asked), "2024-02 1; 2024-04 1");
    // The second account has never read the catalogue.
    for (variables, status) in [(SIGNED_IN, "failed"), (&[][..], "refused")] {
        assert_eq!(outcome(&run(&place, variables, &["ask", "revenue in Oldtown"])), "1204.5");
        let buyers = outcome(&run(&place, variables, &["ask", "buyers"]));
        assert!(buyers.starts_with(status) && buyers.contains("cannot be reached"), "{buyers}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn init_and_data_need_no_model_and_no_secret_is_kept() {
    let (place, server) = (Place::empty(), StandIn::start(true).await);
    let client = &[("SUPERSONIC_CLIENT_ID", "askgraph"), ("SUPERSONIC_CLIENT_SECRET", SECRET)];
    let ask = |variables: &[_], address: &str| {
        outcome(&run(&place, variables, &["ask", "revenue", "--data", address]))
    };
    // The first token is withdrawn as soon as it is given.
    server.knobs.lock().unwrap().first_valid_sign_in = 2;
    assert_eq!(ask(client, &server.address), "351.5");
    assert!(
        place.command(&["init", &server.address]).envs(*client).output().unwrap().status.success()
    );
    assert_eq!(outcome(&run(&place, client, &["ask", "buyers"])), "3");

    let wrong = &[client[0], ("SUPERSONIC_CLIENT_SECRET", "secret-wrong")];
    let mut failures = vec![
        (ask(wrong, &server.address), "did not accept the sign-in"),
        (ask(&[("SUPERSONIC_TOKEN", "token-wrong")], &server.address), "SUPERSONIC_TOKEN"),
        (ask(&[], &format!("{}?token={TOKEN}", server.address)), "takes only"),
    ];
    server.knobs.lock().unwrap().is_broken = true;
    failures.push((ask(client, &server.address), "no pool for the session ***"));
    for (failure, cause) in failures {
        assert!(
            failure.contains(cause) && !failure.contains("token-") && !failure.contains("secret-"),
            "{failure}"
        );
    }
    assert!(!holds_a_secret(&place.path("")));
}

fn holds_a_secret(path: &std::path::Path) -> bool {
    match path.read_dir() {
        Ok(mut entries) => entries.any(|entry| holds_a_secret(&entry.unwrap().path())),
        Err(_) => {
            let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
            text.contains(TOKEN) || text.contains(SECRET)
        }
    }
}
