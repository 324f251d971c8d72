//! What a host declares to scripts, as plain data. The checker reads it, and an image carries it.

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum HostKind {
    Function,
    Command,
    Method,
    Getter,
    Setter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostFunction {
    pub kind: HostKind,
    /// The library of a function or a command, or the type of any other kind.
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        self.parameters.iter().filter(|parameter| parameter.default.is_none()).count() - usize::from(self.is_variadic)
    }

    /// How many it may give; `None` for any number.
    pub fn most(&self) -> Option<usize> {
        (!self.is_variadic).then_some(self.parameters.len())
    }

    pub fn has_receiver(&self) -> bool {
        !matches!(self.kind, HostKind::Function | HostKind::Command)
    }

    /// `track`, `audio.play`, `hud.flash!` or `Ship::fire`.
    pub fn full_name(&self) -> String {
        let separator = if self.has_receiver() { "::" } else { "." };
        let owner = self.owner.as_ref().map_or_else(String::new, |owner| format!("{owner}{separator}"));
        format!("{owner}{}{}", self.name, if self.kind == HostKind::Command { "!" } else { "" })
    }
}
