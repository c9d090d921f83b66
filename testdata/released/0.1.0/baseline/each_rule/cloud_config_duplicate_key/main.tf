resource "aws_instance" "web" {
  user_data = <<-EOT
    #cloud-config
    runcmd:
      - systemctl enable auditd
    runcmd:
      - touch /run/ready
  EOT
}
