//! How a message names code: by the fingerprint of its unit, and its key there.
//!
//! The numbers of functions and layouts will not do, since they depend on what else a world has loaded.

use super::{Decoder, Encoder, Form, Refusal, Writer, ensure};
use crate::image::{FunctionId, LayoutId, LayoutKind, Outline, Survey, UnitId};
use crate::ops::clipped;
use crate::world::World;
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

/// What is looked up in a program when values cross. It lasts until the world's program changes.
pub struct Catalogue {
    pub survey: Survey,
    pub outline: Arc<Outline>,
    /// As a save holds it.
    pub outline_bytes: OnceLock<Vec<u8>>,
    /// By `index_key`.
    functions: FxHashMap<u64, usize>,
    layouts: FxHashMap<u64, usize>,
    /// By a digest of their keys.
    maps: FxHashMap<u64, usize>,
}

/// Keys are digests already.
fn index_key(unit: Option<UnitId>, key: u64) -> u64 {
    key.wrapping_add(unit.map_or(0, |unit| u64::from(unit.0 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15)))
}

fn digest_of_keys<'a>(keys: impl Iterator<Item = &'a str>) -> u64 {
    keys.fold(0, |digest, key| digest.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ u64::from(crate::abi::text_hash(key)))
}

impl World {
    pub(crate) fn catalogue(&mut self) -> Arc<Catalogue> {
        if let Some(known) = self.catalogue.as_ref().filter(|known| Arc::ptr_eq(&known.outline, &self.image.outline)) {
            return Arc::clone(known);
        }
        let survey = self.image.survey.clone().or_else(|| self.machine.compiler().survey()).unwrap_or_default();
        let (outline, tables) = (Arc::clone(&self.image.outline), &self.image.tables);
        let (mut functions, mut layouts, mut maps) = <(FxHashMap<_, _>, FxHashMap<_, _>, FxHashMap<_, _>)>::default();
        for (index, function) in outline.functions.iter().enumerate().filter(|(_, function)| !function.is_left_over) {
            functions.insert(index_key(function.unit, function.key), index);
        }
        for (index, (layout, fields)) in outline.layouts.iter().zip(&tables.layouts).enumerate().rev() {
            match layout.kind {
                _ if layout.is_left_over => None,
                LayoutKind::Map => {
                    maps.insert(digest_of_keys(fields.fields.iter().map(|key| tables.text(key.name))), index)
                }
                _ => layouts.insert(index_key(layout.unit, layout.key), index),
            };
        }
        Arc::clone(self.catalogue.insert(Arc::new(Catalogue {
            survey,
            outline,
            outline_bytes: OnceLock::new(),
            functions,
            layouts,
            maps,
        })))
    }
}

/// Numbers things in the order that they are first met.
#[derive(Default)]
pub struct Met {
    pub order: Vec<usize>,
    /// For each thing, its number plus one, or zero.
    numbers: Vec<usize>,
}

impl Met {
    pub fn has(&self, thing: usize) -> bool {
        self.numbers.get(thing).is_some_and(|number| *number != 0)
    }

    pub fn number(&mut self, thing: usize) -> usize {
        self.numbers.resize(self.numbers.len().max(thing + 1), 0);
        if self.numbers[thing] == 0 {
            self.order.push(thing);
            self.numbers[thing] = self.order.len();
        }
        self.numbers[thing] - 1
    }
}

/// The code that a message names.
#[derive(Default)]
pub struct Mentions {
    pub layouts: Met,
    pub functions: Met,
    pub has_state: bool,
}

/// The kinds of layout.
const MAP: u8 = 0;
const NAMED: u8 = 1;
const KEYED_ARRAY: u8 = 2;

const OTHER_CODE: &str = "the message holds code, and is from a script with another fingerprint";

impl Encoder<'_> {
    /// The tables that go before the values. `own` is the unit of the script that is sending.
    pub fn names(&mut self, own: Option<UnitId>) -> Writer {
        let (catalogue, mut names, mut units) = (self.world.catalogue(), Writer::default(), Met::default());
        own.filter(|_| self.mentions.has_state).inspect(|own| _ = units.number(own.index()));
        let mut write_key = |names: &mut Writer, unit: Option<UnitId>, key: u64| {
            // Whatever code there is, the two scripts must be the same.
            own.inspect(|own| _ = units.number(own.index()));
            names.count(unit.map_or(0, |unit| units.number(unit.index()) + 1));
            names.word(key);
        };
        let (tables, outline) = (&self.world.image.tables, &catalogue.outline);
        names.count(self.mentions.layouts.order.len());
        for &index in &self.mentions.layouts.order {
            let layout = &tables.layouts[index];
            if index == LayoutId::KEYED_ARRAY.index() {
                names.byte(KEYED_ARRAY);
            } else if layout.kind == LayoutKind::Map {
                names.byte(MAP);
                names.count(layout.fields.len());
                layout.fields.iter().for_each(|field| names.text(tables.text(field.name)));
            } else {
                names.byte(NAMED);
                write_key(&mut names, outline.layouts[index].unit, outline.layouts[index].key);
            }
        }
        names.count(self.mentions.functions.order.len());
        for function in self.mentions.functions.order.iter().map(|index| &outline.functions[*index]) {
            write_key(&mut names, function.unit, function.key);
        }
        let mut all = Writer::default();
        all.count(units.order.len());
        for index in units.order {
            all.text(if own == Some(UnitId::new(index)) { "" } else { &tables.units[index].name });
            all.0.extend_from_slice(&catalogue.survey.fingerprints[index]);
        }
        all.0.append(&mut names.0);
        all
    }
}

impl Decoder<'_> {
    /// Gives whether there is any code. `own` is the unit of the script that is receiving.
    pub fn read_names(&mut self, own: Option<UnitId>) -> Result<bool, Refusal> {
        let (catalogue, mut units) = (self.world.catalogue(), vec![None]);
        for _ in 0..self.input.count()? {
            units.push(Some(self.unit(&catalogue, own.filter(|_| units.len() == 1))?));
            ensure(units.len() <= catalogue.outline.units.len() + 1, "it names a script twice")?;
        }
        let has_units = units.len() > 1 || own.is_none();
        let find = |this: &mut Self, index: &FxHashMap<u64, usize>| {
            let key = index_key(units[this.input.below(units.len())?], this.input.word()?);
            index
                .get(&key)
                .copied()
                .filter(|_| has_units)
                .ok_or(Refusal::Corrupt("it names code that the script does not have"))
        };
        for _ in 0..self.input.count()? {
            let form = match self.input.byte()? {
                NAMED => find(self, &catalogue.layouts).map(|index| self.form_of(LayoutId::new(index)))?,
                MAP => self.form_of_map(&catalogue)?,
                KEYED_ARRAY => self.form_of(LayoutId::KEYED_ARRAY),
                _ => return Err(Refusal::Corrupt("a layout is of no known kind")),
            };
            self.forms.push(form);
            ensure(self.forms.len() <= u16::MAX.into(), "it names more layouts than a program can have")?;
        }
        for _ in 0..self.input.count()? {
            let function = FunctionId::new(find(self, &catalogue.functions)?);
            self.functions.push((function, self.world.image.function(function).signature.kind));
        }
        Ok(has_units)
    }

    fn unit(&mut self, catalogue: &Catalogue, must_be: Option<UnitId>) -> Result<UnitId, Refusal> {
        let (name, fingerprint) = (self.input.text()?, self.input.array()?);
        let is_it = |unit: &UnitId| catalogue.survey.fingerprints[unit.index()] == fingerprint;
        if let Some(own) = must_be {
            return Some(own).filter(is_it).ok_or_else(|| Refusal::Other(OTHER_CODE.into()));
        }
        let units = &catalogue.outline.units;
        let mut same =
            (0..units.len()).rev().map(UnitId::new).filter(|unit| is_it(unit) && !units[unit.index()].is_left_over);
        same.clone().find(|unit| units[unit.index()].name == name).or_else(|| same.next()).ok_or_else(|| {
            let name = clipped(name, 60);
            Refusal::of(format_args!(
                "the code of '{name}' is needed, and is not loaded here with the same fingerprint"
            ))
        })
    }

    fn form_of(&self, layout: LayoutId) -> Form {
        let known = self.world.image.tables.layout(layout);
        Form { layout, kind: known.kind, fields: known.fields.len(), keys: Vec::new() }
    }

    /// A map gets the layout of the literal with its keys if there is one, since specialised code expects that.
    fn form_of_map(&mut self, catalogue: &Catalogue) -> Result<Form, Refusal> {
        let (count, tables) = (self.input.count()?, &self.world.image.tables);
        let mut keys = Vec::new();
        for _ in 0..count {
            keys.push(self.world.heap.new_text(self.input.text()?)?);
            self.world.heap.check_room(1)?;
        }
        let spelled = || keys.iter().map(|key| key.as_str());
        let has_them =
            |index: &usize| tables.layouts[*index].fields.iter().map(|key| tables.text(key.name)).eq(spelled());
        Ok(match catalogue.maps.get(&digest_of_keys(spelled())).copied().filter(has_them) {
            Some(index) => self.form_of(LayoutId::new(index)),
            None => Form { layout: LayoutId::EMPTY_MAP, kind: LayoutKind::Map, fields: count, keys },
        })
    }
}
