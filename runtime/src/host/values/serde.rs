//! Values to and from the types that serde knows.
