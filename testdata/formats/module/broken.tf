resource "aws_instance" "broken" {
  user_data = [1 2]
}
