//! Sets of cost literals of which at most one can be false. On graphs they give most of the bound.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashMap;

use crate::{encode::Formula, model::Control};

/// Which objective terms share a binary clause.
pub(super) struct Pairs {
    /// For each term, its partners and the clause with each, in order.
    partners: Vec<Vec<(usize, usize)>>,
}

impl Pairs {
    pub(super) fn new(formula: &Formula) -> Self {
        let terms: FxHashMap<_, usize> = formula.objective.iter().map(|term| term.0).zip(0..).collect();
        let mut partners = vec![Vec::new(); terms.len()];
        for (at, clause) in formula.cnf.clauses().enumerate() {
            if let [a, b] = clause
                && let (Some(&a), Some(&b)) = (terms.get(a), terms.get(b))
                && a != b
            {
                partners[a].push((b, at));
                partners[b].push((a, at));
            }
        }
        for list in &mut partners {
            list.sort_unstable();
            list.dedup_by_key(|partner| partner.0);
        }
        Self { partners }
    }

    /// The index of the clause on terms `a` and `b`.
    pub(super) fn clause(&self, a: usize, b: usize) -> Option<usize> {
        let list = &self.partners[a];
        list.binary_search_by_key(&b, |partner| partner.0).ok().map(|at| list[at].1)
    }

    /// Disjoint cliques of two or more terms, each grown from the term with fewest partners left.
    pub(super) fn cliques(&self, control: &Control) -> Vec<Vec<usize>> {
        let mut degree: Vec<usize> = self.partners.iter().map(Vec::len).collect();
        let mut queue: BinaryHeap<_> = degree.iter().copied().zip(0usize..).map(Reverse).collect();
        let (mut used, mut cliques) = (vec![false; degree.len()], Vec::new());
        while let Some(Reverse((known, first))) = queue.pop() {
            if used[first] || known != degree[first] || known == 0 {
                continue;
            }
            if control.stopped() {
                break;
            }
            let mut clique = vec![first];
            let mut candidates: Vec<usize> =
                self.partners[first].iter().map(|p| p.0).filter(|&term| !used[term]).collect();
            while !candidates.is_empty() {
                let links = |term: usize| {
                    candidates.iter().take(256).filter(|&&other| self.clause(term, other).is_some()).count()
                };
                let best = candidates
                    .iter()
                    .copied()
                    .max_by_key(|&term| (links(term), Reverse(degree[term]), Reverse(term)));
                clique.extend(best);
                candidates.retain(|&other| self.clause(clique[clique.len() - 1], other).is_some());
            }
            clique.iter().for_each(|&term| used[term] = true);
            for &(other, _) in
                clique.iter().flat_map(|&term| &self.partners[term]).filter(|partner| !used[partner.0])
            {
                degree[other] -= 1;
                queue.push(Reverse((degree[other], other)));
            }
            cliques.push(clique);
        }
        cliques
    }
}
