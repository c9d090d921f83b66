//! The values that a root module's variables get from outside it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;

use super::{Assignment, Module, RootInputs, Workspace, names};
use crate::source::{Problem, ProblemKind, SourceFile, Span};
use crate::syntax::{Attribute, Body, Expr};

pub enum Given<'w> {
    /// From a flag or the environment. The variable's type decides whether it is a string or an
    /// expression.
    Raw(&'w SourceFile),
    Written(&'w Expr),
    /// Terraform would refuse a file that may set the variable.
    Broken(Problem),
}

enum ValueSource<'w> {
    Raw {
        flag: &'static str,
        name: &'w str,
        text: &'w str,
    },
    File(FileKind, HashMap<&'w str, &'w Attribute>),
    Unparsed(Problem, &'w SourceFile),
    Unreadable(Problem),
}

#[derive(Clone, Copy, PartialEq)]
enum FileKind {
    Tfvars,
    TfvarsJson,
    /// Our own configuration file, with its `variables` block.
    Configuration,
}

impl FileKind {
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
                Assignment::Block(path) => load(workspace, path, FileKind::Configuration),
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

    /// Where a variable is named, if it is a file that gives it its value.
    pub fn assignment(&self, wanted: &str) -> Option<Span> {
        for layer in self.layers.iter().rev() {
            match layer {
                ValueSource::Raw { name, .. } if *name == wanted => return None,
                ValueSource::File(_, values) if let Some(attribute) = values.get(wanted) => {
                    return Some(attribute.name_span);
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
            ValueSource::File(kind, values) => Some(written(values.get(wanted)?, *kind)),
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
fn written(attribute: &Attribute, kind: FileKind) -> Given<'_> {
    if kind == FileKind::Tfvars
        && let Some((_, span)) = attribute.value.free_variables().first()
    {
        let message = format!(
            "the value of {} holds a reference, which a file of variable values cannot. \
             Put text in double quotes, and write `$${{` for a literal `${{`",
            attribute.name
        );
        return Given::Broken(Problem::at(*span, ProblemKind::InvalidSyntax, message));
    }
    Given::Written(&attribute.value)
}

fn variables_block(configuration: &Body) -> Option<&Body> {
    let block = configuration
        .blocks
        .iter()
        .find(|block| &*block.kind == "variables")?;
    Some(&block.body)
}

fn load<'w>(workspace: &'w Workspace, path: &Path, kind: FileKind) -> ValueSource<'w> {
    let file = match workspace.sources.read_named(path) {
        Ok(file) => file,
        Err(error) => {
            let name = workspace.sources.name(path);
            return ValueSource::Unreadable(Problem::new(format!("{name} {error}")));
        }
    };
    let body = match workspace.values(file, kind == FileKind::TfvarsJson) {
        Ok(body) if kind == FileKind::Configuration => variables_block(body),
        Ok(body) => Some(body),
        Err(problem) => return ValueSource::Unparsed(problem, file),
    };
    let attributes = body.into_iter().flat_map(|body| &body.attributes);
    let by_name = attributes.map(|attribute| (&*attribute.name, attribute));
    ValueSource::File(kind, by_name.collect())
}
