//! Finds the classes that need the state of their script.
//!
//! An instance whose methods use it carries it in a hidden field. Most classes do not, and their
//! instances stay that much smaller. Making an instance of one that does needs the state too, so
//! the need spreads.

use super::Checker;
use super::tree::{ItemId, ItemKind, ItemRef, Program};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    FirstValues,
    Methods,
    Constructor,
}

type Node = (ItemId, Part);

#[derive(Default)]
pub struct Graph {
    direct_users: Vec<Node>,
    /// If the key needs the state, so do these.
    spreads_to: FxHashMap<Node, Vec<Node>>,
}

impl Graph {
    fn connect(&mut self, from: Node, to: Node) {
        self.spreads_to.entry(from).or_default().push(to);
    }

    pub fn add_class(&mut self, class: ItemId, behaviors: &[ItemRef]) {
        for part in [Part::FirstValues, Part::Methods] {
            self.connect((class, part), (class, Part::Constructor));
            for behavior in behaviors.iter().filter(|behavior| !behavior.is_imported) {
                self.connect((behavior.id, part), (class, part));
            }
        }
    }

    pub fn settle(&mut self, program: &mut Program) {
        let mut reached = FxHashSet::default();
        let mut pending = std::mem::take(&mut self.direct_users);
        while let Some(node @ (id, part)) = pending.pop() {
            if reached.insert(node)
                && let ItemKind::Class(class) = &mut program.items[id.index()].kind
            {
                class.methods_use_state |= part == Part::Methods;
                class.constructor_uses_state |= part == Part::Constructor;
                pending.extend(self.spreads_to.get(&node).into_iter().flatten());
            }
        }
    }
}

impl Checker<'_> {
    /// Notes that the code here reads, calls or makes this variable, function or class.
    pub(super) fn note_use_of(&mut self, item: ItemRef) {
        if item.is_imported || !self.is_live() {
            return;
        }
        self.note_use_of_state();
        match (self.in_class, self.program.class(item.id)) {
            (Some(user), Some(_)) => self.state_use.connect((item.id, Part::Constructor), user),
            (Some(user), None) => self.state_use.direct_users.push(user),
            (None, _) => {}
        }
    }

    pub(super) fn note_use_of_state(&mut self) {
        if self.is_live() {
            for frame in self.frames.iter_mut().rev().take_while(|frame| !frame.uses_state) {
                frame.uses_state = true;
            }
        }
    }
}
