//! Finds the blocks that can be reached and the nodes that are needed. Cranelift would keep an unused load.

use super::{Binary, Block, Body, Edge, End, Op, SideExitId, Unary, V};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    None,
    /// Only exits use it, and it is cheap enough for each to compute.
    AtExits,
    InPlace,
}

pub struct Usage {
    pub is_reached: Vec<bool>,
    needs: Vec<Need>,
}

impl Usage {
    pub fn is_needed(&self, value: V) -> bool {
        self.needs[value.index()] != Need::None
    }

    pub fn is_in_place(&self, value: V) -> bool {
        self.needs[value.index()] == Need::InPlace
    }
}

impl Body {
    pub(super) fn exits_of(&self, block: Block) -> impl Iterator<Item = SideExitId> {
        let data = self.block(block);
        let guards = data.nodes.iter().filter_map(|node| match self.node(*node).op {
            Op::Guard(exit) => Some(exit),
            _ => None,
        });
        guards.chain(match data.end {
            End::Exit(exit) => Some(exit),
            _ => None,
        })
    }

    /// Where its end leads, other than to an exit.
    pub(super) fn branches_of(&self, block: Block) -> Vec<Block> {
        match &self.block(block).end {
            End::Jump(edge) => vec![edge.to],
            End::Branch(_, yes, no) => vec![*yes, *no],
            End::Table(_, blocks) => blocks.clone(),
            End::Open | End::Exit(_) | End::Return(_) => Vec::new(),
        }
    }

    pub(super) fn successors(&self, block: Block) -> Vec<Block> {
        let mut successors = self.branches_of(block);
        successors.extend(self.exits_of(block).map(|exit| self.exits[exit.index()].edge.to));
        successors
    }

    /// The values that a node reads.
    pub(super) fn inputs(&self, value: V) -> Vec<V> {
        match self.node(value).op {
            Op::Call(call) => self.calls[call as usize].arguments.clone(),
            _ => self.node(value).operands().collect(),
        }
    }

    fn only_changes_form(&self, value: V) -> bool {
        let node = self.node(value);
        match node.op {
            Op::Unary(unary) => matches!(unary, Unary::Reinterpret | Unary::Convert | Unary::Half(_)),
            Op::Binary(Binary::And | Binary::Or | Binary::Add) => {
                matches!(self.node(node.operands[1]).op, Op::Constant(_))
            }
            _ => false,
        }
    }
}

pub fn usage(body: &Body) -> Usage {
    let mut is_reached = vec![false; body.blocks.len()];
    let mut incoming: Vec<Vec<&Edge>> = vec![Vec::new(); body.blocks.len()];
    let mut wanted: Vec<(V, Need)> =
        body.block(Body::ENTRY).parameters.iter().map(|value| (*value, Need::InPlace)).collect();
    let mut blocks = vec![Body::ENTRY];
    while let Some(block) = blocks.pop() {
        if std::mem::replace(&mut is_reached[block.index()], true) {
            continue;
        }
        blocks.extend(body.successors(block));
        let data = body.block(block);
        let effects =
            data.nodes.iter().filter(|node| matches!(body.node(**node).op, Op::Store(..) | Op::Call(_) | Op::Guard(_)));
        wanted.extend(effects.map(|node| (*node, Need::InPlace)));
        for exit in body.exits_of(block).map(|exit| &body.exits[exit.index()]) {
            wanted.extend(exit.dump.iter().map(|value| (*value, Need::AtExits)));
            incoming[exit.edge.to.index()].push(&exit.edge);
        }
        match &data.end {
            End::Jump(edge) => incoming[edge.to.index()].push(edge),
            End::Branch(value, ..) | End::Table(value, _) => wanted.push((*value, Need::InPlace)),
            End::Return(values) => wanted.extend(values.iter().map(|value| (*value, Need::InPlace))),
            End::Open | End::Exit(_) => {}
        }
    }

    let mut needs = vec![Need::None; body.nodes.len()];
    while let Some((value, need)) = wanted.pop() {
        let need = if body.only_changes_form(value) { need } else { Need::InPlace };
        if needs[value.index()] >= need {
            continue;
        }
        needs[value.index()] = need;
        wanted.extend(body.inputs(value).into_iter().map(|input| (input, need)));
        if body.node(value).op == Op::Parameter {
            let home = body.homes[value.index()];
            let position = body.block(home).parameters.iter().position(|parameter| *parameter == value);
            let arguments = incoming[home.index()].iter().filter_map(|edge| edge.arguments.get(position?));
            wanted.extend(arguments.map(|argument| (*argument, Need::InPlace)));
        }
    }
    Usage { is_reached, needs }
}
