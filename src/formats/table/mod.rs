//! Tables as separated text. Where a file can be read in two ways, it is refused with the option that
//! settles it: a silent misread would certify the answer to another question.

mod cells;
mod decimal;
mod layout;
mod options;
mod roles;
mod spelling;
#[cfg(test)]
mod tests;
mod typing;
mod write;

use encoding_rs::{Encoding, UTF_8};
use itertools::{Itertools, izip};

use self::{
    cells::Cells,
    layout::{FirstRow, HEADER_CURE, Layout},
    roles::{Expect, Purpose, Role},
    typing::Typing,
};
pub use self::{
    options::{Decimal, Missing, TableFormat, TableOptions},
    spelling::text_cell,
    write::{write_csv, write_records},
};
use super::{
    Source,
    text::{self, counted, quote},
};
use crate::model::{Class, Column, ColumnKind, Control, Error, NamedTree, Result, Table, show_fraction};

/// The column that holds the weights unless another is named.
const WEIGHT_COLUMN: &str = "sample_weight";
/// Cells handled between two looks at the clock.
const CELLS_PER_LOOK: usize = 1 << 14;
/// Smaller tables are typed on one thread.
const CELLS_PER_THREAD: usize = 1 << 17;

/// Reads features, labels and weights.
///
/// ```
/// use gapcert::{formats::{Source, table}, model::Control};
///
/// let source = Source::new("pets.csv", "kg;barks;pet\n4,5;no;cat\n12;Yes;dog\n");
/// let table = table::read(&source, &Default::default(), &Control::default())?;
/// assert_eq!(table::describe(&table), r#"2 rows, 2 columns (1 numeric, 1 binary), 2 classes in "pet""#);
/// # Ok::<(), gapcert::model::Error>(())
/// ```
pub fn read(source: &Source, options: &TableOptions, control: &Control) -> Result<Table> {
    read_for(Purpose::Learn, source, options, control)
}

/// Reads every column as a feature, but for the weight, those ignored and a label that the options
/// name. All rows have the one class `0`, and the label's name is empty.
pub fn read_features(source: &Source, options: &TableOptions, control: &Control) -> Result<Table> {
    read_for(Purpose::Query, source, options, control)
}

/// Reads only the columns that `tree` tests, with one class as [`read_features`] has.
pub fn read_for_tree(
    source: &Source,
    options: &TableOptions,
    tree: &NamedTree,
    control: &Control,
) -> Result<Table> {
    read_for(Purpose::Predict(&tree.tests().collect_vec()), source, options, control)
}

/// Reads a labelled table to score `tree` on. If the tree tests the last column, the columns are in
/// another order, and the label is the one column that it does not test.
pub fn read_for_score(
    source: &Source,
    options: &TableOptions,
    tree: &NamedTree,
    control: &Control,
) -> Result<Table> {
    let table = read(source, options, control)?;
    if options.label.is_some() || !tree.tests_feature(table.label_name()) {
        return Ok(table);
    }
    let label =
        table.columns().iter().map(Column::name).filter(|name| !tree.tests_feature(name)).exactly_one();
    let label = label.map_err(|_| {
        source.fault(
            None,
            "the tree tests the last column, so that is not the label; name the label with --label",
        )
    })?;
    read(source, &TableOptions { label: Some(label.into()), ..options.clone() }, control)
}

fn read_for(purpose: Purpose, source: &Source, options: &TableOptions, control: &Control) -> Result<Table> {
    let text = decode(source, options)?;
    let expected: Vec<&str> = match purpose {
        Purpose::Predict(tests) => tests.iter().map(|test| &*test.feature).collect(),
        _ => options.label.as_deref().filter(|name| !spelling::is_number(name)).into_iter().collect(),
    };
    let mut layout = Layout::of(source, &text, options, &expected)?;
    let roles = roles::assign(source, &layout, options, purpose)?;
    if let Some(at) = izip!(&layout.names, &roles).position(|(name, role)| name.is_empty() && role.is_read())
    {
        return Err(source.fault(layout.line, format!("column {} needs a name to be used", at + 1)));
    }
    let (cells, lines) = cells::gather(source, &mut layout, &roles, options, control)?;
    let columns = || izip!(&layout.names, &cells, roles.iter().copied()).filter(|(.., role)| role.is_read());
    if layout.first_row == FirstRow::LikelyHeader {
        for (name, cells, _) in columns() {
            if let Some(row) = cells.iter(lines.len()).position(|cell| cell.eq_ignore_ascii_case(name)) {
                let doubt =
                    format!("this row may be data, since {} is also on line {}", quote(name), lines[row]);
                return Err(source.fault(layout.line, format!("{doubt}; {HEADER_CURE}")));
            }
        }
    }

    let numeric =
        columns().filter(|(.., role)| !matches!(role, Role::Label(_) | Role::Feature(Expect::Words)));
    let decimal = match options.decimal {
        Some(decimal) => decimal,
        None => {
            decimal::detect(source, &numeric.map(|c| c.1).collect_vec(), &lines, layout.separator, control)?
        }
    };
    let typing = Typing { source, lines: &lines, decimal, missing: options.missing, control };
    let (mut features, mut weights) = (Vec::new(), None);
    let (mut label_name, mut classes, mut labels) =
        (String::new(), vec!["0".into()], vec![Class(0); lines.len()]);
    for (name, cells, role) in columns() {
        match role {
            Role::Feature(expect) => features.push((&**name, cells, expect)),
            Role::Label(expect) => {
                (label_name, (classes, labels)) = (name.clone(), typing.labels(name, cells, expect)?)
            }
            Role::Weight => weights = Some(typing.weights(name, cells)?),
            Role::Ignored | Role::Unnamed => {}
        }
    }
    let table =
        Table::new(type_features(&typing, &features)?, classes, labels)?.with_origin(label_name, lines);
    match weights {
        Some((weights, units_per_one)) => table.with_weights(weights, units_per_one),
        None => Ok(table),
    }
}

fn decode<'s>(source: &'s Source, options: &TableOptions) -> Result<std::borrow::Cow<'s, str>> {
    let known = |name: &String| {
        Encoding::for_label(name.as_bytes())
            .ok_or_else(|| Error::invalid(format!("{name:?} is no known encoding")))
    };
    let encoding = options.encoding.as_ref().map_or(Ok(UTF_8), known)?;
    let text = text::decode(source, encoding)?;
    if let Some(at) = text.find(text::UNDECODED) {
        let cure = "save it as UTF-8, or name its encoding, as in --encoding windows-1252";
        return Err(
            source.fault(text::line_at(&text, at), format!("this line is not {}; {cure}", encoding.name()))
        );
    }
    Ok(text)
}

/// Types the features, on several threads if they are large. The first fault wins, whatever the threads.
fn type_features(typing: &Typing, features: &[(&str, &Cells, Expect)]) -> Result<Vec<Column>> {
    let type_all = |features: &[(&str, &Cells, Expect)]| -> Result<Vec<Column>> {
        features.iter().map(|&(name, cells, expect)| typing.feature(name, cells, expect)).collect()
    };
    let work: usize = features.iter().map(|(_, cells, _)| cells.spelled()).sum();
    let threads = typing.control.threads().min(work / CELLS_PER_THREAD);
    if threads <= 1 {
        return type_all(features);
    }
    std::thread::scope(|scope| {
        let shares = features.chunks(features.len().div_ceil(threads));
        let workers = shares.map(|share| scope.spawn(move || type_all(share))).collect_vec();
        workers.into_iter().map(|worker| worker.join().expect("typing does not panic")).flatten_ok().collect()
    })
}

/// One line on what was read, such as `150 rows, 4 columns (3 numeric, 1 binary), 3 classes in "species"`.
pub fn describe(table: &Table) -> String {
    let mut line = counted(table.rows(), "row", "rows");
    if table.weights().iter().any(|&weight| weight != table.units_per_one()) {
        line += &format!(" of total weight {}", show_fraction(&table.as_weight(table.total_weight())));
    }
    line += &format!(", {}", counted(table.columns().len(), "column", "columns"));
    let kinds = [
        (ColumnKind::Numeric, "numeric"),
        (ColumnKind::Binary, "binary"),
        (ColumnKind::Categorical, "categorical"),
    ];
    let counts =
        kinds.map(|(kind, word)| (table.columns().iter().filter(|c| c.kind() == kind).count(), word));
    if !table.columns().is_empty() {
        let present = counts.iter().filter(|(count, _)| *count > 0);
        line += &format!(" ({})", present.map(|(count, word)| format!("{count} {word}")).join(", "));
    }
    if !table.label_name().is_empty() || table.classes().len() > 1 {
        line += &format!(
            ", {} in {}",
            counted(table.classes().len(), "class", "classes"),
            quote(table.label_name())
        );
    }
    line
}
