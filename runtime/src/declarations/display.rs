//! Writes the text form.

use super::{Declaration, Declarations, HostFunction, HostKind};
use std::fmt::{self, Display, Formatter};

/// Its one line, without its doc.
impl Display for HostFunction {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (keyword, shows_parameters) = match self.kind {
            HostKind::Getter => ("get", false),
            HostKind::Property => (if self.is_leaf { "leaf get" } else { "get" }, false),
            HostKind::Setter => ("set", self.parameters.iter().any(|value| value.type_name.is_some())),
            _ => (if self.is_leaf { "leaf fn" } else { "fn" }, true),
        };
        write!(out, "{keyword} {}", self.full_name())?;
        if shows_parameters {
            out.write_str("(")?;
            for (index, parameter) in self.parameters.iter().enumerate() {
                write!(out, "{}{}", if index == 0 { "" } else { ", " }, parameter.name)?;
                parameter.type_name.iter().try_for_each(|type_name| write!(out, ": {type_name}"))?;
                parameter.default.iter().try_for_each(|default| write!(out, " = {default}"))?;
            }
            out.write_str(if self.is_variadic { "...)" } else { ")" })?;
        }
        self.result.iter().try_for_each(|result| write!(out, " -> {result}"))
    }
}

/// Its one line, without its doc.
impl Display for Declaration {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Declaration::Function(function) => function.fmt(out),
            Declaration::Constant(constant) if let Some(event) = constant.as_event() => write!(out, "event {event}"),
            Declaration::Constant(constant) => write!(out, "const {} = {}", constant.full_name(), constant.value),
            Declaration::Type(declared) => write!(out, "type {}", declared.name),
            Declaration::Library(name) => write!(out, "library {name}"),
            Declaration::Hook(name) => write!(out, "hook {name}"),
        }
    }
}

/// A declarations file, which `Declarations::parse` reads back as an equal value.
impl Display for Declarations {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut previous_had_doc = None;
        for mut declaration in self.all() {
            let doc = declaration.doc_mut().map(std::mem::take).unwrap_or_default();
            let has_doc = !doc.is_empty();
            if previous_had_doc.replace(has_doc).is_some_and(|had_doc| had_doc || has_doc) {
                writeln!(out)?;
            }
            for line in doc.split('\n').filter(|_| has_doc) {
                writeln!(out, "///{}{line}", if line.is_empty() { "" } else { " " })?;
            }
            writeln!(out, "{declaration}")?;
        }
        Ok(())
    }
}
