resource "aws_instance" "web" {
  user_data = yamlencode({ packages = ["nginx"] })
}
