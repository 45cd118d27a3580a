//! Writes formulas and models.

use std::io::{self, BufWriter, Write};

use crate::model::{Cnf, Lit};

/// The longest `v` line.
const WIDTH: usize = 78;

/// Writes `comments`, a `p cnf` header and one clause a line.
pub fn write_cnf(out: &mut dyn Write, cnf: &Cnf, comments: &[String]) -> io::Result<()> {
    let mut out = commented(out, comments)?;
    writeln!(out, "p cnf {} {}", cnf.variables(), cnf.len())?;
    cnf.clauses().try_for_each(|clause| write_clause(&mut out, "", clause))?;
    out.flush()
}

/// Writes hard clauses and weighted unit soft clauses in the MaxSAT Evaluation's format of 2022.
/// That format has no weight 0, so such clauses, which cost nothing, are left out.
pub fn write_wcnf(
    out: &mut dyn Write,
    hard: &Cnf,
    soft: &[(Lit, u64)],
    comments: &[String],
) -> io::Result<()> {
    let mut out = commented(out, comments)?;
    hard.clauses().try_for_each(|clause| write_clause(&mut out, "h ", clause))?;
    for &(lit, weight) in soft.iter().filter(|(_, weight)| *weight > 0) {
        write_clause(&mut out, &format!("{weight} "), &[lit])?;
    }
    out.flush()
}

/// Writes `values` as `v` lines, the last of which ends with 0.
pub fn write_model(out: &mut dyn Write, values: impl Iterator<Item = Lit>) -> io::Result<()> {
    let (mut out, mut digits, mut line) = (BufWriter::new(out), itoa::Buffer::new(), String::from("v"));
    for number in values.map(Lit::to_ipasir).chain([0]) {
        let word = digits.format(number);
        if line.len() + 1 + word.len() > WIDTH {
            writeln!(out, "{line}")?;
            line.truncate(1);
        }
        line.extend([" ", word]);
    }
    writeln!(out, "{line}")?;
    out.flush()
}

/// Starts a file with `comments`. Each line of one gets its own `c`, so that none is read as a clause.
fn commented<W: Write>(out: W, comments: &[String]) -> io::Result<BufWriter<W>> {
    let mut out = BufWriter::new(out);
    for line in comments.iter().flat_map(|comment| comment.split(['\n', '\r'])) {
        writeln!(out, "{}", format!("c {line}").trim_end())?;
    }
    Ok(out)
}

fn write_clause(out: &mut impl Write, prefix: &str, clause: &[Lit]) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    out.write_all(prefix.as_bytes())?;
    for lit in clause {
        out.write_all(digits.format(lit.to_ipasir()).as_bytes())?;
        out.write_all(b" ")?;
    }
    out.write_all(b"0\n")
}
