//! Rows that sum up the others, and tables that stand under one another.

use crate::place::{assert_says, total};

const ROWS: &str = "region,amount\nEast,100\nWest,200\nNorth,350\n";

#[tokio::test]
async fn summaries_are_left_out_in_any_language() {
    let endings = [
        "合计（元）,650",
        "共计,650",
        "Gesamtergebnis,650",
        "Total général,650",
        "Итого,650",
        "Overall,650",
        "Average,216.67",
        "Total,650\nAverage,216.7\nMax,350\nCount,3",
        "Average,217\nTotal,650",
        "Total,650\nProsjek,216.67\n\nPrinted by the till",
    ];
    for ending in endings {
        assert_eq!(total(&format!("{ROWS}{ending}\n"), "").await, "650, 3", "{ending}");
    }
    let others = [
        "region,amount,price,margin\nEast,100,2.5,10%\nWest,200,3.5,20%\nNorth,350,4.5,30%\n,650,3.9,23%",
        "day,region,amount\n2024-01-01,a,100\n2024-01-02,b,200\n2024-01-03,c,350\n,Total,650\n,Target,700",
        "day,amount\n2024-01-01,100\n2024-01-02,200\n2024-01-03,350\nUkupno,650",
        "region,units,amount\nEast,4,100\nWest,5,200\nNorth,8,350\nUkupno,17,650",
        "region,amount\nInsgesamt,650\nEast,100\nWest,200\nNorth,350",
        "region,shop,amount\na,x,100\na,y,200\na Ergebnis,,300\nb,z,350\nb Ergebnis,,350\nGesamtergebnis,,650",
    ];
    for text in others {
        assert_eq!(total(text, "").await, "650, 3", "{text}");
    }
    assert_eq!(total(&format!("{ROWS}South,0.25\nUkupno,650.25"), "").await, "650.25, 4");
}

#[tokio::test]
async fn a_row_that_may_be_a_total_stops_the_table_until_an_option_settles_it() {
    for (ending, line, kept) in
        [("Ukupno,650", "line 5", "1300, 4"), ("Total,650\nTarget,700", "line 6", "2000, 5")]
    {
        let text = format!("{ROWS}{ending}\n");
        assert_says(&total(&text, "").await, &[line, "`?totals=drop`", "`?totals=keep`"]);
        assert_eq!(total(&text, "?totals=drop").await, "650, 3");
        assert_eq!(total(&text, "?totals=keep").await, kept);
    }
    let pivot = "item,amount\nEast,300\nA,100\nB,200\nWest,50\nA,50\nGrand Total,350\n";
    assert_says(&total(pivot, "").await, &["line 7", "subtotals"]);
}

#[tokio::test]
async fn rows_that_add_up_by_chance_are_data() {
    for (rows, expected) in [
        ("a,1\nb,2\nc,3", "6, 3"),
        ("a,100\nb,200\nc,300", "600, 3"),
        ("a,1\nb,2\nc,3\nd,6", "12, 4"),
        ("a,0\nb,0\nc,125\nd,125", "250, 4"),
        ("a,100\nb,200\nc,350\na,650", "1300, 4"),
        ("a,100\nb,200\nc,350\nd,650\ne,40", "1340, 5"),
        ("a,60\nb,30\nc,20\nd,10", "120, 4"),
        ("2024-01-01,100\n2024-01-02,200\n2024-01-03,300\n2024-01-04,600", "1200, 4"),
        ("a,10\nb,20\nEast Total,30\nc,12\nd,18\nWest Total,30", "60, 4"),
        ("Poor,10\nGood,35\nAverage,20", "65, 3"),
    ] {
        assert_eq!(total(&format!("name,amount\n{rows}\n"), "").await, expected, "{rows}");
    }
    assert_eq!(total("id,firm,amount\n1,Shell,5\n2,Eni,2\n3,Total,4\n", "").await, "11, 3");
    let ratings = "year,rating,amount\n2024,Poor,1\n2024,Good,2\n2024,Fine,4\n2024,Average,9\n";
    assert_eq!(total(ratings, "").await, "16, 4");
}

#[tokio::test]
async fn the_end_of_a_large_file_is_held_against_all_its_blocks() {
    let rows = format!("region,amount\n{}", format!("{},1.25\n", "x".repeat(60)).repeat(9_001));
    for ending in ["", "Ukupno,11251.25\n", "Average,1.25\n"] {
        assert_eq!(total(&format!("{rows}{ending}"), "").await, "11251.25, 9001", "{ending}");
    }
    let stacked = format!("{rows}\nBudget\nregion,amount\nx,5\n");
    assert_says(&total(&stacked, "").await, &["Another table", "line 9004"]);
}

#[tokio::test]
async fn a_repeated_header_begins_a_page_unless_it_has_a_title_of_its_own() {
    let under = |between: &str| format!("Actual\n{ROWS}{between}region,amount\nEast,5\n");
    for between in
        ["", "\n", "\nActual\n", "Page 1 of 2\n\nActual\n", "\nActual (continued)\n", "第2页\n"]
    {
        assert_eq!(total(&under(between), "").await, "655, 4", "{between}");
    }
    for between in ["\nBudget\n", "Budget,\n", "Total,650\n,\n\"Budget\"\r\n\r\n", "\n2025\n"] {
        assert_says(&total(&under(between), "").await, &["Another table", "`?combine=anyway`"]);
        assert_eq!(total(&under(between), "?combine=anyway").await, "655, 4", "{between}");
    }
    assert_eq!(total(&format!("{ROWS}South,\nregion,amount\nEast,5\n"), "").await, "655, 5");
}
