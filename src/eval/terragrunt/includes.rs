//! `include` blocks, and the files that `read_terragrunt_config()` reads.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{STEPS_PER_PATH, TerragruntFile, plain_text, why_unknown};
use crate::eval::memo::Input;
use crate::eval::{Env, Evaluated, Evaluator, ScopeId};
use crate::limits::{self, Limit};
use crate::source::{Problem, ProblemKind, ReadError, Span};
use crate::syntax::{Block, Name};
use crate::value::{Cause, EvalError, Hole, Value};
use crate::workspace::{Definition, UNIT_FILE};

pub(super) struct Include {
    /// Empty for a block with no label.
    pub name: Name,
    /// The included file, or the unknown that stands for all in it.
    pub scope: Result<ScopeId, Value>,
    pub is_exposed: bool,
    pub strategy: MergeStrategy,
}

impl Include {
    /// Stands for any number of includes that are not read.
    fn unknown(value: Value) -> Self {
        Self {
            name: "".into(),
            scope: Err(value),
            is_exposed: true,
            strategy: MergeStrategy::Deep,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MergeStrategy {
    NoMerge,
    Shallow,
    Deep,
}

impl<'w> Evaluator<'w> {
    /// The includes of a file, weakest first.
    pub(super) fn includes(&mut self, scope: ScopeId) -> Rc<[Include]> {
        let Some(file) = self.terragrunt_file(scope).filter(|file| !file.is_included) else {
            return Rc::default();
        };
        if !self.terragrunt.includes.contains_key(&scope) {
            // The blocks themselves are evaluated as if there were none.
            self.terragrunt.includes.insert(scope, Default::default());
            let loaded = self.isolated(|evaluator| {
                if let Some(surplus) = file.blocks("include").nth(limits::TERRAGRUNT_INCLUDES) {
                    let unknown = evaluator.cut_short(Limit::TerragruntIncludes, surplus.header);
                    return Rc::from([Include::unknown(unknown)]);
                }
                let blocks = file.blocks("include");
                let load = |block| evaluator.load_include(block, &file, scope);
                blocks.map(load).collect()
            });
            self.terragrunt.includes.insert(scope, loaded);
        }
        let (includes, inputs) = self.terragrunt.includes[&scope].clone();
        self.depend_on(inputs);
        includes
    }

    fn load_include(&mut self, block: &Block, file: &TerragruntFile, scope: ScopeId) -> Include {
        let (definition, env) = (Definition::new(block), Env::of(scope));
        let expose = Value::from(self.argument_of(&definition, "expose", &env));
        let written = Value::from(self.argument_of(&definition, "merge_strategy", &env));
        let strategy = match written.as_str() {
            None if written.is_null() => Ok(MergeStrategy::Shallow),
            None => Err(self.unread_include(block.header, &why_unknown(&written))),
            Some("no_merge") => Ok(MergeStrategy::NoMerge),
            Some("shallow") => Ok(MergeStrategy::Shallow),
            Some("deep") => Ok(MergeStrategy::Deep),
            Some(_) => Err(self.broken_unit(
                block.header,
                "merge_strategy must be \"no_merge\", \"shallow\" or \"deep\"",
            )),
        };
        let (included, strategy) = match strategy {
            Ok(strategy) => (self.included_file(&definition, file, &env), strategy),
            // An unknown that is merged deeply leaves the least known.
            Err(unknown) => (Err(unknown), MergeStrategy::Deep),
        };
        Include {
            name: block.label(0).into(),
            scope: included,
            is_exposed: !expose.is_null() && expose.as_bool() != Some(false),
            strategy,
        }
    }

    fn included_file(
        &mut self,
        block: &Definition,
        includer: &TerragruntFile,
        env: &Env,
    ) -> Result<ScopeId, Value> {
        let Some(expr) = block.expr("path") else {
            return Err(self.broken_unit(block.header(), "the include has no path"));
        };
        let written = match self.eval(expr, env) {
            Ok(written) => written,
            Err(error) => return Err(self.failed_in_unit(&error, expr.span)),
        };
        let Some(path) = plain_text(&written) else {
            return Err(self.unread_include(expr.span, &why_unknown(&written)));
        };
        let path = path_clean::clean(includer.context.join(path));
        let name = self.workspace.sources.name(&path);
        let scope = match self.open_configuration(&path, Some(&includer.context)) {
            Ok(opened) => opened?,
            Err(error) if self.is_surely_missing(&path, &error) => {
                return Err(self.broken_unit(expr.span, &format!("{name} {error}")));
            }
            Err(error) => return Err(self.unread_include(expr.span, &format!("{name} {error}"))),
        };
        let included = self.terragrunt_file(scope);
        if included.is_some_and(|file| file.blocks("include").next().is_some()) {
            let cause = format!(
                "{name} has an include of its own, and only one level is allowed. \
                 Include both files here, or use read_terragrunt_config()"
            );
            return Err(self.broken_unit(expr.span, &cause));
        }
        Ok(scope)
    }

    pub(super) fn is_surely_missing(&self, path: &Path, error: &ReadError) -> bool {
        *error == ReadError::Missing && !self.workspace.sources.is_in_absent_submodule(path)
    }

    fn unread_include(&mut self, span: Span, why: &str) -> Value {
        if !self.is_stack_template() {
            let message = format!("what this include sets is not checked: {why}");
            let note = Problem::at(span, ProblemKind::FileNotRead, message);
            self.memo.record(Input::Note(note));
        }
        Hole::new(span, "the included file", Cause::File("is not read".into())).into()
    }

    /// The folder that `path_relative_to_include()` and its like refer to. `None` if it is not
    /// known.
    pub(in crate::eval) fn include_folder(
        &mut self,
        scope: ScopeId,
        name: Option<&str>,
    ) -> Result<Option<PathBuf>, EvalError> {
        let Some(file) = self.terragrunt_file(scope) else {
            return Ok(None);
        };
        let includes = self.includes(scope);
        let include = match &*includes {
            [] => return Ok(Some(file.folder.clone())),
            [only] => Some(only),
            several => several.iter().find(|include| Some(&*include.name) == name),
        };
        let Some(include) = include else {
            return Err(EvalError::invalid(
                "the file has several includes, so the call must name one of them",
            ));
        };
        let Ok(included) = include.scope else {
            return Ok(None);
        };
        let included = self.terragrunt_file(included);
        Ok(included.map(|file| file.folder.clone()))
    }

    /// What `read_terragrunt_config()` gives for an absolute path. `None` if there is no such file.
    pub(in crate::eval) fn read_configuration(
        &mut self,
        mut path: PathBuf,
        call: Span,
    ) -> Option<Evaluated> {
        self.charge(STEPS_PER_PATH);
        let sources = &self.workspace.sources;
        let real = sources.resolve(&path);
        if real.is_ok_and(|real| sources.is_folder(&real)) {
            path.push(UNIT_FILE);
        }
        if let Some((value, inputs)) = self.terragrunt.read.get(&path).cloned() {
            self.depend_on(inputs);
            return Some(value);
        }
        let name = sources.name(&path);
        if self.terragrunt.reading.contains(&path) {
            let cause = format!("{name} is read again while it is being read (a cycle)");
            return Some(Ok(self.broken_unit(call, &cause)));
        }
        if self.terragrunt.reading.len() >= limits::TERRAGRUNT_DEPTH {
            return Some(Ok(self.cut_short(Limit::TerragruntDepth, call)));
        }
        self.terragrunt.reading.push(path.clone());
        let (value, inputs) = self.isolated(|evaluator| {
            Some(match evaluator.open_configuration(&path, None) {
                Ok(Ok(scope)) => evaluator.whole_configuration(scope),
                Ok(Err(unknown)) => Ok(unknown),
                Err(error) if evaluator.is_surely_missing(&path, &error) => return None,
                Err(error) => {
                    Ok(Hole::new((), &name, Cause::File(error.to_string().into())).into())
                }
            })
        });
        self.terragrunt.reading.pop();
        self.memo.record_all(inputs.iter().cloned());
        let value = value?;
        if self.exhausted().is_none() {
            self.terragrunt.read.insert(path, (value.clone(), inputs));
        }
        Some(value)
    }
}
