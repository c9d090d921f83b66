//! For an editor: notes how one file is used, and evaluates parts of it as its callers would.

use std::collections::HashSet;
use std::path::PathBuf;

use super::loops::Round;
use super::operators::revealed_by;
use super::{Env, Evaluated, Evaluator, ScopeId};
use crate::source::{FileId, SourceFile, Span};
use crate::syntax::{Expr, Loop};
use crate::value::{EvalError, Kind, Secrecy, Value};

/// The different sets of variables that are noted for one call.
const USES_PER_CALL: usize = 16;
/// The rounds of the loops round an expression in which it is evaluated.
const MOST_ROUNDS: usize = 16;

pub struct FileProbe {
    path: PathBuf,
    /// The times that the file was to be rendered, whether or not it parses.
    pub uses: Vec<TemplateUse>,
    /// The calls and paths in the file that lead to another file.
    pub reads: HashSet<(Span, FileId)>,
}

pub struct TemplateUse {
    pub call: Span,
    pub variables: Value,
    scope: ScopeId,
}

impl FileProbe {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            uses: Vec::new(),
            reads: HashSet::new(),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn probe_read(&mut self, file: &SourceFile, path: &Value, call: Span) {
        let Some(probe) = &mut self.probe else {
            return;
        };
        for place in [call].into_iter().chain(path.origin.span) {
            if self.workspace.sources.file(place.file).path == probe.path {
                probe.reads.insert((place, file.id));
            }
        }
    }

    pub(super) fn probe_template(
        &mut self,
        file: &SourceFile,
        variables: &Value,
        call: Span,
        scope: ScopeId,
    ) {
        let Some(probe) = self.probe.as_mut().filter(|probe| probe.path == file.path) else {
            return;
        };
        let mut earlier = probe.uses.iter().filter(|used| used.call == call);
        if earlier.clone().count() < USES_PER_CALL
            && earlier.all(|used| used.variables.fingerprint() != variables.fingerprint())
        {
            probe.uses.push(TemplateUse {
                call,
                variables: variables.clone(),
                scope,
            });
        }
    }

    /// The value of a part of a template in the first rounds of the loops round it. Faults
    /// elsewhere in the template do not matter.
    pub fn values_in_template(
        &mut self,
        used: &TemplateUse,
        loops: &[Loop],
        expr: &Expr,
    ) -> Vec<Value> {
        let env = Env {
            in_template: true,
            ..Env::of(used.scope)
        };
        let mut rounds = vec![(env, used.variables.origin.secrecy)];
        let mut values = Vec::new();
        for head in loops {
            let mut inner = Vec::new();
            for (env, secrecy) in &rounds {
                match self.first_rounds(used, head, env) {
                    Ok((envs, own)) => {
                        inner.extend(envs.into_iter().map(|it| (it, *secrecy | own)))
                    }
                    Err(error) => values.push(Err(error).into()),
                }
            }
            inner.truncate(MOST_ROUNDS);
            rounds = inner;
        }
        for (env, secrecy) in rounds {
            let value = Value::from(self.eval_with_variables(used, expr, &env));
            values.push(value.with_secrecy(secrecy));
        }
        values
    }

    fn first_rounds(
        &mut self,
        used: &TemplateUse,
        head: &Loop,
        env: &Env,
    ) -> Result<(Vec<Env>, Secrecy), EvalError> {
        let collection = self.eval_with_variables(used, &head.collection, env)?;
        let mut envs = Vec::new();
        let mut secrecy = collection.origin.secrecy;
        for (_, side) in collection.sides().into_iter().take(MOST_ROUNDS) {
            secrecy = secrecy | revealed_by(&side);
            for round in self.rounds(head, &side, env)?.take(MOST_ROUNDS) {
                envs.push(match round {
                    Round::Known(env) => env,
                    Round::Unknown(hole) => {
                        let env = env.bind(&head.value, hole.member("[*]").into());
                        match &head.key {
                            Some(key) => env.bind(key, hole.derive("key").into()),
                            None => env,
                        }
                    }
                });
            }
        }
        Ok((envs, secrecy))
    }

    fn eval_with_variables(&mut self, used: &TemplateUse, expr: &Expr, env: &Env) -> Evaluated {
        let variables = &used.variables;
        let mut env = env.clone();
        for (name, span) in expr.free_variables() {
            if env.bound(name).is_some() {
                continue;
            }
            let value = match variables.known_entries().and_then(|given| given.get(name)) {
                Some(value) => value.clone(),
                None if matches!(variables.kind, Kind::Unknown(_)) => {
                    self.attribute(variables, name, span)?
                }
                None => {
                    let message = format!("the call gives no variable named {name}");
                    return Err(EvalError::invalid(message));
                }
            };
            env = env.bind(name, value);
        }
        self.eval(expr, &env)
    }
}
