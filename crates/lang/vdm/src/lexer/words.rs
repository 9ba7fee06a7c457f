//! The reserved words and symbols.

use crate::syntax::{Dialect, Release};

/// Each stands before those that are its prefixes.
pub const SYMBOLS: &[&str] = &[
    "(", ")", ",", ";", "[", "]", "{", "}", "==>", "==", "=>", "=", ":->", ":>", "::", ":=", ":-", ":", "...", ".#",
    ".", "<=>", "<=", "<>", "<-:", "<:", "<", ">=", ">", "|->", "||", "|", "->", "-", "+>", "++", "+", "**", "*", "/",
    "&", "\\", "^", "@", "?", "!", "~", "#active", "#act", "#fin", "#req", "#waiting",
];

macro_rules! among {
    ($word:expr, $($keyword:literal)*) => {
        match $word {
            $($keyword => Some($keyword),)*
            _ => None,
        }
    };
}

/// The word, if this dialect reserves it.
pub fn keyword(word: &str, dialect: Dialect, release: Release) -> Option<&'static str> {
    let everywhere = among!(word,
        "abs" "all" "always" "and" "atomic" "be" "bool" "by" "card" "cases" "char" "comp" "compose" "conc" "dcl" "def"
        "dinter" "div" "do" "dom" "dunion" "elems" "else" "elseif" "end" "error" "errs" "exists" "exists1" "exit" "ext"
        "false" "floor" "for" "forall" "functions" "hd" "if" "in" "inds" "inmap" "int" "inter" "inv" "inverse" "iota"
        "is" "lambda" "len" "let" "map" "measure" "merge" "mod" "mu" "munion" "nat" "nat1" "nil" "not" "of"
        "operations" "or" "others" "post" "power" "pre" "psubset" "rat" "rd" "real" "rem" "return" "reverse" "rng"
        "seq" "seq1" "set" "skip" "st" "subset" "then" "tixe" "tl" "to" "token" "trap" "true" "types" "undefined"
        "union" "values" "while" "with" "wr");
    let (is_flat, is_current) = (dialect == Dialect::Sl, release == Release::Vdm10);
    everywhere
        .or_else(|| among!(word, "eq" "ord" "pure" "set1").filter(|_| is_current))
        .or_else(|| among!(word, "traces").filter(|_| is_current || !is_flat))
        .or_else(|| {
            among!(word, "definitions" "exports" "from" "imports" "init" "module" "renamed" "state" "struct")
                .filter(|_| is_flat)
        })
        .or_else(|| {
            among!(word,
                "class" "instance" "isofbaseclass" "isofclass" "mutex" "new" "per" "periodic" "private" "protected"
                "public" "samebaseclass" "sameclass" "self" "start" "startlist" "static" "subclass" "sync" "thread"
                "threadid")
            .filter(|_| !is_flat)
        })
        .or_else(|| among!(word, "stop" "stoplist").filter(|_| is_current && !is_flat))
        .or_else(|| {
            among!(word, "async" "cycles" "duration" "sporadic" "system" "time").filter(|_| dialect == Dialect::Rt)
        })
}

/// The prefix by which `name` would clash with a function that a clause defines.
pub fn reserved_prefix(name: &str, release: Release) -> Option<&'static str> {
    let prefixes = ["pre_", "post_", "inv_", "init_", "measure_", "eq_", "ord_", "min_", "max_"];
    let count = if release == Release::Vdm10 { prefixes.len() } else { 4 };
    prefixes.into_iter().take(count).find(|prefix| name.starts_with(prefix))
}
