//! Finds the function that a call or a pointer names.

use super::{Checker, MOST_ARGUMENTS};
use crate::gsc::syntax::meant_keyword;
use crate::gsc::syntax::tree::*;
use crate::ir::HostId;
use crate::source::SourceId;
use cog_runtime::builtins::BuiltinId;
use cog_runtime::builtins::gsc::GscDialect;
use cog_runtime::declarations::{Declarations, HostKind};
use cog_runtime::guess::wrong_count;
use rustc_hash::FxHashMap;

/// Outside a developer block these may only be statements.
const DEVELOPER_ONLY: [&str; 7] = ["print", "println", "assert", "assertex", "assertmsg", "print3d", "line"];
/// Those of them that stay when developer code is off.
const ALWAYS_KEPT: [&str; 2] = ["print", "println"];

/// The built-ins, by their names in lower case.
pub struct Library {
    standard: FxHashMap<&'static str, BuiltinId>,
    host_functions: FxHashMap<String, HostId>,
    host_methods: FxHashMap<String, HostId>,
}

impl Library {
    pub fn new(dialect: GscDialect, host: &Declarations) -> Library {
        let rows = cog_runtime::builtins::gsc::rows().filter(|(.., dialects)| dialects.contains(&dialect));
        let declared = |kind: HostKind| {
            let all = host.functions.iter().zip((0..).map(HostId));
            let wanted = all.filter(|(function, _)| {
                function.kind == kind && function.owner.is_some() == (kind == HostKind::Method)
            });
            wanted.map(|(function, id)| (function.name.to_ascii_lowercase(), id)).collect()
        };
        Library {
            standard: rows.map(|(id, row, _)| (row.name, id)).collect(),
            host_functions: declared(HostKind::Function),
            host_methods: declared(HostKind::Method),
        }
    }

    /// A host's function takes the place of a standard one.
    fn find(&self, name: &str, is_method: bool) -> Option<Target> {
        if is_method {
            return self.host_methods.get(name).copied().map(Target::HostMethod);
        }
        self.host_functions.get(name).copied().map(Target::Host).or(self
            .standard
            .get(name)
            .copied()
            .map(Target::Builtin))
    }
}

/// How a function is named.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Function,
    Method,
    /// By `thread` or `::`, which a built-in cannot be.
    ScriptOnly,
}

impl Checker<'_, '_> {
    fn developer_only_name<'c>(&self, call: &'c Call) -> Option<&'c Name> {
        let Callee::Named(Reference { path: None, name, .. }) = &call.callee else { return None };
        let is_builtin = call.receiver.is_none() && !call.is_thread && DEVELOPER_ONLY.contains(&&*name.text);
        (is_builtin && !self.scripts.files[self.file.index()].by_name.contains_key(&name.text)).then_some(name)
    }

    /// Gives whether the statement is part of the program.
    pub(super) fn call_statement(&mut self, call: &mut Call) -> bool {
        let (name, was_inside) = (self.developer_only_name(call), self.is_in_developer_code);
        self.is_in_developer_code |= name.is_some_and(|name| !ALWAYS_KEPT.contains(&&*name.text));
        self.call(call);
        let is_kept = !self.is_dropped();
        self.is_in_developer_code = was_inside;
        is_kept
    }

    pub(super) fn call_for_value(&mut self, call: &mut Call) {
        if let Some(name) = self.developer_only_name(call).filter(|_| !self.is_in_developer_code) {
            let message =
                format!("'{}' is for developers, so it can only be a statement of its own", self.spelling(name));
            self.error(name.span, message).help("if it is one, a ';' is missing after it");
        }
        self.call(call);
    }

    pub(super) fn check_count(&mut self, arguments: &[Expression]) {
        if let Some(extra) = arguments.get(MOST_ARGUMENTS) {
            self.error(extra.span, format!("a call can have at most {MOST_ARGUMENTS} arguments"));
        }
    }

    fn call(&mut self, Call { receiver, is_thread, callee, arguments }: &mut Call) {
        arguments.iter_mut().chain(receiver.as_mut()).for_each(|operand| self.expression(operand));
        self.check_count(arguments);
        let reference = match callee {
            Callee::Named(reference) => reference,
            Callee::Pointer(pointer) => return self.expression(pointer),
        };
        if let Some(Expression { kind: ExpressionKind::Call(_), span, .. }) = receiver {
            let source = &self.scripts.sources[self.file];
            if source.line_of(span.end) < source.line_of(reference.name.span.start) {
                let report = self.warning(reference.name.span, "this is called on the result of the line before");
                report.help("is a ';' missing there?");
            }
        }
        let usage = match receiver {
            _ if *is_thread => Usage::ScriptOnly,
            Some(_) => Usage::Method,
            None => Usage::Function,
        };
        self.resolve(reference, usage);
        let (least, most) = match reference.target {
            Target::Script(index) if !self.scripts.functions[index].is_broken => {
                (0, Some(self.scripts.functions[index].parameters.len()))
            }
            Target::Builtin(id) => (id.row().required, None),
            Target::Host(id) => (self.scripts.host.functions[id.index()].required(), None),
            _ => return,
        };
        if arguments.len() < least || most.is_some_and(|most| arguments.len() > most) {
            let message = wrong_count(&self.spelling(&reference.name), most.unwrap_or(least), most, arguments.len());
            self.warning(reference.name.span, format!("{message}, so this call is an error when it runs"));
        }
    }

    pub(super) fn resolve_pointer(&mut self, reference: &mut Reference) {
        self.resolve(reference, Usage::ScriptOnly);
    }

    fn resolve(&mut self, reference: &mut Reference, usage: Usage) {
        if self.is_dropped() {
            return;
        }
        reference.target = match &reference.path {
            Some(path) => self.find_far(path, &reference.name),
            None => self.find_near(&reference.name, usage),
        };
        if let Target::Script(index) = reference.target
            && self.scripts.functions[index].is_developer
            && !self.is_in_developer_code
        {
            self.error(reference.name.span, "normal script cannot reference a function in a /# ... #/ comment");
        }
    }

    fn find_far(&mut self, path: &Name, name: &Name) -> Target {
        let id = match self.scripts.find(&path.text) {
            Ok(id) => id,
            Err(message) => {
                if !self.scripts.options.late_externs {
                    self.error(path.span, &message)
                        .help("give its folder with --root, or do without it by --externs late");
                }
                return Target::Missing(message);
            }
        };
        let uses = &mut self.scripts.files[self.file.index()].uses;
        uses.extend((id != self.file && !uses.contains(&id)).then_some(id));
        let file = &self.scripts.files[id.index()];
        if let Some(index) = file.by_name.get(&name.text) {
            return Target::Script(*index);
        }
        let guess = self.guess(&name.text, file.functions.clone().map(|index| self.defined_name(index)));
        let message = format!("unknown function '{}' in '{}'{guess}", self.spelling(name), path.text);
        match self.scripts.options.late_externs {
            _ if file.is_hopeless => {}
            // No game can supply it, since the file is here.
            true => _ = self.warning(name.span, &message),
            false => _ = self.error(name.span, &message),
        }
        Target::Missing(message)
    }

    fn defined_name(&self, index: usize) -> &str {
        let function = &self.scripts.functions[index];
        self.scripts.sources[function.file].slice(function.name.span)
    }

    fn find_near(&mut self, name: &Name, usage: Usage) -> Target {
        let (file, library) = (&self.scripts.files[self.file.index()], self.library);
        let own = file.by_name.get(&name.text).copied().map(Target::Script);
        let builtin = || library.find(&name.text, usage == Usage::Method).filter(|_| usage != Usage::ScriptOnly);
        let included = || self.included.functions.get(&name.text).copied().map(Target::Script);
        if let Some(target) = own.or_else(builtin).or_else(included) {
            return target;
        }
        let message = format!("unknown function '{}'", self.spelling(name));
        if let Some(keyword) = meant_keyword(self.scripts.sources[self.file].slice(name.span)) {
            let message = format!("{message}, did you mean '{keyword}'?");
            // No game has a built-in that is so like a keyword.
            let report = if self.scripts.options.late_externs { Self::warning } else { Self::error };
            report(self, name.span, message.clone());
            return Target::Missing(message);
        }
        if self.scripts.options.late_externs || self.included.is_incomplete {
            return Target::Missing(message);
        }
        let mut included: Vec<usize> = self.included.functions.values().copied().collect();
        included.sort_unstable();
        let scripts = file.functions.clone().chain(included).map(|index| self.defined_name(index));
        let host = self.scripts.host.functions.iter().map(|function| function.name.as_str());
        let standard = library.standard.keys().copied().filter(|_| usage == Usage::Function);
        let (guess, help) =
            (self.guess(&name.text, scripts.chain(host).chain(standard)), self.help_for_unknown(name, usage));
        self.error(name.span, format!("{message}{guess}")).help =
            help.or_else(|| guess.is_empty().then(|| "if the game supplies it, pass --externs late".to_owned()));
        Target::Missing(message)
    }

    fn help_for_unknown(&self, name: &Name, usage: Usage) -> Option<String> {
        let [is_function, is_method] =
            [false, true].map(|is_method| self.library.find(&name.text, is_method).is_some());
        let mut rows = cog_runtime::builtins::gsc::rows().filter(|(_, row, _)| row.name == &*name.text);
        let elsewhere = self.scripts.files.iter().position(|file| file.by_name.contains_key(&name.text));
        let elsewhere = elsewhere.map(|file| &self.scripts.sources[SourceId::new(file)].path);
        Some(match usage {
            Usage::ScriptOnly if is_function || is_method => "a built-in cannot be threaded or pointed to".to_owned(),
            Usage::Method if is_function => "the built-in of this name is not called on anything".to_owned(),
            Usage::Function if is_method => "the built-in of this name is called on an entity".to_owned(),
            _ if let Some(dialect) = rows.find_map(|(.., dialects)| dialects.last()) => {
                format!("it is a built-in with --dialect {}", format!("{dialect:?}").to_lowercase())
            }
            _ => format!("{} defines one; include that file, or write its path", elsewhere?),
        })
    }
}
