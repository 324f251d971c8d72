//! The reference game host of the Cog scripting language.
