//! Functions on paths, which read nothing.

use super::signature::{Function, Returns, evaluating, pure};
use super::{Args, Outcome};
use crate::eval::Evaluator;
use crate::eval::path_style::PathStyle;
use crate::value::{Bounds, Cause, Charset, Hole, Step, Text, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("basename", 1..=1, Returns::Text, basename),
    pure("dirname", 1..=1, Returns::Text, dirname),
    pure("pathexpand", 1..=1, Returns::Text, pathexpand),
    evaluating("abspath", 1..=1, Returns::Text, abspath),
];

fn basename(args: &Args) -> Outcome {
    Ok(args.string(&PathStyle::NATIVE.basename(&args.str(0)?)))
}

/// A path computed from the first argument. If that came from `path.module`, `path.cwd` or a
/// default, so does this.
fn derived(args: &Args, path: &str) -> Outcome {
    let given = args.text(0)?;
    let mut origin = args.origin.clone();
    for step in [Step::ModulePath, Step::WorkingDirectory, Step::Default] {
        if given.pieces().iter().any(|piece| piece.origin.has(step)) {
            origin = origin.then(&step);
        }
    }
    Ok(Text::computed(path, origin).into())
}

fn dirname(args: &Args) -> Outcome {
    derived(args, &PathStyle::NATIVE.dirname(&args.str(0)?))
}

fn abspath(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let root = evaluator.process_folder().to_string_lossy();
    derived(args, &PathStyle::NATIVE.abspath(&root, &args.str(0)?))
}

fn pathexpand(args: &Args) -> Outcome {
    let path = args.str(0)?;
    let Some(rest) = path.strip_prefix('~') else {
        return Ok(args.values[0].convert(&crate::value::Type::String)?);
    };
    if !rest.is_empty() && !rest.starts_with(['/', '\\']) {
        return Err(args.error("another user's home cannot be expanded"));
    }
    let home = Hole::new((), "the home folder", Cause::Environment)
        .into_text(Bounds::at_least(1), Charset::Line);
    Ok(Value::from(Text::concat([
        &Text::hole(home, args.origin.clone()),
        &args.computed(rest),
    ])))
}
