//! Runs of tests of one value against constants, from `switch` or `else if`, as one jump through a table.

use super::paths::MOST_TESTED_IN_TURN;
use super::values::Val;
use super::{Dead, Flow, Pass};
use crate::ir::{Comparison, Constant, Op, Operand, Pc, Tag, Test};
use crate::ssa::{Binary, V};
use cog_runtime::abi;

/// How many places of a table may be empty for each one that is not.
const SPARSEST: u64 = 16;

#[derive(Clone, Copy)]
struct Case {
    test: Test,
    constant: Constant,
    to: Pc,
}

/// The upper bits of this product spread the words of any keys over a table.
fn spread(word: u64, shift: u32) -> i64 {
    (word.wrapping_mul(abi::WORD_HASH_FACTOR) >> shift) as i64
}

impl Pass<'_> {
    /// The tests of the subject from the current operation on, and where control goes if none holds.
    fn cases_of(&self, subject: Operand, tag: Tag) -> (Vec<Case>, Pc) {
        let (mut cases, mut pc) = (Vec::new(), self.frame.pc);
        while self.frame.region.contains(&pc)
            && let Op::Branch { test, when, to } = *self.frame.function.op(pc)
            && let Test::Compare(Comparison::Equal, tested, Operand::Constant(id)) = test
            && let constant = self.program.tables.constants[id.index()]
            && tested == subject
            && constant.tag() == tag
        {
            let next = Pc(pc.0 + 1);
            cases.push(Case { test, constant, to: if when { to } else { next } });
            pc = if when { next } else { to };
        }
        (cases, pc)
    }

    /// A number from the subject, and what it is for each case. Cases may share one.
    fn switch_keys(&mut self, subject: Val, cases: &[Case]) -> (V, Vec<i64>) {
        let tables = &self.program.tables;
        let word = |case: &Case| match case.constant {
            Constant::Text(text) => abi::padded_word(tables.text(text).as_bytes()) as i64,
            Constant::Int(int) => int,
            _ => unreachable!("the cases have the subject's tag"),
        };
        let words: Vec<i64> = cases.iter().map(word).collect();
        let span = words.iter().max().zip(words.iter().min()).map_or(0, |(high, low)| high.abs_diff(*low));
        let is_character = |case: &Case| matches!(case.constant, Constant::Text(text) if tables.text(text).len() == 1);
        if cases.iter().all(is_character) {
            return (self.character_code(subject), words);
        } else if subject.is(Tag::Int) && span < SPARSEST * cases.len() as u64 {
            return (subject.payload, words);
        }
        let shift = u64::BITS - 2 - cases.len().ilog2();
        let word = if subject.is(Tag::Int) { subject.payload } else { self.text_word(subject, 0) };
        let product = self.builder.with_int(Binary::Multiply, word, abi::WORD_HASH_FACTOR as i64);
        let key = self.builder.with_int(Binary::ShiftRightUnsigned, product, shift.into());
        (key, words.iter().map(|word| spread(*word as u64, shift)).collect())
    }

    /// Goes on only if the current branch does not start such a run.
    pub(super) fn try_switch(&mut self, test: Test) -> Flow {
        let Test::Compare(Comparison::Equal, operand @ Operand::Reg(_), _) = test else { return Ok(()) };
        let subject = self.get(operand);
        let Some(tag @ (Tag::Int | Tag::Text)) = subject.expected().only() else { return Ok(()) };
        let (cases, otherwise) = self.cases_of(operand, tag);
        let is_known = self.builder.bits(subject.payload).is_some() || self.constant_text(subject).is_some();
        if cases.len() <= MOST_TESTED_IN_TURN || is_known {
            return Ok(());
        }
        let subject = self.require(subject, tag)?;
        let (key, keys) = self.switch_keys(subject, &cases);
        let mut cases: Vec<(i64, Case)> = keys.into_iter().zip(cases).collect();
        cases.sort_by_key(|(key, _)| *key);
        let groups: Vec<&[(i64, Case)]> = cases.chunk_by(|a, b| a.0 == b.0).collect();
        let (paths, rest) = self.split_by(key, &groups.iter().map(|group| group[0].0).collect::<Vec<_>>());
        for (group, path) in groups.into_iter().zip(paths) {
            self.along(Some(path), |this| {
                for (_, case) in group {
                    let matches = this.condition(case.test)?;
                    let [yes, no] = this.split(matches);
                    this.fork(yes, case.to, no)?;
                }
                this.jump(otherwise)
            });
        }
        self.along(Some(rest), |this| this.jump(otherwise));
        Err(Dead)
    }
}
