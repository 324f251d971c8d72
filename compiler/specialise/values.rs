//! Abstract values, and the forms that they take in machine registers.

use super::{Flow, Pass};
use crate::ir::{Tag, Tags};
use crate::plan::explain::Subject;
use crate::predict::Ty;
use crate::ssa::{Binary, IntCC, Type, Unary, V, Words};

/// The lanes that hold a vector's x, y and z.
pub const LANES: [u8; 3] = [2, 3, 1];
const UPPER_HALF: i64 = -1 << 32;

/// A script value as the specialiser holds it.
///
/// With a single tag, the payload may be unboxed: a `Bool`, an `F64`, or a `Vector`, whose head is
/// then just the tag. Otherwise both are the `Int` words that memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Val {
    pub head: V,
    pub payload: V,
    pub tags: Tags,
    pub ty: Ty,
}

impl Val {
    pub fn is(self, tag: Tag) -> bool {
        self.tags == tag.into()
    }

    /// The tags that it probably has.
    pub fn expected(self) -> Tags {
        if self.tags.meets(self.ty.tags) { self.tags & self.ty.tags } else { self.tags }
    }

    /// Whether the prediction says anything that a guard should hold it to.
    pub fn is_predicted(self) -> bool {
        !Tags::ANY.within(self.expected())
    }

    pub fn is_same(self, other: Val) -> bool {
        (self.head, self.payload) == (other.head, other.payload)
    }
}

/// How a value crosses a call or a meeting of paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Unboxed(Tag),
    Words,
}

impl Form {
    pub fn of(tags: Tags) -> Form {
        tags.only().map_or(Form::Words, Form::Unboxed)
    }

    pub fn types(self) -> &'static [Type] {
        match self {
            Form::Unboxed(Tag::Null | Tag::Unset) => &[],
            Form::Unboxed(Tag::Bool) => &[Type::Bool],
            Form::Unboxed(Tag::Float) => &[Type::F64],
            Form::Unboxed(Tag::Vec2 | Tag::Vec3) => &[Type::Vector],
            Form::Words | Form::Unboxed(Tag::Function | Tag::Class) => &[Type::Int, Type::Int],
            Form::Unboxed(_) => &[Type::Int],
        }
    }
}

impl Pass<'_> {
    pub(super) fn tagged(&mut self, tag: Tag, payload: V) -> Val {
        Val { head: self.builder.tag(tag), payload, tags: tag.into(), ty: Ty::of(tag) }
    }

    pub(super) fn null(&mut self) -> Val {
        let zero = self.builder.int(0);
        self.tagged(Tag::Null, zero)
    }

    pub(super) fn unset(&mut self) -> Val {
        let zero = self.builder.int(0);
        self.tagged(Tag::Unset, zero)
    }

    pub(super) fn give_a(&mut self, tag: Tag, payload: V) -> Flow {
        let result = self.tagged(tag, payload);
        self.give(result)
    }

    /// The value with all that guards and branches have shown about it.
    pub(super) fn refined(&mut self, mut val: Val) -> Val {
        if val.tags.only().is_none() {
            let narrowed = match self.builder.as_int(val.head) {
                Some(head) => Some(Tag::ALL[usize::from(head as u8)].into()),
                None => self.builder.holding_here(self.narrowed.get(&val.head)),
            };
            // Tags that contradict each other are on a path that is never taken.
            val.tags =
                narrowed.filter(|narrowed| val.tags.meets(*narrowed)).map_or(val.tags, |narrowed| val.tags & narrowed);
        }
        match val.tags.only() {
            Some(Tag::Null) => Val { ty: val.ty, ..self.null() },
            Some(tag) if !tag.is_wide() => Val { head: self.builder.tag(tag), ..val },
            _ => Val { head: self.builder.resolve(val.head), ..val },
        }
    }

    /// Records that the value has one of these tags, from the current block on.
    pub(super) fn narrow(&mut self, val: Val, tags: Tags) -> Val {
        let tags = self.refined(val).tags & tags;
        if self.builder.bits(val.head).is_none() && !tags.is_empty() {
            self.narrowed.entry(val.head).or_default().push((self.builder.current, tags));
        }
        self.refined(val)
    }

    pub(super) fn has_tags(&mut self, val: Val, tags: impl Into<Tags>) -> V {
        let val = self.refined(val);
        self.builder.has_tags(val.head, val.tags, tags.into())
    }

    pub(super) fn require(&mut self, val: Val, tags: impl Into<Tags>) -> Flow<Val> {
        let tags = tags.into();
        let holds = self.has_tags(val, tags);
        self.tally_tag(Subject::Value, tags, val.head);
        self.guard(holds)?;
        Ok(self.narrow(val, tags))
    }

    /// Guards a prediction, unless it is empty or contradicts what is proven.
    pub(super) fn expect(&mut self, val: Val, tags: Tags) -> Flow<Val> {
        if self.refined(val).tags.meets(tags) { self.require(val, tags) } else { Ok(self.refined(val)) }
    }

    /// Unboxes a value that is predicted to have one tag, and checks that no argument was left out.
    pub(super) fn settled(&mut self, val: Val) -> Flow<Val> {
        let val = self.refined(val);
        if val.expected().only().is_some() { self.require(val, val.expected()) } else { Ok(val) }
    }

    pub(super) fn payload_word(&mut self, val: Val) -> V {
        match self.builder.ty(val.payload) {
            Type::Bool => self.builder.convert(Type::Int, val.payload),
            Type::Vector => self.builder.unary(Unary::Half(1), Type::Int, val.payload),
            _ => self.builder.reinterpret(Type::Int, val.payload),
        }
    }

    pub(super) fn words(&mut self, val: Val) -> Words {
        let head = if val.is(Tag::Vec3) && self.builder.ty(val.payload) == Type::Vector {
            let low = self.builder.unary(Unary::Half(0), Type::Int, val.payload);
            let z = self.builder.with_int(Binary::And, low, UPPER_HALF);
            self.builder.with_int(Binary::Or, z, Tag::Vec3 as i64)
        } else {
            val.head
        };
        [head, self.payload_word(val)]
    }

    /// As `words`, but a float stays where it is: a store takes it from either kind of register.
    pub(super) fn stored_words(&mut self, val: Val) -> Words {
        if self.builder.ty(val.payload) == Type::F64 { [val.head, val.payload] } else { self.words(val) }
    }

    /// The head without its tag.
    pub(super) fn upper_half(&mut self, val: Val) -> V {
        let [head, _] = self.words(val);
        if val.tags.meets(Tags::WIDE) {
            self.builder.with_int(Binary::And, head, UPPER_HALF)
        } else {
            self.builder.int(0)
        }
    }

    pub(super) fn as_bool(&mut self, val: Val) -> V {
        match self.builder.ty(val.payload) {
            Type::Bool => val.payload,
            _ => self.builder.compare_int(IntCC::NotEqual, val.payload, 0),
        }
    }

    /// The value is an int or a float.
    pub(super) fn as_number(&mut self, val: Val, ty: Type) -> V {
        let val = self.refined(val);
        let from_int = val.tags.has(Tag::Int).then(|| self.builder.convert(ty, val.payload));
        let from_float = val.tags.has(Tag::Float).then(|| {
            let float = self.builder.reinterpret(Type::F64, val.payload);
            self.builder.convert(ty, float)
        });
        match (from_int, from_float) {
            (Some(from_int), Some(from_float)) => {
                let is_float = self.has_tags(val, Tag::Float);
                self.builder.select(is_float, from_float, from_int)
            }
            _ => from_int.or(from_float).expect("the value is a number"),
        }
    }

    pub(super) fn as_vector(&mut self, val: Val) -> V {
        if self.builder.ty(val.payload) == Type::Vector {
            return val.payload;
        }
        // Left in its lane, the tag would be a denormal float, which is slow on some processors.
        let low = self.upper_half(val);
        match (self.builder.bits(low), self.builder.bits(val.payload)) {
            (Some(low), Some(high)) => self.builder.constant(Type::Vector, low | high << 64),
            _ => self.builder.pack(low, val.payload),
        }
    }

    /// The value has tags that the form can hold.
    pub(super) fn parts(&mut self, val: Val, form: Form) -> Vec<V> {
        match form.types() {
            [] => Vec::new(),
            [Type::Bool] => vec![self.as_bool(val)],
            [Type::F64] => vec![self.builder.reinterpret(Type::F64, val.payload)],
            [Type::Vector] => vec![self.as_vector(val)],
            [_] => vec![val.payload],
            _ => self.words(val).to_vec(),
        }
    }

    /// `tags` are those of a value in `Form::Words`.
    pub(super) fn assemble(&mut self, form: Form, parts: &[V], tags: Tags, ty: Ty) -> Val {
        match (form, parts) {
            (Form::Unboxed(tag), &[head, payload]) => Val { head, payload, tags: tag.into(), ty },
            (Form::Unboxed(tag), _) => {
                let payload = parts.first().copied().unwrap_or_else(|| self.builder.int(0));
                Val { ty, ..self.tagged(tag, payload) }
            }
            (Form::Words, _) => Val { head: parts[0], payload: parts[1], tags, ty },
        }
    }

    /// An int, or a float with a whole value, as an int.
    pub(super) fn as_whole(&mut self, val: Val) -> Flow<V> {
        let val = self.refined(val);
        let expected = val.expected() & Tags::NUMBER;
        if expected != Tag::Float.into() && !(expected == Tags::NUMBER && val.is_predicted()) {
            return Ok(self.require(val, Tag::Int)?.payload);
        }
        let val = self.require(val, expected)?;
        let float = self.as_number(val, Type::F64);
        let whole = self.builder.unary(Unary::Truncate, Type::F64, float);
        let is_whole = self.builder.compare_floats(crate::ssa::FloatCC::Equal, whole, float);
        self.guard(is_whole)?;
        let (from_float, is_float) = (self.whole_float_to_int(float)?, self.has_tags(val, Tag::Float));
        let from_int = self.payload_word(val);
        Ok(self.builder.select(is_float, from_float, from_int))
    }

    /// Leaves the rare floats at the very ends of the ints to generic code.
    pub(super) fn whole_float_to_int(&mut self, float: V) -> Flow<V> {
        let (size, limit) = (self.builder.unary(Unary::Abs, Type::F64, float), self.builder.float(i64::MAX as f64));
        let fits = self.builder.compare_floats(crate::ssa::FloatCC::LessThan, size, limit);
        self.guard(fits)?;
        Ok(self.builder.convert(Type::Int, float))
    }
}
