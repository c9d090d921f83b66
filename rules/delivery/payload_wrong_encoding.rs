use crate::catalog::{Encoding, EncodingKey, Guest, Leftover, Wrapping};
use crate::check::{Diagnosis, RelatedValue, RuleContext};
use crate::finding::{Fix, Severity};
use crate::payload::{Format, Layer, Layers, is_evidently_not_base64};
use crate::value::{PieceKind, Step, Text};

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let (Some(text), Some(peeled)) = (context.text(), context.layers()) else { return Vec::new() };
    if context.sink.encoding == Encoding::Base64 && peeled.layers.is_empty() && is_evidently_not_base64(text) {
        return vec![missing_base64(context, text)];
    }
    let first_fault = gzip_for_windows(context)
        .or_else(|| context.sink.encoding_key.as_ref().and_then(|key| wrong_encoding_key(context, key, text, peeled)))
        .or_else(|| leftover_base64(context))
        .or_else(|| line_breaks(context))
        .or_else(|| discouraged_base64(context));
    first_fault.into_iter().collect()
}

fn missing_base64(context: &RuleContext, text: &Text) -> Diagnosis {
    let (name, platform) = (context.name, context.sink.platform());
    let format = context.content().map_or(Format::Undeclared, |content| content.whole.format);
    let diagnosis = if context.companion(RelatedValue::SecretData).is_some() {
        let fact = format!("{name} is plain text once Kubernetes has decoded the Secret, and {platform} needs base64");
        Diagnosis::new(fact, "A Secret's `data` needs two layers of base64, and `stringData` one")
    } else if !context.sink.kinds.is_empty() {
        Diagnosis::new(
            format!("{name} is plain text, and {platform} needs base64"),
            "Encode it once more: a Secret's `stringData` needs one layer of base64, and `data` two",
        )
    } else {
        let fact = format!("{name} is {}, and {platform} needs base64", format.name());
        Diagnosis::new(fact, "Wrap it in base64encode()").with_fix(wrapping_fix(context, text))
    };
    diagnosis.caused_by(&context.value.origin).placeholder_if(!format.is_declared())
}

/// Wrapping is certain only if no other input could make the expression give base64 already.
fn wrapping_fix(context: &RuleContext, text: &Text) -> Option<Fix> {
    let varies = |step: Step| matches!(step, Step::Default | Step::Argument(_) | Step::Selected);
    let has_own_text = text.pieces().iter().any(|piece| {
        matches!(&piece.kind, PieceKind::Known(known) if !known.as_str().trim().is_empty())
            && !piece.origin.steps().any(varies)
    });
    let may_be_miscopied = text.as_str().is_some_and(|known| {
        known.trim().len() > 40
            && known.split_whitespace().all(|word| {
                word.len() > 20 && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte))
            })
    });
    let (span, source) = (context.span, context.sources.text(context.span));
    if context.value.origin.steps().any(varies) || !has_own_text || may_be_miscopied || context.sink.json_key.is_some()
    {
        return None;
    }
    // A heredoc's delimiter must end its line.
    let line_end = if source.contains("\r\n") { "\r\n" } else { "\n" };
    let closing = if source.starts_with("<<") { format!("{line_end}  )") } else { ")".to_owned() };
    let edits = vec![(span.part(0..0), "base64encode(".to_owned()), (span.part(span.len()..span.len()), closing)];
    Some(Fix { title: "Wrap it in base64encode()", edits, changes_applied_value: false })
}

fn gzip_for_windows(context: &RuleContext) -> Option<Diagnosis> {
    let gzip = context.layers()?.layers.iter().find(|layer| layer.is_gzip())?;
    // Cloudbase-Init, which these headers are for, does unpack it.
    let is_for_cloudbase =
        context.parts().iter().any(|part| part.format == Format::CloudConfig || part.document.text.starts_with("#ps1"));
    let fact = format!("{} is compressed with gzip, which Windows guests do not unpack", context.name);
    let remedy = "Use base64encode() in place of base64gzip(), or set gzip = false on a cloudinit_config";
    (context.is_for_windows() && !is_for_cloudbase).then(|| Diagnosis::new(fact, remedy).caused_by(&gzip.origin))
}

fn wrong_encoding_key(context: &RuleContext, key: &EncodingKey, text: &Text, peeled: &Layers) -> Option<Diagnosis> {
    let (name, declared) = (context.name, context.declared_layers()?);
    let is_compressed = peeled.layers.get(1).is_some_and(Layer::is_gzip);
    let right = key.gzip.first().filter(|_| is_compressed).or(key.base64.first())?;
    let set_it = format!("Set {} to \"{right}\"", key.name);
    Some(match (declared, peeled.layers.first()) {
        (0, Some(layer)) if is_meant_for_the_guest(context) => {
            Diagnosis::new(format!("{name} is base64, and without {} the guest does not decode it", key.name), set_it)
                .caused_by(&layer.origin)
        }
        (1.., None) if is_evidently_not_base64(text) => Diagnosis::new(
            format!("{name} is plain text, but {} says that it is base64", key.name),
            "Encode it, or remove that key",
        )
        .placeholder_if(!context.content()?.whole.format.is_declared()),
        (2, Some(_)) if !is_compressed && peeled.text()?.as_hole().is_none() => {
            Diagnosis::new(format!("{name} is not compressed, but {} says that it is", key.name), set_it)
        }
        _ => return None,
    })
}

/// Whether what is under the layers is for the guest's agent, as opposed to an application that decodes it itself.
fn is_meant_for_the_guest(context: &RuleContext) -> bool {
    let is_run = matches!(context.sink.guest, Guest::Script | Guest::RawScript | Guest::Fragment);
    context.content().is_some_and(|content| {
        content.whole.format != Format::Empty
            && (is_run || content.whole.format != Format::Undeclared && context.sink.guest != Guest::Windows)
    })
}

fn leftover_base64(context: &RuleContext) -> Option<Diagnosis> {
    let sink = context.sink;
    let removed = usize::from(context.declared_layers()? > 0);
    let mut leftovers = context
        .delivered_layers()
        .iter()
        .skip(removed)
        .skip_while(|layer| layer.is_gzip() && (removed > 0 || context.transport().is_some()));
    let mut layer = leftovers.next().filter(|_| is_meant_for_the_guest(context))?;
    let is_outermost = std::ptr::eq(layer, context.delivered_layers().first()?);
    // cloud-init's decoder is strict, and it comes before gzip is unpacked.
    let can_be_removed = is_outermost && !layer.has_line_breaks() && !context.is_for_windows();
    let next = leftovers.find(|layer| !layer.is_gzip());
    let is_survivable = match (sink.leftover_base64, next) {
        (Leftover::Unknown, _) => return None,
        (Leftover::Removed, None) if can_be_removed => return None,
        (Leftover::Removed, Some(inner)) => {
            layer = inner;
            false
        }
        (leftover, next) => leftover == Leftover::RemovedRecently && can_be_removed && next.is_none(),
    };
    let is_twice = !std::ptr::eq(layer, context.layers()?.layers.first()?);
    let (state, remedy) = match &sink.base64_attribute {
        _ if is_twice => (
            "is encoded as base64 twice",
            "Remove one base64encode(); cloudinit_config and base64gzip() give base64 already".to_owned(),
        ),
        _ if layer.has_line_breaks() && sink.leftover_base64 == Leftover::Removed => {
            ("is base64 with line breaks", "Remove them with trimspace() or replace()".to_owned())
        }
        Some(attribute) => ("is base64 where text is expected", format!("Use {attribute}, or pass the text itself")),
        None => (
            "is base64 where text is expected",
            "Pass the text itself; on a cloudinit_config, set gzip and base64_encode to false".to_owned(),
        ),
    };
    let outcome = if is_survivable {
        "only cloud-init 23.3 and later undo that"
    } else {
        "the guest gets it still encoded, and ignores it"
    };
    // The caller is at fault only if it brought a layer that is one too many.
    let diagnosis = Diagnosis::new(format!("{} {state}: on {}, {outcome}", context.name, sink.platform()), remedy)
        .caused_by(&layer.origin);
    Some(if is_survivable { diagnosis.at_most(Severity::Warning) } else { diagnosis })
}

fn line_breaks(context: &RuleContext) -> Option<Diagnosis> {
    context.transport().filter(|layer| layer.has_line_breaks())?;
    let (verdict, severity) = match context.sink.wrapped_base64 {
        Wrapping::Accepted => return None,
        Wrapping::Doubtful => ("is reported to refuse", Severity::Warning),
        Wrapping::Refused => ("refuses", Severity::Error),
    };
    let fact = format!("{} is base64 with line breaks, which {} {verdict}", context.name, context.sink.platform());
    Some(
        Diagnosis::new(fact, "Encode it on one line, with base64encode() or `base64 -w0`")
            .at_most(severity)
            .caused_by(&context.value.origin),
    )
}

fn discouraged_base64(context: &RuleContext) -> Option<Diagnosis> {
    let (sink, release) = (context.sink, context.release?);
    let layer = context
        .transport()
        .filter(|_| sink.base64_discouraged_in.as_ref().is_some_and(|range| range.contain(&release.version)))?;
    // A short word can be base64 by accident.
    Layers::peel(context.text()?, false).layers.first()?;
    let fact = format!(
        "{} is base64, and provider {} keeps this attribute as text and warns about that",
        context.name, release.shown
    );
    let remedy = format!("Use {}", sink.base64_attribute.as_deref()?);
    Some(Diagnosis::new(fact, remedy).at_most(Severity::Warning).caused_by(&layer.origin))
}
