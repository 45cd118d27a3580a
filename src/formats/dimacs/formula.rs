//! Reads and validates CNF and WCNF formulas, with one parser for all of it.

use super::tokens::{Token, Tokens, literal, plain_text};
use crate::{
    formats::{Source, counted},
    model::{Cnf, Lit, Result, limits},
};

/// Faults that a lint lists before it gives up on a file.
const MOST_FAULTS: usize = 100_000;

/// Something wrong in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The line, from 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}

/// A formula, with the faults that left no doubt about its meaning.
#[derive(Clone, Debug)]
pub struct CnfFile {
    /// The clauses, over the variables that the header declares and any more that they use.
    pub cnf: Cnf,
    /// The first fault of each kind.
    pub warnings: Vec<Fault>,
}

impl CnfFile {
    /// The formula, after its warnings have gone to the log.
    pub fn warn(self, source: &Source) -> Cnf {
        self.warnings.iter().for_each(|fault| log::warn!("{}", source.fault(fault.line, &fault.message)));
        self.cnf
    }
}

/// A formula's size, in words.
pub fn describe(cnf: &Cnf) -> String {
    format!(
        "{}, {}",
        counted(cnf.variables(), "variable", "variables"),
        counted(cnf.len(), "clause", "clauses")
    )
}

/// The result of validating a file.
#[derive(Clone, Debug)]
pub struct Lint {
    /// What the file holds, such as "CNF, 20 variables, 91 clauses".
    pub summary: String,
    /// Every fault, in order of line.
    pub faults: Vec<Fault>,
}

/// What a DIMACS file describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Clauses.
    Cnf,
    /// Hard and weighted soft clauses.
    Wcnf,
    /// A graph.
    Graph,
}

/// Tells a file's kind by its `p` line, or else by its `h` lines, or else by its extension.
pub fn kind(source: &Source) -> Kind {
    let text = plain_text(&source.bytes);
    let mut tokens = Tokens::new(&text);
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(b"p") => match tokens.header().0.as_slice() {
                b"cnf" => return Kind::Cnf,
                b"wcnf" => return Kind::Wcnf,
                b"edge" | b"edges" | b"col" | b"td" | b"tw" | b"vc" => return Kind::Graph,
                _ => break,
            },
            Token::Word(b"h") => return Kind::Wcnf,
            _ => drop(tokens.rest_of_line()),
        }
    }
    match source.extension.as_str() {
        "wcnf" => Kind::Wcnf,
        "gr" | "col" | "clq" | "mis" | "graph" | "edges" | "el" | "g6" => Kind::Graph,
        _ => Kind::Cnf,
    }
}

/// Reads a CNF formula. It is refused if it is malformed or may have been cut short.
///
/// ```
/// use gapcert::formats::{Source, dimacs::read_cnf};
///
/// let file = read_cnf(&Source::new("two.cnf", "p cnf 3 2\n1 -2 0 2\n0\n"))?;
/// assert_eq!((file.cnf.variables(), file.cnf.len(), file.warnings.len()), (3, 2, 0));
/// # Ok::<(), gapcert::model::Error>(())
/// ```
pub fn read_cnf(source: &Source) -> Result<CnfFile> {
    let text = plain_text(&source.bytes);
    let mut parser = Parser::new(&text, Kind::Cnf, Purpose::Read);
    let mut cnf = None;
    while parser.next_clause() {
        cnf.get_or_insert_with(|| Cnf::new(parser.variables())).add(parser.clause.iter().copied());
    }
    match parser.refusal {
        Some(fault) => Err(source.fault(fault.line, fault.message)),
        None => {
            Ok(CnfFile { cnf: cnf.unwrap_or_else(|| Cnf::new(parser.variables())), warnings: parser.faults })
        }
    }
}

/// The line on which the clause at `index` of a CNF file starts; past the end, that of the last clause.
pub fn clause_line(source: &Source, index: usize) -> usize {
    let text = plain_text(&source.bytes);
    let mut parser = Parser::new(&text, Kind::Cnf, Purpose::Read);
    while parser.clauses <= index as u64 && parser.next_clause() {}
    parser.clause_line
}

/// Lists the faults of a CNF file.
pub fn lint_cnf(source: &Source) -> Lint {
    lint(source, Kind::Cnf)
}

/// Lists the faults of a WCNF file, with a `p wcnf` header or in the format of 2022.
pub fn lint_wcnf(source: &Source) -> Lint {
    lint(source, Kind::Wcnf)
}

fn lint(source: &Source, kind: Kind) -> Lint {
    let text = plain_text(&source.bytes);
    let mut parser = Parser::new(&text, kind, Purpose::Lint);
    while parser.next_clause() {}
    let variables = counted(parser.variables(), "variable", "variables");
    let summary = if kind == Kind::Cnf {
        format!("CNF, {variables}, {}", counted(parser.clauses, "clause", "clauses"))
    } else {
        let (hard, soft) = (parser.hard, parser.clauses - parser.hard);
        format!(
            "WCNF, {variables}, {}, {}",
            counted(hard, "hard clause", "hard clauses"),
            counted(soft, "soft clause", "soft clauses")
        )
    };
    parser.faults.sort_by_key(|fault| fault.line);
    Lint { summary, faults: parser.faults }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Stop at the first fault that puts the meaning in doubt.
    Read,
    /// Go on after every fault.
    Lint,
}

#[derive(Clone, Copy)]
struct Header {
    line: usize,
    variables: u64,
    clauses: u64,
    /// The weight of a hard clause.
    top: Option<u64>,
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    kind: Kind,
    purpose: Purpose,
    /// Whether there was a `p` line, even a malformed one.
    headed: bool,
    header: Option<Header>,
    /// The latest clause and its first line.
    clause: Vec<Lit>,
    clause_line: usize,
    clauses: u64,
    hard: u64,
    soft_weight: u128,
    highest_variable: u64,
    faults: Vec<Fault>,
    /// The fault that ended the parse.
    refusal: Option<Fault>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8], kind: Kind, purpose: Purpose) -> Self {
        Self {
            tokens: Tokens::new(text),
            kind,
            purpose,
            headed: false,
            header: None,
            clause: Vec::new(),
            clause_line: 1,
            clauses: 0,
            hard: 0,
            soft_weight: 0,
            highest_variable: 0,
            faults: Vec::new(),
            refusal: None,
        }
    }

    fn variables(&self) -> u32 {
        self.highest_variable.max(self.header.map_or(0, |header| header.variables)) as u32
    }

    /// Records a fault that leaves the meaning clear.
    #[cold]
    fn warn(&mut self, line: usize, message: String) {
        self.faults.push(Fault { line, message });
        if self.faults.len() == MOST_FAULTS {
            let message = format!("the rest of the file was not looked at, after {MOST_FAULTS} faults");
            self.refusal = Some(Fault { line, message });
            self.faults.extend(self.refusal.clone());
        }
    }

    /// Records a fault that puts the meaning in doubt.
    #[cold]
    fn refuse(&mut self, line: usize, message: String) {
        match self.purpose {
            Purpose::Read => drop(self.refusal.get_or_insert(Fault { line, message })),
            Purpose::Lint => self.warn(line, message),
        }
    }

    /// Reads one more clause into `self.clause`, or makes the last checks and returns false.
    fn next_clause(&mut self) -> bool {
        self.clause.clear();
        // The line of the latest token, once the clause has begun.
        let mut open = None;
        while self.refusal.is_none() {
            let token = match self.tokens.next() {
                None | Some(Token::Word(b"%")) => {
                    self.finish(open);
                    break;
                }
                Some(Token::Word(b"p")) => {
                    self.read_header(open.is_some());
                    continue;
                }
                Some(token) => token,
            };
            if open.replace(self.tokens.line).is_none() {
                self.begin_clause();
                if self.kind == Kind::Wcnf {
                    self.read_weight(token);
                    continue;
                }
            }
            match token {
                Token::Number(0) => return true,
                Token::Number(number) if let Some(lit) = literal(number, limits::VARIABLES) => self.push(lit),
                _ => self.refuse(self.tokens.line, self.tokens.not_a_literal()),
            }
        }
        false
    }

    fn read_header(&mut self, inside_clause: bool) {
        let (format, mut fields) = self.tokens.header();
        let line = self.tokens.line;
        if std::mem::replace(&mut self.headed, true) {
            return self.refuse(line, "a second header: a file holds one formula".into());
        }
        if inside_clause || self.clauses > 0 {
            return self.refuse(line, "the header must come before the clauses".into());
        }
        let numbers: Option<Vec<u64>> =
            std::iter::from_fn(|| fields.next().map(|_| fields.unsigned())).take(4).collect();
        let (variables, clauses, top) = match (self.kind, format.as_slice(), numbers.as_deref()) {
            (Kind::Cnf, b"cnf", Some(&[variables, clauses]))
            | (Kind::Wcnf, b"wcnf", Some(&[variables, clauses])) => (variables, clauses, None),
            (Kind::Wcnf, b"wcnf", Some(&[variables, clauses, top @ (1..)])) => {
                (variables, clauses, Some(top))
            }
            (Kind::Cnf, ..) => {
                return self.refuse(line, "expected the header `p cnf VARIABLES CLAUSES`".into());
            }
            _ => return self.refuse(line, "expected the header `p wcnf VARIABLES CLAUSES TOP`".into()),
        };
        match limits::require("variables", variables, limits::VARIABLES) {
            Ok(()) => self.header = Some(Header { line, variables, clauses, top }),
            Err(error) => self.refuse(line, error.to_string()),
        }
    }

    fn begin_clause(&mut self) {
        self.clause_line = self.tokens.line;
        if self.clauses == 0 && !self.headed && self.kind == Kind::Cnf {
            self.warn(
                self.clause_line,
                "no header `p cnf VARIABLES CLAUSES` comes before the clauses".into(),
            );
        }
        if self.header.is_some_and(|header| header.clauses == self.clauses) {
            let message = format!("more clauses than the {} that the header declares", self.clauses);
            self.warn(self.clause_line, message);
        }
        self.clauses += 1;
    }

    fn read_weight(&mut self, token: Token) {
        let (line, top) = (self.tokens.line, self.header.and_then(|header| header.top));
        if token == Token::Word(b"h") {
            self.hard += 1;
            if self.headed {
                self.refuse(line, "`h` marks a hard clause only in a file with no `p` line".into());
            }
            return;
        }
        match (self.tokens.unsigned(), top) {
            (None | Some(0), _) => {
                let word = self.tokens.quoted();
                self.refuse(
                    line,
                    format!("{word} is not a weight: expected a whole number from 1 to 2^63 - 1"),
                );
            }
            (Some(weight), Some(top)) if weight >= top => {
                self.hard += 1;
                if weight > top {
                    self.warn(line, format!("the weight {weight} is above the header's top weight of {top}"));
                }
            }
            (Some(weight), _) => {
                let fitted = self.soft_weight < u128::from(u64::MAX);
                self.soft_weight += u128::from(weight);
                if i64::try_from(weight).is_err() {
                    self.refuse(line, format!("the weight {weight} is above the limit of 2^63 - 1"));
                } else if fitted && self.soft_weight >= u128::from(u64::MAX) {
                    self.refuse(line, "the soft weights must add up to less than 2^64 - 1".into());
                }
            }
        }
    }

    #[inline]
    fn push(&mut self, lit: Lit) {
        let variable = u64::from(lit.vidx32()) + 1;
        if let Some(Header { variables, .. }) = self.header
            && variable > variables
            && (self.purpose == Purpose::Lint || self.highest_variable <= variables)
        {
            let message = format!("variable {variable} is past the {variables} that the header declares");
            self.warn(self.tokens.line, message);
        }
        self.highest_variable = self.highest_variable.max(variable);
        self.clause.push(lit);
    }

    /// The checks at the end of the text, or at SATLIB's `%`, which one `0` may follow.
    fn finish(&mut self, open: Option<usize>) {
        if let Some(line) = open {
            self.refuse(line, "the last clause does not end with 0: the file may be cut short".into());
        }
        if self.tokens.next().is_some_and(|token| token != Token::Number(0)) || self.tokens.next().is_some() {
            let word = self.tokens.quoted();
            self.refuse(self.tokens.line, format!("{word} comes after the `%` that ends the formula"));
        }
        match self.header {
            Some(Header { line, clauses, .. }) if self.clauses < clauses => {
                let (declared, found) = (counted(clauses, "clause", "clauses"), self.clauses);
                let message = format!("the header declares {declared}, but the file has {found}");
                self.refuse(line, message + ": it may be cut short");
            }
            None if !self.headed && self.clauses == 0 && self.kind == Kind::Cnf => {
                self.refuse(1, "the file has no header and no clauses".into());
            }
            _ => {}
        }
    }
}
