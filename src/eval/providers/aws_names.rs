//! What is known of the identifiers that AWS gives its resources.

use crate::eval::Instance;
use crate::syntax::prescan::Section;
use crate::value::Material;

/// The attributes that are mistaken for an ARN, by resource type. Each is described under "Attribute
/// Reference" on the resource's page in the provider's documentation.
const NAMES: [(&str, &[&str]); 9] = [
    (
        "aws_s3_bucket",
        &[
            "id",
            "bucket",
            "bucket_domain_name",
            "bucket_regional_domain_name",
        ],
    ),
    ("aws_iam_role", &["id", "name"]),
    ("aws_iam_user", &["id", "name"]),
    ("aws_sqs_queue", &["id", "url", "name"]),
    ("aws_dynamodb_table", &["id", "name"]),
    ("aws_kms_key", &["id", "key_id"]),
    ("aws_lambda_function", &["id"]),
    ("aws_cloudwatch_log_group", &["id", "name"]),
    ("aws_ecr_repository", &["id", "repository_url"]),
];

/// What the computed attribute `name` of a resource or a data source holds.
pub(super) fn material(instance: &Instance, name: &str) -> Option<Material> {
    let kind = instance.definition.block.label(0);
    if !kind.starts_with("aws_") {
        return None;
    }
    // Two data sources may read one bucket, and two resources never make one.
    let is_managed = instance.section == Section::Resource;
    let bucket = (is_managed && kind == "aws_s3_bucket").then(|| instance.definition.header());
    if name == "arn" {
        return Some(Material::Arn { bucket });
    }
    let (_, names) = NAMES.iter().find(|(listed, _)| *listed == kind)?;
    (is_managed && names.contains(&name)).then_some(Material::AwsName { bucket })
}
