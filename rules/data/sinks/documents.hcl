sink "lambda_variables" {
  resources    = ["aws_lambda_function"]
  attributes   = ["environment.variables"]
  kind         = "document"
  platform     = "Lambda"
  syntax       = "map"
  limit        = { max = 4096, unit = "compact_bytes" }
  may_count    = "escapes"
  if_too_large = "Move the largest values to Parameter Store or into the package"
  schema = {
    strict = true
    names  = { characters = "_", starts_with_letter = true }
    reserved_keys = [
      "AWS_ACCESS_KEY", "AWS_ACCESS_KEY_ID", "AWS_DEFAULT_REGION", "AWS_EXECUTION_ENV", "AWS_LAMBDA_FUNCTION_MEMORY_SIZE",
      "AWS_LAMBDA_FUNCTION_NAME", "AWS_LAMBDA_FUNCTION_VERSION", "AWS_LAMBDA_INITIALIZATION_TYPE",
      "AWS_LAMBDA_LOG_GROUP_NAME", "AWS_LAMBDA_LOG_STREAM_NAME", "AWS_LAMBDA_RUNTIME_API", "AWS_REGION",
      "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "LAMBDA_RUNTIME_DIR", "LAMBDA_TASK_ROOT",
    ]
  }
  source = "AWS Lambda Developer Guide, configuration-envvars; terraform-provider-aws issue 33893"
}

# Of the sinks of one attribute, the last whose `only_if` holds is taken.
sink "ssm_parameter" {
  resources    = ["aws_ssm_parameter"]
  attributes   = ["value", "insecure_value"]
  kind         = "document"
  platform     = "Parameter Store"
  syntax       = "text"
  grammar      = "parameter_value"
  limit        = { max = 8192, unit = "characters" }
  if_too_large = "Split it, or keep it in S3 or Secrets Manager"
  source       = "botocore, the SSM service model"
}

sink "ssm_parameter_standard" {
  like         = "ssm_parameter"
  resources    = ["aws_ssm_parameter"]
  attributes   = ["value", "insecure_value"]
  only_if      = { tier = ["Standard"] }
  limit        = { max = 4096, unit = "characters" }
  if_too_large = "Set tier = \"Advanced\", which takes 8,192, or keep it in S3"
}

sink "ssm_parameter_default_tier" {
  like       = "ssm_parameter_standard"
  resources  = ["aws_ssm_parameter"]
  attributes = ["value", "insecure_value"]
  only_if    = { tier = [""] }
  limit      = { max = 8192, warn_above = 4096, unit = "characters" }
  quota      = "adjustable"
}

sink "ssm_document" {
  resources  = ["aws_ssm_document"]
  attributes = ["content"]
  kind       = "document"
  platform   = "Systems Manager"
  syntax     = "text"
  limit      = { max = 65536, unit = "non_blank" }
  source     = "botocore, the SSM service model; terraform-provider-aws issue 3810"
}

sink "ssm_document_json" {
  like       = "ssm_document"
  resources  = ["aws_ssm_document"]
  attributes = ["content"]
  only_if    = { document_format = ["JSON", ""] }
  syntax     = "json"
  limit      = { max = 65536, unit = "compact" }
  if_yaml    = "Set document_format = \"YAML\""
}

sink "ssm_document_yaml" {
  like       = "ssm_document"
  resources  = ["aws_ssm_document"]
  attributes = ["content"]
  only_if    = { document_format = ["YAML"] }
  syntax     = "yaml"
  limit      = { max = 65536, unit = "characters" }
}

sink "ecs_container_definitions" {
  resources  = ["aws_ecs_task_definition"]
  attributes = ["container_definitions"]
  kind       = "document"
  platform   = "ECS"
  grammar    = "container_definitions"
  schema = {
    strict       = true
    ignores_case = true
    types        = ["list"]
    items = {
      types    = ["map"]
      required = ["name", "image"]
      keys = {
        name                   = { types = ["string"], characters = "-_" }
        image                  = { types = ["string"] }
        user                   = { types = ["string"] }
        hostname               = { types = ["string"] }
        workingDirectory       = { types = ["string"] }
        cpu                    = { types = ["number"], whole = true }
        memory                 = { types = ["number"], whole = true }
        memoryReservation      = { types = ["number"], whole = true }
        startTimeout           = { types = ["number"], whole = true }
        stopTimeout            = { types = ["number"], whole = true }
        essential              = { types = ["bool"] }
        privileged             = { types = ["bool"] }
        readonlyRootFilesystem = { types = ["bool"] }
        interactive            = { types = ["bool"] }
        pseudoTerminal         = { types = ["bool"] }
        disableNetworking      = { types = ["bool"] }
        command                = { types = ["list"], items = { types = ["string"] } }
        entryPoint             = { types = ["list"], items = { types = ["string"] } }
        links                  = { types = ["list"], items = { types = ["string"] } }
        dnsServers             = { types = ["list"], items = { types = ["string"] } }
        dockerLabels           = { types = ["map"], values = { types = ["string"] } }
        environmentFiles       = { types = ["list"], items = { types = ["map"] } }
        volumesFrom            = { types = ["list"], items = { types = ["map"] } }
        extraHosts             = { types = ["list"], items = { types = ["map"] } }
        dependsOn              = { types = ["list"], items = { types = ["map"] } }
        repositoryCredentials  = { types = ["map"] }
        linuxParameters        = { types = ["map"], keys = { initProcessEnabled = { types = ["bool"] } } }
        firelensConfiguration  = { types = ["map"], keys = { options = { types = ["map"], values = { types = ["string"] } } } }
        logConfiguration = {
          types      = ["map"]
          keys       = { options = { types = ["map"], values = { types = ["string"] } } }
          other_keys = ["logDriver", "secretOptions"]
        }
        environment = {
          types = ["list"]
          items = { types = ["map"], keys = { name = { types = ["string"] }, value = { types = ["string"] } } }
        }
        secrets = {
          types = ["list"]
          items = {
            types    = ["map"]
            required = ["name", "valueFrom"]
            keys     = { name = { types = ["string"] }, valueFrom = { types = ["string"] } }
          }
        }
        portMappings = {
          types = ["list"]
          items = {
            types      = ["map"]
            keys       = { containerPort = { types = ["number"], whole = true }, hostPort = { types = ["number"], whole = true } }
            other_keys = ["containerPortRange"]
          }
        }
        mountPoints = {
          types = ["list"]
          items = { types = ["map"], keys = { readOnly = { types = ["bool"] } }, other_keys = ["sourceVolume", "containerPath"] }
        }
        ulimits = {
          types = ["list"]
          items = { types = ["map"], keys = { softLimit = { types = ["number"] }, hardLimit = { types = ["number"] } } }
        }
        healthCheck = {
          types = ["map"]
          keys = {
            command     = { types = ["list"], items = { types = ["string"] } }
            interval    = { types = ["number"], whole = true }
            timeout     = { types = ["number"], whole = true }
            retries     = { types = ["number"], whole = true }
            startPeriod = { types = ["number"], whole = true }
          }
        }
      }
    }
  }
  source = "botocore, the ECS service model; terraform validate with terraform-provider-aws 6.46.0"
}

sink "event_pattern" {
  resources    = ["aws_cloudwatch_event_rule"]
  attributes   = ["event_pattern"]
  kind         = "document"
  platform     = "EventBridge"
  grammar      = "event_pattern"
  schema       = { strict = true, types = ["map"] }
  limit        = { max = 4096, warn_above = 2048, unit = "compact" }
  quota        = "adjustable"
  if_too_large = "Split it into several rules, or match by `prefix`"
  source       = "botocore, the EventBridge service model; terraform-provider-aws issue 33732"
}

sink "event_target_input" {
  resources  = ["aws_cloudwatch_event_target"]
  attributes = ["input"]
  kind       = "document"
  platform   = "EventBridge"
  limit      = { max = 8192, unit = "characters" }
  source     = "botocore, the EventBridge service model"
}

sink "event_target_template" {
  like       = "event_target_input"
  resources  = ["aws_cloudwatch_event_target"]
  attributes = ["input_transformer.input_template"]
  # Its bare <name> placeholders are not JSON.
  syntax = "text"
}

sink "route53_txt_record" {
  resources    = ["aws_route53_record"]
  attributes   = ["records[*]"]
  only_if      = { type = ["TXT", "SPF"] }
  kind         = "document"
  platform     = "Route 53"
  syntax       = "text"
  limit        = { max = 255, unit = "txt_string" }
  if_too_large = "Split it into strings with join(\"\\\"\\\"\", regexall(\".{1,255}\", ...))"
  source       = "Amazon Route 53 Developer Guide, ResourceRecordTypes; terraform-provider-aws issue 14941"
}

sink "state_machine" {
  resources  = ["aws_sfn_state_machine"]
  attributes = ["definition"]
  kind       = "document"
  platform   = "Step Functions"
  grammar    = "state_machine"
  schema     = { strict = true, types = ["map"], keys = { States = { types = ["map"], values = { types = ["map"] } } } }
  limit      = { max = 1048576, unit = "characters" }
  source     = "botocore, the Step Functions service model; the Amazon States Language specification"
}

sink "cloudwatch_dashboard" {
  resources  = ["aws_cloudwatch_dashboard"]
  attributes = ["dashboard_body"]
  kind       = "document"
  platform   = "CloudWatch"
  schema = {
    strict = true
    types  = ["map"]
    keys   = { widgets = { types = ["list"], items = { types = ["map"] } } }
  }
  source = "Amazon CloudWatch API Reference, CloudWatch-Dashboard-Body-Structure"
}

sink "cloudformation_template" {
  resources    = ["aws_cloudformation_stack", "aws_cloudformation_stack_set"]
  attributes   = ["template_body"]
  kind         = "document"
  platform     = "CloudFormation"
  syntax       = "json_or_yaml"
  schema       = { strict = true, types = ["map"] }
  limit        = { max = 51200, unit = "compact_bytes" }
  if_too_large = "Upload it to S3, and set template_url"
  source       = "botocore, the CloudFormation service model"
}

sink "cloudfront_function" {
  resources    = ["aws_cloudfront_function"]
  attributes   = ["code"]
  kind         = "document"
  platform     = "CloudFront"
  syntax       = "text"
  limit        = { max = 10240, unit = "written" }
  if_too_large = "Minify it, or move its data to a key value store"
  source       = "Amazon CloudFront Developer Guide, cloudfront-limits"
}

sink "ecr_lifecycle_policy" {
  resources  = ["aws_ecr_lifecycle_policy"]
  attributes = ["policy"]
  kind       = "document"
  platform   = "ECR"
  schema     = { strict = true, types = ["map"] }
  source     = "terraform-provider-aws 6.46.0, which parses it as JSON"
}

sink "aws_json_setting" {
  like       = "ecr_lifecycle_policy"
  resources  = ["aws_batch_job_definition", "aws_sqs_queue", "aws_sns_topic_subscription"]
  attributes = ["container_properties", "redrive_policy", "filter_policy"]
  platform   = "AWS"
}

sink "helm_values" {
  resources  = ["helm_release"]
  attributes = ["values[*]"]
  kind       = "document"
  platform   = "Helm"
  syntax     = "yaml"
  schema     = { types = ["map"] }
  source     = "terraform-provider-helm issue 1024"
}

sink "arm_template" {
  resources = [
    "azurerm_resource_group_template_deployment", "azurerm_subscription_template_deployment",
    "azurerm_management_group_template_deployment", "azurerm_tenant_template_deployment",
  ]
  attributes = ["template_content", "parameters_content"]
  kind       = "document"
  platform   = "Azure"
  schema     = { strict = true, types = ["map"] }
  source     = "terraform-provider-azurerm issue 15249"
}

sink "azure_policy" {
  like = "arm_template"
  resources = [
    "azurerm_policy_definition", "azurerm_policy_set_definition", "azurerm_management_group_policy_assignment",
    "azurerm_subscription_policy_assignment", "azurerm_resource_group_policy_assignment", "azurerm_resource_policy_assignment",
  ]
  attributes = ["parameters", "metadata"]
  source     = "terraform-provider-azurerm 4.74.0, which parses each as a JSON object"
}

sink "azure_policy_rule" {
  like       = "arm_template"
  resources  = ["azurerm_policy_definition"]
  attributes = ["policy_rule"]
  schema     = { strict = true, ignores_case = true, types = ["map"], required = ["if", "then"] }
  source     = "Azure Policy documentation, definition-structure-policy-rule"
}

sink "google_policy_data" {
  resources = [
    "google_artifact_registry_repository_iam_policy", "google_bigquery_dataset_iam_policy", "google_billing_account_iam_policy",
    "google_cloud_run_service_iam_policy", "google_cloud_run_v2_service_iam_policy", "google_folder_iam_policy",
    "google_kms_crypto_key_iam_policy", "google_kms_key_ring_iam_policy", "google_organization_iam_policy",
    "google_project_iam_policy", "google_pubsub_subscription_iam_policy", "google_pubsub_topic_iam_policy",
    "google_secret_manager_secret_iam_policy", "google_service_account_iam_policy", "google_storage_bucket_iam_policy",
  ]
  attributes = ["policy_data"]
  kind       = "document"
  platform   = "Google Cloud"
  schema = {
    strict       = true
    ignores_case = true
    types        = ["map"]
    keys = {
      bindings = {
        types = ["list"]
        items = {
          types = ["map"]
          keys  = { role = { types = ["string"] }, members = { types = ["list"], items = { types = ["string"] } } }
        }
      }
    }
  }
  source = "terraform-provider-google 7.33.0, which decodes it into the Resource Manager API's Policy"
}

# These apply only where the module is not downloaded. Otherwise its own resources are analysed.

sink "module_iam_policy" {
  like       = "iam_managed_policy"
  modules    = ["terraform-aws-modules/iam/aws//modules/iam-policy"]
  attributes = ["policy"]
  source     = "terraform-aws-modules/iam, modules/iam-policy/main.tf"
}

sink "module_lambda_variables" {
  like       = "lambda_variables"
  modules    = ["terraform-aws-modules/lambda/aws"]
  attributes = ["environment_variables"]
  source     = "terraform-aws-modules/lambda, main.tf"
}
