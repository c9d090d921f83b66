//! Resolves the names at the start of a traversal: `var`, `local`, `path`, resources and the rest.

use super::memo::{Input, Slot};
use super::path_style::PathStyle;
use super::{Env, Evaluated, Evaluator, ScopeId};
use crate::source::{FileId, Span, relative_name};
use crate::syntax::prescan::Section;
use crate::syntax::{Access, Attribute, Name};
use crate::value::{Bounds, Cause, Charset, EvalError, Hole, Origin, Step, Text, Type, Value};
use crate::workspace::{Definition, Lookup};

/// A block or a local that a reference can lead to.
pub(super) trait InFile {
    fn file(&self) -> FileId;
}

impl InFile for Definition<'_> {
    fn file(&self) -> FileId {
        self.header().file
    }
}

impl InFile for &Attribute {
    fn file(&self) -> FileId {
        self.name_span.file
    }
}

impl<'w> Evaluator<'w> {
    pub(super) fn reference(
        &mut self,
        root: &Name,
        accesses: &[Access],
        span: Span,
        env: &Env,
    ) -> Evaluated {
        if let Some(value) = env.bound(root) {
            return self.traverse(value.clone(), accesses, span, env);
        }
        let incomplete = || EvalError::invalid(format!("`{root}` is not a complete reference"));
        if env.in_template {
            return Err(incomplete());
        }
        if self.is_terragrunt(env.scope) {
            return self.terragrunt_reference(root, accesses, span, env);
        }
        if let (super::terragrunt::INPUTS_NAME, [Access::Attribute(name)]) = (&**root, accesses) {
            return self.unit_argument(name);
        }
        let name = |index: usize| match accesses.get(index) {
            Some(Access::Attribute(name)) => Ok(name.clone()),
            Some(Access::Index(key)) if let Some(name) = key.as_literal() => Ok(name.into()),
            _ => Err(incomplete()),
        };
        let scope = env.scope;
        let first = name(0)?;
        let (mut value, used) = match &**root {
            "var" => (
                self.named(scope, Section::Variable, &first, span, Self::variable)?,
                1,
            ),
            "local" => (
                self.named(scope, Section::Locals, &first, span, Self::local)?,
                1,
            ),
            "module" => (
                self.named(scope, Section::Module, &first, span, Self::module_call)?,
                1,
            ),
            "data" => (
                self.resource(scope, Section::Data, &first, &name(1)?, span)?,
                2,
            ),
            "resource" => (
                self.resource(scope, Section::Resource, &first, &name(1)?, span)?,
                2,
            ),
            "count" | "each" => (self.instance_key(root, &first, span, env)?, 1),
            "path" => (self.path(scope, &first, span)?, 1),
            "terraform" | "tofu" => (self.terraform(&first), 1),
            "self" | "ephemeral" => (
                Hole::new(scope, format!("{root}.{first}"), Cause::Computed).into(),
                1,
            ),
            _ => (
                self.resource(scope, Section::Resource, root, &first, span)?,
                1,
            ),
        };
        value = self.traverse(value, &accesses[used..], span, env)?;
        // An unknown has no text of its own to point at, so it is located where it is used.
        if value.as_hole().is_some() {
            value.origin.span = Some(span);
        }
        Ok(value)
    }

    pub(super) fn named(
        &mut self,
        scope: ScopeId,
        section: Section,
        name: &Name,
        span: Span,
        compute: fn(&mut Self, ScopeId, &Name) -> Evaluated,
    ) -> Evaluated {
        self.memoised(
            Slot::Named(scope, section, name.clone()),
            span,
            |evaluator| compute(evaluator, scope, name),
        )
    }

    fn local(&mut self, scope: ScopeId, name: &Name) -> Evaluated {
        let lookup = self
            .scope(scope)
            .module
            .local(&self.workspace.sources, name);
        match self.declared(lookup, scope, &format!("local.{name}")) {
            Ok(attribute) => {
                self.memo.record(Input::File(attribute.name_span.file));
                self.eval(&attribute.value, &Env::of(scope))
            }
            Err(unknown) => Ok(unknown),
        }
    }

    /// What was looked up, or the unknown that stands for it: a generator may declare it before
    /// Terraform runs.
    pub(super) fn declared<T: InFile>(
        &mut self,
        lookup: Lookup<'w, T>,
        scope: ScopeId,
        label: &str,
    ) -> Result<T, Value> {
        let cause = match lookup {
            Lookup::Found(found) => {
                // It parses, but Terraform refuses the whole file if anything else in it does not.
                if let Some(problem) = self.scope(scope).module.first_problem_in(found.file()) {
                    self.memo.record(Input::Problem(problem.clone()));
                }
                return Ok(found);
            }
            Lookup::Absent => Cause::Undeclared,
            Lookup::Broken(problem) => {
                self.memo.record(Input::Problem(problem.clone()));
                Cause::BrokenFile
            }
        };
        Err(Hole::new(scope, label, cause).into())
    }

    fn path(&mut self, scope: ScopeId, name: &str, span: Span) -> Evaluated {
        let root = &self.root().folder;
        let (path, origin) = match name {
            "module" => {
                let scope = self.scope(scope);
                let name = || relative_name(&scope.module.folder, root);
                (
                    scope.path.get_or_init(name).clone(),
                    Origin::at(span).then(&Step::ModulePath),
                )
            }
            "root" => (".".to_owned(), Origin::at(span)),
            "cwd" => {
                let folder = self.inputs.working_directory(root);
                (
                    PathStyle::NATIVE.with_slashes(&folder.to_string_lossy()),
                    Origin::at(span).then(&Step::WorkingDirectory),
                )
            }
            _ => {
                return Err(EvalError::invalid(
                    "`path` has the attributes module, root and cwd",
                ));
            }
        };
        Ok(Text::computed(&path, origin).into())
    }

    fn terraform(&mut self, name: &str) -> Value {
        match (name, &self.inputs.process.workspace) {
            ("workspace" | "env", Some(workspace)) => workspace.as_str().into(),
            ("workspace" | "env", None) => {
                let hole = self.unknown_workspace();
                hole.into_text(Bounds::at_least(1), Charset::Line).into()
            }
            _ => Hole::new((), format!("terraform.{name}"), Cause::Environment)
                .of_type(Type::Bool)
                .into(),
        }
    }
}
