//! Reads what a SAT or MaxSAT solver printed.

use super::tokens::{Token, Tokens, literal, plain_text};
use crate::{
    formats::Source,
    model::{Lit, Result, limits},
};

/// A solver's claim about a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// These literals satisfy it.
    Model(Vec<Lit>),
    /// Nothing satisfies it.
    Unsatisfiable,
}

/// Reads a solver's whole output (`s`, `v`, `o` and `c` lines), MiniSat's result file, or bare literals.
///
/// `v` lines hold literals, or one digit a variable as in the MaxSAT Evaluation. Of the models that an
/// optimiser prints between its `o` lines, the last counts.
pub fn read_model(source: &Source) -> Result<Answer> {
    let text = plain_text(&source.bytes);
    let output = Output::sort(&text);
    match output.unsatisfiable {
        Some(line) if output.satisfiable || !output.values.is_empty() => {
            Err(source.fault(line, "the file says both that there is a model and that there is none"))
        }
        Some(_) => Ok(Answer::Unsatisfiable),
        None if output.is_bit_string() => bits(source, &output.values).map(Answer::Model),
        None if !output.values.is_empty() => literals(source, &output.values).map(Answer::Model),
        None if !output.others.is_empty() => literals(source, &output.others).map(Answer::Model),
        None => Err(source.fault(None, "no model here: expected `v` lines, or literals that end with 0")),
    }
}

/// The lines of an output, by what they say.
#[derive(Default)]
struct Output<'a> {
    satisfiable: bool,
    /// The line that says so.
    unsatisfiable: Option<usize>,
    optimised: bool,
    /// The `v` lines of the last model.
    values: Vec<Tokens<'a>>,
    /// Bare literals if there are no `v` lines, and otherwise a solver's chatter.
    others: Vec<Tokens<'a>>,
}

impl<'a> Output<'a> {
    fn sort(text: &'a [u8]) -> Self {
        let (mut output, mut tokens) = (Self::default(), Tokens::new(text));
        let mut superseded = false;
        while tokens.next().is_some() {
            let (first, whole, mut rest) = (tokens.written(), tokens.again(), tokens.rest_of_line());
            let status = if first == b"s" && rest.next().is_some() { rest.written() } else { first };
            match status.to_ascii_uppercase().as_slice() {
                b"SAT" | b"SATISFIABLE" => {
                    output.satisfiable = true;
                    output.others.clear();
                    output.others.extend(Some(rest).filter(|rest| rest.clone().next().is_some()));
                }
                b"UNSAT" | b"UNSATISFIABLE" => output.unsatisfiable = Some(tokens.line),
                b"OPTIMUM" => (output.satisfiable, output.optimised) = (true, true),
                b"UNKNOWN" | b"INDET" | b"INDETERMINATE" => output.others.clear(),
                b"O" => (superseded, output.optimised) = (true, true),
                b"V" => {
                    if std::mem::take(&mut superseded) {
                        output.values.clear();
                    }
                    output.values.push(rest);
                }
                _ => output.others.push(whole),
            }
        }
        output
    }

    /// Whether each `v` line is one word of zeros and ones, and they are not literals closed by a 0.
    /// So `v 10` sets two variables, and `v 10 0` one. `v 1` means the same either way, and a lone `v 0`
    /// is a bit only from an optimiser.
    fn is_bit_string(&self) -> bool {
        let words: Option<Vec<&[u8]>> = (self.values.iter().cloned())
            .map(|mut line| {
                let word = line.next().map(|_| line.written())?;
                (line.next().is_none() && word.iter().all(|digit| b"01".contains(digit))).then_some(word)
            })
            .collect();
        let is_literal =
            |word: &&[u8]| word[0] == b'1' && word.len() <= limits::VARIABLES.ilog10() as usize + 1;
        match words.as_deref() {
            None | Some([]) => false,
            Some([b"0"]) => self.optimised,
            Some([before @ .., b"0"]) => !before.iter().all(is_literal),
            Some(_) => true,
        }
    }
}

fn bits(source: &Source, lines: &[Tokens]) -> Result<Vec<Lit>> {
    let mut model = Vec::new();
    for mut line in lines.iter().cloned() {
        line.next();
        limits::require("variables", (model.len() + line.written().len()) as u64, limits::VARIABLES)
            .map_err(|error| source.fault(line.line, error.to_string()))?;
        let numbered = line.written().iter().zip(model.len() as u32..);
        model.extend(numbered.map(|(&digit, index)| Lit::new(index, digit == b'0')));
    }
    Ok(model)
}

/// The closing 0 may be missing, as it is from MaxSAT solvers: a model is checked, not trusted.
fn literals(source: &Source, lines: &[Tokens]) -> Result<Vec<Lit>> {
    let (mut model, mut closed) = (Vec::new(), false);
    for mut line in lines.iter().cloned() {
        while let Some(token) = line.next() {
            match token {
                _ if closed => {
                    let message = format!("{} comes after the 0 that ends the model", line.quoted());
                    return Err(source.fault(line.line, message));
                }
                Token::Number(0) => closed = true,
                Token::Number(number) if let Some(lit) = literal(number, limits::VARIABLES) => {
                    model.push(lit)
                }
                _ => return Err(source.fault(line.line, line.not_a_literal())),
            }
        }
    }
    Ok(model)
}
