variable "from_file" {}
variable "from_block" {}

resource "aws_launch_template" "from_file" {
  user_data = var.from_file
}

resource "aws_launch_template" "from_block" {
  user_data = var.from_block
}

resource "aws_instance" "rule_switched_off" {
  user_data = "#!/bin/sh\nmkdir /srv/$$USER\n"
}

resource "aws_instance" "lowered_to_notice" {
  user_data = "packages: [jq]\n"
}

resource "aws_instance" "raised_to_error" {
  user_data = "#cloud-config\npackages: [jq]\npackages: [nginx]\n"
}

resource "aws_instance" "lowered_to_warning" {
  user_data = "#cloud-config\nruncmd:\n  - echo status: ready\n"
}
