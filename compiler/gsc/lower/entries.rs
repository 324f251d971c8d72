//! The ways into GSC functions: by a pointer, from a host, and from the top level that starts `main`.

use super::body::{Body, register_of, signature};
use super::{Form, Output};
use crate::gsc::Purpose;
use crate::ir::{self, Constant, FunctionId, FunctionKind, LayoutKind, Op, Operand, Reg, Signature, Tag, Test, TextId};
use crate::source::{SourceId, Span};
use cog_runtime::builtins::HOOKS;
use cog_runtime::image::FunctionOutline;

const ENTRY: SourceId = SourceId(0);
/// How many arguments a pointer to a missing function takes, so that calling it is the error that it should be.
const STAND_IN_PARAMETERS: usize = 64;

impl Output<'_> {
    fn is_built(&self, index: usize) -> bool {
        self.scripts.developer || !self.scripts.functions[index].is_developer
    }

    /// What a host can find in a file: each function as it is spelled and in lower case, and each of those after `self `.
    pub(super) fn exports(&mut self, source: SourceId) -> Vec<(TextId, FunctionId)> {
        let (scripts, mut exports) = (self.scripts, Vec::new());
        let all = scripts.files[source.index()].functions.clone();
        let mut all: Vec<usize> =
            all.filter(|index| scripts.purpose == Purpose::Host && self.is_built(*index)).collect();
        // Prediction takes them in this order, and learns from callers what the others are given.
        all.sort_by_key(|index| self.surveys[*index].is_called);
        for index in all {
            let name = &scripts.functions[index].name;
            let mut spellings = vec![scripts.sources[source].slice(name.span), &name.text];
            spellings.dedup();
            for spelling in spellings {
                exports.push((self.interner.text(spelling), self.function(index, Form::Exported)));
                exports.push((self.interner.text(&format!("self {spelling}")), self.function(index, Form::Pointed)));
            }
        }
        exports
    }

    pub(super) fn empty_top_level(&mut self, source: SourceId) -> FunctionId {
        let body = self.begin(source, Span::default(), 0);
        let function = body.finish_top_level();
        self.add_function(function)
    }

    /// Gives the functions that are the script unit's own.
    pub(super) fn add_script(&mut self) -> Vec<FunctionId> {
        let scripts = self.scripts;
        // As a method, a function with the name of a hook would be called by the scene.
        let (hooks, mut methods): (Vec<_>, Vec<_>) =
            self.exports(ENTRY).into_iter().partition(|(name, _)| HOOKS.contains(&self.interner.tables.text(*name)));
        let notify = (scripts.purpose == Purpose::Host).then(|| self.notify_for_host());
        methods.extend(notify.map(|notify| (self.interner.text("notify"), notify)));
        let fields = [TextId::SELF].into_iter().chain(hooks.iter().map(|hook| hook.0));
        let state = self.interner.new_layout(&scripts.files[0].name, LayoutKind::State, fields);
        self.interner.tables.layouts[state.index()].methods = methods;

        let main = scripts.files[0].by_name.get("main").copied();
        let main = main.filter(|main| scripts.purpose != Purpose::Check && self.is_built(*main));
        let mut body = self.begin(ENTRY, main.map_or(Span::default(), |main| scripts.functions[main].name.span), 0);
        let options = scripts.options;
        let switches = [
            Constant::Int(options.dialect as i64),
            Constant::Bool(options.lenient),
            Constant::Float(options.loop_limit.as_secs_f64()),
        ];
        let switches = switches.map(|switch| body.constant(switch));
        body.perform("begin", &switches);
        for (slot, (_, function)) in (1..).zip(hooks) {
            let value = Operand::Reg(body.code.temporary(|dst| Op::NewFunction { dst, function, context: None }));
            body.code.emit(Op::SetSlot { object: Reg(0), layout: state, slot, value, first: true });
        }
        // On a thread of its own, since an error in a top level would end the whole run.
        if let Some(main) = main {
            let function = body.output.function(main, Form::Pointed);
            let pointer = body.code.temporary(|dst| Op::NewFunction { dst, function, context: None });
            let level = body.computed("level", &[]);
            body.perform("thread", &[Operand::Reg(pointer), level]);
        }
        let top_level = body.finish_top_level();
        let top_level = self.add_function(top_level);
        self.add_unit(ENTRY, false, state, top_level);
        notify.into_iter().collect()
    }

    fn notify_for_host(&mut self) -> FunctionId {
        let mut body = self.begin(ENTRY, Span::default(), 1);
        let value = body.computed("notify_for_host", &[Operand::Reg(Reg(1))]);
        body.return_value(value);
        let signature = Signature { variadic: true, ..signature("notify", FunctionKind::Builtin, 2, 1) };
        let function = body.code.finish(signature, Vec::new());
        self.add_function(function)
    }

    pub(super) fn lower_entry(&mut self, index: usize, form: Form) -> ir::Function {
        let (scripts, function) = (self.scripts, self.function(index, Form::Direct));
        let (defined, takes_self) = (&scripts.functions[index], usize::from(form == Form::Pointed));
        let count = takes_self + defined.parameters.len();
        let mut body = self.begin(defined.file, defined.name.span, count);
        let mut arguments: Vec<Operand> = (0..count).map(|local| Operand::Reg(register_of(local))).collect();
        for (local, argument) in arguments.iter().enumerate() {
            if local >= takes_self {
                let (given, null) = (body.code.new_label(), body.null());
                body.code.emit(Op::Branch { test: Test::Tagged(*argument, Tag::Unset.into()), when: false, to: given });
                body.code.copy(register_of(local), null);
                body.code.place_label(given);
            }
            if scripts.purpose == Purpose::Host {
                body.row((body.code.mark(), Some(register_of(local))), "admit", &[*argument]);
            }
        }
        let context = if form == Form::Pointed { arguments.remove(0) } else { body.computed("level", &[]) };
        let result = body.code.temporary(|dst| Op::Call { dst, function, context, arguments });
        body.return_value(Operand::Reg(result));
        let name = scripts.sources[defined.file].slice(defined.name.span);
        let name = [FunctionOutline::ENTRY_PREFIX, name, if form == Form::Pointed { "" } else { "()" }].concat();
        body.code.finish(signature(&name, FunctionKind::Builtin, takes_self, count), Vec::new())
    }
}

impl Body<'_, '_> {
    fn finish_top_level(mut self) -> ir::Function {
        let null = self.null();
        self.return_value(null);
        self.code.finish(signature("the top level", FunctionKind::TopLevel, 0, 0), Vec::new())
    }

    /// What a pointer to a missing function points to.
    pub(super) fn stand_in(&mut self, message: &str, span: Span) -> FunctionId {
        if let Some(known) = self.output.stand_ins.get(message) {
            return *known;
        }
        let file = self.function().file;
        let mut body = self.output.begin(file, span, STAND_IN_PARAMETERS);
        let text = body.text(message);
        let value = body.computed("fail", &[text]);
        body.return_value(value);
        let function = body.code.finish(signature(message, FunctionKind::Builtin, 1, STAND_IN_PARAMETERS), Vec::new());
        let id = self.output.add_function(function);
        self.output.stand_ins.insert(message.to_owned(), id);
        id
    }
}
