//! The values that follow from a module call as a whole, such as an argument that nothing reads.

use super::Checker;
use super::collect::FoundValue;
use crate::check::RelatedValues;
use crate::eval::{Evaluator, Instance, Trace};
use crate::guard::guarded;
use crate::platforms::CallValues;
use crate::sinks::ExistsWhen;
use crate::sinks::members::Member;
use crate::workspace::ModuleCall;

#[derive(Default)]
pub(super) struct CallReading<'w> {
    pub found: Vec<FoundValue<'w>>,
    pub trace: Trace,
    /// The fingerprints of the arguments that `found` covers.
    pub absorbed: Vec<u64>,
    /// The module's own code is read, so its inputs are not sinks themselves.
    pub is_open: bool,
}

impl<'w> CallReading<'w> {
    pub fn of(
        checker: Checker<'w>,
        evaluator: &mut Evaluator<'w>,
        call: &Instance<'w>,
        request: &ModuleCall,
        exists_when: &ExistsWhen<'w>,
    ) -> Self {
        let (catalog, images) = (checker.settings.catalog(), &checker.settings.images);
        let read = || {
            evaluator.traced(|evaluator| CallValues::of(evaluator, catalog, images, call, request))
        };
        let (values, trace) = guarded(call.definition.header(), read).unwrap_or_else(|problem| {
            (
                CallValues::default(),
                Trace {
                    problems: vec![problem],
                    ..Trace::default()
                },
            )
        });
        let mut found = Vec::new();
        for derived in values.derived {
            found.push(FoundValue {
                sink: derived.sink,
                member: Member {
                    identity: None,
                    path: derived.path,
                    value: derived.value,
                    is_unnamed_entry: false,
                },
                span: derived.span,
                attribute_span: derived.span,
                related: RelatedValues::of_platform(derived.platform).without_failures(),
                exists_when: exists_when.clone(),
            });
        }
        Self {
            found,
            trace,
            absorbed: values.absorbed,
            is_open: values.is_open,
        }
    }
}
