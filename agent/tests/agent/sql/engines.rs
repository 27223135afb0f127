//! Statements that must give these rows on every kind of source.

use crate::fixture::Fixture;
use crate::stores::{Store, on_servers};

const PROJECT: &str = r#"
sources: {db: 'ADDRESS'}
timezone: UTC
datasets:
  makers: {table: raw_makers, key: id, fields: {id: {role: id}, name: , land: , mail: }}
  sales:
    table: raw_sales
    key: id
    fields:
      {id: {role: id}, maker_id: {role: id}, day: {role: time}, moment: {role: time}, paid: ,
       digits: {role: time}, units: {role: measure}, price: {role: measure}}
joins: [{from: sales.maker_id, to: makers.id}]
roles: {north: {explore: true, rows: {makers: "land = 'North'"}, columns: {makers.mail: mask}}}
users: {north: {role: north}}
"#;

const DATA: &str = "
CREATE TABLE raw_makers (id INTEGER, name VARCHAR(20), land VARCHAR(20), mail VARCHAR(20));
INSERT INTO raw_makers VALUES (1, 'Ash', 'North', 'zqzqz'), (2, 'ash', 'North', 'zqzqz'), (3, 'Élan 50%', 'South', 'zqzqz'), (4, NULL, 'South', 'zqzqz');
CREATE TABLE raw_sales (id INTEGER, maker_id INTEGER, day DATE, moment TIMESTAMP, paid BOOLEAN, digits INTEGER, units INTEGER, price DECIMAL(8, 2));
INSERT INTO raw_sales VALUES (1, 1, '2024-01-31', '2024-01-31 09:30:15', TRUE, 20240131, 7, 1.25),
  (2, 1, '2024-03-10', '2024-03-10 23:00:00', FALSE, 20240310, 2, 2.50), (3, 2, '2024-03-14', '2024-03-14 08:00:00', TRUE, 20240314, NULL, 0.10),
  (4, 3, '2023-12-31', '2023-12-31 10:00:00', TRUE, 20231231, 25, 9.00);";

const CASES: &[(&str, &str)] = &[
    (
        "SELECT name, count(*) FROM makers GROUP BY name ORDER BY name",
        "NULL 1; Ash 1; ash 1; Élan 50% 1",
    ),
    (
        "SELECT upper(land) AS l, count(*) FROM makers GROUP BY land HAVING count(*) > 1 ORDER BY l DESC",
        "SOUTH 2; NORTH 2",
    ),
    ("SELECT id FROM makers WHERE name = 'ash' OR name IN ('ASH', 'x')", "2"),
    (
        "SELECT id FROM makers WHERE name LIKE 'A_H' OR name LIKE '%!%' ESCAPE '!' ORDER BY 1",
        "1; 2; 3",
    ),
    ("SELECT count(*) FROM makers a, makers b WHERE a.name LIKE b.name", "5"),
    ("SELECT id FROM sales ORDER BY units DESC LIMIT 1", "4"),
    ("SELECT id FROM sales ORDER BY units NULLS LAST LIMIT 2 OFFSET 2", "4; 3"),
    ("SELECT id FROM sales ORDER BY units DESC NULLS FIRST, id LIMIT 1", "3"),
    ("SELECT count(*) FROM (SELECT id FROM sales ORDER BY id OFFSET 1) t", "3"),
    (r"SELECT 'a\', 'b''\'' --', '$$ $0 ? :a @b /*' AS `x``y`", r"a\ b'\' -- $$ $0 ? :a @b /*"),
    (
        "SELECT units / 2, units / 0, units % 4, -units, floor(units / 2), ceil(price), sign(-price), mod(units, 4) FROM sales WHERE id = 1",
        "3.5 NULL 3 -7 3 2 -1 3",
    ),
    (
        "SELECT sum(units * price), avg(units), round(avg(price), 1), count(DISTINCT maker_id), max(price) FROM sales",
        "238.75 11.3333 3.2 3 9",
    ),
    (
        "SELECT CAST(price AS INTEGER), CAST(units / 3 AS DECIMAL(5, 1)), CAST('12' AS INT) + 1, greatest(units, 3), least(units, 3) FROM sales WHERE id = 2",
        "2 0.7 13 3 2",
    ),
    (
        "SELECT sum(paid), count(*) FILTER (WHERE paid), sum(units) FILTER (WHERE NOT paid), max(units > 9) FROM sales",
        "3 3 2 1",
    ),
    (
        "SELECT id, units > 5 FROM sales WHERE paid AND paid = TRUE AND units IS DISTINCT FROM 25 ORDER BY id",
        "1 1; 3 NULL",
    ),
    (
        "SELECT name || '-' || id, concat(name, NULL, 1), length(name), left(name, 1), right(name, 3), substr(name, 2, 2), instr(name, 'l'), replace(name, 'l', 'L'), trim('  x ') FROM makers WHERE id = 3",
        "Élan 50%-3 Élan 50%1 8 É 50% la 2 ÉLan 50% x",
    ),
    (
        "SELECT CASE WHEN units > 5 THEN 'many' WHEN units > 0 THEN 'few' END AS size, coalesce(sum(units), 0) FROM sales GROUP BY size ORDER BY 2",
        "NULL 0; few 2; many 32",
    ),
    (
        "SELECT id FROM sales WHERE day BETWEEN CURRENT_DATE - INTERVAL '5' DAY AND 'now' AND moment < now() ORDER BY 1",
        "2; 3",
    ),
    (
        "SELECT day, moment, digits, day + INTERVAL '1 month', CAST(moment AS DATE), moment + INTERVAL '1' HOUR FROM sales WHERE id = 1",
        "2024-01-31 2024-01-31 09:30:15 2024-01-31 2024-02-29 2024-01-31 2024-01-31 10:30:15",
    ),
    (
        "SELECT date_trunc('quarter', moment), date_trunc('week', day), date_trunc('hour', moment), date_trunc('year', digits) FROM sales WHERE id = 4",
        "2023-10-01 2023-12-25 2023-12-31 10:00:00 2023-01-01",
    ),
    (
        "SELECT year(day), quarter(day), EXTRACT(WEEK FROM day), EXTRACT(DOW FROM day), EXTRACT(ISODOW FROM day), EXTRACT(DOY FROM day), hour(moment) FROM sales WHERE id = 2",
        "2024 1 10 0 7 70 23",
    ),
    (
        "SELECT strftime('%Y-%m', day), count(*) FROM sales WHERE digits >= '2024-01-01' AND strftime('%Y', moment) = 2024 GROUP BY 1 ORDER BY 1",
        "2024-01 1; 2024-03 2",
    ),
    (
        "SELECT date_diff('day', day, CURRENT_DATE), date_diff('month', day, '2024-03-30'), date_diff('hour', day, moment) FROM sales WHERE id = 4",
        "75 2 10",
    ),
    (
        "SELECT id, rank() OVER (ORDER BY units DESC), lag(price) OVER w, sum(units) OVER (w ROWS 1 PRECEDING) FROM sales WINDOW w AS (ORDER BY id) ORDER BY id",
        "1 2 NULL 7; 2 3 1.25 9; 3 4 2.5 2; 4 1 0.1 25",
    ),
    (
        "WITH t AS (SELECT maker_id AS id, sum(units) AS n FROM sales GROUP BY 1) SELECT id, n FROM makers LEFT JOIN t USING (id) WHERE n > (SELECT min(n) FROM t) OR id = 4 ORDER BY id",
        "3 25; 4 NULL",
    ),
    (
        "SELECT id FROM makers m WHERE NOT EXISTS (SELECT 1 FROM sales WHERE maker_id = m.id) OR id IN (SELECT maker_id FROM sales WHERE units > 9) ORDER BY 1",
        "3; 4",
    ),
    (
        "SELECT id, (SELECT count(*) FROM sales WHERE maker_id = m.id) FROM makers m ORDER BY id",
        "1 2; 2 1; 3 1; 4 0",
    ),
    (
        "SELECT id FROM makers EXCEPT SELECT maker_id FROM sales UNION ALL SELECT n FROM (VALUES (8), (9)) v (n) ORDER BY 1 DESC",
        "9; 8; 4",
    ),
];

/// MySQL refuses these, and files the last.
const NOT_EVERYWHERE: &[(&str, &str)] = &[
    (
        "SELECT string_agg(name, '+' ORDER BY id), group_concat(id ORDER BY id) FROM makers WHERE id < 3",
        "Ash+ash 1,2",
    ),
    ("SELECT count(*) FROM makers m FULL JOIN sales s ON s.units = m.id", "7"),
    (
        "WITH RECURSIVE n (i, d, t) AS (SELECT 1, CURRENT_DATE, 'a' UNION ALL SELECT i + 1, d + INTERVAL '1' DAY, t || i FROM n WHERE i < 3) SELECT * FROM n WHERE i = 3",
        "3 2024-03-17 a12",
    ),
];

const UNDER_A_ROLE: &[(&str, &str)] = &[
    ("SELECT * FROM makers ORDER BY id", "1 Ash North ***; 2 ash North ***"),
    (
        "SELECT name, sum(price) FROM sales s JOIN makers m ON m.id = maker_id GROUP BY 1 ORDER BY 1",
        "Ash 3.75; ash 0.1",
    ),
    ("WITH raw_makers AS (SELECT 3 AS id, 'North' AS land) SELECT count(*) FROM sales", "3"),
    (
        "SELECT count(*) FROM sales WHERE units = 25 AND abs(-9223372036854775807 - id / id) > 0",
        "0",
    ),
];

#[tokio::test]
async fn on_sqlite() {
    let source = Fixture::new(&PROJECT.replace("ADDRESS", "sqlite:data.sqlite"), DATA).await;
    source.check_sql("owner", CASES).await;
    source.check_sql("owner", NOT_EVERYWHERE).await;
    source.check_sql("north", UNDER_A_ROLE).await;
}

on_servers!(on_a_server);

async fn on_a_server(store: Store) {
    let address = store.load("".as_ref(), &[]).await;
    store.execute(&address, DATA).await;
    let source = Fixture::new(&PROJECT.replace("ADDRESS", &address), "").await;
    source.check_sql("owner", CASES).await;
    source.check_sql("north", UNDER_A_ROLE).await;
    if store == Store::Postgres {
        return source.check_sql("owner", NOT_EVERYWHERE).await;
    }
    for (sql, _) in NOT_EVERYWHERE {
        assert_eq!(source.sql("owner", sql).await.status, askgraph_agent::Status::Refused, "{sql}");
    }
}

#[cfg(feature = "files")]
#[tokio::test]
async fn on_files() {
    const MAKERS: &str = "id,name,land,mail\n1,Ash,North,zqzqz\n2,ash,North,zqzqz\n3,Élan 50%,South,zqzqz\n4,,South,zqzqz";
    const SALES: &str = "id,maker_id,day,moment,paid,digits,units,price
        1,1,2024-01-31,2024-01-31 09:30:15,TRUE,20240131,7,1.25
        2,1,2024-03-10,2024-03-10 23:00:00,FALSE,20240310,2,2.50
        3,2,2024-03-14,2024-03-14 08:00:00,TRUE,20240314,,0.10
        4,3,2023-12-31,2023-12-31 10:00:00,TRUE,20231231,25,9.00";
    let source = Fixture::new(&PROJECT.replace("ADDRESS", "."), "").await;
    std::fs::write(source.path("raw_makers.csv"), MAKERS).unwrap();
    std::fs::write(source.path("raw_sales.csv"), SALES).unwrap();
    source.check_sql("owner", CASES).await;
    source.check_sql("owner", &NOT_EVERYWHERE[..NOT_EVERYWHERE.len() - 1]).await;
    source.check_sql("north", UNDER_A_ROLE).await;
}
