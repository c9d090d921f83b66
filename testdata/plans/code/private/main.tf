terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "token" {}

resource "aws_launch_template" "plain" {
  user_data = "#!/bin/sh\necho '$${not.code}' ${var.token}\n"
}

resource "aws_launch_template" "sound" {
  user_data = base64gzip("#!/bin/sh\necho sound\n")
}

resource "aws_instance" "without_user_data" {
  ami           = "ami-12345678"
  instance_type = "t3.micro"
}

resource "aws_instance" "late" {
  ami           = "ami-12345678"
  instance_type = "t3.micro"
  user_data     = "#!/bin/sh\necho ${aws_launch_template.sound.id}\n"
}

resource "aws_launch_configuration" "constant" {
  image_id      = "ami-12345678"
  instance_type = "t3.micro"
  user_data     = "#!/bin/sh\necho constant\n"
}

resource "aws_launch_configuration" "digest" {
  image_id      = "ami-12345678"
  instance_type = "t3.micro"
  user_data     = "#!/bin/sh\necho ${path.module}\n"
}

resource "aws_spot_fleet_request" "fleet" {
  iam_fleet_role  = "arn:aws:iam::123456789012:role/fleet"
  target_capacity = 1
  launch_specification {
    ami           = "ami-12345678"
    instance_type = "t3.micro"
    user_data     = "#!/bin/sh\necho fleet\n"
  }
}

resource "aws_key_pair" "cut" {
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5"
}

output "template_id" {
  value = aws_launch_template.sound.id
}

output "name" {
  value = "node"
}

output "scripts" {
  value = ["#!/bin/sh\necho first\n", "#!/bin/sh\r\necho second\r\n"]
}
