resource "aws_instance" "web" {
  user_data = <<-EOT
    #cloud-config
    write_files:
      - path: /etc/motd
        permissions: 644
  EOT
}
