resource "aws_db_instance" "main" {
  engine         = "postgres"
  instance_class = "db.t4g.micro"
}

resource "aws_instance" "app" {
  ami           = "ami-0123456789abcdef0"
  instance_type = "t3.small"

  user_data = templatefile("${path.module}/init.yaml.tftpl", {
    db = aws_db_instance.main.address
    ca = file("${path.module}/ca.pem")
  })
}
