resource "aws_instance" "web" {
  user_data = <<-EOT
    #cloud-config
    users: [default, deploy]
    write_files:
      - path: /srv/app.env
        owner: deploy
  EOT
}
