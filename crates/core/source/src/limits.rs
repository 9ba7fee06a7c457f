//! The sizes past which input is refused. They stand far above real use, and keep every recursion within [`STACK_BYTES`].

/// The largest file.
pub const FILE_BYTES: u64 = 32 << 20;

/// The greatest depth of a syntax tree: nested blocks, brackets and operators.
pub const NESTING: usize = 2_000;

/// The longest numeral.
pub const DIGITS: usize = 10_000;

/// How many errors a parser reports before it gives up on a file.
pub const ERRORS: usize = 20;

/// The stack of a thread that reads or verifies programs.
pub const STACK_BYTES: usize = 256 << 20;
