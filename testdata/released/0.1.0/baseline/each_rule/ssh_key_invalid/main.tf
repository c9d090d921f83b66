resource "tls_private_key" "ops" {
  algorithm = "ED25519"
}

resource "aws_key_pair" "web" {
  public_key = tls_private_key.ops.private_key_openssh
}
