//! Where a debugger can stop a thread, and the code that lets it.

use super::Emitter;
use crate::ir::{FileId, Function, FunctionKind, Op, Pc, Program, Variable};
use crate::ssa::{Binary, IntCC, Type, V, Width};
use cog_runtime::inspect::{Trap, Traps};

/// For each operation, the trap that comes before it. A line has one each time that control comes to it, and so has every turn of a loop.
pub(super) fn traps_of(function: &Function) -> Vec<Option<Trap>> {
    let (code, mut traps) = (&function.code, vec![None; function.code.len()]);
    // GSC has no top level but the one that starts `main`.
    let is_made_up = function.signature.name == "the top level";
    if is_made_up || matches!(function.signature.kind, FunctionKind::Builtin | FunctionKind::ThreadStart) {
        return traps;
    }
    let parameters =
        function.variables.iter().filter(|it| (1..=function.signature.parameters).contains(&it.register.0));
    let first = parameters.map(|parameter| parameter.from.index()).max().unwrap_or(0).max(2);
    for (pc, instruction) in code.iter().enumerate().skip(first) {
        let before = &code[pc - 1];
        traps[pc] = match instruction.op {
            Op::Repeat { .. } => None,
            _ if pc == first || instruction.place != before.place => Some(Trap::Line),
            _ => matches!(before.op, Op::Call { .. } | Op::CallValue { .. } | Op::CallMethod { .. })
                .then_some(Trap::Returned),
        };
    }
    for (pc, op) in function.ops() {
        let Op::Repeat { header } = *op else { continue };
        if !traps[header.index()..pc.index()].contains(&Some(Trap::Line)) {
            // A loop on one line stops once its variable has the turn's value.
            let declared =
                function.variables.iter().map(|variable| variable.from).find(|from| header < *from && *from <= pc);
            traps[declared.unwrap_or(Pc(header.0 + 1)).index()] = Some(Trap::Line);
        }
    }
    for statement in function.variables.iter().filter(|variable| variable.name == Variable::BREAKPOINT) {
        traps[statement.from.index()] = Some(Trap::Statement);
    }
    traps
}

/// The lines of a file on which a breakpoint can be hit.
pub fn trap_lines(program: &Program, file: FileId) -> Vec<u32> {
    let of_file = |function: &&Function| function.code.iter().any(|instruction| instruction.place.file == file);
    let functions = program.functions.iter().filter(of_file);
    let all = functions.flat_map(|function| function.code.iter().zip(traps_of(function)));
    let lines = all.filter(|(at, trap)| at.place.file == file && matches!(trap, Some(Trap::Line | Trap::Statement)));
    lines.map(|(at, _)| at.place.line).collect()
}

impl Emitter<'_> {
    fn address_of<T>(&mut self, cell: *mut T) -> V {
        self.builder.size(cell.expose_provenance())
    }

    fn flag_at(&mut self, cell: *mut u8) -> V {
        let address = self.address_of(cell);
        self.builder.load_as(Type::Int, Width::U8, address, 0)
    }

    pub(super) fn trap(&mut self, trap: Trap, traps: &Traps) {
        let mut flags = self.flag_at(traps.everywhere.as_ptr());
        if trap == Trap::Line {
            let place = self.function.code[self.pc.index()].place;
            let file = traps.real_path(&self.plan.program.tables.files[place.file.index()]);
            let line = self.flag_at(traps.with_line(&file, place.line, |flag| flag.as_ptr()));
            flags = self.builder.binary(Binary::Or, flags, line);
        }
        let (passed, hit) = (self.address_of(traps.passed.as_ptr()), self.address_of(traps.hit.as_ptr()));
        let builder = &mut self.builder;
        let next = builder.new_block(builder.current, false);
        if trap != Trap::Statement {
            let (is_armed, armed) =
                (builder.compare_int(IntCC::NotEqual, flags, 0), builder.new_block(builder.current, true));
            builder.end_with_branch(is_armed, armed, next);
            builder.current = armed;
        }
        let (site, none, own) = (builder.load(passed, 0), builder.int(0), builder.int(trap as i64));
        let goes_on = builder.compare_int(IntCC::Equal, site, Traps::site(self.id, self.pc) as i64);
        let noted = builder.select(goes_on, none, own);
        builder.store(passed, 0, none);
        builder.store(hit, 0, noted);
        self.unwind_unless(goes_on);
        self.builder.jump(next, Vec::new());
        self.builder.current = next;
        self.builder.forget();
    }
}
