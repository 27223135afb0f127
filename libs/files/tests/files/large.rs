//! Files of several blocks, whose first block misleads.

use crate::place::{Place, assert_says};

const ROWS: usize = 9_000;

fn ending_with(last: &str) -> Place {
    // A block ends somewhere inside one of these values.
    let row =
        format!("7,01/02/2024,5,\"{}\",\r\n", "a long remark,\r\non \"\"two\"\" lines ".repeat(16));
    let place = Place::new();
    place.write("t.csv", format!("code,day,amount,remark,extra\r\n{}{last}", row.repeat(ROWS)));
    place
}

#[tokio::test]
async fn a_late_row_changes_the_type_of_its_columns() {
    let place = ending_with("007,25/02/2024,0.125,x,3\r\nTotal,,45000.125,,\r\n");
    let sql = "SELECT MIN(code), MIN(day), SUM(amount), COUNT(DISTINCT remark), SUM(extra), MAX(rowid) FROM t";
    assert_eq!(place.select("t.csv", sql).await, "'007', '2024-02-01', 45000.125, 2, 3, 9001");
}

#[tokio::test]
async fn a_late_row_is_held_against_the_first_blocks_reading() {
    let sum = "SELECT SUM(amount), COUNT(*) FROM t";
    let read = |last| async move { ending_with(last).select("t.csv?dates=day-first", sum).await };
    assert_eq!(read("7,01/02/2024,1,x,\r\n").await, "45001, 9001");
    assert_eq!(read("7,01/02/2024,0.5,x,\r\n").await, "45000.5, 9001");
    assert_eq!(read(",,45000,Subtotal,\r\n").await, "45000, 9000");
    assert_says(&read("7,01/02/2024,1,x,y,z\r\n").await, &["line 153002 has 6 fields"]);
}

#[tokio::test]
async fn the_first_letter_beyond_ascii_may_come_late() {
    let text = format!("name,n\n{}华东地区的销售部门,2\n", "plain,1\n".repeat(30_000));
    let place = Place::new();
    place.write("t.csv", encoding_rs::GBK.encode(&text).0);
    assert_eq!(
        place.select("t.csv", "SELECT name FROM t WHERE n = 2").await,
        "'华东地区的销售部门'"
    );
}
