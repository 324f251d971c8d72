//! The types that operators and type checks give.

use super::{Origin, Prediction, Site, Ty};
use crate::ir::{Arithmetic, Program, Tag, Tags, TypeId};

/// None if the operation fails.
fn result_tag(op: Arithmetic, left: Tag, right: Tag) -> Option<Tag> {
    use Arithmetic::{Add, Divide, Multiply, Subtract};
    use Tag::{Array, Float, Int, Text, Vec2, Vec3};
    match (op, left, right) {
        (Divide, Int, Int) => Some(Float),
        (_, Int, Int) => Some(Int),
        (_, Int | Float, Int | Float) if !op.is_bitwise() => Some(Float),
        (Add, Text, _) | (Add, _, Text) => Some(Text),
        (Add, Array, Array) => Some(Array),
        (Add | Subtract | Multiply, Vec2, Vec2) | (Add | Subtract | Multiply, Vec3, Vec3) => Some(left),
        (Multiply | Divide, Vec2 | Vec3, Int | Float) => Some(left),
        (Multiply, Int | Float, Vec2 | Vec3) => Some(right),
        _ => None,
    }
}

pub fn arithmetic_result(op: Arithmetic, left: Tags, right: Tags) -> Tags {
    let results = left.iter().flat_map(|a| right.iter().filter_map(move |b| result_tag(op, a, b)));
    results.fold(Tags::NONE, |tags, tag| tags | tag)
}

impl Prediction {
    pub fn arithmetic(&mut self, op: Arithmetic, left: Ty, right: Ty, origin: Origin) -> Ty {
        let tags = arithmetic_result(op, left.tags, right.tags);
        let array = if tags.has(Tag::Array) { self.types.site(Site::Array(origin)) } else { Ty::NOTHING };
        self.types.join(Ty::of(tags), array)
    }

    /// What is left of a type after it has passed a typed variable's check.
    pub fn coerced(&mut self, program: &Program, ty: Ty, rule: TypeId) -> Ty {
        let rule = &program.tables.types[rule.index()];
        let converted = if ty.tags.meets(Tags::NUMBER - rule.tags) { rule.tags & Tags::NUMBER } else { Tags::NONE };
        let admits = |site: Site| match (site, &rule.layouts) {
            (Site::Object(layout), Some(layouts)) => layouts.contains(&layout),
            _ => rule.tags.has(site.tag()),
        };
        match &rule.layouts {
            // The annotation says more than the flow does.
            Some(layouts) if ty.is_open() => layouts.iter().fold(Ty::of(rule.tags), |all, layout| {
                let instance = self.types.site(Site::Object(*layout));
                self.types.join(all, instance)
            }),
            _ => self.types.filter(ty, ty.tags & rule.tags | converted, admits),
        }
    }
}
