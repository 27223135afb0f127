//! Parts of a table that are not alike, or that hold the same rows.

use rust_xlsxwriter::Workbook;

use crate::place::{Place, assert_says};

fn folder(files: &[(&str, &str)]) -> Place {
    let place = Place::new();
    for (name, text) in files {
        place.write(name, text);
    }
    place
}

async fn total(files: &[(&str, &str)], options: &str) -> String {
    let table = files[0].0.split('_').next().unwrap();
    folder(files).select(options, &format!("SELECT SUM(amount) FROM {table}")).await
}

#[tokio::test]
async fn each_part_has_its_own_decimal_mark() {
    let with = |second| [("s_01.csv", "region;amount\nEast;1,5\nEast;2,5\n"), ("s_02.csv", second)];
    for options in ["", "?decimal=point"] {
        let commas = with("region,amount\nWest,\"1,200\"\nWest,\"2,300\"\n");
        assert_eq!(total(&commas, options).await, "3504");
    }
    assert_eq!(total(&with("region,amount\nWest,0.25\n"), "").await, "4.25");
    assert_eq!(total(&with("region;amount\nWest;1.200\n"), "").await, "1204");
    assert_says(
        &total(&with("region\tamount\nWest\t1,200\n"), "").await,
        &["ambiguous", "s_02.csv"],
    );
}

#[tokio::test]
async fn a_part_takes_the_others_order_of_day_and_month_only_where_nothing_speaks_against_it() {
    let last = async |name, text: &str, options| {
        let place = folder(&[("s_2024-01.csv", "day,amount\n25/01/2024,1\n"), (name, text)]);
        place.select(options, "SELECT MAX(day) FROM s").await
    };
    let february = "s_2024-02.csv";
    assert_eq!(last(february, "day,amount\n02/25/2024,2\n", "").await, "'2024-02-25'");
    assert_eq!(
        last(february, "day,amount\n03/02/2024,2\n05/02/2024,2\n", "").await,
        "'2024-02-05'"
    );
    assert_eq!(last("s_2024-02-03.csv", "day,amount\n03/02/2024,2\n", "").await, "'2024-02-03'");
    for (name, text) in [
        (february, "day,amount\n02/05/2024,2\n"),
        ("s_77.csv", "day,amount\n02/03/2024,2\n02/05/2024,2\n"),
        ("s_77.csv", "day;amount\n02/05/2024;2\n"),
    ] {
        assert_says(&last(name, text, "").await, &["ambiguous", name]);
        assert_eq!(last(name, text, "?dates=month-first").await, "'2024-02-05'");
    }
}

#[tokio::test]
async fn a_renamed_column_stops_its_own_questions_and_an_added_one_stops_none() {
    let with = |second| [("s_01.csv", "region,units,amount\nEast,1,100\n"), ("s_02.csv", second)];
    for renamed in ["region,units,Amount (USD)\nEast,2,200\n", "region,units,net\nEast,2,200\n"] {
        let files = with(renamed);
        assert_says(&total(&files, "").await, &["`amount` of s_01.csv is missing from s_02.csv"]);
        assert_eq!(folder(&files).select("", "SELECT SUM(units) FROM s").await, "3");
        assert_eq!(total(&files, "?combine=anyway").await, "100");
    }
    assert_eq!(
        total(&with("region,units,amount,a,b,c,d,e\nEast,1,200,a,b,c,d,e\n"), "").await,
        "300"
    );
}

#[tokio::test]
async fn a_period_beside_its_own_parts_is_refused() {
    let named =
        |whole, part| [(whole, "region,amount\nEast,100\n"), (part, "region,amount\nWest,5\n")];
    for (whole, part) in [
        ("s_2024.csv", "s_2024-01.csv"),
        ("s_2024Q1.csv", "s_202403.csv"),
        ("s_2024.csv", "s_jan2024.csv"),
        ("s_2024年3月.csv", "s_2024年3月5日.csv"),
    ] {
        let cause = format!("{whole} covers the period of {part}");
        assert_says(&total(&named(whole, part), "").await, &[&cause, "`?combine=anyway`"]);
        assert_eq!(total(&named(whole, part), "?combine=anyway").await, "105");
    }
    for (one, other) in [
        ("s_2023.csv", "s_2024-01.csv"),
        ("s_q1.csv", "s_apr.csv"),
        ("s_2024-01.csv", "s_2024-01_2.csv"),
    ] {
        assert_eq!(total(&named(one, other), "").await, "105", "{one}");
    }
}

#[tokio::test]
async fn snapshots_are_refused_and_what_recurs_each_month_is_not() {
    let first = "customer_id,amount\n1,100\n2,200\n";
    let (same, changed) = (format!("{first}3,50\n"), "customer_id,amount\n1,110\n2,220\n");
    let customers =
        |later| [("customers_2024-01-01.csv", first), ("customers_2024-02-01.csv", later)];
    assert_says(&total(&customers(&same), "").await, &["02-01.csv repeats rows of"]);
    assert_says(&total(&customers(changed), "").await, &["repeats the customer ids"]);
    assert_eq!(total(&customers("customer_id,amount\n3,50\n"), "").await, "350");
    assert_eq!(total(&[("sales_01.csv", first), ("sales_02.csv", changed)], "").await, "630");
    let rent = "item,amount\nRent,900\nWater,30\n";
    assert_eq!(total(&[("costs_01.csv", rent), ("costs_02.csv", rent)], "").await, "1860");

    let orders = |ids: std::ops::Range<u8>| {
        let rows: String = ids.map(|id| format!("{id},2024-01-{:02},1\n", id + 1)).collect();
        format!("order_id,day,amount\n{rows}")
    };
    let (early, late, rest) = (orders(0..10), orders(9..20), orders(10..20));
    assert_says(&total(&[("s_1.csv", &early), ("s_2.csv", &late)], "").await, &["repeats rows"]);
    assert_eq!(total(&[("s_1.csv", &early), ("s_2.csv", &rest)], "").await, "20");
}

#[tokio::test]
async fn parts_in_several_formats_are_each_read_once() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["region", "amount"]).unwrap();
    sheet.write(1, 0, "North").unwrap().write(1, 1, 400).unwrap();
    let with = async |workbook: &mut Workbook, names: &[&str]| {
        let place = folder(&[
            ("s_01.csv", "region,amount\nEast,100\n"),
            ("s_02.csv", "region,amount\nWest,200\n"),
        ]);
        for name in names {
            place.write(name, workbook.save_to_buffer().unwrap());
        }
        place.select("", "SELECT SUM(amount) FROM s").await
    };
    assert_eq!(with(&mut workbook, &["s_03.xlsx"]).await, "700");
    assert_eq!(with(&mut workbook, &["s_02.xlsx"]).await, "300");
    assert_says(&with(&mut workbook, &["s_02.xlsx", "s_03.xlsx"]).await, &["one format"]);
    workbook.add_worksheet().set_name("Notes").unwrap().write(0, 0, "Checked").unwrap();
    assert_eq!(with(&mut workbook, &["s_03.xlsx"]).await, "700");
}
