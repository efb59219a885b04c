//! Java's numeric literals.

use super::{Literal, SelectorError, contested};

/// A literal before its sign is known, which decides whether it is in range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numeral<'a> {
    Exact { digits: &'a str, radix: u32, long: bool },
    Approximate { digits: &'a str, float: bool },
}

impl<'a> Numeral<'a> {
    /// The literal that the text begins with, and its length.
    pub fn scan(text: &'a str) -> Option<(usize, Result<Self, SelectorError>)> {
        let is = |at: usize, any: &str| {
            text.as_bytes().get(at).is_some_and(|it| any.as_bytes().contains(it))
        };
        let skip = |from: usize, radix: u32| {
            from + text[from..].chars().take_while(|it| it.is_digit(radix)).count()
        };
        let hex = is(0, "0") && is(1, "xX") && skip(2, 16) > 2;
        let whole = if hex { skip(2, 16) } else { skip(0, 10) };
        let mut end = whole;
        if !hex {
            if is(end, ".") {
                end = skip(end + 1, 10);
            }
            if whole == 0 && end <= 1 {
                return None;
            }
            let exponent = end + 1 + usize::from(is(end + 1, "+-"));
            if is(end, "eE") && skip(exponent, 10) > exponent {
                end = skip(exponent, 10);
            }
        }
        let digits = &text[..end];
        let suffixed = is(end, if end > whole { "fFdD" } else { "lL" });
        let is_newer = is(end, "_")
            || hex && is(end, ".pP")
            || digits == "0" && (is(end, "bB") || is(end, "xX") && is(end + 1, "."));
        let numeral = if is_newer {
            contested("only later versions of Java have this form of number")
        } else if end > whole {
            Ok(Self::Approximate { digits, float: is(end, "fF") })
        } else if is(end, "fFdD") {
            contested("an approximate number has neither a point nor an exponent")
        } else if hex {
            Ok(Self::Exact { digits: &digits[2..], radix: 16, long: suffixed })
        } else {
            let radix = if end > 1 && is(0, "0") { 8 } else { 10 };
            Ok(Self::Exact { digits, radix, long: suffixed })
        };
        Some((end + usize::from(suffixed), numeral))
    }

    pub fn literal(self, negative: bool) -> Result<Literal, SelectorError> {
        let literal = match self {
            Self::Exact { digits, radix, long } => exact(digits, radix, long, negative),
            Self::Approximate { digits, float } => approximate(digits, float, negative),
        };
        literal.map_or_else(|| contested("a number has no one value in its type's range"), Ok)
    }
}

fn exact(digits: &str, radix: u32, long: bool, negative: bool) -> Option<Literal> {
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    // 0xFFFFFFFF is -1 as an int, but not as a long.
    if radix != 10 && (size >> 63 == 1 || !long && size >> 31 == 1) {
        return None;
    }
    let value = i64::try_from(if negative { -size } else { size }).ok()?;
    Some(i32::try_from(value).ok().filter(|_| !long).map_or(Literal::Long(value), Literal::Int))
}

fn approximate(digits: &str, float: bool, negative: bool) -> Option<Literal> {
    let size: f64 = digits.parse().ok()?;
    let rounded = if float { digits.parse::<f32>().ok()?.into() } else { size };
    let is_zero = digits.split(['e', 'E']).next()?.chars().all(|it| matches!(it, '0' | '.'));
    let rounds_alike = !float || rounded == f64::from(size as f32);
    let bits = if negative { -size } else { size }.to_bits();
    (rounded.is_finite() && (rounded == 0.0) == is_zero && rounds_alike).then_some(if float {
        Literal::Float(bits)
    } else {
        Literal::Double(bits)
    })
}
