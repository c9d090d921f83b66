//! Functions that read files and render templates.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::signature::{Function, Holes, Returns, evaluating};
use super::{Args, Outcome, Stop};
use crate::eval::memo::Input;
use crate::eval::operators::Reach;
use crate::eval::{Evaluated, Evaluator, ScopeId};
use crate::limits::{self, Limit};
use crate::source::{Problem, ReadError, SourceFile, Span, real_path};
use crate::syntax::{self, Expr, ExprKind, TemplatePart, TextLocation};
use crate::value::{Bounds, Cause, Charset, Codec, EvalError, Hole, Kind, Origin, Piece, Step, Text, Type, Value};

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
        .holes(Holes::PassedThrough)
        .deciding_its_own_secrecy(),
    evaluating("templatestring", 2..=2, Returns::Text, templatestring)
        .holes(Holes::PassedThrough)
        .deciding_its_own_secrecy(),
];

/// A path as a function was given it.
struct Request {
    /// For messages; a sensitive path is not spelled out.
    shown: Rc<str>,
    /// `None` if it starts at a home folder, which is never in the repository.
    absolute: Option<PathBuf>,
    is_from_default: bool,
    /// It is relative to the root module, whichever that is.
    depends_on_root: bool,
}

impl<'w> Evaluator<'w> {
    fn request(&mut self, path: &Text) -> Option<Request> {
        let text = path.as_str()?;
        let has = |step| path.pieces().iter().any(|piece| piece.origin.has(step));
        let absolute = (!text.starts_with('~')).then(|| path_clean::clean(self.root().folder.join(text)));
        if let Some(absolute) = &absolute {
            self.charge(50);
            self.memo.record(Input::Path(absolute.clone()));
            self.touched.insert(absolute.clone());
        }
        let is_in_repository = |path: &&PathBuf| self.workspace.sources.boundary().contains(path);
        let shown = match absolute.as_ref().filter(is_in_repository) {
            _ if path.summary().secrecy.is_secret() => "the file at a sensitive path".to_owned(),
            Some(absolute) if !text.is_empty() && text.len() < 256 && !text.contains('\n') => {
                self.workspace.sources.name(absolute)
            }
            _ => format!("{:?}", crate::wording::excerpt(text)),
        };
        Some(Request {
            shown: shown.into(),
            absolute,
            is_from_default: has(Step::Default),
            depends_on_root: !has(Step::ModulePath),
        })
    }

    /// Why a file that could not be read is unknown, or `None` if it is certainly missing.
    fn unknown_cause(&mut self, request: &Request, error: &ReadError, span: Span) -> Option<Cause> {
        let why: Rc<str> = error.to_string().into();
        Some(match error {
            ReadError::Missing if request.depends_on_root && self.workspace.is_called(&self.root().folder) => {
                Cause::File("is relative to the root module that calls this one".into())
            }
            ReadError::Missing => return None,
            ReadError::Outside | ReadError::MissingAndIgnored => Cause::File(why),
            ReadError::TooLarge => {
                self.memo.record(Input::Limit(Limit::FileSize, span));
                Cause::Limit(Limit::FileSize)
            }
            ReadError::NotRegular if request.absolute.as_deref().is_some_and(Path::is_dir) => {
                Cause::File("is a folder".into())
            }
            ReadError::NotRegular | ReadError::Unreadable(_) => {
                self.memo.record(Input::Note(Problem::at(
                    span,
                    crate::source::ProblemKind::FileNotRead,
                    format!("{} {why}", request.shown),
                )));
                Cause::Unreadable(why)
            }
        })
    }

    /// The file at a path, or the unknown that stands for its text.
    pub(in crate::eval) fn open_file(
        &mut self,
        path: &Value,
        call: Span,
    ) -> Result<Result<&'w SourceFile, Value>, EvalError> {
        let text = path.to_text()?;
        let unknown = |hole: Hole| Value::from(Text::hole(hole.into_text(Bounds::ANY, Charset::Any), Origin::at(call)));
        let Some(request) = self.request(&text) else {
            self.assumed_success = true;
            return Ok(Err(unknown(Hole::from_operands("file", std::slice::from_ref(path)))));
        };
        let sources = &self.workspace.sources;
        let error = match request.absolute.as_ref().map_or(Err(ReadError::Outside), |absolute| sources.read(absolute)) {
            Ok(file) => {
                self.charge(file.bytes().len() as u64 / limits::BYTES_PER_STEP / 4);
                self.memo.record(Input::File(file.id));
                self.touched.insert(file.path.clone());
                return Ok(Ok(file));
            }
            Err(error) => error,
        };
        let Some(cause) = self.unknown_cause(&request, &error, call) else {
            return Err(EvalError::MissingFile { path: request.shown, is_from_default: request.is_from_default, call });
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
            Ok(file) if !file.is_utf8() => {
                let shown = self.request(&path.to_text()?).map_or("the file".into(), |request| request.shown);
                Err(EvalError::NotUtf8 { path: shown, function, is_utf16: file.is_utf16(), call })
            }
            opened => Ok(opened),
        }
    }

    pub(in crate::eval) fn file_text(&mut self, path: &Value, function: &'static str, call: Span) -> Evaluated {
        let text = self
            .open_text_file(path, function, call)?
            .map(|file| Text::written(file.text(), content_origin(file, call)));
        Ok(text
            .map_or_else(|unknown| unknown, |text| Value::from(text.with_private_keys_marked()))
            .with_origin(call_origin(path, call).then(&Step::Read(call))))
    }

    pub(in crate::eval) fn file_base64(&mut self, path: &Value, call: Span) -> Evaluated {
        let layer = |inner| Text::layer(Codec::Base64, inner, Origin::at(call));
        let text = match self.open_file(path, call)? {
            Err(unknown) => layer(unknown.to_text()?),
            Ok(file) if file.bytes().is_empty() => Text::default(),
            Ok(file) if file.is_utf8() => layer(
                Text::from(Piece::known(file.text().clone(), true, content_origin(file, call)))
                    .with_private_keys_marked(),
            ),
            Ok(file) => Text::computed(&BASE64_STANDARD.encode(file.bytes()), Origin::at(call).then(&Step::Read(call))),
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
        let rendered = self.split(&[text.into()], Reach::Everywhere, &mut |evaluator, text| {
            let (Some(source), Some(pieces)) = (text[0].as_str(), text[0].as_text().map(Text::pieces)) else {
                return Ok(evaluator.unknown_result("template", &[text[0].clone(), variables.clone()], Type::String));
            };
            let place = match pieces {
                [only] if let Some(span) = only.origin.span.filter(|_| only.is_verbatim()) => {
                    TextLocation::Verbatim(span)
                }
                _ => TextLocation::Within(template.origin.span.unwrap_or(call)),
            };
            evaluator.charge(source.len() as u64 / 4);
            evaluator.render_template(
                &syntax::parse_template(source, place).map_err(|problem| unparsed(&problem, call))?,
                variables,
                call,
                scope,
            )
        })?;
        Ok(rendered.with_secrecy(super::super::operators::revealed_by(template)))
    }
}

fn content_origin(file: &SourceFile, call: Span) -> Origin {
    Origin::at(file.span()).then(&Step::Read(call))
}

/// A caller that passes the path is responsible for the file.
fn call_origin(path: &Value, call: Span) -> Origin {
    path.origin
        .arguments()
        .into_iter()
        .fold(Origin::at(call), |origin, argument| origin.then(&Step::Argument(argument)))
}

fn unparsed(problem: &Problem, call: Span) -> EvalError {
    EvalError::TemplateSyntax { message: problem.message.as_str().into(), span: problem.span.unwrap_or(call), call }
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
    let rendered = evaluator.split(&args.values[..1], Reach::Everywhere, &mut |evaluator, path| {
        let file = match evaluator.open_text_file(&path[0], "templatefile", args.span)? {
            Ok(file) => file,
            Err(unknown) => {
                let cause = unknown.holes().first().map(|hole| hole.derive(variables.fingerprint()));
                return Ok(cause.map_or(unknown, |hole| Returns::Text.unknown(hole, args.origin.clone())).with_secrecy(variables.summary().secrecy));
            }
        };
        let template: &Expr = evaluator.workspace.template(file).as_ref().map_err(|problem| unparsed(problem, args.span))?;
        let rendered = evaluator.render_template(template, variables, args.span, args.scope)?;
        let is_static = matches!(&template.kind, ExprKind::Template(parts) if matches!(&**parts, [TemplatePart::Literal(text, _)] if text == file.text()));
        let rendered = if is_static { rendered.passed_through(&Step::StaticTemplate(args.span)) } else { rendered };
        let origin = call_origin(&path[0], args.span).with_secrecy(rendered.origin.secrecy);
        Ok(rendered.with_origin(origin))
    })?;
    Ok(rendered.with_secrecy(args.values[0].own_secrecy()))
}

fn templatestring(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let rendered = evaluator.render_text(&args.values[0], checked_variables(args)?, args.span, args.scope)?;
    Ok(rendered.convert(&Type::String)?)
}

fn fileexists(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let request = evaluator.request(&args.text(0)?).ok_or(Stop::Unknown)?;
    let sources = &evaluator.workspace.sources;
    match request.absolute.as_ref().map_or(Err(ReadError::Outside), |absolute| sources.resolve(absolute)) {
        Ok(real) if real.is_file() || sources.overlays().contains_key(&real) => Ok(true.into()),
        Ok(_) => Err(args.error("the path is not a regular file")),
        Err(error) => match evaluator.unknown_cause(&request, &error, args.span) {
            None => Ok(false.into()),
            Some(cause) => Ok(Hole::new(args.name, &request.shown, cause).of_type(Type::Bool).not_null().into()),
        },
    }
}

fn fileset(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    const MOST_ENTRIES: usize = 100_000;
    let (request, pattern) = (evaluator.request(&args.text(0)?).ok_or(Stop::Unknown)?, args.str(1)?);
    let base = request.absolute.as_ref().ok_or(Stop::Unknown)?;
    // The leading names with no wildcard say where to start.
    let pattern =
        path_clean::clean(pattern.trim_start_matches('/')).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let first_wildcard = pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len());
    let (fixed, wild) = pattern.split_at(pattern[..first_wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let glob = globset::GlobBuilder::new(wild).literal_separator(true).empty_alternates(true).build();
    let glob = glob.map_err(|_| args.error("the pattern is not valid"))?.compile_matcher();
    let sources = &evaluator.workspace.sources;
    let start = path_clean::clean(base.join(fixed));
    evaluator.touched.insert(real_path(&start));
    let files = match sources.resolve(&start) {
        Ok(folder) if folder.is_dir() => {
            let depth = if wild.contains("**") { usize::MAX } else { wild.split('/').count() };
            sources.files_under(&folder, depth, MOST_ENTRIES).ok_or(Stop::Unknown)?
        }
        Err(error) if evaluator.unknown_cause(&request, &error, args.span).is_some() => return Err(Stop::Unknown),
        _ => Vec::new(),
    };
    args.charge(500 + 20 * files.len() as u64)?;
    let names = files
        .iter()
        .filter(|file| glob.is_match(file))
        .map(|file| args.string(&crate::source::relative_name(&start.join(file), base)));
    Ok(Value::set(Type::String, names.collect()))
}
