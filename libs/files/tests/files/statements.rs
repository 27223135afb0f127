use askgraph_files::datafusion::prelude::SessionContext;

use crate::place::{Place, assert_says};

#[tokio::test]
async fn a_statement_reaches_no_other_path_and_writes_nothing() {
    let place = Place::new();
    place.write("t.csv", "a\n1\n").write("other.csv", "a\nprivate\n");
    let [other, new] = ["other.csv", "new.csv"].map(|it| place.path(it).display().to_string());
    for sql in [
        format!("SELECT * FROM '{other}'"),
        format!("SELECT * FROM \"file://{other}\""),
        format!("SELECT * FROM read_csv('{other}')"),
        "SELECT * FROM other".into(),
        "SELECT * FROM information_schema.df_settings".into(),
        format!("CREATE EXTERNAL TABLE x STORED AS CSV LOCATION '{other}'"),
        format!("COPY t TO '{new}'"),
        "INSERT INTO t VALUES (2)".into(),
        "SELECT a INTO x FROM t".into(),
        "SELECT 1; DROP TABLE t".into(),
        "SET datafusion.catalog.information_schema = true".into(),
    ] {
        let run = async {
            place.files("t.csv")?.prepare(&sql, &jiff::tz::TimeZone::UTC).await?.rows().await
        };
        assert!(run.await.is_err(), "{sql}");
    }
    assert_eq!(std::fs::read_dir(place.path("")).unwrap().count(), 2);
    assert_eq!(place.read("t.csv").await, "t(a): 1");
}

#[tokio::test]
async fn names_match_in_any_case_and_an_error_lists_none() {
    let place = Place::new();
    place.write("Sales.csv", "Unit Price,Secret\n2,x\n");
    let sql = "WITH Own AS (SELECT \"unit price\" FROM SALES) SELECT O.\"UNIT PRICE\", 1, 1 FROM own AS o";
    assert_eq!(place.select("Sales.csv", sql).await, "2, 1, 1");
    let error = place.select("Sales.csv", "SELECT secre FROM sales").await;
    assert_says(&error, &["secre"]);
    assert!(!error.contains("Secret"), "{error}");
}

#[tokio::test]
async fn floats_that_stand_for_decimals_add_up_exactly() {
    let place = Place::new();
    place.write("t.csv", "x\n1000000000.01\n-1000000000\n0.1\n0.2\n");
    let sum = |of: &str| {
        format!("SELECT sum_of_parts(SUM(decimal_part({of})), SUM(float_part({of}))) FROM t")
    };
    assert_eq!(place.select("t.csv", &sum("CAST(x AS DOUBLE) * 3")).await, "0.93f");
    assert_eq!(
        place.select("t.csv", &sum("1e-20 / CAST(3 AS DOUBLE)")).await,
        "0.000000000000000000013333333333333f"
    );
}

#[tokio::test]
async fn a_table_works_in_any_session() {
    let place = Place::new();
    let table = place.write("t.csv", "a\n1\n2\n").files("t.csv").unwrap().table("t").await.unwrap();
    assert_eq!(
        SessionContext::new().read_table(table.provider()).unwrap().count().await.unwrap(),
        2
    );
}

#[tokio::test]
async fn integers_never_wrap_around_and_casts_never_clash() {
    let place = Place::new();
    place.write("t.csv", "n,x\n4000000000,0.5\n");
    assert_says(&place.select("t.csv", "SELECT n * n FROM t").await, &["more digits"]);
    let sums = "SELECT SUM(x), SUM(CAST(x AS bigint)), SUM(CAST(x AS double precision)) * 2e30, MAX(n) + 1 FROM t";
    assert_eq!(place.select("t.csv", sums).await, format!("0.5, 0, {}f, 4000000001", 1e30));
    let counting = "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 5) SELECT SUM(i) FROM c";
    assert_eq!(place.select("t.csv", counting).await, "15");
}
