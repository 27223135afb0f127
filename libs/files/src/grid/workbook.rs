//! The sheets of an Excel or OpenDocument workbook, with each cell written as text.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use calamine::{Data, Dimensions, ExcelDateTime, Range, Reader, SheetType, SheetVisible, Sheets};
use memchr::memchr2;

use super::block::{BLOCK_BYTES, Block, CELL_END, ROW_END};
use super::{Content, Grid, MOST_COLUMNS, unfolded};
use crate::Options;
use crate::cells::{STORED_NUMBER, UNCALCULATED, names_percent};
use crate::error::{FileError, Result};

const LARGEST_FILE: u64 = 512 << 20;
const LARGEST_UNPACKED: u128 = 4 << 30;
/// Real workbooks unpack to some ten times their size, and to forty at most.
const MOST_GROWTH: u128 = 150;
const ALWAYS_UNPACKED: u128 = 64 << 20;
/// One long text that every cell refers to is small in the file, and so is a repeated cell.
const MOST_GROWTH_OF_CELLS: u128 = 1_000;
const MOST_TEXT_BYTES: u128 = 1 << 30;

type Workbook = Sheets<BufReader<File>>;
type Places = HashSet<(u32, u32)>;
type Failure = Box<dyn Error>;

/// Those that hold anything.
pub fn sheets(path: &Path, file: &str, options: &Options) -> Result<Vec<Grid>> {
    let failed = |cause| FileError::unreadable(file, cause);
    let (mut workbook, most) = open(path).map_err(failed)?;
    let (mut grids, mut room) = (Vec::new(), most.min(MOST_TEXT_BYTES) as usize);
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible != SheetVisible::VeryHidden {
            let mut grid = |workbook: &mut Workbook, percents: &Places| {
                let blocks = read(workbook, &sheet.name, percents, &mut room).map_err(failed)?;
                let (first, content) = (blocks[0].clone(), Content::Sheet(blocks));
                Grid::new(file, Some(&sheet.name), content, &first, options)
            };
            let Some(plain) = grid(&mut workbook, &Places::new())? else { continue };
            let percents =
                percents(&mut workbook, &sheet.name, &plain.header.names).map_err(failed)?;
            grids.extend(if percents.is_empty() {
                Some(plain)
            } else {
                grid(&mut workbook, &percents)?
            });
        }
    }
    Ok(grids)
}

/// By its content, since exports often carry the wrong extension. It comes with the bytes that its
/// cells may take.
fn open(path: &Path) -> Result<(Workbook, u128), Failure> {
    let size = path.metadata()?.len();
    if size > LARGEST_FILE {
        return Err(format!(
            "a workbook may have {} MiB at most. Save it as CSV",
            LARGEST_FILE >> 20
        )
        .into());
    }
    let most = (u128::from(size) * MOST_GROWTH_OF_CELLS).clamp(ALWAYS_UNPACKED, LARGEST_UNPACKED);
    let reader = || File::open(path).map(BufReader::new);
    if !reader()?.fill_buf()?.starts_with(b"PK") {
        let damaged = |cause| format!("it is damaged, or protected by a password ({cause})");
        return Ok((Sheets::Xls(Reader::new(reader()?).map_err(damaged)?), most));
    }
    let mut archive =
        zip::ZipArchive::new(reader()?).map_err(|it| format!("it is damaged ({it})"))?;
    // The archive's reader stops at these sizes, so they cannot understate what is read.
    let sizes =
        (0..archive.len()).map(|at| archive.by_index_raw(at).map(|it| u128::from(it.size())));
    let unpacked = sizes.sum::<Result<u128, _>>()?;
    let limit = (u128::from(size) * MOST_GROWTH).clamp(ALWAYS_UNPACKED, LARGEST_UNPACKED);
    if unpacked > limit {
        let (unpacked, limit) = (unpacked >> 20, limit >> 20);
        return Err(format!(
            "it would unpack to {unpacked} MiB, and the limit for it is {limit} MiB"
        )
        .into());
    }
    if let Ok(content) = archive.by_name("content.xml")
        && unfolded::size(BufReader::new(content))? > most
    {
        return Err(format!("its cells would take over {} MiB. Save it as CSV", most >> 20).into());
    }
    let holds = |name| archive.index_for_name(name).is_some();
    let workbook =
        match (holds("content.xml"), holds("xl/workbook.bin"), holds("[Content_Types].xml")) {
            (true, ..) => Sheets::Ods(Reader::new(reader()?)?),
            (_, true, _) => Sheets::Xlsb(Reader::new(reader()?)?),
            (.., true) => Sheets::Xlsx(Reader::new(reader()?)?),
            _ => return Err("it is an archive, and no workbook. Unpack it first".into()),
        };
    Ok((workbook, most))
}

/// The cells that hold 0.12 and show 12%, in the columns whose names say that they hold 12.
fn percents(workbook: &mut Workbook, sheet: &str, names: &[String]) -> Result<Places, Failure> {
    let (is_named, mut places): (Vec<_>, _) =
        (names.iter().map(|it| names_percent(it)).collect(), Places::new());
    if let Sheets::Xlsx(workbook) = workbook
        && is_named.contains(&true)
    {
        let mut cells = workbook.worksheet_cells_reader(sheet)?;
        while let Some((row, column, style)) = cells.next_style_id()? {
            let format = cells.styles().get(style).and_then(|it| it.number_format.as_ref());
            // In quotes or after a backslash, the sign is only shown.
            let scales =
                |code: &str| code.contains("0%") || code.contains("#%") || code.contains("0 %");
            if is_named.get(column as usize) == Some(&true)
                && format.is_some_and(|it| scales(&it.format_code))
            {
                places.insert((row, column));
            }
        }
    } else if is_named.contains(&true) {
        let range = workbook.worksheet_range(sheet)?;
        let mut named = names.iter().enumerate().filter(|(column, _)| is_named[*column]);
        if let Some((_, name)) = named.find(|(column, _)| holds_fractions(&range, *column as u32)) {
            return Err(format!(
                "0.5 in the column `{name}` may be shown as 50% or as 0.5, and this format's cell \
                 styles cannot be read. Save it as .xlsx or CSV"
            )
            .into());
        }
    }
    Ok(places)
}

/// Whether most of a column's numbers lie between -1 and 1, zeros aside.
fn holds_fractions(range: &Range<Data>, column: u32) -> bool {
    let rows = 0..=range.end().map_or(0, |(bottom, _)| bottom);
    let votes = rows.filter_map(|row| match range.get_value((row, column))? {
        Data::Float(number) if *number != 0.0 => Some(if number.abs() < 1.0 { 1 } else { -1 }),
        Data::Int(number) if *number != 0 => Some(-1),
        _ => None,
    });
    votes.sum::<i64>() > 0
}

fn read(
    workbook: &mut Workbook,
    name: &str,
    percents: &Places,
    room: &mut usize,
) -> Result<Vec<Arc<Block>>, Failure> {
    let merged = match workbook {
        Sheets::Xlsx(it) => it.merge_cells_by_sheet_name(name)?,
        Sheets::Xlsb(it) => it.merge_cells_by_sheet_name(name)?,
        Sheets::Xls(it) => it.merge_cells_by_sheet_name(name)?,
        Sheets::Ods(_) => Vec::new(),
    };
    let mut sheet = Sheet::new(merged, room);
    if let Sheets::Xlsx(workbook) = workbook {
        let mut cells = workbook.worksheet_cells_reader(name)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata()? {
            match cell.value.into() {
                Data::Empty if cell.formula.is_some() => {
                    sheet.put(cell.pos, UNCALCULATED.into())?
                }
                Data::Float(share) if percents.contains(&cell.pos) => {
                    sheet.put(cell.pos, written(Data::Float(share * 100.0)))?
                }
                value => sheet.put(cell.pos, written(value))?,
            }
        }
    } else {
        let range = workbook.worksheet_range(name)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            sheet.put((top + row as u32, left + column as u32), written(value.clone()))?;
        }
    }
    sheet.finish()
}

fn written(value: Data) -> String {
    match value {
        Data::Int(number) => format!("{STORED_NUMBER}{number}"),
        Data::Float(number) => {
            // A spreadsheet shows 15 digits. The others are the noise of its arithmetic.
            let shown = || format!("{number:.14e}").parse().unwrap_or(number);
            format!("{STORED_NUMBER}{}", if number.fract() == 0.0 { number } else { shown() })
        }
        Data::DateTime(moment) => written_time(moment),
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        Data::String(text) if memchr2(CELL_END, ROW_END, text.as_bytes()).is_none() => text,
        other => other.to_string().replace([CELL_END, ROW_END].map(char::from), " "),
    }
}

fn written_time(moment: ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let seconds = (moment.as_f64() * 86_400.0).round() as i64;
        let (minus, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.abs());
        return format!(
            "{minus}{:02}:{:02}:{:02}",
            seconds / 3_600,
            seconds / 60 % 60,
            seconds % 60
        );
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}

/// Collects cells, which come row by row.
struct Sheet<'a> {
    /// The last row of each range that is merged downwards, by its first cell.
    merged: HashMap<(u32, u32), u32>,
    /// By column: the label of such a range, and its last row.
    spanning: BTreeMap<usize, (String, u32)>,
    row: u32,
    cells: Vec<String>,
    width: usize,
    texts: Vec<(u32, String)>,
    room: &'a mut usize,
}

impl<'a> Sheet<'a> {
    fn new(merged: Vec<Dimensions>, room: &'a mut usize) -> Self {
        let tall = merged.into_iter().filter(|it| it.end.0 > it.start.0);
        let merged = tall.map(|it| (it.start, it.end.0)).collect();
        let texts = vec![(0, String::new())];
        Self { merged, spanning: BTreeMap::new(), row: 0, cells: Vec::new(), width: 0, texts, room }
    }

    fn put(&mut self, (row, column): (u32, u32), text: String) -> Result<(), Failure> {
        if text.is_empty() {
            return Ok(());
        } else if row < self.row || column as usize >= MOST_COLUMNS {
            return Err(format!(
                "row {} is out of order, or has over {MOST_COLUMNS} columns",
                row + 1
            )
            .into());
        }
        while self.row < row {
            self.end_row()?;
        }
        self.spend(text.len())?;
        // A label holds for each row that it spans. A number would be added up once for each.
        if let Some(last) =
            self.merged.get(&(row, column)).filter(|_| !text.starts_with(STORED_NUMBER))
        {
            self.spanning.insert(column as usize, (text.clone(), *last));
        }
        set(&mut self.cells, column as usize, text);
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Failure> {
        let too_much = "its cells hold over 1 GiB of text, or over 1000 times the file's size";
        *self.room = self.room.checked_sub(bytes).ok_or(too_much)?;
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), Failure> {
        self.spanning.retain(|_, (_, last)| *last >= self.row);
        if !self.cells.is_empty() {
            let labels = self.spanning.values().map(|(label, _)| label.len()).sum();
            self.spend(labels)?;
            self.spanning
                .iter()
                .for_each(|(at, (label, _))| set(&mut self.cells, *at, label.clone()));
        }
        self.width = self.width.max(self.cells.len());
        let line = self.cells.join(&char::from(CELL_END).to_string());
        self.spend(self.cells.len().max(1))?;
        match self.texts.last_mut() {
            Some((_, text)) if text.len() < BLOCK_BYTES => *text += &line,
            _ => self.texts.push((self.row, line)),
        }
        self.texts.last_mut().into_iter().for_each(|(_, text)| text.push(ROW_END.into()));
        self.cells.clear();
        self.row += 1;
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Arc<Block>>, Failure> {
        self.end_row()?;
        // The first line is made as wide as the widest, so that the header covers every column.
        let first = &mut self.texts[0].1;
        if let Some(start) = first.find(|it| it != char::from(ROW_END)) {
            let end = start + first[start..].find(char::from(ROW_END)).unwrap_or_default();
            let missing = self.width - first[start..end].split(char::from(CELL_END)).count();
            first.insert_str(end, &char::from(CELL_END).to_string().repeat(missing));
        }
        let count = self.texts.len();
        let blocks = self.texts.into_iter().enumerate().map(|(at, (row, text))| Block {
            text,
            delimiter: CELL_END,
            has_quotes: false,
            first_line: u64::from(row) + 1,
            is_first: at == 0,
            is_last: at + 1 == count,
        });
        Ok(blocks.map(Arc::new).collect())
    }
}

fn set(cells: &mut Vec<String>, column: usize, text: String) {
    if cells.len() <= column {
        cells.resize(column + 1, String::new());
    }
    cells[column] = text;
}
