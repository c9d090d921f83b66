resource "aws_instance" "web" {
  user_data = <<-EOT
    #cloud-config
    runcmd:
      - echo status: ready
  EOT
}
