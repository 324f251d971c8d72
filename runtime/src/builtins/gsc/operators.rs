//! GSC's operators and conversions, apart from any world. The checker folds constants with them.

use super::GscDialect::{self, Cod1, Cod4};
use super::text;
use crate::operator::{Arithmetic, Comparison};
use std::borrow::Cow;
use std::fmt::Write;

/// A string has fewer bytes than this.
pub const STRING_LIMIT: usize = 8192;
pub(super) const DIVIDE_BY_ZERO: &str = "divide by 0";
/// Floats that differ by less are equal.
const TOLERANCE: f32 = 0.000_001;

#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'a> {
    Undefined,
    Int(i32),
    Float(f32),
    Vector([f32; 3]),
    Text(Cow<'a, str>),
    /// A value that no operator looks into, by the name of its type.
    Other(&'static str),
}

use Operand::{Float, Int, Other, Text, Undefined, Vector};

impl Operand<'_> {
    pub fn type_name(&self) -> &'static str {
        match self {
            Undefined => "undefined",
            Int(_) => "int",
            Float(_) => "float",
            Vector(_) => "vector",
            Text(_) => "string",
            Other(name) => name,
        }
    }

    pub fn to_text(&self) -> Option<Cow<'_, str>> {
        let mut out = String::new();
        match self {
            Text(text) => return Some(Cow::Borrowed(text)),
            Int(int) => _ = write!(out, "{int}"),
            Float(float) => text::write_float(&mut out, *float),
            Vector(parts) => {
                for (before, part) in ["(", ", ", ", "].into_iter().zip(parts) {
                    out.push_str(before);
                    text::write_float(&mut out, *part);
                }
                out.push(')');
            }
            Undefined | Other(_) => return None,
        }
        Some(out.into())
    }

    pub(super) fn shown(&self) -> Cow<'_, str> {
        self.to_text().unwrap_or(self.type_name().into())
    }

    pub fn as_number(&self) -> Option<f32> {
        match *self {
            Int(int) => Some(int as f32),
            Float(float) => Some(float),
            _ => None,
        }
    }

    fn cannot_cast(&self, wanted: &str) -> String {
        match self {
            Text(text) => format!("cannot cast string \"{text}\" to {wanted}"),
            _ => format!("cannot cast {} to {wanted}", self.type_name()),
        }
    }

    /// Where a float is wanted.
    pub fn to_float(&self, dialect: GscDialect) -> Result<f32, String> {
        let numeric = match self {
            Text(text) if dialect == Cod1 => {
                Some(text::leading_float(text)).filter(|float| *float != 0.0 || text::starts_with_zero(text))
            }
            _ => self.as_number(),
        };
        numeric.ok_or_else(|| self.cannot_cast("float"))
    }

    /// Where an int is wanted.
    pub(super) fn to_int(&self, dialect: GscDialect) -> Result<i32, String> {
        let int = match self {
            Int(int) => Some(*int),
            Float(float) if dialect == Cod1 => Some(truncated(*float)),
            Text(text) if dialect == Cod1 => {
                Some(text::leading_int(text)).filter(|int| *int != 0 || text::starts_with_zero(text))
            }
            _ => None,
        };
        int.ok_or_else(|| self.cannot_cast("int"))
    }

    pub fn to_truth(&self, dialect: GscDialect) -> Result<bool, String> {
        let truth = self.as_number().map(|number| number != 0.0);
        truth.or_else(|| self.to_int(dialect).ok().map(|int| int != 0)).ok_or_else(|| self.cannot_cast("bool"))
    }

    fn as_parts(&self) -> Option<[f32; 3]> {
        if let Vector(parts) = self { Some(*parts) } else { self.as_number().map(|number| [number; 3]) }
    }
}

/// As the games' processor does it: a float that no int can hold gives the lowest.
pub(super) fn truncated(float: f32) -> i32 {
    if float.abs() < -(i32::MIN as f32) { float as i32 } else { i32::MIN }
}

fn mismatch(a: &Operand, b: &Operand, dialect: GscDialect) -> String {
    let values = if dialect == Cod1 { String::new() } else { format!(" '{}' and '{}'", a.shown(), b.shown()) };
    format!("pair{values} has unmatching types '{}' and '{}'", a.type_name(), b.type_name())
}

/// None for `/`, and for a zero divisor.
#[inline(always)]
pub(super) fn on_ints(op: Arithmetic, a: i32, b: i32) -> Option<i32> {
    let b = if matches!(op, Arithmetic::ShiftLeft | Arithmetic::ShiftRight) { b & 31 } else { b };
    op.on_ints(a.into(), b.into()).map(|int| int as i32)
}

fn on_floats(op: Arithmetic, a: f32, b: f32) -> Result<f32, String> {
    match op {
        Arithmetic::Add => Ok(a + b),
        Arithmetic::Subtract => Ok(a - b),
        Arithmetic::Multiply => Ok(a * b),
        _ if b == 0.0 => Err(DIVIDE_BY_ZERO.to_owned()),
        _ => Ok(a / b),
    }
}

pub fn arithmetic(op: Arithmetic, a: &Operand, b: &Operand, dialect: GscDialect) -> Result<Operand<'static>, String> {
    use Arithmetic::{Add, Divide, Multiply, Subtract};
    let on_vectors = |a: [f32; 3], b: [f32; 3]| {
        Ok(Vector([on_floats(op, a[0], b[0])?, on_floats(op, a[1], b[1])?, on_floats(op, a[2], b[2])?]))
    };
    let result = match (op, a, b) {
        (Divide, Int(a), Int(b)) if dialect == Cod1 && *b != 0 => Some(Ok(Int(a.wrapping_div(*b)))),
        (_, Int(a), Int(b)) if op != Divide => {
            Some(on_ints(op, *a, *b).map(Int).ok_or_else(|| DIVIDE_BY_ZERO.to_owned()))
        }
        (Add | Subtract | Multiply | Divide, Int(_) | Float(_), Int(_) | Float(_)) => {
            a.as_number().zip(b.as_number()).map(|(a, b)| on_floats(op, a, b).map(Float))
        }
        (Add, Text(_), _) | (Add, _, Text(_)) => a.to_text().zip(b.to_text()).map(|(a, b)| joined(&a, &b)),
        (Add | Subtract, Vector(a), Vector(b)) => Some(on_vectors(*a, *b)),
        (Subtract | Multiply | Divide, ..) if dialect == Cod4 => {
            a.as_parts().zip(b.as_parts()).map(|(a, b)| on_vectors(a, b))
        }
        _ => None,
    };
    result.unwrap_or_else(|| Err(mismatch(a, b, dialect)))
}

fn joined(a: &str, b: &str) -> Result<Operand<'static>, String> {
    if a.len() + b.len() >= STRING_LIMIT && a.chars().count() + b.chars().count() >= STRING_LIMIT {
        return Err(format!("cannot concatenate: max string length exceeded ({} bytes)", STRING_LIMIT - 1));
    }
    Ok(Text([a, b].concat().into()))
}

/// Two `Other`s are an error here: only a world knows whether they are the same.
pub fn compare(op: Comparison, a: &Operand, b: &Operand, dialect: GscDialect) -> Result<bool, String> {
    let answer = match (a, b, a.as_number().zip(b.as_number())) {
        (Int(a), Int(b), _) => Some(op.holds(a.partial_cmp(b))),
        (.., Some((a, b))) => Some(match op {
            Comparison::Equal | Comparison::NotEqual => ((a - b).abs() < TOLERANCE) == (op == Comparison::Equal),
            Comparison::Less | Comparison::GreaterOrEqual => (a < b) == (op == Comparison::Less),
            Comparison::Greater | Comparison::LessOrEqual => (a > b) == (op == Comparison::Greater),
        }),
        _ if op.is_equality() => are_equal(a, b, dialect).map(|are_equal| are_equal == (op == Comparison::Equal)),
        _ => None,
    };
    answer.ok_or_else(|| mismatch(a, b, dialect))
}

fn are_equal(a: &Operand, b: &Operand, dialect: GscDialect) -> Option<bool> {
    match (a, b) {
        (Undefined, Undefined) | (Text(_), Text(_)) | (Vector(_), Vector(_)) => Some(a == b),
        (Text(_), _) | (_, Text(_)) if dialect == Cod1 => Some(a.to_text()? == b.to_text()?),
        _ if dialect == Cod4 => Some(a.as_parts()? == b.as_parts()?),
        _ => None,
    }
}
