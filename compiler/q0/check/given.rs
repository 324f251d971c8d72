//! The names that a script has without setting or defining them: the runtime's, and over those the host's.

use super::super::tree::{Callee, Given};
use cog_runtime::builtins::libraries::hosts_of;
use cog_runtime::builtins::{self, BuiltinId, Owner};
use cog_runtime::declarations::{Declarations, HostId, HostKind};

/// The functions of Cog's libraries that a script may call by their dotted names.
const LIBRARY_FUNCTIONS: [(&str, &str); 4] =
    [("storage", "get"), ("storage", "set"), ("q0shell", "read"), ("q0shell", "exists")];

pub const MATH_FUNCTIONS: [&str; 12] =
    ["sin", "cos", "tan", "sqrt", "abs", "min", "max", "clamp", "lerp", "floor", "ceil", "round"];

fn split(name: &str) -> (Option<&str>, &str) {
    name.rsplit_once('.').map_or((None, name), |(owner, own)| (Some(owner), own))
}

/// Cog's own, where q0lang has no rule that differs.
pub fn math_function(name: &str) -> Option<BuiltinId> {
    MATH_FUNCTIONS.contains(&name).then(|| builtins::q0::find(name).or(builtins::find(Owner::Library("math"), name)))?
}

pub fn function(host: &Declarations, name: &str) -> Option<Callee> {
    let (owner, own) = split(name);
    host.find(HostKind::Function, owner, own).map(Callee::Host).or_else(|| {
        let (library, own) = LIBRARY_FUNCTIONS.into_iter().find(|known| (Some(known.0), known.1) == (owner, own))?;
        builtins::find(Owner::Library(library), own).map(Callee::Builtin)
    })
}

/// `name` is without its `!`.
pub fn command(host: &Declarations, name: &str) -> Option<Callee> {
    let (owner, own) = split(name);
    let standard = || builtins::find(Owner::Command, name).map(Callee::Builtin);
    host.find(HostKind::Command, owner, own).map(Callee::Host).or_else(standard)
}

/// Each with its `!`.
pub fn command_names(host: &Declarations) -> Vec<String> {
    let standard = builtins::all().filter(|(_, row)| row.owner == Owner::Command).map(|(_, row)| row.full_name());
    let own = host.functions.iter().filter(|function| function.kind == HostKind::Command);
    standard.chain(own.map(|command| command.full_name())).collect()
}

fn gives_an_entity(host: &Declarations, property: HostId) -> bool {
    host.functions[property.index()].result.as_deref() == Some("Entity")
}

/// A named object is no value by itself, so that its name can stand unquoted in a command.
pub fn value<'s>(host: &Declarations, name: &'s str) -> Option<Given<'s>> {
    let (owner, own) = split(name);
    if let Some(property) = host.find(HostKind::Property, owner, own) {
        return (!gives_an_entity(host, property)).then_some(Given::Property(property));
    }
    if let Some(index) = host.constants.iter().position(|it| (it.library.as_deref(), &*it.name) == (owner, own)) {
        return Some(Given::Constant(index));
    }
    if name == "time.dt" {
        return builtins::find(Owner::Library("time"), own).map(Given::Builtin);
    }
    let object = match owner? {
        "self" => None,
        named => Some(host.find(HostKind::Property, None, named).filter(|it| gives_an_entity(host, *it))?),
    };
    let has = |kind| host.find(kind, Some("Entity"), own).is_some();
    let is_field = has(HostKind::Getter) || object.is_none() && matches!(own, "name" | "id");
    is_field.then(|| Given::Field { object, name: own, is_writable: has(HostKind::Setter) })
}

/// Whether q0lang itself has the name. A script that assigns any other of the host's read-only
/// values, such as `player.grounded`, means a variable of its own that lasts from run to run.
pub fn is_set_before_each_run(name: &str, given: Given) -> bool {
    match given {
        Given::Field { name, .. } => hosts_of(&format!("self.{name}")).is_some(),
        _ => hosts_of(name).is_some() && name != "label",
    }
}

/// The host's values that a misspelt `name` may have been meant for.
pub fn value_names(host: &Declarations, name: &str) -> Vec<String> {
    let spell = |function: &cog_runtime::declarations::HostFunction| match function.kind {
        HostKind::Property => Some(function.full_name()),
        HostKind::Getter => Some(format!("{}.{}", split(name).0?, function.name)),
        _ => None,
    };
    host.functions.iter().filter_map(spell).filter(|known| value(host, known).is_some()).collect()
}
