//! The use of a host's functions and constants, once a name is known to mean one.

use super::Checker;
use super::tree::*;
use crate::cog::syntax::tree as syntax;
use crate::source::Span;
use cog_runtime::declarations::{self, HostId};
use cog_runtime::image::Constant;

impl From<&declarations::Literal> for Literal {
    fn from(declared: &declarations::Literal) -> Literal {
        use declarations::Literal::*;
        Literal::Scalar(match *declared {
            Null => Constant::Null,
            Bool(truth) => Constant::Bool(truth),
            Int(int) => Constant::Int(int),
            Float(float) => Constant::Float(float),
            Vec2(parts) => Constant::Vec2(parts),
            Vec3(parts) => Constant::Vec3(parts),
            Text(ref text) => return Literal::Text(text.as_str().into()),
        })
    }
}

impl Checker<'_> {
    pub(super) fn host_call(&mut self, id: HostId, span: Span, written: &[syntax::Expression]) -> ExpressionKind {
        let function = &self.host.functions[id.index()];
        self.check_count(&function.full_name(), span, function.required(), function.most(), written.len());
        // Any but a leaf may wait, or call back into the script.
        let mut arguments = self.arguments(written, !function.is_leaf);
        let defaults = function.parameters.iter().skip(written.len()).filter_map(|left_out| left_out.default.as_ref());
        arguments.extend(defaults.map(|default| self.plain(ExpressionKind::Literal(default.into()), span)));
        ExpressionKind::Call(Callee::Host(id), arguments)
    }

    pub(super) fn host_constant(&self, index: usize) -> ExpressionKind {
        ExpressionKind::HostConstant((&self.host.constants[index].value).into())
    }
}
