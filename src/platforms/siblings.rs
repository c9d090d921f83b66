//! What the other attributes of a block mean for its payload.

use super::obstacle::{is_set, is_unset};
use crate::catalog::PayloadSink;
use crate::eval::{Evaluator, Instance};
use crate::sinks::{BlockCursor, ExistsWhen};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::value::Value;

/// One value for each attribute that can take the payload's place. It is true on the sides where
/// that attribute is set, and null where it may be.
pub(super) fn rivals<'w>(
    evaluator: &mut Evaluator<'w>,
    payload: &PayloadSink,
    instance: &Instance<'w>,
) -> Vec<Value> {
    let mut state = |side: &Value| {
        if is_set(side) {
            true.into()
        } else if is_unset(side) {
            false.into()
        } else {
            Value::null()
        }
    };
    let mut rivals = Vec::new();
    for path in &payload.displaced_by {
        let always = ExistsWhen::default();
        for cursor in BlockCursor::follow(evaluator, instance, &always, &path.names) {
            for (_, value) in cursor.values(evaluator) {
                rivals.push(value.map_all_sides(&mut state));
            }
        }
    }
    rivals
}

/// The attribute's name, if writing the name of the attribute for base64 there changes nothing
/// else.
pub(super) fn replaceable_name(payload: &PayloadSink, cursor: &BlockCursor) -> Option<Span> {
    let new_name = payload.base64_attribute.as_ref()?;
    let [name] = cursor.rest else {
        return None;
    };
    if cursor.block.attribute(new_name).is_some() {
        return None;
    }
    // The new name would not be ignored, and the next apply could replace the machine.
    for lifecycle in cursor.block.blocks("lifecycle") {
        if let Some(ignored) = lifecycle.body.attribute("ignore_changes")
            && lists(&ignored.value, name)
        {
            return None;
        }
    }
    Some(cursor.block.attribute(name)?.name_span)
}

fn lists(list: &Expr, name: &str) -> bool {
    let ExprKind::Tuple(items) = &list.kind else {
        return false;
    };
    items
        .iter()
        .any(|item| item.as_keyword().as_deref() == Some(name))
}
