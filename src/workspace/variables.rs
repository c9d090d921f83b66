//! The values that a root module's variables get from outside it.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::Path;

use super::{Assignment, Module, RootInputs, Workspace, names};
use crate::source::{Problem, ProblemKind, SourceFile, Span};
use crate::syntax::{Attribute, Body, Expr, ExprKind};

pub enum Given<'w> {
    /// From a flag or the environment. The variable's type decides whether it is a string or an
    /// expression.
    Raw(&'w SourceFile),
    Written(&'w Expr),
    /// Terraform would refuse a file that may set the variable.
    Broken(Problem),
    /// A file sets it that may or may not be used in this environment.
    Layered,
}

enum ValueSource<'w> {
    Raw {
        flag: &'static str,
        name: &'w str,
        text: &'w str,
    },
    File(FileKind<'w>, HashMap<String, WrittenValue<'w>>),
    Layered(&'w BTreeSet<String>),
    Unparsed(Problem, &'w SourceFile),
    Unreadable(Problem),
}

struct WrittenValue<'w> {
    name_span: Span,
    value: &'w Expr,
}

#[derive(Clone, Copy, PartialEq)]
enum FileKind<'w> {
    Tfvars,
    TfvarsJson,
    /// Our own configuration file, with its own `variables` or those of this environment.
    Configuration(Option<&'w str>),
}

impl FileKind<'_> {
    fn of_tfvars(name: &OsStr) -> Self {
        if names::is_json(name) {
            Self::TfvarsJson
        } else {
            Self::Tfvars
        }
    }
}

/// Every source of values for one root, weakest first.
pub struct RootValues<'w> {
    workspace: &'w Workspace,
    layers: Vec<ValueSource<'w>>,
}

impl<'w> RootValues<'w> {
    pub fn new(workspace: &'w Workspace, root: &Module, inputs: &'w RootInputs) -> Self {
        let mut layers = Vec::new();
        if inputs.plan.is_some() {
            return Self { workspace, layers };
        }
        for (name, text) in &inputs.process.variables {
            layers.push(ValueSource::Raw {
                flag: "TF_VAR_",
                name,
                text,
            });
        }
        for entry in &root.values_files {
            let kind = FileKind::of_tfvars(&entry.name);
            layers.push(load(workspace, &entry.real, kind));
        }
        for assignment in &inputs.assignments {
            layers.push(match assignment {
                Assignment::Value { name, text } => ValueSource::Raw {
                    flag: "--var ",
                    name,
                    text,
                },
                Assignment::File(path) => {
                    load(workspace, path, FileKind::of_tfvars(path.as_os_str()))
                }
                Assignment::Block(path, environment) => load(
                    workspace,
                    path,
                    FileKind::Configuration(environment.as_deref()),
                ),
                Assignment::Layered(names) => ValueSource::Layered(names),
                Assignment::EachOf(_) => continue,
            });
        }
        Self { workspace, layers }
    }

    /// What the strongest source that may set a variable gives it.
    pub fn get(&self, wanted: &str) -> Option<Given<'w>> {
        self.layers
            .iter()
            .rev()
            .find_map(|layer| self.get_from(layer, wanted))
    }

    /// Each variable that a file sets, with the place of its value, weakest first.
    pub fn in_files(&self) -> Vec<(&str, Span)> {
        let mut found = Vec::new();
        for layer in &self.layers {
            if let ValueSource::File(_, values) = layer {
                found.extend(
                    values
                        .iter()
                        .map(|(name, set)| (name.as_str(), set.value.span)),
                );
            }
        }
        found
    }

    /// The places of a variable's name and value, if it is a file that gives it its value.
    pub fn assignment(&self, wanted: &str) -> Option<(Span, Span)> {
        for layer in self.layers.iter().rev() {
            match layer {
                ValueSource::Raw { name, .. } if *name == wanted => return None,
                ValueSource::Layered(names) if names.contains(wanted) => return None,
                ValueSource::File(_, values) if let Some(attribute) = values.get(wanted) => {
                    return Some((attribute.name_span, attribute.value.span));
                }
                _ => {}
            }
        }
        None
    }

    fn get_from(&self, layer: &ValueSource<'w>, wanted: &str) -> Option<Given<'w>> {
        match layer {
            ValueSource::Raw { flag, name, text } if *name == wanted => {
                let shown = format!("{flag}{name}");
                Some(Given::Raw(
                    self.workspace.sources.register_argument(&shown, text),
                ))
            }
            ValueSource::Raw { .. } => None,
            ValueSource::File(kind, values) => {
                Some(written(wanted, values.get(wanted)?.value, *kind))
            }
            ValueSource::Layered(names) => names.contains(wanted).then_some(Given::Layered),
            ValueSource::Unparsed(_, file) if file.is_utf8() && !file.text().contains(wanted) => {
                None
            }
            ValueSource::Unparsed(problem, _) | ValueSource::Unreadable(problem) => {
                Some(Given::Broken(problem.clone()))
            }
        }
    }
}

/// Terraform allows no reference in a `.tfvars` file. What looks like one is usually text without
/// its quotes, which may be secret, so the message does not repeat it.
fn written<'w>(name: &str, value: &'w Expr, kind: FileKind) -> Given<'w> {
    if kind == FileKind::Tfvars
        && let Some((_, span)) = value.free_variables().first()
    {
        let message = format!(
            "the value of {name} holds a reference, which a file of variable values cannot. \
             Put text in double quotes, and write `$${{` for a literal `${{`"
        );
        return Given::Broken(Problem::at(*span, ProblemKind::InvalidSyntax, message));
    }
    Given::Written(value)
}

fn attributes_of(body: &Body) -> HashMap<String, WrittenValue<'_>> {
    let mut by_name = HashMap::new();
    for Attribute {
        name,
        name_span,
        value,
    } in &body.attributes
    {
        by_name.insert(
            name.to_string(),
            WrittenValue {
                name_span: *name_span,
                value,
            },
        );
    }
    by_name
}

/// `variables` is a block, and in an environment block it may be an object too.
fn configured_values<'w>(
    mut body: &'w Body,
    environment: Option<&str>,
) -> Option<HashMap<String, WrittenValue<'w>>> {
    if let Some(name) = environment {
        let mut blocks = body.blocks.iter();
        body = &blocks
            .find(|block| &*block.kind == "environment" && block.label(0) == name)?
            .body;
    }
    if let Some(block) = body.blocks.iter().find(|block| &*block.kind == "variables") {
        return Some(attributes_of(&block.body));
    }
    let ExprKind::Object(items) = &body.attribute("variables")?.value.kind else {
        return None;
    };
    let mut by_name = HashMap::new();
    for (key, value) in items {
        by_name.insert(
            key.as_literal()?,
            WrittenValue {
                name_span: key.span,
                value,
            },
        );
    }
    Some(by_name)
}

impl Workspace {
    /// The variables that the files which Terraform loads by itself set. `None` if it loads none.
    pub fn automatic_variables(&self, root: &Path) -> Option<BTreeSet<String>> {
        let mut names: Option<BTreeSet<String>> = None;
        for entry in &self.module(root).values_files {
            let names = names.get_or_insert_default();
            let kind = FileKind::of_tfvars(&entry.name);
            if let ValueSource::File(_, values) = load(self, &entry.real, kind) {
                names.extend(values.into_keys());
            }
        }
        names
    }

    /// Why Terraform would refuse a variable file as a whole, if it would.
    pub fn problem_of_values(&self, path: &Path) -> Option<Problem> {
        match load(self, path, FileKind::of_tfvars(path.as_os_str())) {
            ValueSource::Unparsed(problem, _) | ValueSource::Unreadable(problem) => Some(problem),
            _ => None,
        }
    }
}

fn load<'w>(workspace: &'w Workspace, path: &Path, kind: FileKind<'w>) -> ValueSource<'w> {
    let file = match workspace.sources.read_named(path) {
        Ok(file) => file,
        Err(error) => {
            let name = workspace.sources.name(path);
            return ValueSource::Unreadable(Problem::new(format!("{name} {error}")));
        }
    };
    let body = match workspace.values(file, kind == FileKind::TfvarsJson) {
        Ok(body) => body,
        Err(problem) => return ValueSource::Unparsed(problem, file),
    };
    let values = match kind {
        FileKind::Configuration(environment) => configured_values(body, environment),
        FileKind::Tfvars | FileKind::TfvarsJson => Some(attributes_of(body)),
    };
    ValueSource::File(kind, values.unwrap_or_default())
}
