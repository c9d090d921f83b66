//! What else a unit gives Terraform: variable files, flags, generated files and hooks.

use std::collections::HashMap;
use std::path::Path;

use super::includes::MergeStrategy;
use super::plain_text;
use crate::eval::{Env, Evaluated, Evaluator, ScopeId};
use crate::source::{ReadError, Span};
use crate::syntax::Block;
use crate::value::{Kind, Piece, Text, Value};
use crate::workspace::{Definition, TerragruntUnit, is_configuration, is_values_file};

impl<'w> Evaluator<'w> {
    /// The top-level blocks of a kind in a file and in those that are merged into it, weakest first.
    pub(super) fn merged_blocks(
        &mut self,
        scope: ScopeId,
        kind: &'static str,
    ) -> Vec<(&'w Block, ScopeId)> {
        let mut found = Vec::new();
        for scope in self.merged_scopes(scope) {
            let file = self.terragrunt_file(scope);
            let blocks = file.iter().flat_map(|file| file.blocks(kind));
            found.extend(blocks.map(|block| (block, scope)));
        }
        found
    }

    fn merged_scopes(&mut self, scope: ScopeId) -> Vec<ScopeId> {
        let mut scopes = Vec::new();
        for include in self.includes(scope).iter() {
            if include.strategy != MergeStrategy::NoMerge {
                scopes.extend(include.scope.as_ref().ok());
            }
        }
        scopes.push(scope);
        scopes
    }

    /// The strongest `terraform.source`, and its place.
    pub(super) fn terraform_source(&mut self, scope: ScopeId) -> Option<(Span, Evaluated)> {
        for (block, scope) in self.merged_blocks(scope, "terraform").into_iter().rev() {
            if let Some(source) = block.body.attribute("source") {
                let value = self.eval(&source.value, &Env::of(scope));
                return Some((source.value.span, value));
            }
        }
        None
    }

    pub(super) fn setting(&mut self, block: &Block, name: &str, scope: ScopeId) -> Value {
        let definition = Definition::new(block);
        self.argument_of(&definition, name, &Env::of(scope)).into()
    }

    /// Adds to `unit` what its `terraform` and `generate` blocks do. Terraform runs in a copy of
    /// `module`.
    pub(super) fn read_settings(
        &mut self,
        scope: ScopeId,
        module: &Path,
        unit: &mut TerragruntUnit,
    ) {
        let mut extras: Vec<(&Block, ScopeId)> = Vec::new();
        let mut positions = HashMap::new();
        for (terraform, scope) in self.merged_blocks(scope, "terraform") {
            for block in &terraform.body.blocks {
                if &*block.kind != "extra_arguments" {
                    unit.may_make_files |= block.kind.ends_with("_hook");
                    continue;
                }
                let position = *positions.entry(&block.labels).or_insert(extras.len());
                match extras.get_mut(position) {
                    Some(replaced) => *replaced = (block, scope),
                    None => extras.push((block, scope)),
                }
            }
        }
        for (block, scope) in extras {
            self.read_extra_arguments(block, scope, module, unit);
        }
        for (block, scope) in self.merged_blocks(scope, "generate") {
            let path = self.setting(block, "path", scope);
            read_generated(&path, &self.setting(block, "contents", scope), unit);
        }
        // The attribute of this name holds the same, and usually comes from another file.
        for scope in self.merged_scopes(scope) {
            let file = self.terragrunt_file(scope);
            unit.may_pin_providers |=
                file.is_some_and(|file| file.body.attribute("generate").is_some());
        }
    }

    fn read_extra_arguments(
        &mut self,
        block: &Block,
        scope: ScopeId,
        module: &Path,
        unit: &mut TerragruntUnit,
    ) {
        let commands = self.setting(block, "commands", scope);
        let is_other = |command: &Value| {
            command
                .as_str()
                .is_some_and(|name| !matches!(name, "plan" | "apply"))
        };
        if commands
            .as_items()
            .is_some_and(|commands| commands.iter().all(is_other))
        {
            return;
        }
        let environment = self.setting(block, "env_vars", scope);
        for key in environment
            .known_entries()
            .into_iter()
            .flat_map(|entries| entries.keys())
        {
            unit.overridden
                .extend(key.strip_prefix("TF_VAR_").map(str::to_owned));
        }
        let mut var_files = Vec::new();
        let mut arguments = items(&self.setting(block, "arguments", scope)).into_iter();
        while let Some(argument) = arguments.next() {
            let start = known_start(&argument);
            let (flag, attached) = match start.split_once('=') {
                Some((flag, value)) => (flag, Some(value)),
                None => (start.as_str(), None),
            };
            let flag = flag.trim_start_matches('-');
            if !matches!(flag, "var" | "var-file") {
                unit.may_set_others |= flag.is_empty();
                continue;
            }
            let (operand, is_whole) = match attached {
                Some(value) => (value.to_owned(), plain_text(&argument).is_some()),
                None => {
                    let next = arguments.next().unwrap_or_else(Value::null);
                    (known_start(&next), plain_text(&next).is_some())
                }
            };
            match (flag, operand.split_once('=')) {
                ("var", Some((name, _))) => drop(unit.overridden.insert(name.to_owned())),
                ("var-file", _) if is_whole => var_files.push((Value::from(&*operand), true)),
                _ => unit.may_set_others = true,
            }
        }
        for (name, is_required) in [("required_var_files", true), ("optional_var_files", false)] {
            let paths = items(&self.setting(block, name, scope));
            var_files.extend(paths.into_iter().map(|path| (path, is_required)));
        }
        for (path, is_required) in var_files {
            self.add_var_file(&path, is_required, block.header, module, unit);
        }
    }

    fn add_var_file(
        &mut self,
        path: &Value,
        is_required: bool,
        block_header: Span,
        module: &Path,
        unit: &mut TerragruntUnit,
    ) {
        let Some(path) = plain_text(path) else {
            unit.may_set_others = true;
            return;
        };
        if let Some(limit) = self.exhausted() {
            self.cut_short(limit, block_header);
            unit.may_set_others = true;
            return;
        }
        let sources = &self.workspace.sources;
        for folder in [unit.folder().to_owned(), module.to_owned()] {
            let candidate = path_clean::clean(folder.join(path));
            self.look_at(&candidate);
            match sources.resolve(&candidate) {
                Ok(real) => {
                    // Of a file that is given twice, only the later place counts.
                    unit.var_files.retain(|earlier| *earlier != real);
                    return unit.var_files.push(real);
                }
                Err(ReadError::Missing) => {}
                Err(_) => unit.may_set_others = true,
            }
        }
        unit.may_set_others |= is_required;
    }
}

fn read_generated(path: &Value, contents: &Value, unit: &mut TerragruntUnit) {
    let name = path.as_str().and_then(|path| Path::new(path).file_name());
    let text = known_text(contents);
    if name.is_some_and(is_configuration) {
        unit.may_pin_providers |= text.is_empty() || text.contains("version");
    } else if name.is_some_and(is_values_file) {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
        unit.overridden.extend(words.map(str::to_owned));
        unit.may_set_others = true;
    } else {
        unit.may_make_files = true;
    }
}

/// The items of a list. What is not a known list stands for one unknown item.
fn items(list: &Value) -> Vec<Value> {
    match &list.kind {
        Kind::Null(_) => Vec::new(),
        Kind::Sequence(sequence) => sequence.items.clone(),
        _ => vec![list.clone()],
    }
}

/// A string up to its first hole.
fn known_start(value: &Value) -> String {
    value.as_text().map(Text::known_prefix).unwrap_or_default()
}

/// A string without its holes.
fn known_text(value: &Value) -> String {
    let pieces = value.as_text().into_iter().flat_map(|text| text.pieces());
    pieces.filter_map(Piece::as_str).collect()
}
