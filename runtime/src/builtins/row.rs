//! The columns of the table of built-ins.

use super::Arguments;
use crate::guess::wrong_count;
use crate::image::LayoutId;
use crate::tag::{Tag, Tags};
use crate::world::{Outcome, World, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Global,
    /// Such as `math` or `Scene`.
    Library(&'static str),
    /// A method of the values with these tags.
    Method(Tags),
    /// A method of one of the runtime's own layouts.
    Native(LayoutId),
    /// Its name is whole, without the `!`: `q0shell.print`.
    Command,
    /// Only lowered code and the prelude call it.
    Internal,
}

/// What a call does besides giving its result. One that fails has done nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing, so it may be done over.
    None,
    /// Something that no script's variable, field or element shows.
    Outside,
    ChangesArray,
    ChangesMap,
    /// It may hand the thread to the driver. If it returns instead, it did as `Outside`.
    MayUnwind,
    /// It always hands the thread to the driver.
    Unwinds,
}

/// What the result is. The tags that it names are a promise, which specialised code does not check;
/// where the value comes from is only a prediction.
/// "The first" is the first argument, or a method's receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    Tags(Tags),
    /// An int if every argument is one, else a float.
    Number,
    /// The first, or a copy of it.
    First,
    /// An item of the first.
    Item,
    /// A value of the first, or else the last argument.
    ValueOrLast,
    ArrayOf(Tag),
    /// An array of the last argument.
    Filled,
    Keys,
    Values,
    Entity,
    EntityOrNull,
    Entities,
    Canvas,
    /// A map that all scripts share.
    SharedMap,
    /// Anything that JSON can hold.
    Data,
    /// What `notify` sent.
    EventValue,
    /// What a thread's function gave.
    ThreadResult,
    /// What the function that `send` named gave.
    Reply,
    Anything,
}

/// Where prediction expects the arguments to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passes {
    Nothing,
    /// The last becomes an item of the first.
    Item,
    /// The last is called later, without arguments.
    Callback,
    /// The last goes to those who wait for the event.
    EventValue,
    /// They go to the function that the second names.
    Message,
    /// The `state` of the last goes to a script's variables.
    State,
}

/// What the optimiser does in place of the call, when the arguments have the usual types.
#[derive(Clone, Copy, Debug)]
pub enum Intrinsic {
    /// Calls this on floats. With one argument, the second means nothing.
    Math(fn(f64, f64) -> f64),
    Sqrt,
    Abs,
    Min,
    Max,
    Clamp,
    Floor,
    Ceil,
    Round,
    Lerp,
    Div,
    Mod,
    ToInt,
    ToFloat,
    Assert,
    /// Reads a value of this tag at this offset in the world.
    ReadWorld(usize, Tag),
    RangeBound,
    RangeCount,
    NewVector(Tag),
    WithPart,
    Dot,
    Cross,
    Length,
    LengthSquared,
    Distance,
    Normalized,
    VectorLerp,
    Push,
    Pop,
    Last,
    CodeAt,
    MapGet,
    MapHas,
    TextContains,
    TypeOf,
    ToText,
    Character,
    Sign,
    IsNan,
    Clear,
    Strict(super::Strict),
}

type Run = fn(&mut World, &Arguments) -> Outcome;

#[derive(Clone, Copy)]
pub struct Builtin {
    pub owner: Owner,
    pub name: &'static str,
    /// As the manual shows them: `start, end?` or `values...`. A method's receiver is not one.
    pub parameters: &'static str,
    /// How many arguments a call must give.
    pub required: usize,
    /// How many it may give; `None` for any number.
    pub most: Option<usize>,
    /// Read without parentheses, as `time.dt` and `args` are.
    pub is_property: bool,
    /// One of the twelve functions of `math` that can also be named bare.
    pub is_bare: bool,
    pub effect: Effect,
    pub gives: Gives,
    pub passes: Passes,
    pub intrinsic: Option<Intrinsic>,
    pub doc: &'static str,
    pub(super) run: Run,
    /// The group and the position of the row that has its code, if that is linked only when it is used.
    pub(super) stands_for: Option<(u8, u16)>,
}

/// A row that gives null and has no effect, until it says otherwise.
pub(super) const fn row(
    owner: Owner,
    name: &'static str,
    parameters: &'static str,
    doc: &'static str,
    run: Run,
) -> Builtin {
    let letters = parameters.as_bytes();
    let (mut count, mut optional, mut index) = (!letters.is_empty() as usize, 0, 0);
    while index < letters.len() {
        count += (letters[index] == b',') as usize;
        optional += (letters[index] == b'?') as usize;
        index += 1;
    }
    let is_variadic = matches!(letters, [.., b'.']);
    Builtin {
        owner,
        name,
        parameters,
        required: count - optional - is_variadic as usize,
        most: if is_variadic { None } else { Some(count) },
        is_property: false,
        is_bare: false,
        effect: Effect::None,
        gives: Gives::Tags(Tags::of(&[Tag::Null])),
        passes: Passes::Nothing,
        intrinsic: None,
        doc,
        run,
        stands_for: None,
    }
}

impl Builtin {
    pub(super) const fn gives(self, gives: Gives) -> Builtin {
        Builtin { gives, ..self }
    }

    pub(super) const fn gives_a(self, tag: Tag) -> Builtin {
        self.gives(Gives::Tags(Tags::of(&[tag])))
    }

    pub(super) const fn effect(self, effect: Effect) -> Builtin {
        Builtin { effect, ..self }
    }

    pub(super) const fn passes(self, passes: Passes) -> Builtin {
        Builtin { passes, ..self }
    }

    pub(super) const fn inline(self, intrinsic: Intrinsic) -> Builtin {
        Builtin { intrinsic: Some(intrinsic), ..self }
    }

    pub(super) const fn property(self) -> Builtin {
        Builtin { is_property: true, ..self }
    }

    pub(super) const fn bare(self) -> Builtin {
        Builtin { is_bare: true, ..self }
    }

    pub fn is_method(&self) -> bool {
        matches!(self.owner, Owner::Method(_) | Owner::Native(_))
    }

    pub fn accepts_count(&self, count: usize) -> bool {
        count >= self.required && self.most.is_none_or(|most| count <= most)
    }

    /// As a script writes it.
    pub fn full_name(&self) -> String {
        match self.owner {
            Owner::Library(library) if !self.is_bare => format!("{library}.{}", self.name),
            Owner::Command => format!("{}!", self.name),
            _ => self.name.to_owned(),
        }
    }

    #[inline]
    pub(crate) fn check_count(&self, count: usize) -> Outcome<()> {
        match self.accepts_count(count) {
            true => Ok(()),
            false => fail!("{}", wrong_count(&self.full_name(), self.required, self.most, count)),
        }
    }
}
