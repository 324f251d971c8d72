//! What a name after a dot means on each layout and each tag.

use super::member_table::{Found, MemberTable, Name};
use crate::builtins::{self, BuiltinId, Owner};
use crate::declarations::{HostId, HostKind};
use crate::heap::{Text, Value};
use crate::image::{FunctionId, LayoutId, LayoutKind, Tables, TextId};
use crate::tag::Tag;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub enum Member {
    Field(u32),
    Method(FunctionId),
    HostMethod(HostId),
    HostField { getter: Option<HostId>, setter: Option<HostId> },
}

pub struct Members {
    text_ids: FxHashMap<Box<str>, TextId>,
    table: MemberTable,
    of_host_types: FxHashMap<u64, Member>,
    /// For each layout of a map, its keys with their hashes.
    keys: Vec<Box<[(u32, Text)]>>,
    builtins: FxHashMap<u64, BuiltinId>,
}

#[inline(always)]
fn key(owner: u32, name: TextId) -> u64 {
    u64::from(owner) << 32 | u64::from(name.0)
}

fn native_owner(layout: LayoutId) -> u32 {
    Tag::ALL.len() as u32 + layout.0
}

impl Members {
    /// `texts` are the strings for the names.
    pub fn new(tables: &Tables, texts: &[Text]) -> Members {
        let text_ids = tables.texts.iter().enumerate().map(|(index, text)| (text.as_str().into(), TextId::new(index)));
        let keys = tables.layouts.iter().map(|layout| {
            let fields = layout.fields.iter().filter(|_| layout.kind == LayoutKind::Map);
            fields.map(|field| texts[field.name.index()]).map(|text| (text.hash(), text)).collect()
        });
        let mut members = Members {
            text_ids: text_ids.collect(),
            table: MemberTable::new(tables, texts),
            of_host_types: FxHashMap::default(),
            keys: keys.collect(),
            builtins: FxHashMap::default(),
        };
        for (id, row) in builtins::all() {
            match (members.text_id(row.name), row.owner) {
                (Some(name), Owner::Method(tags)) => {
                    members.builtins.extend(tags.iter().map(|tag| (key(tag as u32, name), id)));
                }
                (Some(name), Owner::Native(layout)) => {
                    members.builtins.insert(key(native_owner(layout), name), id);
                }
                _ => {}
            }
        }
        members.add_those_of_host_types(tables);
        members
    }

    fn add_those_of_host_types(&mut self, tables: &Tables) {
        for (index, function) in
            tables.host.functions.iter().enumerate().filter(|(_, function)| function.has_receiver())
        {
            let layout = function.owner.as_ref().and_then(|owner| tables.host_layout(owner));
            let Some((layout, name)) = layout.zip(self.text_id(&function.name)) else { continue };
            let blank = Member::HostField { getter: None, setter: None };
            match (function.kind, self.of_host_types.entry(key(layout.0, name)).or_insert(blank)) {
                (HostKind::Getter, Member::HostField { getter: accessor, .. })
                | (HostKind::Setter, Member::HostField { setter: accessor, .. }) => {
                    *accessor = Some(HostId::new(index))
                }
                (_, member) => *member = Member::HostMethod(HostId::new(index)),
            }
        }
    }

    pub fn text_id(&self, text: &str) -> Option<TextId> {
        self.text_ids.get(text).copied()
    }

    #[inline(always)]
    pub fn of(&self, layout: LayoutId, name: TextId) -> Option<Member> {
        match self.table.find(layout, name) {
            Some(Found::Field(slot)) => Some(Member::Field(slot)),
            Some(Found::Method(function)) => Some(Member::Method(function)),
            None => self.of_host_types.get(&key(layout.0, name)).copied(),
        }
    }

    pub fn names(&self) -> *const Name {
        self.table.names()
    }

    /// The field that a map of this layout has for the key.
    #[inline(always)]
    pub fn slot_of_key(&self, layout: LayoutId, key: Text) -> Option<usize> {
        let hash = key.hash();
        self.keys[layout.index()].iter().position(|own| own.0 == hash && (own.1 == key || own.1.equals(key)))
    }

    /// For a name that a script computed.
    pub fn spelled(&self, layout: LayoutId, name: &str) -> Option<Member> {
        self.of(layout, self.text_id(name).filter(|_| !name.starts_with('<'))?)
    }

    #[inline]
    pub fn builtin(&self, receiver: Value, name: TextId) -> Option<BuiltinId> {
        let find = |owner: u32| self.builtins.get(&key(owner, name)).copied();
        find(receiver.tag() as u32).or_else(|| find(native_owner(receiver.as_object()?.layout())))
    }
}
