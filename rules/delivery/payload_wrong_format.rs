//! A payload is well formed, but is not what its receiver reads; or a map sets a key that the
//! platform reserves.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::{BootPayload, Format};

pub const CHECKS: &[Check] = &[
    Check::AnyValue(reserved_keys),
    Check::Payload(wrong_for_receiver),
];

fn reserved_keys(context: &RuleContext) -> Vec<Diagnosis> {
    let Some(entries) = context.value.known_entries() else {
        return Vec::new();
    };
    let refuses = &context.sink.refuses;
    let mut found = Vec::new();
    for key in &refuses.keys {
        let Some(entry) = entries.get(key.as_str()).filter(|entry| !entry.is_null()) else {
            continue;
        };
        let platform = context.sink.platform();
        let fact = format!(
            "{} sets the key \"{key}\", which {platform} reserves for itself",
            context.name
        );
        let remedy = match &refuses.instead_of_keys {
            Some(instead) => format!("Remove it; {instead}"),
            None => "Remove it".to_owned(),
        };
        let place = entry
            .origin
            .span
            .filter(|span| context.span.contains(*span));
        found.push(
            Diagnosis::new(fact, remedy)
                .at(place)
                .caused_by(&entry.origin),
        );
    }
    found
}

fn wrong_for_receiver(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let Some(format) = payload.format().filter(|format| *format != Format::Empty) else {
        return Vec::new();
    };
    let is_compressed = payload.layers.has_gzip();
    let content = payload.content.as_ref();
    let archive = content.and_then(|content| content.archive.as_ref());
    let is_multipart = archive.is_some_and(|archive| archive.is_multipart);
    let diagnosis = |receiver: &str, needs: &str, remedy: &str| {
        let is = if is_compressed {
            "compressed"
        } else if format == Format::Mime && !is_multipart {
            "a single MIME part"
        } else {
            format.name()
        };
        let fact = format!("{} is {is}, and {receiver} needs {needs}", context.name);
        vec![
            Diagnosis::new(fact, remedy)
                .caused_by(&context.value.origin)
                .placeholder_if(!format.is_declared()),
        ]
    };
    if payload.receiver.is_bottlerocket
        && matches!(format, Format::CloudConfig | Format::Script | Format::Mime)
    {
        let remedy = "Write [settings] tables; scripts go in a bootstrap container";
        return diagnosis("a Bottlerocket node group", "TOML", remedy);
    }
    let has_right_format = is_multipart || matches!(format, Format::Hidden | Format::Bottlerocket);
    if let Some(reader) = payload.receiver.mime_reader
        && (is_compressed || !has_right_format)
    {
        let is_node_config =
            content.is_some_and(|content| content.whole.document.text.contains("node.eks.aws/"));
        let remedy = if has_right_format {
            "Use base64encode() in place of base64gzip(), or set gzip = false on the cloudinit_config"
        } else if is_node_config {
            "Put its text in a part of a cloudinit_config with gzip = false, with content_type = \"application/node.eks.aws\""
        } else {
            "Put its text in a part of a cloudinit_config with gzip = false"
        };
        return diagnosis(reader, "uncompressed MIME multipart", remedy);
    }
    Vec::new()
}
