//! The functions that Terragrunt adds to Terraform's. Any that is not listed gives a hole.
//!
//! <https://terragrunt.gruntwork.io/docs/reference/hcl/functions/>

use std::path::{Path, PathBuf};

use super::signature::{Function, Holes, MANY, Returns, evaluating, pure};
use super::{Args, FUNCTIONS as TERRAFORM_FUNCTIONS, Outcome, Stop};
use crate::eval::path_style::PathStyle;
use crate::eval::{Env, Evaluated, Evaluator, ScopeId};
use crate::source::{ReadError, Span, relative_name, repository_root};
use crate::value::{Cause, Hole, Origin, Type, Value};
use crate::workspace::UNIT_FILE;

const FUNCTIONS: &[Function] = &[
    evaluating(
        "find_in_parent_folders",
        0..=2,
        Returns::Text,
        find_in_parent_folders,
    ),
    evaluating(
        "get_terragrunt_dir",
        0..=0,
        Returns::Text,
        |evaluator, args| Ok(absolute(args, &context(evaluator, args)?)),
    ),
    evaluating(
        "get_original_terragrunt_dir",
        0..=0,
        Returns::Text,
        |evaluator, args| {
            let unit = evaluator.inputs.terragrunt_unit().ok_or(Stop::Unknown)?;
            Ok(absolute(args, unit.folder()))
        },
    ),
    evaluating(
        "get_parent_terragrunt_dir",
        0..=1,
        Returns::Text,
        |evaluator, args| Ok(absolute(args, &include_folder(evaluator, args)?)),
    ),
    evaluating(
        "path_relative_to_include",
        0..=1,
        Returns::Text,
        |evaluator, args| {
            let included = include_folder(evaluator, args)?;
            Ok(args.string(&relative_name(&context(evaluator, args)?, &included)))
        },
    ),
    evaluating(
        "path_relative_from_include",
        0..=1,
        Returns::Text,
        |evaluator, args| {
            let included = include_folder(evaluator, args)?;
            Ok(args.string(&relative_name(&included, &context(evaluator, args)?)))
        },
    ),
    evaluating("get_repo_root", 0..=0, Returns::Text, |evaluator, args| {
        Ok(absolute(args, &repository(evaluator, args)?))
    }),
    evaluating(
        "get_path_from_repo_root",
        0..=0,
        Returns::Text,
        |evaluator, args| {
            let root = repository(evaluator, args)?;
            Ok(args.string(&relative_name(&context(evaluator, args)?, &root)))
        },
    ),
    evaluating(
        "get_path_to_repo_root",
        0..=0,
        Returns::Text,
        |evaluator, args| {
            let root = repository(evaluator, args)?;
            Ok(args.string(&relative_name(&root, &context(evaluator, args)?)))
        },
    ),
    evaluating(
        "read_terragrunt_config",
        1..=2,
        Returns::Anything,
        read_terragrunt_config,
    )
    .holes(Holes::PassedThrough)
    .nullable_from(1),
    evaluating("read_tfvars_file", 1..=1, Returns::Text, read_tfvars_file),
    evaluating(
        "sops_decrypt_file",
        1..=1,
        Returns::Text,
        |evaluator, args| {
            let hole = Hole::new(arguments_of(args), "sops_decrypt_file()", Cause::Function);
            Ok(evaluator.mark_sensitive(Returns::Text.unknown(hole, args.origin.clone())))
        },
    ),
    evaluating("run_cmd", 1..=MANY, Returns::Text, |evaluator, args| {
        let hole = evaluator.fresh_hole("run_cmd()", Cause::Function);
        Ok(Returns::Text.unknown(hole, args.origin.clone()))
    }),
    pure("get_env", 1..=2, Returns::Text, get_env).holes(Holes::Handled),
    pure("mark_as_read", 1..=1, Returns::Text, |args| {
        Ok(args.text(0)?.into())
    }),
    pure(
        "get_terraform_commands_that_need_vars",
        0..=0,
        Returns::Collection,
        |args| {
            let names = [
                "apply", "console", "destroy", "import", "plan", "push", "refresh",
            ];
            Ok(Value::list(
                Type::String,
                names.map(|name| args.string(name)).into(),
            ))
        },
    ),
];

impl Evaluator<'_> {
    pub(super) fn terragrunt_function(
        &self,
        name: &str,
        scope: ScopeId,
    ) -> Option<&'static Function> {
        self.terragrunt_file(scope)?;
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    /// As `jsonencode`.
    pub(in crate::eval) fn as_json(&mut self, value: &Value, span: Span) -> Evaluated {
        let (values, env) = (std::slice::from_ref(value), Env::of(ScopeId::ROOT));
        self.apply(TERRAFORM_FUNCTIONS["jsonencode"], values, span, &env)
    }
}

/// The folder that the call's relative paths start from.
fn context(evaluator: &Evaluator, args: &Args) -> Outcome<PathBuf> {
    let file = evaluator.terragrunt_file(args.scope).ok_or(Stop::Unknown)?;
    Ok(file.context.clone())
}

fn absolute(args: &Args, path: &Path) -> Value {
    args.string(&PathStyle::NATIVE.with_slashes(&path.to_string_lossy()))
}

fn arguments_of(args: &Args) -> Vec<u64> {
    args.values.iter().map(Value::fingerprint).collect()
}

fn repository(evaluator: &Evaluator, args: &Args) -> Outcome<PathBuf> {
    let folder = context(evaluator, args)?;
    Ok(repository_root(&folder).ok_or(Stop::Unknown)?.to_owned())
}

fn include_folder(evaluator: &mut Evaluator, args: &Args) -> Outcome<PathBuf> {
    let name = if args.values.is_empty() {
        None
    } else {
        Some(args.str(0)?)
    };
    evaluator
        .include_folder(args.scope, name.as_deref())?
        .ok_or(Stop::Unknown)
}

/// The first argument as a path. A sensitive one counts as unknown, since messages show paths.
fn path_argument(args: &Args) -> Outcome<PathBuf> {
    if args.values[0].summary().secrecy.is_secret() {
        return Err(Stop::Unknown);
    }
    Ok(PathBuf::from(&*args.str(0)?))
}

fn unread(evaluator: &mut Evaluator, args: &Args, name: &str, why: &str) -> Value {
    evaluator.assumed_success = true;
    let hole = Hole::new((args.name, args.scope), name, Cause::File(why.into()));
    Returns::Text.unknown(hole, Origin::at(args.span))
}

/// Nothing above the repository is taken to be meant.
fn find_in_parent_folders(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let mut wanted = PathBuf::from(UNIT_FILE);
    if !args.values.is_empty() && !args.str(0)?.is_empty() {
        wanted = path_argument(args)?;
    }
    let name = wanted.to_string_lossy();
    if evaluator.is_stack_template() {
        return Ok(unread(
            evaluator,
            args,
            &name,
            "depends on where a stack puts the unit",
        ));
    }
    let sources = &evaluator.workspace.sources;
    let start = context(evaluator, args)?;
    for folder in start.ancestors().skip(1) {
        if !sources.boundary().contains(folder) {
            break;
        }
        let candidate = path_clean::clean(folder.join(&wanted));
        evaluator.look_at(&candidate);
        match sources.resolve(&candidate) {
            Ok(_) => return Ok(absolute(args, &candidate)),
            Err(ReadError::Missing) if candidate.parent() == Some(folder) => {}
            Err(ReadError::Missing) if !sources.is_in_absent_submodule(&candidate) => {}
            Err(error) => return Ok(unread(evaluator, args, &name, &error.to_string())),
        }
    }
    if repository_root(&start).is_none() {
        return Ok(unread(
            evaluator,
            args,
            &name,
            "may be above the scanned folder (see --allow-path)",
        ));
    }
    match args.values.get(1) {
        Some(fallback) => Ok(fallback.convert(&Type::String)?),
        None => Err(args.error(&format!("no folder above holds {name}"))),
    }
}

fn read_terragrunt_config(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let path = path_clean::clean(context(evaluator, args)?.join(path_argument(args)?));
    let name = evaluator.workspace.sources.name(&path);
    let Some(read) = evaluator.read_configuration(path, args.span) else {
        let default = args.values.get(1).cloned();
        return default.ok_or_else(|| args.error(&format!("{name} does not exist")));
    };
    let configuration = read?;
    evaluator.assumed_success |= configuration.known_entries().is_none();
    Ok(configuration)
}

fn read_tfvars_file(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let path = path_clean::clean(context(evaluator, args)?.join(path_argument(args)?));
    let name = evaluator.workspace.sources.name(&path);
    match evaluator.file_of_values(&path) {
        Ok(values) => Ok(evaluator.as_json(&values?, args.span)?),
        Err(ReadError::Missing) => Err(args.error(&format!("{name} does not exist"))),
        Err(error) => Ok(unread(evaluator, args, &name, &error.to_string())),
    }
}

/// The default says nothing of the machine that Terragrunt runs on.
fn get_env(args: &Args) -> Outcome {
    let label = match args.values[0].as_str() {
        Some(name) if !args.values[0].summary().secrecy.is_secret() => format!("get_env({name:?})"),
        _ => "get_env()".to_owned(),
    };
    let hole = Hole::new(arguments_of(args), label, Cause::Environment);
    Ok(Returns::Text.unknown(hole, args.origin.clone()))
}
