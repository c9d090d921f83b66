//! nodeadm, which joins a node of Amazon Linux 2023 to its EKS cluster.
//!
//! The facts are from `nodeadm/internal` of awslabs/amazon-eks-ami at 81fec2e8:
//! `configprovider/mime.go`, `api/bridge/decode.go` and `api/validation.go`.

use std::sync::LazyLock;

use super::violations::{DocumentReader, key_of};
use crate::check::{Diagnosis, RuleContext};
use crate::document::{Node, NodeType, Reading, Schema, is_hole, toml_error};
use crate::finding::Severity;
use crate::payload::{BootPayload, Content, Format, MimeFault, Part};
use crate::tables;
use crate::value::decode_base64;
use crate::wording::listed;

static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| tables::built_in(include_str!("../../rules/data/schemas/node_config.hcl")));

const NEVER_JOINS: &str = "the node never joins its cluster";
const SECTIONS: [&str; 5] = [
    "cluster",
    "kubelet",
    "containerd",
    "instance",
    "featureGates",
];
const CLUSTER_DETAILS: [&str; 4] = ["name", "apiServerEndpoint", "certificateAuthority", "cidr"];

fn node_configs(content: &Content) -> impl Iterator<Item = &Part> {
    let parts = content.parts().iter();
    parts.filter(|part| part.format == Format::NodeConfig)
}

/// Go's reader of MIME is stricter than Python's.
pub(super) fn invalid_syntax(
    context: &RuleContext,
    payload: &BootPayload,
    content: &Content,
) -> Option<Diagnosis> {
    let archive = content
        .archive
        .as_ref()
        .filter(|archive| archive.is_multipart)?;
    node_configs(content).next()?;
    let document = &content.whole.document;
    let (problem, remedy, line) = match (archive.unseparated_body, archive.fault) {
        (Some(body), _) => (
            "no empty line ends the headers of a part",
            "Add one",
            document.line(body),
        ),
        (None, Some(MimeFault::NeverClosed)) if payload.receiver.mime_reader.is_none() => (
            "it has no closing boundary",
            "End it with the boundary between two pairs of dashes",
            document.line(0),
        ),
        _ => return None,
    };
    let fact = format!(
        "{} is not valid MIME for nodeadm ({problem}), so {NEVER_JOINS}",
        context.name
    );
    Some(Diagnosis::new(fact, remedy).in_document(document, line))
}

pub(super) fn refused(
    context: &RuleContext,
    payload: &BootPayload,
    content: &Content,
) -> Vec<Diagnosis> {
    let mut found = Vec::from_iter(mistyped_part(context, content));
    if node_configs(content).next().is_none() {
        return found;
    }
    let subject = format!("the NodeConfig in {}", context.name);
    let reader = DocumentReader {
        subject: &subject,
        agent: "nodeadm",
        outcome: NEVER_JOINS,
    };
    for part in node_configs(content) {
        if part.document.text.trim().is_empty() {
            let fact = format!(
                "{} has an empty part for a NodeConfig, so {NEVER_JOINS}",
                context.name
            );
            found.push(Diagnosis::new(
                fact,
                "Leave the part out, or put an empty line after its headers",
            ));
        }
        // A scalar may be the base64 that nodeadm decodes.
        if let Some(root) = part
            .as_yaml()
            .root()
            .filter(|root| root.ty == NodeType::Map)
        {
            found.extend(reader.check(&SCHEMA, root, "the document"));
            found.extend(misplaced_keys(&reader, root));
            found.extend(
                root.get("spec")
                    .into_iter()
                    .flat_map(|spec| unreadable_values(&reader, spec)),
            );
        }
    }
    let has_own_image = context
        .machine()
        .family()
        .is_some_and(|family| family.has_nodeadm)
        && !payload.receiver.is_service;
    if found.is_empty() && (payload.receiver.needs_node_config || has_own_image) {
        let incomplete = missing_details(&reader, content);
        found.extend(incomplete.map(|diagnosis| diagnosis.on_machine(context.machine())));
    }
    found
}

fn mistyped_part(context: &RuleContext, content: &Content) -> Option<Diagnosis> {
    let archive = content
        .archive
        .as_ref()
        .filter(|archive| archive.is_multipart)?;
    let is_mistyped = |part: &&Part| {
        let text = &part.document.text;
        !matches!(part.format, Format::NodeConfig | Format::Hidden)
            && Format::of(text) == Format::Undeclared
            && Format::of_whole(text) == Format::NodeConfig
    };
    let document = &archive.parts.iter().find(is_mistyped)?.document;
    let fact = format!(
        "{} has a NodeConfig in a part of another type, which nodeadm passes over",
        context.name
    );
    let start = document.text.len() - document.text.trim_start().len();
    let diagnosis = Diagnosis::new(fact, "Give the part the type application/node.eks.aws");
    Some(diagnosis.in_document(document, document.rest_of_line(start)))
}

/// Keys that have slipped one level in or out.
fn misplaced_keys(reader: &DocumentReader, root: &Node) -> Vec<Diagnosis> {
    let spec = root.get("spec");
    let section = |name| spec.and_then(|spec| spec.get(name));
    let mut found = Vec::new();
    let mut look_in = |mapping: Option<&Node>, keys: &[&str], remedy: &str| {
        for key in keys.iter().filter_map(|key| key_of(mapping?, key)) {
            found.push(reader.ignores(key, remedy));
        }
    };
    for mapping in [Some(root), section("cluster"), section("kubelet")] {
        look_in(mapping, &SECTIONS[..4], "Put it directly under `spec`");
    }
    look_in(spec, &CLUSTER_DETAILS, "Put it under `cluster`");
    look_in(spec, &["flags"], "Put it under `kubelet`");
    let config = section("kubelet").and_then(|kubelet| kubelet.get("config"));
    look_in(config, &["flags"], "Put it directly under `kubelet`");
    look_in(
        section("kubelet"),
        &["maxPods", "clusterDNS"],
        "Put it under `config`",
    );
    found
}

fn unreadable_values(reader: &DocumentReader, spec: &Node) -> Vec<Diagnosis> {
    let string = |section, key| {
        spec.get(section)?
            .get(key)
            .filter(|node| node.ty == NodeType::String)
    };
    let mut found = Vec::new();
    if let Some(authority) = string("cluster", "certificateAuthority")
        && let Some(text) = authority.text()
        && (text.contains("-----BEGIN")
            || (!text.contains(is_hole) && decode_base64(text).is_none()))
    {
        let problem = "has a certificateAuthority that is not base64";
        let remedy = "Pass the cluster's certificate_authority[0].data as it is";
        let is_placeholder = !text.contains("-----BEGIN");
        found.push(
            reader
                .refuses(authority, problem, remedy)
                .placeholder_if(is_placeholder),
        );
    }
    if let Some(config) = string("containerd", "config").and_then(Node::content)
        && let Some(error) = toml_error(config)
    {
        let fact = format!(
            "{} has a config for containerd that is not valid TOML ({}), so {NEVER_JOINS}",
            reader.subject, error.problem
        );
        let remedy = "Write each setting as key = value, with strings in quotes";
        found.push(Diagnosis::new(fact, remedy).in_document(config, config.rest_of_line(error.at)));
    }
    found
}

/// nodeadm merges all the parts, and then needs every detail of the cluster.
fn missing_details(reader: &DocumentReader, content: &Content) -> Option<Diagnosis> {
    let may_add_more = |part: &Part| {
        let text = &part.document.text;
        part.format == Format::Hidden
            || (part.format != Format::NodeConfig && text.contains("nodeadm"))
    };
    let mut lines = content.whole.document.text.lines();
    if content.parts().iter().any(may_add_more)
        || lines.any(|line| line.trim_start().starts_with(is_hole))
    {
        return None;
    }
    let mut missing = CLUSTER_DETAILS.to_vec();
    let mut place = None;
    for part in node_configs(content) {
        let Reading::Parsed(tree) = part.as_yaml() else {
            return None;
        };
        let root = tree.root.as_deref().filter(|_| !tree.has_gaps)?;
        let spec = root.get("spec");
        let cluster = spec.and_then(|spec| spec.get("cluster"));
        let is_closed =
            |node: &Node| !node.is_open && matches!(node.ty, NodeType::Map | NodeType::Null);
        if ![Some(root), spec, cluster]
            .into_iter()
            .flatten()
            .all(is_closed)
        {
            return None;
        }
        // An empty value is most often the default of a module, which is there to be replaced.
        missing.retain(|key| cluster.and_then(|cluster| cluster.get(key)).is_none());
        place = spec
            .and_then(|spec| key_of(spec, "cluster"))
            .or(place)
            .or(Some(root));
    }
    let place = place.filter(|_| !missing.is_empty())?;
    let problem = format!("lacks the cluster's {}", listed(&missing, missing.len()));
    // The image may hold a configuration of its own.
    Some(
        reader
            .refuses(place, &problem, "Add that under spec.cluster")
            .at_most(Severity::Warning),
    )
}
