//! What a column's cells are read as.

use crate::place::{Place, assert_says, total};

async fn column(cells: &[&str], options: &str) -> String {
    let rows: String = cells.iter().map(|cell| format!("x;{cell}\n")).collect();
    let place = Place::new();
    place.write("t.csv", format!("name;value\n{rows}"));
    place.select(&format!("t.csv{options}"), "SELECT value FROM t").await
}

#[tokio::test]
async fn numbers_are_exact_however_they_are_written() {
    let columns: [(&[&str], &str); 12] = [
        (&["1,204.50", "(15)", "7-", "−0.25", "+3", ".5"], "1204.5 / -15 / -7 / -0.25 / 3 / 0.5"),
        (&["1.204,5 €", "-3 €", "0,1"], "1204.5 / -3 / 0.1"),
        (&["1\u{a0}204,5", "12 345 678"], "1204.5 / 12345678"),
        (&["$1,200.00", "-$5", "($2.50)", "$-1"], "1200 / -5 / -2.5 / -1"),
        (&["12,34,567.5", "1'000"], "1234567.5 / 1000"),
        (&["12%", "0.5 %", "0"], "0.12 / 0.005 / 0"),
        (&["１２０元", "3"], "120 / 3"),
        (&["1.2045E+03", "5e-2"], "1204.5 / 0.05"),
        (&["12.0", "n/a", "#DIV/0!", "-", "NaN", "3"], "12 / NULL / NULL / NULL / NULL / 3"),
        (&["12345678901234567.89", "0.01"], "12345678901234567.89 / 0.01"),
        (&["0.30000000000000004", "1"], "0.30000000000000004f / 1f"),
        (&["TRUE", "false"], "1 / 0"),
    ];
    for (cells, expected) in columns {
        assert_eq!(column(cells, "").await, expected);
    }
}

#[tokio::test]
async fn codes_and_mixed_units_stay_text() {
    let columns: [&[&str]; 8] = [
        &["12", "007"],
        &["110101199003070011", "1"],
        &["+8613800000000", "+8613900000000"],
        &["$5", "€6"],
        &["12%", "15"],
        &["1.2.10", "1.3.11"],
        &["5", "6", "about 7"],
        &["NA", "EU"],
    ];
    for cells in columns {
        assert_eq!(column(cells, "").await, format!("'{}'", cells.join("' / '")));
    }
    assert_eq!(column(&["=\"007\"", "Cafe\u{301}\u{a0}Lune"], "").await, "'007' / 'Café Lune'");
}

#[tokio::test]
async fn dates_are_read_in_any_spelling() {
    let days = [
        ["2024-03-05", "2024-12-31"],
        ["2024/3/5", "2024/12/31"],
        ["05/03/2024", "31/12/2024"],
        ["3/5/24", "12/31/24"],
        ["05.03.2024", "2024-12-31"],
        ["5 Mar 2024", "31-DEC-24"],
        ["March 5th, 2024", "Dec. 31, 2024"],
        ["2024年3月5日", "2024年12月31日"],
    ];
    for cells in days {
        assert_eq!(column(&cells, "").await, "'2024-03-05' / '2024-12-31'");
    }
    assert_eq!(
        column(&["3/25/2024 12:05 AM", "3/25/2024 1:05:09.5 PM", "3/26/2024"], "").await,
        "'2024-03-25 00:05:00' / '2024-03-25 13:05:09.5' / '2024-03-26 00:00:00'"
    );
    assert_eq!(
        column(&["2024-03-05T23:30:00Z", "2024-03-05 01:00:00-05:00"], "").await,
        "'2024-03-06 07:30:00' / '2024-03-05 14:00:00'"
    );
    assert_eq!(column(&["2024-02-30", "2024-03-01"], "").await, "'2024-02-30' / '2024-03-01'");
    assert_eq!(
        crate::place::csv("OrderDate,Amount\n45356,45356\n").await,
        "t(OrderDate, Amount): '2024-03-05', 45356"
    );
}

#[tokio::test]
async fn a_column_with_two_meanings_says_how_to_settle_it() {
    let days = ["01/01/2024", "05/03/2024"];
    let parts =
        ["ambiguous", "date in line 3 of t.csv", "`?dates=day-first` or `?dates=month-first`"];
    assert_says(&column(&days, "").await, &parts);
    assert_eq!(column(&days, "?dates=day-first").await, "'2024-01-01' / '2024-03-05'");
    assert_eq!(column(&days, "?dates=month-first").await, "'2024-01-01' / '2024-05-03'");
    assert_says(&column(&["1.234", "5"], "").await, &["number in line 2", "?decimal=comma"]);
    assert_eq!(column(&["1.234", "5"], "?decimal=comma").await, "1234 / 5");

    let place = Place::new();
    place.write("t.csv", "day;units;price\n05/03/2024;1.234;0,5\n");
    assert_eq!(place.select("t.csv", "SELECT units, price FROM t").await, "1234, 0.5");
    place.write("t.csv", "ordered,shipped\n05/03/2024,25/03/2024\n");
    assert_eq!(place.select("t.csv", "SELECT ordered FROM t").await, "'2024-03-05'");
}

#[tokio::test]
async fn dots_that_may_mark_thousands_are_not_taken_for_decimals() {
    let read = async |text: &str, options: &str| {
        let sql = "SELECT SUM(n) FROM t";
        Place::new().write("t.csv", text).select(&format!("t.csv{options}"), sql).await
    };
    assert_eq!(read("a,n\nx,1.200 €\ny,2.500 €\nz,950 €\n", "").await, "4650");
    for (text, sum) in
        [("a\tn\nx\t1.200\ny\t2.500\nz\t950\n", "4650"), ("a,n\nx,R$ 1.200\ny,R$ 2.500\n", "3700")]
    {
        assert_says(&read(text, "").await, &["line 2", "`?decimal=comma`"]);
        assert_eq!(read(text, "?decimal=comma").await, sum);
    }
    assert_says(&total("a,amount\nx,1.200\ny,2.500\n", "").await, &["`?decimal=comma`"]);
    for (text, sum) in [
        ("a,n\nx,1.200\ny,2.534\n", "3.734"),
        ("a,n\nx,$3.459\ny,$3.5\n", "6.959"),
        ("a,n,m\nx,1.125,0.5\ny,3,1\n", "4.125"),
        ("a,n\nx,\"$1,200\"\ny,$950\n", "2150"),
    ] {
        assert_eq!(read(text, "").await, sum);
    }
}
