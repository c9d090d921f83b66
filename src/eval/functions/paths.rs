//! Functions on paths, which read nothing.

use super::signature::{Function, Returns, evaluating, pure};
use super::{Args, Outcome};
use crate::eval::Evaluator;
use crate::value::{Bounds, Cause, Charset, Hole, Step, Text, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("basename", 1..=1, Returns::Text, basename),
    pure("dirname", 1..=1, Returns::Text, dirname),
    pure("pathexpand", 1..=1, Returns::Text, pathexpand),
    evaluating("abspath", 1..=1, Returns::Text, abspath),
];

fn basename(args: &Args) -> Outcome {
    let path = args.str(0)?;
    let name = path.split('/').rfind(|name| !name.is_empty());
    Ok(args.string(name.unwrap_or(if path.is_empty() { "." } else { "/" })))
}

/// A path computed from the first argument. If that came from `path.module` or from a default, so
/// does this.
fn derived(args: &Args, path: &std::path::Path) -> Outcome {
    let given = args.text(0)?;
    let mut origin = args.origin.clone();
    for step in [Step::ModulePath, Step::Default] {
        if given.pieces().iter().any(|piece| piece.origin.has(step)) {
            origin = origin.then(&step);
        }
    }
    let cleaned = path_clean::clean(path)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    Ok(Text::computed(&cleaned, origin).into())
}

fn dirname(args: &Args) -> Outcome {
    let path = args.str(0)?;
    let end = path.rfind('/').map_or(0, |slash| slash + 1);
    derived(args, path[..end].as_ref())
}

fn abspath(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    derived(args, &evaluator.root().folder.join(&*args.str(0)?))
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
