//! What a user can say about how to read a table.

use clap::{Args, ValueEnum, builder::BoolishValueParser};
use serde::{Deserialize, Serialize};

/// A kind of table file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TableFormat {
    /// Cells separated by commas, semicolons, tabs, bars or spaces
    Csv,
    /// Cells separated by tabs
    Tsv,
    /// No header, and the label before the features, as DL8.5 and MurTree read it
    LabelFirst,
}

/// What to do with cells that are empty or say `?`, `n/a` or the like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Missing {
    /// Leave out their rows
    DropRows,
    /// Read them as the word "?", which makes their column categorical
    Category,
}

/// The mark before a number's decimals. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// How to read a table. What is not set is worked out from the file, which is refused when in doubt.
#[derive(Clone, Debug, Default, PartialEq, Eq, Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[command(about = None, long_about = None)]
pub struct TableOptions {
    /// The kind of table file [default: from its contents]
    #[arg(long, help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<TableFormat>,
    /// The column of labels, by name or by position from 1 [default: the last]
    #[arg(long, value_name = "COL", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The column of row weights [default: sample_weight, if there is one]
    #[arg(long, value_name = "COL", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
    /// Columns to leave out, separated by commas
    #[arg(long, value_name = "COLS", value_delimiter = ',', help_heading = HEADING)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// Columns to read as words even if they hold numbers, separated by commas
    #[arg(long, value_name = "COLS", value_delimiter = ',', help_heading = HEADING)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub categorical: Vec<String>,
    /// Whether the first row names the columns; if not, they are x1, x2, …
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<bool>,
    /// What to do with cells that are empty or say ?, n/a or the like [default: refuse them]
    #[arg(long, value_name = "HOW", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Missing>,
    /// The character between cells [default: from the contents]
    #[arg(long, value_name = "CHAR", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    /// The decimal mark [default: from the contents]
    #[arg(long, value_name = "MARK", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// The number of lines above the table [default: those that are plainly titles]
    #[arg(long, value_name = "LINES", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip: Option<usize>,
    /// The encoding of a file with no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
}

const HEADING: &str = "Reading the table";
