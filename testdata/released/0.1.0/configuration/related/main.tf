terraform {
  required_providers {
    harvester = { source = "harvester/harvester", version = "1.6.0" }
  }
}

resource "aws_launch_template" "stock_image" {
  value = "#!/bin/sh\nsystemctl start agent\n"
}

resource "aws_launch_template" "own_image" {
  value     = "#!/bin/sh\nsystemctl start agent\n"
  own_image = "ami-0123"
}

resource "aws_eks_node_group" "stock_image" {
  launch_template {
    id = aws_launch_template.stock_image.id
  }
}

resource "aws_eks_node_group" "own_image" {
  launch_template {
    id = aws_launch_template.own_image.id
  }
}

resource "harvester_ssh_key" "ops" {
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGGL51cXUsqDGFb5haprxvVgHnYBqG/kP3NHGirE+g81"
}

resource "harvester_acme_machine" "with_key" {
  ssh_keys = [harvester_ssh_key.ops.id]
  value    = "#cloud-config\npackages: [jq]\n"
}

resource "harvester_acme_machine" "without_key" {
  value = "#cloud-config\npackages: [jq]\n"
}

resource "harvester_acme_pool" "other_key" {
  ssh_keys = [harvester_ssh_key.ops.id]
  
  cloudinit {
    user_data = "#cloud-config\nssh_authorized_keys:\n  - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMnSIYATglqu2fbBTVhp9g2OXrISGc8CSFYwmMCiSv70\n"
  }
}
