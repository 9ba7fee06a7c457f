//! Boogie identifiers for the user's names. Every name that the export adds has a dot, and no user's has.

use verif_ir::Map;

const RESERVED: &[&str] = &[
    "assert",
    "assume",
    "async",
    "axiom",
    "bool",
    "break",
    "call",
    "complete",
    "const",
    "datatype",
    "div",
    "else",
    "ensures",
    "exists",
    "extends",
    "false",
    "finite",
    "float",
    "forall",
    "free",
    "function",
    "goto",
    "havoc",
    "if",
    "implementation",
    "int",
    "invariant",
    "is",
    "lambda",
    "mod",
    "modifies",
    "old",
    "par",
    "procedure",
    "pure",
    "real",
    "requires",
    "return",
    "returns",
    "rmode",
    "then",
    "true",
    "type",
    "unique",
    "uses",
    "var",
    "where",
    "while",
    "yield",
    "RNA",
    "RNE",
    "RTN",
    "RTP",
    "RTZ",
    "roundNearestTiesToAway",
    "roundNearestTiesToEven",
    "roundTowardNegative",
    "roundTowardPositive",
    "roundTowardZero",
];

/// One namespace: that of variables, or that of functions and procedures.
#[derive(Clone, Default)]
pub struct Names {
    uses: Map<String, usize>,
}

impl Names {
    /// An identifier unlike those given before: `x`, then `x#2`. A reserved word gets a prime.
    pub fn fresh(&mut self, name: &str) -> String {
        let mut base = identifier(name);
        if RESERVED.contains(&base.as_str()) || base.starts_with(|c: char| c.is_ascii_digit()) || base.is_empty() {
            base = if base.starts_with(char::is_alphabetic) { base + "'" } else { format!("_{base}") };
        }
        let uses = self.uses.entry(base.clone()).or_default();
        *uses += 1;
        if *uses == 1 { base } else { format!("{base}#{uses}") }
    }
}

/// The name's letters, digits and underscores, with an underscore wherever something else stood between them.
pub fn identifier(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}
