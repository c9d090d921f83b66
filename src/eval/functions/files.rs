//! Functions that read files and render templates.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::signature::{Cost, Function, Holes, Returns, evaluating};
use super::{Args, Outcome, Stop};
use crate::eval::concealment::of_secret_template;
use crate::eval::memo::Input;
use crate::eval::operators::{Reach, revealed_by};
use crate::eval::template::template_call;
use crate::eval::{Evaluated, Evaluator, ScopeId};
use crate::limits::{self, Limit};
use crate::source::{Problem, ProblemKind, ReadError, SourceFile, Span, real_path, relative_name};
use crate::syntax::{self, Expr, ExprKind, TemplatePart, TextLocation};
use crate::value::{
    Bounds, Cause, Charset, Codec, EvalError, FileUse, Hole, Kind, MeantFile, Origin,
    PathCorrection, Piece, Step, TemplateCall, TemplateText, Text, Type, Value,
};

pub const FUNCTIONS: &[Function] = &[
    evaluating("file", 1..=1, Returns::Text, |evaluator, args| {
        Ok(evaluator.file_text(&args.values[0], "file", args.span)?)
    }),
    evaluating("filebase64", 1..=1, Returns::Text, |evaluator, args| {
        Ok(evaluator.file_base64(&args.values[0], args.span)?)
    }),
    evaluating("fileexists", 1..=1, Returns::Bool, fileexists),
    evaluating("fileset", 2..=2, Returns::Collection, fileset),
    evaluating("templatefile", 2..=2, Returns::Text, templatefile)
        .costing(Cost::Template)
        .holes(Holes::PassedThrough)
        .deciding_its_own_secrecy(),
    evaluating("templatestring", 2..=2, Returns::Text, templatestring)
        .costing(Cost::Template)
        .holes(Holes::PassedThrough)
        .deciding_its_own_secrecy(),
];

/// A path as a function was given it.
struct RequestedPath {
    /// For messages; a sensitive path is not spelled out.
    shown: Rc<str>,
    /// `None` if it starts at a home folder, which is never in the repository.
    absolute: Option<PathBuf>,
    is_secret: bool,
    is_from_default: bool,
    /// It is relative to the root module, whichever that is.
    depends_on_root: bool,
    is_from_working_directory: bool,
}

impl RequestedPath {
    fn absolute(&self) -> Result<&Path, ReadError> {
        self.absolute.as_deref().ok_or(ReadError::Outside)
    }

    fn used_by(&self, call: Span, path: &Value) -> Rc<FileUse> {
        Rc::new(FileUse {
            shown: self.shown.clone(),
            call,
            is_from_default: self.is_from_default,
            assignments: assignments_of(path),
        })
    }
}

impl<'w> Evaluator<'w> {
    /// Records that a path is looked at. `None` if the path is not known.
    fn request(&mut self, path: &Text) -> Option<RequestedPath> {
        const STEPS_PER_PATH: u64 = 50;
        let text = path.as_str()?;
        let mut absolute = None;
        if !text.starts_with('~') {
            let joined = path_clean::clean(self.base_folder().join(text));
            let joined = self.in_working_copy(joined);
            self.charge(STEPS_PER_PATH);
            self.memo.record(Input::Path(joined.clone()));
            self.touched.insert(joined.clone());
            absolute = Some(joined);
        }
        let is_secret = path.summary().secrecy.is_secret();
        let shown = if is_secret {
            "the file at a sensitive path".to_owned()
        } else {
            self.shown_path(text, absolute.as_deref())
        };
        let has = |step| path.pieces().iter().any(|piece| piece.origin.has(step));
        Some(RequestedPath {
            shown: shown.into(),
            absolute,
            is_secret,
            is_from_default: has(Step::Default),
            depends_on_root: !has(Step::ModulePath) && self.inputs.terragrunt_unit().is_none(),
            is_from_working_directory: has(Step::WorkingDirectory),
        })
    }

    /// A path in the repository as reports name files, and any other text as a quotation.
    fn shown_path(&self, text: &str, absolute: Option<&Path>) -> String {
        let sources = &self.workspace.sources;
        let looks_like_path = !text.is_empty() && text.len() < 256 && !text.contains('\n');
        match absolute {
            Some(path) if looks_like_path && sources.boundary().contains(path) => {
                sources.name(path)
            }
            _ => format!("{:?}", crate::wording::excerpt(text)),
        }
    }

    /// Why a file that could not be read is unknown, or `None` if it is certainly missing.
    fn unknown_cause(
        &mut self,
        request: &RequestedPath,
        error: &ReadError,
        span: Span,
    ) -> Option<Cause> {
        let why: Rc<str> = error.to_string().into();
        let is_folder = |path: &Path| self.workspace.sources.is_folder(path);
        Some(match error {
            ReadError::Missing
                if request.depends_on_root && self.workspace.is_called(&self.root().folder) =>
            {
                Cause::File("is relative to the root module that calls this one".into())
            }
            ReadError::Missing => Cause::File(self.excuse_for_absence(request)?.into()),
            ReadError::Outside | ReadError::MissingAndIgnored => Cause::File(why),
            ReadError::TooLarge => {
                self.memo.record(Input::Limit(Limit::FileSize, span));
                Cause::Limit(Limit::FileSize)
            }
            ReadError::NotRegular if request.absolute.as_deref().is_some_and(is_folder) => {
                Cause::File("is a folder".into())
            }
            ReadError::NotRegular | ReadError::Unreadable(_) => {
                let note = Problem::at(
                    span,
                    ProblemKind::FileNotRead,
                    format!("{} {why}", request.shown),
                );
                self.memo.record(Input::Note(note));
                Cause::Unreadable(why)
            }
        })
    }

    /// Why a path that does not exist here may well exist where Terraform runs.
    fn excuse_for_absence(&self, request: &RequestedPath) -> Option<&'static str> {
        let sources = &self.workspace.sources;
        let path = request.absolute.as_deref()?;
        if sources.is_in_absent_submodule(path) {
            return Some("is in a git submodule that is not checked out");
        }
        let unit = self.inputs.terragrunt_unit();
        if unit.is_some_and(|unit| unit.may_make_files) && !self.is_terragrunt(self.calling_scope) {
            return Some("may be made by Terragrunt");
        }
        if request.is_from_working_directory && sources.exists_from_above(path, &self.root().folder)
        {
            return Some("depends on the folder that Terraform is started in");
        }
        None
    }

    /// The file that a missing one's path was evidently meant to name.
    fn meant_file(&mut self, request: &RequestedPath, call: Span) -> Option<Rc<MeantFile>> {
        const STEPS_PER_SEARCH: u64 = 500;
        if request.is_secret {
            return None;
        }
        self.charge(STEPS_PER_SEARCH);
        let sources = &self.workspace.sources;
        let missing = request.absolute.as_deref()?;
        let module = sources.file(call.file).path.parent()?;
        let (path, correction) = if let Some(found) = sources.respelt(missing) {
            let correction = PathCorrection::Spelling {
                written: found.written,
                meant: found.meant,
            };
            (found.path, correction)
        } else if self.is_terragrunt(self.calling_scope) {
            return None;
        } else {
            let found = sources.misplaced(missing, &self.root().folder, module)?;
            let correction = PathCorrection::FromModule(relative_name(&found, module));
            (found, correction)
        };
        let shown = sources.name(&path);
        self.memo.record(Input::Path(path.clone()));
        self.touched.insert(path);
        Some(Rc::new(MeantFile { shown, correction }))
    }

    /// The file at a path, or the unknown that stands for its text.
    pub(in crate::eval) fn open_file(
        &mut self,
        path: &Value,
        call: Span,
    ) -> Result<Result<&'w SourceFile, Value>, EvalError> {
        let text = path.to_text()?;
        let unknown = |hole: Hole| {
            Value::from(Text::hole(
                hole.into_text(Bounds::ANY, Charset::Any),
                Origin::at(call),
            ))
        };
        let Some(request) = self.request(&text) else {
            self.assumed_success = true;
            return Ok(Err(unknown(Hole::from_operands(
                "file",
                std::slice::from_ref(path),
            ))));
        };
        let sources = &self.workspace.sources;
        let error = match request.absolute().and_then(|path| sources.read(path)) {
            Ok(file) => {
                self.charge(file.bytes().len() as u64 / limits::BYTES_PER_STEP / 4);
                self.memo.record(Input::File(file.id));
                self.touched.insert(file.path.clone());
                self.probe_read(file, path, call);
                return Ok(Ok(file));
            }
            Err(error) => error,
        };
        let Some(cause) = self.unknown_cause(&request, &error, call) else {
            return Err(EvalError::MissingFile {
                file: request.used_by(call, path),
                meant: self.meant_file(&request, call),
            });
        };
        self.assumed_success = true;
        let mut hole = Hole::new(text.fingerprint(), &request.shown, cause);
        if error == ReadError::TooLarge {
            hole = hole.into_text(Bounds::at_least(limits::FILE_BYTES), Charset::Any);
            return Ok(Err(Text::hole(hole, Origin::at(call)).into()));
        }
        Ok(Err(unknown(hole)))
    }

    fn open_text_file(
        &mut self,
        path: &Value,
        function: &'static str,
        call: Span,
    ) -> Result<Result<&'w SourceFile, Value>, EvalError> {
        match self.open_file(path, call)? {
            Ok(file)
                if !file.is_utf8()
                    && let Some(request) = self.request(&path.to_text()?) =>
            {
                Err(EvalError::NotUtf8 {
                    file: request.used_by(call, path),
                    function,
                    is_utf16: file.is_utf16(),
                })
            }
            opened => Ok(opened),
        }
    }

    pub fn file_text(&mut self, path: &Value, function: &'static str, call: Span) -> Evaluated {
        let value = match self.open_text_file(path, function, call)? {
            Ok(file) => {
                let text = Text::written(file.text(), content_origin(file, path, call));
                Value::from(text.with_private_keys_marked())
            }
            Err(unknown) => unknown,
        };
        Ok(value.with_origin(call_origin(path, call).then(&Step::Read(call))))
    }

    pub(in crate::eval) fn file_base64(&mut self, path: &Value, call: Span) -> Evaluated {
        let layer = |inner| Text::layer(Codec::Base64, inner, Origin::at(call));
        let text = match self.open_file(path, call)? {
            Err(unknown) => layer(unknown.to_text()?),
            Ok(file) if file.bytes().is_empty() => Text::default(),
            Ok(file) if file.is_utf8() => {
                let piece =
                    Piece::known(file.text().clone(), true, content_origin(file, path, call));
                layer(Text::from(piece).with_private_keys_marked())
            }
            Ok(file) => {
                let encoded = BASE64_STANDARD.encode(file.bytes());
                Text::computed(&encoded, Origin::at(call).then(&Step::Read(call)))
            }
        };
        Ok(Value::from(text).with_origin(call_origin(path, call)))
    }

    /// Renders a template that is itself a value.
    pub(in crate::eval) fn render_text(
        &mut self,
        template: &Value,
        variables: &Value,
        call: Span,
        scope: ScopeId,
    ) -> Evaluated {
        let text = template.to_text()?;
        let is_sensitive = template.summary().secrecy.sensitive;
        let rendered = self.split(&[text.into()], Reach::Everywhere, &mut |evaluator, text| {
            let (Some(source), Some(pieces)) =
                (text[0].as_str(), text[0].as_text().map(Text::pieces))
            else {
                return Ok(evaluator.unknown_result(
                    "template",
                    &[text[0].clone(), variables.clone()],
                    Type::String,
                ));
            };
            let (location, text) = if let [only] = pieces
                && only.is_verbatim()
                && let Some(span) = only.origin.span
            {
                (TextLocation::Verbatim(span), TemplateText::Written(span))
            } else {
                let span = template.origin.span.unwrap_or(call);
                (
                    TextLocation::Within(span),
                    TemplateText::Computed(source.into()),
                )
            };
            let workspace = evaluator.workspace;
            let parsed_here;
            let parsed = match text {
                TemplateText::Written(span) if span == workspace.sources.file(span.file).span() => {
                    let file = workspace.sources.file(span.file);
                    evaluator.probe_template(file, variables, call, scope);
                    workspace.template(file)
                }
                _ => {
                    evaluator.charge(source.len() as u64 / 4);
                    parsed_here = syntax::parse_template(source, location);
                    &parsed_here
                }
            };
            let rendered = match parsed {
                Ok(parsed) => evaluator.render_template(parsed, text, variables, call, scope),
                Err(problem) => Err(unparsed(problem, template_call(call, text, variables))),
            };
            match rendered {
                Err(error) if is_sensitive => Err(of_secret_template(error, call)),
                outcome => outcome,
            }
        })?;
        Ok(rendered.with_secrecy(revealed_by(template)))
    }
}

/// The assignments in files of variable values that a path came from.
fn assignments_of(path: &Value) -> Vec<Span> {
    let mut assignments: Vec<Span> = path.origin.assignments().collect();
    for piece in path.as_text().into_iter().flat_map(Text::pieces) {
        assignments.extend(piece.origin.assignments());
    }
    assignments.dedup();
    assignments
}

/// Whoever sets the path has chosen the file.
fn chosen_by(path: &Value, mut origin: Origin) -> Origin {
    for assignment in assignments_of(path) {
        origin = origin.then(&Step::Assigned(assignment));
    }
    origin
}

fn content_origin(file: &SourceFile, path: &Value, call: Span) -> Origin {
    chosen_by(path, Origin::at(file.span())).then(&Step::Read(call))
}

/// A caller that passes the path is responsible for the file.
fn call_origin(path: &Value, call: Span) -> Origin {
    let mut origin = chosen_by(path, Origin::at(call));
    for argument in path.origin.arguments() {
        origin = origin.then(&Step::Argument(argument));
    }
    origin
}

fn unparsed(problem: &Problem, call: TemplateCall) -> EvalError {
    EvalError::TemplateSyntax {
        message: problem.message.as_str().into(),
        span: problem.span.unwrap_or(call.span),
        call: Rc::new(call),
    }
}

fn checked_variables<'a>(args: &Args<'a>) -> Outcome<&'a Value> {
    let variables = &args.values[1];
    if !matches!(variables.kind, Kind::Unknown(_)) {
        args.entries(1)?;
    }
    Ok(variables)
}

fn templatefile(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let variables = checked_variables(args)?;
    let rendered = evaluator.split(
        &args.values[..1],
        Reach::Everywhere,
        &mut |evaluator, path| render_file(evaluator, &path[0], variables, args),
    )?;
    Ok(rendered.with_secrecy(args.values[0].own_secrecy()))
}

fn render_file(
    evaluator: &mut Evaluator,
    path: &Value,
    variables: &Value,
    args: &Args,
) -> Evaluated {
    let file = match evaluator.open_text_file(path, "templatefile", args.span)? {
        Ok(file) => file,
        Err(mut unknown) => {
            // The same unread template gives another text with other variables.
            let derived = unknown
                .holes()
                .first()
                .map(|hole| hole.derive(variables.fingerprint()));
            if let Some(hole) = derived {
                unknown = Returns::Text.unknown(hole, args.origin.clone());
            }
            return Ok(unknown.with_secrecy(variables.summary().secrecy));
        }
    };
    evaluator.probe_template(file, variables, args.span, args.scope);
    let text = TemplateText::Written(file.span());
    let template = match evaluator.workspace.template(file) {
        Ok(template) => template,
        Err(problem) => return Err(unparsed(problem, template_call(args.span, text, variables))),
    };
    let mut rendered =
        evaluator.render_template(template, text, variables, args.span, args.scope)?;
    if is_static(template, file) {
        rendered = rendered.passed_through(&Step::StaticTemplate(args.span));
    }
    let origin = call_origin(path, args.span).with_secrecy(rendered.origin.secrecy);
    Ok(rendered.with_origin(origin))
}

/// Whether rendering a template gives just the file's text.
fn is_static(template: &Expr, file: &SourceFile) -> bool {
    let ExprKind::Template(parts) = &template.kind else {
        return false;
    };
    matches!(&**parts, [TemplatePart::Literal(text, _)] if text == file.text())
}

fn templatestring(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let rendered = evaluator.render_text(
        &args.values[0],
        checked_variables(args)?,
        args.span,
        args.scope,
    )?;
    Ok(rendered.convert(&Type::String)?)
}

fn fileexists(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let request = evaluator.request(&args.text(0)?).ok_or(Stop::Unknown)?;
    let sources = &evaluator.workspace.sources;
    match request.absolute().and_then(|path| sources.resolve(path)) {
        Ok(real) if sources.is_file(&real) => Ok(true.into()),
        Ok(_) => Err(args.error("the path is not a regular file")),
        Err(error) => match evaluator.unknown_cause(&request, &error, args.span) {
            None => Ok(false.into()),
            Some(cause) => Ok(Hole::new(args.name, &request.shown, cause)
                .of_type(Type::Bool)
                .not_null()
                .into()),
        },
    }
}

fn fileset(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let request = evaluator.request(&args.text(0)?).ok_or(Stop::Unknown)?;
    let pattern = args.str(1)?;
    let base = request.absolute.as_ref().ok_or(Stop::Unknown)?;
    let pattern = path_clean::clean(pattern.trim_start_matches('/'));
    let pattern = pattern
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let (fixed, wild) = split_at_wildcard(&pattern);
    let glob = globset::GlobBuilder::new(wild)
        .literal_separator(true)
        .empty_alternates(true)
        .build();
    let glob = glob
        .map_err(|_| args.error("the pattern is not valid"))?
        .compile_matcher();
    let sources = &evaluator.workspace.sources;
    let start = path_clean::clean(base.join(fixed));
    evaluator.touched.insert(real_path(&start));
    if sources.is_in_absent_submodule(&start) {
        return Err(Stop::Unknown);
    }
    let files = match sources.resolve(&start) {
        Ok(folder) if sources.is_folder(&folder) => {
            let depth = if wild.contains("**") {
                usize::MAX
            } else {
                wild.split('/').count()
            };
            match sources.files_under(&folder, depth, limits::FILESET_ENTRIES) {
                Some(files) => files,
                None if sources.holds_more_than(&folder, depth, limits::FILESET_ENTRIES) => {
                    args.charge(limits::FILESET_ENTRIES as u64)?;
                    return Err(Stop::Limit(Limit::FilesetEntries));
                }
                None => return Err(Stop::Unknown),
            }
        }
        Ok(_) => Vec::new(),
        Err(error) => match evaluator.unknown_cause(&request, &error, args.span) {
            Some(_) => return Err(Stop::Unknown),
            None => Vec::new(),
        },
    };
    args.charge(500 + 20 * files.len() as u64)?;
    let matching = files.iter().filter(|file| glob.is_match(file));
    let names = matching.map(|file| args.string(&relative_name(&start.join(file), base)));
    Ok(Value::set(Type::String, names.collect()))
}

/// The leading folders with no wildcard, which say where to start, and the rest of a pattern.
fn split_at_wildcard(pattern: &str) -> (&str, &str) {
    let first_wildcard = pattern
        .find(['*', '?', '[', '{', '\\'])
        .unwrap_or(pattern.len());
    let fixed_length = pattern[..first_wildcard]
        .rfind('/')
        .map_or(0, |slash| slash + 1);
    pattern.split_at(fixed_length)
}
