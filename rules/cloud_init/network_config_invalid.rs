//! Network configuration does not parse, or does not fit its version.

use std::rc::Rc;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{
    Node, NodeType, Reading, Schema, Violation, ViolationKind, YamlDialect, from_notation,
    read_yaml,
};
use crate::finding::Severity;
use crate::payload::BootPayload;
use crate::tables;

const DEVICE_KINDS: [&str; 4] = ["ethernets", "bonds", "bridges", "vlans"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NetworkFacts {
    #[serde(deserialize_with = "from_notation")]
    version_1: Schema,
    #[serde(deserialize_with = "from_notation")]
    version_2: Schema,
    #[serde(deserialize_with = "from_notation")]
    device: Schema,
}

static FACTS: LazyLock<NetworkFacts> =
    LazyLock::new(|| tables::built_in(include_str!("../data/schemas/network_config.hcl")));

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let (Some(text), true) = (payload.layers.text(), payload.sink.is_network_config) else {
        return Vec::new();
    };
    let document = Rc::new(context.document(text));
    let reading = read_yaml(&document, YamlDialect::PyYaml);
    if let Reading::Invalid(error) = &reading {
        let fact = format!(
            "{} is not valid YAML ({}), so the network is not set up from it",
            context.name, error.problem
        );
        let diagnosis = Diagnosis::new(fact, "Correct the indentation or the quotes on this line");
        return vec![diagnosis.in_document(&document, document.rest_of_line(error.at))];
    }
    let Some(root) = reading.root().filter(|root| root.ty == NodeType::Map) else {
        return Vec::new();
    };
    let config = root.get("network").unwrap_or(root);
    let is_disabled = config.get("config").is_some_and(|it| it.text().is_some());
    if config.ty != NodeType::Map || config.is_empty() || is_disabled {
        return Vec::new();
    }
    let fault = |node: &Node, problem: &str, remedy: &str| {
        vec![
            Diagnosis::new(format!("{} {problem}", context.name), remedy)
                .at(node.first_line_span()),
        ]
    };
    let has_devices = DEVICE_KINDS.iter().any(|kind| config.get(kind).is_some());
    let has_list = config.get("config").is_some();
    let Some(version) = config.get("version") else {
        if config.is_open || root.is_open || !(has_devices || has_list) {
            return Vec::new();
        }
        let remedy = if has_list {
            "Add `version: 1` beside `config`"
        } else {
            "Add `version: 2` beside the devices"
        };
        return fault(
            config,
            "has no `version`, so cloud-init cannot read it",
            remedy,
        );
    };
    match (version.ty, version.known_text()) {
        (NodeType::Unknown, _) | (_, None) => Vec::new(),
        (NodeType::Number, Some("1")) if has_devices && !has_list => fault(
            version,
            "says version 1, and has the layout of version 2",
            "Write `version: 2`",
        ),
        (NodeType::Number, Some("2")) if has_list => fault(
            version,
            "says version 2, and has the `config` list of version 1",
            "Write `version: 1`",
        ),
        (NodeType::Number, Some("1")) => {
            violations(context, &FACTS.version_1, config, "the configuration")
        }
        (NodeType::Number, Some("2")) => version_2(context, config),
        _ => fault(
            version,
            "has a `version` that cloud-init does not know",
            "Write the number 1 or 2, with no quotes",
        ),
    }
}

fn version_2(context: &RuleContext, config: &Node) -> Vec<Diagnosis> {
    let mut found = violations(context, &FACTS.version_2, config, "the configuration");
    let kinds = DEVICE_KINDS.iter().filter_map(|kind| config.get(kind));
    for entry in kinds.flat_map(Node::entries) {
        if entry.key.text() == Some("renderer") {
            continue;
        }
        found.extend(violations(
            context,
            &FACTS.device,
            &entry.value,
            &entry.key.quote("a device"),
        ));
        for address in entry.value.items_of("addresses") {
            if address
                .known_text()
                .is_some_and(|text| text.parse::<std::net::IpAddr>().is_ok())
            {
                let fact = format!(
                    "in {}, an address has no prefix length, which netplan refuses",
                    context.name
                );
                let diagnosis =
                    Diagnosis::new(fact, "Add it, as in 192.0.2.10/24").at(address.span());
                found.push(diagnosis.at_most(Severity::Warning));
            }
        }
    }
    found
}

fn violations(context: &RuleContext, schema: &Schema, node: &Node, name: &str) -> Vec<Diagnosis> {
    let diagnose = |Violation { kind, node, name }: &Violation| {
        let (problem, remedy) = match kind {
            ViolationKind::WrongType { wanted } => {
                let needed = NodeType::any_of(wanted);
                let is_number = node.ty == NodeType::Number && wanted.contains(&NodeType::String);
                let remedy = if is_number { "Put it in quotes".to_owned() } else { format!("Make it {needed}") };
                (format!("{name} is {}, and cloud-init needs {needed}", node.ty.described()), remedy)
            }
            ViolationKind::MissingKey(key) => (format!("{name} has no `{key}`"), "Add one, or correct the indentation".to_owned()),
            ViolationKind::WrongValue { wanted } => (format!("{name} is {}", node.quote("another value")), format!("Make it {wanted}")),
            ViolationKind::MisspeltKey { meant } => (format!("{} is not a key of network configuration", node.quote("a key")), format!("Rename it to `{meant}`")),
            ViolationKind::RefusedKey { .. } | ViolationKind::ReservedKey => (
                format!("{} is not a kind of device", node.quote("a key")),
                "Put each device under ethernets, bonds, bridges or vlans, and its settings under the device".to_owned(),
            ),
        };
        let diagnosis = Diagnosis::new(format!("in {}, {problem}", context.name), remedy)
            .at(node.first_line_span());
        let is_guess = matches!(kind, ViolationKind::MisspeltKey { .. });
        if is_guess {
            diagnosis.at_most(Severity::Warning)
        } else {
            diagnosis
        }
    };
    schema.violations(node, name).iter().map(diagnose).collect()
}
