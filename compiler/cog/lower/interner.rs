//! Fills the program's tables, giving equal entries one id.

use crate::cog::check::tree::Literal;
use crate::ir::{Constant, ConstantId, Field, Interned, Layout, LayoutId, LayoutKind, Tables, TextId};
use rustc_hash::FxHashMap;

pub struct Interner {
    pub tables: Tables,
    interned: Interned,
    map_layouts: FxHashMap<Vec<TextId>, LayoutId>,
}

impl Default for Interner {
    fn default() -> Interner {
        let tables = Tables::default();
        let map_layouts = [(Vec::new(), LayoutId::EMPTY_MAP)].into_iter().collect();
        Interner { interned: Interned::of(&tables), tables, map_layouts }
    }
}

impl Interner {
    pub fn text(&mut self, text: &str) -> TextId {
        self.interned.text(&mut self.tables, text)
    }

    fn constant_of(&mut self, literal: &Literal) -> Constant {
        match literal {
            Literal::Scalar(constant) => *constant,
            Literal::Text(text) => Constant::Text(self.text(text)),
        }
    }

    pub fn constant(&mut self, literal: &Literal) -> ConstantId {
        let constant = self.constant_of(literal);
        self.interned.constant(&mut self.tables, constant)
    }

    /// Lays the constants side by side, and gives the first.
    pub fn constant_run(&mut self, literals: &[Literal]) -> ConstantId {
        let first = ConstantId::new(self.tables.constants.len());
        for literal in literals {
            let constant = self.constant_of(literal);
            self.tables.constants.push(constant);
        }
        first
    }

    pub fn new_layout(&mut self, name: &str, kind: LayoutKind, fields: impl IntoIterator<Item = TextId>) -> LayoutId {
        let fields = fields.into_iter().map(Field::plain).collect();
        self.tables.layouts.push(Layout { name: name.to_owned(), kind, fields, methods: Vec::new() });
        LayoutId::new(self.tables.layouts.len() - 1)
    }

    pub fn map_layout(&mut self, keys: Vec<TextId>) -> LayoutId {
        if let Some(layout) = self.map_layouts.get(&keys) {
            return *layout;
        }
        let layout = self.new_layout("map", LayoutKind::Map, keys.iter().copied());
        self.map_layouts.insert(keys, layout);
        layout
    }
}
