terraform {
  required_providers {
    harvester = { source = "harvester/harvester", version = ">= 1.6.0" }
  }
}

resource "harvester_ssh_key" "ops" {
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGGL51cXUsqDGFb5haprxvVgHnYBqG/kP3NHGirE+g81"
}

resource "harvester_virtualmachine" "build" {
  ssh_keys = [harvester_ssh_key.ops.id]

  cloudinit {
    user_data = <<-EOT
      #cloud-config
      ssh_authorized_keys:
        - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMnSIYATglqu2fbBTVhp9g2OXrISGc8CSFYwmMCiSv70
    EOT
  }
}
