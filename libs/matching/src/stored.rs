//! Cells and rows as bytes. Two cells have the same bytes only if they are equal.

use crate::cell::{Cell, Fold, MICROSECONDS_A_DAY};

const NULL: u8 = 0;
const TEXT: u8 = 1;
const FLOAT: u8 = 2;
const DAY: u8 = 3;
const TIME: u8 = 4;
const FIRST_TIME: u8 = 5;
const SECOND_TIME: u8 = 6;
/// Plus the count of decimals.
const NUMBER: u8 = 8;

/// One row. A record with a NULL in its key matches no other.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub hash: u32,
    pub lacks_key: bool,
    pub key: &'a [u8],
    /// Where a part of the key was text that spells a number: that text for each part, or NULL.
    pub spelling: &'a [u8],
    pub values: &'a [u8],
}

impl<'a> Record<'a> {
    #[inline]
    pub fn size(&self) -> usize {
        34 + self.key.len() + self.spelling.len() + self.values.len()
    }

    #[inline]
    pub fn put(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.hash.to_le_bytes());
        put_length(out, self.key.len() * 2 + usize::from(self.lacks_key));
        put_length(out, self.spelling.len());
        put_length(out, self.values.len());
        out.extend_from_slice(self.key);
        if !self.spelling.is_empty() {
            out.extend_from_slice(self.spelling);
        }
        out.extend_from_slice(self.values);
    }

    #[inline]
    pub fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let (hash, rest) = bytes.split_first_chunk()?;
        *bytes = rest;
        let (key, spelling, values) = (length(bytes)?, length(bytes)?, length(bytes)?);
        Some(Self {
            hash: u32::from_le_bytes(*hash),
            lacks_key: key % 2 == 1,
            key: bytes.split_off(..key / 2)?,
            spelling: bytes.split_off(..spelling)?,
            values: bytes.split_off(..values)?,
        })
    }
}

#[inline]
fn put_length(out: &mut Vec<u8>, mut length: usize) {
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    out.push(length as u8);
}

#[inline]
fn length(bytes: &mut &[u8]) -> Option<usize> {
    let (mut length, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first()?;
        length |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(length);
        }
        shift += 7;
    }
}

#[inline(always)]
pub fn put(out: &mut Vec<u8>, cell: Cell) {
    match cell {
        Cell::Null => out.push(NULL),
        Cell::Text(text) => {
            out.push(TEXT);
            put_length(out, text.len());
            out.extend_from_slice(text.as_bytes());
        }
        Cell::Float(number) => put_integer(out, FLOAT, number.to_bits() as i64),
        Cell::Time(time, Fold::First) => put_integer(out, FIRST_TIME, time),
        Cell::Time(time, Fold::Second) => put_integer(out, SECOND_TIME, time),
        Cell::Time(time, _) | Cell::Instant(time) => match time % MICROSECONDS_A_DAY {
            0 => put_integer(out, DAY, time / MICROSECONDS_A_DAY),
            _ => put_integer(out, TIME, time),
        },
        Cell::Number(units, mut scale) => match i64::try_from(units) {
            Ok(mut units) => {
                while scale > 0 && units % 10 == 0 {
                    (units, scale) = (units / 10, scale - 1);
                }
                put_integer(out, NUMBER + scale, units);
            }
            Err(_) => put_wide(out, units, scale),
        },
    }
}

#[inline(always)]
fn put_integer(out: &mut Vec<u8>, tag: u8, number: i64) {
    let folded = ((number << 1) ^ (number >> 63)) as u64;
    let (mut bytes, width) = ([0; 10], 8 - folded.leading_zeros() as usize / 8);
    (bytes[0], bytes[1]) = (tag, width as u8);
    bytes[2..].copy_from_slice(&folded.to_le_bytes());
    // A copy of fixed length is quicker than one of the right length.
    out.extend_from_slice(&bytes);
    out.truncate(out.len() - 8 + width);
}

#[cold]
fn put_wide(out: &mut Vec<u8>, mut units: i128, mut scale: u8) {
    while scale > 0 && units % 10 == 0 {
        (units, scale) = (units / 10, scale - 1);
    }
    match i64::try_from(units) {
        Ok(units) => put_integer(out, NUMBER + scale, units),
        Err(_) => {
            out.extend([NUMBER + scale, 16]);
            out.extend((((units << 1) ^ (units >> 127)) as u128).to_le_bytes());
        }
    }
}

pub fn cells(mut bytes: &[u8]) -> impl Iterator<Item = Cell<'_>> {
    std::iter::from_fn(move || {
        let tag = *bytes.split_off_first()?;
        if tag == NULL {
            return Some(Cell::Null);
        }
        let width = length(&mut bytes)?;
        let own = bytes.split_off(..width)?;
        if tag == TEXT {
            return str::from_utf8(own).ok().map(Cell::Text);
        }
        let folded = own.iter().rev().fold(0, |all: u128, byte| all << 8 | u128::from(*byte));
        let number = (folded >> 1) as i128 ^ -((folded & 1) as i128);
        Some(match tag {
            FLOAT => Cell::Float(f64::from_bits(number as u64)),
            DAY => Cell::local(number as i64 * MICROSECONDS_A_DAY),
            TIME => Cell::local(number as i64),
            FIRST_TIME => Cell::Time(number as i64, Fold::First),
            SECOND_TIME => Cell::Time(number as i64, Fold::Second),
            _ => Cell::Number(number, tag - NUMBER),
        })
    })
}
