//! The operations of languages that are stricter than Cog: numbers have 32 bits, only numbers are
//! true or false, arrays are values, and a missing field or element is null.
//!
//! Prediction and the specialiser know the usual cases, as they are described here. Every other
//! case, and every error, belongs to the row.
//!
//! An array that is a value is an `Array` while its keys are 0 to n-1, and otherwise a map with the
//! layout `KEYED_ARRAY`. It is marked as shared once two places may hold it, and a store into a
//! marked one makes a copy. So a store gives the array that its place must hold from then on.

use crate::operator::{Arithmetic, Comparison};
use crate::tag::Tags;

/// The range of an array's int keys.
pub const INT_KEYS: std::ops::RangeInclusive<i64> = -8_290_304..=8_388_607;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strict {
    /// Ints wrap at 32 bits, and floats are rounded to 32. `/` gives a float. A zero divisor fails.
    Arithmetic(Arithmetic),
    /// As `/`, but two ints give an int.
    Quotient,
    /// Adds two ints.
    Step,
    /// Gives a bool. Ints and strings are equal by content. `<=` is "not `>`".
    Compare(Comparison),
    /// Whether a number is not zero.
    IsNonzero,
    /// Whether a value is not null. An object is left to the row.
    IsPresent,
    /// A bool as 0 or 1.
    BoolToInt,
    /// Cuts a number toward zero.
    ToInt,
    /// These take numbers, and give a 32-bit float.
    Abs,
    Min,
    Max,
    Floor,
    Ceil,
    Sqrt,
    Vector,
    /// Gives its argument, which must have one of these tags.
    Admits(Tags),
    /// The map at this offset in the world.
    Global(usize),

    Size,
    /// Takes a container and a key. The element is expected to be there.
    Element,
    ElementOrNull,
    /// As `ElementOrNull`, on the way to a store: null has no elements, and those of a shared array are shared.
    ElementToChange,
    /// Takes an array or null, a key and a value.
    Store,
    Remove,
    /// Marks its argument, if that is an array.
    Share,
    /// Takes an object and a constant name. The field is expected to be there.
    Field,
    FieldOrNull,
    SetField,

    // The rest only guide prediction.
    /// Probably gives one of these tags.
    Likely(Tags),
    /// Probably gives an array whose items have these tags.
    ArrayOf(Tags),
    /// Probably gives a value like its first argument.
    Alike,
    /// Calls the first argument with the others, on a new thread.
    Spawn,
    /// The arguments after the second go to those who wait.
    Send,
    /// What is sent becomes the items of the third argument.
    Receive,
}
