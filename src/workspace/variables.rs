//! The values that a root module's variables get from outside it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Module, Workspace, names};
use crate::source::{Problem, SourceFile};
use crate::syntax::{self, Body};

/// A `--var` or a `--var-file`, or the same in the configuration file.
#[derive(Clone, Debug)]
pub enum Assignment {
    Value {
        name: String,
        text: String,
    },
    File(PathBuf),
    /// The `variables` block of a configuration file.
    Block(PathBuf),
}

#[derive(Clone)]
pub enum Given<'w> {
    /// From a flag or the environment. The variable's type decides whether it is a string or an expression.
    Raw(&'w SourceFile),
    /// A file's attribute, by its index.
    Written(Rc<Body>, usize),
    /// A file that may set the variable does not parse.
    Broken(Problem),
}

enum ValueSource<'w> {
    Raw { flag: &'static str, name: &'w str, text: &'w str },
    File(Rc<Body>, HashMap<syntax::Name, usize>),
    Broken(Problem, Option<&'w SourceFile>),
}

/// Every source of values for one root, weakest first.
pub struct RootValues<'w> {
    workspace: &'w Workspace,
    layers: Vec<ValueSource<'w>>,
}

impl<'w> RootValues<'w> {
    pub fn new(workspace: &'w Workspace, root: &Module) -> Self {
        let environment = workspace.inputs.environment.variables.iter().map(|(name, text)| ValueSource::Raw {
            flag: "TF_VAR_",
            name,
            text,
        });
        let automatic =
            root.values_files.iter().map(|entry| load(workspace, &entry.real, names::is_json(&entry.name), Some));
        let given = workspace.inputs.assignments.iter().map(|assignment| match assignment {
            Assignment::Value { name, text } => ValueSource::Raw { flag: "--var ", name, text },
            Assignment::File(path) => load(workspace, path, names::is_json(path.as_os_str()), Some),
            Assignment::Block(path) => load(workspace, path, false, |body| {
                Some(body.blocks.into_iter().find(|block| &*block.kind == "variables")?.body)
            }),
        });
        Self { workspace, layers: environment.chain(automatic).chain(given).collect() }
    }

    pub fn get(&self, wanted: &str) -> Option<Given<'w>> {
        self.layers.iter().rev().find_map(|layer| match layer {
            ValueSource::Raw { flag, name, text } => (*name == wanted)
                .then(|| Given::Raw(self.workspace.sources.register_argument(&format!("{flag}{name}"), text))),
            ValueSource::File(body, names) => names.get(wanted).map(|&index| Given::Written(body.clone(), index)),
            ValueSource::Broken(problem, file) => {
                let may_set = file.is_none_or(|file| !file.is_utf8() || file.text().contains(wanted));
                may_set.then(|| Given::Broken(problem.clone()))
            }
        })
    }
}

fn load<'w>(workspace: &'w Workspace, path: &Path, is_json: bool, select: fn(Body) -> Option<Body>) -> ValueSource<'w> {
    let file = match workspace.sources.read_named(path) {
        Ok(file) => file,
        Err(error) => {
            return ValueSource::Broken(Problem::new(format!("{} {error}", workspace.sources.name(path))), None);
        }
    };
    match syntax::parse_values(file, is_json) {
        Ok(body) => {
            let body = select(body).unwrap_or_default();
            let names =
                body.attributes.iter().enumerate().map(|(index, attribute)| (attribute.name.clone(), index)).collect();
            ValueSource::File(Rc::new(body), names)
        }
        Err(problem) => ValueSource::Broken(problem, Some(file)),
    }
}
