//! Single values on request: what a sink delivers, and what an expression gives.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Analysis, Checker, Session, WorkUnit};
use crate::catalog::{Knowledge, SinkKind};
use crate::check::{Delivery, SinkUse, Variant};
use crate::eval::{Env, Evaluator, ScopeId, Trace};
use crate::guard::guarded;
use crate::limits;
use crate::payload::view::{self, Sensitive};
use crate::payload::{Innermost, Size};
use crate::source::{Problem, ProblemKind, disk};
use crate::syntax::{self, TextLocation};
use crate::value::{EvalError, Value};
use crate::workspace::{Environment, EnvironmentSource, is_unit_file};

/// A sink with its value, and the configuration that it was found under.
pub struct ListedSink<'s> {
    pub(super) checker: Checker<'s>,
    /// Its root module, or its manifest's folder.
    pub folder: PathBuf,
    pub(super) sink_use: SinkUse<'s>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RenderForm {
    /// What the guest receives.
    Decoded,
    /// The attribute's own value, with its layers on.
    Raw,
}

/// The largest variant of a sink's value.
pub struct Rendering {
    pub bytes: Vec<u8>,
    pub variants: usize,
    /// The conditions that lead to it, in words.
    pub conditions: Vec<String>,
    /// Its size, in the unit of its limit.
    pub size: Option<(Size, &'static str)>,
    pub limit: Option<u64>,
}

impl ListedSink<'_> {
    pub fn address(&self) -> &str {
        &self.sink_use.address
    }

    pub fn attribute(&self) -> &str {
        &self.sink_use.attribute
    }

    pub fn environment(&self) -> Option<&str> {
        self.checker.environment_name()
    }

    /// Whether it is one of a map's entries, or a total, and so of interest only when large.
    pub fn is_minor(&self) -> bool {
        self.sink_use.listed_only_if_large
    }

    /// Whether its value depends on the file at this real path.
    pub fn depends_on(&self, path: &Path) -> bool {
        let mut files = self.sink_use.trace.files.iter();
        files.any(|file| self.checker.sources().file(file).path == path)
    }

    /// Whether the catalogue knows where it goes.
    pub fn is_catalogued(&self) -> bool {
        self.sink_use.sink.knowledge == Knowledge::Platform
    }

    /// Whether it is a payload, as opposed to a key or a certificate.
    pub fn is_payload(&self) -> bool {
        self.sink_use.sink.as_payload().is_some()
    }

    pub(super) fn can_be_rendered(&self) -> bool {
        let is_text = match self.sink_use.sink.kind {
            SinkKind::KeyPairNames | SinkKind::Setting(_) => false,
            SinkKind::Total { .. } => !self.is_minor(),
            SinkKind::Payload(_)
            | SinkKind::SshKey(_)
            | SinkKind::Certificate(_)
            | SinkKind::Document(_) => true,
        };
        let (variants, _) = self.sink_use.variants(limits::VARIANTS);
        is_text
            && !self.sink_use.is_unlisted
            && variants.iter().any(|variant| !variant.value.is_null())
    }

    pub fn render(
        &self,
        form: RenderForm,
        sensitive: Sensitive,
    ) -> Result<Rendering, Vec<Problem>> {
        check_complete(&self.sink_use.trace, &self.sink_use.name())?;
        let rendering = guarded(self.sink_use.span, || self.render_largest(form, sensitive));
        rendering.flatten().map_err(|problem| vec![problem])
    }

    fn render_largest(&self, form: RenderForm, sensitive: Sensitive) -> Result<Rendering, Problem> {
        let (variants, _) = self.sink_use.variants(limits::VARIANTS);
        let size =
            |variant: &&Variant| variant.value.to_text().ok().map(|text| Size::of(&text).min);
        // Reversed, so that the first of equals wins.
        let set = variants
            .iter()
            .rev()
            .filter(|variant| !variant.value.is_null());
        let Some(largest) = set.max_by_key(size) else {
            return Err(Problem::new(format!("{} is null", self.sink_use.name())));
        };
        let conditions = largest
            .conditions
            .iter()
            .map(|(guard, side)| guard.describe(*side).to_owned());
        let delivery = Delivery::new(self.sink_use.sink, largest, None);
        let measurement = delivery.measurement.as_ref();
        Ok(Rendering {
            bytes: self.bytes(largest, &delivery, form, sensitive)?,
            size: measurement.map(|measured| (measured.size, measured.unit_name())),
            limit: measurement.and_then(|measured| Some(measured.limit?.lowest())),
            variants: variants.len(),
            conditions: conditions.collect(),
        })
    }

    fn bytes(
        &self,
        variant: &Variant,
        delivery: &Delivery,
        form: RenderForm,
        sensitive: Sensitive,
    ) -> Result<Vec<u8>, Problem> {
        let name = self.sink_use.name();
        let text = variant
            .value
            .to_text()
            .map_err(|error| failure(&error, &name))?;
        let payload = match form {
            RenderForm::Decoded => delivery.payload.as_ref(),
            RenderForm::Raw => None,
        };
        match payload.map(|payload| &payload.layers.innermost) {
            None => Ok(view::show(&text, sensitive).text.into()),
            Some(Innermost::Text(inner)) => Ok(view::show(inner, sensitive).text.into()),
            Some(Innermost::Binary(bytes, origin)) => {
                Ok(view::show_binary(bytes, origin.secrecy, sensitive))
            }
            Some(Innermost::Unread(limit)) => {
                let message = format!("{name} passes {limit}");
                Err(Problem::at(
                    self.sink_use.span,
                    ProblemKind::LimitReached,
                    message,
                ))
            }
        }
    }
}

impl Session {
    /// A root module as Terraform would take it with no more flags than were given: in the selected
    /// workspace, and with no variable file that it does not load by itself.
    pub fn as_it_stands(&self, root: &Path) -> Option<Arc<Environment>> {
        let process = &self.request.overrides.process;
        if process.workspace.is_some() {
            return None;
        }
        let name = self.workspace.selected_workspace(root, process)?;
        Some(Arc::new(Environment {
            name: None,
            source: EnvironmentSource::Workspace(name),
        }))
    }

    /// Whether the flags say which environment a single value is wanted in.
    pub fn has_chosen_environment(&self) -> bool {
        let overrides = &self.request.overrides;
        !overrides.environments.is_empty() || overrides.plan.is_some()
    }

    /// The root module and environment that a command means in a folder: the folder's own module
    /// or Terragrunt unit, or else the unit under it that the flags pick.
    fn root_to_evaluate(
        &self,
        folder: &Path,
    ) -> Result<(PathBuf, Option<Arc<Environment>>), Vec<Problem>> {
        let is_chosen = self.has_chosen_environment();
        let as_it_stands = || Ok((folder.to_owned(), self.as_it_stands(folder)));
        if !is_chosen && !disk::folder_holds(folder, is_unit_file) {
            return as_it_stands();
        }
        let (discovery, analysis) = self.discover();
        let (mut own, mut below) = (Vec::new(), Vec::new());
        for unit in discovery.root_units {
            let WorkUnit::Root(root, Some(environment)) = unit else {
                continue;
            };
            let unit_folder = environment.terragrunt_unit().map(|unit| unit.folder());
            let is_of_code = environment.source != EnvironmentSource::PlanWithoutCode;
            if unit_folder == Some(folder) || is_chosen && is_of_code && root == folder {
                own.push((root, Some(environment)));
            } else if is_chosen && unit_folder.is_some() {
                below.push((root, Some(environment)));
            }
        }
        let chosen = if own.is_empty() { below } else { own };
        let message = match &chosen[..] {
            [only] => return Ok(only.clone()),
            [] if !analysis.problems.is_empty() => return Err(analysis.problems),
            [] if !is_chosen => return as_it_stands(),
            [] => {
                "the module in this folder has no such environment or plan. Pick another with --chdir"
            }
            _ => {
                "an expression has a value in one environment at a time. Give --environment one name"
            }
        };
        Err(vec![Problem::new(message)])
    }

    /// The value of an expression in the root module that a folder means. It may have holes.
    pub fn evaluate(&self, folder: &Path, expression: &str) -> Result<Value, Vec<Problem>> {
        let (root, environment) = &self.root_to_evaluate(folder)?;
        let checker = self
            .checker_in(root, environment)
            .map_err(|problem| vec![problem.clone()])?;
        let source = self.sources().register_argument("expression", expression);
        let location = TextLocation::Verbatim(source.span());
        let expr =
            syntax::parse_expression(source.text(), location).map_err(|problem| vec![problem])?;
        let evaluate = |evaluator: &mut Evaluator| {
            let value = evaluator.eval(&expr, &Env::of(ScopeId::ROOT))?;
            evaluator.with_outputs(value, expr.span)
        };
        let mut evaluator = checker.evaluator(root);
        let outcome = guarded(source.span(), || evaluator.traced(evaluate));
        let (result, mut trace) = outcome.map_err(|problem| vec![problem])?;
        trace
            .problems
            .extend_from_slice(&evaluator.root().unreadable);
        check_complete(&trace, "the expression")?;
        result.map_err(|error| vec![failure(&error, "the expression")])
    }
}

/// Fails if an evaluation was cut short, or needed a file that could not be read.
fn check_complete(trace: &Trace, what: &str) -> Result<(), Vec<Problem>> {
    let mut analysis = Analysis::default();
    analysis.add_trace(trace, what);
    if analysis.problems.is_empty() {
        Ok(())
    } else {
        Err(analysis.problems)
    }
}

fn failure(error: &EvalError, what: &str) -> Problem {
    let message = format!("{what} cannot be computed: {error}");
    Problem {
        kind: ProblemKind::EvaluationFailed,
        message,
        span: error.span(),
    }
}
