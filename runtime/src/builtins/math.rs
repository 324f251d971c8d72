//! The `math` library. Everything comes from `libm`, so that results are the same on every platform.

use super::row::row;
use super::{Arguments, Builtin, Effect, Gives, Intrinsic, Owner};
use crate::heap::Value;
use crate::number::truncated;
use crate::tag::Tag;
use crate::world::{Outcome, World, fail};

const MATH: Owner = Owner::Library("math");

pub(super) const fn on_floats(
    name: &'static str,
    parameters: &'static str,
    doc: &'static str,
    function: fn(f64, f64) -> f64,
) -> Builtin {
    let run = |world: &mut World, arguments: &Arguments| {
        let Some(Intrinsic::Math(function)) = arguments.row.intrinsic else { return Ok(Value::NULL) };
        let first = arguments.number(world, 0)?;
        Ok(function(first, arguments.number(world, arguments.row.required - 1)?).into())
    };
    row(MATH, name, parameters, doc, run).gives_a(Tag::Float).inline(Intrinsic::Math(function))
}

pub(super) const ROWS: &[Builtin] = &[
    on_floats("sin", "x", "The sine of an angle in radians.", |x, _| libm::sin(x)).bare(),
    on_floats("cos", "x", "The cosine of an angle in radians.", |x, _| libm::cos(x)).bare(),
    on_floats("tan", "x", "The tangent of an angle in radians.", |x, _| libm::tan(x)).bare(),
    row(MATH, "sqrt", "x", "The square root, or `nan` below 0.", |world, arguments| {
        Ok(arguments.number(world, 0)?.sqrt().into())
    })
    .gives_a(Tag::Float)
    .inline(Intrinsic::Sqrt)
    .bare(),
    row(MATH, "lerp", "a, b, t", "`a + (b - a) * t`, as a float.", |world, arguments| {
        let (a, b) = (arguments.number(world, 0)?, arguments.number(world, 1)?);
        Ok((a + (b - a) * arguments.number(world, 2)?).into())
    })
    .gives_a(Tag::Float)
    .inline(Intrinsic::Lerp)
    .bare(),
    row(MATH, "abs", "x", "The number without its sign.", |world, arguments| match arguments.at(0).as_int() {
        Some(int) => Ok(int.wrapping_abs().into()),
        None => Ok(arguments.number(world, 0)?.abs().into()),
    })
    .gives(Gives::Number)
    .inline(Intrinsic::Abs)
    .bare(),
    row(MATH, "min", "a, b", "The smaller number.", |world, arguments| pick(world, arguments, i64::min, least))
        .gives(Gives::Number)
        .inline(Intrinsic::Min)
        .bare(),
    row(MATH, "max", "a, b", "The larger number.", |world, arguments| pick(world, arguments, i64::max, greatest))
        .gives(Gives::Number)
        .inline(Intrinsic::Max)
        .bare(),
    row(MATH, "clamp", "x, lo, hi", "`x`, kept from `lo` to `hi`. An error unless `lo <= hi`.", clamp)
        .gives(Gives::Number)
        .inline(Intrinsic::Clamp)
        .bare(),
    row(MATH, "floor", "x", "The nearest int that is not larger.", |world, arguments| {
        to_int(world, arguments, libm::floor)
    })
    .gives_a(Tag::Int)
    .inline(Intrinsic::Floor)
    .bare(),
    row(MATH, "ceil", "x", "The nearest int that is not smaller.", |world, arguments| {
        to_int(world, arguments, libm::ceil)
    })
    .gives_a(Tag::Int)
    .inline(Intrinsic::Ceil)
    .bare(),
    row(MATH, "round", "x", "The nearest int. Halves go away from zero.", |world, arguments| {
        to_int(world, arguments, libm::round)
    })
    .gives_a(Tag::Int)
    .inline(Intrinsic::Round)
    .bare(),
    on_floats("asin", "x", "The angle whose sine is `x`.", |x, _| libm::asin(x)),
    on_floats("acos", "x", "The angle whose cosine is `x`.", |x, _| libm::acos(x)),
    on_floats("atan", "x", "The angle whose tangent is `x`.", |x, _| libm::atan(x)),
    on_floats("atan2", "y, x", "The angle of the point (`x`, `y`).", libm::atan2),
    on_floats("pow", "base, exponent", "`base` raised to `exponent`, as a float.", libm::pow),
    on_floats("exp", "x", "e raised to `x`.", |x, _| libm::exp(x)),
    on_floats("log", "x", "The natural logarithm.", |x, _| libm::log(x)),
    row(MATH, "sign", "x", "The int -1, 0 or 1. An error for `nan`.", |world, arguments| {
        let order = arguments.read(world, 0, "a number", |x| x.as_number()?.partial_cmp(&0.0))?;
        Ok((order as i64).into())
    })
    .gives_a(Tag::Int)
    .inline(Intrinsic::Sign),
    row(MATH, "div", "a, b", "Divides ints, cutting toward zero. An error if `b` is 0.", |world, arguments| {
        match (arguments.whole(world, 0)?, arguments.whole(world, 1)?) {
            (_, 0) => fail!("math.div cannot divide by 0"),
            (a, b) => Ok(a.wrapping_div(b).into()),
        }
    })
    .gives_a(Tag::Int)
    .inline(Intrinsic::Div),
    row(MATH, "mod", "a, b", "As `a % b`, but with the sign of `b`.", modulo)
        .gives(Gives::Number)
        .inline(Intrinsic::Mod),
    row(MATH, "is_nan", "x", "Whether the number is `nan`.", |world, arguments| {
        Ok(arguments.number(world, 0)?.is_nan().into())
    })
    .gives_a(Tag::Bool)
    .inline(Intrinsic::IsNan),
    row(MATH, "random", "", "A float from 0 up to 1, without 1. Every run gives the same series.", |world, _| {
        Ok(((world.random.next() >> 11) as f64 / (1u64 << 53) as f64).into())
    })
    .gives_a(Tag::Float)
    .effect(Effect::Outside),
    row(MATH, "random_int", "lo, hi", "An int from `lo` to `hi`, both included.", |world, arguments| {
        match (arguments.whole(world, 0)?, arguments.whole(world, 1)?) {
            (lo, hi) if lo > hi => fail!("math.random_int needs lo <= hi, got {lo} and {hi}"),
            (lo, hi) => Ok(lo.wrapping_add_unsigned(world.random.up_to(hi.abs_diff(lo))).into()),
        }
    })
    .gives_a(Tag::Int)
    .effect(Effect::Outside),
    row(MATH, "seed", "n", "Starts the series of random numbers that belongs to `n`.", |world, arguments| {
        let bits = crate::number::portable_bits(arguments.number(world, 0)?);
        let seed = arguments.at(0).as_whole().map_or(bits, |whole| whole as u64);
        world.random = Random::from_seed(seed);
        Ok(Value::NULL)
    })
    .effect(Effect::Outside),
];

/// As Cranelift's `fmin`: `nan` wins, and -0 is below 0.
fn least(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::min_by(a, b, f64::total_cmp) }
}

fn greatest(a: f64, b: f64) -> f64 {
    -least(-a, -b)
}

fn pick(world: &World, arguments: &Arguments, ints: fn(i64, i64) -> i64, floats: fn(f64, f64) -> f64) -> Outcome {
    match (arguments.at(0).as_int(), arguments.at(1).as_int()) {
        (Some(a), Some(b)) => Ok(ints(a, b).into()),
        _ => Ok(floats(arguments.number(world, 0)?, arguments.number(world, 1)?).into()),
    }
}

fn clamp(world: &mut World, arguments: &Arguments) -> Outcome {
    let (x, lo, hi) = (arguments.number(world, 0)?, arguments.number(world, 1)?, arguments.number(world, 2)?);
    match [0, 1, 2].map(|index| arguments.at(index).as_int()) {
        [Some(x), Some(lo), Some(hi)] if lo <= hi => Ok(x.clamp(lo, hi).into()),
        ints if ints.contains(&None) && lo <= hi => Ok(least(greatest(x, lo), hi).into()),
        _ => fail!("clamp needs lo <= hi, got {} and {}", world.quoted(arguments.at(1)), world.quoted(arguments.at(2))),
    }
}

fn to_int(world: &World, arguments: &Arguments, round: fn(f64) -> f64) -> Outcome {
    let x = arguments.at(0);
    match x.as_int().or(truncated(round(arguments.number(world, 0)?))) {
        Some(int) => Ok(int.into()),
        None => fail!("{} of {} does not fit in an int", arguments.row.name, world.quoted(x)),
    }
}

fn modulo(world: &mut World, arguments: &Arguments) -> Outcome {
    match (arguments.at(0).as_int(), arguments.at(1).as_int()) {
        (Some(_), Some(0)) => fail!("math.mod cannot divide an int by 0"),
        (Some(a), Some(b)) => {
            let rest = a.wrapping_rem(b);
            Ok((if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest }).into())
        }
        _ => {
            let (a, b) = (arguments.number(world, 0)?, arguments.number(world, 1)?);
            let rest = libm::fmod(a, b);
            Ok((if rest == 0.0 {
                0f64.copysign(b)
            } else if (rest < 0.0) != (b < 0.0) {
                rest + b
            } else {
                rest
            })
            .into())
        }
    }
}

/// The SplitMix64 generator. Replays depend on its series, so it can never change.
pub(crate) struct Random(pub u64);

impl Random {
    pub fn from_seed(seed: u64) -> Random {
        Random(seed)
    }

    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// From 0 to `most`, each as likely as any other.
    pub fn up_to(&mut self, most: u64) -> u64 {
        let Some(count) = most.checked_add(1) else { return self.next() };
        loop {
            let product = u128::from(self.next()) * u128::from(count);
            if product as u64 >= count || product as u64 >= count.wrapping_neg() % count {
                return (product >> 64) as u64;
            }
        }
    }
}
