//! The numeric verbs of `format`, as Go's big numbers print them.

use dashu_int::ops::UnsignedAbs;

use crate::value::Number;

const DEFAULT_PRECISION: usize = 6;

/// The flags, width and precision between a `%` and its letter.
#[derive(Default, Hash)]
pub struct VerbOptions {
    pub zero_padded: bool,
    pub left_aligned: bool,
    pub alternate: bool,
    /// What stands before a number that is not negative.
    plus: &'static str,
    pub width: u64,
    pub precision: Option<u64>,
}

impl VerbOptions {
    pub fn new(flags: &str, width: u64, precision: Option<u64>) -> Self {
        let plus = ["+", " "]
            .into_iter()
            .find(|flag| flags.contains(flag))
            .unwrap_or("");
        let [zero_padded, left_aligned, alternate] =
            ['0', '-', '#'].map(|flag| flags.contains(flag));
        Self {
            zero_padded,
            left_aligned,
            alternate,
            plus,
            width,
            precision,
        }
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
    float(number, 'g', &VerbOptions::default())
}

/// `None` if the verb needs a whole number and this is not one.
pub fn format(number: &Number, letter: char, options: &VerbOptions) -> Option<String> {
    if "eEfgG".contains(letter) {
        return Some(float(number, letter, options));
    }
    let integer = number.as_integer()?;
    let sign = if integer < 0.into() {
        "-"
    } else {
        options.plus
    };
    let magnitude = integer.unsigned_abs();
    let (base, digits) = match letter {
        'b' => ("0b", format!("{magnitude:b}")),
        'o' => ("0", format!("{magnitude:o}")),
        'x' => ("0x", format!("{magnitude:x}")),
        'X' => ("0X", format!("{magnitude:X}")),
        _ => ("", magnitude.to_string()),
    };
    if options.precision == Some(0) && magnitude.is_zero() {
        return Some(String::new());
    }
    let least_digits = options.precision.unwrap_or(0) as usize;
    let digits = "0".repeat(least_digits.saturating_sub(digits.len())) + &digits;
    let with_zeros = options.zero_padded && !options.left_aligned && options.precision.is_none();
    let base = if options.alternate { base } else { "" };
    Some(options.pad(&[sign, base].concat(), &digits, with_zeros))
}

fn float(number: &Number, letter: char, options: &VerbOptions) -> String {
    let sign = if number.is_negative() {
        "-"
    } else {
        options.plus
    };
    if number.ratio().is_none() {
        return options.pad(if sign.is_empty() { "+" } else { sign }, "Inf", false);
    }
    let precision = options.precision.map(|precision| precision as usize);
    let marker = if letter.is_uppercase() { 'E' } else { 'e' };
    let digits = match letter {
        'f' => number.fixed(precision.unwrap_or(DEFAULT_PRECISION)),
        'e' | 'E' => {
            let count = precision.unwrap_or(DEFAULT_PRECISION) + 1;
            let (digits, point) = number.digits(Some(count));
            scientific(&digits, point, count, marker)
        }
        _ => compact(number, precision, marker),
    };
    options.pad(sign, &digits, options.zero_padded)
}

/// `%g`, which is scientific for very small and very large numbers, and positional for the rest.
fn compact(number: &Number, precision: Option<usize>, marker: char) -> String {
    let count = precision.map(|precision| precision.max(1));
    let (digits, point) = number.digits(count);
    if digits.is_empty() {
        return "0".to_owned();
    }
    let most_whole_digits = match count {
        None => DEFAULT_PRECISION,
        Some(count) if digits.len() as i64 >= point => digits.len().min(count),
        Some(count) => count,
    };
    let exponent = point - 1;
    if exponent < -4 || point > most_whole_digits as i64 {
        scientific(&digits, point, digits.len(), marker)
    } else {
        Number::positional(&digits, point)
    }
}

fn scientific(digits: &str, point: i64, count: usize, marker: char) -> String {
    let exponent = if digits.is_empty() { 0 } else { point - 1 };
    let padded = digits.to_owned() + &"0".repeat(count.saturating_sub(digits.len()));
    let (first, rest) = padded.split_at(1);
    format!(
        "{first}{}{rest}{marker}{exponent:+03}",
        if rest.is_empty() { "" } else { "." }
    )
}
