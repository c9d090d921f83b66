//! Every limit in the catalogue at its boundary.

use std::fmt::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{in_session, module};
use crate::catalog::{AttributePath, Catalog, Encoding, MemberSelector, Sink};
use crate::config::Settings;
use crate::finding::Severity;

/// The largest value that each sink accepts, in bytes before any base64, worked out by hand from
/// its source.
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
    (
        12_288,
        &["sagemaker_lifecycle", "sagemaker_studio_lifecycle"],
    ),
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
            "module_cloudposse_base64",
            "module_cloudposse_group",
            "module_cloudposse_instance",
            "module_autoscaling_base64",
            "module_autoscaling_configuration",
            "module_eks_node_group",
            "module_eks",
            "module_eks_defaults",
        ],
    ),
    (24_000, &["oci_user_data", "oci_pool_user_data"]),
    (24_573, &["exoscale_instance"]),
    (32_000, &["oci_metadata_total"]),
    (
        32_768,
        &[
            "acm_certificate",
            "hetzner_server",
            "huawei_user_data",
            "alibaba_instance",
            "alibaba_launch_template",
        ],
    ),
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
    (
        196_608,
        &["azure_custom_script", "azure_scale_set_custom_script"],
    ),
    (
        262_144,
        &[
            "gce_metadata",
            "gce_user_data",
            "gce_script",
            "gce_windows_script",
            "gce_batch_script",
            "gce_ssh_keys",
            "gce_metadata_item",
            "gce_ssh_keys_item",
            "gce_script_item",
            "gce_service_metadata",
            "gce_service_script",
            "gce_service_ssh_keys",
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
    (
        524_287,
        &[
            "gce_metadata_total",
            "gke_metadata_total",
            "yandex_metadata_total",
            "module_gce_metadata_total",
        ],
    ),
    (
        1_048_576,
        &[
            "harvester_secret",
            "harvester_secret_base64",
            "harvester_secret_network",
            "harvester_secret_network_base64",
        ],
    ),
    (2_097_152, &["acm_chain"]),
];
const LARGEST_WITHOUT_WARNING: &[(u64, &[&str])] = &[
    (12_288, &["tencent_user_data", "tencent_user_data_raw"]),
    (16_384, &["linode_user_data"]),
    (32_768, &["gke_metadata"]),
];

fn listed_size(table: &[(u64, &[&str])], sink: &Sink) -> Option<u64> {
    let (bytes, _) = table
        .iter()
        .find(|(_, names)| names.contains(&sink.name.as_str()))?;
    Some(*bytes)
}

/// An expression that is `bytes` long to a sink, before any base64.
fn expression(sink: &Sink, bytes: u64) -> String {
    let text = |bytes: u64| format!("format(\"#%{}s\", \"\")", bytes - 1);
    if sink.is_total() {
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
    let value = match (&sink.at.json_key, &path.member) {
        (Some(key), _) => format!("jsonencode({{ {key} = {value} }})"),
        (None, Some(MemberSelector::Named(key))) => format!("{{ \"{key}\" = {value} }}"),
        (None, Some(MemberSelector::Every)) => format!("{{ any = {value} }}"),
        (None, None) => value.to_owned(),
    };
    let (last, outer) = path.names.split_last().unwrap();
    let mut body = String::new();
    for (name, values) in &sink.at.only_if {
        _ = writeln!(body, "{name} = \"{}\"", values[0]);
    }
    body += &format!("{last} = {value}");
    let equals = if sink.at.resources.is_empty() {
        "="
    } else {
        ""
    };
    for name in outer.iter().rev() {
        body = format!("{} {equals} {{\n{body}\n}}", name.replace('*', "any"));
    }
    body
}

/// A configuration that gives a sink `bytes` of text.
fn configuration(sink: &Sink, path: &AttributePath, bytes: u64) -> String {
    let value = expression(sink, bytes);
    if let Some(kind) = sink.at.resources.first() {
        return format!(
            "resource \"{kind}\" \"this\" {{\n{}\n}}\n",
            body(sink, path, &value)
        );
    }
    if let Some(source) = sink.at.modules.first() {
        let fits = |version: &&str| {
            sink.at
                .module_versions
                .as_ref()
                .is_none_or(|range| range.contain(&version.parse().unwrap()))
        };
        let version = ["4.0.0", "21.0.0", "20.0.0"]
            .into_iter()
            .find(fits)
            .unwrap();
        let body = body(sink, path, &value);
        return format!(
            "module \"this\" {{\nsource = \"{source}\"\nversion = \"{version}\"\n{body}\n}}\n"
        );
    }
    let group = &sink.at.api_groups[0];
    let kind = &sink.at.object_kinds[0];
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
    *settings.catalog_mut() = Catalog::of_only(sink);
    let analysis = in_session(
        module(&configuration(sink, path, bytes)).path(),
        &settings,
        |session| session.scan(),
    );
    assert_eq!(analysis.problems, []);
    analysis
        .findings
        .iter()
        .find(|finding| finding.rule.name == "payload_too_large")
        .map(|finding| finding.severity)
}

#[test]
fn each_limit_accepts_its_largest_value_and_refuses_one_byte_more() {
    for sink in Catalog::built_in()
        .sinks()
        .iter()
        .filter(|sink| sink.limit.is_some() && !sink.at.is_modelled && sink.as_document().is_none())
    {
        let Some(largest) = listed_size(LARGEST, sink) else {
            panic!("{} is not listed", sink.name)
        };
        let quiet = listed_size(LARGEST_WITHOUT_WARNING, sink);
        for path in &sink.at.attributes {
            let at = |bytes| verdict(sink, path, bytes);
            assert_eq!(
                [at(largest), at(largest + 1)],
                [quiet.map(|_| Severity::Warning), Some(Severity::Error)],
                "{} {path}",
                sink.name
            );
            if let Some(quiet) = quiet {
                assert_eq!(
                    [at(quiet), at(quiet + 1)],
                    [None, Some(Severity::Warning)],
                    "{} {path}",
                    sink.name
                );
            }
        }
    }
}

#[test]
fn base64_in_an_attribute_that_is_measured_as_written_holds_less() {
    let sink = Catalog::built_in()
        .sinks()
        .iter()
        .find(|sink| sink.name == "ec2_launch_configuration")
        .unwrap();
    let is_refused = |bytes: usize| {
        let text = format!(
            "resource \"{}\" \"this\" {{ user_data = \"{}\" }}",
            sink.at.resources[0],
            BASE64_STANDARD.encode("#".repeat(bytes))
        );
        in_session(module(&text).path(), &Settings::default(), |session| {
            session.scan()
        })
        .findings
        .iter()
        .any(|finding| finding.severity == Severity::Error)
    };
    assert_eq!([12_288, 12_289].map(is_refused), [false, true]);
}
