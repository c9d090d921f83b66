//! Every limit in the catalogue at its boundary, and the page that lists the catalogue.

use std::fmt::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{in_session, module, repository};
use crate::catalog::{AttributePath, Catalog, CertificateForm, Encoding, Kind, MemberSelector, Sink, SizeLimit, Unit};
use crate::config::Settings;
use crate::finding::Severity;
use crate::wording::grouped;

/// The largest value that each sink accepts, in bytes before any base64, worked out by hand from its source.
const LARGEST: &[(u64, &[&str])] = &[
    (
        2_048,
        &[
            "transfer_ssh_key",
            "harvester_user_data",
            "harvester_user_data_base64",
            "harvester_network_data",
            "harvester_network_data_base64",
        ],
    ),
    (8_192, &["acm_private_key"]),
    (12_288, &["sagemaker_lifecycle"]),
    (16_000, &["image_builder_document"]),
    (16_383, &["image_builder_recipe"]),
    (
        16_384,
        &[
            "ec2_user_data_base64",
            "ec2_launch_template",
            "ec2_cloud_control",
            "ec2_spot_fleet",
            "ec2_launch_configuration",
            "ec2_spot_request",
            "ec2_instance",
            "iam_server_certificate",
            "tencent_user_data",
            "tencent_user_data_raw",
            "module_ec2_instance",
            "module_ec2_instance_base64",
            "module_autoscaling",
            "module_autoscaling_base64",
            "module_autoscaling_configuration",
            "module_eks_node_group",
            "module_eks",
        ],
    ),
    (24_000, &["oci_user_data"]),
    (24_573, &["exoscale_instance"]),
    (32_000, &["oci_metadata_total"]),
    (32_768, &["acm_certificate", "hetzner_server", "alibaba_instance", "alibaba_launch_template"]),
    (49_149, &["openstack_instance"]),
    (
        65_535,
        &[
            "azure_custom_data",
            "azure_windows_custom_data",
            "azure_legacy_custom_data",
            "linode_user_data",
            "module_azure_custom_data",
            "crossplane_custom_data",
            "crossplane_windows_custom_data",
        ],
    ),
    (
        65_536,
        &[
            "azure_user_data",
            "azure_windows_user_data",
            "module_azure_user_data",
            "digitalocean_droplet",
            "ibm_instance",
            "vsphere_guestinfo",
        ],
    ),
    (127_998, &["scaleway_server"]),
    (196_608, &["azure_custom_script", "azure_scale_set_custom_script"]),
    (
        262_144,
        &[
            "gce_metadata",
            "gce_user_data",
            "gce_script",
            "gce_windows_script",
            "gce_ssh_keys",
            "gce_metadata_item",
            "gce_group_metadata",
            "gke_metadata",
            "yandex_metadata",
            "yandex_user_data",
            "module_gce_script",
            "module_gce_user_data",
            "module_gce_ssh_keys",
            "module_gce_metadata",
        ],
    ),
    (512_000, &["outscale_vm"]),
    (524_287, &["gce_metadata_total", "gke_metadata_total", "yandex_metadata_total", "module_gce_metadata_total"]),
    (
        1_048_576,
        &["harvester_secret", "harvester_secret_base64", "harvester_secret_network", "harvester_secret_network_base64"],
    ),
    (2_097_152, &["acm_chain"]),
];
const LARGEST_WITHOUT_WARNING: &[(u64, &[&str])] = &[
    (12_288, &["tencent_user_data", "tencent_user_data_raw"]),
    (16_384, &["linode_user_data"]),
    (32_768, &["gke_metadata"]),
];

fn listed_size(table: &[(u64, &[&str])], sink: &Sink) -> Option<u64> {
    let (bytes, _) = table.iter().find(|(_, names)| names.contains(&sink.name.as_str()))?;
    Some(*bytes)
}

/// An expression that is `bytes` long to a sink, before any base64.
fn expression(sink: &Sink, bytes: u64) -> String {
    let text = |bytes: u64| format!("format(\"#%{}s\", \"\")", bytes - 1);
    if sink.kind == Kind::Total {
        // Each key counts for one byte.
        let third = text(bytes / 3 - 1);
        let rest = text(bytes - bytes / 3 * 2 - 1);
        return format!("{{ a = {third}, b = {third}, c = {rest} }}");
    }
    if sink.encoding == Encoding::Base64 {
        return format!("base64encode({})", text(bytes));
    }
    text(bytes)
}

/// The contents of a block that has `value` at the end of a path.
fn body(sink: &Sink, path: &AttributePath, value: &str) -> String {
    let value = match (&sink.json_key, &path.key) {
        (Some(key), _) => format!("jsonencode({{ {key} = {value} }})"),
        (None, Some(MemberSelector::Named(key))) => format!("{{ \"{key}\" = {value} }}"),
        (None, Some(MemberSelector::Every)) => format!("{{ any = {value} }}"),
        (None, None) => value.to_owned(),
    };
    let (last, outer) = path.names.split_last().unwrap();
    let mut body = String::new();
    for (name, values) in &sink.only_if {
        _ = writeln!(body, "{name} = \"{}\"", values[0]);
    }
    body += &format!("{last} = {value}");
    let equals = if sink.resources.is_empty() { "=" } else { "" };
    for name in outer.iter().rev() {
        body = format!("{} {equals} {{\n{body}\n}}", name.replace('*', "any"));
    }
    body
}

/// A configuration that gives a sink `bytes` of text.
fn configuration(sink: &Sink, path: &AttributePath, bytes: u64) -> String {
    let value = expression(sink, bytes);
    if let Some(kind) = sink.resources.first() {
        return format!("resource \"{kind}\" \"this\" {{\n{}\n}}\n", body(sink, path, &value));
    }
    if let Some(source) = sink.modules.first() {
        let fits = |version: &&str| sink.versions.as_ref().is_none_or(|range| range.contain(&version.parse().unwrap()));
        let version = ["4.0.0", "21.0.0"].into_iter().find(fits).unwrap();
        let body = body(sink, path, &value);
        return format!("module \"this\" {{\nsource = \"{source}\"\nversion = \"{version}\"\n{body}\n}}\n");
    }
    let group = &sink.api_groups[0];
    let kind = &sink.kinds[0];
    let reference = body(sink, path, r#"{ name = "s", key = "k" }"#);
    format!(
        r#"
resource "kubernetes_secret" "s" {{
  metadata {{ name = "s" }}
  data = {{ k = {value} }}
}}
resource "kubernetes_manifest" "this" {{
  manifest = {{
    apiVersion = "{group}/v1"
    kind       = "{kind}"
    spec       = {{ forProvider = {{ {reference} }} }}
  }}
}}
"#
    )
}

/// The severity of the size finding that is about this very sink.
fn verdict(sink: &Sink, path: &AttributePath, bytes: u64) -> Option<Severity> {
    let mut settings = Settings::default();
    // A total and its entries would hide each other's boundaries.
    settings.catalog.to_mut().sinks.retain(|other| other.name == sink.name);
    let analysis = in_session(module(&configuration(sink, path, bytes)).path(), &settings, |session| session.scan());
    assert_eq!(analysis.problems, []);
    analysis.findings.iter().find(|finding| finding.rule.name == "payload_too_large").map(|finding| finding.severity)
}

#[test]
fn each_limit_accepts_its_largest_value_and_refuses_one_byte_more() {
    for sink in Catalog::built_in().sinks.iter().filter(|sink| sink.limit.is_some()) {
        let Some(largest) = listed_size(LARGEST, sink) else { panic!("{} is not listed", sink.name) };
        let quiet = listed_size(LARGEST_WITHOUT_WARNING, sink);
        for path in &sink.attributes {
            let at = |bytes| verdict(sink, path, bytes);
            assert_eq!(
                [at(largest), at(largest + 1)],
                [quiet.map(|_| Severity::Warning), Some(Severity::Error)],
                "{} {path}",
                sink.name
            );
            if let Some(quiet) = quiet {
                assert_eq!([at(quiet), at(quiet + 1)], [None, Some(Severity::Warning)], "{} {path}", sink.name);
            }
        }
    }
}

#[test]
fn base64_in_an_attribute_that_is_measured_as_written_holds_less() {
    let sink = Catalog::built_in().sinks.iter().find(|sink| sink.name == "ec2_launch_configuration").unwrap();
    let is_refused = |bytes: usize| {
        let text = format!(
            "resource \"{}\" \"this\" {{ user_data = \"{}\" }}",
            sink.resources[0],
            BASE64_STANDARD.encode("#".repeat(bytes))
        );
        in_session(module(&text).path(), &Settings::default(), |session| session.scan())
            .findings
            .iter()
            .any(|finding| finding.severity == Severity::Error)
    };
    assert_eq!([12_288, 12_289].map(is_refused), [false, true]);
}

const INTRODUCTION: &str = "# Sinks

A sink is an attribute that carries a payload, a key or a certificate. This page is generated from `rules/data/sinks/` by
`UPDATE_SNAPSHOTS=1 cargo test`. A sink's name is what `like` takes in the [configuration](configuration.md).

Where two figures are given, sources disagree: past the lower is a warning, and past the higher an error. A limit with
no source is not enforced. Where a source says only KB, it is taken as 1,024 bytes. No limit was tried against a cloud.
";

fn limit(limit: Option<SizeLimit>) -> String {
    let Some(SizeLimit { max, warn_above, unit }) = limit else { return "none".to_owned() };
    let unit = match unit {
        Unit::Written => "bytes as written",
        Unit::Decoded => "bytes decoded",
        Unit::Base64 => "base64 characters",
    };
    format!("{}{} {unit}", warn_above.map(|lower| format!("{} or ", grouped(lower))).unwrap_or_default(), grouped(max))
}

fn takes(sink: &Sink) -> String {
    let key_types: Vec<String> = sink.key_types.iter().map(|kind| format!("{kind:?}").to_uppercase()).collect();
    match (sink.kind, sink.encoding, sink.certificate_form) {
        (Kind::SshKey, ..) if key_types.is_empty() => "public key",
        (Kind::SshKey, ..) => return format!("public key: {}", key_types.join(", ")),
        (Kind::Total, ..) => "all entries together",
        (Kind::HarvesterKeys, ..) => "names of key pairs",
        (Kind::Certificate, _, CertificateForm::Pem) => "certificate in PEM",
        (Kind::Certificate, _, CertificateForm::PemKey) => "private key in PEM",
        (Kind::Certificate, _, CertificateForm::Base64Pem) => "base64 of PEM",
        (Kind::Certificate, ..) | (_, Encoding::Base64, _) => "base64",
        (_, Encoding::Text, _) => "text",
        (_, Encoding::Auto, _) => "text or base64",
    }
    .to_owned()
}

fn code<T: ToString>(names: impl IntoIterator<Item = T>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.to_string())).collect::<Vec<_>>().join(", ")
}

fn page(catalog: &Catalog) -> String {
    let mut page = INTRODUCTION.to_owned();
    type Belongs = fn(&Sink) -> bool;
    let sections: [(&str, Belongs); 3] = [
        ("Resources and providers", |sink| sink.modules.is_empty() && sink.kinds.is_empty()),
        ("Registry modules that are not downloaded", |sink| !sink.modules.is_empty()),
        ("Crossplane, under spec.forProvider", |sink| !sink.kinds.is_empty()),
    ];
    for (title, belongs) in sections {
        _ = writeln!(
            page,
            "\n## {title}\n\n| Name | In | Attributes | Takes | Limit | Source |\n|---|---|---|---|---|---|"
        );
        for sink in catalog.sinks.iter().filter(|sink| belongs(sink)) {
            let providers = sink.providers.iter().map(|name| format!("provider \"{name}\""));
            let places = code(
                [&sink.resources, &sink.modules, &sink.kinds, &sink.api_groups]
                    .into_iter()
                    .flatten()
                    .cloned()
                    .chain(providers),
            );
            let versions = sink.versions.as_ref().map(|range| format!(" ({})", range.0)).unwrap_or_default();
            let key = sink.json_key.as_ref().map(|key| format!(", JSON key `{key}`")).unwrap_or_default();
            _ = writeln!(
                page,
                "| {} | {places}{versions} | {}{key} | {} | {} | {} |",
                sink.name,
                code(&sink.attributes),
                takes(sink),
                limit(sink.limit),
                sink.source
            );
        }
    }
    page += "\n## Consumers\n\n";
    page += "These decide what the payload of the resource that they refer to must be.\n\n";
    page += "| Resource | Through | Refers to | Source |\n|---|---|---|---|\n";
    for consumer in &catalog.consumers {
        _ = writeln!(
            page,
            "| {} | {} | {} | {} |",
            code(&consumer.resources),
            code(&consumer.references),
            code(&consumer.of),
            consumer.source
        );
    }
    page
}

#[test]
fn the_page_of_sinks_is_current_and_each_has_a_source() {
    let (catalog, path) = (Catalog::built_in(), repository().join("docs/sinks.md"));
    assert!(catalog.sinks.iter().all(|sink| !sink.source.is_empty() && sink.platform.is_some()));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, page(catalog)).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page(catalog), "run `UPDATE_SNAPSHOTS=1 cargo test`");
}
