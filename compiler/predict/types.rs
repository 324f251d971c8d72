//! Predicted types: a set of tags, and the places where the shared values among them were made.

use crate::ir::{FunctionId, LayoutId, Pc, Tag, Tags};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Beyond this many sites a type stops tracking them.
const MOST_SITES: usize = 64;

/// Tells apart the arrays and maps that different operations make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Origin {
    Op(FunctionId, Pc),
    /// The one value that a built-in always gives, or all that it decodes.
    Builtin(u32),
    UpdateHooks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Site {
    Object(LayoutId),
    Map(LayoutId, Origin),
    Array(Origin),
    Function(FunctionId),
    Class(FunctionId),
}

impl Site {
    pub fn tag(self) -> Tag {
        match self {
            Site::Object(_) => Tag::Object,
            Site::Map(..) => Tag::Map,
            Site::Array(_) => Tag::Array,
            Site::Function(_) => Tag::Function,
            Site::Class(_) => Tag::Class,
        }
    }

    pub fn layout(self) -> Option<LayoutId> {
        match self {
            Site::Object(layout) | Site::Map(layout, _) => Some(layout),
            _ => None,
        }
    }

    pub fn function(self) -> Option<FunctionId> {
        match self {
            Site::Function(function) | Site::Class(function) => Some(function),
            _ => None,
        }
    }
}

/// The set of sites is a number in `Types`, so that a type is cheap to copy and compare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ty {
    pub tags: Tags,
    sites: u32,
}

impl Ty {
    const NO_SITES: u32 = 0;
    const ANY_SITE: u32 = 1;

    /// No value is expected to get here.
    pub const NOTHING: Ty = Ty { tags: Tags::NONE, sites: Ty::NO_SITES };
    pub const UNKNOWN: Ty = Ty { tags: Tags::ANY, sites: Ty::ANY_SITE };

    /// For tags that have no sites.
    pub fn of(tags: impl Into<Tags>) -> Ty {
        Ty { tags: tags.into(), sites: Ty::NO_SITES }
    }

    /// Whether its shared values may come from anywhere.
    pub fn is_open(self) -> bool {
        self.sites == Ty::ANY_SITE
    }
}

#[derive(Clone)]
pub struct Types {
    sets: Vec<Arc<[Site]>>,
    numbers: FxHashMap<Arc<[Site]>, u32>,
    unions: FxHashMap<(u32, u32), u32>,
}

impl Default for Types {
    fn default() -> Types {
        Types { sets: vec![Arc::from([]); 2], numbers: FxHashMap::default(), unions: FxHashMap::default() }
    }
}

impl Types {
    pub fn sites(&self, ty: Ty) -> impl Iterator<Item = Site> + use<> {
        let set = Arc::clone(&self.sets[ty.sites as usize]);
        (0..set.len()).map(move |index| set[index])
    }

    fn number(&mut self, sorted: &[Site]) -> u32 {
        match self.numbers.get(sorted) {
            _ if sorted.is_empty() => Ty::NO_SITES,
            _ if sorted.len() > MOST_SITES => Ty::ANY_SITE,
            Some(number) => *number,
            None => {
                let (set, number) = (Arc::<[Site]>::from(sorted), self.sets.len() as u32);
                self.sets.push(Arc::clone(&set));
                self.numbers.insert(set, number);
                number
            }
        }
    }

    pub fn site(&mut self, site: Site) -> Ty {
        Ty { tags: site.tag().into(), sites: self.number(&[site]) }
    }

    #[inline]
    pub fn join(&mut self, a: Ty, b: Ty) -> Ty {
        let sites = match (a.sites.min(b.sites), a.sites.max(b.sites)) {
            (low, high) if low == high || low == Ty::NO_SITES => high,
            (Ty::ANY_SITE, _) => Ty::ANY_SITE,
            pair => self.union(pair),
        };
        Ty { tags: a.tags | b.tags, sites }
    }

    fn union(&mut self, pair: (u32, u32)) -> u32 {
        if let Some(number) = self.unions.get(&pair) {
            return *number;
        }
        let mut all = [&*self.sets[pair.0 as usize], &*self.sets[pair.1 as usize]].concat();
        all.sort_unstable();
        all.dedup();
        let number = self.number(&all);
        self.unions.insert(pair, number);
        number
    }

    pub fn narrow(&mut self, ty: Ty, tags: Tags) -> Ty {
        if ty.tags.within(tags) { ty } else { self.filter(ty, ty.tags & tags, |site| tags.has(site.tag())) }
    }

    pub fn filter(&mut self, ty: Ty, tags: Tags, keep: impl Fn(Site) -> bool) -> Ty {
        if ty.is_open() && tags.meets(Tags::WITH_LAYOUT | Tags::CALLABLE | Tag::Array) {
            return Ty { tags, ..ty };
        }
        let kept: Vec<Site> = self.sites(ty).filter(|site| keep(*site)).collect();
        Ty { tags, sites: self.number(&kept) }
    }
}
