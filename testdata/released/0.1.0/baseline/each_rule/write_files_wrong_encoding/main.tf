resource "aws_instance" "web" {
  user_data = <<-EOT
    #cloud-config
    write_files:
      - path: /etc/motd
        encoding: b64
        content: ${base64gzip("Welcome.")}
  EOT
}
