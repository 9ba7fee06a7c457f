//! The values of numerals, characters and strings.

use dashu::integer::IBig;
use verif_source::{Diagnostic, Span, limits};

use super::Parsed;
use crate::syntax::Literal;

pub fn number(text: &str, span: Span) -> Parsed<Literal> {
    let refuse = |message: &str| Box::new(Diagnostic::error(span, message));
    if let Ok(small) = text.parse::<u64>() {
        return Ok(Literal::Int(small.into()));
    }
    let digits = text.replace('_', "");
    if digits.len() > limits::DIGITS {
        return Err(Box::new(Diagnostic::too_many_digits(span)));
    }
    if let Some(bits) = digits.strip_prefix("0b") {
        let byte = u8::from_str_radix(&format!("0{bits}"), 2).ok();
        return byte.map(Literal::Byte).ok_or_else(|| refuse("a byte has up to eight binary digits, as in `0b0101`"));
    }
    match digits.strip_prefix("0x") {
        Some(digits) => IBig::from_str_radix(digits, 16).map_err(|_| refuse("this is not a hexadecimal number")),
        None => IBig::from_str_radix(&digits, 10).map_err(|_| refuse("this is not a number")),
    }
    .map(Literal::Int)
}

/// In 2016 a byte was written `0101b`.
pub fn byte_of_2016(text: &str) -> Option<Literal> {
    let bits = text.strip_suffix('b').filter(|bits| bits.len() <= 8)?;
    u8::from_str_radix(bits, 2).ok().map(Literal::Byte)
}

pub fn character(text: &str, span: Span) -> Parsed<Literal> {
    let character = unescape(text, span)?.chars().next().unwrap_or_default();
    Ok(Literal::Int(u32::from(character).into()))
}

pub fn string(text: &str, span: Span) -> Parsed<Literal> {
    Ok(Literal::String(unescape(text, span)?.into_bytes()))
}

fn unescape(quoted: &str, span: Span) -> Parsed<String> {
    let mut result = String::with_capacity(quoted.len());
    let mut rest = quoted[1..quoted.len() - 1].chars();
    while let Some(character) = rest.next() {
        let start = span.end as usize - 1 - rest.as_str().len() - character.len_utf8();
        let meant = match character {
            '\\' => escape(&mut rest),
            '\r' if rest.as_str().starts_with('\n') => continue,
            '\r' => Some('\n'),
            char::REPLACEMENT_CHARACTER => {
                let span = Span::new(span.file, start..start + character.len_utf8());
                return Err(Box::new(Diagnostic::stray_character(span, character)));
            }
            other => Some(other),
        };
        result.push(meant.ok_or_else(|| {
            Diagnostic::error(
                Span::new(span.file, start..span.end as usize - 1 - rest.as_str().len()),
                "unknown escape",
            )
            .help(r#"the escapes are \b \t \n \f \r \" \' \\ and \u with four hexadecimal digits"#)
        })?);
    }
    Ok(result)
}

fn escape(rest: &mut std::str::Chars) -> Option<char> {
    match rest.next()? {
        'b' => Some('\u{8}'),
        't' => Some('\t'),
        'n' => Some('\n'),
        'f' => Some('\u{c}'),
        'r' => Some('\r'),
        'u' => char::from_u32((0..4).try_fold(0, |code, _| Some(code * 16 + rest.next()?.to_digit(16)?))?),
        same @ ('"' | '\'' | '\\') => Some(same),
        _ => None,
    }
}
