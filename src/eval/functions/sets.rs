//! Functions on sets.

use std::collections::HashSet;

use super::signature::{Function, Holes, MANY, Returns, pure};
use super::{Args, Outcome};
use crate::limits;
use crate::value::{Type, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("setunion", 1..=MANY, Returns::Collection, |args| {
        combine(args, |kept, other| kept.extend(other))
    }),
    pure("setintersection", 1..=MANY, Returns::Collection, |args| {
        combine(args, |kept, other| retain(kept, &other, true))
    }),
    pure("setsubtract", 2..=2, Returns::Collection, |args| {
        combine(args, |kept, other| retain(kept, &other, false))
    }),
    pure("setproduct", 2..=MANY, Returns::Collection, setproduct).holes(Holes::Handled),
];

fn retain(kept: &mut Vec<Value>, other: &[Value], when_shared: bool) {
    let other: HashSet<u64> = other.iter().map(Value::fingerprint).collect();
    kept.retain(|item| other.contains(&item.fingerprint()) == when_shared);
}

fn combine(args: &Args, operation: fn(&mut Vec<Value>, Vec<Value>)) -> Outcome {
    let types = (0..args.values.len())
        .map(|index| Ok(args.list(index, Type::Any)?.0))
        .collect::<Outcome<Vec<_>>>()?;
    let element = Type::unify(&types).ok_or_else(|| args.error("the sets differ in type"))?;
    let (_, mut kept) = args.list(0, element.clone())?;
    for index in 1..args.values.len() {
        let (_, other) = args.list(index, element.clone())?;
        operation(&mut kept, other);
    }
    Ok(Value::set(element, kept))
}

fn setproduct(args: &Args) -> Outcome {
    let factors = (0..args.values.len())
        .map(|index| args.list(index, Type::Any))
        .collect::<Outcome<Vec<_>>>()?;
    let count = factors.iter().fold(1, |count: u64, (_, items)| {
        count.saturating_mul(items.len() as u64)
    });
    args.reserve(count.saturating_mul((factors.len() as u64 + 1) * limits::NODE_WEIGHT))?;
    let row = |mut number: u64| {
        // The last factor varies fastest, like the last digit of a number.
        let mut row = Vec::with_capacity(factors.len());
        for (_, items) in factors.iter().rev() {
            let length = items.len() as u64;
            row.push(items[(number % length) as usize].clone());
            number /= length;
        }
        row.reverse();
        Value::tuple(row)
    };
    let element = Type::Tuple(factors.iter().map(|(element, _)| element.clone()).collect());
    let has_set = args
        .values
        .iter()
        .any(|factor| matches!(factor.ty(), Type::Set(_)));
    let product = Value::list(element.clone(), (0..count).map(row).collect());
    args.reserve(product.summary().weight)?;
    Ok(if has_set {
        product.convert(&Type::set(element))?
    } else {
        product
    })
}
