//! Each server's own column types, and what a draft makes of its schema.

use askgraph_agent::{ProjectChoice, draft_project};

use super::Loaded;
use crate::fixture::{Fixture, rows};
use crate::stores::{Store, on_servers};

on_servers!(
    every_common_type_is_read,
    floats_keep_their_digits_and_nan_is_null,
    a_draft_has_the_schemas_keys_and_comments
);

/// A type, a literal of it, and the cell that it gives.
const POSTGRES: &[(&str, &str, &str)] = &[
    ("smallint", "-7", "-7"),
    ("bigint", "9223372036854775807", "9223372036854775807"),
    ("numeric(38)", "1e37", "10000000000000000000000000000000000000"),
    ("real", "0.1", "0.1"),
    ("money", "1234.5", "1234.5"),
    ("positive", "1.50", "1.5"),
    ("char(5)", "'ab'", "ab"),
    ("mood", "'glad'", "glad"),
    ("uuid", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
    ("bytea", "'\\x00ff'", "00ff"),
    ("json", "'{\"a\": 1}'", "{\"a\": 1}"),
    ("integer[]", "'{1,2}'", "{1,2}"),
    ("time", "'09:30'", "09:30:00"),
    ("interval", "'2 days'", "2 days"),
    ("timestamptz", "'2024-03-05 20:00:00.5Z'", "2024-03-06 04:00:00.5"),
];
const MYSQL: &[(&str, &str, &str)] = &[
    ("tinyint(1)", "2", "2"),
    ("bigint unsigned", "18446744073709551615", "18446744073709551615"),
    ("int(5) zerofill", "42", "42"),
    (
        "decimal(38)",
        "10000000000000000000000000000000000000",
        "10000000000000000000000000000000000000",
    ),
    ("float", "0.1", "0.1"),
    ("bit(1)", "b'1'", "1"),
    ("year", "2024", "2024"),
    ("char(5)", "'ab'", "ab"),
    ("varchar(5) CHARACTER SET latin1", "'é'", "é"),
    ("varchar(5) CHARACTER SET gbk", "'华东'", "华东"),
    ("varchar(5) COLLATE utf8mb4_bin", "'😀'", "😀"),
    ("longtext", "'long'", "long"),
    ("enum('sad', 'glad')", "'glad'", "glad"),
    ("set('a', 'b')", "'a,b'", "a,b"),
    ("binary(2)", "x'00ff'", "00ff"),
    ("json", "'{\"a\": 1}'", "{\"a\": 1}"),
    ("time", "'09:30'", "09:30:00"),
    ("datetime(6)", "'2024-03-05 20:00:00.5'", "2024-03-05 20:00:00.5"),
    ("timestamp NULL", "'2024-03-05 20:00:00'", "2024-03-06 04:00:00"),
];

async fn every_common_type_is_read(store: Store) {
    let (types, mut sql) = match store {
        Store::Postgres => (
            POSTGRES,
            "CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN positive AS numeric;"
                .to_owned(),
        ),
        _ => (MYSQL, String::new()),
    };
    let mut project = "sources: {db: 'ADDRESS'}\ntimezone: Asia/Shanghai\ndatasets:\n".to_owned();
    let name = |at: usize| format!("kind{}", char::from(b'a' + at as u8));
    for (at, (kind, literal, _)) in types.iter().enumerate() {
        let name = name(at);
        sql += &format!(
            "CREATE TABLE {name} (v {kind}); INSERT INTO {name} VALUES ({literal}), ({literal}), (NULL);"
        );
        project += &format!("  {name}: {{fields: {{{name}tag: {{column: v}}}}}}\n");
    }
    let loaded = Loaded::new(store, &project, "").await;
    store.execute(&loaded.address, &sql).await;
    for (at, (kind, _, expected)) in types.iter().enumerate() {
        let reply = loaded.ask(&format!("how many {0} by {0}tag", name(at))).await;
        let cells: Vec<_> = reply.rows.concat().iter().map(ToString::to_string).collect();
        assert_eq!(cells, [*expected, "2", "NULL", "1"], "{kind}: {}", reply.answer);
    }
}

async fn floats_keep_their_digits_and_nan_is_null(store: Store) {
    let project = "sources: {db: 'ADDRESS'}\ndatasets:\n  parts: {fields: \
        {mass: {role: measure}, height: {role: measure}, price: {role: measure}}}";
    let loaded = Loaded::new(store, project, "").await;
    let (single, odd) = match store {
        Store::Postgres => ("real", ", ('NaN', 'NaN', 'NaN'), ('Infinity', '-Infinity', NULL)"),
        _ => ("float", ""),
    };
    let sql = format!(
        "CREATE TABLE parts (mass {single}, height double precision, price decimal(9, 2));
         INSERT INTO parts VALUES (12345.67, 1, 1.5), (123456.75, 2, 2.5), (1234567, 3, 5), (0, 4, 7){odd}"
    );
    store.execute(&loaded.address, &sql).await;
    loaded
        .check(&[
            ("total mass", "1370369.42"),
            ("maximum mass", "1234567"),
            ("total height", "10"),
            ("average price", "4"),
            ("how many parts with price over 3", "2"),
        ])
        .await;
}

async fn a_draft_has_the_schemas_keys_and_comments(store: Store) {
    let tables = r#"
        CREATE TABLE "Staff" ("No" integer PRIMARY KEY, "Name" varchar(20), "ReportsTo" integer,
          FOREIGN KEY ("ReportsTo") REFERENCES "Staff" ("No"));
        INSERT INTO "Staff" VALUES (1, 'Ada', NULL), (2, 'Bo', 1);
        CREATE TABLE deals (id integer PRIMARY KEY, closer integer, je decimal(9, 2) COMMENT_HERE,
          won boolean, FOREIGN KEY (closer) REFERENCES "Staff" ("No"));
        INSERT INTO deals VALUES (1, 1, 10.5, true), (2, 2, 20.25, false), (3, 2, 1, true);
        CREATE VIEW fares AS SELECT 4.5 AS toll;"#;
    let sql = match store {
        Store::Postgres => format!(
            "CREATE SCHEMA crm; SET search_path = crm; {} COMMENT ON COLUMN deals.je IS '成交额（元）';",
            tables.replace("COMMENT_HERE", "")
        ),
        _ => tables.replace('"', "`").replace("COMMENT_HERE", "COMMENT '成交额（元）'"),
    };
    let address = Loaded::new(store, "", "").await.address;
    store.execute(&address, &sql).await;
    let text = draft_project(&address).await.unwrap();
    let password = address.split([':', '@']).nth(2).unwrap();
    assert!(!text.contains(password) && text.contains("description: \"成交额（元）\""), "{text}");

    let drafted = Fixture::new(&text.replace("${ASKGRAPH_DB_PASSWORD}", password), "").await;
    let report =
        drafted.agent.check(&ProjectChoice::File(drafted.path("askgraph.yaml"))).await.unwrap();
    assert!(report.ok, "{:#?}\n{text}", report.findings);
    for (question, expected) in [
        ("总成交额", "31.75"),
        ("how many deals by staff", "Bo 2; Ada 1"),
        ("how many managers", "1"),
        ("highest toll", "4.5"),
        ("how many deals by won", "1 2; 0 1"),
    ] {
        assert_eq!(rows(&drafted.ask(question).await), expected, "{question}\n{text}");
    }
}
