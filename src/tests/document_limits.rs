//! Every limit on a document at its boundary.

use std::fmt::Write;

use super::{in_session, module};
use crate::catalog::{AttributePath, Catalog, DocumentSyntax, Sink};
use crate::config::Settings;
use crate::finding::Severity::{self, Error, Warning};

/// The sizes past which each sink gives a warning or an error, taken by hand from its source.
const BOUNDARIES: &[(&str, &[(u64, Severity)])] = &[
    ("iam_managed_policy", &[(6_144, Error)]),
    ("iam_role_policy", &[(10_240, Error)]),
    ("iam_role_inline_policy", &[(10_240, Error)]),
    ("iam_group_policy", &[(5_120, Error)]),
    ("iam_user_policy", &[(2_048, Error)]),
    ("iam_trust_policy", &[(2_048, Warning), (8_192, Error)]),
    (
        "permission_set_policy",
        &[(10_240, Warning), (32_768, Error)],
    ),
    ("service_control_policy", &[(10_240, Error)]),
    ("resource_control_policy", &[(5_120, Error)]),
    ("management_policy", &[(10_000, Error)]),
    ("ai_opt_out_policy", &[(2_500, Error)]),
    ("s3_bucket_policy", &[(20_480, Warning)]),
    ("kms_key_policy", &[(32_768, Warning), (131_072, Error)]),
    ("sqs_queue_policy", &[(8_192, Warning)]),
    ("ecr_repository_policy", &[(10_240, Error)]),
    ("secret_policy", &[(20_480, Error)]),
    ("logs_resource_policy", &[(51_200, Error)]),
    ("lambda_variables", &[(4_096, Error)]),
    ("ssm_parameter", &[(8_192, Error)]),
    ("ssm_parameter_standard", &[(4_096, Error)]),
    (
        "ssm_parameter_default_tier",
        &[(4_096, Warning), (8_192, Error)],
    ),
    ("ssm_document", &[(65_536, Error)]),
    ("ssm_document_json", &[(65_536, Error)]),
    ("ssm_document_yaml", &[(65_536, Error)]),
    ("event_pattern", &[(2_048, Warning), (4_096, Error)]),
    ("event_target_input", &[(8_192, Error)]),
    ("event_target_template", &[(8_192, Error)]),
    ("route53_txt_record", &[(255, Error)]),
    ("state_machine", &[(1_048_576, Error)]),
    ("cloudformation_template", &[(51_200, Error)]),
    ("cloudfront_function", &[(10_240, Error)]),
];

/// An expression of `size` characters, none of them white space.
fn expression(sink: &Sink, size: u64) -> String {
    let digits = |count: u64| format!("format(\"%0{count}d\", 0)");
    let object = format!("{{ Id = {} }}", digits(size - r#"{"Id":""}"#.len() as u64));
    match sink.as_document().unwrap().syntax {
        DocumentSyntax::Text => digits(size),
        DocumentSyntax::Map => object,
        _ => format!("jsonencode({object})"),
    }
}

fn configuration(sink: &Sink, path: &AttributePath, size: u64) -> String {
    let mut value = expression(sink, size);
    if path.member.is_some() {
        value = format!("[{value}]");
    }
    let (last, outer) = path.names.split_last().unwrap();
    let mut body = format!("{last} = {value}\n");
    for (name, values) in &sink.at.only_if {
        _ = writeln!(body, "{name} = \"{}\"", values[0]);
    }
    for name in outer.iter().rev() {
        body = format!("{name} {{\n{body}}}\n");
    }
    format!(
        "resource \"{}\" \"this\" {{\n{body}}}\n",
        sink.at.resources[0]
    )
}

fn verdict(sink: &Sink, path: &AttributePath, size: u64) -> Option<Severity> {
    let mut settings = Settings::default();
    *settings.catalog_mut() = Catalog::of_only(sink);
    let folder = module(&configuration(sink, path, size));
    let analysis = in_session(folder.path(), &settings, |session| session.scan());
    assert_eq!(analysis.problems, []);
    let mut findings = analysis.findings.iter();
    let finding = findings.find(|finding| finding.rule.name == "payload_too_large")?;
    Some(finding.severity)
}

#[test]
fn each_limit_accepts_its_largest_document_and_refuses_one_character_more() {
    for sink in Catalog::built_in().sinks() {
        if sink.as_document().is_none() || sink.limit.is_none() || sink.at.resources.is_empty() {
            continue;
        }
        let Some((_, boundaries)) = BOUNDARIES.iter().find(|(name, _)| *name == sink.name) else {
            panic!("{} is not listed", sink.name)
        };
        for path in &sink.at.attributes {
            let mut below = None;
            for &(size, above) in *boundaries {
                let verdicts = [size, size + 1].map(|size| verdict(sink, path, size));
                assert_eq!(verdicts, [below, Some(above)], "{} {path}", sink.name);
                below = Some(above);
            }
        }
    }
}
