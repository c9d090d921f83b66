//! A service refuses the structure of a document that is not a policy.

use crate::catalog::Grammar;
use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Conformance, Node, NodeType, Violation, ViolationKind};
use crate::finding::Severity;
use crate::payload::ApiDocument;
use crate::platforms::documents::{Complaint, grammar_complaints};
use crate::wording::listed;

pub const CHECKS: &[Check] = &[
    Check::Document(structure),
    Check::Document(nested_parameter),
];

fn structure(context: &RuleContext, document: &ApiDocument) -> Vec<Diagnosis> {
    let mut complaints = Vec::new();
    if let (Some(schema), Some(root)) = (&document.sink.schema, document.root())
        && let Conformance::Invalid(violations) = schema.check(root, "the document")
    {
        let service = context.sink.platform();
        complaints.extend(
            violations
                .iter()
                .map(|violation| complaint(violation, root, service)),
        );
    }
    complaints.extend(grammar_complaints(
        document,
        &context.related.platform.document,
    ));
    Diagnosis::of_complaints(context, &complaints)
}

fn complaint<'d>(
    Violation { kind, node, name }: &Violation<'d>,
    root: &Node,
    service: &str,
) -> Complaint<'d> {
    let key = || node.quote("a key");
    match kind {
        ViolationKind::WrongType { wanted } => {
            let types: Vec<&str> = wanted.iter().map(|ty| ty.described()).collect();
            let problem = format!(
                "{name} is {}, and {service} needs {}",
                node.declared_type().described(),
                types.join(" or ")
            );
            let complaint = Complaint::new(
                node,
                problem,
                type_remedy(node, wanted, std::ptr::eq(*node, root)),
            );
            complaint.placeholder_if(node.is_empty())
        }
        ViolationKind::WrongValue { wanted } => {
            let problem = format!(
                "{name} is {}, which {service} refuses",
                node.quote("another value")
            );
            Complaint::new(node, problem, format!("Make it {wanted}"))
                .placeholder_if(node.is_empty())
        }
        ViolationKind::MissingKey(key) => {
            let problem = format!("{name} has no `{key}`, which {service} needs");
            let is_null = node.get_in_any_case(key).is_some();
            Complaint::new(node, problem, "Add it").placeholder_if(is_null || node.is_empty())
        }
        ViolationKind::RefusedKey { allowed } => {
            let problem = format!("{} is not a key that {service} takes in {name}", key());
            Complaint::new(node, problem, format!("Use only {}", listed(allowed, 9)))
        }
        ViolationKind::ReservedKey => {
            let problem = format!(
                "{} is a key that {service} sets itself, and refuses from others",
                key()
            );
            Complaint::new(node, problem, "Remove it, or give it another name")
        }
        ViolationKind::MisspeltKey { meant } => {
            let problem = format!(
                "{} is not a key that {service} reads, so it has no effect",
                key()
            );
            Complaint::new(node, problem, format!("Rename it to `{meant}`"))
                .at_most(Severity::Warning)
        }
    }
}

fn type_remedy(node: &Node, wanted: &[NodeType], is_root: bool) -> String {
    let remedy = match (node.declared_type(), wanted) {
        (NodeType::String, [NodeType::List | NodeType::Map])
            if node
                .text()
                .is_some_and(|text| text.trim_start().starts_with(['[', '{'])) =>
        {
            "It is encoded twice: remove one jsonencode(), or pass it to jsondecode()"
        }
        (NodeType::Map, [NodeType::List]) if !is_root && node.get_in_any_case("name").is_none() => {
            "Give a list of objects, as with `[for name, value in ... : { name = name, value = value }]` for variables"
        }
        (NodeType::List, _) if wanted.contains(&NodeType::Map) => {
            "Remove the brackets round it, or use flatten()"
        }
        (_, [NodeType::List]) => "Put it in brackets",
        (NodeType::Number | NodeType::Bool, [NodeType::String]) => {
            "Put it in quotes, or wrap it in tostring()"
        }
        (NodeType::String, [NodeType::Number]) => "Remove the quotes, or wrap it in tonumber()",
        (NodeType::String, [NodeType::Bool]) => "Remove the quotes, or wrap it in tobool()",
        (_, [NodeType::String]) => "Wrap it in jsonencode() or join()",
        (_, [first, ..]) => return format!("Make it {}", first.described()),
        (_, []) => "Correct it",
    };
    remedy.to_owned()
}

/// Parameter Store takes `{{...}}` for a reference to another parameter (botocore, `PutParameter`).
fn nested_parameter(context: &RuleContext, parameter: &ApiDocument) -> Vec<Diagnosis> {
    let text = &parameter.document.text;
    if parameter.sink.grammar != Some(Grammar::ParameterValue) {
        return Vec::new();
    }
    let Some(start) = text
        .find("{{")
        .filter(|start| text[*start..].contains("}}"))
    else {
        return Vec::new();
    };
    let fact = format!(
        "{} holds `{{{{...}}}}`, which Parameter Store refuses in a value",
        context.name
    );
    let diagnosis = Diagnosis::new(
        fact,
        "Store it through base64encode(), and decode it where it is read",
    );
    vec![
        diagnosis
            .in_document(&parameter.document, start..start + 2)
            .at_most(Severity::Warning),
    ]
}
