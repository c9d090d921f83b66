resource "aws_instance" "web" {
  user_data = file("${path.module}/boot.sh.tftpl")
}
