//! The tree of calls that samples are added to.

use crate::ir::{FunctionId, FunctionKind, Place, Program};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub nanoseconds: u64,
    pub bytes: u64,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, more: Cost) {
        self.nanoseconds += more.nanoseconds;
        self.bytes += more.bytes;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    All,
    Function(FunctionId),
    /// Stands for the outer frames of a stack that is too deep to read.
    Cut,
    Collector,
    Compiler,
    Scheduler,
}

impl Name {
    pub fn label(self, program: &Program) -> String {
        let text = match self {
            Name::Function(id) => match program.functions[id.index()].signature.kind {
                FunctionKind::TopLevel => "top level",
                _ => &program.outline.function(id).name,
            },
            Name::All => "all",
            Name::Cut => "(outer calls)",
            Name::Collector => "(garbage collector)",
            Name::Compiler => "(compiler)",
            Name::Scheduler => "(scheduler)",
        };
        text.to_owned()
    }

    /// Where it is declared, or nothing.
    pub fn place(self, program: &Program) -> String {
        let Name::Function(id) = self else { return String::new() };
        written(program.functions[id.index()].code[0].place, program)
    }
}

pub fn written(place: Place, program: &Program) -> String {
    format!("{}:{}", program.tables.files[place.file.index()], place.line)
}

pub struct Node {
    pub name: Name,
    pub children: Vec<usize>,
    pub own: Cost,
    /// With its callees'.
    pub total: Cost,
}

/// The first node is the root. A function that calls itself stays in one node.
pub struct Calls {
    pub nodes: Vec<Node>,
    positions: FxHashMap<(usize, Name), usize>,
    pub lines: FxHashMap<(Place, Name), Cost>,
}

impl Node {
    fn new(name: Name) -> Node {
        Node { name, children: Vec::new(), own: Cost::default(), total: Cost::default() }
    }
}

impl Default for Calls {
    fn default() -> Calls {
        Calls { nodes: vec![Node::new(Name::All)], positions: FxHashMap::default(), lines: FxHashMap::default() }
    }
}

impl Calls {
    /// The frames come outermost first.
    pub fn charge(&mut self, frames: impl IntoIterator<Item = (Name, Option<Place>)>, cost: Cost) {
        let (mut at, mut innermost) = (0, None);
        self.nodes[at].total += cost;
        for (name, place) in frames {
            at = self.enter(at, name, cost);
            innermost = place.map(|place| (place, name));
        }
        if at == 0 {
            at = self.enter(at, Name::Scheduler, cost);
        }
        self.nodes[at].own += cost;
        if let Some(line) = innermost {
            *self.lines.entry(line).or_default() += cost;
        }
    }

    fn enter(&mut self, caller: usize, name: Name, cost: Cost) -> usize {
        if self.nodes[caller].name == name {
            return caller;
        }
        let position = *self.positions.entry((caller, name)).or_insert_with(|| {
            let position = self.nodes.len();
            self.nodes.push(Node::new(name));
            *self.nodes[caller].children.push_mut(position)
        });
        self.nodes[position].total += cost;
        position
    }

    /// Each function's own cost, and that with its callees'.
    pub fn functions(&self) -> FxHashMap<Name, [Cost; 2]> {
        let (mut costs, mut path) = (FxHashMap::<Name, [Cost; 2]>::default(), Vec::new());
        let mut pending: Vec<(usize, usize)> = self.nodes[0].children.iter().map(|child| (*child, 0)).collect();
        while let Some((position, depth)) = pending.pop() {
            let node = &self.nodes[position];
            path.truncate(depth);
            let [own, total] = costs.entry(node.name).or_default();
            *own += node.own;
            // The outermost call of a recursive function has the others in it.
            if !path.contains(&node.name) {
                *total += node.total;
            }
            path.push(node.name);
            pending.extend(node.children.iter().map(|child| (*child, depth + 1)));
        }
        costs
    }
}
