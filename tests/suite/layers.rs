//! The layers import only downward, so `verify` depends on no solver.

use std::{fs, path::Path};

use crate::harness::ROOT;

const BOTTOM_UP: [&str; 11] = [
    "model",
    "formats",
    "reductions",
    "encode",
    "problem",
    "verify",
    "sat",
    "search",
    "solve",
    "regress",
    "cli",
];

/// The code under `path`, without comments and tests.
fn code(path: &Path) -> String {
    match path.read_dir() {
        _ if path.file_stem().is_some_and(|stem| stem == "tests") => String::new(),
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) => {
            let text = fs::read_to_string(path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            lines.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
        }
    }
}

#[test]
fn no_layer_names_one_above_it() {
    for (height, layer) in BOTTOM_UP.iter().enumerate() {
        let code = code(&Path::new(ROOT).join("src").join(layer));
        let solvers: &[&str] = if *layer == "sat" { &[] } else { &["cadical_sys", "varisat"] };
        // Inside `use crate::{…}`, each layer starts a line.
        let imports =
            code.split("use crate::{").skip(1).flat_map(|rest| rest.split("};").next().unwrap().lines());
        let imported: Vec<&str> = imports
            .filter(|line| !line.starts_with("     "))
            .flat_map(|line| line.split([' ', ':', ',']))
            .collect();
        for above in BOTTOM_UP[height + 1..].iter().chain(solvers) {
            let named = code.contains(&format!("crate::{above}"))
                || solvers.contains(above) && code.contains(&format!("{above}::"));
            assert!(!named && !imported.contains(above), "{layer} uses {above}");
        }
    }
}
