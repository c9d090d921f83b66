resource "aws_instance" "web" {
  user_data = templatefile("${path.module}/boot.sh.tftpl", { channel = "stable" })
}
