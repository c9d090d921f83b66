sink "ec2_user_data_base64" {
  resources       = ["aws_instance", "aws_spot_instance_request", "aws_launch_configuration"]
  attributes      = ["user_data_base64"]
  platform        = "EC2"
  encoding        = "base64"
  gzip            = true
  leftover_base64 = "removed_recently"
  limit           = { max = 16384, unit = "decoded" }
  readable        = true
  source          = "Amazon EC2 User Guide, instancedata-add-user-data; cloud-init commit 658837389"
}

sink "ec2_launch_template" {
  like            = "ec2_user_data_base64"
  resources       = ["aws_launch_template"]
  attributes      = ["user_data"]
  image_attribute = "image_id"
}

sink "ec2_cloud_control" {
  like       = "ec2_user_data_base64"
  resources  = ["awscc_ec2_instance"]
  attributes = ["user_data"]
  # Its encoding is not documented, so both are let through.
  encoding = "auto"
  source   = "terraform-provider-awscc, docs/resources/ec2_instance.md; the limit is EC2's"
}

sink "ec2_spot_fleet" {
  like       = "ec2_user_data_base64"
  resources  = ["aws_spot_fleet_request"]
  attributes = ["launch_specification.user_data"]
  encoding   = "auto"
  source     = "botocore, the EC2 service model; terraform-provider-aws 6.46.0"
}

sink "ec2_launch_configuration" {
  like             = "ec2_spot_fleet"
  resources        = ["aws_launch_configuration"]
  attributes       = ["user_data"]
  base64_attribute = "user_data_base64"
  limit            = { max = 16384, unit = "written" }
  refuses_empty    = true
  source           = "terraform-provider-aws 6.46.0, which checks the string as it is written"
}

sink "ec2_spot_request" {
  like       = "ec2_launch_configuration"
  resources  = ["aws_spot_instance_request"]
  attributes = ["user_data"]
}

sink "ec2_instance" {
  like                  = "ec2_launch_configuration"
  resources             = ["aws_instance"]
  attributes            = ["user_data"]
  base64_discouraged_in = ">=6.0.0"
  source                = "terraform-provider-aws, internal/service/ec2/ec2_instance.go and pull request 42078"
}

sink "lightsail_instance" {
  resources  = ["aws_lightsail_instance"]
  attributes = ["user_data"]
  platform   = "Lightsail"
  guest      = "script"
  readable   = true
  source     = "terraform-provider-aws, website/docs/r/lightsail_instance.html.markdown"
}

sink "image_builder_recipe" {
  resources      = ["aws_imagebuilder_image_recipe"]
  attributes     = ["user_data_base64"]
  platform       = "Image Builder"
  encoding       = "base64"
  wrapped_base64 = "refused"
  limit          = { max = 21847, unit = "base64" }
  refuses_empty  = true
  source         = "botocore, the Image Builder service model"
}

sink "image_builder_document" {
  resources        = ["aws_imagebuilder_component", "aws_imagebuilder_container_recipe"]
  attributes       = ["data", "dockerfile_template_data"]
  platform         = "Image Builder"
  guest            = "data"
  limit            = { max = 16000 }
  refuses_empty    = true
  instead_of_empty = "Give it a value, or leave out the resource"
  source           = "botocore, the Image Builder service model; terraform-provider-aws 6.46.0 counts bytes"
}

sink "sagemaker_lifecycle" {
  resources  = ["aws_sagemaker_notebook_instance_lifecycle_configuration"]
  attributes = ["on_create", "on_start"]
  platform   = "SageMaker"
  encoding   = "base64"
  guest      = "script"
  limit      = { max = 16384, unit = "base64" }
  source     = "botocore, the SageMaker service model"
}

sink "sagemaker_studio_lifecycle" {
  like             = "sagemaker_lifecycle"
  resources        = ["aws_sagemaker_studio_lifecycle_config"]
  attributes       = ["studio_lifecycle_config_content"]
  refuses_empty    = true
  instead_of_empty = "Give it a value, or leave out the resource"
}

sink "ec2_key_pair" {
  resources  = ["aws_key_pair"]
  attributes = ["public_key"]
  kind       = "ssh_key"
  platform   = "EC2"
  key_types  = ["rsa", "ed25519"]
  key_forms  = ["rfc4716", "der"]
  source     = "Amazon EC2 User Guide, create-key-pairs"
}

sink "iam_ssh_key" {
  resources    = ["aws_iam_user_ssh_key"]
  attributes   = ["public_key"]
  kind         = "ssh_key"
  platform     = "IAM"
  key_types    = ["rsa"]
  min_rsa_bits = 2048
  key_forms    = ["pem"]
  source       = "botocore, the IAM service model"
}

sink "lightsail_key_pair" {
  resources  = ["aws_lightsail_key_pair"]
  attributes = ["public_key"]
  kind       = "ssh_key"
  platform   = "Lightsail"
  key_types  = ["rsa"]
  source     = "botocore, the Lightsail service model"
}

sink "transfer_ssh_key" {
  resources  = ["aws_transfer_ssh_key"]
  attributes = ["body"]
  kind       = "ssh_key"
  platform   = "Transfer Family"
  key_types  = ["rsa", "ecdsa", "ed25519"]
  limit      = { max = 2048 }
  source     = "botocore, the Transfer Family service model"
}

sink "glue_ssh_key" {
  resources  = ["aws_glue_dev_endpoint"]
  attributes = ["public_key", "public_keys[*]"]
  kind       = "ssh_key"
  platform   = "Glue"
  key_forms  = ["pem", "rfc4716", "der"]
  source     = "terraform-provider-aws 6.46.0, its schema"
}

sink "acm_certificate" {
  resources  = ["aws_acm_certificate"]
  attributes = ["certificate_body"]
  kind       = "certificate"
  platform   = "ACM"
  limit      = { max = 32768 }
  source     = "botocore, the ACM service model"
}

sink "acm_chain" {
  like       = "acm_certificate"
  resources  = ["aws_acm_certificate"]
  attributes = ["certificate_chain"]
  limit      = { max = 2097152 }
}

sink "acm_private_key" {
  like             = "acm_certificate"
  resources        = ["aws_acm_certificate"]
  attributes       = ["private_key"]
  certificate_form = "pem_key"
  limit            = { max = 8192 }
}

sink "iam_server_certificate" {
  resources  = ["aws_iam_server_certificate"]
  attributes = ["certificate_body"]
  kind       = "certificate"
  platform   = "IAM"
  limit      = { max = 16384 }
  source     = "botocore, the IAM service model"
}

sink "iam_other_certificate" {
  resources  = ["aws_iam_server_certificate"]
  attributes = ["certificate_chain"]
  kind       = "certificate"
  platform   = "IAM"
  source     = "terraform-provider-aws 6.46.0, its schema"
}

sink "iam_other_private_key" {
  like             = "iam_other_certificate"
  resources        = ["aws_iam_server_certificate"]
  attributes       = ["private_key"]
  certificate_form = "pem_key"
}

sink "api_gateway_certificate" {
  resources  = ["aws_api_gateway_domain_name"]
  attributes = ["certificate_body", "certificate_chain"]
  kind       = "certificate"
  platform   = "API Gateway"
  source     = "terraform-provider-aws 6.46.0, its schema"
}

sink "api_gateway_private_key" {
  like             = "api_gateway_certificate"
  resources        = ["aws_api_gateway_domain_name"]
  attributes       = ["certificate_private_key"]
  certificate_form = "pem_key"
}

sink "transfer_certificate" {
  resources  = ["aws_transfer_certificate"]
  attributes = ["certificate", "certificate_chain"]
  kind       = "certificate"
  platform   = "Transfer Family"
  source     = "terraform-provider-aws 6.46.0, its schema"
}

sink "transfer_private_key" {
  like             = "transfer_certificate"
  resources        = ["aws_transfer_certificate"]
  attributes       = ["private_key"]
  certificate_form = "pem_key"
}

sink "aws_other_certificate" {
  resources  = ["aws_acmpca_certificate_authority_certificate", "aws_dms_certificate", "aws_iam_signing_certificate", "aws_iot_ca_certificate", "aws_iot_certificate", "aws_rolesanywhere_trust_anchor"]
  attributes = ["certificate", "certificate_chain", "certificate_body", "certificate_pem", "ca_pem", "ca_certificate_pem", "verification_certificate_pem", "source.source_data.x509_certificate_data"]
  kind       = "certificate"
  platform   = "AWS"
  source     = "terraform-provider-aws 6.46.0, its schema"
}

consumer "eks_node_group" {
  resources  = ["aws_eks_node_group"]
  references = ["launch_template.id", "launch_template.name"]
  of         = ["aws_launch_template"]
  role       = "eks_node_group"
  image_type = "ami_type"
  source     = "terraform-aws-modules/terraform-aws-eks, modules/_user_data/main.tf"
}

consumer "batch" {
  resources  = ["aws_batch_compute_environment"]
  references = ["compute_resources.launch_template.launch_template_id", "compute_resources.launch_template.launch_template_name"]
  of         = ["aws_launch_template"]
  role       = "batch"
  source     = "botocore, the Batch service model"
}
