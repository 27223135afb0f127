use std::io::Write;

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};
use zip::write::SimpleFileOptions;

use crate::place::{Place, assert_says};

/// The workbook with each of its parts changed.
fn edited(workbook: &mut Workbook, edit: impl Fn(String) -> String) -> Vec<u8> {
    let mut old =
        zip::ZipArchive::new(std::io::Cursor::new(workbook.save_to_buffer().unwrap())).unwrap();
    let mut new = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for at in 0..old.len() {
        let part = old.by_index(at).unwrap();
        new.start_file(part.name().unwrap(), SimpleFileOptions::default()).unwrap();
        new.write_all(edit(std::io::read_to_string(part).unwrap()).as_bytes()).unwrap();
    }
    new.finish().unwrap().into_inner()
}

fn report() -> Workbook {
    let (mut workbook, plain) = (Workbook::new(), Format::new());
    let date = Format::new().set_num_format("d/m/yy");
    let sheet = workbook.add_worksheet();
    sheet.merge_range(0, 1, 0, 4, "Sales, first half", &plain).unwrap();
    sheet.write_row(2, 1, ["Region", "Day", "Code", "Amount"]).unwrap();
    sheet.merge_range(3, 1, 4, 1, "East", &plain).unwrap();
    sheet.write(5, 1, "West").unwrap();
    for row in 3..6 {
        let day = ExcelDateTime::from_ymd(2024, 3, row as u8).unwrap();
        sheet.write_datetime_with_format(row, 2, day, &date).unwrap();
        sheet.write(row, 3, format!("00{row}")).unwrap();
    }
    sheet.write(3, 4, 1.234).unwrap();
    sheet.write(4, 4, Formula::new("=0.1+0.2").set_result("0.30000000000000004")).unwrap();
    sheet.write(5, 4, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
    sheet.write(6, 1, "Total").unwrap();
    sheet.write(6, 4, Formula::new("=SUM(E4:E6)").set_result("1.534")).unwrap();
    workbook
}

#[tokio::test]
async fn each_sheet_is_a_table() {
    let (place, mut workbook) = (Place::new(), report());
    workbook.add_worksheet().set_name("Blank").unwrap();
    let sheet = workbook.add_worksheet().set_name("Staff list").unwrap();
    sheet
        .write_row(0, 0, ["Name", "Active"])
        .unwrap()
        .write(1, 0, "a\nb")
        .unwrap()
        .write(1, 1, true)
        .unwrap();
    assert_eq!(
        place.write("sales.XLS", workbook.save_to_buffer().unwrap()).read("sales.XLS").await,
        "sales(Region, Day, Code, Amount): 'East', '2024-03-03', '003', 1.234 / \
         'East', '2024-03-04', '004', 0.3 / 'West', '2024-03-05', '005', NULL\n\
         Staff list(Name, Active): 'a\nb', 1"
    );
    assert_eq!(place.select("sales.XLS", "SELECT COUNT(*) FROM sheet1").await, "3");
}

#[tokio::test]
async fn days_may_be_counted_from_1904() {
    let old_mac =
        edited(&mut report(), |xml| xml.replace("<workbookPr ", "<workbookPr date1904=\"1\" "));
    let place = Place::new();
    assert_eq!(
        place.write("t.xlsx", old_mac).select("t.xlsx", "SELECT MIN(Day) FROM t").await,
        "'2028-03-04'"
    );
}

#[tokio::test]
async fn a_formula_without_its_result_is_not_read_as_empty() {
    let place = Place::new();
    place.write(
        "t.xlsx",
        edited(&mut report(), |xml| xml.replace("<v>0.30000000000000004</v>", "<v></v>")),
    );
    assert_says(
        &place.select("t.xlsx", "SELECT SUM(Amount) FROM t").await,
        &["row 5 of the sheet Sheet1", "save it again"],
    );
    assert_eq!(place.select("t.xlsx", "SELECT COUNT(Region) FROM t").await, "3");
}

#[tokio::test]
async fn a_workbook_that_is_damaged_or_unpacks_too_far_is_refused() {
    let (place, mut bytes) = (Place::new(), report().save_to_buffer().unwrap());
    assert_says(&place.write("t.xlsx", &bytes[..900]).read("t.xlsx").await, &["t.xlsx", "damaged"]);
    // The size that the archive's directory gives for its last part.
    let entry = bytes.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&(3_u32 << 30).to_le_bytes());
    assert_says(&place.write("t.xlsx", &bytes).read("t.xlsx").await, &["unpack to 3072 MiB"]);
}

#[tokio::test]
async fn a_percentage_is_a_fraction_unless_its_column_names_the_unit() {
    let (place, mut workbook, percent) =
        (Place::new(), Workbook::new(), Format::new().set_num_format_index(10));
    let sheet = workbook.add_worksheet().write_row(0, 0, ["Discount", "Tax %"]).unwrap();
    sheet.write_row_with_format(1, 0, [0.125, 0.07], &percent).unwrap();
    place
        .write("t.xlsx", workbook.save_to_buffer().unwrap())
        .write("t.csv", "Discount,Tax %\n12.5%,7%\n");
    for file in ["t.xlsx", "t.csv"] {
        assert_eq!(place.read(file).await, "t(Discount, Tax %): 0.125, 7");
    }
}

#[tokio::test]
async fn fractions_under_a_percent_sign_are_refused_where_styles_cannot_be_read() {
    let ods = |tax: f64| {
        let row = |cell: String| format!("<table:table-row>{cell}</table:table-row>");
        let content = format!(
            r#"<office:document-content><table:table table:name="Sheet1">{}{}</table:table></office:document-content>"#,
            row(r#"<table:table-cell office:value-type="string"><text:p>Tax %</text:p></table:table-cell>"#.into()),
            row(format!(r#"<table:table-cell office:value-type="float" office:value="{tax}"></table:table-cell>"#)),
        );
        let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        let kind = "application/vnd.oasis.opendocument.spreadsheet";
        for (name, text) in [
            ("mimetype", kind),
            ("META-INF/manifest.xml", "<manifest/>"),
            ("content.xml", &content),
        ] {
            archive.start_file(name, SimpleFileOptions::default()).unwrap();
            archive.write_all(text.as_bytes()).unwrap();
        }
        archive.finish().unwrap().into_inner()
    };
    let place = Place::new();
    assert_eq!(place.write("whole.ods", ods(7.0)).read("whole.ods").await, "whole(Tax %): 7");
    assert_says(&place.write("t.ods", ods(0.07)).read("t.ods").await, &["`Tax %`", ".xlsx"]);
}

#[tokio::test]
async fn text_with_dots_among_a_sheets_numbers_is_in_doubt() {
    let (place, mut workbook) = (Place::new(), Workbook::new());
    let sheet = workbook.add_worksheet().write_column(0, 0, ["Units", "1.200", "2.500"]).unwrap();
    sheet.write(3, 0, 950).unwrap();
    place.write("t.xlsx", workbook.save_to_buffer().unwrap());
    assert_says(&place.read("t.xlsx").await, &["ambiguous", "row 2"]);
    assert_eq!(place.read("t.xlsx?decimal=comma").await, "t(Units): 1200 / 2500 / 950");
}

#[tokio::test]
async fn two_titled_tables_on_a_sheet_are_not_added_up() {
    let (place, mut workbook) = (Place::new(), Workbook::new());
    let sheet = workbook.add_worksheet();
    for (row, title) in [(0, "Actual"), (4, "Budget")] {
        sheet.write(row, 0, title).unwrap().write_row(row + 1, 0, ["Region", "Amount"]).unwrap();
        sheet.write(row + 2, 0, "East").unwrap().write(row + 2, 1, 100).unwrap();
    }
    place.write("t.xlsx", workbook.save_to_buffer().unwrap());
    assert_says(&place.read("t.xlsx").await, &["Another table", "row 5 of the sheet"]);
}
