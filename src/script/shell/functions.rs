//! What a script's functions do for their callers, and which of them are called.

use std::collections::HashMap;

use super::invocation::ProgramCall;
use super::tree::{ControlFlow, ShellFunction};
use super::{ShellCommand, ShellTree, ShellWord};

impl ShellTree {
    /// The first definition.
    pub fn function_named(&self, name: &str) -> Option<&ShellFunction> {
        Some(&self.functions[*self.function_indexes.get(name)?])
    }

    /// Fills in what is known of each function, once every command is listed.
    pub(super) fn resolve_functions(&mut self) {
        for (index, function) in self.functions.iter().enumerate().rev() {
            self.function_indexes.insert(function.name.clone(), index);
        }
        for command in &self.commands {
            let (Some(index), Some(call)) = (command.flow.function, command.call()) else {
                continue;
            };
            let function = &mut self.functions[index];
            function.runs_arguments |= call.program.may_be_option() || call.name() == "eval";
            function.sets_by_name |= match call.name() {
                "printf" => call.has_letter('v'),
                "declare" | "local" | "typeset" if call.has_letter('n') => true,
                "declare" | "export" | "read" => {
                    call.arguments.iter().any(ShellWord::may_be_option)
                }
                _ => false,
            };
        }
        for index in self.reached_functions(|flow| !flow.is_in_background) {
            self.functions[index].is_awaited = true;
        }
        for index in self.reached_functions(|flow| !flow.is_conditional && !flow.is_tested) {
            self.functions[index].is_always_called = true;
        }
    }

    /// The functions that the top level reaches through calls of one kind.
    fn reached_functions(&self, counts: impl Fn(ControlFlow) -> bool) -> Vec<usize> {
        let mut calls: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
        for command in self.commands.iter().filter(|command| counts(command.flow)) {
            if let Some(&called) = self.function_indexes.get(command.name()) {
                calls.entry(command.flow.function).or_default().push(called);
            }
        }
        let mut reached = Vec::new();
        let mut pending = calls.remove(&None).unwrap_or_default();
        while let Some(called) = pending.pop() {
            reached.push(called);
            pending.extend(calls.remove(&Some(called)).unwrap_or_default());
        }
        reached
    }

    /// Whether the script reaches a command, and waits for it to end.
    pub fn waits_for(&self, command: &ShellCommand) -> bool {
        let is_detached = |call: ProgramCall| call.is_wrapped_by("setsid");
        if command.flow.is_in_background || command.call().is_some_and(is_detached) {
            return false;
        }
        let function = command.flow.function.map(|index| &self.functions[index]);
        function.is_none_or(|function| function.is_awaited)
    }

    /// Whether a command may be skipped, or is expected to fail at times.
    pub fn is_guarded(&self, command: &ShellCommand) -> bool {
        let flow = command.flow;
        let function = flow.function.map(|index| &self.functions[index]);
        let follows_test = flow.is_conditional && !flow.is_in_loop;
        let is_optional = function.is_some_and(|own| !own.is_always_called);
        flow.is_alternative || flow.is_tested || follows_test || is_optional
    }

    /// The call of one of some programs, also as the argument of a function such as `retry`.
    pub fn call_of<'c>(
        &self,
        command: &'c ShellCommand,
        programs: &[&str],
    ) -> Option<ProgramCall<'c>> {
        let is_wanted = |word: &ShellWord| programs.contains(&word.file_name());
        let call = command.call()?;
        if is_wanted(call.program) {
            return self
                .function_named(&call.program.text)
                .is_none()
                .then_some(call);
        }
        let index = command.words.iter().position(is_wanted)?;
        let runs_arguments = self.function_named(command.name())?.runs_arguments;
        command.call_at(index).filter(|_| runs_arguments)
    }
}
