//! Numeric functions.

use std::cmp::Ordering;

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::signature::{Function, MANY, Returns, pure};
use super::{Args, Outcome};
use crate::limits;
use crate::value::{Number, NumberError, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("abs", 1..=1, Returns::Number, |args| {
        args.number(0).map(|n| if n.is_negative() { n.negated() } else { n }.into())
    }),
    pure("ceil", 1..=1, Returns::Number, |args| Ok(args.number(0)?.to_whole(RBig::ceil)?.into())),
    pure("floor", 1..=1, Returns::Number, |args| Ok(args.number(0)?.to_whole(RBig::floor)?.into())),
    pure("log", 2..=2, Returns::Number, |args| in_floats(args, |number, base| number.ln() / base.ln())),
    pure("pow", 2..=2, Returns::Number, |args| in_floats(args, power)),
    pure("signum", 1..=1, Returns::Number, |args| Ok(Number::from(args.int(0)?.signum()).into())),
    pure("max", 1..=MANY, Returns::Number, |args| extreme(args, Ordering::Greater)),
    pure("min", 1..=MANY, Returns::Number, |args| extreme(args, Ordering::Less)),
    pure("parseint", 2..=2, Returns::Number, parseint),
    pure("sum", 1..=1, Returns::Number, sum),
    pure("range", 1..=3, Returns::Collection, range),
];

fn in_floats(args: &Args, operation: fn(f64, f64) -> f64) -> Outcome {
    Ok(Number::from_f64(operation(args.number(0)?.to_f64(), args.number(1)?.to_f64()))?.into())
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
    let squares = std::iter::successors(Some(base), |square| Some(square * square));
    squares
        .take(32)
        .enumerate()
        .filter(|(bit, _)| whole as u32 >> bit & 1 == 1)
        .for_each(|(_, square)| result *= square);
    if exponent < 0.0 { 1.0 / result } else { result }
}

fn extreme(args: &Args, wanted: Ordering) -> Outcome {
    let mut best = args.number(0)?;
    for index in 1..args.values.len() {
        best = Some(args.number(index)?).filter(|next| next.compare(&best) == wanted).unwrap_or(best);
    }
    Ok(best.into())
}

fn parseint(args: &Args) -> Outcome {
    let text = args.values[0].as_str().ok_or_else(|| args.wrong_type(0, "a string"))?;
    let base = u32::try_from(args.int(1)?)
        .ok()
        .filter(|base| (2..=62).contains(base))
        .ok_or_else(|| args.error("the base must be from 2 to 62"))?;
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.len() > limits::NUMBER_BITS {
        return Err(NumberError::TooLarge.into());
    }
    // Past base 36, capitals are digits of their own.
    let digit = |c: char| {
        Some(c.to_digit(36)? + if base > 36 && c.is_ascii_uppercase() { 26 } else { 0 }).filter(|&digit| digit < base)
    };
    let magnitude =
        digits.chars().try_fold(IBig::ZERO, |sum, c| Some(sum * base + digit(c)?)).filter(|_| !digits.is_empty());
    let magnitude = magnitude.ok_or_else(|| args.error("the text is not a number in that base"))?;
    Ok(Number::from_integer(if text.starts_with('-') { -magnitude } else { magnitude })?.into())
}

fn sum(args: &Args) -> Outcome {
    let [first, rest @ ..] = args.items(0)? else { return Err(args.error("the list is empty")) };
    rest.iter().try_fold(args.number_of(first)?, |sum, item| Ok(sum.add(&args.number_of(item)?)?)).map(Value::from)
}

fn range(args: &Args) -> Outcome {
    const TERRAFORM_LIMIT: usize = 1024;
    let (mut next, end) =
        if args.values.len() == 1 { (0.into(), args.number(0)?) } else { (args.number(0)?, args.number(1)?) };
    let step = if args.values.len() == 3 {
        args.number(2)?
    } else {
        Number::from(if end.compare(&next).is_lt() { -1 } else { 1 })
    };
    let onward = if step.is_negative() { Ordering::Greater } else { Ordering::Less };
    if next.compare(&end) == onward.reverse() {
        return Err(args.error("the step leads away from the end"));
    }
    let mut items = Vec::new();
    while next.compare(&end) == onward && !next.equals(&end) {
        if items.len() == TERRAFORM_LIMIT {
            return Err(args.error("Terraform's limit is 1,024 values"));
        }
        args.charge(if next.as_i64().is_some() { 0 } else { 100 })?;
        let following = next.add(&step)?;
        items.push(std::mem::replace(&mut next, following).into());
    }
    Ok(Value::list(Type::Number, items))
}
