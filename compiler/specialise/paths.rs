//! Paths through the body: splitting them at a branch, and merging them where they meet.

use super::exits::Checkpoint;
use super::memory::Known;
use super::values::{Form, Val};
use super::{Dead, Flow, Pass};
use crate::ir::{Pc, Reg, Tag, Tags};
use crate::predict::Ty;
use crate::ssa::{Block, V};
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Env {
    pub registers: Vec<Val>,
    pub memory: Vec<Known>,
    /// Where a guard can send generic code. It holds until something is done that must not be done twice.
    pub checkpoint: Option<Rc<Checkpoint>>,
    /// The inlined calls since fuel was last paid.
    pub unpaid_fuel: i64,
}

/// A block that has no end yet, and the state there.
pub struct Path {
    pub block: Block,
    pub env: Env,
}

/// Gathers the arguments that each of several paths passes to the block where they meet.
pub struct Meeting {
    pub block: Block,
    from: Vec<Block>,
    arguments: Vec<Vec<V>>,
}

impl Pass<'_> {
    pub(super) fn take_path(&mut self) -> Path {
        Path { block: self.builder.current, env: std::mem::take(&mut self.env) }
    }

    pub(super) fn enter(&mut self, path: Path) {
        (self.builder.current, self.env) = (path.block, path.env);
    }

    /// The paths on which the condition is true and false. One is missing if it is known already.
    pub(super) fn split(&mut self, condition: V) -> [Option<Path>; 2] {
        match self.builder.as_bool(condition) {
            Some(true) => [Some(self.take_path()), None],
            Some(false) => [None, Some(self.take_path())],
            None => {
                let no = Path { block: self.builder.branch(condition), env: self.env.clone() };
                [Some(self.take_path()), Some(no)]
            }
        }
    }

    /// Does the work on a path, and gives the path back if it goes on.
    pub(super) fn along(&mut self, path: Option<Path>, work: impl FnOnce(&mut Self) -> Flow) -> Option<Path> {
        self.enter(path?);
        work(self).ok().map(|()| self.take_path())
    }

    /// Does one thing where the condition holds and another where it does not, within one operation.
    pub(super) fn either(
        &mut self,
        condition: V,
        yes: impl FnOnce(&mut Self) -> Flow,
        no: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        self.choose(condition, |this| yes(this).map(|()| None), |this| no(this).map(|()| None)).map(drop)
    }

    /// As `either`, for two ways of computing a value.
    pub(super) fn either_value(
        &mut self,
        condition: V,
        yes: impl FnOnce(&mut Self) -> Flow<Val>,
        no: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        self.choose(condition, |this| yes(this).map(Some), |this| no(this).map(Some))?.ok_or(Dead)
    }

    fn choose(
        &mut self,
        condition: V,
        yes: impl FnOnce(&mut Self) -> Flow<Option<Val>>,
        no: impl FnOnce(&mut Self) -> Flow<Option<Val>>,
    ) -> Flow<Option<Val>> {
        // The value rides through the merge as one more register.
        let count = self.env.registers.len();
        let carry = |this: &mut Self, value: Option<Val>| this.env.registers.extend(value);
        let [on_yes, on_no] = self.split(condition);
        let on_yes = self.along(on_yes, |this| yes(this).map(|value| carry(this, value)));
        let on_no = self.along(on_no, |this| no(this).map(|value| carry(this, value)));
        self.merge([on_yes, on_no].into_iter().flatten().collect(), None)?;
        Ok(self.env.registers.drain(count..).next())
    }

    /// Does the work, seldom, where the condition does not hold.
    pub(super) fn unless(&mut self, condition: V, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let is_known = self.builder.as_bool(condition).is_some();
        self.either(
            condition,
            |_| Ok(()),
            |this| {
                if !is_known {
                    this.builder.make_cold();
                }
                work(this)
            },
        )
    }

    /// Tries each case in turn. Without a `rest`, anything that is none of them is an exit.
    pub(super) fn dispatch<T: Copy>(
        &mut self,
        cases: &[T],
        test: impl Fn(&mut Self, T) -> V,
        mut each: impl FnMut(&mut Self, T) -> Flow,
        rest: Option<&dyn Fn(&mut Self) -> Flow>,
    ) -> Flow {
        let (mut done, mut remaining) = (Vec::new(), Some(self.take_path()));
        for (index, case) in cases.iter().enumerate() {
            let Some(path) = remaining.take() else { break };
            self.enter(path);
            let is_case = test(self, *case);
            let matched = if index + 1 == cases.len() && rest.is_none() {
                self.guard(is_case).ok().map(|()| self.take_path())
            } else {
                let [yes, no] = self.split(is_case);
                remaining = no;
                yes
            };
            done.extend(self.along(matched, |this| each(this, *case)));
        }
        done.extend(self.along(remaining, |this| if let Some(rest) = rest { rest(this) } else { Err(this.exit()) }));
        self.merge(done, None)
    }

    /// Does the operation once for each tag in `handled` that the value is expected to have.
    /// `slow` does it for any value, and is used if tags in `valid` are expected too.
    pub(super) fn by_tag(
        &mut self,
        val: Val,
        (handled, valid): (Tags, Tags),
        mut each: impl FnMut(&mut Self, Val, Tag) -> Flow,
        slow: &dyn Fn(&mut Self) -> Flow,
    ) -> Flow {
        let expected = self.refined(val).expected();
        let cases: Vec<Tag> = (expected & handled).iter().collect();
        let rest = (cases.is_empty() || expected.meets(valid - handled)).then_some(slow);
        let narrowed = |this: &mut Self, tag: Tag| {
            let val = this.narrow(val, tag.into());
            each(this, val, tag)
        };
        self.dispatch(&cases, |this, tag| this.has_tags(val, tag), narrowed, rest)
    }

    /// Goes on from where the paths meet. With `at`, only the registers that are live there are kept.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>, at: Option<Pc>) -> Flow {
        if paths.len() <= 1 {
            return paths.pop().map(|path| self.enter(path)).ok_or(Dead);
        }
        let from: Vec<Block> = paths.iter().map(|path| path.block).collect();
        let mut meeting = self.meeting(from);
        let first = &paths[0].env;
        let mut env =
            Env { unpaid_fuel: paths.iter().map(|path| path.env.unpaid_fuel).max().unwrap_or(0), ..Env::default() };
        for index in 0..first.registers.len() {
            let is_live = at.is_none_or(|pc| self.frame.liveness.is_live(pc, Reg::new(index)));
            let vals: Vec<Val> = paths.iter().map(|path| path.env.registers[index]).collect();
            env.registers.push(if is_live { self.meet(&mut meeting, &vals) } else { self.null() });
        }
        for known in &first.memory {
            let all: Option<Vec<Known>> = paths.iter().map(|path| path.env.recall(known.place)).collect();
            env.memory.extend(all.and_then(|all| self.meet_known(&mut meeting, &all)));
        }
        let is_shared = |checkpoint: &Rc<Checkpoint>| {
            paths.iter().all(|path| path.env.checkpoint.as_ref().is_some_and(|other| Rc::ptr_eq(checkpoint, other)))
        };
        env.checkpoint = first.checkpoint.clone().filter(is_shared);
        self.close(meeting);
        self.env = env;
        Ok(())
    }

    pub(super) fn meeting(&mut self, from: Vec<Block>) -> Meeting {
        Meeting { block: self.builder.meeting_block(&from), arguments: vec![Vec::new(); from.len()], from }
    }

    pub(super) fn close(&mut self, meeting: Meeting) {
        for (block, arguments) in meeting.from.into_iter().zip(meeting.arguments) {
            self.builder.current = block;
            self.builder.jump(meeting.block, arguments);
        }
        self.builder.current = meeting.block;
    }

    /// One value for the values that the paths have.
    pub(super) fn meet(&mut self, meeting: &mut Meeting, vals: &[Val]) -> Val {
        if vals.iter().all(|val| *val == vals[0]) {
            return vals[0];
        }
        let (mut tags, mut ty) = (Tags::NONE, Ty::NOTHING);
        for (block, val) in meeting.from.iter().zip(vals) {
            self.builder.current = *block;
            let val = self.refined(*val);
            let expected = self.shared.prediction.types.narrow(val.ty, val.tags);
            ty = self.shared.prediction.types.join(ty, expected);
            ty.tags = ty.tags | val.expected();
            tags = tags | val.tags;
        }
        if vals.iter().all(|val| val.is_same(vals[0])) {
            return Val { tags, ty, ..vals[0] };
        }
        self.phi(meeting, vals, tags, ty)
    }

    /// A parameter of the meeting's block that takes these values. `tags` covers them all.
    pub(super) fn phi(&mut self, meeting: &mut Meeting, vals: &[Val], tags: Tags, ty: Ty) -> Val {
        let form = Form::of(tags);
        for ((block, val), arguments) in meeting.from.iter().zip(vals).zip(&mut meeting.arguments) {
            self.builder.current = *block;
            let val = self.refined(*val);
            arguments.extend(self.parts(val, form));
        }
        let parts: Vec<V> = form.types().iter().map(|ty| self.builder.parameter(meeting.block, *ty)).collect();
        self.assemble(form, &parts, tags, ty)
    }
}
