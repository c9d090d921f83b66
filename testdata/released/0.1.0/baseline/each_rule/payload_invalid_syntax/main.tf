locals {
  motd = "Welcome.\nBe careful.\n"
}

resource "aws_instance" "web" {
  user_data = <<-EOT
    #cloud-config
    write_files:
      - path: /etc/motd
        content: |
          ${local.motd}
  EOT
}
