//! Evaluates expressions on demand, as far as they can be known.

mod access;
mod blocks;
mod budget;
mod callers;
mod comparisons;
mod concealment;
mod constraints;
mod copies;
mod elements;
mod expr;
mod functions;
mod instances;
mod layered;
mod loops;
mod memo;
mod modules;
mod operators;
mod path_style;
mod planned;
mod probe;
mod providers;
mod references;
mod reuse;
mod supplied;
mod template;
mod terragrunt;
mod type_constraint;
mod variables;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;

pub use blocks::Nested;
pub use functions::names as function_names;
pub use instances::{Instance, sole_instance};
pub use memo::Trace;
pub use modules::{Callee, Scope};
pub use probe::{FileProbe, TemplateUse};
pub use providers::string_map_as_json;
pub use supplied::SuppliedValues;
pub use terragrunt::{INPUTS_NAME, UnitSurvey};

use crate::limits::{self, Limit};
use crate::source::Span;
use crate::syntax::Name;
use crate::value::{
    Cause, EvalError, Guard, Handle, Hole, Kind, Origin, Piece, PieceKind, TextBuilder, Type, Value,
};
use crate::workspace::{Module, RootInputs, RootValues, Workspace};
use budget::Budget;
use copies::Copies;
use instances::{Deferred, InstanceKey};
use memo::{Input, Memo};
use reuse::{Recording, Reuse};

pub type Evaluated = Result<Value, EvalError>;

/// One instance of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

impl ScopeId {
    pub const ROOT: Self = Self(0);
}

/// The names that an expression can see.
#[derive(Clone)]
pub struct Env {
    pub scope: ScopeId,
    /// A template sees its variables alone.
    in_template: bool,
    bindings: Option<Rc<Binding>>,
    key: Option<Rc<InstanceKey>>,
    recording: Option<Rc<Recording>>,
}

struct Binding {
    name: Name,
    value: Value,
    outer: Option<Rc<Binding>>,
}

impl Env {
    pub fn of(scope: ScopeId) -> Self {
        Self {
            scope,
            in_template: false,
            bindings: None,
            key: None,
            recording: None,
        }
    }

    fn bind(&self, name: &Name, value: Value) -> Self {
        let binding = Binding {
            name: name.clone(),
            value,
            outer: self.bindings.clone(),
        };
        Self {
            bindings: Some(Rc::new(binding)),
            ..self.clone()
        }
    }

    fn bound(&self, name: &str) -> Option<&Value> {
        let mut bindings =
            std::iter::successors(self.bindings.as_deref(), |binding| binding.outer.as_deref());
        bindings
            .find(|binding| &*binding.name == name)
            .map(|binding| &binding.value)
    }
}

/// Evaluates one root module, with one set of inputs, and the modules that it calls. It is used by
/// one thread, in a fixed order.
pub struct Evaluator<'w> {
    pub workspace: &'w Workspace,
    inputs: &'w RootInputs,
    scopes: Vec<Scope<'w>>,
    deferred: Vec<Deferred<'w>>,
    /// The resource that each unknown attribute belongs to, by the id of its hole.
    owners: HashMap<u64, Handle>,
    /// By the id of the hole that is their result.
    kept_loops: HashMap<u64, Rc<elements::KeptLoop>>,
    /// The calls of the root module elsewhere in the repository.
    calls_of_root: OnceCell<Vec<crate::workspace::Definition<'w>>>,
    memo: Memo,
    copies: Copies,
    reuse: Reuse,
    /// By their place, so that every instance converts to the very same type.
    declared_types: HashMap<Span, Type>,
    root_values: OnceCell<RootValues<'w>>,
    supplied: Option<SuppliedValues>,
    /// The ids of the holes for what other variable files may set.
    layered_inputs: BTreeSet<u64>,
    terragrunt: terragrunt::TerragruntState<'w>,
    /// The scope of the function call that is running.
    calling_scope: ScopeId,
    /// If there are any, these defaults of the root module are holes, and so is every blank one.
    pub doubted_defaults: BTreeSet<Name>,
    /// If set, the outputs of called modules that have other names are holes.
    pub followed_outputs: Option<BTreeSet<Name>>,
    payload_steps: u64,
    pub budget: Budget,
    depth: usize,
    /// The variables of each template that is being rendered, outermost first.
    template_variables: Vec<Value>,
    /// An operation on an unknown was assumed to succeed, which `try` and `can` must know.
    assumed_success: bool,
    /// Tells apart unknowns that nothing else identifies.
    serial: u64,
    /// How many unknowns have been made that would differ if they were made again.
    fresh_holes: u64,
    /// Source text that holds a sensitive value.
    pub secret_spans: Vec<Span>,
    /// Every module folder and file that was looked at, found or not.
    pub touched: BTreeSet<PathBuf>,
    pub probe: Option<FileProbe>,
}

impl<'w> Evaluator<'w> {
    pub fn new(workspace: &'w Workspace, root: &'w Module, inputs: &'w RootInputs) -> Self {
        Self {
            workspace,
            inputs,
            scopes: vec![Scope::root(root)],
            deferred: Vec::new(),
            owners: HashMap::default(),
            kept_loops: HashMap::default(),
            calls_of_root: OnceCell::new(),
            memo: Memo::default(),
            copies: Copies::default(),
            reuse: Reuse::default(),
            declared_types: HashMap::default(),
            root_values: OnceCell::new(),
            supplied: None,
            layered_inputs: BTreeSet::new(),
            terragrunt: Default::default(),
            calling_scope: ScopeId::ROOT,
            doubted_defaults: BTreeSet::new(),
            followed_outputs: None,
            payload_steps: 0,
            budget: Budget::default(),
            depth: 0,
            template_variables: Vec::new(),
            assumed_success: false,
            serial: 0,
            fresh_holes: 0,
            secret_spans: Vec::new(),
            probe: None,
            touched: BTreeSet::from([root.folder.clone()]),
        }
    }

    pub fn scope(&self, id: ScopeId) -> &Scope<'w> {
        &self.scopes[id.0]
    }

    pub fn root(&self) -> &'w Module {
        self.scope(ScopeId::ROOT).module
    }

    /// Runs `work` with a fresh budget, and says what it depended on.
    pub fn traced<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Trace) {
        self.memo.reset();
        self.payload_steps = 0;
        self.depth = 0;
        self.template_variables.clear();
        let result = work(self);
        (result, self.memo.trace())
    }

    pub fn charge(&mut self, steps: u64) {
        self.payload_steps = self.payload_steps.saturating_add(steps);
        self.budget.spend(steps);
    }

    /// Charges for work in proportion to a value's size.
    pub fn charge_for(&mut self, value: &Value) {
        self.charge(value.summary().weight / limits::BYTES_PER_STEP);
    }

    pub fn is_past_root_budget(&self) -> bool {
        self.budget.is_used_up() || self.workspace.cancellation.is_requested()
    }

    pub fn exhausted(&self) -> Option<Limit> {
        if self.payload_steps > limits::PAYLOAD_STEPS || self.workspace.cancellation.is_requested()
        {
            return Some(Limit::Steps);
        }
        // Past the root's budget each payload still gets a little, so that a costly one does not
        // hide cheap ones.
        if self.payload_steps > limits::LAST_RESORT_STEPS && self.is_past_root_budget() {
            return Some(Limit::RootSteps);
        }
        None
    }

    /// An unknown that equals no other.
    fn fresh_hole(&mut self, label: &str, cause: Cause) -> Hole {
        self.serial += 1;
        self.fresh_holes += 1;
        Hole::new(self.serial, label, cause)
    }

    /// Records that a limit was reached, and gives the unknown that stands for what was not
    /// computed.
    pub fn cut_short(&mut self, limit: Limit, span: Span) -> Value {
        self.memo.record(Input::Limit(limit, span));
        self.assumed_success = true;
        Value::from(self.fresh_hole("the rest", Cause::Limit(limit))).with_origin(Origin::at(span))
    }

    /// The value, unless it is past a limit.
    fn within_limits(&mut self, value: Value, span: Span) -> Value {
        if let Some(limit) = self.limit_passed_by(&value) {
            let rest = self
                .cut_short(limit, span)
                .with_secrecy(value.summary().secrecy);
            return match value.as_text() {
                Some(text) if limit != Limit::ValueDepth => TextBuilder::abridge(text).into(),
                _ => rest,
            };
        }
        let last = match value.as_text().and_then(|text| text.pieces().last()) {
            Some(Piece {
                kind: PieceKind::Hole(hole),
                ..
            }) => Some(hole),
            _ => value.as_hole(),
        };
        if let Some(Cause::Limit(limit @ (Limit::ValueSize | Limit::NumberSize))) =
            last.map(|hole| &hole.cause)
        {
            let limit = self.exhausted().unwrap_or(*limit);
            self.memo.record(Input::Limit(limit, span));
        }
        value
    }

    fn limit_passed_by(&self, value: &Value) -> Option<Limit> {
        let summary = value.summary();
        if let Some(limit) = summary.exceeded_limit() {
            return Some(limit);
        }
        // Work goes on while the stack unwinds, so past the budget nothing large may be handed up.
        if summary.weight > 2 * limits::ABRIDGED_WEIGHT {
            return self.exhausted();
        }
        None
    }

    /// Runs `work` on each side of the choices at the top of `value`.
    fn on_each_side(
        &mut self,
        value: &Value,
        work: &mut dyn FnMut(&mut Self, &Value) -> Evaluated,
    ) -> Evaluated {
        match &value.kind {
            Kind::Choice(choice) => {
                let then = Value::from(self.on_each_side(&choice.then, work));
                let otherwise = Value::from(self.on_each_side(&choice.otherwise, work));
                self.choose(&choice.guard, then, otherwise)
            }
            Kind::Failed(fault) => Err(EvalError::clone(fault)),
            _ => work(self, value),
        }
    }

    fn choose(&mut self, guard: &Rc<Guard>, then: Value, otherwise: Value) -> Evaluated {
        for side in [&then, &otherwise] {
            self.charge(side.summary().choices.into());
        }
        Value::choice(guard, then, otherwise).into_result()
    }

    /// An expression as a message may quote it.
    fn source_text(&self, span: Span) -> String {
        let text = self.workspace.sources.text(span);
        let is_secret =
            text.contains("sensitive(") || !crate::source::private_key::ranges(text).is_empty();
        if is_secret {
            "a sensitive expression".to_owned()
        } else {
            crate::wording::excerpt(text)
        }
    }
}
