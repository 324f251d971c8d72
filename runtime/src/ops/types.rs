//! The names of types, `is`, and the checks on typed variables.

use crate::heap::{Value, View};
use crate::image::{TextId, TypeId};
use crate::tag::Tag;
use crate::world::{Outcome, World, fail};

impl World {
    /// What `type_of` gives.
    pub(crate) fn type_name(&self, value: Value) -> &str {
        match value.view() {
            View::Object(object) => &self.image.tables.layout(object.layout()).name,
            _ => value.tag().name(),
        }
    }

    /// A value as an error message mentions it: its type, and itself if it is short.
    pub(crate) fn describe(&self, value: Value) -> String {
        match value.view() {
            View::Bool(_) | View::Int(_) | View::Float(_) | View::Text(_) => {
                format!("the {} {}", self.type_name(value), self.quoted(value))
            }
            View::Null => "null".to_owned(),
            _ if let Some(name) = self.ident_name(value) => format!("'{}', which was never set", name.as_str()),
            _ => {
                let name = self.type_name(value);
                let has_vowel = name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']);
                format!("{} {name}", if has_vowel { "an" } else { "a" })
            }
        }
    }

    #[inline]
    pub(crate) fn is(&self, value: Value, rule: TypeId) -> bool {
        let rule = &self.image.tables.types[rule.index()];
        rule.tags.has(value.tag())
            && match (value.view(), &rule.layouts, &rule.members) {
                (View::Object(object), Some(layouts), _) => layouts.contains(&object.layout()),
                (View::Text(text), _, Some(members)) => members.iter().any(|member| self.text(*member).equals(text)),
                _ => true,
            }
    }

    /// The value as the typed variable or field `name` stores it.
    #[inline]
    pub(crate) fn coerce(&self, value: Value, rule: TypeId, name: TextId) -> Outcome {
        if self.is(value, rule) {
            return Ok(value);
        }
        let rule = &self.image.tables.types[rule.index()];
        match (value.view(), value.as_whole()) {
            (View::Int(int), _) if rule.tags.has(Tag::Float) => Ok((int as f64).into()),
            (View::Float(_), Some(int)) if rule.tags.has(Tag::Int) => Ok(int.into()),
            _ => fail!(
                "'{}' has the type {}, and cannot hold {}",
                self.text(name).as_str(),
                rule.name,
                self.describe(value)
            ),
        }
    }
}
