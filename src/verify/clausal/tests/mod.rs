mod naive;
mod random;
mod rules;

use itertools::Itertools;

use self::naive::{Clause, Line};
use super::{
    ProofFormat::{Drat, Lrat},
    *,
};

fn cnf_of(formula: &[Clause]) -> Cnf {
    let mut cnf = Cnf::new(0);
    formula.iter().for_each(|clause| cnf.add(clause.iter().map(|&lit| Lit::from_ipasir(lit).unwrap())));
    cnf
}

/// The summary, or the reason for the rejection.
fn judge(
    cnf: &Cnf,
    proof: &[u8],
    format: Option<ProofFormat>,
    threads: usize,
) -> Result<ProofSummary, String> {
    check_stream(cnf, Box::new(proof), format, &Control::default().with_threads(threads)).map_err(|error| {
        match error {
            Error::Rejected(reason) => reason,
            other => panic!("{other}"),
        }
    })
}

fn spell(proof: &[Line], format: ProofFormat, binary: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    for Line { deletes, id, clause, hints } in proof {
        let clause: Vec<i64> = clause.iter().map(|&lit| lit.into()).chain([0]).collect();
        let numbers = match (format, deletes) {
            (Drat, _) => clause,
            (Lrat, true) => vec![*id, 0],
            (Lrat, false) => [&[*id], &clause[..], hints, &[0]].concat(),
        };
        if binary {
            bytes.push(if *deletes { b'd' } else { b'a' });
            for number in numbers {
                let mut code = 2 * number.unsigned_abs() + u64::from(number < 0);
                while code > 127 {
                    bytes.push(code as u8 | 128);
                    code >>= 7;
                }
                bytes.push(code as u8);
            }
        } else {
            let opening = if !deletes {
                ""
            } else if format == Drat {
                "d "
            } else {
                "1 d "
            };
            bytes.extend(format!("{opening}{}\n", numbers.iter().join(" ")).bytes());
        }
    }
    bytes
}
