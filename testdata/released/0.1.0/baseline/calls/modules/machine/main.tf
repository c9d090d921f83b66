variable "name" {}
variable "user_data" {}

resource "aws_launch_template" "given" {
  user_data = var.user_data
}

resource "aws_instance" "rendered" {
  user_data = templatefile("${path.module}/init.yaml.tftpl", { name = var.name })
}

resource "aws_key_pair" "own_fault" {
  public_key = "~/.ssh/id_ed25519.pub"
}
