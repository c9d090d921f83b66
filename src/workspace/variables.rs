//! The values that a root module's variables get from outside it.

use std::collections::HashMap;
use std::path::Path;

use super::{Assignment, Module, RootInputs, Workspace, names};
use crate::source::{Problem, SourceFile};
use crate::syntax::{Body, Expr};

pub enum Given<'w> {
    /// From a flag or the environment. The variable's type decides whether it is a string or an
    /// expression.
    Raw(&'w SourceFile),
    Written(&'w Expr),
    /// A file that may set the variable does not parse.
    Broken(Problem),
}

enum ValueSource<'w> {
    Raw {
        flag: &'static str,
        name: &'w str,
        text: &'w str,
    },
    File(HashMap<&'w str, &'w Expr>),
    Unparsed(Problem, &'w SourceFile),
    Unreadable(Problem),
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
            layers.push(load(
                workspace,
                &entry.real,
                names::is_json(&entry.name),
                Some,
            ));
        }
        for assignment in &inputs.assignments {
            layers.push(match assignment {
                Assignment::Value { name, text } => ValueSource::Raw {
                    flag: "--var ",
                    name,
                    text,
                },
                Assignment::File(path) => {
                    load(workspace, path, names::is_json(path.as_os_str()), Some)
                }
                Assignment::Block(path) => load(workspace, path, false, variables_block),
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

    fn get_from(&self, layer: &ValueSource<'w>, wanted: &str) -> Option<Given<'w>> {
        match layer {
            ValueSource::Raw { flag, name, text } if *name == wanted => {
                let shown = format!("{flag}{name}");
                Some(Given::Raw(
                    self.workspace.sources.register_argument(&shown, text),
                ))
            }
            ValueSource::Raw { .. } => None,
            ValueSource::File(values) => values.get(wanted).copied().map(Given::Written),
            ValueSource::Unparsed(_, file) if file.is_utf8() && !file.text().contains(wanted) => {
                None
            }
            ValueSource::Unparsed(problem, _) | ValueSource::Unreadable(problem) => {
                Some(Given::Broken(problem.clone()))
            }
        }
    }
}

fn variables_block(configuration: &Body) -> Option<&Body> {
    let block = configuration
        .blocks
        .iter()
        .find(|block| &*block.kind == "variables")?;
    Some(&block.body)
}

/// `select` picks the part of the file that holds the values.
fn load<'w>(
    workspace: &'w Workspace,
    path: &Path,
    is_json: bool,
    select: fn(&'w Body) -> Option<&'w Body>,
) -> ValueSource<'w> {
    let file = match workspace.sources.read_named(path) {
        Ok(file) => file,
        Err(error) => {
            let name = workspace.sources.name(path);
            return ValueSource::Unreadable(Problem::new(format!("{name} {error}")));
        }
    };
    match workspace.values(file, is_json) {
        Ok(body) => {
            let attributes = select(body).into_iter().flat_map(|body| &body.attributes);
            ValueSource::File(
                attributes
                    .map(|attribute| (&*attribute.name, &attribute.value))
                    .collect(),
            )
        }
        Err(problem) => ValueSource::Unparsed(problem, file),
    }
}
