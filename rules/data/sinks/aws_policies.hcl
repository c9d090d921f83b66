sink "iam_managed_policy" {
  resources    = ["aws_iam_policy"]
  attributes   = ["policy"]
  kind         = "document"
  platform     = "IAM"
  policy       = "managed"
  limit        = { max = 6144, unit = "non_blank" }
  if_too_large = "Split it into several policies, or name resources by a shared prefix and `*`"
  source       = "IAM User Guide, reference_iam-quotas and reference_policies_grammar"
}

sink "iam_role_policy" {
  like         = "iam_managed_policy"
  resources    = ["aws_iam_role_policy"]
  attributes   = ["policy"]
  policy       = "inline"
  limit        = { max = 10240, unit = "non_blank" }
  summed_for   = { owner = "role", argument = "role" }
  if_too_large = "Move statements to managed policies, and attach those"
}

sink "iam_role_inline_policy" {
  like       = "iam_role_policy"
  resources  = ["aws_iam_role"]
  attributes = ["inline_policy.policy"]
  summed_for = { owner = "role" }
}

sink "iam_group_policy" {
  like       = "iam_role_policy"
  resources  = ["aws_iam_group_policy"]
  attributes = ["policy"]
  limit      = { max = 5120, unit = "non_blank" }
  summed_for = { owner = "group", argument = "group" }
}

sink "iam_user_policy" {
  like       = "iam_role_policy"
  resources  = ["aws_iam_user_policy"]
  attributes = ["policy"]
  limit      = { max = 2048, unit = "non_blank" }
  summed_for = { owner = "user", argument = "user" }
}

sink "iam_trust_policy" {
  like         = "iam_managed_policy"
  resources    = ["aws_iam_role"]
  attributes   = ["assume_role_policy"]
  policy       = "trust"
  limit        = { max = 8192, warn_above = 2048, unit = "non_blank" }
  quota        = "adjustable"
  if_too_large = "Split the role, or match principals with a `StringLike` condition"
}

sink "permission_set_policy" {
  like         = "iam_managed_policy"
  resources    = ["aws_ssoadmin_permission_set_inline_policy"]
  attributes   = ["inline_policy"]
  platform     = "IAM Identity Center"
  policy       = "inline"
  limit        = { max = 32768, warn_above = 10240, unit = "non_blank" }
  if_too_large = "Move statements to managed policies, and attach those"
  source       = "botocore, the SSO Admin service model; the IAM Identity Center User Guide's quotas give the lower figure"
}

# Of these, the last whose `only_if` holds is taken.
sink "organizations_policy" {
  resources  = ["aws_organizations_policy"]
  attributes = ["content"]
  kind       = "document"
  platform   = "Organizations"
  schema     = { strict = true, types = ["map"] }
  may_count  = "whitespace"
  source     = "Organizations User Guide, orgs_reference_limits; aws-samples/aws-organized issue 12"
}

sink "service_control_policy" {
  like       = "organizations_policy"
  resources  = ["aws_organizations_policy"]
  attributes = ["content"]
  only_if    = { type = ["SERVICE_CONTROL_POLICY", ""] }
  limit      = { max = 10240, unit = "compact" }
}

sink "resource_control_policy" {
  like       = "organizations_policy"
  resources  = ["aws_organizations_policy"]
  attributes = ["content"]
  only_if    = { type = ["RESOURCE_CONTROL_POLICY"] }
  limit      = { max = 5120, unit = "compact" }
}

sink "management_policy" {
  like       = "organizations_policy"
  resources  = ["aws_organizations_policy"]
  attributes = ["content"]
  only_if    = { type = ["TAG_POLICY", "BACKUP_POLICY", "DECLARATIVE_POLICY_EC2"] }
  limit      = { max = 10000, unit = "compact" }
}

sink "ai_opt_out_policy" {
  like       = "organizations_policy"
  resources  = ["aws_organizations_policy"]
  attributes = ["content"]
  only_if    = { type = ["AISERVICES_OPT_OUT_POLICY"] }
  limit      = { max = 2500, unit = "compact" }
}

sink "s3_bucket_policy" {
  resources    = ["aws_s3_bucket_policy", "aws_s3_bucket"]
  attributes   = ["policy"]
  kind         = "document"
  platform     = "S3"
  policy       = "bucket"
  limit        = { max = 20480, unit = "compact_bytes" }
  quota        = "approximate"
  if_too_large = "Grant access through access points or identity policies"
  source       = "Amazon S3 User Guide, bucket-policies; FogSecurity/aws-size pull request 38"
}

sink "kms_key_policy" {
  resources  = ["aws_kms_key", "aws_kms_key_policy", "aws_kms_external_key", "aws_kms_replica_key"]
  attributes = ["policy"]
  kind       = "document"
  platform   = "KMS"
  policy     = "key"
  limit      = { max = 131072, warn_above = 32768, unit = "compact_bytes" }
  source     = "botocore, the KMS service model; the KMS Developer Guide gives the lower figure"
}

sink "sns_topic_policy" {
  resources  = ["aws_sns_topic_policy", "aws_sns_topic"]
  attributes = ["policy"]
  kind       = "document"
  platform   = "SNS"
  policy     = "resource"
  source     = "IAM User Guide, reference_policies_grammar"
}

sink "sqs_queue_policy" {
  like       = "sns_topic_policy"
  resources  = ["aws_sqs_queue_policy", "aws_sqs_queue"]
  attributes = ["policy"]
  platform   = "SQS"
  limit      = { max = 8192, unit = "compact_bytes" }
  quota      = "approximate"
  source     = "Amazon SQS Developer Guide, quotas-policies"
}

sink "ecr_repository_policy" {
  like       = "sns_topic_policy"
  resources  = ["aws_ecr_repository_policy", "aws_ecr_registry_policy"]
  attributes = ["policy"]
  platform   = "ECR"
  limit      = { max = 10240, unit = "compact" }
  source     = "botocore, the ECR service model"
}

sink "secret_policy" {
  like       = "sns_topic_policy"
  resources  = ["aws_secretsmanager_secret_policy", "aws_secretsmanager_secret"]
  attributes = ["policy"]
  platform   = "Secrets Manager"
  limit      = { max = 20480, unit = "compact" }
  source     = "botocore, the Secrets Manager service model"
}

sink "logs_resource_policy" {
  like       = "sns_topic_policy"
  resources  = ["aws_cloudwatch_log_resource_policy"]
  attributes = ["policy_document"]
  platform   = "CloudWatch Logs"
  limit      = { max = 51200, unit = "compact" }
  source     = "botocore, the CloudWatch Logs service model"
}

sink "other_resource_policy" {
  like = "sns_topic_policy"
  resources = [
    "aws_api_gateway_rest_api_policy", "aws_backup_vault_policy", "aws_cloudwatch_event_bus_policy",
    "aws_dynamodb_resource_policy", "aws_efs_file_system_policy", "aws_glue_resource_policy",
    "aws_s3control_access_point_policy", "aws_vpc_endpoint", "aws_vpc_endpoint_policy",
  ]
  attributes = ["policy"]
  platform   = "AWS"
}
