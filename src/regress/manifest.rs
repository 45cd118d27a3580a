//! The TOML manifest.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;
use toml_edit::{Document, DocumentMut, Item, TableLike, Value};

use crate::{
    formats::{Source, write_file},
    model::{Control, Error, Result},
    problem::json_text,
};

/// Keys of a case that are not expected fields.
const SETTINGS: [&str; 3] = ["run", "name", "time_limit"];

/// The path to a field of a command's JSON, such as `["tree", "value"]`.
pub type Field = Vec<String>;

/// A command and what it should print.
#[derive(Clone, Debug)]
pub struct Case {
    /// Its `name`, or else its arguments.
    pub name: String,
    /// The arguments, with paths relative to the manifest.
    pub run: Vec<String>,
    /// Its own limit in seconds.
    pub time_limit: Option<f64>,
    /// The recorded fields.
    pub expected: Vec<(Field, Json)>,
}

/// A list of cases, with the comments and order of its file.
#[derive(Clone, Debug)]
pub struct Manifest {
    path: PathBuf,
    document: DocumentMut,
    crlf: bool,
    /// The cases in order.
    pub cases: Vec<Case>,
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(truth) => (*truth.value()).into(),
        Value::Datetime(time) => time.value().to_string().into(),
        Value::Array(items) => items.iter().map(to_json).collect(),
        Value::InlineTable(table) => table.iter().map(|(key, value)| (key, to_json(value))).collect(),
    }
}

fn to_toml(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => number.as_i64().map_or(number.as_f64()?.into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(to_toml).collect::<Option<_>>()?,
        Json::Object(fields) => {
            fields.iter().map(|(key, value)| Some((key, to_toml(value)?))).collect::<Option<_>>()?
        }
    })
}

fn fields(table: &dyn TableLike, above: &[String], into: &mut Vec<(Field, Json)>) {
    for (key, item) in table.iter().filter(|(key, _)| !above.is_empty() || !SETTINGS.contains(key)) {
        let field = [above, &[key.into()]].concat();
        match item.as_table_like() {
            Some(inner) => fields(inner, &field, into),
            None => into.extend(item.clone().into_value().map(|value| (field, to_json(&value)))),
        }
    }
}

impl Manifest {
    /// Reads the manifest at `path`.
    pub fn read(path: &Path, control: &Control) -> Result<Self> {
        let source = Source::read(path, control)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&source.bytes);
        let fault = |span: Option<std::ops::Range<usize>>, why: &str| {
            source.fault(
                span.map(|span| {
                    1 + text.as_bytes()[..span.start].iter().filter(|&&byte| byte == b'\n').count()
                }),
                why,
            )
        };
        let document =
            Document::parse(text.to_string()).map_err(|error| fault(error.span(), error.message()))?;
        if let Some((key, item)) = document.iter().find(|(key, _)| *key != "case") {
            return Err(fault(item.span(), &format!("{key:?} is outside any [[case]]")));
        }
        let tables = document
            .get("case")
            .and_then(Item::as_array_of_tables)
            .ok_or_else(|| fault(None, "there is no [[case]]"))?;
        let case = |table: &toml_edit::Table| {
            let words = table.get("run").and_then(Item::as_array).filter(|words| !words.is_empty());
            let words = words.ok_or_else(|| {
                fault(
                    table.span(),
                    "a case needs a list of arguments, such as run = [\"cover\", \"petersen.gr\"]",
                )
            })?;
            let run: Vec<String> = words.iter().map(|word| json_text(&to_json(word))).collect();
            let seconds = |item: &Item| {
                let seconds = item
                    .as_value()
                    .and_then(|value| to_json(value).as_f64())
                    .filter(|seconds| (0.0..1e9).contains(seconds));
                seconds.ok_or_else(|| fault(item.span(), "time_limit is a number of seconds"))
            };
            let name = table.get("name").and_then(Item::as_str).map_or_else(|| run.join(" "), String::from);
            let mut expected = Vec::new();
            fields(table, &[], &mut expected);
            Ok(Case { name, run, time_limit: table.get("time_limit").map(seconds).transpose()?, expected })
        };
        let cases = tables.iter().map(case).collect::<Result<_>>()?;
        Ok(Self { path: path.into(), crlf: text.contains("\r\n"), document: document.into_mut(), cases })
    }

    /// The folder that its paths start from.
    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// Records `value` in a case, keeping any comment beside the old one. A null removes the field.
    pub(super) fn record(&mut self, case: usize, field: &[String], value: &Json) {
        let Some((last, above)) = field.split_last() else { return };
        let mut item = &mut self.document["case"][case];
        for key in above {
            let mut dotted = toml_edit::Table::new();
            dotted.set_dotted(true);
            item = item[key.as_str()].or_insert(Item::Table(dotted));
        }
        let item = &mut item[last.as_str()];
        let decor = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
        *item = to_toml(value).map_or(Item::None, |mut value| {
            *value.decor_mut() = decor;
            Item::Value(value)
        });
    }

    pub(super) fn save(&self) -> Result<()> {
        let text = self.document.to_string();
        let text = if self.crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text };
        write_file(&self.path, |out| out.write_all(text.as_bytes()).map_err(Error::from))
    }
}
