//! ℓ-IsEdge (Definition 7.1), its hard distribution (Definition 7.2) and Theorem 5's tree.

use super::require_table;
use crate::model::{
    Class, Column, ColumnId, Cut, Error, Graph, Result, RowSet, Table, Test, Tree, Vertex, rows_where,
};

/// The function on `ℓ + 1` blocks of `n` bits that is 1 when block 0 is exactly an edge and every
/// other block has ones at both its ends. Bit `block · n + vertex` is that column of its tables.
#[derive(Clone, Copy, Debug)]
pub struct IsEdge<'a> {
    graph: &'a Graph,
    blocks: usize,
}

impl<'a> IsEdge<'a> {
    /// Refuses graphs with loops or no edges, and an `ell` whose hard distribution is past the limits.
    pub fn new(graph: &'a Graph, ell: u64) -> Result<Self> {
        if graph.edges().is_empty() {
            return Err(Error::invalid("the reduction needs a graph with at least one edge"));
        }
        if graph.edges().iter().any(|(u, v)| u == v) {
            return Err(Error::invalid("the reduction is not defined for a graph with a loop"));
        }
        let blocks = u128::from(ell) + 1;
        require_table(graph.edges().len() as u128 * (2 * blocks + 1), graph.vertices() as u128 * blocks)?;
        Ok(Self { graph, blocks: blocks as usize })
    }

    /// The number of input bits.
    pub fn bits(&self) -> usize {
        self.graph.vertices() * self.blocks
    }

    fn bit(&self, block: usize, vertex: Vertex) -> usize {
        block * self.graph.vertices() + vertex.index()
    }

    /// The function's value.
    pub fn value(&self, input: &[bool]) -> bool {
        let ones: Vec<Vertex> =
            (0..self.graph.vertices() as u32).map(Vertex).filter(|v| input[v.index()]).collect();
        let copied = |&v: &Vertex| (1..self.blocks).all(|block| input[self.bit(block, v)]);
        matches!(ones[..], [u, v] if self.graph.edges().binary_search(&(u, v)).is_ok())
            && ones.iter().all(copied)
    }

    fn table(&self, ones: Vec<RowSet>, positive: &RowSet) -> Result<Table> {
        let n = self.graph.vertices();
        let column = |(bit, ones)| Column::binary(format!("v{}_{}", bit % n + 1, bit / n), ones);
        Table::two_class(ones.into_iter().enumerate().map(column).collect::<Vec<_>>(), positive)
    }

    /// The support of the hard distribution, with whole weights that sum to `4m(ℓ+1)`.
    pub fn hard_distribution(&self) -> Result<Table> {
        let (edges, flips) = (self.graph.edges(), 2 * self.blocks);
        // With one block, an edge's neighbours are its two ends, which it shares with other edges.
        let (stride, mut ends) = (if self.blocks == 1 { 1 } else { 1 + flips }, Vec::new());
        if self.blocks == 1 {
            ends.extend(self.graph.neighbours().iter().map(Vec::len).enumerate().filter(|end| end.1 > 0));
        }
        let own = edges.len() * stride;
        let mut ones = vec![RowSet::with_capacity(own + ends.len()); self.bits()];
        for (start, &(u, v)) in (0..).step_by(stride).zip(edges) {
            for (flip, (block, end)) in itertools::iproduct!(0..self.blocks, [u, v]).enumerate() {
                let column = &mut ones[self.bit(block, end)];
                column.insert_range(start..start + stride);
                if stride > 1 {
                    column.remove(start + 1 + flip);
                }
            }
        }
        ends.iter().zip(own..).for_each(|(&(vertex, _), row)| ones[vertex].insert(row));
        let indicators = rows_where(own + ends.len(), |row| row < own && row % stride == 0);
        let weights =
            (0..own).map(|row| if indicators[row] { flips } else { 1 }).chain(ends.iter().map(|end| end.1));
        self.table(ones, &indicators)?.with_weights(weights.map(|weight| weight as u64).collect(), 1)
    }

    /// Every input, in counting order with bit 0 lowest.
    pub fn truth_table(&self) -> Result<Table> {
        let rows = 1u128 << self.bits().min(100);
        require_table(rows, self.bits() as u128)?;
        let ones = (0..self.bits()).map(|bit| rows_where(rows as usize, |row| row >> bit & 1 == 1)).collect();
        let input = |row: usize| (0..self.bits()).map(|bit| row >> bit & 1 == 1).collect::<Vec<_>>();
        self.table(ones, &rows_where(rows as usize, |row| self.value(&input(row))))
    }

    /// Theorem 5's tree, which computes the function on all inputs if `cover` is a vertex cover.
    pub fn cover_tree(&self, cover: &[Vertex]) -> Tree {
        /// The place in `cover`, in that vertex's neighbours, and in the bits that must then be checked.
        #[derive(Clone, Copy)]
        enum At {
            Cover(usize),
            Copy(usize, usize),
            Neighbour(usize, usize),
            Check(usize, usize, usize),
            Zero,
        }
        let mut place = vec![usize::MAX; self.graph.vertices()];
        cover.iter().enumerate().for_each(|(at, vertex)| place[vertex.index()] = at);
        let neighbours = self.graph.neighbours();
        let later = |i: usize| {
            neighbours[cover[i].index()].iter().copied().filter(|w| place[w.index()] > i).collect()
        };
        let later: Vec<Vec<Vertex>> = (0..cover.len()).map(later).collect();
        let ask = |block, vertex, one, zero| {
            Err((Test { column: ColumnId(self.bit(block, vertex) as u32), cut: Cut::Is(1) }, one, zero))
        };
        Tree::grow(At::Cover(0), |at| match at {
            At::Cover(i) if i < cover.len() => ask(0, cover[i], At::Copy(i, 1), At::Cover(i + 1)),
            At::Copy(i, block) if block < self.blocks => {
                ask(block, cover[i], At::Copy(i, block + 1), At::Zero)
            }
            At::Copy(i, _) | At::Neighbour(i, _) => {
                let j = if let At::Neighbour(_, j) = at { j } else { 0 };
                later[i]
                    .get(j)
                    .map_or(Ok(Class(0)), |&w| ask(0, w, At::Check(i, j, 1), At::Neighbour(i, j + 1)))
            }
            At::Check(i, j, step) if step < self.blocks => {
                ask(step, later[i][j], At::Check(i, j, step + 1), At::Zero)
            }
            At::Check(i, j, step) => {
                let untested = |w: &Vertex| place[w.index()] > i && later[i][..=j].binary_search(w).is_err();
                let next =
                    (step - self.blocks..self.graph.vertices()).map(|w| Vertex(w as u32)).find(untested);
                next.map_or(Ok(Class(1)), |w| {
                    ask(0, w, At::Zero, At::Check(i, j, self.blocks + w.index() + 1))
                })
            }
            At::Cover(_) | At::Zero => Ok(Class(0)),
        })
    }
}
