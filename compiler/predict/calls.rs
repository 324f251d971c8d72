//! Where the arguments of a call go, and what comes back.

use super::{Origin, Prediction, Site, Store, Ty};
use crate::ir::{FunctionId, HostId, LayoutId, Op, Pc, Program, Tag, Tags, TextId};
use cog_runtime::builtins::{self, BuiltinId, Effect, Gives, Intrinsic, Owner, Passes};
use cog_runtime::declarations::HostKind;

/// How deep the analysis follows calls at once, rather than queue them.
const DEEPEST: usize = 40;

type CallSite = (FunctionId, Pc);

impl Program {
    /// The built-in method of this name that values of a tag, or of one of the runtime's layouts, have.
    pub fn builtin_method(&self, tag: Tag, layout: Option<LayoutId>, name: TextId) -> Option<BuiltinId> {
        let applies = |owner: Owner| match owner {
            Owner::Method(tags) => tags.has(tag),
            Owner::Native(native) => layout == Some(native),
            _ => false,
        };
        builtins::all().find(|(_, row)| applies(row.owner) && row.name == self.tables.text(name)).map(|(id, _)| id)
    }
}

impl Prediction {
    pub fn callable(&mut self, program: &Program, function: FunctionId) -> Ty {
        let is_class = program.callable_tag(function) == Tag::Class;
        self.types.site(if is_class { Site::Class(function) } else { Site::Function(function) })
    }

    pub(super) fn function_value(&mut self, program: &Program, function: FunctionId, context: Ty) -> Ty {
        self.add(Store::Parameter(function, 0), context);
        self.callable(program, function)
    }

    pub(super) fn call(&mut self, program: &Program, function: FunctionId, context: Ty, arguments: &[Ty]) -> Ty {
        let signature = &program.functions[function.index()].signature;
        let gathered = signature.variadic.then(|| [self.new_array(Origin::Op(function, Pc(0)), arguments)]);
        let arguments = gathered.as_ref().map_or(arguments, |gathered| gathered);
        self.add(Store::Parameter(function, 0), context);
        for index in 0..signature.parameters {
            let argument = arguments.get(index as usize).copied().unwrap_or(Ty::of(Tag::Unset));
            self.add(Store::Parameter(function, index + 1), argument);
        }
        if !std::mem::replace(&mut self.summaries[function.index()].is_reached, true) {
            self.enqueue(function);
        }
        // Looking at the callee now saves looking at a long caller once for each of its calls.
        if (1..DEEPEST).contains(&self.active.len()) {
            self.analyse_if_queued(program, function);
        }
        self.result(function)
    }

    fn call_from(
        &mut self,
        program: &Program,
        from: CallSite,
        function: FunctionId,
        context: Ty,
        arguments: &[Ty],
    ) -> Ty {
        let signature = &program.functions[function.index()].signature;
        if arguments.len() < signature.required as usize
            || arguments.len() > signature.parameters as usize && !signature.variadic
        {
            return Ty::NOTHING;
        }
        self.summaries[from.0.index()].callees.insert((from.1, function));
        self.call(program, function, context, arguments)
    }

    fn call_value(&mut self, program: &Program, from: CallSite, callee: Ty, arguments: &[Ty]) -> Ty {
        let callee = self.types.narrow(callee, Tags::CALLABLE);
        self.over_sites(callee, |this, site| match site.function() {
            Some(function) => this.call_from(program, from, function, Ty::NOTHING, arguments),
            None => Ty::NOTHING,
        })
    }

    pub(super) fn call_back(&mut self, program: &Program, function: FunctionId, context: Ty, arguments: &[Ty]) -> Ty {
        self.summaries[function.index()].is_called_back = true;
        self.call(program, function, context, arguments)
    }

    /// `name` is the second operand, if that is a string constant.
    pub(super) fn perform_call(
        &mut self,
        program: &Program,
        from: CallSite,
        operands: &[Ty],
        name: Option<TextId>,
    ) -> Ty {
        match *program.functions[from.0.index()].op(from.1) {
            Op::Call { function, .. } => self.call_from(program, from, function, operands[0], &operands[1..]),
            Op::CallValue { .. } => self.call_value(program, from, operands[0], &operands[1..]),
            Op::CallMethod { name: method, on_array, .. } => {
                let mut result = if operands[0].is_open() { Ty::UNKNOWN } else { Ty::NOTHING };
                let plain = (operands[0].tags - Tags::WITH_LAYOUT).iter().map(|tag| (tag, None));
                let with_layouts = self.types.sites(operands[0]).filter(|site| site.layout().is_some());
                for (tag, site) in plain.chain(with_layouts.map(|site| (site.tag(), Some(site)))) {
                    let receiver = match site {
                        Some(site) => self.types.site(site),
                        None => self.types.narrow(operands[0], tag.into()),
                    };
                    let layout = site.and_then(Site::layout);
                    let own = layout.and_then(|layout| program.tables.layout(layout).method(method));
                    let more = match own.or(on_array.filter(|_| tag == Tag::Array)) {
                        Some(function) => self.call_from(program, from, function, receiver, &operands[1..]),
                        None if let Some(declared) =
                            layout.and_then(|layout| program.host_member(layout, HostKind::Method, method)) =>
                        {
                            self.call_host(program, from, declared)
                        }
                        None => {
                            let held = site.map_or(Ty::NOTHING, |site| self.field_at(program, site, method));
                            let called = self.call_value(program, from, held, &operands[1..]);
                            let arguments = [&[receiver], &operands[1..]].concat();
                            let builtin = program.builtin_method(tag, layout, method);
                            let builtin = builtin.filter(|builtin| builtin.row().accepts_count(arguments.len() - 1));
                            let given =
                                builtin.map(|builtin| self.call_builtin(program, from, builtin, &arguments, name));
                            self.types.join(called, given.unwrap_or_default())
                        }
                    };
                    result = self.types.join(result, more);
                }
                result
            }
            Op::Builtin { builtin, .. } => self.call_builtin(program, from, builtin, operands, name),
            Op::Host { function, .. } => self.call_host(program, from, function),
            _ => Ty::NOTHING,
        }
    }

    fn call_host(&mut self, program: &Program, from: CallSite, function: HostId) -> Ty {
        if !program.tables.host.functions[function.index()].is_leaf {
            self.summaries[from.0.index()].unwinding_calls.insert(from.1);
        }
        self.host_result(program, function)
    }

    fn call_builtin(
        &mut self,
        program: &Program,
        from: CallSite,
        builtin: BuiltinId,
        arguments: &[Ty],
        name: Option<TextId>,
    ) -> Ty {
        let (row, last) = (builtin.row(), arguments.last().copied().unwrap_or_default());
        if matches!(row.effect, Effect::MayUnwind | Effect::Unwinds) {
            self.summaries[from.0.index()].unwinding_calls.insert(from.1);
        }
        if let Some(Intrinsic::Strict(op)) = row.intrinsic {
            return self.perform_strict(program, (op, Origin::Op(from.0, from.1)), arguments, name);
        }
        if row.effect == Effect::ChangesMap {
            self.losing_keys.extend(self.types.sites(arguments[0]).filter_map(Site::layout));
        }
        match row.passes {
            Passes::Nothing => {}
            Passes::Item => self.store_element(program, arguments[0], Ty::of(Tag::Int), last),
            Passes::EventValue => self.add(Store::EventValue, arguments.get(2).copied().unwrap_or(Ty::of(Tag::Null))),
            Passes::Callback => {
                for function in self.types.sites(last).filter_map(Site::function) {
                    let result = self.call_back(program, function, Ty::NOTHING, &[]);
                    self.add(Store::ThreadResult, result);
                }
            }
            Passes::Message => {
                let mut reply = Ty::of(Tag::Null);
                for unit in program.tables.units.iter().filter(|unit| !unit.is_module) {
                    let state = self.types.site(Site::Object(unit.state));
                    let functions = program.tables.layout(unit.state).methods.iter();
                    for (_, function) in functions.filter(|function| name.is_none_or(|name| name == function.0)) {
                        let result = self.call_back(program, *function, state, &arguments[2..]);
                        reply = self.types.join(reply, result);
                    }
                }
                return reply;
            }
            Passes::State => self.pass_state(program, last),
        }
        let origin = Origin::Op(from.0, from.1);
        self.fill_result(builtin, arguments, origin);
        self.builtin_result(builtin, arguments, origin)
    }

    /// Any map among the options may be the `state`, and any script with such a variable may be its target.
    fn pass_state(&mut self, program: &Program, options: Ty) {
        let states = self.values(options);
        for site in self.types.sites(states).filter(|site| site.tag() == Tag::Map) {
            for field in site.layout().into_iter().flat_map(|layout| &program.tables.layout(layout).fields) {
                let value = self.field_at(program, site, field.name);
                for (state, slot) in program.script_variables(field.name) {
                    self.store_checked(program, Site::Object(state), slot, value);
                }
            }
        }
    }

    /// Says what is in the containers that a built-in makes.
    fn fill_result(&mut self, builtin: BuiltinId, arguments: &[Ty], origin: Origin) {
        let item = match builtin.row().gives {
            Gives::ArrayOf(tag) => Ty::of(tag),
            Gives::Filled => arguments.last().copied().unwrap_or_default(),
            Gives::Keys => self.keys(arguments[0]),
            Gives::Values => self.values(arguments[0]),
            Gives::Entities => self.types.site(Site::Object(LayoutId::ENTITY)),
            Gives::Data => {
                let (data, origin) = (self.builtin_result(builtin, arguments, origin), Origin::Builtin(builtin.0));
                let map = Site::Map(LayoutId::EMPTY_MAP, origin);
                for store in [Store::Items(Site::Array(origin)), Store::Items(map), Store::Values(map)] {
                    self.add(store, data);
                }
                return self.add(Store::Keys(map), Ty::of(Tag::Text));
            }
            _ => return,
        };
        self.new_array(origin, &[item]);
    }

    pub fn builtin_result(&mut self, builtin: BuiltinId, arguments: &[Ty], origin: Origin) -> Ty {
        let own_map = Site::Map(LayoutId::EMPTY_MAP, Origin::Builtin(builtin.0));
        match builtin.row().gives {
            Gives::Tags(tags) => Ty::of(tags),
            Gives::Number if arguments.iter().any(|argument| !argument.tags.meets(Tags::NUMBER)) => Ty::NOTHING,
            Gives::Number => {
                let int = arguments.iter().fold(Tag::Int.into(), |tags: Tags, argument| tags & argument.tags);
                Ty::of(arguments.iter().fold(int, |tags, argument| tags | argument.tags & Tag::Float))
            }
            Gives::First => arguments[0],
            Gives::Item => self.items(arguments[0]),
            Gives::ValueOrLast => {
                let values = self.values(arguments[0]);
                self.types.join(values, arguments.get(2).copied().unwrap_or(Ty::of(Tag::Null)))
            }
            Gives::ArrayOf(_) | Gives::Filled | Gives::Keys | Gives::Values | Gives::Entities => {
                self.types.site(Site::Array(origin))
            }
            Gives::Entity => self.types.site(Site::Object(LayoutId::ENTITY)),
            Gives::EntityOrNull => {
                let entity = self.types.site(Site::Object(LayoutId::ENTITY));
                self.with_tags(entity, Tag::Null)
            }
            Gives::Canvas => self.types.site(Site::Object(LayoutId::CANVAS)),
            Gives::SharedMap => self.types.site(own_map),
            Gives::Data => {
                let (array, map) = (self.types.site(Site::Array(Origin::Builtin(builtin.0))), self.types.site(own_map));
                let containers = self.types.join(array, map);
                self.with_tags(containers, Tags::NUMBER | Tag::Null | Tag::Bool | Tag::Text)
            }
            Gives::EventValue => self.read(Store::EventValue),
            Gives::ThreadResult => {
                let results = self.read(Store::ThreadResult);
                self.with_tags(results, Tag::Null)
            }
            Gives::Reply | Gives::Anything => Ty::UNKNOWN,
        }
    }
}
