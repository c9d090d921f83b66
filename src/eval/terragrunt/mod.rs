//! Evaluates Terragrunt's configuration files. Each file that a unit reaches is a scope of its own,
//! with Terragrunt's names and functions in place of Terraform's.
//!
//! The behaviour is that of Terragrunt 1.0, which `scripts/record-terragrunt.py` records.

mod call;
mod includes;
mod inputs;
mod merge;
mod paths;
mod references;
mod settings;
mod survey;
mod variables;

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use call::INPUTS_NAME;
pub use survey::UnitSurvey;

use super::memo::Input;
use super::{Evaluated, Evaluator, Scope, ScopeId};
use crate::source::{Problem, ProblemKind, ReadError, SourceFile, Span};
use crate::syntax::{Attribute, Block, Body};
use crate::value::{Cause, EvalError, Hole, Value};
use includes::Include;
use inputs::InputTable;

/// Resolving a path takes a system call for each of its folders.
const STEPS_PER_PATH: u64 = 100;
/// For putting one input or local in a table.
const STEPS_PER_ENTRY: u64 = 8;

/// One configuration file, as a unit reaches it.
pub struct TerragruntFile<'w> {
    source: &'w SourceFile,
    body: &'w Body,
    locals: BTreeMap<&'w str, &'w Attribute>,
    /// Where `file()` starts. It is not that of `source` if the file is a link.
    pub(super) folder: PathBuf,
    /// What `get_terragrunt_dir()` gives. For an included file, it is the folder of the includer.
    pub(super) context: PathBuf,
    is_included: bool,
    is_stack_template: OnceCell<bool>,
}

impl<'w> TerragruntFile<'w> {
    fn blocks(&self, kind: &'static str) -> impl DoubleEndedIterator<Item = &'w Block> + use<'w> {
        let blocks = self.body.blocks.iter();
        blocks.filter(move |block| &*block.kind == kind)
    }
}

/// A result, and the inputs that whoever uses it depends on.
type Remembered<T> = (T, Vec<Input>);

#[derive(Default)]
pub struct TerragruntState<'w> {
    unit: Option<Remembered<Result<ScopeId, Value>>>,
    includes: HashMap<ScopeId, Remembered<Rc<[Include]>>>,
    inputs: HashMap<ScopeId, Remembered<Rc<InputTable<'w>>>>,
    /// What `read_terragrunt_config()` has given, by path.
    read: HashMap<PathBuf, Remembered<Evaluated>>,
    /// The files that it is reading now, outermost first.
    reading: Vec<PathBuf>,
}

impl<'w> Evaluator<'w> {
    pub(super) fn is_terragrunt(&self, scope: ScopeId) -> bool {
        self.scope(scope).terragrunt.is_some()
    }

    /// The file of a scope, if that is one of Terragrunt's.
    pub(super) fn terragrunt_file(&self, scope: ScopeId) -> Option<Rc<TerragruntFile<'w>>> {
        self.scope(scope).terragrunt.clone()
    }

    /// The scope of the unit's own file, or the unknown that stands for all in it. `None` if the
    /// environment is no unit.
    fn unit_scope(&mut self) -> Option<Result<ScopeId, Value>> {
        let unit = self.inputs.terragrunt_unit()?;
        if self.terragrunt.unit.is_none() {
            let opened = self.isolated(|evaluator| {
                let opened = evaluator.open_configuration(&unit.file, None);
                // Discovery has reported why it cannot be read.
                opened.unwrap_or_else(|error| {
                    let name = evaluator.workspace.sources.name(&unit.file);
                    Err(Hole::new((), name, Cause::File(error.to_string().into())).into())
                })
            });
            self.terragrunt.unit = Some(opened);
        }
        let (scope, inputs) = self.terragrunt.unit.clone()?;
        self.memo.record_all(inputs);
        Some(scope)
    }

    /// A new scope for the file at `path`, or an unknown if it does not parse. `includer` is the
    /// folder of the file that includes it.
    fn open_configuration(
        &mut self,
        path: &Path,
        includer: Option<&Path>,
    ) -> Result<Result<ScopeId, Value>, ReadError> {
        let source = self.read_for_terragrunt(path)?;
        let unknown = |why: &str| Hole::new((), &source.name, Cause::File(why.into())).into();
        if source.name.ends_with(".json") {
            let message = "Terragrunt's JSON form is not read, so what it sets is not checked";
            let note = Problem::at(source.span().part(0..0), ProblemKind::FileNotRead, message);
            self.memo.record(Input::Note(note));
            return Ok(Err(unknown("is in Terragrunt's JSON form")));
        }
        let body = match self.workspace.values(source, false) {
            Ok(body) => body,
            Err(problem) => {
                self.memo.record(Input::Problem(problem));
                return Ok(Err(unknown("does not parse")));
            }
        };
        let folder = path.parent().unwrap_or(path);
        let blocks = body.blocks.iter().filter(|block| &*block.kind == "locals");
        let locals = blocks.flat_map(|block| &block.body.attributes);
        let file = TerragruntFile {
            source,
            body,
            locals: locals.map(|local| (&*local.name, local)).collect(),
            is_stack_template: OnceCell::new(),
            folder: folder.to_owned(),
            context: includer.unwrap_or(folder).to_owned(),
            is_included: includer.is_some(),
        };
        self.charge_for_entries(file.locals.len());
        let mut scope = Scope::root(self.root());
        scope.terragrunt = Some(Rc::new(file));
        self.scopes.push(scope);
        Ok(Ok(ScopeId(self.scopes.len() - 1)))
    }

    fn read_for_terragrunt(&mut self, path: &Path) -> Result<&'w SourceFile, ReadError> {
        self.look_at(path);
        let file = self.workspace.sources.read(path)?;
        self.memo.record(Input::File(file.id));
        self.touched.insert(file.path.clone());
        Ok(file)
    }

    /// Records that the result depends on whether a path exists.
    pub(super) fn look_at(&mut self, path: &Path) {
        self.charge(STEPS_PER_PATH);
        self.memo.record(Input::Path(path.to_owned()));
        self.touched.insert(path.to_owned());
    }

    /// Records that the result depends on what a remembered one did.
    fn depend_on(&mut self, inputs: Vec<Input>) {
        self.charge(inputs.len() as u64);
        self.memo.record_all(inputs);
    }

    fn charge_for_entries(&mut self, count: usize) {
        self.charge(count as u64 * STEPS_PER_ENTRY);
    }

    /// Whether the unit is only a pattern, which a stack copies elsewhere and gives `values`.
    pub(super) fn is_stack_template(&self) -> bool {
        let Some((Ok(scope), _)) = &self.terragrunt.unit else {
            return false;
        };
        let Some(file) = self.terragrunt_file(*scope) else {
            return false;
        };
        *file.is_stack_template.get_or_init(|| {
            let values_file = file.folder.join(references::VALUES_FILE);
            reads_values(file.body) && !self.workspace.sources.has_entry(&values_file)
        })
    }

    /// Reports something that makes Terragrunt refuse the unit, and gives an unknown to go on with.
    fn broken_unit(&mut self, span: Span, cause: &str) -> Value {
        let unit = self.inputs.terragrunt_unit();
        let name = unit.map(|unit| self.workspace.sources.name(&unit.file));
        let name = name.unwrap_or_default();
        let message = format!("Terragrunt cannot load {name}: {cause}");
        let problem = Problem::at(span, ProblemKind::EvaluationFailed, message);
        self.memo.record(if self.is_stack_template() {
            Input::Note(problem)
        } else {
            Input::Problem(problem)
        });
        Hole::new(span, name, Cause::File("cannot be loaded".into())).into()
    }

    fn failed_in_unit(&mut self, error: &EvalError, otherwise_at: Span) -> Value {
        self.broken_unit(error.span().unwrap_or(otherwise_at), &error.to_string())
    }
}

fn reads_values(body: &Body) -> bool {
    let attributes = body.attributes.iter();
    let mut names = attributes.flat_map(|attribute| attribute.value.free_variables());
    names.any(|(name, _)| &**name == "values")
        || body.blocks.iter().any(|block| reads_values(&block.body))
}

/// Why a value is not a known string, as a clause.
fn why_unknown(value: &Value) -> String {
    if value.summary().secrecy.is_secret() {
        return "it is sensitive".to_owned();
    }
    match value.holes().first() {
        Some(hole) => hole.reason(),
        None => "it is not a string".to_owned(),
    }
}

/// A string that is known, and that a message may show.
fn plain_text(value: &Value) -> Option<&str> {
    if value.summary().secrecy.is_secret() {
        return None;
    }
    value.as_str()
}
