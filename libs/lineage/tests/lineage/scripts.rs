use askgraph_lineage::Dialect::{Hive, MySql, Postgres};
use askgraph_lineage::{Lineage, Options, read_scripts};

use crate::support::{check, follow, lines};

#[test]
fn inserts_go_by_place_with_partitions_last() {
    check(
        Hive,
        "CREATE TABLE IF NOT EXISTS d (k BIGINT COMMENT '键;', m MAP<STRING,ARRAY<INT>>) COMMENT 'x'
           PARTITIONED BY (ds STRING, area STRING) STORED AS ORC LIFECYCLE 30;
         INSERT OVERWRITE TABLE d PARTITION (ds = '${bizdate}', area) SELECT id, tags, status FROM orders;
         INSERT INTO d PARTITION (ds = '1', area = 'x') (m) SELECT name FROM customers;
         INSERT INTO refunds SELECT id FROM orders",
        &[
            "d.k: orders.id", "d.m: orders.tags", "d.area: orders.status", "d.ds:",
            "d.m: customers.name", "d.ds:", "d.area:",
            "refunds.order_id: ?", "refunds.amount: ?", "q:5: 1 columns are given where 2 are wanted",
        ],
    );
}

#[test]
fn each_insert_of_a_multi_insert_is_a_step() {
    let sql = "WITH o AS (SELECT * FROM orders) FROM o
        INSERT OVERWRITE TABLE refunds SELECT id, sum(amount) WHERE status = 'back' GROUP BY id
        INSERT INTO TABLE t (tag) SELECT x LATERAL VIEW explode(tags) e AS x";
    check(
        Hive,
        sql,
        &["refunds.order_id: orders.id", "refunds.amount: ^orders.amount", "t.tag: ~orders.tags"],
    );
    let steps = follow(None, &[("q", sql)]).steps;
    assert_eq!(
        steps.iter().map(|it| (it.line, it.conditions.len())).collect::<Vec<_>>(),
        [(2, 1), (3, 0)]
    );
}

#[test]
fn updates_and_merges_write_columns() {
    check(
        Postgres,
        "UPDATE orders o SET amount = o.amount - r.amount FROM refunds r WHERE order_id = id",
        &["orders.amount: ~orders.amount ~refunds.amount"],
    );
    check(
        MySql,
        "UPDATE orders o JOIN customers c USING (customer_id) SET c.name = o.status",
        &["customers.name: orders.status"],
    );
    check(
        Postgres,
        "MERGE INTO refunds r USING orders o ON o.id = r.order_id WHEN MATCHED THEN UPDATE SET amount = o.amount * 2
         WHEN NOT MATCHED THEN INSERT VALUES (id, amount)",
        &["refunds.amount: ~orders.amount", "refunds.order_id: orders.id"],
    );
    for (dialect, upsert) in [
        (
            Postgres,
            "ON CONFLICT (order_id) DO UPDATE SET amount = refunds.amount + excluded.amount",
        ),
        (MySql, "ON DUPLICATE KEY UPDATE amount = refunds.amount + VALUES(amount)"),
    ] {
        let sql =
            format!("INSERT INTO refunds SELECT id, amount FROM orders WHERE id > 0 {upsert}");
        check(
            dialect,
            &sql,
            &["refunds.order_id: orders.id", "refunds.amount: ~orders.amount ~refunds.amount"],
        );
    }
}

#[test]
fn temporary_tables_are_seen_through_and_stay_in_their_script() {
    let one = "CREATE TEMP TABLE t AS SELECT id AS v FROM orders; INSERT INTO t SELECT order_id FROM refunds;
               SELECT v INTO a FROM t";
    let other = "CREATE TEMPORARY TABLE t (v text); INSERT INTO t SELECT name FROM customers; CREATE VIEW b (w) AS SELECT * FROM t";
    assert_eq!(
        lines(&follow(None, &[("1", one), ("2", other)])),
        ["a.v: orders.id refunds.order_id", "b.w: customers.name"]
    );
    check(
        Hive,
        "@t := SELECT id FROM orders; CREATE TABLE a LIFECYCLE 1 AS SELECT * FROM @t",
        &["a.id: orders.id"],
    );
}

#[test]
fn scripts_are_read_in_the_order_of_their_dependencies() {
    let files = [
        ("top", "CREATE MATERIALIZED VIEW top AS SELECT * FROM public.mid WITH NO DATA"),
        ("load", "INSERT INTO `mid` SELECT id, amount FROM orders"),
        ("more", "ALTER TABLE mid ADD COLUMN b INT, DROP COLUMN gone"),
        ("ddl", "CREATE TABLE mid (a INT, gone INT, PRIMARY KEY (a), KEY i (a)) ENGINE=InnoDB"),
    ];
    assert_eq!(
        lines(&follow(None, &files)),
        ["top.a: mid.a", "top.b: mid.b", "mid.a: orders.id", "mid.b: orders.amount"]
    );
}

#[test]
fn schemas_and_renames_name_the_tables() {
    check(
        Hive,
        "USE dw; CREATE TABLE t_new AS SELECT id FROM orders; ALTER TABLE t_new RENAME TO t",
        &["dw.t_new.id: orders.id", "dw.t.id: dw.t_new.id"],
    );
    check(
        Postgres,
        "CREATE TABLE dw.t (a int); SELECT a FROM t",
        &[
            "q.a: t.a",
            "q:1: t is taken as another table than dw.t; if they are one, name the default schema",
        ],
    );
}

#[test]
fn variables_and_full_width_signs_are_read() {
    check(
        Hive,
        "set hivevar:db=ods;\r\n-- it's；a comment\r\nSELECT　id，nvl（金额，‘无；’） AS 金额 /* ; */ FROM ${hivevar:db}.t_${a.b}；SELECT 1 AS x",
        &["q.id: ods.t_${a.b}.id", "q.金额: ~ods.t_${a.b}.金额", "q.x:"],
    );
}

#[test]
fn a_bad_statement_spoils_no_other() {
    let sql = "\\set x 1\nSELECT id\nFROM orders WHERE ) ;\nDO $$ BEGIN INSERT INTO a SELECT 1; END $$;\nSELECT name FROM customers;\nSELECT 'open";
    let lineage = follow(None, &[("q", sql)]);
    assert_eq!(lines(&lineage)[0], "q.name: customers.name");
    let lineage = follow(Some(Postgres), &[("q", sql)]);
    assert_eq!(lineage.problems.iter().map(|it| it.line).collect::<Vec<_>>(), [3, 4, 6]);
}

#[test]
fn a_forgotten_semicolon_hides_no_write() {
    check(
        Hive,
        "SET a = b\nINSERT INTO t SELECT 1",
        &["q:2: the statement cannot be parsed: Expected: ; before INSERT"],
    );
}

#[test]
fn views_are_read_as_mysql_dumps_them() {
    let dump = "/*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50013 DEFINER=`a`@`b` SQL SECURITY DEFINER */
        /*!50001 VIEW `v` AS select cast(`orders`.`id` as char(9) charset utf8mb4) AS `c` from `orders` */;";
    assert_eq!(lines(&follow(None, &[("q", dump)])), ["v.c: ~orders.id"]);
}

#[test]
fn no_cut_of_a_script_panics() {
    let sql = "CREATE TABLE a ( x MAP < INT , INT > , LIKE b ) PARTITIONED BY ( d INT ) AS ( SELECT 1 ) ; \
        ALTER TABLE a ADD COLUMNS ( y INT ) , CHANGE x z ; RENAME TABLE a TO b ; SET search_path TO a ; \
        FROM a LATERAL VIEW f ( x ) t AS p , q INSERT INTO b SELECT '\\ ${ $a$ 值' ; @a := SELECT 1 ; \
        MERGE INTO a USING ( b ) ON x WHEN MATCHED THEN DELETE";
    let words: Vec<_> = sql.split(' ').collect();
    for at in 0..words.len() {
        let without = [&words[..at], &words[at + 1..]].concat().join(" ");
        for dialect in [Hive, Postgres, MySql] {
            let lineage =
                follow(Some(dialect), &[("cut", &words[..at].join(" ")), ("without", &without)]);
            assert_eq!(lineage.report().len(), 2);
        }
    }
}

#[test]
fn files_are_read_as_people_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let utf16: Vec<_> =
        "\u{feff}SELECT a FROM t".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    for (name, bytes) in [
        ("a.SQL", &utf16[..]),
        ("b.sql", b"-- \xb6\xa9\xb5\xa5\nSELECT b FROM t;\nSELECT '\xb6\xa9'"),
        ("notes.txt", b"words"),
        ("sub/c.hql", b"\xef\xbb\xbfSELECT c FROM t"),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let (scripts, unread) = read_scripts(&[folder.path().into(), "missing.sql".into()], None);
    assert_eq!(unread.iter().map(|it| &it.file).collect::<Vec<_>>(), ["missing.sql"]);
    assert_eq!(
        lines(&Lineage::of(&scripts, &Options::default())),
        [
            "a.SQL.a: t.a",
            "b.sql.b: t.b",
            "sub/c.hql.c: t.c",
            "b.sql:3: this is not UTF-8 text; save it as UTF-8"
        ]
    );
}
