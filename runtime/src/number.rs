//! Rules about numbers that several operations share.

use std::cmp::Ordering;

/// 2 to the 63rd: the first float beyond the ints.
const BEYOND_INTS: f64 = 9_223_372_036_854_775_808.0;

/// The float cut toward zero, if an int can hold that.
#[inline]
pub fn truncated(float: f64) -> Option<i64> {
    (-BEYOND_INTS..BEYOND_INTS).contains(&float).then_some(float as i64)
}

/// The int with exactly this value.
#[inline]
pub fn whole(float: f64) -> Option<i64> {
    truncated(float).filter(|int| *int as f64 == float)
}

/// Compares by exact value, which converting the int would not.
#[inline]
pub fn compare_mixed(int: i64, float: f64) -> Option<Ordering> {
    match (int as f64).partial_cmp(&float)? {
        Ordering::Equal => Some(truncated(float).map_or(Ordering::Less, |other| int.cmp(&other))),
        order => Some(order),
    }
}

/// The float's bits, with every `nan` alike: x86-64 and AArch64 give the ones that they make opposite signs.
#[inline]
pub fn portable_bits(float: f64) -> u64 {
    if float.is_nan() { 0x7FF8 << 48 } else { float.to_bits() }
}

/// As `portable_bits`, for a part of a vector.
#[inline]
pub fn portable_part_bits(part: f32) -> u32 {
    if part.is_nan() { 0x7FC0 << 16 } else { part.to_bits() }
}

#[inline]
pub fn write_int(out: &mut String, int: i64) {
    out.push_str(itoa::Buffer::new().format(int));
}

/// Writes the shortest text that gives the same `f64` or `f32` back, laid out as JavaScript does.
pub fn write_float<F: ryu_js::Float + Into<f64>>(out: &mut String, float: F) {
    let mut buffer = ryu_js::Buffer::new();
    out.push_str(match float.into() {
        0.0 => "0",
        f64::INFINITY => "inf",
        f64::NEG_INFINITY => "-inf",
        wide if wide.is_nan() => "nan",
        _ => buffer.format_finite(float),
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ints_and_floats_compare_exactly() {
        assert_eq!(compare_mixed((1 << 53) + 1, (1u64 << 53) as f64), Some(Ordering::Greater));
        assert_eq!(compare_mixed(i64::MAX, BEYOND_INTS), Some(Ordering::Less));
        assert_eq!(compare_mixed(i64::MIN, -BEYOND_INTS), Some(Ordering::Equal));
        assert_eq!(compare_mixed(0, f64::NAN), None);
    }

    #[test]
    fn short_floats_are_laid_out_like_long_ones() {
        for (float, text) in [(0.1f32, "0.1"), (1e20, "100000000000000000000"), (1e21, "1e+21"), (1e-7, "1e-7")] {
            let mut out = String::new();
            write_float(&mut out, float);
            assert_eq!(out, text);
        }
    }
}
