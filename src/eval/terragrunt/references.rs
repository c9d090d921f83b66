//! The names that Terragrunt's expressions start with: `local`, `include`, `dependency`, `feature`
//! and `values`.

use std::path::Path;

use super::includes::Include;
use crate::eval::memo::Input;
use crate::eval::{Env, Evaluated, Evaluator, ScopeId};
use crate::source::{ReadError, Span};
use crate::syntax::prescan::Section;
use crate::syntax::{Access, Attribute, Name};
use crate::value::{Cause, Entries, EntryMap, EvalError, Hole, Shape, Value};

pub(super) const VALUES_FILE: &str = "terragrunt.values.hcl";

impl<'w> Evaluator<'w> {
    pub(in crate::eval) fn terragrunt_reference(
        &mut self,
        root: &Name,
        accesses: &[Access],
        span: Span,
        env: &Env,
    ) -> Evaluated {
        let scope = env.scope;
        let (start, rest) = match (&**root, accesses) {
            ("local", _) => self.in_locals(scope, accesses, span)?,
            ("include", _) => self.in_includes(scope, accesses, span)?,
            ("values", _) => (self.stack_values(scope)?, accesses),
            // Mocks stand in only until the dependency is applied, so they say nothing of its value.
            ("dependency", _) => (Hole::new(scope, root, Cause::Computed).into(), accesses),
            ("feature", _) => (Hole::new((), root, Cause::Environment).into(), accesses),
            (_, []) => {
                return Err(EvalError::invalid(format!(
                    "`{root}` is not a complete reference"
                )));
            }
            _ => (Hole::new(scope, root, Cause::Undeclared).into(), accesses),
        };
        let mut value = self.traverse(start, rest, span, env)?.into_result()?;
        if value.as_hole().is_some() {
            value.origin.span = Some(span);
        }
        Ok(value)
    }

    /// One local if the accesses name it, and else all. The accesses that are left come with it.
    fn in_locals<'a>(
        &mut self,
        scope: ScopeId,
        accesses: &'a [Access],
        span: Span,
    ) -> Result<(Value, &'a [Access]), EvalError> {
        let [Access::Attribute(name), rest @ ..] = accesses else {
            return Ok((self.all_locals(scope)?, accesses));
        };
        let value = self.named(scope, Section::Locals, name, span, Self::terragrunt_local)?;
        Ok((value, rest))
    }

    fn terragrunt_local(&mut self, scope: ScopeId, name: &Name) -> Evaluated {
        let file = self.terragrunt_file(scope);
        let Some(local) = file.and_then(|file| file.locals.get(&**name).copied()) else {
            return Err(EvalError::invalid(format!("local.{name} is not declared")));
        };
        self.memo.record(Input::File(local.name_span.file));
        self.eval(&local.value, &Env::of(scope))
    }

    fn all_locals(&mut self, scope: ScopeId) -> Evaluated {
        let mut entries = EntryMap::new();
        let file = self.terragrunt_file(scope);
        for local in file.iter().flat_map(|file| file.locals.values()) {
            self.charge_for_entries(1);
            let (name, span) = (&local.name, local.name_span);
            let value = self.named(scope, Section::Locals, name, span, Self::terragrunt_local)?;
            entries.insert(name.clone(), value.under_key(name, span));
        }
        Ok(Value::object(entries.into()))
    }

    /// As [`Self::in_locals`]. A single include with no label is exposed as `include` itself.
    fn in_includes<'a>(
        &mut self,
        scope: ScopeId,
        accesses: &'a [Access],
        span: Span,
    ) -> Result<(Value, &'a [Access]), EvalError> {
        let includes = self.includes(scope);
        let (include, rest) = match (&*includes, accesses) {
            ([only], _) if only.name.is_empty() => (Some(only), accesses),
            (_, [Access::Attribute(name), rest @ ..]) => {
                (includes.iter().find(|include| include.name == *name), rest)
            }
            _ => return Ok((self.all_includes(&includes)?, accesses)),
        };
        let Some(include) = include.filter(|include| include.is_exposed) else {
            return Err(EvalError::invalid(
                "no include of that name has `expose = true`",
            ));
        };
        match (&include.scope, rest) {
            (Err(unknown), _) => Ok((unknown.clone(), rest)),
            (Ok(included), [Access::Attribute(name), rest @ ..]) if &**name == "locals" => {
                self.in_locals(*included, rest, span)
            }
            (Ok(included), _) => Ok((self.whole_configuration(*included)?, rest)),
        }
    }

    fn all_includes(&mut self, includes: &[Include]) -> Evaluated {
        let mut entries = EntryMap::new();
        for include in includes.iter().filter(|include| include.is_exposed) {
            let value = match &include.scope {
                Ok(included) => self.whole_configuration(*included)?,
                Err(unknown) => unknown.clone(),
            };
            entries.insert(include.name.clone(), value);
        }
        Ok(Value::object(entries.into()))
    }

    /// A file as other files see it. Only its locals, inputs and source are known.
    pub(super) fn whole_configuration(&mut self, scope: ScopeId) -> Evaluated {
        let open = |label: &str, entries| {
            let cause = Cause::File("is a part of Terragrunt's settings that is not read".into());
            Value::from(Hole::new(scope, label, cause).with_shape(Shape::object(entries)))
        };
        let mut entries = EntryMap::new();
        entries.insert("locals".into(), self.all_locals(scope)?);
        entries.insert("inputs".into(), self.all_inputs(scope));
        if let Some((_, Ok(source))) = self.terraform_source(scope) {
            let terraform = open("terraform", Entries::from([("source".into(), source)]));
            entries.insert("terraform".into(), terraform);
        }
        let dependencies = Hole::new(scope, "dependency", Cause::Computed);
        entries.insert("dependency".into(), dependencies.into());
        Ok(open("configuration", entries.into()))
    }

    /// What a stack gives the unit.
    fn stack_values(&mut self, scope: ScopeId) -> Evaluated {
        let unknown = Hole::new((), "values", Cause::Unset).into();
        let Some(file) = self.terragrunt_file(scope) else {
            return Ok(unknown);
        };
        let values = self.file_of_values(&file.folder.join(VALUES_FILE));
        values.unwrap_or(Ok(unknown))
    }

    /// The assignments in a `.tfvars` file or its like, as an object.
    pub(in crate::eval) fn file_of_values(&mut self, path: &Path) -> Result<Evaluated, ReadError> {
        let file = self.read_for_terragrunt(path)?;
        let body = match self.workspace.values(file, file.name.ends_with(".json")) {
            Ok(body) => body,
            Err(problem) => {
                self.memo.record(Input::Problem(problem));
                let cause = Cause::File("does not parse".into());
                return Ok(Ok(Hole::new((), &file.name, cause).into()));
            }
        };
        let mut entries = EntryMap::new();
        for Attribute {
            name,
            name_span,
            value,
        } in &body.attributes
        {
            match self.eval_constant(value) {
                Ok(value) => entries.insert(name.clone(), value.under_key(name, *name_span)),
                Err(error) => return Ok(Err(error)),
            };
        }
        Ok(Ok(Value::object(entries.into())))
    }
}
