//! What keeps a setting from taking effect, judged from the attributes beside it.

use super::image_names::values_at;
use super::{azure_settings, metadata_keys, proxmox};
use crate::catalog::{AttributePath, MemberSelector, Requirement, SettingSink};
use crate::eval::{Evaluator, Instance};
use crate::finding::Severity;
use crate::machine::Machine;
use crate::sinks::{BlockCursor, members};
use crate::source::Span;
use crate::value::{PieceKind, Value};

#[derive(Clone, Debug)]
pub struct Obstacle {
    pub kind: ObstacleKind,
    /// What follows the setting's name in a message, such as `is not used`.
    pub predicate: String,
    pub remedy: String,
    pub at_most: Severity,
    /// Another place that has a part in it, with a label.
    pub other_place: Option<(Span, &'static str)>,
    pub depends_on_machine: bool,
}

/// It decides which rule reports an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ObstacleKind {
    Ignored,
    WrongFormat,
    KeyRefused,
    CertificateRefused,
}

impl Obstacle {
    pub(super) fn new(
        kind: ObstacleKind,
        predicate: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            predicate: predicate.into(),
            remedy: remedy.into(),
            at_most: Severity::Error,
            other_place: None,
            depends_on_machine: false,
        }
    }

    pub(super) fn ignored(predicate: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(ObstacleKind::Ignored, predicate, remedy).at_most(Severity::Warning)
    }

    pub(super) fn at_most(self, at_most: Severity) -> Self {
        Self { at_most, ..self }
    }

    pub(super) fn beside(self, other: &Value, label: &'static str) -> Self {
        Self {
            other_place: other.origin.span.map(|span| (span, label)),
            ..self
        }
    }

    pub(super) fn on_machine(self) -> Self {
        Self {
            depends_on_machine: true,
            ..self
        }
    }
}

/// What is needed to judge a setting, besides its own value.
#[derive(Clone)]
pub(super) enum SettingValues {
    /// The obstacle holds wherever the value is set.
    Settled(Obstacle),
    Open {
        requirement: Requirement,
        /// One for each of the sink's `beside`.
        beside: Vec<Value>,
    },
}

impl SettingValues {
    pub fn gather<'w>(
        evaluator: &mut Evaluator<'w>,
        sink: &SettingSink,
        cursor: &BlockCursor<'_, 'w>,
        instance: &Instance<'w>,
    ) -> Option<Self> {
        let requirement = sink.requirement?;
        if requirement == Requirement::CloudInitDrive {
            return proxmox::missing_drive(&instance.definition, cursor.rest.first()?)
                .map(Self::Settled);
        }
        let read = |path| value_beside(evaluator, path, cursor, instance);
        Some(Self::Open {
            requirement,
            beside: sink.beside.iter().map(read).collect(),
        })
    }

    pub fn values_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Settled(_) => &mut [],
            Self::Open { beside, .. } => beside,
        }
    }

    pub fn obstacle(&self, value: &Value, platform: &str, machine: &Machine) -> Option<Obstacle> {
        if !is_set(value) {
            return None;
        }
        let (requirement, beside) = match self {
            Self::Settled(obstacle) => return Some(obstacle.clone()),
            Self::Open {
                requirement,
                beside,
            } => (requirement, beside),
        };
        match requirement {
            Requirement::KeyUserIsAdmin => azure_settings::key_user(value, beside.first()?),
            Requirement::KeyPathIsAdmins => azure_settings::key_path(value, beside.first()?),
            Requirement::AtMostTenCertificates => azure_settings::certificate_count(value),
            Requirement::OneCommandOrScript => azure_settings::command_and_script(beside),
            Requirement::FileUrisAreAList => azure_settings::lone_file_uri(beside),
            Requirement::ExtensionSuitsSystem => {
                azure_settings::extension_system(value, beside.first()?, machine)
            }
            Requirement::OneStartupScript => {
                metadata_keys::two_startup_scripts(value, beside.first()?)
            }
            Requirement::MetadataKeysAreRead => metadata_keys::unread_key(value, beside, platform),
            Requirement::CustomFilesAreNamed => proxmox::unnamed_custom_file(value),
            Requirement::NoCustomUserData => proxmox::replaced_by_custom_file(beside.first()?),
            Requirement::CloudInitDrive => None,
        }
    }
}

/// Null where it is not set.
fn value_beside<'w>(
    evaluator: &mut Evaluator<'w>,
    path: &AttributePath,
    cursor: &BlockCursor<'_, 'w>,
    instance: &Instance<'w>,
) -> Value {
    let mut found = Value::null();
    match &path.names[..] {
        [name] if cursor.block.expr(name).is_some() => found = cursor.argument(evaluator, name),
        names => {
            for (when, value) in values_at(evaluator, instance, names) {
                found = Value::only_if(&when, value, &found);
            }
        }
    }
    match &path.member {
        Some(MemberSelector::Named(key)) => members::entry(&found, key),
        _ => found,
    }
}

/// Whether a value with no choice at its top is certainly neither null nor empty. What a provider
/// computes is taken to be neither.
pub(super) fn is_set(value: &Value) -> bool {
    if let Some(hole) = value.as_hole() {
        return hole.cause == crate::value::Cause::Computed && hole.is_input();
    }
    if let Some(text) = value.as_text() {
        let mut has_content = false;
        text.for_each_leaf(&mut |piece| {
            has_content |=
                matches!(&piece.kind, PieceKind::Known(known) if !known.as_str().trim().is_empty());
        });
        return has_content;
    }
    value.as_bool() == Some(true) || value.as_items().is_some_and(|items| !items.is_empty())
}

pub(super) fn is_unset(value: &Value) -> bool {
    value.is_null()
        || value.as_str() == Some("")
        || value.as_items().is_some_and(<[Value]>::is_empty)
}
