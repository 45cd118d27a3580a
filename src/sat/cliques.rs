//! Sets of cost literals of which at most one can be false. On graphs they give most of the bound.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashMap;

use super::proof::Id;
use crate::{
    encode::Formula,
    model::{Control, Lit},
};

/// Which objective terms share a binary clause.
pub(super) struct Pairs {
    /// For each term, its partners in order, and the clause with each.
    partners: Vec<Vec<(usize, Id)>>,
}

impl Pairs {
    /// The pairs in `formula`, and those in `implied`.
    pub(super) fn new(formula: &Formula, implied: &[([Lit; 2], Id)]) -> Self {
        let terms: FxHashMap<_, usize> = formula.objective.iter().map(|term| term.0).zip(0..).collect();
        let mut partners = vec![Vec::new(); terms.len()];
        let given = formula.cnf.clauses().zip((1..).map(Id::new));
        for (clause, at) in given.chain(implied.iter().map(|(pair, id)| (&pair[..], *id))) {
            if let [a, b] = clause
                && let (Some(&a), Some(&b)) = (terms.get(a), terms.get(b))
                && a != b
            {
                partners[a].push((b, at));
                partners[b].push((a, at));
            }
        }
        for list in &mut partners {
            list.sort_by_key(|partner| partner.0);
            list.dedup_by_key(|partner| partner.0);
        }
        Self { partners }
    }

    /// The clause on terms `a` and `b`.
    pub(super) fn clause(&self, a: usize, b: usize) -> Option<Id> {
        let list = &self.partners[a];
        list.binary_search_by_key(&b, |partner| partner.0).ok().map(|at| list[at].1)
    }

    /// Disjoint cliques of two or more terms. Taking pairs at once suits sparse graphs, and taking them
    /// last suits graphs built from gadgets, so both are tried.
    pub(super) fn cliques(&self, control: &Control) -> Vec<Vec<usize>> {
        let attempts = [&[3, 2][..], &[2]].map(|sizes| {
            let mut used = vec![false; self.partners.len()];
            sizes.iter().flat_map(|&size| self.pick(size, &mut used, control)).collect::<Vec<_>>()
        });
        let bound = |cliques: &Vec<Vec<usize>>| cliques.iter().map(|clique| clique.len() - 1).sum::<usize>();
        attempts.into_iter().max_by_key(bound).unwrap_or_default()
    }

    /// Cliques of at least `size` unused terms, each grown from the term with fewest partners left.
    fn pick(&self, size: usize, used: &mut [bool], control: &Control) -> Vec<Vec<usize>> {
        let mut degree: Vec<usize> =
            self.partners.iter().map(|list| list.iter().filter(|p| !used[p.0]).count()).collect();
        let mut queue: BinaryHeap<_> = degree.iter().copied().zip(0usize..).map(Reverse).collect();
        let (mut tried, mut cliques) = (used.to_vec(), Vec::new());
        while let Some(Reverse((known, first))) = queue.pop() {
            if tried[first] || used[first] || known != degree[first] || known + 1 < size {
                continue;
            }
            if control.stopped() {
                break;
            }
            tried[first] = true;
            let mut clique = vec![first];
            let mut candidates: Vec<usize> =
                self.partners[first].iter().map(|p| p.0).filter(|&term| !used[term]).collect();
            while !candidates.is_empty() {
                // Among many candidates, counting their links would take cubic time.
                let compared = if candidates.len() <= 48 { &candidates[..] } else { &[] };
                let links = |term: usize| {
                    compared.iter().filter(|&&other| self.clause(term, other).is_some()).count()
                };
                let best = candidates
                    .iter()
                    .copied()
                    .max_by_key(|&term| (links(term), Reverse(degree[term]), Reverse(term)));
                clique.extend(best);
                candidates.retain(|&other| self.clause(clique[clique.len() - 1], other).is_some());
            }
            if clique.len() < size {
                continue;
            }
            clique.iter().for_each(|&term| used[term] = true);
            let touched = clique
                .iter()
                .flat_map(|&term| &self.partners[term])
                .map(|partner| partner.0)
                .filter(|&other| !used[other]);
            touched.clone().for_each(|other| degree[other] -= 1);
            queue.extend(itertools::Itertools::unique(touched).map(|other| Reverse((degree[other], other))));
            cliques.push(clique);
        }
        cliques
    }
}
