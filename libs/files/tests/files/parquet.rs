use std::sync::Arc;

use askgraph_files::datafusion::arrow::array::*;
use askgraph_files::datafusion::parquet::arrow::ArrowWriter;
use askgraph_files::datafusion::parquet::file::properties::WriterProperties;

use crate::place::{Place, assert_says};

/// With two rows in each row group.
fn parquet<const N: usize>(columns: [(&str, ArrayRef); N]) -> Vec<u8> {
    let batch =
        RecordBatch::try_from_iter_with_nullable(columns.map(|(name, it)| (name, it, true)))
            .unwrap();
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(2)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn integers(values: &[i32]) -> ArrayRef {
    Arc::new(Int32Array::from(values.to_vec()))
}

#[tokio::test]
async fn every_type_is_read_as_what_it_stands_for() {
    let file = parquet([
        ("single", Arc::new(Float32Array::from(vec![0.1, f32::NAN]))),
        ("large", Arc::new(UInt64Array::from(vec![u64::MAX, 1]))),
        (
            "money",
            Arc::new(Decimal128Array::from(vec![1990, -5]).with_precision_and_scale(9, 2).unwrap()),
        ),
        ("coded", Arc::new(Int8DictionaryArray::from_iter([Some("a"), None]))),
        ("instant", Arc::new(TimestampSecondArray::from(vec![0, 0]).with_timezone("+02:00"))),
        (
            "at",
            Arc::new(
                TimestampNanosecondArray::from(vec![0, 57_600_000_000_000]).with_timezone("UTC"),
            ),
        ),
        ("nothing", Arc::new(NullArray::new(2))),
    ]);
    let place = Place::new();
    place.write("t.parquet", file);
    assert_eq!(
        place.select("t.parquet", "SELECT single, large, money, coded, at, nothing FROM t").await,
        "0.1f, 18446744073709551615, 19.9, 'a', '1970-01-01 08:00:00', NULL / NULL, 1, -0.05, NULL, '1970-01-02 00:00:00', NULL"
    );
    assert_eq!(
        place
            .select(
                "t.parquet",
                "SELECT large FROM t WHERE at >= '1970-01-02' AND at < '9999-01-01'"
            )
            .await,
        "1"
    );
}

#[tokio::test]
async fn a_partitioned_folder_is_one_table() {
    let place = Place::new();
    place.write(
        "orders/year=2023/city=S%C3%A3o Paulo/part-0.parquet",
        parquet([("n", integers(&[1, 2, 3]))]),
    );
    let later = parquet([("N", Arc::new(Float64Array::from(vec![0.5])))]);
    place.write("orders/year=2024/city=__HIVE_DEFAULT_PARTITION__/part-0.parquet", later);
    let sql = "SELECT year, city, SUM(n) FROM orders GROUP BY 1, 2 ORDER BY 1";
    for address in ["", "orders"] {
        assert_eq!(place.select(address, sql).await, "2023, 'São Paulo', 6f / 2024, NULL, 0.5f");
    }
    assert_eq!(place.select("", "SELECT COUNT(*) FROM orders WHERE year > 2023").await, "1");
    place.write(
        "orders/year=2025/city=x/part-0.parquet",
        parquet([("n", Arc::new(StringArray::from(vec!["a"])))]),
    );
    assert_says(&place.select("", sql).await, &["year=2025", "column `n`"]);
}

#[tokio::test]
async fn footers_and_dictionaries_give_what_the_rows_would() {
    let words = Int8DictionaryArray::new(
        Int8Array::from(vec![Some(0), Some(0), None, Some(2), Some(0)]),
        Arc::new(StringArray::from(vec!["a", "unused", "b"])),
    );
    let place = Place::new();
    place.write(
        "t.parquet",
        parquet([
            ("n", integers(&[5, -1, 9, 4, 4])),
            ("id", integers(&[3, 1, 2, 9, 8])),
            ("word", Arc::new(words)),
        ]),
    );
    for (sql, rows) in [
        ("SELECT MIN(n), MAX(n) FROM t WHERE n IS NOT NULL", "-1, 9"),
        ("SELECT MIN(n), MAX(n) FROM t WHERE n > -1 AND n < 9", "4, 5"),
        ("SELECT COUNT(DISTINCT n), COUNT(n) FROM t", "4, 5"),
        ("SELECT COUNT(DISTINCT n) FROM t", "4"),
        ("SELECT DISTINCT word FROM t ORDER BY 1", "'a' / 'b' / NULL"),
        ("SELECT rowid FROM t WHERE n = 9", "3"),
    ] {
        assert_eq!(place.select("t.parquet", sql).await, rows, "{sql}");
    }
    let table = place.files("t.parquet").unwrap().table("T").await.unwrap();
    assert_eq!(
        ["id", "n", "word"].map(|it| table.is_surely_unique(it).unwrap()),
        [true, false, false]
    );
}

#[tokio::test]
async fn a_cut_off_file_is_refused() {
    let (place, file) = (Place::new(), parquet([("n", integers(&[1]))]));
    assert_says(
        &place.write("t.parquet", &file[..file.len() - 9]).read("t.parquet").await,
        &["t.parquet cannot be read"],
    );
}

#[tokio::test]
async fn parts_that_do_not_add_up_are_refused_like_those_of_text() {
    let with = async |name: &str, later: Vec<u8>| {
        let place = Place::new();
        let first = parquet([("user_id", integers(&[1, 2])), ("n", integers(&[5, 6]))]);
        place.write("users_2024-01.parquet", first).write(name, later);
        place.select("", "SELECT SUM(n) FROM users").await
    };
    let later = |ids, name| parquet([("user_id", integers(ids)), (name, integers(&[7, 8]))]);
    let february = "users_2024-02.parquet";
    assert_eq!(with(february, later(&[3, 4], "n")).await, "26");
    assert_says(&with(february, later(&[1, 2], "n")).await, &["repeats the user ids"]);
    assert_says(&with(february, later(&[3, 4], "m")).await, &["`n`", "`m` instead"]);
    assert_says(&with("users_2024.parquet", later(&[3, 4], "n")).await, &["covers the period"]);
    assert_says(&with("users_2024-02.csv", b"user_id,n\n3,7\n".into()).await, &["one format"]);
}
