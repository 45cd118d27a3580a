//! Checks other solvers' answers about a CNF formula: models, and DRAT and LRAT refutations.

mod drat;
mod lrat;
mod renaming;
#[cfg(test)]
mod tests;

use std::{io::Read, path::Path};

use self::renaming::Renaming;
pub use crate::formats::dimacs::ProofFormat;
use crate::{
    formats::{Source, dimacs::ProofReader, source},
    model::{Cnf, Control, Error, Lit, Result, lock},
};

/// What an accepted proof held, up to the step that refuted the formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProofSummary {
    /// The format that it was read as.
    pub format: ProofFormat,
    /// Whether it was binary.
    pub binary: bool,
    /// Clauses added.
    pub lemmas: u64,
    /// Those that were checked: all in LRAT, and in DRAT those that the refutation needs.
    pub checked: u64,
    /// Those of the checked that were RAT steps.
    pub rat_lemmas: u64,
}

/// Accepts `model` if it makes a literal of every clause true. It need not set every variable.
pub fn check_model(cnf: &Cnf, model: &[Lit]) -> Result<()> {
    let mut renaming = Renaming::new(cnf);
    let renamed: Vec<Lit> = model.iter().map(|&lit| renaming.rename(lit)).collect();
    let mut is_true = vec![false; renaming.literals()];
    for (given, &lit) in model.iter().zip(&renamed) {
        if is_true[(!lit).lidx()] {
            return Err(Error::rejected(format!(
                "the model sets variable {} both ways",
                given.var().to_ipasir()
            )));
        }
        is_true[lit.lidx()] = true;
    }
    let mut holds = |&lit: &Lit| is_true.get(renaming.rename(lit).lidx()) == Some(&true);
    let Some(index) = cnf.clauses().position(|clause| !clause.iter().any(&mut holds)) else { return Ok(()) };
    let clause = show(cnf.clause(index));
    Err(Error::rejected(format!("the model makes no literal of clause {} true: {clause}", index + 1)))
}

/// The start of `clause`, as DIMACS writes it.
fn show(clause: &[Lit]) -> String {
    const SHOWN: usize = 12;
    let start: String = clause.iter().take(SHOWN).map(|lit| format!("{} ", lit.to_ipasir())).collect();
    start + if clause.len() > SHOWN { "... 0" } else { "0" }
}

/// Accepts the proof at `path`, text or binary and compressed or not, if it refutes `cnf`.
/// With no `format`, the extension tells it, or else the contents do.
///
/// A wrong, malformed or unfinished proof is [`Error::Rejected`].
pub fn check_proof(
    cnf: &Cnf,
    path: &Path,
    format: Option<ProofFormat>,
    control: &Control,
) -> Result<ProofSummary> {
    let format = format.or(match Source::new(&path.to_string_lossy(), []).extension.as_str() {
        "drat" | "drup" => Some(ProofFormat::Drat),
        "lrat" => Some(ProofFormat::Lrat),
        _ => None,
    });
    check_stream(cnf, source::open(path)?, format, control).map_err(|error| match error {
        Error::Io { source, .. } => Error::io(path)(source),
        other => other,
    })
}

/// Accepts the LRAT proof in `reader`, text or binary, if it refutes `cnf`.
///
/// ```
/// use gapcert::{formats::{Source, dimacs::read_cnf}, model::Control, verify::clausal::check_lrat};
///
/// let cnf = read_cnf(&Source::new("f.cnf", "p cnf 1 2\n1 0\n-1 0\n"))?.cnf;
/// assert!(check_lrat(&cnf, "3 0 1 2 0\n".as_bytes(), &Control::default()).is_ok());
/// assert!(check_lrat(&cnf, "3 0 1 0\n".as_bytes(), &Control::default()).is_err());
/// # Ok::<(), gapcert::model::Error>(())
/// ```
pub fn check_lrat(cnf: &Cnf, reader: impl Read + Send, control: &Control) -> Result<ProofSummary> {
    check_stream(cnf, Box::new(reader), Some(ProofFormat::Lrat), control)
}

type Reader<'a> = ProofReader<Box<dyn Read + Send + 'a>>;

fn check_stream(
    cnf: &Cnf,
    stream: Box<dyn Read + Send + '_>,
    format: Option<ProofFormat>,
    control: &Control,
) -> Result<ProofSummary> {
    let reader = Reader::new(stream, format)?;
    let (format, binary) = (reader.format(), reader.is_binary());
    let Tally { lemmas, checked, rat_lemmas } = match format {
        _ if cnf.clauses().any(<[Lit]>::is_empty) => Tally::default(),
        ProofFormat::Drat => drat::check(cnf, reader, control)?,
        ProofFormat::Lrat => lrat::check(cnf, reader, control)?,
    };
    Ok(ProofSummary { format, binary, lemmas, checked, rat_lemmas })
}

/// The counts of a [`ProofSummary`], for one thread or for all.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    lemmas: u64,
    checked: u64,
    rat_lemmas: u64,
}

impl Tally {
    fn count(&mut self, rule: Rule) {
        self.checked += 1;
        self.rat_lemmas += u64::from(rule == Rule::Rat);
    }

    fn add(self, other: Self) -> Self {
        Self {
            lemmas: self.lemmas + other.lemmas,
            checked: self.checked + other.checked,
            rat_lemmas: self.rat_lemmas + other.rat_lemmas,
        }
    }
}

/// Why a lemma may be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    /// Unit propagation refutes its negation.
    Rup,
    /// That holds for each of its resolvents on one literal, the pivot.
    Rat,
}

fn unfinished(format: ProofFormat, lemmas: u64) -> Error {
    Error::rejected(match lemmas {
        0 => format!("the {format} proof adds no clause, and the formula needs a proof"),
        _ => {
            format!("the {format} proof ends after lemma {lemmas} with no contradiction: it may be cut short")
        }
    })
}

/// Refuses to hold `bytes` of clauses if that is past the limit. A checker can forget none of them.
fn require_memory(bytes: usize, control: &Control) -> Result<()> {
    if bytes > control.memory_limit() {
        let limit = bytesize::ByteSize(control.memory_limit() as u64);
        return Err(Error::TooLarge(format!(
            "checking this proof needs more than the memory limit of {limit}"
        )));
    }
    Ok(())
}

/// Runs `work` on each of `jobs`: the first on this thread, and the others on their own.
fn in_parallel<J: Send, T: Send>(jobs: Vec<J>, work: impl Fn(J) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let mut jobs = jobs.into_iter();
        let first = jobs.next();
        let others: Vec<_> = jobs.map(|job| scope.spawn(|| work(job))).collect();
        let joined = others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        first.map(&work).into_iter().chain(joined).collect()
    })
}
