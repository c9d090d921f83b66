//! `list()` and `map()`, which Terraform had until 0.15.

use super::arguments::known_str;
use super::signature::{Function, Holes, MANY, Returns, pure};
use super::{Args, Outcome, Stop};
use crate::eval::{Evaluator, ScopeId};
use crate::value::{EntryMap, Type, Value};

const FUNCTIONS: &[Function] = &[
    pure("list", 0..=MANY, Returns::Collection, list)
        .holes(Holes::PassedThrough)
        .nullable_from(0),
    pure("map", 0..=MANY, Returns::Collection, map)
        .holes(Holes::PassedThrough)
        .nullable_from(0),
];

impl Evaluator<'_> {
    /// The function of this name, if a release that has it can run the module and the root.
    pub(super) fn legacy_function(&self, name: &str, scope: ScopeId) -> Option<&'static Function> {
        let function = FUNCTIONS.iter().find(|function| function.name == name)?;
        let modules = [self.root(), self.scope(scope).module];
        let releases = self.workspace.terraform_constraints(&modules);
        releases.and("< 0.15").newest().map(|_| function)
    }
}

fn list(args: &Args) -> Outcome {
    let items = Value::tuple(args.values.to_vec());
    Ok(items.convert(&Type::list(Type::Any))?)
}

fn map(args: &Args) -> Outcome {
    let (pairs, []) = args.values.as_chunks::<2>() else {
        return Err(args.error("the last key has no value"));
    };
    let mut entries = EntryMap::new();
    for [key, value] in pairs {
        if !key.is_known() || key.summary().secrecy.is_secret() {
            return Err(Stop::Unknown);
        }
        let earlier = entries.insert(known_str(key)?.into(), value.clone());
        if earlier.is_some() {
            return Err(args.error("a key is repeated"));
        }
    }
    Ok(Value::object(entries.into()).convert(&Type::map(Type::Any))?)
}
