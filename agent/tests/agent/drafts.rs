//! A bare database answers questions, and its draft says what was decided.

use askgraph_agent::{ProjectChoice, Question, Reply, Status, draft_project};

use crate::fixture::{Fixture, rows};

const CLUB: &str = "
    CREATE TABLE tblMembers (MemberID INTEGER, FirstName, LastName, hometown, is_active, password_hash,
                             date_of_birth, joined_at, updated_at);
    INSERT INTO tblMembers VALUES
        (1, 'Ann', 'Ash', 'Oslo', 1, 'x', '1990-01-01', '2023-05-01', '2024-01-01'),
        (2, 'Bo', 'Birch', 'Bergen', 0, 'y', '1991-01-01', '2024-02-01', '2024-01-01');
    CREATE TABLE fees (fee_no TEXT PRIMARY KEY, member_id, paid_on, fee_amt TEXT, channel);
    INSERT INTO fees VALUES ('a', 1, '25/01/2024', '$1,200', 'web'), ('b', 1, '3/2/2024', '$30', 'web '),
                            ('c', 2, '04/02/2024', 'n/a', 'desk'), ('d', 2, '05/02/2024', '$10', 'desk');
    CREATE VIEW fees_by_member AS SELECT member_id, COUNT(*) AS fees FROM fees GROUP BY 1";

/// The fixture's project file is the draft of its database, and passes the check.
pub async fn drafted(sql: &str) -> (Fixture, String) {
    let fixture = Fixture::new("", sql).await;
    let text = draft_project(fixture.path("data.sqlite").to_str().unwrap()).await.unwrap();
    std::fs::write(fixture.path("askgraph.yaml"), &text).unwrap();
    let report = fixture.agent.check(&ProjectChoice::File(fixture.path("askgraph.yaml"))).await;
    assert!(report.as_ref().is_ok_and(|report| report.ok), "{report:?}\n{text}");
    (fixture, text)
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    let missing: Vec<_> = parts.iter().filter(|part| !text.contains(**part)).collect();
    assert!(missing.is_empty(), "{missing:#?}\n{text}");
}

async fn ask_the_data(fixture: &Fixture, text: &str) -> Reply {
    let data = ProjectChoice::Data(fixture.path("data.sqlite").to_str().unwrap().into());
    let question = Question { text: text.into(), ..Question::default() };
    fixture.agent.ask(&data, question, false).await.unwrap().reply().await
}

#[tokio::test]
async fn names_joins_dates_and_numbers_need_no_set_up() {
    let (club, text) = drafted(CLUB).await;
    club.check(&[
        ("how many members", "2"),
        ("how many members in 2024", "1"),
        ("how many active members", "1"),
        ("total fee amount by member", "Ann Ash 1230; Bo Birch 10"),
        ("total fee amount by hometown in February 2024", "Oslo 30; Bergen 10"),
        ("total fee amount by channel", "web 1230; desk 10"),
        ("average fee amount for Bergen", "10"),
    ])
    .await;
    assert_holds(
        &text,
        &["password_hash is left out", "fees_by_member is left out", "names: [member"],
    );
}

#[tokio::test]
async fn identifiers_are_spelled_out() {
    let (_, text) = drafted(
        "CREATE TABLE part (p_partkey INTEGER PRIMARY KEY, p_name, p_unitprice REAL, p_weight_kg REAL);
         CREATE TABLE OrderLines (custNo INT, qty INT, shipDt DATE, membership, no_show, zip INT, numvisits INT, LName);
         CREATE TABLE 订单表 (订单编号 INTEGER, 下单日期 DATE, \"金额(元)\" REAL)",
    )
    .await;
    assert_holds(
        &text,
        &[
            "unit_price: {column: p_unitprice, role: measure, names: [price",
            "weight_kg: {column: p_weight_kg, role: measure, unit: kg, names: [weight]",
            "customer_number: {column: custNo, names",
            "quantity: {column: qty, role: measure",
            "ship_date: {column: shipDt, role: time",
            " membership: {}",
            " no_show: {}",
            " zip: {names",
            "number of visits",
            "last_name: {column: LName",
            "  订单:\n    table: 订单表",
            "key: [订单编号]\n    time: 下单日期",
        ],
    );
}

#[tokio::test]
async fn a_join_needs_the_data_to_bear_it_out() {
    let (_, text) = drafted(
        "CREATE TABLE towns (town_id, name); INSERT INTO towns VALUES (1, 'a'), (1, 'b');
         CREATE TABLE brands (id INTEGER PRIMARY KEY, name); INSERT INTO brands VALUES (1, 'c');
         CREATE TABLE shelves (aisle, bay, name, PRIMARY KEY (aisle, bay)); INSERT INTO shelves VALUES (1, 2, 'd');
         CREATE TABLE items (id INTEGER PRIMARY KEY, town_id, brand_id, aisle, bay, num_brands, rival_brands);
         INSERT INTO items VALUES (1, 1, 77, 1, 2, 1, 1);
         CREATE TABLE vans (id INTEGER PRIMARY KEY, town_id REFERENCES towns (town_id));",
    )
    .await;
    assert_eq!(text.matches("- {from").count(), 1, "{text}");
    assert_holds(
        &text,
        &[
            "to: [shelves.aisle, shelves.bay]",
            "vans.town_id is not joined to towns: the values repeat",
        ],
    );
}

#[tokio::test]
async fn each_role_of_a_table_is_a_dataset() {
    let (fleet, _) = drafted(
        "CREATE TABLE ports (code TEXT PRIMARY KEY, name); INSERT INTO ports VALUES ('O', 'Oslo'), ('K', 'Kiel');
         CREATE TABLE crew (id INTEGER PRIMARY KEY, name, manager_id);
         INSERT INTO crew VALUES (1, 'Ann', NULL), (2, 'Bo', 1), (3, 'Cy', 1);
         CREATE TABLE voyages (id INTEGER PRIMARY KEY, origin_port, dest_port, cargo REAL);
         INSERT INTO voyages VALUES (1, ' O', 'K', 5), (2, ' O', 'K', 6), (3, ' K', 'O', 1);
         CREATE TABLE contacts (sailor_id REFERENCES crew, contact_id REFERENCES crew);
         INSERT INTO contacts VALUES (2, 1), (2, 3);",
    )
    .await;
    fleet
        .check(&[
            ("total cargo by origin", "Oslo 11; Kiel 1"),
            ("total cargo by destination", "Kiel 11; Oslo 1"),
            ("how many managers", "1"),
            ("how many contacts by sailor", "Bo 2"),
        ])
        .await;
}

#[tokio::test]
async fn rows_of_totals_are_not_counted_twice() {
    let details =
        "('East', 'tea', 100), ('East', 'rice', 20), ('West', 'tea', 300), ('West', 'rice', 4)";
    for totals in [
        "('Total', NULL, 424)",
        "('East', 'Subtotal', 120), ('West', 'Subtotal', 304), ('Grand total', '', 424)",
        "('East', 'All', 120), ('West', 'All', 304), ('All', 'All', 424)",
        "('East', NULL, 120), ('West', NULL, 304), (NULL, NULL, 424)",
        "('East', '小计', 120), ('West', '小计', 304), ('合 计', NULL, 424)",
    ] {
        let sql = format!(
            "CREATE TABLE report (region, product, sales); INSERT INTO report VALUES {details}, {totals}"
        );
        let (report, text) = drafted(&sql).await;
        assert_eq!(rows(&report.ask("total sales").await), "424", "{text}");
    }
}

#[tokio::test]
async fn a_total_is_found_outside_the_sample() {
    let (report, _) = drafted(
        "CREATE TABLE report AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5001)
         SELECT IIF(i = 2640, 'Total', 'Town ' || i) AS town, IIF(i = 2640, 10000, 2) AS sales FROM n",
    )
    .await;
    report.check(&[("total sales", "10000")]).await;
}

#[tokio::test]
async fn what_only_looks_like_a_total_or_a_date_is_asked_about() {
    let (fuel, text) = drafted(
        "CREATE TABLE fuel (brand, day, sales);
         INSERT INTO fuel VALUES ('Total', '01/02/2024', 7), ('Acme', '03/04/2024', 90), ('Bolt', '03/05/2024', 5)",
    )
    .await;
    fuel.check(&[("total sales", "102")]).await;
    assert_holds(&text, &["Is 'Total' in brand a total of other rows?", "Month or day first?"]);
}

#[tokio::test]
async fn daily_balances_do_not_add_up() {
    let (bank, _) = drafted(
        "CREATE TABLE daily_accounts (day DATE, account, balance REAL);
         INSERT INTO daily_accounts VALUES ('2024-01-01', 'a', 5), ('2024-01-02', 'a', 6), ('2024-01-02', 'b', 1)",
    )
    .await;
    bank.check(&[("total balance", "7")]).await;
}

#[tokio::test]
async fn any_name_makes_a_valid_file() {
    drafted(
        r#"CREATE TABLE "a.b: #c" ("select" TEXT, "x""y" TEXT, "" INT, "no" INT, "A B", a_b, "${HOME}", "1", "日期");
           INSERT INTO "a.b: #c" VALUES ('1', '2', 3, 4, 'it''s', x'00', 1e999, '', '2024年3月5日');
           CREATE TABLE "null" ("true" PRIMARY KEY, rowid) WITHOUT ROWID;
           CREATE VIEW broken AS SELECT * FROM gone"#,
    )
    .await;
}

#[tokio::test]
async fn a_run_on_bare_data_resumes_after_a_restart_and_replays_without_it() {
    let club = Fixture::new("", CLUB).await;
    let asked = ask_the_data(&club, "how many members in Bergn").await;
    assert!(asked.status == Status::NeedsInput && !asked.options.is_empty(), "{}", asked.answer);
    let club = club.restarted().await;
    let answered = club.pick(&asked, &asked.options[0].id).await;
    assert_eq!(rows(&answered), "1");

    std::fs::remove_file(club.path("data.sqlite")).unwrap();
    std::fs::remove_dir_all(club.path("home/drafts")).unwrap();
    let replay = club.restarted().await.stored(&answered).await.replay().await.unwrap();
    assert_eq!((replay.diverged_at, replay.data_hash), (None, answered.data_hash));
}

#[tokio::test]
async fn a_draft_is_kept_until_the_data_changes() {
    let club = Fixture::new("", CLUB).await;
    let written = |club: &Fixture| {
        let files = club.path("home/drafts").read_dir().unwrap();
        files.map(|file| file.unwrap().metadata().unwrap().modified().unwrap()).max()
    };
    club.settle();
    ask_the_data(&club, "how many members").await;
    let (first, club) = (written(&club), club.restarted().await);
    assert_eq!(rows(&ask_the_data(&club, "how many members").await), "2");
    assert_eq!(written(&club), first);

    club.execute("CREATE TABLE courts (name); INSERT INTO courts VALUES ('clay')").await;
    club.settle();
    assert_eq!(rows(&ask_the_data(&club.restarted().await, "how many courts").await), "1");
}

#[tokio::test]
async fn a_total_is_a_count_only_of_things() {
    let (fixture, _) = drafted(
        "CREATE TABLE sales (id INTEGER PRIMARY KEY, region, hours, fee, amount);
         INSERT INTO sales VALUES (1, 'East', '30:00:00', 'free', 100), (2, 'East', '02:30:00', 'usual', 200),
                                  (3, 'West', '01:00:00', 'usual', 50);
         CREATE TABLE goals (id INTEGER PRIMARY KEY, amount);
         INSERT INTO goals VALUES (1, 900);
         CREATE TABLE minutes (id INTEGER PRIMARY KEY, minutes);
         INSERT INTO minutes VALUES (1, '1:30')",
    )
    .await;
    fixture
        .check(&[("total regions", "2"), ("total goals", "1"), ("total number of sales", "3")])
        .await;
    let sums = ["total hours", "total minutes", "total fees", "total region", "sum of regions"];
    for question in sums {
        let answer = fixture.ask(question).await.answer;
        assert!(answer.contains("not stored as numbers"), "{question}: {answer}");
    }
    for question in ["total amount of sales", "amount of sales", "sum of sales", "total sales"] {
        for (option, expected) in [("1", "350"), ("2", "3")] {
            let asked = fixture.ask(question).await;
            assert_eq!(asked.status, Status::NeedsInput, "{question}: {}", asked.answer);
            assert_eq!(rows(&fixture.pick(&asked, option).await), expected);
        }
    }
}

#[tokio::test]
async fn a_column_that_is_named_like_its_table_is_not_taken_for_a_count() {
    let (fixture, _) = drafted(
        "CREATE TABLE rents (id INTEGER PRIMARY KEY, hall, rent);
         INSERT INTO rents VALUES (1, 'North', 12.5), (2, 'North', 7.5)",
    )
    .await;
    fixture.check(&[("how many rents", "2"), ("total number of rents", "2")]).await;
    for question in ["total rent", "rent by hall", "rents by hall"] {
        for (option, expected) in [("1", "20"), ("2", "2")] {
            let asked = fixture.ask(question).await;
            assert_eq!(asked.status, Status::NeedsInput, "{question}: {}", asked.answer);
            let picked = rows(&fixture.pick(&asked, option).await);
            assert!(picked.ends_with(expected), "{question}: {picked}");
        }
    }
}
