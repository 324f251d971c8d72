//! The reasons that `--explain` gives, in a script's own terms.

use super::{Site, Subject};
use crate::ir::{Op, Program, Tag, Tags, Test};
use crate::plan::Plan;
use crate::plan::limits::{LONGEST_REGION, MOST_REGISTERS};
use cog_runtime::abi::{self, TestMode};

fn listed(tags: Tags) -> String {
    let names = tags.iter().map(|tag| match tag {
        Tag::Boxed => "a vector or a function",
        Tag::Unset => "not set",
        _ => tag.name(),
    });
    let names: Vec<&str> = names.collect();
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// Gives none if all that was seen was predicted.
pub fn surprise((subject, predicted, seen): (Subject, Tags, Tags)) -> Option<String> {
    let others = Some(seen - predicted).filter(|others| !others.is_empty())?;
    let is_mixed = subject == Subject::Items && others.has(Tag::ALL[usize::from(abi::MIXED)]);
    let found = if is_mixed { "of mixed types".to_owned() } else { listed(others) };
    let (subject, was) = match subject {
        Subject::Operand => return None,
        Subject::Value => ("a value", "was"),
        Subject::Field => ("a field or a script variable", "was"),
        Subject::Items => ("an array's items", "were"),
    };
    Some(format!("{subject} {was} predicted to be {}, and {was} {found}", listed(predicted & Tags::ANY)))
}

/// The end of a sentence about an operand that has no one predicted type.
pub fn looseness((subject, predicted, seen): (Subject, Tags, Tags)) -> Option<String> {
    let possible = if Tags::ANY.within(predicted) { "anything".to_owned() } else { listed(predicted & Tags::ANY) };
    (subject == Subject::Operand && predicted.only().is_none() && !seen.is_empty())
        .then(|| format!(": a value could be {possible}, and was {}", listed(seen)))
}

pub fn exit(op: &Op) -> String {
    let why = match op {
        Op::Throw { .. } => "a throw always leaves specialised code, so keep it for errors",
        Op::GetField { .. } | Op::SetField { .. } => "the object's class or keys were not the predicted ones",
        Op::GetIndex { .. } | Op::SetIndex { .. } => "the index was out of range, or the array's items changed type",
        Op::Call { .. } | Op::CallValue { .. } => "the function or its number of arguments was not the predicted one",
        Op::CallMethod { .. } => "the receiver's class was not a predicted one, or the method failed",
        _ => "the operation failed, or met a rare case such as nan or a huge number",
    };
    why.to_owned()
}

pub fn delegated(program: &Program, op: &Op) -> String {
    match op {
        Op::GetField { name, .. } | Op::SetField { name, .. } | Op::Branch { test: Test::Lacks { name, .. }, .. } => {
            format!(
                "'{}' is looked up by name, as it is no plain field of a predicted type",
                program.tables.text(*name)
            )
        }
        Op::CallMethod { name, .. } => {
            format!("'{}' is looked up by name, as the receiver's type was not predicted", program.tables.text(*name))
        }
        Op::CallValue { .. } => "which function is called was not predicted".to_owned(),
        Op::GetIndex { .. } | Op::SetIndex { .. } | Op::Next { .. } => {
            "the runtime does this for such a container or key".to_owned()
        }
        _ => "the runtime does this for such operands".to_owned(),
    }
}

/// `exit` is the line at which the function exited most, if it ever did, and why.
pub fn generic(plan: &Plan, (id, pc): Site, exit: Option<(u32, String)>) -> String {
    let function = &plan.program.functions[id.index()];
    let header = function.enclosing_loops()[pc.index()];
    let length = header.map_or(function.code.len(), |header| function.loop_end(header).index() - header.index());
    if plan.mode == TestMode::Generic {
        "specialising is switched off".to_owned()
    } else if function.registers > MOST_REGISTERS {
        let count = function.registers;
        format!("its function holds {count} values at once, and the most is {MOST_REGISTERS}; split the function")
    } else if length > LONGEST_REGION {
        let region = if header.is_some() { "loop" } else { "function" };
        format!("its {region} has {length} operations, and the most is {LONGEST_REGION}; move some into functions")
    } else if let Some((line, why)) = exit {
        format!("its specialised code exits at line {line}: {why}")
    } else if header.is_none() && !plan.is_specialised[id.index()] {
        "its function was predicted to run once, since no loop, hook or timer was seen to lead to it".to_owned()
    } else {
        "it follows a wait, a caught error or an exit in a function that it calls".to_owned()
    }
}
