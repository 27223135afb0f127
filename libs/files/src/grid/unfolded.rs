//! What an OpenDocument workbook takes in memory.
//!
//! A row or a cell says how often it is repeated, and the reader makes every copy as it opens the
//! file. A few hundred bytes can ask for many gigabytes, so the copies are counted first.

use std::error::Error;
use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// The reader also keeps each empty cell above and to the left of a filled one.
const BYTES_PER_CELL: u128 = 32;
const CELLS: [&str; 2] = ["table:table-cell", "table:covered-table-cell"];

/// About how many bytes `content.xml` comes to.
pub fn size(content: impl BufRead) -> Result<u128, Box<dyn Error>> {
    let (mut reader, mut buffer) = (Reader::from_reader(content), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    let (mut bytes, mut copies, mut rows) = (0_u128, 0_u128, 1_u128);
    let (mut row, mut column, mut height, mut width) = (0_u128, 0_u128, 0_u128, 0_u128);
    loop {
        buffer.clear();
        let start = reader.buffer_position();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) => match tag.name().into_inner() {
                "table:table" => {
                    bytes += height * width * BYTES_PER_CELL;
                    (row, height, width) = (0, 0, 0);
                }
                "table:table-row" => {
                    rows = count(&tag, "table:number-rows-repeated")?;
                    (row, column) = (row + rows, 0);
                }
                name if CELLS.contains(&name) => {
                    let columns = count(&tag, "table:number-columns-repeated")?;
                    column += columns;
                    if is_filled(&tag) {
                        (copies, height, width) = (rows * columns, row, width.max(column));
                    }
                }
                "text:s" => bytes += copies * count(&tag, "text:c")?,
                _ => {}
            },
            Event::End(tag) if CELLS.contains(&tag.name().into_inner()) => copies = 0,
            Event::Eof => return Ok(bytes + height * width * BYTES_PER_CELL),
            _ => {}
        }
        bytes += copies * u128::from(reader.buffer_position().saturating_sub(start));
    }
}

fn is_filled(cell: &BytesStart<'_>) -> bool {
    let mut attributes = cell.attributes();
    attributes.with_checks(false).flatten().any(|it| {
        let name = it.key.into_inner();
        name.starts_with("office:") || ["table:formula", "calcext:value-type"].contains(&name)
    })
}

/// No sheet has more rows than this cap, which keeps the products from overflowing.
fn count(tag: &BytesStart<'_>, name: &str) -> Result<u128, Box<dyn Error>> {
    let Some(attribute) = tag.try_get_attribute(name)? else { return Ok(1) };
    Ok(attribute.value.parse::<u128>()?.clamp(1, 1 << 20))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_filled_cells_are_multiplied() {
        let size = |cell: &str| {
            let content = format!(
                "<table:table-row table:number-rows-repeated='1000000'>\
                 <table:table-cell table:number-columns-repeated='1000' {cell}/></table:table-row>"
            );
            super::size(content.as_bytes()).unwrap()
        };
        assert_eq!(size("table:style-name='a'"), 0);
        assert!(size("office:value='1'") > 32_000_000_000);
    }
}
