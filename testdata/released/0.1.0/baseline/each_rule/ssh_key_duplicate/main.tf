resource "aws_instance" "web" {
  user_data = <<-EOT
    #cloud-config
    ssh_authorized_keys:
      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGGL51cXUsqDGFb5haprxvVgHnYBqG/kP3NHGirE+g81 laptop
      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGGL51cXUsqDGFb5haprxvVgHnYBqG/kP3NHGirE+g81 desktop
  EOT
}
