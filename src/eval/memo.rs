//! Remembers each named value, and what it was computed from.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::{Evaluated, Evaluator, ScopeId};
use crate::limits::Limit;
use crate::source::{FileId, FileSet, Problem, Span};
use crate::syntax::Name;
use crate::syntax::prescan::Section;
use crate::value::Handle;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Slot {
    Named(ScopeId, Section, Name),
    Resource(ScopeId, Section, Name, Name),
    Attribute(Handle, Name),
    /// An instance of a block whose instances are not all known, by the fingerprint of its key.
    Member(Handle, u64),
    /// A member of the result of a kept loop, by the fingerprints of the result and the key.
    Element(u64, u64),
    Preconditions(ScopeId),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Input {
    Value(usize),
    File(FileId),
    Path(PathBuf),
    Default(Name),
    Switch(Name),
    Limit(Limit, Span),
    Problem(Problem),
    Note(Problem),
}

/// Everything that an evaluation depended on or ran into.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub files: FileSet,
    /// Paths that were looked for, and may not exist. They are plainly spelled, so they can be
    /// compared as text, which is far quicker.
    pub paths: HashSet<OsString>,
    /// The root variables whose defaults were used.
    pub defaults: BTreeSet<Name>,
    /// Those among them that kept a template or a nested block out of the result.
    pub switches: BTreeSet<Name>,
    /// Each limit once, with the first place that reached it.
    pub limits: Vec<(Limit, Span)>,
    pub problems: Vec<Problem>,
    pub notes: Vec<Problem>,
    /// The instances of resources and modules that a limit kept from being visited.
    pub instances_left_out: usize,
    /// The work went beyond the sinks as they are configured, so nothing here fails the run.
    pub is_extra: bool,
}

#[derive(Default)]
pub struct Memo {
    /// The position of each in `states`, so that it is hashed only once.
    slots: HashMap<Slot, usize>,
    states: Vec<SlotState>,
    in_progress: Vec<usize>,
    values: Vec<(Evaluated, Vec<Input>)>,
    current: InputSet,
}

#[derive(Clone, Copy)]
enum SlotState {
    Empty,
    InProgress,
    /// The index of its value.
    Filled(usize),
}

/// Inputs in the order of first use, so that what is reported does not depend on hashing.
#[derive(Default)]
struct InputSet {
    ordered: Vec<Input>,
    seen: HashSet<Input>,
}

impl Memo {
    pub fn record(&mut self, input: Input) {
        // Most values have few inputs, so the first ones are searched in place and only later ones
        // are hashed.
        const SEARCHED: usize = 16;
        let InputSet { ordered, seen } = &mut self.current;
        if ordered.iter().take(SEARCHED).any(|known| *known == input) {
            return;
        }
        if ordered.len() >= SEARCHED && !seen.insert(input.clone()) {
            return;
        }
        ordered.push(input);
    }

    pub fn record_all(&mut self, inputs: impl IntoIterator<Item = Input>) {
        for input in inputs {
            self.record(input);
        }
    }

    /// A stored result, which the current evaluation then depends on.
    pub fn recall(&mut self, index: usize) -> Evaluated {
        self.record(Input::Value(index));
        self.values[index].0.clone()
    }

    fn position_of(&mut self, slot: Slot) -> usize {
        *self.slots.entry(slot).or_insert_with(|| {
            self.states.push(SlotState::Empty);
            self.states.len() - 1
        })
    }

    /// Forgets unfinished work, which a caught panic leaves behind.
    pub fn reset(&mut self) {
        for position in self.in_progress.drain(..) {
            self.states[position] = SlotState::Empty;
        }
        self.current = InputSet::default();
    }

    pub fn trace(&mut self) -> Trace {
        let mut trace = Trace::default();
        let direct = std::mem::take(&mut self.current).ordered;
        let mut visited = HashSet::default();
        let mut pending: Vec<&Input> = direct.iter().rev().collect();
        while let Some(input) = pending.pop() {
            match input {
                Input::Value(index) => {
                    if visited.insert(*index) {
                        let (_, inputs) = &self.values[*index];
                        pending.extend(inputs.iter().rev());
                    }
                }
                Input::File(file) => {
                    trace.files.insert(*file);
                }
                Input::Path(path) => {
                    if !trace.paths.contains(path.as_os_str()) {
                        trace.paths.insert(path.into());
                    }
                }
                Input::Default(name) => {
                    trace.defaults.insert(name.clone());
                }
                Input::Switch(name) => {
                    trace.switches.insert(name.clone());
                }
                Input::Limit(limit, span) => {
                    if trace.limits.iter().all(|(known, _)| known != limit) {
                        trace.limits.push((*limit, *span));
                    }
                }
                Input::Problem(problem) => {
                    if !trace.problems.contains(problem) {
                        trace.problems.push(problem.clone());
                    }
                }
                Input::Note(note) => trace.notes.push(note.clone()),
            }
        }
        trace
    }
}

impl Trace {
    pub fn merge(&mut self, other: &Self) {
        self.files.add_all(&other.files);
        self.paths.extend(other.paths.iter().cloned());
        self.defaults.extend(other.defaults.iter().cloned());
        self.switches.extend(other.switches.iter().cloned());
        self.limits.extend(&other.limits);
        self.problems.extend_from_slice(&other.problems);
        self.notes.extend_from_slice(&other.notes);
        self.instances_left_out += other.instances_left_out;
    }
}

impl Evaluator<'_> {
    /// Computes a named value once. `span` is the reference to it.
    pub(super) fn memoised(
        &mut self,
        slot: Slot,
        span: Span,
        compute: impl FnOnce(&mut Self) -> Evaluated,
    ) -> Evaluated {
        let position = self.memo.position_of(slot);
        let index = match self.memo.states[position] {
            SlotState::Filled(index) => index,
            SlotState::InProgress => return Ok(self.cut_short(Limit::Cycle, span)),
            SlotState::Empty => {
                self.memo.states[position] = SlotState::InProgress;
                self.memo.in_progress.push(position);
                let (value, inputs) = self.isolated(compute);
                self.memo.in_progress.pop();
                let index = self.keep(value, inputs);
                // A value that the budget cut short is not kept: the next payload may be able to
                // afford it.
                self.memo.states[position] = match self.exhausted() {
                    Some(_) => SlotState::Empty,
                    None => SlotState::Filled(index),
                };
                index
            }
        };
        self.memo.recall(index)
    }

    /// Stores a result with its inputs, and gives its index.
    pub(super) fn keep(&mut self, result: Evaluated, inputs: Vec<Input>) -> usize {
        if let Ok(value) = &result {
            self.budget.keep(value);
        }
        self.memo.values.push((result, inputs));
        self.memo.values.len() - 1
    }

    /// Runs `work` for knowledge that a payload can do without. The payload depends on the files
    /// that it read, but not on its cost, its problems or its defaults, which are given back.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Name>) {
        let outer_steps = std::mem::take(&mut self.payload_steps);
        let ((result, trace), _) =
            self.isolated(|evaluator| (work(evaluator), evaluator.memo.trace()));
        self.payload_steps = outer_steps;
        self.memo.record_all(trace.files.iter().map(Input::File));
        let paths = trace.paths.into_iter().map(PathBuf::from);
        self.memo.record_all(paths.map(Input::Path));
        (result, trace.defaults.into_iter().collect())
    }

    /// Runs `work`, whose result may switch something off. If `is_off` says that it does, the
    /// defaults behind it are recorded as switches.
    pub(super) fn as_switch<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> T,
        is_off: impl FnOnce(&T) -> bool,
    ) -> T {
        let outer = std::mem::take(&mut self.memo.current);
        let result = work(self);
        let own = self.memo.current.ordered.clone();
        let mut switches = BTreeSet::new();
        if is_off(&result) {
            switches = self.memo.trace().defaults;
        }
        self.memo.current = outer;
        self.memo.record_all(own);
        self.memo
            .record_all(switches.into_iter().map(Input::Switch));
        result
    }

    /// Runs `work`, whose defaults and limits are then no part of the trace.
    pub fn untraced<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (result, _) = self.isolated(work);
        result
    }

    /// Runs `work` and returns its inputs. The caller's inputs and `assumed_success` stay as they
    /// were.
    pub(super) fn isolated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Input>) {
        let outer_inputs = std::mem::take(&mut self.memo.current);
        let outer_assumed_success = self.assumed_success;
        let result = work(self);
        let inputs = std::mem::replace(&mut self.memo.current, outer_inputs);
        self.assumed_success = outer_assumed_success;
        (result, inputs.ordered)
    }
}
