//! The front end for VDM-SL, VDM++ and VDM-RT.
//!
//! Text goes through `lexer`, `parser` and `check` to a [`checked::Specification`]. This crate knows no solver and no
//! engine.

pub mod checked;
pub mod statement;
pub mod syntax;
pub mod types;
