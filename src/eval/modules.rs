//! Module calls and their outputs.

use std::path::PathBuf;

use super::instances::{Deferred, Instance};
use super::memo::Input;
use super::{Env, Evaluated, Evaluator, ScopeId};
use crate::limits::{self, Limit};
use crate::source::{Problem, ReadError, Span};
use crate::syntax::Name;
use crate::syntax::prescan::Section;
use crate::value::{Cause, EvalError, Hole, Value};
use crate::workspace::{Calls, Constraints, Definition, Installed, Lookup, Module, is_local_source};

/// One instance of a module.
pub struct Scope<'w> {
    pub module: &'w Module,
    /// The instance of the call that opened it; `None` for the root.
    pub call: Option<Instance<'w>>,
    /// The names of the calls that lead to it, joined with dots.
    key: String,
    depth: usize,
}

impl<'w> Scope<'w> {
    pub(super) fn root(module: &'w Module) -> Self {
        Self { module, call: None, key: String::new(), depth: 0 }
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
        let label = format!("module.{name}");
        let lookup = self.scope(scope).module.find(&self.workspace.sources, Section::Module, &[name]);
        Ok(match self.declared(lookup, scope, &label) {
            Ok(definition) => self.expand(Section::Module, definition, &label, scope),
            Err(unknown) => unknown,
        })
    }

    pub fn installed(&self) -> &Installed {
        self.installed.get_or_init(|| Installed::load(&self.workspace.sources, &self.root().folder))
    }

    /// Opens the module instance of a call, once.
    pub fn enter(&mut self, call: &Instance<'w>) -> Callee {
        let callee = match &self.deferred[call.handle.0] {
            Deferred::Instance(_, Some(callee)) => callee.clone(),
            _ => self.open(call).map_or_else(Callee::Unavailable, Callee::Open),
        };
        self.deferred[call.handle.0] = Deferred::Instance(call.clone(), Some(callee.clone()));
        let span = call.definition.expr("source").map_or(call.definition.header(), |source| source.span);
        match &callee {
            Callee::Unavailable(Cause::Limit(limit)) => self.memo.record(Input::Limit(*limit, span)),
            Callee::Unavailable(Cause::Unreadable(why)) => {
                self.memo.record(Input::Note(Problem::at(
                    span,
                    crate::source::ProblemKind::ModuleNotRead,
                    format!("{} {why}", call.name),
                )));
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

    fn open(&mut self, call: &Instance<'w>) -> Result<ScopeId, Cause> {
        let caller = self.scope(call.env.scope);
        let name = call.definition.block.label(0);
        let (key, depth) =
            (if caller.key.is_empty() { name.to_owned() } else { format!("{}.{name}", caller.key) }, caller.depth + 1);
        let folder = self.folder_of(&call.definition, caller.module, &key)?;
        // Terraform loads the whole tree of calls before it evaluates any `count`, so no recursion can end.
        let mut callers = std::iter::successors(Some(caller), |scope| Some(self.scope(scope.call.as_ref()?.env.scope)));
        if depth > limits::MODULE_DEPTH || callers.any(|scope| scope.module.folder == folder) {
            return Err(Cause::Limit(Limit::ModuleDepth));
        }
        if self.scopes.len() > limits::MODULE_INSTANCES {
            return Err(Cause::Limit(Limit::ModuleInstances));
        }
        self.scopes.push(Scope { module: self.workspace.module(&folder), call: Some(call.clone()), key, depth });
        self.touched.insert(folder);
        Ok(ScopeId(self.scopes.len() - 1))
    }

    fn folder_of(&self, call: &Definition, caller: &Module, key: &str) -> Result<PathBuf, Cause> {
        let source = call.literal("source").ok_or(Cause::RemoteModule)?;
        let calls = self.workspace.inputs.calls;
        if calls == Calls::None || calls == Calls::Local && !is_local_source(&source) {
            return Err(Cause::File("comes from a module that --call-module-type leaves out".into()));
        }
        if !is_local_source(&source) {
            let versions = Constraints::default().and(&call.literal("version").unwrap_or_default());
            let download = self.installed().folder(key, &source, &versions);
            return download.and_then(|folder| self.workspace.sources.resolve(folder).ok()).ok_or(Cause::RemoteModule);
        }
        match self.workspace.local_module(&caller.folder, &source) {
            Ok(folder) if folder.is_dir() => Ok(folder),
            Ok(_) => Err(Cause::Unreadable("has a source that is not a folder".into())),
            Err(error @ ReadError::Unreadable(_)) => {
                Err(Cause::Unreadable(format!("has a source that {error}").into()))
            }
            Err(error) => Err(Cause::File(format!("has a source that {error}").into())),
        }
    }

    /// The value with each module instance in it replaced by the object of its outputs.
    pub fn with_outputs(&mut self, value: Value, span: Span) -> Evaluated {
        if let Some(call) = self.module_instance(&value) {
            let Callee::Open(scope) = self.enter(&call) else { return Ok(value) };
            let (outputs, _) = self.scope(scope).module.select(&self.workspace.sources, Section::Output, &|_| true);
            let names = outputs.iter().map(|output| output.block.label(0));
            return names
                .map(|name| Ok((name.into(), self.instance_attribute(&call, name, span)?)))
                .collect::<Result<_, _>>()
                .map(Value::object);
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
        let scope = match self.enter(call) {
            Callee::Open(scope) => scope,
            Callee::Unavailable(cause) => return Ok(Hole::new(call.handle, label, cause).into()),
        };
        let module = self.scope(scope).module;
        let lookup = module.find(&self.workspace.sources, Section::Output, &[name]);
        if matches!(lookup, Lookup::Absent) && !module.is_empty() && module.unreadable.is_empty() {
            return Err(EvalError::invalid(format!("{} has no output of that name", call.name)));
        }
        let output = match self.declared(lookup, scope, &label) {
            Ok(output) => output,
            Err(unknown) => return Ok(unknown),
        };
        self.memo.record(Input::File(output.header().file));
        let value =
            output.expr("value").ok_or_else(|| EvalError::invalid("the output has no value").at(output.header()))?;
        let mut value = self.eval(value, &Env::of(scope))?;
        if let Some(constraint) = output.expr("type") {
            value = value.convert(&self.type_constraint(constraint))?;
        }
        Ok(if output.flag("sensitive") == Some(true) { self.mark_sensitive(value) } else { value })
    }
}
