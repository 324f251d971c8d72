//! Turns a checked script into IR.
//!
//! Shared variables and functions are the keys of one map, which all the scripts on an entity share
//! (see the runtime's `q0lang` module). The top level offers a map literal of this script's names. If it is
//! the entity's first script that literal becomes the map, and each name is then a field at a fixed
//! offset; if not, the guard on its layout fails and the names are looked up.
//!
//! Invariant: a number is always a float. Whatever comes from a host is converted on its way in, so
//! Cog's own operators serve for all but `+`.

mod calls;
mod expressions;
mod statements;

use super::check::Summary;
use super::tree::*;
use crate::cog::building::{Emitter, Interner, Label, Literal};
use crate::ir::{self, Constant, FileId, FunctionId, FunctionKind, Keys, LayoutId, LayoutKind, Op, Operand, Place};
use crate::ir::{Program, Reg, Signature, Tag, Tags, Test, TextId, Unit, UnitKey};
use crate::source::Source;
use cog_runtime::builtins;
use cog_runtime::declarations::Declarations;
use cog_runtime::q0lang::{IDENT, SELF, VARIABLES, function_key};
use rustc_hash::FxHashMap;

/// The most names that get a field. A larger object would not be made by specialised code.
const MOST_FIELDS: usize = 200;
/// Of a script's state. Slot 0 holds its entity.
const VARIABLES_SLOT: u32 = 1;

struct Output<'a> {
    source: &'a Source,
    summary: &'a Summary<'a>,
    host: &'a Declarations,
    interner: Interner,
    /// None while it is being lowered.
    functions: Vec<Option<ir::Function>>,
    state: LayoutId,
    /// For each function that `listen` names, what an event calls.
    listeners: FxHashMap<&'a str, FunctionId>,
}

/// One function, while it is being lowered.
struct Body<'o, 'a> {
    output: &'o mut Output<'a>,
    id: FunctionId,
    code: Emitter,
    /// Holds the map of shared variables.
    variables: Reg,
    /// Where `continue` and `break` go.
    loops: Vec<(Label, Label)>,
}

pub fn lower(source: &Source, name: &str, statements: &Block, summary: &Summary, host: &Declarations) -> Program {
    let mut interner = Interner::default();
    interner.declare_host(host);
    let fields = [TextId::SELF, interner.text(VARIABLES)];
    let state = interner.new_layout(name, LayoutKind::State, fields);
    let (functions, listeners) = Default::default();
    let mut output = Output { source, summary, host, interner, functions, state, listeners };

    let mut body = output.begin(0, 1);
    body.take_variables();
    body.copy_host_values();
    body.block(statements);
    let top_level = body.finish(name, FunctionKind::TopLevel, 0..=0);

    let mut tables = output.interner.tables;
    tables.files.push(source.path.clone());
    let (name, imports, file) = (name.to_owned(), summary.imports.clone(), FileId(0));
    tables.units.push(Unit { name, is_module: false, state, top_level, uses: vec![], imports, file, classes: vec![] });
    let functions: Vec<ir::Function> = output.functions.into_iter().flatten().collect();
    let own = (1..functions.len()).map(FunctionId::new).collect();
    let key = UnitKey { source: source.text.clone(), functions: own, ..UnitKey::default() };
    Program { tables, functions, keys: Keys { units: vec![key], ..Keys::default() }, ..Program::default() }
}

impl<'a> Output<'a> {
    fn begin(&mut self, parameters: usize, line: u32) -> Body<'_, 'a> {
        let id = FunctionId::new(self.functions.len());
        self.functions.push(None);
        let code = Emitter::new(Place { file: FileId(0), line }, parameters as u32);
        Body { output: self, id, code, variables: Reg(0), loops: Vec::new() }
    }

    /// Local number `n` is in register `n + 1`.
    fn function(&mut self, function: &Function<'a>, line: u32) -> FunctionId {
        let count = function.parameters.len();
        let mut body = self.begin(count, line);
        for local in &function.locals[count..] {
            let register = body.code.allocate();
            if local.may_be_read_unset {
                let unset = body.constant(Constant::Unset);
                body.code.copy(register, unset);
            }
        }
        (1..).zip(&function.locals).for_each(|(register, local)| body.code.declare(Reg(register), local.name, false));
        body.load_variables();
        (1..=count as u32)
            .for_each(|parameter| body.convert(Reg(parameter), Tags::of(&[Tag::Int, Tag::Object]), "from_host"));
        body.block(&function.body);
        body.finish(function.name.text, FunctionKind::Named, count..=count)
    }

    /// The handler is looked up at each event, so it need not exist yet, and may be replaced.
    fn listener(&mut self, handler: &'a str, line: u32) -> FunctionId {
        if let Some(known) = self.listeners.get(handler) {
            return *known;
        }
        let mut body = self.begin(1, line);
        body.load_variables();
        body.copy_host_values();
        let null = body.constant(Constant::Null);
        body.if_tagged(Operand::Reg(Reg(1)), Tag::Unset.into(), |body| body.code.copy(Reg(1), null));
        body.call_defined(body.code.mark(), handler, vec![Operand::Reg(Reg(1))]);
        let id = body.finish(&format!("listen {handler}"), FunctionKind::Named, 0..=1);
        *self.listeners.entry(handler).or_insert(id)
    }
}

impl Body<'_, '_> {
    fn finish(mut self, name: &str, kind: FunctionKind, arguments: std::ops::RangeInclusive<usize>) -> FunctionId {
        let value = self.constant(Constant::Null);
        self.code.emit(Op::Return { value });
        let (required, parameters) = (*arguments.start() as u32, *arguments.end() as u32);
        let signature = Signature { name: name.to_owned(), owner: None, kind, required, parameters, variadic: false };
        self.output.functions[self.id.index()] = Some(self.code.finish(signature, Vec::new()));
        self.id
    }

    fn load_variables(&mut self) {
        let layout = self.output.state;
        self.variables = self.code.temporary(|dst| Op::GetSlot { dst, object: Reg(0), layout, slot: VARIABLES_SLOT });
        self.code.declare(self.variables, VARIABLES, true);
    }

    /// The runtime fills the fields. What they are given here only tells prediction what to expect.
    fn take_variables(&mut self) {
        let (summary, state, mark) = (self.output.summary, self.output.state, self.code.mark());
        let entity = self.code.temporary(|dst| Op::GetSlot { dst, object: Reg(0), layout: state, slot: 0 });
        let layout = self.output.interner.new_layout(IDENT, LayoutKind::Native, [TextId::NAME]);
        self.output.interner.tables.layouts[layout.index()].fields[0].constant = true;
        let values = vec![self.text("")];
        let ident = Operand::Reg(self.code.temporary(|dst| Op::NewObject { dst, layout, values }));
        let anything = self.q0_builtin(self.code.mark(), "from_host", vec![ident]);

        let (unset, number) = (self.constant(Constant::Unset), self.constant(Constant::Float(0.0)));
        let variables = summary.variable_uses.iter().map(|(name, uses)| match *name {
            "pi" | "tau" => (*uses, name.to_string(), number),
            _ => (*uses, name.to_string(), if summary.assigned.contains(name) { unset } else { anything }),
        });
        let functions = summary.function_uses.iter().map(|(name, uses)| {
            (*uses, function_key(name), if summary.defined.contains_key(name) { unset } else { anything })
        });
        let mut fields: Vec<_> = variables.chain(functions).collect();
        fields.sort_by_key(|(uses, ..)| std::cmp::Reverse(*uses));
        fields.truncate(MOST_FIELDS);
        fields.insert(0, (0, SELF.to_owned(), Operand::Reg(entity)));
        let keys = fields.iter().map(|(_, name, _)| self.output.interner.text(name)).collect();
        let (layout, values) = (self.output.interner.map_layout(keys), fields.iter().map(|field| field.2).collect());
        let offered = self.code.temporary(|dst| Op::NewObject { dst, layout, values });

        let value = self.q0_builtin(mark, "variables", vec![Operand::Reg(offered), ident]);
        self.code.emit(Op::SetSlot { object: Reg(0), layout: state, slot: VARIABLES_SLOT, value, first: true });
        self.variables = mark;
        self.code.declare(mark, VARIABLES, true);
    }

    fn copy_host_values(&mut self) {
        for (name, given) in &self.output.summary.copied {
            let (mark, value) = (self.code.mark(), self.given(*given));
            self.set_shared(name, value);
            self.code.release(mark);
        }
    }

    fn constant(&mut self, constant: Constant) -> Operand {
        Operand::Constant(self.output.interner.constant(&Literal::Scalar(constant)))
    }

    fn text(&mut self, text: &str) -> Operand {
        Operand::Constant(self.output.interner.constant(&Literal::Text(text.into())))
    }

    fn shared(&mut self, name: &str) -> Reg {
        let (object, name) = (Operand::Reg(self.variables), self.output.interner.text(name));
        self.code.temporary(|dst| Op::GetField { dst, object, name })
    }

    fn set_shared(&mut self, name: &str, value: Operand) {
        let name = self.output.interner.text(name);
        self.code.emit(Op::SetField { object: Operand::Reg(self.variables), name, value });
    }

    /// Ends an expression that began at `mark`.
    fn q0_builtin(&mut self, mark: Reg, name: &str, arguments: Vec<Operand>) -> Operand {
        let builtin = builtins::q0::find(name).expect("the runtime has it");
        self.code.result(mark, None, |dst| Op::Builtin { dst, builtin, arguments })
    }

    fn when(&mut self, test: Test, answer: bool, then: impl FnOnce(&mut Self)) {
        let after = self.code.new_label();
        self.code.emit(Op::Branch { test, when: !answer, to: after });
        then(self);
        self.code.place_label(after);
    }

    fn if_tagged(&mut self, value: Operand, tags: Tags, then: impl FnOnce(&mut Self)) {
        self.when(Test::Tagged(value, tags), true, then);
    }

    /// Passes a register through a built-in, if it has one of the tags.
    fn convert(&mut self, dst: Reg, tags: Tags, builtin: &str) {
        let (builtin, value) = (builtins::q0::find(builtin).expect("the runtime has it"), Operand::Reg(dst));
        self.if_tagged(value, tags, |body| body.code.emit(Op::Builtin { dst, builtin, arguments: vec![value] }));
    }

    fn fail(&mut self, message: &str) {
        let value = self.text(message);
        self.code.emit(Op::Throw { value });
    }
}
