//! Works out the value of a constant's declaration, with the arithmetic that the runtime uses.

use super::tree::{Expression, ExpressionKind, Literal, Program};
use cog_runtime::image::Constant;
use cog_runtime::operator::{Arithmetic, Unary};

impl Program {
    /// The value of an expression that has no effects and cannot fail, where that is plain to see.
    pub fn constant_value(&self, expression: &Expression) -> Option<Literal> {
        let scalar = |expression: &Expression| match self.constant_value(expression)? {
            Literal::Scalar(constant) => Some(constant),
            Literal::Text(_) => None,
        };
        match &expression.kind {
            ExpressionKind::Unary(Unary::Negate, operand) => negated(scalar(operand)?).map(Literal::Scalar),
            ExpressionKind::Arithmetic(first, terms) => (terms.iter())
                .try_fold(scalar(first)?, |left, term| apply(term.operator, left, scalar(&term.operand)?))
                .map(Literal::Scalar),
            _ => self.named_constant(expression),
        }
    }

    /// As `constant_value`, but without looking inside operators.
    pub fn named_constant(&self, expression: &Expression) -> Option<Literal> {
        match &expression.kind {
            ExpressionKind::Literal(literal) | ExpressionKind::HostConstant(literal) => Some(literal.clone()),
            ExpressionKind::BuiltinConstant(constant) => Some(Literal::Scalar(*constant)),
            ExpressionKind::ScriptVariable(item) => self.script_variable(item.id)?.folded.clone(),
            _ => None,
        }
    }
}

pub fn negated(number: Constant) -> Option<Constant> {
    match number {
        Constant::Int(int) => Some(Constant::Int(int.wrapping_neg())),
        Constant::Float(float) => Some(Constant::Float(-float)),
        _ => None,
    }
}

fn apply(operator: Arithmetic, left: Constant, right: Constant) -> Option<Constant> {
    let as_float = |number| match number {
        Constant::Int(int) => Some(int as f64),
        Constant::Float(float) => Some(float),
        _ => None,
    };
    match (left, right) {
        (Constant::Int(a), Constant::Int(b)) if operator != Arithmetic::Divide => {
            operator.on_ints(a, b).map(Constant::Int)
        }
        _ => operator.on_floats(as_float(left)?, as_float(right)?).map(Constant::Float),
    }
}
