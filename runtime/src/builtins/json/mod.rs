//! The `json` library. Both directions keep their own stack, so any depth is safe.

mod decode;
mod encode;

use super::row::row;
use super::{Builtin, Gives, Owner};
use crate::tag::Tag;

const JSON: Owner = Owner::Library("json");

pub(super) const ROWS: &[Builtin] = &[
    row(
        JSON,
        "encode",
        "value, indent?",
        "The value as JSON. `indent` is a count of spaces or a string.",
        encode::encode,
    )
    .gives_a(Tag::Text),
    row(JSON, "decode", "text", "The value that the JSON text holds. Whole numbers become ints.", decode::decode)
        .gives(Gives::Data),
];
