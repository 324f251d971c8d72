//! What a name after a dot means on each layout and each tag.

use crate::builtins::{self, BuiltinId, Owner};
use crate::declarations::{HostId, HostKind};
use crate::heap::Value;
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
    of_layouts: FxHashMap<u64, Member>,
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
    pub fn new(tables: &Tables) -> Members {
        let texts = tables.texts.iter().enumerate().map(|(index, text)| (text.as_str().into(), TextId::new(index)));
        let mut members =
            Members { text_ids: texts.collect(), of_layouts: Default::default(), builtins: Default::default() };
        for (id, layout) in (0..).zip(&tables.layouts) {
            if !matches!(layout.kind, LayoutKind::Captures | LayoutKind::Cell) {
                let methods = layout.methods.iter().map(|(name, function)| (*name, Member::Method(*function)));
                let fields = (0..).zip(&layout.fields).map(|(slot, field)| (field.name, Member::Field(slot)));
                members.of_layouts.extend(methods.chain(fields).map(|(name, member)| (key(id, name), member)));
            }
        }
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
            match (function.kind, self.of_layouts.entry(key(layout.0, name)).or_insert(blank)) {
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
        self.of_layouts.get(&key(layout.0, name)).copied()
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
