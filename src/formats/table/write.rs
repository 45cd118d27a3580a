//! Writes a table as CSV.

use std::io::{self, Write};

use super::{WEIGHT_COLUMN, text_cell};
use crate::model::{Column, ColumnKind, Result, Table, show_fraction};

const WORD: usize = usize::BITS as usize;

/// Writes the features, then `sample_weight` unless every weight is 1, then the label.
pub fn write_csv(out: &mut dyn Write, table: &Table) -> Result<()> {
    let weighted = table.weights().iter().any(|&weight| weight != table.units_per_one());
    let mut quoter = csv::WriterBuilder::new();
    quoter.buffer_capacity(256).flexible(true);
    let mut line = Vec::new();
    let label_name = Some(table.label_name()).filter(|name| !name.is_empty()).unwrap_or("label");
    let names = table.columns().iter().map(Column::name).chain(weighted.then_some(WEIGHT_COLUMN));
    append(quoter.from_writer(&mut line), names.chain([label_name]))?;
    out.write_all(&line)?;

    // The leading 0/1 columns are nearly all of a gap table, so they are written straight from their bits.
    let bits = table.columns().iter().map_while(|c| c.ones().filter(|_| c.kind() == ColumnKind::Binary));
    let bits: Vec<&[usize]> = bits.map(|ones| ones.as_slice()).collect();
    let (mut block, mut digits) = (Vec::new(), vec![*b"0,"; bits.len()]);
    for row in 0..table.rows() {
        if row % WORD == 0 {
            block = bits.iter().map(|words| words[row / WORD]).collect();
        }
        for (pair, word) in digits.iter_mut().zip(&block) {
            *pair = [b'0' + (word >> (row % WORD) & 1) as u8, b','];
        }
        let cells =
            table.columns()[bits.len()..].iter().map(|c| c.values()[c.code(row) as usize].to_string());
        let weight = weighted.then(|| show_fraction(&table.as_weight(table.weights()[row])));
        let label = table.classes()[table.labels()[row].index()].clone();
        line.clear();
        append(quoter.from_writer(&mut line), cells.chain(weight).chain([label]))?;
        out.write_all(digits.as_flattened())?;
        out.write_all(&line)?;
    }
    Ok(())
}

/// Writes rows of text as CSV.
pub fn write_records<R: IntoIterator<Item: AsRef<str>>>(
    out: &mut dyn Write,
    records: impl IntoIterator<Item = R>,
) -> Result<()> {
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    for record in records {
        writer
            .write_record(record.into_iter().map(|cell| text_cell(cell.as_ref()).into_owned()))
            .map_err(io::Error::from)?;
    }
    drop(writer);
    Ok(out.write_all(&bytes)?)
}

fn append(
    mut writer: csv::Writer<&mut Vec<u8>>,
    cells: impl Iterator<Item = impl AsRef<str>>,
) -> io::Result<()> {
    for cell in cells {
        writer.write_field(&*text_cell(cell.as_ref()))?;
    }
    writer.write_record(None::<&[u8]>)?;
    writer.flush()
}
