//! `gapcert generate`

use std::{io::Write, path::PathBuf};

use gapcert::{
    Error, Result, Solver,
    formats::{
        dimacs,
        graph::{self, GraphOptions},
        table, tree_json,
    },
    model::{Control, Graph, Predicate, Vertex},
    problem::{GapConjunctionOptions, GapTreeOptions, Input, Job},
    reductions::{IsEdge, conjunction, generate, xor},
};

use super::{
    Exit,
    common::{read, read_input},
    output,
};

#[derive(clap::Args)]
#[command(about = "Make graphs, CSPs, and the reductions' tables and trees", long_about = None, after_help = "\
The same seed gives the same bytes on every platform and in every release.

Example:
  gapcert generate graph petersen | gapcert generate tree-table - --k 5 | gapcert tree -")]
pub struct Args {
    #[command(subcommand)]
    what: What,
    /// Write to this file, not to standard output
    #[arg(long, short, global = true, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Function {
    /// A graph: PACE, DIMACS, an edge list or graph6
    #[arg(id = "file", value_name = "GRAPH")]
    graph: PathBuf,
    #[command(flatten)]
    gap: GapTreeOptions,
    #[command(flatten)]
    read: GraphOptions,
}

#[derive(clap::Subcommand)]
enum What {
    /// A named graph, in PACE's format
    #[command(after_help = "Example:\n  gapcert generate graph mobius-10")]
    Graph {
        #[arg(help = format!("One of {}", generate::GRAPH_NAMES))]
        name: String,
    },
    /// A random regular graph, in PACE's format
    #[command(after_help = "Example:\n  gapcert generate regular --vertices 200 --degree 3 --seed 1")]
    Regular {
        /// The number of vertices
        #[arg(long, short = 'n', value_name = "N")]
        vertices: u32,
        /// The degree of each
        #[arg(long, value_name = "D", default_value_t = 3)]
        degree: u32,
        /// The seed
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// A random or planted CSP, in DIMACS
    #[command(after_help = "Example:\n  gapcert generate csp --variables 10 --constraints 750 --planted")]
    Csp {
        #[command(flatten)]
        shape: CspShape,
        /// The number of constraints
        #[arg(long, short = 'm', value_name = "M")]
        constraints: u64,
        /// Keep only constraints that a hidden assignment satisfies
        #[arg(long)]
        planted: bool,
        /// The size of the alphabet; DIMACS cannot hold more than 2, so that needs --table
        #[arg(long, value_name = "Q", default_value_t = 2)]
        symbols: u32,
        /// Write the CSP's reduced table instead
        #[arg(long)]
        table: bool,
        /// The seed
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    #[command(about = "The hard distribution of ℓ-IsEdge or its XOR, as a weighted table", long_about = None, after_help = "\
Example:\n  gapcert generate tree-table instances/petersen.gr --ell 2")]
    TreeTable {
        #[command(flatten)]
        function: Function,
        /// The full truth table instead
        #[arg(long)]
        all_inputs: bool,
    },
    #[command(about = "Theorem 5's tree for a minimum cover, or Theorem 10's for the cover of all vertices", long_about = None, after_help = "\
Example, the hard instance of DT-Dataset-Min:
  gapcert generate cover-tree instances/k4.gr --ell 1 --all-vertices --out tree.json --table rows.csv
  gapcert minimize tree.json --on rows.csv")]
    CoverTree {
        #[command(flatten)]
        function: Function,
        /// Take all the vertices as the cover, as Theorem 10 does
        #[arg(long)]
        all_vertices: bool,
        /// Also write the hard distribution to this file
        #[arg(long, value_name = "F.csv")]
        table: Option<PathBuf>,
    },
    /// The table that algorithm A′ makes from a CSP
    #[command(after_help = "Example:\n  gapcert generate conjunction-table instances/planted.cnf --seed 1")]
    ConjunctionTable {
        /// A DIMACS file
        csp: PathBuf,
        /// or, nae, xor, xor-maj, or a truth table of 2^k digits
        #[arg(long, value_name = "P", default_value = "or")]
        predicate: String,
        /// The seed of algorithm A′
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
}

#[derive(clap::Args)]
pub struct CspShape {
    /// The number of variables
    #[arg(long, short = 'n', value_name = "N")]
    pub variables: u32,
    /// The number of literals in a constraint
    #[arg(long, short = 'k', value_name = "K", default_value_t = 3)]
    arity: usize,
    /// or, nae, xor, xor-maj, or a truth table
    #[arg(long, value_name = "P", default_value = "or")]
    predicate: String,
}

impl CspShape {
    pub fn predicate(&self, symbols: u32) -> Result<Predicate> {
        Predicate::parse(&self.predicate, self.arity, symbols)
    }
}

impl Function {
    /// The graph, and the ℓ that `gap tree` would use.
    fn read(&self, control: &Control) -> Result<(Graph, u64)> {
        let graph = graph::read(&read(&self.graph, control)?, &self.read, control)?.graph;
        let k = match (self.gap.k, self.gap.ell) {
            (None, None) => Solver::default().cover(&graph, None)?.value.unwrap_or(0).saturating_sub(1),
            (k, _) => k.unwrap_or(0),
        };
        self.gap.gap_at(&graph, k).map(|(_, ell)| (graph, ell))
    }
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let (control, path) = (Control::default(), self.out.as_deref());
        let write_graph = |graph: Graph| output::write(path, |out| Ok(graph::write(out, &graph)?));
        let write_table =
            |path, rows| output::write(path, |out: &mut dyn Write| table::write_csv(out, &rows));
        match self.what {
            What::Graph { name } => write_graph(generate::named_graph(&name)?),
            What::Regular { vertices, degree, seed } => {
                write_graph(generate::regular_graph(vertices, degree, seed)?)
            }
            What::Csp { symbols, table: false, .. } if symbols > 2 => {
                Err(Error::invalid("DIMACS cannot hold more than 2 symbols; add --table"))
            }
            What::Csp { shape, constraints, planted, symbols, table, seed } => {
                let (csp, _) =
                    generate::csp(shape.predicate(symbols)?, shape.variables, constraints, planted, seed)?;
                let comment = format!(
                    "{} CSP, predicate {}, seed {seed}",
                    if planted { "planted" } else { "random" },
                    shape.predicate
                );
                match table {
                    true => write_table(path, conjunction::table(&csp, seed)?),
                    false => {
                        output::write(path, |out| Ok(dimacs::write_cnf(out, &csp.arguments(), &[comment])?))
                    }
                }
            }
            What::TreeTable { function, all_inputs } => {
                let (graph, ell) = function.read(&control)?;
                let is_edge = IsEdge::new(&graph, ell)?;
                let one = if all_inputs { is_edge.truth_table() } else { is_edge.hard_distribution() }?;
                write_table(path, xor::table(&one, function.gap.xor)?)
            }
            What::CoverTree { function, all_vertices, table } => {
                let ((graph, ell), copies) = (function.read(&control)?, function.gap.xor);
                let (is_edge, everyone) =
                    (IsEdge::new(&graph, ell)?, (0..graph.vertices() as u32).map(Vertex));
                let cover = if all_vertices {
                    everyone.collect()
                } else {
                    Solver::default().cover(&graph, None)?.witness.unwrap_or_default()
                };
                let (tree, one) = (
                    xor::stack(&is_edge.cover_tree(&cover), is_edge.bits(), copies)?,
                    is_edge.hard_distribution()?,
                );
                if let Some(path) = &table {
                    write_table(Some(path), xor::table(&one, copies)?)?;
                }
                let names = xor::table(&one.select(&[]), copies)?;
                output::write(path, |out| tree_json::write(out, &tree.named(&names)))
            }
            What::ConjunctionTable { csp, predicate, seed } => {
                let job = Job::GapConjunction { predicate, options: GapConjunctionOptions::default() };
                let Input::Csp(csp) = read_input(&(job, vec![csp]), &control)? else {
                    unreachable!("the job reads a CSP")
                };
                write_table(path, conjunction::table(&csp, seed)?)
            }
        }
        .map(|()| Exit::Finished)
    }
}
