//! Where the table is in a text file.

use crate::place::{Place, assert_says, csv};

const CLEAN: &str = "t(Region, Units, Amount): 'East', 3, 1204.5 / 'West', 12, 89.9";

#[tokio::test]
async fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let saved = [
        "Region,Units,Amount\nEast,3,1204.50\nWest,12,89.90\n",
        "\u{feff}Region,Units,Amount\r\nEast,3,1204.50\r\nWest,12,89.90",
        "Region,Units,Amount\rEast,3,1204.50\rWest,12,89.90\r",
        "Region;Units;Amount\nEast;3;1.204,50\nWest;12;89,9\n",
        "Region\tUnits\tAmount\nEast\t3\t1,204.50\nWest\t12\t89.9\n",
        "sep=|\nRegion|Units|Amount\nEast|3|1204.5\nWest|12|89.9\n",
        "\"Region\", \"Units\", \"Amount\"\n\"East\", \"3\", \"1,204.50\"\n West , 12, 89.9\n",
        "Sales, first half\n\nRegion,Units,Amount\nEast,3,1204.5\nWest,12,89.9\n",
        "Sales report,,\n,,\nRegion,Units,Amount\nEast,3,1204.5\n,,\n  \nWest,12,89.9\n,,\n",
        "Exported,2024-04-01\nRows,2\nRegion,Units,Amount\nEast,3,1204.5\nWest,12,89.9\n",
        "# From the till, as of today, by shop\nRegion,Units,Amount\nEast,3,1204.5\nWest,12,89.9\n",
        ",Region,Units,,Amount,\n,East,3,,1204.5,\n,West,12,,89.9,\n",
        "Place,Figures,\nRegion,Units,Amount\nEast,3,1204.5\nWest,12,89.9\n",
        "Region,Figures,\n,Units,Amount\nEast,3,1204.5\nWest,12,89.9\n",
        "Region,Units,Amount\n,pieces,EUR\nEast,3,1204.5\nWest,12,89.9\n",
        "Region,Units,Amount\nEast,3,1204.5\nRegion,Units,Amount\nWest,12,89.9\n",
        "Region,Units,Amount\nEast,3,1204.5,checked\nWest,12,89.9,,\n",
        "Region,Units,Amount\nEast,3,1204.5\nWest,12,89.9\nTotal,15,1294.4\n",
        "Region,Units,Amount\n合 计,15,1294.4\nEast,3,1204.5\nWest,12,89.9\n",
        "Region,Units,Amount\nEast,3,1204.5\nWest,12,89.9\n,15,1294.4\n",
        "Region,Units,Amount\nEast,3,1204.5\nWest,12,89.9\nGrand Total,,1294\n\nPrinted by the till\n",
        "Region,Units,Amount\nEast,3,1204.5\nWest,12,89.9\nSource: the till\n",
    ];
    for text in saved {
        assert_eq!(csv(text).await, CLEAN, "{text}");
    }
}

#[tokio::test]
async fn text_is_decoded() {
    let text = "地区,产品名称,销售金额\n华东,台灯和书桌,12\n华北,办公椅子,3\n";
    let expected = "t(地区, 产品名称, 销售金额): '华东', '台灯和书桌', 12 / '华北', '办公椅子', 3";
    let utf16: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(csv(&utf16).await, expected);
    assert_eq!(csv(encoding_rs::GBK.encode(text).0).await, expected);
    assert_says(
        &csv(&"a,b\n1,2\n".bytes().flat_map(|it| [it, 0]).collect::<Vec<_>>()).await,
        &["encoding=utf-16le"],
    );
    let place = Place::new();
    assert_eq!(place.write("t.csv", &utf16[2..]).read("t.csv?encoding=utf-16le").await, expected);
}

#[tokio::test]
async fn every_column_gets_one_name() {
    assert_eq!(csv("a,A,,\"b\n c\"\n1,2,3,4\n").await, "t(a, A_2, column_3, b c): 1, 2, 3, 4");
    assert_eq!(csv("x,1\ny,2\n").await, "t(column_1, column_2): 'x', 1 / 'y', 2");
    assert_eq!(csv("Shop,2023,2024\nx,5,6\n").await, "t(Shop, 2023, 2024): 'x', 5, 6");
    assert_eq!(csv("a,b\n").await, "t(a, b): ");
    assert_eq!(csv("name\nx\ny\n").await, "t(name): 'x' / 'y'");
    assert_eq!(
        csv("Shop,Plan,,Actual,\n,Q1,Q2,Q1,Q2\nx,1,2,3,4\ny,5,6,7,8\n").await,
        "t(Shop, Plan Q1, Plan Q2, Actual Q1, Actual Q2): 'x', 1, 2, 3, 4 / 'y', 5, 6, 7, 8"
    );
    let place = Place::new();
    place.write("t.csv", "a,b\nc,d\ne,f\n");
    assert_eq!(place.read("t.csv?header=2").await, "t(c, d): 'e', 'f'");
    assert_says(&place.read("t.csv?header=none").await, &["t(column_1, column_2): 'a', 'b' /"]);
    assert_says(&place.read("t.csv?heder=2").await, &["no option `heder`", "header"]);
}

#[tokio::test]
async fn quotes_and_short_rows_lose_nothing() {
    assert_eq!(
        csv("a,b,c\n\"x\n\"\"y\"\", z\",1,2\n12\" pizza,3\nw,,4\n").await,
        "t(a, b, c): 'x\n\"y\", z', 1, 2 / '12\" pizza', 3, NULL / 'w', NULL, 4"
    );
    assert_eq!(csv("a,b\nx,n/a\ny,\nz,3\n").await, "t(a, b): 'x', NULL / 'y', NULL / 'z', 3");
}

#[tokio::test]
async fn a_broken_row_is_refused_with_its_line() {
    assert_says(
        &csv("a,b\r\nx,1\r\n\"y\",1,204.5\r\n").await,
        &["line 3 has 3 fields", "header has 2"],
    );
    assert_says(&csv("a,b\nx,1\n\"y,2\nz,3\n").await, &["line 3 never closes"]);
    assert_says(&csv("a,b\n\"x,1\ny,2\n\"z\",3\n").await, &["line 2 never closes"]);
    assert_eq!(csv("").await, "t.csv cannot be read: it is empty.");
    assert_says(&csv("<html><table>").await, &["HTML"]);
}

#[tokio::test]
async fn totals_are_left_out_and_names_are_not() {
    let report = "Region,Shop,Amount\nEast,a,1\nEast,b,2\nEast Total,,3\nWest,c,4\nWest,Subtotal,4\nWest,d,5\nWest,e,6\nWest,Subtotal,11\nTotal,,18\n";
    let place = Place::new();
    place.write(
        "t.csv",
        report.replace("West,c,4\nWest,Subtotal,4\n", "West,c,1\nWest,f,3\nWest,Subtotal,4\n"),
    );
    assert_eq!(place.select("t.csv", "SELECT SUM(Amount), COUNT(*) FROM t").await, "18, 6");
    assert_eq!(place.select("t.csv?totals=keep", "SELECT COUNT(*) FROM t").await, "10");
    let remarks = place.files("t.csv").unwrap().table("t").await.unwrap().remarks().clone();
    assert_says(&remarks.left_out[0], &["lines 4, 7, 10, 11 of t.csv"]);
    assert_eq!(
        csv("Firm,Sales\nShell,5\nEni,2\nTotal,4\nTotal Recall,9\n").await,
        "t(Firm, Sales): 'Shell', 5 / 'Eni', 2 / 'Total', 4 / 'Total Recall', 9"
    );
    assert_eq!(
        csv("Refund,Kept,Amount\nPart,1,5\nTotal,,5\nPart,2,3\nTotal,,9\n").await,
        "t(Refund, Kept, Amount): 'Part', 1, 5 / 'Total', NULL, 5 / 'Part', 2, 3 / 'Total', NULL, 9"
    );
    assert_eq!(csv("Id,Sales\n1,5\n2,2\nTotal,8\n").await, "t(Id, Sales): 1, 5 / 2, 2");
}
