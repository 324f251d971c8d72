//! Finds a program's texts and constants by their content, so that equal ones get one id.

use super::{Constant, ConstantId, Tables, Tag, TextId};
use rustc_hash::FxHashMap;

/// It must be used only with the tables that it was made of.
pub struct Interned {
    texts: FxHashMap<Box<str>, TextId>,
    constants: FxHashMap<ConstantKey, ConstantId>,
}

impl Interned {
    pub fn of(tables: &Tables) -> Interned {
        Interned {
            texts: tables.texts.iter().map(|text| text.as_str().into()).zip((0..).map(TextId)).collect(),
            constants: tables.constants.iter().map(|constant| (*constant).into()).zip((0..).map(ConstantId)).collect(),
        }
    }

    pub fn find_text(&self, text: &str) -> Option<TextId> {
        self.texts.get(text).copied()
    }

    /// Adds it to the tables if it is new.
    pub fn text(&mut self, tables: &mut Tables, text: &str) -> TextId {
        self.find_text(text).unwrap_or_else(|| {
            let id = TextId::new(tables.texts.len());
            tables.texts.push(text.to_owned());
            self.texts.insert(text.into(), id);
            id
        })
    }

    /// Adds it to the tables if it is new.
    pub fn constant(&mut self, tables: &mut Tables, constant: Constant) -> ConstantId {
        *self.constants.entry(constant.into()).or_insert_with(|| {
            tables.constants.push(constant);
            ConstantId::new(tables.constants.len() - 1)
        })
    }
}

/// Equal just when the constants are. Floats go by their bits: `0.0` and `-0.0` are two constants, and `nan` is one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ConstantKey(Tag, [u32; 3]);

impl From<Constant> for ConstantKey {
    fn from(constant: Constant) -> ConstantKey {
        let halves = |bits: u64| [bits as u32, (bits >> 32) as u32, 0];
        let bits = match constant {
            Constant::Null | Constant::Unset => [0; 3],
            Constant::Bool(value) => halves(value.into()),
            Constant::Int(value) => halves(value as u64),
            Constant::Float(value) => halves(value.to_bits()),
            Constant::Vec2([x, y]) => [x, y, 0.0].map(f32::to_bits),
            Constant::Vec3(parts) => parts.map(f32::to_bits),
            Constant::Text(text) => halves(text.0.into()),
        };
        ConstantKey(constant.tag(), bits)
    }
}
