//! Type conversions and sensitivity.

use super::signature::{Function, Holes, Returns, evaluating, pure};
use super::{Args, Outcome, Stop};
use crate::value::{Kind, Secrecy, Type};

pub const FUNCTIONS: &[Function] = &[
    conversion("tostring", |args| convert(args, &Type::String)),
    conversion("tonumber", |args| convert(args, &Type::Number)).holes(Holes::Handled),
    conversion("tobool", |args| convert(args, &Type::Bool)).holes(Holes::Handled),
    conversion("tolist", |args| convert(args, &Type::list(Type::Any))),
    conversion("toset", |args| convert(args, &Type::set(Type::Any))).holes(Holes::Handled),
    conversion("tomap", |args| convert(args, &Type::map(Type::Any))),
    conversion("ephemeralasnull", |args| {
        if args.values[0].summary().secrecy.is_secret() {
            Err(Stop::Unknown)
        } else {
            Ok(args.values[0].clone())
        }
    }),
    conversion("nonsensitive", nonsensitive).deciding_its_own_secrecy(),
    conversion("issensitive", issensitive).deciding_its_own_secrecy(),
    evaluating("sensitive", 1..=1, Returns::Anything, |evaluator, args| {
        Ok(evaluator.mark_sensitive(args.values[0].clone()))
    })
    .holes(Holes::PassedThrough)
    .nullable_from(0),
];

const fn conversion(name: &'static str, run: fn(&Args) -> Outcome) -> Function {
    pure(name, 1..=1, Returns::Anything, run)
        .holes(Holes::PassedThrough)
        .nullable_from(0)
}

fn convert(args: &Args, ty: &Type) -> Outcome {
    let converted = args.values[0].convert(ty)?;
    // Text with holes may turn out not to be a number, which `try` must know.
    if args.values[0].as_text().is_some() && matches!(converted.kind, Kind::Unknown(_)) {
        Err(Stop::Unknown)
    } else {
        Ok(converted)
    }
}

/// Takes the mark off a value that has it as a whole. Members that are sensitive on their own stay
/// so.
fn nonsensitive(args: &Args) -> Outcome {
    let value = &args.values[0];
    if !value.own_secrecy().sensitive {
        return Ok(value.clone());
    }
    Ok(value.map_origins(&mut |origin| {
        origin.clone().without_secrecy().with_secrecy(Secrecy {
            sensitive: false,
            ..origin.secrecy
        })
    }))
}

fn issensitive(args: &Args) -> Outcome {
    let value = &args.values[0];
    let is_marked = value.own_secrecy().sensitive;
    // A provider may mark what it computes.
    if is_marked || value.is_known() {
        Ok(is_marked.into())
    } else {
        Err(Stop::Unknown)
    }
}
