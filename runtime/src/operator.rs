//! The operators, as the compiler names them to the runtime.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Unary {
    Negate,
    BitNot,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Unary {
    pub const ALL: [Unary; 3] = [Unary::Negate, Unary::BitNot, Unary::Not];

    pub fn symbol(self) -> &'static str {
        ["-", "~", "not"][self as usize]
    }
}

impl Arithmetic {
    pub const ALL: [Arithmetic; 10] = {
        use Arithmetic::*;
        [Add, Subtract, Multiply, Divide, Remainder, BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight]
    };

    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"][self as usize]
    }

    pub fn is_bitwise(self) -> bool {
        self as u8 >= Arithmetic::BitAnd as u8
    }

    /// The result on two ints. There is none for `/`, which gives a float, or for `% 0`.
    #[inline]
    pub fn on_ints(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Arithmetic::Add => a.wrapping_add(b),
            Arithmetic::Subtract => a.wrapping_sub(b),
            Arithmetic::Multiply => a.wrapping_mul(b),
            Arithmetic::Remainder if b != 0 => a.wrapping_rem(b),
            Arithmetic::Divide | Arithmetic::Remainder => return None,
            Arithmetic::BitAnd => a & b,
            Arithmetic::BitOr => a | b,
            Arithmetic::BitXor => a ^ b,
            Arithmetic::ShiftLeft => a.wrapping_shl(b as u32),
            Arithmetic::ShiftRight => a.wrapping_shr(b as u32),
        })
    }

    /// The result on two floats. There is none for the bit operators.
    #[inline]
    pub fn on_floats(self, a: f64, b: f64) -> Option<f64> {
        Some(match self {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide => a / b,
            Arithmetic::Remainder => libm::fmod(a, b),
            _ => return None,
        })
    }
}

impl Comparison {
    pub const ALL: [Comparison; 6] = {
        use Comparison::*;
        [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]
    };

    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Comparison::Equal | Comparison::NotEqual)
    }

    /// Whether it holds for operands in this order. `None` is the order of `nan`.
    #[inline]
    pub fn holds(self, order: Option<std::cmp::Ordering>) -> bool {
        order.map_or(self == Comparison::NotEqual, |order| match self {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::LessOrEqual => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::GreaterOrEqual => order.is_ge(),
        })
    }
}
