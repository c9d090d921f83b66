//! The numeric verbs of `format`, as Go's big numbers print them.

use dashu_int::ops::UnsignedAbs;

use crate::value::Number;

#[derive(Default, Hash)]
pub struct Style {
    pub zero_padded: bool,
    pub left_aligned: bool,
    pub alternate: bool,
    /// What stands before a number that is not negative.
    plus: &'static str,
    pub width: u64,
    pub precision: Option<u64>,
}

impl Style {
    pub fn new(flags: &str, width: u64, precision: Option<u64>) -> Self {
        let plus = ["+", " "].into_iter().find(|flag| flags.contains(flag)).unwrap_or("");
        let [zero_padded, left_aligned, alternate] = ['0', '-', '#'].map(|flag| flags.contains(flag));
        Self { zero_padded, left_aligned, alternate, plus, width, precision }
    }

    fn pad(&self, prefix: &str, digits: &str, with_zeros: bool) -> String {
        let missing = (self.width as usize).saturating_sub(prefix.len() + digits.len());
        match (with_zeros, self.left_aligned) {
            (true, _) => [prefix, &"0".repeat(missing), digits].concat(),
            (false, true) => [prefix, digits, &" ".repeat(missing)].concat(),
            (false, false) => [&" ".repeat(missing), prefix, digits].concat(),
        }
    }
}

/// What `%v` prints.
pub fn general(number: &Number) -> String {
    float(number, 'g', &Style::default())
}

/// `None` if the verb needs a whole number and this is not one.
pub fn format(number: &Number, letter: char, style: &Style) -> Option<String> {
    if "eEfgG".contains(letter) {
        return Some(float(number, letter, style));
    }
    let integer = number.as_integer()?;
    let sign = if integer < 0.into() { "-" } else { style.plus };
    let magnitude = integer.unsigned_abs();
    let (base, digits) = match letter {
        'b' => ("0b", format!("{magnitude:b}")),
        'o' => ("0", format!("{magnitude:o}")),
        'x' => ("0x", format!("{magnitude:x}")),
        'X' => ("0X", format!("{magnitude:X}")),
        _ => ("", magnitude.to_string()),
    };
    if style.precision == Some(0) && magnitude.is_zero() {
        return Some(String::new());
    }
    let digits = "0".repeat((style.precision.unwrap_or(0) as usize).saturating_sub(digits.len())) + &digits;
    let with_zeros = style.zero_padded && !style.left_aligned && style.precision.is_none();
    Some(style.pad(&[sign, if style.alternate { base } else { "" }].concat(), &digits, with_zeros))
}

fn float(number: &Number, letter: char, style: &Style) -> String {
    let sign = if number.is_negative() { "-" } else { style.plus };
    if number.ratio().is_none() {
        return style.pad(if sign.is_empty() { "+" } else { sign }, "Inf", false);
    }
    let precision = style.precision.map(|precision| precision as usize);
    let marker = if letter.is_uppercase() { 'E' } else { 'e' };
    let digits = match letter {
        'f' => number.fixed(precision.unwrap_or(6)),
        'e' | 'E' => {
            let count = precision.unwrap_or(6) + 1;
            let (digits, point) = number.digits(Some(count));
            scientific(&digits, point, count, marker)
        }
        _ => {
            let count = precision.map(|precision| precision.max(1));
            let (digits, point) = number.digits(count);
            let length = digits.len() as i64;
            let threshold =
                count.map_or(6, |count| if length >= point { length.min(count as i64) } else { count as i64 });
            match point {
                _ if digits.is_empty() => "0".to_owned(),
                _ if point - 1 < -4 || point > threshold => scientific(&digits, point, digits.len(), marker),
                _ => Number::positional(&digits, point),
            }
        }
    };
    style.pad(sign, &digits, style.zero_padded)
}

fn scientific(digits: &str, point: i64, count: usize, marker: char) -> String {
    let exponent = if digits.is_empty() { 0 } else { point - 1 };
    let padded = digits.to_owned() + &"0".repeat(count.saturating_sub(digits.len()));
    let (first, rest) = padded.split_at(1);
    format!("{first}{}{rest}{marker}{exponent:+03}", if rest.is_empty() { "" } else { "." })
}
