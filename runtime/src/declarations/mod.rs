//! What a host declares to scripts, as plain data. The checker reads it, and an image carries it.
//!
//! `parse` reads the text form and `display` writes it. Whatever `Declarations::add` has admitted
//! survives that round trip, and is safe to give to the checker.

mod difference;
mod display;
mod literal;
mod parse;
mod rules;
mod scanner;
#[cfg(test)]
mod tests;

pub use parse::Mistake;

use crate::builtins::LIBRARIES;
use serde::{Deserialize, Serialize};

crate::index_type!(
    /// A position in `Declarations::functions`.
    HostId
);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Declarations {
    pub functions: Vec<HostFunction>,
    pub constants: Vec<HostConstant>,
    pub types: Vec<HostType>,
    /// More names for `import`.
    pub libraries: Vec<String>,
    /// The functions of a script that the host calls, for the warning about a misspelt one.
    pub hooks: Vec<String>,
}

/// One line of the text form, with the doc lines before it.
#[derive(Clone, Debug, PartialEq)]
pub enum Declaration {
    Function(HostFunction),
    Constant(HostConstant),
    Type(HostType),
    Library(String),
    Hook(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum HostKind {
    Function,
    Command,
    Method,
    Getter,
    Setter,
    /// Read without parentheses, and without a receiver: `input.left`.
    Property,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostFunction {
    pub kind: HostKind,
    /// The library of a function, a command or a property, or the type of any other kind.
    pub owner: Option<String>,
    pub name: String,
    /// The receiver is not one of them.
    pub parameters: Vec<HostParameter>,
    /// The last parameter stands for any number of arguments.
    pub is_variadic: bool,
    /// The name of a type. It is a hint, and is never checked.
    pub result: Option<String>,
    /// Script code calls it directly, holding the world's lock.
    pub is_leaf: bool,
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostParameter {
    pub name: String,
    pub type_name: Option<String>,
    pub default: Option<Literal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostConstant {
    pub library: Option<String>,
    pub name: String,
    pub value: Literal,
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostType {
    pub name: String,
    pub doc: String,
}

/// Two are equal if they are spelt alike: `nan` equals itself, and `0.0` is not `-0.0`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Vec2([f32; 2]),
    Vec3([f32; 3]),
    Text(String),
}

impl HostFunction {
    /// How many arguments a call must give.
    pub fn required(&self) -> usize {
        let without_default = self.parameters.iter().filter(|parameter| parameter.default.is_none()).count();
        without_default.saturating_sub(self.is_variadic.into())
    }

    /// How many it may give; `None` for any number.
    pub fn most(&self) -> Option<usize> {
        (!self.is_variadic).then_some(self.parameters.len())
    }

    pub fn has_receiver(&self) -> bool {
        !matches!(self.kind, HostKind::Function | HostKind::Command | HostKind::Property)
    }

    /// `track`, `audio.play`, `hud.flash!` or `Ship::fire`.
    pub fn full_name(&self) -> String {
        let separator = if self.has_receiver() { "::" } else { "." };
        let owner = self.owner.as_ref().map_or_else(String::new, |owner| format!("{owner}{separator}"));
        format!("{owner}{}{}", self.name, if self.kind == HostKind::Command { "!" } else { "" })
    }
}

impl HostConstant {
    /// An event is a constant that holds its own full name.
    pub fn as_event(&self) -> Option<&str> {
        let Literal::Text(text) = &self.value else { return None };
        (*text == self.full_name()).then_some(text)
    }

    /// `GRAVITY` or `physics.UP`.
    pub fn full_name(&self) -> String {
        self.library.as_ref().map_or_else(|| self.name.clone(), |library| format!("{library}.{}", self.name))
    }
}

impl Declarations {
    pub fn events(&self) -> impl Iterator<Item = &str> + Clone {
        self.constants.iter().filter_map(HostConstant::as_event)
    }

    /// Every name that `import` accepts: Cog's libraries, and then the host's.
    pub fn importable(&self) -> impl Iterator<Item = &str> + Clone {
        LIBRARIES.iter().map(|library| library.name).chain(self.libraries.iter().map(String::as_str))
    }

    pub fn find(&self, kind: HostKind, owner: Option<&str>, name: &str) -> Option<HostId> {
        let is_it = |known: &HostFunction| known.kind == kind && known.name == name && known.owner.as_deref() == owner;
        self.functions.iter().position(is_it).map(HostId::new)
    }

    /// Every declaration, in an order in which they can be added again.
    pub fn all(&self) -> impl Iterator<Item = Declaration> {
        (self.libraries.iter().cloned().map(Declaration::Library))
            .chain(self.types.iter().cloned().map(Declaration::Type))
            .chain(self.constants.iter().cloned().map(Declaration::Constant))
            .chain(self.functions.iter().cloned().map(Declaration::Function))
            .chain(self.hooks.iter().cloned().map(Declaration::Hook))
    }
}

impl Declaration {
    /// Says what it declares: `the function 'audio.play'`. No two in a `Declarations` have the same title.
    pub fn title(&self) -> String {
        let (kind, name) = match self {
            Declaration::Function(function) => (function.kind.word(), function.full_name()),
            Declaration::Constant(constant) => ("constant", constant.full_name()),
            Declaration::Type(declared) => ("type", declared.name.clone()),
            Declaration::Library(name) => ("library", name.clone()),
            Declaration::Hook(name) => ("hook", name.clone()),
        };
        format!("the {kind} '{name}'")
    }

    fn doc_mut(&mut self) -> Option<&mut String> {
        match self {
            Declaration::Function(HostFunction { doc, .. })
            | Declaration::Constant(HostConstant { doc, .. })
            | Declaration::Type(HostType { doc, .. }) => Some(doc),
            Declaration::Library(_) | Declaration::Hook(_) => None,
        }
    }
}

impl HostKind {
    fn word(self) -> &'static str {
        match self {
            HostKind::Function => "function",
            HostKind::Command => "command",
            HostKind::Method => "method",
            HostKind::Getter => "getter",
            HostKind::Setter => "setter",
            HostKind::Property => "property",
        }
    }
}
