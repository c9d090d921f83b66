//! A payload has too few or too many layers of base64 and gzip for its sink and its guest.

use crate::catalog::{Encoding, Guest, Leftover, WindowsAgent, Wrapping};
use crate::check::{Check, Diagnosis, RuleContext};
use crate::finding::{Fix, Severity};
use crate::payload::windows_scripts::encoded_commands;
use crate::payload::{
    BootPayload, Format, Layer, Layers, Part, is_evidently_not_base64, listed_base64,
};
use crate::platforms::kubernetes::SecretField;
use crate::script::{Script, ScriptFault, ScriptLanguage};
use crate::value::{Origin, PieceKind, Step, Text};

pub const CHECKS: &[Check] = &[
    Check::Payload(check),
    Check::Payload(encoded_parts),
    Check::Script(ScriptLanguage::Cmd, check_encoded_commands),
    Check::Script(ScriptLanguage::PowerShell, check_encoded_commands),
];

fn check_encoded_commands(_: &RuleContext, script: &Script) -> Vec<ScriptFault> {
    let commands = encoded_commands(script);
    commands
        .iter()
        .filter_map(|command| command.fault(&script.document))
        .collect()
}

/// One wrong layer often breaks several expectations, so only the first is reported.
fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let faults = [
        listed_encodings,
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

/// cloud-init decodes a part only if its Content-Transfer-Encoding says so.
fn encoded_parts(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for part in payload.cloud_init_parts() {
        if part.envelope.is_none() || matches!(part.format, Format::Foreign | Format::Empty) {
            continue;
        }
        let is_hidden = part
            .envelope
            .as_ref()
            .is_some_and(|it| it.is_uncertain || it.is_base64);
        let Some(inner) = part.encoded_text().filter(|_| !is_hidden) else {
            continue;
        };
        if part.content_type().is_some() || Format::of(&inner.known_prefix()).is_declared() {
            let fact = format!(
                "a part of {} is base64, and reaches the guest still encoded",
                context.name
            );
            let diagnosis = Diagnosis::new(
                fact,
                "Pass the text itself as the part's content, without base64encode() or filebase64()",
            );
            found.push(diagnosis.in_document(&part.document, part.document.rest_of_line(0)));
        }
    }
    found
}

/// The value is made of base64, but is not one string of it, so more encoding would not help.
fn listed_encodings(context: &RuleContext, payload: &BootPayload) -> Option<Diagnosis> {
    let text = payload.layers.text()?;
    let listed = listed_base64(text).filter(|listed| !listed.is_empty())?;
    let is_refused = context.sink.encoding == Encoding::Base64 && payload.layers.layers.is_empty();
    let is_for_guest = payload.content.is_some()
        && !payload.is_only_stored()
        && listed
            .iter()
            .all(|inner| Format::of(&inner.known_prefix()).is_declared());
    if !(is_refused || is_for_guest) || !is_evidently_not_base64(text) {
        return None;
    }
    let name = context.name;
    let takes_base64 = context.sink.encoding == Encoding::Base64;
    let diagnosis = if let [_] = listed[..] {
        let remedy = if takes_base64 && payload.layers.layers.is_empty() {
            "Remove those characters"
        } else {
            "Pass the text that it encodes in its place, with nothing around it"
        };
        let fact =
            format!("{name} is base64 with other characters around it, so it is not decoded");
        Diagnosis::new(fact, remedy)
    } else {
        let remedy = if payload.sink.guest == Guest::CloudInit && !payload.receiver.is_windows {
            format!(
                "Make each text, unencoded, a part of one cloudinit_config with gzip = false and base64_encode = {takes_base64}, and pass only that"
            )
        } else if takes_base64 {
            "Join the texts first and encode once, as in base64encode(join(\"\\n\", [...]))"
                .to_owned()
        } else {
            "Join the texts themselves, as in join(\"\\n\", [...])".to_owned()
        };
        let fact = format!(
            "{name} holds {} separate base64 strings, and {} takes one payload",
            listed.len(),
            context.sink.platform()
        );
        Diagnosis::new(fact, remedy)
    };
    Some(diagnosis.caused_by(&context.value.origin))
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
        None if payload.text.as_str().is_some_and(may_be_miscopied_base64) => Diagnosis::new(
            fact("damaged base64"),
            "Encode the original text again, with base64encode() or `base64 -w0`",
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

/// Whether other inputs could put something else in its place.
fn varies(origin: &Origin) -> bool {
    origin
        .steps()
        .any(|step| matches!(step, Step::Default | Step::Argument(_) | Step::Selected))
}

/// Wrapping is certain only if no other input could make the expression give base64 already.
fn wrapping_fix(context: &RuleContext, text: &Text) -> Option<Fix> {
    let has_own_text = text.pieces().iter().any(|piece| {
        matches!(&piece.kind, PieceKind::Known(known) if !known.as_str().trim().is_empty())
            && !varies(&piece.origin)
    });
    if !has_own_text || varies(&context.value.origin) || context.sink.at.json_key.is_some() {
        return None;
    }
    Some(Fix {
        title: "Wrap it in base64encode()",
        edits: context.wrap_in("base64encode")?,
        changes_applied_value: false,
    })
}

/// Takes off the outermost layer, where the sink's own expression adds it.
fn unwrapping_fix(context: &RuleContext) -> Option<Fix> {
    if context.sink.at.json_key.is_some() {
        return None;
    }
    let (title, edits) = match context.remove_call("base64encode") {
        Some(edits) => ("Remove base64encode()", edits),
        None => ("Use file()", context.replace_call("filebase64", "file")?),
    };
    Some(Fix {
        title,
        edits,
        changes_applied_value: true,
    })
}

/// For base64 in an attribute that takes text. gzip cannot be text, so it has to move.
fn text_attribute_fix(context: &RuleContext, payload: &BootPayload) -> Option<Fix> {
    let layers = &payload.layers.layers;
    if layers.len() == 1
        && let Some(fix) = unwrapping_fix(context)
    {
        return Some(fix);
    }
    if varies(&context.value.origin) || varies(&layers.first()?.origin) {
        return None;
    }
    let name = context.related.platform.replaceable_name?;
    Some(Fix {
        title: "Use the attribute for base64",
        edits: vec![(name, payload.sink.base64_attribute.clone()?)],
        changes_applied_value: true,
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
    if !payload.is_for_windows() || payload.format() == Some(Format::Empty) {
        return None;
    }
    let has_part = |is_wanted: fn(&Part) -> bool| payload.parts().iter().any(is_wanted);
    let name = context.name;
    let remedy =
        "Use base64encode() in place of base64gzip(), or set gzip = false on a cloudinit_config";
    let diagnosis = match payload.sink.windows_agent {
        WindowsAgent::Native if !has_part(is_for_cloudbase) => Diagnosis::new(
            format!("{name} is compressed with gzip, which Windows guests do not unpack"),
            remedy,
        ),
        // A header shows that an agent was expected to read it.
        WindowsAgent::None if has_part(|part| part.format == Format::Windows) => Diagnosis::new(
            format!(
                "{name} is a compressed script, which Windows on {} neither unpacks nor runs",
                context.sink.platform()
            ),
            "Unpack and run it with a program of your own, such as a custom script extension",
        )
        .at_most(Severity::Notice),
        _ => return None,
    };
    Some(diagnosis.caused_by(&gzip.origin))
}

/// Whether a part has a header that, on Windows, only Cloudbase-Init reads.
fn is_for_cloudbase(part: &Part) -> bool {
    let text = &part.document.text;
    part.format == Format::CloudConfig || text.starts_with("#ps1") || text.starts_with("rem cmd")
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
        (declared @ 1.., None) if is_evidently_not_base64(&payload.text) => {
            let fact = format!(
                "{name} is plain text, but {} says that it is base64",
                key.name
            );
            let encoder = if declared == 1 {
                "base64encode"
            } else {
                "base64gzip"
            };
            let remedy = format!("Wrap it in {encoder}(), or remove that key");
            let diagnosis = Diagnosis::new(fact, remedy);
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
        _ if payload.is_only_stored() => false,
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
    let reaches_cloud_init = !payload.is_for_windows() && payload.receiver.mime_reader.is_none();
    let can_be_removed = is_outermost && !layer.has_line_breaks() && reaches_cloud_init;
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
    let mut fix = None;
    let (state, remedy) = if is_twice {
        if !varies(&layer.origin) {
            fix = unwrapping_fix(context);
        }
        let remedy = "Remove one base64encode(); cloudinit_config, filebase64() and base64gzip() give base64 already";
        ("is encoded as base64 twice", remedy.to_owned())
    } else if layer.has_line_breaks() && payload.sink.leftover_base64 == Leftover::Removed {
        (
            "is base64 with line breaks",
            "Remove them with replace(..., \"/\\\\s/\", \"\")".to_owned(),
        )
    } else {
        fix = text_attribute_fix(context, payload);
        let remedy = match &payload.sink.base64_attribute {
            Some(attribute) => format!("Use {attribute}, or pass the text itself"),
            None => {
                "Pass the text itself; on a cloudinit_config, set gzip and base64_encode to false"
                    .to_owned()
            }
        };
        ("is base64 where text is expected", remedy)
    };
    let (outcome, severity) = match context.machine().family() {
        _ if !is_survivable => (
            "the guest gets it still encoded, and ignores it",
            Severity::Error,
        ),
        Some(family) if family.has_old_cloud_init => (
            "only cloud-init 23.3 and later undo that, and Amazon Linux comes with an older one",
            Severity::Warning,
        ),
        _ => ("only cloud-init 23.3 and later undo that", Severity::Notice),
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
            .at_most(severity)
            .with_fix(fix),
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
        "{} is base64, which works, but the {} provider {} expects text here and warns about that",
        context.name, context.provider, release.shown
    );
    let remedy = format!(
        "Use {}, or pass the text itself",
        payload.sink.base64_attribute.as_deref()?
    );
    Some(
        Diagnosis::new(fact, remedy)
            .at_most(Severity::Notice)
            .caused_by(&layer.origin)
            .with_fix(text_attribute_fix(context, payload)),
    )
}
