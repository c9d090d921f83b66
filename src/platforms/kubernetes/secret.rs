//! Finds the Secret that a reference names, and the value that Kubernetes hands on from it.

use super::object::KubernetesObject;
use crate::sinks::members;
use crate::source::Span;
use crate::value::{Codec, Piece, PieceKind, Secrecy, Text, Value, decode_base64, gzip};

#[derive(Clone, Copy, PartialEq)]
pub enum SecretField {
    /// Kubernetes removes one layer of base64 from what is here.
    Data,
    StringData,
}

impl SecretField {
    /// The remedy where a sink needs base64 and gets plain text.
    pub const LAYERS_NEEDED: &str =
        "A Secret's `data` needs two layers of base64, and `stringData` one";

    /// Of two entries with one key, that under the first field wins.
    pub(super) const ALL: [Self; 2] = [Self::StringData, Self::Data];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Data => "data",
            Self::StringData => "stringData",
        }
    }
}

pub struct SecretEntry<'o> {
    pub secret: &'o KubernetesObject,
    pub field: SecretField,
    pub span: Span,
    pub value: Value,
}

/// The entry that `reference`, which stands in `object`, leads to.
pub fn look_up<'o>(
    object: &KubernetesObject,
    reference: &Value,
    secrets: &[&'o KubernetesObject],
) -> Option<SecretEntry<'o>> {
    let secret = nearest_secret(object, reference, secrets)?;
    let key = members::entry(reference, "key");
    for field in SecretField::ALL {
        let written = secret.field(&[field.name(), key.as_str().unwrap_or_default()]);
        if written.is_null() {
            continue;
        }
        let span = written.origin.span.unwrap_or(secret.span);
        let value = if field == SecretField::Data {
            written.map_sides(&mut decoded)
        } else {
            written
        };
        return Some(SecretEntry {
            secret,
            field,
            span,
            value: value.with_secrecy(Secrecy::SENSITIVE),
        });
    }
    None
}

/// Overlays give several Secrets one name, so the one nearest to the object is taken.
fn nearest_secret<'o>(
    object: &KubernetesObject,
    reference: &Value,
    secrets: &[&'o KubernetesObject],
) -> Option<&'o KubernetesObject> {
    let name = members::entry(reference, "name");
    let mut namespace = members::entry(reference, "namespace");
    if namespace.is_null() {
        namespace = object.field(&["metadata", "namespace"]);
    }
    let fits = |secret: &&KubernetesObject| {
        // Tools such as Kustomize add a namespace that is left out.
        let own = secret.field(&["metadata", "namespace"]);
        let namespace_fits =
            own.is_null() || namespace.is_null() || own.equals(&namespace) == Some(true);
        namespace_fits && name.equals(&secret.field(&["metadata", "name"])) == Some(true)
    };
    let nearness = |secret: &&KubernetesObject| {
        let is_in_same_file = secret.span.file == object.span.file;
        let shared_folders = secret
            .folder
            .iter()
            .zip(&object.folder)
            .take_while(|(a, b)| a == b)
            .count();
        let has_namespace = !secret.field(&["metadata", "namespace"]).is_null();
        (
            is_in_same_file,
            shared_folders,
            secret.folder == object.folder,
            has_namespace,
        )
    };
    // Reversed, so that the first of equals wins.
    secrets
        .iter()
        .copied()
        .rev()
        .filter(fits)
        .max_by_key(nearness)
}

/// A value under `data`, without its layer of base64. Bytes that are not text stay evidently not
/// base64.
fn decoded(value: &Value) -> Value {
    let Some(text) = value.as_text() else {
        return value.clone();
    };
    let as_text = |bytes: &[u8]| {
        Text::from(Piece::known(
            String::from_utf8_lossy(bytes).into(),
            false,
            value.origin.clone(),
        ))
    };
    let inner = match text.pieces() {
        [
            Piece {
                kind: PieceKind::Layer(Codec::Base64, inner),
                ..
            },
        ] => inner.clone(),
        [
            Piece {
                kind: PieceKind::Layer(Codec::Base64Gzip { .. }, _),
                ..
            },
        ] => as_text(&gzip(b"", true)),
        _ => match text.as_str().and_then(decode_base64) {
            Some(bytes) if !bytes.is_empty() => as_text(&bytes),
            _ => return value.clone(),
        },
    };
    Value::from(inner).with_origin(value.origin.clone())
}
