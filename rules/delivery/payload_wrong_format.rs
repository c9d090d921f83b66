//! A payload is well formed, but is not what its receiver reads; or a map sets a key that the
//! platform reserves.

use crate::agents;
use crate::catalog::Guest;
use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Document, has_hole, is_hole};
use crate::finding::Severity;
use crate::machine::Agent;
use crate::payload::cloud_config::looks_like_cloud_config;
use crate::payload::{BootPayload, Format, HANDLED_TYPES, Part};
use crate::platforms::ObstacleKind;
use crate::wording::excerpt;

pub const CHECKS: &[Check] = &[
    Check::Obstacles(ObstacleKind::WrongFormat),
    Check::AnyValue(reserved_keys),
    Check::Payload(wrong_for_receiver),
    Check::Payload(wrong_for_image),
    Check::Payload(no_node_config),
    Check::Payload(agents::wrong_format),
    Check::Payload(wrong_part_types),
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
        let receiver = if payload.receiver.is_service {
            "a Bottlerocket node group"
        } else {
            "Bottlerocket"
        };
        let found = diagnosis(receiver, "TOML", remedy).into_iter();
        return found.map(|it| it.on_machine(context.machine())).collect();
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

/// The payload is written for an agent that the image does not have.
fn wrong_for_image(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let machine = context.machine();
    let (Some(content), Some(agent), Some(family)) =
        (&payload.content, machine.agent, machine.family())
    else {
        return Vec::new();
    };
    let format = content.whole.format;
    // Talos reads its own YAML under any comment.
    let is_cloud_config = || {
        content
            .whole
            .cloud_config()
            .is_some_and(looks_like_cloud_config)
    };
    let remedy = match (agent, format) {
        _ if payload.sink.guest != Guest::CloudInit || payload.receiver.mime_reader.is_some() => {
            None
        }
        (Agent::Ignition, _) if format.is_for_cloud_init() => {
            Some("Write it in Butane, and pass what ct_config makes of that")
        }
        (Agent::Talos, _)
            if matches!(format, Format::Script | Format::Mime) || is_cloud_config() =>
        {
            Some("Pass a Talos machine configuration")
        }
        (Agent::Ec2Launch, Format::Script) => {
            Some("Write PowerShell between <powershell> tags, or choose a Linux image")
        }
        (Agent::CloudInit, Format::Ignition | Format::Bottlerocket | Format::Windows) => Some(
            "Write cloud-config or a shell script, or choose the image that it was written for",
        ),
        _ => None,
    };
    let Some(remedy) = remedy else {
        return Vec::new();
    };
    let fact = format!(
        "{} is {}, and the image is {}, whose {} does not read that",
        context.name,
        format.name(),
        family.title,
        agent.title()
    );
    vec![
        Diagnosis::new(fact, remedy)
            .caused_by(&context.value.origin)
            .on_machine(machine),
    ]
}

/// EKS adds a NodeConfig only to the images that it picks (Amazon EKS User Guide, launch-templates).
fn no_node_config(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let (Some(content), true) = (&payload.content, payload.receiver.needs_node_config) else {
        return Vec::new();
    };
    // A script may write a configuration and run nodeadm, and a hole may hold a part.
    let may_hold_one = |document: &Document| {
        let text = &document.text;
        text.contains("NodeConfig")
            || text.contains("nodeadm")
            || text
                .lines()
                .any(|line| line.trim_start().starts_with(is_hole))
    };
    let mut parts = content.parts().iter().chain([&content.whole]);
    if parts.any(|part| part.format == Format::NodeConfig || may_hold_one(&part.document)) {
        return Vec::new();
    }
    let fact = format!(
        "{} has no NodeConfig, and EKS adds none for a custom Amazon Linux 2023 image, so the nodes never join",
        context.name
    );
    let remedy = "Add a part of type application/node.eks.aws with the cluster's name, apiServerEndpoint, certificateAuthority and cidr";
    vec![
        Diagnosis::new(fact, remedy)
            .at_most(Severity::Warning)
            .on_machine(context.machine()),
    ]
}

fn wrong_part_types(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let parts = payload.cloud_init_parts();
    let is_handler = |part: &Part| {
        let text = &part.document.text;
        let is_declared =
            part.content_type() == Some("text/part-handler") || text.starts_with("#part-handler");
        is_declared && (text.contains("handle_part") || has_hole(text))
    };
    let may_have_handler = parts.iter().any(is_handler);
    let mut found = Vec::new();
    for part in parts {
        let Some(given) = part
            .envelope
            .as_ref()
            .and_then(|it| it.content_type.as_ref())
        else {
            continue;
        };
        let Some((what, right_type)) = evident_type(part).filter(|_| part.format != Format::Hidden)
        else {
            continue;
        };
        let outcome = match given.text.as_str() {
            "text/part-handler" if !is_handler(part) => {
                "which is for Python code that handles other parts"
            }
            "text/x-include-url" | "text/x-include-once-url" => "which is for a list of addresses",
            "text/cloud-boothook" if right_type == "text/cloud-config" => "which is for scripts",
            name if part.format == Format::Foreign
                && !may_have_handler
                && !HANDLED_TYPES.contains(&name) =>
            {
                "for which cloud-init has no handler"
            }
            _ => continue,
        };
        let fact = format!(
            "a part of {} is {what} with the type {}, {outcome}, so it never takes effect",
            context.name,
            excerpt(&given.text)
        );
        found.push(Diagnosis::new(fact, format!("Give it the type {right_type}")).at(given.span));
    }
    found
}

/// What a part's text or its misspelt type shows it to be, and the content type for that.
fn evident_type(part: &Part) -> Option<(&'static str, &'static str)> {
    let bare_type = part.content_type()?.replace(['-', '_', '/'], "");
    match Format::of(&part.document.text) {
        Format::Script => Some(("a script", "text/x-shellscript")),
        Format::CloudConfig => Some(("cloud-config", "text/cloud-config")),
        Format::Undeclared if bare_type.ends_with("shellscript") => {
            Some(("a script", "text/x-shellscript"))
        }
        Format::Undeclared if bare_type.ends_with("cloudconfig") => {
            Some(("cloud-config", "text/cloud-config"))
        }
        _ => None,
    }
}
