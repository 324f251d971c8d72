//! The one table of built-ins.
use crate::image::Constant;
crate::index_type!(BuiltinId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Global,
    /// `math`, `log`, `json`, `time`, `Scene`, `Vec2` or `Vec3`.
    Library(&'static str),
    /// A method of the values with these tags.
    Method(crate::tag::Tags),
    /// A method of one of the runtime's own layouts.
    Native(crate::image::LayoutId),
    /// Its name is whole, without the `!`: `q0shell.print`.
    Command,
    /// Only lowered code and the prelude call it.
    Internal,
}

pub struct Builtin {
    pub owner: Owner,
    pub name: &'static str,
    /// How many arguments a call must give.
    pub required: usize,
    /// How many it may give; `None` for any number.
    pub most: Option<usize>,
    /// Read without parentheses, as `time.dt` and `args` are.
    pub is_property: bool,
    /// One of the twelve functions of `math` that can also be named bare.
    pub is_bare: bool,
}

pub struct BuiltinConstant {
    pub library: &'static str,
    pub name: &'static str,
    /// Can also be named without its library, as `pi` can.
    pub is_bare: bool,
    pub value: Constant,
}

pub fn all() -> impl Iterator<Item = (BuiltinId, &'static Builtin)> { std::iter::empty() }
pub fn find(owner: Owner, name: &str) -> Option<BuiltinId> { all().find(|(_, row)| row.owner == owner && row.name == name).map(|(id, _)| id) }
impl BuiltinId { pub fn row(self) -> &'static Builtin { all().nth(self.index()).unwrap().1 } }
pub const CONSTANTS: &[BuiltinConstant] = &[];
/// The names that `import` takes.
pub const LIBRARIES: &[&str] = &[];
/// The functions of a script that the scene calls.
pub const HOOKS: &[&str] = &["start", "update", "on_destroy"];
