//! Vectors to and from those of the `glam` crate.

use super::{FromValue, Value};

macro_rules! vectors {
    ($($type:ty, $parts:ty;)*) => {
        $(impl From<$type> for Value {
            #[inline]
            fn from(vector: $type) -> Value {
                vector.to_array().into()
            }
        }

        impl FromValue for $type {
            #[inline]
            fn from_value(value: Value) -> Option<$type> {
                <$parts>::from_value(value).map(<$type>::from_array)
            }

            fn wanted() -> String {
                <$parts>::wanted()
            }
        })*
    };
}

vectors! {
    ::glam::Vec2, [f32; 2];
    ::glam::Vec3, [f32; 3];
    ::glam::Vec3A, [f32; 3];
}
