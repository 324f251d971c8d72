//! Follows what each register of a function holds, in the order of the operations.
//!
//! A variable has its register for the whole of its scope. Anywhere else a write begins a temporary,
//! which is only listed if a frame can stand while it is still to be read.

use super::digest::Digest;
use crate::ir::{Function, FunctionId, HandlerKind, LayoutId, Op, Operand, Pc, Reg, Tag, Test};
use cog_runtime::image::{FirstValue, Holder, Role};

/// What is known of a value.
#[derive(Clone, Copy, Default)]
pub struct Held {
    pub origin: Digest,
    pub first: Option<FirstValue>,
    pub layout: Option<LayoutId>,
    /// It is a value of this function, just made.
    pub function: Option<FunctionId>,
}

#[derive(Clone, Default)]
struct Register {
    held: Held,
    from: u32,
    /// Its position in the list, once it is there.
    listed: Option<usize>,
    /// While it is a variable's: where that ends, and a digest of the name.
    variable: Option<(Pc, Digest)>,
}

pub struct Holders<'f> {
    function: &'f Function,
    registers: Vec<Register>,
    list: Vec<Holder>,
    next_variable: usize,
    last_point: Option<Pc>,
    /// For each operation, whether a jump forward leads to it.
    is_joined: Vec<bool>,
    /// For each register, the last operation that writes it.
    last_writes: Vec<Pc>,
}

impl<'f> Holders<'f> {
    pub fn new(function: &'f Function) -> Holders<'f> {
        let (mut is_joined, mut last_writes) =
            (vec![false; function.code.len()], vec![Pc(0); function.registers as usize]);
        for (pc, op) in function.ops() {
            op.jump_target()
                .filter(|target| *target > pc)
                .into_iter()
                .for_each(|target| is_joined[target.index()] = true);
            op.writes().into_iter().for_each(|register| last_writes[register.index()] = pc);
        }
        let registers = vec![Register::default(); function.registers as usize];
        let mut holders = Holders {
            function,
            registers,
            list: Vec::new(),
            next_variable: 0,
            last_point: None,
            is_joined,
            last_writes,
        };
        for parameter in 1..=function.signature.parameters {
            holders.registers[parameter as usize].held.origin = Digest::of("parameter").and(parameter);
        }
        for handler in function.handlers.iter().filter(|handler| matches!(handler.kind, HandlerKind::EndOn(_))) {
            let end = Pc::new(function.code.len());
            holders.name(handler.register, "<endon>", Role::Guard, end);
        }
        holders
    }

    fn is_parameter(&self, register: Reg) -> bool {
        (1..=self.function.signature.parameters).contains(&register.0)
    }

    fn list(&mut self, register: Reg) -> &mut Holder {
        let role = if self.is_parameter(register) { Role::Parameter } else { Role::Plain };
        let Register { held, from, listed, .. } = &mut self.registers[register.index()];
        let position = *listed.get_or_insert_with(|| {
            let (from, to, name) = (Pc(*from), Pc::new(self.function.code.len()), String::new());
            let (origin, layout) = (held.origin.0, held.layout);
            // An array or a map may have been filled since it was made.
            let first = held.first.filter(|first| matches!(first, FirstValue::Constant(_)));
            self.list.push(Holder { register, from, to, name, role, origin, first, layout, is_assigned: false });
            self.list.len() - 1
        });
        &mut self.list[position]
    }

    fn begin(&mut self, register: Reg, held: Held, from: Pc) {
        let before = std::mem::replace(
            &mut self.registers[register.index()],
            Register { held, from: from.0, ..Default::default() },
        );
        if let Some(position) = before.listed {
            self.list[position].to = self.list[position].to.min(from);
        }
    }

    fn name(&mut self, register: Reg, name: &str, role: Role, to: Pc) {
        let Register { held, variable, .. } = &mut self.registers[register.index()];
        // Hidden ones may be renamed with their loop's variable, but never change their job.
        let job = Digest::of(name.split(' ').next().unwrap_or(name));
        if name.starts_with('<') {
            held.origin = held.origin.and(job);
        }
        *variable = Some((to, job));
        let first = held.first;
        let holder = self.list(register);
        (holder.name, holder.to, holder.first) = (name.to_owned(), to, first);
        holder.is_assigned = holder.layout.is_some();
        if role != Role::Plain {
            holder.role = role;
        }
    }

    /// Gives the functions that they were made to hold, each with a digest of its variable's name.
    pub fn begin_variables(&mut self, pc: Pc) -> Vec<(FunctionId, Digest)> {
        let (function, mut made) = (self.function, Vec::new());
        while let Some(variable) = function.variables.get(self.next_variable).filter(|variable| variable.from <= pc) {
            self.next_variable += 1;
            let register = variable.register;
            if variable.to <= pc || register.0 >= function.registers {
                continue;
            }
            let Register { mut held, from, .. } = self.registers[register.index()];
            held.first = held.first.filter(|_| from == pc.0);
            if self.is_parameter(register) {
                held.origin = Digest::of("parameter").and(register.0);
            } else if from != pc.0 {
                // No expression gave it a value, so nothing says that another name could be the same variable.
                held.origin = Digest::of(&variable.name);
            }
            made.extend(held.function.take().map(|function| (function, Digest::of(&variable.name))));
            let is_pending = |handler: &crate::ir::Handler| {
                handler.register == register
                    && matches!(handler.kind, HandlerKind::Finally(to) if pc <= to && to < variable.to)
            };
            let role = match variable.is_constant {
                true => Role::Constant,
                false if variable.name.starts_with('<') && function.handlers.iter().any(is_pending) => Role::Pending,
                false => Role::Plain,
            };
            self.begin(register, held, pc);
            self.name(register, &variable.name, role, variable.to);
        }
        made
    }

    fn variable_in(&self, register: Reg, pc: Pc) -> Option<Digest> {
        self.registers[register.index()].variable.filter(|(end, _)| pc < *end).map(|(_, name)| name)
    }

    pub fn pass_point(&mut self, pc: Pc) {
        self.last_point = Some(pc);
    }

    /// Gives a digest of the expression that the register stands for. `loops` are the headers of those that are open.
    pub fn read(&mut self, register: Reg, pc: Pc, loops: &[Pc]) -> Digest {
        let Register { held, from, .. } = self.registers[register.index()];
        let lasts = self.last_point.iter().chain(loops.last()).any(|since| since.0 >= from);
        if register != Reg(0) && (lasts || held.layout.is_some()) {
            self.list(register);
        }
        self.variable_in(register, pc).unwrap_or(held.origin)
    }

    pub fn held(&self, operand: Operand) -> Held {
        match operand {
            Operand::Reg(register) => self.registers[register.index()].held,
            Operand::Constant(id) => Held { first: Some(FirstValue::Constant(id)), ..Held::default() },
        }
    }

    pub fn name_of(&self, operand: Operand) -> Option<&str> {
        let Operand::Reg(register) = operand else { return None };
        Some(&*self.list[self.registers[register.index()].listed?].name).filter(|name| !name.is_empty())
    }

    /// Errs toward no: a later variable may have the register.
    pub fn is_never_assigned(&self, operand: Operand) -> bool {
        let Operand::Reg(register) = operand else { return true };
        let Register { from, listed, .. } = self.registers[register.index()];
        listed.is_some_and(|at| self.list[at].role == Role::Constant || self.last_writes[register.index()].0 < from)
    }

    /// Gives a digest of the variable's name, if it is a variable that is assigned.
    pub fn write(&mut self, register: Reg, pc: Pc, mut held: Held, loops: &[Pc]) -> Option<Digest> {
        let (variable, from) = (self.variable_in(register, pc), self.registers[register.index()].from);
        let op = self.function.op(pc);
        let is_stepped =
            || loops.last().is_some_and(|header| from <= header.0) && op.reads().any(|read| read == register);
        if variable.is_some() || is_stepped() {
            self.list(register).is_assigned = true;
            return variable;
        }
        // Where two ways meet, the last write is only one of those that it may hold. A parameter's default is the exception.
        let is_default = self.is_parameter(register)
            && matches!(self.function.op(Pc(pc.0 - 1)), Op::Branch { test: Test::Tagged(_, tags), .. } if *tags == Tag::Unset.into());
        let is_wrapped = matches!(op, Op::NewObject { values, .. } if !values.is_empty());
        if self.is_joined[pc.index() + 1] && !is_default || is_wrapped && from != pc.0 {
            held.first = None;
        }
        self.begin(register, held, Pc(pc.0 + 1));
        None
    }

    pub fn finish(self) -> Vec<Holder> {
        self.list
    }
}
