//! Numeric functions.

use std::cmp::Ordering;

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::signature::{Function, MANY, Returns, pure};
use super::{Args, Outcome};
use crate::eval::operators::STEPS_PER_BIG_NUMBER;
use crate::limits;
use crate::value::{Number, NumberError, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("abs", 1..=1, Returns::Number, abs),
    pure("ceil", 1..=1, Returns::Number, |args| {
        Ok(args.number(0)?.to_whole(RBig::ceil)?.into())
    }),
    pure("floor", 1..=1, Returns::Number, |args| {
        Ok(args.number(0)?.to_whole(RBig::floor)?.into())
    }),
    pure("log", 2..=2, Returns::Number, |args| {
        in_floats(args, |number, base| number.ln() / base.ln())
    }),
    pure("pow", 2..=2, Returns::Number, |args| in_floats(args, power)),
    pure("signum", 1..=1, Returns::Number, |args| {
        Ok(Number::from(args.int(0)?.signum()).into())
    }),
    pure("max", 1..=MANY, Returns::Number, |args| {
        extreme(args, Ordering::Greater)
    }),
    pure("min", 1..=MANY, Returns::Number, |args| {
        extreme(args, Ordering::Less)
    }),
    pure("parseint", 2..=2, Returns::Number, parseint),
    pure("sum", 1..=1, Returns::Number, sum),
    pure("range", 1..=3, Returns::Collection, range),
];

fn abs(args: &Args) -> Outcome {
    let number = args.number(0)?;
    let magnitude = if number.is_negative() {
        number.negated()
    } else {
        number
    };
    Ok(magnitude.into())
}

fn in_floats(args: &Args, operation: fn(f64, f64) -> f64) -> Outcome {
    Ok(Number::from_f64(operation(
        args.number(0)?.to_f64(),
        args.number(1)?.to_f64(),
    ))?
    .into())
}

/// Go multiplies out the whole part of the exponent, which rounds differently from the C library.
fn power(base: f64, exponent: f64) -> f64 {
    let rough = base.powf(exponent);
    if !rough.is_normal() || exponent.abs() > f64::from(i32::MAX) {
        return rough;
    }
    let whole = (exponent.abs() - 0.5).ceil();
    let mut result = match exponent.abs() - whole {
        0.0 => 1.0,
        0.5 if whole == 0.0 => base.sqrt(),
        fraction => (fraction * base.ln()).exp(),
    };
    let mut square = base;
    let mut bits = whole as u32;
    while bits != 0 {
        if bits & 1 == 1 {
            result *= square;
        }
        square *= square;
        bits >>= 1;
    }
    if exponent < 0.0 { 1.0 / result } else { result }
}

fn extreme(args: &Args, wanted: Ordering) -> Outcome {
    let mut best = args.number(0)?;
    for index in 1..args.values.len() {
        let next = args.number(index)?;
        if next.compare(&best) == wanted {
            best = next;
        }
    }
    Ok(best.into())
}

fn parseint(args: &Args) -> Outcome {
    let text = args.values[0]
        .as_str()
        .ok_or_else(|| args.wrong_type(0, "a string"))?;
    let Ok(base @ 2..=62) = u32::try_from(args.int(1)?) else {
        return Err(args.error("the base must be from 2 to 62"));
    };
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.len() > limits::NUMBER_BITS {
        return Err(NumberError::TooLarge.into());
    }
    let magnitude = parse_digits(digits, base)
        .ok_or_else(|| args.error("the text is not a number in that base"))?;
    Ok(Number::from_integer(if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })?
    .into())
}

fn parse_digits(digits: &str, base: u32) -> Option<IBig> {
    if digits.is_empty() {
        return None;
    }
    let mut number = IBig::ZERO;
    for character in digits.chars() {
        let mut digit = character.to_digit(36)?;
        // Past base 36, capitals are digits of their own.
        if base > 36 && character.is_ascii_uppercase() {
            digit += 26;
        }
        if digit >= base {
            return None;
        }
        number = number * base + digit;
    }
    Some(number)
}

fn sum(args: &Args) -> Outcome {
    let [first, rest @ ..] = args.items(0)? else {
        return Err(args.error("the list is empty"));
    };
    let mut total = args.number_of(first)?;
    for item in rest {
        total = total.add(&args.number_of(item)?)?;
    }
    Ok(total.into())
}

fn range(args: &Args) -> Outcome {
    const TERRAFORM_LIMIT: usize = 1024;
    let (mut next, end) = if args.values.len() == 1 {
        (0.into(), args.number(0)?)
    } else {
        (args.number(0)?, args.number(1)?)
    };
    let step = if args.values.len() == 3 {
        args.number(2)?
    } else {
        Number::from(if end.compare(&next).is_lt() { -1 } else { 1 })
    };
    let onward = if step.is_negative() {
        Ordering::Greater
    } else {
        Ordering::Less
    };
    if next.compare(&end) == onward.reverse() {
        return Err(args.error("the step leads away from the end"));
    }
    let mut items = Vec::new();
    while next.compare(&end) == onward && !next.equals(&end) {
        if items.len() == TERRAFORM_LIMIT {
            return Err(args.error("Terraform's limit is 1,024 values"));
        }
        if next.as_i64().is_none() {
            args.charge(STEPS_PER_BIG_NUMBER)?;
        }
        let following = next.add(&step)?;
        items.push(next.into());
        next = following;
    }
    Ok(Value::list(Type::Number, items))
}
