data "cloudinit_config" "web" {
  part {
    content = "#cloud-config\n# Site: Zürich\npackages: [nginx]\n"
  }
}

resource "aws_instance" "web" {
  user_data_base64 = data.cloudinit_config.web.rendered
}
