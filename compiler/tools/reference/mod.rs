//! Everything that a script has without declaring it, as one list for the editor and for `cogc doc`.
//!
//! The list is made from the table of built-ins, the prelude and the host's declarations.

mod page;

pub use page::page;

use super::editor::File;
use crate::cog::load::PRELUDE;
use crate::source::Source;
use cog_runtime::builtins::{self, BuiltinId, Owner};
use cog_runtime::declarations::{Declaration, Declarations, HostFunction, HostId, HostKind};
use cog_runtime::image::{Constant, LayoutId};
use cog_runtime::tag::{Tag, Tags};

/// Where a name can be written.
#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    Global,
    Library(String),
    /// After a value with one of these tags.
    Values(Tags),
    /// After an entity, a canvas or one of the host's objects, by the name of its type.
    Object(String),
    Types,
    Hooks,
    Imports,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Function,
    Command,
    Property,
    Constant,
    Library,
    Type,
}

/// What says which type it gives.
#[derive(Clone, Copy)]
pub enum Origin {
    Builtin(BuiltinId),
    Host(HostId),
    Prelude,
    Gives(Tag),
    Nothing,
}

#[derive(Clone)]
pub struct Entry {
    pub home: Home,
    /// A command's ends in its `!`.
    pub name: String,
    pub kind: Kind,
    /// As a script writes it: `math.div(a, b)`.
    pub usage: String,
    /// Each is a part of `usage`.
    pub parameters: Vec<String>,
    pub doc: String,
    pub origin: Origin,
}

/// What compiled code reads by itself, so that the table of built-ins has no row for it.
const PROPERTIES: &[(Owner, &str, Tag, &str)] = &[
    (Owner::Method(Tags::of(&[Tag::Text])), "length", Tag::Int, "How many code points it has."),
    (Owner::Method(Tags::of(&[Tag::Array])), "length", Tag::Int, "How many items it has."),
    (Owner::Method(Tags::VECTOR), "x", Tag::Float, "The first part."),
    (Owner::Method(Tags::VECTOR), "y", Tag::Float, "The second part."),
    (Owner::Method(Tags::of(&[Tag::Vec3])), "z", Tag::Float, "The third part of a `Vec3`."),
    (Owner::Method(Tags::of(&[Tag::Thread])), "done", Tag::Bool, "Whether it has ended."),
    (Owner::Native(LayoutId::ENTITY), "name", Tag::Text, "The name that it was made with."),
    (Owner::Native(LayoutId::ENTITY), "id", Tag::Int, "A number that no other entity has."),
    (Owner::Native(LayoutId::ENTITY), "position", Tag::Vec3, "Where it is. It can be assigned."),
    (Owner::Native(LayoutId::ENTITY), "alive", Tag::Bool, "False once it has been destroyed."),
];

fn home_of(owner: Owner) -> Home {
    match owner {
        Owner::Library(library) => Home::Library(library.to_owned()),
        Owner::Method(tags) => Home::Values(tags),
        Owner::Native(layout) => Home::Object(if layout == LayoutId::ENTITY { "Entity" } else { "Canvas" }.to_owned()),
        Owner::Global | Owner::Command | Owner::Internal => Home::Global,
    }
}

fn library_home(library: Option<&str>) -> Home {
    library.map_or(Home::Global, |library| Home::Library(library.to_owned()))
}

impl Entry {
    fn new(home: Home, name: &str, kind: Kind, doc: &str) -> Entry {
        let (name, usage, doc) = (name.to_owned(), name.to_owned(), doc.to_owned());
        Entry { home, name, kind, usage, parameters: Vec::new(), doc, origin: Origin::Nothing }
    }

    fn called(self, spelling: &str, parameters: Vec<String>) -> Entry {
        let usage = match self.kind {
            Kind::Function => format!("{spelling}({})", parameters.join(", ")),
            _ => format!("{spelling} {}", parameters.join(", ")).trim_end().to_owned(),
        };
        Entry { usage, parameters, ..self }
    }
}

/// Of two entries with one home and name, the later hides the earlier.
pub fn entries(host: &Declarations) -> Vec<Entry> {
    let mut entries = built_in();
    let bare = entries.iter().filter(|entry| matches!(entry.home, Home::Library(_)) && is_bare(entry));
    entries.extend(bare.map(|entry| Entry { home: Home::Global, ..entry.clone() }).collect::<Vec<_>>());
    let types = Tags::ANY.iter().filter(|tag| *tag != Tag::Object).map(Tag::name).chain(["any", "Entity", "Canvas"]);
    entries.extend(types.map(|name| Entry::new(Home::Types, name, Kind::Type, "")));
    entries.extend(builtins::HOOKS.iter().map(|name| Entry::new(Home::Hooks, name, Kind::Function, "")));
    entries.extend(hosted(host));
    for index in 0..entries.len() {
        if let Home::Library(library) = &entries[index].home
            && !entries.iter().rev().any(|entry| entry.home == Home::Global && entry.name == *library)
        {
            entries.push(Entry::new(Home::Global, library, Kind::Library, ""));
        }
    }
    entries
}

fn is_bare(entry: &Entry) -> bool {
    entry.usage.strip_prefix(&entry.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('('))
}

fn built_in() -> Vec<Entry> {
    let property = |&(owner, name, tag, doc): &(Owner, &str, Tag, &str)| Entry {
        origin: Origin::Gives(tag),
        ..Entry::new(home_of(owner), name, Kind::Property, doc)
    };
    let mut entries: Vec<Entry> = PROPERTIES.iter().map(property).collect();
    for (id, row) in builtins::all().filter(|(_, row)| row.owner != Owner::Internal) {
        let entry = match row.owner {
            Owner::Command => {
                let (library, name) = row.name.rsplit_once('.').map_or((None, row.name), |(a, b)| (Some(a), b));
                Entry::new(library_home(library), &format!("{name}!"), Kind::Command, row.doc)
            }
            _ if row.is_property => Entry::new(home_of(row.owner), row.name, Kind::Property, row.doc),
            _ => Entry::new(home_of(row.owner), row.name, Kind::Function, row.doc),
        };
        let parameters = row.parameters.split(", ").filter(|name| !name.is_empty()).map(str::to_owned).collect();
        entries.push(Entry { origin: Origin::Builtin(id), ..entry }.called(&row.full_name(), parameters));
    }
    let prelude = File::new(Source::new(String::new(), PRELUDE.to_owned()));
    for method in prelude.declarations.iter().filter(|declared| declared.container.is_some()).map(|method| method.token)
    {
        let spelt =
            |name: usize| format!("{}{}", prelude.text(name), if prelude.text(name + 1) == "=" { "?" } else { "" });
        let parameters = prelude.parameters(method).into_iter().flatten().map(|tokens| spelt(tokens.start)).collect();
        let entry =
            Entry::new(Home::Values(Tag::Array.into()), prelude.text(method), Kind::Function, &prelude.doc(method));
        entries.push(Entry { origin: Origin::Prelude, ..entry }.called(prelude.text(method), parameters));
    }
    for constant in builtins::CONSTANTS {
        let value = match constant.value {
            Constant::Vec2([x, y]) => format!("({x}, {y})"),
            Constant::Vec3([x, y, z]) => format!("({x}, {y}, {z})"),
            Constant::Float(number) => number.to_string().to_lowercase(),
            other => format!("{other:?}"),
        };
        let entry =
            Entry::new(library_home(Some(constant.library)), constant.name, Kind::Constant, &format!("`{value}`"));
        let usage = if constant.is_bare { entry.name.clone() } else { format!("{}.{}", constant.library, entry.name) };
        entries.push(Entry { usage, origin: Origin::Gives(constant.value.tag()), ..entry });
    }
    entries
        .extend(builtins::LIBRARIES.iter().map(|library| Entry::new(Home::Imports, library.name, Kind::Library, "")));
    entries
}

fn hosted(host: &Declarations) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    entries
        .extend(host.types.iter().map(|declared| Entry::new(Home::Types, &declared.name, Kind::Type, &declared.doc)));
    for (index, function) in host.functions.iter().enumerate() {
        let has_getter = || host.find(HostKind::Getter, function.owner.as_deref(), &function.name).is_some();
        if function.kind != HostKind::Setter || !has_getter() {
            entries.push(Entry { origin: Origin::Host(HostId::new(index)), ..host_function(host, function) });
        }
    }
    for constant in &host.constants {
        let entry =
            Entry::new(library_home(constant.library.as_deref()), &constant.name, Kind::Constant, &constant.doc);
        let origin = Origin::Gives(crate::cog::check::tree::Literal::from(&constant.value).tag());
        entries.push(Entry { usage: Declaration::Constant(constant.clone()).to_string(), origin, ..entry });
    }
    entries.extend(host.hooks.iter().map(|name| Entry::new(Home::Hooks, name, Kind::Function, "")));
    entries.extend(host.libraries.iter().map(|name| Entry::new(Home::Imports, name, Kind::Library, "")));
    entries
}

fn host_function(host: &Declarations, function: &HostFunction) -> Entry {
    let home = match &function.owner {
        Some(owner) if function.has_receiver() => Home::Object(owner.clone()),
        library => library_home(library.as_deref()),
    };
    let (kind, mark) = match function.kind {
        HostKind::Function | HostKind::Method => (Kind::Function, ""),
        HostKind::Command => (Kind::Command, "!"),
        _ => (Kind::Property, ""),
    };
    let mut parameters: Vec<String> = Vec::new();
    for parameter in function.parameters.iter().filter(|_| kind != Kind::Property) {
        let type_name = parameter.type_name.as_ref().map_or_else(String::new, |name| format!(": {name}"));
        let default = parameter.default.as_ref().map_or_else(String::new, |value| format!(" = {value}"));
        parameters.push(format!("{}{type_name}{default}", parameter.name));
    }
    parameters.last_mut().filter(|_| function.is_variadic).into_iter().for_each(|last| last.push_str("..."));
    let spelling = if function.has_receiver() { function.name.clone() } else { function.full_name() };
    let mut entry =
        Entry::new(home, &format!("{}{mark}", function.name), kind, &function.doc).called(&spelling, parameters);
    if let Some(result) = &function.result {
        entry.usage += &format!("{} {result}", if kind == Kind::Property { ":" } else { " ->" });
    }
    if kind == Kind::Property && host.find(HostKind::Setter, function.owner.as_deref(), &function.name).is_some() {
        entry.doc = format!("{} It can be assigned.", entry.doc).trim_start().to_owned();
    }
    entry
}
