use crate::place::{Place, assert_says};

#[tokio::test]
async fn parts_are_one_table_and_other_files_are_their_own() {
    let place = Place::new();
    place.write("Sales 2024-01.csv", "Day,Amount\n02/01/2024,1\nTotal,1\n");
    place.write("Sales 2024-02.csv", "amount;note;day\n2,5;x;25/02/2024\n".replace(',', "."));
    place.write("budget.csv", "id,name\n1,a\n").write("actual.tsv", "id\tname\n2\tb\n");
    place.write("budget (1).csv", "id,name\n1,a\n");
    for skipped in ["~$Sales 2024-03.xlsx", ".hidden.csv", ".git/x.csv", "_SUCCESS", "read me.md"] {
        place.write(skipped, "junk");
    }
    assert_eq!(place.select("", "SELECT amount FROM \"sales 2024-02\"").await, "2.5");
    assert_eq!(
        place.read("").await,
        "Sales(amount, note, day, source_file): 1, NULL, '2024-01-02', 'Sales 2024-01.csv' / \
         2.5, 'x', '2024-02-25', 'Sales 2024-02.csv'\n\
         actual(id, name): 2, 'b'\nbudget (1)(id, name): 1, 'a'\nbudget(id, name): 1, 'a'"
    );
}

#[tokio::test]
async fn names_and_columns_decide_what_is_combined() {
    let tables = |files: &'static [(&str, &str)], options: &'static str| async move {
        let place = Place::new();
        for (name, header) in files {
            place.write(name, format!("{header}\nx,1\n"));
        }
        let tables = place.files(options).unwrap().tables().await.unwrap().into_iter().flatten();
        tables.map(|it| format!("{} {}", it.name(), it.row_count())).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(tables(&[("jan.csv", "a,b"), ("February.csv", "a,b")], "").await, "shop 2");
    assert_eq!(tables(&[("订单1月.csv", "a,b"), ("订单十二月.csv", "a,b")], "").await, "订单 2");
    assert_eq!(
        tables(&[("2023/pay_q4.csv", "a,b"), ("2024/pay_q1.csv", "a,b")], "").await,
        "pay 2"
    );
    assert_eq!(tables(&[("t1.csv", "a,b"), ("t2.csv", "c,d")], "").await, "t1 1, t2 1");
    assert_eq!(
        tables(&[("pay_v1.csv", "a,b"), ("pay_v2.csv", "a,b")], "").await,
        "pay_v1 1, pay_v2 1"
    );
    assert_eq!(tables(&[("east.csv", "a,b"), ("west.csv", "a,b")], "?combine=all").await, "shop 2");
    assert_eq!(
        tables(&[("m1.csv", "a,b"), ("m2.csv", "a,b")], "?combine=none").await,
        "m1 1, m2 1"
    );
}

#[tokio::test]
async fn one_bad_file_fails_only_its_own_table() {
    let place = Place::new();
    place.write("good.csv", "a\n1\n").write("bad.csv", "a,b\n\"x,1\n");
    assert_eq!(place.select("", "SELECT a FROM good").await, "1");
    assert_says(&place.select("", "SELECT a FROM bad").await, &["bad.csv cannot be read"]);
    assert_says(&place.write("_delta_log/0.json", "{}").read("").await, &["Delta"]);
}

#[tokio::test]
async fn a_change_is_seen_at_once_and_leaves_no_old_copy() {
    let place = Place::new();
    let copies = || {
        std::fs::read_dir(place.copies()).unwrap().flatten().map(|it| it.path()).collect::<Vec<_>>()
    };
    for digit in 1..4 {
        let files = place
            .write("t.csv", format!("a\n{}", format!("{digit}\n").repeat(20_000)))
            .files("t.csv")
            .unwrap();
        for _ in 0..2 {
            assert_eq!(
                place.select("t.csv", "SELECT SUM(a) FROM t").await,
                (digit * 20_000).to_string()
            );
        }
        assert!(files.is_current());
        place.write("t.csv", format!("a\n{}", "9\n".repeat(20_000)));
        assert!(!files.is_current());
        assert_eq!(copies().len(), 1);
    }
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&copies()[0].metadata().unwrap().permissions())
            & 0o77,
        0
    );

    assert_eq!(place.select("t.csv", "SELECT SUM(a) FROM t").await, "180000");
    std::fs::write(copies()[0].join("0.table"), "cut").unwrap();
    assert_eq!(place.select("t.csv", "SELECT SUM(a) FROM t").await, "180000");
    std::fs::rename(place.path("t.csv"), place.path("u.csv")).unwrap();
    assert_eq!(place.select("u.csv", "SELECT SUM(a) FROM u").await, "180000");
    assert_eq!(copies().len(), 1);
}
