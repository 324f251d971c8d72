//! Takes the store of a count out of a loop that only counts it down, and makes it on each way out instead.
//!
//! The count is a word of the world's. The body has the count in a parameter of the loop's header, so it already takes
//! it that no call in the loop looks at the word.

use super::{Binary, Block, BlockData, Body, Edge, End, Node, Op, SideExit, SideExitId, Type, V, Width};
use rustc_hash::{FxHashMap, FxHashSet};

/// A loop whose last block stores its header's `count`, plus a constant, and passes that on as the next.
struct Counting {
    header: Block,
    last: Block,
    count: V,
    store: V,
}

impl Body {
    pub fn sink_count_stores(&mut self, offset: usize) {
        let offset = offset as i32;
        let blocks = (0..self.blocks.len()).map(Block::new);
        let loops: Vec<Counting> = blocks.clone().filter_map(|last| self.counting(last, offset)).collect();
        if loops.is_empty() {
            return;
        }
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for block in blocks {
            self.successors(block).into_iter().for_each(|next| predecessors[next.index()].push(block));
        }
        loops.iter().for_each(|counting| self.sink(counting, &predecessors, offset));
    }

    fn touches(&self, value: V, offset: i32) -> bool {
        let node = self.node(value);
        matches!(node.op, Op::Load(_, at) | Op::Store(_, at) if at == offset) && node.operands[0] == Body::WORLD
    }

    fn counting(&self, last: Block, offset: i32) -> Option<Counting> {
        let BlockData { nodes, end: End::Jump(edge), .. } = self.block(last) else { return None };
        let is_guard = |value: V| matches!(self.node(value).op, Op::Guard(_));
        let store = nodes.iter().copied().rfind(|value| is_guard(*value) || self.touches(*value, offset))?;
        let next = Some(self.node(store)).filter(|node| matches!(node.op, Op::Store(..)))?.operands[1];
        let Node { op: Op::Binary(Binary::Add), operands: [count, ..], .. } = self.node(next) else { return None };
        let position = self.block(edge.to).parameters.iter().position(|parameter| *parameter == count)?;
        let is_loop = edge.arguments[position] == next && self.dominates(edge.to, last);
        is_loop.then_some(Counting { header: edge.to, last, count, store })
    }

    fn sink(&mut self, &Counting { header, last, count, store }: &Counting, predecessors: &[Vec<Block>], offset: i32) {
        let (mut inside, mut pending) = (FxHashSet::from_iter([header]), vec![last]);
        while let Some(block) = pending.pop() {
            if inside.insert(block) {
                pending.extend(&predecessors[block.index()]);
            }
        }
        let mut blocks: Vec<Block> = inside.iter().copied().collect();
        blocks.sort_unstable();
        let mut after: Vec<Block> = blocks.iter().flat_map(|block| self.branches_of(*block)).collect();
        after.retain(|block| !inside.contains(block));
        after.sort_unstable();
        after.dedup();
        let mut nodes = blocks.iter().flat_map(|block| &self.block(*block).nodes);
        let is_only_reached_from_it = |block: &Block| {
            self.dominates(header, *block) && predecessors[block.index()].iter().all(|from| inside.contains(from))
        };
        if nodes.any(|node| *node != store && self.touches(*node, offset)) || !after.iter().all(is_only_reached_from_it)
        {
            return;
        }

        self.blocks[last.index()].nodes.retain(|node| *node != store);
        for block in after {
            self.store_first(block, count, offset);
        }
        // An exit may be shared with code outside the loop, so the guards get copies.
        let (mut copies, mut ways_out) = (FxHashMap::default(), FxHashMap::default());
        for guard in blocks.iter().flat_map(|block| self.block(*block).nodes.clone()).collect::<Vec<_>>() {
            let Op::Guard(exit) = self.node(guard).op else { continue };
            let copy = *copies.entry(exit).or_insert_with(|| {
                let SideExit { dump, edge: Edge { to, arguments } } = self.exits[exit.index()].clone();
                let to = *ways_out.entry(to).or_insert_with(|| self.way_out(header, to, count, offset));
                self.exits.push(SideExit { dump, edge: Edge { to, arguments } });
                SideExitId::new(self.exits.len() - 1)
            });
            self.nodes[guard.index()].op = Op::Guard(copy);
        }
    }

    /// A block that stores the count and passes its arguments on to `to`.
    fn way_out(&mut self, header: Block, to: Block, count: V, offset: i32) -> Block {
        let (block, theirs) = (Block::new(self.blocks.len()), self.block(to).parameters.clone());
        let copy = |parameter: V| self.add_node(self.node(parameter), block);
        let parameters: Vec<V> = theirs.into_iter().map(copy).collect();
        let (end, depth) = (End::Jump(Edge { to, arguments: parameters.clone() }), self.block(header).depth + 1);
        self.blocks.push(BlockData { parameters, nodes: Vec::new(), end, dominator: header, depth, is_cold: true });
        self.store_first(block, count, offset);
        block
    }

    fn store_first(&mut self, block: Block, count: V, offset: i32) {
        let store =
            Node { op: Op::Store(Width::Whole, offset), ty: Type::Void, operands: [Body::WORLD, count, V::NONE] };
        let store = self.add_node(store, block);
        self.blocks[block.index()].nodes.insert(0, store);
    }
}
