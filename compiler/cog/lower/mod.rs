//! Turns the checked tree into IR.
//!
//! The input has passed the checker, so nothing here can fail. `units` first numbers everything
//! that one function can name in another; then a `Body` lowers each function, and those written in it.
//!
//! Registers are a stack. An expression is given a destination, or else leaves its value in the
//! first register that was free when it began, or names the local or the constant that has it.
//! A destination is written last of all, so it may be a local that the expression reads.

mod assignments;
mod calls;
mod classes;
mod closures;
mod conditions;
pub(super) mod emitter;
mod expressions;
mod functions;
mod host;
pub(super) mod interner;
mod keys;
mod literals;
mod loops;
mod spelling;
mod statements;
mod units;
mod unwinding;
mod variables;

use super::check::tree::{self, ItemId, VariableId};
use super::load::Project;
use crate::ir::{self, FunctionId, LayoutId, TypeId, UnitId, Wrapped};
use crate::source::SourceId;
use cog_runtime::builtins::{self, BuiltinId, Owner};
use cog_runtime::declarations::Declarations;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub fn lower(project: &Project, host: &Declarations, developer: bool, checked: &tree::Program) -> ir::Program {
    let mut output = Output {
        checked,
        host,
        prelude: checked.files[project.prelude.index()].items.first().and_then(|id| checked.class(*id)),
        interner: interner::Interner::default(),
        functions: Vec::new(),
        units: Vec::new(),
        module_units: FxHashMap::default(),
        homes: FxHashMap::default(),
        layouts_with: FxHashMap::default(),
        rules: FxHashMap::default(),
        cells: FxHashMap::default(),
        wrappers: FxHashMap::default(),
        host_layouts: Vec::new(),
    };
    let prelude_methods = output.prelude.iter().flat_map(|prelude| &prelude.methods);
    output.interner.tables.prelude_methods = prelude_methods.map(|method| output.interner.text(&method.name)).collect();
    let known_types = output.interner.tables.types.iter().enumerate();
    output.rules.extend(known_types.map(|(index, rule)| ((rule.name.as_str().into(), None), TypeId::new(index))));
    output.host_layouts = output.interner.declare_host(host);
    output.declare_units(project);
    for unit in (0..output.units.len()).map(UnitId::new) {
        output.lower_unit(unit);
    }
    let keys = ir::Keys { units: output.unit_keys(project, developer), wrappers: output.wrappers };
    let functions = output.functions.into_iter().map(|function| function.expect("every reserved function is defined"));
    ir::Program { functions: functions.collect(), tables: output.interner.tables, keys, ..ir::Program::default() }
}

/// A type's name, and the declaration that it means unless it is built in.
type TypeKey = (Rc<str>, Option<(UnitId, ItemId)>);

/// The program being built.
struct Output<'c> {
    checked: &'c tree::Program,
    host: &'c Declarations,
    prelude: Option<&'c tree::Class>,
    interner: interner::Interner,
    /// A function gets its id before its code, since that may call it.
    functions: Vec<Option<ir::Function>>,
    units: Vec<units::Origin>,
    module_units: FxHashMap<SourceId, UnitId>,
    homes: FxHashMap<(UnitId, ItemId), units::Home>,
    /// For a class, its layout; for a behavior, those of its classes.
    layouts_with: FxHashMap<(UnitId, ItemId), Vec<LayoutId>>,
    rules: FxHashMap<TypeKey, TypeId>,
    cells: FxHashMap<VariableId, LayoutId>,
    wrappers: FxHashMap<Wrapped, FunctionId>,
    /// One for each of the host's types.
    host_layouts: Vec<LayoutId>,
}

impl Output<'_> {
    fn reserve_function(&mut self) -> FunctionId {
        self.functions.push(None);
        FunctionId::new(self.functions.len() - 1)
    }
}

/// A built-in that lowered code calls although the script did not name it.
fn internal(name: &str) -> BuiltinId {
    builtins::find(Owner::Internal, name)
        .unwrap_or_else(|| panic!("the runtime should have the internal built-in {name}"))
}
