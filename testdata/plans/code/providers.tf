terraform {
  required_providers {
    aws       = { source = "registry.terraform.io/hashicorp/aws" }
    cloudinit = { source = "registry.terraform.io/hashicorp/cloudinit" }
  }
}

provider "aws" {
  region                      = "us-east-1"
  access_key                  = "made-up"
  secret_key                  = "made-up"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
