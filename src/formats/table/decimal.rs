//! Finds a table's decimal mark.

use super::{CELLS_PER_LOOK, Decimal, cells::Cells, spelling::number};
use crate::{
    formats::{Source, text::quote},
    model::{Control, Result},
};

/// The mark that the numbers in `columns` use. A cell such as `1,234` may be read with either, so the
/// other cells or a semicolon as the separator must settle it.
pub fn detect(
    source: &Source,
    columns: &[&Cells],
    lines: &[usize],
    separator: u8,
    control: &Control,
) -> Result<Decimal> {
    if !columns.iter().any(|cells| cells.contains(',')) {
        return Ok(Decimal::Point);
    }
    let (mut point, mut comma, mut either_with_point, mut either_with_comma) = (false, false, false, None);
    for cells in columns.iter().filter(|cells| cells.contains(',') || cells.contains('.')) {
        for (row, cell) in cells.iter(lines.len()).enumerate() {
            if row % CELLS_PER_LOOK == 0 {
                control.proceed()?;
            }
            let (has_point, has_comma) = (cell.contains('.'), cell.contains(','));
            // Once a mark is known to be in use, more cells with it alone add nothing.
            if (!has_point && (!has_comma || (comma && !point))) || (!has_comma && point) {
                continue;
            }
            match [Decimal::Point, Decimal::Comma].map(|mark| number(cell, mark).is_some()) {
                [true, false] => point = true,
                [false, true] => comma = true,
                [true, true] if has_comma => {
                    either_with_comma = either_with_comma.or(Some((lines[row], cell)))
                }
                [true, true] => either_with_point = true,
                [false, false] => {}
            }
        }
    }
    match either_with_comma {
        _ if comma && !point => Ok(Decimal::Comma),
        None => Ok(Decimal::Point),
        Some(_) if separator == b';' && !point && !either_with_point => Ok(Decimal::Comma),
        Some(_) if separator != b';' && point && !comma => Ok(Decimal::Point),
        Some((line, cell)) => {
            let cure = "add --decimal comma if it marks decimals, or --decimal point if it groups thousands";
            Err(source.fault(line, format!("the comma in {} may be read in two ways; {cure}", quote(cell))))
        }
    }
}
