//! Turns the checked tree into IR. Nothing here can fail.
//!
//! Every operation that follows GSC's own rules is a call of a row of `cog_runtime::builtins::gsc`. A function's
//! context is its `self`, and its locals follow its parameters. Each file is a module without
//! variables, and one script unit on top starts `main`.
//!
//! Registers are a stack, as in Cog's lowering: an expression is given a destination, or else leaves
//! its value in the first free register, or names the local or the constant that has it.

mod body;
mod calls;
mod conditions;
mod entries;
mod expressions;
mod places;
mod statements;
mod structs;
mod survey;

use super::Purpose;
use super::load::Mod;
use crate::cog::building::Interner;
use crate::ir::{self, FileId, FunctionId, LayoutId, LayoutKind, TextId, Unit, UnitId, UnitKey};
use crate::source::SourceId;
use cog_runtime::builtins::BuiltinId;
use rustc_hash::FxHashMap;
use survey::Survey;

/// The IR functions that one GSC function may need.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    /// Takes `self` as its context, and exactly its parameters.
    Direct,
    /// What a pointer points to. It takes `self` as its first argument, and any of the rest may be left out.
    Pointed,
    /// What a host calls, with `level` as `self`.
    Exported,
}

struct Output<'m> {
    scripts: &'m Mod<'m>,
    /// One for each of the mod's functions.
    surveys: Vec<Survey>,
    interner: Interner,
    /// A function gets its id before its code.
    functions: Vec<Option<ir::Function>>,
    ids: FxHashMap<(usize, Form), FunctionId>,
    waiting: Vec<(usize, Form)>,
    /// What stands for the missing function with this message, where it is pointed to.
    stand_ins: FxHashMap<String, FunctionId>,
    /// The rows that scripts cannot name.
    rows: FxHashMap<&'static str, BuiltinId>,
    named_layouts: FxHashMap<&'static str, LayoutId>,
    /// How the host spells the fields of its types, by their names in lower case.
    host_fields: FxHashMap<String, &'m str>,
}

pub fn lower<'m>(scripts: &'m Mod<'m>) -> ir::Program {
    let hidden_rows = cog_runtime::builtins::gsc::rows().filter(|(.., dialects)| dialects.is_empty());
    let members = scripts.host.functions.iter().filter(|function| function.has_receiver());
    let mut output = Output {
        scripts,
        surveys: if scripts.purpose == Purpose::Check { Vec::new() } else { survey::survey(scripts) },
        interner: Interner::default(),
        functions: Vec::new(),
        ids: FxHashMap::default(),
        waiting: Vec::new(),
        stand_ins: FxHashMap::default(),
        rows: hidden_rows.map(|(id, row, _)| (row.name, id)).collect(),
        named_layouts: FxHashMap::default(),
        host_fields: members.map(|member| (member.name.to_ascii_lowercase(), member.name.as_str())).collect(),
    };
    output.interner.declare_host(scripts.host);
    let sources = || (0..scripts.files.len()).map(SourceId::new);
    output.interner.tables.files = sources().map(|source| scripts.sources[source].path.clone()).collect();
    let own_functions = output.add_script();
    sources().for_each(|source| output.add_module(source));
    while let Some((index, form)) = output.waiting.pop() {
        let function =
            if form == Form::Direct { output.lower_function(index) } else { output.lower_entry(index, form) };
        output.functions[output.ids[&(index, form)].index()] = Some(function);
    }
    let mut units = vec![UnitKey { functions: own_functions, ..output.key_of(SourceId(0)) }];
    units.extend(sources().map(|source| output.key_of(source)));
    let functions = output.functions.into_iter().map(|function| function.expect("every reserved function is defined"));
    ir::Program {
        functions: functions.collect(),
        tables: output.interner.tables,
        keys: ir::Keys { units, ..ir::Keys::default() },
        ..ir::Program::default()
    }
}

fn module_of(source: SourceId) -> UnitId {
    UnitId(source.0 + 1)
}

impl Output<'_> {
    fn add_function(&mut self, function: ir::Function) -> FunctionId {
        self.functions.push(Some(function));
        FunctionId::new(self.functions.len() - 1)
    }

    /// Only the functions that are asked for are lowered.
    fn function(&mut self, index: usize, form: Form) -> FunctionId {
        *self.ids.entry((index, form)).or_insert_with(|| {
            self.waiting.push((index, form));
            self.functions.push(None);
            FunctionId::new(self.functions.len() - 1)
        })
    }

    fn add_unit(&mut self, source: SourceId, is_module: bool, state: LayoutId, top_level: FunctionId) {
        let file = &self.scripts.files[source.index()];
        let uses = if is_module { file.uses.iter().copied().map(module_of).collect() } else { vec![module_of(source)] };
        let (name, imports, classes) = (file.name.clone(), Vec::new(), Vec::new());
        self.interner.tables.units.push(Unit {
            name,
            is_module,
            state,
            top_level,
            uses,
            imports,
            file: FileId(source.0),
            classes,
        });
    }

    fn add_module(&mut self, source: SourceId) {
        let state =
            self.interner.new_layout(&self.scripts.files[source.index()].name, LayoutKind::State, [TextId::SELF]);
        self.interner.tables.layouts[state.index()].methods = self.exports(source);
        let top_level = self.empty_top_level(source);
        self.add_unit(source, true, state, top_level);
    }

    fn key_of(&self, source: SourceId) -> UnitKey {
        let forms =
            |index: usize| [Form::Direct, Form::Pointed, Form::Exported].map(|form| self.ids.get(&(index, form)));
        let options = self.scripts.options;
        UnitKey {
            // The same text is other code under other switches.
            source: format!(
                "{}\n// {:?} {} {}",
                self.scripts.sources[source].text, options.dialect, options.lenient, options.late_externs
            ),
            has_developer_blocks: self.scripts.developer,
            functions: self.scripts.files[source.index()]
                .functions
                .clone()
                .flat_map(forms)
                .flatten()
                .copied()
                .collect(),
            ..UnitKey::default()
        }
    }
}
