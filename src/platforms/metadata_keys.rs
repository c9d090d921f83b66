//! What Compute Engine and OCI require of the keys of a machine's metadata.

use super::obstacle::{Obstacle, ObstacleKind, is_set, is_unset};
use crate::eval::{Evaluator, Instance};
use crate::payload::{Format, Layers};
use crate::sinks::members;
use crate::value::Value;

pub(super) fn two_startup_scripts(attribute: &Value, entry: &Value) -> Option<Obstacle> {
    if !is_set(entry) || !differ(attribute, entry) {
        return None;
    }
    let obstacle = Obstacle::new(
        ObstacleKind::WrongFormat,
        "differs from metadata[\"startup-script\"], and the provider refuses a machine with both",
        "Join the two scripts, and keep one of the attributes",
    );
    Some(obstacle.beside(entry, "the other script"))
}

/// Whether two texts differ, whatever their holes hold.
fn differ(one: &Value, other: &Value) -> bool {
    let (Some(one), Some(other)) = (one.as_text(), other.as_text()) else {
        return false;
    };
    if let (Some(one), Some(other)) = (one.as_str(), other.as_str()) {
        return one != other;
    }
    let (one, other) = (one.known_prefix(), other.known_prefix());
    !one.starts_with(&other) && !other.starts_with(&one)
}

/// A payload is under a key that is nearly the right one. Anything under one of `read_keys` could
/// fetch it.
pub(super) fn unread_key(value: &Value, read_keys: &[Value], platform: &str) -> Option<Obstacle> {
    if !read_keys.iter().all(is_unset) {
        return None;
    }
    let key = match evident_format(value)? {
        _ if platform == "OCI" => "user_data",
        Format::Script => "startup-script",
        _ => "user-data",
    };
    Some(Obstacle::ignored(
        format!("is under a key that no agent on {platform} reads"),
        format!("Name the key \"{key}\""),
    ))
}

/// The format of a value that is evidently a boot payload.
pub(super) fn evident_format(value: &Value) -> Option<Format> {
    let layers = Layers::peel(value.as_text()?, false);
    let format = Format::of(&layers.text()?.known_prefix());
    format.is_declared().then_some(format)
}

/// Whether a machine may have a startup script, which could install an agent or fetch the user data.
pub(super) fn may_have_startup_script<'w>(
    evaluator: &mut Evaluator<'w>,
    machine: &Instance<'w>,
) -> bool {
    let block = &machine.definition;
    if block
        .expr("metadata_startup_script")
        .or(block.expr("startup_script"))
        .is_some()
    {
        return true;
    }
    let metadata = Value::from(evaluator.argument_of(block, "metadata", &machine.env));
    let is_absent = |key| members::entry(&metadata, key).is_null();
    !is_absent("startup-script") || !is_absent("startup-script-url")
}
