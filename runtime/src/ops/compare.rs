//! Equality and order.

use crate::heap::{Value, View};
use crate::number::compare_mixed;
use crate::operator::Comparison;
use crate::world::{Outcome, World};
use std::cmp::Ordering;

#[inline]
pub fn are_equal(left: Value, right: Value) -> bool {
    match (left.view(), right.view()) {
        (View::Text(a), View::Text(b)) => a.equals(b),
        (View::Float(_), _) | (_, View::Float(_)) => order(left, right) == Some(Some(Ordering::Equal)),
        (View::Vec2(a), View::Vec2(b)) => a == b,
        (View::Vec3(a), View::Vec3(b)) => a == b,
        _ => left.is_identical(right),
    }
}

/// `None` unless they are two numbers or two strings; `Some(None)` when one is `nan`.
#[inline]
pub fn order(left: Value, right: Value) -> Option<Option<Ordering>> {
    Some(match (left.view(), right.view()) {
        (View::Int(a), View::Int(b)) => Some(a.cmp(&b)),
        (View::Float(a), View::Float(b)) => a.partial_cmp(&b),
        (View::Int(a), View::Float(b)) => compare_mixed(a, b),
        (View::Float(a), View::Int(b)) => compare_mixed(b, a).map(Ordering::reverse),
        (View::Text(a), View::Text(b)) => Some(a.order(b)),
        _ => return None,
    })
}

impl World {
    #[inline]
    pub(crate) fn compare(&self, op: Comparison, left: Value, right: Value) -> Outcome<bool> {
        if op.is_equality() {
            return Ok(are_equal(left, right) == (op == Comparison::Equal));
        }
        order(left, right).map_or_else(|| self.mismatch(op.symbol(), left, right), |order| Ok(op.holds(order)))
    }
}
