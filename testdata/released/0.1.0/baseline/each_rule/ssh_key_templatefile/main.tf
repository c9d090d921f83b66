resource "aws_key_pair" "web" {
  public_key = templatefile("${path.module}/ops.pub", {})
}
