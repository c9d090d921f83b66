//! The resources that a policy names.
//!
//! <https://docs.aws.amazon.com/IAM/latest/UserGuide/reference-arns.html>

use super::policy::PolicyChecker;
use super::related::PolicyBucket;
use super::{Complaint, FILL_IT_IN, has_unfilled_name, unfilled_template};
use crate::catalog::PolicyUse;
use crate::document::{Node, has_hole, is_hole};
use crate::finding::Severity;
use crate::value::Material;

pub(super) fn check_resource<'d>(checker: &mut PolicyChecker<'_, 'd>, node: &'d Node) {
    let complaint = if checker.usage == PolicyUse::Bucket {
        let bucket = checker.related.bucket.as_deref();
        malformed_arn(node, checker.service).or_else(|| outside_bucket(node, bucket))
    } else if checker.is_identity() {
        let never_matches =
            || Some(arn_inside_arn(node, "so it matches no bucket")?.at_most(Severity::Warning));
        malformed_arn(node, checker.service)
            .or_else(|| refused_by_iam(node))
            .or_else(never_matches)
            .or_else(|| unfilled_template("resource", node))
    } else {
        None
    };
    checker
        .found
        .extend(complaint.map(|complaint| complaint.placeholder_if(true)));
}

/// What is known of the hole at an offset in a string.
pub(super) fn material_at(node: &Node, offset: usize) -> Option<Material> {
    if !node.text()?.get(offset..)?.starts_with(is_hole) {
        return None;
    }
    node.hole_at(offset)?.material
}

/// Whether some filling of its holes makes a string start with `arn:`.
pub(super) fn may_be_arn(node: &Node) -> bool {
    let text = node.text().unwrap_or_default();
    match text.split_once(is_hole) {
        Some(("", _)) => !matches!(material_at(node, 0), Some(Material::AwsName { .. })),
        Some((start, _)) => start.starts_with("arn:") || "arn:".starts_with(start),
        None => text.starts_with("arn:"),
    }
}

/// The partition, service, region, account and resource, as far as no hole or variable comes first.
pub(super) fn known_fields(text: &str) -> Vec<&str> {
    let Some(rest) = text.strip_prefix("arn:") else {
        return Vec::new();
    };
    let is_known = |field: &&str| !has_hole(field) && !field.contains("${");
    let mut fields: Vec<&str> = rest.splitn(5, ':').collect();
    // A partition is often unknown, and never holds a colon.
    let known = fields.iter().skip(1).copied().take_while(is_known).count();
    fields.truncate(1 + known);
    fields
}

fn malformed_arn<'d>(node: &'d Node, service: &str) -> Option<Complaint<'d>> {
    let text = node.text()?;
    let may_be_star = text.chars().all(|c| c == '*' || is_hole(c))
        && text.contains('*')
        && material_at(node, 0).is_none();
    let is_variable = text.starts_with("${") && !has_unfilled_name(text);
    let resource = || {
        if text.is_empty() {
            "an empty resource".to_owned()
        } else {
            node.quote("a resource")
        }
    };
    if !may_be_star && !is_variable && !may_be_arn(node) {
        let remedy = if has_unfilled_name(text) {
            FILL_IT_IN
        } else if text.is_empty() {
            "Leave it out, as with compact()"
        } else {
            "Give the resource's `arn`, and not its name or id"
        };
        let problem = format!(
            "{} is neither an ARN nor \"*\", so {service} refuses it",
            resource()
        );
        return Some(Complaint::new(node, problem, remedy));
    }
    if text.starts_with("arn:")
        && material_at(node, "arn:".len())
            .is_some_and(|material| matches!(material, Material::Arn { .. }))
    {
        return Some(Complaint::new(
            node,
            format!("`arn:` stands before a whole ARN, so {service} refuses it"),
            "Remove it",
        ));
    }
    let partition = *known_fields(text).first()?;
    if partition.starts_with("aws") || partition.contains('*') || has_hole(partition) {
        return None;
    }
    let remedy = if has_unfilled_name(partition) {
        FILL_IT_IN
    } else {
        "Start it with `arn:aws:`"
    };
    let problem = format!(
        "{} has no partition after `arn:`, so {service} refuses it",
        resource()
    );
    Some(Complaint::new(node, problem, remedy))
}

fn refused_by_iam(node: &Node) -> Option<Complaint<'_>> {
    let (problem, remedy) = match known_fields(node.text()?)[..] {
        [_, service, _, ..] if service.contains('*') => (
            "has a wildcard in its service",
            "Name each service in an ARN of its own",
        ),
        [_, "iam", region, ..] if !region.is_empty() && region != "*" => (
            "has a region in an ARN of IAM",
            "Leave the region empty, as in `arn:aws:iam::ACCOUNT:`",
        ),
        // Access points, jobs and the like do have a region and an account.
        [_, "s3", region, "", _] if !region.is_empty() && region != "*" => (
            "has a region in the ARN of a bucket",
            "Write it as `arn:aws:s3:::BUCKET`",
        ),
        _ => return None,
    };
    let problem = format!("{} {problem}, so IAM refuses it", node.quote("a resource"));
    Some(Complaint::new(node, problem, remedy))
}

/// The offset of the bucket's name in an ARN of the form `arn:PARTITION:s3:::`.
fn bucket_offset(text: &str) -> Option<usize> {
    let (_, rest) = text.strip_prefix("arn:")?.split_once(':')?;
    let name = rest.strip_prefix("s3:::")?;
    Some(text.len() - name.len())
}

fn arn_inside_arn<'d>(node: &'d Node, consequence: &str) -> Option<Complaint<'d>> {
    let text = node.text()?;
    let start = bucket_offset(text)?;
    if !text[start..].starts_with("arn:")
        && !matches!(material_at(node, start), Some(Material::Arn { .. }))
    {
        return None;
    }
    let problem =
        format!("a resource has a whole ARN in place of the bucket's name, {consequence}");
    Some(Complaint::new(
        node,
        problem,
        "Remove the `arn:aws:s3:::` before it",
    ))
}

/// S3 takes only the policy's own bucket, and objects in it.
fn outside_bucket<'d>(node: &'d Node, bucket: Option<&PolicyBucket>) -> Option<Complaint<'d>> {
    if let Some(complaint) = arn_inside_arn(node, "so S3 refuses it") {
        return Some(complaint);
    }
    let text = node.text()?;
    if text != "*" && !names_other_bucket(node, bucket?) {
        return None;
    }
    let remedy = if has_unfilled_name(text) {
        FILL_IT_IN
    } else {
        "Name this bucket's `arn`, and the same with `/*` for its objects"
    };
    let problem = format!(
        "{} is not in the bucket that the policy is for, so S3 refuses it",
        node.quote("a resource")
    );
    Some(Complaint::new(node, problem, remedy))
}

fn names_other_bucket(node: &Node, bucket: &PolicyBucket) -> bool {
    let text = node.text().unwrap_or_default();
    let start = bucket_offset(text);
    let block_of = |material| match material {
        Some(Material::Arn { bucket } | Material::AwsName { bucket }) => bucket,
        _ => None,
    };
    let own = block_of(bucket.given.as_hole().and_then(|hole| hole.material));
    if let (Some(own), Some(named)) = (own, block_of(material_at(node, start.unwrap_or(0)))) {
        return own != named;
    }
    let (Some(start), Some(own)) = (start, bucket.name.as_str()) else {
        return false;
    };
    let named = text[start..].split('/').next().unwrap_or_default();
    !has_hole(named) && !named.contains(['*', '?', ':']) && named != own
}
