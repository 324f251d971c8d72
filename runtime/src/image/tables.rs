//! The tables that a front end fills: texts, constants, layouts, types and compiled files.

use crate::tag::{Tag, Tags};
use serde::{Deserialize, Serialize};

/// Declares a `u32` index into a table.
#[doc(hidden)]
#[macro_export]
macro_rules! index_type {
    ($(#[$attribute:meta])* $name:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $(#[$attribute])*
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

macro_rules! stored_index_types {
    ($($(#[$doc:meta])* $name:ident,)*) => { $(index_type!($(#[$doc])* #[derive(Serialize, Deserialize)] $name);)* };
}

stored_index_types! {
    /// A name or a string constant. Equal texts have one id.
    TextId,
    ConstantId,
    LayoutId,
    TypeId,
    FunctionId,
    UnitId,
    FileId,
    HandlerId,
    /// A place where generic code can cross into specialised code.
    GateId,
    ExitId,
    /// A slot of a function's frame.
    Reg,
    /// The position of an operation in its function.
    Pc,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constant {
    Null,
    Unset,
    Bool(bool),
    Int(i64),
    Float(f64),
    Vec2([f32; 2]),
    Vec3([f32; 3]),
    Text(TextId),
}

impl Constant {
    pub fn tag(self) -> Tag {
        match self {
            Constant::Null => Tag::Null,
            Constant::Unset => Tag::Unset,
            Constant::Bool(_) => Tag::Bool,
            Constant::Int(_) => Tag::Int,
            Constant::Float(_) => Tag::Float,
            Constant::Vec2(_) => Tag::Vec2,
            Constant::Vec3(_) => Tag::Vec3,
            Constant::Text(_) => Tag::Text,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LayoutKind {
    Instance,
    /// A map literal whose keys are all distinct texts. Keys added later go to a table beside them.
    Map,
    /// A file's top-level variables. Slot 0 is hidden and holds the file's `self`.
    State,
    /// What a function captured. Its slots never change once it is made.
    Captures,
    /// One variable that several functions share.
    Cell,
    /// A type of the runtime's own, whose methods are built-ins.
    Native,
    /// A type that the host declared. Its one field, `TextId::HANDLE`, says which of the host's objects it is.
    Host,
}

/// The names and order of an object's fields, fixed for the object's life.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    /// What `type_of` gives for an instance.
    pub name: String,
    pub kind: LayoutKind,
    pub fields: Vec<Field>,
    /// A class's methods, its behaviors' included; or a state's top-level functions.
    pub methods: Vec<(TextId, FunctionId)>,
}

impl Layout {
    pub fn tag(&self) -> Tag {
        if self.kind == LayoutKind::Map { Tag::Map } else { Tag::Object }
    }

    pub fn slot_of(&self, name: TextId) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub fn method(&self, name: TextId) -> Option<FunctionId> {
        self.methods.iter().find(|method| method.0 == name).map(|method| method.1)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    /// A name that starts with `<` is hidden: scripts cannot spell it, and it is never printed.
    pub name: TextId,
    /// Checked by every store that finds the field by name.
    pub rule: Option<TypeId>,
    /// Refuses every store that finds the field by name.
    pub constant: bool,
    /// Has 16 bytes rather than 8. Prediction decides this; a front end leaves it false.
    pub wide: bool,
}

impl Field {
    pub fn plain(name: TextId) -> Field {
        Field { name, rule: None, constant: false, wide: false }
    }
}

/// The values that a type admits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypeRule {
    /// As a script spells it: `int`, `Ship?`.
    pub name: String,
    pub tags: Tags,
    /// When present, the only layouts that an object may have.
    pub layouts: Option<Vec<LayoutId>>,
    /// When present, the only texts that a string may hold.
    pub members: Option<Vec<TextId>>,
}

/// A compiled file. One that is both used as a module and attached to entities is two units.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unit {
    /// Its path as `use` spells it, such as `enemies.slime`.
    pub name: String,
    /// A module has one state per world; a script has one per entity.
    pub is_module: bool,
    /// The runtime makes the state, with every variable unset.
    pub state: LayoutId,
    /// Takes the state as its context, and no arguments.
    pub top_level: FunctionId,
    /// The modules that it names in `use` statements, in order.
    pub uses: Vec<UnitId>,
    /// The libraries that it names in `import` statements.
    pub imports: Vec<String>,
    pub file: FileId,
    /// Its classes, each with its constructor. The layout has the class's name.
    pub classes: Vec<(LayoutId, FunctionId)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tables {
    /// Paths, as reports show them.
    pub files: Vec<String>,
    pub texts: Vec<String>,
    pub constants: Vec<Constant>,
    pub layouts: Vec<Layout>,
    pub types: Vec<TypeRule>,
    /// The first is the entry script.
    pub units: Vec<Unit>,
    /// The array methods that are written in Cog, for the guess in an error.
    pub prelude_methods: Vec<TextId>,
    /// What the program was checked against.
    pub host: crate::declarations::Declarations,
    pub shell: crate::shell::ShellDefaults,
}

macro_rules! known_texts {
    ($($id:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum KnownText { $($id),* }
        const KNOWN_TEXTS: &[&str] = &[$($text),*];
        impl TextId { $(pub const $id: TextId = TextId(KnownText::$id as u32);)* }
    };
}

known_texts! {
    X = "x", Y = "y", Z = "z", LENGTH = "length", DONE = "done", INIT = "init",
    NAME = "name", ID = "id", POSITION = "position", ALIVE = "alive", DESTROYED = "destroyed",
    START = "start", UPDATE = "update", ON_DESTROY = "on_destroy",
    SELF = "<self>", STATE = "<state>", THREADS = "<threads>", UPDATER = "<updater>", STAGE = "<stage>",
    HOOK = "<hook>", HANDLE = "<handle>", ELEMENTS = "<elements>",
}

impl LayoutId {
    pub const EMPTY_MAP: LayoutId = LayoutId(0);
    pub const ENTITY: LayoutId = LayoutId(1);
    pub const CANVAS: LayoutId = LayoutId(2);
    /// An array that is a value, and whose keys are not just 0 to n-1. See `builtins::strict`.
    pub const KEYED_ARRAY: LayoutId = LayoutId(3);
}

/// The slots of `LayoutId::ENTITY`.
pub mod entity_slot {
    pub const POSITION: usize = 0;
    pub const NAME: usize = 1;
    pub const ID: usize = 2;
    pub const ALIVE: usize = 3;
    /// Its script's state, or null.
    pub const STATE: usize = 4;
    pub const THREADS: usize = 5;
    /// Its position in the order of updates, and the function that is called there.
    pub const UPDATER: usize = 6;
    pub const HOOK: usize = 7;
    pub const STAGE: usize = 8;
}

impl Default for Tables {
    /// The tables that every program starts with: the known texts, layouts and their types.
    fn default() -> Tables {
        let fixed = |name: TextId| Field { constant: true, ..Field::plain(name) };
        let layout = |name: &str, kind: LayoutKind, fields: Vec<Field>| Layout {
            name: name.to_owned(),
            kind,
            fields,
            methods: Vec::new(),
        };
        let position = Field { rule: Some(TypeId(0)), wide: true, ..Field::plain(TextId::POSITION) };
        let mut entity = vec![position];
        entity.extend([TextId::NAME, TextId::ID, TextId::ALIVE].map(fixed));
        entity.extend([TextId::STATE, TextId::THREADS, TextId::UPDATER].map(fixed));
        entity.extend([Field { wide: true, ..fixed(TextId::HOOK) }, fixed(TextId::STAGE)]);
        Tables {
            files: Vec::new(),
            texts: KNOWN_TEXTS.iter().map(|text| (*text).to_owned()).collect(),
            constants: Vec::new(),
            layouts: vec![
                layout("map", LayoutKind::Map, Vec::new()),
                layout("Entity", LayoutKind::Native, entity),
                layout("Canvas", LayoutKind::Native, vec![fixed(TextId::NAME), fixed(TextId::ELEMENTS)]),
                layout("map", LayoutKind::Map, Vec::new()),
            ],
            types: vec![TypeRule { name: "Vec3".to_owned(), tags: Tag::Vec3.into(), layouts: None, members: None }],
            units: Vec::new(),
            prelude_methods: Vec::new(),
            host: Default::default(),
            shell: Default::default(),
        }
    }
}

impl Tables {
    /// The name of the entity that a script is attached to when a host or the command line loads it.
    pub fn entity_name(&self, unit: UnitId) -> &str {
        let path = &self.files[self.units[unit.index()].file.index()];
        let name = path.rsplit(std::path::is_separator).next().unwrap_or(path);
        [".cog", ".gsc", ".q0l", ".q0lang"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
    }

    pub fn text(&self, id: TextId) -> &str {
        &self.texts[id.index()]
    }

    pub fn layout(&self, id: LayoutId) -> &Layout {
        &self.layouts[id.index()]
    }

    /// The layout of a type that a host can declare members of.
    pub fn host_layout(&self, name: &str) -> Option<LayoutId> {
        if name == "Entity" {
            return Some(LayoutId::ENTITY);
        }
        self.layouts.iter().position(|layout| layout.kind == LayoutKind::Host && layout.name == name).map(LayoutId::new)
    }

    /// The other way round.
    pub fn host_type(&self, id: LayoutId) -> Option<&str> {
        let layout = self.layout(id);
        (layout.kind == LayoutKind::Host || id == LayoutId::ENTITY).then_some(&layout.name)
    }

    pub fn is_hidden(&self, field: &Field) -> bool {
        self.text(field.name).starts_with('<')
    }
}
