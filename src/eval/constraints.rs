//! What the configuration requires of its unknowns wherever an instance exists: the `count`,
//! `for_each` and `enabled` on the way to it, and `validation` and `precondition` blocks.

use std::rc::Rc;

use super::comparisons::equality_guard;
use super::memo::Slot;
use super::{Env, Evaluator, Instance, ScopeId};
use crate::syntax::prescan::Section;
use crate::syntax::{Block, Expr, Name};
use crate::value::{Cause, Entries, Guard, Shape, Type, Value};
use crate::workspace::Definition;

/// The constants that one variable's validation is tried on.
const MOST_TRIED_CONSTANTS: usize = 16;

impl<'w> Evaluator<'w> {
    /// Truths that hold wherever the instance exists and Terraform accepts the plan. `guards` are
    /// the conditions that they will be asked about.
    pub fn constraints_on(&mut self, instance: &Instance<'w>, guards: &[Rc<Guard>]) -> Vec<Value> {
        let mut steps: Vec<Instance> = self
            .calls_to(instance.env.scope)
            .into_iter()
            .cloned()
            .collect();
        steps.push(instance.clone());
        let mut truths = Vec::new();
        for step in &steps {
            truths.extend(self.existence_of(step));
            for condition in preconditions(&step.definition) {
                truths.push(self.truth(condition, &step.env).into());
            }
            let span = step.definition.header();
            let scope = step.env.scope;
            let compute =
                |evaluator: &mut Self| Ok(Value::tuple(evaluator.preconditions_in(scope)));
            let shared = Value::from(self.memoised(Slot::Preconditions(scope), span, compute));
            truths.extend_from_slice(shared.as_items().unwrap_or_default());
            truths.extend(self.validations_in(scope, guards));
        }
        truths
    }

    /// Those of the blocks that always exist. Any of them stops the plan of the whole module.
    fn preconditions_in(&mut self, scope: ScopeId) -> Vec<Value> {
        let mut truths = Vec::new();
        for section in [Section::Resource, Section::Data, Section::Output] {
            for block in self.blocks_in(scope, section) {
                if is_optional(&block) {
                    continue;
                }
                for condition in preconditions(&block) {
                    truths.push(self.truth(condition, &Env::of(scope)).into());
                }
            }
        }
        truths
    }

    fn validations_in(&mut self, scope: ScopeId, guards: &[Rc<Guard>]) -> Vec<Value> {
        let mut truths = Vec::new();
        for declaration in self.blocks_in(scope, Section::Variable) {
            for condition in conditions(&declaration.blocks("validation")) {
                let name = Name::from(declaration.block.label(0));
                truths.push(self.validation(scope, &name, condition, guards));
            }
        }
        truths
    }

    /// A validation's truth. It is also tried on each constant that the variable is compared with,
    /// which decides it even where it is a regular expression.
    fn validation(
        &mut self,
        scope: ScopeId,
        name: &Name,
        condition: &Expr,
        guards: &[Rc<Guard>],
    ) -> Value {
        let mut truth = Value::from(self.truth(condition, &Env::of(scope)));
        let Ok(value) = self.named(
            scope,
            Section::Variable,
            name,
            condition.span,
            Self::variable,
        ) else {
            return truth;
        };
        let mut constants = Vec::new();
        for comparison in guards.iter().filter_map(|guard| guard.comparison.as_ref()) {
            if comparison.subject == value.fingerprint() {
                constants.extend(comparison.constants());
            }
        }
        for constant in constants.into_iter().take(MOST_TRIED_CONSTANTS) {
            if let Some(verdict) = self.verdict_on(scope, name, condition, constant) {
                let guard = equality_guard(&value, constant, name, "a constant");
                truth = Value::choice(&Rc::new(guard), verdict.into(), truth);
            }
        }
        truth
    }

    /// Whether a variable's own validation refuses its default, so that it must be given a value.
    pub(super) fn refuses_default(
        &mut self,
        scope: ScopeId,
        declaration: &Definition,
        default: &Value,
    ) -> bool {
        let validations = conditions(&declaration.blocks("validation"));
        if validations.is_empty() {
            return false;
        }
        let ty = declaration
            .expr("type")
            .map_or(Type::Any, |ty| self.type_constraint(ty));
        let Ok(default) = default.convert(&ty) else {
            return false;
        };
        let name = Name::from(declaration.block.label(0));
        validations
            .into_iter()
            .any(|condition| self.verdict_on(scope, &name, condition, &default) == Some(false))
    }

    /// What a condition says of one value of a variable, if that decides it.
    fn verdict_on(
        &mut self,
        scope: ScopeId,
        name: &Name,
        condition: &Expr,
        value: &Value,
    ) -> Option<bool> {
        // A local may depend on the variable, and would not see this value.
        if condition
            .free_variables()
            .iter()
            .any(|(root, _)| &***root != "var")
        {
            return None;
        }
        let known = Shape::object(Entries::from([(name.clone(), value.clone())]));
        let variables = self
            .fresh_hole("var", Cause::Unset)
            .with_shape(known)
            .into();
        let env = Env::of(scope).bind(&"var".into(), variables);
        let (truth, _) = self.isolated(|evaluator| evaluator.truth(condition, &env));
        truth.ok()?.as_bool()
    }

    fn blocks_in(&self, scope: ScopeId, section: Section) -> Vec<Definition<'w>> {
        let module = self.scope(scope).module;
        let (blocks, _) = module.select(&self.workspace.sources, section, &|_| true);
        blocks
    }
}

fn is_optional(block: &Definition) -> bool {
    let has_switch = |lifecycle: &&Block| lifecycle.body.attribute("enabled").is_some();
    block.expr("count").is_some()
        || block.expr("for_each").is_some()
        || block.blocks("lifecycle").iter().any(has_switch)
}

/// An output has them directly, and other blocks in their `lifecycle`.
fn preconditions<'w>(block: &Definition<'w>) -> Vec<&'w Expr> {
    let mut blocks = block.blocks("precondition");
    for lifecycle in block.blocks("lifecycle") {
        blocks.extend(Definition::new(lifecycle).blocks("precondition"));
    }
    conditions(&blocks)
}

fn conditions<'w>(blocks: &[&'w Block]) -> Vec<&'w Expr> {
    let attributes = blocks
        .iter()
        .filter_map(|block| block.body.attribute("condition"));
    attributes.map(|attribute| &attribute.value).collect()
}
