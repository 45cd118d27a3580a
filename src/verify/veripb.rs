//! Checks a bound from SAT with the VeriPB library, on a formula rebuilt from the input.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use logos::Logos;
use veripb::{
    args::Args,
    prelude::{Context, RuleToken, Verifier},
    rules::line_to_rule,
};

use crate::{
    encode::Formula,
    model::{Control, Error, Result},
};

/// Accepts only if `STEM.opb` is `formula` with "the cost is below `bound`", and `STEM.pbp` refutes it.
pub fn check_bound(formula: &Formula, bound: u64, stem: &Path, control: &Control) -> Result<()> {
    let [opb, proof] = ["opb", "pbp"].map(|extension| stem.with_extension(extension));
    let mut rebuilt = Vec::new();
    formula.write_opb(bound, &mut rebuilt)?;
    if std::fs::read(&opb).ok() != Some(rebuilt) {
        return Err(Error::rejected(format!(
            "{} is not the formula that the input and the claim give",
            opb.display()
        )));
    }
    let checked = catch_unwind(AssertUnwindSafe(|| replay(&opb, &proof, control)));
    let reason = match checked {
        Ok(Ok(finished)) => return if finished { Ok(()) } else { Err(Error::Interrupted) },
        Ok(Err(error)) => format!("{error:#}"),
        Err(_) => "VeriPB cannot read it".into(),
    };
    Err(Error::rejected(format!("{} is not a valid proof: {reason}", proof.display())))
}

/// Runs the proof line by line; false if the run was stopped first.
///
/// VeriPB itself accepts unchecked assumptions and proofs that conclude nothing. So only the rules
/// that the optimiser writes are let through, and the one conclusion `UNSAT`.
fn replay(opb: &Path, proof: &Path, control: &Control) -> anyhow::Result<bool> {
    let (formula, variables, _) = veripb_parser::opb_parser::parse_opb_from_file(opb)?;
    let args = Args {
        derivation: proof.into(),
        print_verification_result: false,
        show_warnings: false,
        ..Args::default()
    };
    let mut verifier = Verifier::new(Context::new(args, variables), formula)?;
    verifier.initialize()?;
    for (at, line) in BufReader::with_capacity(1 << 16, File::open(proof)?).lines().enumerate() {
        if at % 64 == 63 && control.stopped() {
            return Ok(false);
        }
        let line = line?;
        let mut words = line.split_ascii_whitespace();
        let allowed = match words.next() {
            None => continue,
            Some("rup" | "pol" | "red" | "deld" | "f") => true,
            Some("conclusion") => words.next() == Some("UNSAT"),
            Some(_) => ["pseudo-Boolean proof version 2.0", "output NONE", "end pseudo-Boolean proof"]
                .contains(&line.trim()),
        };
        anyhow::ensure!(allowed, "line {} uses a rule or conclusion that is not accepted", at + 1);
        let rule = line_to_rule(RuleToken::lexer(&line), &mut verifier.context);
        verifier.execute_rule(at, rule.map_err(|error| anyhow::anyhow!("line {}: {error}", at + 1))?)?;
    }
    anyhow::ensure!(verifier.context.has_conclusion && verifier.context.has_end_proof, "it is cut short");
    Ok(true)
}
