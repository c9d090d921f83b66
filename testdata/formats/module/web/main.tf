variable "script" {}

resource "aws_launch_template" "this" {
  user_data = var.script
}
