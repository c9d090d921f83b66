//! What `inspect` and `render` show of policies and other documents.

mod common;

use common::{Repo, assert_contains, items};
use serde_json::json;

const POLICIES: &str = r#"
variable "writes" { type = bool }

data "aws_iam_policy_document" "files" {
  statement {
    actions   = ["s3:GetObject"]
    resources = ["*"]
  }
  dynamic "statement" {
    for_each = var.writes ? [1] : []
    content {
      sid       = "Write"
      actions   = ["s3:PutObject"]
      resources = ["${aws_s3_bucket.files.arn}/*"]
    }
  }
}

resource "aws_s3_bucket" "files" {}

resource "aws_iam_role_policy" "files" {
  role   = "worker"
  policy = data.aws_iam_policy_document.files.minified_json
}

resource "aws_iam_role_policy" "other" {
  role   = "worker"
  policy = jsonencode({ Statement = { Effect = "Deny", Action = "*", Resource = "*" } })
}
"#;

#[test]
fn inspect_lists_a_policy_with_its_statements_and_those_that_share_its_limit() {
    let report = Repo::with_main(POLICIES).json(&["inspect"]);
    let policy = &items(&report, "payloads")[0];
    assert_eq!(policy["kind"], "document");
    assert_eq!(policy["limit"], 10_240);
    assert_eq!(
        policy["parts"],
        json!([{ "name": "`Write`", "size": 72 }, { "name": "statement 1", "size": 57 }])
    );
    assert_eq!(
        policy["shares_limit_with"],
        json!([{ "name": "policy of aws_iam_role_policy.other", "size": 59 }])
    );
}

#[test]
fn render_prints_a_policy_with_its_optional_statements() {
    let printed = Repo::with_main(POLICIES).output(&["render", "aws_iam_role_policy.files"]);
    assert_contains(
        &printed,
        r#"{"Sid":"Write","Effect":"Allow","Action":"s3:PutObject","Resource":"«aws_s3_bucket.files.arn»/*"}]}"#,
    );
}

#[test]
fn the_value_of_a_parameter_is_never_shown_unasked() {
    let repo = Repo::with_main(r#"resource "aws_ssm_parameter" "this" { value = "{{hunter2}}" }"#);
    for arguments in [&["render", "aws_ssm_parameter.this"][..], &[]] {
        let run = repo.run(arguments);
        let printed = run.out + &run.err;
        assert!(
            !printed.is_empty() && !printed.contains("hunter2"),
            "{printed}"
        );
    }
}
