//! Checks expressions and the places that are assigned, and folds what is made only of literals.

use super::Checker;
use crate::gsc::syntax::tree::*;
use cog_runtime::builtins::gsc::operators;

impl Checker<'_, '_> {
    pub(super) fn expression(&mut self, expression: &mut Expression) {
        let mut folded = None;
        match &mut expression.kind {
            ExpressionKind::Animation(_) | ExpressionKind::AnimTree if !self.has_animation_tree => {
                let report = self.error(expression.span, "#using_animtree was not specified");
                report.help("write #using_animtree(\"name\"); above this function");
            }
            ExpressionKind::Local(name, number) => *number = self.read_local(name),
            ExpressionKind::Vector(parts) => {
                parts.iter_mut().for_each(|part| self.expression(part));
                if parts.len() != 3 {
                    self.error(expression.span, "expression list must have 1 or 3 parameters");
                }
                folded = self.folded_vector(parts);
            }
            ExpressionKind::Pointer(reference) => self.resolve_pointer(reference),
            ExpressionKind::Size(only) | ExpressionKind::Prefixed(_, only) => self.expression(only),
            ExpressionKind::Field(object, name) => self.field_object(object, name),
            ExpressionKind::Index(container, key) => {
                self.expression(key);
                self.expression(container);
            }
            ExpressionKind::Call(call) => self.call_for_value(call),
            ExpressionKind::Chain(first, steps) => {
                self.expression(first);
                steps.iter_mut().for_each(|step| self.expression(&mut step.right));
                self.fold_start(first, steps);
                folded = first.as_literal().filter(|_| steps.is_empty()).cloned();
            }
            ExpressionKind::Logic(_, all) => all.iter_mut().for_each(|operand| self.expression(operand)),
            _ => {}
        }
        if let Some(literal) = folded {
            expression.kind = ExpressionKind::Literal(literal);
        }
    }

    fn field_object(&mut self, object: &mut Expression, field: &Name) {
        match object.kind {
            ExpressionKind::Game => {
                let help = format!("'game' is an array: write game[\"{}\"]", self.spelling(field));
                self.error(object.span, "not an object").help(help);
            }
            ExpressionKind::Literal(_) | ExpressionKind::Localized(_) | ExpressionKind::EmptyArray => {
                self.error(object.span, "not an object, so it has no fields");
            }
            _ => self.expression(object),
        }
    }

    fn folded_vector(&mut self, parts: &[Expression]) -> Option<Literal> {
        let literals: Vec<&Literal> = parts.iter().map(Expression::as_literal).collect::<Option<_>>()?;
        let mut vector = Vec::new();
        for (part, literal) in parts.iter().zip(literals) {
            let float = literal.to_float(self.dialect);
            vector.push(float.map_err(|message| _ = self.error_since_cod2(part.span, message)).ok()?);
        }
        vector.try_into().ok().map(Literal::Vector)
    }

    fn fold_start(&mut self, first: &mut Expression, steps: &mut Vec<Step>) {
        let mut done = 0;
        while let Some((left, step)) = first.as_literal().zip(steps.get(done))
            && let Some(right) = step.right.as_literal()
        {
            let result = match step.op {
                Operator::Arithmetic(op) => operators::arithmetic(op, left, right, self.dialect),
                Operator::Comparison(op) => {
                    operators::compare(op, left, right, self.dialect).map(|holds| Literal::Int(holds.into()))
                }
            };
            let Ok(result) = result.map_err(|message| _ = self.error_since_cod2(step.span, message)) else { break };
            first.kind = ExpressionKind::Literal(result);
            done += 1;
        }
        steps.drain(..done);
    }

    /// With `is_read`, its old value is used too.
    pub(super) fn place(&mut self, place: &mut Expression, is_read: bool) {
        match &mut place.kind {
            ExpressionKind::Local(name, number) if is_read => *number = self.read_local(name),
            ExpressionKind::Local(name, number) => *number = self.assign_local(name),
            ExpressionKind::Field(object, name) => self.field_object(object, name),
            ExpressionKind::Index(container, key) => {
                self.expression(key);
                if !matches!(container.kind, ExpressionKind::Game) {
                    self.place(container, is_read);
                }
            }
            ExpressionKind::Broken => {}
            ExpressionKind::Size(_) => _ = self.error(place.span, "not an lvalue: a size cannot be assigned"),
            _ => {
                let report = self.error(place.span, "not an lvalue: this cannot be assigned");
                report.help("assign a local variable, a field, or an element of one of those or of 'game'");
            }
        }
    }
}
