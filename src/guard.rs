//! Keeps a panic, in a dependency or here, from costing more than the payload that caused it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::source::{Problem, ProblemKind, Span};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Stops guarded panics from being printed, since their messages can quote the text that was being
/// read.
pub fn silence_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            report(panic);
        }
    }));
}

pub fn guarded<T>(span: Span, work: impl FnOnce() -> T) -> Result<T, Problem> {
    let outer = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(outer);
    result.map_err(|_| {
        Problem::at(
            span,
            ProblemKind::InternalError,
            "this is not checked, because of a bug in tfpayload. Please report it",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Boundary, Overlays, Sources};

    #[test]
    fn a_panic_becomes_a_located_problem_without_its_message() {
        let sources = Sources::new("/".into(), Boundary::default(), Overlays::new());
        let span = sources.register_argument("test", "text").span();
        let problem = guarded::<()>(span, || panic!("hunter2")).unwrap_err();
        assert_eq!(problem.span, Some(span));
        assert!(!problem.message.contains("hunter2"));
        assert_eq!(guarded(span, || 7), Ok(7));
    }
}
