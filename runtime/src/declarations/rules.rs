//! What a host may declare: each declaration alone, and beside the others.

use super::scanner::continues_name;
use super::{Declaration, Declarations, HostFunction, HostKind, HostParameter};
use crate::builtins::{self, Owner};
use crate::encoding::with_plain_line_ends;
use crate::guess::did_you_mean;
use crate::image::LayoutId;

/// A call has at most 255 operands, and one of them may be the receiver.
const MOST_PARAMETERS: usize = 254;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "and", "async", "await", "break", "breakpoint", "case", "catch", "class", "const", "continue", "else", "false",
    "finally", "fn", "for", "if", "in", "is", "not", "null", "or", "return", "self", "switch", "thread", "throw",
    "true", "try", "var", "while",
];

/// Those that are not keywords as well.
const BUILTIN_TYPES: &[&str] = &[
    "any", "array", "bool", "float", "function", "instance", "int", "map", "string", "Vec2", "Vec3", "Entity", "Canvas",
];

/// The methods that every object has. The checker treats a call of one specially, whatever its receiver.
const EVENT_METHODS: &[&str] = &["waittill", "notify", "endon"];

type Verdict = Result<(), String>;

impl Declarations {
    /// Changes nothing if it refuses. A type must be added before its members.
    pub fn add(&mut self, mut declaration: Declaration) -> Verdict {
        declaration.validate()?;
        self.check_room_for(&declaration)?;
        if let Some(doc) = declaration.doc_mut() {
            *doc = with_plain_line_ends(doc);
        }
        match declaration {
            Declaration::Function(function) => self.functions.push(function),
            Declaration::Constant(constant) => self.constants.push(constant),
            Declaration::Type(declared) => self.types.push(declared),
            Declaration::Library(name) => self.libraries.push(name),
            Declaration::Hook(name) => self.hooks.push(name),
        }
        Ok(())
    }

    fn check_room_for(&self, declaration: &Declaration) -> Verdict {
        let is_taken = match declaration {
            Declaration::Function(new) => {
                self.functions.iter().any(|old| (old.kind, &old.name, &old.owner) == (new.kind, &new.name, &new.owner))
            }
            Declaration::Constant(new) => {
                self.constants.iter().any(|old| (&old.name, &old.library) == (&new.name, &new.library))
            }
            Declaration::Type(new) => self.types.iter().any(|old| old.name == new.name),
            Declaration::Library(name) => self.libraries.contains(name),
            Declaration::Hook(name) => self.hooks.contains(name),
        };
        require(!is_taken, || format!("{} is declared twice", declaration.title()))?;
        match declaration {
            Declaration::Function(member) if member.has_receiver() => self.check_room_for_member(member),
            Declaration::Function(function) if function.kind != HostKind::Command => {
                self.check_room_for_value(function.owner.as_deref(), &function.name)
            }
            Declaration::Constant(constant) => self.check_room_for_value(constant.library.as_deref(), &constant.name),
            _ => Ok(()),
        }
    }

    /// Functions, constants and the libraries that hold them are all reached by name in an expression.
    fn check_room_for_value(&self, library: Option<&str>, name: &str) -> Verdict {
        let functions = self.functions.iter().filter(|it| matches!(it.kind, HostKind::Function | HostKind::Property));
        let functions = functions.map(|function| (function.owner.as_deref(), &*function.name, function.kind.word()));
        let constants =
            self.constants.iter().map(|constant| (constant.library.as_deref(), &*constant.name, "constant"));
        for (other_library, other_name, kind) in functions.chain(constants) {
            match (library, other_library) {
                _ if library == other_library && name == other_name => {
                    let prefix = library.map_or_else(String::new, |library| format!("{library}."));
                    return Err(format!("'{prefix}{name}' is declared twice: it is already a {kind}"));
                }
                (Some(library), None) if library == other_name => {
                    return Err(format!("'{library}' is already a {kind}, so it cannot also be a library"));
                }
                (None, Some(library)) if library == name => {
                    return Err(format!("'{name}' is already a library, since it holds '{name}.{other_name}'"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_room_for_member(&self, member: &HostFunction) -> Verdict {
        let owner = member.owner.as_deref().unwrap_or_default();
        let types = || self.types.iter().map(|declared| &*declared.name).chain(["Entity"]);
        require(types().any(|name| name == owner), || {
            let (name, guess) = (member.full_name(), did_you_mean(owner, types()));
            format!("'{name}' needs 'type {owner}' to be declared before it{guess}")
        })?;
        require(owner != "Entity" || !is_member_of_every_entity(&member.name), || {
            format!("every entity has '{}' already", member.name)
        })?;
        let clashes = |other: &HostFunction| {
            (other.has_receiver() && other.name == member.name && other.owner == member.owner)
                && (other.kind == HostKind::Method || member.kind == HostKind::Method)
        };
        require(!self.functions.iter().any(clashes), || {
            format!("'{}' cannot be both a method and a field", member.full_name())
        })
    }
}

impl Declaration {
    /// The rules that no other declaration bears on.
    pub(super) fn validate(&self) -> Verdict {
        match self {
            Declaration::Function(function) => validate_function(function),
            Declaration::Constant(constant) => {
                constant.library.iter().chain([&constant.name]).try_for_each(|name| validate_name(name))
            }
            Declaration::Type(declared) => {
                let name = &*declared.name;
                validate_name(name)?;
                require(!BUILTIN_TYPES.contains(&name), || format!("'{name}' is already the name of a built-in type"))
            }
            Declaration::Library(name) => name.split('.').try_for_each(validate_name),
            Declaration::Hook(name) => validate_name(name),
        }
    }
}

fn is_member_of_every_entity(name: &str) -> bool {
    ["name", "id", "position", "alive"].contains(&name)
        || builtins::find(Owner::Native(LayoutId::ENTITY), name).is_some()
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(continues_name)
}

fn validate_name(name: &str) -> Verdict {
    require(is_word(name), || {
        format!("'{}' is not a name: use letters, digits and '_', and do not start with a digit", name.escape_debug())
    })?;
    require(!KEYWORDS.contains(&name), || format!("'{name}' is a keyword, so it cannot be used as a name"))
}

/// Keywords pass, since `thread` and `class` are types.
fn validate_type_name(name: &str) -> Verdict {
    let is_valid = name.strip_suffix('?').unwrap_or(name).split('.').all(is_word);
    require(is_valid, || format!("'{}' is not the name of a type", name.escape_debug()))
}

fn validate_function(function: &HostFunction) -> Verdict {
    let HostFunction { kind, owner, name, parameters, is_variadic, result, is_leaf, .. } = function;
    // After a library's dot a keyword is an ordinary name, as in `q0scene.switch!`.
    if !(*kind == HostKind::Command && owner.is_some() && KEYWORDS.contains(&&**name)) {
        validate_name(name)?;
    }
    match (kind, owner) {
        (HostKind::Command, Some(library)) => library.split('.').try_for_each(validate_name)?,
        (HostKind::Function | HostKind::Property, Some(library)) if library.contains('.') => {
            return Err(format!("libraries do not nest, so '{library}.{name}' can have only one '.'"));
        }
        (_, Some(owner)) => validate_name(owner)?,
        (_, None) => require(!function.has_receiver(), || format!("the {} '{name}' needs a type", kind.word()))?,
    }
    require(!function.has_receiver() || !EVENT_METHODS.contains(&&**name), || {
        format!("'{name}' is a method that every object has, so a type cannot declare it")
    })?;
    validate_parameters(parameters, *is_variadic)?;
    result.as_deref().map_or(Ok(()), validate_type_name)?;

    let is_field = matches!(kind, HostKind::Getter | HostKind::Setter);
    require(*is_leaf || !is_field, || format!("a {} is always a leaf", kind.word()))?;
    match (kind, &parameters[..]) {
        (HostKind::Getter | HostKind::Property, [_, ..]) => Err("a getter takes no parameters".to_owned()),
        (HostKind::Setter, _) if result.is_some() => Err("a setter gives no result".to_owned()),
        (HostKind::Setter, [only]) if only.name == "value" && only.default.is_none() && !is_variadic => Ok(()),
        (HostKind::Setter, _) => Err("a setter has one plain parameter, called 'value'".to_owned()),
        _ => Ok(()),
    }
}

fn validate_parameters(parameters: &[HostParameter], is_variadic: bool) -> Verdict {
    require(parameters.len() <= MOST_PARAMETERS, || {
        format!("a function can have at most {MOST_PARAMETERS} parameters")
    })?;
    require(!is_variadic || !parameters.is_empty(), || {
        "'...' needs a parameter to stand for the arguments".to_owned()
    })?;
    for (index, HostParameter { name, type_name, default }) in parameters.iter().enumerate() {
        let earlier = &parameters[..index];
        validate_name(name)?;
        type_name.as_deref().map_or(Ok(()), validate_type_name)?;
        require(earlier.iter().all(|other| other.name != *name), || {
            format!("the parameter '{name}' is declared twice")
        })?;
        // As a value, such a function passes its arguments on as one array, where nothing would fill a default in.
        require(default.is_none() || !is_variadic, || {
            format!("'{name}' cannot have a default, since the function ends in '...'")
        })?;
        require(default.is_some() || earlier.iter().all(|other| other.default.is_none()), || {
            format!("'{name}' needs a default, since a parameter before it has one")
        })?;
    }
    Ok(())
}
