//! The code that a parallel call can come to run, and so the script variables that it needs.
//!
//! A method counts only once both its name has been asked for and an instance of its class has been met.

use crate::builtins::BuiltinId;
use crate::image::{Fact, FunctionId, LayoutId, LayoutKind, Survey, Tables};
use crate::wire::Met;

#[derive(Default)]
pub struct Reach {
    functions: Met,
    /// How many of the functions have been looked into.
    followed: usize,
    layouts: Met,
    members: Met,
    pub variables: Vec<(LayoutId, u32)>,
    /// The built-ins that reach into the world, each with a function that uses it.
    pub shared: Vec<(BuiltinId, FunctionId)>,
}

impl Reach {
    /// Takes in the functions and layouts that have been met in values.
    pub fn extend(&mut self, survey: &Survey, tables: &Tables, functions: &[usize], layouts: &[usize]) {
        functions.iter().for_each(|function| _ = self.functions.number(*function));
        layouts.iter().for_each(|layout| _ = self.layouts.number(*layout));
        loop {
            let classes = self.layouts.order.iter().map(|layout| &tables.layouts[*layout]);
            for (name, method) in
                classes.filter(|layout| layout.kind != LayoutKind::State).flat_map(|layout| &layout.methods)
            {
                if self.members.has(name.index()) {
                    self.functions.number(method.index());
                }
            }
            if self.followed == self.functions.order.len() {
                return;
            }
            while let Some(&function) = self.functions.order.get(self.followed) {
                self.followed += 1;
                survey.facts[function].iter().for_each(|fact| self.follow(FunctionId::new(function), *fact));
            }
        }
    }

    fn follow(&mut self, function: FunctionId, fact: Fact) {
        match fact {
            Fact::Names(other) => _ = self.functions.number(other.index()),
            Fact::Makes(layout) => _ = self.layouts.number(layout.index()),
            Fact::Member(name) => _ = self.members.number(name.index()),
            Fact::Variable(layout, slot) if !self.variables.contains(&(layout, slot)) => {
                self.variables.push((layout, slot));
            }
            Fact::Shared(builtin) if !self.shared.iter().any(|known| known.0.0 == builtin) => {
                self.shared.push((BuiltinId(builtin), function));
            }
            _ => {}
        }
    }
}
