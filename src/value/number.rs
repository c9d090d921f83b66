//! Terraform's numbers: binary floating point whose precision depends on where a number came from.
//!
//! A number is held as the exact ratio that such a float equals, with small integers on a fast
//! path.

use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use dashu_int::ops::{Abs, BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::fingerprint;
use crate::limits;

/// The precision, in bits, of parsed numbers, of counts, and of results that Terraform computes in
/// a `float64`.
const PARSED: usize = 512;
const COUNTED: usize = 64;
const DOUBLE: usize = 53;

#[derive(Clone, Debug)]
pub struct Number {
    magnitude: Magnitude,
    precision: u32,
}

#[derive(Clone, Debug)]
enum Magnitude {
    Small(i64),
    Ratio(Rc<RBig>),
    NegativeZero,
    Infinite { is_negative: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    NotANumber,
    TooLarge,
}

type NumberResult = Result<Number, NumberError>;

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self {
            magnitude: Magnitude::Small(value),
            precision: COUNTED as u32,
        }
    }
}

impl Number {
    pub fn parse(text: &str) -> NumberResult {
        let is_negative = text.starts_with('-');
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        if matches!(unsigned, "Inf" | "inf") {
            return Ok(Self::infinite(is_negative));
        }
        // An `i64` cannot hold `-0`.
        if let Ok(small) = text.parse()
            && (small != 0 || !is_negative)
        {
            return Ok(Self {
                magnitude: Magnitude::Small(small),
                precision: PARSED as u32,
            });
        }
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        let exponent: i64 = exponent.parse().map_err(|_| NumberError::NotANumber)?;
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(NumberError::NotANumber);
        }
        let exponent = exponent.saturating_sub(fraction.len() as i64);
        // A decimal digit takes a little over three bits.
        if digits.len().max(exponent.unsigned_abs() as usize) > limits::NUMBER_BITS / 3 {
            return Err(NumberError::TooLarge);
        }
        let digits: UBig = digits.parse().map_err(|_| NumberError::NotANumber)?;
        let number = Self::rounded(RBig::from(digits) * power(10, exponent), PARSED)?;
        Ok(if is_negative {
            number.negated()
        } else {
            number
        })
    }

    pub fn from_integer(integer: IBig) -> NumberResult {
        let precision = (&integer).unsigned_abs().bit_len().max(COUNTED);
        Self::rounded(integer.into(), precision)
    }

    pub fn from_f64(value: f64) -> NumberResult {
        if value == 0.0 && value.is_sign_negative() {
            return Ok(Self::from(0).negated());
        }
        match RBig::try_from(value) {
            Ok(exact) => Self::rounded(exact, DOUBLE),
            Err(_) if value.is_infinite() => Ok(Self::infinite(value < 0.0)),
            Err(_) => Err(NumberError::NotANumber),
        }
    }

    fn infinite(is_negative: bool) -> Self {
        Self {
            magnitude: Magnitude::Infinite { is_negative },
            precision: DOUBLE as u32,
        }
    }

    /// The nearest float of that precision, with ties going to the even one.
    fn rounded(exact: RBig, precision: usize) -> NumberResult {
        let mut value = exact;
        if !value.is_zero() {
            let exponent = binary_exponent(&value);
            if exponent.unsigned_abs() as usize > limits::NUMBER_BITS {
                return Err(NumberError::TooLarge);
            }
            let unit = power(2, exponent - precision as i64);
            value = RBig::from(round_half_even(&(value / &unit))) * unit;
        }
        let magnitude = if value.is_int()
            && let Ok(small) = i64::try_from(value.numerator())
        {
            Magnitude::Small(small)
        } else {
            Magnitude::Ratio(Rc::new(value))
        };
        Ok(Self {
            magnitude,
            precision: precision as u32,
        })
    }

    /// The exact value of a finite number.
    pub fn ratio(&self) -> Option<RBig> {
        match &self.magnitude {
            Magnitude::Small(value) => Some((*value).into()),
            Magnitude::Ratio(value) => Some(RBig::clone(value)),
            Magnitude::NegativeZero => Some(RBig::ZERO),
            Magnitude::Infinite { .. } => None,
        }
    }

    pub fn as_i64(&self) -> Option<i64> {
        match self.magnitude {
            Magnitude::Small(value) => Some(value),
            Magnitude::NegativeZero => Some(0),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<IBig> {
        self.ratio()
            .filter(RBig::is_int)
            .map(|ratio| ratio.into_parts().0)
    }

    pub fn to_f64(&self) -> f64 {
        let magnitude = self
            .ratio()
            .map_or(f64::INFINITY, |ratio| ratio.abs().to_f64().value());
        if self.is_negative() {
            -magnitude
        } else {
            magnitude
        }
    }

    /// True of `-0` too.
    pub fn is_negative(&self) -> bool {
        match &self.magnitude {
            Magnitude::Small(value) => *value < 0,
            Magnitude::Ratio(value) => **value < RBig::ZERO,
            Magnitude::NegativeZero => true,
            Magnitude::Infinite { is_negative } => *is_negative,
        }
    }

    pub fn negated(&self) -> Self {
        let magnitude = match &self.magnitude {
            Magnitude::Small(0) => Magnitude::NegativeZero,
            Magnitude::NegativeZero => Magnitude::Small(0),
            Magnitude::Infinite { is_negative } => Magnitude::Infinite {
                is_negative: !is_negative,
            },
            Magnitude::Small(value) if *value != i64::MIN => Magnitude::Small(-value),
            _ => {
                let exact = -self.ratio().unwrap_or_default();
                return Self::rounded(exact, self.precision as usize).unwrap_or(self.clone());
            }
        };
        Self {
            magnitude,
            precision: self.precision,
        }
    }

    /// Applies an operation that is given in three forms. `small` is tried first, on integers.
    /// `exact` is tried next, on finite numbers. `float` gives IEEE 754's answer where neither has
    /// one, and the sign of a zero.
    fn combine(
        &self,
        other: &Self,
        small: fn(i64, i64) -> Option<i64>,
        exact: impl FnOnce(RBig, RBig) -> Option<NumberResult>,
        float: fn(f64, f64) -> f64,
    ) -> NumberResult {
        let as_floats = || float(self.sign_or_special(), other.sign_or_special());
        let result = if let (Some(a), Some(b)) = (self.as_i64(), other.as_i64())
            && let Some(value) = small(a, b)
            && value.unsigned_abs() < 1 << DOUBLE
        {
            Self {
                magnitude: Magnitude::Small(value),
                precision: self.precision.max(other.precision),
            }
        } else if let (Some(a), Some(b)) = (self.ratio(), other.ratio())
            && let Some(result) = exact(a, b)
        {
            result?
        } else {
            return Self::from_f64(as_floats());
        };
        if result.as_i64() == Some(0) && as_floats().is_sign_negative() {
            return Ok(result.negated());
        }
        Ok(result)
    }

    /// A zero or an infinity as itself, and any other number as 1 or -1.
    fn sign_or_special(&self) -> f64 {
        if matches!(
            self.magnitude,
            Magnitude::Small(0) | Magnitude::NegativeZero | Magnitude::Infinite { .. }
        ) {
            return self.to_f64();
        }
        if self.is_negative() { -1.0 } else { 1.0 }
    }

    fn shared_precision(&self, other: &Self) -> usize {
        self.precision.max(other.precision) as usize
    }

    pub fn add(&self, other: &Self) -> NumberResult {
        let exact = |a, b| Some(Self::rounded(a + b, self.shared_precision(other)));
        self.combine(other, i64::checked_add, exact, |a, b| a + b)
    }

    pub fn subtract(&self, other: &Self) -> NumberResult {
        self.add(&other.negated())
    }

    /// A product gets as much precision as it needs, up to that of a parsed number.
    pub fn multiply(&self, other: &Self) -> NumberResult {
        let exact = |a: RBig, b: RBig| {
            Some(Self::rounded(a * b, PARSED).map(|product| {
                let precision = significant_bits(&product.ratio().unwrap_or_default())
                    .max(self.shared_precision(other));
                Self {
                    precision: precision as u32,
                    ..product
                }
            }))
        };
        self.combine(other, i64::checked_mul, exact, |a, b| a * b)
    }

    pub fn divide(&self, other: &Self) -> NumberResult {
        let small = |a: i64, b: i64| {
            if a.checked_rem(b)? == 0 {
                Some(a / b)
            } else {
                None
            }
        };
        let exact = |a: RBig, b: RBig| {
            if b.is_zero() {
                return None;
            }
            Some(Self::rounded(a / b, self.shared_precision(other)))
        };
        self.combine(other, small, exact, |a, b| a / b)
    }

    pub fn remainder(&self, other: &Self) -> NumberResult {
        let (Some(dividend), Some(divisor)) = (self.ratio(), other.ratio()) else {
            return self.multiply(other);
        };
        if divisor.is_zero() {
            return Ok(self.clone());
        }
        if let Some(value) = self
            .as_i64()
            .zip(other.as_i64())
            .and_then(|(a, b)| a.checked_rem(b))
        {
            return Ok(Self {
                magnitude: Magnitude::Small(value),
                precision: self.precision,
            });
        }
        let round = |exact: RBig| {
            Ok(Self::rounded(exact, self.precision as usize)?
                .ratio()
                .unwrap_or_default())
        };
        let quotient = self.divide(other)?.ratio().unwrap_or_default();
        let quotient = round(quotient.trunc().into())?;
        Self::rounded(
            dividend - round(quotient * divisor)?,
            self.precision as usize,
        )
    }

    /// The number rounded to a whole one by `round`, at its own precision.
    pub fn to_whole(&self, round: fn(&RBig) -> IBig) -> NumberResult {
        let Some(ratio) = self.ratio() else {
            return Ok(self.clone());
        };
        Self::rounded(round(&ratio).into(), self.precision as usize)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        if let (Some(a), Some(b)) = (self.as_i64(), other.as_i64()) {
            return a.cmp(&b);
        }
        match (self.ratio(), other.ratio()) {
            (Some(a), Some(b)) => a.cmp(&b),
            // At least one is infinite, so the size of a finite one does not matter.
            _ => self.sign_or_special().total_cmp(&other.sign_or_special()),
        }
    }

    /// Terraform compares fractions by their shortest decimal forms, so that precision does not
    /// tell them apart.
    pub fn equals(&self, other: &Self) -> bool {
        let is_fraction =
            |number: &Self| matches!(&number.magnitude, Magnitude::Ratio(ratio) if !ratio.is_int());
        if self.precision != other.precision && is_fraction(self) && is_fraction(other) {
            return self.to_string() == other.to_string();
        }
        self.compare(other).is_eq()
    }

    pub(super) fn fingerprint(&self) -> u64 {
        match self.as_i64() {
            Some(small) => fingerprint(small),
            None => fingerprint((self.is_negative(), self.ratio().map(RBig::into_parts))),
        }
    }

    /// The decimal digits of the magnitude, and how many of them stand before the point. `count`
    /// asks for that many significant digits; without it, there are as few as identify the number.
    pub fn digits(&self, count: Option<usize>) -> (String, i64) {
        let value = self.ratio().unwrap_or_default().abs();
        if value.is_zero() {
            return (String::new(), 0);
        }
        let mut point = (binary_exponent(&value) as f64 * std::f64::consts::LOG10_2) as i64 - 1;
        while value >= power(10, point) {
            point += 1;
        }
        let scaled = |count: usize| round_half_even(&(&value * power(10, count as i64 - point)));
        let count = count.unwrap_or_else(|| {
            let half_unit = power(2, binary_exponent(&value) - i64::from(self.precision) - 1);
            let is_even = significant_bits(&value) < self.precision as usize;
            let identifies = |count: &usize| {
                let error =
                    (RBig::from(scaled(*count)) * power(10, point - *count as i64) - &value).abs();
                error < half_unit || (is_even && error == half_unit)
            };
            let counts: Vec<usize> = (1..self.precision as usize / 3 + 3).collect();
            counts.partition_point(|count| !identifies(count)) + 1
        });
        let digits = scaled(count).to_string();
        let carried = (digits.len() - count) as i64;
        (digits.trim_end_matches('0').to_owned(), point + carried)
    }

    /// Writes what [`Number::digits`] gives, with no exponent.
    pub fn positional(digits: &str, point: i64) -> String {
        match digits.split_at_checked(point.max(0) as usize) {
            Some(("", fraction)) => format!("0.{}{fraction}", "0".repeat(-point as usize)),
            Some((whole, fraction)) if !fraction.is_empty() => format!("{whole}.{fraction}"),
            _ => format!("{digits}{}", "0".repeat(point as usize - digits.len())),
        }
    }

    /// The magnitude with exactly `decimals` digits after the point.
    pub fn fixed(&self, decimals: usize) -> String {
        let magnitude = self.ratio().unwrap_or_default().abs();
        let scaled = round_half_even(&(magnitude * power(10, decimals as i64))).to_string();
        let digits = "0".repeat((decimals + 1).saturating_sub(scaled.len())) + &scaled;
        let (whole, fraction) = digits.split_at(digits.len() - decimals);
        if decimals == 0 {
            digits
        } else {
            format!("{whole}.{fraction}")
        }
    }
}

/// The shortest decimal form that identifies the number, with no exponent.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.is_negative() { "-" } else { "" };
        match self.magnitude {
            Magnitude::Small(value)
                if self.precision as usize > DOUBLE || value.unsigned_abs() < 1 << DOUBLE =>
            {
                write!(out, "{value}")
            }
            Magnitude::NegativeZero => out.write_str("-0"),
            Magnitude::Infinite { is_negative } => {
                out.write_str(if is_negative { "-Inf" } else { "+Inf" })
            }
            _ => {
                let (digits, point) = self.digits(None);
                write!(out, "{sign}{}", Self::positional(&digits, point))
            }
        }
    }
}

fn power(base: u8, exponent: i64) -> RBig {
    let magnitude = UBig::from(base).pow(exponent.unsigned_abs() as usize);
    if exponent < 0 {
        RBig::from_parts(IBig::ONE, magnitude)
    } else {
        magnitude.into()
    }
}

/// The least `e` for which the magnitude is under `2^e`.
fn binary_exponent(value: &RBig) -> i64 {
    let estimate =
        value.numerator().unsigned_abs().bit_len() as i64 - value.denominator().bit_len() as i64;
    estimate + i64::from(value.clone().abs() >= power(2, estimate))
}

fn significant_bits(value: &RBig) -> usize {
    let numerator = value.numerator().unsigned_abs();
    numerator.bit_len() - numerator.trailing_zeros().unwrap_or(0)
}

fn round_half_even(value: &RBig) -> IBig {
    let (quotient, remainder) = value
        .numerator()
        .unsigned_abs()
        .div_rem(value.denominator());
    let rounds_up = match (remainder << 1).cmp(value.denominator()) {
        Ordering::Equal => quotient.bit(0),
        order => order.is_gt(),
    };
    IBig::from_parts(value.sign(), quotient + u8::from(rounds_up))
}
