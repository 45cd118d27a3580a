//! A scratch folder in which commands run, and the solver settings that tests go through.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use gapcert::{
    Solver,
    formats::{Source, graph, table},
    model::{Control, Graph, Table},
    sat::Backend,
    solve::Engine,
};
use serde_json::Value as Json;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_gapcert");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Every engine, and SAT on both back ends.
pub fn solvers() -> [Solver; 4] {
    let settings = [
        (Engine::Auto, Backend::Cadical),
        (Engine::Search, Backend::Cadical),
        (Engine::Sat, Backend::Cadical),
        (Engine::Sat, Backend::Varisat),
    ];
    settings.map(|(engine, backend)| Solver { engine, backend, control: Control::default() })
}

pub fn csv(table: &Table) -> Source {
    let mut bytes = Vec::new();
    table::write_csv(&mut bytes, table).unwrap();
    Source::new("table.csv", bytes)
}

pub fn pace(graph: &Graph) -> Source {
    let mut bytes = Vec::new();
    graph::write(&mut bytes, graph).unwrap();
    Source::new("graph.gr", bytes)
}

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// A temporary folder that holds a copy of `instances/`.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        copy_folder(&Path::new(ROOT).join("instances"), &scratch.path("instances"));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        itertools::sorted(
            self.0.path().read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()),
        )
        .collect()
    }

    /// Runs a shell line, with `gapcert` first on the path.
    pub fn run(&self, line: &str) -> Ran {
        let path =
            format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let output = Command::new("sh")
            .args(["-c", line])
            .env("PATH", path)
            .current_dir(self.0.path())
            .output()
            .unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!err.contains("panicked"), "{line}\n{err}");
        Ran { status: output.status.code().unwrap_or(-1), out, err }
    }

    /// Runs a line that must end with `status` and print `words`, on either stream.
    #[track_caller]
    pub fn expect(&self, line: &str, status: i32, words: &str) -> Ran {
        let ran = self.run(line);
        assert!(
            ran.status == status && (ran.out.contains(words) || ran.err.contains(words)),
            "{line}\nwanted {status} and {words:?}: {ran:#?}"
        );
        ran
    }

    /// The JSON of a command that must finish.
    #[track_caller]
    pub fn json(&self, line: &str) -> Json {
        serde_json::from_str(&self.expect(&format!("{line} --json"), 0, "").out).unwrap()
    }
}

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in from.read_dir().unwrap().map(Result::unwrap) {
        fs::copy(file.path(), to.join(file.file_name())).unwrap();
    }
}
