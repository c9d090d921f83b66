//! Module calls and their outputs.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use super::instances::{Deferred, Instance};
use super::memo::Input;
use super::terragrunt::TerragruntFile;
use super::{Env, Evaluated, Evaluator, ScopeId};
use crate::limits::{self, Limit};
use crate::source::{Problem, ProblemKind, ReadError, Span};
use crate::syntax::Name;
use crate::syntax::prescan::Section;
use crate::value::{Cause, EntryMap, EvalError, Hole, Value};
use crate::workspace::{Lookup, Module, ModuleCall, ModuleResolver, Release, Unresolved};

/// One instance of a module.
pub struct Scope<'w> {
    pub module: &'w Module,
    /// The instance of the call that opened it; `None` for the root.
    pub call: Option<Instance<'w>>,
    /// The names of the calls that lead to it, joined with dots.
    key: String,
    depth: usize,
    /// `path.module`.
    pub(super) path: OnceCell<String>,
    /// Set if it is no module, but one of Terragrunt's files.
    pub(super) terragrunt: Option<Rc<TerragruntFile<'w>>>,
}

impl<'w> Scope<'w> {
    pub(super) fn root(module: &'w Module) -> Self {
        Self {
            module,
            call: None,
            key: String::new(),
            depth: 0,
            path: OnceCell::new(),
            terragrunt: None,
        }
    }
}

/// What a call leads to.
#[derive(Clone)]
pub enum Callee {
    Open(ScopeId),
    Unavailable(Cause),
}

impl<'w> Evaluator<'w> {
    pub(super) fn module_call(&mut self, scope: ScopeId, name: &Name) -> Evaluated {
        if let Some(call) = self.unit_call_named(scope, name) {
            return Ok(self.expand(Section::Module, call, &format!("unit.{name}"), scope));
        }
        let label = format!("module.{name}");
        let lookup =
            self.scope(scope)
                .module
                .find(&self.workspace.sources, Section::Module, &[name]);
        Ok(match self.declared(lookup, scope, &label) {
            Ok(definition) => self.expand(Section::Module, definition, &label, scope),
            Err(unknown) => unknown,
        })
    }

    pub fn resolver(&self) -> ModuleResolver<'w> {
        ModuleResolver::new(self.workspace, &self.root().folder, self.inputs)
    }

    pub fn downloaded_release(&self, scope: ScopeId) -> Option<Release> {
        self.resolver().downloaded_release(&self.scope(scope).key)
    }

    /// The calls that lead from the root to a scope, outermost first.
    pub fn calls_to(&self, mut scope: ScopeId) -> Vec<&Instance<'w>> {
        let mut calls = Vec::new();
        while let Some(call) = &self.scope(scope).call {
            calls.push(call);
            scope = call.env.scope;
        }
        calls.reverse();
        calls
    }

    /// Opens the module instance of a call, once.
    pub fn enter(&mut self, call: &Instance<'w>) -> Callee {
        let request = self.requested_module(call);
        let callee = match &self.deferred[call.handle.0] {
            Deferred::Instance(_, Some(callee)) => callee.clone(),
            _ => request
                .and_then(|request| self.open(call, &request))
                .map_or_else(Callee::Unavailable, Callee::Open),
        };
        self.deferred[call.handle.0] = Deferred::Instance(call.clone(), Some(callee.clone()));
        let span = call
            .definition
            .expr("source")
            .map_or(call.definition.header(), |source| source.span);
        match &callee {
            Callee::Unavailable(Cause::Limit(limit)) => {
                self.memo.record(Input::Limit(*limit, span))
            }
            Callee::Unavailable(Cause::Unreadable(why)) => {
                let note = Problem::at(
                    span,
                    ProblemKind::ModuleNotRead,
                    format!("{} {why}", call.name),
                );
                self.memo.record(Input::Note(note));
            }
            Callee::Open(scope) => {
                for problem in &self.scope(*scope).module.unreadable {
                    self.memo.record(Input::Problem(problem.clone()));
                }
            }
            Callee::Unavailable(_) => {}
        }
        callee
    }

    /// What a call asks for. OpenTofu, and Terraform from 1.15, compute a source and a version from
    /// variables and locals.
    pub fn requested_module(&mut self, call: &Instance<'w>) -> Result<ModuleCall, Cause> {
        let is_written_out = |name| {
            call.definition
                .expr(name)
                .is_none_or(|expr| expr.as_literal().is_some())
        };
        if is_written_out("version")
            && let Some(request) = ModuleCall::of(&call.definition)
        {
            return Ok(request);
        }
        let env = Env::of(call.env.scope);
        let source = self.argument_of(&call.definition, "source", &env);
        let source = match &source {
            Ok(source) if source.is_null() => Err("it is not set".to_owned()),
            Ok(source) if source.summary().secrecy.is_secret() => Err("it is sensitive".to_owned()),
            Ok(source) => source.as_str().ok_or_else(|| match source.holes().first() {
                Some(hole) => hole.reason(),
                None => "it is not a string".to_owned(),
            }),
            Err(_) => Err("its evaluation fails".to_owned()),
        };
        let source = source.map_err(|why| {
            Cause::Unreadable(
                format!("is not checked, since its source is not known: {why}").into(),
            )
        })?;
        let version = Value::from(self.argument_of(&call.definition, "version", &env));
        Ok(ModuleCall::new(
            source,
            version.as_str().unwrap_or_default(),
        ))
    }

    fn open(&mut self, call: &Instance<'w>, request: &ModuleCall) -> Result<ScopeId, Cause> {
        let caller = self.scope(call.env.scope);
        let name = call.definition.block.label(0);
        let key = if caller.key.is_empty() {
            name.to_owned()
        } else {
            format!("{}.{name}", caller.key)
        };
        let depth = caller.depth + 1;
        let folder = self
            .resolver()
            .resolve(&caller.module.folder, &key, request)
            .map_err(cause_of)?;
        // Terraform loads the whole tree of calls before it evaluates any `count`, so no recursion
        // can end.
        if depth > limits::MODULE_DEPTH || self.is_inside(call.env.scope, &folder) {
            return Err(Cause::Limit(Limit::ModuleDepth));
        }
        if self.scopes.len() > limits::MODULE_INSTANCES {
            return Err(Cause::Limit(Limit::ModuleInstances));
        }
        let module = self.workspace.module(&folder);
        self.scopes.push(Scope {
            module,
            call: Some(call.clone()),
            key,
            depth,
            path: OnceCell::new(),
            terragrunt: None,
        });
        self.touched.insert(folder);
        Ok(ScopeId(self.scopes.len() - 1))
    }

    /// Whether a scope, or one that led to it, is an instance of the module in `folder`.
    fn is_inside(&self, scope: ScopeId, folder: &Path) -> bool {
        let scope = self.scope(scope);
        scope.module.folder == folder
            || scope
                .call
                .as_ref()
                .is_some_and(|call| self.is_inside(call.env.scope, folder))
    }

    /// The value with each module instance in it replaced by the object of its outputs.
    pub fn with_outputs(&mut self, value: Value, span: Span) -> Evaluated {
        if let Some(call) = self.module_instance(&value) {
            let Callee::Open(scope) = self.enter(&call) else {
                return Ok(value);
            };
            let (module, sources) = (self.scope(scope).module, &self.workspace.sources);
            if module.has_broken(sources, Section::Output, &|_| true) {
                return Ok(value);
            }
            let (outputs, _) = module.select(sources, Section::Output, &|_| true);
            let mut entries = EntryMap::new();
            for output in &outputs {
                let name = output.block.label(0);
                entries.insert(name.into(), self.instance_attribute(&call, name, span)?);
            }
            return Ok(Value::object(entries.into()));
        }
        let mut holds_instance = false;
        value.for_each_member(|member| holds_instance |= self.module_instance(member).is_some());
        if !holds_instance {
            return Ok(value);
        }
        Ok(value.map_members(|member| self.with_outputs(member.clone(), span).into()))
    }

    pub(super) fn output(&mut self, call: &Instance<'w>, name: &str) -> Evaluated {
        let label = format!("{}{}.{name}", call.name, call.key_suffix());
        if self
            .followed_outputs
            .as_ref()
            .is_some_and(|all| !all.contains(name))
        {
            return Ok(Hole::new(call.handle, label, Cause::Computed).into());
        }
        let scope = match self.enter(call) {
            Callee::Open(scope) => scope,
            Callee::Unavailable(cause) => return Ok(Hole::new(call.handle, label, cause).into()),
        };
        let module = self.scope(scope).module;
        let lookup = module.find(&self.workspace.sources, Section::Output, &[name]);
        if matches!(lookup, Lookup::Absent) && !module.is_empty() && module.unreadable.is_empty() {
            return Err(EvalError::invalid(format!(
                "{} has no output of that name",
                call.name
            )));
        }
        let output = match self.declared(lookup, scope, &label) {
            Ok(output) => output,
            Err(unknown) => return Ok(unknown),
        };
        self.memo.record(Input::File(output.header().file));
        let Some(value) = output.expr("value") else {
            return Err(EvalError::invalid("the output has no value").at(output.header()));
        };
        let mut value = self.eval(value, &Env::of(scope))?;
        if let Some(constraint) = output.expr("type") {
            let ty = self.declared_type(constraint);
            value = self.converted(&value, &ty)?;
        }
        Ok(if output.flag("sensitive") == Some(true) {
            self.mark_sensitive(value)
        } else {
            value
        })
    }
}

/// Why the outputs of a call that leads to no folder are unknown.
fn cause_of(unresolved: Unresolved) -> Cause {
    match unresolved {
        Unresolved::LeftOut => {
            Cause::File("comes from a module that --call-module-type leaves out".into())
        }
        Unresolved::NotDownloaded => Cause::RemoteModule,
        Unresolved::NotAFolder => Cause::Unreadable("has a source that is not a folder".into()),
        Unresolved::NotRead(error) => {
            let why = format!("has a source that {error}").into();
            match error {
                ReadError::Unreadable(_) => Cause::Unreadable(why),
                _ => Cause::File(why),
            }
        }
    }
}
