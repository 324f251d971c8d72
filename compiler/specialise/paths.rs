//! Paths through the body: splitting them at a branch, and merging them where they meet.

use super::exits::Checkpoint;
use super::memory::Known;
use super::values::{Form, Val};
use super::{Dead, Flow, Pass};
use crate::ir::{Pc, Reg, Tag, Tags};
use crate::plan::explain::Subject;
use crate::predict::Ty;
use crate::ssa::{Block, IntCC, V};
use std::rc::Rc;

/// This many tests in a row are quicker than a jump that the processor must guess.
pub const MOST_TESTED_IN_TURN: usize = 5;
const LONGEST_TABLE: i64 = 1024;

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

    /// As `split`, for two conditions. The second is only computed where the first holds.
    pub(super) fn split_on_both(&mut self, first: V, second: impl FnOnce(&mut Self) -> V) -> [Option<Path>; 2] {
        let [with_first, without_first] = self.split(first);
        let [with_both, without_second] = with_first.map_or([None, None], |path| {
            self.enter(path);
            let second = second(self);
            self.split(second)
        });
        let others = self.merge([without_first, without_second].into_iter().flatten().collect(), None);
        [with_both, others.ok().map(|()| self.take_path())]
    }

    /// The answer to two conditions. The second is only computed where the first holds.
    pub(super) fn both_hold(&mut self, first: V, second: impl FnOnce(&mut Self) -> V) -> Flow<V> {
        let ask_second = |this: &mut Self| {
            let answer = second(this);
            Ok(this.tagged(Tag::Bool, answer))
        };
        let answer = self.either_value(first, ask_second, |this| Ok(this.tagged(Tag::Bool, first)))?;
        Ok(self.as_bool(answer))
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
        let paths = self.split(condition);
        self.along_each(paths, yes, no)
    }

    /// Does one thing on each path, and goes on from where they meet.
    pub(super) fn along_each(
        &mut self,
        [first, second]: [Option<Path>; 2],
        on_first: impl FnOnce(&mut Self) -> Flow,
        on_second: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let paths = [self.along(first, on_first), self.along(second, on_second)];
        self.merge(paths.into_iter().flatten().collect(), None)
    }

    /// As `either`, for two ways of computing a value.
    pub(super) fn either_value(
        &mut self,
        condition: V,
        yes: impl FnOnce(&mut Self) -> Flow<Val>,
        no: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let paths = self.split(condition);
        self.values_along(paths, yes, no)
    }

    /// As `along_each`, for two ways of computing a value.
    pub(super) fn values_along(
        &mut self,
        paths: [Option<Path>; 2],
        on_first: impl FnOnce(&mut Self) -> Flow<Val>,
        on_second: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        self.along_each(
            paths,
            |this| on_first(this).map(|value| this.carry(value)),
            |this| on_second(this).map(|value| this.carry(value)),
        )?;
        self.env.registers.pop().ok_or(Dead)
    }

    /// A value rides through a merge as one more register.
    fn carry(&mut self, value: Val) {
        self.env.registers.push(value);
    }

    /// A path on which the value is each of the keys, and one on which it is none. The keys lie close together.
    pub(super) fn split_by(&mut self, value: V, keys: &[i64]) -> (Vec<Path>, Path) {
        let (blocks, rest) = self.builder.switch(value, keys);
        let paths = blocks.into_iter().map(|block| Path { block, env: self.env.clone() }).collect();
        (paths, Path { block: rest, env: std::mem::take(&mut self.env) })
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

    /// As `dispatch`, for ways of computing a value.
    pub(super) fn dispatch_value<T: Copy>(
        &mut self,
        cases: &[T],
        test: impl Fn(&mut Self, T) -> V,
        each: impl Fn(&mut Self, T) -> Flow<Val>,
        rest: &dyn Fn(&mut Self) -> Flow<Val>,
    ) -> Flow<Val> {
        let rest = |this: &mut Self| rest(this).map(|value| this.carry(value));
        self.dispatch(cases, test, |this, case| each(this, case).map(|value| this.carry(value)), Some(&rest))?;
        self.env.registers.pop().ok_or(Dead)
    }

    /// As `dispatch`, where each case is one value of a small number. Many cases get a jump table.
    pub(super) fn dispatch_on<T: Copy>(
        &mut self,
        number: V,
        cases: &[(u32, T)],
        mut each: impl FnMut(&mut Self, T) -> Flow,
        rest: Option<&dyn Fn(&mut Self) -> Flow>,
    ) -> Flow {
        let keys: Vec<i64> = cases.iter().map(|(key, _)| i64::from(*key)).collect();
        let span = keys.iter().max().zip(keys.iter().min()).map_or(0, |(high, low)| high - low);
        if cases.len() <= MOST_TESTED_IN_TURN || span > LONGEST_TABLE || self.builder.bits(number).is_some() {
            let test = |this: &mut Self, (key, _): (u32, T)| this.builder.compare_int(IntCC::Equal, number, key.into());
            return self.dispatch(cases, test, |this, (_, case)| each(this, case), rest);
        }
        let (paths, other) = self.split_by(number, &keys);
        let mut done = Vec::new();
        for (path, (_, case)) in paths.into_iter().zip(cases) {
            done.extend(self.along(Some(path), |this| each(this, *case)));
        }
        done.extend(self.along(Some(other), |this| if let Some(rest) = rest { rest(this) } else { Err(this.exit()) }));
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
        if rest.is_none() {
            self.tally_tag(Subject::Value, expected & handled, val.head);
        }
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
