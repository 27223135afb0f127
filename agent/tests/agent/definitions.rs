//! Date functions, preferred joins and fiscal years, from the project file to the answer.

use crate::fixture::Fixture;

fn parcels(settings: &str, expression: &str) -> String {
    format!(
        "sources: {{db: 'sqlite:data.sqlite'}}
{settings}
datasets:
  parcels:
    time: sent
    fields: {{sent: {{role: time}}, fee: {{role: measure}}, gap: {{expr: \"{expression}\", role: measure}}}}
metrics: {{fees: {{expr: SUM(parcels.fee), names: [运费]}}, wait: {{expr: MAX(parcels.gap)}}}}"
    )
}

#[tokio::test]
async fn a_date_difference_reads_every_way_of_storing_a_time() {
    for (unit, sent, came, expected) in [
        ("day", "'2024-02-28'", "'2024-03-01'", "2"),
        ("day", "20240228", "'2024-03-01 12:00:00'", "2.5"),
        ("hour", "'2024-03-01T00:00:00+02:00'", "1709251200", "2"),
        ("minutes", "1709251200000", "1709251290", "1.5"),
        ("week", "'2024-03-08'", "'2024-03-01'", "-1"),
        ("month", "'2023-11-15'", "'2024-02-14'", "2"),
        ("year", "'2000-03-15'", "'2024-03-14'", "23"),
        ("year", "'2000-03-15'", "'2024-03-15'", "24"),
        ("day", "''", "'2024-03-15'", "NULL"),
    ] {
        let project = parcels("", &format!("DATE_DIFF('{unit}', sent, came)"));
        let sql =
            format!("CREATE TABLE parcels AS SELECT {sent} AS sent, {came} AS came, 1 AS fee");
        Fixture::new(&project, &sql).await.check(&[("wait", expected)]).await;
    }
}

#[tokio::test]
async fn a_date_outside_its_layout_is_reported() {
    let parsed = "sent: {role: time, expr: \"PARSE_DATE(sent, 'MM/DD/YYYY')\"}";
    let project = parcels("", "fee").replace("sent: {role: time}", parsed);
    let sql = "CREATE TABLE parcels (sent, fee); INSERT INTO parcels VALUES ('1/31/2024 9:30', 1), ('02/01/2024', 2)";
    let post = Fixture::new(&project, sql).await;
    post.check(&[("fees by day", "2024-01-31 1; 2024-02-01 2")]).await;
    post.execute("INSERT INTO parcels VALUES ('2/30/2024', 4)").await;
    assert!(post.ask("fees by day").await.answer.contains("holds “2/30/2024”"));
}

const YEARS: &str = "CREATE TABLE parcels (sent, fee); INSERT INTO parcels VALUES
    ('2022-03-31 23:00:00', 1), ('2022-04-01', 2), ('2023-03-31', 4), ('2023-08-31', 8), ('2024-03-14', 16)";

#[tokio::test]
async fn fiscal_years_filter_group_and_say_their_days() {
    let post = Fixture::new(&parcels("fiscal_year: {first_month: April}", "fee"), YEARS).await;
    post.check(&[
        ("fees in FY2023", "6"),
        ("fees last fiscal year", "6"),
        ("上财年的运费", "6"),
        ("fees fiscal year to date", "24"),
        ("fees in fiscal Q2", "8"),
        ("fees by fiscal year", "FY2022 1; FY2023 6; FY2024 24"),
        ("每个财年的运费", "FY2022 1; FY2023 6; FY2024 24"),
        ("fees by fiscal quarter in FY2023", "FY2023-Q1 2; FY2023-Q4 4"),
        ("fees in 2023", "12"),
        ("fees in FY2022 vs the previous fiscal year", "1 NULL NULL NULL"),
        ("fees in the previous fiscal year", "6"),
        ("上一财年的运费", "6"),
        ("fees this fiscal year vs the previous period", "24 2 22 11"),
    ])
    .await;
    for (question, stated) in [
        ("fees in FY2023", "from 2022-04-01 to 2023-03-31 (FY2023)"),
        ("fees in fiscal Q2", "in Q3 2023 (FY2024-Q2)"),
        ("fees by fiscal year", "years from April, named for their end"),
    ] {
        let answer = post.ask(question).await.answer;
        assert!(answer.contains(stated), "{answer}");
    }
    let settings = "fiscal_year: {first_month: 4, named_for: start}";
    let post = Fixture::new(&parcels(settings, "fee"), YEARS).await;
    post.check(&[
        ("fees in FY2022", "6"),
        ("fees by fiscal year", "FY2021 1; FY2022 6; FY2023 24"),
    ])
    .await;
}

#[tokio::test]
async fn without_a_fiscal_year_its_periods_are_declined() {
    let post = Fixture::new(&parcels("", "fee"), YEARS).await;
    for question in
        ["fees in FY2023", "fees by fiscal quarter", "fees fiscal year to date", "上财年的运费"]
    {
        let answer = post.ask(question).await.answer;
        assert!(answer.contains("`fiscal_year`"), "{question}: {answer}");
    }
}

#[tokio::test]
async fn a_preferred_join_settles_two_equal_routes() {
    let project = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  towns: {key: [id], label: name, fields: {id: {role: id}, name: }}
  stores: {key: [id], fields: {id: {role: id}, town_id: {role: id}}}
  guests: {key: [id], fields: {id: {role: id}, town_id: {role: id}}}
  visits: {fields: {store_id: {role: id}, guest_id: {role: id}, spend: {role: measure}}}
joins:
  - {from: visits.store_id, to: stores.id}
  - {from: visits.guest_id, to: guests.id}
  - {from: stores.town_id, to: towns.id}
  - {from: guests.town_id, to: towns.id}
metrics: {takings: {expr: SUM(visits.spend)}}";
    let sql = "CREATE TABLE towns (id, name); INSERT INTO towns VALUES (1, 'Oslo'), (2, 'Kiel');
        CREATE TABLE stores AS SELECT 1 AS id, 1 AS town_id; CREATE TABLE guests AS SELECT 1 AS id, 2 AS town_id;
        CREATE TABLE visits AS SELECT 1 AS store_id, 1 AS guest_id, 5 AS spend";
    Fixture::new(project, sql).await.check_declined(&[("takings by town", "town")]).await;
    for (join, expected) in [("to: stores.id", "Oslo 5"), ("from: guests.town_id", "Kiel 5")] {
        let project = project.replace(join, &format!("{join}, preferred: true"));
        Fixture::new(&project, sql).await.check(&[("takings by town", expected)]).await;
    }
}
