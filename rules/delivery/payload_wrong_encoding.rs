//! A payload has too few or too many layers of base64 and gzip for its sink and its guest.

use crate::catalog::{Encoding, Guest, Leftover, Wrapping};
use crate::check::{Check, Diagnosis, RuleContext};
use crate::finding::{Fix, Severity};
use crate::payload::{BootPayload, Format, Layer, Layers, is_evidently_not_base64};
use crate::platforms::kubernetes::SecretField;
use crate::value::{PieceKind, Step, Text};

pub const CHECKS: &[Check] = &[Check::Payload(check)];

/// One wrong layer often breaks several expectations, so only the first is reported.
fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let faults = [
        missing_base64,
        gzip_for_windows,
        wrong_encoding_key,
        leftover_base64,
        line_breaks,
        discouraged_base64,
    ];
    faults
        .iter()
        .find_map(|fault| fault(context, payload))
        .into_iter()
        .collect()
}

fn missing_base64(context: &RuleContext, payload: &BootPayload) -> Option<Diagnosis> {
    let needs_base64 = context.sink.encoding == Encoding::Base64;
    if !needs_base64 || !payload.layers.layers.is_empty() || !is_evidently_not_base64(&payload.text)
    {
        return None;
    }
    let format = payload.format().unwrap_or(Format::Undeclared);
    let fact = |is: &str| {
        format!(
            "{} is {is}, and {} needs base64",
            context.name,
            context.sink.platform()
        )
    };
    let diagnosis = match context.related.platform.secret_field {
        Some(SecretField::Data) => Diagnosis::new(
            fact("plain text once Kubernetes has decoded the Secret"),
            SecretField::LAYERS_NEEDED,
        ),
        Some(SecretField::StringData) => Diagnosis::new(
            fact("plain text"),
            "Encode it once more: a Secret's `stringData` needs one layer of base64, and `data` two",
        ),
        None => {
            let fix = wrapping_fix(context, &payload.text);
            Diagnosis::new(fact(format.name()), "Wrap it in base64encode()").with_fix(fix)
        }
    };
    Some(
        diagnosis
            .caused_by(&context.value.origin)
            .placeholder_if(!format.is_declared()),
    )
}

/// Wrapping is certain only if no other input could make the expression give base64 already.
fn wrapping_fix(context: &RuleContext, text: &Text) -> Option<Fix> {
    let varies = |step: Step| matches!(step, Step::Default | Step::Argument(_) | Step::Selected);
    let has_own_text = text.pieces().iter().any(|piece| {
        matches!(&piece.kind, PieceKind::Known(known) if !known.as_str().trim().is_empty())
            && !piece.origin.steps().any(varies)
    });
    if !has_own_text || context.value.origin.steps().any(varies) {
        return None;
    }
    if text.as_str().is_some_and(may_be_miscopied_base64) || context.sink.at.json_key.is_some() {
        return None;
    }
    let span = context.span;
    let source = context.sources.text(span);
    // A heredoc's delimiter must end its line.
    let line_end = if source.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let closing = if source.starts_with("<<") {
        format!("{line_end}  )")
    } else {
        ")".to_owned()
    };
    let edits = vec![
        (span.part(0..0), "base64encode(".to_owned()),
        (span.part(span.len()..span.len()), closing),
    ];
    Some(Fix {
        title: "Wrap it in base64encode()",
        edits,
        changes_applied_value: false,
    })
}

fn may_be_miscopied_base64(text: &str) -> bool {
    let is_base64_line = |word: &str| {
        word.len() > 20
            && word
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte))
    };
    text.trim().len() > 40 && text.split_whitespace().all(is_base64_line)
}

fn gzip_for_windows(context: &RuleContext, payload: &BootPayload) -> Option<Diagnosis> {
    let gzip = payload.layers.layers.iter().find(|layer| layer.is_gzip())?;
    // Cloudbase-Init, which these headers are for, does unpack it.
    let is_for_cloudbase = payload
        .parts()
        .iter()
        .any(|part| part.format == Format::CloudConfig || part.document.text.starts_with("#ps1"));
    if !payload.is_for_windows() || is_for_cloudbase {
        return None;
    }
    let fact = format!(
        "{} is compressed with gzip, which Windows guests do not unpack",
        context.name
    );
    let remedy =
        "Use base64encode() in place of base64gzip(), or set gzip = false on a cloudinit_config";
    Some(Diagnosis::new(fact, remedy).caused_by(&gzip.origin))
}

fn wrong_encoding_key(context: &RuleContext, payload: &BootPayload) -> Option<Diagnosis> {
    let key = payload.sink.encoding_key.as_ref()?;
    let name = context.name;
    let layers = &payload.layers.layers;
    let is_compressed = layers.get(1).is_some_and(Layer::is_gzip);
    let right_values = if is_compressed && !key.gzip.is_empty() {
        &key.gzip
    } else {
        &key.base64
    };
    let set_it = format!("Set {} to \"{}\"", key.name, right_values.first()?);
    match (payload.declared_layers?, layers.first()) {
        (0, Some(layer)) if is_meant_for_the_guest(payload) => {
            let fact = format!(
                "{name} is base64, and without {} the guest does not decode it",
                key.name
            );
            Some(Diagnosis::new(fact, set_it).caused_by(&layer.origin))
        }
        (1.., None) if is_evidently_not_base64(&payload.text) => {
            let fact = format!(
                "{name} is plain text, but {} says that it is base64",
                key.name
            );
            let diagnosis = Diagnosis::new(fact, "Encode it, or remove that key");
            Some(diagnosis.placeholder_if(!payload.format()?.is_declared()))
        }
        (2, Some(_)) if !is_compressed && payload.layers.text()?.as_hole().is_none() => {
            Some(Diagnosis::new(
                format!("{name} is not compressed, but {} says that it is", key.name),
                set_it,
            ))
        }
        _ => None,
    }
}

/// Whether what is under the layers is for the guest's agent, as opposed to an application that
/// decodes it itself.
fn is_meant_for_the_guest(payload: &BootPayload) -> bool {
    match (payload.format(), payload.sink.guest) {
        (None | Some(Format::Empty), _) | (_, Guest::Windows) => false,
        (_, Guest::Script | Guest::RawScript | Guest::Fragment) => true,
        (Some(format), _) => format != Format::Undeclared,
    }
}

/// A layer of base64 that the guest is left with.
struct ExtraLayer<'a> {
    layer: &'a Layer,
    /// Recent releases of cloud-init remove it.
    is_survivable: bool,
}

fn extra_layer<'a>(payload: &'a BootPayload) -> Option<ExtraLayer<'a>> {
    let is_declared = payload.declared_layers? > 0;
    let delivered = payload.delivered_layers();
    let unpacks_gzip = is_declared || payload.transport().is_some();
    let mut leftovers = delivered
        .iter()
        .skip(usize::from(is_declared))
        .skip_while(|layer| unpacks_gzip && layer.is_gzip());
    let layer = leftovers.next()?;
    let inner = leftovers.find(|layer| !layer.is_gzip());
    // cloud-init's decoder is strict, and it comes before gzip is unpacked.
    let is_outermost = std::ptr::eq(layer, delivered.first()?);
    let can_be_removed = is_outermost && !layer.has_line_breaks() && !payload.is_for_windows();
    match (payload.sink.leftover_base64, inner) {
        (Leftover::Unknown, _) => None,
        (Leftover::Removed, None) if can_be_removed => None,
        (Leftover::Removed, Some(inner)) => Some(ExtraLayer {
            layer: inner,
            is_survivable: false,
        }),
        (Leftover::RemovedRecently, None) => Some(ExtraLayer {
            layer,
            is_survivable: can_be_removed,
        }),
        _ => Some(ExtraLayer {
            layer,
            is_survivable: false,
        }),
    }
}

fn leftover_base64(context: &RuleContext, payload: &BootPayload) -> Option<Diagnosis> {
    if !is_meant_for_the_guest(payload) {
        return None;
    }
    let ExtraLayer {
        layer,
        is_survivable,
    } = extra_layer(payload)?;
    let is_twice = !std::ptr::eq(layer, payload.layers.layers.first()?);
    let (state, remedy) = if is_twice {
        let remedy =
            "Remove one base64encode(); cloudinit_config and base64gzip() give base64 already";
        ("is encoded as base64 twice", remedy.to_owned())
    } else if layer.has_line_breaks() && payload.sink.leftover_base64 == Leftover::Removed {
        (
            "is base64 with line breaks",
            "Remove them with trimspace() or replace()".to_owned(),
        )
    } else if let Some(attribute) = &payload.sink.base64_attribute {
        (
            "is base64 where text is expected",
            format!("Use {attribute}, or pass the text itself"),
        )
    } else {
        let remedy =
            "Pass the text itself; on a cloudinit_config, set gzip and base64_encode to false";
        ("is base64 where text is expected", remedy.to_owned())
    };
    let (outcome, severity) = if is_survivable {
        (
            "only cloud-init 23.3 and later undo that",
            Severity::Warning,
        )
    } else {
        (
            "the guest gets it still encoded, and ignores it",
            Severity::Error,
        )
    };
    let fact = format!(
        "{} {state}: on {}, {outcome}",
        context.name,
        context.sink.platform()
    );
    // The caller is at fault only if it brought the layer that is one too many.
    Some(
        Diagnosis::new(fact, remedy)
            .caused_by(&layer.origin)
            .at_most(severity),
    )
}

fn line_breaks(context: &RuleContext, payload: &BootPayload) -> Option<Diagnosis> {
    if !payload.transport()?.has_line_breaks() {
        return None;
    }
    let (verdict, severity) = match payload.sink.wrapped_base64 {
        Wrapping::Accepted => return None,
        Wrapping::Doubtful => ("is reported to refuse", Severity::Warning),
        Wrapping::Refused => ("refuses", Severity::Error),
    };
    let fact = format!(
        "{} is base64 with line breaks, which {} {verdict}",
        context.name,
        context.sink.platform()
    );
    let diagnosis = Diagnosis::new(
        fact,
        "Encode it on one line, with base64encode() or `base64 -w0`",
    );
    Some(diagnosis.at_most(severity).caused_by(&context.value.origin))
}

fn discouraged_base64(context: &RuleContext, payload: &BootPayload) -> Option<Diagnosis> {
    let release = context.release?;
    let layer = payload.transport()?;
    if !payload
        .sink
        .base64_discouraged_in
        .as_ref()?
        .contain(&release.version)
    {
        return None;
    }
    // A short word can be base64 by accident.
    if Layers::peel(&payload.text, false).layers.is_empty() {
        return None;
    }
    let fact = format!(
        "{} is base64, and provider {} keeps this attribute as text and warns about that",
        context.name, release.shown
    );
    let remedy = format!("Use {}", payload.sink.base64_attribute.as_deref()?);
    Some(
        Diagnosis::new(fact, remedy)
            .at_most(Severity::Warning)
            .caused_by(&layer.origin),
    )
}
